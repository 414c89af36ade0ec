//! What loading costs, and how far the predictions about it can be trusted. These suit any source.

use crate::analysis::{Doubt, Obstacle, Stage, StarvedBy, ratio};
use crate::evidence::{Advised, Evidence, LoadPart, Source};
use crate::finding::{Finding, GainIs};
use crate::idle::Cause;
use crate::messages::Sentence;
use crate::text::{duration, fixed, percent};

pub fn doubt(evidence: &Evidence) -> Option<Sentence> {
    Some(match evidence.doubt? {
        Doubt::TooShort { steps, ms } if evidence.source == Source::Trainer => {
            sentence!(doubt_too_short, steps, time = duration(ms))
        }
        Doubt::TooShort { steps, ms } => sentence!(advice_record_longer, steps, time = duration(ms)),
        Doubt::CoresTakenByOthers { share_got, spoils_predictions: true } => {
            sentence!(doubt_cores_taken_no_predictions, share = percent(share_got))
        }
        Doubt::CoresTakenByOthers { share_got, .. } => {
            sentence!(doubt_cores_taken, share = percent(share_got))
        }
        Doubt::NotReproduced { modelled, measured } => {
            sentence!(doubt_not_reproduced, modelled = fixed(modelled, 0), measured = fixed(measured, 0))
        }
    })
}

/// The job waits for data, and no setting is known to cure that.
pub fn slow_input(evidence: &Evidence) -> Option<Finding> {
    // Where stacks were sampled, they tell more.
    if has_a_cure(evidence) || evidence.job.sampled.is_some() {
        return None;
    }
    let (part, cost) = cost_of_loading(evidence)?;
    let (kind, remedy) = if part.stage.is_some_and(Stage::waits) {
        ("slow_storage", sentence!(remedy_slow_storage))
    } else {
        ("slow_input", sentence!(remedy_slow_input))
    };
    let (figures, remedy) = (&evidence.figures, Sentence::several(vec![cost, remedy]));
    let finding = Finding::new(kind, Cause::Loader.label(), figures.starved_share, figures.step_ms, remedy);
    Some(Finding { cause: Some(Cause::Loader), ..finding })
}

/// The mean cost of a batch hides a loss that comes all at once.
pub fn uneven_waiting(evidence: &Evidence) -> Option<Sentence> {
    match evidence.starved_by? {
        StarvedBy::SlowBatches => Some(sentence!(finding_waits_for_slow_batches)),
        StarvedBy::StartingWorkers => Some(sentence!(finding_waits_for_new_workers)),
        StarvedBy::Reading | StarvedBy::Computing => None,
    }
}

/// Where a setting is the finding, what loading costs is a remark.
pub fn largest_part(evidence: &Evidence) -> Option<Sentence> {
    if !has_a_cure(evidence) && evidence.job.sampled.is_none() {
        return None;
    }
    cost_of_loading(evidence).map(|(_, cost)| cost)
}

pub fn more_workers_will_not_help(evidence: &Evidence) -> Option<Sentence> {
    let (predictor, workers) = evidence.enough_workers()?;
    // Where settings were tried, the advice says what came of them.
    let was_tried = evidence.is_starved() && evidence.job.trials.of_settings().count() > 1;
    if was_tried || evidence.remedies.iter().any(|remedy| remedy.change == workers) {
        return None;
    }
    let Evidence { facts, figures, .. } = evidence;
    let most_workers = predictor.loader().processes.and_then(|it| it.most_workers);
    if evidence.is_starved() && most_workers.is_some_and(|most| most <= predictor.loader().policy.workers) {
        return None;
    }
    if !evidence.is_starved() {
        let (device, starved) = (facts.device.kind.name(), percent(figures.starved_share));
        return Some(match evidence.source {
            Source::Trainer => sentence!(finding_not_starved, device, starved),
            _ => sentence!(advice_not_the_loader),
        });
    }
    Some(match predictor.obstacle(facts.cores?) {
        Obstacle::CoresTaken(cores) => {
            sentence!(finding_cores_taken, cores, used = fixed(figures.cores_used, 1))
        }
        Obstacle::ShortEpochs(batches) => sentence!(finding_short_epochs, batches),
        Obstacle::SlowBatches(factor) => sentence!(finding_slow_batches, factor = fixed(factor, 1)),
        Obstacle::AtTheLimit => sentence!(finding_at_the_limit),
        Obstacle::Unknown => sentence!(finding_no_gain),
    })
}

/// A finding whose remedy is other settings. Loading can cost time without starving the device, by taking its cores.
pub fn cured_by_settings(evidence: &Evidence, remedy: Sentence, gain: f64, gain_is: GainIs) -> Finding {
    let (name, share) = if evidence.is_starved() {
        (Cause::Loader.label(), evidence.figures.starved_share)
    } else {
        (sentence!(cause_loading), 1.0 - 1.0 / gain)
    };
    let finding = Finding::new("loader_settings", name, share, evidence.whole_step_ms(), remedy);
    Finding { cause: Some(Cause::Loader), ..finding }.gaining(gain, gain_is)
}

/// Workers would only hide the causes that have been named, so the largest comes first if they are most of the waiting.
pub fn after_its_cause(settings: Finding, found: &[Finding]) -> Finding {
    let causes = || found.iter().filter(|finding| finding.cause == Some(Cause::Loader));
    let named_share: f64 = causes().map(|cause| cause.share).sum();
    match causes().next() {
        Some(cause) if 2.0 * named_share >= settings.share && cause.share < settings.share => {
            Finding { share: cause.share, ms: cause.ms, name: sentence!(cause_loader_settings), ..settings }
        }
        _ => settings,
    }
}

/// Whether another rule tells what to change. With nothing to train, a loader that is waited for is no fault.
fn has_a_cure(evidence: &Evidence) -> bool {
    match evidence.source {
        Source::Trainer => !evidence.remedies.is_empty() || !evidence.facts.device.trains,
        _ => evidence.job.advised.as_ref().is_none_or(Advised::gains),
    }
}

/// For a starved job: the largest part of loading, and a sentence on it.
fn cost_of_loading(evidence: &Evidence) -> Option<(&LoadPart, Sentence)> {
    if !evidence.is_starved() {
        return None;
    }
    let part = evidence.load_parts.iter().max_by(|a, b| a.ms.total_cmp(&b.ms))?;
    let load_ms: f64 = evidence.load_parts.iter().map(|part| part.ms).sum();
    let (load, stage, share) = (duration(load_ms), &part.name, percent(ratio(part.ms, load_ms)));
    let cost = if evidence.facts.device.trains {
        sentence!(finding_slow_loading, load, train = duration(evidence.figures.busy_ms), stage, share)
    } else {
        sentence!(finding_slow_loading_alone, load, stage, share)
    };
    Some((part, cost))
}
