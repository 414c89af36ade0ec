//! Past runs in brief, for comparing, and the small file that carries them from one visit to the next.

use serde::{Deserialize, Serialize};

use super::run::Run;
use super::trend::Stretch;
use crate::config::Config;
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-runs";
const VERSION: u32 = 1;
pub const MOST_PAST_RUNS: usize = 20;
const MOST_POINTS: usize = 32;

#[derive(Default)]
pub struct History {
    /// The oldest first.
    runs: Vec<PastRun>,
    /// The numbers of those to compare, once the user has chosen.
    compared: Option<Vec<u32>>,
    storage: Storage,
    /// What was last forgotten, until that is undone.
    forgotten: Option<(Vec<PastRun>, Storage)>,
}

#[derive(Default)]
enum Storage {
    #[default]
    Working,
    Failing,
    /// It holds this text, which cannot be read, and so is not written over.
    Foreign(String),
}

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    runs: Vec<PastRun>,
}

/// The figures are the summary's, so they are about `config`: the settings that the run ended with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PastRun {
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

impl History {
    pub fn runs(&self) -> &[PastRun] {
        &self.runs
    }

    /// Those that the user ticked, or else the latest two.
    pub fn compared(&self) -> Vec<&PastRun> {
        match &self.compared {
            Some(numbers) => self.runs.iter().filter(|run| numbers.contains(&run.number)).collect(),
            None => self.runs[self.runs.len().saturating_sub(2)..].iter().collect(),
        }
    }

    /// Why the runs will not outlast this visit.
    pub fn storage_problem(&self) -> Option<String> {
        match self.storage {
            Storage::Working => None,
            Storage::Failing => Some(t!(history_storage_failing)),
            Storage::Foreign(_) => Some(t!(history_storage_foreign)),
        }
    }

    pub fn can_undo_forget(&self) -> bool {
        self.forgotten.is_some()
    }

    pub(super) fn compare(&mut self, number: u32, wanted: bool) {
        let others = self.compared().into_iter().map(|run| run.number).filter(|&other| other != number);
        self.compared = Some(others.chain(wanted.then_some(number)).collect());
    }

    pub(super) fn restore(&mut self, stored: &str) {
        match read_versioned::<File>(stored.as_bytes(), FORMAT, VERSION) {
            Ok(file) => (self.runs, self.storage) = (file.runs, Storage::Working),
            Err(_) => self.storage = Storage::Foreign(stored.into()),
        }
        self.drop_oldest();
    }

    pub(super) fn storing_failed(&mut self) {
        self.storage = Storage::Failing;
    }

    /// The text to store, unless storage is to be left alone.
    pub(super) fn begin_storing(&mut self) -> Option<String> {
        if matches!(self.storage, Storage::Foreign(_)) {
            return None;
        }
        self.storage = Storage::Working;
        let file = File { format: FORMAT.into(), version: VERSION, runs: self.runs.clone() };
        serde_json::to_string(&file).ok()
    }

    /// Returns the text to store.
    pub(super) fn forget(&mut self) -> String {
        let (runs, storage) = (std::mem::take(&mut self.runs), std::mem::take(&mut self.storage));
        // A second press must not replace what there is to undo with nothing.
        if !runs.is_empty() || matches!(storage, Storage::Foreign(_)) {
            self.forgotten = Some((runs, storage));
        }
        self.compared = None;
        self.begin_storing().unwrap_or_default()
    }

    /// Returns the text to store. Runs that have been added since stay.
    pub(super) fn undo_forget(&mut self) -> Option<String> {
        let (runs, storage) = self.forgotten.take()?;
        self.runs.splice(..0, runs);
        self.drop_oldest();
        self.storage = storage;
        if let Storage::Foreign(text) = &self.storage { Some(text.clone()) } else { self.begin_storing() }
    }

    /// Returns the run's number. One with no steps has nothing to compare, and gets none.
    pub(super) fn add(&mut self, run: &Run) -> Option<u32> {
        let (report, summary) = (run.report(), run.summary()?);
        let last = self.runs.last().or(self.forgotten.as_ref().and_then(|(runs, _)| runs.last()));
        let number = last.map_or(1, |last| last.number.wrapping_add(1));
        // JSON has no infinity, which a figure from an edited report could become.
        let small = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX);
        // One step's throughput swings with the workers' turns, so a point is the mean of several.
        let most_points = (run.index.trends[0].stretches().len() / 8).clamp(4, MOST_POINTS);
        let points =
            run.index.trends[0].thinned(most_points).into_iter().filter(Stretch::is_timed).map(|stretch| {
                let [step, speed, busy] =
                    [stretch.middle_step(), stretch.images_per_s(), stretch.share(stretch.busy_ms)];
                (small(step), small(speed), small(busy), stretch.mean_loss().map(small))
            });
        self.runs.push(PastRun {
            number,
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
        self.compared = None;
        Some(number)
    }

    fn drop_oldest(&mut self) {
        self.runs.drain(..self.runs.len().saturating_sub(MOST_PAST_RUNS));
    }
}
