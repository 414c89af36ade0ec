//! Steps from the probe's recording, one for each batch of the training loader. They were timed without the
//! profiler. Where it then saw a GPU, each is given the GPU's time from there.

mod batches;
mod costs;
mod events;
mod hang;
mod job;

use serde::Deserialize;

use self::batches::{as_the_loop_got_them, batches_of, training_loader};
use self::events::{About, Event, Happening, Kind, LoaderAbout};
#[cfg(not(target_arch = "wasm32"))]
pub use self::hang::Hang;
use self::job::Job;
use super::kineto::Profile;
use super::read::{Contents, without_paths};
use super::run::{LoadPart, Loader};
use crate::analysis::{Facts, ProcessCosts, Step};
use crate::error::{Error, Result};
use crate::text::{duration, fixed};

const VERSION: u32 = 1;
/// From this load on, what it costs to hand a batch over hardly changes a prediction.
const HEAVY_LOAD_MS: f64 = 20.0;

pub struct Recorded {
    pub facts: Facts,
    pub loader: Loader,
    pub steps: Vec<Step>,
    pub parts: Vec<LoadPart>,
    pub worker_bytes: Option<u64>,
    /// The time to start the workers, each time that they are.
    pub epoch_pause_ms: Option<f64>,
    pub notices: Vec<String>,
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
        events.sort_by(|a, b| a.at[1].total_cmp(&b.at[1]));
        let is_the_scripts = |index: usize| about.loaders.get(index).is_some_and(|loader| !loader.is_trial);
        let Some(training) = training_loader(&events, is_the_scripts) else {
            return Err(Error::file(no_loader(&updates_in(&events))));
        };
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
        let batches = match is_in_background {
            true => as_the_loop_got_them(own, &Vec::from_iter(updates.iter().map(|update| update.ms()[1]))),
            false => own,
        };
        if batches.is_empty() {
            return Err(Error::file(t!(record_no_whole_step)));
        }

        let cores = (about.cores / about.local_ranks.max(1) as f64).round().clamp(1.0, 4096.0);
        let job = Job { batches: &batches, loader, cores, is_in_background };
        let updates_each = updates.len() as f64 / batches.len() as f64;
        let gpu_ms = profile.map(|profile| {
            updates_each * profile.steps.iter().map(|step| step.gpu_busy_ms).sum::<f64>()
                / profile.steps.len() as f64
        });
        let settled = &batches[batches.len() / 4..];
        let load_ms =
            settled.iter().map(|batch| batch.load.spent().wall_ms).sum::<f64>() / settled.len() as f64;
        let can_predict = processes.is_some() || load_ms >= HEAVY_LOAD_MS;

        let others =
            about.loaders.iter().enumerate().filter(|&(index, it)| index != training && !it.is_trial);
        let mut notices = Vec::from_iter(others.take(8).map(|(index, it)| other_loader(&events, index, it)));
        if let Some(hang) = &about.hang {
            let rank = contents.headers.get("distributedInfo").and_then(|info| info["rank"].as_u64());
            notices.insert(0, hang.notice(rank));
        }
        let remarks = [
            (about.ending != "enough" && about.hang.is_none(), t!(notice_ended_early, steps = batches.len())),
            (updates.is_empty() && !about.updates_stopped, t!(notice_no_optimizer)),
            (about.updates_stopped, t!(notice_updates_stopped)),
            (!updates.is_empty() && updates_each < 0.75, t!(notice_accumulation)),
            (is_in_background, t!(notice_background_loader)),
            (loader.iterable, t!(notice_iterable)),
            (gpu_ms.is_some(), t!(notice_gpu_from_profile)),
            (gpu_ms.is_none() && about.has_gpu, t!(notice_gpu_not_traced)),
            (gpu_ms.is_none() && !about.has_gpu, t!(notice_loop_stands_in)),
            (processes.is_none() && can_predict, t!(notice_no_trial)),
            (!can_predict, t!(notice_no_trial_no_predictions)),
        ];
        notices.extend(remarks.into_iter().filter_map(|(applies, text)| applies.then_some(text)));
        notices.extend(
            about.trial_error.as_deref().map(|error| t!(notice_trial_failed, error = without_paths(error))),
        );
        let alone_step_ms = about.alone_step.map(|seconds| 1e3 * seconds);
        let mut facts = job.facts(gpu_ms, ProcessCosts { alone_step_ms, ..processes.unwrap_or_default() });
        let alone = facts.loader.and_then(|loader| loader.alone_images_per_s());
        notices.extend(alone.map(|speed| t!(notice_left_alone, speed = fixed(speed, 0))));
        facts.cores = facts.cores.filter(|_| can_predict);
        Ok(Self {
            loader: job.settings(facts),
            facts,
            steps: job.steps(gpu_ms),
            parts: costs::parts(settled, processes.filter(|_| loader.num_workers > 0), job.are_cores_full()),
            worker_bytes: about.worker_bytes,
            epoch_pause_ms: processes
                .filter(|_| loader.num_workers > 0 && !loader.persistent_workers)
                .map(|it| it.start_ms * loader.num_workers as f64),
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
            let time = duration((last.ms()[1] - first.ms()[1]) / (updates.len() - 1) as f64);
            t!(record_steps_without_loader, steps = updates.len(), time)
        }
        _ => t!(record_no_loader),
    }
}

fn other_loader(events: &[Happening], index: usize, loader: &LoaderAbout) -> String {
    let given = || events.iter().filter(|event| event.loader == Some(index) && event.load.is_some());
    let time = duration(given().fold(0.0, |sum, event| sum + event.ms()[1] - event.ms()[0]));
    let (name, workers) = (without_paths(&loader.dataset), loader.num_workers);
    t!(notice_other_loader, name, workers, batches = given().count(), time)
}
