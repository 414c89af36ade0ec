//! Sweeping and tuning a script's loader. The first run is as the script has it, and tells which loader trains.

use clap::ArgMatches;
use serde_json::json;

use super::Script;
use crate::cli::{files, print};
use crate::config::{Config, SETTINGS, Setting};
use crate::diagnosis::Knobs;
use crate::error::Error;
use crate::study::Axis;
use crate::text::{fixed, percent};
use crate::trace::{DiagnosisFile, JobRun, Opened};
use crate::train::Halt;

const CLOSE_ENOUGH: f64 = 0.95;
/// How far a measurement may be from its prediction, and still confirm it.
const CONFIRMED: f64 = 0.12;
/// Two runs of one script may differ by this factor before the machine counts as unsteady.
const STEADY: f64 = 1.25;
const MOST_TUNING_RUNS: usize = 6;

struct Study {
    script: Script,
    /// Each with its ranks.
    runs: Vec<(Knobs, Opened)>,
    /// The script's own settings, and their speed in the first run.
    as_it_is: (Knobs, f64),
}

pub async fn sweep(matches: &ArgMatches, axes: &[Axis]) -> Result<(), Halt> {
    let runs = Axis::loader_combinations(axes, Config::default().knobs())?.len();
    let mut study = Study::begin(matches, t!(record_warns_of_sweep, runs = runs + 2)).await?;
    let wanted = Axis::loader_combinations(axes, study.runs[0].0)?;
    let mut outcome = Ok(());
    for &knobs in &wanted {
        if outcome.is_ok() {
            outcome = study.measure(knobs).await;
        }
    }
    let place = |knobs: Knobs| wanted.iter().position(|it| it.effective() == knobs.effective());
    // The script as it is comes first, unless it is one of those that were asked for.
    study.runs.sort_by_key(|(knobs, _)| place(*knobs));
    study.end(matches, outcome, false).await
}

/// Follows each run's advice, until that is for settings that have been measured.
pub async fn tune(matches: &ArgMatches, most_workers: usize) -> Result<(), Halt> {
    let mut study = Study::begin(matches, t!(record_warns_of_tuning, runs = MOST_TUNING_RUNS + 1)).await?;
    let mut outcome = Ok(());
    while let Some(next) =
        study.next_to_try(most_workers).filter(|_| outcome.is_ok() && study.runs.len() < MOST_TUNING_RUNS)
    {
        outcome = study.measure(next).await;
    }
    study.runs.retain(|(knobs, _)| knobs.num_workers <= most_workers);
    study.end(matches, outcome, true).await
}

/// Ranks go at the pace of the slowest.
fn leading(opened: &Opened) -> &JobRun {
    &opened.runs[opened.of_ranks.as_ref().map_or(0, |it| it.1)]
}

fn speed(opened: &Opened) -> f64 {
    leading(opened).summary.images_per_s.unwrap_or(0.0)
}

impl Study {
    async fn begin(matches: &ArgMatches, warning: String) -> Result<Self, Halt> {
        let script = Script::new(matches, &["report"])?;
        print::note(&warning);
        if script.keeps_writes() {
            print::note(&t!(record_warns_of_writes));
        }
        let opened = script.measure(json!({})).await?;
        let first = opened.and_then(|opened| Some((leading(&opened).knobs()?, opened)));
        let (knobs, opened) = first.ok_or_else(|| Error::file(t!(record_no_loader)))?;
        Ok(Self { script, as_it_is: (knobs, speed(&opened)), runs: vec![(knobs, opened)] })
    }

    fn has(&self, knobs: Knobs) -> bool {
        self.runs.iter().any(|(measured, _)| measured.effective() == knobs.effective())
    }

    async fn measure(&mut self, knobs: Knobs) -> Result<(), Halt> {
        if self.has(knobs) {
            return Ok(());
        }
        let first = leading(&self.runs[0].1);
        print::to_stderr(&t!(
            record_next_run,
            number = self.runs.len() + 1,
            loader = first.data_loader(knobs)
        ));
        let opened = self.script.measure(json!({"loader": first.loader.key, "override": knobs})).await?;
        let taken =
            opened.filter(|it| leading(it).knobs().is_some_and(|it| it.effective() == knobs.effective()));
        self.runs.push((
            knobs,
            taken.ok_or_else(|| {
                Error::worker(t!(record_override_failed, loader = first.data_loader(knobs)))
            })?,
        ));
        Ok(())
    }

    fn next_to_try(&self, most_workers: usize) -> Option<Knobs> {
        let (latest_knobs, latest) = self.runs.last()?;
        let with_workers =
            |knobs: Knobs, workers: usize| Knobs { num_workers: workers.min(most_workers), ..knobs };
        let mut earlier = self
            .runs
            .iter()
            .rev()
            .skip(1)
            .filter_map(|(_, opened)| leading(opened).summary.advised_images_per_s);
        let is_confirmed =
            earlier.next().is_some_and(|promised| (speed(latest) / promised - 1.0).abs() <= CONFIRMED);
        let candidates = match leading(latest).summary.advised {
            Some(_) if is_confirmed && self.runs.len() > 2 => Vec::new(),
            Some(advised) => vec![with_workers(advised, advised.num_workers)],
            None => {
                let best = self.best().unwrap_or(*latest_knobs);
                [(2 * best.num_workers).max(2), best.num_workers / 2, 0]
                    .map(|workers| with_workers(best, workers))
                    .into()
            }
        };
        candidates.into_iter().find(|&knobs| !self.has(knobs))
    }

    /// The cheapest that comes close to the fastest.
    fn best(&self) -> Option<Knobs> {
        let fastest = self.runs.iter().map(|(_, opened)| speed(opened)).fold(0.0, f64::max);
        let close = self.runs.iter().filter(|(_, opened)| speed(opened) >= CLOSE_ENOUGH * fastest);
        close
            .map(|(knobs, _)| knobs.effective())
            .min_by_key(|it| (it.num_workers, !it.in_order, it.prefetch_factor, it.persistent_workers))
    }

    /// Runs are compared one after another, which is fair only on a machine that keeps its speed. Says so if it has not.
    async fn check_the_machine(&self) -> Result<Option<String>, Halt> {
        if self.runs.len() < 2 {
            return Ok(None);
        }
        print::to_stderr(&t!(record_checking));
        let again = self.script.measure(json!({})).await?;
        let (first, last) = (self.as_it_is.1, again.as_ref().map_or(0.0, speed));
        let is_steady = first.max(last) <= STEADY * first.min(last);
        Ok((!is_steady).then(|| t!(record_unsteady, first = fixed(first, 0), last = fixed(last, 0))))
    }

    async fn end(self, matches: &ArgMatches, outcome: Result<(), Halt>, is_tuning: bool) -> Result<(), Halt> {
        let checked = match outcome {
            Ok(()) => self.check_the_machine().await,
            Err(halt) => Err(halt),
        };
        let (why_no_winner, outcome) = match checked {
            Ok(unsteady) => (unsteady, Ok(())),
            Err(halt) => (Some(t!(study_cut_short)), Err(halt)),
        };
        let Some(first) = self.runs.first().map(|(_, opened)| leading(opened)) else { return outcome };
        let head = vec![
            String::new(),
            t!(unit_samples_per_s),
            t!(label_utilization),
            t!(key_starved_name),
            t!(column_cores),
            t!(column_verdict),
        ];
        let row = |(knobs, opened): &(Knobs, Opened)| {
            let (run, config) = (leading(opened), Config::default().with_knobs(*knobs));
            let varies = |setting: &&Setting| {
                setting.name == "num_workers"
                    || self
                        .runs
                        .iter()
                        .any(|(other, _)| setting.text(&config.with_knobs(*other)) != setting.text(&config))
            };
            let summary = &run.summary;
            let [starved, cores] =
                [summary.gpu_starved_share.map(percent), summary.cpu_cores_used.map(|it| fixed(it, 1))]
                    .map(|it| it.unwrap_or_else(|| t!(word_unknown)));
            let settings = config.describe(SETTINGS.iter().filter(varies));
            let label = if *knobs == self.as_it_is.0 { t!(record_as_it_is, settings) } else { settings };
            vec![
                label,
                fixed(speed(opened), 0),
                percent(summary.gpu_utilization),
                starved,
                cores,
                run.verdict_label(),
            ]
        };
        print::line("");
        print::table(&Vec::from_iter([head].into_iter().chain(self.runs.iter().map(row))));
        first.notices.iter().for_each(|notice| print::note(notice));
        print::note(&t!(record_random_numbers));
        if self.runs.iter().any(|(knobs, _)| !knobs.in_order) {
            print::note(&t!(record_out_of_order));
        }
        let best = if why_no_winner.is_some() { None } else { self.best() };
        if let Some(knobs) = best {
            print::line(format!("\n{}\n  {}", t!(record_best), first.data_loader(knobs)));
        }
        if let Some(why) = why_no_winner {
            print::paragraph(&why);
        }
        let runs = self.runs.iter().flat_map(|(_, opened)| opened.runs.clone()).collect();
        let file = DiagnosisFile { runs, best: best.filter(|_| is_tuning) };
        files::worst(outcome, files::write(matches, "report", || Ok(file.to_json())))
    }
}
