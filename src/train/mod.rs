//! A run: it takes a config and commands, and yields events. The loop itself is in `trainer.rs`.

mod backend;
mod checkpoint;
mod commands;
mod estimate;
mod evaluate;
mod event;
mod group;
mod initial;
mod preview;
mod replica;
#[cfg(test)]
mod tests;
mod timer;
mod trainer;

pub use backend::Backend;
#[cfg(test)]
pub use checkpoint::Progress;
pub use checkpoint::{Checkpoint, Start};
pub use commands::{Command, Commands, Halt};
pub use estimate::estimate_seconds;
pub use evaluate::{Evaluation, Example, PLAIN, classify};
pub use event::{Event, Outputs};
pub use group::{check, run};
pub use preview::Preview;
#[cfg(target_arch = "wasm32")]
pub use replica::{ReplicaService, ServeReplica};

#[cfg(target_arch = "wasm32")]
pub fn provide() {
    backend::TuneKernels::provide();
    backend::VerifyKernels::provide();
    group::SpawnReplica::provide();
    ServeReplica::provide();
}
