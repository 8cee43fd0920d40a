//! A slider for each blend shape.

use super::{Filter, list, named, title};
use crate::document::Document;
use crate::theme::ROW;
use eframe::egui::{Align, Button, DragValue, Label, Layout, Role, Slider, SliderClamping, Ui, vec2};
use kugutsu::scene::MorphId;

pub(super) fn show(ui: &mut Ui, document: &mut Document, filter: &Filter) {
    let Document { gpu, pose, morphs, .. } = document;
    let model = gpu.model();
    let reset = ui.add_enabled(!morphs.is_empty(), Button::new("Reset all"));
    if reset.on_hover_text("Let the clip and the file set the weights again").clicked() {
        morphs.clear();
    }
    let rows: Vec<_> =
        (0..model.morphs.len()).map(MorphId::new).filter(|&it| filter.accepts(&model[it].name)).collect();
    list(ui, &rows, |ui, &morph| {
        let (name, mut weight) = (&model[morph].name, pose.morph_weights()[morph.index()]);
        let width = ui.available_width() * 0.42;
        ui.allocate_ui_with_layout(vec2(width, ROW), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            ui.add(Label::new(if morphs.contains_key(&morph) { title(name).strong() } else { title(name) }).truncate());
        });
        ui.spacing_mut().slider_width = ui.available_width() - 64.0;
        let slider = Slider::new(&mut weight, 0.0..=1.0).show_value(false).clamping(SliderClamping::Never);
        let slid = named(ui.add(slider), Role::Slider, name).changed();
        let number = ui.add(DragValue::new(&mut weight).speed(0.01).fixed_decimals(2));
        if (named(number, Role::SpinButton, &format!("Weight of {name}")).changed() || slid) && weight.is_finite() {
            morphs.insert(morph, weight);
        }
    });
}
