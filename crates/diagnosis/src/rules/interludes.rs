//! What our own trainer does between two steps, where that leaves the device idle.

use crate::analysis::{Change, STARVED, Verdict};
use crate::evidence::Evidence;
use crate::finding::Finding;
use crate::idle::Cause;
use crate::messages::Sentence;

/// As many as the setting allows.
const MOST_STEPS_BETWEEN_PAUSES: usize = 1_000_000;

pub fn host_work(evidence: &Evidence) -> Option<Finding> {
    let (share, cause) = (evidence.figures.host_work_share, Cause::HostCode);
    let found = finding(evidence, "slow_host", cause.label(), share, sentence!(remedy_host_work))?;
    Some(Finding { cause: Some(cause), ..found })
}

pub fn pauses(evidence: &Evidence) -> Option<Finding> {
    let share = evidence.figures.pause_share;
    finding(evidence, "checkpoint", sentence!(cause_pauses), share, sentence!(remedy_pauses))
}

fn finding(evidence: &Evidence, kind: &str, name: Sentence, share: f64, remedy: Sentence) -> Option<Finding> {
    let figures = &evidence.figures;
    let is_worth_it = share >= STARVED && figures.verdict != Verdict::Unknown;
    is_worth_it.then(|| Finding::new(kind, name, share, figures.step_ms, remedy))
}

/// If one of the two costs more than the loader does.
pub fn cure(evidence: &Evidence) -> Option<Change> {
    let figures = &evidence.figures;
    if figures.host_work_share.max(figures.pause_share) < figures.starved_share.max(STARVED) {
        None
    } else if figures.host_work_share >= figures.pause_share {
        Some(Change::NoHostWork)
    } else {
        Some(Change::PauseEvery((4 * evidence.facts.loader?.pause_every).min(MOST_STEPS_BETWEEN_PAUSES)))
    }
}
