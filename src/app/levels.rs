//! One trainer's steps gathered at several scales, so that a chart of any width costs the same at any rate.

use std::collections::VecDeque;
use std::ops::Range;

use super::trend::Stretch;
use crate::diagnosis::Step;

/// A bar is made of at most four stretches of one level, or of at most four steps.
const STEPS_EACH: [u64; 4] = [8, 64, 512, 4096];
const MOST_STRETCHES: usize = 4096;
pub const MOST_STEPS_PER_BAR: u64 = 4 * STEPS_EACH[3];
/// A bar gathers more steps when it would last less than the first, and fewer when more than the second.
const BAR_MS: [f64; 2] = [18.0, 54.0];
/// Steps are gathered once they are quicker than the first, and drawn singly once they are slower than the second.
const SINGLE_MS: [f64; 2] = [6.0, 8.0];
/// The usual step is the mean over about this long.
const MEMORY_MS: f64 = 1500.0;

#[derive(Clone, Debug)]
pub struct Levels {
    levels: [VecDeque<Stretch>; 4],
    /// Sums that fade with time.
    recent_steps: f64,
    recent_ms: f64,
    steps_per_bar: u64,
}

impl Default for Levels {
    fn default() -> Self {
        Self { levels: Default::default(), recent_steps: 0.0, recent_ms: 0.0, steps_per_bar: 1 }
    }
}

impl Levels {
    pub fn push(&mut self, step: &Step) {
        let stretch = Stretch::of(step);
        for (level, each) in self.levels.iter_mut().zip(STEPS_EACH) {
            match level.back_mut() {
                Some(last) if last.first_step / each == step.step / each => *last = last.and(stretch),
                _ => {
                    level.drain(..usize::from(level.len() == MOST_STRETCHES));
                    level.push_back(stretch);
                }
            }
        }
        if stretch.is_timed() {
            let step_ms = step.device_lane_ms().clamp(0.0, MEMORY_MS);
            let remembered = 1.0 - step_ms / MEMORY_MS;
            self.recent_steps = remembered * self.recent_steps + 1.0;
            self.recent_ms = remembered * self.recent_ms + step_ms;
            let usual_ms = self.recent_ms / self.recent_steps;
            self.steps_per_bar = match self.steps_per_bar as f64 * usual_ms {
                _ if usual_ms > SINGLE_MS[usize::from(self.steps_per_bar > 1)] => 1,
                bar_ms if bar_ms < BAR_MS[0] => (2 * self.steps_per_bar).min(MOST_STEPS_PER_BAR),
                bar_ms if bar_ms > BAR_MS[1] => (self.steps_per_bar / 2).max(1),
                _ => self.steps_per_bar,
            };
        }
    }

    /// A power of two, with which a chart shows some seconds at the present rate.
    pub fn steps_per_bar(&self) -> u64 {
        self.steps_per_bar
    }

    /// What to make bars of `steps_per_bar` from, unless that has to be single steps.
    pub fn stretches(&self, steps: Range<u64>, steps_per_bar: u64) -> Option<impl Iterator<Item = Stretch>> {
        let (level, _) = self.levels.iter().zip(STEPS_EACH).rfind(|&(_, each)| each <= steps_per_bar)?;
        let reaches_back = level.len() < MOST_STRETCHES || level[0].first_step <= steps.start;
        let from = level.partition_point(|stretch| stretch.first_step < steps.start);
        reaches_back
            .then(|| level.range(from..).copied().take_while(move |stretch| stretch.first_step < steps.end))
    }
}
