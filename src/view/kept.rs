//! The runs that are kept for comparing, and the small file that carries them across reloads.

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::trend::Stretch;
use crate::config::Config;
use crate::error::Result;
use crate::profile::read_versioned;

const FORMAT: &str = "loaderlab-runs";
const VERSION: u32 = 1;
pub const MOST_RUNS: usize = 20;
const MOST_POINTS: usize = 32;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptRuns {
    format: String,
    version: u32,
    /// The oldest first.
    pub runs: Vec<KeptRun>,
}

/// The figures are the summary's, so they are about `config`: the settings that the run ended with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeptRun {
    pub number: u32,
    /// The report's name, if the run was opened from one.
    pub file: Option<String>,
    pub config: Config,
    pub device: String,
    pub data: String,
    pub images_per_s: f64,
    pub gpu_utilization: f64,
    pub cpu_cores_used: f64,
    pub test_accuracy: Option<f64>,
    /// The first trainer's course: step, images per second, utilization and loss.
    pub points: Vec<(f32, f32, f32, Option<f32>)>,
}

impl Default for KeptRuns {
    fn default() -> Self {
        Self { format: FORMAT.into(), version: VERSION, runs: Vec::new() }
    }
}

impl KeptRuns {
    pub fn from_json(json: &str) -> Result<Self> {
        let mut kept: Self = read_versioned(json.as_bytes(), FORMAT, VERSION)?;
        kept.drop_oldest();
        Ok(kept)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("kept runs have only string keys")
    }

    /// A run with no steps has nothing to compare, and is not kept.
    pub fn add(&mut self, run: &Run) {
        let (report, Some(summary)) = (run.report(), run.summary()) else { return };
        // JSON has no infinity, which a figure from an edited report could become.
        let small = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX);
        // One step's throughput swings with the workers' turns, so a point is the mean of several.
        let most_points = (run.trends[0].stretches().len() / 8).clamp(4, MOST_POINTS);
        let points =
            run.trends[0].thinned(most_points).into_iter().filter(Stretch::is_timed).map(|stretch| {
                let [step, speed, busy] =
                    [stretch.middle_step(), stretch.images_per_s(), stretch.share(stretch.busy_ms)];
                (small(step), small(speed), small(busy), stretch.mean_loss().map(small))
            });
        self.runs.push(KeptRun {
            number: self.runs.last().map_or(1, |last| last.number.wrapping_add(1)),
            file: run.file_name().map(String::from),
            config: report.latest_config(),
            device: report.device.name.clone(),
            data: report.data.name.clone(),
            images_per_s: summary.images_per_s,
            gpu_utilization: summary.gpu_utilization,
            cpu_cores_used: summary.cpu_cores_used,
            test_accuracy: summary.test_accuracy,
            points: points.collect(),
        });
        self.drop_oldest();
    }

    fn drop_oldest(&mut self) {
        self.runs.drain(..self.runs.len().saturating_sub(MOST_RUNS));
    }
}
