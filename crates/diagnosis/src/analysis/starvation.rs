//! What a starved device mostly waits for, as the recent steps show it.

use serde::{Deserialize, Serialize};

use super::costs::median;
use super::recording::Recording;
use super::span::Stage;
use super::step::Step;

/// A batch that takes this many times the usual to load is a slow one.
const SLOW: f64 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StarvedBy {
    Reading,
    Computing,
    SlowBatches,
    StartingWorkers,
}

impl StarvedBy {
    const ALL: [Self; 4] = [Self::Reading, Self::Computing, Self::SlowBatches, Self::StartingWorkers];

    pub fn of(recording: &Recording) -> Option<Self> {
        let steps = recording.recent_after_warmup();
        let usual_ms = median(steps.iter().map(|step| loading_ms(step)));
        let mut starved_ms = [0.0; Self::ALL.len()];
        for step in steps.iter().filter(|step| !step.load.spans.is_empty()) {
            starved_ms[Self::of_step(step, usual_ms) as usize] += step.gpu_starved_ms;
        }
        let kinds = Self::ALL.into_iter().zip(starved_ms).filter(|&(_, ms)| ms > 0.0);
        kinds.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(kind, _)| kind)
    }

    fn of_step(step: &Step, usual_ms: f64) -> Self {
        if step.load.ms(|stage| stage == Stage::Starting) > loading_ms(step) {
            Self::StartingWorkers
        } else if usual_ms > 0.0 && loading_ms(step) > SLOW * usual_ms {
            Self::SlowBatches
        } else if step.load.ms(Stage::waits) > step.load.ms(Stage::computes) {
            Self::Reading
        } else {
            Self::Computing
        }
    }
}

fn loading_ms(step: &Step) -> f64 {
    step.load.ms(|stage| stage != Stage::Starting)
}
