//! Tune: the fewest workers and the least prefetch that come within 5% of the best throughput.
//! Every figure comes from a run. A prediction only says what else is worth trying.

use super::format::loader_label;
use super::series::{Runner, Series, StudyEvent};
use super::sweep::RunDefaults;
use crate::config::Config;
use crate::loader;
use crate::train::Halt;

const CLOSE_ENOUGH: f64 = 0.95;
/// With less starvation than this, no loader can be noticeably faster.
const FED: f64 = 0.02;
const USUAL_PREFETCH: usize = 2;
const DEEP_PREFETCH: usize = 8;
const MOST_REPEATS: usize = 4;

/// Workers and prefetch, so the cheapest is the least.
type Loader = (usize, usize);

pub(super) async fn run(
    series: &mut Series<'_, impl Runner>,
    base: &Config,
    defaults: RunDefaults,
    most_workers: usize,
) -> Result<(), Halt> {
    let mut search = Search { series, base, defaults };
    search.measure((0, USUAL_PREFETCH)).await?;
    // A worker beyond an epoch's batches would never get one.
    let most_workers =
        most_workers.min(loader::batches_per_epoch(base, search.series.study.runs[0].data.train));

    // Double the workers until the device is fed, or two doublings have gained nothing.
    // On a software adapter a fed device may still gain from loading on another core, so one worker is always tried.
    let (mut workers, mut in_vain, mut is_fed) = (0, 0, false);
    while workers < most_workers && in_vain < 2 && !is_fed {
        workers = (2 * workers).clamp(1, most_workers);
        let best_before = search.best_images_per_s();
        let index = search.measure((workers, USUAL_PREFETCH)).await?;
        in_vain = if CLOSE_ENOUGH * search.images_per_s(index) > best_before { 0 } else { in_vain + 1 };
        is_fed = search.is_fed(index);
    }
    if let Some(predicted) =
        search.series.study.predicted_workers().filter(|&workers| workers <= most_workers)
    {
        search.measure((predicted, USUAL_PREFETCH)).await?;
    }
    // If it is still starved, batches may be uneven, which a deeper queue cures.
    let (index, (workers, _)) = search.cheapest();
    if workers > 0 && !search.is_fed(index) {
        search.measure((workers, DEEP_PREFETCH)).await?;
    }

    // Bisect between the fewest workers that will do and the most below them, which did not.
    let (_, (mut enough, prefetch)) = search.cheapest();
    let mut too_few =
        search.loaders().map(|(workers, _)| workers).filter(|&workers| workers < enough).max().unwrap_or(0);
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        if search.is_close((middle, prefetch)).await? { enough = middle } else { too_few = middle }
    }
    for shallower in [1, 2, 4].into_iter().filter(|&shallower| enough > 0 && shallower < prefetch) {
        if search.is_close((enough, shallower)).await? {
            break;
        }
    }

    // The winner, and the best that it is held against, were picked partly for their luck.
    for _ in 0..MOST_REPEATS {
        let fastest = search.series.study.fastest().map_or(0, |(index, _)| index);
        if !search.confirm(search.cheapest().0).await? && !search.confirm(fastest).await? {
            break;
        }
    }
    let (index, loader) = search.cheapest();
    search.confirm(index).await?;
    let best = search.config(loader);
    search.series.study.best = Some(best.clone());
    (search.series.emit)(StudyEvent::Best(Box::new(best)));
    Ok(())
}

struct Search<'a, 'b, R> {
    series: &'a mut Series<'b, R>,
    base: &'a Config,
    defaults: RunDefaults,
}

impl<R: Runner> Search<'_, '_, R> {
    /// The index of its run in the study.
    async fn measure(&mut self, loader: Loader) -> Result<usize, Halt> {
        if let Some(index) = self.loaders().position(|tried| tried == loader) {
            return Ok(index);
        }
        let config = self.config(loader);
        self.series.measure(&self.defaults.trial(loader_label(&config), &config)).await?;
        Ok(self.series.study.runs.len() - 1)
    }

    async fn confirm(&mut self, index: usize) -> Result<bool, Halt> {
        self.series.confirm(index, &loader_label(&self.series.study.runs[index].config)).await
    }

    async fn is_close(&mut self, loader: Loader) -> Result<bool, Halt> {
        let index = self.measure(loader).await?;
        Ok(self.images_per_s(index) >= CLOSE_ENOUGH * self.best_images_per_s())
    }

    fn config(&self, (num_workers, prefetch_factor): Loader) -> Config {
        Config { num_workers, prefetch_factor, ..self.base.clone() }
    }

    fn loaders(&self) -> impl Iterator<Item = Loader> {
        self.series.study.runs.iter().map(|run| (run.config.num_workers, run.config.prefetch_factor))
    }

    fn is_fed(&self, index: usize) -> bool {
        self.series.study.runs[index].summary().is_some_and(|summary| summary.gpu_starved_share < FED)
    }

    fn images_per_s(&self, index: usize) -> f64 {
        self.series.study.speed(&self.series.study.runs[index]).map_or(0.0, |speed| speed.mean)
    }

    fn best_images_per_s(&self) -> f64 {
        self.series.study.fastest().map_or(0.0, |(_, speed)| speed.mean)
    }

    /// Of those that are close enough, with its index.
    fn cheapest(&self) -> (usize, Loader) {
        let (loaders, enough) = (Vec::from_iter(self.loaders()), CLOSE_ENOUGH * self.best_images_per_s());
        let close = self.series.study.ranked().filter(|(_, speed)| speed.mean >= enough);
        close
            .map(|(index, _)| (index, loaders[index]))
            .min_by_key(|&(_, loader)| loader)
            .unwrap_or((0, loaders[0]))
    }
}
