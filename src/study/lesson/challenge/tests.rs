use std::ops::Range;

use super::*;
use crate::config::Config;
use crate::diagnosis::{Stage, Step, Verdict};
use crate::report::simulated_run;
use crate::study::Outcome;
use crate::study::lesson::tests::{LAPTOP, Virtual, advance};

const SEEDS: Range<u64> = 0..200;
/// A card that does `classic` in half a millisecond, a laptop, and a program on two cores.
const MACHINES: [Virtual; 3] = [
    Virtual { cores: 32, fixed_ms: 0.1, tiny_ms: 0.008, ..LAPTOP },
    Virtual { cores: 4, fixed_ms: 0.5, tiny_ms: 4.0, ..LAPTOP },
    Virtual { cores: 2, fixed_ms: 5.0, tiny_ms: 200.0, software: true, ..LAPTOP },
];
/// A speed that is this share of the best one wins.
const NEAR: f64 = 0.9;

fn at_the_question(seed: u64, mut machine: Virtual) -> Attempt {
    let mut attempt = Attempt::new(Lesson::challenge(seed));
    while advance(&mut attempt, &mut machine) {}
    attempt
}

fn play(attempt: &mut Attempt, mut machine: Virtual, changes: &[Change]) {
    attempt.settle(attempt.prediction.map(|index| index + 1));
    for &change in changes {
        attempt.change(change);
        while advance(attempt, &mut machine) {}
    }
    attempt.close();
    while advance(attempt, &mut machine) {}
}

/// How a student reads the chart and the timeline: what took the most of the device's gaps, and if it was
/// waiting for data, what the worker of the batch was doing.
fn seen_in(run: &Report) -> Cause {
    let steps = Vec::from_iter(run.steps.iter().skip(8));
    let loading_ms = |step: &Step| step.load.ms(|stage| stage != Stage::Starting);
    let quickest_ms = steps.iter().map(|step| loading_ms(step)).fold(f64::INFINITY, f64::min);
    let mut gaps_ms = [0.0; Cause::ALL.len()];
    for step in steps {
        let late_because = if step.load.ms(|stage| stage == Stage::Starting) > 0.0 {
            Cause::RestartingWorkers
        } else if loading_ms(step) > 8.0 * quickest_ms {
            Cause::SlowBatches
        } else if step.load.ms(Stage::waits) > step.load.ms(Stage::computes) {
            Cause::SlowStorage
        } else {
            Cause::HeavyTransform
        };
        gaps_ms[late_because as usize] += step.gpu_starved_ms;
        gaps_ms[Cause::HostWork as usize] += step.host_work_ms.min(step.gpu_idle_ms);
        gaps_ms[Cause::Pauses as usize] += step.pause_ms.min(step.gpu_idle_ms);
    }
    Cause::ALL.into_iter().max_by(|a, b| gaps_ms[*a as usize].total_cmp(&gaps_ms[*b as usize])).unwrap()
}

/// Every choice of as many changes as are allowed.
fn fixed_answers() -> Vec<Vec<Change>> {
    let chosen =
        |bits: u32| (0..).zip(Change::ALL).filter(|(bit, _)| bits >> bit & 1 == 1).map(|it| it.1).collect();
    (0..1u32 << Change::ALL.len())
        .filter(|bits| bits.count_ones() as usize == MOST_CHANGES)
        .map(chosen)
        .collect()
}

/// Over one epoch after the first, without the cost of a diagnosis.
fn speed_with(changes: &[Change], first: &Config, machine: Virtual) -> f64 {
    let mut config = Config { min_seconds: 0.0, ..first.clone() };
    for change in changes {
        change.apply(&mut config);
    }
    let steps = simulated_run(&config, &machine.imagine(&config)).1;
    1.0 / (steps[63].gpu_end_ms() - steps[31].gpu_end_ms())
}

fn check_every_seed_on(machine: Virtual) {
    let (answers, mut faults) = (fixed_answers(), Vec::new());
    let mut wins = vec![0; answers.len()];
    for seed in SEEDS {
        let (case, mut attempt) = (Case::of(seed), at_the_question(seed, machine));
        let mut check =
            |holds: bool, what: String| faults.extend((!holds).then(|| format!("{case:?}: {what}")));
        let (first, config) = (attempt.runs[0].clone(), attempt.trials()[0].config.clone());
        check(case.causes.contains(&seen_in(&first)), format!("it looks like {:?}", seen_in(&first)));
        check(first.summary().unwrap().verdict != Verdict::Unknown, "it has no verdict".into());

        // Following the diagnosis, one cause after the other, ends with every cure.
        attempt.settle(None);
        for _ in &case.causes {
            let named = Cause::diagnosed(attempt.runs.last().unwrap().summary().unwrap());
            check(named.is_some_and(|cause| case.causes.contains(&cause)), format!("diagnosed as {named:?}"));
            attempt.change(named.map_or(Change::DeeperPrefetch, Cause::cure));
            while advance(&mut attempt, &mut { machine }) {}
        }
        play(&mut attempt, machine, &[]);
        let record = attempt.record().unwrap();
        check(record.outcome == Outcome::Shown, record.reason.clone());
        check(record.reached == Some(1.0), format!("following it reached {:?}", record.reached));
        check(
            attempt.trials().iter().all(|trial| trial.config.workers() <= CORES),
            "it is over budget".into(),
        );

        // No choice of changes is much faster than the cures, so what is called the best speed is that.
        let best = speed_with(&case.cures(), &config, machine);
        for (answer, wins) in answers.iter().zip(&mut wins) {
            let share = speed_with(answer, &config, machine) / best;
            check(NEAR * share <= 1.0, format!("{answer:?} is {share:.2} times as fast as the cures"));
            *wins += usize::from(share >= NEAR);
        }
    }
    for (answer, wins) in answers.iter().zip(wins) {
        faults.extend((3 * wins > SEEDS.count()).then(|| format!("{answer:?} wins {wins} cases")));
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn on_a_fast_card_every_case_can_be_read_diagnosed_and_cured_and_no_fixed_changes_win_a_third() {
    check_every_seed_on(MACHINES[0]);
}

#[test]
fn and_on_a_laptop() {
    check_every_seed_on(MACHINES[1]);
}

#[test]
fn and_on_a_slow_software_adapter() {
    check_every_seed_on(MACHINES[2]);
}

#[test]
fn no_one_cause_is_right_for_a_third_of_the_seeds() {
    for cause in Cause::ALL {
        let cases = SEEDS.filter(|&seed| Case::of(seed).causes.contains(&cause)).count();
        assert!((SEEDS.count() / 5..=SEEDS.count() / 3).contains(&cases), "{cause:?}: {cases}");
    }
}

/// Links and marks name a case by its seed, so this holds in every release.
#[test]
fn a_seed_keeps_its_causes() {
    let causes = [0, 1, 2, 7, 36, 999_999].map(|seed| Case::of(seed).causes);
    assert_eq!(
        format!("{causes:?}"),
        "[[RestartingWorkers, Pauses], [SlowStorage, HostWork], [RestartingWorkers, Pauses], \
         [RestartingWorkers, HostWork], [HeavyTransform, HostWork], [SlowBatches]]"
    );
}

fn seed_with(causes: &[Cause]) -> u64 {
    SEEDS.into_iter().find(|&seed| Case::of(seed).causes == causes).unwrap()
}

#[test]
fn either_cause_is_right_and_the_explanation_has_both_with_the_students_figures() {
    let seed = seed_with(&[Cause::SlowStorage, Cause::Pauses]);
    for (named, is_right) in [(Cause::SlowStorage, true), (Cause::Pauses, true), (Cause::HostWork, false)] {
        let mut attempt = at_the_question(seed, LAPTOP);
        attempt.prediction = Some(named as usize);
        play(&mut attempt, LAPTOP, &[Change::MoreWorkers]);
        let record = attempt.record().unwrap();
        assert_eq!(record.prediction == record.answer, is_right);

        let speeds = Vec::from_iter(attempt.results().iter().map(|(_, summary)| summary.images_per_s));
        assert_eq!(record.reached, Some(speeds[1] / speeds[2]));
        let pauses = percent(attempt.results()[0].1.pause_share);
        for words in ["two causes", "for storage", &pauses, &metric::speed(speeds[1])] {
            assert!(record.explanation.contains(words), "{words}: {}", record.explanation);
        }
    }
}

#[test]
fn changes_come_after_the_answer_and_there_are_only_so_many() {
    let mut attempt = at_the_question(seed_with(&[Cause::Pauses]), LAPTOP);
    attempt.change(Change::SaveInBackground);
    assert_eq!((attempt.trials().len(), attempt.outcome()), (1, None));

    let wasted = [Change::MoreWorkers, Change::DeeperPrefetch, Change::OutOfOrder];
    play(&mut attempt, LAPTOP, &[&[Change::MoreWorkers], &wasted[..], &[Change::SaveInBackground]].concat());
    assert_eq!(attempt.turns.changes, wasted);
    let first = attempt.record().unwrap();
    assert!(first.reached.unwrap() < 0.6 && attempt.results().len() == 5);

    let mut again = at_the_question(attempt.lesson.seed.unwrap(), LAPTOP);
    again.follow(&first);
    play(&mut again, LAPTOP, &[Change::SaveInBackground]);
    assert_eq!(again.record().unwrap().reached, first.reached, "the solution had been seen");
}

#[test]
fn a_cause_that_did_not_show_is_not_held_against_the_student() {
    let mut attempt = at_the_question(seed_with(&[Cause::HostWork]), LAPTOP);
    attempt.runs = at_the_question(seed_with(&[Cause::SlowStorage]), LAPTOP).runs;
    play(&mut attempt, LAPTOP, &[]);
    let record = attempt.record().unwrap();
    assert_eq!((record.outcome, record.reached), (Outcome::NotShown, None));
}
