//! What `recipe=speedrun` adds to the overview: how long it will take, and accuracy against time.

use crate::app::{Action, App, Run};
use crate::config::Recipe;
use crate::data::Source;
use crate::text::estimate;
use crate::view::charts::{Lines, Series, Stroke};
use crate::view::figure::Ink;
use crate::view::{Block, Button, Card, Chart};

/// Percent.
const TARGET: f64 = 94.0;

pub fn cards(app: &App) -> Vec<Card> {
    let is_next = app.form.config().recipe == Recipe::Speedrun && app.course.attempt().is_none();
    let before = (is_next && !app.queue.is_training()).then(|| before_it_starts(app));
    let run = app.run().filter(|run| run.report().config.recipe == Recipe::Speedrun);
    before.into_iter().chain(run.map(accuracy_against_time)).collect()
}

fn before_it_starts(app: &App) -> Card {
    let mut blocks = vec![Block::Text(t!(speedrun_about))];
    let mut buttons =
        vec![Button::new(t!(button_estimate), Action::Estimate).enabled(app.queue.current().is_none())];
    if *app.data.source() == Source::Sample {
        blocks.push(Block::Note(t!(speedrun_on_sample)));
        buttons.push(Button::new(t!(button_speedrun_data), Action::OpenData(Source::Cifar10)));
    }
    blocks.push(Block::Buttons(buttons));
    blocks.extend(app.estimated_seconds().map(|seconds| Block::Text(estimate(seconds))));
    Card::new(t!(card_speedrun), 3, blocks)
}

fn accuracy_against_time(run: &Run) -> Card {
    let tests = run.report().evaluations.iter().filter(|test| test.trainer == run.focus.trainer);
    let points =
        Vec::from_iter(tests.filter_map(|test| Some([test.trained_ms? / 1e3, 100.0 * test.accuracy])));
    let Some(&[seconds, _]) = points.last() else {
        return Card::new(t!(chart_accuracy), 3, vec![Block::Note(t!(speedrun_no_accuracy_yet))]);
    };
    let target = vec![[0.0, TARGET], [seconds, TARGET]];
    let chart = Lines {
        title: t!(chart_accuracy),
        x_title: t!(axis_training_seconds),
        y_title: "%".into(),
        y_top: 100.0,
        series: vec![
            Series { label: t!(label_test_accuracy), ink: Ink::Series(1), stroke: Stroke::Dotted, points },
            Series { label: t!(line_recipe_target), ink: Ink::Muted, stroke: Stroke::Dashed, points: target },
        ],
        ..Lines::default()
    };
    Card::new(t!(chart_accuracy), 3, vec![Block::Chart(Chart::Lines(chart))])
}
