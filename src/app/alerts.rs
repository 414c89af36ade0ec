//! What went wrong, until the user moves on. A failure carries the request, so that it can be made again.

use super::queue::Errand;
use super::run::RunId;
use crate::data::Source;
use crate::error::{Error, ErrorKind};

#[derive(Default)]
pub struct Alerts {
    /// Requests that were refused before they reached the lab, and so changed nothing.
    pub(super) refusals: Vec<String>,
    failure: Option<Failure>,
    /// Something could not be stored. That stays so whatever the user does next, so only Dismiss takes it away.
    pub(super) has_storage_failed: bool,
}

pub struct Failure {
    pub error: Error,
    /// The errand that failed, and those that it called off. Empty once the settings have moved on.
    errands: Vec<Errand>,
    /// No run can be had as things are, or one has ended by it.
    pub is_fatal: bool,
    /// The run that it ended.
    pub run: Option<RunId>,
}

impl Failure {
    pub(super) fn new(error: Error, errands: Vec<Errand>, run: Option<RunId>) -> Self {
        let is_fatal =
            errands.is_empty() || errands.iter().any(|errand| errand.trains() || errand.finds_hardware());
        Self { error, errands, is_fatal, run }
    }

    /// The data that did not open.
    pub fn source(&self) -> Option<&Source> {
        self.errands.first()?.opens()
    }

    /// Whether the same request could go better. One with wrong settings or a wrong file could not.
    pub fn can_retry(&self) -> bool {
        match self.source() {
            Some(source) => !matches!(source, Source::Files(_)),
            None => {
                !self.errands.is_empty() && matches!(self.error.kind(), ErrorKind::Device | ErrorKind::Worker)
            }
        }
    }
}

impl Alerts {
    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.refusals.iter().cloned().chain(self.failure.iter().map(|failure| failure.error.to_string()))
    }

    pub fn failure(&self) -> Option<&Failure> {
        self.failure.as_ref()
    }

    pub(super) fn refuse(&mut self, reasons: Vec<String>) {
        self.refusals = reasons;
    }

    pub(super) fn fail(&mut self, failure: Failure) {
        self.failure = Some(failure);
    }

    pub(super) fn clear(&mut self) {
        *self = Self { has_storage_failed: self.has_storage_failed, ..Self::default() };
    }

    pub(super) fn dismiss_notices(&mut self) {
        self.refusals.clear();
        self.has_storage_failed = false;
    }

    /// A failed run's error stays, as it says what to change. Its request is no longer what the form asks for.
    pub(super) fn settings_changed(&mut self) {
        self.refusals.clear();
        self.failure = self.failure.take().filter(|failure| failure.run.is_some());
        if let Some(failure) = &mut self.failure {
            failure.errands.clear();
        }
    }

    pub(super) fn take_retry(&mut self) -> Vec<Errand> {
        self.failure.take_if(|failure| failure.can_retry()).map(|failure| failure.errands).unwrap_or_default()
    }
}
