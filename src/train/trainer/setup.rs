//! Building a trainer's parts, and building them again when its settings change in the middle of a run.

use super::{Context, Trainer};
use crate::config::{Config, Length, Part};
use crate::device::{Device, DeviceKind, Spec, State};
use crate::error::Result;
use crate::loader::{Loader, TrainingSet};
use crate::platform::{self, Yielder};
use crate::train::checkpoint::{Progress, Start};
use crate::train::event::Event;
use crate::train::initial::initial_weights;
use crate::train::timer::StepTimer;

impl<'a> Trainer<'a> {
    pub async fn new(mut context: Context<'a>, config: Config, start: Start) -> Result<Self> {
        let network = context.backend.network(&config, context.data.dataset.classes.len())?;
        let set = context.training_set(&config).await?;
        let spec = context.backend.spec(&config, &network, config.feed(&set));
        context.backend.check(&config, &spec)?;
        let (state, progress) = match start {
            Start::Fresh => {
                (State::new(initial_weights(&network, &config, &set.split).await?), Progress::default())
            }
            Start::Weights(weights) => (State::new(weights), Progress::default()),
            Start::Checkpoint(checkpoint) => checkpoint.resume(&config, &context.data.dataset)?,
        };
        // Several trainers would disturb each other's timings.
        if context.index == 0 {
            let progress = |done| context.outputs.working(&t!(working_tuning), Some(done));
            context.backend.prepare_kernels(&config, &spec, set.split.len(), &progress).await?;
        }
        Ok(Self {
            device: context.build(&config, &spec, &state).await?,
            synchronous: context.backend.info().kind == DeviceKind::Cpu,
            loader: Loader::new(&config, set.split, progress.position),
            timer: StepTimer::new(context.index),
            step: progress.step,
            epochs_done: progress.epochs_done,
            trained_ms: if matches!(config.length(), Length::Seconds(_)) { progress.timed_ms } else { 0.0 },
            evaluated_at_step: None,
            evaluated_ms: 0.0,
            evaluating_ms: 0.0,
            reported_ms: f64::NEG_INFINITY,
            previewed_ms: f64::NEG_INFINITY,
            saved_ms: platform::now_ms(),
            yielder: Yielder::start(),
            context,
            config,
            network,
        })
    }

    /// Whatever can fail comes before anything is replaced.
    pub(super) async fn rebuild(&mut self, wanted: &Config) -> Result<()> {
        let config = self.context.backend.adapt(self.config.changed_mid_run(wanted));
        if config == self.config {
            return Ok(());
        }
        config.check()?;
        let rebuilds = |part| self.config.rebuilds(&config, part);
        let set = self.context.training_set(&config).await?;
        if rebuilds(Part::Pipelines) || (rebuilds(Part::TrainingSet) && config.holds_data_on_device()) {
            let (spec, state) = (
                self.context.backend.spec(&config, &self.network, config.feed(&set)),
                self.device.state().await?,
            );
            self.device = self.context.build(&config, &spec, &state).await?;
        }
        if rebuilds(Part::Workers) {
            let position = self.loader.position().after_change(&self.config, &config);
            self.loader = Loader::new(&config, set.split, position);
        }
        self.config = config;
        let (revision, config) =
            (self.timer.next_revision(), Box::new(self.context.backend.resolve(&self.config)));
        self.emit(Event::Changed { revision, step: self.step, config, workload: self.workload() });
        Ok(())
    }
}

impl Context<'_> {
    async fn training_set(&mut self, config: &Config) -> Result<TrainingSet> {
        self.data.training_set(config, &|doing, done| self.outputs.working(doing, Some(done))).await
    }

    async fn build(&self, config: &Config, spec: &Spec, state: &State) -> Result<Box<dyn Device>> {
        self.outputs.working(&t!(working_building), None);
        self.backend.build(config, spec, state).await
    }
}
