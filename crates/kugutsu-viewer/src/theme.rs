//! Colours and spacing.

use eframe::egui::{self, Color32, CornerRadius, FontId, Stroke, TextStyle, vec2};

pub(crate) const PANEL: Color32 = Color32::from_rgb(28, 30, 35);
pub(crate) const DARK_STAGE: Color32 = Color32::from_rgb(50, 54, 62);
pub(crate) const LIGHT_STAGE: Color32 = Color32::from_rgb(226, 228, 232);
pub(crate) const WARNING: Color32 = Color32::from_rgb(240, 190, 90);
pub(crate) const FAILURE: Color32 = Color32::from_rgb(250, 128, 114);
const ACCENT: Color32 = Color32::from_rgb(52, 101, 164);

/// The height of a row in a list.
pub(crate) const ROW: f32 = 22.0;

pub(crate) fn apply(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    context.style_mut_of(egui::Theme::Dark, |style| {
        for (kind, size) in [(TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Small, 12.0)] {
            style.text_styles.insert(kind, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(6.0, 4.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = ROW;
        style.spacing.slider_rail_height = 5.0;
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill) = (PANEL, PANEL);
        visuals.selection.bg_fill = ACCENT;
        visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = egui::style::HandleShape::Circle;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = Color32::from_gray(215);
        widgets.noninteractive.bg_stroke.color = Color32::from_rgb(48, 51, 58);
        widgets.inactive.fg_stroke.color = Color32::from_gray(215);
        widgets.inactive.bg_fill = Color32::from_rgb(62, 66, 76);
        widgets.inactive.weak_bg_fill = Color32::from_rgb(46, 49, 57);
        widgets.hovered.weak_bg_fill = Color32::from_rgb(62, 66, 76);
        widgets.hovered.bg_stroke.color = Color32::TRANSPARENT;
        for widget in [&mut widgets.inactive, &mut widgets.hovered, &mut widgets.active, &mut widgets.open] {
            widget.corner_radius = CornerRadius::same(4);
        }
    });
}

/// The frame of a message that floats over the model.
pub(crate) fn card() -> egui::Frame {
    egui::Frame::new().fill(PANEL.gamma_multiply(0.94)).corner_radius(8).inner_margin(egui::Margin::symmetric(14, 9))
}
