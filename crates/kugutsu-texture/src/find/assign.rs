//! Gives materials a texture that the model does not name.

use crate::{DecodeError, Format};
use glam::Vec3;
use kugutsu_core::Scene;
use kugutsu_core::scene::{Image, ImageData, ImageId, Map, MapKind, Material, MaterialId, Texture};
use std::path::{Path, PathBuf};

/// Why a texture could not be assigned.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum AssignError {
    /// The image file could not be read.
    #[error("{}: {source}", file.display())]
    Io {
        /// The file.
        file: PathBuf,
        /// What went wrong.
        source: std::io::Error,
    },
    /// The file of this name is not an image.
    #[error("{0}: {cause}", cause = DecodeError::NotAnImage)]
    NotAnImage(String),
    /// No material has the name.
    #[error("there is no material called '{name}'; the model has {}", list(known))]
    UnknownMaterial {
        /// The name that was asked for.
        name: String,
        /// The names that there are.
        known: Vec<String>,
    },
}

fn list(names: &[String]) -> String {
    if names.is_empty() { "none".to_owned() } else { format!("'{}'", names.join("', '")) }
}

/// Makes the image in `file` the base colour of the materials called `material`, or with `None`, of every face.
pub fn assign_texture(scene: &mut Scene, material: Option<&str>, file: &Path) -> Result<(), AssignError> {
    let bytes = std::fs::read(file).map_err(|source| AssignError::Io { file: file.to_owned(), source })?;
    let image = image_of(ImageData { bytes: bytes.into(), file: Some(file.to_owned()) });
    if image.data.as_ref().and_then(|data| Format::of(&data.bytes)).is_none() {
        return Err(AssignError::NotAnImage(image.name));
    }
    match material {
        Some(name) if scene.find_material(name).is_none() => {
            let known = scene.materials.iter().map(|it| it.name.clone()).collect();
            return Err(AssignError::UnknownMaterial { name: name.to_owned(), known });
        }
        Some(_) => {}
        None => cover_bare_faces(scene, super::index::split_extension(&image.name).0),
    }
    let image = ImageId::push(&mut scene.images, image);
    let chosen = scene.materials.iter_mut().filter(|it| material.is_none_or(|name| it.name == name));
    chosen.for_each(|material| set_base_color(material, image));
    super::merge_images(scene);
    Ok(())
}

pub(super) fn image_of(data: ImageData) -> Image {
    let name = data.file.as_deref().and_then(Path::file_name).unwrap_or_default().to_string_lossy().into_owned();
    Image { name, stored_paths: Vec::new(), data: Some(data) }
}

pub(super) fn set_base_color(material: &mut Material, image: ImageId) {
    let Some(at) = material.maps.iter().position(|map| map.kind == MapKind::BaseColor) else {
        material.maps.push(Map::new(MapKind::BaseColor, Texture::new(image)));
        material.pbr.base_color = Vec3::ONE;
        material.classic.diffuse = Vec3::splat(material.classic.factors.diffuse);
        return;
    };
    // The new image takes the old one's place on the surface, and its part as the source of opacity.
    material.maps[at].layers.truncate(1);
    let old = material.maps[at].layers[0].image;
    let maps = material.maps.iter_mut().filter(|map| matches!(map.kind, MapKind::BaseColor | MapKind::Opacity));
    maps.flat_map(|map| &mut map.layers).filter(|it| it.image == old).for_each(|it| it.image = image);
}

/// Gives the faces that have no material a new one.
fn cover_bare_faces(scene: &mut Scene, name: &str) {
    let slots: Vec<usize> =
        scene.meshes.iter().map(|mesh| mesh.face_slots.iter().max().map_or(1, |&last| last as usize + 1)).collect();
    let mut added = None;
    for instance in scene.nodes.iter_mut().filter_map(|node| node.mesh.as_mut()) {
        instance.materials.resize(instance.materials.len().max(slots[instance.mesh.index()]), None);
        for slot in instance.materials.iter_mut().filter(|slot| slot.is_none()) {
            let add = || MaterialId::push(&mut scene.materials, Material { name: name.into(), ..Material::default() });
            *slot = Some(*added.get_or_insert_with(add));
        }
    }
}
