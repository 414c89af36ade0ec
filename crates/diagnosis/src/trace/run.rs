//! What is known of one rank of a job. `None` is what its trace does not tell.

use serde::{Deserialize, Serialize};

use crate::analysis::{DeviceKind, Facts, Knobs, Prediction, Recording, Step, Verdict};
use crate::error::{Error, Result};
use crate::messages::{Translation, in_english};
use crate::platform::Bulk;

/// The runs of the files that were opened together, and the forms in which they can be sent on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Opened {
    pub runs: Vec<JobRun>,
    /// One for each run. A file's name may tell of its owner, so it is not sent on.
    pub names: Vec<String>,
    /// What several ranks have to say together, and the one to look at first.
    pub of_ranks: Option<(String, usize)>,
    pub json: Bulk<u8>,
    pub csv: Bulk<u8>,
    /// For each run, a few lines for a bug report.
    pub briefs: Vec<String>,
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
    pub summary: JobSummary,
    pub notices: Vec<String>,
    /// In memory its sentences are the reader's. In its file they are English.
    #[serde(default)]
    pub translation: Option<Translation>,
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
}

/// Times are means for one step, and shares are of the device's time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JobSummary {
    pub warmup_steps: usize,
    pub steps: usize,
    pub step_ms: f64,
    pub images_per_s: Option<f64>,
    pub gpu_busy_ms: f64,
    pub gpu_utilization: f64,
    pub loader_wait_ms: Option<f64>,
    pub gpu_starved_share: Option<f64>,
    pub gpu_idle_share: f64,
    /// The part of busy in which only collectives ran, which may have been waiting for another rank.
    pub communication_ms: Option<f64>,
    pub cpu_cores_used: Option<f64>,
    pub worker_bytes: Option<u64>,
    pub verdict: Verdict,
    pub headline: String,
    pub advice: Vec<String>,
    /// The largest first.
    pub idle_causes: Vec<IdleCause>,
    /// What a batch costs, part by part.
    pub load_parts: Vec<LoadPart>,
    pub what_if: Option<Vec<Prediction>>,
    pub advised: Option<Knobs>,
    pub advised_images_per_s: Option<f64>,
    /// Our own settings that simulate the job.
    pub playground: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdleCause {
    pub cause: Cause,
    pub ms: f64,
    pub share: f64,
    /// How many times as fast the job would be if all of this went, and nothing took its place.
    pub best_case_gain: f64,
    /// The largest few.
    pub places: Vec<Place>,
    /// `None` if it is too small to be worth a change.
    pub remedy: Option<Remedy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Loader,
    Synchronisation,
    BlockingCopy,
    Launching,
    HostCode,
    OtherRanks,
    Unexplained,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub operator: Option<String>,
    /// The user's own function, with its file's name and no folder.
    pub code: Option<String>,
    pub ms: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Remedy {
    pub text: String,
    pub pytorch: String,
    pub lesson: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadPart {
    pub name: String,
    pub ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub step: u64,
    pub activity: Activity,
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
    /// The index of the straggler, or else of the last run.
    pub fn first_to_show(&self) -> usize {
        self.of_ranks.as_ref().map_or(self.runs.len() - 1, |(_, straggler)| *straggler)
    }
}

impl JobRun {
    /// A file may have been edited, so nothing that sizes a lane or a loop is taken on trust.
    pub(super) fn check(&self) -> Result<()> {
        let Facts { trainers, loader, cores, .. } = self.facts;
        let is_a_time = |ms: &f64| (0.0..1e13).contains(ms);
        let is_sound = loader.is_none_or(|it| {
            let costs = it.processes.unwrap_or_default();
            it.policy.workers <= 512
                && (1..=1024).contains(&it.policy.prefetch_factor)
                && (1..=8).contains(&it.steps_in_flight)
                && it
                    .batches
                    .checked_mul(it.batch_size)
                    .is_some_and(|samples| (1..=1 << 31).contains(&samples))
                && it.samples.max(it.straggler_every) <= 1 << 31
                && it.batch_bytes.max(it.decoded_sample_bytes << 10) <= 1 << 40
                && [
                    costs.send_ms,
                    costs.receive_ms,
                    costs.receive_wait_ms,
                    costs.saved_in_process_ms,
                    costs.start_ms,
                    costs.loop_threads,
                ]
                .iter()
                .all(is_a_time)
        });
        let fits = |step: &Step| {
            step.trainer < trainers
                && step.worker < Some(512)
                && step.samples <= 1 << 24
                && step.step.max(step.epoch.into()).max(step.batch as u64) < 1 << 31
                && [step.wall_ms, step.gpu_busy_ms, step.gpu_starved_ms, step.start_ms.abs()]
                    .iter()
                    .all(is_a_time)
        };
        let shares = [self.summary.gpu_utilization, self.summary.gpu_starved_share.unwrap_or(0.0)];
        match is_sound
            && shares.iter().all(|share| (0.0..=1.0).contains(share))
            && (1..=16).contains(&trainers)
            && cores != Some(0)
            && self.steps.iter().all(fits)
        {
            true => Ok(()),
            false => Err(Error::file(t!(trace_impossible_figures))),
        }
    }

    pub(super) fn sentences(&mut self) -> Vec<&mut String> {
        let JobSummary { headline, advice, idle_causes, load_parts, .. } = &mut self.summary;
        let remedies = idle_causes.iter_mut().filter_map(|idle| Some(&mut idle.remedy.as_mut()?.text));
        let parts = load_parts.iter_mut().map(|part| &mut part.name);
        [headline].into_iter().chain(advice).chain(remedies).chain(parts).chain(&mut self.notices).collect()
    }

    pub(super) fn reword(&mut self, word: for<'a> fn(&'a Translation, &'a str) -> &'a str) {
        let Some(translation) = self.translation.clone() else { return };
        self.sentences().into_iter().for_each(|sentence| *sentence = word(&translation, sentence).into());
    }

    pub(super) fn add_notice(&mut self, say: impl Fn() -> String) {
        self.translation = self.translation.take().or_else(Translation::begin);
        self.translation.iter_mut().for_each(|translation| translation.add(in_english(&say), say()));
        self.notices.push(say());
    }

    pub fn recording(&self) -> Recording {
        let mut recording = Recording::new(self.facts);
        self.steps.iter().for_each(|step| recording.push(step));
        recording
    }

    /// Whether the probe recorded it, so that other settings can be predicted.
    pub fn is_recorded(&self) -> bool {
        self.loader.key.is_some()
    }

    pub(super) fn is_starved(&self) -> bool {
        matches!(self.summary.verdict, Verdict::LoaderBound | Verdict::Mixed)
    }

    /// Where no GPU was traced, a loop that is fed may still be bound by one.
    pub fn verdict_label(&self) -> String {
        match (self.summary.verdict, self.device.kind) {
            (Verdict::GpuBound, DeviceKind::Cpu) => t!(verdict_fed),
            (verdict, device) => verdict.label(device),
        }
    }

    pub fn knobs(&self) -> Option<Knobs> {
        self.facts.loader.map(|loader| loader.knobs())
    }

    /// The line that gives the job's loader these settings. PyTorch refuses most of them when there are no workers.
    pub fn data_loader(&self, knobs: Knobs) -> String {
        let knobs = knobs.effective();
        let mut line = format!("DataLoader({}", self.loader.arguments.as_deref().unwrap_or("dataset"));
        line += &format!(", num_workers={}", knobs.num_workers);
        let others = [
            (knobs.prefetch_factor != 2, format!(", prefetch_factor={}", knobs.prefetch_factor)),
            (knobs.persistent_workers, ", persistent_workers=True".into()),
            (!knobs.in_order, ", in_order=False".into()),
        ];
        line.extend(others.into_iter().filter(|(is_set, _)| *is_set).map(|it| it.1));
        line + ")"
    }
}

impl Cause {
    pub fn label(self) -> String {
        match self {
            Self::Loader => t!(cause_loader),
            Self::Synchronisation => t!(cause_synchronisation),
            Self::BlockingCopy => t!(cause_blocking_copy),
            Self::Launching => t!(cause_launching),
            Self::HostCode => t!(cause_host_code),
            Self::OtherRanks => t!(cause_other_ranks),
            Self::Unexplained => t!(cause_unexplained),
        }
    }
}

impl Place {
    pub fn label(&self) -> String {
        match (&self.operator, &self.code) {
            (Some(operator), Some(code)) => t!(place_in_code, operator, code),
            (Some(name), None) | (None, Some(name)) => name.clone(),
            (None, None) => t!(place_between_operators),
        }
    }
}
