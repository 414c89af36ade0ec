//! The diagnosis of one run, from any source: its figures, its verdict, and what the rules have found.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::{
    CpuSource, DeviceKind, Doubt, Knobs, NOTICEABLE, Prediction, Stage, StarvedBy, Verdict,
};
use crate::evidence::{Evidence, LoadPart, Source};
use crate::finding::{Finding, GainIs, Place};
use crate::idle::IdleCause;
use crate::messages::{Sentence, Translation};
use crate::rules::{self, Rules};
use crate::text::fixed;
use crate::trials::Trials;
use crate::wall_clock::{Parts, WallClock};

/// A run's figures. Shares and accuracy go from 0 to 1.
///
/// The API is `warmup_steps`, `images_per_s`, `gpu_utilization`, `gpu_starved_share`, `cpu_cores_used`,
/// `test_accuracy`, `headline` and `advice`. The rest is for loaderlab's own crates, and may change.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Summary {
    /// The steps at the start, or after the last change of settings, that are left out.
    pub warmup_steps: usize,
    /// The steps that are counted, of all trainers.
    pub steps: usize,
    /// Throughput, of all trainers together.
    pub images_per_s: f64,
    /// How far the throughput of parts of the run lay either side of that.
    pub images_per_s_spread: Option<f64>,
    /// The share of the time in which the device computed.
    pub gpu_utilization: f64,
    /// The share of the time in which the device waited for data.
    pub gpu_starved_share: f64,
    pub gpu_idle_share: f64,
    /// The parts of that which went on `host_work_ms` and on `pause_ms`.
    pub host_work_share: f64,
    pub pause_share: f64,
    pub starved_by: Option<StarvedBy>,
    /// Of the whole run's wall clock, up to the latest evaluation. No other figure counts that time.
    pub evaluation_share: Option<f64>,
    /// Means for one step.
    pub step_ms: f64,
    pub gpu_busy_ms: f64,
    pub loader_wait_ms: f64,
    pub gpu_wait_ms: f64,
    /// Upload, submit and other.
    pub trainer_ms: f64,
    pub recording_us: f64,
    /// The mean time of each stage of loading, for one batch.
    pub load_ms: BTreeMap<Stage, f64>,
    /// How many cores were kept busy, on average.
    pub cpu_cores_used: f64,
    pub cpu_source: CpuSource,
    /// The share of the time in which each worker had a batch to load, trainer by trainer.
    pub worker_busy: Vec<Vec<f64>>,
    /// The most that was seen in loaded batches waiting for their trainers, and the most that could be.
    pub prefetch_bytes: u64,
    pub prefetch_limit_bytes: u64,
    pub gpu_bytes: u64,
    pub dispatches_per_step: u32,
    pub skipped_steps: usize,
    /// At the latest evaluation; with several trainers, their mean.
    pub test_accuracy: Option<f64>,
    pub verdict: Verdict,
    /// The verdict in one plain sentence, in English.
    pub headline: String,
    /// The cause, and what to change, a sentence or two each, in English.
    pub advice: Vec<String>,
    /// The change that the advice rates best.
    pub suggestion: Option<Suggestion>,
    /// For a run that is too short to tell, a length that would do.
    pub needed_steps: Option<usize>,
    pub needed_seconds: Option<f64>,
    /// Empty where predictions are withheld, and the fields below are then `None`.
    pub what_if: Vec<Prediction>,
    /// The fewest workers that come close to the best of `what_if`.
    pub enough_workers: Option<usize>,
    /// Predicted: the device with no loader, and these workers with no device.
    pub gpu_ceiling_images_per_s: Option<f64>,
    /// `None` when there is nothing to load, as with `cache=gpu`.
    pub loader_ceiling_images_per_s: Option<f64>,
    pub source: Source,
    /// The largest first. `None` in a report from before there were findings.
    findings: Option<Vec<Finding>>,
    pub wording: Wording,
    pub unknown: Unknown,

    /// The part of busy in which only collectives ran, which may have been waiting for another rank.
    /// This and the fields below are of a user's job.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub communication_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worker_bytes: Option<u64>,
    /// Shares of the loop's wall clock, where its stacks were sampled.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Parts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wall_clock: Option<WallClock>,
    /// The largest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub idle_causes: Vec<IdleCause>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub load_parts: Vec<LoadPart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advised: Option<Knobs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advised_images_per_s: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advised_is: Option<GainIs>,
    /// The measured speed on batches that are already loaded, over the speed as it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ceiling_gain: Option<f64>,
    #[serde(skip_serializing_if = "Trials::is_empty")]
    pub trials: Trials,
    /// Our own settings that simulate the job.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub playground: Vec<(String, String)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Suggestion {
    pub setting: String,
    pub value: String,
}

/// What is said besides the findings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wording {
    pub headline: Sentence,
    /// These come before the findings in `advice`, and `remarks` after them.
    pub leading: Vec<Sentence>,
    pub remarks: Vec<Sentence>,
}

/// The figures that a trace does not tell. Their fields are 0, so read them through the methods that give an `Option`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unknown {
    pub speed: bool,
    pub loader_wait: bool,
    pub cpu: bool,
    /// With them goes every time of one step, also a finding's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steps: bool,
}

#[doc(hidden)]
impl Summary {
    pub fn of(evidence: &Evidence, rules: &Rules) -> Self {
        let (figures, predictions, job) = (&evidence.figures, evidence.predictions.as_ref(), &evidence.job);
        let (findings, wording) = rules.apply(evidence);
        let mut summary = Self {
            warmup_steps: figures.warmup_steps,
            steps: figures.steps,
            images_per_s: figures.images_per_s,
            images_per_s_spread: figures.spread.map(|share| share * figures.images_per_s),
            gpu_utilization: figures.utilization,
            gpu_starved_share: figures.starved_share,
            gpu_idle_share: figures.idle_share,
            host_work_share: figures.host_work_share,
            pause_share: figures.pause_share,
            starved_by: evidence.starved_by,
            step_ms: figures.step_ms,
            gpu_busy_ms: figures.busy_ms,
            loader_wait_ms: figures.loader_wait_ms,
            gpu_wait_ms: figures.device_wait_ms,
            trainer_ms: figures.trainer_ms,
            recording_us: figures.recording_us,
            load_ms: figures.load_ms.clone(),
            cpu_cores_used: figures.cores_used,
            cpu_source: figures.cpu_source,
            worker_busy: figures.worker_busy.clone(),
            skipped_steps: figures.skipped_steps,
            verdict: figures.verdict,
            enough_workers: predictions.map(|it| it.enough.num_workers),
            what_if: predictions.map(|it| it.what_if.clone()).unwrap_or_default(),
            gpu_ceiling_images_per_s: predictions.map(|it| it.device_ceiling),
            loader_ceiling_images_per_s: predictions.and_then(|it| it.loader_ceiling),
            source: evidence.source,
            headline: wording.headline.text.clone(),
            findings: Some(findings),
            wording,
            communication_ms: job.communication_ms,
            time: job.sampled.as_ref().map(|sampled| sampled.time),
            idle_causes: job.idle_causes.clone(),
            load_parts: evidence.load_parts.clone(),
            advised: job.advised.as_ref().map(|it| it.knobs),
            advised_images_per_s: job.advised.as_ref().map(|it| it.images_per_s),
            advised_is: job.advised.as_ref().map(|it| it.gain_is),
            ceiling_gain: job.ceiling.map(|gain| gain.factor),
            trials: job.trials.clone(),
            ..Self::default()
        };
        summary.advice = summary.all_advice().into_iter().map(|sentence| sentence.text).collect();
        if let Some(Doubt::TooShort { steps, ms }) = evidence.doubt {
            (summary.needed_steps, summary.needed_seconds) = (Some(steps), Some(ms / 1e3));
        }
        if let Some(change) = rules::suggestion(evidence) {
            let (setting, value) = change.setting();
            summary.suggestion = Some(Suggestion { setting: setting.into(), value });
        }
        summary
    }

    pub fn with_no_findings(headline: Sentence) -> Self {
        let wording = Wording { headline, ..Wording::default() };
        Self {
            headline: wording.headline.text.clone(),
            findings: Some(Vec::new()),
            wording,
            ..Self::default()
        }
    }

    pub fn findings(&self) -> &[Finding] {
        self.findings.as_deref().unwrap_or_default()
    }

    /// What any change to the loading could gain at most.
    pub fn ceiling(&self) -> Option<String> {
        Some(match self.ceiling_gain? {
            gain if gain >= NOTICEABLE => t!(ceiling, gain = fixed(gain, if gain < 2.0 { 2 } else { 1 })),
            _ => t!(ceiling_is_reached),
        })
    }

    /// For showing where the job ran. `known` are places that have their source.
    pub fn add_source(&mut self, known: &[Place]) {
        let of_findings = self.findings.iter_mut().flatten().map(|finding| &mut finding.place);
        let of_lines = self.wall_clock.iter_mut().flat_map(|it| &mut it.lines).map(|line| &mut line.place);
        for place in of_findings.chain(of_lines).flatten() {
            let is_it =
                |it: &&Place| (&it.file, it.line, &it.function) == (&place.file, place.line, &place.function);
            if let Some(found) = known.iter().find(is_it) {
                place.source = found.source.clone();
            }
        }
    }

    /// What no finding says.
    pub fn remarks(&self) -> Vec<String> {
        self.wording.leading.iter().chain(&self.wording.remarks).map(Sentence::to_string).collect()
    }

    /// The findings in brief, among the remarks.
    pub fn all_advice(&self) -> Vec<Sentence> {
        let mut advice = self.wording.leading.clone();
        for finding in self.findings() {
            advice.push(finding.in_brief());
            advice.extend_from_slice(&finding.alternatives);
        }
        advice.extend_from_slice(&self.wording.remarks);
        advice
    }

    /// What a file's `translation` lists.
    pub fn sentences(&self) -> Vec<Sentence> {
        let mut sentences = self.all_advice();
        sentences.push(self.wording.headline.clone());
        sentences.extend(self.findings().iter().map(|finding| finding.remedy.clone()));
        sentences.extend(self.load_parts.iter().map(|part| part.name.clone()));
        sentences
    }

    /// A file from before there were findings has only English texts, and perhaps their translation.
    pub fn migrate(&mut self, translation: Option<&Translation>) {
        if self.findings.is_none() {
            let remarks = self.advice.iter().cloned().map(Sentence::from).collect();
            self.wording = Wording { headline: self.headline.clone().into(), leading: Vec::new(), remarks };
            let part =
                |(&stage, &ms): (&Stage, &f64)| LoadPart { name: stage.label(), ms, stage: Some(stage) };
            self.load_parts = self.load_ms.iter().map(part).collect();
        }
        let Some(translation) = translation else { return };
        let remedies = self.findings.iter_mut().flatten().map(|finding| &mut finding.remedy);
        let parts = self.load_parts.iter_mut().map(|part| &mut part.name);
        for sentence in self.wording.remarks.iter_mut().chain(remedies).chain(parts) {
            translation.restore(sentence);
        }
        translation.restore(&mut self.wording.headline);
    }

    pub fn speed(&self) -> Option<f64> {
        (!self.unknown.speed).then_some(self.images_per_s)
    }

    pub fn wait_ms(&self) -> Option<f64> {
        (!self.unknown.loader_wait && !self.unknown.steps).then_some(self.loader_wait_ms)
    }

    pub fn known_step_ms(&self) -> Option<f64> {
        (!self.unknown.steps).then_some(self.step_ms)
    }

    pub fn starved_share(&self) -> Option<f64> {
        (!self.unknown.loader_wait).then_some(self.gpu_starved_share)
    }

    pub fn cores_used(&self) -> Option<f64> {
        (!self.unknown.cpu).then_some(self.cpu_cores_used)
    }

    /// A user's samples need not be images.
    pub fn speed_unit(&self) -> String {
        if self.source == Source::Trainer { t!(unit_images_per_s) } else { t!(unit_samples_per_s) }
    }

    /// As people read it. A file says `gpu-bound` whatever the device.
    pub fn verdict_label(&self, device: DeviceKind) -> String {
        match self.verdict {
            Verdict::LoaderBound => t!(verdict_loader_bound),
            Verdict::OverheadBound => t!(verdict_overhead_bound),
            Verdict::Unknown => t!(verdict_unknown),
            Verdict::Mixed => t!(verdict_mixed),
            Verdict::GpuBound if device == DeviceKind::Gpu => t!(verdict_gpu_bound),
            Verdict::GpuBound if self.source == Source::Trainer => t!(verdict_cpu_bound),
            // Where no GPU was traced, a loop that is fed may still be bound by one.
            Verdict::GpuBound => t!(verdict_fed),
        }
    }
}
