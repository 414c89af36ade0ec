//! The tabs under the main chart. Each is a function from the dashboard to a list of cards.

mod compare;
mod data;
mod files;
mod lesson;
mod model;
mod overview;
mod pytorch;
mod step;
mod sweep;
mod timeline;

use super::{Card, Dashboard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tab {
    Overview,
    Timeline,
    Step,
    Model,
    Data,
    Sweep,
    Compare,
    PyTorch,
    Files,
}

impl Tab {
    pub const ALL: [Self; 9] = [
        Self::Overview,
        Self::Timeline,
        Self::Step,
        Self::Model,
        Self::Data,
        Self::Sweep,
        Self::Compare,
        Self::PyTorch,
        Self::Files,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Timeline => "Timeline",
            Self::Step => "How a step works",
            Self::Model => "Model",
            Self::Data => "Data",
            Self::Sweep => "Sweep",
            Self::Compare => "Compare",
            Self::PyTorch => "PyTorch",
            Self::Files => "Files",
        }
    }
}

impl Dashboard {
    /// The open tab's.
    pub fn cards(&self) -> Vec<Card> {
        match self.tab {
            Tab::Overview => overview::cards(self),
            Tab::Timeline => timeline::cards(self),
            Tab::Step => step::cards(self),
            Tab::Model => model::cards(self),
            Tab::Data => data::cards(self),
            Tab::Sweep => sweep::cards(self),
            Tab::Compare => compare::cards(self),
            Tab::PyTorch => pytorch::cards(self),
            Tab::Files => files::cards(self),
        }
    }
}
