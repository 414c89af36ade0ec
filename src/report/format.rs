//! The report: a run's one record, as it is drawn, exported, saved and opened again.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::notices::Notice;
use super::setup::{DataInfo, Machine, Setup, facts};
use crate::config::Config;
use crate::device::{DeviceInfo, Footprint, KernelProfile};
use crate::diagnosis::{Facts, Step, Summary, ratio};
use crate::error::{Error, Result};
use crate::messages::Translation;
use crate::versioned::{check_header, read_versioned};

const VERSION: u32 = 1;

/// Everything that was measured in one run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    format: String,
    version: u32,
    /// As the run began, with every `auto` resolved.
    pub(crate) config: Config,
    pub(crate) device: DeviceInfo,
    pub(crate) machine: Machine,
    pub(crate) data: DataInfo,
    /// One trainer's, with the latest settings.
    pub(crate) footprint: Footprint,
    /// What a reader must know to trust the figures: simulated costs, a software adapter and so on.
    pub(crate) notices: Vec<Notice>,
    pub(crate) changes: Vec<Change>,
    pub(crate) evaluations: Vec<Accuracy>,
    /// `None` while the run goes on.
    pub(crate) ending: Option<Ending>,
    /// `None` until a step has been recorded.
    pub(crate) summary: Option<Summary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) translation: Option<Translation>,
    pub(crate) kernel_profile: Option<KernelProfile>,
    /// How many of the oldest steps are no longer in `steps`. The summary still counts them.
    pub(crate) omitted_steps: u64,
    pub(crate) steps: VecDeque<Step>,
}

/// Settings that were changed during the run, from `step` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub step: u64,
    pub settings: BTreeMap<String, serde_json::Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accuracy {
    pub trainer: usize,
    /// The steps run before this evaluation.
    pub step: u64,
    pub accuracy: f64,
    /// The time that this run had trained for, without its evaluations. Older reports do not say.
    #[serde(default)]
    pub trained_ms: Option<f64>,
    /// The time that its evaluations had taken, this one included.
    #[serde(default)]
    pub evaluating_ms: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Finished,
    Stopped,
    Failed(Error),
}

impl Report {
    pub(crate) const FORMAT: &str = "loaderlab-report";

    pub(super) fn begin(setup: &Setup) -> Self {
        Self {
            format: Self::FORMAT.into(),
            version: VERSION,
            config: setup.config.clone(),
            device: setup.device.clone(),
            machine: setup.machine,
            data: setup.data.clone(),
            footprint: setup.workload.footprint,
            notices: Vec::new(),
            changes: Vec::new(),
            evaluations: Vec::new(),
            ending: None,
            summary: None,
            translation: None,
            kernel_profile: None,
            omitted_steps: 0,
            steps: VecDeque::new(),
        }
    }

    /// The run's figures, or `None` if it ended before its first step.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    /// The report in its file format, with the steps and not only their summary.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a report has only string keys")
    }

    /// The same with at most `most` of the latest steps.
    pub(crate) fn abridged(&self, most: usize) -> Self {
        let older = self.steps.len().saturating_sub(most);
        Self {
            format: self.format.clone(),
            config: self.config.clone(),
            device: self.device.clone(),
            data: self.data.clone(),
            notices: self.notices.clone(),
            changes: self.changes.clone(),
            evaluations: self.evaluations.clone(),
            ending: self.ending.clone(),
            summary: self.summary.clone(),
            translation: self.translation.clone(),
            kernel_profile: self.kernel_profile.clone(),
            omitted_steps: self.omitted_steps.saturating_add(older as u64),
            steps: self.steps.range(older..).cloned().collect(),
            ..*self
        }
    }

    /// Opens a report that this or an earlier release wrote.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        let mut report: Self = read_versioned(json, Self::FORMAT, VERSION)?;
        report.take_in()?;
        Ok(report)
    }

    /// For a report that has been read from a file. It may be old, or have been edited, so nothing that sizes a lane
    /// or a loop is taken on trust.
    pub(crate) fn take_in(&mut self) -> Result<()> {
        if let Some(summary) = &mut self.summary {
            summary.migrate(self.translation.as_ref());
        }
        if let Some(translation) = &self.translation {
            for notice in &mut self.notices {
                translation.restore(&mut notice.sentence);
            }
        }
        check_header(Some(&self.format), Some(self.version), Self::FORMAT, VERSION)?;
        let damaged = |cause| Error::file(t!(report_damaged, cause));
        self.config.check().map_err(damaged)?;
        self.try_latest_config().map_err(damaged)?;
        let stray = |step: &&Step| step.trainer >= self.config.trainers || step.worker >= Some(64);
        match self.steps.iter().find(stray) {
            Some(step) => Err(Error::file(t!(report_stray_step, step = step.step))),
            None => Ok(()),
        }
    }

    /// Those that the summary was made with.
    pub(crate) fn facts(&self) -> Facts {
        facts(&self.latest_config(), &self.device, self.machine, &self.data, self.footprint)
    }

    /// At the latest evaluation; with several trainers, their mean.
    pub(crate) fn test_accuracy(&self) -> Option<f64> {
        let latest = |trainer| self.evaluations.iter().rfind(|evaluation| evaluation.trainer == trainer);
        let accuracies: Vec<_> = (0..self.config.trainers).filter_map(latest).map(|at| at.accuracy).collect();
        (!accuracies.is_empty()).then(|| accuracies.iter().sum::<f64>() / accuracies.len() as f64)
    }

    /// Of the first trainer's wall clock, up to its latest evaluation.
    pub(crate) fn evaluation_share(&self) -> Option<f64> {
        let latest = self.evaluations.iter().rfind(|evaluation| evaluation.trainer == 0)?;
        Some(ratio(latest.evaluating_ms?, latest.evaluating_ms? + latest.trained_ms?))
    }

    /// The settings after the last change, which are the ones that the summary is about.
    pub(crate) fn latest_config(&self) -> Config {
        self.try_latest_config().unwrap_or_else(|_| self.config.clone())
    }

    fn try_latest_config(&self) -> Result<Config> {
        let mut config = self.config.clone();
        for (name, value) in self.changes.iter().flat_map(|change| &change.settings) {
            config.set(name, &setting_text(value))?;
        }
        Ok(config)
    }
}

impl Change {
    pub(super) fn between(step: u64, before: &Config, after: &Config) -> Self {
        let values = serde_json::to_value(after).expect("a config has only string keys");
        let changed =
            before.differences(after).map(|setting| (setting.name.into(), values[setting.name].clone()));
        let mut settings = BTreeMap::new();
        settings.extend(changed);
        Self { step, settings }
    }

    /// Such as `num_workers=4 prefetch_factor=1`.
    pub fn label(&self) -> String {
        let pairs = self.settings.iter().map(|(name, value)| format!("{name}={}", setting_text(value)));
        pairs.collect::<Vec<_>>().join(" ")
    }
}

fn setting_text(value: &serde_json::Value) -> String {
    match value {
        serde_json::Value::Null => "None".into(),
        serde_json::Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
