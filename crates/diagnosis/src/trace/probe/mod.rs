//! Steps from the probe's recording: one for each batch of the training loader, or else for each update of the weights.
//! They were timed without the profiler. Device events tell what the GPU lost in each, and the profiler divides the rest.

mod batches;
mod clocks;
mod costs;
mod device_clock;
mod events;
mod hang;
pub mod history;
mod notices;
mod stacks;
mod steps;
pub mod trials;
mod updates;

use std::collections::BTreeMap;

use serde::Deserialize;

use self::batches::{as_the_loop_got_them, batches_of, training_loader};
use self::device_clock::DeviceClock;
use self::events::{About, Event, Happening, Kind};
pub use self::hang::Hang;
use self::stacks::{Sampling, Training};
use self::steps::TrainingLoop;
use super::kineto::Profile;
use super::read::Contents;
use super::run::{Loader, MOST_BATCH_SIZE};
use crate::analysis::{Facts, ProcessCosts, Step, ratio};
use crate::error::{Error, Result};
use crate::evidence::{Hung, LoadPart};
use crate::messages::Sentence;
use crate::sampled::{Sampled, SampledLoader};
use crate::wall_clock::WallClock;

/// Only a history needs the second.
const VERSION: u32 = 2;
/// From this load on, what it costs to hand a batch over hardly changes a prediction.
const HEAVY_LOAD_MS: f64 = 20.0;
/// With fewer optimizer steps for a batch than the first, gradients are accumulated. With more than the second, the
/// batch may be split.
const ACCUMULATING: f64 = 0.75;
const SPLITTING: f64 = 1.5;
/// A worker with less than this share of an even number of batches gives next to nothing.
const GIVING: f64 = 0.1;

pub struct Recorded {
    pub facts: Facts,
    pub loader: Loader,
    pub steps: Vec<Step>,
    pub parts: Vec<LoadPart>,
    pub worker_bytes: Option<u64>,
    /// The time to start the workers, each time that they are.
    pub epoch_pause_ms: Option<f64>,
    pub notices: Vec<Sentence>,
    pub sampled: Option<(Sampled, WallClock)>,
    pub hung: Option<Hung>,
}

/// The probe's trace, once it has been read.
struct Job<'a> {
    about: &'a About,
    /// In the order of their ends.
    events: &'a [Happening],
    training: Training,
    sampling: Option<&'a Sampling<'a>>,
    clock: Option<&'a DeviceClock>,
    /// For each of the profiler's steps.
    gpu_ms: Option<f64>,
}

pub fn about(contents: &Contents) -> Result<About> {
    let about = About::deserialize(&contents.headers["loaderlab"])
        .map_err(|cause| Error::file(t!(trace_damaged, cause = cause.to_string())))?;
    if about.version > VERSION {
        return Err(Error::file(t!(file_too_new, version = about.version, newest = VERSION)));
    }
    Ok(about)
}

/// A job that was killed, or that hung, has its last steps with no device events. Those are left out.
fn device_clock(about: &About, events: &mut Vec<Happening>, is_profiled: bool) -> Option<DeviceClock> {
    let clock = DeviceClock::of(&about.device_events, is_profiled)?;
    let is_a_trials = |event: &Happening| event.loader.is_some_and(|index| !about.is_the_scripts(index));
    let is_known = |event: &Happening| is_a_trials(event) || event.time().start <= clock.known_until_ms();
    if 2 * events.iter().filter(|event| is_known(event)).count() < events.len() {
        return None;
    }
    events.retain(is_known);
    Some(clock)
}

impl Recorded {
    /// `profile` is of the steps that the profiler saw, if it saw a GPU.
    pub fn of(contents: &Contents, about: &About, profile: Option<&Profile>) -> Result<Self> {
        let mut events = Vec::from_iter(contents.own_events::<Event>().map(|event| event.args));
        events.retain(|event| event.loader.is_none_or(|index| index < about.loaders.len()));
        events.sort_by(|a, b| a.time().end.total_cmp(&b.time().end));
        let clock = device_clock(about, &mut events, profile.is_some());
        let clock = clock.as_ref();
        let loader = training_loader(&events, |index| about.is_the_scripts(index));
        // The few that were heard of would make the rest look like accumulation, or like validation.
        if about.updates_stopped {
            events.retain(|event| event.kind != Kind::Optimizer);
        }
        let training = Training { loader, steps_by_batches: are_batches_the_steps(about, &events, loader) };
        let stacks = contents.headers.get("loaderlabStacks");
        let sampling = stacks.and_then(|stacks| Sampling::of(stacks, &events, about, training, clock));
        for index in 0..about.loaders.len() {
            clocks::spread_ticks(&mut events, index);
        }
        clocks::count_helpers(&mut events, sampling.as_ref().map_or(0.0, |it| it.off_core.helped_share));

        let gpu_ms = profile
            .map(|it| it.steps.iter().map(|step| step.gpu_busy_ms).sum::<f64>() / it.steps.len() as f64);
        let job = Job { about, events: &events, training, sampling: sampling.as_ref(), clock, gpu_ms };
        let mut recorded = match (loader, &sampling) {
            (_, Some(sampling)) if !training.steps_by_batches || job.is_loading_unseen() => {
                job.by_updates(sampling)
            }
            (Some(index), _) => job.by_batches(index),
            (None, _) if events.is_empty() => Err(Error::file(t!(record_no_steps))),
            (None, _) => Err(Error::file(t!(record_no_whole_step))),
        }?;

        let mut notices = Vec::new();
        if let Some(hang) = &about.hang {
            let rank = contents.headers.get("distributedInfo").and_then(|info| info["rank"].as_u64());
            notices.push(hang.notice(rank));
            recorded.hung = Some(hang.evidence(rank));
        }
        notices.extend(notices::of_the_job(about, &events, loader, recorded.steps.len()));
        recorded.notices.splice(..0, notices);
        recorded.loader.lacks_main_guard = about.lacks_main_guard;
        let sampled_loader = job.sampled_loader();
        recorded.loader.most_workers = sampled_loader.as_ref().and_then(|it| it.most_workers);
        if let Some(Sampling { sampled, wall_clock, are_lines_rough, .. }) = sampling {
            if are_lines_rough {
                recorded.notices.push(sentence!(notice_rough_lines));
            }
            recorded.sampled = Some((Sampled { loader: sampled_loader, ..sampled }, wall_clock));
        }
        Ok(recorded)
    }
}

/// Not where the loop splits a loader's batches, or puts its own together from samples.
fn are_batches_the_steps(about: &About, events: &[Happening], training: Option<usize>) -> bool {
    let Some(index) = training else { return false };
    log::info!("The training loader is {}.", about.loaders[index].key);
    let loads =
        Vec::from_iter(events.iter().filter(|it| it.loader == training).filter_map(|it| it.load.as_ref()));
    let updates_each = ratio(events.iter().filter(|it| it.is_update()).count() as f64, loads.len() as f64);
    if updates_each == 0.0 {
        return true;
    }
    if about.loaders[index].is_unbatched {
        return (ACCUMULATING..SPLITTING).contains(&updates_each);
    }
    // Two optimizers also step twice for a batch, but the model is then given all of it.
    let batch_size = loads.iter().map(|load| load.samples).max().unwrap_or(0);
    updates_each < SPLITTING || about.step_samples == 0 || about.step_samples >= batch_size
}

impl Job<'_> {
    fn updates_in_a_batch(&self) -> f64 {
        ratio(self.updates().len() as f64, self.given().count() as f64)
    }

    fn device_notice(&self) -> Sentence {
        notices::of_the_device(self.about, self.clock.is_some(), self.gpu_ms.is_some())
    }

    fn given(&self) -> impl Iterator<Item = &Happening> {
        self.events.iter().filter(|it| it.load.is_some() && it.loader == self.training.loader)
    }

    fn updates(&self) -> Vec<&Happening> {
        self.events.iter().filter(|event| event.is_update()).collect()
    }

    /// The loader has workers of its own kind, or is one that a framework has made and hidden.
    fn is_loading_unseen(&self) -> bool {
        self.training.loader.is_some_and(|index| self.about.loaders[index].is_hidden)
            || self.given().flat_map(|it| &it.load).all(|load| load.samples == 0)
    }

    fn sampled_loader(&self) -> Option<SampledLoader> {
        let loader = Some(&self.about.loaders[self.training.loader?]).filter(|it| !it.is_hidden)?;
        Some(SampledLoader::of(loader, self.about, self.giving_workers()))
    }

    /// Only a stream's workers can be left with nothing, and that shows once all have had a few turns.
    fn giving_workers(&self) -> Option<usize> {
        let loader = &self.about.loaders[self.training.loader?];
        let mut batches = BTreeMap::<usize, f64>::new();
        for worker in self.given().filter_map(|it| it.load.as_ref()?.worker) {
            *batches.entry(worker).or_default() += 1.0;
        }
        let even = ratio(batches.values().sum(), loader.num_workers as f64);
        (loader.iterable && even >= 2.0).then(|| batches.values().filter(|&&it| it >= GIVING * even).count())
    }

    fn by_updates(&self, sampling: &Sampling) -> Result<Recorded> {
        let (about, updates) = (self.about, self.updates());
        let loader = self.training.loader.map(|index| &about.loaders[index]).filter(|it| !it.is_hidden);
        let (ends, samples) = match loader.and_then(|it| it.batch_size) {
            Some(batch_size) if updates.is_empty() => (self.given().collect(), batch_size),
            Some(batch_size) if about.step_samples == 0 => {
                (updates, batch_size.saturating_mul(self.given().count()) / self.updates().len())
            }
            _ if updates.is_empty() => (self.given().collect(), 0),
            _ => (updates, about.step_samples),
        };
        let updates_each = if about.is_profiled_by_batches { self.updates_in_a_batch() } else { 1.0 };
        let gpu_ms = self.gpu_ms.map(|ms| ratio(ms, updates_each));
        let steps = updates::steps(&ends, sampling, samples.min(MOST_BATCH_SIZE), gpu_ms);
        if steps.is_empty() {
            return Err(Error::file(t!(record_no_whole_step)));
        }
        let why = if loader.is_some() { sentence!(notice_own_batches) } else { sentence!(notice_no_loader) };
        Ok(Recorded {
            facts: updates::facts(about.cores_of_a_rank(), gpu_ms.is_some() || self.clock.is_some()),
            loader: loader.map_or_else(Loader::default, |it| it.settings(it.batch_size)),
            steps,
            parts: Vec::new(),
            worker_bytes: about.worker_bytes,
            epoch_pause_ms: None,
            notices: vec![why, self.device_notice()],
            sampled: None,
            hung: None,
        })
    }

    fn by_batches(&self, training: usize) -> Result<Recorded> {
        let (about, events, updates) = (self.about, self.events, self.updates());
        let (loader, own) = (&about.loaders[training], batches_of(events, training));
        let copy = about.loaders.iter().position(|it| it.is_trial);
        let trial = copy.map(|index| batches_of(events, index)).unwrap_or_default();
        let trials_workers = copy.map_or(1, |index| about.loaders[index].num_workers);
        let processes = match loader.num_workers {
            0 => costs::process_costs(&own, &trial, trials_workers, 1e3 * about.trial_shutdown),
            workers => costs::process_costs(&own, &own, workers, 0.0).map(|it| ProcessCosts {
                saved_in_process_ms: costs::saved_in_process_ms(&own, &trial),
                ..it
            }),
        };
        let is_in_background =
            updates.first().zip(own.first()).is_some_and(|(a, b)| a.thread != b.next.thread);
        let batches = if is_in_background {
            as_the_loop_got_them(own, &Vec::from_iter(updates.iter().map(|update| update.time().end)))
        } else {
            own
        };
        if batches.is_empty() {
            return Err(Error::file(t!(record_no_whole_step)));
        }

        let updates_each = updates.len() as f64 / batches.len() as f64;
        let looping = TrainingLoop {
            batches: &batches,
            loader,
            cores: about.cores_of_a_rank(),
            is_in_background,
            sampling: self.sampling,
            clock: self.clock,
            rows_of_a_sample: if loader.is_unbatched { about.step_samples.max(1) } else { 1 },
        };
        let gpu_ms = self.gpu_ms.map(|ms| if about.is_profiled_by_batches { ms } else { updates_each * ms });
        let settled = &batches[batches.len() / 4..];
        let load_ms =
            settled.iter().map(|batch| batch.load.spent().wall_ms).sum::<f64>() / settled.len() as f64;
        let can_predict = processes.is_some() || load_ms >= HEAVY_LOAD_MS;
        let most_workers = about.most_workers(loader);
        let mut facts = looping.facts(gpu_ms, ProcessCosts { most_workers, ..processes.unwrap_or_default() });

        let remarks = [
            (!updates.is_empty() && updates_each < ACCUMULATING, sentence!(notice_accumulation)),
            (is_in_background, sentence!(notice_background_loader)),
            (loader.iterable, sentence!(notice_iterable)),
            (true, self.device_notice()),
            (processes.is_none() && can_predict, sentence!(notice_no_trial)),
            (!can_predict, sentence!(notice_no_trial_no_predictions)),
        ];
        let notices =
            Vec::from_iter(remarks.into_iter().filter_map(|(applies, text)| applies.then_some(text)));
        if !can_predict {
            log::info!(
                "A batch loads in {load_ms:.1} ms and no worker was tried, so the cores are left unknown."
            );
            facts.cores = None;
        }
        if self.giving_workers().is_some_and(|giving| giving < loader.num_workers) {
            log::info!(
                "Some workers give nothing, which the model cannot have, so the cores are left unknown."
            );
            facts.cores = None;
        }
        let costs_now = if loader.num_workers > 0 { processes } else { None };
        let restarts = if loader.persistent_workers { None } else { costs_now };
        let storage_share = self.sampling.map_or(0.0, |it| it.off_core.storage_share);
        Ok(Recorded {
            loader: loader.settings(facts.loader.map(|it| it.batch_size)),
            facts,
            steps: looping.steps(gpu_ms),
            parts: costs::parts(settled, costs_now, looping.are_cores_full(), storage_share),
            worker_bytes: about.worker_bytes,
            epoch_pause_ms: restarts.map(|costs| costs.start_ms * loader.num_workers as f64),
            notices,
            sampled: None,
            hung: None,
        })
    }
}
