//! From parsed objects to the scene's nodes and meshes.

use crate::document::Document;
use crate::frames::{self, Frame};
use crate::object::Object;
use crate::rig::{Keynote, Sidecar, Skeleton};
use crate::words::PARSING;
use crate::{generate, smooth};
use kugutsu_core::glam::{DAffine3, Quat, Vec3};
use kugutsu_core::scene::{Id, MaterialId, MeshInstance, Node, Role, Transform};
use kugutsu_core::{Cause, ReadOptions, Scene, WarningKind};
use rayon::prelude::*;

/// The share of the import that is done once the objects are mirrored and rigged.
const RIGGED: f32 = PARSING + 0.1;

pub(crate) fn scene(document: Document, sidecar: &Sidecar, options: &ReadOptions) -> Result<Scene, Cause> {
    let Document { mut scene, mut objects, light_directions, .. } = document;
    let (frames, metres) = (frames::resolve(&mut objects), scene.source.unit);

    // Stored weights and morphs count the control mesh's vertices. Anchors also reach what a mirror adds.
    let keynote = Keynote::find(&mut objects, &frames);
    let mut skeleton = Skeleton::default();
    sidecar.apply(&mut objects, &mut skeleton, &mut scene);
    keynote.add_morphs(&mut objects, &mut scene.morphs);
    generate::plan(&mut objects, options)?;
    let twins = skeleton.twins();
    let pairs = objects.par_iter_mut().zip(&frames);
    pairs.for_each(|(object, frame)| generate::lathe_and_mirror(object, frame.world, &twins));
    keynote.add_skins(&mut objects, &scene.materials, &mut skeleton, &options.progress)?;
    skeleton.check_size()?;

    let material_count = scene.materials.len();
    let finish = |(object, frame): (&mut Object, &Frame)| {
        options.progress.report(RIGGED)?;
        generate::patch(object, &options.limits)?;
        object.mesh.normals = smooth::normals(&object.mesh, &std::mem::take(&mut object.normals), object.shading);
        // Joints place a skinned mesh, so it stays in world space.
        let space = if object.mesh.weights.is_some() { DAffine3::IDENTITY } else { frame.world };
        frames::localize(&mut object.mesh, space, metres);
        Ok(compact_slots(object, material_count))
    };
    let materials: Vec<Result<_, Cause>> = objects.par_iter_mut().zip(&frames).map(finish).collect();

    for ((mut object, frame), materials) in objects.into_iter().zip(&frames).zip(materials) {
        let (materials, skin) = (materials?, object.mesh.weights.is_some().then_some(Id::new(0)));
        scene.warnings.append(&mut object.warnings);
        object.mesh.name.clone_from(&object.name);
        let mesh = (!object.mesh.positions.is_empty()).then(|| Id::push(&mut scene.meshes, object.mesh));
        scene.nodes.push(Node {
            name: object.name,
            parent: frame.parent.map(Id::new),
            transform: Transform {
                translation: (frame.local.translation.as_dvec3() * metres).as_vec3(),
                ..frame.local
            },
            role: object.role,
            visible: object.visible && object.role != Role::RigControl,
            mesh: mesh.map(|mesh| MeshInstance { mesh, materials, skin }),
            ..Node::default()
        });
    }
    skeleton.add_to(&mut scene);
    for (index, direction) in light_directions.into_iter().enumerate() {
        let rotation = Quat::from_rotation_arc(Vec3::Z, direction).normalize();
        let (name, transform) = (scene.lights[index].name.clone(), Transform { rotation, ..Transform::IDENTITY });
        scene.nodes.push(Node { name, transform, light: Some(Id::new(index)), ..Node::default() });
    }
    options.progress.report(1.0)?;
    Ok(scene)
}

/// Numbers the slots that the object uses from 0, and gives the material of each.
fn compact_slots(object: &mut Object, material_count: usize) -> Vec<Option<MaterialId>> {
    let mut used: Vec<u32> = object.mesh.face_slots.chunk_by(PartialEq::eq).map(|run| run[0]).collect();
    used.sort_unstable();
    used.dedup();
    if used.last().is_some_and(|&slot| slot as usize > material_count) {
        object.warn(WarningKind::Repaired, "some faces use a material that does not exist, and now have none");
    }
    if used.len() <= 1 {
        object.mesh.face_slots = Vec::new();
    }
    object.mesh.face_slots.iter_mut().for_each(|slot| *slot = used.partition_point(|it| it < slot) as u32);
    let material = |slot: u32| (slot as usize).checked_sub(1).filter(|&index| index < material_count).map(Id::new);
    used.into_iter().map(material).collect()
}
