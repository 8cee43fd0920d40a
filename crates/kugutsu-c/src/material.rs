//! Materials, textures and images.

use crate::model::{KgModel, Loaded, read};
use crate::status::{Failure, KgStatus};
use crate::{give, given, id, optional_id};
use kugutsu::glam::Affine2;
use kugutsu::instance::MaterialState;
use kugutsu::render::Look;
use kugutsu::scene::{AlphaMode, Filter, Material, MaterialId, Wrap};
use kugutsu::texture::{Picture, SurfaceMap};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use std::sync::Arc;

/// The pixels of a map. Maps with the same pixels have the same pointer, so it can be the key of a cache.
pub struct KgTexture(());

/// What a texture shows outside 0 to 1.
#[repr(C)]
pub enum KgWrap {
    Repeat,
    Mirror,
    Clamp,
}

/// A texture as it is laid on a surface. It multiplies the value that it belongs to.
#[repr(C)]
pub struct KgMap {
    /// Null if the material has no such map, or if its image is missing.
    texture: *const KgTexture,
    /// For `kg_model_find_uv_set`. It is "" for the first set.
    uv_set: *const c_char,
    /// With `t` for this, the texture is read at `(t[0] u + t[2] v + t[4], t[1] u + t[3] v + t[5])`.
    transform: [f32; 6],
    wrap_u: KgWrap,
    wrap_v: KgWrap,
    /// Pixels are magnified as squares.
    nearest: bool,
}

/// The fixed-function view of a material, with the colours that the file stores. It has the layout of `D3DMATERIAL9`.
#[repr(C)]
pub struct KgClassic {
    /// Its alpha is the opacity.
    diffuse: [f32; 4],
    ambient: [f32; 4],
    specular: [f32; 4],
    emissive: [f32; 4],
    power: f32,
}

/// The metallic-roughness view of a material, as glTF defines it. Colours are linear.
#[repr(C)]
pub struct KgPbr {
    /// Its alpha is the opacity.
    base_color: [f32; 4],
    emissive: [f32; 3],
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
}

/// How a surface looks. Its alpha is the opacity times the alpha of the base-colour map and of the vertex colour.
#[repr(C)]
pub struct KgMaterial {
    name: *const c_char,
    classic: KgClassic,
    pbr: KgPbr,
    /// Pixels whose alpha is below this are left out. 0 keeps all.
    alpha_cutoff: f32,
    /// It is blended over what is behind it, so draw it after the solid surfaces.
    blended: bool,
    /// It is blended by adding its colour, times its alpha.
    additive: bool,
    /// The base colour shows as it is, whatever the light.
    unlit: bool,
    /// Back faces are drawn too.
    double_sided: bool,
    /// The mesh's first colour set multiplies the base colour.
    vertex_colors: bool,
    /// The diffuse or base colour in sRGB, with its layers composited and any opacity map in alpha.
    base_color_map: KgMap,
    /// Tangent-space normals, with green pointing up the image. A height map has been turned into these.
    normal_map: KgMap,
    /// In sRGB.
    emissive_map: KgMap,
    /// Roughness in green, and metalness in blue.
    metallic_roughness_map: KgMap,
    /// In red.
    occlusion_map: KgMap,
    /// In sRGB.
    specular_map: KgMap,
}

impl Loaded {
    pub fn material(&self, id: Option<MaterialId>, state: &MaterialState) -> KgMaterial {
        let default = Material::default();
        let (material, maps) = (id.map_or(&default, |id| &self.model[id]), self.surfaces.get(id));
        let swapped = state.texture.map(|image| self.surfaces.image(image)).filter(|it| it.header().is_some());
        let look = Look::new(maps).with_state(state);
        let (classic, opacity) = (state.classic(&material.classic), look.color.w * look.opacity);
        let map = |map: &Option<SurfaceMap>| self.map(map.as_ref(), state);
        let base_color_map = map(&maps.base_color_map);
        KgMaterial {
            name: self.string(&material.name),
            classic: KgClassic {
                diffuse: classic.diffuse.extend(opacity).into(),
                ambient: classic.ambient.extend(1.0).into(),
                specular: classic.specular.extend(1.0).into(),
                emissive: classic.emissive.extend(1.0).into(),
                power: classic.power,
            },
            pbr: KgPbr {
                base_color: look.color.with_w(opacity).into(),
                emissive: look.emissive.into(),
                metallic: look.metallic,
                roughness: look.roughness,
                normal_scale: look.normal_scale,
                occlusion_strength: look.occlusion_strength,
            },
            alpha_cutoff: if let AlphaMode::Mask(cutoff) = look.alpha_mode { cutoff * look.opacity } else { 0.0 },
            blended: look.blends() || look.additive || look.opacity < 1.0,
            additive: look.additive,
            unlit: look.unlit,
            double_sided: look.double_sided,
            vertex_colors: look.vertex_colors,
            base_color_map: KgMap { texture: swapped.map_or(base_color_map.texture, handle), ..base_color_map },
            normal_map: map(&maps.normal_map),
            emissive_map: map(&maps.emissive_map),
            metallic_roughness_map: map(&maps.metallic_roughness_map),
            occlusion_map: map(&maps.occlusion_map),
            specular_map: map(&maps.specular_map),
        }
    }

    fn map(&self, map: Option<&SurfaceMap>, state: &MaterialState) -> KgMap {
        let own = self.layout.space.uv_matrix(map.map_or(Affine2::IDENTITY, |map| map.transform.matrix()));
        let [wrap_u, wrap_v] = map.map_or([Wrap::Repeat; 2], |map| map.wrap).map(|wrap| match wrap {
            Wrap::Repeat => KgWrap::Repeat,
            Wrap::Mirror => KgWrap::Mirror,
            Wrap::Clamp => KgWrap::Clamp,
        });
        KgMap {
            texture: map.map_or(std::ptr::null(), |map| handle(&map.picture)),
            uv_set: self.string(map.map_or("", |map| &map.uv_set)),
            transform: (Affine2::from_translation(state.uv_offset) * own).to_cols_array(),
            wrap_u,
            wrap_v,
            nearest: map.is_some_and(|map| map.filter == Filter::Nearest),
        }
    }
}

fn handle(picture: &Arc<Picture>) -> *const KgTexture {
    Arc::as_ptr(picture).cast()
}

/// Describes a material as the file has it. `KG_NONE` gives the light grey of a face with no material.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_material(
    model: Option<&KgModel>,
    material: u32,
    out: Option<&mut MaybeUninit<KgMaterial>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        Ok(loaded.material(optional_id(&model.materials, material, "material")?, &MaterialState::UNCHANGED))
    })
}

/// An image file that the model names or embeds.
#[repr(C)]
pub struct KgImage {
    /// The file name, without folders.
    name: *const c_char,
    /// Null if it was not found, or is not an image.
    texture: *const KgTexture,
}

/// Describes an image.
#[unsafe(no_mangle)]
pub extern "C" fn kg_model_image(
    model: Option<&KgModel>,
    image: u32,
    out: Option<&mut MaybeUninit<KgImage>>,
) -> KgStatus {
    read(model, out, |loaded, model| {
        let image = id(&model.images, image, "image")?;
        let picture = loaded.surfaces.image(image);
        let texture = picture.header().map_or(std::ptr::null(), |_| handle(picture));
        Ok(KgImage { name: loaded.string(&model[image].name), texture })
    })
}

/// Decoded pixels.
#[repr(C)]
pub struct KgPixels {
    width: u32,
    height: u32,
    /// Four bytes for each pixel, row after row from the top, with no padding. Alpha is not premultiplied.
    rgba: *const u8,
}

/// Gives a texture's pixels. The first call for a texture decodes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kg_texture_pixels(
    texture: *const KgTexture,
    out: Option<&mut MaybeUninit<KgPixels>>,
) -> KgStatus {
    give(out, || {
        // SAFETY: every texture comes from `handle`, and its picture lives as long as the model.
        let picture = given(unsafe { texture.cast::<Picture>().as_ref() }, "texture")?;
        let damaged =
            || Failure { status: KgStatus::Damaged, message: format!("{} cannot be decoded", picture.name()) };
        let bitmap = picture.pixels().ok_or_else(damaged)?;
        Ok(KgPixels { width: bitmap.width, height: bitmap.height, rgba: bitmap.as_bytes().as_ptr() })
    })
}
