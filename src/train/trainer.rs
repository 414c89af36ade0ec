//! The training loop: next batch, upload, submit, collect.

mod control;
mod setup;

use super::backend::Backend;
use super::checkpoint::{Checkpoint, Progress};
use super::commands::{Commands, Halt};
use super::evaluate::evaluate;
use super::event::{Event, Outputs};
use super::preview::preview;
use super::timer::StepTimer;
use crate::config::{Config, Length, Precision};
use crate::device::{Device, Rates, schedule};
use crate::diagnosis::fair_length;
use crate::error::{Error, ErrorKind, Result};
use crate::loader::{Batch, DatasetCache, Loader};
use crate::model::Network;
use crate::platform::{self, Yielder};
use crate::report::{Accuracy, Workload};

const PREVIEW_EVERY_MS: f64 = 1000.0;
/// However slow the steps, a run of `seconds` has this many.
const FEWEST_TIMED_STEPS: usize = 12;
/// A run of `seconds` moves through its schedule by the clock, in this many parts.
const TIMED_SCHEDULE_STEPS: u64 = 1000;

/// What a trainer works with, for the whole run.
pub struct Context<'a> {
    pub index: usize,
    pub backend: &'a Backend,
    pub data: &'a mut DatasetCache,
    pub outputs: Outputs<'a>,
    /// Called once the trainer stands still after a `Pause`, and before its first step.
    pub on_idle: &'a dyn Fn(Workload),
}

pub struct Trainer<'a> {
    context: Context<'a>,
    config: Config,
    network: Network,
    device: Box<dyn Device>,
    /// The device computes on this thread, so no step is ever in flight.
    synchronous: bool,
    loader: Loader,
    timer: StepTimer,
    step: u64,
    epochs_done: u32,
    /// The wall time of all steps so far, for `seconds`.
    trained_ms: f64,
    evaluated_at_step: Option<u64>,
    previewed_ms: f64,
    saved_ms: f64,
    yielder: Yielder,
}

impl Trainer<'_> {
    async fn train(&mut self, commands: &mut Commands<'_>) -> Result<(), Halt> {
        self.pause(commands).await?;
        while !self.is_done() {
            self.step(commands).await?;
            if self.loader.batches_left() == 0 {
                self.end_epoch(commands).await?;
            }
            self.let_messages_in().await;
        }
        self.evaluate(commands).await
    }

    /// Each line of the timer ends the lap that the line above it ran.
    async fn step(&mut self, commands: &mut Commands<'_>) -> Result<(), Halt> {
        let (batch, origin) = self.next_batch(commands).await?; // next(loader)
        self.timer.delivered(self.step, batch.samples(), origin);
        self.device.upload(&batch)?; // batch.to(device)
        self.timer.uploaded();
        self.device.submit(self.rates())?; // loss.backward(); optimizer.step()
        self.timer.submitted();
        self.preview(&batch)?;
        self.step += 1;
        Ok(self.collect(self.most_in_flight() - 1).await?) // loss.item()
    }

    /// Waits until at most `in_flight` steps are unfinished, and reports the finished ones.
    async fn collect(&mut self, in_flight: usize) -> Result<()> {
        while self.timer.in_flight() > 0
            && let Some(finished) = self.device.try_collect()?
        {
            self.timer.finished(finished);
        }
        self.timer.skip_lap();
        while self.timer.in_flight() > in_flight {
            self.timer.finished(self.device.collect().await?);
        }
        self.timer.close_step();

        let mut diverged_at = None;
        self.timer.take_steps(|step| {
            if step.loss.is_none() && !self.config.dry_run {
                diverged_at.get_or_insert(step.step);
            }
            self.trained_ms += if step.away.is_none() { step.wall_ms } else { 0.0 };
            (self.context.outputs.emit)(Event::Step(Box::new(step)));
        });
        diverged_at.map_or(Ok(()), |step| Err(self.diverged("loss", step)))
    }

    /// `torch.cuda.synchronize()`.
    async fn synchronize(&mut self) -> Result<()> {
        self.timer.reopen_step();
        self.collect(0).await
    }

    /// Waits for `Resume`, then trains to the end.
    pub async fn run(mut self, commands: &mut Commands<'_>) -> Result<(), Halt> {
        let outcome = self.train(commands).await;
        // The steps in flight are good whatever ended the run, and after a worker's fault so are the weights.
        let synchronized = self.synchronize().await;
        if !matches!(&outcome, Err(Halt::Failed(error)) if matches!(error.kind(), ErrorKind::Device | ErrorKind::Diverged))
        {
            synchronized?;
            self.save_checkpoint().await?;
        }
        outcome
    }

    async fn end_epoch(&mut self, commands: &mut Commands<'_>) -> Result<(), Halt> {
        self.epochs_done += 1;
        self.loader.begin_next_epoch();
        self.evaluate(commands).await?;
        if platform::now_ms() - self.saved_ms >= self.context.outputs.save_every_ms && !self.is_done() {
            self.synchronize().await?;
            self.save_checkpoint().await?;
            self.timer.restart();
        }
        Ok(())
    }

    /// A browser delivers commands and batches only between tasks, and the CPU device never waits.
    async fn let_messages_in(&mut self) {
        if self.synchronous {
            platform::yield_now().await;
        } else {
            self.yielder.yield_if_due().await;
        }
        self.timer.skip_lap();
    }

    async fn evaluate(&mut self, commands: &mut Commands<'_>) -> Result<(), Halt> {
        let wanted =
            self.config.evaluate && !self.config.dry_run && !self.context.data.dataset.test.is_empty();
        if !wanted || self.evaluated_at_step.replace(self.step) == Some(self.step) {
            return Ok(());
        }
        self.synchronize().await?;
        let at = Accuracy { trainer: self.context.index, step: self.step, accuracy: 0.0 };
        let progress = |done| self.context.outputs.working(&t!(working_evaluating), Some(done));
        let test = &self.context.data.dataset.test;
        let evaluation = evaluate(&mut *self.device, test, self.config.batch_size, at, &progress);
        let evaluation = commands.unless_stopped(evaluation).await?;
        self.emit(Event::Evaluated(Box::new(evaluation)));
        self.timer.restart();
        Ok(())
    }

    /// The last step's update shows in no loss, so the weights are checked even if nobody saves them.
    async fn save_checkpoint(&mut self) -> Result<()> {
        if self.config.dry_run {
            return Ok(());
        }
        let state = self.device.state().await?;
        if !state.weights.tensors.iter().flatten().all(|weight| weight.is_finite()) {
            return Err(self.diverged("weights", self.step.saturating_sub(1)));
        }
        let Some(save) = self.context.outputs.save else { return Ok(()) };
        let (dataset, position) = (&self.context.data.dataset, self.loader.position().clone());
        let is_timed = matches!(self.config.length(), Length::Seconds(_));
        let timed_ms = if is_timed && !self.is_done() { self.trained_ms } else { 0.0 };
        save(Checkpoint {
            config: self.config.clone(),
            classes: dataset.classes.clone(),
            train_images: dataset.train.len(),
            progress: Progress { step: self.step, epochs_done: self.epochs_done, timed_ms, position },
            state,
        })?;
        self.saved_ms = platform::now_ms();
        Ok(())
    }

    fn preview(&mut self, batch: &Batch) -> Result<()> {
        if self.context.outputs.previews && self.timer.lap_start_ms() - self.previewed_ms >= PREVIEW_EVERY_MS
        {
            self.previewed_ms = self.timer.lap_start_ms();
            self.emit(Event::Preview(preview(self.step, batch, self.loader.split())?));
        }
        Ok(())
    }

    fn most_in_flight(&self) -> usize {
        if self.synchronous { 1 } else { self.config.steps_in_flight }
    }

    fn is_done(&self) -> bool {
        match self.config.length() {
            Length::Steps(steps) => self.step >= steps,
            Length::Epochs(epochs) => self.epochs_done >= epochs,
            Length::Seconds(seconds) => {
                let steps = self.step as usize;
                self.trained_ms >= 1e3 * seconds
                    && steps == fair_length(steps.max(FEWEST_TIMED_STEPS), self.config.workers())
            }
        }
    }

    /// The steps at the end of the run, once `delivered` batches have been, unless the clock decides that.
    fn total_steps(&self, delivered: u64) -> Option<u64> {
        match self.config.length() {
            Length::Steps(steps) => Some(steps.max(delivered)),
            Length::Seconds(_) => None,
            Length::Epochs(epochs) => {
                let per_epoch = self.loader.batches_per_epoch() as u64;
                let whole_epochs = u64::from(epochs.saturating_sub(self.epochs_done)) * per_epoch;
                Some(delivered + whole_epochs.saturating_sub(per_epoch - self.loader.batches_left() as u64))
            }
        }
    }

    fn workload(&self) -> Workload {
        Workload { footprint: self.device.footprint(), total_steps: self.total_steps(self.step) }
    }

    /// For the step whose batch has just been delivered.
    fn rates(&self) -> Rates {
        let Config { schedule, optimizer, lr, momentum, seconds, .. } = self.config;
        let by_the_clock = || (TIMED_SCHEDULE_STEPS as f64 * self.trained_ms / (1e3 * seconds)) as u64;
        let (step, total_steps) = match self.total_steps(self.step + 1) {
            Some(total_steps) => (self.step, total_steps),
            None => (by_the_clock(), TIMED_SCHEDULE_STEPS),
        };
        schedule::rates(schedule, optimizer, lr, momentum, step, total_steps)
    }

    fn diverged(&self, what: &str, step: u64) -> Error {
        let precision = if self.config.precision == Precision::F16 { "f16" } else { "f32" };
        Error::new(
            ErrorKind::Diverged,
            t!(diverged, what, step, lr = format!("{:e}", self.config.lr), precision),
        )
    }

    fn emit(&self, event: Event) {
        (self.context.outputs.emit)(event);
    }
}
