//! Tune: the fewest workers and the least prefetch that come within 5% of the best throughput.
//! Every figure comes from a run; nothing is predicted.

use std::collections::BTreeMap;

use super::format::Study;
use super::series::{Runner, Series, StudyEvent};
use super::sweep::RunDefaults;
use crate::config::Config;
use crate::report::Summary;
use crate::text::{fixed, percent};
use crate::train::Halt;

const CLOSE_ENOUGH: f64 = 0.95;
/// With less starvation than this, no loader can be noticeably faster.
const FED: f64 = 0.02;
const MOST_WORKERS: usize = 64;
const DEEP_PREFETCH: usize = 8;

impl Study {
    /// Tune's answer in a sentence, with the figures of the run that it rests on.
    pub fn conclusion(&self) -> Option<String> {
        let best = self.best.as_ref()?;
        let key = |config: &Config| (config.num_workers, config.prefetch_factor);
        let summary = self.runs.iter().find(|run| key(&run.config) == key(best))?.summary()?;
        let (speed, cores) = (fixed(summary.images_per_s, 0), fixed(summary.cpu_cores_used, 1));
        Some(t!(
            tune_conclusion,
            settings = label(key(best)),
            speed,
            busy = percent(summary.gpu_utilization),
            cores
        ))
    }
}

pub(super) async fn run(
    series: &mut Series<'_, impl Runner>,
    base: &Config,
    defaults: RunDefaults,
) -> Result<(), Halt> {
    let mut search = Search { series, base, defaults, tried: BTreeMap::new() };

    // Double the workers until the device is fed, or two doublings have gained nothing.
    let (mut workers, mut in_vain) = (0, 0);
    while workers <= MOST_WORKERS && in_vain < 2 {
        let best_before = search.best_images_per_s();
        let summary = search.measure(workers, 2).await?;
        in_vain = if CLOSE_ENOUGH * summary.images_per_s > best_before { 0 } else { in_vain + 1 };
        // On a software adapter a fed device may still gain from loading on another core.
        if summary.gpu_starved_share < FED && workers > 0 {
            break;
        }
        workers = (2 * workers).max(1);
    }
    // If it is still starved, batches may be uneven, which a deeper queue cures.
    let (workers, _) = search.cheapest();
    let mut prefetch = 2;
    if workers > 0 && search.measure(workers, 2).await?.gpu_starved_share >= FED {
        search.measure(workers, DEEP_PREFETCH).await?;
        prefetch = search.cheapest().1;
    }

    // Bisect between the fewest workers that will do and half as many, which did not.
    let (mut too_few, mut enough) = (workers / 2, workers);
    while enough - too_few > 1 {
        let middle = too_few.midpoint(enough);
        if search.is_close(middle, prefetch).await? { enough = middle } else { too_few = middle }
    }
    for shallower in [1, 2, 4].into_iter().filter(|&shallower| enough > 0 && shallower < prefetch) {
        if search.is_close(enough, shallower).await? {
            break;
        }
    }
    search.conclude();
    Ok(())
}

struct Search<'a, 'b, R> {
    series: &'a mut Series<'b, R>,
    base: &'a Config,
    defaults: RunDefaults,
    /// By workers and prefetch, so the cheapest comes first.
    tried: BTreeMap<(usize, usize), Summary>,
}

impl<R: Runner> Search<'_, '_, R> {
    async fn measure(&mut self, num_workers: usize, prefetch_factor: usize) -> Result<&Summary, Halt> {
        let key = (num_workers, prefetch_factor);
        if !self.tried.contains_key(&key) {
            let config =
                self.defaults.applied_to(&Config { num_workers, prefetch_factor, ..self.base.clone() });
            self.tried.insert(key, self.series.measure(&config, label(key), None).await?);
        }
        Ok(&self.tried[&key])
    }

    async fn is_close(&mut self, workers: usize, prefetch: usize) -> Result<bool, Halt> {
        Ok(self.measure(workers, prefetch).await?.images_per_s >= CLOSE_ENOUGH * self.best_images_per_s())
    }

    fn best_images_per_s(&self) -> f64 {
        self.tried.values().map(|summary| summary.images_per_s).fold(0.0, f64::max)
    }

    fn cheapest(&self) -> (usize, usize) {
        let enough = CLOSE_ENOUGH * self.best_images_per_s();
        self.tried.iter().find(|(_, summary)| summary.images_per_s >= enough).map_or((0, 2), |(&key, _)| key)
    }

    fn conclude(self) {
        let (num_workers, prefetch_factor) = self.cheapest();
        let best = Config { num_workers, prefetch_factor, ..self.base.clone() };
        self.series.study.best = Some(best.clone());
        (self.series.emit)(StudyEvent::Best(Box::new(best)));
    }
}

fn label((workers, prefetch): (usize, usize)) -> String {
    if workers == 0 {
        "num_workers=0".into()
    } else {
        format!("num_workers={workers} prefetch_factor={prefetch}")
    }
}
