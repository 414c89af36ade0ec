//! What the table says of a setting besides its value: where it is shown, and what a change to it rebuilds.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Data,
    Loader,
    Simulated,
    Training,
}

/// What is built from settings, and so has to be built again when one of them changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The open data set.
    Dataset,
    /// The GPU or CPU that is opened.
    Backend,
    /// What gives the tensors of a checkpoint their meaning.
    Weights,
    /// When the run ends.
    Length,
    /// The rest of what a trainer is given once.
    Trainer,
    /// The network on the device: its buffers and pipelines.
    Pipelines,
    /// The images that a run reads, re-encoded or cached.
    TrainingSet,
    /// Which samples make each batch, so a change starts a new epoch.
    Batches,
    /// The workers and their queue.
    Workers,
}

impl Part {
    pub fn can_change_mid_run(self) -> bool {
        matches!(self, Self::Pipelines | Self::TrainingSet | Self::Batches | Self::Workers)
    }
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Loader, Self::Data, Self::Simulated, Self::Training];

    pub fn title(self) -> String {
        match self {
            Self::Data => t!(group_data),
            Self::Loader => t!(group_loader),
            Self::Simulated => t!(group_simulated),
            Self::Training => t!(group_training),
        }
    }
}
