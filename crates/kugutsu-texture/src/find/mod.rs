//! Finds the images that a model names, in the places where it is allowed to look.

mod assign;
mod index;
mod reach;

pub use assign::{AssignError, assign_texture};

use crate::Format;
use foldhash::{HashMap, HashSet};
use index::{Tree, fold};
use kugutsu_core::scene::{self, Image, ImageData, ImageId, MapKind, MaterialId};
use kugutsu_core::{Scene, Warning, WarningKind};
use reach::{Home, Reach};
use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, fs, io};

/// How many files and folders are looked at in a tree that the caller opens.
const MOST_ENTRIES: usize = 2_000_000;

/// How many model folders a search remembers.
const REMEMBERED_HOMES: usize = 32;

type Resolver = dyn Fn(&str) -> Option<Vec<u8>> + Send + Sync;

/// Where to look for images. The default looks in a model's folder, below it, and in sibling folders such as `textures`.
///
/// Folders are listed once, when first needed, and clones share the lists: use one search for a batch of models, and a
/// new one to see files that have been added since.
#[derive(Clone, Default)]
pub struct Search {
    trees: Vec<Arc<Tree>>,
    resolver: Option<Arc<Resolver>>,
    homes: Arc<Mutex<VecDeque<Arc<Home>>>>,
}

impl Search {
    /// Also opens `folder` and all below it, both to stored relative paths and to the search by name.
    pub fn add_tree(&mut self, folder: impl AsRef<Path>) -> io::Result<()> {
        let root = folder.as_ref().canonicalize()?;
        fs::read_dir(&root)?;
        self.trees.push(Arc::new(Tree::new(root, MOST_ENTRIES)));
        Ok(())
    }

    /// Asks `resolver` for each image before any folder: with each path as the model stores it, then with the file name.
    pub fn set_resolver(&mut self, resolver: impl Fn(&str) -> Option<Vec<u8>> + Send + Sync + 'static) {
        self.resolver = Some(Arc::new(resolver));
    }

    /// Reads the images of `scene`, which was loaded from the file `model`, or from memory if that is `None`.
    ///
    /// Images with the same contents become one. A material with UVs and no texture takes the one image in reach that
    /// bears its name. Each guess and each missing image adds to the scene's warnings.
    pub fn find_images(&self, scene: &mut Scene, model: Option<&Path>) {
        let untextured = untextured_materials(scene);
        if !untextured.is_empty() || scene.images.iter().any(|image| image.data.is_none()) {
            let stem = model.and_then(Path::file_stem).unwrap_or_default().to_string_lossy();
            let home = model.and_then(|model| self.home(model));
            let reach = Reach { home, model_stem: fold(&stem), opened: &self.trees };
            let mut files = Files::default();
            for image in scene.images.iter_mut().filter(|image| image.data.is_none()) {
                image.data = self.resolve(image).or_else(|| files.read(reach.locate(&image.stored_paths)?));
            }
            guess_textures(scene, &untextured, &reach, &mut files);
            merge_images(scene);
            let missing = scene.images.iter().filter(|image| image.data.is_none());
            scene.warnings.extend(missing.map(|image| self.missing(image, &reach)));
        } else {
            merge_images(scene);
        }
    }

    fn home(&self, model: &Path) -> Option<Arc<Home>> {
        let folder = Path::new(".").join(model).parent()?.canonicalize().ok()?;
        let mut homes = self.homes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = homes.iter().find(|home| home.folder() == folder) {
            return Some(Arc::clone(known));
        }
        homes.truncate(REMEMBERED_HOMES - 1);
        homes.push_front(Arc::new(Home::new(folder)));
        homes.front().cloned()
    }

    fn resolve(&self, image: &Image) -> Option<ImageData> {
        let resolver = self.resolver.as_ref()?;
        let name = Some(&image.name).filter(|name| !image.stored_paths.contains(name));
        let mut answers = image.stored_paths.iter().chain(name).filter_map(|path| resolver(path));
        answers.find(|bytes| Format::of(bytes).is_some()).map(|bytes| ImageData { bytes: bytes.into(), file: None })
    }

    fn missing(&self, image: &Image, reach: &Reach<'_>) -> Warning {
        let stored = image.stored_paths.first().unwrap_or(&image.name);
        let place = |tree: &Tree| {
            let extent = if tree.is_cut_short() { " (too large to search to its end)" } else { "" };
            format!("{}{extent}", tree.root.display())
        };
        let places: Vec<String> = reach.trees().map(place).collect();
        let message = match reach.refused(stored) {
            Some(file) => format!("{} is not a readable image, or is a link that leads elsewhere", file.display()),
            None if !places.is_empty() => {
                format!("'{stored}' is not in or below {}; name its folder with --textures DIR", places.join(" or "))
            }
            None if self.resolver.is_some() => format!("the resolver has no image for '{stored}'"),
            None => format!("'{stored}' was not looked for: the model has no folder, and no resolver was given"),
        };
        Warning::new(WarningKind::MissingFile, &image.name, message)
    }
}

impl fmt::Debug for Search {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let trees: Vec<&PathBuf> = self.trees.iter().map(|tree| &tree.root).collect();
        f.debug_struct("Search").field("trees", &trees).finish_non_exhaustive()
    }
}

/// The files that one model has read.
#[derive(Default)]
struct Files(HashMap<PathBuf, Option<Arc<Vec<u8>>>>);

impl Files {
    fn read(&mut self, file: PathBuf) -> Option<ImageData> {
        let bytes = self.0.entry(file.clone()).or_insert_with(|| fs::read(&file).ok().map(Arc::new)).clone()?;
        Some(ImageData { bytes, file: Some(file) })
    }
}

/// The named materials that have no base colour map, and are on a mesh with UVs.
fn untextured_materials(scene: &Scene) -> BTreeSet<MaterialId> {
    // These are the artist's own documents, so no exporter can have lost a texture.
    if matches!(scene.source.format, scene::Format::Mqo | scene::Format::Mqoz) {
        return BTreeSet::new();
    }
    let with_uvs = scene.instances().filter(|(_, instance)| !scene[instance.mesh].uv_sets.is_empty());
    let materials = with_uvs.flat_map(|(_, instance)| instance.materials.iter().flatten().copied());
    materials.filter(|&it| !scene[it].name.is_empty() && scene[it].map(MapKind::BaseColor).is_none()).collect()
}

fn guess_textures(scene: &mut Scene, untextured: &BTreeSet<MaterialId>, reach: &Reach<'_>, files: &mut Files) {
    // An image that the model does name has its job already, and the artist left it off this material.
    let named: HashSet<PathBuf> = files.0.keys().cloned().collect();
    for &material in untextured {
        let name = &scene[material].name;
        // Blender numbers copies: `Skin.001`.
        let original = name.rsplit_once('.').filter(|(_, it)| it.len() == 3 && it.parse::<u16>().is_ok());
        let stem = original.map_or(&**name, |(stem, _)| stem);
        let after_model = ["_", "", " ", "-"].map(|joint| format!("{}{joint}{stem}", reach.model_stem));
        let mut names = [name.clone(), stem.to_owned()].into_iter().chain(after_model);
        let file = names.find_map(|name| reach.only_image_named(&name));
        let Some(data) = file.filter(|file| !named.contains(file)).and_then(|file| files.read(file)) else { continue };
        let image = assign::image_of(data);
        let message = format!("has no texture, so it takes {}, which bears its name", image.name);
        scene.warnings.push(Warning::new(WarningKind::Guessed, name, message));
        let image = ImageId::push(&mut scene.images, image);
        assign::set_base_color(&mut scene[material], image);
    }
}

/// Makes one image of those with the same bytes, and of missing ones with the same paths.
fn merge_images(scene: &mut Scene) {
    /// Hashing a little of the middle spares reading all of every image.
    fn sample(image: &Image) -> (usize, Vec<u8>, Vec<String>) {
        match &image.data {
            Some(ImageData { bytes, .. }) => {
                let ends = bytes[bytes.len() / 2..].iter().take(256).chain(bytes.iter().rev().take(256));
                (bytes.len(), ends.copied().collect(), Vec::new())
            }
            None => (0, image.name.clone().into(), image.stored_paths.clone()),
        }
    }
    let contents = |image: &Image| image.data.as_ref().map(|data| Arc::clone(&data.bytes));
    let mut alike = HashMap::<_, Vec<ImageId>>::default();
    let mut new_ids = Vec::with_capacity(scene.images.len());
    for image in std::mem::take(&mut scene.images) {
        let candidates = alike.entry(sample(&image)).or_default();
        let same = candidates.iter().copied().find(|&id| contents(&scene[id]) == contents(&image));
        new_ids.push(same.unwrap_or_else(|| {
            candidates.push(ImageId::new(scene.images.len()));
            ImageId::push(&mut scene.images, image)
        }));
    }
    for texture in scene.materials.iter_mut().flat_map(|it| &mut it.maps).flat_map(|map| &mut map.layers) {
        texture.image = new_ids[texture.image.index()];
    }
}
