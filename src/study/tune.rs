//! Tune for our own trainer: the fewest workers and the least prefetch that come close to the best throughput.

use super::format::loader_label;
use super::search::{Search, Tried, Tunable, cheapest};
use super::series::{Runner, Series, StudyEvent};
use super::sweep::RunDefaults;
use crate::config::Config;
use crate::diagnosis::Knobs;
use crate::loader;
use crate::train::Halt;

const MOST_REPEATS: usize = 4;

pub(super) async fn run(
    series: &mut Series<'_, impl Runner>,
    base: &Config,
    defaults: RunDefaults,
    most_workers: usize,
) -> Result<(), Halt> {
    let mut trainer = Trainer { series, base, defaults };
    trainer.measure(Knobs { num_workers: 0, prefetch_factor: Knobs::USUAL_PREFETCH, ..base.knobs() }).await?;
    // A worker beyond an epoch's batches would never get one.
    let batches = loader::batches_per_epoch(base, trainer.series.study.runs[0].data.train);
    Search { job: &mut trainer, most_workers: most_workers.min(batches), most_runs: None }.run().await?;

    // The winner, and the best that it is held against, were picked partly for their luck.
    for _ in 0..MOST_REPEATS {
        let fastest = trainer.series.study.fastest().map_or(0, |(index, _)| index);
        if !trainer.confirm(trainer.best()).await? && !trainer.confirm(fastest).await? {
            break;
        }
    }
    let index = trainer.best();
    trainer.confirm(index).await?;
    let best = base.with_knobs(series.study.runs[index].config.knobs());
    series.study.best = Some(best.clone());
    (series.emit)(StudyEvent::Best(Box::new(best)));
    Ok(())
}

struct Trainer<'a, 'b, R> {
    series: &'a mut Series<'b, R>,
    base: &'a Config,
    defaults: RunDefaults,
}

impl<R: Runner> Tunable for Trainer<'_, '_, R> {
    async fn measure(&mut self, knobs: Knobs) -> Result<(), Halt> {
        let config = self.base.with_knobs(knobs);
        let runs = self.series.study.runs.len();
        self.series.measure(&self.defaults.trial(loader_label(&config), &config)).await?;
        // A run that was cut off is left out of the study, and must not be asked for again and again.
        if self.series.study.runs.len() == runs { Err(Halt::Stopped) } else { Ok(()) }
    }

    fn tried(&self) -> Vec<Tried<'_>> {
        let study = &self.series.study;
        let with_workers = |num_workers| Knobs { num_workers, ..study.runs[0].config.knobs() };
        let advised = study.predicted_workers().map(with_workers);
        let mut tried = Vec::new();
        for run in &study.runs {
            let summary = run.summary().expect("a study's runs have steps");
            tried.push(Tried { knobs: run.config.knobs(), summary, images_per_s: 0.0, advised });
        }
        for (index, speed) in study.ranked() {
            tried[index].images_per_s = speed.mean;
        }
        tried
    }
}

impl<R: Runner> Trainer<'_, '_, R> {
    /// The index of its run.
    fn best(&self) -> usize {
        cheapest(&self.tried())
    }

    async fn confirm(&mut self, index: usize) -> Result<bool, Halt> {
        self.series.confirm(index, &loader_label(&self.series.study.runs[index].config)).await
    }
}
