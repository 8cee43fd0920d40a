//! A material, resolved to the numbers that shading needs and the passes that draw it.

use glam::{Vec2, Vec3, Vec4};
use kugutsu_core::instance::MaterialState;
use kugutsu_core::scene::AlphaMode;
use kugutsu_texture::Surface;

/// In a blended surface, pixels with at least this alpha hide what is behind them.
const SOLID_ALPHA: f32 = 0.98;

/// All that shading needs besides the maps.
///
/// At each pixel:
/// 1. `base = color × base-colour map × vertex colour`. The pixel is left out if `base.a` is below the pass's cut-off.
/// 2. A normal map bends the normal, along the mesh's tangents or else along the triangle's UVs. On a back face the
///    result is reversed.
/// 3. The colour is [`Lights::shade`](crate::Lights::shade), or `base` if `unlit`, plus `emissive` times its map,
///    clamped to 1.
/// 4. The alpha is `opacity`, times `base.a` if it [`blends`](Self::blends).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Look {
    /// Linear base colour, and the material's opacity.
    pub color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Linear emitted colour.
    pub emissive: Vec3,
    /// Multiplies the X and Y of the normal map.
    pub normal_scale: f32,
    /// How much of the occlusion map shows, from 0 to 1.
    pub occlusion_strength: f32,
    /// Added to the UVs of every map, after its own transform.
    pub uv_offset: Vec2,
    /// How the alpha of `base` is used.
    pub alpha_mode: AlphaMode,
    /// The instance's opacity, applied after `alpha_mode`.
    pub opacity: f32,
    /// It adds to what is behind it.
    pub additive: bool,
    /// The colour is `base + emissive`, whatever the light.
    pub unlit: bool,
    /// Back faces are drawn too, with their normals reversed.
    pub double_sided: bool,
    /// The mesh's first colour set, if it has one, is the vertex colour.
    pub vertex_colors: bool,
}

/// How a pass combines its colour with what is behind it, in linear light.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Blending {
    /// Replaces it, with alpha 1, and writes depth.
    Solid,
    /// `source × alpha + behind × (1 - alpha)`. Depth is not written.
    Over,
    /// `source × alpha + behind`, and the picture's alpha grows by the greatest channel added. Depth is not written.
    Add,
}

/// Which sides of its triangles a pass draws. The front is counter-clockwise, unless the node is mirrored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Faces {
    /// Those that face the camera.
    Front,
    /// Those that face away.
    Back,
    /// All.
    Both,
}

/// One drawing of a part. The depth test is always "less".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pass {
    /// How it combines with the picture.
    pub blending: Blending,
    /// The sides that it draws.
    pub faces: Faces,
    /// Pixels whose `base.a` is below this are left out. 0 keeps all.
    pub cutoff: f32,
}

impl Look {
    /// `surface` as its file has it.
    pub fn new(surface: &Surface) -> Self {
        Self {
            color: surface.base_color,
            metallic: surface.metallic,
            roughness: surface.roughness,
            emissive: surface.emissive,
            normal_scale: surface.normal_scale,
            occlusion_strength: surface.occlusion_strength,
            uv_offset: Vec2::ZERO,
            alpha_mode: surface.alpha_mode,
            opacity: 1.0,
            additive: false,
            unlit: surface.unlit,
            double_sided: surface.double_sided,
            vertex_colors: surface.vertex_colors,
        }
    }

    /// The same as one instance shows it. [`maps`](crate::maps) swaps in `state.texture`.
    #[must_use]
    pub fn with_state(&self, state: &MaterialState) -> Self {
        let own_mode =
            if state.additive && self.alpha_mode == AlphaMode::Opaque { AlphaMode::Blend } else { self.alpha_mode };
        Self {
            color: self.color * state.tint.extend(1.0),
            emissive: self.emissive * state.emissive_strength,
            uv_offset: self.uv_offset + state.uv_offset,
            alpha_mode: state.alpha_cutoff.map_or(own_mode, AlphaMode::Mask),
            opacity: self.opacity * state.opacity.clamp(0.0, 1.0),
            additive: self.additive || state.additive,
            ..*self
        }
    }

    /// Whether `base.a` goes into the pixel's alpha.
    pub fn blends(&self) -> bool {
        self.alpha_mode == AlphaMode::Blend
    }

    /// The passes that draw it, in order: at most one solid pass, then at most two blended ones.
    pub fn passes(&self) -> impl Iterator<Item = Pass> + use<> {
        let faces = if self.double_sided { Faces::Both } else { Faces::Front };
        let cutoff = if let AlphaMode::Mask(cutoff) = self.alpha_mode { cutoff } else { 0.0 };
        let pass = |blending, faces, cutoff| Some(Pass { blending, faces, cutoff });
        let passes = if self.opacity <= 0.0 {
            [None; 3]
        } else if self.additive {
            [pass(Blending::Add, faces, cutoff), None, None]
        } else if !self.blends() && self.opacity >= 1.0 {
            [pass(Blending::Solid, faces, cutoff), None, None]
        } else {
            // Hair and foliage are mostly solid. Drawing those pixels first spares them the errors of sorting.
            let has_solid_pixels = self.opacity >= 1.0 && self.color.w >= SOLID_ALPHA;
            [
                pass(Blending::Solid, faces, SOLID_ALPHA).filter(|_| has_solid_pixels),
                pass(Blending::Over, Faces::Back, cutoff).filter(|_| self.double_sided),
                pass(Blending::Over, Faces::Front, cutoff),
            ]
        };
        passes.into_iter().flatten()
    }
}
