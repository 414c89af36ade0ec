//! From the turns that `probe/loaderlab_probe/script/trials.py` has timed to each source's speed and gain.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::analysis::{Knobs, LoaderFacts, ratio};
use crate::messages::Sentence;
use crate::trace::read::without_paths;
use crate::trace::run::are_possible_knobs;
use crate::trials::{Gain, Trial, Trials};

/// With fewer rounds, nothing says how far a gain can be trusted.
const LEAST_ROUNDS: usize = 2;
/// From so many rounds on, the best and the worst are left out of the spread.
const ROUNDS_TO_TRIM: usize = 5;
const FITTING_PASSES: usize = 30;
const MOST_FEEDS: usize = 512;

#[derive(Default, Deserialize)]
pub struct Turns {
    /// The first is the loader as it is.
    feeds: Vec<Feed>,
    turns: Vec<Turn>,
    epoch_batches: Option<f64>,
}

#[derive(Deserialize)]
struct Feed {
    #[serde(flatten)]
    knobs: Knobs,
    /// The wait between two epochs, where its turns were within one.
    epoch_pause: Option<f64>,
    /// The workers that gave batches, if some did not.
    shards: Option<usize>,
    /// The name of an exception, or why it was not tried.
    error: Option<String>,
}

#[derive(Deserialize)]
struct Turn {
    /// `None` for the batches that are already loaded.
    feed: Option<usize>,
    round: usize,
    steps: usize,
    seconds: f64,
    waited: f64,
}

/// For each round, the logarithm of a step's time.
type Rounds = BTreeMap<usize, f64>;

impl Turns {
    pub fn trials(&self, samples_in_a_step: f64) -> Trials {
        let is_sound =
            |&index: &usize| self.feeds[index].error.is_none() && are_possible_knobs(self.feeds[index].knobs);
        let of_settings = (0..self.feeds.len().min(MOST_FEEDS)).filter(is_sound).map(Some);
        let mut sources = Vec::from_iter(of_settings.chain([None]).map(|feed| (feed, self.rounds_of(feed))));
        sources.retain(|(_, rounds)| rounds.len() >= LEAST_ROUNDS);
        let [(Some(0), as_it_is), _, ..] = &sources[..] else { return Trials::default() };

        let levels = levels(&Vec::from_iter(sources.iter().map(|(_, rounds)| rounds)));
        let mut trials = Vec::new();
        for ((feed, rounds), level) in sources.iter().zip(&levels) {
            let factor = (levels[0] - level).exp();
            let turns = || self.turns.iter().filter(|turn| turn.feed == *feed);
            let steps = turns().fold(0, |sum: usize, turn| sum.saturating_add(turn.steps));
            trials.push(Trial {
                settings: feed.map(|index| self.feeds[index].knobs.effective()),
                images_per_s: samples_in_a_step / level.exp(),
                gain: Gain { factor, spread: spread(as_it_is, rounds).map(|share| share * factor) },
                loader_wait_ms: 1e3 * ratio(turns().map(|turn| turn.waited).sum(), steps as f64),
                steps,
                has_idle_workers: feed.is_some_and(|index| self.feeds[index].shards.is_some()),
            });
        }
        // A loader cannot beat batches that are loaded, so where one seems to, that is the better measurement.
        let fastest = trials.iter().copied().max_by(|a, b| a.gain.factor.total_cmp(&b.gain.factor));
        if let (Some(ceiling), Some(fastest)) = (trials.iter_mut().find(|it| it.settings.is_none()), fastest)
        {
            (ceiling.images_per_s, ceiling.gain.factor) = (fastest.images_per_s, fastest.gain.factor);
        }
        Trials(trials)
    }

    fn paces(&self, feed: Option<usize>) -> impl Iterator<Item = (usize, f64)> {
        let is_its = move |turn: &&Turn| turn.feed == feed && turn.steps > 0 && turn.seconds > 0.0;
        self.turns.iter().filter(is_its).map(|turn| (turn.round, turn.seconds / turn.steps as f64))
    }

    /// With each step's part of an epoch's beginning and end. An epoch waits for its first batch, and the last
    /// round of batches then takes only the loop's own time.
    fn rounds_of(&self, feed: Option<usize>) -> Rounds {
        let loop_seconds = self.paces(None).map(|(_, pace)| pace).fold(f64::INFINITY, f64::min);
        let in_a_long_run = |pace: f64| {
            let Feed { knobs, epoch_pause, .. } = &self.feeds[feed?];
            let batches = self.epoch_batches.filter(|&batches| batches >= 1.0)?;
            let in_a_round = batches.min(knobs.num_workers as f64);
            let steps = (batches - in_a_round) * pace + in_a_round * loop_seconds.min(pace);
            Some((epoch_pause.as_ref()?.max(0.0) + steps) / batches)
        };
        self.paces(feed).map(|(round, pace)| (round, in_a_long_run(pace).unwrap_or(pace).ln())).collect()
    }

    /// As far as a trial has shown.
    pub fn most_workers(&self) -> Option<usize> {
        let limit = |feed: &Feed| match feed.error.as_deref()? {
            "no_main_guard" | "no_in_order" => None,
            "no_memory" => Some(feed.knobs.num_workers / 2),
            _ => feed.knobs.num_workers.checked_sub(1).map(|fewer| fewer.min(self.most_that_ran())),
        };
        self.feeds.iter().filter_map(|feed| limit(feed).or(feed.shards)).min()
    }

    fn most_that_ran(&self) -> usize {
        self.feeds.iter().filter(|it| it.error.is_none()).map(|it| it.knobs.num_workers).max().unwrap_or(0)
    }

    /// One for the first settings that could not be tried.
    pub fn notice(&self) -> Option<Sentence> {
        let (feed, error) = self.feeds.iter().find_map(|feed| Some((feed, feed.error.as_deref()?)))?;
        let settings = feed.knobs.as_arguments();
        Some(match error {
            "no_main_guard" => sentence!(notice_trial_needs_main_guard),
            "no_in_order" => sentence!(notice_trial_needs_in_order),
            "no_memory" => sentence!(notice_trial_needs_memory, settings),
            _ => sentence!(notice_trial_raised, settings, error = without_paths(error)),
        })
    }
}

/// Each source's usual time, with what a round did to all of its sources taken out. So two sources that never met
/// in a round are still compared fairly on a machine whose speed drifts.
fn levels(sources: &[&Rounds]) -> Vec<f64> {
    let mut drifts = Rounds::new();
    let mut levels = Vec::new();
    for _ in 0..FITTING_PASSES {
        let level = |rounds: &&Rounds| {
            middle(rounds.iter().map(|(round, time)| time - drifts.get(round).unwrap_or(&0.0)).collect())
        };
        levels = Vec::from_iter(sources.iter().map(level));
        for round in sources[0].keys() {
            let off =
                sources.iter().zip(&levels).filter_map(|(rounds, level)| Some(rounds.get(round)? - level));
            drifts.insert(*round, middle(off.collect()));
        }
    }
    levels
}

/// The median, which for two values is their mean.
fn middle(mut values: Vec<f64>) -> f64 {
    tiny_sort::unstable::sort_by(&mut values, f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// As a share of the gain.
fn spread(as_it_is: &Rounds, other: &Rounds) -> Option<f64> {
    let mut gains =
        Vec::from_iter(other.iter().filter_map(|(round, time)| Some(as_it_is.get(round)? - time)));
    tiny_sort::unstable::sort_by(&mut gains, f64::total_cmp);
    let gains = if gains.len() >= ROUNDS_TO_TRIM { &gains[1..gains.len() - 1] } else { &gains[..] };
    let count = gains.len() as f64;
    let mean = gains.iter().sum::<f64>() / count;
    let variance = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
    (gains.len() >= LEAST_ROUNDS).then(|| 2.0 * (variance / count).sqrt())
}

/// Files from before there were trials may have one stretch of steps with no workers.
pub fn of_one_stretch(loader: &LoaderFacts, images_per_s: f64, step_ms: f64) -> Trials {
    let alone = ratio(1e3 * loader.batch_size as f64, step_ms);
    let trial = |knobs: Knobs, speed: f64, as_it_is: f64| Trial {
        settings: Some(knobs.effective()),
        images_per_s: speed,
        gain: Gain::of(ratio(speed, as_it_is)),
        loader_wait_ms: 0.0,
        steps: 0,
        has_idle_workers: false,
    };
    Trials(match loader.policy.workers {
        _ if alone <= 0.0 => Vec::new(),
        0 => vec![trial(loader.knobs(), alone, alone)],
        _ => vec![
            trial(loader.knobs(), images_per_s, images_per_s),
            trial(loader.with_workers(0).knobs(), alone, images_per_s),
        ],
    })
}
