//! The tabs under the main chart. Each is a function from the app to a list of cards.

mod benchmark;
mod challenge;
mod class;
mod compare;
mod data;
mod files;
mod job;
mod lesson;
mod model;
mod overview;
mod pytorch;
mod readings;
mod speedrun;
mod step;
mod sweep;
mod timeline;
mod wall_clock;

use super::blocks::Card;
use crate::app::{App, Mode, Tab};

on_demand! {
    pub(super) AnyCards in Views: fn(&App) -> Vec<Card> = App::any_cards;
    pub(super) OtherLeadingCards in Views: fn(&App) -> Vec<Card> =
        |app| if app.mode() == Mode::Diagnose { job::leading_cards(&app.traces) } else { challenge::cards(app) };
}

impl Tab {
    pub const ALL: [Self; 10] = [
        Self::Overview,
        Self::Timeline,
        Self::Step,
        Self::Model,
        Self::Data,
        Self::Sweep,
        Self::Compare,
        Self::PyTorch,
        Self::Files,
        Self::Class,
    ];

    pub fn title(self) -> String {
        match self {
            Self::Overview => t!(tab_overview),
            Self::Timeline => t!(tab_timeline),
            Self::Step => t!(tab_step),
            Self::Model => t!(tab_model),
            Self::Data => t!(tab_data),
            Self::Sweep => t!(tab_sweep),
            Self::Compare => t!(tab_compare),
            Self::PyTorch => t!(tab_pytorch),
            Self::Files => t!(tab_files),
            Self::Class => t!(tab_class),
        }
    }
}

impl App {
    /// A job has all its cards on one page.
    pub fn has_tabs(&self) -> bool {
        self.mode() != Mode::Diagnose
    }

    pub fn tabs(&self) -> Vec<Tab> {
        let has_class =
            self.mode() == Mode::Lessons || self.marking.marks.is_some() || self.tab() == Tab::Class;
        Tab::ALL
            .into_iter()
            .filter(|&tab| self.has_tabs() && self.can_show(tab) && (tab != Tab::Class || has_class))
            .collect()
    }

    /// Those above the chart.
    pub fn leading_cards(&self) -> Vec<Card> {
        if self.mode() == Mode::Diagnose || self.course.is_challenge() {
            OtherLeadingCards::get().map(|cards| cards(self)).unwrap_or_default()
        } else {
            self.lesson_cards()
        }
    }

    /// Those that say something of the open job or run, for a file that stands alone.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn telling_cards(&self) -> Vec<Card> {
        match &self.traces.open {
            Some(open) => job::diagnosis_cards(self, open),
            None if self.tab() == Tab::Sweep => sweep::result_cards(self),
            None => overview::cards(self),
        }
    }

    /// Whether what is on show takes the chunk of other views. Until that has come, its cards are left out.
    pub fn shows_other_views(&self) -> bool {
        !self.has_tabs() || !matches!(self.tab(), Tab::Overview | Tab::Step) || self.course.is_challenge()
    }

    /// The open tab's.
    pub fn cards(&self) -> Vec<Card> {
        match self.tab() {
            Tab::Overview if self.has_tabs() => overview::cards(self),
            Tab::Step if self.has_tabs() => step::cards(self),
            _ => AnyCards::get().map(|cards| cards(self)).unwrap_or_default(),
        }
    }

    fn any_cards(&self) -> Vec<Card> {
        match self.tab() {
            _ if !self.has_tabs() => job::cards(self),
            Tab::Overview => overview::cards(self),
            Tab::Timeline => timeline::cards(self),
            Tab::Step => step::cards(self),
            Tab::Model => model::cards(self),
            Tab::Data => data::cards(self),
            Tab::Sweep => sweep::cards(self),
            Tab::Compare => compare::cards(self),
            Tab::PyTorch => pytorch::cards(self),
            Tab::Files => files::cards(self),
            Tab::Class => class::cards(self),
        }
    }
}
