//! Someone else's training job, from a trace of it: torch.profiler's, the probe's, or our own export.
//! `read/` streams a file into compact slices, a module for each source makes steps of them, and `diagnosis`
//! does the rest. All that runs on a worker, whose code the page fetches on demand.

mod compare;
mod diagnose;
mod file;
mod findings;
mod kineto;
mod own_export;
mod probe;
mod read;
mod run;
mod sample;
mod service;
#[cfg(test)]
mod tests;
mod wording;

pub use compare::{are_ranks, before_and_after, overview, why_unlike};
#[cfg(not(target_arch = "wasm32"))]
pub use file::{CSV_OPENING, DiagnosisFile};
pub use findings::Finding;
#[cfg(not(target_arch = "wasm32"))]
pub use probe::Hang;
pub use read::{SNIFFED_BYTES, are_named_as_traces, is_a_report, is_a_trace};
#[cfg(not(target_arch = "wasm32"))]
pub use run::JobSummary;
pub use run::{Activity, Cause, IdleCause, JobRun, Opened, Stretch};
pub use sample::Imagined;
pub use service::{Reply, Request, TraceReader};
