//! A named stretch of time on a loader's lane.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub stage: Stage,
    pub start_ms: f64,
    pub end_ms: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Starting,
    SimulatedRead,
    Reading,
    Decoding,
    /// Includes normalising, which is all that there is to do with `augment=none`.
    Augmenting,
    SimulatedWork,
}

impl Span {
    pub fn ms(&self) -> f64 {
        self.end_ms - self.start_ms
    }
}

impl Stage {
    pub fn label(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::SimulatedRead => "simulated read latency",
            Self::Reading => "reading",
            Self::Decoding => "decoding",
            Self::Augmenting => "augmenting and normalising",
            Self::SimulatedWork => "simulated CPU work",
        }
    }

    /// Whether the stage needs a core, rather than waiting for something.
    pub fn computes(self) -> bool {
        matches!(self, Self::Decoding | Self::Augmenting | Self::SimulatedWork)
    }
}
