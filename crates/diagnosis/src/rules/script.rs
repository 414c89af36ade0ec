//! The loader of a script that the probe has recorded.

use super::loading::{after_its_cause, cured_by_settings};
use crate::analysis::{Change, NOTICEABLE, Stage};
use crate::evidence::Evidence;
use crate::finding::{Finding, GainIs};
use crate::messages::Sentence;
use crate::text::{duration, fixed};

pub fn better_loader(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let advised = evidence.job.advised.as_ref().filter(|advised| advised.gains())?;
    let (speed, gain) = (fixed(advised.images_per_s, 0), fixed(advised.whole_gain, 2));
    // What was measured among too many threads says nothing of the job once it has fewer.
    if found.iter().any(|finding| finding.kind == "too_many_threads" || finding.kind == "affinity") {
        return None;
    }
    let finding = |remedy| {
        let settings = cured_by_settings(evidence, remedy, advised.whole_gain, advised.gain_is);
        after_its_cause(settings.with_code(&advised.line), found)
    };
    if advised.gain_is == GainIs::Measured {
        return Some(finding(sentence!(advice_no_workers_measured, speed)));
    }
    let predictor = evidence.predictor.as_ref()?;
    let cores = predictor.cores_used(&predictor.loader().with_knobs(advised.knobs), advised.images_per_s);
    let remedy = sentence!(advice_change_loader, speed, gain, cores = fixed(cores, 1));
    Some(finding(remedy).with_lesson("starved-gpu"))
}

pub fn loader_with_no_gain(evidence: &Evidence) -> Option<Sentence> {
    let advised = evidence.job.advised.as_ref().filter(|advised| !advised.gains())?;
    let advice = if advised.knobs == evidence.facts.loader?.knobs() {
        sentence!(advice_keep_loader)
    } else {
        sentence!(advice_cheaper_loader, speed = fixed(advised.images_per_s, 0))
    };
    Some(Sentence::several(vec![advice, advised.line.clone().into()]))
}

/// It is no part of the advised line, since it changes what the job computes.
pub fn out_of_order(evidence: &Evidence) -> Option<Sentence> {
    let remedy = evidence.remedies.iter().find(|remedy| remedy.change == Change::OutOfOrder)?;
    Some(sentence!(advice_out_of_order, speed = fixed(remedy.images_per_s, 0)))
}

pub fn caching(evidence: &Evidence) -> Option<Sentence> {
    if !evidence.is_starved() || !evidence.figures.load_ms.contains_key(&Stage::Decoding) {
        return None;
    }
    let predictor = evidence.predictor.as_ref()?;
    let gain =
        predictor.remedy(Change::CacheInMemory).images_per_s / predictor.images_per_s(&predictor.loader());
    (gain >= NOTICEABLE).then(|| sentence!(advice_caching, gain = fixed(gain, 2)))
}

/// Why a starved script is not told to use workers.
pub fn handing_over(evidence: &Evidence) -> Option<Sentence> {
    let loader = evidence.facts.loader.filter(|loader| loader.policy.workers == 0)?;
    let ms = loader.processes?.handing_over_ms();
    let are_workers_advised = evidence.job.advised.as_ref().is_some_and(|it| it.knobs.num_workers > 0);
    let applies = evidence.is_starved() && !are_workers_advised && ms > 0.0;
    applies.then(|| sentence!(advice_handing_over, time = duration(ms)))
}

/// Why a starved script is told to keep its workers.
pub fn epoch_pause(evidence: &Evidence) -> Option<Sentence> {
    let ms = evidence.job.epoch_pause_ms?;
    let are_kept = evidence.job.advised.as_ref().is_none_or(|it| it.knobs.persistent_workers);
    (evidence.is_starved() && are_kept).then(|| sentence!(advice_epoch_pause, time = duration(ms)))
}
