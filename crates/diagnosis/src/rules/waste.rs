//! Kinds of work that have one cure, whichever lines they are on. Each is told with its sampled cost.

use super::lines::{WORTH_A_FINDING, over_lines};
use crate::evidence::Evidence;
use crate::finding::Finding;
use crate::messages::Sentence;
use crate::sampled::{Nature, Sampled};
use crate::text::bytes;

/// Work that a healthy loop has none of is told from a smaller share on.
const WORTH_REMOVING: f64 = 0.03;

const KEEP_BYTES: &str = "images = images.to(device, non_blocking=True).float().div_(255)  # in the loop";
const FETCH_BATCHES: &str = "def __getitems__(self, indices):  # with collate_fn=lambda batch: batch\n    \
    return self.features[indices], self.labels[indices]";
const FREEZE: &str = "gc.collect()\ngc.freeze()  # once, before the loop";
const NO_ANOMALIES: &str = "torch.autograd.set_detect_anomaly(False)";

fn finding(
    sampled: &Sampled,
    nature: Nature,
    kind: &str,
    name: Sentence,
    remedy: Sentence,
) -> Option<Finding> {
    let lines = Vec::from_iter(sampled.lines_of(nature));
    let share: f64 = lines.iter().map(|line| line.share).sum();
    let is_ordinary = matches!(nature, Nature::MovingBytes | Nature::RowByRow);
    let least = if is_ordinary { WORTH_A_FINDING } else { WORTH_REMOVING };
    (share >= least)
        .then(|| over_lines(Finding::new(kind, name, share, sampled.step_ms, remedy), &lines, sampled))
}

pub fn large_batches(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref().filter(|it| it.oversized_pool().is_none())?;
    let (loader, name) = (sampled.loader.as_ref(), sentence!(cause_large_batches));
    let size = bytes(loader.map(|it| it.batch_bytes).or(sampled.machine.seen_batch_bytes)?);
    let makes_floats =
        || sampled.lines_of(Nature::MovingBytes).any(|it| it.goes_into("float div div_ to_tensor"));
    if loader.map_or_else(makes_floats, |it| it.is_of_float_pictures) {
        let remedy = sentence!(remedy_float_batches, size);
        Some(finding(sampled, Nature::MovingBytes, "large_batches", name, remedy)?.with_code(KEEP_BYTES))
    } else {
        finding(sampled, Nature::MovingBytes, "large_batches", name, sentence!(remedy_large_batches, size))
    }
}

pub fn row_by_row(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref().filter(|it| it.oversized_pool().is_none())?;
    let (name, remedy) = (sentence!(cause_row_by_row), sentence!(remedy_row_by_row));
    Some(finding(sampled, Nature::RowByRow, "per_sample_overhead", name, remedy)?.with_code(FETCH_BATCHES))
}

pub fn garbage_collection(evidence: &Evidence) -> Option<Finding> {
    let (sampled, nature) = (evidence.job.sampled.as_ref()?, Nature::CollectingGarbage);
    let name = sentence!(cause_garbage_collection);
    let largest = sampled.lines_of(nature).next()?;
    if largest.place.is_some() {
        finding(sampled, nature, "garbage_collection", name, sentence!(remedy_collect_less))
    } else if largest.samples == 1 {
        // One collection says nothing of how often they come.
        None
    } else {
        Some(
            finding(sampled, nature, "garbage_collection", name, sentence!(remedy_freeze))?.with_code(FREEZE),
        )
    }
}

pub fn empty_cache(evidence: &Evidence) -> Option<Finding> {
    let (name, remedy) = (sentence!(cause_empty_cache), sentence!(remedy_empty_cache));
    finding(evidence.job.sampled.as_ref()?, Nature::EmptyingCache, "empty_cache", name, remedy)
}

pub fn anomaly_mode(evidence: &Evidence) -> Option<Finding> {
    let (name, remedy) = (sentence!(cause_anomaly_mode), sentence!(remedy_anomaly_mode));
    let found =
        finding(evidence.job.sampled.as_ref()?, Nature::DetectingAnomalies, "anomaly_mode", name, remedy)?;
    // Its cost is on every line of the model, and none of those is at fault.
    Some(Finding { place: None, location: None, sites: Vec::new(), ..found }.with_code(NO_ANOMALIES))
}

pub fn recompiling(evidence: &Evidence) -> Option<Finding> {
    let (name, remedy) = (sentence!(cause_recompiling), sentence!(remedy_recompiling));
    finding(evidence.job.sampled.as_ref()?, Nature::Compiling, "recompiling", name, remedy)
}
