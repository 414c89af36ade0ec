//! What holds a job back and what to change, as values. The cause is read from the measured stages,
//! and every gain that is promised comes from trying the change in the simulator.

use super::facts::{Cache, Facts, LoaderFacts};
use super::figures::{Figures, STARVED, Verdict};
use super::predict::{Costs, Predictions};
use super::span::Stage;
use super::totals::ratio;

/// Throughputs within this factor of each other count as the same.
const NOTICEABLE: f64 = 1.05;
const MOST_REMEDIES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    /// The device waits for data. `stage` is the largest part of a batch's `load_ms`.
    SlowLoading {
        load_ms: f64,
        stage: Stage,
        share: f64,
    },
    /// `gain` is the predicted throughput over the present one.
    Remedy {
        change: Change,
        gain: f64,
    },
    MoreWorkersWillNotHelp(Reason),
    /// This many workers would be as fast.
    SpareWorkers(usize),
    /// The time that each step loses between launches.
    LaunchOverhead {
        ms: f64,
        change: Option<Change>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    MoreWorkers(usize),
    FewerWorkers(usize),
    PersistentWorkers,
    PrefetchFactor(usize),
    OutOfOrder,
    StepsInFlight(usize),
    CacheInMemory,
    Fuse,
    BatchSize(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    NotStarved,
    CoresTaken(usize),
    IsolatedWaits,
}

impl Change {
    /// The setting's name, which is `DataLoader`'s where it has one, and its new value.
    pub fn setting(self) -> (&'static str, String) {
        match self {
            Self::MoreWorkers(workers) | Self::FewerWorkers(workers) => ("num_workers", workers.to_string()),
            Self::PersistentWorkers => ("persistent_workers", "true".into()),
            Self::PrefetchFactor(batches) => ("prefetch_factor", batches.to_string()),
            Self::OutOfOrder => ("in_order", "false".into()),
            Self::StepsInFlight(steps) => ("steps_in_flight", steps.to_string()),
            Self::CacheInMemory => ("cache", "memory".into()),
            Self::Fuse => ("fuse", "true".into()),
            Self::BatchSize(samples) => ("batch_size", samples.to_string()),
        }
    }

    fn applied_to(self, mut loader: LoaderFacts) -> LoaderFacts {
        match self {
            Self::MoreWorkers(workers) | Self::FewerWorkers(workers) => loader.policy.workers = workers,
            Self::PersistentWorkers => loader.persistent_workers = true,
            Self::PrefetchFactor(batches) => loader.policy.prefetch_factor = batches,
            Self::OutOfOrder => loader.policy.in_order = false,
            Self::StepsInFlight(steps) => loader.steps_in_flight = steps,
            Self::CacheInMemory => loader.cache = Cache::Memory,
            // These alter what a step costs, which no recording tells.
            Self::Fuse | Self::BatchSize(_) => {}
        }
        loader
    }
}

/// In the order in which they are told.
pub(super) fn find(facts: &Facts, figures: &Figures, model: Option<(&Costs, &Predictions)>) -> Vec<Finding> {
    let starved = figures.starved_share >= STARVED;
    let mut findings = Vec::from_iter(slow_loading(figures).filter(|_| starved));
    if let Some((costs, predictions)) = model.filter(|(costs, _)| costs.loader.cache != Cache::Device) {
        let remedies = remedies(costs, predictions);
        findings.extend(remedies.iter().map(|&(change, gain)| Finding::Remedy { change, gain }));
        let moves_workers = |change| matches!(change, Change::MoreWorkers(_) | Change::FewerWorkers(_));
        if !remedies.iter().any(|&(change, _)| moves_workers(change)) {
            findings.push(Finding::MoreWorkersWillNotHelp(why_not_more(facts, figures, &costs.loader)));
            let enough = predictions.fewest_workers(predictions.present_images_per_s);
            if !starved && enough < costs.loader.policy.workers {
                findings.push(Finding::SpareWorkers(enough));
            }
        }
    }
    if figures.verdict == Verdict::OverheadBound && facts.device.trains {
        let larger = facts.loader.map(|loader| Change::BatchSize((4 * loader.batch_size).min(4096)));
        let change = if facts.device.submits_per_step > 1 { Some(Change::Fuse) } else { larger };
        findings.push(Finding::LaunchOverhead { ms: figures.idle_share * figures.step_ms, change });
    }
    findings
}

fn slow_loading(figures: &Figures) -> Option<Finding> {
    let (&stage, &ms) = figures.load_ms.iter().max_by(|a, b| a.1.total_cmp(b.1))?;
    let load_ms = figures.loading_ms(|_| true);
    Some(Finding::SlowLoading { load_ms, stage, share: ratio(ms, load_ms) })
}

/// The changes that would be noticeably faster, with their gains. The best comes first, but where more
/// workers do as well as anything else they lead, as they ask nothing of the data.
fn remedies(costs: &Costs, predictions: &Predictions) -> Vec<(Change, f64)> {
    let loader = costs.loader;
    let best = predictions.what_if.iter().map(|prediction| prediction.images_per_s).fold(0.0, f64::max);
    let workers = predictions.fewest_workers(best);
    let candidates = [
        if workers > loader.policy.workers {
            Change::MoreWorkers(workers)
        } else {
            Change::FewerWorkers(workers)
        },
        Change::PersistentWorkers,
        Change::PrefetchFactor((4 * loader.policy.prefetch_factor).min(64)),
        Change::OutOfOrder,
        Change::StepsInFlight(loader.steps_in_flight.max(3)),
        Change::CacheInMemory,
    ];
    let gain = |change: Change| {
        ratio(costs.images_per_s(&change.applied_to(loader)), predictions.present_images_per_s)
    };
    let untried = candidates.into_iter().filter(|change| change.applied_to(loader) != loader);
    let mut remedies: Vec<_> =
        untried.map(|change| (change, gain(change))).filter(|&(_, gain)| gain >= NOTICEABLE).collect();
    let top = remedies.iter().map(|&(_, gain)| gain).fold(0.0, f64::max);
    // A stable sort, so that changes about as good as the best stay in the order above.
    let rank = |gain: f64| (gain * NOTICEABLE.powi(3)).min(top);
    tiny_sort::stable::sort_by(&mut remedies, |a, b| rank(b.1).total_cmp(&rank(a.1)));
    remedies.truncate(MOST_REMEDIES);
    remedies
}

fn why_not_more(facts: &Facts, figures: &Figures, loader: &LoaderFacts) -> Reason {
    let needs_cores = figures.loading_ms(Stage::computes) > 0.5 * figures.loading_ms(|_| true);
    let are_taken = |&cores: &usize| {
        loader.policy.workers * facts.trainers >= cores || figures.cores_used > 0.8 * cores as f64
    };
    match facts.cores.filter(are_taken) {
        _ if figures.starved_share < STARVED => Reason::NotStarved,
        Some(cores) if needs_cores => Reason::CoresTaken(cores),
        _ => Reason::IsolatedWaits,
    }
}
