//! Tessellates NURBS curves into lines, and NURBS surfaces and patches into quads.

use super::polygons::line_mesh;
use crate::import::Import;
use crate::record::{Record, Value};
use glam::{DVec4, Vec2, Vec3};
use kugutsu_core::geometry::{WeightMixer, smooth_normals};
use kugutsu_core::scene::{Attribute, Mapping, Mesh, UvSet, Weights};
use kugutsu_core::{Limit, WarningKind};

/// A curved span gets at least this many pieces. Patches are modelled with many short spans, and need fewer.
const LEAST_STEPS: i64 = 6;
const LEAST_PATCH_STEPS: i64 = 2;
const HIGHEST_ORDER: usize = 32;

/// One direction of a curve or surface.
struct Spline {
    order: usize,
    knots: Vec<f64>,
    /// The number of control points. A closed spline's knots ask for more, and get the first ones again.
    points: usize,
    is_closed: bool,
    steps: usize,
}

/// The control points that matter at one parameter, with their weights.
struct Sample {
    /// How far along the spline, from 0 to 1.
    share: f32,
    weights: Vec<(usize, f64)>,
}

impl Spline {
    fn new(order: i64, knots: Vec<f64>, points: usize, form: &[u8], steps: i64) -> Option<Self> {
        let order = usize::try_from(order).ok().filter(|order| (2..=HIGHEST_ORDER).contains(order))?;
        let is_sound =
            points > 0 && knots.len() >= 2 * order && knots.is_sorted() && knots.iter().all(|it| it.is_finite());
        let steps = if order == 2 { 1 } else { steps.clamp(1, 64) as usize };
        let spline = Self { order, knots, points, is_closed: matches!(form, b"Closed" | b"Periodic"), steps };
        (is_sound && spline.pieces() > 0).then_some(spline)
    }

    /// A patch is a spline whose evenly spaced knots go without saying.
    fn of_patch(kind: &[u8], points: usize, is_closed: bool, steps: i64) -> Option<Self> {
        let (order, repeats) = match kind {
            b"Linear" => (2, 1),
            b"BezierQuadric" => (3, 2),
            b"Bezier" => (4, 3),
            _ => (4, 1),
        };
        let wrapped = if is_closed { order - repeats } else { 0 };
        let knots = (0..points + wrapped + order).map(|knot| knot.div_ceil(repeats) as f64).collect();
        Self::new(
            order as i64,
            knots,
            points,
            if is_closed { b"Closed" } else { b"Open" },
            steps.max(LEAST_PATCH_STEPS),
        )
    }

    /// The knots at which a span of some length starts.
    fn spans(&self) -> impl Iterator<Item = usize> {
        (self.order - 1..self.knots.len() - self.order).filter(|&knot| self.knots[knot] < self.knots[knot + 1])
    }

    fn pieces(&self) -> usize {
        self.spans().count() * self.steps
    }

    /// One sample more than there are pieces.
    fn samples(&self) -> Vec<Sample> {
        let steps = self.spans().flat_map(|span| (0..self.steps).map(move |step| (span, step)));
        steps
            .chain(self.spans().last().map(|span| (span, self.steps)))
            .map(|(span, step)| self.sample(span, step))
            .collect()
    }

    /// The Cox-de Boor recurrence: each degree's basis functions blend two of the degree below.
    fn sample(&self, span: usize, step: usize) -> Sample {
        let knots = &self.knots;
        let at = knots[span] + (knots[span + 1] - knots[span]) * step as f64 / self.steps as f64;
        let mut basis = [0.0; HIGHEST_ORDER];
        basis[0] = 1.0;
        for degree in 1..self.order {
            let mut carried = 0.0;
            for (index, value) in basis[..degree].iter_mut().enumerate() {
                let (low, high) = (knots[span + 1 + index - degree], knots[span + 1 + index]);
                let rising = *value * (at - low) / (high - low);
                (*value, carried) = (carried + *value - rising, rising);
            }
            basis[degree] = carried;
        }
        let (first, last) = (knots[self.order - 1], knots[knots.len() - self.order]);
        let points = (span + 1 - self.order..span + 1).map(|point| point % self.points);
        Sample { share: (((at - first) / (last - first)) as f32).max(0.0), weights: points.zip(basis).collect() }
    }

    /// How many of the samples are distinct points.
    fn distinct(&self) -> usize {
        self.pieces() + usize::from(!self.is_closed)
    }
}

/// The control points, multiplied by their weights.
fn control_points(record: Record<'_>) -> Vec<DVec4> {
    let numbers: Vec<f64> = record.array("Points");
    // MotionBuilder leaves the weights out of a patch.
    if numbers.len() as f64 == 3.0 * record.array::<f64>("Dimensions").iter().product::<f64>() {
        return numbers.as_chunks().0.iter().map(|&[x, y, z]| DVec4::new(x, y, z, 1.0)).collect();
    }
    numbers.as_chunks().0.iter().map(|&[x, y, z, w]| DVec4::new(x * w, y * w, z * w, w)).collect()
}

fn project(point: DVec4) -> Vec3 {
    (point.truncate() / point.w).as_vec3()
}

fn damaged<T>(import: &Import<'_>, name: &str) -> Option<T> {
    import.warn(WarningKind::Repaired, name, "its knots and control points do not fit together, so it is left out");
    None
}

pub fn curve(import: &Import<'_>, record: Record<'_>, name: String) -> Option<Mesh> {
    let (points, order) = (control_points(record), record.integer("Order").unwrap_or(0));
    let Some(spline) = Spline::new(order, record.array("KnotVector"), points.len(), record.string("Form"), LEAST_STEPS)
    else {
        return damaged(import, &name);
    };
    import.spend(Limit::Generated, 2.0 * spline.pieces() as f64).then_some(())?;
    let position =
        |sample: &Sample| project(sample.weights.iter().map(|&(point, weight)| points[point] * weight).sum());
    let positions: Vec<Vec3> = spline.samples().iter().take(spline.distinct()).map(position).collect();
    let segments = (0..spline.pieces() as u32).map(|piece| [piece, (piece + 1) % positions.len() as u32]).collect();
    Some(line_mesh(name, positions, segments))
}

/// A surface's control points, and its splines along U and V.
fn read_surface(record: Record<'_>) -> Option<(Vec<DVec4>, Spline, Spline)> {
    let points = control_points(record);
    let direction = |axis: usize, knots: &str| {
        let value = |name: &str| record.child(name)?.values().nth(axis);
        let integer = |name: &str| value(name).and_then(Value::integer);
        if let Some(kind) = value("PatchType").and_then(Value::bytes) {
            let count = usize::try_from(integer("Dimensions")?).ok().filter(|&count| count <= points.len())?;
            return Spline::of_patch(kind, count, integer("Closed") == Some(1), integer("Step").unwrap_or(0));
        }
        let (order, count) =
            (integer("NurbsSurfaceOrder").or(integer("NurbOrder"))?, usize::try_from(integer("Dimensions")?).ok()?);
        let form = value("Form").and_then(Value::bytes).unwrap_or_default();
        Spline::new(order, record.array(knots), count, form, integer("Step").unwrap_or(0).max(LEAST_STEPS))
    };
    let (u, v) = (direction(0, "KnotVectorU")?, direction(1, "KnotVectorV")?);
    (u.points.checked_mul(v.points) == Some(points.len())).then_some((points, u, v))
}

/// How many corners [`surface`] will make. The caller counts them against the limit first.
pub fn corners(record: Record<'_>) -> f64 {
    read_surface(record).map_or(0.0, |(_, u, v)| 4.0 * u.pieces() as f64 * v.pieces() as f64)
}

pub fn surface(import: &Import<'_>, record: Record<'_>, name: String) -> Option<(Mesh, ControlNet)> {
    let Some((points, u, v)) = read_surface(record) else { return damaged(import, &name) };
    if record.all("PatchType").flat_map(|it| it.values()).any(|kind| kind.bytes() == Some(b"Cardinal")) {
        import.warn(WarningKind::Approximated, &name, "this cardinal patch is shown as a B-spline");
    }

    let (mut columns, mut rows, width, height) = (u.samples(), v.samples(), u.distinct(), v.distinct());
    let mut mesh = Mesh { name, ..Mesh::default() };
    for row in &rows[..height] {
        let blend_rows =
            |column: usize| row.weights.iter().map(|&(it, weight)| points[it * u.points + column] * weight).sum();
        let curve: Vec<DVec4> = (0..u.points).map(blend_rows).collect();
        let position = |column: &Sample| project(column.weights.iter().map(|&(it, weight)| curve[it] * weight).sum());
        mesh.positions.extend(columns[..width].iter().map(position));
    }
    let mut uv_indices = Vec::with_capacity(4 * u.pieces() * v.pieces());
    mesh.corners.reserve(uv_indices.capacity());
    let wrapped = |index: usize, count: usize| if index == count { 0 } else { index };
    for (row, column) in (0..rows.len() - 1).flat_map(|row| (0..columns.len() - 1).map(move |column| (row, column))) {
        for (row, column) in [(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)] {
            mesh.corners.push((wrapped(row, height) * width + wrapped(column, width)) as u32);
            uv_indices.push((row * columns.len() + column) as u32);
        }
        mesh.face_ends.push(mesh.corners.len() as u32);
    }
    let uvs =
        rows.iter().flat_map(|row| columns.iter().map(|column| Vec2::new(column.share, 1.0 - row.share))).collect();
    mesh.uv_sets
        .push(UvSet { name: String::new(), uvs: Attribute { values: uvs, mapping: Mapping::Indexed(uv_indices) } });
    if record.integer("FlipNormals") == Some(1) {
        mesh.reverse_faces();
    }
    mesh.normals = smooth_normals(&mesh, Mapping::PerVertex);
    columns.truncate(width);
    rows.truncate(height);
    Some((mesh, ControlNet { columns, rows, size: [u.points, v.points] }))
}

/// How a surface's vertices depend on its control points, which are what skins and blend shapes move.
pub struct ControlNet {
    columns: Vec<Sample>,
    rows: Vec<Sample>,
    size: [usize; 2],
}

impl ControlNet {
    pub fn points(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// First across the rows and then along them, which is four times less work than both at once.
    fn carry_weights(&self, weights: &Weights) -> Weights {
        let (width, mut curves, mut surface) = (self.size[0], WeightMixer::default(), WeightMixer::default());
        for (row, column) in self.rows.iter().flat_map(|row| (0..width).map(move |column| (row, column))) {
            curves.push(weights, row.weights.iter().map(|&(v, share)| (v * width + column, share as f32)));
        }
        for (row, column) in (0..self.rows.len()).flat_map(|row| self.columns.iter().map(move |it| (row, it))) {
            surface.push(&curves.weights, column.weights.iter().map(|&(u, share)| (row * width + u, share as f32)));
        }
        surface.weights
    }

    /// For each vertex, the control points that it depends on, and how much.
    fn shares(&self) -> impl Iterator<Item = impl Iterator<Item = (usize, f32)>> {
        let vertices = self.rows.iter().flat_map(|row| self.columns.iter().map(move |column| (row, column)));
        vertices.map(move |(row, column)| {
            row.weights.iter().flat_map(move |&(v, down)| {
                column.weights.iter().map(move |&(u, across)| (v * self.size[0] + u, (down * across) as f32))
            })
        })
    }

    /// Turns the mesh's weights and shapes, which count control points, into ones that count its vertices.
    pub fn carry_deformers(&self, mesh: &mut Mesh) {
        mesh.weights = mesh.weights.take().map(|weights| self.carry_weights(&weights));
        for shape in &mut mesh.shapes {
            let offset = |(point, share): (usize, f32)| {
                shape.vertices.binary_search(&(point as u32)).map_or(Vec3::ZERO, |found| shape.offsets[found] * share)
            };
            let offsets = self.shares().map(|shares| shares.map(offset).sum::<Vec3>());
            (shape.vertices, shape.offsets) = (0..).zip(offsets).filter(|(_, offset)| *offset != Vec3::ZERO).unzip();
        }
    }
}
