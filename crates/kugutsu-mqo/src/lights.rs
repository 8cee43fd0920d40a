//! The `Scene` chunk. Its camera is the editor's view, and no part of the model.

use crate::material::linear;
use crate::syntax::Chunk;
use crate::words::Reader;
use kugutsu_core::glam::Vec3;
use kugutsu_core::scene::{Light, LightKind};
use kugutsu_core::{Error, Scene};

/// Sets the ambient colour and adds the lights, with the direction towards each in `directions`.
pub(crate) fn read(reader: &Reader, chunk: &Chunk, scene: &mut Scene, directions: &mut Vec<Vec3>) -> Result<(), Error> {
    let mut keys = chunk.children(reader)?;
    while let Some((key, mut words, chunk)) = keys.next()? {
        match key.as_str() {
            "amb" => scene.ambient = words.vector()?,
            "dirlights" => {
                let mut lights = chunk.children(reader)?;
                while let Some((key, _, chunk)) = lights.next()? {
                    if key == "light" {
                        let (direction, color) = light(reader, &chunk)?;
                        let name = format!("Light {}", scene.lights.len() + 1);
                        scene.lights.push(Light { name, kind: LightKind::Directional, color, intensity: 1.0 });
                        directions.push(direction);
                    }
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn light(reader: &Reader, chunk: &Chunk) -> Result<(Vec3, Vec3), Error> {
    let (mut direction, mut color) = (Vec3::Z, Vec3::ONE);
    let mut keys = chunk.children(reader)?;
    while let Some((key, mut words, _)) = keys.next()? {
        match key.as_str() {
            "dir" => direction = words.vector()?.as_dvec3().try_normalize().map_or(Vec3::Z, |it| it.as_vec3()),
            "color" => color = linear(words.vector()?),
            _ => {}
        }
    }
    Ok((direction, color))
}
