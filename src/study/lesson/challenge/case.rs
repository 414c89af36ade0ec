//! What a seed hides: one or two causes of a slow run, and the changes that a student may make to it.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::diagnosis::StarvedBy;
use crate::report::Summary;
use crate::study::lesson::pilot::Pilot;

/// The cores that may be spent on loading, at one for each worker.
pub const CORES: usize = 4;
const BATCHES_PER_EPOCH: usize = 32;
/// Two epochs, so that every run has the start of one after its warm-up.
const STEPS: u64 = 64;

/// In the order of the question's choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    SlowStorage,
    HeavyTransform,
    SlowBatches,
    RestartingWorkers,
    HostWork,
    Pauses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Change {
    MoreWorkers,
    DeeperPrefetch,
    KeepWorkers,
    OutOfOrder,
    TransformOnce,
    NoMetric,
    SaveInBackground,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub causes: Vec<Cause>,
    seed: u64,
}

impl Cause {
    pub const ALL: [Self; 6] = [
        Self::SlowStorage,
        Self::HeavyTransform,
        Self::SlowBatches,
        Self::RestartingWorkers,
        Self::HostWork,
        Self::Pauses,
    ];

    /// What loaderlab's diagnosis makes of a run, from its measured times alone.
    pub fn diagnosed(summary: &Summary) -> Option<Self> {
        match summary.findings().first()?.kind.as_str() {
            "slow_host" => Some(Self::HostWork),
            "checkpoint" => Some(Self::Pauses),
            _ => Some(match summary.starved_by? {
                StarvedBy::Reading => Self::SlowStorage,
                StarvedBy::Computing => Self::HeavyTransform,
                StarvedBy::SlowBatches => Self::SlowBatches,
                StarvedBy::StartingWorkers => Self::RestartingWorkers,
            }),
        }
    }

    pub fn cure(self) -> Change {
        match self {
            Self::SlowStorage => Change::MoreWorkers,
            Self::HeavyTransform => Change::TransformOnce,
            Self::SlowBatches => Change::OutOfOrder,
            Self::RestartingWorkers => Change::KeepWorkers,
            Self::HostWork => Change::NoMetric,
            Self::Pauses => Change::SaveInBackground,
        }
    }
}

impl Change {
    pub const ALL: [Self; 7] = [
        Self::MoreWorkers,
        Self::DeeperPrefetch,
        Self::KeepWorkers,
        Self::OutOfOrder,
        Self::TransformOnce,
        Self::NoMetric,
        Self::SaveInBackground,
    ];

    pub fn apply(self, config: &mut Config) {
        match self {
            Self::MoreWorkers => config.num_workers = CORES,
            Self::DeeperPrefetch => config.prefetch_factor = 8,
            Self::KeepWorkers => config.persistent_workers = true,
            Self::OutOfOrder => config.in_order = false,
            Self::TransformOnce => config.cpu_work_ms = 0.0,
            Self::NoMetric => {
                config.host_work_ms = 0.0;
                config.steps_in_flight = Config::default().steps_in_flight;
            }
            Self::SaveInBackground => config.pause_ms = 0.0,
        }
    }
}

impl Case {
    /// Consecutive seeds are dealt from one shuffled deck, so a class of any size gets an even spread.
    pub fn of(seed: u64) -> Self {
        let mut deck = deck();
        let (round, card) = (seed / deck.len() as u64, seed % deck.len() as u64);
        let mut rng = Pcg32::seed_from_u64(round);
        for last in (1..deck.len()).rev() {
            deck.swap(last, rng.random_range(0..=last as u32) as usize);
        }
        Self { causes: deck.swap_remove(card as usize), seed }
    }

    pub fn cures(&self) -> Vec<Change> {
        self.causes.iter().map(|cause| cause.cure()).collect()
    }

    /// The slow run. Its costs are multiples of this machine's step, within ranges that the seed picks from.
    pub(in crate::study::lesson) fn config(&self, base: &Config, pilot: &Pilot) -> Config {
        let mut rng = Pcg32::seed_from_u64(self.seed);
        let mut between = |least: f64, most: f64| least + (most - least) * rng.random::<f64>();
        let reading = between(0.5, 0.8);
        let mut config = Config {
            steps: Some(STEPS),
            train_limit: Some((BATCHES_PER_EPOCH * base.batch_size).min(pilot.train_images)),
            read_latency_ms: pilot.ms_per_image(reading),
            // Every case has some loading and a number of workers, so that neither gives anything away.
            num_workers: if between(0.0, 1.0) < 0.5 { CORES / 2 } else { CORES },
            ..base.clone()
        };
        for cause in &self.causes {
            match cause {
                Cause::SlowStorage => {
                    config.num_workers = 1;
                    config.read_latency_ms = pilot.ms_per_image(between(2.2, 2.8));
                }
                Cause::HeavyTransform => {
                    let cores = pilot.machine.cores;
                    // Workers that compete with the device slow it too, so they must fall further behind to starve it.
                    let rivalry = if pilot.shares_cores() && cores <= CORES { 2.0 } else { 1.0 };
                    config.num_workers = CORES;
                    config.cpu_work_ms =
                        pilot.ms_per_image(between(2.0, 2.6) * cores.min(CORES) as f64 * rivalry);
                }
                Cause::SlowBatches => {
                    (config.num_workers, config.prefetch_factor) = (CORES, 1);
                    config.slow_every = 11;
                    config.slow_factor = (between(13.0, 15.0) / reading).round();
                }
                Cause::RestartingWorkers => {
                    config.persistent_workers = false;
                    config.worker_start_ms = pilot.ms_of(between(20.0, 28.0));
                }
                Cause::HostWork => {
                    config.steps_in_flight = 1;
                    config.host_work_ms = pilot.ms_of(between(1.0, 1.6));
                }
                Cause::Pauses => {
                    config.pause_every = 8;
                    config.pause_ms = pilot.ms_of(between(8.0, 12.0));
                }
            }
        }
        config
    }
}

/// No cause is in more than 11 of its 36 cases. Two that both slow the loading of a batch would look like one.
fn deck() -> Vec<Vec<Cause>> {
    let (of_a_batch, others) = Cause::ALL.split_at(3);
    let mut deck = Vec::new();
    for &cause in of_a_batch {
        deck.extend(vec![vec![cause]; 3]);
    }
    for (index, &cause) in others.iter().enumerate() {
        deck.push(vec![cause]);
        for &partner in of_a_batch.iter().chain(&others[..index]) {
            deck.extend(vec![vec![partner, cause]; 2]);
        }
    }
    deck
}
