//! The whole line, from a recording to its findings.

use super::costs::Costs;
use super::doubt::Doubt;
use super::facts::Facts;
use super::figures::{Figures, Verdict};
use super::findings::{Change, Finding, find};
use super::predict::{Predictions, Predictor};
use super::recording::Recording;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub facts: Facts,
    pub figures: Figures,
    /// `None` if the loader or the cores are unknown, or there is a doubt that rules them out.
    pub predictions: Option<Predictions>,
    pub findings: Vec<Finding>,
}

impl Diagnosis {
    /// `None` until there is a step. The time that this takes does not grow with the recording.
    pub fn of(recording: &Recording) -> Option<Self> {
        Some(Self::with_predictor(recording)?.0)
    }

    /// Also gives what made the predictions, to ask it about other settings.
    pub fn with_predictor(recording: &Recording) -> Option<(Self, Option<Predictor>)> {
        let (facts, mut figures) = (recording.facts, Figures::of(recording)?);
        let costs = Costs::measured(recording);
        let doubt = costs.as_ref().and_then(|costs| Doubt::of(recording, &figures, costs));
        if matches!(doubt, Some(Doubt::TooShort { .. })) {
            figures.verdict = Verdict::Unknown;
        }
        let trusted = costs.filter(|_| !doubt.is_some_and(Doubt::rules_out_predictions));
        let predictor = trusted.map(|costs| Predictor::new(costs, figures.images_per_s));
        let predictions = predictor.as_ref().map(|it| it.predictions(&it.loader()));
        let findings = find(&facts, &figures, doubt, predictor.as_ref().zip(predictions.as_ref()));
        Some((Self { facts, figures, predictions, findings }, predictor))
    }

    /// For a run that is too short to tell, the steps that would do and about how long they would take.
    pub fn needed_length(&self) -> Option<(usize, f64)> {
        let Finding::Doubt(Doubt::TooShort { steps, ms }) = *self.findings.first()? else { return None };
        Some((steps, ms))
    }

    /// The one change to offer: a longer run, else a predicted gain, else a cure for overhead, else a saving.
    pub fn suggestion(&self) -> Option<Change> {
        let ranked = self.findings.iter().filter_map(|finding| match *finding {
            Finding::Doubt(Doubt::TooShort { steps, .. }) => Some((0, Change::Steps(steps))),
            Finding::Remedy(remedy) => Some((1, remedy.change)),
            Finding::LaunchOverhead { change, .. } => Some((2, change?)),
            Finding::SpareWorkers(remedy) => Some((3, remedy.change)),
            Finding::Doubt(_) | Finding::SlowLoading { .. } | Finding::MoreWorkersWillNotHelp(_) => None,
        });
        ranked.min_by_key(|&(rank, _)| rank).map(|(_, change)| change)
    }
}
