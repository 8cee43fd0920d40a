//! The list of keys.

use crate::command::{self, Command};
use eframe::egui::{self, RichText, Ui};

const MOUSE: [(&str, &str); 4] =
    [("Drag", "Orbit"), ("Right drag", "Pan"), ("Wheel", "Zoom"), ("Double click", "Frame all")];

/// Returns whether the user has closed it.
pub(super) fn show(context: &egui::Context) -> bool {
    let keys = |groups: &[&[Command]]| -> Vec<(String, String)> {
        groups.concat().iter().map(|it| (it.keys(context), it.label())).collect()
    };
    let mouse = MOUSE.map(|(how, what)| (how.to_owned(), what.to_owned())).to_vec();
    let columns = [
        [("Mouse", mouse), ("Camera", keys(&[command::CAMERA, command::PRESETS]))],
        [("Playback", keys(&[command::PLAYBACK])), ("Overlays", keys(&[command::OVERLAYS]))],
        [("Files", keys(&[command::FILE])), ("Window", keys(&[command::WINDOW]))],
    ];
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(20);
    let modal = egui::Modal::new(egui::Id::unique("help")).frame(frame).show(context, |ui| {
        ui.horizontal_top(|ui| {
            for sections in &columns {
                let grid = egui::Grid::new(sections[0].0).min_row_height(18.0).min_col_width(60.0).spacing([14.0, 4.0]);
                grid.show(ui, |ui| sections.iter().for_each(|(name, rows)| section(ui, name, rows)));
                ui.add_space(18.0);
            }
        });
    });
    modal.should_close()
}

fn section(ui: &mut Ui, name: &str, rows: &[(String, String)]) {
    ui.label(RichText::new(name).strong().size(16.0));
    ui.end_row();
    for (how, what) in rows {
        ui.weak(how);
        ui.label(what);
        ui.end_row();
    }
    ui.end_row();
}
