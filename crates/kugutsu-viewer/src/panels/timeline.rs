//! The transport controls along the bottom.

use super::named;
use crate::Viewer;
use crate::command::{Command, Switch};
use crate::playback::{SPEEDS, last_frame};
use crate::theme::ROW;
use eframe::egui::{self, Align, Button, Layout, Role, Slider, SliderClamping, Ui, vec2};

impl Viewer {
    pub(super) fn timeline(&mut self, ui: &mut Ui) {
        let Some(model) = self.document.as_ref().map(|document| document.gpu.clone()) else { return };
        let clip = self.playback.clip.map(|clip| &model.model()[clip]);
        ui.horizontal(|ui| {
            if clip.is_none() {
                ui.disable();
            }
            let play = if clip.is_some_and(|clip| self.playback.is_running(clip)) { "⏸" } else { "▶" };
            for (icon, command, width) in
                [("⏮", Command::PreviousFrame, 30.0), (play, Command::PlayPause, 44.0), ("⏭", Command::NextFrame, 30.0)]
            {
                self.command_button(ui, Button::new(icon).min_size(vec2(width, ROW)), command);
            }
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let looping = Button::selectable(self.playback.looping, "Loop");
                self.command_button(ui, looping, Command::Toggle(Switch::Loop));
                self.speed(ui);
                let position = clip.map(|clip| {
                    let (frame, last) = (self.playback.frame(clip), last_frame(clip));
                    format!("{:.2} s  ·  frame {frame} of {last}", self.playback.time)
                });
                // A fixed width keeps the slider still while the digits change.
                ui.allocate_ui(vec2(185.0, ROW), |ui| {
                    ui.set_min_width(185.0);
                    ui.add_space(6.0);
                    ui.label(position.unwrap_or_default());
                });

                ui.spacing_mut().slider_width = (ui.available_width() - 8.0).max(20.0);
                let duration = clip.map_or(0.0, |clip| clip.duration());
                let slider = Slider::new(&mut self.playback.time, 0.0..=duration);
                let slider = slider.show_value(false).smart_aim(false).clamping(SliderClamping::Edits);
                if named(ui.add(slider), Role::Slider, "Time").changed() {
                    self.playback.playing = false;
                }
            });
        });
    }

    fn speed(&mut self, ui: &mut Ui) {
        let chooser =
            egui::ComboBox::from_id_salt("speed").width(64.0).selected_text(format!("{}×", self.playback.speed));
        let chooser = chooser.show_ui(ui, |ui| {
            for speed in SPEEDS {
                ui.selectable_value(&mut self.playback.speed, speed, format!("{speed}×"));
            }
        });
        named(chooser.response, Role::ComboBox, "Speed").on_hover_text("Speed ([ and ])");
    }
}
