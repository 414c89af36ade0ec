//! Steps from the probe's recording, one for each batch of the training loader. They were timed without the
//! profiler. Where it then saw a GPU, each is given the GPU's time from there.

mod batches;
mod costs;
mod events;
mod hang;
mod steps;

use serde::Deserialize;

use self::batches::{as_the_loop_got_them, batches_of, training_loader};
use self::events::{About, Event, Happening, Kind, LoaderAbout};
pub use self::hang::Hang;
use self::steps::TrainingLoop;
use super::kineto::Profile;
use super::read::{Contents, without_paths};
use super::run::Loader;
use crate::analysis::{Facts, ProcessCosts, Step};
use crate::error::{Error, Result};
use crate::evidence::LoadPart;
use crate::messages::Sentence;
use crate::text::{duration, fixed};

const VERSION: u32 = 1;
/// From this load on, what it costs to hand a batch over hardly changes a prediction.
const HEAVY_LOAD_MS: f64 = 20.0;
/// With fewer optimizer steps for a batch than this, gradients are accumulated.
const ACCUMULATING: f64 = 0.75;
const MOST_OTHER_LOADERS: usize = 8;
const MOST_CORES: f64 = 4096.0;

pub struct Recorded {
    pub facts: Facts,
    pub loader: Loader,
    pub steps: Vec<Step>,
    pub parts: Vec<LoadPart>,
    pub worker_bytes: Option<u64>,
    /// The time to start the workers, each time that they are.
    pub epoch_pause_ms: Option<f64>,
    pub notices: Vec<Sentence>,
}

impl Recorded {
    /// `profile` is of the steps that the profiler saw, if it saw a GPU.
    pub fn of(contents: &Contents, profile: Option<&Profile>) -> Result<Self> {
        let about = About::deserialize(&contents.headers["loaderlab"])
            .map_err(|cause| Error::file(t!(trace_damaged, cause = cause.to_string())))?;
        if about.version > VERSION {
            return Err(Error::file(t!(file_too_new, version = about.version, newest = VERSION)));
        }
        let mut events = Vec::from_iter(contents.own_events::<Event>().map(|event| event.args));
        events.sort_by(|a, b| a.time().end.total_cmp(&b.time().end));
        let is_the_scripts = |index: usize| about.loaders.get(index).is_some_and(|loader| !loader.is_trial);
        let Some(training) = training_loader(&events, is_the_scripts) else {
            return Err(Error::file(no_loader(&updates_in(&events))));
        };
        log::info!("The training loader is {}.", about.loaders[training].key);
        // The few that were heard of would make the rest look like accumulation, or like validation.
        if about.updates_stopped {
            events.retain(|event| event.kind != Kind::Optimizer);
        }
        let updates = updates_in(&events);
        let (loader, own) = (&about.loaders[training], batches_of(&events, training));
        let trial = about.loaders.iter().position(|it| it.is_trial).map(|index| batches_of(&events, index));
        let trial = trial.unwrap_or_default();
        let processes = match loader.num_workers {
            0 => costs::process_costs(&own, &trial, 1, 1e3 * about.trial_shutdown),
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

        let cores = (about.cores / about.local_ranks.max(1) as f64).round().clamp(1.0, MOST_CORES);
        let looping = TrainingLoop { batches: &batches, loader, cores, is_in_background };
        let updates_each = updates.len() as f64 / batches.len() as f64;
        let gpu_ms = profile.map(|profile| {
            updates_each * profile.steps.iter().map(|step| step.gpu_busy_ms).sum::<f64>()
                / profile.steps.len() as f64
        });
        let settled = &batches[batches.len() / 4..];
        let load_ms =
            settled.iter().map(|batch| batch.load.spent().wall_ms).sum::<f64>() / settled.len() as f64;
        let can_predict = processes.is_some() || load_ms >= HEAVY_LOAD_MS;

        let mut notices = Vec::new();
        if let Some(hang) = &about.hang {
            let rank = contents.headers.get("distributedInfo").and_then(|info| info["rank"].as_u64());
            notices.push(hang.notice(rank));
        }
        for (index, other) in about.loaders.iter().enumerate() {
            if index != training && !other.is_trial && notices.len() < MOST_OTHER_LOADERS {
                notices.push(other_loader(&events, index, other));
            }
        }
        let remarks = [
            (
                about.ending != "enough" && about.hang.is_none(),
                sentence!(notice_ended_early, steps = batches.len()),
            ),
            (updates.is_empty() && !about.updates_stopped, sentence!(notice_no_optimizer)),
            (about.updates_stopped, sentence!(notice_updates_stopped)),
            (!updates.is_empty() && updates_each < ACCUMULATING, sentence!(notice_accumulation)),
            (is_in_background, sentence!(notice_background_loader)),
            (loader.iterable, sentence!(notice_iterable)),
            (gpu_ms.is_some(), sentence!(notice_gpu_from_profile)),
            (gpu_ms.is_none() && about.has_gpu, sentence!(notice_gpu_not_traced)),
            (gpu_ms.is_none() && !about.has_gpu, sentence!(notice_loop_stands_in)),
            (processes.is_none() && can_predict, sentence!(notice_no_trial)),
            (!can_predict, sentence!(notice_no_trial_no_predictions)),
        ];
        notices.extend(remarks.into_iter().filter_map(|(applies, text)| applies.then_some(text)));
        if let Some(error) = &about.trial_error {
            notices.push(sentence!(notice_trial_failed, error = without_paths(error)));
        }
        let alone_step_ms = about.alone_step.map(|seconds| 1e3 * seconds);
        let mut facts =
            looping.facts(gpu_ms, ProcessCosts { alone_step_ms, ..processes.unwrap_or_default() });
        let alone = facts.loader.and_then(|loader| loader.alone_images_per_s());
        notices.extend(alone.map(|speed| sentence!(notice_left_alone, speed = fixed(speed, 0))));
        if !can_predict {
            log::info!(
                "A batch loads in {load_ms:.1} ms and no worker was tried, so the cores are left unknown."
            );
            facts.cores = None;
        }
        let costs_now = if loader.num_workers > 0 { processes } else { None };
        let restarts = if loader.persistent_workers { None } else { costs_now };
        Ok(Self {
            loader: looping.settings(facts),
            facts,
            steps: looping.steps(gpu_ms),
            parts: costs::parts(settled, costs_now, looping.are_cores_full()),
            worker_bytes: about.worker_bytes,
            epoch_pause_ms: restarts.map(|costs| costs.start_ms * loader.num_workers as f64),
            notices,
        })
    }
}

fn updates_in(events: &[Happening]) -> Vec<&Happening> {
    events.iter().filter(|event| event.kind == Kind::Optimizer).collect()
}

fn no_loader(updates: &[&Happening]) -> String {
    match updates {
        [first, .., last] => {
            let time = duration((last.time().end - first.time().end) / (updates.len() - 1) as f64);
            t!(record_steps_without_loader, steps = updates.len(), time)
        }
        _ => t!(record_no_loader),
    }
}

fn other_loader(events: &[Happening], index: usize, loader: &LoaderAbout) -> Sentence {
    let given = || events.iter().filter(|event| event.loader == Some(index) && event.load.is_some());
    let time = duration(given().fold(0.0, |sum, event| sum + event.time().ms()));
    let (name, workers) = (without_paths(&loader.dataset), loader.num_workers);
    sentence!(notice_other_loader, name, workers, batches = given().count(), time)
}
