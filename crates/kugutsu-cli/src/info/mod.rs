//! `kugutsu info`.

mod json;
mod text;

use crate::batch::naming;
use crate::inputs::Input;
use crate::loader::Reading;
use crate::terminal::Terminal;
use anyhow::Result;
use clap::Args;
use kugutsu::animation::Pose;
use kugutsu::glam::{Mat4, Vec3};
use kugutsu::scene::{Bounds, Image, MeshInstance, NodeId, Role};
use kugutsu::texture::{DecodeError, Header};
use kugutsu::{Limits, Scene};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Args)]
pub struct Info {
    /// An FBX, MQO or MQOZ file
    pub model: PathBuf,
    /// Print everything as JSON
    #[arg(long)]
    json: bool,
    /// Also print the hierarchy of nodes, and shorten no list
    #[arg(long)]
    tree: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Info {
    pub fn run(&self, terminal: &Terminal) -> Result<ExitCode> {
        let input = Input::file(&self.model, &self.reading.search()?);
        let scene = self.reading.load(&input, terminal.import_progress(&self.model));
        let scene = scene.map_err(|error| naming(&self.model, error))?;
        let facts = Facts::new(&scene, self.reading.limits());
        if self.json {
            terminal.print_json(&json::describe(&self.model, &facts))?;
        } else {
            terminal.print(&text::describe(&self.model, &facts, self.tree))?;
            terminal.warnings(&self.model, &scene.warnings, false);
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// A scene, and what both forms of the answer work out from it.
struct Facts<'a> {
    scene: &'a Scene,
    limits: Limits,
    /// Around what shows in the default pose, or else around the skeleton.
    bounds: Bounds,
    joints: Vec<NodeId>,
    /// For each mesh, how many nodes show it.
    instances: Vec<usize>,
}

impl<'a> Facts<'a> {
    fn new(scene: &'a Scene, limits: Limits) -> Self {
        let pose = Pose::new(scene);
        let joints: Vec<NodeId> =
            (0..scene.nodes.len()).map(NodeId::new).filter(|&it| scene[it].role == Role::Joint).collect();
        let shown = scene.instances().filter(|&(node, _)| scene[node].visible && scene[node].role != Role::RigControl);
        let mut bounds =
            shown.map(|(node, it)| placed_bounds(scene, &pose, node, it)).fold(Bounds::EMPTY, Bounds::union);
        if bounds.is_empty() {
            bounds = Bounds::of(joints.iter().map(|&joint| pose.world(joint).w_axis.truncate()));
        }
        let mut instances = vec![0; scene.meshes.len()];
        scene.instances().for_each(|(_, instance)| instances[instance.mesh.index()] += 1);
        Self { scene, limits, bounds, joints, instances }
    }

    /// `None` if the image is missing. No pixel is decoded.
    fn header(&self, image: &Image) -> Option<Result<Header, DecodeError>> {
        Some(Header::read(&image.data.as_ref()?.bytes, &self.limits))
    }
}

/// From the scene's own vertices, which spares building draw meshes.
fn placed_bounds(scene: &Scene, pose: &Pose, node: NodeId, instance: &MeshInstance) -> Bounds {
    let (mesh, world) = (&scene[instance.mesh], pose.world(node));
    let Some((skin, weights)) = instance.skin.zip(mesh.weights.as_ref()) else {
        return Bounds::of(mesh.positions.iter().map(|&position| world.transform_point3(position)));
    };
    let palette: Vec<Mat4> = pose.palette(&scene[skin]).collect();
    Bounds::of(mesh.positions.iter().enumerate().map(|(vertex, &position)| {
        weights
            .of(vertex)
            .iter()
            .map(|it| palette[it.joint as usize].transform_point3(position) * it.weight)
            .sum::<Vec3>()
    }))
}

/// `+Y`, `-Z`.
fn axis_name(direction: Vec3) -> String {
    let axis = direction.abs().max_position();
    format!("{}{}", if direction[axis] < 0.0 { '-' } else { '+' }, ['X', 'Y', 'Z'][axis])
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Object => "object",
        Role::Joint => "joint",
        Role::Helper => "helper",
        Role::RigControl => "rig-control",
    }
}
