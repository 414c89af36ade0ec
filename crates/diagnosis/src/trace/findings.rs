//! A run's advice in the parts that the terminal, the page and the window all show, so that they cannot disagree.

use super::run::{Cause, IdleCause, JobRun, Remedy};
use crate::text::{duration, fixed};

/// A cause that is worth a change.
pub struct Finding<'a> {
    pub idle: &'a IdleCause,
    pub remedy: &'a Remedy,
    /// `None` where the remedy has a prediction or a measurement of its own.
    pub best_case: Option<String>,
}

impl Finding<'_> {
    pub fn title(&self) -> String {
        t!(finding_title, cause = self.idle.cause.label(), time = duration(self.idle.ms))
    }

    /// Each with its time, the largest first.
    pub fn places(&self) -> Vec<String> {
        self.idle.places.iter().map(|place| format!("{}: {}", place.label(), duration(place.ms))).collect()
    }
}

impl JobRun {
    /// The largest first.
    pub fn findings(&self) -> Vec<Finding<'_>> {
        let mut findings = Vec::new();
        for idle in &self.summary.idle_causes {
            let Some(remedy) = &idle.remedy else { continue };
            let has_own_gain = idle.cause == Cause::Loader && self.summary.advised.is_some();
            let best_case =
                (!has_own_gain).then(|| t!(advice_best_case, gain = fixed(idle.best_case_gain, 2)));
            findings.push(Finding { idle, remedy, best_case });
        }
        findings
    }

    /// What no finding says. A saved diagnosis has its advice only as sentences, each of which quotes its remedy.
    pub fn other_advice(&self) -> Vec<String> {
        let findings = self.findings();
        let is_said = |advice: &str| findings.iter().any(|finding| advice.contains(&finding.remedy.text));
        self.summary.advice.iter().filter(|advice| !is_said(advice)).cloned().collect()
    }
}
