//! What holds a job back and what to change, as values. Each has the figures that it rests on. A gain comes from
//! trying the change in the model, and a cause is named only if taking it away there makes the job faster.

use super::costs::{Costs, SampleLoad};
use super::doubt::Doubt;
use super::facts::{Cache, Facts, LoaderFacts};
use super::figures::{Figures, STARVED, Verdict};
use super::predict::{MOST_WORKERS, Predictions, Predictor};
use super::span::Stage;
use super::totals::ratio;

/// Throughputs within this factor of each other count as the same.
const NOTICEABLE: f64 = 1.05;
/// A batch that takes this many times the usual is a slow one.
const UNEVEN: f64 = 1.5;
const MOST_REMEDIES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finding {
    Doubt(Doubt),
    /// The device waits for data. `stage` is the largest part of a batch's `load_ms`.
    SlowLoading {
        load_ms: f64,
        stage: Stage,
        share: f64,
    },
    Remedy(Remedy),
    MoreWorkersWillNotHelp(Reason),
    /// Fewer workers would be about as fast.
    SpareWorkers(Remedy),
    /// The time that each step loses between launches.
    LaunchOverhead {
        ms: f64,
        change: Option<Change>,
    },
}

/// A change, what it is predicted to bring, and its price.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Remedy {
    pub change: Change,
    pub images_per_s: f64,
    pub cores: f64,
    /// The most that prefetched batches and the cache would hold.
    pub bytes: u64,
    /// The slowest batch's load over the usual one's, if some are slow.
    pub unevenness: Option<f64>,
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
    Steps(usize),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reason {
    NotStarved,
    CoresTaken(usize),
    /// Nothing is loaded ahead across the end of an epoch, which has this many batches.
    ShortEpochs(usize),
    /// The slowest takes this many times the usual.
    SlowBatches(f64),
    /// More would help, but there cannot be more.
    AtTheLimit,
    /// The model gains nothing from them, and no one cause explains that.
    Unknown,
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
            Self::Steps(steps) => ("steps", steps.to_string()),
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
            // The first two alter what a step costs, which no recording tells.
            Self::Fuse | Self::BatchSize(_) | Self::Steps(_) => {}
        }
        loader
    }
}

/// In the order in which they are told.
pub(super) fn find(
    facts: &Facts,
    figures: &Figures,
    doubt: Option<Doubt>,
    model: Option<(&Predictor, &Predictions)>,
) -> Vec<Finding> {
    let starved = figures.starved_share >= STARVED && figures.verdict != Verdict::Unknown;
    let mut findings = Vec::from_iter(doubt.map(Finding::Doubt));
    findings.extend(slow_loading(figures).filter(|_| starved));
    if let Some((predictor, predictions)) = model.filter(|(it, _)| it.costs.loader.cache != Cache::Device) {
        let (present, enough) = (predictor.costs.loader.policy.workers, predictions.enough.num_workers);
        let workers =
            if enough > present { Change::MoreWorkers(enough) } else { Change::FewerWorkers(enough) };
        let remedies = remedies(predictor, workers);
        findings.extend(remedies.iter().copied().map(Finding::Remedy));
        if remedies.iter().all(|remedy| remedy.change != workers) {
            let reason = if starved { why_not_more(facts, predictor) } else { Reason::NotStarved };
            findings.push(Finding::MoreWorkersWillNotHelp(reason));
            findings
                .extend((enough < present).then(|| Finding::SpareWorkers(Remedy::of(predictor, workers))));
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

impl Remedy {
    fn of(predictor: &Predictor, change: Change) -> Self {
        let (costs, loader) = (&predictor.costs, change.applied_to(predictor.costs.loader));
        let images_per_s = predictor.images_per_s(&loader);
        let cached = if loader.cache == Cache::Memory {
            loader.samples as u64 * loader.decoded_sample_bytes
        } else {
            0
        };
        let queued =
            (loader.policy.workers * loader.policy.prefetch_factor).min(loader.batches) * costs.trainers;
        Self {
            change,
            images_per_s,
            cores: predictor.cores_used(&loader, images_per_s),
            bytes: cached + queued as u64 * loader.batch_bytes,
            unevenness: Some(costs.unevenness()).filter(|&factor| factor >= UNEVEN),
        }
    }
}

/// The changes that would be noticeably faster. The best comes first, but where `workers` do about as well as
/// anything else they lead, as they ask nothing of the data.
fn remedies(predictor: &Predictor, workers: Change) -> Vec<Remedy> {
    let loader = predictor.costs.loader;
    let candidates = [
        workers,
        Change::PersistentWorkers,
        Change::PrefetchFactor((4 * loader.policy.prefetch_factor).min(64)),
        Change::OutOfOrder,
        Change::StepsInFlight(loader.steps_in_flight.max(3)),
        Change::CacheInMemory,
    ];
    // A script's own loop is not ours to set.
    let can_be_set =
        |change: &Change| loader.processes.is_none() || !matches!(change, Change::StepsInFlight(_));
    let untried =
        candidates.into_iter().filter(can_be_set).filter(|change| change.applied_to(loader) != loader);
    let mut remedies: Vec<_> = untried.map(|change| Remedy::of(predictor, change)).collect();
    remedies.retain(|remedy| remedy.images_per_s >= NOTICEABLE * predictor.images_per_s(&loader));
    let top = remedies.iter().map(|remedy| remedy.images_per_s).fold(0.0, f64::max);
    // A stable sort, so that changes about as good as the best stay in the order above.
    let rank = |remedy: &Remedy| (remedy.images_per_s * NOTICEABLE.powi(3)).min(top);
    tiny_sort::stable::sort_by(&mut remedies, |a, b| rank(b).total_cmp(&rank(a)));
    // Whether workers would help must never go unsaid.
    let kept =
        remedies.into_iter().enumerate().filter(|(rank, it)| *rank < MOST_REMEDIES || it.change == workers);
    kept.map(|(_, remedy)| remedy).collect()
}

/// Takes each obstacle away in turn, with more workers, and names the one whose absence gains the most.
fn why_not_more(facts: &Facts, predictor: &Predictor) -> Reason {
    const ENDLESS: usize = 1 << 18;
    let (costs, loader) = (&predictor.costs, predictor.costs.loader);
    let more = loader.with_workers((2 * loader.policy.workers).max(4));
    if loader.policy.workers == MOST_WORKERS
        && predictor.images_per_s(&more) >= NOTICEABLE * predictor.measured
    {
        return Reason::AtTheLimit;
    }
    let endless = LoaderFacts {
        batches: ENDLESS,
        samples: ENDLESS * loader.samples_in(0),
        batch_size: loader.samples_in(0),
        ..more
    };
    let endless_costs =
        Costs { device_ms: [costs.device_ms[usize::from(loader.batches == 1)]; 2], ..costs.clone() };
    let even = Costs { loads: [(); 2].map(|()| vec![SampleLoad::mean(&costs.loads[0])]), ..costs.clone() };
    let reasons = [
        facts.cores.map(|cores| {
            (
                Reason::CoresTaken(cores),
                predictor.with_costs(&Costs { cores: f64::INFINITY, ..costs.clone() }, &more),
            )
        }),
        Some((Reason::ShortEpochs(loader.batches), predictor.with_costs(&endless_costs, &endless))),
        (costs.unevenness() >= UNEVEN)
            .then(|| (Reason::SlowBatches(costs.unevenness()), predictor.with_costs(&even, &more))),
    ];
    let best = reasons.into_iter().flatten().max_by(|a, b| a.1.total_cmp(&b.1));
    best.filter(|(_, speed)| *speed >= NOTICEABLE * predictor.measured)
        .map_or(Reason::Unknown, |(reason, _)| reason)
}
