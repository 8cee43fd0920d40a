//! The layout of the window.

mod clips;
mod help;
mod info;
mod materials;
mod menu;
mod shapes;
mod stage;
mod timeline;
mod tree;

pub(crate) use materials::Thumbnails;
pub(crate) use tree::folded_at_first;

use crate::command::Command;
use crate::{Viewer, theme};
use eframe::egui::{self, Button, Margin, Panel, RichText, Role, ScrollArea, Ui, WidgetInfo};

/// A list with more rows than this gets a search field.
const SHORT_LIST: usize = 12;

/// A page of the side panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tab {
    Clips,
    Shapes,
    Scene,
    Materials,
    Info,
}

impl Viewer {
    pub(crate) fn panels(&mut self, ui: &mut Ui) {
        let frame = egui::Frame::new().fill(theme::PANEL).inner_margin(Margin::symmetric(10, 6));
        Panel::top("menu").frame(frame).show(ui, |ui| self.menu(ui));
        if self.panel && self.document.is_some() {
            let side = Panel::right("side").frame(frame).default_size(320.0).size_range(310.0..=640.0);
            side.show(ui, |ui| self.side_panel(ui));
        }
        if self.document.as_ref().is_some_and(|document| !document.model().clips.is_empty()) {
            Panel::bottom("timeline").frame(frame).show(ui, |ui| self.timeline(ui));
        }
        let stage = egui::Frame::new().fill(self.viewport.background());
        egui::CentralPanel::no_frame().frame(stage).show(ui, |ui| self.stage(ui));
        if self.help {
            self.help = !help::show(ui.ctx());
        }
    }

    fn side_panel(&mut self, ui: &mut Ui) {
        let Some(document) = &mut self.document else { return };
        let model = document.model();
        let tabs = [
            (Tab::Clips, "Clips", model.clips.len()),
            (Tab::Shapes, "Shapes", model.morphs.len()),
            (Tab::Scene, "Scene", model.nodes.len()),
            (Tab::Materials, "Materials", model.materials.len()),
            (Tab::Info, "Info", 1),
        ];
        let tabs: Vec<_> = tabs.into_iter().filter(|&(.., rows)| rows > 0).collect();
        // The chosen tab is remembered through models that lack it.
        let (open, _, rows) = *tabs.iter().find(|(tab, ..)| *tab == self.tab).unwrap_or(&tabs[0]);
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for &(tab, name, _) in &tabs {
                if ui.selectable_label(tab == open, name).clicked() {
                    self.tab = tab;
                    self.filter.clear();
                }
            }
        });
        ui.separator();
        if rows > SHORT_LIST {
            let field = egui::TextEdit::singleline(&mut self.filter).hint_text("Search").desired_width(f32::INFINITY);
            named(ui.add(field), Role::TextInput, "Search");
        }
        let filter = Filter(if rows > SHORT_LIST { self.filter.to_lowercase() } else { String::new() });
        ui.push_id((open as u8, document.source.model.clone()), |ui| match open {
            Tab::Clips => clips::show(ui, document.model(), &filter, &mut self.playback),
            Tab::Shapes => shapes::show(ui, document, &filter),
            Tab::Scene => tree::show(ui, document, &filter),
            Tab::Materials => materials::show(ui, document, &filter),
            Tab::Info => info::show(ui, document, &self.adapter),
        });
    }

    /// Adds `button`, which runs `command`, is named after it, and shows its key when pointed at.
    fn command_button(&mut self, ui: &mut Ui, button: Button<'_>, command: Command) {
        let hint = format!("{} ({})", command.label(), command.keys(ui));
        if named(ui.add(button), Role::Button, &command.label()).on_hover_text(hint).clicked() {
            self.run(command);
        }
    }

    fn is_on(&mut self, command: Command) -> bool {
        matches!(command, Command::Toggle(switch) if *self.switch(switch))
    }
}

/// What was typed in the search field, in lower case.
struct Filter(String);

impl Filter {
    fn accepts(&self, name: &str) -> bool {
        self.0.is_empty() || name.to_lowercase().contains(&self.0)
    }
}

/// Gives a widget that shows no text a name for screen readers.
fn named(response: egui::Response, kind: Role, name: &str) -> egui::Response {
    response.widget_info(|| WidgetInfo::labeled(kind, response.enabled(), name));
    response
}

/// A list that lays out only the rows in view, so that its length costs nothing.
fn list<T>(ui: &mut Ui, rows: &[T], mut show: impl FnMut(&mut Ui, &T)) {
    ScrollArea::vertical().auto_shrink(false).show_rows(ui, theme::ROW, rows.len(), |ui, range| {
        for index in range {
            ui.push_id(index, |ui| ui.horizontal(|ui| show(ui, &rows[index])));
        }
    });
}

/// A name from the file, which may be empty.
fn title(name: &str) -> RichText {
    if name.is_empty() { RichText::new("unnamed").italics() } else { RichText::new(name) }
}

/// With thousands set apart: `12,345`.
fn count(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}
