//! The middle of the window: the model, and the messages over it.

use super::{Tab, count};
use crate::command::Command;
use crate::files::name_of;
use crate::viewer::Notice;
use crate::{Viewer, theme};
use eframe::egui::{self, Align2, Button, Rect, RichText, Ui, vec2};

/// How long a notice that is no failure stays.
const NOTICE_SECONDS: f64 = 3.0;

impl Viewer {
    pub(super) fn stage(&mut self, ui: &mut Ui) {
        let rect = ui.max_rect();
        if let Some(document) = &mut self.document {
            document.set_pose(&self.playback);
            if let Err(error) = self.viewport.ui(ui, document, &self.playback) {
                self.notice = Some(Notice::Failure(error.to_string()));
            }
            let warnings = document.warnings.len();
            if warnings > 0 {
                float(ui, "warnings", rect, Align2::LEFT_TOP, |ui| self.warning_count(ui, warnings));
            }
        }
        let anchor = if self.document.is_some() { Align2::CENTER_BOTTOM } else { Align2::CENTER_CENTER };
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            float(ui, "drop", rect, Align2::CENTER_CENTER, |ui| {
                ui.label("Drop a model to open it, or clips to add them")
            });
        } else if let Some(request) = self.loading.pending() {
            let text = format!("Loading {}", name_of(request.subject()));
            float(ui, "loading", rect, anchor, |ui| ui.horizontal(|ui| (ui.spinner(), ui.label(text))));
        } else if self.notice.is_some() {
            float(ui, "notice", rect, anchor, |ui| self.notice(ui));
        } else if self.document.is_none() {
            float(ui, "welcome", rect, anchor, |ui| self.welcome(ui));
        }
    }

    fn warning_count(&mut self, ui: &mut Ui, warnings: usize) {
        let text = format!("⚠ {} warning{}", count(warnings), if warnings == 1 { "" } else { "s" });
        if ui.add(Button::new(RichText::new(text).color(theme::WARNING)).frame(false)).clicked() {
            (self.tab, self.panel) = (Tab::Info, true);
        }
    }

    fn notice(&mut self, ui: &mut Ui) {
        let is_over = match &self.notice {
            Some(Notice::Done { text, at }) => {
                ui.label(text);
                let left = at + NOTICE_SECONDS - ui.input(|input| input.time);
                ui.request_repaint_after_secs(left.max(0.0) as f32);
                left <= 0.0
            }
            Some(Notice::Failure(text)) => {
                ui.add(egui::Label::new(RichText::new(text).color(theme::FAILURE)).selectable(true));
                ui.add_space(4.0);
                ui.button("Dismiss").clicked()
            }
            None => false,
        };
        self.notice.take_if(|_| is_over);
    }

    fn welcome(&mut self, ui: &mut Ui) {
        ui.set_width(300.0);
        ui.vertical_centered(|ui| {
            ui.add_space(14.0);
            ui.label(RichText::new("Kugutsu").size(26.0).strong());
            ui.label("Drop an FBX or Metasequoia model here");
            ui.add_space(10.0);
            self.command_button(ui, Button::new(Command::Open.label()), Command::Open);
            ui.add_space(10.0);
            ui.weak("H lists the keys");
            ui.add_space(10.0);
        });
    }
}

/// A card inside `rect`.
fn float<R>(ui: &Ui, id: &str, rect: Rect, anchor: Align2, contents: impl FnOnce(&mut Ui) -> R) {
    let place = anchor.pos_in_rect(&rect.shrink2(vec2(12.0, 12.0)));
    egui::Area::new(egui::Id::unique(id)).pivot(anchor).fixed_pos(place).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width((rect.width() - 40.0).clamp(100.0, 640.0));
        theme::card().show(ui, contents);
    });
}
