//! Any one of the charts, and what a front end can ask of it.

use super::bars::Bars;
use super::confusion::Confusion;
use super::flames::Flames;
use super::gesture::Gesture;
use super::lines::Lines;
use super::over_time::OverTime;
use super::sequence::Sequence;
use super::{key, steps, timeline};
use crate::app::{Action, App};
use crate::view::figure::{Figure, Point};
use crate::view::table::Table;

/// Narrower than this, labels no longer fit, so a figure is drawn at this width and shrunk.
const LEAST_WIDTH: f64 = 240.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Chart {
    /// The device's lane step by step, with loader wait over it.
    Steps,
    /// The same of a lesson's first run, on the same scale.
    Before,
    Timeline,
    Lines(Lines),
    Bars(Bars),
    Sequence(Sequence),
    Confusion(Confusion),
    OverTime(OverTime),
    Flames(Flames),
}

impl Chart {
    pub fn title(&self) -> String {
        match self {
            Self::Steps => t!(chart_steps),
            Self::Before => t!(chart_before),
            Self::Timeline => t!(chart_timeline),
            Self::Lines(lines) => lines.title.clone(),
            Self::Bars(bars) => bars.title.clone(),
            Self::Sequence(sequence) => t!(chart_sequence, device = sequence.device_name),
            Self::Confusion(_) => t!(chart_confusion),
            Self::OverTime(_) => t!(chart_over_time),
            Self::Flames(flames) => flames.title.clone(),
        }
    }

    /// How to work the chart by keyboard, if it takes gestures.
    pub fn keys(&self) -> Option<String> {
        match self {
            Self::Steps => Some(t!(chart_steps_keys)),
            Self::Timeline => Some(t!(chart_timeline_keys)),
            _ => None,
        }
    }
}

on_demand! {
    pub OtherFigure in Views: fn(&App, &Chart, f64, Option<Point>) -> Figure = App::other_figure;
}

impl App {
    /// A job that was watched or attached to has no single steps.
    pub fn main_chart(&self) -> Chart {
        let without_steps = self.trace().map(|open| open.run()).filter(|run| run.steps.is_empty());
        without_steps.and_then(|run| OverTime::of(&run.summary)).map_or(Chart::Steps, Chart::OverTime)
    }

    /// `pointer` is where the mouse is, if it is over the chart.
    pub fn figure(&self, chart: &Chart, width: f64, pointer: Option<Point>) -> Figure {
        let width = width.max(LEAST_WIDTH);
        let before = self.run_before().map(|(run, _)| run.charted());
        match (chart, self.charted().as_ref()) {
            (Chart::Steps, Some(run)) => steps::figure(run, before.as_ref(), width, pointer),
            (Chart::Before, run) => {
                before.map_or(Figure::new(width, 0.0), |before| steps::figure(&before, run, width, pointer))
            }
            (Chart::Steps, None) => key::figure(width, self.device_kind().name()),
            (Chart::Lines(lines), _) => lines.figure(width, pointer),
            (Chart::Bars(bars), _) => bars.figure(width),
            (Chart::Sequence(sequence), _) => sequence.figure(width),
            _ => OtherFigure::get().map_or(Figure::new(width, 0.0), |draw| draw(self, chart, width, pointer)),
        }
    }

    fn other_figure(&self, chart: &Chart, width: f64, pointer: Option<Point>) -> Figure {
        match (chart, self.charted().as_ref()) {
            (Chart::Timeline, Some(run)) => timeline::figure(run, width, pointer),
            (Chart::Confusion(matrix), _) => matrix.figure(width, pointer),
            (Chart::OverTime(parts), _) => parts.figure(width, pointer),
            (Chart::Flames(flames), _) => flames.figure(width, pointer),
            _ => Figure::new(width, 0.0),
        }
    }

    pub fn table(&self, chart: &Chart) -> Table {
        match chart {
            Chart::Steps => steps::table(self.charted().as_ref()),
            Chart::Before => steps::table(self.run_before().map(|(run, _)| run.charted()).as_ref()),
            Chart::Timeline => timeline::table(self.charted().as_ref()),
            Chart::Lines(lines) => lines.table(),
            Chart::Bars(bars) => bars.table(),
            Chart::Sequence(sequence) => sequence.table(),
            Chart::Confusion(matrix) => matrix.table(),
            Chart::OverTime(parts) => parts.table(),
            Chart::Flames(flames) => flames.table(),
        }
    }

    /// What a gesture means, on a chart of this width.
    pub fn gesture(&self, chart: &Chart, width: f64, gesture: Gesture) -> Option<Action> {
        let (run, width) = (&self.charted()?, width.max(LEAST_WIDTH));
        match chart {
            Chart::Steps => Some(Action::Focus(steps::gesture(run, width, gesture))),
            Chart::Timeline => Some(Action::Focus(timeline::gesture(run, width, gesture))),
            _ => None,
        }
    }
}
