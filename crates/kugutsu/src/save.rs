//! From a model to glTF, OBJ or BVH files.

use crate::animation::Pose;
use crate::export::{Exported, bvh, gltf, obj};
use crate::scene::ClipId;
use crate::texture::Surfaces;
use crate::{Limits, Model, Output, SaveError, Warning};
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
    /// For OBJ, the clip to pose, in place of the default pose. For BVH, the clip to write, in place of the default.
    pub clip: Option<ClipId>,
    /// For OBJ, the moment of `clip`.
    pub time: f32,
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
        let (surfaces, stem) = (Surfaces::new(model, &self.limits), path.file_stem().unwrap_or_default());
        let (stem, mut bytes) = (stem.to_string_lossy(), Vec::new());
        let Exported { companions, mut warnings } = match format {
            SaveFormat::Glb | SaveFormat::Gltf => {
                let rebuilt = lacks_tangents(model).then(|| Model::with_tangents(model.scene().clone()));
                let (model, options) =
                    (rebuilt.as_ref().unwrap_or(model), gltf::Options { include_hidden, max_influences });
                match format {
                    SaveFormat::Glb => gltf::write_glb(model, &surfaces, &options, &mut bytes)?,
                    _ => gltf::write_gltf(model, &surfaces, &options, &stem, &mut bytes)?,
                }
            }
            SaveFormat::Obj => {
                let pose = self.clip.map_or_else(|| Pose::new(model), |clip| Pose::at(model, &model[clip], self.time));
                obj::write(model, &surfaces, &pose, &obj::Options { include_hidden }, &stem, &mut bytes)?
            }
            SaveFormat::Bvh => {
                let clip = self.clip.or(model.default_clip()).map(|clip| &model[clip]);
                bvh::write(model, clip, &self.limits, &mut bytes).map(|()| Exported::default())?
            }
        };
        warnings.extend(surfaces.warnings());
        let beside = companions.into_iter().map(|companion| (path.with_file_name(companion.name), companion.bytes));
        Ok(Output { files: beside.chain([(path.to_owned(), bytes)]).collect(), warnings })
    }
}

/// Whether a mesh has a normal map and no tangents, which leaves each glTF player to make up its own.
fn lacks_tangents(model: &Model) -> bool {
    let mut meshes = model.tangent_uv_sets().into_iter().zip(model.draw_meshes());
    meshes.any(|(uv_set, mesh)| uv_set.is_some() && mesh.tangents.len() < mesh.vertices.len())
}
