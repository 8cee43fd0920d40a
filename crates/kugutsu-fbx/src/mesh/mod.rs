//! Geometry becomes meshes, and the models that show it get their instances.

mod edges;
mod layer;
mod nurbs;
mod polygons;
mod shapes;
mod skin;
mod texture_layers;

pub use layer::zero_unless_finite;
pub use shapes::Morphs;

use crate::document::{Class, ObjectId};
use crate::import::Import;
use crate::material::{Materials, Slot, ignore_unpainted_colors};
use crate::node::{Hierarchy, Member};
use crate::record::Record;
use foldhash::HashMap;
use glam::{DAffine3, DMat4};
use kugutsu_core::scene::{Id, Mesh, MeshInstance, Node, NodeId, Role, Scene};
use kugutsu_core::{Limit, WarningKind};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// A geometry, and the members that show it.
struct Job {
    geometry: ObjectId,
    users: Vec<usize>,
}

struct Built {
    mesh: Mesh,
    binding: Option<skin::Binding>,
    /// What each material slot stands for, in old files that lay textures on polygons.
    slots: Vec<Slot>,
    is_rig_control: bool,
    /// From the geometry's space in the file to the mesh's space.
    baked: DAffine3,
    /// Whether `baked` includes the geometric transform, which it does unless the instances disagree on it.
    has_geometric: bool,
}

pub fn add_meshes(import: &Import<'_>, hierarchy: &Hierarchy<'_>, scene: &mut Scene) -> Morphs {
    let mut jobs = Vec::<Job>::new();
    let mut job_of = HashMap::default();
    for (index, geometry) in hierarchy.members.iter().enumerate().filter_map(|(index, it)| Some((index, it.geometry?)))
    {
        let job = *job_of.entry(geometry).or_insert(jobs.len());
        if job == jobs.len() {
            jobs.push(Job { geometry, users: Vec::new() });
        }
        jobs[job].users.push(index);
    }

    let surfaces = jobs.iter().filter_map(|job| surface_of(import, job.geometry));
    import.spend(Limit::Generated, surfaces.map(nurbs::corners).sum());

    let morphs = Morphs::read(import, scene);
    let finished = AtomicUsize::new(0);
    let built = import.map(&jobs, |job| {
        let share = finished.fetch_add(1, Relaxed) as f32 / jobs.len() as f32;
        import.report(0.1 + 0.5 * share).then(|| build(import, hierarchy, &morphs, job)).flatten()
    });

    let mut materials = Materials::new(import);
    scene.meshes.reserve(jobs.len());
    for (job, built) in jobs.iter().zip(built).filter_map(|(job, built)| Some((job, built?))) {
        let last_slot = built.mesh.face_slots.iter().max().map_or(0, |&slot| slot as usize);
        let mesh = Id::push(&mut scene.meshes, built.mesh);
        let mut shared_skin = None;
        for &user in &job.users {
            let member = &hierarchy.members[user];
            let mut node = NodeId::new(user);
            if !built.has_geometric {
                let first = &hierarchy.members[job.users[0]].inner;
                let transform = member.placement.geometric().transform(&member.inner, first);
                if !transform.matrix().abs_diff_eq(glam::Mat4::IDENTITY, 1e-7) {
                    let name = format!("{} (geometry)", scene[node].name);
                    let helper = Node { name, parent: Some(node), transform, role: Role::Helper, ..Node::default() };
                    node = Id::push(&mut scene.nodes, helper);
                }
            }
            let skin = built.binding.as_ref().map(|binding| {
                let to_file = match built.has_geometric {
                    true => member.inner.matrix().inverse(),
                    false => member.placement.geometric().matrix() * built.baked.inverse(),
                };
                let skin = binding.skin(hierarchy, scene, user, node, to_file);
                let known = shared_skin.filter(|&known| scene[known] == skin);
                *shared_skin.insert(known.unwrap_or_else(|| Id::push(&mut scene.skins, skin)))
            });
            if built.is_rig_control {
                scene[node].role = Role::RigControl;
            }
            let materials = materials.of_instance(member.object, job.geometry, &built.slots, scene);
            if !materials.is_empty() && last_slot >= materials.len() {
                import.warn(
                    WarningKind::Repaired,
                    &scene[node].name,
                    "some polygons name a material that it does not have, and get none",
                );
            }
            scene[node].mesh = Some(MeshInstance { mesh, materials, skin });
        }
    }
    materials.finish(scene);
    ignore_unpainted_colors(scene);
    morphs
}

/// The record of the NURBS surface or patch that `geometry` is, if it is one.
fn surface_of<'a>(import: &Import<'a>, geometry: ObjectId) -> Option<Record<'a>> {
    let object = import.object(geometry);
    let mut parts = import.document.members(geometry, Class::Geometry).map(|part| import.object(part));
    match object.kind {
        b"NurbsSurface" | b"Nurb" | b"Nurbs" | b"Patch" => Some(object.record),
        b"TrimNurbsSurface" => parts.find(|part| part.kind == b"NurbsSurface").map(|part| part.record),
        _ => None,
    }
}

fn build(import: &Import<'_>, hierarchy: &Hierarchy<'_>, morphs: &Morphs, job: &Job) -> Option<Built> {
    let (object, first) = (import.object(job.geometry), &hierarchy.members[job.users[0]]);
    let name = import.name(if object.name.is_empty() { first.object } else { job.geometry });
    let (mut slots, mut control) = (Vec::new(), None);
    if object.kind == b"TrimNurbsSurface" {
        import.warn(WarningKind::Unsupported, &name, "this NURBS surface is shown without its trimming");
    }
    let mut mesh = match object.kind {
        _ if let Some(record) = surface_of(import, job.geometry) => {
            let (mesh, net) = nurbs::surface(import, record, name)?;
            control = Some(net);
            mesh
        }
        b"NurbsCurve" => nurbs::curve(import, object.record, name)?,
        b"Line" => polygons::lines(import, object.record, name),
        _ => polygons::read(import, object.record, name, &mut slots)?,
    };

    let (mut binding, is_curve) = (None, matches!(object.kind, b"NurbsCurve" | b"Line"));
    if !is_curve {
        let count = control.as_ref().map_or(mesh.positions.len(), |net| net.points());
        (mesh.weights, binding) = skin::read(import, hierarchy, job.geometry, &mesh.name, count).unzip();
        mesh.shapes = morphs.shapes(import, job.geometry, &mesh.name, count);
        control.iter().for_each(|net| net.carry_deformers(&mut mesh));
    }

    let matrix_of = |member: &Member<'_>| member.inner.matrix() * member.placement.geometric().matrix();
    let whole = matrix_of(first);
    let has_geometric = job.users[1..].iter().all(|&user| matrix_of(&hierarchy.members[user]) == whole);
    let baked = if has_geometric { whole } else { first.inner.matrix() };
    mesh.transform(&DMat4::from(baked).as_mat4());
    let vectors = mesh.shapes.iter_mut().map(|shape| &mut shape.offsets).chain([&mut mesh.positions]);
    if vectors.map(|it| zero_unless_finite(bytemuck::cast_slice_mut(it))).filter(|sound| !sound).count() > 0 {
        import.warn(WarningKind::Repaired, &mesh.name, "some positions are not numbers, and were set to zero");
    }
    // Exporters turn a rig's straight-sided control curves into lines.
    let is_rig_control = is_curve && (object.kind == b"NurbsCurve" || hierarchy.has_skins);
    Some(Built { mesh, binding, slots, is_rig_control, baked, has_geometric })
}
