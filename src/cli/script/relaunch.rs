//! Measures each of some settings in a launch of its own, for a script whose loader cannot be swapped as it runs.

use serde_json::json;

use super::Script;
use super::plans::Aim;
use crate::cli::print;
use crate::diagnosis::Knobs;
use crate::error::Error;
use crate::study::search::{Tried, Tunable};
use crate::text::fixed;
use crate::trace::{JobRun, Opened};
use crate::train::Halt;

/// Two runs of one script may differ by this factor before the machine counts as unsteady.
const STEADY: f64 = 1.25;

pub struct Relaunches<'a> {
    pub script: &'a Script,
    /// Each with its ranks. The first is the script as it is.
    pub runs: Vec<(Knobs, Opened)>,
}

/// Ranks go at the pace of the slowest.
pub fn leading(opened: &Opened) -> &JobRun {
    &opened.runs[opened.straggler.as_ref().map_or(0, |straggler| straggler.index)]
}

impl Tunable for Relaunches<'_> {
    async fn measure(&mut self, knobs: Knobs) -> Result<(), Halt> {
        let loader = &leading(&self.runs[0].1).loader;
        let line = knobs.as_arguments();
        print::to_stderr(&t!(record_next_run, number = self.runs.len() + 1, loader = line));
        let options = json!({"loader": loader.key, "override": knobs, "no_trials": true});
        match self.script.measure(options, Aim::Check).await? {
            Some(opened) if leading(&opened).knobs().map(Knobs::effective) == Some(knobs.effective()) => {
                self.runs.push((knobs, opened));
                Ok(())
            }
            _ => Err(Error::worker(t!(record_override_failed, loader = line)).into()),
        }
    }

    fn tried(&self) -> Vec<Tried<'_>> {
        let mut tried = Vec::new();
        for (knobs, opened) in &self.runs {
            let summary = &leading(opened).summary;
            tried.push(Tried {
                knobs: *knobs,
                summary,
                images_per_s: summary.images_per_s,
                advised: summary.advised,
            });
        }
        tried
    }
}

impl Relaunches<'_> {
    /// Runs are compared one after another, which is fair only on a machine that keeps its speed. Says so if it has not.
    pub async fn check_the_machine(&self) -> Result<Option<String>, Halt> {
        if self.runs.len() < 2 {
            return Ok(None);
        }
        print::to_stderr(&t!(record_checking));
        let again = self.script.measure(json!({"no_trials": true}), Aim::Check).await?;
        let speed = |opened: &Opened| leading(opened).summary.images_per_s;
        let (first, last) = (speed(&self.runs[0].1), again.as_ref().map_or(0.0, speed));
        let is_steady = first.max(last) <= STEADY * first.min(last);
        Ok((!is_steady).then(|| t!(record_unsteady, first = fixed(first, 0), last = fixed(last, 0))))
    }
}
