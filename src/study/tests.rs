use futures::executor::block_on;

use super::*;
use crate::config::{Cache, Config, Length};
use crate::error::{Error, Result};
use crate::report::{Imagined, Report, simulated_report};
use crate::train::Halt;

const MACHINE: Imagined = Imagined {
    cores: 8,
    software: false,
    train_images: 50_000,
    device_ms: 20.0,
    decode_ms: 0.0,
    host_ms: 0.1,
};

/// Runs in virtual time, has no room for `cache=gpu`, and is stopped after this many runs.
struct Simulator(usize);

impl Runner for Simulator {
    async fn check(&mut self, config: &Config) -> Result<(), Halt> {
        if config.cache == Cache::Gpu { Err(Error::settings("no room").into()) } else { Ok(()) }
    }

    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<(), Halt>) {
        self.0 -= 1;
        let outcome = if self.0 == 0 { Err(Halt::Stopped) } else { Ok(()) };
        let mut report = simulated_report(config, &MACHINE);
        report.ending = Some(outcome.clone().into());
        (Some(report), outcome)
    }
}

fn plan(given: &str, axes: &[(&str, &str)]) -> Result<Plan> {
    let axes: Vec<_> = axes.iter().map(|(name, values)| Axis::new(name, values).unwrap()).collect();
    Plan::sweep(&Config::with(given), |name| given.contains(name), &axes)
}

fn sweep(axes: &[(&str, &str)], runs: usize) -> (Study, Result<(), Halt>) {
    block_on(run(&plan("", axes).unwrap(), &mut Simulator(runs), &drop))
}

#[test]
fn a_sweep_runs_every_combination_and_reads_back() {
    let (study, outcome) = sweep(&[("num-workers", "0,2"), ("augment", "none;flip,crop")], 99);
    let settings = study
        .runs
        .iter()
        .map(|run| format!("{} {}", run.config.num_workers, run.config.get("augment").unwrap()));
    assert_eq!(Vec::from_iter(settings), ["0 none", "0 crop,flip", "2 none", "2 crop,flip"]);
    assert_eq!(outcome, Ok(()));
    assert_eq!(Study::from_any_json(study.to_json().as_bytes()).unwrap(), study);
}

#[test]
fn a_stopped_sweep_keeps_its_runs_but_not_the_one_that_was_cut_off() {
    let (study, outcome) = sweep(&[("num_workers", "0,1,2,3")], 2);
    assert_eq!((study.runs.len(), outcome), (1, Err(Halt::Stopped)));
}

#[test]
fn a_bad_sweep_is_refused_before_its_first_run() {
    assert!(Axis::new("num_workers", "1,99").unwrap_err().to_string().contains("cannot be \"99\""));
    assert!(Axis::new("num_workers", " ").unwrap_err().to_string().contains("no values"));
    for (given, axes, expected) in [
        ("", &[("stored_size", "32,64")][..], "needs encoding"),
        ("", &[("seed", "1"), ("seed", "2")], "twice"),
        ("steps=9", &[("epochs", "1,2")], "as steps sets the length"),
        ("", &[("seconds", "1,2"), ("steps", "4,8")], "as steps sets the length"),
    ] {
        assert!(plan(given, axes).unwrap_err().to_string().contains(expected), "{axes:?}");
    }
    let (study, outcome) = sweep(&[("cache", "none,gpu,memory")], 99);
    assert_eq!((study.runs.len(), outcome), (0, Err(Error::settings("cache=gpu: no room").into())));
}

#[test]
fn a_value_that_is_given_or_varied_is_run_even_if_it_is_the_default() {
    let runs = |given, axis| {
        let Ok(Plan::Sweep(trials)) = plan(given, &[axis]) else { panic!() };
        Vec::from_iter(trials.iter().map(|trial| (trial.config.length(), trial.config.evaluate)))
    };
    let brief = Length::Seconds(3.0);
    assert_eq!(runs("", ("epochs", "4,5,6")), [4, 5, 6].map(|epochs| (Length::Epochs(epochs), true)));
    assert_eq!(runs("", ("evaluate", "true,false")), [(brief, true), (brief, false)]);
    assert_eq!(runs("epochs=5", ("seed", "1")), [(Length::Epochs(5), true)]);
    assert_eq!(runs("evaluate=true", ("seed", "1")), [(brief, true)]);
    assert_eq!(runs("", ("seed", "1")), [(brief, false)]);
}

#[test]
fn a_study_with_a_run_that_this_release_cannot_read_is_refused() {
    let json = sweep(&[("seed", "1")], 99).0.to_json();
    let newer = json.replace(r#""loaderlab-report","version":1"#, r#""loaderlab-report","version":2"#);
    assert!(Study::from_any_json(newer.as_bytes()).unwrap_err().to_string().contains("Update loaderlab"));
}

#[test]
fn tune_finds_the_cheapest_loader_within_five_percent_of_the_best() {
    let cases = [
        ("read_latency_ms=0", (0, 2)),
        ("read_latency_ms=0.9", (3, 1)),
        ("read_latency_ms=3", (10, 1)),
        // Eight cores are all that computation can use.
        ("cpu_work_ms=10", (8, 1)),
    ];
    for (words, expected) in cases {
        let (study, _) = block_on(run(
            &Plan::tune(&Config::with(&format!("steps=400 {words}")), |_| false, None).unwrap(),
            &mut Simulator(99),
            &drop,
        ));
        assert!(study.conclusion().join(" ").contains("not carry over to a PyTorch job"));
        let best = study.best.unwrap();
        assert_eq!((best.num_workers, best.prefetch_factor), expected, "{words}");
        let speed = |report: &Report| report.summary.as_ref().unwrap().images_per_s;
        let fastest = study.runs.iter().map(speed).fold(0.0, f64::max);
        assert!(speed(&simulated_report(&best, &MACHINE)) >= 0.95 * fastest);
    }
}

fn swept(given: &str, axis: (&str, &str)) -> Study {
    block_on(run(&plan(given, &[axis]).unwrap(), &mut Simulator(99), &drop)).0
}

fn tuned(words: &str, most_workers: Option<&str>) -> Study {
    block_on(run(
        &Plan::tune(&Config::with(words), |_| false, most_workers).unwrap(),
        &mut Simulator(99),
        &drop,
    ))
    .0
}

#[test]
fn a_sweep_gives_the_figures_of_long_runs_when_workers_do_not_divide_an_epoch() {
    let study =
        swept("train_limit=2000 read_latency_ms=20 gpu_step_ms=0.5 dry_run=true", ("num_workers", "12,24"));
    // An epoch is three rounds of 1.28 s for 12 workers, and two for 24.
    for (run, rounds) in study.runs.iter().zip([3.0, 2.0]) {
        assert!((study.speed(run).unwrap().mean * rounds * 1.28 / 2000.0 - 1.0).abs() < 0.01);
    }
    assert_eq!(study.varied().iter().map(|setting| setting.name).collect::<Vec<_>>(), ["num_workers"]);
}

#[test]
fn a_run_that_is_too_short_is_made_longer_unless_the_user_chose_its_length() {
    let words = "train_limit=19200 persistent_workers=false worker_start_ms=4000";
    let [free, chosen] =
        ["", "seconds=3"].map(|length| swept(&format!("{words} {length}"), ("num_workers", "2")));
    // 300 steps of 20 ms for each start of 4 s.
    assert!((free.speed(&free.runs[0]).unwrap().mean / 1920.0 - 1.0).abs() < 0.01 && free.runs.len() == 1);
    assert!(
        free.conclusion().is_empty() && chosen.conclusion()[0].starts_with("One run was too short to tell")
    );
}

#[test]
fn a_tie_is_called_a_tie_and_a_winner_is_measured_again() {
    let tie = swept("read_latency_ms=0.5", ("num_workers", "1,2,4"));
    assert!(
        tie.conclusion()[0].starts_with("It is a tie: 2 runs")
            && !tie.conclusion()[0].contains("num_workers=1")
    );
    let clear = swept("read_latency_ms=2", ("num_workers", "1,4,2"));
    assert!(
        clear.conclusion()[0].starts_with("The fastest is 2. num_workers=4, at 2000 ± "),
        "{:?}",
        clear.conclusion()
    );
    assert_eq!(Vec::from_iter(clear.repeats.iter().map(|run| run.config.num_workers)), [4]);
}

/// Its second run is a fifth faster than it should be.
struct Lucky(usize);

impl Runner for Lucky {
    async fn check(&mut self, _: &Config) -> Result<(), Halt> {
        Ok(())
    }

    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<(), Halt>) {
        self.0 += 1;
        (
            Some(simulated_report(
                config,
                &Imagined { device_ms: if self.0 == 2 { 16.0 } else { 20.0 }, ..MACHINE },
            )),
            Ok(()),
        )
    }
}

#[test]
fn a_lucky_run_does_not_win() {
    let study = block_on(run(&plan("", &[("num_workers", "1,2,4")]).unwrap(), &mut Lucky(0), &drop)).0;
    assert!(study.conclusion()[0].starts_with("It is a tie: 3 runs"), "{:?}", study.conclusion());
}

#[test]
fn tune_agrees_with_a_single_run_or_says_why_not_and_keeps_to_its_cap() {
    for words in [
        "read_latency_ms=2 slow_every=7 train_limit=2000",
        "read_latency_ms=2",
        "read_latency_ms=1 train_limit=256",
    ] {
        let study = tuned(&format!("num_workers=0 {words}"), None);
        let (best, advised) = (
            study.best.as_ref().unwrap().num_workers,
            study.runs[0].summary().unwrap().enough_workers.unwrap(),
        );
        assert!(
            best == advised
                || study.conclusion().join(" ").contains(&format!("advises num_workers={advised}")),
            "{words}"
        );
        assert!(best <= advised && study.runs.iter().all(|run| run.config.num_workers <= 32), "{words}");
    }
    assert!(tuned("read_latency_ms=1", None).conclusion()[1].starts_with("The winner was measured twice"));
    let capped = tuned("read_latency_ms=3", Some("3"));
    assert_eq!(capped.runs.iter().map(|run| run.config.num_workers).max(), Some(3));
    assert!(capped.conclusion().join(" ").contains("more than tune was allowed to try"));
    assert!(Plan::tune(&Config::default(), |_| false, Some("many")).is_err());
}

#[test]
fn a_setting_that_was_much_faster_is_not_said_to_do_as_well() {
    let mut study = tuned("num_workers=0 read_latency_ms=2", None);
    study.best = Some(study.runs[0].config.clone());
    let conclusion = study.conclusion().join(" ");
    assert!(
        conclusion.contains("too short to count") && !conclusion.contains("about as well"),
        "{conclusion}"
    );
}
