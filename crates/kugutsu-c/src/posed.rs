//! What an instance's pose gives a renderer: matrices, vertices, bounds and a camera.

use crate::instance::{KgInstance, finite, read};
use crate::mesh::range_of;
use crate::status::{Failure, KgStatus, call};
use crate::{KgBounds, KgMatrix, buffer, given, id};
use kugutsu::glam::Vec3;
use kugutsu::render::{Angle, Camera, Framing, Shown};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// A node in an instance's current pose.
#[repr(C)]
pub struct KgPosedNode {
    /// From the node's space to the model's world. It places a mesh that does not deform, or a prop in a hand.
    world: KgMatrix,
    /// Its mesh should be drawn.
    visible: bool,
    /// The pose mirrors its mesh, so front faces wind the other way.
    mirrored: bool,
}

/// Describes a node in the current pose.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_node(
    instance: Option<&KgInstance>,
    node: u32,
    out: Option<&mut MaybeUninit<KgPosedNode>>,
) -> KgStatus {
    read(instance, out, |KgInstance { loaded, player, .. }| {
        let (model, pose) = (&loaded.model, player.pose());
        let node = id(&model.nodes, node, "node")?;
        Ok(KgPosedNode {
            world: loaded.layout.space.matrix(pose.world(node)).into(),
            visible: Shown::DEFAULT.includes(model, pose, node),
            mirrored: model.is_mirrored(pose, node),
        })
    })
}

/// Writes the world matrix of every node. `capacity` counts matrices, and must be at least the model's `node_count`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_instance_matrices(
    instance: Option<&KgInstance>,
    out: *mut MaybeUninit<KgMatrix>,
    capacity: usize,
) -> KgStatus {
    call(|| {
        let KgInstance { loaded, player, .. } = given(instance, "instance")?;
        let (matrices, space) = (player.pose().world_matrices(), loaded.layout.space);
        // SAFETY: the header's rules for pointers.
        let out = unsafe { buffer(out, capacity, matrices.len()) }?;
        out.iter_mut().zip(matrices).for_each(|(out, &matrix)| _ = out.write(space.matrix(matrix).into()));
        Ok(())
    })
}

/// Writes what a skinning shader needs for a range of the mesh on `node`: `palette_size` matrices from the mesh's space
/// to the model's world. A mesh with no skin has one, the node's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_instance_palette(
    instance: Option<&KgInstance>,
    node: u32,
    range: u32,
    out: *mut MaybeUninit<KgMatrix>,
    capacity: usize,
) -> KgStatus {
    call(|| {
        let KgInstance { loaded, player, .. } = given(instance, "instance")?;
        let (node, _, packed) = loaded.shown(node)?;
        let matrices = packed.matrices(&loaded.model, player.pose(), node, range_of(packed, range)?);
        // SAFETY: the header's rules for pointers.
        let out = unsafe { buffer(out, capacity, matrices.len()) }?;
        out.iter_mut().zip(matrices).for_each(|(out, matrix)| _ = out.write(matrix.into()));
        Ok(())
    })
}

/// Writes the vertices of the mesh on `node`, morphed, skinned and in the model's world, so that the node's matrix must
/// not be applied again. `size` counts bytes, and must be at least the mesh's `vertex_count * stride`.
///
/// `out` may be a locked or mapped vertex buffer: it is never read, every element is written, and bytes between the
/// elements are left alone. Only the first call for a mesh allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_instance_write_vertices(
    instance: Option<&mut KgInstance>,
    node: u32,
    out: *mut c_void,
    size: usize,
) -> KgStatus {
    call(|| {
        let KgInstance { loaded, player, writer, .. } = given(instance, "instance")?;
        let (node, _, packed) = loaded.shown(node)?;
        // SAFETY: the header's rules for pointers. The bytes may be uninitialised, and the writer never reads them.
        let out = unsafe { buffer(out.cast::<u8>(), size, packed.vertices().len()) }?;
        Ok(writer.write(&loaded.model, player.pose(), node, packed, out)?)
    })
}

/// Gives a box that contains every mesh in the current pose. It skins no vertex, so it is quick and not tight.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_bounds(
    instance: Option<&KgInstance>,
    out: Option<&mut MaybeUninit<KgBounds>>,
) -> KgStatus {
    read(instance, out, |it| Ok(it.loaded.layout.space.bounds(it.loaded.model.bounds(it.player.pose())).into()))
}

/// A perspective camera in the model's world.
#[repr(C)]
pub struct KgCamera {
    eye: [f32; 3],
    target: [f32; 3],
    up: [f32; 3],
    /// The full vertical field of view, in radians.
    fov_y: f32,
    z_near: f32,
    z_far: f32,
}

/// Gives the camera with which the current pose fills a picture whose width over height is `aspect`, as in
/// `kugutsu render`. `yaw` goes round from the model's front and `pitch` up from the horizon, in degrees.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_fit_camera(
    instance: Option<&KgInstance>,
    yaw: f32,
    pitch: f32,
    aspect: f32,
    out: Option<&mut MaybeUninit<KgCamera>>,
) -> KgStatus {
    read(instance, out, |KgInstance { loaded, player, .. }| {
        if finite(aspect, "aspect")? <= 0.0 {
            return Err(Failure::argument(format!("aspect cannot be {aspect}")));
        }
        let angle = Angle::new(finite(yaw, "yaw")?, finite(pitch, "pitch")?);
        let mut framing = Framing::new(&Camera { angle, ..Camera::default() }, aspect);
        framing.add_pose(&loaded.model, player.pose(), Shown::DEFAULT);
        let (camera, space) = (framing.camera(), loaded.layout.space);
        let [z_near, z_far] = camera.depth_range().map(|depth| depth * space.units_per_metre);
        Ok(KgCamera {
            eye: space.point(camera.eye()).into(),
            target: space.point(camera.target).into(),
            up: space.direction(angle.rotation() * Vec3::Y).into(),
            fov_y: camera.fov.to_radians(),
            z_near,
            z_far,
        })
    })
}
