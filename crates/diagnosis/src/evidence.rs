//! All that is known of a run, as numbers. The rules read this and nothing else.

use serde::{Deserialize, Serialize};

use crate::analysis::{
    Cache, Change, Costs, DeviceKind, Doubt, Facts, Figures, Knobs, Predictions, Predictor, Recording,
    Remedy, STARVED, Stage, StarvedBy, Verdict,
};
use crate::finding::{GainIs, Place};
use crate::idle::IdleCause;
use crate::messages::Sentence;
use crate::origin::Origin;
use crate::sampled::{Growth, Line, Sampled};
use crate::trials::{Gain, Trials};

pub struct Evidence {
    pub source: Source,
    pub facts: Facts,
    pub figures: Figures,
    pub doubt: Option<Doubt>,
    /// It ended in an error, so a longer run is no cure for being too short.
    pub has_failed: bool,
    /// Both are `None` if the loader or the cores are unknown, or a doubt rules predictions out.
    pub predictor: Option<Predictor>,
    pub predictions: Option<Predictions>,
    /// The changes that are predicted to be noticeably faster, the best first.
    pub remedies: Vec<Remedy>,
    pub load_parts: Vec<LoadPart>,
    /// `None` unless the device is starved, and the steps tell by what.
    pub starved_by: Option<StarvedBy>,
    pub job: JobEvidence,
}

/// Who measured the steps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[default]
    Trainer,
    Profiler,
    Probe,
    Watch,
    Attach,
}

/// What a trace tells of a user's job, besides its steps.
#[derive(Default)]
pub struct JobEvidence {
    /// The largest first.
    pub idle_causes: Vec<IdleCause>,
    pub communication_ms: Option<f64>,
    /// Whether the host's calls to the GPU were traced.
    pub has_launches: bool,
    pub num_workers: Option<usize>,
    /// Whether most of the waiting for data was in one step.
    pub is_one_stall: bool,
    /// The time to start the workers, each time that they are.
    pub epoch_pause_ms: Option<f64>,
    pub advised: Option<Advised>,
    pub trials: Trials,
    /// What batches that are already loaded gain, for the job with its validation and checkpoints.
    pub ceiling: Option<Gain>,
    /// The training loader's settings, and where they are set.
    pub origin: Option<(Knobs, Origin)>,
    /// New workers would run the script's training themselves, as they import it.
    pub lacks_main_guard: bool,
    /// Whether the profiler has told why the GPU idles.
    pub is_profiled: bool,
    /// `None` unless the probe has sampled the job's stacks.
    pub sampled: Option<Sampled>,
    pub hung: Option<Hung>,
    pub shift: Option<Shift>,
    pub gpu: Gpu,
}

/// From a moment of a watched job on, its steps have had another length.
pub struct Shift {
    pub at_s: f64,
    pub steps: Growth,
    /// The line that explains most of it, with its cost in the quicker steps and in the slower.
    pub line: Option<(Line, Growth)>,
}

/// Shares of the time, where NVML has told them.
#[derive(Default)]
pub struct Gpu {
    /// Other processes were on it.
    pub shared_share: Option<f64>,
    /// It was slowed for its heat or its power supply.
    pub throttled_share: Option<f64>,
}

/// The loop took no step for this long, and was ended.
pub struct Hung {
    pub ms: f64,
    pub place: Option<Place>,
}

/// The settings that a script's loader should have.
pub struct Advised {
    pub knobs: Knobs,
    /// What to type or to write for them.
    pub line: String,
    pub images_per_s: f64,
    /// For the job with its validation and checkpoints.
    pub gain: Gain,
    pub is_as_it_is: bool,
    pub gain_is: GainIs,
}

impl Advised {
    pub fn gains(&self) -> bool {
        self.gain.is_clear()
    }
}

/// A part of loading one batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadPart {
    #[serde(flatten)]
    pub name: Sentence,
    pub ms: f64,
    /// The stage that it belongs to, if any.
    pub stage: Option<Stage>,
}

impl Evidence {
    /// `None` until there is a step. The time that this takes does not grow with the recording.
    pub fn of(recording: &Recording) -> Option<Self> {
        let (facts, mut figures) = (recording.facts, Figures::of(recording)?);
        let costs = Costs::measured(recording);
        let doubt = costs.as_ref().and_then(|costs| Doubt::of(recording, &figures, costs));
        if matches!(doubt, Some(Doubt::TooShort { .. })) {
            figures.verdict = Verdict::Unknown;
        }
        let predictor = match (costs, doubt) {
            (None, _) => {
                log::info!("Nothing is predicted, since the loader's settings or the cores are unknown.");
                None
            }
            (_, Some(doubt)) if doubt.rules_out_predictions() => {
                log::info!("Nothing is predicted, because of this doubt: {doubt:?}");
                None
            }
            (Some(costs), _) => Some(Predictor::new(costs, figures.images_per_s)),
        };
        let predictions = predictor.as_ref().map(|it| it.predictions(&it.loader()));
        let mut evidence =
            Self { doubt, predictor, predictions, ..Self::of_figures(Source::Trainer, facts, figures) };
        evidence.find_remedies();
        if evidence.is_starved() {
            evidence.starved_by = StarvedBy::of(recording);
        }
        Some(evidence)
    }

    /// With no steps to go by, nothing is predicted.
    pub fn of_figures(source: Source, facts: Facts, figures: Figures) -> Self {
        Self {
            source,
            load_parts: load_parts(&facts, &figures),
            facts,
            figures,
            doubt: None,
            has_failed: false,
            predictor: None,
            predictions: None,
            remedies: Vec::new(),
            starved_by: None,
            job: JobEvidence::default(),
        }
    }

    fn find_remedies(&mut self) {
        if let Some((predictor, workers)) = self.enough_workers() {
            self.remedies = predictor.remedies(workers);
        }
    }

    /// What has been measured is no longer predicted.
    pub fn take_in_trials(&mut self, trials: Trials) {
        if !trials.is_empty()
            && let Some(predictor) = &mut self.predictor
        {
            let speeds = trials.of_settings().map(|(knobs, trial)| (knobs, trial.images_per_s));
            predictor.pin(speeds, trials.ceiling().map(|trial| trial.images_per_s));
            self.predictions = Some(predictor.predictions(&predictor.loader()));
            self.find_remedies();
        }
        self.job.ceiling = trials.ceiling().map(|trial| trial.gain);
        self.job.trials = trials;
    }

    pub fn note_failure(&mut self) {
        self.has_failed = true;
        self.doubt.take_if(|doubt| matches!(doubt, Doubt::TooShort { .. }));
    }

    pub fn is_starved(&self) -> bool {
        self.figures.starved_share >= STARVED && self.figures.verdict != Verdict::Unknown
    }

    /// The change to the fewest workers that will do, and what predicts it. `None` if there is nothing to load.
    pub fn enough_workers(&self) -> Option<(&Predictor, Change)> {
        let predictor = self.predictor.as_ref().filter(|it| it.loader().cache != Cache::Device)?;
        let enough = self.predictions.as_ref()?.enough.num_workers;
        let is_more = enough > predictor.loader().policy.workers;
        Some((predictor, if is_more { Change::MoreWorkers(enough) } else { Change::FewerWorkers(enough) }))
    }

    /// What a share of the time is a share of. Validation and checkpoints are in it, if they were seen.
    pub fn whole_step_ms(&self) -> f64 {
        self.job.sampled.as_ref().map_or(self.figures.step_ms, |sampled| sampled.step_ms)
    }

    /// Where no GPU of a user's job was traced, the loop's time between batches stands for the device.
    pub fn lacks_the_gpu(&self) -> bool {
        self.source != Source::Trainer && self.facts.device.kind == DeviceKind::Cpu
    }
}

fn load_parts(facts: &Facts, figures: &Figures) -> Vec<LoadPart> {
    let is_start_simulated = facts.loader.is_some_and(|loader| loader.simulated_start_ms > 0.0);
    let part = |(&stage, &ms): (&Stage, &f64)| {
        let name = match stage {
            Stage::Starting if is_start_simulated => sentence!(stage_starting_workers_simulated),
            Stage::Starting => sentence!(stage_starting_workers),
            stage => stage.label(),
        };
        LoadPart { name, ms, stage: Some(stage) }
    };
    figures.load_ms.iter().map(part).collect()
}
