//! From a model to glTF, OBJ or BVH files.

use crate::animation::Pose;
use crate::export::{Exported, bvh, gltf, obj};
use crate::scene::ClipId;
use crate::texture::Surfaces;
use crate::{Limits, Model, Output, SaveError, Scene, Warning, edit};
use std::path::Path;

/// Saves `model` in the format that the extension of `path` names, and returns what that format could not hold.
///
/// A file appears whole or not at all. No model, and no texture of this one, is ever overwritten.
pub fn save(model: &Model, path: impl AsRef<Path>) -> Result<Vec<Warning>, SaveError> {
    SaveOptions::default().save(model, path)
}

/// The formats that a model can be saved in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SaveFormat {
    /// Binary glTF: the whole scene in one file.
    Glb,
    /// The same as JSON, with its buffer and images beside it.
    Gltf,
    /// One pose in world space, with its MTL and images beside it.
    Obj,
    /// The skeleton and one clip.
    Bvh,
}

impl SaveFormat {
    /// Every format.
    pub const ALL: [Self; 4] = [Self::Glb, Self::Gltf, Self::Obj, Self::Bvh];

    /// Its file extension, without the dot.
    pub fn extension(self) -> &'static str {
        ["glb", "gltf", "obj", "bvh"][self as usize]
    }

    /// The format that the extension of `path` names, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }
}

/// How to save.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// The format, in place of the one that the extension names.
    pub format: Option<SaveFormat>,
    /// The only clip to write, or for OBJ the one to pose. Without it, glTF has all clips and BVH the default one.
    pub clip: Option<ClipId>,
    /// Writes `clip`, or else the default clip, as it is at this moment, with no motion.
    pub time: Option<f32>,
    /// For glTF, keeps only so many joints on each vertex: the strongest.
    pub max_influences: Option<usize>,
    /// Also writes hidden objects and lower levels of detail.
    pub include_hidden: bool,
    /// Bounds on the images that have to be decoded, and on a BVH file's frames.
    pub limits: Limits,
}

impl SaveOptions {
    /// As [`save`].
    pub fn save(&self, model: &Model, path: impl AsRef<Path>) -> Result<Vec<Warning>, SaveError> {
        let output = self.encode(model, path)?;
        output.write(model)?;
        Ok(output.warnings)
    }

    /// Makes the files that [`SaveOptions::save`] would write, and writes nothing.
    pub fn encode(&self, model: &Model, path: impl AsRef<Path>) -> Result<Output, SaveError> {
        let path = path.as_ref();
        let format = self.format.or(SaveFormat::of(path)).ok_or_else(|| SaveError::UnknownFormat(path.into()))?;
        let Self { include_hidden, max_influences, .. } = *self;
        let (surfaces, mut bytes) = (Surfaces::new(model, &self.limits), Vec::new());
        // Companions are named in text. Escaping, unlike replacing, keeps two names apart.
        let stem = path.file_stem().unwrap_or_default();
        let stem = stem.to_str().map_or_else(|| stem.as_encoded_bytes().escape_ascii().to_string(), str::to_owned);
        let Exported { companions, mut warnings } = match format {
            SaveFormat::Glb | SaveFormat::Gltf => {
                let edited = self.chosen_motion(model).or_else(|| lacks_tangents(model).then(|| model.scene().clone()));
                let (rebuilt, options) =
                    (edited.map(Model::with_tangents), gltf::Options { include_hidden, max_influences });
                let model = rebuilt.as_ref().unwrap_or(model);
                match format {
                    SaveFormat::Glb => gltf::write_glb(model, &surfaces, &options, &mut bytes)?,
                    _ => gltf::write_gltf(model, &surfaces, &options, &stem, &mut bytes)?,
                }
            }
            SaveFormat::Obj => {
                obj::write(model, &surfaces, &self.pose(model), &obj::Options { include_hidden }, &stem, &mut bytes)?
            }
            SaveFormat::Bvh => {
                let frozen = self.time.and_then(|_| self.chosen_motion(model));
                let clip = self.clip.or(model.default_clip()).filter(|_| frozen.is_none()).map(|clip| &model[clip]);
                let scene = frozen.as_ref().unwrap_or(model);
                bvh::write(scene, clip, &self.limits, &mut bytes).map(|()| Exported::default())?
            }
        };
        warnings.extend(surfaces.warnings());
        let beside = companions.into_iter().map(|companion| (path.with_file_name(companion.name), companion.bytes));
        Ok(Output { files: beside.chain([(path.to_owned(), bytes)]).collect(), warnings })
    }

    fn chosen_clip(&self, scene: &Scene) -> Option<ClipId> {
        self.clip.or(self.time.and(scene.default_clip()))
    }

    fn pose(&self, scene: &Scene) -> Pose {
        let time = self.time.unwrap_or(0.0);
        self.chosen_clip(scene).map_or_else(|| Pose::new(scene), |clip| Pose::at(scene, &scene[clip], time))
    }

    /// A copy of `scene` with only the chosen clip or moment, if one is chosen.
    fn chosen_motion(&self, scene: &Scene) -> Option<Scene> {
        let (clip, mut copy) = (self.chosen_clip(scene)?, scene.clone());
        match self.time {
            Some(_) => edit::freeze(&mut copy, &self.pose(scene)),
            None => edit::select_clips(&mut copy, &[clip]),
        }
        Some(copy)
    }
}

/// Whether a mesh has a normal map and no tangents, which leaves each glTF player to make up its own.
fn lacks_tangents(model: &Model) -> bool {
    let mut meshes = model.tangent_uv_sets().into_iter().zip(model.draw_meshes());
    meshes.any(|(uv_set, mesh)| uv_set.is_some() && mesh.tangents.len() < mesh.vertices.len())
}
