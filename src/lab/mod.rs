//! The lab: what every front end drives. It holds the open data, the device and the latest weights,
//! and does one task at a time. The page and the window reach it on a worker, through `service.rs`.

mod protocol;
#[cfg_attr(not(feature = "desktop"), allow(dead_code, reason = "the command line drives the lab itself"))]
mod service;

use std::cell::RefCell;

pub use protocol::*;
#[cfg_attr(not(feature = "desktop"), allow(unused_imports))]
pub use service::LabService;

use crate::config::Config;
use crate::data::{self, Record, Source};
use crate::device::{Feed, KernelProfile};
use crate::error::{Error, Result};
use crate::loader::DatasetCache;
use crate::model::Weights;
use crate::order::sort_by_number;
use crate::profile::{Ending, Report};
use crate::study::{self, Plan, Study, StudyNews};
use crate::train::{self, Backend, Checkpoint, Commands, Event, Outputs, Start};

#[derive(Default)]
pub struct Lab {
    data: Option<DatasetCache>,
    /// With the config that it was opened for.
    backend: Option<(Config, Backend)>,
}

impl Lab {
    pub async fn open(&mut self, source: &Source, emit: &dyn Fn(Event)) -> Result<&DatasetCache> {
        let progress = |step: data::Progress| emit(Event::Working { done: step.share(), doing: step.doing });
        Ok(self.data.insert(DatasetCache::new(data::open(source, progress).await?)))
    }

    pub async fn backend(&mut self, config: &Config) -> Result<&Backend> {
        kept_or_opened(&mut self.backend, config).await
    }

    /// The backend that `config` asks for, and the open data or else the sample.
    async fn equipment(&mut self, config: &Config) -> Result<(&Backend, &mut DatasetCache)> {
        let backend = kept_or_opened(&mut self.backend, config).await?;
        let data = match self.data.take() {
            Some(data) => data,
            None => DatasetCache::new(data::sample().await?),
        };
        Ok((backend, self.data.insert(data)))
    }

    /// Reads a saved `state_dict` for the model that `config` names.
    pub async fn weights(&mut self, config: &Config, file: &NamedFile) -> Result<Weights> {
        let (backend, data) = self.equipment(config).await?;
        let network = backend.network(config, data.dataset.classes.len())?;
        Weights::from_safetensors(&network, &file.bytes.0).map_err(|error| error.within(&file.name))
    }

    pub async fn train(
        &mut self,
        config: &Config,
        start: Start,
        commands: &mut Commands,
        outputs: Outputs<'_>,
    ) -> Result<Ending> {
        let Some(equipment) = commands.unless_stopped(self.equipment(config)).await else {
            return Ok(Ending::Stopped);
        };
        let (backend, data) = equipment?;
        train::run(backend, data, config, start, commands, outputs).await
    }

    /// Trains, and folds the events into a report. There is none if the run ended before it began.
    pub async fn record(
        &mut self,
        config: &Config,
        start: Start,
        commands: &mut Commands,
        outputs: Outputs<'_>,
    ) -> (Option<Report>, Result<Ending>) {
        let record = RefCell::new(None);
        let emit = |event: Event| {
            event.record_into(&mut record.borrow_mut());
            (outputs.emit)(event);
        };
        let outcome = self.train(config, start, commands, Outputs { emit: &emit, ..outputs }).await;
        (record.take().map(crate::profile::Record::into_report), outcome)
    }

    /// The study holds the runs that were done, even if a later one fails or is stopped.
    pub async fn study(
        &mut self,
        plan: &Plan,
        commands: &mut Commands,
        outputs: Outputs<'_>,
        tell: &dyn Fn(StudyNews),
    ) -> (Study, Result<Ending>) {
        study::run(plan, &mut Runs { lab: self, commands, outputs }, tell).await
    }

    pub async fn time_kernels(&mut self, config: &Config) -> Result<KernelProfile> {
        let (backend, data) = self.equipment(config).await?;
        let Backend::Gpu(gpu) = backend else {
            return Err(Error::settings(
                "Kernel times need a GPU, and this run is on the CPU. Set device=gpu.",
            ));
        };
        let network = backend.network(config, data.dataset.classes.len())?;
        gpu.profile(&backend.spec(config, &network, Feed::Normalized)).await
    }

    /// Class names with their probabilities, the likeliest first.
    pub async fn classify(&mut self, trained: &Checkpoint, image: Record) -> Result<Vec<(String, f32)>> {
        let config = Config { batch_size: 2, ..trained.config.clone() };
        let backend = self.backend(&config).await?;
        let spec = backend.spec(&config, &trained.network()?, Feed::Normalized);
        let mut device = backend.build(&config, &spec, &trained.state).await?;
        let probabilities = train::classify(&mut *device, &[image]).await?.concat();
        let mut classes: Vec<_> = trained.classes.iter().cloned().zip(probabilities).collect();
        sort_by_number(&mut classes, |class| -f64::from(class.1));
        Ok(classes)
    }
}

async fn kept_or_opened<'a>(kept: &'a mut Option<(Config, Backend)>, config: &Config) -> Result<&'a Backend> {
    let backend = match kept.take().filter(|(before, backend)| backend.still_suits(before, config)) {
        Some(backend) => backend,
        None => (config.clone(), Backend::open(config).await?),
    };
    Ok(&kept.insert(backend).1)
}

/// A study's runs, for real.
struct Runs<'a> {
    lab: &'a mut Lab,
    commands: &'a mut Commands,
    outputs: Outputs<'a>,
}

impl study::Runner for Runs<'_> {
    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<Ending>) {
        self.lab.record(config, Start::Fresh, self.commands, self.outputs).await
    }
}
