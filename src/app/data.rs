//! The data that the next run trains on, and the question to ask before another site is contacted for it.

use super::queue::Errand;
use crate::data::{Overview, Source};
use crate::platform;

pub struct Data {
    source: Source,
    /// `None` until the lab has opened `source`.
    overview: Option<Overview>,
    /// Counts the data sets that have been chosen, as picked files have no setting to tell them apart by.
    generation: u32,
    /// The source whose site the user has agreed to contact.
    allowed: Option<Source>,
    /// Set while the question is open, with the errand that waits for the answer.
    question: Option<Option<Errand>>,
    /// The user's choice, while a lesson's own data stands in for it.
    set_aside: Option<Source>,
    /// The name of the files that the user picked, which no address can hold.
    picked: Option<String>,
    /// They were picked before a reload, and must be picked again.
    is_missing: bool,
    /// The size of the stored download.
    pub download_bytes: Option<u64>,
}

impl Data {
    pub(super) fn new(source: Source) -> Self {
        Self {
            source,
            overview: None,
            generation: 0,
            allowed: None,
            question: None,
            set_aside: None,
            picked: None,
            is_missing: false,
            download_bytes: None,
        }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn overview(&self) -> Option<&Overview> {
        self.overview.as_ref()
    }

    pub fn generation(&self) -> u32 {
        if self.is_missing { u32::MAX } else { self.generation }
    }

    /// Whether this is the generation of the data that is open, or that is being asked for again.
    pub(super) fn is_or_was(&self, generation: u32) -> bool {
        generation == if self.is_missing { 0 } else { self.generation }
    }

    /// The name of the files to ask for, unless a lesson's own data stands in.
    pub fn missing(&self) -> Option<&str> {
        if self.is_missing && self.set_aside.is_none() { self.picked.as_deref() } else { None }
    }

    pub(super) fn picked(&self) -> Option<&String> {
        self.picked.as_ref()
    }

    pub(super) fn miss(&mut self, picked: String) {
        self.picked = Some(picked);
        self.is_missing = true;
    }

    /// Notes the user's choice, and says whether it brings back what was missing.
    pub(super) fn was_chosen(&mut self, source: &Source) -> bool {
        let picked = match source {
            Source::Files(entries) => {
                entries.first().and_then(|it| it.path.split('/').next()).map(String::from)
            }
            _ => None,
        };
        let is_back = self.is_missing && picked == self.picked;
        if is_back {
            // What was measured on it before the reload still holds.
            self.source = source.clone();
            self.generation = 0;
        } else if self.is_missing {
            self.generation += 1;
        }
        self.picked = picked;
        self.is_missing = false;
        is_back
    }

    pub fn classes(&self) -> Option<usize> {
        if self.missing().is_some() {
            return None;
        }
        self.overview.as_ref().map(|overview| overview.classes.len()).or(self.source.known_classes())
    }

    /// The site that the user is being asked about.
    pub fn site_in_question(&self) -> Option<String> {
        self.question.as_ref().and(self.foreign_site())
    }

    pub(super) fn choose(&mut self, source: Source) {
        self.generation += u32::from(source != self.source);
        (self.source, self.overview, self.question) = (source, None, None);
    }

    pub(super) fn lend(&mut self, source: Source) {
        self.set_aside.get_or_insert(self.source.clone());
        self.choose(source);
    }

    /// Undoes `lend`, and says whether there was anything to undo.
    pub(super) fn take_back(&mut self) -> bool {
        self.set_aside.take().map(|source| self.choose(source)).is_some()
    }

    pub(super) fn opened(&mut self, source: Source, overview: Overview) {
        self.choose(source.clone());
        (self.overview, self.allowed) = (Some(overview), Some(source));
    }

    /// The lab no longer holds it.
    pub(super) fn closed(&mut self) {
        self.overview = None;
    }

    pub(super) fn needs_consent(&self) -> bool {
        self.foreign_site().is_some() && self.allowed.as_ref() != Some(&self.source)
    }

    pub(super) fn ask(&mut self, waiting: Option<Errand>) {
        self.question = Some(waiting);
    }

    pub(super) fn withdraw_question(&mut self) {
        self.question = None;
    }

    /// Returns the errand that waited for this.
    pub(super) fn allow(&mut self) -> Option<Errand> {
        self.allowed = Some(self.source.clone());
        self.question.take().flatten()
    }

    fn foreign_site(&self) -> Option<String> {
        platform::foreign_site(self.source.address()?)
    }
}
