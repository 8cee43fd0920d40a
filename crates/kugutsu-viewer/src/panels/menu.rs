//! The bar along the top.

use crate::Viewer;
use crate::command::{self, Command, Switch};
use crate::files::name_of;
use eframe::egui::{self, Align, Button, Layout, RichText, Ui};

/// In a narrower window, the overlays are only in their menu.
const ROOM_FOR_OVERLAYS: f32 = 900.0;

impl Viewer {
    pub(super) fn menu(&mut self, ui: &mut Ui) {
        let is_wide = ui.available_width() > ROOM_FOR_OVERLAYS;
        ui.horizontal(|ui| {
            let menus: [(&str, &[&[Command]]); 4] = [
                ("File", &[command::FILE]),
                ("Camera", &[command::CAMERA, command::PRESETS]),
                ("Show", &[command::OVERLAYS, command::WINDOW]),
                ("Play", &[command::PLAYBACK]),
            ];
            ui.scope(|ui| {
                ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
                ui.spacing_mut().item_spacing.x = 0.0;
                for (name, groups) in menus {
                    ui.menu_button(name, |ui| self.menu_items(ui, groups));
                }
            });
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                self.command_button(ui, Button::selectable(self.help, "?"), Command::Toggle(Switch::Help));
                if is_wide && self.document.is_some() {
                    ui.separator();
                    for &overlay in command::OVERLAYS.iter().rev() {
                        let button = Button::selectable(self.is_on(overlay), overlay.label());
                        self.command_button(ui, button, overlay);
                    }
                }
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| self.file_switcher(ui));
            });
        });
    }

    fn menu_items(&mut self, ui: &mut Ui, groups: &[&[Command]]) {
        ui.set_min_width(200.0);
        for (index, &group) in groups.iter().enumerate() {
            if index > 0 {
                ui.separator();
            }
            for &command in group {
                let key = command.keys(ui);
                if ui.add(Button::new(command.label()).shortcut_text(key).selected(self.is_on(command))).clicked() {
                    self.run(command);
                }
            }
        }
    }

    fn file_switcher(&mut self, ui: &mut Ui) {
        let Some(path) = self.playlist.current().cloned() else { return };
        ui.separator();
        if self.playlist.files.len() > 1 {
            self.command_button(ui, Button::new("⏴"), Command::PreviousFile);
            self.command_button(ui, Button::new("⏵"), Command::NextFile);
            ui.weak(format!("{} of {}", self.playlist.index + 1, self.playlist.files.len()));
        }
        let name = egui::Label::new(RichText::new(name_of(&path)).strong()).truncate().show_tooltip_when_elided(false);
        ui.add(name).on_hover_text(path.display().to_string());
    }
}
