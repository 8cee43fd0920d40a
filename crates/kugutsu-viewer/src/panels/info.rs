//! Statistics and warnings.

use super::count;
use crate::document::Document;
use crate::theme;
use eframe::egui::{Grid, Label, RichText, ScrollArea, Ui};
use kugutsu::geometry::DrawMesh;
use kugutsu::scene::Role;

/// More warnings than this would slow the window. `kugutsu check` prints them all.
const MOST_WARNINGS: usize = 200;

pub(super) fn show(ui: &mut Ui, document: &Document, adapter: &str) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        Grid::new("statistics").num_columns(2).min_row_height(18.0).spacing([16.0, 3.0]).show(ui, |ui| {
            for (name, value) in statistics(document, adapter).into_iter().filter(|(_, value)| !value.is_empty()) {
                ui.weak(name);
                ui.add(Label::new(value).truncate());
                ui.end_row();
            }
        });
        ui.separator();
        if document.warnings.is_empty() {
            ui.weak("No warnings");
        }
        for warning in document.warnings.iter().take(MOST_WARNINGS) {
            ui.label(RichText::new(format!("⚠ {}", warning.kind.name())).small().color(theme::WARNING));
            ui.add(Label::new(warning.to_string()).selectable(true));
            ui.add_space(4.0);
        }
        if let Some(more @ 1..) = document.warnings.len().checked_sub(MOST_WARNINGS) {
            ui.weak(format!("and {} more, which `kugutsu check` lists", count(more)));
        }
    });
}

fn statistics(document: &Document, adapter: &str) -> [(&'static str, String); 15] {
    let (model, size) = (document.model(), document.bounds.size());
    let source = &model.source;
    let shown = |size: fn(&DrawMesh) -> usize| {
        count(document.shown.meshes(model, &document.pose).map(|(_, it)| size(model.draw_mesh(it.mesh))).sum())
    };
    let (scale, unit) = if size.max_element() < 0.1 { (1000.0, "mm") } else { (1.0, "m") };
    let found = model.images.iter().filter(|image| image.data.is_some()).count();
    [
        ("Format", format!("{} {}", source.format.name(), source.version)),
        ("Saved by", source.application.clone()),
        ("Unit", format!("{} m{}", source.unit as f32, if source.unit_assumed { " (assumed)" } else { "" })),
        ("Size", format!("{:.2} × {:.2} × {:.2} {unit}", size.x * scale, size.y * scale, size.z * scale)),
        ("Triangles", shown(|mesh| mesh.triangles().len())),
        ("Vertices", shown(|mesh| mesh.vertices.len())),
        ("Meshes", count(model.meshes.len())),
        ("Nodes", count(model.nodes.len())),
        ("Joints", count(model.nodes.iter().filter(|node| node.role == Role::Joint).count())),
        ("Blend shapes", count(model.morphs.len())),
        ("Clips", count(model.clips.len())),
        ("Materials", count(model.materials.len())),
        ("Images", format!("{} of {} found", count(found), count(model.images.len()))),
        ("Loaded in", format!("{} ms", count(document.load_time.as_millis() as usize))),
        ("Drawn by", adapter.to_owned()),
    ]
}
