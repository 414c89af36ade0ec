//! Which steps are counted. A loader works ahead, so a stretch of steps is fair only if the loader is as far ahead
//! at its end as at its beginning. Otherwise the warm-up has paid for batches that are counted. The loader repeats
//! itself every epoch, and within one in rounds, so what is counted is a whole number of those.

use super::facts::LoaderFacts;

/// Code, caches and clocks take this many steps to settle, and this long.
const SETTLING_STEPS: usize = 8;
pub const SETTLING_MS: f64 = 250.0;
/// The longest warm-up, unless it is the whole first epoch.
pub const MOST_WARMUP_STEPS: usize = 1024;
/// Among this many whole periods, a part of one does not matter.
const MANY_PERIODS: usize = 50;
const LONGEST_ROUND: usize = 512;

/// In steps. A period that the loader does not have is 1.
#[derive(Clone, Copy, Debug)]
pub struct Rhythm {
    pub epoch: usize,
    /// Until the same worker has the same kind of batch again.
    pub round: usize,
    workers: usize,
    /// From one of the loop's own pauses to the next.
    pub pause: usize,
    /// The batches that may be loaded ahead.
    pub queue: usize,
    pub is_warm: bool,
}

impl Rhythm {
    pub fn of(loader: Option<&LoaderFacts>) -> Self {
        let Some(loader) = loader else {
            return Self { epoch: 1, round: 1, workers: 1, pause: 1, queue: 0, is_warm: false };
        };
        let workers = loader.policy.workers.max(1);
        let every = if loader.has_stragglers() { loader.straggler_every } else { 1 };
        let both = (1..=workers).map(|times| times * every).find(|steps| steps.is_multiple_of(workers));
        let round = [both, Some(every)].into_iter().flatten().find(|&steps| steps <= LONGEST_ROUND);
        let has_epochs = loader.policy.workers > 0 || loader.has_stragglers();
        Self {
            epoch: if has_epochs { loader.batches.max(1) } else { 1 },
            round: round.unwrap_or(workers),
            workers,
            pause: loader.pause_every.max(1),
            queue: loader.policy.workers * loader.policy.prefetch_factor,
            is_warm: false,
        }
    }

    /// The longest first. Rounds start again with each epoch. Where there are pauses, those that hold whole pauses lead.
    pub fn periods(self) -> impl Iterator<Item = usize> {
        let of_the_loader =
            [self.epoch, self.round, self.workers, 1].into_iter().filter(move |&it| it <= self.epoch);
        let with_pauses =
            move |period| (1..=period).map(|times| times * self.pause).find(|it| it.is_multiple_of(period));
        let paused = (self.pause > 1).then(|| of_the_loader.clone().filter_map(with_pauses));
        paused.into_iter().flatten().chain(of_the_loader)
    }

    /// How many of `steps` to leave out, of which the first `settling` came within `SETTLING_MS`.
    pub fn warmup_steps(self, steps: usize, settling: usize) -> usize {
        if self.is_warm {
            return 0;
        }
        let wanted = SETTLING_STEPS.max(settling).max(self.queue).min(steps / 4).min(MOST_WARMUP_STEPS);
        let leaving_whole = |period: usize| {
            let spare_periods = (steps / period).checked_sub(1)?;
            let warmup = steps % period
                + period * wanted.saturating_sub(steps % period).div_ceil(period).min(spare_periods);
            (warmup <= MOST_WARMUP_STEPS || warmup == self.epoch).then_some(warmup)
        };
        self.periods()
            .filter(|period| steps < MANY_PERIODS * period)
            .find_map(leaving_whole)
            .unwrap_or(wanted)
    }
}
