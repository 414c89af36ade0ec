//! The moment at which a job's steps took on another length, and the line that grew with them.

use crate::analysis::median;
use crate::sampled::{Growth, Line, Sampled};

/// A machine's speed wanders by less than this factor.
const CHANGED: f64 = 1.25;
const LEAST_STRETCHES_OF_A_SIDE: usize = 3;
/// A line is named if it has this share of the difference.
const EXPLAINING: f64 = 0.3;

/// Gives the first stretch after the change, and the usual step on either side. A stretch may have had no step.
pub fn find(steps_ms: &[Option<f64>]) -> Option<(usize, Growth)> {
    let known = Vec::from_iter((0..).zip(steps_ms).filter_map(|(index, ms)| Some((index, (*ms)?))));
    let steps_ms = Vec::from_iter(known.iter().map(|(_, ms)| *ms));
    let splits = LEAST_STRETCHES_OF_A_SIDE..=steps_ms.len().checked_sub(LEAST_STRETCHES_OF_A_SIDE)?;
    let misfit = |&split: &usize| scatter(&steps_ms[..split]) + scatter(&steps_ms[split..]);
    let split = splits.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
    let (before, after) = steps_ms.split_at(split);
    let (from_ms, to_ms) = (median(before.iter().copied()), median(after.iter().copied()));
    let middle_ms = (from_ms * to_ms).sqrt();
    // Nearly all stretches must lie on their own side of the middle, or the job only comes and goes.
    let keeps_to = |side: &[f64], usual_ms: f64| {
        let strays = side.iter().filter(|&&ms| (ms > middle_ms) != (usual_ms > middle_ms));
        4 * strays.count() < side.len()
    };
    let is_large = from_ms.max(to_ms) >= CHANGED * from_ms.min(to_ms);
    (is_large && keeps_to(before, from_ms) && keeps_to(after, to_ms))
        .then(|| (known[split].0, Growth { from_ms, to_ms }))
}

/// By ratios and around the median, so that one stall counts for little.
fn scatter(steps_ms: &[f64]) -> f64 {
    let usual_ms = median(steps_ms.iter().copied());
    steps_ms.iter().map(|ms| (ms / usual_ms).ln().abs().min(2.0)).sum()
}

/// The line of `slow` that costs a step the most beyond what it does in `quick`, and its cost in each.
pub fn line_that_differs(quick: &Sampled, slow: &Sampled, by_ms: f64) -> Option<(Line, Growth)> {
    let costs = |line: &Line| {
        let is_it =
            |it: &&Line| it.part == line.part && it.place == line.place && it.is_direct == line.is_direct;
        let ms_in =
            |side: &Sampled| side.lines.iter().filter(is_it).fold(0.0, |ms, it| ms + it.share * side.step_ms);
        Growth { from_ms: ms_in(quick), to_ms: ms_in(slow) }
    };
    let lines = slow.lines.iter().filter(|it| it.part.is_in_a_step()).map(|line| (line, costs(line)));
    let more_ms = |growth: &Growth| growth.to_ms - growth.from_ms;
    let (line, growth) =
        lines.max_by(|a, b| more_ms(&a.1).total_cmp(&more_ms(&b.1)).then(a.0.share.total_cmp(&b.0.share)))?;
    (more_ms(&growth) >= EXPLAINING * by_ms).then(|| (line.clone(), growth))
}
