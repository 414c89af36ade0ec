//! The one error type. It is plain data, so it crosses from a worker to the page unchanged.

use serde::{Deserialize, Serialize};

/// A result whose error is loaderlab's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, in words that name the cause and the way out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// Values of the `labels` setting that would settle it.
    #[serde(default)]
    choices: Vec<String>,
}

/// The part of a run that an [`Error`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A setting is unknown, out of range, or more than this machine can do.
    Settings,
    /// A data set, weights or report cannot be read or written.
    File,
    /// The GPU is missing, lost or out of memory.
    Device,
    /// A worker failed, died or took too long.
    Worker,
    /// The loss is no longer a number.
    Diverged,
}

impl Error {
    /// The part of the run that failed.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

// These are for loaderlab's own crates, and no part of its API.
#[doc(hidden)]
impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), choices: Vec::new() }
    }

    pub fn settings(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Settings, message)
    }

    pub fn file(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::File, message)
    }

    pub fn device(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Device, message)
    }

    pub fn worker(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Worker, message)
    }

    /// Puts `subject` (a file, a worker) in front of the message.
    pub fn within(self, subject: impl std::fmt::Display) -> Self {
        Self { message: t!(error_within, subject = subject.to_string(), error = self), ..self }
    }

    pub fn offering(self, choices: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { choices: choices.into_iter().take(8).map(|choice| choice.to_string()).collect(), ..self }
    }

    pub fn choices(&self) -> &[String] {
        &self.choices
    }
}

impl crate::messages::Argument for Error {
    fn value(&self) -> fluent_bundle::FluentValue<'_> {
        self.message.as_str().into()
    }
}
