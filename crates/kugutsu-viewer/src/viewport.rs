//! The picture of the model, and the camera that the mouse moves.

use crate::document::Document;
use crate::playback::Playback;
use crate::theme;
use eframe::egui::{self, Color32, PointerButton, Rect, Sense};
use eframe::egui_wgpu::RenderState;
use eframe::wgpu;
use kugutsu::glam::{Vec2, Vec4};
use kugutsu::instance::Appearance;
use kugutsu::render::{Angle, Bitmap, Camera, Frame, Instance, Lines, Overlays, RenderError};
use kugutsu::scene::{Bounds, ClipId};
use kugutsu_wgpu::{Canvas, Renderer};

const DEGREES_PER_POINT: f32 = 0.35;
const ZOOM_PER_POINT: f32 = 0.003;

/// What the camera keeps in the picture.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fit {
    Clip,
    Pose,
    /// The user has moved it.
    Free,
}

pub(crate) struct Viewport {
    pub camera: Camera,
    pub overlays: Overlays,
    pub checker: bool,
    pub light: bool,
    fit: Fit,
    /// The clip and size for which the camera was last adjusted.
    adjusted: Option<(Option<ClipId>, [u32; 2])>,
    /// Around all the places that the clip takes the model to. The grid covers it.
    travel: Bounds,
    graphics: RenderState,
    canvas: Canvas,
    /// The copy of the canvas that egui shows, which it wants without sRGB decoding.
    shown: Option<(wgpu::Texture, egui::TextureId)>,
    lines: Lines,
}

impl Viewport {
    pub fn new(graphics: RenderState, renderer: Renderer) -> Self {
        Self {
            camera: Camera::default(),
            overlays: Overlays { grid: true, ..Overlays::default() },
            checker: false,
            light: false,
            fit: Fit::Clip,
            adjusted: None,
            travel: Bounds::EMPTY,
            graphics,
            canvas: Canvas::new(renderer),
            shown: None,
            lines: Lines::default(),
        }
    }

    pub fn background(&self) -> Color32 {
        if self.light { theme::LIGHT_STAGE } else { theme::DARK_STAGE }
    }

    pub fn fit(&mut self, fit: Fit) {
        (self.fit, self.adjusted) = (fit, None);
    }

    /// Adjusts the camera to a model that has changed.
    pub fn refresh(&mut self) {
        self.adjusted = None;
    }

    pub fn look_from(&mut self, angle: Angle) {
        self.camera.angle = angle;
        self.fit(Fit::Clip);
    }

    /// The picture as it was last drawn.
    pub fn screenshot(&self) -> Result<Bitmap, RenderError> {
        self.canvas.read()
    }

    pub fn ui(&mut self, ui: &mut egui::Ui, document: &Document, playback: &Playback) -> Result<(), RenderError> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Image, true, "Model"));
        let largest = self.graphics.device.limits().max_texture_dimension_2d;
        let size =
            [rect.width(), rect.height()].map(|it| ((it * ui.pixels_per_point()).round() as u32).clamp(1, largest));
        let aspect = size[0] as f32 / size[1] as f32;
        self.steer(ui, &response);
        if self.adjusted.replace((playback.clip, size)) != Some((playback.clip, size)) {
            self.adjust(document, playback, aspect);
        }

        let (model, appearance) = if self.checker {
            document.checkered(&self.canvas.renderer)?
        } else {
            (&document.gpu, Appearance::default())
        };
        let instance = Instance { appearance: &appearance, shown: &document.shown, ..Instance::new(&document.pose) };
        self.lines.clear();
        self.lines.add(document.model(), &instance, self.overlays, &self.travel);
        let background = Vec4::from(egui::Rgba::from(self.background()).to_array());
        let frame =
            Frame { size, view: self.camera.view(aspect), background, instances: &[instance], lines: &self.lines };
        let drawn = self.canvas.draw(model, &frame)?;
        let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        ui.painter().image(self.hand_to_egui(&drawn), rect, whole, Color32::WHITE);
        Ok(())
    }

    fn steer(&mut self, ui: &egui::Ui, response: &egui::Response) {
        let (before, drag) = (self.camera, response.drag_delta());
        let (shift, scroll, pinch) = ui.input(|it| (it.modifiers.shift, it.smooth_scroll_delta.y, it.zoom_delta()));
        if response.dragged_by(PointerButton::Primary) && !shift {
            self.camera.orbit(-drag.x * DEGREES_PER_POINT, drag.y * DEGREES_PER_POINT);
        } else if response.dragged() {
            self.camera.pan(Vec2::new(-drag.x, drag.y) / response.rect.height().max(1.0));
        }
        if response.hovered() && (scroll != 0.0 || pinch != 1.0) {
            self.camera.zoom((scroll * ZOOM_PER_POINT).exp() * pinch);
            // What is under the pointer stays there.
            let offset = response.hover_pos().map_or(egui::Vec2::ZERO, |it| it - response.rect.center());
            let shrunk = before.distance / self.camera.distance - 1.0;
            self.camera.pan(Vec2::new(offset.x, -offset.y) / response.rect.height().max(1.0) * shrunk);
        }
        if response.double_clicked() {
            self.fit(Fit::Clip);
        } else if self.camera != before {
            self.fit = Fit::Free;
        }
    }

    fn adjust(&mut self, document: &Document, playback: &Playback, aspect: f32) {
        let whole = document.framing(document.clip(playback), &self.camera, aspect);
        self.camera = match self.fit {
            Fit::Clip => whole.camera(),
            Fit::Pose => document.framing(None, &self.camera, aspect).camera(),
            Fit::Free => self.camera,
        };
        self.travel = whole.bounds();
        // Wherever it looks, the clipping planes must spare the whole clip.
        let all = whole.camera();
        self.camera.reach = self.camera.reach.max(all.reach + all.target.distance(self.camera.target));
    }

    fn hand_to_egui(&mut self, drawn: &wgpu::Texture) -> egui::TextureId {
        let RenderState { device, queue, renderer, .. } = &self.graphics;
        if let Some((_, id)) = self.shown.take_if(|(texture, _)| texture.size() != drawn.size()) {
            renderer.write().free_texture(&id);
        }
        let (texture, id) = self.shown.get_or_insert_with(|| {
            let usage = wgpu::TextureUsages::COPY_DST | wgpu::TextureUsages::TEXTURE_BINDING;
            let size = [drawn.width(), drawn.height()];
            let texture = kugutsu_wgpu::attachment(device, size, drawn.format().remove_srgb_suffix(), 1, usage);
            let view = texture.create_view(&Default::default());
            (texture, renderer.write().register_native_texture(device, &view, wgpu::FilterMode::Nearest))
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_texture(drawn.as_image_copy(), texture.as_image_copy(), drawn.size());
        queue.submit([encoder.finish()]);
        *id
    }
}
