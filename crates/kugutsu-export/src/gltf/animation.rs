//! Clips as glTF animations.

use super::Document;
use super::hierarchy::Hierarchy;
use super::json::{List, Object, Set};
use super::keys::{Keys, Path, Sampler};
use super::mesh::rest_weights;
use super::node::VISIBILITY;
use foldhash::HashMap;
use kugutsu_core::Model;
use kugutsu_core::animation::{Key, Tolerances, Track, Tracks};
use kugutsu_core::scene::{Mesh, MorphId, NodeId};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

const POINTER: &str = "KHR_animation_pointer";

/// Clips are made to undo each other while that takes no more channels than this, or than this many times their own.
const FEW_CHANNELS: usize = 1 << 16;
const FEW_TIMES: usize = 4;

type Target = (NodeId, Path);

pub(super) struct Animation {
    name: String,
    channels: Vec<(Target, Sampler)>,
}

/// What one clip animates. A target that it only holds in the default pose has no keys.
type Channels = BTreeMap<Target, Option<Keys>>;

pub(super) fn encode(model: &Model, hierarchy: &Hierarchy, clips: Vec<Tracks>) -> Vec<Animation> {
    if clips.is_empty() {
        return Vec::new();
    }
    let tolerances = Tolerances::new(model);
    let mut users = HashMap::<MorphId, Vec<NodeId>>::default();
    for node in hierarchy.instances(model).filter_map(|(slot, _)| hierarchy.slots[slot].content) {
        let shapes = mesh_on(model, node).map_or(&[][..], |mesh| &mesh.shapes);
        shapes.chunk_by(|a, b| a.morph == b.morph).for_each(|it| users.entry(it[0].morph).or_default().push(node));
    }
    let channels = |clip: &Tracks| {
        let mut channels = node_channels(model, hierarchy, &tolerances, clip);
        channels.extend(morph_channels(model, &users, clip));
        channels
    };
    let channels: Vec<Channels> = clips.par_iter().map(channels).collect();

    // Many players leave a node as the last clip had it, so each clip also sets what any other changes.
    let changed: BTreeSet<Target> = channels.iter().flatten().filter(|it| it.1.is_some()).map(|it| *it.0).collect();
    let own: usize = channels.iter().map(Channels::len).sum();
    let undo_all = changed.len() * clips.len() <= FEW_CHANNELS.max(FEW_TIMES * own);
    let idle = hierarchy.slots.iter().find_map(|slot| slot.node).map(|node| (node, Path::Translation));
    let finish = |(clip, mut channels): (Tracks, Channels)| {
        channels.retain(|target, _| changed.contains(target));
        if undo_all {
            changed.iter().for_each(|&target| _ = channels.entry(target).or_default());
        }
        // An animation lasts as long as its longest channel, so it needs one that every player reads.
        let is_plain = |(_, path): &Target| *path != Path::Visible;
        if !channels.keys().any(is_plain) {
            channels.insert(idle?, None);
        }
        let fill = |(target, keys): (Target, Option<Keys>)| (target, keys.unwrap_or_else(|| rest(model, target)));
        let mut channels: Vec<(Target, Keys)> = channels.into_iter().map(fill).collect();
        if channels.iter().all(|(target, keys)| !is_plain(target) || keys.end() < clip.duration) {
            channels.iter_mut().find(|(target, _)| is_plain(target))?.1.extend_to(clip.duration);
        }
        let channels = channels.into_iter().map(|(target, keys)| (target, keys.to_sampler(target.1))).collect();
        Some(Animation { name: clip.name, channels })
    };
    clips.into_par_iter().zip(channels).filter_map(finish).collect()
}

fn mesh_on(model: &Model, node: NodeId) -> Option<&Mesh> {
    model[node].mesh.as_ref().map(|instance| &model[instance.mesh])
}

fn rest(model: &Model, (node, path): Target) -> Keys {
    let transform = model[node].transform;
    match path {
        Path::Translation => Keys::constant(transform.translation.to_array()),
        Path::Rotation => Keys::constant(transform.rotation.to_array()),
        Path::Scale => Keys::constant(transform.scale.to_array()),
        Path::Weights => Keys::constant(mesh_on(model, node).into_iter().flat_map(|mesh| rest_weights(model, mesh))),
        Path::Visible => Keys::constant([f32::from(model[node].visible)]),
    }
}

/// `None` for a track that does not exist, and no keys for one that stays at `rest`.
fn channel<T: Key>(track: &Track<T>, rest: T, tolerance: f32) -> Option<Option<Keys>> {
    let rests = track.values.iter().all(|value| value.distance(rest) <= tolerance);
    (!track.is_empty()).then(|| (!rests).then(|| Keys::reduced(track, tolerance)))
}

fn node_channels(model: &Model, hierarchy: &Hierarchy, tolerances: &Tolerances, clip: &Tracks) -> Channels {
    let written = clip.nodes.par_iter().with_min_len(8).filter(|it| hierarchy.of_node[it.node.index()].is_some());
    let channels = written.flat_map_iter(|tracks| {
        let (node, tolerance) = (&model[tracks.node], tolerances.of(tracks.node));
        let visibility = hierarchy.blinks[tracks.node.index()].then_some(&tracks.visibility);
        let channels = [
            (Path::Translation, channel(&tracks.translation, node.transform.translation, tolerance.translation)),
            (Path::Rotation, channel(&tracks.rotation, node.transform.rotation, tolerance.rotation)),
            (Path::Scale, channel(&tracks.scale, node.transform.scale, tolerance.scale)),
            (Path::Visible, visibility.and_then(|track| channel(track, node.visible.into(), 0.0))),
        ];
        channels.into_iter().filter_map(|(path, keys)| Some(((tracks.node, path), keys?)))
    });
    channels.collect()
}

/// `users` has the nodes whose mesh each morph changes.
fn morph_channels(model: &Model, users: &HashMap<MorphId, Vec<NodeId>>, clip: &Tracks) -> Channels {
    let moves = |(morph, track): &&(MorphId, Track<f32>)| {
        track.values.iter().any(|weight| weight.distance(model[*morph].weight) > Tolerances::MORPH)
    };
    let moving = clip.morphs.iter().filter(moves).map(|(morph, track)| (*morph, track.reduced(Tolerances::MORPH)));
    let moving: HashMap<MorphId, Track<f32>> = moving.collect();
    let nodes: BTreeSet<NodeId> = clip.morphs.iter().filter_map(|it| users.get(&it.0)).flatten().copied().collect();
    let keys = |node| shape_keys(model, mesh_on(model, node)?, &moving);
    nodes.into_iter().map(|node| ((node, Path::Weights), keys(node))).collect()
}

/// The weights of all the shapes of `mesh`, which glTF keys together. `None` if none of them moves.
fn shape_keys(model: &Model, mesh: &Mesh, moving: &HashMap<MorphId, Track<f32>>) -> Option<Keys> {
    // Each moment, and whether it is the one just before a step.
    let mut moments: Vec<(f32, bool)> = Vec::new();
    for shapes in mesh.shapes.chunk_by(|a, b| a.morph == b.morph) {
        let Some(track) = moving.get(&shapes[0].morph) else { continue };
        moments.extend(track.times.iter().map(|&time| (time, false)));
        // The weights of in-betweens change course wherever the morph passes one of them.
        let bends = shapes.iter().map(|shape| shape.full_weight).chain([0.0]).filter(|_| shapes.len() > 1);
        for (&[start, end], &[from, to]) in track.times.array_windows().zip(track.values.array_windows()) {
            moments.extend((start == end).then_some((start, true)));
            let shares = bends.clone().map(|bend| (bend - from) / (to - from)).filter(|it| (0.0..1.0).contains(it));
            moments.extend(shares.map(|share| (start + (end - start) * share, false)));
        }
    }
    moments.sort_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
    moments.dedup();

    let tracks: Vec<Option<&Track<f32>>> = mesh.shapes.iter().map(|shape| moving.get(&shape.morph)).collect();
    let mut keys = Keys { times: moments.iter().map(|it| it.0).collect(), numbers: Vec::new() };
    for (time, before_step) in moments {
        keys.numbers.extend(mesh.shapes.iter().zip(&tracks).enumerate().map(|(index, (shape, track))| {
            let weight = track.and_then(|track| track.sample(if before_step { time.next_down() } else { time }));
            mesh.shape_weight(index, weight.unwrap_or(model[shape.morph].weight))
        }));
    }
    (!keys.times.is_empty()).then_some(keys)
}

pub(super) fn write(document: &mut Document, hierarchy: &Hierarchy, animations: Vec<Animation>) {
    let mut list = List::default();
    for animation in animations {
        let (mut channels, mut samplers) = (List::default(), Set::default());
        for ((node, path), Sampler { input, output, steps }) in animation.channels {
            let (own, content) = (hierarchy.of_node[node.index()], hierarchy.of_content[node.index()]);
            let target = match path {
                Path::Translation => Object::of("node", own).with("path", "translation"),
                Path::Rotation => Object::of("node", own).with("path", "rotation"),
                Path::Scale => Object::of("node", own).with("path", "scale"),
                Path::Weights => Object::of("node", content).with("path", "weights"),
                Path::Visible => {
                    document.extensions.insert(POINTER);
                    let pointer = content.map(|slot| format!("/nodes/{slot}/extensions/{VISIBILITY}/visible"));
                    let extension = Object::of(POINTER, Object::of("pointer", pointer.as_deref()));
                    Object::of("path", "pointer").with("extensions", extension)
                }
            };
            let sampler = Object::of("input", document.buffer.add_shared(input))
                .with("output", document.buffer.add_shared(output))
                .with("interpolation", steps.then_some("STEP"));
            channels.push(Object::of("sampler", samplers.insert(sampler)).with("target", target));
        }
        list.push(Object::named(&animation.name).with("channels", channels).with("samplers", samplers.list));
    }
    document.set("animations", list);
}
