//! Why the device ran nothing, as a trace tells it.

use serde::{Deserialize, Serialize};

use crate::analysis::ratio;
use crate::finding::best_case_gain;
use crate::messages::Sentence;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IdleCause {
    pub cause: Cause,
    /// A mean for one step, and its share of the step.
    pub ms: f64,
    pub share: f64,
    pub best_case_gain: f64,
    /// The largest few.
    pub places: Vec<Site>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Loader,
    Synchronisation,
    BlockingCopy,
    Launching,
    HostCode,
    OtherRanks,
    Unexplained,
}

/// Where the host was during a part of the idle time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Site {
    pub operator: Option<String>,
    /// The user's own function, as `train.py(12): main`.
    pub code: Option<String>,
    pub ms: f64,
}

impl IdleCause {
    pub fn new(cause: Cause, ms: f64, step_ms: f64) -> Self {
        let share = ratio(ms, step_ms);
        Self { cause, ms, share, best_case_gain: best_case_gain(share), places: Vec::new() }
    }

    /// Less would be given as 0%.
    pub fn is_worth_listing(&self) -> bool {
        self.share >= 0.005
    }
}

impl Cause {
    /// As files spell it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Loader => "loader",
            Self::Synchronisation => "synchronisation",
            Self::BlockingCopy => "blocking_copy",
            Self::Launching => "launching",
            Self::HostCode => "host_code",
            Self::OtherRanks => "other_ranks",
            Self::Unexplained => "unexplained",
        }
    }

    pub fn label(self) -> Sentence {
        match self {
            Self::Loader => sentence!(cause_loader),
            Self::Synchronisation => sentence!(cause_synchronisation),
            Self::BlockingCopy => sentence!(cause_blocking_copy),
            Self::Launching => sentence!(cause_launching),
            Self::HostCode => sentence!(cause_host_code),
            Self::OtherRanks => sentence!(cause_other_ranks),
            Self::Unexplained => sentence!(cause_unexplained),
        }
    }
}

impl Site {
    pub fn label(&self) -> Sentence {
        match (&self.operator, &self.code) {
            (Some(operator), Some(code)) => sentence!(place_in_code, operator, code),
            (Some(name), None) | (None, Some(name)) => name.clone().into(),
            (None, None) => sentence!(place_between_operators),
        }
    }
}
