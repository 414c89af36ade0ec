//! What the lab can do, with the data and the device that it holds from one task to the next.

use std::cell::RefCell;

use futures::future::LocalBoxFuture;

use super::protocol::NamedFile;
use crate::config::{Config, Part};
use crate::data::{self, ArrivingSample, Dataset, Progress, Record, Source};
use crate::device::benchmark::Benchmark;
use crate::device::{Feed, KernelProfile};
use crate::error::{Error, Result};
use crate::loader::DatasetCache;
use crate::model::Weights;
use crate::on_demand::Chunk;
use crate::report::{Recorder, Report};
use crate::study::lesson::Stage;
use crate::study::{self, Plan, Study, StudyEvent};
use crate::train::{self, Backend, Checkpoint, Commands, Event, Halt, Outputs, Start};

/// Enough for the thumbnails, and for a lesson to calibrate itself.
const FIRST_SAMPLE_IMAGES: usize = 40;

on_demand! {
    pub(super) OpenFiles in Tasks:
        for<'a> fn(&'a Source, &'a str, &'a dyn Fn(Progress)) -> LocalBoxFuture<'a, Result<Dataset>> =
        |source, labels, progress| Box::pin(data::open(source, labels, progress));
}

#[derive(Default)]
pub struct Lab {
    data: Option<DatasetCache>,
    /// While `data` is a sample that has not all arrived.
    arriving: Option<ArrivingSample>,
    /// The `data` and `labels` settings that stand for it.
    data_setting: Option<String>,
    labels: Option<String>,
    /// With the config that it was opened for.
    backend: Option<(Config, Backend)>,
}

impl Lab {
    pub async fn open(
        &mut self,
        source: &Source,
        labels: &str,
        emit: &dyn Fn(Event),
    ) -> Result<&DatasetCache> {
        let progress = |step: Progress| emit(Event::Working { done: step.share(), doing: step.doing });
        let mut arriving = (*source == Source::Sample).then(ArrivingSample::default);
        let dataset = match &mut arriving {
            Some(sample) => sample.with_first(FIRST_SAMPLE_IMAGES, &|_| {}).await?,
            None => {
                Chunk::Pictures.load().await?;
                OpenFiles::load().await?(source, labels, &progress).await?
            }
        };
        (self.data_setting, self.labels, self.arriving) = (source.setting(), Some(labels.into()), arriving);
        Ok(self.data.insert(DatasetCache::new(dataset)))
    }

    /// Waits for this many images of the sample, if that is the data. No run begins without all that it will read,
    /// so downloading never shows as loader wait.
    pub async fn wait_for_sample(&mut self, images: usize, outputs: Outputs<'_>) -> Result<()> {
        let Some(sample) = self.arriving.as_mut().filter(|sample| sample.arrived() < images) else {
            return Ok(());
        };
        let progress = |done| outputs.working(&t!(working_fetching_sample), Some(done));
        match sample.with_first(images, &progress).await {
            Ok(dataset) => self.data = Some(DatasetCache::new(dataset)),
            Err(error) => {
                // The request was sound, so it can be tried again, and then fetches the sample afresh.
                *sample = ArrivingSample::default();
                return Err(Error::worker(error.to_string()));
            }
        }
        Ok(())
    }

    pub async fn backend(&mut self, config: &Config) -> Result<&Backend> {
        reused_or_opened(&mut self.backend, config).await
    }

    /// The backend that `config` asks for, and the open data or else the sample.
    async fn backend_and_data(&mut self, config: &Config) -> Result<(&Backend, &mut DatasetCache)> {
        let backend = reused_or_opened(&mut self.backend, config).await?;
        let data = match self.data.take() {
            Some(data) => data,
            None => DatasetCache::new(data::sample().await?),
        };
        Ok((backend, self.data.insert(data)))
    }

    /// Reads a saved `state_dict` for the model that `config` names.
    pub async fn weights(&mut self, config: &Config, file: &NamedFile) -> Result<Weights> {
        let (backend, data) = self.backend_and_data(config).await?;
        let network = backend.network(config, data.dataset.classes.len())?;
        Weights::from_safetensors(&network, &file.bytes.0).map_err(|error| error.within(&file.name))
    }

    pub async fn train(
        &mut self,
        config: &Config,
        start: Start,
        commands: &mut Commands<'_>,
        outputs: Outputs<'_>,
    ) -> Result<(), Halt> {
        commands.unless_stopped(self.wait_for_sample(images_read(config), outputs)).await?;
        // A report must name the data that was trained on, whatever was open when the run was asked for.
        let labels = self.labels.clone().unwrap_or_else(|| config.labels.clone());
        let config = &Config { data: self.data_setting.clone(), labels, ..config.clone() };
        let (backend, data) = commands.unless_stopped(self.backend_and_data(config)).await?;
        train::run(backend, data, config, start, commands, outputs).await
    }

    /// Trains, and folds the events into a report. There is none if the run ended before it began.
    pub async fn record(
        &mut self,
        config: &Config,
        start: Start,
        commands: &mut Commands<'_>,
        outputs: Outputs<'_>,
    ) -> (Option<Report>, Result<(), Halt>) {
        let recorder = RefCell::new(None);
        let emit = |event: Event| {
            match (&event, &mut *recorder.borrow_mut()) {
                (Event::Began(setup), recorder) => *recorder = Some(Recorder::new(setup)),
                (event, recorder) => recorder.iter_mut().for_each(|recorder| event.record(recorder)),
            }
            (outputs.emit)(event);
        };
        let outcome = self.train(config, start, commands, Outputs { emit: &emit, ..outputs }).await;
        (recorder.take().map(Recorder::into_report), outcome)
    }

    pub async fn study(
        &mut self,
        plan: &Plan,
        commands: &mut Commands<'_>,
        outputs: Outputs<'_>,
        emit: &dyn Fn(StudyEvent),
    ) -> (Study, Result<(), Halt>) {
        study::run(plan, &mut RealRunner { lab: self, commands, outputs }, emit).await
    }

    pub async fn lesson(
        &mut self,
        stage: &Stage,
        commands: &mut Commands<'_>,
        outputs: Outputs<'_>,
        emit: &dyn Fn(StudyEvent),
    ) -> (Study, Result<(), Halt>) {
        stage.run(&mut RealRunner { lab: self, commands, outputs }, emit).await
    }

    pub async fn time_kernels(&mut self, config: &Config) -> Result<KernelProfile> {
        let (backend, data) = self.backend_and_data(config).await?;
        let Backend::Gpu(gpu) = backend else { return Err(Error::settings(t!(kernel_times_need_a_gpu))) };
        let network = backend.network(config, data.dataset.classes.len())?;
        gpu.profile(&backend.spec(config, &network, Feed::Normalized)).await
    }

    /// How many seconds a run will take, from a few steps of it.
    pub async fn estimate_seconds(&mut self, config: &Config) -> Result<f64> {
        let (backend, data) = self.backend_and_data(config).await?;
        train::estimate_seconds(backend, &data.dataset, config).await
    }

    pub async fn benchmark(&mut self, config: &Config, emit: &dyn Fn(Event)) -> Result<Benchmark> {
        let progress = |doing: &str, done| emit(Event::Working { doing: doing.into(), done: Some(done) });
        match self.backend(config).await? {
            Backend::Gpu(gpu) => gpu.benchmark(&progress).await,
            other => {
                Err(other.no_gpu().map_or_else(|| Error::settings(t!(benchmark_needs_a_gpu)), Error::device))
            }
        }
    }

    /// Class names with their probabilities, the likeliest first.
    pub async fn classify(&mut self, trained: &Checkpoint, image: Record) -> Result<Vec<(String, f32)>> {
        let config = Config { batch_size: 2, ..trained.config.clone() };
        let backend = self.backend(&config).await?;
        let spec = backend.spec(&config, &trained.network()?, Feed::Normalized);
        let mut device = backend.build(&config, &spec, &trained.state).await?;
        let probabilities = train::classify(&mut *device, &[image], train::PLAIN).await?.concat();
        let mut classes: Vec<_> = trained.classes.iter().cloned().zip(probabilities).collect();
        tiny_sort::stable::sort_by(&mut classes, |a, b| b.1.total_cmp(&a.1));
        Ok(classes)
    }
}

/// Of the sample.
fn images_read(config: &Config) -> usize {
    ArrivingSample::needed(config.train_limit, config.evaluate)
}

async fn reused_or_opened<'a>(
    open: &'a mut Option<(Config, Backend)>,
    config: &Config,
) -> Result<&'a Backend> {
    let suits =
        |(before, backend): &(Config, Backend)| !before.rebuilds(config, Part::Backend) && !backend.is_lost();
    let backend = match open.take().filter(suits) {
        Some(backend) => backend,
        None => (config.clone(), Backend::open(config).await?),
    };
    Ok(&open.insert(backend).1)
}

struct RealRunner<'a, 'b> {
    lab: &'a mut Lab,
    commands: &'a mut Commands<'b>,
    outputs: Outputs<'a>,
}

impl study::Runner for RealRunner<'_, '_> {
    async fn check(&mut self, config: &Config) -> Result<(), Halt> {
        if config.holds_data_on_device() {
            self.commands.unless_stopped(self.lab.wait_for_sample(images_read(config), self.outputs)).await?;
        }
        let (backend, data) = self.commands.unless_stopped(self.lab.backend_and_data(config)).await?;
        self.commands.unless_stopped(train::check(backend, data, config, self.outputs)).await
    }

    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<(), Halt>) {
        self.lab.record(config, Start::Fresh, self.commands, self.outputs).await
    }
}
