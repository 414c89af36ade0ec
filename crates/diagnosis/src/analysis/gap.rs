//! Dividing the device's gap before a step into starved and idle. Some of it went on uploading and submitting,
//! and no more of it than the loader wait can be the loader's fault.
//!
//! A coarse host clock reads a short time as nothing or as a whole tick. Sums of such readings are still right,
//! but cutting each to the gap would lose the ticks and keep the zeros. So what is cut off is carried forward.

use super::step::Step;

/// Enough that little waiting is lost by chance, and too little to matter once the waiting has stopped.
const MOST_CARRIED_TICKS: f64 = 16.0;

#[derive(Default)]
pub struct GapSplitter {
    /// Of the host's clock. With 0, each step is divided by its own times alone.
    tick_ms: f64,
    carried_wait_ms: f64,
    usual_hand_over_ms: f64,
}

impl GapSplitter {
    pub fn new(tick_ms: f64) -> Self {
        Self { tick_ms, ..Self::default() }
    }

    pub fn split(&mut self, step: &mut Step, gap_ms: f64, hand_over_ms: f64) {
        let (tick_ms, wait_ms) = (self.tick_ms, step.loader_wait_ms);
        self.usual_hand_over_ms += (hand_over_ms - self.usual_hand_over_ms) / 64.0;
        let hand_over_ms = self.usual_hand_over_ms.min(hand_over_ms + tick_ms).max(hand_over_ms - tick_ms);

        let most_ms = wait_ms + self.carried_wait_ms.min(tick_ms);
        step.gpu_starved_ms = (gap_ms - hand_over_ms).min(most_ms).max(0.0);
        step.gpu_idle_ms = (gap_ms - step.gpu_starved_ms) + (step.gpu_span_ms - step.gpu_busy_ms);
        let unused_ms = self.carried_wait_ms + wait_ms - step.gpu_starved_ms;
        self.carried_wait_ms = unused_ms.min(MOST_CARRIED_TICKS * tick_ms);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// The starved share of a loop that waits for each loss, as clocks with these ticks see it.
    fn starved_share([busy, wait, hand_over, other]: [f64; 4], host_tick: f64, device_tick: f64) -> f64 {
        let read = |ms: f64, tick: f64| if tick > 0.0 { (ms / tick).floor() * tick } else { ms };
        let mut rng = rand_pcg::Pcg32::seed_from_u64(0);
        let (mut splitter, mut now, mut starved) = (GapSplitter::new(host_tick), 0.0, 0.0);
        for _ in 0..5000 {
            let mut lap = |ms: f64| {
                let start = now;
                now += ms * rng.random_range(0.8..1.2);
                [host_tick, device_tick].map(|tick| read(now, tick) - read(start, tick))
            };
            let (other, wait, hand_over) = (lap(other), lap(wait), lap(hand_over));
            let mut step = Step { loader_wait_ms: wait[0], ..Step::default() };
            splitter.split(&mut step, other[1] + wait[1] + hand_over[1], hand_over[0]);
            starved += step.gpu_starved_ms;
            lap(busy);
        }
        starved / now
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 48,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]
        #[test]
        fn the_starved_share_is_the_same_on_a_browsers_clocks(
            times in [0.3..2.0, 0.0..1.5, 0.01..0.6, 0.01..0.4]
        ) {
            let truth = times[1] / times.iter().sum::<f64>();
            prop_assert!((starved_share(times, 0.0, 0.0) - truth).abs() < 0.005);
            prop_assert!((starved_share(times, 1.0, 0.065536) - truth).abs() < 0.03);
        }
    }
}
