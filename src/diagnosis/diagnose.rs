//! The whole line, from a recording to its findings.

use super::facts::Facts;
use super::figures::Figures;
use super::findings::{Change, Finding, find};
use super::predict::{Costs, Predictions};
use super::recording::Recording;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub facts: Facts,
    pub figures: Figures,
    /// `None` unless the loader and the cores are known.
    pub predictions: Option<Predictions>,
    pub findings: Vec<Finding>,
}

impl Diagnosis {
    /// `None` until there is a step. The time that this takes does not grow with the recording.
    pub fn of(recording: &Recording) -> Option<Self> {
        let (facts, figures) = (recording.facts, Figures::of(recording)?);
        let costs = Costs::measured(recording);
        let predictions = costs.as_ref().map(Costs::predictions);
        let findings = find(&facts, &figures, costs.as_ref().zip(predictions.as_ref()));
        Some(Self { facts, figures, predictions, findings })
    }

    /// The one change to offer: a predicted gain, else a cure for overhead, else a saving.
    pub fn suggestion(&self) -> Option<Change> {
        let ranked = self.findings.iter().filter_map(|finding| match *finding {
            Finding::Remedy { change, .. } => Some((0, change)),
            Finding::LaunchOverhead { change, .. } => Some((1, change?)),
            Finding::SpareWorkers(enough) => Some((2, Change::FewerWorkers(enough))),
            Finding::SlowLoading { .. } | Finding::MoreWorkersWillNotHelp(_) => None,
        });
        ranked.min_by_key(|&(rank, _)| rank).map(|(_, change)| change)
    }
}
