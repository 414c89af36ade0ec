//! The evidence that only sampled stacks and the probe's facts give.

use crate::analysis::Knobs;
use crate::finding::Place;
use crate::messages::Sentence;
use crate::origin::Origin;
use crate::wall_clock::{Part, Parts};

#[derive(Default)]
pub struct Sampled {
    /// Shares of the loop's wall clock.
    pub time: Parts,
    /// The same, as far as the device stood idle for it. A GPU that works behind the host hides some.
    pub lost: Parts,
    /// The part of that in which the GPU ran the validation's model. `None` without device events.
    pub busy_validating: Option<f64>,
    /// The wall clock over the steps, so with each step's share of validation and checkpoints.
    pub step_ms: f64,
    /// The largest first.
    pub lines: Vec<Line>,
    /// How the whole step has grown, if it has steadily.
    pub growth: Option<Growth>,
    pub has_seen_a_round: bool,
    pub validation_loader: Option<ValidationLoader>,
    /// `None` where the input is no `DataLoader` that the script can set.
    pub loader: Option<SampledLoader>,
    pub machine: Machine,
}

/// A line of the user's code, or a library's function where the user's code only asks for a batch.
#[derive(Clone, Debug)]
pub struct Line {
    pub part: Part,
    pub nature: Nature,
    pub place: Option<Place>,
    pub through: Option<Call>,
    /// The work is that of the line itself, and not of a loader or a framework that it has set going.
    pub is_direct: bool,
    pub samples: usize,
    /// What the loop lost by it, of the whole wall clock. The next three are parts of that.
    pub share: f64,
    pub storage_share: f64,
    pub computing_share: f64,
    /// Its thread had no core, while others of its process computed.
    pub crowded_share: f64,
    pub growth: Option<Growth>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    pub package: Option<String>,
    pub name: String,
}

/// Each but the first has a rule of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nature {
    Code,
    /// Converting, stacking and handing over batches that are large.
    MovingBytes,
    /// Fetching and collating small samples one by one.
    RowByRow,
    CollectingGarbage,
    EmptyingCache,
    DetectingAnomalies,
    Compiling,
}

/// A cost for each step, early and late in the recording.
#[derive(Clone, Copy, Debug)]
pub struct Growth {
    pub from_ms: f64,
    pub to_ms: f64,
}

pub struct ValidationLoader {
    /// Of the whole wall clock.
    pub wait_share: f64,
    pub knobs: Knobs,
    pub origin: Option<Origin>,
    pub most_workers: Option<usize>,
    /// Its other arguments, as Python.
    pub arguments: String,
}

#[derive(Default)]
pub struct SampledLoader {
    pub num_workers: usize,
    /// Those that gave batches, where that is known.
    pub giving_workers: Option<usize>,
    /// Any more would give nothing, repeat the data, or overfill shared memory.
    pub most_workers: Option<usize>,
    pub shards: Option<usize>,
    pub batch_bytes: u64,
    pub is_of_float_pictures: bool,
    /// What the batches that are loaded ahead can take.
    pub queue_bytes: u64,
}

#[derive(Default)]
pub struct Machine {
    /// For this rank, as the job was started.
    pub cores: f64,
    /// The largest pool of threads in the processes that compute.
    pub pool: Option<Pool>,
    /// The CPUs that the workers may run on between them.
    pub worker_cpus: Option<usize>,
    /// The share of their busy time for which the workers waited for a core.
    pub workers_queued_share: f64,
    pub shared_memory_bytes: Option<u64>,
    /// In shared memory, where the loader itself is unknown.
    pub seen_batch_bytes: Option<u64>,
    /// If it grew steadily.
    pub memory_bytes_per_s: Option<f64>,
}

pub struct Pool {
    pub library: String,
    /// In each of so many processes.
    pub threads: usize,
    pub processes: usize,
}

impl Line {
    /// As in "train.py:37 in __getitem__, through pandas' iloc".
    pub fn location(&self) -> Sentence {
        match (&self.place, &self.through) {
            (Some(place), Some(call)) => sentence!(line_through, place = place.label(), call = call.label()),
            (Some(place), None) => place.label(),
            (None, Some(call)) => call.label(),
            (None, None) => sentence!(line_unknown),
        }
    }

    /// Whether the call is of one of these packages, or has one of these names. Spaces part them.
    pub fn goes_into(&self, names: &str) -> bool {
        let Some(Call { package, name }) = &self.through else { return false };
        let mut words = package.iter().map(String::as_str).chain(name.split('.'));
        words.any(|word| names.split_whitespace().any(|it| it == word))
    }
}

impl Call {
    pub fn label(&self) -> Sentence {
        match &self.package {
            Some(package) if package.ends_with('s') => sentence!(call_of_plural, package, name = self.name),
            Some(package) => sentence!(call_of_package, package, name = self.name),
            None => self.name.clone().into(),
        }
    }
}

impl Sampled {
    pub fn lines_of(&self, nature: Nature) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(move |line| line.nature == nature)
    }

    /// More threads than twice the cores. A few too many cost little.
    pub fn oversized_pool(&self) -> Option<&Pool> {
        let is_oversized = |pool: &&Pool| {
            pool.threads > 1 && (pool.threads * pool.processes) as f64 > 2.0 * self.machine.cores
        };
        self.machine.pool.as_ref().filter(is_oversized)
    }
}
