//! The loading of a batch, as named stretches of time.

use serde::{Deserialize, Serialize};

use crate::messages::Sentence;

/// From one moment to another, in milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interval {
    pub start: f64,
    pub end: f64,
}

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
    /// These are of a user's own data set.
    Transforming,
    Collating,
    Computing,
}

/// How one batch was loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    /// When it was handed out.
    pub queued_ms: f64,
    pub spans: Vec<Span>,
    /// The thread's CPU time in the stages that compute, where the platform tells it.
    pub cpu_ms: Option<f64>,
}

impl Interval {
    pub fn ms(self) -> f64 {
        self.end - self.start
    }

    pub fn contains(self, ms: f64) -> bool {
        self.start <= ms && ms <= self.end
    }

    pub fn overlap_ms(self, other: Self) -> f64 {
        (self.end.min(other.end) - self.start.max(other.start)).max(0.0)
    }

    /// Into equal parts.
    pub fn split(self, parts: usize) -> impl Iterator<Item = Self> {
        let at = move |part: usize| self.start + self.ms() * part as f64 / parts as f64;
        (0..parts).map(move |part| Self { start: at(part), end: at(part + 1) })
    }
}

impl Load {
    pub fn ms(&self, counts: impl Fn(Stage) -> bool) -> f64 {
        self.spans.iter().filter(|span| counts(span.stage)).fold(0.0, |sum, span| sum + span.ms())
    }
}

impl Span {
    pub fn ms(&self) -> f64 {
        self.end_ms - self.start_ms
    }
}

impl Stage {
    pub fn label(self) -> Sentence {
        match self {
            Self::Starting => sentence!(stage_starting),
            Self::SimulatedRead => sentence!(stage_simulated_read),
            Self::Reading => sentence!(stage_reading),
            Self::Decoding => sentence!(stage_decoding),
            Self::Augmenting => sentence!(stage_augmenting),
            Self::SimulatedWork => sentence!(stage_simulated_work),
            Self::Transforming => sentence!(stage_transforming),
            Self::Collating => sentence!(stage_collating),
            Self::Computing => sentence!(stage_computing),
        }
    }

    pub fn waits(self) -> bool {
        matches!(self, Self::SimulatedRead | Self::Reading)
    }

    /// Whether the stage needs a core, rather than waiting for something.
    pub fn computes(self) -> bool {
        self != Self::Starting && !self.waits()
    }
}
