//! Images that are decoded or computed only when their pixels are needed.
//!
//! Nothing here uses the thread pool: a thread that waits for pool work takes on other work meanwhile, which could
//! ask for the very picture that the thread is making.

use super::alpha::Coverage;
use super::compose::{Layer, Scalar};
use super::{SurfaceMap, compose, relief};
use crate::{Bitmap, DecodeError, Format, Header, decode};
use kugutsu_core::scene::{Image, ImageId};
use kugutsu_core::{Limits, Warning, WarningKind};
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// One of a scene's images, or an image made from some of them.
#[derive(Debug)]
pub struct Picture {
    id: usize,
    name: String,
    origin: Origin,
    bitmap: OnceLock<Option<Bitmap>>,
    coverage: OnceLock<Coverage>,
    is_normal_map: OnceLock<bool>,
}

#[derive(Debug)]
enum Origin {
    Image(Source),
    Derived(Recipe),
}

struct Source {
    file_name: String,
    bytes: Option<Arc<Vec<u8>>>,
    limits: Limits,
    header: OnceLock<Option<Header>>,
    fault: OnceLock<DecodeError>,
}

impl Source {
    fn read<T>(&self, read: fn(&[u8], &Limits) -> Result<T, DecodeError>) -> Option<T> {
        read(self.bytes.as_ref()?, &self.limits).map_err(|fault| self.fault.set(fault)).ok()
    }

    fn header(&self) -> Option<Header> {
        *self.header.get_or_init(|| self.read(Header::read))
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Source").field("header", &self.header).field("fault", &self.fault).finish_non_exhaustive()
    }
}

/// How a picture is made from others. `frame` is the map whose place on the surface the result takes.
#[derive(Debug)]
pub(super) enum Recipe {
    /// Layers, bottom first.
    Layers { frame: SurfaceMap, layers: Vec<Layer> },
    /// The colour of one map or white, with any of its four channels replaced.
    Channels { frame: SurfaceMap, color: Option<SurfaceMap>, channels: Box<[Option<Scalar>; 4]>, suffix: &'static str },
    /// The normals of a height map.
    Normals { height: Scalar },
}

impl Recipe {
    /// Equal for recipes that make the same pixels.
    pub fn key(&self) -> Vec<u32> {
        let place = |frame: &SurfaceMap, map: &SurfaceMap| {
            let numbers = compose::relative(frame, map).to_cols_array().map(f32::to_bits);
            numbers.into_iter().chain([map.picture.id as u32, map.wrap[0] as u32, map.wrap[1] as u32])
        };
        let scalar = |frame, it: &Scalar| place(frame, &it.map).chain([it.channel as u32, it.inverted.into()]);
        match self {
            Self::Layers { frame, layers } => {
                let layer = |it: &Layer| place(frame, &it.map).chain([it.blend as u32, it.alpha.to_bits()]);
                [0].into_iter().chain(layers.iter().flat_map(layer)).collect()
            }
            Self::Channels { frame, color, channels, .. } => {
                let mut key = vec![1, color.is_some().into()];
                key.extend(channels.iter().map(|it| u32::from(it.is_some())));
                key.extend(color.iter().flat_map(|it| place(frame, it)));
                key.extend(channels.iter().flatten().flat_map(|it| scalar(frame, it)));
                key
            }
            Self::Normals { height } => [2].into_iter().chain(scalar(&height.map, height)).collect(),
        }
    }

    fn name(&self) -> String {
        let (first, suffix) = match self {
            Self::Layers { layers, .. } => (&layers[0].map, "layered"),
            Self::Channels { frame, color, channels, suffix } => {
                let mut inputs = color.iter().chain(channels.iter().flatten().map(|it| &it.map));
                (inputs.next().unwrap_or(frame), *suffix)
            }
            Self::Normals { height } => (&height.map, "normal"),
        };
        format!("{}_{suffix}", first.picture.name)
    }

    fn make(&self) -> Option<Bitmap> {
        match self {
            Self::Layers { frame, layers } => compose::layers(frame, layers),
            Self::Channels { frame, color, channels, .. } => compose::channels(frame, color.as_ref(), channels),
            Self::Normals { height } => relief::normals(height),
        }
    }
}

impl Picture {
    fn new(id: usize, name: String, origin: Origin) -> Self {
        let (bitmap, coverage, is_normal_map) = Default::default();
        Self { id, name, origin, bitmap, coverage, is_normal_map }
    }

    pub(super) fn of_image(id: ImageId, image: &Image, limits: Limits) -> Self {
        let bytes = image.data.as_ref().map(|data| Arc::clone(&data.bytes));
        let source =
            Source { file_name: image.name.clone(), bytes, limits, header: OnceLock::new(), fault: OnceLock::new() };
        let stem = image.name.rsplit_once('.').map_or(&*image.name, |(stem, _)| stem);
        Self::new(id.index(), stem.to_owned(), Origin::Image(source))
    }

    pub(super) fn of_recipe(id: usize, recipe: Recipe) -> Self {
        Self::new(id, recipe.name(), Origin::Derived(recipe))
    }

    /// Tells it from the other pictures of its [`Surfaces`](super::Surfaces): a key for a cache of textures.
    ///
    /// The numbers of computed pictures follow the order of asking, so do not sort by them.
    pub fn id(&self) -> usize {
        self.id
    }

    /// The name of the file that it comes from, without an extension. A computed picture adds a suffix. Not unique.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The scene's image, if this is that image untouched.
    pub fn source(&self) -> Option<ImageId> {
        matches!(self.origin, Origin::Image(_)).then(|| ImageId::new(self.id))
    }

    /// The header of the file, if this is an untouched image and has a readable one.
    pub fn header(&self) -> Option<Header> {
        match &self.origin {
            Origin::Image(source) => source.header(),
            Origin::Derived(_) => None,
        }
    }

    /// The pixels, which the first call decodes or computes. `None` if an image turns out to be damaged.
    pub fn pixels(&self) -> Option<&Bitmap> {
        self.bitmap.get_or_init(|| self.make()).as_ref()
    }

    /// The picture as a PNG or JPEG file: the source's own bytes if it is one of those, or else a new PNG.
    pub fn to_png_or_jpeg(&self) -> Option<(Format, Cow<'_, [u8]>)> {
        match (&self.origin, self.header()) {
            (Origin::Image(source), Some(Header { format: format @ (Format::Png | Format::Jpeg), .. })) => {
                source.bytes.as_ref().filter(|_| source.fault.get().is_none()).map(|it| (format, it[..].into()))
            }
            _ => Some((Format::Png, self.pixels()?.to_png().into())),
        }
    }

    fn make(&self) -> Option<Bitmap> {
        match &self.origin {
            Origin::Image(source) => source.read(decode),
            Origin::Derived(recipe) => recipe.make(),
        }
    }

    /// Decodes the pixels without keeping them.
    pub(super) fn check(&self) {
        if self.bitmap.get().is_none() {
            self.make();
        }
    }

    pub(super) fn warning(&self) -> Option<Warning> {
        let Origin::Image(source) = &self.origin else { return None };
        source.fault.get().map(|fault| Warning::new(WarningKind::BadImage, &source.file_name, fault.to_string()))
    }

    pub(super) fn coverage(&self) -> Coverage {
        *self.coverage.get_or_init(|| match self.header() {
            Some(Header { has_alpha: false, .. }) => Coverage::Full,
            _ => self.pixels().map_or(Coverage::Full, Coverage::of),
        })
    }

    pub(super) fn is_normal_map(&self) -> bool {
        *self.is_normal_map.get_or_init(|| self.pixels().is_some_and(relief::is_normal_map))
    }
}
