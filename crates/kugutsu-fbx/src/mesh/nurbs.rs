//! Tessellates NURBS curves into lines, and NURBS surfaces and patches into quads.

use super::polygons::line_mesh;
use crate::import::Import;
use crate::record::{Record, Value};
use glam::{DVec4, Vec2, Vec3};
use kugutsu_core::geometry::smooth_normals;
use kugutsu_core::scene::{Attribute, Influence, Mapping, Mesh, UvSet, Weights};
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
        let mut basis = vec![1.0];
        for degree in 1..self.order {
            let mut raised = vec![0.0; degree + 1];
            for (index, value) in basis.iter().enumerate() {
                let (low, high) = (knots[span + 1 + index - degree], knots[span + 1 + index]);
                let rising = (at - low) / (high - low);
                raised[index] += value * (1.0 - rising);
                raised[index + 1] += value * rising;
            }
            basis = raised;
        }
        let (first, last) = (knots[self.order - 1], knots[knots.len() - self.order]);
        let points = (span + 1 - self.order..).map(|point| point % self.points);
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

pub fn surface(import: &Import<'_>, record: Record<'_>, name: String) -> Option<(Mesh, ControlNet)> {
    let points = control_points(record);
    let direction = |axis: usize, knots: &str| {
        let value = |name: &str| record.child(name)?.values().nth(axis);
        let integer = |name: &str| value(name).and_then(Value::integer);
        if let Some(kind) = value("PatchType").and_then(Value::bytes) {
            let count = usize::try_from(integer("Dimensions")?).ok().filter(|&count| count <= points.len())?;
            if kind == b"Cardinal" {
                import.warn(WarningKind::Approximated, &name, "this cardinal patch is shown as a B-spline");
            }
            return Spline::of_patch(kind, count, integer("Closed") == Some(1), integer("Step").unwrap_or(0));
        }
        let (order, count) =
            (integer("NurbsSurfaceOrder").or(integer("NurbOrder"))?, usize::try_from(integer("Dimensions")?).ok()?);
        let form = value("Form").and_then(Value::bytes).unwrap_or_default();
        Spline::new(order, record.array(knots), count, form, integer("Step").unwrap_or(0).max(LEAST_STEPS))
    };
    let splines = direction(0, "KnotVectorU").zip(direction(1, "KnotVectorV"));
    let Some((u, v)) = splines.filter(|(u, v)| u.points.checked_mul(v.points) == Some(points.len())) else {
        return damaged(import, &name);
    };
    import.spend(Limit::Generated, 4.0 * u.pieces() as f64 * v.pieces() as f64).then_some(())?;

    let (mut columns, mut rows, width, height) = (u.samples(), v.samples(), u.distinct(), v.distinct());
    let mut mesh = Mesh { name, ..Mesh::default() };
    for row in &rows[..height] {
        let blend_rows =
            |column: usize| row.weights.iter().map(|&(it, weight)| points[it * u.points + column] * weight).sum();
        let curve: Vec<DVec4> = (0..u.points).map(blend_rows).collect();
        let position = |column: &Sample| project(column.weights.iter().map(|&(it, weight)| curve[it] * weight).sum());
        mesh.positions.extend(columns[..width].iter().map(position));
    }
    let mut uv_indices = Vec::new();
    for (row, column) in (0..rows.len() - 1).flat_map(|row| (0..columns.len() - 1).map(move |column| (row, column))) {
        for (row, column) in [(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)] {
            mesh.corners.push((row % height * width + column % width) as u32);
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

    /// Each vertex with each control point that it depends on, and how much.
    fn shares(&self) -> impl Iterator<Item = (u32, usize, f32)> + Clone {
        let vertices = self.rows.iter().flat_map(|row| self.columns.iter().map(move |column| (row, column)));
        vertices.zip(0..).flat_map(move |((row, column), vertex)| {
            row.weights.iter().flat_map(move |&(v, down)| {
                column.weights.iter().map(move |&(u, across)| (vertex, v * self.size[0] + u, (down * across) as f32))
            })
        })
    }

    /// Turns the mesh's weights and shapes, which count control points, into ones that count its vertices.
    pub fn carry_deformers(&self, mesh: &mut Mesh) {
        let count = mesh.positions.len();
        if let Some(weights) = &mut mesh.weights {
            let pulls = self.shares().flat_map(|(vertex, point, share)| {
                weights.of(point).iter().map(move |it| (vertex, Influence { weight: it.weight * share, ..*it }))
            });
            *weights = Weights::gather(count, pulls, 0);
        }
        for shape in &mut mesh.shapes {
            let mut offsets = vec![Vec3::ZERO; count];
            for (vertex, point, share) in self.shares() {
                if let Ok(found) = shape.vertices.binary_search(&(point as u32)) {
                    offsets[vertex as usize] += shape.offsets[found] * share;
                }
            }
            (shape.vertices, shape.offsets) = (0..).zip(offsets).filter(|(_, offset)| *offset != Vec3::ZERO).unzip();
        }
    }
}
