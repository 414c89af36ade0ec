//! The settings of our own trainer that are worth changing.

use super::interludes;
use super::loading::cured_by_settings;
use crate::analysis::{Change, Doubt, Remedy, Verdict};
use crate::evidence::Evidence;
use crate::finding::{Finding, GainIs};
use crate::idle::Cause;
use crate::messages::Sentence;
use crate::text::{bytes, duration, fixed};

const MOST_BATCH_SIZE: usize = 4096;

pub fn better_settings(evidence: &Evidence) -> Option<Finding> {
    let (best, others) = evidence.remedies.split_first()?;
    let gain = best.images_per_s / evidence.figures.images_per_s;
    let mut finding = cured_by_settings(evidence, told(evidence, best), gain, GainIs::Predicted);
    finding.alternatives = others.iter().map(|remedy| told(evidence, remedy)).collect();
    if matches!(best.change, Change::StepsInFlight(_)) && !evidence.is_starved() {
        let cause = Cause::Synchronisation;
        finding = Finding { kind: cause.word().into(), name: cause.label(), cause: Some(cause), ..finding };
    }
    Some(finding)
}

pub fn launch_overhead(evidence: &Evidence) -> Option<Finding> {
    let (change, figures) = (cure_for_overhead(evidence)?, &evidence.figures);
    let time = duration(figures.launch_share() * figures.step_ms);
    let remedy = match change {
        Change::Fuse => {
            sentence!(finding_many_submits, time, submits = evidence.facts.device.submits_per_step)
        }
        _ => sentence!(finding_small_batches, time),
    };
    let cause = Cause::Launching;
    let finding = Finding::new(cause.word(), cause.label(), figures.launch_share(), figures.step_ms, remedy);
    // No recording tells what a fused step or a larger batch would cost.
    Some(Finding { cause: Some(cause), ..finding }.without_gain())
}

pub fn spare_workers(evidence: &Evidence) -> Option<Sentence> {
    let remedy = fewer_workers(evidence)?;
    let (workers, speed) = (remedy.change.setting().1, fixed(remedy.images_per_s, 0));
    Some(Sentence::several(vec![sentence!(finding_spare_workers, workers, speed), price(&remedy)]))
}

/// The one change to offer: a longer run, else a cure for the largest loss, else a cure for overhead, else a saving.
pub fn suggestion(evidence: &Evidence) -> Option<Change> {
    if let Some(Doubt::TooShort { steps, .. }) = evidence.doubt {
        return Some(Change::Steps(steps));
    }
    let gain = interludes::cure(evidence).or(evidence.remedies.first().map(|remedy| remedy.change));
    gain.or_else(|| cure_for_overhead(evidence)).or_else(|| Some(fewer_workers(evidence)?.change))
}

fn cure_for_overhead(evidence: &Evidence) -> Option<Change> {
    let device = evidence.facts.device;
    let is_mostly_launches = 2.0 * evidence.figures.launch_share() >= evidence.figures.idle_share;
    if evidence.figures.verdict != Verdict::OverheadBound || !is_mostly_launches || !device.trains {
        return None;
    }
    if device.submits_per_step > 1 {
        return Some(Change::Fuse);
    }
    Some(Change::BatchSize((4 * evidence.facts.loader?.batch_size).min(MOST_BATCH_SIZE)))
}

/// If they would be about as fast. Where they would be faster, they are among the remedies.
fn fewer_workers(evidence: &Evidence) -> Option<Remedy> {
    let (predictor, change @ Change::FewerWorkers(workers)) = evidence.enough_workers()? else { return None };
    let is_a_remedy = evidence.remedies.iter().any(|remedy| remedy.change == change);
    (workers < predictor.loader().policy.workers && !is_a_remedy).then(|| predictor.remedy(change))
}

fn told(evidence: &Evidence, remedy: &Remedy) -> Sentence {
    let (setting, value) = remedy.change.setting();
    let speed = fixed(remedy.images_per_s, 0);
    let gain = fixed(remedy.images_per_s / evidence.figures.images_per_s, 1);
    let change = match (remedy.change, remedy.unevenness.map(|factor| fixed(factor, 1))) {
        (Change::MoreWorkers(_), _) => sentence!(remedy_more_workers, value, speed, gain),
        (Change::PersistentWorkers, _) => sentence!(remedy_persistent_workers, speed, gain),
        (Change::PrefetchFactor(_), Some(factor)) => {
            sentence!(remedy_prefetch_factor, value, factor, speed, gain)
        }
        (Change::OutOfOrder, Some(factor)) => sentence!(remedy_out_of_order, factor, speed, gain),
        (Change::StepsInFlight(_), _) => sentence!(remedy_steps_in_flight, value, speed, gain),
        (Change::CacheInMemory, _) => sentence!(remedy_cache, speed, gain),
        _ => sentence!(remedy_other, setting, value, speed, gain),
    };
    Sentence::several(vec![change, price(remedy)])
}

fn price(remedy: &Remedy) -> Sentence {
    let cores = fixed(remedy.cores, 1);
    match remedy.bytes {
        0 => sentence!(price_in_cores, cores),
        held => sentence!(price_in_cores_and_memory, cores, memory = bytes(held)),
    }
}
