//! Widens a recording's figures from its training steps to its whole wall clock.

use crate::analysis::{Verdict, ratio};
use crate::evidence::Evidence;
use crate::sampled::{Line, Sampled};
use crate::wall_clock::{CostlyLine, Part, WallClock};

const MOST_LINES: usize = 10;
const LEAST_LISTED_SHARE: f64 = 0.01;

/// Gives what is to be shown of the stacks.
pub fn take_in(evidence: &mut Evidence, mut sampled: Sampled, wall_clock: WallClock) -> WallClock {
    let (time, of_the_lines) = (sampled.time, sampled.lost);
    let in_steps = (1.0 - sampled.lost.validation - sampled.lost.checkpoint).max(0.0);
    let (has_gpu_times, is_profiled) = (!evidence.lacks_the_gpu(), evidence.job.is_profiled);
    let (figures, lost) = (&mut evidence.figures, &mut sampled.lost);
    figures.utilization = match sampled.busy_validating {
        // Between a batch and its update, events cannot tell host code from launches. The profiler's time bounds it.
        Some(validating) if is_profiled => {
            let idle = in_steps * (1.0 - figures.utilization);
            lost.input = lost.input.min(idle);
            lost.host = lost.host.min(idle - lost.input);
            in_steps * figures.utilization + validating
        }
        Some(validating) => (in_steps - lost.input - lost.host).max(0.0) + validating,
        // A GPU that works behind the host loses less than the host does.
        None if has_gpu_times => {
            lost.input = time.input.min(in_steps * figures.starved_share);
            lost.host = time.host.min(in_steps * figures.idle_share);
            in_steps * figures.utilization
        }
        None => time.model,
    };
    figures.starved_share = sampled.lost.input.min(1.0);
    figures.utilization = figures.utilization.min(1.0);
    figures.idle_share = (1.0 - figures.utilization - figures.starved_share).max(0.0);
    let verdict = Verdict::of(figures.starved_share, figures.idle_share);
    // What a short run leaves in doubt is the loader.
    if figures.verdict != Verdict::Unknown || verdict == Verdict::OverheadBound {
        figures.verdict = verdict;
    }
    if let Some(advised) = &mut evidence.job.advised {
        advised.gain = advised.gain.over_the_whole(in_steps);
    }
    evidence.job.ceiling = evidence.job.ceiling.map(|gain| gain.over_the_whole(in_steps));
    for line in sampled.lines.iter_mut().filter(|line| line.part != Part::Model) {
        let lost = ratio(sampled.lost.get(line.part), of_the_lines.get(line.part));
        let Line { share, storage_share, computing_share, crowded_share, .. } = line;
        for share in [share, storage_share, computing_share, crowded_share] {
            *share *= lost;
        }
    }
    tiny_sort::stable::sort_by(&mut sampled.lines, |a, b| b.share.total_cmp(&a.share));
    let is_listed = |line: &&Line| line.part != Part::Model && line.share >= LEAST_LISTED_SHARE;
    let lines = sampled.lines.iter().filter(is_listed).take(MOST_LINES).map(listed).collect();
    evidence.job.sampled = Some(sampled);
    WallClock { lines, ..wall_clock }
}

fn listed(line: &Line) -> CostlyLine {
    CostlyLine { part: line.part, share: line.share, place: line.place.clone(), location: line.location() }
}
