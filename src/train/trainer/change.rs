//! Setting a trainer up, and setting it up again when its settings change in the middle of a run.

use super::{Bench, Trainer, is_synchronous};
use crate::config::{Cache, Config, Group};
use crate::device::{Device, Feed, Spec, State};
use crate::error::{ErrorKind, Result};
use crate::loader::{Loader, TrainingSet};
use crate::model::{Network, Weights};
use crate::platform::{self, Yielder};
use crate::train::checkpoint::Progress;
use crate::train::lanes::Lanes;
use crate::train::{Commands, Event, Start};

/// The settings that the device is built for. The resident copy of `cache=gpu` also depends on the data's.
const DEVICE_SETTINGS: [&str; 5] = ["batch_size", "fuse", "precision", "augment_on", "cache"];

impl<'a> Trainer<'a> {
    pub async fn new(mut bench: Bench<'a>, config: Config, start: Start) -> Result<Self> {
        let network = bench.backend.network(&config, bench.data.dataset.classes.len())?;
        let set = bench.training_set(&config).await?;
        let spec = bench.spec(&config, &network, &set);
        bench.backend.check(&config, &spec)?;
        let (state, progress) = match start {
            Start::Fresh => (State::new(Weights::initial(&network, config.seed)), Progress::default()),
            Start::Weights(weights) => (State::new(weights), Progress::default()),
            Start::Checkpoint(checkpoint) => checkpoint.resume(&config, &bench.data.dataset)?,
        };
        let device = bench.build(&config, &spec, &state).await?;
        Ok(Self {
            synchronous: is_synchronous(bench.backend),
            loader: Loader::new(&config, set.split, progress.position),
            bench,
            config,
            network,
            device,
            lanes: Lanes::new(),
            step: progress.step,
            epochs_done: progress.epochs_done,
            revision: 0,
            trained_ms: 0.0,
            evaluated_at_step: u64::MAX,
            previewed_ms: f64::NEG_INFINITY,
            kept_ms: platform::now_ms(),
            yielder: Yielder::start(),
        })
    }

    /// Says whether to go on. Settings that cannot be had are refused, and the run keeps its own.
    pub(super) async fn change(&mut self, wanted: &Config, commands: &mut Commands) -> Result<bool> {
        match commands.unless_stopped(self.try_change(wanted)).await {
            None => return Ok(false),
            Some(Err(error)) if error.kind() == ErrorKind::Settings => self.emit(Event::ChangeRefused(error)),
            Some(changed) => changed?,
        }
        Ok(true)
    }

    async fn try_change(&mut self, wanted: &Config) -> Result<()> {
        let config = self.config.changed_mid_run(wanted)?;
        let changed: Vec<_> = self.config.differences(&config).collect();
        if changed.is_empty() {
            return Ok(());
        }
        let set = self.bench.training_set(&config).await?;
        let new_data = set.decoded.is_some() && changed.iter().any(|setting| setting.group == Group::Data);
        if new_data || changed.iter().any(|setting| DEVICE_SETTINGS.contains(&setting.name)) {
            let state = self.device.state().await?;
            self.device =
                self.bench.build(&config, &self.bench.spec(&config, &self.network, &set), &state).await?;
        }
        if changed.iter().any(|setting| setting.group != Group::Training) {
            let position = self.loader.position().after_change(&self.config, &config);
            self.loader = Loader::new(&config, set.split, position);
        }
        self.revision += 1;
        self.emit(Event::Changed {
            revision: self.revision,
            step: self.step,
            config: Box::new(self.bench.backend.resolve(&config)),
            footprint: self.device.footprint(),
        });
        self.config = config;
        Ok(())
    }
}

impl Bench<'_> {
    async fn training_set(&mut self, config: &Config) -> Result<TrainingSet> {
        self.data.training_set(config, &|doing, done| self.outputs.working(doing, Some(done))).await
    }

    fn spec(&self, config: &Config, network: &Network, set: &TrainingSet) -> Spec {
        let feed = match &set.decoded {
            Some(pixels) if config.cache == Cache::Gpu => Feed::Resident(pixels.clone()),
            _ => config.batch_feed(),
        };
        self.backend.spec(config, network, feed)
    }

    async fn build(&self, config: &Config, spec: &Spec, state: &State) -> Result<Box<dyn Device>> {
        self.outputs.working("Setting up the network", None);
        self.backend.build(config, spec, state).await
    }
}
