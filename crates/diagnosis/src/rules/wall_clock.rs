//! The parts of the wall clock that are not the model's, as far as no single line explains them.

use super::lines::{WORTH_A_FINDING, at_line, over_lines, remedy_of_input};
use crate::analysis::Knobs;
use crate::evidence::Evidence;
use crate::finding::Finding;
use crate::idle::Cause;
use crate::messages::Sentence;
use crate::sampled::{Line, Nature, Sampled};
use crate::text::{duration, percent};
use crate::wall_clock::Part;

/// Every loop has some host code, spread over many lines. From this share on it is a finding all the same.
const MUCH_HOST_CODE: f64 = 0.15;
/// A validation that waits for its loader for this share of its time could do with workers.
const STARVED_VALIDATION: f64 = 0.25;
const MOST_VALIDATION_WORKERS: usize = 8;

fn lines_in(sampled: &Sampled, part: Part) -> Vec<&Line> {
    sampled.lines.iter().filter(|line| line.part == part).collect()
}

/// A line of the user's own that is slow is told by itself, and the rest of the validation after it.
pub fn validation(evidence: &Evidence) -> Vec<Finding> {
    let Some(sampled) = &evidence.job.sampled else { return Vec::new() };
    let finding =
        |share, remedy| Finding::new("validation", Part::Validation.label(), share, sampled.step_ms, remedy);
    let (mut lines, mut left) = (lines_in(sampled, Part::Validation), sampled.lost.validation);
    let mut findings = Vec::new();
    if let Some(index) = lines.iter().position(|line| line.is_direct && line.share >= WORTH_A_FINDING) {
        let line = lines.remove(index);
        findings.push(at_line(finding(line.share, sentence!(remedy_line_of_validation)), line));
        left -= line.share;
    }
    if left >= WORTH_A_FINDING {
        findings.push(over_lines(finding(left, sentence!(remedy_validation)), &lines, sampled));
    }
    if let (Some(first), Some((advice, code))) = (findings.first_mut(), workers_for_validation(sampled)) {
        first.remedy = Sentence::several(vec![first.remedy.clone(), advice]);
        first.code = Some(code);
    }
    findings
}

fn workers_for_validation(sampled: &Sampled) -> Option<(Sentence, String)> {
    let loader = sampled.validation_loader.as_ref()?;
    let share = crate::ratio(loader.wait_share, sampled.time.validation);
    let workers = (sampled.machine.cores as usize).min(MOST_VALIDATION_WORKERS);
    let workers = workers.min(loader.most_workers.unwrap_or(workers));
    let present = loader.knobs;
    if share < STARVED_VALIDATION || workers <= present.num_workers || sampled.machine.cores < 2.0 {
        return None;
    }
    let knobs = Knobs { num_workers: workers, persistent_workers: true, ..present };
    let advice = sentence!(remedy_validation_workers, share = percent(share), workers = present.num_workers);
    Some(match &loader.origin {
        Some(origin) => {
            let place = sentence!(advice_validation_loader_at, place = origin.place.label());
            (Sentence::several(vec![place, advice]), origin.change(present, knobs))
        }
        None => (advice, format!("DataLoader({}, {})", loader.arguments, knobs.as_arguments())),
    })
}

pub fn checkpoint(evidence: &Evidence) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref().filter(|it| it.lost.checkpoint >= WORTH_A_FINDING)?;
    let (share, remedy) = (sampled.lost.checkpoint, sentence!(remedy_checkpoint));
    let finding = Finding::new("checkpoint", Part::Checkpoint.label(), share, sampled.step_ms, remedy);
    Some(over_lines(finding, &lines_in(sampled, Part::Checkpoint), sampled))
}

/// What of this part is left once `found` is taken away, and the lines that are in it.
fn rest_of<'a>(sampled: &'a Sampled, part: Part, cause: Cause, found: &[Finding]) -> (f64, Vec<&'a Line>) {
    let explained: f64 = found.iter().filter(|it| it.cause == Some(cause)).map(|it| it.share).sum();
    let mut lines = lines_in(sampled, part);
    lines.retain(|line| !found.iter().any(|it| it.location == Some(line.location())));
    (sampled.lost.get(part) - explained, lines)
}

pub fn rest_of_input(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref()?;
    let (share, lines) = rest_of(sampled, Part::Input, Cause::Loader, found);
    let is_the_only_one = share == sampled.lost.input;
    let least = if is_the_only_one { WORTH_A_FINDING } else { 2.0 * WORTH_A_FINDING };
    if share < least || found.iter().any(|finding| finding.kind == "loader_settings") {
        return None;
    }
    let storage_share: f64 = lines.iter().map(|line| line.storage_share).sum();
    let finding = if 2.0 * storage_share > share {
        let (name, remedy) = (sentence!(cause_slow_storage), sentence!(remedy_slow_storage));
        Finding::new("slow_storage", name, share, sampled.step_ms, remedy)
    } else {
        let telling = lines.first().filter(|line| line.nature == Nature::Code);
        let remedy = telling.map_or_else(|| sentence!(remedy_line_of_input), |line| remedy_of_input(line).0);
        Finding::new("slow_input", sentence!(cause_slow_input), share, sampled.step_ms, remedy)
    };
    Some(Finding { cause: Some(Cause::Loader), ..over_lines(finding, &lines, sampled) })
}

/// Where the profiler has seen the GPU, its own causes tell this.
pub fn rest_of_host(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref()?;
    let (share, lines) = rest_of(sampled, Part::Host, Cause::HostCode, found);
    if share < MUCH_HOST_CODE || evidence.job.is_profiled {
        return None;
    }
    let remedy = sentence!(remedy_spread_host_code);
    let finding = Finding::new("slow_host", Cause::HostCode.label(), share, sampled.step_ms, remedy);
    Some(over_lines(finding, &lines, sampled))
}

pub fn slowing_down(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let sampled = evidence.job.sampled.as_ref()?;
    let growth = sampled.growth?;
    if found.iter().any(|finding| finding.kind == "slowing_down") {
        return None;
    }
    let remedy = sentence!(remedy_step_grows, from = duration(growth.from_ms), to = duration(growth.to_ms));
    let share = (growth.to_ms - growth.from_ms) / (growth.to_ms + growth.from_ms);
    Some(Finding::new("slowing_down", sentence!(cause_slowing_down), share, sampled.step_ms, remedy))
}

pub fn hang(evidence: &Evidence) -> Option<Finding> {
    let hung = evidence.job.hung.as_ref()?;
    let share = crate::ratio(hung.ms, hung.ms + evidence.figures.elapsed_ms);
    let remedy = sentence!(remedy_hang, time = duration(hung.ms));
    let finding = Finding::new("hang", sentence!(cause_hang), share, 0.0, remedy).without_gain();
    Some(Finding { place: hung.place.clone(), location: hung.place.as_ref().map(|it| it.label()), ..finding })
}

pub fn no_round_seen(evidence: &Evidence) -> Option<Sentence> {
    let sampled = evidence.job.sampled.as_ref()?;
    let has_seen_neither = sampled.time.validation == 0.0 && sampled.time.checkpoint == 0.0;
    (has_seen_neither && !sampled.has_seen_a_round).then(|| sentence!(advice_no_round_seen))
}
