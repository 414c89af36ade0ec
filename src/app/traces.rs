//! The user's own job: the trace that is open, the one before it, and the one that is being read.

use std::collections::VecDeque;

use super::charted::{Charted, Focus, StepIndex};
use crate::config::Config;
use crate::diagnosis::{Evidence, Knobs, Predictor, Step};
use crate::error::Result;
use crate::trace::{JobRun, Opened, Request, are_ranks};

#[derive(Default)]
pub struct Traces {
    /// Whether this is the mode that the user is in.
    pub(super) is_shown: bool,
    pub open: Option<OpenTrace>,
    /// What was open before, to compare with.
    pub before: Option<OpenTrace>,
    /// Whether the user has asked to compare the two though they seem to be of different jobs.
    pub compares_anyway: bool,
    /// What is being done, and the share that is done.
    pub reading: Option<(String, Option<f64>)>,
    /// Counts the requests, so that the reply to one that was given up is known as such.
    pub(super) requests: u32,
    /// Whether the latest request was for [`Request::Ranks`].
    pub(super) is_joining: bool,
}

pub struct OpenTrace {
    pub opened: Opened,
    /// The index of the run on show.
    pub shown: usize,
    steps: VecDeque<Step>,
    index: StepIndex,
    pub(super) focus: Focus,
    /// For a recording, the settings that are being tried, and what predicts their effect.
    pub what_if: Option<(Knobs, Predictor)>,
}

impl Traces {
    pub(super) fn take(&mut self, opened: Opened) {
        let shown = opened.first_to_show();
        let is_joined = std::mem::take(&mut self.is_joining);
        let earlier = self.open.replace(OpenTrace::showing(opened, shown));
        (self.before, self.compares_anyway) = (if is_joined { None } else { earlier }, false);
    }

    /// The request that makes one job of the open trace and the one before, if they are ranks of one.
    pub(super) fn to_join(&self) -> Option<Request> {
        let (open, before) = (&self.open.as_ref()?.opened, &self.before.as_ref()?.opened);
        are_ranks(open.runs.iter().chain(&before.runs))
            .then(|| Request::Ranks(vec![before.json.clone(), open.json.clone()]))
    }

    pub(super) fn show_run(&mut self, index: usize) {
        self.open = self.open.take().map(|open| OpenTrace::showing(open.opened, index));
    }

    /// The run to set the one on show against, with its name: another of the same files, or else the last trace's.
    pub fn baseline(&self) -> Option<(&str, &JobRun)> {
        let open = self.open.as_ref()?;
        let (of, index) = match &self.before {
            _ if open.opened.straggler.is_none() && open.shown > 0 => (open, 0),
            before => (before.as_ref()?, before.as_ref()?.shown),
        };
        Some((&of.opened.names[index], &of.opened.runs[index]))
    }
}

impl OpenTrace {
    fn showing(opened: Opened, index: usize) -> Self {
        let shown = index.min(opened.runs.len() - 1);
        let run = &opened.runs[shown];
        let mut index = StepIndex::new(run.facts.trainers);
        for step in &run.steps {
            index.push(step);
        }
        let evidence = if run.summary.advised.is_some() { Evidence::of(&run.recording()) } else { None };
        let what_if = run.knobs().zip(evidence.and_then(|it| it.predictor));
        Self { shown, steps: run.steps.clone().into(), index, focus: Focus::default(), what_if, opened }
    }

    pub fn run(&self) -> &JobRun {
        &self.opened.runs[self.shown]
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
        &self.opened.briefs[self.shown]
    }

    pub fn name(&self) -> &str {
        &self.opened.names[self.shown]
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
        if let Some((knobs, _)) = &mut self.what_if {
            let mut config = Config::default().with_knobs(*knobs);
            *knobs = config.set(name, text).map(|()| config.knobs())?;
        }
        Ok(())
    }
}
