//! Where a recorded loop's time went, part by part and line by line, as its sampled stacks tell.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::finding::Place;
use crate::messages::Sentence;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Input,
    /// Forward, backward and the optimizer.
    Model,
    Validation,
    Checkpoint,
    /// All else that the loop does.
    Host,
}

/// A number for each part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parts {
    pub input: f64,
    pub model: f64,
    pub validation: f64,
    pub checkpoint: f64,
    pub host: f64,
}

/// What is shown and saved of the stacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct WallClock {
    pub seconds: f64,
    /// The shares of each of some equal stretches of that time.
    pub over_time: Vec<Parts>,
    /// The largest first.
    pub lines: Vec<CostlyLine>,
    pub loop_flames: Vec<Flame>,
    /// Of the workers and threads that load, while they are busy.
    pub worker_flames: Vec<Flame>,
    /// These two are of a job that was watched or attached to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub readings: Vec<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changed_at_s: Option<f64>,
}

/// Means over the time since the reading before. `None` is unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub until_s: f64,
    pub steps_per_s: Option<f64>,
    pub samples_per_s: Option<f64>,
    pub cores: Option<f64>,
    pub memory_bytes: Option<f64>,
    pub worker_bytes: Option<f64>,
    /// The share of the time in which this rank cannot have been waiting for another.
    pub own_share: f64,
    pub gpu_utilization: Option<f64>,
    pub gpu_throttled_share: Option<f64>,
    pub gpu_memory_bytes: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostlyLine {
    pub part: Part,
    /// What the loop lost by it, of the whole wall clock.
    pub share: f64,
    pub place: Option<Place>,
    pub location: Sentence,
}

/// One box of a flame graph. In a list, each is followed by those that it calls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flame {
    pub depth: usize,
    pub name: String,
    pub is_own: bool,
    pub ms: f64,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Input, Self::Model, Self::Validation, Self::Checkpoint, Self::Host];

    pub fn is_in_a_step(self) -> bool {
        !matches!(self, Self::Validation | Self::Checkpoint)
    }

    pub fn label(self) -> Sentence {
        match self {
            Self::Input => sentence!(part_input),
            Self::Model => sentence!(part_model),
            Self::Validation => sentence!(part_validation),
            Self::Checkpoint => sentence!(part_checkpoint),
            Self::Host => sentence!(part_host),
        }
    }
}

impl Parts {
    pub fn get(mut self, part: Part) -> f64 {
        *self.get_mut(part)
    }

    pub fn get_mut(&mut self, part: Part) -> &mut f64 {
        match part {
            Part::Input => &mut self.input,
            Part::Model => &mut self.model,
            Part::Validation => &mut self.validation,
            Part::Checkpoint => &mut self.checkpoint,
            Part::Host => &mut self.host,
        }
    }

    pub fn total(self) -> f64 {
        Part::ALL.into_iter().map(|part| self.get(part)).sum()
    }

    pub fn in_steps(self) -> f64 {
        self.input + self.model + self.host
    }

    pub fn shares(mut self) -> Self {
        let total = self.total();
        for part in Part::ALL {
            *self.get_mut(part) = crate::ratio(self.get(part), total);
        }
        self
    }
}

impl WallClock {
    /// A line for each stack with its microseconds, which speedscope and flamegraph.pl open.
    pub fn folded_stacks(&self) -> String {
        let mut text = String::new();
        for (root, flames) in [("loop", &self.loop_flames), ("workers", &self.worker_flames)] {
            let mut path = vec![root.to_owned()];
            for (index, flame) in flames.iter().enumerate() {
                path.truncate(flame.depth.saturating_add(1));
                path.push(flame.name.replace(|it: char| it == ';' || it.is_control(), " "));
                let below = flames[index + 1..].iter().take_while(|it| it.depth > flame.depth);
                let called_ms: f64 = below.filter(|it| it.depth - 1 == flame.depth).map(|it| it.ms).sum();
                let own_us = (1e3 * (flame.ms - called_ms)).round();
                if own_us > 0.0 {
                    _ = writeln!(text, "{} {own_us}", path.join(";"));
                }
            }
        }
        text
    }
}
