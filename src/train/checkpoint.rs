//! A whole run at rest, as a safetensors file: the tensors under their own names, and everything
//! else as JSON in the metadata. docs/formats.md describes it.

use std::cmp::Ordering;
use std::collections::HashMap;

use safetensors::tensor::{Dtype, Metadata, SafeTensors, TensorView};
use serde::{Deserialize, Serialize};

use crate::config::{Config, Length, Part};
use crate::data::Dataset;
use crate::device::State;
use crate::error::{Error, Result};
use crate::loader::{self, Position};
use crate::model::{Network, Weights};
use crate::text::{fixed, quoted};
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-checkpoint";
const VERSION: u32 = 1;
const METADATA_KEY: &str = "loaderlab";
const PREFIXES: [&str; 4] =
    ["model.", "optimizer.first_moment.", "optimizer.second_moment.", "optimizer.slow_weight."];

/// What a run starts from.
pub enum Start {
    Fresh,
    Weights(Weights),
    Checkpoint(Box<Checkpoint>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Checkpoint {
    /// As the user gave it, with the model resolved and later changes made.
    pub config: Config,
    pub classes: Vec<String>,
    pub train_images: usize,
    pub progress: Progress,
    pub state: State,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub step: u64,
    /// An epoch that a change of settings cut short is not counted.
    pub epochs_done: u32,
    /// How much of its `seconds` a run that was cut short has used.
    #[serde(default)]
    pub timed_ms: f64,
    pub position: Position,
}

impl Progress {
    /// Whether a run of this length has steps to go, has just ended, or would have ended earlier.
    pub fn against(&self, length: Length) -> Ordering {
        match length {
            Length::Steps(steps) => self.step.cmp(&steps),
            Length::Epochs(epochs) => (self.epochs_done, self.position.delivered.len()).cmp(&(epochs, 0)),
            Length::Seconds(seconds) => self.timed_ms.total_cmp(&(1e3 * seconds)),
        }
    }

    /// For a run that this progress leaves no step of.
    pub fn nothing_left(&self, length: Length) -> Error {
        Error::settings(match length {
            Length::Steps(steps) => t!(resume_steps_reached, done = self.step, steps),
            Length::Epochs(epochs) => t!(resume_epochs_reached, done = self.epochs_done, epochs),
            Length::Seconds(_) => t!(resume_seconds_reached, done = fixed(self.timed_ms / 1e3, 1)),
        })
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    version: u32,
    config: Config,
    classes: Vec<String>,
    train_images: usize,
    progress: Progress,
    batches_tracked: u64,
    steps: u64,
    updates: u64,
    loss_scale: f32,
    steps_at_scale: u32,
}

impl Checkpoint {
    pub fn network(&self) -> Result<Network> {
        Network::new(&self.config.model, self.classes.len())
    }

    /// A checkpoint is of the first trainer, which is the whole run only if it is the only one.
    pub fn check_single(config: &Config) -> Result<()> {
        match config.trainers {
            1 => Ok(()),
            trainers => Err(Error::settings(t!(saving_needs_one_trainer, trainers))),
        }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let (network, state) = (self.network()?, &self.state);
        let header = Header {
            format: FORMAT.into(),
            version: VERSION,
            config: self.config.clone(),
            classes: self.classes.clone(),
            train_images: self.train_images,
            progress: self.progress.clone(),
            batches_tracked: state.weights.batches_tracked,
            steps: state.steps,
            updates: state.updates,
            loss_scale: state.loss_scale,
            steps_at_scale: state.steps_at_scale,
        };
        let failed = |error: &dyn std::fmt::Display| Error::file(t!(checkpoint_unwritable, cause = error));
        let mut views = Vec::new();
        for (prefix, tensors) in PREFIXES.iter().zip([
            &state.weights.tensors,
            &state.first_moments,
            &state.second_moments,
            &state.slow_weights,
        ]) {
            for (spec, values) in network.tensors.iter().zip(tensors).filter(|(_, values)| !values.is_empty())
            {
                let view = TensorView::new(Dtype::F32, spec.shape.clone(), bytemuck::cast_slice(values));
                views.push((format!("{prefix}{}", spec.name), view.map_err(|error| failed(&error))?));
            }
        }
        let header = serde_json::to_string(&header).map_err(|error| failed(&error))?;
        safetensors::serialize(views, Some(HashMap::from([(METADATA_KEY.into(), header)])))
            .map_err(|error| failed(&error))
    }

    pub fn weights_file(&self) -> Result<Vec<u8>> {
        Ok(self.state.weights.to_safetensors(&self.network()?))
    }

    /// What tells a checkpoint from plain weights.
    pub fn header_in(metadata: &Metadata) -> Option<&String> {
        metadata.metadata().as_ref()?.get(METADATA_KEY)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let unreadable = |error: safetensors::SafeTensorError| {
            Error::file(t!(checkpoint_unreadable, cause = error.to_string()))
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let header = Self::header_in(&metadata).ok_or_else(|| Error::file(t!(checkpoint_is_weights)))?;
        let header: Header = read_versioned(header.as_bytes(), FORMAT, VERSION)?;
        header.config.check()?;
        let network = Network::new(&header.config.model, header.classes.len())?;
        let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let [tensors, first_moments, second_moments, slow_weights] =
            PREFIXES.map(|prefix| read_tensors(&file, prefix, &network));
        let state = State {
            weights: Weights { tensors: tensors?, batches_tracked: header.batches_tracked },
            first_moments: first_moments?,
            second_moments: second_moments?,
            slow_weights: slow_weights?.into_iter().filter(|tensor| !tensor.is_empty()).collect(),
            steps: header.steps,
            updates: header.updates,
            loss_scale: header.loss_scale,
            steps_at_scale: header.steps_at_scale,
        };
        if ![0, network.tensors.len()].contains(&state.slow_weights.len()) {
            return Err(Error::file(t!(checkpoint_unreadable, cause = PREFIXES[3])));
        }
        let Header { config, classes, train_images, progress, .. } = header;
        Ok(Self { config, classes, train_images, progress, state })
    }

    /// `config` may differ from the checkpoint's in all that does not give the tensors their meaning.
    pub fn check_settings(&self, config: &Config) -> Result<()> {
        let is_auto = |name| name == "model" && config.model == "auto";
        match self.config.differences(config).find(|it| it.builds(Part::Weights) && !is_auto(it.name)) {
            Some(setting) => {
                Err(Error::settings(t!(resume_fixed_setting, setting = self.config.describe([setting]))))
            }
            None => Ok(()),
        }
    }

    /// Where to go on with `config`.
    pub(super) fn resume(self, config: &Config, dataset: &Dataset) -> Result<(State, Progress)> {
        self.check_settings(config)?;
        let (images, classes) = (self.train_images, self.classes.len());
        let (images_now, classes_now) = (dataset.train.len(), dataset.classes.len());
        if (images, classes) != (images_now, classes_now) {
            return Err(Error::settings(t!(resume_other_data, images, classes, images_now, classes_now)));
        }
        if let Some((then, now)) = self.classes.iter().zip(&dataset.classes).find(|(then, now)| then != now) {
            return Err(Error::settings(t!(resume_other_class, then = quoted(then), now = quoted(now))));
        }
        let position = self.progress.position.after_change(&self.config, config);
        let batches = loader::batches_per_epoch(config, loader::samples_in_use(config, self.train_images));
        if position.delivered.len() >= batches || position.delivered.last() >= Some(&batches) {
            return Err(Error::file(t!(checkpoint_stray_batches)));
        }
        Ok((self.state, Progress { position, ..self.progress }))
    }
}

/// The optimizer's tensors are left out where they would be zeros.
fn read_tensors(file: &SafeTensors, prefix: &str, network: &Network) -> Result<Vec<Vec<f32>>> {
    let read = |spec: &crate::model::TensorSpec| {
        let name = format!("{prefix}{}", spec.name);
        match file.tensor(&name) {
            Ok(view) if view.dtype() == Dtype::F32 && view.shape() == spec.shape => {
                Ok(bytemuck::pod_collect_to_vec(view.data()))
            }
            Err(_) if prefix != PREFIXES[0] => Ok(Vec::new()),
            _ => Err(Error::file(t!(checkpoint_wrong_tensor, name, shape = format!("{:?}", spec.shape)))),
        }
    };
    network.tensors.iter().map(read).collect()
}
