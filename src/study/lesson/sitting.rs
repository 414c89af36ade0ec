//! One pass through a lesson. A front end asks for the next plan, has the lab run it, and hands back
//! the reports; the outcome and the lesson's words then follow from those.

use serde::{Deserialize, Serialize};

use super::{Calibration, Claim, Direction, Lesson, Metric, Trial, words};
use crate::config::Config;
use crate::profile::{Ending, Report, Summary};
use crate::study::{Plan, Study};

pub struct Sitting {
    pub lesson: Lesson,
    pub calibration: Option<Calibration>,
    probes: Vec<Report>,
    /// Of the trials that have run to their end.
    runs: Vec<Report>,
}

/// What a lesson adds to its study's file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    pub lesson: String,
    pub outcome: Outcome,
    pub reason: String,
    pub claim: Claim,
    /// How the workload was scaled, and which costs are simulated.
    pub workload: Option<String>,
    /// The choice that the student made before the later runs.
    pub prediction: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Shown,
    NotShown,
    Unavailable,
}

impl Outcome {
    pub fn label(self) -> &'static str {
        match self {
            Self::Shown => "Shown",
            Self::NotShown => "Not shown",
            Self::Unavailable => "Unavailable",
        }
    }
}

impl Sitting {
    pub fn new(lesson: Lesson) -> Self {
        Self { lesson, calibration: None, probes: Vec::new(), runs: Vec::new() }
    }

    /// Calibration, then the first run, then all the others. Of `base`, only the choice of device counts.
    pub fn next_plan(&self, base: &Config) -> Option<Plan> {
        if self.calibration.is_none() {
            let Config { device, adapter, kernels, timing, .. } = base.clone();
            let base = Config { device, adapter, kernels, timing, ..Config::default() };
            return Some(Plan::Calibrate(Box::new(self.lesson.clone()), base));
        }
        let left = &self.trials()[self.runs.len()..];
        let next = if self.runs.is_empty() { left.get(..1)? } else { left };
        (!next.is_empty()).then(|| Plan::Trials(next.to_vec()))
    }

    /// Takes the report of the plan's next run. One that was cut short proves nothing, and is run again.
    pub fn add(&mut self, report: Report) {
        if report.ending == Some(Ending::Finished) && report.summary.is_some() {
            if self.calibration.is_none() {
                self.probes.push(report);
            } else if self.runs.len() < self.trials().len() {
                self.runs.push(report);
            }
        }
    }

    pub fn trials(&self) -> &[Trial] {
        match &self.calibration {
            Some(Calibration::Scaled { trials, .. }) => trials,
            _ => &[],
        }
    }

    /// Each finished run's label and figures.
    pub fn results(&self) -> Vec<(&str, &Summary)> {
        let summaries = self.runs.iter().filter_map(Report::summary);
        self.trials().iter().map(|trial| trial.label.as_str()).zip(summaries).collect()
    }

    pub fn note(&self) -> Option<&str> {
        if let Some(Calibration::Scaled { note, .. }) = &self.calibration { Some(note) } else { None }
    }

    /// The figures that this lesson is about, the claim's first.
    pub fn metrics(&self) -> Vec<&'static Metric> {
        let claimed = self.lesson.claim.metric.as_str();
        let usual = ["images_per_s", "gpu_utilization", "cpu_cores_used"];
        let names = std::iter::once(claimed).chain(usual.into_iter().filter(|&name| name != claimed));
        names.filter_map(|name| Metric::named(name).ok()).collect()
    }

    /// The outcome and its reason, once there is no more to run.
    pub fn outcome(&self) -> Option<(Outcome, String)> {
        if let Calibration::Unavailable { reason } = self.calibration.as_ref()? {
            return Some((Outcome::Unavailable, reason.clone()));
        }
        let (before, after) =
            (self.runs.first()?.summary()?, self.runs.get(self.trials().len() - 1)?.summary()?);
        let Claim { metric, direction, by } = &self.lesson.claim;
        let metric = Metric::named(metric).ok()?;
        let ratio = |metric: &Metric| (metric.of)(after) / (metric.of)(before);
        let moved = |metric: &Metric| {
            format!("{} went from {} to {}", metric.label, metric.text(before), metric.text(after))
        };
        let (factor, word) = match direction {
            Direction::Up => (ratio(metric), "up"),
            Direction::Down => (ratio(metric).recip(), "down"),
        };
        // Zero to zero makes NaN, which fails as it should.
        let mut shown = factor >= *by;
        let measured = if factor.is_finite() && factor > 1.0 {
            format!(", {word} {factor:.1} times")
        } else {
            String::new()
        };
        let mut reason = format!("{}{measured}; the claim is {word} {by} times or more.", moved(metric));
        if let Some(holds) = &self.lesson.holds {
            let metric = Metric::named(&holds.metric).ok()?;
            shown &= ratio(metric) >= holds.at_least;
            reason += &format!(" {}; it had to keep {:.0}%.", moved(metric), 100.0 * holds.at_least);
        }
        Some((if shown { Outcome::Shown } else { Outcome::NotShown }, reason))
    }

    /// The study's file, as far as the lesson has come.
    pub fn study(&self, prediction: Option<&str>) -> Study {
        let unfinished = || (Outcome::NotShown, "The lesson did not get to the end of its last run.".into());
        let (outcome, reason) = self.outcome().unwrap_or_else(unfinished);
        let findings = Findings {
            lesson: self.lesson.name.clone(),
            outcome,
            reason,
            claim: self.lesson.claim.clone(),
            workload: self.note().map(String::from),
            prediction: prediction.map(String::from),
        };
        let (runs, calibration) = (self.runs.clone(), self.probes.clone());
        Study { findings: Some(findings), runs, calibration, ..Study::default() }
    }

    /// The right choice, set against the student's. It is called right only if the runs bore it out.
    pub fn answer(&self, prediction: Option<&str>) -> String {
        let right = &self.lesson.choices[self.lesson.answer - 1];
        match (self.outcome().map(|(outcome, _)| outcome), prediction) {
            (Some(Outcome::Shown), Some(chosen)) if chosen == right => format!("You predicted it: {right}"),
            (Some(Outcome::Shown), Some(chosen)) => format!("You chose: {chosen} What happened: {right}"),
            (Some(Outcome::Shown), None) => format!("What happened: {right}"),
            (Some(Outcome::NotShown), _) => format!(
                "Expected, but not measured this time: {right} Other programs can disturb a run, so close \
                 them and try again."
            ),
            _ => format!("Expected on a machine that can show it, and not measured here: {right}"),
        }
    }

    /// What the first run showed. This and the texts below are empty until their figures are known.
    pub fn observation(&self) -> String {
        self.fill(&self.lesson.observation)
    }

    pub fn question(&self) -> String {
        self.fill(&self.lesson.question)
    }

    pub fn explanation(&self) -> String {
        self.fill(&self.lesson.explanation)
    }

    /// Lines to take out begin with `-`, and lines to put in with `+`.
    pub fn pytorch(&self) -> String {
        self.fill(self.lesson.pytorch.trim_matches('\n'))
    }

    fn fill(&self, text: &str) -> String {
        let summary = |place: usize| self.runs.get(place).and_then(Report::summary);
        let trials = self.trials().iter().enumerate();
        let known: Vec<_> = trials.map(|(place, trial)| (&trial.config, summary(place))).collect();
        words::fill(text, &known).unwrap_or_default()
    }
}
