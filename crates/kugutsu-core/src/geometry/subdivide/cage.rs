//! Connectivity, and the rules of Catmull and Clark with the semi-sharp creases of DeRose, Kass and Truong.

use super::edges::{Edge, Edges, Kind};
use super::stencils::{Rows, Stencils};
use crate::geometry::Adjacency;
use crate::scene::Mesh;
use foldhash::HashMap;
use std::ops::Range;

/// The sharpness that no level wears down.
pub(super) const FOREVER: f32 = 10.0;

/// The points that stay where they are, besides sharp vertices.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pinned {
    Nothing,
    /// Those of only one face.
    Corners,
    /// Those on an open edge.
    Outline,
    /// All, and edges stay straight.
    Everything,
}

/// Faces over numbered points.
pub(super) struct Cage {
    pub points: usize,
    pub corners: Vec<u32>,
    pub face_ends: Vec<u32>,
    /// Of the edge that starts at each corner. Empty if there are no creases.
    pub edge_sharpness: Vec<f32>,
    /// Of the first points. The rest have none.
    pub vertex_sharpness: Vec<f32>,
    pinned: Pinned,
    /// Known only once the cage has been refined.
    non_manifold: bool,
}

fn worn(sharpness: f32) -> f32 {
    if sharpness >= FOREVER { FOREVER } else { (sharpness - 1.0).max(0.0) }
}

impl Cage {
    pub fn new(mesh: &Mesh, pinned: Pinned) -> Self {
        let mut cage = Self {
            points: mesh.positions.len(),
            corners: mesh.corners.clone(),
            face_ends: mesh.face_ends.clone(),
            edge_sharpness: Vec::new(),
            vertex_sharpness: Vec::new(),
            pinned,
            non_manifold: false,
        };
        for &(vertex, sharpness) in &mesh.subdivision.sharp_vertices {
            cage.vertex_sharpness.resize(cage.points, 0.0);
            cage.vertex_sharpness[vertex as usize] = sharpness.max(0.0);
        }
        let key = |[a, b]: [u32; 2]| (a.min(b), a.max(b));
        let creases = mesh.subdivision.creases.iter().filter(|it| it.sharpness > 0.0);
        let creases: HashMap<_, _> = creases.map(|it| (key(it.vertices), it.sharpness)).collect();
        if !creases.is_empty() {
            let mut sharpness = vec![0.0; cage.corners.len()];
            for (corner, next) in cage.sides() {
                sharpness[corner] = *creases.get(&key([cage.corners[corner], cage.corners[next]])).unwrap_or(&0.0);
            }
            cage.edge_sharpness = sharpness;
        }
        cage
    }

    /// The same faces and creases over other points, each of which belongs to one of the present ones.
    pub fn torn(&self, corners: Vec<u32>, points: usize, pinned: Pinned) -> Self {
        let mut vertex_sharpness = Vec::new();
        if !self.vertex_sharpness.is_empty() {
            vertex_sharpness.resize(points, 0.0);
            for (&point, &whole) in corners.iter().zip(&self.corners) {
                vertex_sharpness[point as usize] = self.sharpness_at(whole);
            }
        }
        let (face_ends, edge_sharpness) = (self.face_ends.clone(), self.edge_sharpness.clone());
        Self { points, corners, face_ends, edge_sharpness, vertex_sharpness, pinned, non_manifold: false }
    }

    pub fn faces(&self) -> impl Iterator<Item = Range<usize>> {
        self.face_ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
    }

    fn polygons(&self) -> impl Iterator<Item = Range<usize>> {
        self.faces().filter(|face| face.len() > 2)
    }

    /// Each corner of each polygon, with the one after it.
    pub fn sides(&self) -> impl Iterator<Item = (usize, usize)> {
        self.polygons().flat_map(|face| face.clone().zip((face.start + 1..face.end).chain([face.start])))
    }

    /// Whether some edge between faces is still sharp, so that normals must split there.
    pub fn has_folds(&self) -> bool {
        self.non_manifold || self.edge_sharpness.iter().any(|&sharpness| sharpness >= 1.0)
    }

    fn sharpness_at(&self, point: u32) -> f32 {
        self.vertex_sharpness.get(point as usize).copied().unwrap_or(0.0)
    }

    /// The next level. Its points are the present ones, then one for each polygon, then one for each edge.
    pub fn refine(&self) -> (Self, Stencils) {
        let edges = Edges::new(self);
        let (mut centres, mut centre_of) = (Rows::default(), vec![u32::MAX; self.corners.len()]);
        for face in self.polygons() {
            centre_of[face.clone()].fill((self.points + centres.len()) as u32);
            let share = 1.0 / face.len() as f32;
            self.corners[face].iter().for_each(|&point| centres.add(point, share));
            centres.end_row();
        }
        let first_edge = self.points + centres.len();
        let (finer, rows) =
            rayon::join(|| self.children(&edges, &centre_of, first_edge), || self.rows(&edges, &centre_of, first_edge));
        (finer, Stencils { points: self.points, centres, rows })
    }

    fn children(&self, edges: &Edges, centre_of: &[u32], first_edge: usize) -> Self {
        let mut finer = Self {
            points: first_edge + edges.all.len(),
            corners: Vec::with_capacity(self.corners.len() * 4),
            face_ends: Vec::with_capacity(self.corners.len()),
            edge_sharpness: Vec::new(),
            vertex_sharpness: self.vertex_sharpness.iter().copied().map(worn).collect(),
            pinned: self.pinned,
            non_manifold: edges.all.iter().any(|edge| edge.kind == Kind::NonManifold),
        };
        let creased = self.edge_sharpness.iter().any(|&sharpness| sharpness > 1.0);
        let middle = |corner: usize| first_edge as u32 + edges.of_corner[corner];
        for face in self.faces() {
            if face.len() <= 2 {
                finer.corners.extend(&self.corners[face]);
                finer.face_ends.push(finer.corners.len() as u32);
                finer.edge_sharpness.resize(if creased { finer.corners.len() } else { 0 }, 0.0);
                continue;
            }
            let mut before = face.end - 1;
            for corner in face {
                finer.corners.extend([self.corners[corner], middle(corner), centre_of[corner], middle(before)]);
                finer.face_ends.push(finer.corners.len() as u32);
                if creased {
                    let sharpness = |corner: usize| worn(self.edge_sharpness[corner]);
                    finer.edge_sharpness.extend([sharpness(corner), 0.0, 0.0, sharpness(before)]);
                }
                before = corner;
            }
        }
        finer
    }

    fn rows(&self, edges: &Edges, centre_of: &[u32], first_edge: usize) -> Rows {
        let ends: Vec<u32> = edges.all.iter().flat_map(|edge| edge.vertices).collect();
        let (ends_at, corners_at) = (Adjacency::new(self.points, &ends), Adjacency::new(self.points, &self.corners));
        let (mut rows, mut spokes, mut centres) = (Rows::default(), Vec::new(), Vec::new());
        for point in 0..self.points as u32 {
            spokes.clear();
            spokes.extend(ends_at.of(point).iter().map(|&end| (ends[end as usize ^ 1], &edges.all[end as usize / 2])));
            centres.clear();
            centres.extend(corners_at.of(point).iter().map(|&it| centre_of[it as usize]).filter(|&it| it != u32::MAX));
            self.add_vertex(&mut rows, &Star { point, spokes: &spokes, centres: &centres });
            rows.end_row();
        }
        for centre in self.points..first_edge {
            rows.add(centre as u32, 1.0);
            rows.end_row();
        }
        for edge in &edges.all {
            let smooth = if self.pinned == Pinned::Everything { 0.0 } else { (1.0 - edge.sharpness).max(0.0) };
            edge.vertices.iter().for_each(|&point| rows.add(point, 0.5 - smooth / 4.0));
            edge.corners.iter().for_each(|&corner| rows.add(centre_of[corner as usize], smooth / 4.0));
            rows.end_row();
        }
        rows
    }

    fn add_vertex(&self, rows: &mut Rows, star: &Star) {
        let borders = star.spokes.iter().filter(|(_, edge)| edge.kind != Kind::Inner).count();
        let pinned = match self.pinned {
            Pinned::Nothing => false,
            Pinned::Corners => star.centres.len() == 1,
            Pinned::Outline => borders > 0,
            Pinned::Everything => true,
        };
        if pinned || borders == 1 || star.spokes.len() < 2 {
            return rows.add(star.point, 1.0);
        }
        // What is less than one level sharp shows in part: the rules with it and without it are blended.
        let own = self.sharpness_at(star.point);
        let all = star.spokes.iter().map(|(_, edge)| edge.sharpness).chain([own]);
        let fading = all.filter(|&sharpness| sharpness > 0.0 && sharpness <= 1.0);
        let (count, sum) = fading.fold((0.0, 0.0), |(count, sum), sharpness| (count + 1.0, sum + sharpness));
        let share = if count > 0.0 { sum / count } else { 1.0 };
        star.add(rows, own, 0.0, share);
        if share < 1.0 {
            star.add(rows, own, 1.0, 1.0 - share);
        }
    }
}

/// A point, with the far end of each of its edges and the centre of each of its polygons.
struct Star<'a> {
    point: u32,
    spokes: &'a [(u32, &'a Edge)],
    centres: &'a [u32],
}

impl Star<'_> {
    /// Adds `share` of the rule that holds when only what is sharper than `threshold` counts as sharp.
    fn add(&self, rows: &mut Rows, own_sharpness: f32, threshold: f32, share: f32) {
        let sharp = self.spokes.iter().filter(|(_, edge)| edge.sharpness > threshold);
        let creases = sharp.clone().count();
        if own_sharpness > threshold || creases > 2 {
            rows.add(self.point, share);
        } else if creases == 2 {
            rows.add(self.point, share * 0.75);
            sharp.for_each(|&(end, _)| rows.add(end, share * 0.125));
        } else {
            let (edges, faces) = (self.spokes.len() as f32, self.centres.len() as f32);
            rows.add(self.point, share * (edges - 2.0) / edges);
            self.spokes.iter().for_each(|&(end, _)| rows.add(end, share / (edges * edges)));
            self.centres.iter().for_each(|&centre| rows.add(centre, share / (edges * faces)));
        }
    }
}
