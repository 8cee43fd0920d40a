//! Patches, which is Metasequoia's word for subdivision surfaces.

use crate::object::Object;
use kugutsu_core::geometry::subdivide;
use kugutsu_core::scene::{Boundary, Crease, Mesh, Subdivision, UvBoundary};
use kugutsu_core::{Cause, Limits, WarningKind};

const CATMULL_CLARK: u32 = 3;
const OPEN_SUBDIV: u32 = 4;
const EDGE_AND_CORNER: u32 = 2;
/// Rounds of moving a spline patch's control points. More would fit closer, and ripple.
const FITTING_ROUNDS: usize = 3;

#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    pub kind: u32,
    pub segments: Option<u32>,
    pub special_triangles: bool,
    pub on_limit_surface: bool,
    pub boundary: u32,
    pub uv_rule: u32,
}

impl Patch {
    fn is_spline(self) -> bool {
        !matches!(self.kind, 0 | CATMULL_CLARK | OPEN_SUBDIV)
    }

    pub fn levels(self) -> u32 {
        let segments = self.segments.unwrap_or(2).max(1);
        match self.kind {
            0 => 0,
            CATMULL_CLARK | OPEN_SUBDIV => segments,
            // A spline counts the pieces of an edge, which each level doubles.
            _ => u64::from(segments).next_power_of_two().ilog2(),
        }
    }

    pub fn settings(self, creases: Vec<Crease>) -> Subdivision {
        let uv_boundary = match self.uv_rule {
            1 => UvBoundary::Smooth,
            2 | 4 | 5 => UvBoundary::SharpCorners,
            3 => UvBoundary::Fixed,
            _ => UvBoundary::Linear,
        };
        let pinned = self.is_spline() || self.boundary == EDGE_AND_CORNER;
        let boundary = if pinned { Boundary::SharpCorners } else { Boundary::SmoothCorners };
        Subdivision { preview_levels: self.levels(), creases, sharp_vertices: Vec::new(), boundary, uv_boundary }
    }
}

/// Subdivides `object` as its settings say.
pub(crate) fn patch(object: &mut Object, limits: &Limits) -> Result<(), Cause> {
    let (patch, levels) = (object.modifiers.patch, object.modifiers.patch.levels());
    if levels == 0 || object.mesh.faces().all(|face| face.len() < 3) {
        return Ok(());
    }
    let has_triangles = object.mesh.faces().any(|face| face.len() == 3);
    let approximations = [
        (patch.is_spline(), "the spline patch is approximated by a Catmull-Clark surface near its control points"),
        (patch.special_triangles && has_triangles, "the patch's triangles are subdivided like other polygons"),
        (patch.on_limit_surface, "the patch's points are not moved to the limit surface"),
        (object.modifiers.has_vertex_weights, "the patch ignores the weights of its control points"),
    ];
    for (_, message) in approximations.into_iter().filter(|it| it.0) {
        object.warn(WarningKind::Approximated, message);
    }
    if patch.is_spline() {
        pull_through_control_points(&mut object.mesh, levels, limits)?;
    }
    object.mesh = subdivide(&object.mesh, levels, limits)?;
    object.normals.clear();
    Ok(())
}

/// Moves the vertices outwards until subdivision brings them back to where they were.
fn pull_through_control_points(mesh: &mut Mesh, levels: u32, limits: &Limits) -> Result<(), Cause> {
    let mut cage = Mesh {
        positions: mesh.positions.clone(),
        corners: mesh.corners.clone(),
        face_ends: mesh.face_ends.clone(),
        subdivision: mesh.subdivision.clone(),
        ..Mesh::default()
    };
    for _ in 0..FITTING_ROUNDS {
        // Further levels hardly move the old vertices.
        let reached = subdivide(&cage, levels.min(2), limits)?.positions;
        for ((position, wanted), reached) in cage.positions.iter_mut().zip(&mesh.positions).zip(reached) {
            *position += wanted - reached;
        }
    }
    mesh.positions = cage.positions;
    Ok(())
}
