use futures::executor::block_on;

use super::*;
use crate::profile::{Imagined, simulated_report};

const MACHINE: Imagined = Imagined {
    cores: 8,
    software: false,
    train_images: 50_000,
    device_ms: 20.0,
    decode_ms: 0.0,
    host_ms: 0.1,
};

/// Runs in virtual time, and is stopped after this many runs.
struct Simulator(usize);

impl Runner for Simulator {
    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<Ending>) {
        self.0 -= 1;
        let ending = if self.0 == 0 { Ending::Stopped } else { Ending::Finished };
        (Some(simulated_report(config, &MACHINE)), Ok(ending))
    }
}

fn sweep(axes: &[(&str, &str)], runs: usize) -> (Study, Result<Ending>) {
    let axes = axes.iter().map(|(name, values)| Axis::new(name, values).unwrap()).collect();
    block_on(run(&Plan::Sweep(Config::default(), axes), &mut Simulator(runs), &drop))
}

#[test]
fn a_sweep_runs_every_combination_and_reads_back() {
    let (study, outcome) = sweep(&[("num-workers", "0,2"), ("augment", "none;flip,crop")], 99);
    let settings = study
        .runs
        .iter()
        .map(|run| format!("{} {}", run.config.num_workers, run.config.get("augment").unwrap()));
    assert_eq!(Vec::from_iter(settings), ["0 none", "0 crop,flip", "2 none", "2 crop,flip"]);
    assert_eq!(outcome, Ok(Ending::Finished));
    assert_eq!(Study::from_any_json(study.to_json().as_bytes()).unwrap(), study);
}

#[test]
fn a_stopped_sweep_keeps_its_runs() {
    let (study, outcome) = sweep(&[("num_workers", "0,1,2,3")], 2);
    assert_eq!((study.runs.len(), outcome), (2, Ok(Ending::Stopped)));
}

#[test]
fn a_bad_sweep_is_refused_before_its_first_run() {
    assert!(Axis::new("num_workers", "1,99").unwrap_err().to_string().contains("cannot be \"99\""));
    assert!(Axis::new("num_workers", " ").unwrap_err().to_string().contains("no values"));
    for (axes, expected) in
        [(&[("stored_size", "32,64")][..], "needs encoding"), (&[("seed", "1"), ("seed", "2")], "twice")]
    {
        let (study, outcome) = sweep(axes, 99);
        assert!(study.runs.is_empty() && outcome.unwrap_err().to_string().contains(expected));
    }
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
            &Plan::Tune(Config::with(&format!("steps=400 {words}"))),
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
