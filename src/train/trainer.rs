//! The training loop: next batch, upload, submit, collect.

mod control;
mod length;
mod setup;

use super::backend::Backend;
use super::checkpoint::{Checkpoint, Progress};
use super::commands::{Commands, Halt};
use super::evaluate::{AUGMENTED, PLAIN, evaluate};
use super::event::{Event, Outputs};
use super::preview::preview;
use super::timer::StepTimer;
use crate::config::{Config, Length, Precision};
use crate::device::Device;
use crate::error::{Error, ErrorKind, Result};
use crate::loader::{Batch, DatasetCache, Loader};
use crate::model::Network;
use crate::platform::{self, IN_BROWSER, Yielder};
use crate::report::{Accuracy, Workload};

const PREVIEW_EVERY_MS: f64 = 1000.0;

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
    /// The wall time of all steps so far, for `seconds` and `min_seconds`.
    trained_ms: f64,
    evaluated_at_step: Option<u64>,
    /// `trained_ms` at the last evaluation.
    evaluated_ms: f64,
    /// The wall time of all evaluations so far.
    evaluating_ms: f64,
    reported_ms: f64,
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
        let in_flight = self.config.interludes().in_flight_before(self.step, self.most_in_flight());
        self.device.wait(in_flight).await?; // loss.item()
        self.timer.close_step();
        Ok(self.report_if_due()?)
    }

    /// `torch.cuda.synchronize()`, after which every step has been reported.
    async fn synchronize(&mut self) -> Result<()> {
        self.timer.reopen_step();
        while self.timer.uncollected() > 0 {
            self.timer.finished(self.device.collect().await?);
        }
        self.timer.close_step();
        self.report()
    }

    fn report_if_due(&mut self) -> Result<()> {
        if self.timer.lap_start_ms() - self.reported_ms < self.context.outputs.steps_every_ms {
            return Ok(());
        }
        self.device.request_results();
        while let Some(finished) = self.device.try_collect()? {
            self.timer.finished(finished);
        }
        self.report()
    }

    fn report(&mut self) -> Result<()> {
        let steps = self.timer.take_steps();
        let diverged_at =
            steps.iter().find(|step| step.loss.is_none() && !self.config.dry_run).map(|step| step.step);
        self.trained_ms +=
            steps.iter().filter(|step| step.away.is_none()).map(|step| step.wall_ms).sum::<f64>();
        if !steps.is_empty() {
            self.emit(Event::Steps(steps));
        }
        self.reported_ms = self.timer.lap_start_ms();
        self.timer.recorded();
        diverged_at.map_or(Ok(()), |step| Err(self.diverged("loss", step)))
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
        if self.is_evaluation_due() {
            self.evaluate(commands).await?;
        }
        if platform::now_ms() - self.saved_ms >= self.context.outputs.save_every_ms && !self.is_done() {
            self.synchronize().await?;
            self.save_checkpoint().await?;
            self.timer.restart();
        }
        Ok(())
    }

    /// A browser delivers commands and batches only between tasks. A wait for a real GPU ends the task, and there is
    /// one every few steps. Anything else may never wait.
    async fn let_messages_in(&mut self) {
        if self.synchronous {
            platform::yield_now().await;
        } else if self.config.dry_run || !IN_BROWSER {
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
        self.evaluated_ms = self.trained_ms;
        let began_ms = platform::now_ms();
        let at = Accuracy {
            trainer: self.context.index,
            step: self.step,
            accuracy: 0.0,
            trained_ms: Some(self.trained_ms),
            evaluating_ms: None,
        };
        let progress = |done| self.context.outputs.working(&t!(working_evaluating), Some(done));
        let test = &self.context.data.dataset.test;
        let views = if self.config.tta && self.is_done() { AUGMENTED } else { PLAIN };
        let evaluation = evaluate(&mut *self.device, test, self.config.batch_size, views, at, &progress);
        let mut evaluation = commands.unless_stopped(evaluation).await?;
        self.evaluating_ms += platform::now_ms() - began_ms;
        evaluation.accuracy.evaluating_ms = Some(self.evaluating_ms);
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
            config: self.with_length_reached(),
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

    fn workload(&self) -> Workload {
        Workload { footprint: self.device.footprint(), total_steps: self.total_steps(self.step) }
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
