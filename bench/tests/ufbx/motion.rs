//! World positions of nodes and vertices, in every clip.

use crate::pair::{Pair, place, require};
use kugutsu::animation::{Deformer, Pose};
use kugutsu::glam::{DQuat, Vec3};
use kugutsu::scene::Bounds;

const BOUND: f32 = 5e-4;
/// Shares of the clip, each with a share of a frame to add.
const MOMENTS: [(f64, f64); 7] =
    [(0.0, 0.0), (0.21, 0.5), (0.37, 0.0), (0.52, 0.23), (0.68, 0.81), (0.9, 0.4), (1.0, 0.0)];
const VERTICES_PER_MESH: usize = 150;

pub fn compare(pair: &Pair) -> Result<usize, String> {
    let Pair { ours, theirs, .. } = pair;
    let rest = points(pair, &Pose::new(ours), theirs);
    let rest_size = size(&rest);
    agree(&rest, rest_size).map_err(|it| format!("at rest: {it}"))?;
    let stacks = theirs.anim_stacks.iter().filter(|stack| &*stack.element.name != "(internal)");
    require(stacks.count() == ours.clips.len(), || "the number of clips differs".into())?;

    let (mut compared, rate) = (1, theirs.settings.frames_per_second);
    for (clip, stack) in ours.clips.iter().zip(theirs.anim_stacks.iter()).filter(|it| it.1.time_end > it.1.time_begin) {
        let length = stack.time_end - stack.time_begin;
        require((f64::from(clip.duration()) / length - 1.0).abs() < 1e-6, || {
            format!("the length of {} differs", clip.name())
        })?;
        for (share, part) in MOMENTS {
            let time = (((share * length * rate).floor() + part) / rate).min(length) as f32;
            let at = |time: f64| {
                ufbx::evaluate_scene(theirs, &stack.anim, stack.time_begin + time, Default::default()).unwrap()
            };
            let pose = Pose::at(ours, clip, time);
            let attempt = |nudge: f64| {
                let points = points(pair, &pose, &at(f64::from(time) + nudge));
                agree(&points, size(&points).max(rest_size))
            };
            // A step that falls on the frame may be read from either side.
            let nudge = 1e-6 * (1.0 + f64::from(time));
            let outcome = attempt(0.0).or_else(|first| attempt(nudge).or(attempt(-nudge)).map_err(|_| first));
            if outcome.is_err() && leaves_the_arc(theirs, stack, stack.time_begin + f64::from(time)) {
                continue;
            }
            outcome.map_err(|it| format!("{} at {time} s, frame part {part}: {it}", clip.name()))?;
            compared += 1;
        }
    }
    Ok(compared)
}

/// Whether some node's Euler curve, between keys on consecutive frames, leaves the shortest arc that we follow.
fn leaves_the_arc(scene: &ufbx::Scene, stack: &ufbx::AnimStack, time: f64) -> bool {
    let properties = stack.layers.iter().flat_map(|layer| layer.anim_props.iter());
    properties.filter(|it| &*it.prop_name == "Lcl Rotation").any(|property| {
        let Some(node) = ufbx::as_node(&property.element) else { return false };
        let rotation = |time: f64| {
            let q = ufbx::evaluate_transform(&stack.anim, node, time).rotation;
            DQuat::from_xyzw(q.x, q.y, q.z, q.w)
        };
        property.anim_value.curves.iter().flatten().any(|curve| {
            let around =
                curve.keyframes.windows(2).find(|keys| keys[0].time + 1e-6 < time && time < keys[1].time - 1e-6);
            around.map(|keys| (keys[0].time, keys[1].time)).is_some_and(|(start, end)| {
                let arc = rotation(start).slerp(rotation(end), (time - start) / (end - start));
                (end - start) * scene.settings.frames_per_second < 1.01
                    && (arc * rotation(time).conjugate()).xyz().length() > 5e-5
            })
        })
    })
}

struct Point<'a> {
    name: &'a str,
    is_vertex: bool,
    ours: Vec3,
    theirs: Vec3,
}

fn points<'a>(pair: &'a Pair, pose: &Pose, theirs: &ufbx::Scene) -> Vec<Point<'a>> {
    let (mut points, mut deformer, mut vertices) = (Vec::new(), Deformer::default(), Vec::new());
    for &(id, partner) in &pair.nodes {
        let (name, node) = (pair.ours[id].name.as_str(), &theirs.nodes[partner]);
        let origin = place(&node.node_to_world, Default::default());
        points.push(Point { name, is_vertex: false, ours: pose.world(id).w_axis.truncate(), theirs: origin });
        let Some((mesh, shower)) = node.mesh.as_ref().and_then(|mesh| Some((mesh, pair.shower(id)?))) else { continue };
        deformer.deform(&pair.ours, pose, shower, &mut vertices);
        let sources = &pair.ours.draw_mesh(pair.ours[shower].mesh.as_ref().unwrap().mesh).source;
        let mut morphed = mesh.vertices.to_vec();
        mesh.blend_deformers.iter().for_each(|blend| ufbx::add_blend_vertex_offsets(blend, &mut morphed, 1.0));
        for (vertex, &source) in vertices.iter().zip(sources).step_by(sources.len() / VERTICES_PER_MESH + 1) {
            let position = morphed[source as usize];
            let skin = mesh.skin_deformers.iter().next();
            // ufbx binds an instanced skin to its first instance only.
            if skin.is_none() || mesh.element.instances.count == 1 {
                let matrix = skin.map_or(node.geometry_to_world, |it| {
                    ufbx::get_skin_vertex_matrix(it, source as usize, &node.geometry_to_world)
                });
                points.push(Point { name, is_vertex: true, ours: vertex.position, theirs: place(&matrix, position) });
            }
        }
    }
    points
}

/// The diagonal of the meshes, or with none of the nodes.
fn size(points: &[Point<'_>]) -> f32 {
    let has_meshes = points.iter().any(|point| point.is_vertex);
    Bounds::of(points.iter().filter(|it| it.is_vertex == has_meshes).map(|it| it.theirs)).size().length().max(0.01)
}

fn agree(points: &[Point<'_>], size: f32) -> Result<(), String> {
    let error = |point: &Point<'_>| (point.ours.distance(point.theirs) - 1e-6 * point.theirs.length()) / size;
    match points.iter().filter(|point| point.theirs.is_finite()).max_by(|a, b| error(a).total_cmp(&error(b))) {
        Some(worst) if error(worst) > BOUND || !worst.ours.is_finite() => {
            let kind = if worst.is_vertex { "a vertex of" } else { "the node" };
            Err(format!("{kind} {} is {:.3}% of the size off", worst.name, error(worst) * 100.0))
        }
        _ => Ok(()),
    }
}
