//! The challenge: a lesson whose cause is hidden. The student names it from the first run, and then has a few
//! changes with which to reach the best speed. Each change is one more run of the [`Attempt`].

mod case;
#[cfg(test)]
mod tests;
mod words;

use loaderlab_core::fingerprint;
use serde::{Deserialize, Serialize};

pub use self::case::Change;
use self::case::{CORES, Case, Cause};
use super::attempt::Attempt;
use super::definition::{Lesson, Run};
use super::metric;
use crate::platform;
use crate::report::{Report, Summary};
use crate::study::format::{Claim, Direction};
use crate::study::series::{Calibration, Trial};
use crate::text::{percent, sentences};

pub const NAME: &str = "mystery";
pub const MOST_CHANGES: usize = 3;
/// A drawn seed is short enough to read out.
const DRAWN_SEEDS: u32 = 1_000_000;

/// How far the student has come with their changes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Turns {
    pub changes: Vec<Change>,
    /// No more may be made.
    pub is_closed: bool,
}

pub fn is_named(name: &str) -> bool {
    name.trim().eq_ignore_ascii_case(NAME)
}

/// One case's name among the lessons.
pub fn name_of(seed: u64) -> String {
    format!("{NAME}:{seed}")
}

/// The next seed is dealt from the same deck, so its case is seldom alike.
pub fn name_after(seed: u64) -> String {
    name_of(seed.wrapping_add(1) % u64::from(DRAWN_SEEDS))
}

pub fn seed_in(name: &str) -> Option<u64> {
    name.strip_prefix(NAME)?.strip_prefix(':')?.parse().ok()
}

/// With the case's number, if there is one.
pub(super) fn whole_title(title: &str, seed: Option<u64>) -> String {
    match seed {
        Some(seed) => t!(mystery_numbered, title, seed),
        None => title.into(),
    }
}

/// For a student who was given none.
pub fn draw_seed() -> u64 {
    let clocks = [platform::calendar_ms(), platform::now_ms()].map(f64::to_bits);
    (fingerprint(clocks) % DRAWN_SEEDS).into()
}

impl Lesson {
    pub fn challenge(seed: u64) -> Self {
        let causes = Case::of(seed).causes;
        Self {
            version: 1,
            name: NAME.into(),
            folder: None,
            seed: Some(seed),
            title: t!(mystery_title),
            story: t!(mystery_story, changes = MOST_CHANGES, cores = CORES),
            exhibit: Vec::new(),
            observation: String::new(),
            question: t!(mystery_question),
            choices: Cause::ALL.map(Cause::label).into(),
            answer: causes[0] as usize + 1,
            explanation: String::new(),
            pytorch: Vec::from_iter(causes.iter().map(|cause| cause.pytorch())).join("\n\n"),
            settings: Default::default(),
            runs: vec![Run { label: t!(mystery_first_run), settings: Default::default(), load_by: None }],
            scale: Default::default(),
            needs: Default::default(),
            claim: Claim { metric: "images_per_s".into(), direction: Direction::Up, by: 1.2 },
            holds: None,
            source: None,
        }
    }

    pub fn whole_title(&self) -> String {
        whole_title(&self.title, self.seed)
    }

    pub(super) fn case(&self) -> Option<Case> {
        self.seed.map(Case::of)
    }
}

impl Attempt {
    /// Until a challenge is over, its settings and the advice are withheld.
    pub fn is_secret(&self) -> bool {
        self.lesson.seed.is_some() && self.outcome().is_none()
    }

    /// The cause has been named, and every change so far has been run.
    pub fn can_change(&self) -> bool {
        let is_waiting = !self.runs.is_empty() && self.next_trials().is_empty();
        self.is_secret() && is_waiting && !self.can_predict() && !self.turns.is_closed
    }

    /// It comes on top of those before it. One that is not the student's to make is ignored.
    pub fn change(&mut self, change: Change) {
        if self.can_change() && !self.turns.changes.contains(&change) {
            self.turns.changes.push(change);
            self.plan_run(change.label(), &self.turns.changes.clone());
            if self.turns.changes.len() == MOST_CHANGES {
                self.close();
            }
        }
    }

    /// Ends the changes. The best speed is measured too, unless the student's last run has every cure.
    pub fn close(&mut self) {
        let Some(case) = self.lesson.case() else { return };
        if self.runs.is_empty() || self.turns.is_closed {
            return;
        }
        self.turns.is_closed = true;
        if !case.cures().iter().all(|cure| self.turns.changes.contains(cure)) {
            self.plan_run(t!(mystery_best_run), &case.cures());
        }
    }

    fn plan_run(&mut self, label: String, changes: &[Change]) {
        let Some(Calibration::Scaled { trials, .. }) = &mut self.calibration else { return };
        let mut trial = Trial { label, ..trials[0].clone() };
        for change in changes {
            change.apply(&mut trial.config);
        }
        trials.push(trial);
    }

    /// The student's best speed as a share of the best of all, once a challenge is over.
    pub(super) fn reached(&self) -> Option<f64> {
        let (own, best) = self.best_speeds()?;
        Some(own / best)
    }

    fn best_speeds(&self) -> Option<(f64, f64)> {
        let best = |runs: &[Report]| {
            runs.iter().filter_map(Report::summary).map(|it| it.images_per_s).fold(0.0, f64::max)
        };
        let own = self.runs.get(..=self.turns.changes.len())?;
        self.turns.is_closed.then(|| (best(own), best(&self.runs)))
    }

    /// The number of the right choice. Of two hidden causes either is right.
    pub(super) fn answer(&self) -> usize {
        let causes = self.lesson.case().map(|case| case.causes).unwrap_or_default();
        match self.prediction {
            Some(index) if causes.iter().any(|&cause| cause as usize == index) => index + 1,
            _ => self.lesson.answer,
        }
    }

    /// With the student's own figures.
    pub(super) fn solution(&self, case: &Case) -> Option<String> {
        let (config, first) = (&self.trials().first()?.config, self.runs.first()?.summary()?);
        let (own, best) = self.best_speeds()?;
        let [from, to, best_speed] = [first.images_per_s, own, best].map(metric::speed);
        let mut said = vec![t!(mystery_reached, from, to, share = percent(own / best), best = best_speed)];
        if case.causes.len() > 1 {
            said.push(t!(mystery_two_causes));
        }
        said.extend(case.causes.iter().map(|cause| cause.revealed(config, first)));
        Some(sentences(&said))
    }
}

impl Case {
    /// A student is not held to a cause that did not show on their machine.
    pub(super) fn shows_in(&self, first_run: &Summary) -> bool {
        Cause::diagnosed(first_run).is_some_and(|cause| self.causes.contains(&cause))
    }
}
