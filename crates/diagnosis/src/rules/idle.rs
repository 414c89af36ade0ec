//! A remedy for each cause of idle time that a trace shows.

use super::loading::after_its_cause;
use super::script::at_the_loader;
use crate::analysis::Knobs;
use crate::evidence::{Evidence, Source};
use crate::finding::Finding;
use crate::idle::Cause;
use crate::messages::Sentence;
use crate::text::duration;
use crate::wall_clock::Part;

/// A cause with less of the time than this is listed, but is not worth a change.
const WORTH_A_CHANGE: f64 = 0.03;
/// As many as `ADD_WORKERS` has.
const LEAST_ADVISED_WORKERS: usize = 4;
const MUCH_COMMUNICATION: f64 = 0.1;

const ADD_WORKERS: &str =
    "DataLoader(dataset, batch_size, num_workers=4,\n           persistent_workers=True)";
const ADD_WORKERS_AND_PIN: &str =
    "DataLoader(dataset, batch_size, num_workers=4,\n           pin_memory=True, persistent_workers=True)";
const MORE_WORKERS: &str =
    "DataLoader(dataset, batch_size, num_workers=2 * workers,\n           persistent_workers=True)";
const RIDE_OUT: &str = "DataLoader(dataset, batch_size, num_workers=workers,\n           persistent_workers=True, prefetch_factor=8)";
const DEFER: &str = "total += loss.detach()  # not loss.item()\nif step % 100 == 0:\n    print(total.item())";
const COPY_BESIDE: &str =
    "DataLoader(dataset, batch_size, pin_memory=True)\nimages = images.to(device, non_blocking=True)";
const FUSE: &str = "model = torch.compile(model, mode=\"reduce-overhead\")\noptimizer = torch.optim.AdamW(params, fused=True)";
const MARK: &str =
    "with torch.profiler.record_function(\"my code\"):\n    ...  # to narrow it down in the next trace";
const SKIP_SYNC: &str = "with model.no_sync():  # when accumulating gradients\n    loss.backward()";

fn finding(evidence: &Evidence, cause: Cause, remedy: Sentence) -> Option<Finding> {
    let idle = evidence.job.idle_causes.iter().find(|idle| idle.cause == cause)?;
    (idle.share >= WORTH_A_CHANGE).then(|| Finding::of_idle(idle, remedy))
}

/// For where no other settings could be predicted or measured.
pub fn starved(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    let job = &evidence.job;
    let (remedy, code, lesson) = if job.advised.is_some() || !can_workers_help(evidence, found) {
        return None;
    } else if job.num_workers == Some(0) {
        let code = if evidence.lacks_the_gpu() { ADD_WORKERS } else { ADD_WORKERS_AND_PIN };
        (sentence!(remedy_add_workers), code, "starved-gpu")
    } else if job.is_one_stall {
        (sentence!(remedy_one_stall), RIDE_OUT, "epoch-pause")
    } else {
        (sentence!(remedy_workers_too_slow), MORE_WORKERS, "storage-or-decoding")
    };
    let mut finding = finding(evidence, Cause::Loader, remedy)?.with_code(code).with_lesson(lesson);
    if let Some((present, origin)) = &job.origin {
        let knobs = if job.is_one_stall && present.num_workers > 0 {
            Knobs { persistent_workers: true, prefetch_factor: Knobs::DEEP_PREFETCH, ..*present }
        } else {
            Knobs { num_workers: LEAST_ADVISED_WORKERS.max(2 * present.num_workers), ..*present }
        };
        finding = at_the_loader(evidence, finding.with_code(&origin.change(*present, knobs)));
    }
    if job.sampled.is_some() {
        finding.kind = "loader_settings".into();
    }
    Some(after_its_cause(finding, found))
}

/// A bare trace cannot tell, and so leaves it open.
fn can_workers_help(evidence: &Evidence, found: &[Finding]) -> bool {
    let Some(sampled) = &evidence.job.sampled else { return true };
    let Some(loader) = &sampled.loader else { return false };
    let has_another_cure =
        |it: &Finding| ["idle_workers", "affinity", "too_many_threads"].contains(&&*it.kind);
    let computing: f64 =
        sampled.lines.iter().filter(|it| it.part == Part::Input).map(|it| it.computing_share).sum();
    let has_free_cores = (loader.num_workers.max(1) as f64) < sampled.machine.cores;
    evidence.is_starved()
        && !found.iter().any(has_another_cure)
        && loader.most_workers.is_none_or(|most| most >= LEAST_ADVISED_WORKERS.max(2 * loader.num_workers))
        && (has_free_cores || 2.0 * computing < sampled.time.input)
}

pub fn synchronisation(evidence: &Evidence) -> Option<Finding> {
    let found = finding(evidence, Cause::Synchronisation, sentence!(remedy_synchronisation))?;
    Some(found.with_code(DEFER))
}

pub fn blocking_copy(evidence: &Evidence) -> Option<Finding> {
    let found = finding(evidence, Cause::BlockingCopy, sentence!(remedy_blocking_copy))?;
    Some(found.with_code(COPY_BESIDE))
}

pub fn launching(evidence: &Evidence) -> Option<Finding> {
    let found = finding(evidence, Cause::Launching, sentence!(remedy_launching))?;
    Some(found.with_code(FUSE))
}

pub fn host_code(evidence: &Evidence, found: &[Finding]) -> Option<Finding> {
    if found.iter().any(|finding| finding.cause == Some(Cause::HostCode)) {
        return None;
    }
    let remedy = if evidence.facts.knows_loader_wait {
        sentence!(remedy_host_code)
    } else {
        sentence!(remedy_host_code_or_loader)
    };
    Some(finding(evidence, Cause::HostCode, remedy)?.with_code(MARK))
}

pub fn other_ranks(evidence: &Evidence) -> Option<Finding> {
    let found = finding(evidence, Cause::OtherRanks, sentence!(remedy_other_ranks))?;
    Some(found.with_code(SKIP_SYNC))
}

pub fn unexplained(evidence: &Evidence) -> Option<Finding> {
    let has_launches = evidence.job.has_launches;
    let remedy =
        if has_launches { sentence!(remedy_queued_work_waits) } else { sentence!(remedy_unexplained) };
    finding(evidence, Cause::Unexplained, remedy)
}

pub fn communication(evidence: &Evidence) -> Option<Sentence> {
    let ms = evidence.job.communication_ms?;
    let is_much = ms >= MUCH_COMMUNICATION * evidence.figures.step_ms;
    is_much.then(|| sentence!(advice_communication, time = duration(ms)))
}

/// What only a recording could tell of the loader.
pub fn limits_of_a_profile(evidence: &Evidence) -> Option<Sentence> {
    if evidence.source != Source::Profiler {
        None
    } else if !evidence.facts.knows_loader_wait {
        Some(sentence!(advice_loader_unknown))
    } else if evidence.is_starved() {
        Some(sentence!(advice_record))
    } else {
        Some(sentence!(advice_not_the_loader))
    }
}
