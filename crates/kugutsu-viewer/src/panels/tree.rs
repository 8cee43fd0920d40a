//! The hierarchy, with a box to show or hide each branch.

use super::{Filter, count, list, named, title};
use crate::document::Document;
use crate::theme::ROW;
use eframe::egui::collapsing_header::paint_default_icon;
use eframe::egui::{Align, Checkbox, Label, Layout, RichText, Role, Sense, Ui, vec2};
use kugutsu::Model;
use kugutsu::scene::{self, NodeId};
use std::collections::BTreeSet;

const INDENT: f32 = 12.0;
/// Deeper nodes are indented no further, so that their names stay in view.
const DEEPEST: usize = 12;

/// Whether a branch has meshes that show, and whether it has some that do not.
#[derive(Clone, Copy, Default)]
struct Content {
    shown: bool,
    hidden: bool,
}

/// Branches that hold no mesh, such as skeletons, start folded.
pub(crate) fn folded_at_first(model: &Model) -> BTreeSet<NodeId> {
    let mut leads_to_mesh = vec![false; model.nodes.len()];
    for (index, node) in model.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            leads_to_mesh[parent.index()] |= leads_to_mesh[index] || node.mesh.is_some();
        }
    }
    let is_top = |node: NodeId| model[node].parent.is_none_or(|parent| leads_to_mesh[parent.index()]);
    let nodes = (0..model.nodes.len()).map(NodeId::new);
    nodes.filter(|&node| !model.meshes.is_empty() && !leads_to_mesh[node.index()] && is_top(node)).collect()
}

pub(super) fn show(ui: &mut Ui, document: &mut Document, filter: &Filter) {
    let (gpu, contents) = (document.gpu.clone(), contents(document));
    let model = gpu.model();
    let nodes = (0..model.nodes.len()).map(NodeId::new);
    let rows = if filter.0.is_empty() {
        descend(document, nodes.filter(|&node| model[node].parent.is_none()), &document.folded)
    } else {
        nodes.filter(|&node| filter.accepts(&model[node].name)).map(|node| (node, 0)).collect()
    };
    list(ui, &rows, |ui, &(node, depth)| {
        let name = title(&model[node].name);
        ui.spacing_mut().item_spacing.x = 3.0;
        ui.add_space(depth.min(DEEPEST) as f32 * INDENT);
        let folds = filter.0.is_empty() && !document.children[node.index()].is_empty();
        let (_, arrow) = ui.allocate_exact_size(vec2(12.0, 12.0), if folds { Sense::click() } else { Sense::hover() });
        if folds {
            paint_default_icon(ui, f32::from(!document.folded.contains(&node)), &arrow);
            let clicked = named(arrow, Role::DisclosureTriangle, &format!("Fold {}", name.text())).clicked();
            if clicked && !document.folded.remove(&node) {
                document.folded.insert(node);
            }
        }

        let Content { mut shown, hidden } = contents[node.index()];
        if shown || hidden {
            let is_mixed = shown && hidden;
            let checkbox = ui.add(Checkbox::without_text(&mut shown).indeterminate(is_mixed));
            if named(checkbox, Role::CheckBox, &format!("Show {}", name.text())).changed() {
                let branch = descend(document, [node].into_iter(), &BTreeSet::new());
                document.shown.chosen.extend(branch.into_iter().map(|(node, _)| (node, shown)));
            }
        }
        ui.allocate_ui_with_layout(vec2(ui.available_width(), ROW), Layout::right_to_left(Align::Center), |ui| {
            ui.add_space(8.0);
            ui.label(RichText::new(describe(model, node)).small().weak());
            let name = if hidden && !shown { name.weak() } else { name };
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(name).truncate()));
        });
    });
}

fn contents(document: &Document) -> Vec<Content> {
    let model = document.model();
    let mut contents = vec![Content::default(); model.nodes.len()];
    for (index, node) in model.nodes.iter().enumerate().rev() {
        if node.mesh.is_some() {
            let shown = document.shown.includes(model, &document.pose, NodeId::new(index));
            *(if shown { &mut contents[index].shown } else { &mut contents[index].hidden }) = true;
        }
        if let Some(parent) = node.parent {
            contents[parent.index()].shown |= contents[index].shown;
            contents[parent.index()].hidden |= contents[index].hidden;
        }
    }
    contents
}

/// `roots` and what is below them, depth first, each with its depth.
fn descend(
    document: &Document,
    roots: impl DoubleEndedIterator<Item = NodeId>,
    folded: &BTreeSet<NodeId>,
) -> Vec<(NodeId, usize)> {
    let (mut rows, mut waiting): (_, Vec<_>) = (Vec::new(), roots.rev().map(|root| (root, 0)).collect());
    while let Some((node, depth)) = waiting.pop() {
        rows.push((node, depth));
        if !folded.contains(&node) {
            waiting.extend(document.children[node.index()].iter().rev().map(|&child| (child, depth + 1)));
        }
    }
    rows
}

fn describe(model: &Model, node: NodeId) -> String {
    let node = &model[node];
    let kind = match (&node.mesh, node.role) {
        (_, scene::Role::RigControl) => "rig control",
        (Some(mesh), _) => return format!("{} triangles", count(model.draw_mesh(mesh.mesh).triangles().len())),
        (_, scene::Role::Joint) => "joint",
        (_, scene::Role::Helper) => "helper",
        _ if node.camera.is_some() => "camera",
        _ if node.light.is_some() => "light",
        _ => "",
    };
    kind.to_owned()
}
