//! What a caller can tell a reader.

use crate::Cause;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

/// Options that the format readers share. The defaults suit nearly every file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The encoding of names and paths, in place of the file's or the format's.
    pub encoding: Option<&'static encoding_rs::Encoding>,
    /// Metres per unit of the file, in place of what it declares (FBX) or of centimetres (MQO).
    pub source_unit: Option<f64>,
    /// Leave out what Metasequoia generates (mirror, lathe, subdivision), and give the mesh that the artist edits.
    pub control_mesh: bool,
    /// How much a file may ask for.
    pub limits: Limits,
    /// Told how far the import has come, and can cancel it.
    pub progress: Progress,
}

/// One of the [`Limits`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Levels of nested records, blocks or XML elements.
    Depth,
    /// Bytes of one compressed array or archive entry, once inflated.
    Inflated,
    /// Pixels of one texture image.
    ImagePixels,
    /// Polygon corners that subdivision, lathes, mirrors and tessellation may generate.
    Generated,
    /// Animation keys baked from one file.
    Keys,
    /// Pixels of one rendered picture.
    PicturePixels,
}

impl Limit {
    /// Every limit.
    pub const ALL: [Self; 6] =
        [Self::Depth, Self::Inflated, Self::ImagePixels, Self::Generated, Self::Keys, Self::PicturePixels];

    fn facts(self) -> (&'static str, &'static str, u64) {
        match self {
            Self::Depth => ("depth", "levels of nesting", 128),
            Self::Inflated => ("inflated", "inflated bytes", 1 << 32),
            Self::ImagePixels => ("image-pixels", "pixels in an image", 1 << 28),
            Self::Generated => ("generated", "generated polygon corners", 1 << 28),
            Self::Keys => ("keys", "animation keys", 1 << 28),
            Self::PicturePixels => ("picture-pixels", "pixels in the picture", 1 << 28),
        }
    }

    /// The name that `--limit NAME=N` takes.
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// What is counted, in words.
    pub fn unit(self) -> &'static str {
        self.facts().1
    }
}

/// Bounds on what a small file can make us compute or allocate. The defaults are far above real models.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits([u64; Limit::ALL.len()]);

impl Default for Limits {
    fn default() -> Self {
        Self(Limit::ALL.map(|limit| limit.facts().2))
    }
}

impl Limits {
    /// The value of `limit`.
    pub fn get(&self, limit: Limit) -> u64 {
        self.0[limit as usize]
    }

    /// These limits, with `limit` set to `value`.
    #[must_use]
    pub fn with(mut self, limit: Limit, value: u64) -> Self {
        self.0[limit as usize] = value;
        self
    }

    /// Refuses `needed` if it is past `limit`.
    pub fn check(&self, limit: Limit, needed: u64) -> Result<(), Cause> {
        let allowed = self.get(limit);
        if needed <= allowed { Ok(()) } else { Err(Cause::PastLimit { limit, needed, allowed }) }
    }
}

/// A callback for long imports. The default does nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(f32) -> ControlFlow<()> + Send + Sync>>);

impl Progress {
    /// `report` gets the share of the work that is done, from 0 to 1, on any thread. `Break` cancels the import.
    pub fn new(report: impl Fn(f32) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(report)))
    }

    /// Reports `done`, and fails with [`Cause::Cancelled`] if the callback asks to stop.
    pub fn report(&self, done: f32) -> Result<(), Cause> {
        match &self.0 {
            Some(report) if report(done).is_break() => Err(Cause::Cancelled),
            _ => Ok(()),
        }
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
