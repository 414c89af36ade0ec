//! Sweeping and tuning a script's loader: in trials within one launch, or else in a launch for each setting.

use clap::ArgMatches;
use serde_json::{Value, json};

use super::Script;
use super::plans::Aim;
use super::relaunch::{Relaunches, leading};
use crate::cli::answer::{self, Row};
use crate::cli::{files, print};
use crate::config::{Config, SETTINGS, Setting};
use crate::diagnosis::{Knobs, Trials};
use crate::error::Error;
use crate::study::search::{Search, Tunable, cheapest};
use crate::study::{Axis, Speed};
use crate::trace::{DiagnosisFile, JobRun, Opened};
use crate::train::Halt;

const MOST_TUNING_RUNS: usize = 6;

/// What has been measured, whichever way.
struct Study {
    as_it_is: Knobs,
    /// The script's first run, as it is.
    first: JobRun,
    measured: Vec<Measured>,
    /// Or else why there is none.
    winner: Result<Knobs, String>,
    outcome: Result<(), Halt>,
}

struct Measured {
    knobs: Knobs,
    speed: Speed,
    leading: JobRun,
    ranks: Vec<JobRun>,
}

pub async fn sweep(matches: &ArgMatches, axes: &[Axis]) -> Result<(), Halt> {
    Axis::loader_combinations(axes, Config::default().knobs())?;
    let script = Script::new(matches, &["report"])?;
    let combinations = |base| Axis::loader_combinations(axes, base).unwrap_or_default();
    let (as_it_is, opened) =
        first_launch(&script, json!({"most_workers": 0}), Aim::Sweep(&combinations)).await?;
    let wanted = Vec::from_iter(Axis::loader_combinations(axes, as_it_is)?.into_iter().map(Knobs::effective));
    let trials = &leading(&opened).summary.trials;
    let mut study = if !trials.is_empty() && wanted.iter().all(|&knobs| trials.with(knobs).is_some()) {
        Study::of_trials(leading(&opened), |knobs| knobs == as_it_is || wanted.contains(&knobs))
    } else {
        let mut relaunches = relaunches(&script, as_it_is, opened, wanted.len() + 1)?;
        let mut outcome = Ok(());
        for &knobs in &wanted {
            if outcome.is_ok() && relaunches.runs.iter().all(|(tried, _)| *tried != knobs) {
                outcome = relaunches.measure(knobs).await;
            }
        }
        Study::of_relaunches(relaunches, outcome, usize::MAX).await
    };
    // The script as it is comes first, unless it is one of those that were asked for.
    study.measured.sort_by_key(|measured| wanted.iter().position(|&knobs| knobs == measured.knobs));
    study.end(matches, false)
}

pub async fn tune(matches: &ArgMatches, most_workers: usize) -> Result<(), Halt> {
    let script = Script::new(matches, &["report"])?;
    let options = json!({"most_workers": most_workers});
    let (as_it_is, opened) = first_launch(&script, options, Aim::Tune { most_workers }).await?;
    let is_allowed = |knobs: Knobs| knobs.num_workers <= most_workers;
    let run = leading(&opened);
    let study = if run.summary.trials.of_settings().skip(1).any(|(knobs, _)| is_allowed(knobs)) {
        Study::of_trials(run, is_allowed)
    } else {
        let most_workers = most_workers.min(run.loader.most_workers.unwrap_or(usize::MAX));
        let mut job = relaunches(&script, as_it_is, opened, MOST_TUNING_RUNS)?;
        let outcome = Search { job: &mut job, most_workers, most_runs: Some(MOST_TUNING_RUNS) }.run().await;
        Study::of_relaunches(job, outcome, most_workers).await
    };
    study.end(matches, true)
}

/// Gives the script's own settings too.
async fn first_launch(script: &Script, options: Value, aim: Aim<'_>) -> Result<(Knobs, Opened), Halt> {
    if script.keeps_writes() {
        print::note(&t!(record_warns_of_writes));
    }
    let knobs_of = |run: &JobRun| run.knobs().or_else(|| run.summary.trials.0.first()?.settings);
    let opened = script.measure(options, aim).await?;
    let first = opened.and_then(|opened| Some((knobs_of(leading(&opened))?.effective(), opened)));
    first.ok_or_else(|| Error::file(t!(record_no_loader)).into())
}

fn relaunches(script: &Script, as_it_is: Knobs, opened: Opened, runs: usize) -> Result<Relaunches<'_>, Halt> {
    if leading(&opened).loader.lacks_main_guard == Some(true) {
        return Err(Error::worker(t!(advice_main_guard)).into());
    }
    print::note(&t!(record_warns_of_relaunches, runs));
    Ok(Relaunches { script, runs: vec![(as_it_is, opened)] })
}

impl Study {
    fn of_trials(run: &JobRun, is_wanted: impl Fn(Knobs) -> bool) -> Self {
        let all = &run.summary.trials;
        let as_it_is = all.of_settings().next().map_or(Config::default().knobs(), |(knobs, _)| knobs);
        let (mut measured, mut wanted) = (Vec::new(), Trials::default());
        for (knobs, trial) in all.of_settings().filter(|(knobs, _)| is_wanted(*knobs)) {
            let spread = trial.gain.spread.map(|spread| spread * trial.images_per_s / trial.gain.factor);
            let speed =
                Speed { mean: trial.images_per_s, spread: if knobs == as_it_is { None } else { spread } };
            let tried = if knobs == as_it_is { None } else { run.as_tried(knobs) };
            let leading = tried.unwrap_or_else(|| run.clone());
            measured.push(Measured { knobs, speed, ranks: vec![leading.clone()], leading });
            wanted.0.push(*trial);
        }
        let winner = match wanted.best() {
            _ if wanted.cannot_tell() => Err(t!(record_too_unsteady)),
            Some((knobs, _)) if is_wanted(as_it_is) => Ok(knobs),
            // The script's own settings are ruled out, so nothing has to beat them.
            _ => wanted.cheapest_of_the_fast().ok_or_else(|| t!(study_cut_short)),
        };
        Self { as_it_is, first: run.clone(), measured, winner, outcome: Ok(()) }
    }

    async fn of_relaunches(
        mut relaunches: Relaunches<'_>,
        outcome: Result<(), Halt>,
        most_workers: usize,
    ) -> Self {
        let checked = match outcome {
            Ok(()) => relaunches.check_the_machine().await,
            Err(halt) => Err(halt),
        };
        let (as_it_is, first) = (relaunches.runs[0].0, leading(&relaunches.runs[0].1).clone());
        relaunches.runs.retain(|(knobs, _)| knobs.num_workers <= most_workers);
        let best = relaunches.runs.get(cheapest(&relaunches.tried())).map(|(knobs, _)| knobs.effective());
        let (winner, outcome) = match checked {
            Ok(None) => (best.ok_or_else(|| t!(study_cut_short)), Ok(())),
            Ok(Some(unsteady)) => (Err(unsteady), Ok(())),
            Err(halt) => (Err(t!(study_cut_short)), Err(halt)),
        };
        let mut measured = Vec::new();
        for (knobs, opened) in relaunches.runs {
            let leading = leading(&opened).clone();
            let speed = Speed { mean: leading.summary.images_per_s, spread: None };
            measured.push(Measured { knobs, speed, leading, ranks: opened.runs });
        }
        Self { as_it_is, first, measured, winner, outcome }
    }

    /// It is named by its workers, and by the settings that are not the same in all runs.
    fn row<'a>(&self, Measured { knobs, speed, leading, .. }: &'a Measured) -> Row<'a> {
        let config = Config::default().with_knobs(*knobs);
        let is_named = |setting: &&Setting| {
            let differs = |other| setting.text(&config.with_knobs(other)) != setting.text(&config);
            setting.name == "num_workers" || self.measured.iter().any(|other| differs(other.knobs))
        };
        let settings = config.describe(SETTINGS.iter().filter(is_named));
        let label = if *knobs == self.as_it_is { t!(record_as_it_is, settings) } else { settings };
        Row { label, summary: &leading.summary, device: leading.device.kind, speed: *speed }
    }

    fn print_winner(&self, knobs: Knobs) {
        let first = &self.first;
        print::line(format!("\n{}", t!(record_best)));
        for line in first.loader.line(knobs).lines() {
            print::line(format!("  {line}"));
        }
        if let Some(origin) = &first.loader.origin {
            print::line(t!(record_loader_is_made_at, place = origin.place.label()));
        }
        if let Some(trial) = first.summary.trials.with(knobs).filter(|it| it.gain.is_clear()) {
            print::line(t!(record_gain_of_the_best, gain = trial.gain.text()));
            if trial.gain.is_rough() {
                print::note(&t!(record_rough));
            }
        }
        if let Some(ceiling) = first.summary.ceiling() {
            print::line(ceiling);
        }
    }

    fn end(mut self, matches: &ArgMatches, is_tuning: bool) -> Result<(), Halt> {
        if self.measured.is_empty() {
            return self.outcome;
        }
        if is_tuning {
            self.measured.sort_by_key(|it| (it.knobs != self.as_it_is, it.knobs.price()));
        }
        print::line("");
        answer::print_side_by_side(&Vec::from_iter(self.measured.iter().map(|measured| self.row(measured))));
        for notice in &self.first.notices {
            print::note(&notice.to_string());
        }
        print::note(&t!(record_random_numbers));
        if self.measured.iter().any(|it| !it.knobs.in_order) {
            print::note(&t!(record_out_of_order));
        }
        match &self.winner {
            Ok(knobs) => self.print_winner(*knobs),
            Err(why_none) => print::paragraph(why_none),
        }
        let runs = self.measured.into_iter().flat_map(|measured| measured.ranks).collect();
        let best = if is_tuning { self.winner.ok() } else { None };
        let file = DiagnosisFile { runs, best, ..DiagnosisFile::default() };
        files::worst(self.outcome, files::write(matches, "report", || Ok(file.to_json())))
    }
}
