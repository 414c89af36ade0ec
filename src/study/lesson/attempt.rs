//! One pass through a lesson. A front end asks for the next stage, has the lab run it, and hands back
//! the reports; the outcome and the lesson's words then follow from those.

use loaderlab_core::fingerprint;
use serde::{Deserialize, Serialize};

use super::challenge::Turns;
use super::definition::Lesson;
use super::metric::{self, Metric};
use super::pilot::has_drifted;
use super::placeholders;
use crate::report::{Ending, Report, Summary};
use crate::study::format::{Claim, Direction, LessonRecord, LessonResult, Outcome, Role, Study};
use crate::study::series::{Calibration, Trial};
use crate::text::{fixed, percent, sentences};

const MOST_RECALIBRATIONS: usize = 2;

pub struct Attempt {
    pub lesson: Lesson,
    pub calibration: Option<Calibration>,
    /// The index of the student's choice.
    pub prediction: Option<usize>,
    pilots: Vec<Report>,
    /// Of the trials that have run to their end.
    pub runs: Vec<Report>,
    recalibrations: usize,
    earlier: Earlier,
    /// In the challenge.
    pub turns: Turns,
    /// The answer has been seen, so the prediction stands.
    pub is_settled: bool,
}

/// What is carried over from the tries before.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Earlier {
    tries: u32,
    first_fingerprint: Option<u32>,
    was_told: bool,
    #[serde(default)]
    reached: Option<f64>,
}

/// An attempt as it is stored.
#[derive(Serialize, Deserialize)]
pub struct AttemptSoFar {
    calibration: Calibration,
    pilots: Vec<Report>,
    runs: Vec<Report>,
    recalibrations: usize,
    earlier: Earlier,
    #[serde(default)]
    turns: Turns,
}

impl Attempt {
    pub fn new(lesson: Lesson) -> Self {
        Self {
            lesson,
            calibration: None,
            prediction: None,
            pilots: Vec::new(),
            runs: Vec::new(),
            recalibrations: 0,
            earlier: Earlier::default(),
            turns: Turns::default(),
            is_settled: false,
        }
    }

    /// Makes this one more try after `earlier`.
    pub fn follow(&mut self, earlier: &LessonRecord) {
        self.earlier = Earlier {
            tries: earlier.tries,
            first_fingerprint: Some(earlier.origin()),
            was_told: earlier.was_told
                || (earlier.outcome == Outcome::Unavailable && earlier.prediction.is_none()),
            reached: earlier.reached,
        };
    }

    /// The student has seen the answer, having chosen the choice of this number or none.
    pub fn settle(&mut self, number: Option<usize>) {
        let index = number.and_then(|number| number.checked_sub(1));
        self.prediction = index.filter(|&index| index < self.lesson.choices.len());
        self.is_settled = true;
    }

    /// `None` until it is calibrated. Each run has at most `most_steps` of its steps.
    pub fn progress(&self, most_steps: usize) -> Option<AttemptSoFar> {
        Some(AttemptSoFar {
            calibration: self.calibration.clone()?,
            pilots: self.pilots.iter().map(|run| run.abridged(most_steps)).collect(),
            runs: self.runs.iter().map(|run| run.abridged(most_steps)).collect(),
            recalibrations: self.recalibrations,
            earlier: self.earlier,
            turns: self.turns.clone(),
        })
    }

    /// A lesson whose file has changed meanwhile begins anew.
    pub fn resume(&mut self, so_far: AttemptSoFar) {
        let AttemptSoFar { calibration, mut pilots, mut runs, recalibrations, earlier, turns } = so_far;
        let Calibration::Scaled { trials, .. } = &calibration else { return };
        let are_sound = pilots.iter_mut().chain(&mut runs).all(|run| run.take_in().is_ok());
        let planned = self.lesson.runs.len() + turns.changes.len();
        // A challenge may end with one more run, which has every cure.
        let is_the_same = (planned..=planned + usize::from(turns.is_closed)).contains(&trials.len());
        if are_sound && is_the_same && runs.len() <= trials.len() {
            self.calibration = Some(calibration);
            (self.pilots, self.runs) = (pilots, runs);
            (self.recalibrations, self.earlier, self.turns) = (recalibrations, earlier, turns);
        }
    }

    /// Of its exact figures, which no two attempts share.
    pub fn fingerprint(&self) -> u32 {
        let speeds =
            self.pilots.iter().chain(&self.runs).filter_map(Report::summary).map(|it| it.images_per_s);
        fingerprint(Vec::from_iter(speeds.map(f64::to_bits)))
    }

    /// Once a later run has been seen, it is too late.
    pub fn can_predict(&self) -> bool {
        !self.is_settled && self.runs.len() <= 1 && self.outcome().is_none()
    }

    /// The first run alone, as the question comes after it, and then all the others.
    pub fn next_trials(&self) -> &[Trial] {
        let left = &self.trials()[self.runs.len()..];
        if self.runs.is_empty() { &left[..left.len().min(1)] } else { left }
    }

    /// Takes the report of the stage's next run. One that was cut short proves nothing, and is run again.
    pub fn add(&mut self, report: Report, role: Role) {
        if report.ending == Some(Ending::Finished) && report.summary.is_some() {
            if self.calibration.is_none() {
                self.pilots.push(report);
            } else if let (Role::Longer, Some(last)) = (role, self.runs.last_mut()) {
                *last = report;
            } else if self.runs.len() < self.trials().len() {
                self.runs.push(report);
            }
        }
    }

    /// To be called after each stage. Costs that were scaled to another speed than the machine then had are no
    /// fair test of the claim, so the lesson starts again from its calibration. The prediction stands.
    /// A challenge never does, as its runs are the student's own choices.
    pub fn recalibrate_if_needed(&mut self) {
        let drifted =
            self.pilots.last().is_some_and(|pilot| self.runs.iter().any(|run| has_drifted(pilot, run)));
        if drifted
            && self.lesson.seed.is_none()
            && matches!(self.outcome(), Some((Outcome::NotShown, _)))
            && self.recalibrations < MOST_RECALIBRATIONS
        {
            (self.calibration, self.runs, self.recalibrations) = (None, Vec::new(), self.recalibrations + 1);
        }
    }

    pub fn is_starting_over(&self) -> bool {
        self.recalibrations > 0 && self.runs.is_empty()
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

    /// A head, and each run's figures so far.
    pub fn table(&self) -> Vec<Vec<String>> {
        let runs = self.results().into_iter().map(|(label, summary)| (label.into(), summary));
        metric::table(&self.lesson.claim.metric, runs)
    }

    pub fn note(&self) -> Option<String> {
        let Some(Calibration::Scaled { note, .. }) = &self.calibration else { return None };
        Some(if self.recalibrations > 0 {
            sentences(&[t!(calibration_repeated), note.clone()])
        } else {
            note.clone()
        })
    }

    /// The outcome and its reason, once there is no more to run.
    pub fn outcome(&self) -> Option<(Outcome, String)> {
        if let Calibration::Unavailable { reason } = self.calibration.as_ref()? {
            return Some((Outcome::Unavailable, reason.clone()));
        }
        if self.lesson.seed.is_some() && !self.turns.is_closed {
            return None;
        }
        let (before, after) =
            (self.runs.first()?.summary()?, self.runs.get(self.trials().len() - 1)?.summary()?);
        if self.lesson.case().is_some_and(|case| !case.shows_in(before)) {
            return Some((Outcome::NotShown, t!(mystery_not_diagnosed)));
        }
        let Claim { metric, direction, by } = &self.lesson.claim;
        let metric = Metric::named(metric).ok()?;
        let ratio = |metric: &Metric| (metric.of)(after) / (metric.of)(before);
        let moved = |metric: &Metric| (metric.label(), metric.text(before), metric.text(after));
        let (rise, fall) = (ratio(metric), ratio(metric).recip());
        let is_equal = (metric.of)(after) == (metric.of)(before);
        // What is unknown makes NaN, and so does zero to zero, which fails as it should.
        let mut shown = match direction {
            Direction::Up => rise >= *by,
            Direction::Down => fall >= *by,
            Direction::Same => is_equal || (rise <= *by && fall <= *by),
        };
        let ((metric, from, to), least, by) = (moved(metric), *by, by.to_string());
        let said = |direction, factor: f64| {
            if factor.is_finite() && factor > 1.0 {
                t!(claim_moved, metric, from, to, direction, factor = beside(factor, least), by)
            } else {
                t!(claim_unmoved, metric, from, to, direction, by)
            }
        };
        let mut reason = match direction {
            Direction::Up => said("up", rise),
            Direction::Down => said("down", fall),
            Direction::Same => t!(claim_same, metric, from, to, by),
        };
        if let Some(holds) = &self.lesson.holds {
            let metric = Metric::named(&holds.metric).ok()?;
            shown &= (holds.at_least..=holds.at_most.unwrap_or(f64::INFINITY)).contains(&ratio(metric));
            let (metric, from, to) = moved(metric);
            let least = percent(holds.at_least);
            let held = match holds.at_most.map(percent) {
                Some(most) => t!(claim_holds_between, metric, from, to, least, most),
                None => t!(claim_holds, metric, from, to, share = least),
            };
            reason = sentences(&[reason, held]);
        }
        Some((if shown { Outcome::Shown } else { Outcome::NotShown }, reason))
    }

    /// The study's file, as far as the lesson has come.
    pub fn study(&self, student: &str) -> Study {
        let unfinished = || (Outcome::NotShown, t!(lesson_unfinished));
        let (outcome, reason) = self.outcome().unwrap_or_else(unfinished);
        let result = LessonResult {
            lesson: self.lesson.name.clone(),
            outcome,
            reason,
            claim: self.lesson.claim.clone(),
            workload: self.note(),
            prediction: self.prediction.map(|index| self.lesson.choices[index].clone()),
            student: student.trim().into(),
            unfinished: self.outcome().is_none(),
            record: self.record(),
        };
        let (runs, calibration) = (self.runs.clone(), self.pilots.clone());
        Study { lesson_result: Some(result), runs, calibration, ..Study::default() }
    }

    /// Once there is an outcome.
    pub fn record(&self) -> Option<LessonRecord> {
        let ((outcome, reason), lesson) = (self.outcome()?, &self.lesson);
        let reached = if outcome == Outcome::Shown { self.reached() } else { None };
        Some(LessonRecord {
            lesson: lesson.name.clone(),
            built_in: lesson.is_built_in(),
            title: lesson.title.clone(),
            question: self.question(),
            choices: lesson.choices.clone(),
            answer: Some(self.answer()),
            prediction: self.prediction.map(|index| index + 1),
            outcome,
            reason,
            workload: self.note().unwrap_or_default(),
            table: self.table(),
            explanation: if outcome == Outcome::Shown { self.explanation() } else { String::new() },
            pytorch: self.pytorch(),
            tries: self.earlier.tries.saturating_add(1),
            fingerprint: self.fingerprint(),
            first_fingerprint: self.earlier.first_fingerprint,
            was_told: self.earlier.was_told,
            seed: lesson.seed,
            // Who has seen the solution can reach any speed, so the first try's stands.
            reached: self.earlier.reached.or(reached),
        })
    }

    /// What the first run showed. This and the texts below are empty until their figures are known.
    pub fn observation(&self) -> String {
        self.fill(&self.lesson.observation)
    }

    pub fn question(&self) -> String {
        self.fill(&self.lesson.question)
    }

    pub fn explanation(&self) -> String {
        match self.lesson.case() {
            Some(case) => self.solution(&case).unwrap_or_default(),
            None => self.fill(&self.lesson.explanation),
        }
    }

    /// Lines to take out begin with `-`, and lines to put in with `+`.
    pub fn pytorch(&self) -> String {
        self.fill(self.lesson.pytorch.trim_matches('\n'))
    }

    fn fill(&self, text: &str) -> String {
        let summary = |index: usize| self.runs.get(index).and_then(Report::summary);
        let trials = self.trials().iter().enumerate();
        let known: Vec<_> = trials.map(|(index, trial)| (&trial.config, summary(index))).collect();
        placeholders::fill(text, &known).unwrap_or_default()
    }
}

/// With as many decimals as it takes to stay on its own side of the claim.
pub(super) fn beside(factor: f64, claim: f64) -> String {
    let is_true = |text: &String| text.parse().is_ok_and(|shown: f64| (shown >= claim) == (factor >= claim));
    (1..=6).map(|decimals| fixed(factor, decimals)).find(is_true).unwrap_or_else(|| factor.to_string())
}
