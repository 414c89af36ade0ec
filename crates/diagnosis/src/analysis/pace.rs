//! How much a run's speed varied, from the time at which it had got through each number of images.

use super::rhythm::Rhythm;
use super::step::Step;

const MOST_MARKS: usize = 4096;
const MOST_PARTS: usize = 4;

/// Of one trainer.
pub struct Pace {
    /// After every `steps_each` steps, from 0 on.
    marks: Vec<Mark>,
    steps_each: usize,
    steps: usize,
    latest: Mark,
}

#[derive(Clone, Copy, Default)]
struct Mark {
    images: f64,
    ms: f64,
}

impl Pace {
    pub fn new() -> Self {
        Self { marks: vec![Mark::default()], steps_each: 1, steps: 0, latest: Mark::default() }
    }

    pub fn push(&mut self, step: &Step) {
        self.steps += 1;
        self.latest.images += step.samples as f64;
        self.latest.ms += step.device_lane_ms();
        if self.steps.is_multiple_of(self.steps_each) {
            self.marks.push(self.latest);
        }
        if self.marks.len() > MOST_MARKS {
            self.marks = self.marks.iter().copied().step_by(2).collect();
            self.steps_each *= 2;
        }
    }

    /// Half the range of the speeds of up to four parts after the warm-up, as a share of their middle. The parts are
    /// whole periods, of whichever kind varies least, so that the loader's own rhythm is not taken for noise.
    pub fn spread(&self, warmup: usize, rhythm: Rhythm) -> Option<f64> {
        let spread = |period: usize| {
            let periods = self.steps.saturating_sub(warmup) / period;
            let parts = periods.min(MOST_PARTS);
            let length = (parts >= 2).then(|| periods / parts * period)?;
            let speed = |part: usize| {
                let [to, from] =
                    [part, part + 1].map(|back| self.marks[(self.steps - back * length) / self.steps_each]);
                (to.images - from.images) / (to.ms - from.ms)
            };
            let [least, most] = [f64::min, f64::max].map(|pick| (0..parts).map(speed).reduce(pick));
            Some((most? - least?) / (most? + least?)).filter(|spread| spread.is_finite())
        };
        rhythm.periods().filter_map(spread).reduce(f64::min)
    }
}
