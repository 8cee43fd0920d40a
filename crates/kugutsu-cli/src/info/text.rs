//! `info` for people.

use super::{Facts, axis_name, role_name};
use crate::terminal::{counted, printable};
use crate::values::UNITS;
use kugutsu::animation::Clip;
use kugutsu::scene::{Image, Material, Mesh, Node, Role, Source, linear_to_srgb};
use kugutsu::{Scene, edit};
use std::path::Path;
use unicode_width::UnicodeWidthStr;

/// A longer list is cut short, unless the tree is asked for.
const LISTED: usize = 24;

/// Names are aligned up to this width, and the tree is indented up to this depth.
const WIDEST: usize = 40;

struct Page {
    text: String,
    listed: usize,
}

pub fn describe(file: &Path, facts: &Facts<'_>, tree: bool) -> String {
    let (scene, source) = (facts.scene, &facts.scene.source);
    let mut page = Page { text: String::new(), listed: if tree { usize::MAX } else { LISTED } };
    page.heading("File", file.display().to_string());
    let saved_by =
        if source.application.is_empty() { String::new() } else { format!(", saved by {}", source.application) };
    page.heading("Format", format!("{} {}{saved_by}", source.format.name(), source.version));
    page.heading("Source", coordinates(source));
    if !facts.bounds.is_empty() {
        let [width, height, depth] = facts.bounds.size().to_array().map(rounded);
        page.heading("Size", format!("{width} m wide, {height} m high, {depth} m deep"));
    }
    page.heading("Nodes", node_counts(scene));
    if tree {
        page.rows(hierarchy(scene).into_iter());
    }
    if let Some(&root) = facts.joints.first() {
        page.heading("Skeleton", format!("{}, from {}", counted(facts.joints.len(), "joint"), scene[root].name));
    }

    let total = |count: fn(&Mesh) -> usize| scene.meshes.iter().map(count).sum();
    let totals = [counted(total(|it| it.positions.len()), "vertex"), counted(total(Mesh::triangle_count), "triangle")];
    let meshes = scene.meshes.len();
    page.heading("Meshes", if meshes == 0 { "0".into() } else { format!("{meshes}, with {}", totals.join(" and ")) });
    page.rows(scene.meshes.iter().zip(&facts.instances).map(|(it, &instances)| (it.name.clone(), mesh(it, instances))));
    page.heading("Materials", scene.materials.len().to_string());
    page.rows(scene.materials.iter().map(|it| (it.name.clone(), material(it, scene))));
    let missing = scene.images.iter().filter(|image| image.data.is_none()).count();
    let missing = if missing == 0 { String::new() } else { format!(", {missing} not found") };
    page.heading("Textures", format!("{}{missing}", scene.images.len()));
    page.rows(scene.images.iter().map(|it| (it.name.clone(), image(it, facts))));
    page.names("Morphs", scene.morphs.iter().map(|it| &*it.name).collect());
    page.names("Cameras", scene.cameras.iter().map(|it| &*it.name).collect());
    page.names("Lights", scene.lights.iter().map(|it| &*it.name).collect());

    // People come here for the name of a clip, so all are listed.
    page.listed = usize::MAX;
    page.heading("Clips", scene.clips.len().to_string());
    let (default, digits) =
        (scene.default_clip().map(|it| it.index()), scene.clips.len().saturating_sub(1).to_string().len());
    let row =
        |(index, it): (usize, &Clip)| (format!("{index:>digits$} {}", it.name()), clip(it, default == Some(index)));
    page.rows(scene.clips.iter().enumerate().map(row));
    page.text
}

impl Page {
    fn heading(&mut self, title: &str, value: String) {
        self.text += &format!("{title:<10} {}\n", printable(value));
    }

    fn names(&mut self, title: &str, names: Vec<&str>) {
        if !names.is_empty() {
            let more = if names.len() > self.listed { ", ..." } else { "" };
            self.heading(title, format!("{}: {}{more}", names.len(), names[..names.len().min(self.listed)].join(", ")));
        }
    }

    fn rows(&mut self, rows: impl ExactSizeIterator<Item = (String, String)>) {
        let left_out = rows.len().saturating_sub(self.listed);
        let rows: Vec<_> =
            rows.take(self.listed).map(|(name, details)| (printable(name), printable(details))).collect();
        let width = rows.iter().map(|(name, _)| name.width()).max().unwrap_or(0).min(WIDEST);
        for (name, details) in rows {
            self.text += format!("  {name}{}  {details}", " ".repeat(width.saturating_sub(name.width()))).trim_end();
            self.text.push('\n');
        }
        if left_out > 0 {
            self.text += &format!("  and {left_out} more, which --tree lists\n");
        }
    }
}

/// Four significant digits, with no exponent and no trailing zeros.
fn rounded(value: f32) -> f32 {
    format!("{value:.3e}").parse().unwrap_or(value)
}

/// The parts that apply, with commas between them.
fn listed(parts: impl IntoIterator<Item = (bool, String)>) -> String {
    parts.into_iter().filter_map(|(applies, part)| applies.then_some(part)).collect::<Vec<_>>().join(", ")
}

fn coordinates(source: &Source) -> String {
    let known = UNITS.iter().find(|unit| (unit.2 / source.unit - 1.0).abs() < 1e-4);
    let unit = known.map_or_else(|| format!("units of {} m", rounded(source.unit as f32)), |unit| unit.1.into());
    let assumed = if source.unit_assumed { " (assumed; --source-unit changes it)" } else { "" };
    format!("{unit}{assumed}, {} up", axis_name(source.up))
}

fn node_counts(scene: &Scene) -> String {
    let count = |accept: fn(&&Node) -> bool| scene.nodes.iter().filter(accept).count();
    let hidden = count(|node| node.mesh.is_some() && !node.visible && node.role != Role::RigControl);
    let controls = count(|node| node.role == Role::RigControl);
    listed([
        (true, scene.nodes.len().to_string()),
        (hidden > 0, counted(hidden, "hidden object")),
        (controls > 0, counted(controls, "rig control")),
    ])
}

/// Each node below its parent.
fn hierarchy(scene: &Scene) -> Vec<(String, String)> {
    let (mut children, mut waiting) = (vec![Vec::new(); scene.nodes.len()], Vec::new());
    for (index, node) in scene.nodes.iter().enumerate().rev() {
        match node.parent {
            Some(parent) => children[parent.index()].push(index),
            None => waiting.push((index, 0)),
        }
    }
    let mut rows = Vec::new();
    while let Some((index, depth)) = waiting.pop() {
        waiting.extend(children[index].iter().map(|&child| (child, depth + 1)));
        let node = &scene.nodes[index];
        let details = listed([
            (node.role != Role::Object, role_name(node.role).into()),
            (node.mesh.is_some(), "mesh".into()),
            (node.camera.is_some(), "camera".into()),
            (node.light.is_some(), "light".into()),
            (node.lod.is_some(), format!("LOD {}", node.lod.map_or(0, |lod| lod.level))),
            (!node.visible, "hidden".into()),
        ]);
        rows.push(("  ".repeat(WIDEST.min(depth)) + &node.name, details));
    }
    rows
}

fn mesh(mesh: &Mesh, instances: usize) -> String {
    let lines = mesh.faces().filter(|face| face.len() == 2).count();
    let influences = mesh.weights.as_ref().map_or(0, |weights| weights.max_influences());
    let counts = [
        (mesh.positions.len(), "vertex"),
        (mesh.triangle_count(), "triangle"),
        (lines, "line"),
        (mesh.uv_sets.len(), "UV set"),
        (mesh.color_sets.len(), "colour set"),
        (mesh.shapes.len(), "blend shape"),
    ];
    listed(counts.map(|(count, thing)| (count > 0, counted(count, thing))).into_iter().chain([
        (influences > 0, format!("skinned with up to {}", counted(influences, "weight"))),
        (instances > 1, counted(instances, "instance")),
        (mesh.positions.is_empty(), "empty".into()),
    ]))
}

fn material(material: &Material, scene: &Scene) -> String {
    let [red, green, blue] = material.pbr.base_color.to_array().map(|it| (linear_to_srgb(it) * 255.0).round() as u8);
    let maps = material.maps.iter().map(|map| {
        let images: Vec<&str> = map.layers.iter().map(|layer| &*scene[layer.image].name).collect();
        (true, format!("{} {}", map.kind.name(), images.join(" + ")))
    });
    let terms = [
        (true, format!("#{red:02x}{green:02x}{blue:02x}")),
        (material.opacity < 1.0, format!("opacity {}", rounded(material.opacity))),
        (material.unlit, "unlit".into()),
    ];
    listed(terms.into_iter().chain(maps))
}

fn image(image: &Image, facts: &Facts<'_>) -> String {
    let place =
        image.data.as_ref().and_then(|data| data.file.as_ref()).map_or("embedded".into(), |it| it.to_string_lossy());
    match facts.header(image) {
        Some(Ok(it)) => format!("{}x{} {}, {place}", it.width, it.height, it.format.extension().to_uppercase()),
        Some(Err(error)) => format!("{place}: {error}"),
        None => "not found".into(),
    }
}

fn clip(clip: &Clip, is_default: bool) -> String {
    let (frames, rate) = (edit::frames(clip), rounded(clip.frame_rate()));
    listed([
        (true, format!("{:.3} s, frames {} to {} at {rate} fps", clip.duration(), frames.start(), frames.end())),
        (clip.is_empty(), "empty".into()),
        (!clip.is_empty() && !clip.moves(), "still".into()),
        (is_default, "default".into()),
    ])
}
