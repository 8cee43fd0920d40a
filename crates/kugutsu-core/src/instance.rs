//! What a game changes from one showing of a model to the next, without copying the model.

use crate::scene::{Classic, ImageId, MaterialId, linear_to_srgb};
use glam::{Vec2, Vec3};

/// Changes to how a material looks. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialState {
    /// Multiplies the base colour. Linear.
    pub tint: Vec3,
    /// Multiplies the opacity. Below 1, the surface is blended.
    pub opacity: f32,
    /// Takes the place of the base-colour map, or adds one. Push the image to the scene before making the model.
    pub texture: Option<ImageId>,
    /// Added to the UVs of every map, after its own transform. Advance it to scroll.
    pub uv_offset: Vec2,
    /// The surface adds its colour, times its alpha, to what is behind it.
    pub additive: bool,
    /// Pixels whose alpha, before `opacity`, is below this are left out, and the rest count as solid.
    pub alpha_cutoff: Option<f32>,
    /// Multiplies the emitted colour.
    pub emissive_strength: f32,
}

impl MaterialState {
    /// Changes nothing.
    pub const UNCHANGED: Self = Self {
        tint: Vec3::ONE,
        opacity: 1.0,
        texture: None,
        uv_offset: Vec2::ZERO,
        additive: false,
        alpha_cutoff: None,
        emissive_strength: 1.0,
    };

    /// `classic` with the tint and the emissive strength applied, for a renderer that multiplies display values.
    pub fn classic(&self, classic: &Classic) -> Classic {
        let shown = |factor: f32| if factor == 1.0 { factor } else { linear_to_srgb(factor) };
        let (tint, emissive) = (self.tint.map(shown), classic.emissive * shown(self.emissive_strength));
        Classic { diffuse: classic.diffuse * tint, ambient: classic.ambient * tint, emissive, ..*classic }
    }
}

impl Default for MaterialState {
    fn default() -> Self {
        Self::UNCHANGED
    }
}

/// The [`MaterialState`] of every material of one instance. The default changes nothing.
///
/// ```
/// use kugutsu_core::instance::{Appearance, MaterialState};
/// use kugutsu_core::scene::MaterialId;
///
/// let eyes = MaterialId::new(2);
/// let mut ghost = Appearance::from(MaterialState { opacity: 0.4, ..MaterialState::default() });
/// ghost.state_mut(eyes).emissive_strength = 3.0;
/// assert_eq!(ghost.state(Some(eyes)).opacity, 0.4);
/// assert_eq!(ghost.state(None).emissive_strength, 1.0);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Appearance {
    /// The state of every material that has none of its own.
    pub all: MaterialState,
    /// The materials that have a state of their own.
    pub materials: Vec<(MaterialId, MaterialState)>,
}

impl Appearance {
    /// Changes nothing.
    pub const UNCHANGED: &Self = &Self { all: MaterialState::UNCHANGED, materials: Vec::new() };

    /// The state of `material`, or of faces that have none.
    pub fn state(&self, material: Option<MaterialId>) -> &MaterialState {
        self.materials.iter().find(|(id, _)| Some(*id) == material).map_or(&self.all, |(_, state)| state)
    }

    /// The state of `material` alone, which starts as a copy of `all`.
    pub fn state_mut(&mut self, material: MaterialId) -> &mut MaterialState {
        let index = self.materials.iter().position(|(id, _)| *id == material).unwrap_or_else(|| {
            self.materials.push((material, self.all));
            self.materials.len() - 1
        });
        &mut self.materials[index].1
    }
}

impl From<MaterialState> for Appearance {
    fn from(all: MaterialState) -> Self {
        Self { all, materials: Vec::new() }
    }
}
