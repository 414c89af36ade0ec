//! A run in a few lines, for a bug report.

use super::run::{JobRun, Straggler};
use crate::analysis::DeviceKind;
use crate::finding::cost;
use crate::messages::Sentence;
use crate::text::{duration, percent};

pub fn brief(run: &JobRun, straggler: Option<&Straggler>) -> String {
    let (summary, unknown) = (&run.summary, || t!(word_unknown));
    let device = run.device.name.clone().unwrap_or_else(|| run.device.kind.name().into());
    let busy = if run.device.kind == DeviceKind::Gpu { percent(summary.gpu_utilization) } else { unknown() };
    let (step, wait) = (duration(summary.step_ms), summary.wait_ms().map_or_else(unknown, duration));
    let mut lines = vec![t!(brief_title, verdict = run.verdict_label(), headline = summary.wording.headline)];
    if let (Some(straggler), Some(rank)) = (straggler, run.rank) {
        lines.extend([straggler.sentence.clone(), t!(brief_of_rank, rank)]);
    }
    if !summary.unknown.steps {
        lines.push(t!(brief_figures, device, steps = summary.steps, step, busy, wait));
    }
    if run.is_recorded() {
        lines.extend(run.knobs().map(|knobs| run.loader.call(knobs)));
        lines.extend(summary.ceiling());
    }
    for finding in summary.findings() {
        lines.extend(finding.location.iter().map(|place| format!("- {} ({place})", finding.title())));
    }
    for idle in summary.idle_causes.iter().filter(|idle| idle.is_worth_listing()) {
        let cost = cost(&idle.cause.label(), idle.ms, idle.share, &idle.places);
        lines.push(format!("- {}", Sentence::several(cost)));
    }
    lines.extend(run.notices.iter().map(|text| t!(cli_note, text)));
    lines.join("\n") + "\n"
}
