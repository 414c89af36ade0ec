//! What a reader must know of a recording to trust its figures.

use super::events::{About, Happening, LoaderAbout};
use crate::messages::Sentence;
use crate::text::duration;
use crate::trace::read::without_paths;

const MOST_OTHER_LOADERS: usize = 8;

/// Those that hold however the steps were told.
pub fn of_the_job(
    about: &About,
    events: &[Happening],
    training: Option<usize>,
    steps: usize,
) -> Vec<Sentence> {
    let mut notices = Vec::new();
    for (index, other) in about.loaders.iter().enumerate() {
        if Some(index) != training && !other.is_trial && notices.len() < MOST_OTHER_LOADERS {
            notices.push(other_loader(events, index, other));
        }
    }
    if about.ending != "enough" && about.hang.is_none() {
        notices.push(sentence!(notice_ended_early, steps));
    }
    if about.updates_stopped {
        notices.push(sentence!(notice_updates_stopped));
    } else if !events.iter().any(Happening::is_update) {
        notices.push(sentence!(notice_no_optimizer));
    }
    notices.extend(about.trials.notice());
    if let Some(error) = &about.trial_error {
        notices.push(sentence!(
            notice_trial_raised,
            settings = "num_workers=1",
            error = without_paths(error)
        ));
    }
    match about.cut_in.as_deref() {
        Some("trials") => notices.push(sentence!(notice_cut_in_trials)),
        Some("profiling") => notices.push(sentence!(notice_cut_in_profiling)),
        _ => {}
    }
    notices
}

pub fn of_the_device(about: &About, has_events: bool, is_profiled: bool) -> Sentence {
    if has_events && is_profiled {
        sentence!(notice_gpu_from_events_and_profile)
    } else if has_events {
        sentence!(notice_gpu_from_events)
    } else if is_profiled {
        sentence!(notice_gpu_from_profile)
    } else if about.has_gpu {
        sentence!(notice_gpu_not_traced)
    } else {
        sentence!(notice_loop_stands_in)
    }
}

fn other_loader(events: &[Happening], index: usize, loader: &LoaderAbout) -> Sentence {
    let given = || events.iter().filter(|event| event.loader == Some(index) && event.load.is_some());
    let time = duration(given().fold(0.0, |sum, event| sum + event.time().ms()));
    let (name, workers) = (without_paths(&loader.dataset), loader.num_workers);
    sentence!(notice_other_loader, name, workers, batches = given().count(), time)
}
