//! The user's own job: the trace that is open, the one before it, and the one that is being read.

use std::collections::VecDeque;

use super::charted::{Charted, Focus, StepIndex};
use crate::config::Config;
use crate::diagnosis::{Evidence, Knobs, Predictor, Step};
use crate::error::Result;
use crate::trace::{Choices, JobRun, Opened, Request, are_ranks};

#[derive(Default)]
pub struct Traces {
    /// Whether this is the mode that the user is in.
    pub(super) is_shown: bool,
    pub open: Option<OpenTrace>,
    /// What was open before, to compare with.
    pub before: Option<OpenTrace>,
    /// What was open before a reload, until the reader has opened it again.
    pub(super) unread: Option<(Vec<u8>, Choices)>,
    /// Counts the changes to which traces are open.
    pub(super) revision: u32,
    pub reading: Option<Reading>,
    /// Counts the requests, so that the reply to one that was given up is known as such.
    pub(super) requests: u32,
}

pub struct Reading {
    pub doing: String,
    pub share_done: Option<f64>,
    pub(super) purpose: ReadingFor,
}

pub(super) enum ReadingFor {
    TheUser,
    /// The open trace and the one before, as ranks of one job.
    Joining,
    /// The unread traces, and after them what the user has asked for.
    BringingBack(Option<Request>),
}

pub struct OpenTrace {
    /// Its choices are kept up to date.
    pub opened: Opened,
    steps: VecDeque<Step>,
    index: StepIndex,
    pub(super) focus: Focus,
    /// For a recording.
    predictor: Option<Predictor>,
}

impl Traces {
    /// What was open becomes the one before, unless the new one brings its own.
    pub(super) fn take(&mut self, mut opened: Opened) {
        let own_before = opened.before.take().map(|before| OpenTrace::of(*before));
        let earlier = self.open.replace(OpenTrace::of(opened));
        self.before = own_before.or(earlier);
        self.unread = None;
        self.revision += 1;
    }

    pub(super) fn swap(&mut self) {
        if let (Some(open), Some(before)) = (&mut self.open, &mut self.before) {
            before.opened.choices.compares_anyway = open.opened.choices.compares_anyway;
            std::mem::swap(open, before);
            self.revision += 1;
        }
    }

    pub(super) fn forget_before(&mut self) {
        self.before = None;
        self.revision += 1;
    }

    /// The open trace's file, with the one before.
    pub(super) fn file(&self, has_names: bool) -> Option<Vec<u8>> {
        Some(self.open.as_ref()?.opened.file(self.before.as_ref().map(|it| &it.opened), has_names))
    }

    /// The request that makes one job of the open trace and the one before, if they are ranks of one.
    pub(super) fn to_join(&self) -> Option<Request> {
        let (open, before) = (&self.open.as_ref()?.opened, &self.before.as_ref()?.opened);
        are_ranks(open.runs.iter().chain(&before.runs))
            .then(|| Request::Ranks(vec![before.json.clone(), open.json.clone()]))
    }

    /// By the name that the menu has for it.
    pub(super) fn show_run(&mut self, name: &str) {
        let Some(open) = &self.open else { return };
        let index = open.run_names().iter().position(|it| it == name);
        if index.is_some()
            && let Some(OpenTrace { mut opened, .. }) = self.open.take()
        {
            opened.choices.run = index;
            self.open = Some(OpenTrace::of(opened));
        }
    }

    /// The run to set the one on show against, with its name: another of the same files, or else the last trace's.
    pub fn baseline(&self) -> Option<(&str, &JobRun)> {
        let open = self.open.as_ref()?;
        if open.opened.straggler.is_none() && open.shown() > 0 {
            return Some((&open.opened.names[0], &open.opened.runs[0]));
        }
        self.before.as_ref().map(|before| (before.name(), before.run()))
    }
}

impl OpenTrace {
    fn of(mut opened: Opened) -> Self {
        // The file may have been edited.
        opened.choices.what_if.take_if(|knobs| Config::default().with_knobs(*knobs).check().is_err());
        let run = &opened.runs[opened.first_to_show()];
        let mut index = StepIndex::new(run.facts.trainers);
        for step in &run.steps {
            index.push(step);
        }
        let mut evidence = if run.summary.advised.is_some() { Evidence::of(&run.recording()) } else { None };
        if let Some(evidence) = &mut evidence {
            evidence.take_in_trials(run.summary.trials.clone());
        }
        let predictor = evidence.and_then(|it| it.predictor);
        Self { steps: run.steps.clone().into(), index, focus: Focus::default(), predictor, opened }
    }

    /// The index of the run on show.
    pub fn shown(&self) -> usize {
        self.opened.first_to_show()
    }

    pub fn run(&self) -> &JobRun {
        &self.opened.runs[self.shown()]
    }

    /// For a recording, the settings that are being tried, and what predicts their effect.
    pub fn what_if(&self) -> Option<(Knobs, &Predictor)> {
        Some((self.opened.choices.what_if.or(self.run().knobs())?, self.predictor.as_ref()?))
    }

    /// One for each run, and all different.
    pub fn run_names(&self) -> Vec<String> {
        let names = (1..).zip(&self.opened.names);
        names
            .map(
                |(number, name)| {
                    if self.opened.straggler.is_some() { name.clone() } else { format!("{number}. {name}") }
                },
            )
            .collect()
    }

    pub fn brief(&self) -> &str {
        &self.opened.briefs[self.shown()]
    }

    pub fn name(&self) -> &str {
        &self.opened.names[self.shown()]
    }

    pub fn charted(&self) -> Charted<'_> {
        let (run, knobs) = (self.run(), self.run().knobs());
        Charted {
            index: &self.index,
            steps: &self.steps,
            focus: self.focus,
            changes: &[],
            device: run.device.kind,
            workers: knobs.map_or(0, |it| it.num_workers),
            prefetch_factor: knobs.map_or(2, |it| it.prefetch_factor),
            ran_dry: false,
            has_simulated_costs: false,
            job: Some(run),
        }
    }

    pub(super) fn turn_knob(&mut self, name: &str, text: &str) -> Result<()> {
        if let Some((knobs, _)) = self.what_if() {
            let mut config = Config::default().with_knobs(knobs);
            config.set(name, text)?;
            self.opened.choices.what_if = Some(config.knobs());
        }
        Ok(())
    }
}
