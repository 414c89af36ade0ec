//! A job that was watched or attached to. Its trace has no steps, only sums for some stretches of its time.

mod format;
mod shift;

use serde::Deserialize;

pub use self::format::{History, Stretch};
use super::device_clock::DeviceClock;
use super::events::About;
use super::stacks::{Merged, Sampling, Setting, steady_growth};
use super::{SPLITTING, updates};
use crate::analysis::{Facts, Figures, Interval, median, ratio};
use crate::error::{Error, Result};
use crate::evidence::{Evidence, Gpu, Hung, Shift, Source};
use crate::messages::Sentence;
use crate::sampled::{Sampled, SampledLoader};
use crate::text::long_duration;
use crate::trace::read::Contents;
use crate::trace::run::Loader;
use crate::wall_clock::{Part, Parts, Reading, WallClock};

const MOST_STRETCHES: usize = 1024;
/// A time with no step at the end is told from the first on. From the second, it is a hang if it is on one line.
const LONG_SILENCE_SECONDS: f64 = 60.0;
const HUNG_SECONDS: f64 = 300.0;

pub struct Watched {
    pub evidence: Evidence,
    pub sampled: Sampled,
    pub wall_clock: WallClock,
    pub loader: Loader,
    pub notices: Vec<Sentence>,
    pub began_s: f64,
    pub knows_cpu: bool,
}

/// The history, once it has been laid out.
struct Run<'a> {
    history: &'a History,
    merged: &'a Merged,
    setting: Setting<'a>,
    clock: Option<&'a DeviceClock>,
    /// These three have an entry for each stretch. The parts are in milliseconds.
    steps: &'a [f64],
    items: Vec<f64>,
    parts: Vec<Parts>,
}

impl Watched {
    pub fn of(contents: &Contents, about: &About) -> Result<Self> {
        let damaged = |cause: String| Error::file(t!(trace_damaged, cause));
        let mut history = History::deserialize(&contents.headers["loaderlabHistory"])
            .map_err(|it| damaged(it.to_string()))?;
        let tail = history.cut_off_the_tail();
        history.stretches.retain(|it| it.seconds > 0.0);
        let is_possible = history.stretches.len() <= MOST_STRETCHES
            && history.total(|it| it.seconds) < 1e9
            && history.training.max(history.validation) < Some(about.loaders.len());
        let (batches, updates) = (history.total(|it| it.batches), history.total(|it| it.updates));
        let by_batches = batches > 0.0 && (updates < SPLITTING * batches || !splits_batches(about, &history));
        let steps = Vec::from_iter(
            history.stretches.iter().map(|it| if by_batches { it.batches } else { it.updates }),
        );
        let merged = contents.headers.get("loaderlabStacks").and_then(|it| Merged::of(it, &history, &steps));
        let (Some(merged), true) = (merged, is_possible) else {
            return Err(damaged("loaderlabHistory".into()));
        };

        let clock = history.has_device_events.then(|| merged.clock());
        let rows = ratio(history.total(|it| it.items), batches) as usize;
        let setting = Setting { about, training: history.training, rows, has_updates: merged.has_updates() };
        let sampling = merged.sampling(merged.window(), setting, clock.as_ref());
        let mut sampling = sampling.ok_or_else(|| Error::file(t!(watch_too_short)))?;
        let items_of =
            |it: &Stretch| if it.items > 0.0 { it.items } else { it.updates * about.step_samples as f64 };
        let run = Run {
            history: &history,
            merged: &merged,
            setting,
            clock: clock.as_ref(),
            steps: &steps,
            items: history.stretches.iter().map(items_of).collect(),
            parts: merged.times.iter().map(|&time| sampling.parts_during(time)).collect(),
        };

        let mut evidence = Evidence::of_figures(history.source, run.facts(), run.figures(&sampling.sampled));
        evidence.job.shift = run.shift();
        evidence.job.gpu = Gpu {
            shared_share: history.gpu_share(|it| it.gpu_shared),
            throttled_share: history.gpu_share(|it| it.gpu_throttled),
        };
        sampling.wall_clock.over_time =
            merged.window().split(steps.len()).map(|it| run.shares_during(it)).collect();
        sampling.wall_clock.readings = (0..steps.len()).map(|index| run.reading(index, &sampling)).collect();
        sampling.wall_clock.changed_at_s = evidence.job.shift.as_ref().map(|it| it.at_s);
        let mut notices = run.notices();
        let silent_seconds: f64 = tail.iter().map(|it| it.seconds).sum();
        if silent_seconds > LONG_SILENCE_SECONDS {
            notices.push(sentence!(notice_silent, time = long_duration(silent_seconds)));
        }
        if silent_seconds > HUNG_SECONDS
            && let Some(place) = tail.last().and_then(|last| merged.standing_in(last))
        {
            evidence.job.hung = Some(Hung { ms: 1e3 * silent_seconds, place: Some(place) });
        }
        let loader = history.training.map(|index| &about.loaders[index]).filter(|it| !it.is_hidden);
        Ok(Self {
            evidence,
            sampled: run.with_growth(sampling.sampled),
            wall_clock: sampling.wall_clock,
            loader: loader.map_or_else(Loader::default, |it| it.settings(it.batch_size)),
            notices,
            began_s: history.began_s,
            knows_cpu: history.stretches.iter().all(|it| it.cpu_seconds.is_some()),
        })
    }
}

/// Two optimizers also step twice for a batch, but the model is then given all of it.
fn splits_batches(about: &About, history: &History) -> bool {
    let batch_size = ratio(history.total(|it| it.items), history.total(|it| it.batches));
    about.step_samples > 0 && (about.step_samples as f64) < batch_size.floor()
}

impl Run<'_> {
    /// NVML's utilization is the job's own only if nobody else has used the GPU.
    fn utilization_by_nvml(&self) -> Option<f64> {
        let is_shared = self.history.gpu_share(|it| it.gpu_shared).is_some_and(|share| share > 0.0);
        if is_shared || self.clock.is_some() { None } else { self.history.gpu_share(|it| it.gpu_busy) }
    }

    fn facts(&self) -> Facts {
        let has_gpu_times = self.clock.is_some() || self.utilization_by_nvml().is_some();
        updates::facts(self.setting.about.cores_of_a_rank(), has_gpu_times)
    }

    /// Its shares are of the training steps, and are widened to the whole run later.
    fn figures(&self, sampled: &Sampled) -> Figures {
        let (steps, whole_ms) = (self.steps.iter().sum::<f64>(), self.merged.window().ms());
        let training_ms: f64 = self.parts.iter().map(|parts| parts.in_steps()).sum();
        let in_steps = ratio(training_ms, whole_ms);
        let utilization = ratio(self.utilization_by_nvml().unwrap_or(sampled.time.model), in_steps).min(1.0);
        let starved_share = ratio(sampled.time.input, in_steps).min(1.0 - utilization);
        Figures {
            steps: steps as usize,
            elapsed_ms: whole_ms,
            images_per_s: 1e3 * ratio(self.items.iter().sum(), training_ms),
            step_ms: ratio(training_ms, steps),
            loader_wait_ms: ratio(sampled.time.input * whole_ms, steps),
            cores_used: 1e3 * self.history.total(|it| it.cpu_seconds.unwrap_or(0.0)) / whole_ms,
            utilization,
            starved_share,
            idle_share: 1.0 - utilization - starved_share,
            ..Figures::default()
        }
    }

    /// Stretches differ in length, and the chart's do not.
    fn shares_during(&self, during: Interval) -> Parts {
        let mut sum = Parts::default();
        for (time, parts) in self.merged.times.iter().zip(&self.parts) {
            for part in Part::ALL {
                *sum.get_mut(part) += parts.get(part) * ratio(during.overlap_ms(*time), time.ms());
            }
        }
        sum.shares()
    }

    /// `None` for a stretch that went mostly on validation and checkpoints, whose few steps tell little.
    fn step_ms(&self, index: usize) -> Option<f64> {
        let (parts, steps) = (self.parts[index], self.steps[index]);
        (steps > 0.0 && 2.0 * parts.in_steps() > parts.total()).then(|| parts.in_steps() / steps)
    }

    fn reading(&self, index: usize, sampling: &Sampling) -> Reading {
        let (stretch, time) = (&self.history.stretches[index], self.merged.times[index]);
        let each_second = |count: f64| count / stretch.seconds;
        let of_the_gpu =
            |seconds: Option<f64>| seconds.map(|it| ratio(it, stretch.gpu_seconds).clamp(0.0, 1.0));
        let parts = sampling.lost_during(time).unwrap_or(self.parts[index]);
        // A host that drives a GPU waits for other ranks wherever it waits for that.
        let own_ms = if self.setting.about.has_gpu {
            parts.input + parts.host + parts.checkpoint
        } else {
            time.ms() - sampling.with_ranks_ms(self.merged, time)
        };
        Reading {
            until_s: time.end / 1e3,
            steps_per_s: (!self.history.is_from_outside()).then(|| each_second(self.steps[index])),
            samples_per_s: self.items.iter().any(|&it| it > 0.0).then(|| each_second(self.items[index])),
            cores: stretch.cpu_seconds.map(each_second),
            memory_bytes: stretch.memory_bytes,
            worker_bytes: stretch.worker_bytes,
            own_share: ratio(own_ms, time.ms()),
            gpu_utilization: of_the_gpu(stretch.gpu_busy),
            gpu_throttled_share: of_the_gpu(stretch.gpu_throttled),
            gpu_memory_bytes: stretch.gpu_memory_bytes,
        }
    }

    fn shift(&self) -> Option<Shift> {
        let (first, steps) = shift::find(&Vec::from_iter((0..self.steps.len()).map(|it| self.step_ms(it))))?;
        let (at_ms, window) = (self.merged.times[first].start, self.merged.window());
        let side = |start, end| self.merged.sampling(Interval { start, end }, self.setting, self.clock);
        let (before, after) = (side(window.start, at_ms)?.sampled, side(at_ms, window.end)?.sampled);
        let (quick, slow) = if steps.to_ms > steps.from_ms { (before, after) } else { (after, before) };
        let line = shift::line_that_differs(&quick, &slow, (steps.to_ms - steps.from_ms).abs());
        Some(Shift { at_s: at_ms / 1e3, steps, line })
    }

    fn with_growth(&self, mut sampled: Sampled) -> Sampled {
        let usual_step_ms = |during: Interval| {
            let is_within = |&index: &usize| during.contains(self.merged.times[index].end);
            median((0..self.steps.len()).filter(is_within).filter_map(|index| self.step_ms(index)))
        };
        sampled.growth = steady_growth(self.merged.window(), usual_step_ms);
        // A line that has changed once does not go on growing.
        if sampled.growth.is_none() {
            for line in &mut sampled.lines {
                line.growth = None;
            }
        }
        if self.history.is_from_outside() {
            sampled.step_ms = 0.0;
        }
        let about = self.setting.about;
        let loader = self.history.training.map(|index| &about.loaders[index]).filter(|it| !it.is_hidden);
        Sampled { loader: loader.map(|it| SampledLoader::of(it, about, None)), ..sampled }
    }

    fn notices(&self) -> Vec<Sentence> {
        let time = long_duration(self.merged.window().ms() / 1e3);
        let of_the_source = match self.history.source {
            Source::Attach => sentence!(notice_attached, time),
            _ if self.setting.about.ending == "running" => sentence!(notice_watching, time),
            _ => sentence!(notice_watched, time),
        };
        let of_the_device = if self.clock.is_some() {
            sentence!(notice_gpu_from_events)
        } else if self.utilization_by_nvml().is_some() {
            sentence!(notice_gpu_from_nvml)
        } else if self.setting.about.has_gpu {
            sentence!(notice_gpu_may_hide)
        } else {
            sentence!(notice_loop_stands_in)
        };
        vec![of_the_source, of_the_device]
    }
}
