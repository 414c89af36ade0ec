//! A whole run at rest, as a safetensors file: the tensors under their own names, and everything
//! else as JSON in the metadata. docs/formats.md describes it.

use std::collections::HashMap;

use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::data::Dataset;
use crate::device::State;
use crate::error::{Error, Result};
use crate::loader::{self, Position};
use crate::model::{Network, Weights};
use crate::profile::read_versioned;
use crate::text::quoted;

const FORMAT: &str = "loaderlab-checkpoint";
const VERSION: u32 = 1;
const METADATA_KEY: &str = "loaderlab";
const PREFIXES: [&str; 3] = ["model.", "optimizer.first_moment.", "optimizer.second_moment."];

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
    pub position: Position,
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
            trainers => Err(Error::settings(format!(
                "Saving needs a single trainer, and trainers is {trainers}. Set trainers=1."
            ))),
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
        let failed =
            |error: &dyn std::fmt::Display| Error::file(format!("cannot write the checkpoint: {error}"));
        let mut views = Vec::new();
        for (prefix, tensors) in
            PREFIXES.iter().zip([&state.weights.tensors, &state.first_moments, &state.second_moments])
        {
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

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let unreadable = |error| Error::file(format!("it is not a whole safetensors file ({error})."));
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(unreadable)?;
        let header = metadata.metadata().as_ref().and_then(|metadata| metadata.get(METADATA_KEY));
        let header = header.ok_or_else(|| {
            Error::file("it holds weights, not a checkpoint. Start from it as initial weights (--init).")
        })?;
        let header: Header = read_versioned(header.as_bytes(), FORMAT, VERSION)?;
        header.config.check()?;
        let network = Network::new(&header.config.model, header.classes.len())?;
        let file = SafeTensors::deserialize(bytes).map_err(unreadable)?;
        let [tensors, first_moments, second_moments] =
            PREFIXES.map(|prefix| read_tensors(&file, prefix, &network));
        let state = State {
            weights: Weights { tensors: tensors?, batches_tracked: header.batches_tracked },
            first_moments: first_moments?,
            second_moments: second_moments?,
            steps: header.steps,
            updates: header.updates,
            loss_scale: header.loss_scale,
            steps_at_scale: header.steps_at_scale,
        };
        let Header { config, classes, train_images, progress, .. } = header;
        Ok(Self { config, classes, train_images, progress, state })
    }

    /// Where to go on with `config`, which may differ from the checkpoint's in all that does not
    /// give the tensors their meaning.
    pub(super) fn resume(self, config: &Config, dataset: &Dataset) -> Result<(State, Progress)> {
        let fixed = ["model", "optimizer", "seed"];
        if let Some(setting) = self.config.differences(config).find(|setting| fixed.contains(&setting.name)) {
            let (name, value) = (setting.name, setting.text(&self.config));
            return Err(Error::settings(format!(
                "The checkpoint has {name}={value}, which cannot change on resuming."
            )));
        }
        if (self.train_images, self.classes.len()) != (dataset.train.len(), dataset.classes.len()) {
            return Err(Error::settings(format!(
                "The checkpoint was trained on {} images in {} classes, and the data in use has {} in {}. \
                 Open the same data to resume.",
                self.train_images,
                self.classes.len(),
                dataset.train.len(),
                dataset.classes.len(),
            )));
        }
        if let Some((then, now)) = self.classes.iter().zip(&dataset.classes).find(|(then, now)| then != now) {
            let (then, now) = (quoted(then), quoted(now));
            return Err(Error::settings(format!(
                "The checkpoint has the class {then} where the data in use has {now}. Open the same data to resume."
            )));
        }
        let position = self.progress.position.after_change(&self.config, config);
        let batches = loader::batches_per_epoch(config, loader::samples_in_use(config, self.train_images));
        if position.delivered.len() >= batches || position.delivered.last() >= Some(&batches) {
            return Err(Error::file(
                "The checkpoint is damaged: it lists batches that its epoch does not have.",
            ));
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
            _ => Err(Error::file(format!(
                "the checkpoint is damaged: {name} should be f32 of shape {:?}.",
                spec.shape
            ))),
        }
    };
    network.tensors.iter().map(read).collect()
}
