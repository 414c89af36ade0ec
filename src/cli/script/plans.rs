//! Chooses what the probe tries next on a script's loop, from what it has measured so far.

use std::time::{Duration, Instant};

use crate::diagnosis::{Evidence, Knobs, NOTICEABLE, Trials};
use crate::trace::JobRun;

/// The workers of a plan are all alive at once, so it has only so many new settings.
const MOST_NEW_SETTINGS: usize = 2;
/// `tune` makes more plans than this only while each has found something noticeably faster.
const TUNING_PLANS: usize = 3;
/// `record` makes no further plan once its own have taken this long.
const QUICK: Duration = Duration::from_secs(6);
/// Settings within this factor of the loaded batches leave nothing to gain.
const FED: f64 = 1.03;
/// A gain whose spread is less than this share of it needs no more turns.
const SETTLED: f64 = 0.025;
/// One plan has at most this many times the workers of the best so far.
const MOST_GROWTH: f64 = 3.0;

pub enum Aim<'a> {
    /// The advice, and what else is likely to be faster.
    Check,
    /// Also the winner's neighbours.
    Tune { most_workers: usize },
    /// It gives the settings to try, for those that the script has.
    Sweep(&'a dyn Fn(Knobs) -> Vec<Knobs>),
}

pub struct Planner<'a> {
    aim: Aim<'a>,
    /// Settings that have failed are not in the trials, and must not be asked for again.
    asked: Vec<Knobs>,
    plans: usize,
    best_gain: f64,
    began: Option<Instant>,
}

impl<'a> Planner<'a> {
    pub fn new(aim: Aim<'a>) -> Self {
        Self { aim, asked: Vec::new(), plans: 0, best_gain: 1.0, began: None }
    }

    /// An empty plan ends the trials.
    pub fn next(&mut self, run: &JobRun) -> Vec<Knobs> {
        let predicted = Evidence::of(&run.recording()).and_then(|it| Some(it.predictor?.advised()));
        let most_workers = run.loader.most_workers.unwrap_or(usize::MAX);
        self.plan(&run.summary.trials, predicted, most_workers)
    }

    fn plan(&mut self, trials: &Trials, predicted: Option<Knobs>, most_workers: usize) -> Vec<Knobs> {
        let Some((best, trial)) = trials.best() else { return Vec::new() };
        let has_gained = trial.gain.factor > NOTICEABLE * self.best_gain;
        self.best_gain = self.best_gain.max(trial.gain.factor);
        let as_it_is = trials.0[0].settings.unwrap_or(best);
        let capped = |wanted: Vec<Knobs>, most: usize| {
            Vec::from_iter(wanted.into_iter().map(|it| Knobs { num_workers: it.num_workers.min(most), ..it }))
        };
        let wanted = match self.aim {
            Aim::Check if self.began.get_or_insert_with(Instant::now).elapsed() < QUICK => {
                capped(promising(trials, predicted), most_workers)
            }
            Aim::Tune { most_workers: allowed } if self.plans < TUNING_PLANS || has_gained => capped(
                [promising(trials, predicted), neighbours(trials, predicted.is_none())].concat(),
                most_workers.min(allowed),
            ),
            // A trial has just shown how many shards there are, and that is what would be advised.
            Aim::Check if self.plans < TUNING_PLANS && trials.0.iter().any(|it| it.has_idle_workers) => {
                capped(vec![Knobs { num_workers: most_workers, ..best }], most_workers)
            }
            Aim::Sweep(combinations) => combinations(as_it_is),
            _ => Vec::new(),
        };
        let mut plan = Vec::new();
        for knobs in wanted.into_iter().map(Knobs::effective) {
            if plan.len() < MOST_NEW_SETTINGS && trials.with(knobs).is_none() && !self.asked.contains(&knobs)
            {
                self.asked.push(knobs);
                plan.push(knobs);
            }
        }
        // What is to be beaten takes its turns too, unless its speed is well known by now.
        let is_settled = trial.gain.spread.is_some_and(|spread| spread < SETTLED * trial.gain.factor);
        if !plan.is_empty() && best != as_it_is && !is_settled {
            plan.push(best);
        }
        self.plans += 1;
        plan
    }
}

/// What the best settings so far leave for a perfect loader to gain.
fn headroom(trials: &Trials, gain: f64) -> f64 {
    trials.ceiling().map_or(f64::INFINITY, |ceiling| ceiling.gain.factor / gain)
}

/// The likeliest first.
fn promising(trials: &Trials, predicted: Option<Knobs>) -> Vec<Knobs> {
    let mut wanted = Vec::from_iter(predicted);
    let Some((best, trial)) = trials.best() else { return wanted };
    let (workers, headroom) = (best.num_workers, headroom(trials, trial.gain.factor));
    if headroom < FED {
        return wanted;
    }
    let differs_in_workers = |knobs: &Knobs| workers == 0 || Knobs { num_workers: workers, ..*knobs } == best;
    let has_tried_more =
        trials.of_settings().any(|(it, _)| it.num_workers > workers && differs_in_workers(&it));
    if !has_tried_more {
        let to_keep_up = (workers as f64 * headroom.min(MOST_GROWTH)).ceil() as usize;
        wanted.push(Knobs { num_workers: to_keep_up.max(workers + 1), ..best });
    }
    // The model knows when this helps, but it may have been withheld.
    if predicted.is_none() {
        wanted.push(Knobs { persistent_workers: true, num_workers: workers.max(1), ..best });
    }
    wanted
}

/// Those in the other settings are tried only where no prediction has weighed them.
fn neighbours(trials: &Trials, in_all_settings: bool) -> Vec<Knobs> {
    let Some((best, trial)) = trials.best() else { return Vec::new() };
    let apart = (best.num_workers / 4).max(1);
    let counts = [best.num_workers.saturating_sub(apart), best.num_workers + apart];
    let mut wanted = Vec::from(counts.map(|num_workers| Knobs { num_workers, ..best }));
    if in_all_settings && headroom(trials, trial.gain.factor) >= NOTICEABLE {
        wanted.push(Knobs { persistent_workers: true, ..best });
        wanted.push(Knobs { prefetch_factor: best.prefetch_factor.max(Knobs::DEEP_PREFETCH), ..best });
    }
    wanted
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnosis::{Gain, Trial};

    fn with_workers(num_workers: usize) -> Knobs {
        Knobs { num_workers, prefetch_factor: 2, persistent_workers: false, in_order: true }
    }

    /// Gives the workers that win and all that were tried, for a job whose workers beyond `cores` gain nothing.
    fn outcome(aim: Aim, load_ms: f64, cores: usize, predicted: usize, most: usize) -> (usize, Vec<usize>) {
        const LOOP_MS: f64 = 12.0;
        let trial = |settings: Option<Knobs>| {
            let step_ms = match settings.map(|it| it.num_workers.min(cores)) {
                None => LOOP_MS,
                Some(0) => load_ms + LOOP_MS,
                Some(workers) => LOOP_MS.max(load_ms / workers as f64),
            };
            let gain = Gain { factor: (load_ms + LOOP_MS) / step_ms, spread: Some(0.01) };
            Trial {
                settings,
                images_per_s: 1e3 / step_ms,
                gain,
                loader_wait_ms: 0.0,
                steps: 9,
                has_idle_workers: false,
            }
        };
        let (mut planner, mut trials) =
            (Planner::new(aim), Trials(vec![trial(Some(with_workers(0))), trial(None)]));
        loop {
            let mut plan = planner.plan(&trials, Some(with_workers(predicted)), most);
            if plan.is_empty() {
                let tried = trials.of_settings().map(|(knobs, _)| knobs.num_workers).collect();
                return (trials.best().unwrap().0.num_workers, tried);
            }
            plan.retain(|&knobs| trials.with(knobs).is_none());
            trials.0.extend(plan.into_iter().map(|knobs| trial(Some(knobs))));
        }
    }

    #[test]
    fn a_prediction_that_is_too_low_or_too_high_is_put_right() {
        let tune = || Aim::Tune { most_workers: 64 };
        for predicted in [1, 4, 6, 8] {
            let (best, tried) = outcome(tune(), 64.0, 99, predicted, 99);
            assert!(best == 6 && tried.contains(&5) && tried.contains(&7), "{predicted}: {tried:?}");
        }
        assert_eq!(outcome(Aim::Check, 64.0, 99, 4, 99).0, 6);
        assert_eq!(outcome(tune(), 64.0, 2, 4, 99).0, 2);
    }

    #[test]
    fn no_more_workers_are_tried_than_the_data_or_the_user_allows() {
        for (aim, most) in
            [(Aim::Check, 3), (Aim::Tune { most_workers: 64 }, 3), (Aim::Tune { most_workers: 3 }, 99)]
        {
            let (best, tried) = outcome(aim, 64.0, 99, 6, most);
            assert_eq!((best, tried.into_iter().max()), (3, Some(3)));
        }
    }
}
