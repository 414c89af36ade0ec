//! The loader of a script that the probe has recorded.

use super::lessons;
use super::loading::{after_its_cause, cured_by_settings};
use crate::analysis::{Change, NOTICEABLE, Stage};
use crate::evidence::Evidence;
use crate::finding::{Finding, GainIs};
use crate::messages::Sentence;
use crate::text::{duration, fixed};

pub fn better_loader(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let advised = evidence.job.advised.as_ref().filter(|advised| advised.gains())?;
    // What was measured among too many threads says nothing of the job once it has fewer.
    if found.iter().any(|finding| finding.kind == "too_many_threads" || finding.kind == "affinity") {
        return None;
    }
    let (speed, gain) = (fixed(advised.images_per_s, 0), advised.gain);
    let remedy = if advised.gain_is == GainIs::Measured {
        sentence!(advice_measured_settings, speed, gain = gain.text())
    } else {
        let predictor = evidence.predictor.as_ref()?;
        let cores = predictor.cores_used(&predictor.loader().with_knobs(advised.knobs), advised.images_per_s);
        sentence!(advice_change_loader, speed, gain = fixed(gain.factor, 2), cores = fixed(cores, 1))
    };
    let mut finding =
        cured_by_settings(evidence, remedy, gain.factor, advised.gain_is).with_code(&advised.line);
    finding.gain_spread = gain.spread;
    let present = evidence.job.trials.0.first().and_then(|trial| trial.settings);
    let present = present.or(evidence.facts.loader.map(|loader| loader.knobs()));
    finding.lesson =
        present.and_then(|present| lessons::of_settings(present, advised.knobs)).map(String::from);
    Some(after_its_cause(at_the_loader(evidence, finding), found))
}

/// For a finding that advises other settings.
pub fn at_the_loader(evidence: &Evidence, mut finding: Finding) -> Finding {
    if evidence.job.lacks_main_guard {
        finding.remedy = Sentence::several(vec![sentence!(advice_main_guard), finding.remedy]);
    }
    match &evidence.job.origin {
        Some((_, origin)) => origin.placing(finding),
        None => finding,
    }
}

pub fn loader_with_no_gain(evidence: &Evidence) -> Option<Sentence> {
    let advised = evidence.job.advised.as_ref().filter(|advised| !advised.gains())?;
    let (speed, trials) = (fixed(advised.images_per_s, 0), &evidence.job.trials);
    let advice = match advised.gain_is {
        _ if trials.cannot_tell() => return Some(sentence!(advice_too_unsteady)),
        GainIs::Measured if !advised.is_as_it_is => sentence!(advice_cheaper_loader_measured, speed),
        GainIs::Measured if trials.of_settings().count() > 1 => sentence!(advice_keep_loader_measured),
        _ if advised.is_as_it_is => sentence!(advice_keep_loader),
        _ => sentence!(advice_cheaper_loader, speed),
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
