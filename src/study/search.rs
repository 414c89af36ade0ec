//! The search for the cheapest loader that comes within 5% of the fastest, for our trainer and for a script alike.
//! Every figure comes from a run. A prediction only says what is worth trying.

use crate::diagnosis::{Knobs, Summary};
use crate::train::Halt;

pub(super) const CLOSE_ENOUGH: f64 = 0.95;
/// With less starvation than this, no loader can be noticeably faster.
const FED: f64 = 0.02;
/// How far a measurement may be from its prediction, and still confirm it.
const CONFIRMED: f64 = 0.12;

/// What can run with some settings. It has made a first run before the search begins.
pub trait Tunable {
    async fn measure(&mut self, knobs: Knobs) -> Result<(), Halt>;

    /// In the order in which they ran.
    fn tried(&self) -> Vec<Tried<'_>>;
}

pub struct Tried<'a> {
    pub knobs: Knobs,
    pub summary: &'a Summary,
    /// 0 for a run that cannot be ranked.
    pub images_per_s: f64,
    pub advised: Option<Knobs>,
}

pub struct Search<'a, T> {
    pub job: &'a mut T,
    pub most_workers: usize,
    /// For a job whose runs are dear. Only its advice is then tried, and more workers than that.
    pub most_runs: Option<usize>,
}

impl<T: Tunable> Search<'_, T> {
    pub async fn run(mut self) -> Result<(), Halt> {
        let was_advised = self.follow_advice().await?;
        if was_advised && self.most_runs.is_some() {
            return self.add_workers_while_they_gain().await;
        }
        self.measure(Knobs { num_workers: 0, ..self.job.tried()[0].knobs }).await?;
        self.double_the_workers().await?;
        self.follow_advice().await?;
        // If it is still starved, batches may be uneven, which a deeper queue cures.
        let best = self.best();
        if !self.is_fed(best) {
            self.measure(Knobs { prefetch_factor: Knobs::DEEP_PREFETCH, ..best }).await?;
        }
        self.trim().await
    }

    /// Until it is for settings that have been measured. Says whether the latest run gave any.
    async fn follow_advice(&mut self) -> Result<bool, Halt> {
        loop {
            let tried = self.job.tried();
            let Some(advised) = tried.last().and_then(|latest| latest.advised) else { return Ok(false) };
            if let [_, .., before, latest] = &tried[..]
                && let Some(promised) = before.summary.advised_images_per_s
                && (latest.images_per_s / promised - 1.0).abs() <= CONFIRMED
            {
                return Ok(true);
            }
            if !self.measure(advised).await? {
                return Ok(true);
            }
        }
    }

    /// For advice that has left the job starved.
    async fn add_workers_while_they_gain(&mut self) -> Result<(), Halt> {
        loop {
            let best = self.best();
            let more = Knobs { num_workers: best.num_workers + best.num_workers.div_ceil(2), ..best };
            if self.is_fed(best) || !self.measure(more).await? {
                return Ok(());
            }
        }
    }

    /// Until the device is fed, or two doublings have gained nothing. On a software adapter a fed device may still
    /// gain from loading on another core, so some worker is always tried.
    async fn double_the_workers(&mut self) -> Result<(), Halt> {
        let Some(mut knobs) = self.job.tried().iter().map(|it| it.knobs).max_by_key(|it| it.num_workers)
        else {
            return Ok(());
        };
        let mut in_vain = 0;
        while knobs.num_workers < self.most_workers
            && in_vain < 2
            && (knobs.num_workers == 0 || !self.is_fed(knobs))
        {
            knobs.num_workers = (2 * knobs.num_workers).clamp(1, self.most_workers);
            let fastest_before = fastest(&self.job.tried());
            self.measure(knobs).await?;
            in_vain =
                if CLOSE_ENOUGH * fastest(&self.job.tried()) > fastest_before { 0 } else { in_vain + 1 };
        }
        Ok(())
    }

    /// Bisects between the fewest workers that will do and the most below them, and then shortens the queue.
    async fn trim(&mut self) -> Result<(), Halt> {
        let mut enough = self.best();
        let workers = self.job.tried().into_iter().map(|it| it.knobs.num_workers);
        let mut too_few = workers.filter(|&workers| workers < enough.num_workers).max().unwrap_or(0);
        while enough.num_workers - too_few > 1 {
            let middle = Knobs { num_workers: too_few.midpoint(enough.num_workers), ..enough };
            if self.is_close(middle).await? { enough = middle } else { too_few = middle.num_workers }
        }
        for prefetch_factor in [1, 2, 4] {
            if prefetch_factor >= enough.prefetch_factor
                || self.is_close(Knobs { prefetch_factor, ..enough }).await?
            {
                break;
            }
        }
        Ok(())
    }

    /// Says whether it made a run, which it does only for new settings and while runs are left.
    async fn measure(&mut self, knobs: Knobs) -> Result<bool, Halt> {
        let knobs = Knobs { num_workers: knobs.num_workers.min(self.most_workers), ..knobs };
        if self.find(knobs).is_some() || self.most_runs.is_some_and(|most| self.job.tried().len() >= most) {
            return Ok(false);
        }
        self.job.measure(knobs).await.map(|()| true)
    }

    async fn is_close(&mut self, knobs: Knobs) -> Result<bool, Halt> {
        self.measure(knobs).await?;
        Ok(self.find(knobs).is_some_and(|it| it.images_per_s >= CLOSE_ENOUGH * fastest(&self.job.tried())))
    }

    fn find(&self, knobs: Knobs) -> Option<Tried<'_>> {
        self.job.tried().into_iter().find(|it| it.knobs.effective() == knobs.effective())
    }

    fn is_fed(&self, knobs: Knobs) -> bool {
        self.find(knobs).is_some_and(|it| it.summary.gpu_starved_share < FED)
    }

    fn best(&self) -> Knobs {
        let tried = self.job.tried();
        tried[cheapest(&tried)].knobs
    }
}

fn fastest(tried: &[Tried]) -> f64 {
    tried.iter().map(|it| it.images_per_s).fold(0.0, f64::max)
}

/// The index of the cheapest of those that come close to the fastest.
pub fn cheapest(tried: &[Tried]) -> usize {
    let close = (0..tried.len()).filter(|&index| tried[index].images_per_s >= CLOSE_ENOUGH * fastest(tried));
    close.min_by_key(|&index| tried[index].knobs.price()).unwrap_or(0)
}
