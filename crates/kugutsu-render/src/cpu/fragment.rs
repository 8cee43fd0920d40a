//! The colour of a triangle at a point of the picture.

use super::bin::Triangle;
use super::posed::Posed;
use super::raster::{STEPS, doubled_area};
use super::sample::{Footprint, Patch, Sampler};
use crate::{Draw, Lights, Point};
use glam::{Mat3A, Vec2, Vec3A, Vec4};

/// A [`Draw`] with its vertices and maps at hand.
pub struct Batch<'a> {
    pub draw: &'a Draw,
    pub posed: &'a Posed<'a>,
    pub triangles: &'a [[u32; 3]],
    /// Empty if the mesh has none, or the material ignores them.
    pub colors: &'a [Vec4],
    /// In the order of [`maps`](crate::maps).
    pub maps: [Option<Sampler<'a>>; 5],
}

impl Batch<'_> {
    /// Whether a triangle with this [`doubled_area`] faces the camera.
    #[inline]
    pub fn is_front(&self, area: i64) -> bool {
        (area < 0) != self.draw.mirrored
    }
}

/// One triangle, set up for shading.
pub struct Shader<'a> {
    batch: &'a Batch<'a>,
    vertices: [u32; 3],
    /// The first corner, in pixels.
    origin: Vec2,
    /// From `(x, y, 1)`, measured from `origin`, to numbers in proportion to the shares of the vertices.
    shares: Mat3A,
    /// The slopes of the sum of those numbers, of the second and of the third, laid out as in [`Footprint`].
    slopes: [Vec4; 3],
    /// One for each of the batch's maps.
    patches: [Patch; 5],
    /// In world space, but of any length.
    normals: Mat3A,
    /// The same for tangents, with their handedness. Set only for a normal map.
    tangents: Option<(Mat3A, f32)>,
    /// 1 on a front face, and -1 on a back face.
    side: f32,
}

fn columns([x, y, z]: [impl Into<Vec3A>; 3]) -> Mat3A {
    Mat3A::from_cols(x.into(), y.into(), z.into())
}

impl<'a> Shader<'a> {
    pub fn new(batch: &'a Batch<'a>, triangle: &Triangle) -> Self {
        let corners @ [a, b, c] = triangle.corners(batch);
        let area = doubled_area(&corners);
        let (to_b, to_c) = (a.towards(&b), a.towards(&c));
        // Dividing by the greatest keeps the numbers in range at any scale of model.
        let nearness = Vec3A::new(a.nearness, b.nearness, c.nearness);
        let nearness = nearness / nearness.max_element();
        let per_pixel = nearness * (STEPS as f32 / area as f32);
        let mut shares = Mat3A::from_cols(
            Vec3A::new(to_b.y - to_c.y, to_c.y, -to_b.y) * per_pixel,
            Vec3A::new(to_c.x - to_b.x, -to_c.x, to_b.x) * per_pixel,
            Vec3A::X * nearness,
        );
        if let Some(piece) = &triangle.piece {
            shares = columns(piece.shares) * shares;
        }
        let (posed, vertices) = (batch.posed, triangle.vertices);
        let normals = posed.turn_normal * columns(vertices.map(|vertex| posed.vertices[vertex as usize].normal));
        let tangents = batch.maps[1].as_ref().map(|map| tangents(posed, map, vertices, &normals));
        let (across, down) = (shares.x_axis, shares.y_axis);
        let slopes = [(across.element_sum(), down.element_sum()), (across.y, down.y), (across.z, down.z)]
            .map(|(across, down)| Vec4::new(across, across, down, down));
        let patches =
            batch.maps.each_ref().map(|map| map.as_ref().map_or_else(Patch::default, |map| map.patch(posed, vertices)));
        let side = if batch.is_front(area) { 1.0 } else { -1.0 };
        Self {
            batch,
            vertices,
            origin: Vec2::new(a.x as f32, a.y as f32) / STEPS as f32,
            shares,
            slopes,
            patches,
            normals,
            tangents,
            side,
        }
    }

    #[inline]
    fn footprint(&self, pixel: Vec2) -> Footprint {
        let offset = pixel - self.origin;
        let scaled = self.shares.x_axis * offset.x + self.shares.y_axis * offset.y + self.shares.z_axis;
        let scale = scaled.element_sum().recip();
        let shares = scaled * scale;
        let [all, second, third] = self.slopes;
        Footprint { shares, changes: [(second - all * shares.y) * scale, (third - all * shares.z) * scale] }
    }

    #[inline(always)]
    fn read(&self, map: usize, at: &Footprint) -> Option<Vec4> {
        Some(self.batch.maps[map].as_ref()?.sample(&self.patches[map], at))
    }

    #[inline(always)]
    fn base(&self, at: &Footprint) -> Vec4 {
        let mut base = self.batch.draw.look.color * self.read(0, at).unwrap_or(Vec4::ONE);
        if !self.batch.colors.is_empty() {
            let [a, b, c] = self.vertices.map(|vertex| self.batch.colors[vertex as usize]);
            base *= a + (b - a) * at.shares.y + (c - a) * at.shares.z;
        }
        base
    }

    /// The alpha that cut-offs test.
    pub fn base_alpha(&self, pixel: Vec2) -> f32 {
        self.base(&self.footprint(pixel)).w
    }

    /// The lit colour, with the base colour's alpha.
    #[inline]
    pub fn color(&self, pixel: Vec2, lights: &Lights) -> Vec4 {
        let (at, look) = (self.footprint(pixel), &self.batch.draw.look);
        let base = self.base(&at);
        let mut color = Vec3A::from_vec4(base);
        if !look.unlit {
            let material = self.read(3, &at).unwrap_or(Vec4::ONE);
            color = lights.shade(&Point {
                base: color,
                normal: self.normal(&at),
                metallic: look.metallic * material.z,
                roughness: look.roughness * material.y,
                occlusion: self.read(4, &at).map_or(1.0, |map| 1.0 + (map.x - 1.0) * look.occlusion_strength),
            });
        }
        color += Vec3A::from(look.emissive) * self.read(2, &at).map_or(Vec3A::ONE, Vec3A::from_vec4);
        Vec4::from((color, base.w)).clamp(Vec4::ZERO, Vec4::ONE)
    }

    #[inline]
    fn normal(&self, at: &Footprint) -> Vec3A {
        let normal = (self.normals * at.shares).normalize_or(Vec3A::Y);
        let Some(((tangents, handedness), stored)) = self.tangents.zip(self.read(1, at)) else {
            return normal * self.side;
        };
        let (bend, scale) = (stored * 2.0 - 1.0, self.batch.draw.look.normal_scale);
        let tangent = (tangents * at.shares).reject_from_normalized(normal).normalize_or_zero();
        let sideways = tangent * bend.x + normal.cross(tangent) * (handedness * bend.y);
        (sideways * scale + normal * bend.z).normalize_or(normal) * self.side
    }
}

/// The mesh's tangents at the corners of a triangle, or else the direction in which its U grows.
fn tangents(posed: &Posed<'_>, map: &Sampler<'_>, vertices: [u32; 3], normals: &Mat3A) -> (Mat3A, f32) {
    if !posed.tangents.is_empty() {
        let own = vertices.map(|vertex| posed.tangents[vertex as usize]);
        return (posed.turn * columns(own.map(Vec3A::from_vec4)), own[0].w * posed.handedness);
    }
    let [a, b, c] = vertices.map(|vertex| Vec3A::from(posed.vertices[vertex as usize].position));
    let size = (b - a).abs().max((c - a).abs()).max_element();
    let (to_b, to_c) = (posed.turn * ((b - a) / size), posed.turn * ((c - a) / size));
    let [a, b, c] = vertices.map(|vertex| map.uv(posed, vertex));
    let (uv_b, uv_c) = (b - a, c - a);
    let sense = uv_b.perp_dot(uv_c).signum();
    // V points down the image, and a normal map's green points up.
    let (along_u, up) = ((to_b * uv_c.y - to_c * uv_b.y) * sense, (to_b * uv_c.x - to_c * uv_b.x) * sense);
    (columns([along_u; 3]), (*normals * Vec3A::ONE).cross(along_u).dot(up).signum())
}
