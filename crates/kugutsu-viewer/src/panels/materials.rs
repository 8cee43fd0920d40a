//! Materials, with their numbers and maps.

use super::{Filter, title};
use crate::document::Document;
use crate::theme;
use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{
    self, Color32, ColorImage, Grid, Label, Rgba, RichText, ScrollArea, Sense, TextureHandle, Ui, vec2,
};
use kugutsu::render::half_size;
use kugutsu::scene::{AlphaMode, ImageId, MapKind, MaterialId};
use kugutsu::texture::Surface;
use std::collections::HashMap;

const THUMBNAIL: f32 = 48.0;
/// The longest side of the picture that pointing at a thumbnail shows.
const PREVIEW: u32 = 384;
/// More materials than this would slow the window. The search field finds the rest.
const MOST_MATERIALS: usize = 300;

/// Made when first shown. `None` if the image is missing or damaged.
pub(crate) type Thumbnails = HashMap<ImageId, Option<TextureHandle>>;

pub(super) fn show(ui: &mut Ui, document: &mut Document, filter: &Filter) {
    let gpu = document.gpu.clone();
    let model = gpu.model();
    let mut materials = (0..model.materials.len()).map(MaterialId::new).filter(|&it| filter.accepts(&model[it].name));
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for id in materials.by_ref().take(MOST_MATERIALS) {
            let (material, surface) = (&model[id], gpu.surfaces().get(Some(id)));
            let is_open = model.materials.len() <= 3;
            let state = CollapsingState::load_with_default_open(ui.ctx(), ui.make_persistent_id(id.index()), is_open);
            let mut is_clicked = false;
            let mut header = state.show_header(ui, |ui| {
                let (swatch, _) = ui.allocate_exact_size(vec2(18.0, 18.0), Sense::hover());
                let tint = color(surface.base_color.truncate().into());
                let base = material.map(MapKind::BaseColor).filter(|_| ui.is_rect_visible(swatch));
                match base.and_then(|map| thumbnail(ui, document, map.layers[0].image)) {
                    Some(picture) => egui::Image::new(&picture).tint(tint).corner_radius(3).paint_at(ui, swatch),
                    None => _ = ui.painter().rect_filled(swatch, 3.0, tint),
                }
                is_clicked = ui.add(Label::new(title(&material.name)).truncate().sense(Sense::click())).clicked();
            });
            if is_clicked {
                header.toggle();
            }
            header.body(|ui| {
                numbers(ui, surface);
                for map in &material.maps {
                    map.layers.iter().for_each(|layer| image(ui, document, map.kind.name(), layer.image));
                }
                ui.add_space(4.0);
            });
        }
        if let more @ 1.. = materials.count() {
            ui.weak(format!("and {more} more, which the search finds"));
        }
    });
}

fn color([red, green, blue]: [f32; 3]) -> Color32 {
    Rgba::from_rgb(red, green, blue).into()
}

fn numbers(ui: &mut Ui, surface: &Surface) {
    let hex = |linear| color(linear).to_hex()[..7].to_owned();
    let alpha = match surface.alpha_mode {
        AlphaMode::Opaque => "opaque".to_owned(),
        AlphaMode::Mask(cutoff) => format!("cut off at {cutoff:.2}"),
        AlphaMode::Blend => format!("blended, {:.2}", surface.base_color.w),
    };
    let rows = [
        Some(("Colour", hex(surface.base_color.truncate().into()))),
        (surface.emissive.max_element() > 0.0).then(|| ("Emissive", hex(surface.emissive.into()))),
        Some(("Metallic", format!("{:.2}", surface.metallic))).filter(|_| !surface.unlit),
        Some(("Roughness", if surface.unlit { "unlit".to_owned() } else { format!("{:.2}", surface.roughness) })),
        Some(("Alpha", alpha)),
        Some(("Sides", if surface.double_sided { "both" } else { "front" }.to_owned())),
    ];
    Grid::new("numbers").min_row_height(16.0).spacing([16.0, 2.0]).show(ui, |ui| {
        for (name, value) in rows.into_iter().flatten() {
            ui.weak(name);
            ui.label(value);
            ui.end_row();
        }
    });
}

fn image(ui: &mut Ui, document: &mut Document, role: &str, id: ImageId) {
    let gpu = document.gpu.clone();
    let (image, picture) = (&gpu.model()[id], gpu.surfaces().image(id));
    ui.horizontal(|ui| {
        let (rect, response) = ui.allocate_exact_size(vec2(THUMBNAIL, THUMBNAIL), Sense::hover());
        if !ui.is_rect_visible(rect) {
            return;
        }
        ui.painter().rect_filled(rect, 3.0, theme::DARK_STAGE);
        let file = image.data.as_ref().map(|data| data.file.as_ref());
        let state = match (thumbnail(ui, document, id), picture.pixels()) {
            (Some(thumbnail), Some(pixels)) => {
                egui::Image::new(&thumbnail).corner_radius(3).paint_at(ui, rect);
                response.on_hover_ui(|ui| {
                    ui.add(egui::Image::new(&thumbnail).fit_to_exact_size(vec2(PREVIEW as f32, PREVIEW as f32)));
                    ui.label(file.flatten().map_or("Embedded".to_owned(), |file| file.display().to_string()));
                });
                RichText::new(format!("{role}, {} × {}", pixels.width, pixels.height)).weak()
            }
            _ => RichText::new(format!("{role}, {}", if file.is_some() { "unreadable" } else { "not found" }))
                .color(theme::WARNING),
        };
        ui.vertical(|ui| {
            ui.add_space(6.0);
            ui.add(Label::new(title(&image.name)).truncate());
            ui.label(state.small());
        });
    });
}

fn thumbnail(ui: &Ui, document: &mut Document, id: ImageId) -> Option<TextureHandle> {
    let (image, picture) = (&document.gpu.model()[id], document.gpu.surfaces().image(id));
    let thumbnail = document.thumbnails.entry(id).or_insert_with(|| {
        let mut small = std::borrow::Cow::Borrowed(picture.pixels()?);
        while small.width.max(small.height) > PREVIEW {
            small = std::borrow::Cow::Owned(half_size(&small, true));
        }
        let pixels =
            ColorImage::from_rgba_unmultiplied([small.width as usize, small.height as usize], small.as_bytes());
        Some(ui.load_texture(&image.name, pixels, egui::TextureOptions::LINEAR))
    });
    thumbnail.clone()
}
