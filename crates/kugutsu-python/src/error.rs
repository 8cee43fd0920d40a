//! The library's errors as exceptions.

use kugutsu::edit::EditError;
use kugutsu::export::ExportError;
use kugutsu::render::RenderError;
use kugutsu::{Cause, SaveError};
use pyo3::create_exception;
use pyo3::exceptions::{PyFileExistsError, PyLookupError, PyValueError};
use pyo3::prelude::*;
use std::io;

create_exception!(kugutsu, ModelError, PyValueError, "The input is not a model, or is damaged beyond repair.");
create_exception!(kugutsu, LimitError, ModelError, "The input asks for more than the limits allow.");

/// An error that Python can raise.
pub trait Raise {
    fn raise(self) -> PyErr;
}

impl Raise for kugutsu::Error {
    fn raise(self) -> PyErr {
        let message = self.to_string();
        match self.cause {
            Cause::Io(error) => io::Error::new(error.kind(), message).into(),
            Cause::PastLimit { .. } => LimitError::new_err(message),
            _ => ModelError::new_err(message),
        }
    }
}

impl Raise for Cause {
    fn raise(self) -> PyErr {
        kugutsu::Error::from(self).raise()
    }
}

impl Raise for EditError {
    fn raise(self) -> PyErr {
        match self {
            Self::UnknownClip { .. } => PyLookupError::new_err(self.to_string()),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Raise for RenderError {
    fn raise(self) -> PyErr {
        match self {
            Self::Refused(cause) => cause.raise(),
            Self::Io(error) => error.into(),
            _ => PyValueError::new_err(self.to_string()),
        }
    }
}

impl Raise for SaveError {
    fn raise(self) -> PyErr {
        let message = self.to_string();
        match self {
            Self::Io { cause, .. } => io::Error::new(cause.kind(), message).into(),
            Self::Protected { .. } => PyFileExistsError::new_err(message),
            Self::Export(ExportError::PastLimit(cause)) => cause.raise(),
            _ => PyValueError::new_err(message),
        }
    }
}
