//! From a file or bytes to a model.

use crate::{Error, Model, ReadOptions, Scene, edit, files, format, merge, texture};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Loads the FBX, MQO or MQOZ file at `path`, with the images that lie near it. Its contents tell its format.
pub fn load(path: impl AsRef<Path>) -> Result<Model, Error> {
    LoadOptions::default().load(path)
}

/// Loads a model from memory, and touches no file. It has the images that it embeds: a [`Resolver`] can supply more.
pub fn load_bytes(bytes: &[u8]) -> Result<Model, Error> {
    LoadOptions::default().load_bytes(bytes)
}

/// How to load. The defaults suit nearly every file.
///
/// ```no_run
/// use kugutsu::LoadOptions;
///
/// let mut options = LoadOptions { clips: vec!["walk.fbx".into(), "run.fbx".into()], ..LoadOptions::default() };
/// options.search.add_tree("art/textures")?;
/// let hero = options.load("hero.fbx")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct LoadOptions {
    /// Encoding, source unit, limits, and a callback for progress and cancelling.
    pub read: ReadOptions,
    /// Whether to look for the images that the model names. On by default. Embedded ones are kept either way.
    pub find_textures: bool,
    /// Where to look for them. It remembers folder listings, so keep it for a batch and renew it to see new files.
    pub search: texture::Search,
    /// Asked for images and for a Metasequoia document's `.mqx`, before any folder is.
    pub resolver: Option<Resolver>,
    /// Files, or folders of files, whose clips are added to the model by [`edit::merge_clips`].
    pub clips: Vec<PathBuf>,
    /// Levels of Catmull-Clark subdivision for every mesh.
    pub subdivide: u32,
    /// Gives tangents to the draw meshes that have a normal or bump map.
    pub tangents: bool,
}

impl Default for LoadOptions {
    fn default() -> Self {
        let (read, search, resolver, clips) = Default::default();
        Self { read, find_textures: true, search, resolver, clips, subdivide: 0, tangents: false }
    }
}

impl LoadOptions {
    /// As [`load`].
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Model, Error> {
        Ok(self.build(self.load_scene(path)?))
    }

    /// As [`load_bytes`].
    pub fn load_bytes(&self, bytes: &[u8]) -> Result<Model, Error> {
        Ok(self.build(self.load_scene_bytes(bytes)?))
    }

    /// Loads only the scene, to be inspected or [`edit`]ed. [`Model::new`] then makes it ready to draw.
    pub fn load_scene(&self, path: impl AsRef<Path>) -> Result<Scene, Error> {
        let path = path.as_ref();
        let scene = self.read_file(path)?;
        self.complete(scene, Some(path)).map_err(|error| if error.file.is_some() { error } else { error.in_file(path) })
    }

    /// The same from memory.
    pub fn load_scene_bytes(&self, bytes: &[u8]) -> Result<Scene, Error> {
        self.complete(format::read(bytes, &self.read, &|name| self.resolve(name))?, None)
    }

    /// The scene just as the file has it.
    pub(crate) fn read_file(&self, path: &Path) -> Result<Scene, Error> {
        let companion = |name: &str| self.resolve(name).or_else(|| files::read_companion(path, name));
        let read = || format::read(&format::read_file(path)?, &self.read, &companion);
        // An error that names a file already is about the companion.
        read().map_err(|error| {
            let file = error.file.as_ref().map_or_else(|| path.to_owned(), |name| path.with_file_name(name));
            error.in_file(file)
        })
    }

    fn resolve(&self, name: &str) -> Option<Vec<u8>> {
        self.resolver.as_ref()?.0(name)
    }

    fn complete(&self, mut scene: Scene, path: Option<&Path>) -> Result<Scene, Error> {
        if self.find_textures {
            let mut search = self.search.clone();
            if let Some(Resolver(resolve)) = self.resolver.clone() {
                search.set_resolver(move |name| resolve(name));
            }
            search.find_images(&mut scene, path);
        }
        merge::add_clips(&mut scene, path, self)?;
        edit::subdivide(&mut scene, self.subdivide, &self.read.limits)?;
        Ok(scene)
    }

    fn build(&self, scene: Scene) -> Model {
        if self.tangents { Model::with_tangents(scene) } else { Model::new(scene) }
    }
}

type Resolve = dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync;

/// Supplies the files that a model refers to, from an archive, a database or the network.
#[derive(Clone)]
pub struct Resolver(Arc<Resolve>);

impl Resolver {
    /// `resolve` gets a path as the model stores it, then the bare file name, and gives that file's contents.
    ///
    /// The model chooses the path: do not hand it to the file system unchecked.
    pub fn new(resolve: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) -> Self {
        Self(Arc::new(resolve))
    }
}

impl fmt::Debug for Resolver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Resolver").finish_non_exhaustive()
    }
}
