//! Materials resolved into the few pictures that a renderer samples and that glTF stores.

mod alpha;
mod blend;
mod compose;
mod picture;
mod relief;
mod resolve;

pub use picture::Picture;

use foldhash::{HashMap, HashSet};
use glam::{Vec3, Vec4};
use kugutsu_core::scene::{AlphaMode, Filter, Format, ImageId, Material, MaterialId, UvTransform, Wrap};
use kugutsu_core::{Limits, Scene, Warning};
use picture::Recipe;
use rayon::prelude::*;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

/// A material in glTF's terms, with one picture for each map. A map multiplies its factor.
///
/// A map whose image is missing or unreadable is left out.
#[derive(Clone, Debug)]
pub struct Surface {
    /// Linear colour, and opacity.
    pub base_color: Vec4,
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// Linear emitted light. May exceed 1.
    pub emissive: Vec3,
    /// The file's choice, or else what the opacity and the pixels call for.
    pub alpha_mode: AlphaMode,
    /// The base colour shows as it is, whatever the light.
    pub unlit: bool,
    /// Back faces are drawn too.
    pub double_sided: bool,
    /// The mesh's first colour set multiplies the base colour.
    pub vertex_colors: bool,
    /// sRGB colour with its layers composited, and opacity in alpha.
    pub base_color_map: Option<SurfaceMap>,
    /// Tangent-space normals, with green pointing up the image. A height map has been turned into these.
    pub normal_map: Option<SurfaceMap>,
    /// Multiplies the X and Y of the normal map.
    pub normal_scale: f32,
    /// sRGB emitted colour.
    pub emissive_map: Option<SurfaceMap>,
    /// Roughness in green, and metalness in blue.
    pub metallic_roughness_map: Option<SurfaceMap>,
    /// Ambient occlusion in red. Often the same picture as `metallic_roughness_map`.
    pub occlusion_map: Option<SurfaceMap>,
    /// How much of the occlusion shows, from 0 to 1.
    pub occlusion_strength: f32,
    /// sRGB specular colour.
    pub specular_map: Option<SurfaceMap>,
}

impl Surface {
    /// The maps that it has.
    pub fn maps(&self) -> impl Iterator<Item = &SurfaceMap> {
        let Self { base_color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map, .. } = self;
        [base_color_map, normal_map, emissive_map, metallic_roughness_map, occlusion_map, &self.specular_map]
            .into_iter()
            .flatten()
    }
}

/// A picture as it is laid on a surface.
#[derive(Clone, Debug)]
pub struct SurfaceMap {
    /// The picture. Maps with the same pixels share one.
    pub picture: Arc<Picture>,
    /// The UV set, for [`Mesh::uv_set`](kugutsu_core::scene::Mesh::uv_set). Empty for the first.
    pub uv_set: String,
    /// From the mesh's UVs to the picture's.
    pub transform: UvTransform,
    /// What lies outside 0 to 1, along U and V.
    pub wrap: [Wrap; 2],
    /// How pixels are magnified.
    pub filter: Filter,
}

/// The [`Surface`] of each of a scene's materials, worked out on first use. Threads can share it.
///
/// It does not borrow the scene, and decodes an image only when its pixels are asked for or decide something.
#[derive(Debug)]
pub struct Surfaces {
    /// The scene's materials, then the default one.
    materials: Vec<(Material, OnceLock<Resolved>)>,
    images: Vec<Arc<Picture>>,
    /// The names that mean something other than the first UV set on some mesh.
    further_uv_sets: HashSet<String>,
    /// The authoring tool shows a colour image's alpha as opacity without being asked to.
    alpha_is_opacity: bool,
    derived: Mutex<HashMap<Vec<u32>, Arc<Picture>>>,
}

#[derive(Debug)]
struct Resolved {
    surface: Surface,
    warnings: Vec<Warning>,
}

impl Surfaces {
    /// For the materials and images that `scene` has now. An image that is past `limits` counts as unreadable.
    pub fn new(scene: &Scene, limits: &Limits) -> Self {
        let materials = scene.materials.iter().cloned().chain([Material::default()]);
        let source = |(index, image)| Arc::new(Picture::of_image(ImageId::new(index), image, *limits));
        let further = scene.meshes.iter().flat_map(|mesh| mesh.uv_sets.iter().skip(1));
        Self {
            materials: materials.map(|material| (material, OnceLock::new())).collect(),
            images: scene.images.iter().enumerate().map(source).collect(),
            further_uv_sets: further.map(|set| set.name.clone()).collect(),
            alpha_is_opacity: matches!(scene.source.format, Format::Mqo | Format::Mqoz),
            derived: Mutex::default(),
        }
    }

    /// The surface of `material`. `None` gives the light grey of a face with no material.
    pub fn get(&self, material: Option<MaterialId>) -> &Surface {
        let (material, resolved) = &self.materials[material.map_or(self.materials.len() - 1, MaterialId::index)];
        &resolved.get_or_init(|| resolve::resolve(self, material)).surface
    }

    /// One of the scene's images, as it is.
    pub fn image(&self, image: ImageId) -> &Arc<Picture> {
        &self.images[image.index()]
    }

    /// Decodes every image, in parallel, so that [`Surfaces::warnings`] names all that are damaged.
    pub fn check_images(&self) {
        self.images.par_iter().for_each(|picture| picture.check());
    }

    /// What has been found wrong so far: unreadable images, and layers that one picture cannot hold.
    pub fn warnings(&self) -> Vec<Warning> {
        let resolved = self.materials.iter().filter_map(|(_, resolved)| resolved.get());
        let of_images = self.images.iter().filter_map(|picture| picture.warning());
        of_images.chain(resolved.flat_map(|it| it.warnings.iter().cloned())).collect()
    }

    /// The one picture that `recipe` makes.
    fn derive(&self, recipe: Recipe) -> Arc<Picture> {
        let mut derived = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
        let id = self.images.len() + derived.len();
        Arc::clone(derived.entry(recipe.key()).or_insert_with(|| Arc::new(Picture::of_recipe(id, recipe))))
    }
}
