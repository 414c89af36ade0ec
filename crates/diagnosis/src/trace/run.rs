//! What is known of one rank of a job. `None` is what its trace does not tell.

use serde::{Deserialize, Serialize};

use crate::analysis::{DeviceKind, Facts, Knobs, LoaderFacts, Recording, Step};
use crate::error::{Error, Result};
use crate::evidence::Source;
use crate::idle::Cause;
use crate::messages::Sentence;
use crate::origin::Origin;
use crate::platform::Bulk;
use crate::summary::Summary;
use crate::versioned::as_json;

/// No real job goes beyond these.
const MOST_WORKERS: usize = 512;
const MOST_PREFETCH: usize = 1024;
const MOST_STEPS_IN_FLIGHT: usize = 8;
pub(super) const MOST_TRAINERS: usize = 16;
const MOST_COUNTED: usize = 1 << 31;
pub(super) const MOST_BATCH_SIZE: usize = 1 << 24;
pub(super) const MOST_BATCH_BYTES: u64 = 1 << 40;
const MOST_SAMPLE_BYTES: u64 = 1 << 30;
const MOST_MS: f64 = 1e13;

/// The runs of the files that were opened together, and the forms in which they can be sent on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub runs: Vec<JobRun>,
    /// One for each run. A file's name may tell of its owner, so it is not sent on.
    pub names: Vec<String>,
    /// `None` unless the runs are ranks of one job.
    pub straggler: Option<Straggler>,
    pub json: Bulk<u8>,
    pub csv: Bulk<u8>,
    /// For each run, a few lines for a bug report.
    pub briefs: Vec<String>,
    /// These two come from a file that was saved on the page, and are not in `json`.
    pub choices: Choices,
    pub before: Option<Box<Opened>>,
}

/// What the user chose while the diagnosis was on show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Choices {
    /// The index of the run that was shown in detail.
    pub run: Option<usize>,
    pub what_if: Option<Knobs>,
    pub compares_anyway: bool,
}

/// The rank that the others wait for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Straggler {
    /// Among the runs.
    pub index: usize,
    pub sentence: String,
    /// If not, the ranks keep pace, and this is only the last of them.
    pub is_clear: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobRun {
    pub rank: Option<u32>,
    /// How many ranks the job has.
    #[serde(default)]
    pub world_size: Option<u32>,
    /// When it was traced, in seconds since 1970. It tells the ranks of one job from those of another.
    #[serde(default)]
    pub began_s: Option<f64>,
    pub device: Device,
    pub loader: Loader,
    #[serde(with = "as_json")]
    pub summary: Summary,
    #[serde(with = "as_json")]
    pub notices: Vec<Sentence>,
    pub facts: Facts,
    /// The latest ones. The summary counts the omitted ones too.
    #[serde(default)]
    pub steps: Vec<Step>,
    pub omitted_steps: usize,
    /// For the latest steps, in their order.
    pub timeline: Vec<Stretch>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Device {
    pub kind: DeviceKind,
    pub name: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Loader {
    pub num_workers: Option<usize>,
    pub batch_size: Option<usize>,
    pub prefetch_factor: Option<usize>,
    pub persistent_workers: Option<bool>,
    pub pin_memory: Option<bool>,
    pub in_order: Option<bool>,
    pub iterable: Option<bool>,
    /// Its other arguments, as Python.
    pub arguments: Option<String>,
    /// By which the probe knows it again in another run of the script.
    pub key: Option<String>,
    #[serde(with = "as_json")]
    pub origin: Option<Origin>,
    /// Any more would give nothing, repeat the data, or not fit.
    pub most_workers: Option<usize>,
    /// New workers would run the script's training themselves, as they import it.
    pub lacks_main_guard: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub step: u64,
    pub activity: Activity,
    /// Its start and its end, as the file has them.
    pub ms: [f64; 2],
}

/// The first two are the device's, and the others the training loop's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    Busy,
    Idle(Cause),
    LoaderWait,
    DeviceWait,
    Host,
}

impl Opened {
    /// The index of the run that was chosen, or of the straggler, or else of the last run.
    pub fn first_to_show(&self) -> usize {
        let straggler = self.straggler.as_ref().map(|straggler| straggler.index);
        self.choices.run.or(straggler).unwrap_or(usize::MAX).min(self.runs.len() - 1)
    }

    /// The file, with the choices and the diagnosis before. Names are for this computer only.
    pub fn file(&self, before: Option<&Self>, has_names: bool) -> Vec<u8> {
        let mut file = self.json.0.clone();
        // The page has no writer for a whole diagnosis, so the fields go in before the closing brace.
        let mut add = |name: &str, json: &[u8]| {
            file.pop();
            file.extend([format!(",\"{name}\":").as_bytes(), json, b"}"].concat());
        };
        if self.choices != Choices::default() {
            add("choices", &serde_json::to_vec(&self.choices).expect("choices have only string keys"));
        }
        if has_names {
            add("names", &serde_json::to_vec(&self.names).expect("names are strings"));
        }
        if let Some(before) = before {
            add("before", &before.file(None, has_names));
        }
        file
    }
}

impl JobRun {
    /// Nothing else is known of it yet.
    pub(super) fn on(facts: Facts, device_name: Option<String>) -> Self {
        Self {
            rank: None,
            world_size: None,
            began_s: None,
            device: Device { kind: facts.device.kind, name: device_name },
            loader: Loader::default(),
            summary: Summary::default(),
            notices: Vec::new(),
            facts,
            steps: Vec::new(),
            omitted_steps: 0,
            timeline: Vec::new(),
        }
    }

    /// A file may have been edited, so nothing that sizes a lane or a loop is taken on trust.
    pub(super) fn check(&self) -> Result<()> {
        let Facts { trainers, loader, cores, .. } = self.facts;
        let shares = [self.summary.gpu_utilization, self.summary.gpu_starved_share];
        let is_possible = loader.is_none_or(is_possible_loader)
            && shares.iter().all(|share| (0.0..=1.0).contains(share))
            && (1..=MOST_TRAINERS).contains(&trainers)
            && cores != Some(0)
            && self.summary.trials.of_settings().all(|(knobs, _)| are_possible_knobs(knobs))
            && self.steps.iter().all(|step| step.trainer < trainers && is_possible_step(step));
        if is_possible { Ok(()) } else { Err(Error::file(t!(trace_impossible_figures))) }
    }

    /// Keeps the figures of all steps, but only the latest of the steps themselves.
    pub(super) fn keep_latest(&mut self, steps: usize) {
        self.omitted_steps += self.steps.drain(..self.steps.len().saturating_sub(steps)).len();
    }

    pub fn recording(&self) -> Recording {
        let mut recording = Recording::new(self.facts);
        for step in &self.steps {
            recording.push(step);
        }
        recording
    }

    /// Whether the probe recorded it, and so has seen inside its loading.
    pub fn is_recorded(&self) -> bool {
        self.summary.source == Source::Probe
    }

    pub fn folded_stacks(&self) -> Result<Vec<u8>> {
        let wall_clock = self.summary.wall_clock.as_ref().ok_or_else(|| Error::file(t!(no_stacks)))?;
        Ok(wall_clock.folded_stacks().into_bytes())
    }

    pub fn verdict_label(&self) -> String {
        self.summary.verdict_label(self.device.kind)
    }

    pub fn knobs(&self) -> Option<Knobs> {
        self.facts.loader.map(|loader| loader.knobs())
    }
}

impl Loader {
    fn knobs(&self) -> Option<Knobs> {
        Some(Knobs {
            num_workers: self.num_workers?,
            prefetch_factor: self.prefetch_factor.unwrap_or(Knobs::USUAL_PREFETCH),
            persistent_workers: self.persistent_workers?,
            in_order: self.in_order?,
        })
    }

    pub(super) fn settings_and_origin(&self) -> Option<(Knobs, Origin)> {
        self.knobs().zip(self.origin.clone())
    }

    /// The whole call that gives it these settings.
    pub fn call(&self, knobs: Knobs) -> String {
        format!("DataLoader({}, {})", self.arguments.as_deref().unwrap_or("dataset"), knobs.as_arguments())
    }

    /// What gives it these settings in the script's own terms, where those are known.
    pub fn line(&self, knobs: Knobs) -> String {
        match (self.knobs(), &self.origin) {
            (Some(present), Some(origin)) => origin.change(present, knobs),
            _ => self.call(knobs),
        }
    }
}

pub(super) fn are_possible_knobs(knobs: Knobs) -> bool {
    knobs.num_workers <= MOST_WORKERS && (1..=MOST_PREFETCH).contains(&knobs.prefetch_factor)
}

fn is_possible_loader(loader: LoaderFacts) -> bool {
    let costs = loader.processes.unwrap_or_default();
    let times = [costs.send_ms, costs.receive_ms, costs.receive_wait_ms, costs.saved_in_process_ms];
    are_possible_knobs(loader.knobs())
        && (1..=MOST_STEPS_IN_FLIGHT).contains(&loader.steps_in_flight)
        && (1..=MOST_COUNTED).contains(&loader.batches.saturating_mul(loader.batch_size))
        && loader.samples.max(loader.straggler_every) <= MOST_COUNTED
        && loader.batch_bytes <= MOST_BATCH_BYTES
        && loader.decoded_sample_bytes <= MOST_SAMPLE_BYTES
        && are_times(&times)
        && are_times(&[costs.start_ms, costs.loop_threads])
}

fn is_possible_step(step: &Step) -> bool {
    step.worker < Some(MOST_WORKERS)
        && step.samples <= MOST_BATCH_SIZE
        && step.step.max(step.epoch.into()).max(step.batch as u64) < MOST_COUNTED as u64
        && are_times(&[step.wall_ms, step.gpu_busy_ms, step.gpu_starved_ms, step.start_ms.abs()])
}

fn are_times(values: &[f64]) -> bool {
    values.iter().all(|ms| (0.0..MOST_MS).contains(ms))
}
