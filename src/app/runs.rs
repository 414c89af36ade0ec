//! The runs that are held whole, and the one that is selected. A run gives way only to later ones of its
//! own origin, so opening a file or taking a lesson never costs the playground its weights.

use std::mem::discriminant;

use super::run::{Origin, Run, RunId};
use crate::report::{Report, Setup};

/// Of the playground's runs, and of files. A study has its own copy of each report, so one of its runs is enough.
pub const MOST_OF_AN_ORIGIN: usize = 3;

#[derive(Default)]
pub struct Runs {
    /// The oldest first.
    runs: Vec<Run>,
    selected: Option<RunId>,
    /// A lesson's first run, which stays beside its later ones.
    pinned: Option<RunId>,
    made: u64,
}

impl Runs {
    pub fn all(&self) -> &[Run] {
        &self.runs
    }

    pub fn get(&self, id: RunId) -> Option<&Run> {
        self.runs.iter().find(|run| run.id == id)
    }

    pub fn selected(&self) -> Option<&Run> {
        self.get(self.selected?)
    }

    pub fn pinned(&self) -> Option<&Run> {
        self.get(self.pinned?)
    }

    /// The latest that is no part of a study.
    pub fn latest_own(&self) -> Option<&Run> {
        self.runs.iter().rfind(|run| matches!(run.origin, Origin::Playground | Origin::File(_)))
    }

    pub(super) fn get_mut(&mut self, id: RunId) -> Option<&mut Run> {
        self.runs.iter_mut().find(|run| run.id == id)
    }

    pub(super) fn selected_mut(&mut self) -> Option<&mut Run> {
        self.get_mut(self.selected?)
    }

    pub(super) fn select(&mut self, id: Option<RunId>) {
        self.selected = id;
    }

    pub(super) fn pin(&mut self, id: RunId) {
        let before = self.pinned.replace(id).filter(|&before| before != id);
        self.runs.retain(|run| Some(run.id) != before);
    }

    pub(super) fn forget_those_of_lessons(&mut self) {
        self.runs.retain(|run| run.origin != Origin::Lesson);
    }

    pub(super) fn begin(&mut self, origin: Origin, setup: &Setup) -> &mut Run {
        self.add(Run::begin(RunId(self.made), origin, setup))
    }

    pub(super) fn open(&mut self, origin: Origin, report: Report) -> &mut Run {
        self.add(Run::from_report(RunId(self.made), origin, report))
    }

    fn add(&mut self, run: Run) -> &mut Run {
        let most = if matches!(run.origin, Origin::Sweep | Origin::Lesson) { 1 } else { MOST_OF_AN_ORIGIN };
        let pinned = self.pinned;
        let is_alike = |other: &Run| {
            discriminant(&other.origin) == discriminant(&run.origin) && Some(other.id) != pinned
        };
        if self.runs.iter().filter(|other| is_alike(other)).count() == most
            && let Some(oldest) = self.runs.iter().position(is_alike)
        {
            self.runs.remove(oldest);
        }
        self.made += 1;
        self.runs.push_mut(run)
    }
}
