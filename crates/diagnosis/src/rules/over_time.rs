//! What only a longer look at a running job shows: a moment at which it changed, and the state of its GPU.

use super::lines::{remedy_of_input, remedy_on_the_host};
use crate::evidence::{Evidence, Shift, Source};
use crate::finding::Finding;
use crate::messages::Sentence;
use crate::sampled::Line;
use crate::text::{duration, long_duration, percent};
use crate::wall_clock::Part;

/// A state of the GPU is told if it held for this share of the time.
const LASTING: f64 = 0.1;

/// Its cost is that in the steps since, which is what a cure would gain now.
pub fn slower_since(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let shift = evidence.job.shift.as_ref().filter(|it| it.steps.to_ms > it.steps.from_ms)?;
    let is_steady = evidence.job.sampled.as_ref()?.growth.is_some();
    if found.iter().any(|finding| finding.kind == "slowing_down") || (is_steady && shift.line.is_none()) {
        return None;
    }
    let mut said = vec![moment(shift)];
    match &shift.line {
        Some((line, cost)) => {
            let (from, to) = (duration(cost.from_ms), duration(cost.to_ms));
            said.extend([sentence!(remedy_line_grew, from, to), remedy_at(line)]);
        }
        None => said.push(sentence!(remedy_all_grew)),
    }
    let (share, name) = (1.0 - shift.steps.from_ms / shift.steps.to_ms, sentence!(cause_slowing_down));
    let finding = Finding::new("slowing_down", name, share, shift.steps.to_ms, Sentence::several(said));
    let line = shift.line.as_ref().map(|(line, _)| line);
    Some(Finding {
        place: line.and_then(|it| it.place.clone()),
        location: line.map(Line::location),
        ..finding
    })
}

fn moment(Shift { at_s, steps, .. }: &Shift) -> Sentence {
    sentence!(
        advice_shift,
        at = long_duration(*at_s),
        from = duration(steps.from_ms),
        to = duration(steps.to_ms)
    )
}

fn remedy_at(line: &Line) -> Sentence {
    match line.part {
        Part::Input if 2.0 * line.storage_share > line.share => sentence!(remedy_storage_grew),
        Part::Input => remedy_of_input(line).0,
        Part::Model => sentence!(remedy_model_grew),
        _ => remedy_on_the_host(line),
    }
}

pub fn quicker_since(evidence: &Evidence) -> Option<Sentence> {
    let shift = evidence.job.shift.as_ref().filter(|it| it.steps.to_ms < it.steps.from_ms)?;
    let mut said = vec![moment(shift)];
    said.extend(shift.line.iter().map(|(line, _)| sentence!(advice_line_shrank, place = line.location())));
    Some(Sentence::several(said))
}

pub fn shared_gpu(evidence: &Evidence) -> Option<Finding> {
    let share = evidence.job.gpu.shared_share.filter(|&share| share >= LASTING)?;
    let remedy = sentence!(remedy_shared_gpu, share = percent(share));
    Some(Finding::new("shared_gpu", sentence!(cause_shared_gpu), 0.0, 0.0, remedy).without_gain())
}

pub fn throttled_gpu(evidence: &Evidence) -> Option<Finding> {
    let share = evidence.job.gpu.throttled_share.filter(|&share| share >= LASTING)?;
    let remedy = sentence!(remedy_throttled_gpu, share = percent(share));
    Some(Finding::new("throttled_gpu", sentence!(cause_throttled_gpu), 0.0, 0.0, remedy).without_gain())
}

pub fn nothing_was_tried(evidence: &Evidence) -> Option<Sentence> {
    let is_running = matches!(evidence.source, Source::Watch | Source::Attach);
    (is_running && evidence.is_starved()).then(|| sentence!(advice_record_to_try))
}
