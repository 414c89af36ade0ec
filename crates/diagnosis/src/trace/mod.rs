//! Someone else's training job, from a trace of it: torch.profiler's, the probe's, or our own export.
//! `read/` streams a file into compact slices, a module for each source makes steps of them, and `diagnose.rs`
//! hands those to the rules. All that runs on a worker, whose code the page fetches on demand.

mod as_tried;
mod brief;
mod compare;
mod diagnose;
mod file;
mod grouping;
mod kineto;
mod own_export;
mod playground;
mod probe;
mod read;
mod run;
mod sample;
mod service;
mod stored;
#[cfg(test)]
mod tests;
mod whole_run;

pub use compare::{are_ranks, before_and_after, overview, why_unlike};
pub use file::{CSV_OPENING, DiagnosisFile};
pub use probe::Hang;
pub use read::{Input, each_member};
pub use run::{Activity, Choices, JobRun, Opened, Stretch};
pub use sample::Imagined;
pub use service::{Reply, Request, TraceReader};
