//! Advice is tested by following it, in virtual time: against physics, and against long runs of whole epochs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnosis::GainIs;

/// One core trains a linear model, and is done with a batch of 64 in half a millisecond.
const ONE_THREAD: Imagined =
    Imagined { cores: 2, train_images: 2000, device_ms: 0.5, decode_ms: 0.1, host_ms: 0.05, software: false };
const ON_THE_CPU: &str = "device=cpu threads=1";

/// Over whole epochs after the first, straight from the steps.
fn long_run_speed(config: &Config, machine: &Imagined) -> f64 {
    let batches =
        crate::loader::batches_per_epoch(config, config.train_limit.unwrap_or(machine.train_images));
    let config = Config {
        steps: Some((batches * (3 + 100 / batches)) as u64),
        min_seconds: 0.0,
        seconds: 0.0,
        ..config.clone()
    };
    let steps = simulated_run(&config, machine).1;
    let samples: usize = steps[batches..].iter().map(|step| step.samples).sum();
    1e3 * samples as f64 / (steps[steps.len() - 1].gpu_end_ms() - steps[batches - 1].gpu_end_ms())
}

/// Of a run that has been made as long as it asked to be.
fn long_enough(config: &Config, machine: &Imagined) -> Summary {
    let summary = simulated_report(config, machine).summary.unwrap();
    let Some(steps) = summary.needed_steps else { return summary };
    assert!(
        summary.verdict == Verdict::Unknown
            && summary.what_if.is_empty()
            && suggested(&summary) == format!("steps={steps}")
    );
    simulated_report(&Config { steps: Some(steps as u64), ..config.clone() }, machine).summary.unwrap()
}

fn predicted(summary: &Summary, workers: usize) -> f64 {
    summary.what_if.iter().find(|row| row.num_workers == workers).unwrap().images_per_s
}

fn says(summary: &Summary, words: &str) -> bool {
    summary.advice.iter().any(|advice| advice.contains(words))
}

prop_compose! {
    fn any_job()(
        (cores, device_ms, software) in (1..=8_usize, 0.5..40.0, prop::bool::weighted(0.2)),
        // Of a batch, in steps of the device.
        (wait, work) in (prop_oneof![Just(0.0), 0.1..12.0], prop_oneof![Just(0.0), 0.1..6.0]),
        (batches, short_by, steps) in (prop_oneof![1..12_usize, 12..300_usize], 0..8_usize, 4..400),
        (workers, prefetch, in_flight) in (prop_oneof![0..5, 0..20], 1..4, 1..4),
        (slow_every, start) in (prop_oneof![3 => Just(0), 1 => 2..12], prop_oneof![3 => Just(0.0), 1 => 1.0..30.0]),
        (persistent, in_order) in (prop::bool::weighted(0.7), prop::bool::weighted(0.8)),
    ) -> (String, Imagined) {
        let [read_ms, work_ms] = [wait, work].map(|steps: f64| steps * device_ms / 8.0);
        let words = format!(
            "batch_size=8 steps={steps} read_latency_ms={read_ms} cpu_work_ms={work_ms} num_workers={workers} \
             prefetch_factor={prefetch} steps_in_flight={in_flight} slow_every={slow_every} worker_start_ms={} \
             persistent_workers={persistent} in_order={in_order}", start * device_ms
        );
        let train_images = 8 * batches - short_by;
        (words, Imagined { cores, software, train_images, device_ms, decode_ms: 0.0, host_ms: 0.02 * device_ms })
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, max_shrink_iters: 0, ..ProptestConfig::default() })]

    #[test]
    fn predictions_obey_physics_agree_with_each_other_and_come_true((words, machine) in any_job()) {
        let config = Config::with(&words);
        let summary = long_enough(&config, &machine);
        prop_assert!(!summary.what_if.is_empty(), "{:?}", summary.advice);
        prop_assert_eq!(predicted(&summary, config.num_workers), summary.images_per_s);

        let images = machine.train_images as f64;
        let batches = machine.train_images.div_ceil(8);
        let paid: f64 = (0..batches).map(|batch| (machine.train_images - 8 * batch).min(8) as f64 * crate::loader::slowdown(&config, batch)).sum();
        // Out of order, a rounding error decides which worker gets a straggler, and with that the epoch's tail.
        let is_chaotic = !config.in_order && config.slow_every > 0;
        let tolerance = if is_chaotic { 0.5 } else if config.cpu_work_ms > 0.0 { 0.15 } else { 0.1 };
        let mut best: f64 = 0.0;
        for &Prediction { num_workers, images_per_s } in &summary.what_if {
            let least_ms = (batches as f64 * machine.device_ms)
                .max(paid * config.cpu_work_ms / machine.cores as f64)
                .max(paid * (config.read_latency_ms + config.cpu_work_ms) / num_workers.max(1) as f64);
            // A run of part of an epoch may have missed its short last batch.
            prop_assert!(images_per_s <= 1.06 * 1e3 * images / least_ms, "{num_workers} workers: {images_per_s}");
            prop_assert!(images_per_s <= summary.gpu_ceiling_images_per_s.unwrap());
            let measured = long_run_speed(&Config { num_workers, ..config.clone() }, &machine);
            prop_assert!((images_per_s / measured - 1.0).abs() < tolerance, "{num_workers} workers: {images_per_s}, not {measured}");
            best = best.max(measured);
        }
        let enough = summary.enough_workers.unwrap();
        let followed = long_run_speed(&Config { num_workers: enough, ..config.clone() }, &machine);
        // Within 5% by the model, or 8% with a worker on every core, which has an error of its own.
        prop_assert!(is_chaotic || followed > 0.9 * best, "{followed} with {enough} workers, against {best}");
        for advice in summary.advice.iter().filter(|advice| advice.contains("num_workers=")) {
            let figure = format!("predicted {:.0} images/s", predicted(&summary, enough));
            prop_assert!(advice.contains(&format!("num_workers={enough}")) && advice.contains(&figure), "{advice}");
        }
    }

    #[test]
    fn no_finding_appears_without_its_cause((words, machine) in any_job()) {
        let config = Config::with(&words);
        let summary = long_enough(&config, &machine);
        let has_stragglers = config.slow_every > 0 && config.read_latency_ms + config.cpu_work_ms > 0.0;
        for (words, has_cause) in [
            ("already taken", config.cpu_work_ms > 0.0),
            ("as long as the rest", has_stragglers),
            ("does not hold up the rest", has_stragglers),
            ("persistent_workers=true", config.worker_start_ms > 0.0 && !config.persistent_workers),
            ("cache=memory", config.read_latency_ms > 0.0),
            ("Loading a batch takes", summary.gpu_starved_share >= 0.05),
            ("other programs", false),
            ("does not reproduce", false),
        ] {
            prop_assert!(has_cause || !says(&summary, words), "{:?}", summary.advice);
        }
        if summary.findings().iter().any(|finding| finding.gain_is == Some(GainIs::Predicted)) {
            let change = summary.suggestion.as_ref().unwrap();
            let mut followed = config.clone();
            followed.set(&change.setting, &change.value).unwrap();
            prop_assert!(long_run_speed(&followed, &machine) > long_run_speed(&config, &machine), "{:?}", summary.advice);
        }
    }

    #[test]
    fn each_finding_appears_when_its_cause_is_injected(device_ms in 2.0..40.0_f64, cores in 2..=8_usize, times in 1.5..3.0_f64) {
        let machine = Imagined { cores, device_ms, train_images: 1600, host_ms: 0.02 * device_ms, ..REAL_GPU };
        let image_ms = |steps: f64| times * steps * device_ms / 8.0;
        let job = |words: &str| long_enough(&Config::with(&format!("batch_size=8 steps=400 {words}")), &machine);
        for (words, finding) in [
            (format!("num_workers=1 read_latency_ms={}", image_ms(2.0)), "to load more batches at once"),
            (format!("num_workers={cores} cpu_work_ms={}", image_ms(cores as f64)), "already taken"),
            (format!("num_workers=8 train_limit=32 read_latency_ms={}", image_ms(4.0)), "an epoch has only 4 batches"),
            (format!("num_workers=2 train_limit=160 persistent_workers=false worker_start_ms={}", image_ms(80.0)), "persistent_workers=true"),
            (format!("prefetch_factor=1 slow_every=13 slow_factor=20 read_latency_ms={}", image_ms(0.5)), "as long as the rest"),
            (format!("num_workers=0 read_latency_ms={}", image_ms(2.0)), "cache=memory"),
            (format!("num_workers=16 read_latency_ms={}", image_ms(0.5)), "You can cut to"),
        ] {
            prop_assert!(says(&job(&words), finding), "{words}: {:?}", job(&words).advice);
            prop_assert!(!says(&job("num_workers=0"), finding));
        }
    }
}

#[test]
fn loading_that_only_computes_gets_a_worker_for_each_core_and_no_more_than_they_can_do() {
    let jpegs = Imagined { train_images: 1080, decode_ms: 64.0, ..ONE_THREAD };
    for (words, machine) in [("cpu_work_ms=1 steps=32", ONE_THREAD), ("steps=17", jpegs)] {
        let summary = summary(&format!("{ON_THE_CPU} num_workers=1 {words}"), machine);
        assert!(says(&summary, "Set num_workers=2 "), "{:?}", summary.advice);
        assert!(summary.what_if.iter().all(|row| row.images_per_s <= 2000.0), "{:?}", summary.what_if);
    }
}

#[test]
fn batches_that_were_loaded_during_the_warm_up_are_not_counted_as_speed() {
    let machine = Imagined { device_ms: 8.0, ..ONE_THREAD };
    let summary =
        summary(&format!("{ON_THE_CPU} num_workers=4 read_latency_ms=1 batch_size=512 steps=4"), machine);
    assert_eq!(summary.verdict, Verdict::LoaderBound);
    assert_close(summary.images_per_s, 3650.0, 0.03);
}

#[test]
fn workers_that_start_anew_each_epoch_cost_the_same_however_many_they_are() {
    let words = "num_workers=2 worker_start_ms=500 persistent_workers=false batch_size=4 steps=1500";
    let summary = summary(
        &format!("{ON_THE_CPU} {words}"),
        Imagined { device_ms: 0.03, decode_ms: 0.01, host_ms: 0.01, ..ONE_THREAD },
    );
    // 2,000 images for each start of half a second, and their own 20 ms.
    [2, 3, 4].into_iter().for_each(|workers| assert_close(predicted(&summary, workers), 2000.0 / 0.52, 0.01));
}

#[test]
fn a_cause_is_named_only_where_it_is_the_true_one() {
    let advice = |words: &str, machine| summary(&format!("{ON_THE_CPU} {words}"), machine).advice.join(" ");
    let crowded = advice("num_workers=64 read_latency_ms=20 steps=192", ONE_THREAD);
    assert!(
        crowded.contains("an epoch has only 32 batches") && !crowded.contains("already taken"),
        "{crowded}"
    );
    assert!(advice("train_limit=64 read_latency_ms=1", ONE_THREAD).contains("an epoch has only 1 batch,"));
    let long_epochs = Imagined { train_images: 200_000, ..ONE_THREAD };
    assert!(advice("num_workers=64 read_latency_ms=20 steps=640", long_epochs).contains("64 is the most"));
}

#[test]
fn a_run_that_is_too_short_says_so_and_what_would_do() {
    for words in [
        "steps=3",
        "steps=6 num_workers=12 read_latency_ms=20",
        "steps=32 worker_start_ms=2000",
        "steps=9 slow_every=10 read_latency_ms=1",
    ] {
        let config = Config::with(words);
        let machine = Imagined { train_images: 2000, ..REAL_GPU };
        assert_eq!(simulated_report(&config, &machine).summary.unwrap().verdict, Verdict::Unknown, "{words}");
        assert_close(long_enough(&config, &machine).images_per_s, long_run_speed(&config, &machine), 0.03);
    }
}

/// The summary of an inline loader that decodes for 100 ms a batch, after `edit` has been at each step.
fn edited(edit: impl Fn(&mut Step)) -> Summary {
    let (setup, steps) = simulated_run(
        &Config::with(&format!("{ON_THE_CPU} num_workers=0")),
        &Imagined { decode_ms: 100.0, ..ONE_THREAD },
    );
    let mut recorder = Recorder::new(&setup);
    for mut step in steps {
        edit(&mut step);
        recorder.push(step);
    }
    recorder.into_report().summary.unwrap()
}

#[test]
fn beside_busy_programs_the_cores_are_said_to_be_taken_and_nothing_is_predicted() {
    let with_share = |share: f64| {
        edited(|step| {
            step.load.cpu_ms = Some(share * step.load.ms(Stage::computes));
            step.process_cpu_ms = Some(share * step.device_lane_ms());
        })
    };
    let (busy, quiet) = (with_share(0.5), with_share(0.98));
    assert!(busy.advice[0].contains("taken by other programs: this run got only 50%"), "{:?}", busy.advice);
    assert!(
        busy.what_if.is_empty() && busy.gpu_ceiling_images_per_s.is_none() && !says(&busy, "will not help")
    );
    assert!(!says(&quiet, "other programs") && says(&quiet, "Set num_workers=2 "));
}

#[test]
fn a_model_that_does_not_reproduce_the_run_says_so_and_predicts_nothing() {
    // Half of the loading has left no trace.
    let summary = edited(|step| step.load.spans.iter_mut().for_each(|span| span.start_ms += span.ms() / 2.0));
    assert!(
        says(&summary, "does not reproduce this run") && summary.what_if.is_empty(),
        "{:?}",
        summary.advice
    );
    assert_eq!((summary.verdict, summary.suggestion), (Verdict::LoaderBound, None));
}
