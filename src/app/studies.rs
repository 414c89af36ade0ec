//! The sweep's form, and the latest study as its runs come in.

use super::form::Form;
use crate::config::{Config, Kind, Setting};
use crate::error::Result;
use crate::report::Report;
use crate::study::{Axis, Plan, Role, Study};

/// Stands for no second setting.
pub const NOTHING: &str = "–";
/// Past this many steps in all, a study's later runs have only their summaries.
const MOST_STEPS: usize = 100_000;

pub struct Studies {
    /// Each setting's name, and its values as typed.
    pub(super) axes: [(String, String); 2],
    /// For tune, as typed.
    most_workers: String,
    /// It stays until another study has a run to show.
    latest: Option<Results>,
    /// Counts the changes to that.
    pub(super) revision: u32,
}

struct Results {
    study: Study,
    /// The name of the file that it was opened from.
    file: Option<String>,
    /// Which of this visit's data sets it ran on.
    data_generation: Option<u32>,
}

impl Default for Studies {
    fn default() -> Self {
        Self {
            axes: ["num_workers", NOTHING].map(|name| (name.into(), usual_values(name))),
            most_workers: String::new(),
            latest: None,
            revision: 0,
        }
    }
}

impl Studies {
    pub fn axes(&self) -> &[(String, String)] {
        &self.axes
    }

    pub fn study(&self) -> Option<&Study> {
        self.latest.as_ref().map(|results| &results.study)
    }

    pub fn file_name(&self) -> Option<&str> {
        self.latest.as_ref()?.file.as_deref()
    }

    /// The settings that have changed since tune measured its answer, which is stale if there are any.
    pub fn changed_since_tune(&self, config: &Config, data_generation: u32) -> Vec<&'static str> {
        let Some(Results { study: Study { best: Some(best), .. }, data_generation: then, .. }) = &self.latest
        else {
            return Vec::new();
        };
        let tuned =
            Config { num_workers: best.num_workers, prefetch_factor: best.prefetch_factor, ..config.clone() };
        let mut changed: Vec<_> = best.differences(&tuned).map(|setting| setting.name).collect();
        if then.is_some_and(|then| then != data_generation) && !changed.contains(&"data") {
            changed.push("data");
        }
        changed
    }

    pub(super) fn vary(&mut self, axis: usize, name: String) {
        self.axes[axis] = (name.clone(), usual_values(&name));
    }

    pub(super) fn set_values(&mut self, axis: usize, values: String) {
        self.axes[axis].1 = values;
    }

    pub(super) fn plan(&self, form: &Form) -> Result<Plan> {
        let axes = self.axes.iter().filter(|(name, _)| name != NOTHING);
        let axes: Vec<_> = axes.map(|(name, values)| Axis::new(name, values)).collect::<Result<_>>()?;
        Plan::sweep(form.config(), |name| form.was_given(name), &axes)
    }

    pub fn most_workers(&self) -> &str {
        &self.most_workers
    }

    pub(super) fn set_most_workers(&mut self, text: String) {
        self.most_workers = text;
    }

    pub(super) fn tune_plan(&self, form: &Form) -> Result<Plan> {
        Plan::tune(form.config(), |name| form.was_given(name), Some(&self.most_workers))
    }

    pub(super) fn open(&mut self, file: Option<String>, study: Study, data_generation: Option<u32>) {
        self.latest = Some(Results { study, file, data_generation });
        self.revision += 1;
    }

    pub(super) fn begin(&mut self, data_generation: u32) {
        self.open(None, Study::default(), Some(data_generation));
    }

    pub(super) fn data_generation(&self) -> Option<u32> {
        self.latest.as_ref()?.data_generation
    }

    pub(super) fn add(&mut self, report: &Report, role: Role) {
        self.revision += 1;
        if let Some(Results { study, .. }) = &mut self.latest {
            let is_full = study.runs.iter().map(|run| run.steps.len()).sum::<usize>() > MOST_STEPS;
            study.add(report.abridged(if is_full { 0 } else { usize::MAX }), role);
        }
    }

    pub(super) fn set_best(&mut self, best: Config) {
        self.revision += 1;
        if let Some(results) = &mut self.latest {
            results.study.best = Some(best);
        }
    }
}

fn usual_values(name: &str) -> String {
    match (name, Setting::named(name).map(|setting| setting.kind)) {
        ("num_workers", _) => "0,1,2,4,8".into(),
        ("batch_size", _) => "16,64,256".into(),
        (_, Ok(Kind::Flag)) => "false,true".into(),
        (_, Ok(Kind::Word(words))) => words.join(","),
        (_, Ok(Kind::Whole(1, ..=64))) => "1,2,4".into(),
        (_, Ok(Kind::Number(..))) if name.ends_with("_ms") => "0,1,2".into(),
        _ => String::new(),
    }
}
