//! The list of clips.

use super::{Filter, list, named};
use crate::playback::Playback;
use eframe::egui::{Button, RichText, Role, Ui, vec2};
use kugutsu::Model;
use kugutsu::scene::ClipId;

pub(super) fn show(ui: &mut Ui, model: &Model, filter: &Filter, playback: &mut Playback) {
    let clips = (0..model.clips.len()).map(ClipId::new).filter(|&clip| filter.accepts(model[clip].name()));
    let rows: Vec<_> = [None].into_iter().chain(clips.map(Some)).collect();
    let prefix = shared_prefix(model);
    list(ui, &rows, |ui, &row| {
        let (name, length) = match row.map(|clip| &model[clip]) {
            None => (RichText::new("Default pose"), String::new()),
            Some(clip) if clip.is_empty() => (super::title(&clip.name()[prefix..]), "empty".to_owned()),
            Some(clip) => (super::title(&clip.name()[prefix..]), format!("{:.2} s", clip.duration())),
        };
        let (label, size) = (name.text().to_owned(), vec2(ui.available_width(), 0.0));
        let button = Button::selectable(playback.clip == row, name).right_text(RichText::new(length).small());
        if named(ui.add(button.truncate().min_size(size)), Role::Button, &label).clicked() {
            playback.select(row);
            playback.playing = true;
        }
    });
}

/// The length of a start such as `Armature|` that all names share, and that would push the rest out of view.
fn shared_prefix(model: &Model) -> usize {
    let prefix = model.clips.first().and_then(|clip| clip.name().split_inclusive('|').next()).unwrap_or_default();
    let is_shared = model.clips.iter().all(|clip| clip.name().strip_prefix(prefix).is_some_and(|it| !it.is_empty()));
    if is_shared { prefix.len() } else { 0 }
}
