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
        (Some(simulated_report(config, &MACHINE)), if self.0 == 0 { Err(Halt::Stopped) } else { Ok(()) })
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
fn a_stopped_sweep_keeps_its_runs() {
    let (study, outcome) = sweep(&[("num_workers", "0,1,2,3")], 2);
    assert_eq!((study.runs.len(), outcome), (2, Err(Halt::Stopped)));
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
        let Ok(Plan::Trials(trials)) = plan(given, &[axis]) else { panic!() };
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
            &Plan::tune(&Config::with(&format!("steps=400 {words}")), |_| false).unwrap(),
            &mut Simulator(99),
            &drop,
        ));
        let best = study.best.unwrap();
        assert_eq!((best.num_workers, best.prefetch_factor), expected, "{words}");
        let speed = |report: &Report| report.summary.as_ref().unwrap().images_per_s;
        let fastest = study.runs.iter().map(speed).fold(0.0, f64::max);
        assert!(speed(&simulated_report(&best, &MACHINE)) >= 0.95 * fastest);
    }
}
