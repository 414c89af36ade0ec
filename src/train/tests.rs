//! Whole runs, steered by commands.

mod recipe;

use std::cell::RefCell;

use futures::channel::mpsc;
use futures::executor::block_on;

use super::*;
use crate::config::Config;
use crate::data;
use crate::error::{Error, ErrorKind};
use crate::loader::DatasetCache;
use crate::report::{Ending, Recorder, Report};

const SMALL: &str =
    "model=conv:4:3:4,relu,flatten,linear batch_size=8 train_limit=44 evaluate=false num_workers=2";

struct Ran {
    outcome: Result<(), Halt>,
    report: Report,
    events: Vec<Event>,
    checkpoints: Vec<Checkpoint>,
}

impl Ran {
    fn error(&self) -> Error {
        let Err(Halt::Failed(error)) = &self.outcome else { panic!("{:?}", self.outcome) };
        error.clone()
    }

    fn losses(&self, trainer: usize) -> Vec<f32> {
        self.report
            .steps
            .iter()
            .filter(|step| step.trainer == trainer)
            .map(|step| step.loss.unwrap())
            .collect()
    }
}

fn config(words: &str) -> Config {
    Config::with(&format!("{SMALL} {words}"))
}

/// `react` may answer each event with a command.
fn steered(words: &str, start: Start, react: impl Fn(&Event) -> Option<Command>) -> Ran {
    let (send, inbox) = mpsc::unbounded();
    let (events, checkpoints) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let emit = |event: Event| {
        react(&event).into_iter().for_each(|command| send.unbounded_send(command).unwrap());
        events.borrow_mut().push(event);
    };
    let save = |checkpoint: Checkpoint| {
        checkpoints.borrow_mut().push(Checkpoint::from_bytes(&checkpoint.to_bytes()?)?);
        Ok(())
    };
    let outputs =
        Outputs { emit: &emit, previews: true, steps_every_ms: 0.0, save: Some(&save), save_every_ms: 0.0 };
    let outcome = block_on(async {
        let (config, mut data) = (config(words), DatasetCache::new(data::sample().await?));
        run(&Backend::open(&config).await?, &mut data, &config, start, &mut Commands::new(inbox), outputs)
            .await
    });
    let events = events.take();
    let began =
        events.iter().find_map(|event| if let Event::Began(setup) = event { Some(setup) } else { None });
    let mut recorder = Recorder::new(began.unwrap_or_else(|| panic!("{outcome:?}")));
    events.iter().for_each(|event| event.record(&mut recorder));
    let report = recorder.into_report();
    Ran { outcome, report, events, checkpoints: checkpoints.take() }
}

fn plain(words: &str) -> Ran {
    steered(words, Start::Fresh, |_| None)
}

fn at_step(wanted: u64, command: Command) -> impl Fn(&Event) -> Option<Command> {
    move |event| {
        matches!(event, Event::Steps(steps) if steps.iter().any(|step| step.step == wanted))
            .then(|| command.clone())
    }
}

fn change(words: &str) -> Command {
    Command::Change(Box::new(config(words)))
}

#[test]
fn losses_repeat_bit_for_bit_with_any_number_of_workers() {
    for device in ["gpu", "cpu"] {
        let losses = |words| plain(&format!("device={device} steps=14 augment=crop,flip {words}")).losses(0);
        let inline = losses("num_workers=0 steps_in_flight=1");
        assert_eq!(inline.len(), 14);
        assert_eq!(
            losses("num_workers=5 prefetch_factor=1 steps_in_flight=8 persistent_workers=false"),
            inline
        );
        assert_ne!(losses("seed=1"), inline);
    }
}

#[test]
fn both_lanes_add_up() {
    for words in ["device=gpu", "device=gpu timing=host", "device=gpu fuse=false", "device=cpu"] {
        let report =
            plain(&format!("{words} steps=20 train_limit=2000 num_workers=1 read_latency_ms=10")).report;
        for (step, next) in report.steps.iter().zip(report.steps.iter().skip(1)) {
            // `wall_ms` is made as the sum of the parts, so they are held against the clock instead.
            // A step's `other_ms` passes before it asks for its batch.
            let parts =
                step.loader_wait_ms + step.upload_ms + step.submit_ms + step.gpu_wait_ms + next.other_ms;
            assert!((parts - (next.start_ms - step.start_ms)).abs() < 0.01, "{words}: {step:?} {next:?}");
            assert!(step.gpu_busy_ms > 0.0 && step.gpu_idle_ms >= 0.0, "{words}: {step:?}");
            assert!((0.0..=step.loader_wait_ms).contains(&step.gpu_starved_ms), "{words}: {step:?}");
        }
        let host_ms: f64 = report.steps.iter().map(|step| step.wall_ms).sum();
        let device_ms: f64 = report.steps.iter().map(|step| step.device_lane_ms()).sum();
        assert!((device_ms / host_ms - 1.0).abs() < 0.05, "{words}: {device_ms} ms, not {host_ms}");
    }
}

#[test]
fn epochs_are_counted_and_each_is_evaluated() {
    let report = plain("device=cpu epochs=2 evaluate=true").report;
    let steps = report.steps.iter().map(|step| (step.epoch, step.batch, step.samples));
    let expected = (0..12).map(|step| (step / 6, step as usize % 6, if step % 6 == 5 { 4 } else { 8 }));
    assert!(steps.eq(expected));
    assert_eq!(Vec::from_iter(report.evaluations.iter().map(|at| at.step)), [6, 12]);
    let summary = report.summary.unwrap();
    assert_eq!(summary.test_accuracy, Some(report.evaluations[1].accuracy));
    assert!(summary.evaluation_share.is_some_and(|share| share > 0.0 && share < 1.0));
}

#[test]
fn a_change_that_keeps_the_batches_keeps_the_losses() {
    let ran = steered("device=gpu steps=16", Start::Fresh, at_step(1, change("num_workers=0 cache=memory")));
    assert_eq!(ran.losses(0), plain("device=gpu steps=16").losses(0));
    let [change] = &ran.report.changes[..] else { panic!("{:?}", ran.report.changes) };
    assert_eq!(change.label(), "cache=memory num_workers=0");
    assert!(ran.report.steps.iter().all(|step| step.worker.is_none() == (step.step >= change.step)));
}

#[test]
fn a_change_of_the_batches_starts_an_epoch_and_keeps_the_weights() {
    let ran = steered("device=cpu epochs=1", Start::Fresh, at_step(1, change("batch_size=22")));
    let first = ran.report.changes[0].step as usize;
    let after = ran.report.steps.range(first..).map(|step| (step.epoch, step.batch, step.samples));
    assert_eq!(Vec::from_iter(after), [(1, 0, 22), (1, 1, 22)]);
    assert_eq!(ran.checkpoints.last().unwrap().state.updates, first as u64 + 2);
}

#[test]
fn a_change_during_set_up_is_recorded() {
    let react = |event: &Event| matches!(event, Event::Working { .. }).then(|| change("num_workers=0"));
    let report = steered("device=gpu steps=4", Start::Fresh, react).report;
    assert_eq!(Vec::from_iter(report.changes.iter().map(|change| change.label())), ["num_workers=0"]);
    assert!(report.summary.is_some());
}

#[test]
fn a_change_that_cannot_be_had_is_refused_and_the_run_goes_on() {
    let ran = steered("device=cpu steps=9", Start::Fresh, at_step(1, change("precision=f16")));
    assert!(ran.events.iter().any(|event| matches!(event, Event::ChangeRefused { .. })));
    assert_eq!((ran.outcome, ran.report.steps.len(), ran.report.changes.len()), (Ok(()), 9, 0));
}

#[test]
fn a_pause_drains_the_queue_and_changes_nothing() {
    let pause = at_step(2, Command::Pause);
    let react = |event: &Event| pause(event).or(matches!(event, Event::Paused).then_some(Command::Resume));
    let ran = steered("device=gpu steps=30", Start::Fresh, react);
    let paused = ran.events.iter().position(|event| matches!(event, Event::Paused)).unwrap();
    assert!(matches!(ran.events[paused + 1], Event::Resumed));
    assert_eq!(ran.losses(0), plain("device=gpu steps=30").losses(0));
}

#[test]
fn a_stop_does_not_wait_for_a_slow_batch() {
    let ran = steered("device=cpu read_latency_ms=10000", Start::Fresh, |event| {
        matches!(event, Event::Began(_)).then_some(Command::Stop)
    });
    assert_eq!(
        (ran.outcome, ran.report.ending, ran.report.summary),
        (Err(Halt::Stopped), Some(Ending::Stopped), None)
    );
}

#[test]
fn resuming_gives_the_losses_of_a_run_that_never_stopped() {
    for words in
        ["device=gpu schedule=one-cycle augment=crop", "device=cpu optimizer=sgd", "device=gpu precision=f16"]
    {
        let words = format!("{words} epochs=4 model=conv:4:3:4,batchnorm,relu,flatten,dropout:0.2,linear");
        let mut stopped = steered(&words, Start::Fresh, at_step(7, Command::Stop));
        assert_eq!(stopped.outcome, Err(Halt::Stopped));
        let resumed =
            steered(&words, Start::Checkpoint(Box::new(stopped.checkpoints.pop().unwrap())), |_| None);
        assert_eq!([stopped.losses(0), resumed.losses(0)].concat(), plain(&words).losses(0), "{words}");
    }
}

#[test]
fn each_trainer_gives_the_losses_of_a_single_run_with_its_seed() {
    for device in ["gpu", "cpu"] {
        let group = plain(&format!("device={device} steps=8 seed=5 trainers=3"));
        for trainer in 0..3 {
            assert_eq!(
                group.losses(trainer),
                plain(&format!("device={device} steps=8 seed={}", 5 + trainer)).losses(0)
            );
        }
    }
}

#[test]
fn data_on_the_gpu_needs_no_workers_and_gives_the_same_losses() {
    let run = |words| plain(&format!("device=gpu steps=8 augment=crop,flip,cutout {words}"));
    let expected = run("").losses(0);
    for ran in [run("augment_on=gpu"), run("cache=gpu")] {
        assert!(ran.losses(0).iter().zip(&expected).all(|(found, expected)| (found - expected).abs() < 1e-5));
        assert_eq!(ran.report.steps[0].worker.is_none(), ran.report.config.get("cache").unwrap() == "gpu");
    }
}

#[test]
fn a_loss_that_is_no_longer_a_number_stops_the_run_with_a_hint() {
    for device in ["gpu", "cpu"] {
        let ran = plain(&format!("device={device} steps=200 optimizer=sgd lr=1e30"));
        let error = ran.error();
        assert_eq!(error.kind(), ErrorKind::Diverged);
        assert!(error.to_string().contains("lower than lr=1e30"), "{error}");
        assert!(
            ran.report.steps[0].loss.is_some() && ran.report.steps.len() < 20 && ran.checkpoints.is_empty()
        );
    }
}

#[test]
fn a_timeout_keeps_the_steps_so_far() {
    let ran = plain("device=gpu read_latency_ms=2 slow_every=4 slow_factor=10000 timeout=2");
    let error = ran.error();
    assert!(error.to_string().contains("worker 1 did not deliver batch 3"), "{error}");
    assert_eq!((ran.report.steps.len(), ran.report.ending), (3, Some(Ending::Failed(error))));
    assert_eq!(ran.checkpoints[0].progress.step, 3);
}

#[test]
fn a_preview_shows_the_batchs_own_pixels() {
    let ran = plain("device=cpu steps=1 shuffle=false");
    let preview = ran
        .events
        .iter()
        .find_map(|event| if let Event::Preview(preview) = event { Some(preview) } else { None });
    let train = block_on(data::sample()).unwrap().train;
    assert_eq!(preview.unwrap().labels, train.labels[..8]);
    assert_eq!(preview.unwrap().images[3], train.records[3].pixels().unwrap()[..]);
}

#[test]
fn weights_that_the_last_step_ruins_are_never_saved() {
    for device in ["gpu", "cpu"] {
        let ran = plain(&format!("device={device} steps=1 optimizer=sgd lr=1e30 weight_decay=1000"));
        let start = Start::Weights(ran.checkpoints[0].state.weights.clone());
        let ran = steered(
            &format!("device={device} steps=1 optimizer=sgd lr=1e30 weight_decay=1000"),
            start,
            |_| None,
        );
        assert_eq!((ran.error().kind(), ran.checkpoints.len()), (ErrorKind::Diverged, 0));
    }
}

#[test]
fn the_planned_steps_are_those_that_are_run_whatever_changes() {
    let planned = |ran: &Ran| {
        let workload = |event: &Event| match event {
            Event::Began(setup) => Some(setup.workload),
            Event::Changed { workload, .. } => Some(*workload),
            _ => None,
        };
        (
            ran.events.iter().filter_map(workload).next_back().unwrap().total_steps.unwrap(),
            ran.report.steps.back().unwrap().step + 1,
        )
    };
    for words in ["batch_size=22", "batch_size=2", "num_workers=0", "train_limit=9"] {
        let (planned, run) =
            planned(&steered("device=cpu epochs=3", Start::Fresh, at_step(7, change(words))));
        assert_eq!(planned, run, "{words}");
    }
    let stopped = plain("device=cpu steps=8").checkpoints.pop().unwrap();
    assert_eq!(
        planned(&steered("device=cpu epochs=3", Start::Checkpoint(Box::new(stopped)), |_| None)),
        (18, 18)
    );
}

#[test]
fn one_cycle_spans_a_run_of_seconds() {
    // Each step is an epoch, so a cycle that followed `epochs` would be over after five of them.
    let words = "device=cpu seconds=2 schedule=one-cycle train_limit=8 read_latency_ms=2 num_workers=0";
    let checkpoints = plain(words).checkpoints;
    // Adam moves a weight by about the learning rate.
    let moved = |step: usize| {
        let [before, after] = [step - 1, step].map(|step| &checkpoints[step].state.weights.tensors[0]);
        before.iter().zip(after).map(|(before, after)| (after - before).abs()).sum::<f32>()
    };
    let near_peak = checkpoints.iter().position(|it| it.progress.timed_ms > 600.0).unwrap();
    let last = checkpoints.len() - 1;
    assert!(moved(near_peak.max(1)) > 10.0 * moved(last));
    assert_eq!(checkpoints[last].progress.timed_ms, 0.0, "only a run that was cut short has used time");
}

#[test]
fn a_simulated_gpu_works_beside_the_host() {
    let steps = |words| {
        plain(&format!("dry_run=true gpu_step_ms=30 steps=6 num_workers=0 read_latency_ms=1 {words}"))
            .report
            .steps
    };
    let (queued, waited_for) = (steps("steps_in_flight=8"), steps("steps_in_flight=1"));
    assert!(
        queued
            .iter()
            .chain(&waited_for)
            .all(|step| (step.gpu_busy_ms - 30.0).abs() < 0.01 && !step.estimated)
    );
    // Each batch loads for 8 ms: while the step before it runs, or else after it.
    assert!(queued.iter().skip(1).any(|step| step.gpu_starved_ms == 0.0 && step.loader_wait_ms >= 8.0));
    assert!(
        waited_for.iter().take(5).all(|step| step.gpu_starved_ms > 7.9 && step.gpu_wait_ms > 0.0),
        "{waited_for:?}"
    );
}

#[test]
fn host_work_and_pauses_come_between_steps_can_be_turned_mid_run_and_change_no_loss() {
    let run = "device=cpu steps=12 train_limit=2000";
    let slowed = format!("{run} host_work_ms=3 pause_every=4 pause_ms=10");
    let turned = steered(&slowed, Start::Fresh, at_step(5, change(run)));
    assert_eq!(turned.losses(0), plain(run).losses(0));
    for step in &turned.report.steps {
        let is_slowed = step.revision == 0 && step.step > 0;
        assert!(step.host_work_ms >= if is_slowed { 3.0 } else { 0.0 }, "{step:?}");
        assert_eq!(step.pause_ms >= 10.0, step.step == 4, "{step:?}");
        assert!(
            step.other_ms >= step.interlude_ms() && step.gpu_idle_ms >= step.interlude_ms() - 0.01,
            "{step:?}"
        );
    }
    assert_eq!(turned.report.steps.back().unwrap().interlude_ms(), 0.0);
}

#[test]
fn quick_steps_are_emitted_many_at_a_time_and_none_is_lost() {
    let batches = RefCell::new(Vec::new());
    let emit =
        |event| batches.borrow_mut().extend(if let Event::Steps(steps) = event { Some(steps) } else { None });
    let began_ms = crate::platform::now_ms();
    block_on(async {
        let config = config("dry_run=true gpu_step_ms=0.1 steps=2000");
        let (backend, mut data) = (Backend::open(&config).await?, DatasetCache::new(data::sample().await?));
        let mut commands = Commands::new(futures::stream::pending());
        run(&backend, &mut data, &config, Start::Fresh, &mut commands, Outputs::events_only(&emit)).await
    })
    .unwrap();
    assert!(batches.borrow().len() as f64 <= 2.0 + (crate::platform::now_ms() - began_ms) / 25.0);
    assert!(batches.take().concat().iter().map(|step| step.step).eq(0..2000));
}

#[test]
fn min_seconds_adds_whole_epochs_and_few_evaluations_and_leaves_a_checkpoint_that_needs_no_clock() {
    let ran = plain(
        "device=cpu model=avgpool:32,flatten,linear train_limit=16 epochs=1 min_seconds=1 evaluate=true",
    );
    let (steps, last) = (&ran.report.steps, ran.checkpoints.last().unwrap());
    assert!(steps.iter().map(|step| step.wall_ms).sum::<f64>() > 999.0 && steps.len() % 2 == 0);
    assert!(
        ran.report.evaluations.len() <= 22
            && ran.report.evaluations.last().unwrap().step == steps.len() as u64
    );
    assert_eq!((2 * last.config.epochs as usize, last.config.min_seconds), (steps.len(), 0.0));
}
