//! Why a file did not load, and what was repaired or left out of one that did.

use crate::Limit;
use std::fmt;
use std::path::PathBuf;

/// Why a model could not be read. Reads: `hero.mqo: line 212: the file ends after 64 of 90 vertices`.
#[derive(Debug)]
pub struct Error {
    /// The file, unless the model came from memory.
    pub file: Option<PathBuf>,
    /// Where in the file, if the fault has a place.
    pub place: Option<Place>,
    /// What is wrong.
    pub cause: Cause,
}

/// A position in a model file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// An offset into a binary file.
    Byte(u64),
    /// A line of a text file, counted from 1.
    Line(u64),
}

/// What is wrong with a model file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The file could not be opened or read.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The input is something else, which the text names: "an HTML page", "empty".
    #[error("not an FBX or Metasequoia model: it is {0}")]
    NotAModel(&'static str),
    /// The file stops early. The text says where: "inside the record Vertices".
    #[error("the file ends {0}")]
    Truncated(String),
    /// The file breaks its format's rules beyond repair.
    #[error("{0}")]
    Malformed(String),
    /// The file is a kind of model that cannot be read.
    #[error("{0}")]
    Unsupported(String),
    /// The file asks for more than [`Limits`](crate::Limits) allow.
    #[error("{needed} {} exceed the limit of {allowed}; raise it with --limit {}=N", limit.unit(), limit.name())]
    PastLimit {
        /// Which limit.
        limit: Limit,
        /// What the file asks for, or as much of it as had been counted.
        needed: u64,
        /// The limit's value.
        allowed: u64,
    },
    /// The [`Progress`](crate::Progress) callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

impl Cause {
    /// An error with this cause at `place`.
    pub fn at(self, place: Place) -> Error {
        Error { file: None, place: Some(place), cause: self }
    }
}

impl Error {
    /// The same error, naming `file`.
    pub fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: Some(file.into()), ..self }
    }
}

impl From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self { file: None, place: None, cause }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", file.display())?;
        }
        match self.place {
            Some(Place::Byte(offset)) => write!(f, "byte {offset:#x}: ")?,
            Some(Place::Line(line)) => write!(f, "line {line}: ")?,
            None => {}
        }
        self.cause.fmt(f)
    }
}

/// Something that was repaired, guessed or left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The class of fault, for programs.
    pub kind: WarningKind,
    /// The name of the node, mesh, material, image or clip. Empty when the whole file is meant.
    pub object: String,
    /// What happened, for people.
    pub message: String,
}

/// The classes of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum WarningKind {
    /// Damaged data was mended: a bad index, a number that is not finite, a cycle, a dangling reference.
    Repaired,
    /// The file uses a feature that is not evaluated.
    Unsupported,
    /// The result is close to what the authoring tool shows, but not the same.
    Approximated,
    /// Text did not decode in the encoding that was used.
    Encoding,
    /// An image or a companion file was not found.
    MissingFile,
    /// An image was found, but cannot be decoded.
    BadImage,
    /// The file is silent, and the likeliest reading was taken.
    Guessed,
    /// Part of a merged clip has no counterpart in the model.
    Unmatched,
}

impl WarningKind {
    /// A stable name for scripts, such as `missing-file`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Repaired => "repaired",
            Self::Unsupported => "unsupported",
            Self::Approximated => "approximated",
            Self::Encoding => "encoding",
            Self::MissingFile => "missing-file",
            Self::BadImage => "bad-image",
            Self::Guessed => "guessed",
            Self::Unmatched => "unmatched",
        }
    }
}

impl Warning {
    /// A warning about `object`.
    pub fn new(kind: WarningKind, object: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind, object: object.into(), message: message.into() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.object.is_empty() { f.write_str(&self.message) } else { write!(f, "{}: {}", self.object, self.message) }
    }
}
