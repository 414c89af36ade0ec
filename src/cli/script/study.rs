//! Sweeping and tuning a script's loader. The first run is as the script has it, and tells which loader trains.

use clap::ArgMatches;
use serde_json::json;

use super::Script;
use crate::cli::answer::{self, Row};
use crate::cli::{files, print};
use crate::config::{Config, SETTINGS, Setting};
use crate::diagnosis::Knobs;
use crate::error::Error;
use crate::study::search::{Search, Tried, Tunable, cheapest};
use crate::study::{Axis, Speed};
use crate::text::fixed;
use crate::trace::{DiagnosisFile, JobRun, Opened};
use crate::train::Halt;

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
        let is_new = study.runs.iter().all(|(tried, _)| tried.effective() != knobs.effective());
        if outcome.is_ok() && is_new {
            outcome = study.measure(knobs).await;
        }
    }
    let place = |knobs: Knobs| wanted.iter().position(|it| it.effective() == knobs.effective());
    // The script as it is comes first, unless it is one of those that were asked for.
    study.runs.sort_by_key(|(knobs, _)| place(*knobs));
    study.end(matches, outcome, false).await
}

pub async fn tune(matches: &ArgMatches, most_workers: usize) -> Result<(), Halt> {
    let mut study = Study::begin(matches, t!(record_warns_of_tuning, runs = MOST_TUNING_RUNS + 1)).await?;
    let outcome = Search { job: &mut study, most_workers, most_runs: Some(MOST_TUNING_RUNS) }.run().await;
    study.runs.retain(|(knobs, _)| knobs.num_workers <= most_workers);
    study.end(matches, outcome, true).await
}

/// Ranks go at the pace of the slowest.
fn leading(opened: &Opened) -> &JobRun {
    &opened.runs[opened.straggler.as_ref().map_or(0, |straggler| straggler.index)]
}

fn speed(opened: &Opened) -> f64 {
    leading(opened).summary.images_per_s
}

impl Tunable for Study {
    async fn measure(&mut self, knobs: Knobs) -> Result<(), Halt> {
        let loader = &leading(&self.runs[0].1).loader;
        let line = loader.line(knobs);
        print::to_stderr(&t!(record_next_run, number = self.runs.len() + 1, loader = line));
        match self.script.measure(json!({"loader": loader.key, "override": knobs})).await? {
            Some(opened) if leading(&opened).knobs().map(Knobs::effective) == Some(knobs.effective()) => {
                self.runs.push((knobs, opened));
                Ok(())
            }
            _ => Err(Error::worker(t!(record_override_failed, loader = line)).into()),
        }
    }

    fn tried(&self) -> Vec<Tried<'_>> {
        let mut tried = Vec::new();
        for (knobs, opened) in &self.runs {
            let summary = &leading(opened).summary;
            tried.push(Tried {
                knobs: *knobs,
                summary,
                images_per_s: summary.images_per_s,
                advised: summary.advised,
            });
        }
        tried
    }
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

    /// It is named by its workers, and by the settings that are not the same in all runs.
    fn row<'a>(&self, knobs: Knobs, opened: &'a Opened) -> Row<'a> {
        let (run, config) = (leading(opened), Config::default().with_knobs(knobs));
        let is_named = |setting: &&Setting| {
            let differs = |other| setting.text(&config.with_knobs(other)) != setting.text(&config);
            setting.name == "num_workers" || self.runs.iter().any(|(other, _)| differs(*other))
        };
        let settings = config.describe(SETTINGS.iter().filter(is_named));
        let label = if knobs == self.as_it_is.0 { t!(record_as_it_is, settings) } else { settings };
        Row {
            label,
            summary: &run.summary,
            device: run.device.kind,
            speed: Speed { mean: speed(opened), spread: None },
        }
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
        print::line("");
        answer::print_side_by_side(&Vec::from_iter(
            self.runs.iter().map(|(knobs, opened)| self.row(*knobs, opened)),
        ));
        for notice in &first.notices {
            print::note(&notice.to_string());
        }
        print::note(&t!(record_random_numbers));
        if self.runs.iter().any(|(knobs, _)| !knobs.in_order) {
            print::note(&t!(record_out_of_order));
        }
        let best = why_no_winner.is_none().then(|| self.runs[cheapest(&self.tried())].0.effective());
        if let Some(knobs) = best {
            print::line(format!("\n{}\n  {}", t!(record_best), first.loader.line(knobs)));
        }
        if let Some(why) = why_no_winner {
            print::paragraph(&why);
        }
        let runs = self.runs.iter().flat_map(|(_, opened)| opened.runs.clone()).collect();
        let file =
            DiagnosisFile { runs, best: if is_tuning { best } else { None }, ..DiagnosisFile::default() };
        files::worst(outcome, files::write(matches, "report", || Ok(file.to_json())))
    }
}
