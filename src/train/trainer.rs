//! The training loop: next batch, upload, submit, collect.

mod change;

use std::pin::pin;

use futures::future::{Either, select};

use super::checkpoint::{Checkpoint, Progress};
use super::evaluate::evaluate;
use super::lanes::Lanes;
use super::preview::preview;
use super::{Backend, Command, Commands, Event, Outputs};
use crate::config::{Config, Precision};
use crate::device::{Device, DeviceKind, Footprint, Rates, schedule};
use crate::error::{Error, ErrorKind, Result};
use crate::loader::{DatasetCache, Delivery, Loader};
use crate::model::Network;
use crate::platform::{self, Yielder};
use crate::profile::{Accuracy, Ending, Step, fair_length};

const PREVIEW_EVERY_MS: f64 = 1000.0;
/// However slow the steps, a run of `seconds` has this many.
const FEWEST_TIMED_STEPS: usize = 12;

/// What a trainer works with, for the whole run.
pub struct Bench<'a> {
    pub index: usize,
    pub backend: &'a Backend,
    pub data: &'a mut DatasetCache,
    pub outputs: Outputs<'a>,
    /// Called once the trainer stands still after a `Pause`, and before its first step.
    pub on_idle: &'a dyn Fn(Footprint),
}

pub struct Trainer<'a> {
    bench: Bench<'a>,
    config: Config,
    network: Network,
    device: Box<dyn Device>,
    synchronous: bool,
    loader: Loader,
    lanes: Lanes,
    step: u64,
    epochs_done: u32,
    revision: usize,
    /// The wall time of all steps so far, for `seconds`.
    trained_ms: f64,
    evaluated_at_step: u64,
    previewed_ms: f64,
    kept_ms: f64,
    yielder: Yielder,
}

impl Trainer<'_> {
    /// Waits for `Resume`, then trains to the end.
    pub async fn run(mut self, commands: &mut Commands) -> Result<Ending> {
        let outcome = self.train(commands).await;
        // The steps in flight are good whatever ended the run, and after a worker's fault so are the weights.
        let drained = self.drain().await;
        match outcome.as_ref().map_err(Error::kind) {
            Err(ErrorKind::Device | ErrorKind::Diverged) => outcome,
            _ => drained.and(self.keep().await).and(outcome),
        }
    }

    async fn train(&mut self, commands: &mut Commands) -> Result<Ending> {
        let mut going = self.pause(commands).await?;
        while going && !self.is_done() {
            let next = match select(pin!(commands.next()), pin!(self.loader.next())).await {
                Either::Left((command, _)) => Either::Left(command),
                Either::Right((delivery, _)) => Either::Right(delivery?),
            };
            going = match next {
                Either::Left(command) => self.obey(command, commands).await?,
                Either::Right(delivery) => {
                    self.step(delivery).await?;
                    self.after_step(commands).await?
                }
            };
        }
        Ok(if going && self.evaluate(commands).await? { Ending::Finished } else { Ending::Stopped })
    }

    async fn step(&mut self, delivery: Delivery) -> Result<()> {
        let Delivery { batch, epoch, place, worker, load, ready_batches } = delivery;
        let start_ms = self.lanes.lap_start_ms();
        let loader_wait_ms = self.lanes.lap_ms();
        self.device.upload(&batch)?;
        let upload_ms = self.lanes.lap_ms();
        self.device.submit(self.rates())?;
        let submit_ms = self.lanes.lap_ms();

        let times = Step { start_ms, loader_wait_ms, upload_ms, submit_ms, ..Step::default() };
        let (trainer, step, revision, samples) =
            (self.bench.index, self.step, self.revision, batch.samples());
        let id = Step { trainer, step, revision, epoch, batch: place, samples, ..times };
        self.lanes.submitted(Step { worker, load, ready_batches, ..id });
        self.step += 1;
        if self.bench.outputs.previews && start_ms - self.previewed_ms >= PREVIEW_EVERY_MS {
            self.previewed_ms = start_ms;
            self.emit(Event::Preview(preview(step, &batch, self.loader.split())?));
        }

        self.collect_down_to(if self.synchronous { 0 } else { self.config.steps_in_flight - 1 }).await
    }

    /// Waits until at most `in_flight` steps are unfinished, and records the finished ones.
    async fn collect_down_to(&mut self, in_flight: usize) -> Result<()> {
        while self.lanes.in_flight() > 0
            && let Some(finished) = self.device.try_collect()?
        {
            self.lanes.finished(finished);
        }
        self.lanes.lap_ms();
        while self.lanes.in_flight() > in_flight {
            self.lanes.finished(self.device.collect().await?);
        }
        self.lanes.close_step();

        let mut diverged_at = None;
        self.lanes.record(|step| {
            if step.loss.is_none() && !self.config.dry_run {
                diverged_at.get_or_insert(step.step);
            }
            self.trained_ms += if step.away.is_none() { step.wall_ms } else { 0.0 };
            (self.bench.outputs.emit)(Event::Step(Box::new(step)));
        });
        diverged_at.map_or(Ok(()), |step| Err(self.diverged(step)))
    }

    async fn drain(&mut self) -> Result<()> {
        self.lanes.reopen_step();
        self.collect_down_to(0).await
    }

    /// Says whether to go on, as do the functions below.
    async fn after_step(&mut self, commands: &mut Commands) -> Result<bool> {
        if self.loader.batches_left() == 0 {
            self.epochs_done += 1;
            self.loader.begin_next_epoch();
            if !self.evaluate(commands).await? {
                return Ok(false);
            }
            if platform::now_ms() - self.kept_ms >= self.bench.outputs.keep_every_ms && !self.is_done() {
                self.drain().await?;
                self.keep().await?;
                self.lanes.restart();
            }
        }
        // A browser delivers commands and batches only between tasks, and the CPU device never waits.
        if self.synchronous {
            platform::yield_now().await;
        } else {
            self.yielder.yield_if_due().await;
        }
        self.lanes.lap_ms();
        Ok(true)
    }

    async fn obey(&mut self, command: Command, commands: &mut Commands) -> Result<bool> {
        self.drain().await?;
        let going = match command {
            Command::Stop => false,
            Command::Resume => true,
            Command::Pause => self.pause(commands).await?,
            Command::Change(wanted) => self.change(&wanted, commands).await?,
        };
        self.lanes.restart();
        Ok(going)
    }

    async fn pause(&mut self, commands: &mut Commands) -> Result<bool> {
        (self.bench.on_idle)(self.device.footprint());
        loop {
            match commands.next().await {
                Command::Resume => break,
                Command::Pause => {}
                Command::Change(wanted) if self.change(&wanted, commands).await? => {}
                Command::Change(_) | Command::Stop => return Ok(false),
            }
        }
        self.lanes.restart();
        Ok(true)
    }

    async fn evaluate(&mut self, commands: &mut Commands) -> Result<bool> {
        let wanted = self.config.evaluate && !self.config.dry_run && !self.bench.data.dataset.test.is_empty();
        if !wanted || self.evaluated_at_step == self.step {
            return Ok(true);
        }
        self.drain().await?;
        self.evaluated_at_step = self.step;
        let at = Accuracy { trainer: self.bench.index, step: self.step, accuracy: 0.0 };
        let progress = |done| self.bench.outputs.working("Measuring test accuracy", Some(done));
        let test = &self.bench.data.dataset.test;
        let evaluation = evaluate(&mut *self.device, test, self.config.batch_size, at, &progress);
        let Some(evaluation) = commands.unless_stopped(evaluation).await else { return Ok(false) };
        self.emit(Event::Evaluated(Box::new(evaluation?)));
        self.lanes.restart();
        Ok(true)
    }

    async fn keep(&mut self) -> Result<()> {
        let Some(keep) = self.bench.outputs.keep.filter(|_| !self.config.dry_run) else { return Ok(()) };
        let position = self.loader.position().clone();
        let dataset = &self.bench.data.dataset;
        keep(Checkpoint {
            config: self.config.clone(),
            classes: dataset.classes.clone(),
            train_images: dataset.train.len(),
            progress: Progress { step: self.step, epochs_done: self.epochs_done, position },
            state: self.device.state().await?,
        })?;
        self.kept_ms = platform::now_ms();
        Ok(())
    }

    fn is_done(&self) -> bool {
        match self.config.steps {
            Some(steps) => self.step >= steps,
            None if self.config.seconds > 0.0 => {
                let steps = self.step as usize;
                self.trained_ms >= 1e3 * self.config.seconds
                    && steps == fair_length(steps.max(FEWEST_TIMED_STEPS), self.config.workers())
            }
            None => self.epochs_done >= self.config.epochs,
        }
    }

    /// For the step whose batch has just been delivered.
    fn rates(&self) -> Rates {
        let Config { schedule, optimizer, lr, momentum, epochs, steps, .. } = self.config;
        let later_epochs = u64::from(epochs.saturating_sub(self.epochs_done + 1));
        let later_steps =
            self.loader.batches_left() as u64 + later_epochs * self.loader.batches_per_epoch() as u64;
        let total_steps = steps.unwrap_or(self.step + 1 + later_steps);
        schedule::rates(schedule, optimizer, lr, momentum, self.step, total_steps)
    }

    fn diverged(&self, step: u64) -> Error {
        let (lr, f16) = (self.config.lr, self.config.precision == Precision::F16);
        let hint = if f16 { ", or precision=f32, as f16 overflows at 65,504" } else { "" };
        let message = format!(
            "The loss became NaN or infinite at step {step}, so training has stopped. \
             Try a learning rate lower than lr={lr:e}{hint}."
        );
        Error::new(ErrorKind::Diverged, message)
    }

    fn emit(&self, event: Event) {
        (self.bench.outputs.emit)(event);
    }
}

fn is_synchronous(backend: &Backend) -> bool {
    backend.info().kind == DeviceKind::Cpu
}
