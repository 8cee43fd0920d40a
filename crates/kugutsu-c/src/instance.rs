//! The instance handle: playback and material state.

use crate::material::KgMaterial;
use crate::model::{KgModel, Loaded};
use crate::status::{Failure, KgStatus, call};
use crate::{give, given, id, index, optional_id};
use kugutsu::animation::{Player, Repeat};
use kugutsu::geometry::pack::VertexWriter;
use kugutsu::instance::{Appearance, MaterialState};
use std::mem::MaybeUninit;
use std::sync::Arc;

/// One animated showing of a model. Use it from one thread at a time; instances are independent of each other.
pub struct KgInstance {
    pub(crate) loaded: Arc<Loaded>,
    pub(crate) player: Player,
    pub(crate) writer: VertexWriter,
    appearance: Appearance,
}

fn change(instance: Option<&mut KgInstance>, body: impl FnOnce(&mut KgInstance) -> Result<(), Failure>) -> KgStatus {
    call(|| body(given(instance, "instance")?))
}

/// Runs a call that reads one result from an instance.
pub(crate) fn read<T>(
    instance: Option<&KgInstance>,
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce(&KgInstance) -> Result<T, Failure>,
) -> KgStatus {
    give(out, || make(given(instance, "instance")?))
}

pub(crate) fn finite(number: f32, name: &str) -> Result<f32, Failure> {
    if number.is_finite() { Ok(number) } else { Err(Failure::argument(format!("{name} cannot be {number}"))) }
}

/// Makes an instance that loops the model's default clip, or holds its default pose. On failure `*out` is null.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_new(
    model: Option<&KgModel>,
    out: Option<&mut MaybeUninit<Option<Box<KgInstance>>>>,
) -> KgStatus {
    call(|| {
        let out = given(out, "out")?.write(None);
        let loaded = Arc::clone(&given(model, "model")?.0);
        let (player, (writer, appearance)) = (Player::new(Arc::clone(&loaded.model)), Default::default());
        *out = Some(Box::new(KgInstance { loaded, player, writer, appearance }));
        Ok(())
    })
}

/// Frees an instance. Null is allowed.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_free(instance: Option<Box<KgInstance>>) {
    drop(instance);
}

/// Starts a clip from its beginning, and cross-fades to it over `fade_seconds`, which may be 0. A clip that does not
/// loop holds its last pose.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_play(
    instance: Option<&mut KgInstance>,
    clip: u32,
    loops: bool,
    fade_seconds: f32,
) -> KgStatus {
    change(instance, |it| {
        let (clip, repeat) =
            (id(&it.loaded.model.clips, clip, "clip")?, if loops { Repeat::Loop } else { Repeat::Once });
        it.player.cross_fade(clip, repeat, finite(fade_seconds, "fade_seconds")?);
        Ok(())
    })
}

/// Returns to the default pose.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_stop(instance: Option<&mut KgInstance>) -> KgStatus {
    call(|| given(instance, "instance").map(|it| it.player.stop()))
}

/// Lets time pass. Negative values play backwards.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_advance(instance: Option<&mut KgInstance>, seconds: f32) -> KgStatus {
    change(instance, |it| finite(seconds, "seconds").map(|seconds| it.player.advance(seconds)))
}

/// Jumps to a time in the current clip.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_seek(instance: Option<&mut KgInstance>, seconds: f32) -> KgStatus {
    change(instance, |it| finite(seconds, "seconds").map(|seconds| it.player.seek(seconds)))
}

/// Sets a morph's weight until time next moves, so call it after `kg_instance_advance`.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_set_morph(instance: Option<&mut KgInstance>, morph: u32, weight: f32) -> KgStatus {
    change(instance, |it| {
        let (morph, weight) = (id(&it.loaded.model.morphs, morph, "morph")?, finite(weight, "weight")?);
        it.player.adjust(|pose| pose.set_morph_weight(morph, weight));
        Ok(())
    })
}

/// Where an instance is in its clip.
#[repr(C)]
pub struct KgPlayback {
    /// `KG_NONE` in the default pose.
    clip: u32,
    /// In seconds.
    time: f32,
    /// A clip that does not loop has reached its end.
    finished: bool,
}

/// Says what is playing.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_playback(
    instance: Option<&KgInstance>,
    out: Option<&mut MaybeUninit<KgPlayback>>,
) -> KgStatus {
    read(instance, out, |KgInstance { player, .. }| {
        Ok(KgPlayback { clip: index(player.clip()), time: player.time(), finished: player.is_finished() })
    })
}

/// An instance's changes to a material. Get it, change it, and set it.
#[repr(C)]
pub struct KgMaterialState {
    /// Multiplies the base colour. Linear, and 1 at first.
    tint: [f32; 3],
    /// Multiplies the opacity. 1 at first.
    opacity: f32,
    /// Multiplies the emitted colour. 1 at first.
    emissive_strength: f32,
    /// Added to the UVs of every map. Advance it to scroll.
    uv_offset: [f32; 2],
    /// If above 0, the alpha below which pixels are left out.
    alpha_cutoff: f32,
    /// An image of the model in place of the base-colour map. `KG_NONE` at first.
    image: u32,
    /// The surface adds to what is behind it.
    additive: bool,
}

/// Gives the state of a material. `KG_NONE` gives the state of all materials that have none of their own.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_material_state(
    instance: Option<&KgInstance>,
    material: u32,
    out: Option<&mut MaybeUninit<KgMaterialState>>,
) -> KgStatus {
    read(instance, out, |it| {
        let state = it.appearance.state(optional_id(&it.loaded.model.materials, material, "material")?);
        Ok(KgMaterialState {
            tint: state.tint.into(),
            opacity: state.opacity,
            emissive_strength: state.emissive_strength,
            uv_offset: state.uv_offset.into(),
            alpha_cutoff: state.alpha_cutoff.unwrap_or(0.0),
            image: index(state.texture),
            additive: state.additive,
        })
    })
}

/// Gives a material a state of its own, or with `KG_NONE` sets that of all others. A null `state` undoes this.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_set_material_state(
    instance: Option<&mut KgInstance>,
    material: u32,
    state: Option<&KgMaterialState>,
) -> KgStatus {
    change(instance, |KgInstance { loaded, appearance, .. }| {
        let material = optional_id(&loaded.model.materials, material, "material")?;
        match (material, state.map(|state| state.read(loaded)).transpose()?) {
            (Some(material), Some(state)) => *appearance.state_mut(material) = state,
            (Some(material), None) => appearance.materials.retain(|&(own, _)| own != material),
            (None, state) => appearance.all = state.unwrap_or_default(),
        }
        Ok(())
    })
}

impl KgMaterialState {
    fn read(&self, loaded: &Loaded) -> Result<MaterialState, Failure> {
        Ok(MaterialState {
            tint: self.tint.into(),
            opacity: self.opacity,
            texture: optional_id(&loaded.model.images, self.image, "image")?,
            uv_offset: self.uv_offset.into(),
            additive: self.additive,
            alpha_cutoff: Some(self.alpha_cutoff).filter(|&cutoff| cutoff > 0.0),
            emissive_strength: self.emissive_strength,
        })
    }
}

/// Describes a material with the instance's state applied to it.
#[unsafe(no_mangle)]
pub extern "C" fn kg_instance_material(
    instance: Option<&KgInstance>,
    material: u32,
    out: Option<&mut MaybeUninit<KgMaterial>>,
) -> KgStatus {
    read(instance, out, |it| {
        let material = optional_id(&it.loaded.model.materials, material, "material")?;
        Ok(it.loaded.material(material, it.appearance.state(material)))
    })
}
