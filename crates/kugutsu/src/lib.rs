//! Loads FBX and Metasequoia models, turns them into draw-ready buffers, plays their animation and draws them.
//!
//! ```
//! use kugutsu::animation::Player;
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))?;
//!
//! let model = std::sync::Arc::new(kugutsu::load("assets/puppet.fbx")?);
//! let mut player = Player::new(model.clone());
//! player.advance(1.0 / 60.0);
//! for (node, instance) in model.instances() {
//!     let triangles = model.draw_mesh(instance.mesh).triangles();
//!     let vertices = player.vertices(node); // Skinned, in world space.
//!     println!("{}: {} vertices, {} triangles", model[node].name, vertices.len(), triangles.len());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Load a file, or bytes | [`load`], [`load_bytes`], [`LoadOptions`] |
//! | See what the artist made | [`Scene`] and the [`scene`] module |
//! | Fill vertex and index buffers | [`Model`] and the [`geometry`] module |
//! | Get a material's pixels | [`texture::Surfaces`] |
//! | Play, blend and skin | [`animation::Player`], or the rest of [`animation`] |
//! | Change units or axes, merge or cut clips | [`edit`] |
//! | Write glTF, OBJ or BVH | [`save`], or [`export`] for bytes |
//! | Draw a picture, with no GPU | [`render`] |
//!
//! A scene is right-handed and Y up, in metres and seconds, whatever the file was. What had to be repaired, guessed or
//! left out is in [`Scene::warnings`].

#![forbid(unsafe_code)]

mod files;
mod format;
mod load;
mod merge;
mod output;
mod save;
mod staged;

pub use encoding_rs::Encoding;
pub use files::{find_models, is_model_path};
pub use kugutsu_core::*;
pub use load::{LoadOptions, Resolver, load, load_bytes};
pub use output::{Output, SaveError, texture_files};
pub use save::{SaveFormat, SaveOptions, save};
#[doc(inline)]
pub use {kugutsu_edit as edit, kugutsu_export as export, kugutsu_render as render, kugutsu_texture as texture};

/// Compiles the examples in the manual.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
#[doc = include_str!("../../../docs/animation.md")]
#[doc = include_str!("../../../docs/limits.md")]
#[doc = include_str!("../../../docs/rendering.md")]
#[doc = include_str!("../../../docs/textures.md")]
struct Manual;
