//! The open data set and what the network makes of it: counts and samples, the confusion matrix,
//! test images with their predictions, and a picture of the user's own.

use crate::app::{Action, Anchor, App, Run};
use crate::data::Overview;
use crate::text::sentences;
use crate::train::{Evaluation, Example};
use crate::view::charts::{Bar, Bars, Confusion};
use crate::view::figure::Ink;
use crate::view::{Block, Button, Card, Chart, Pick, Stat, Table, Thumbnail, format};

/// Up to this many classes get a card each.
const CLASS_CARDS: usize = 12;
const LISTED_CLASSES: usize = 1000;
const LISTED_FILES: usize = 200;
const LIKELIEST: usize = 5;

pub fn cards(app: &App) -> Vec<Card> {
    let data = app.data.overview();
    let not_open = || Card::new(t!(tab_data), 2, vec![Block::Note(t!(data_not_open))]);
    let mut cards = vec![data.map_or_else(not_open, summary), sources(app)];
    cards.extend(data.and_then(skipped));
    match app.run().map(|run| (run, &run.evaluation, &run.report().data)) {
        Some((run, Some(evaluation), data)) => cards.extend([
            confusion(evaluation, &data.name, &data.classes),
            classifier(run, 1),
            predictions(&evaluation.examples, &data.classes),
        ]),
        Some((run, None, _)) if run.checkpoint.is_some() => cards.push(classifier(run, 3)),
        _ => {}
    }
    cards.extend(data.into_iter().flat_map(classes));
    cards
}

fn count(number: usize) -> String {
    format::count(number as u64)
}

fn summary(data: &Overview) -> Card {
    let counts = [
        (t!(label_training_images), data.train),
        (t!(label_test_images), data.test),
        (t!(label_classes), data.classes.len()),
    ];
    let stats = counts.map(|(label, number)| Stat::new(label, count(number)));
    let mut blocks = vec![Block::Stats(stats.into()), Block::Text(data.storage())];
    blocks.extend((!data.decision.is_empty()).then(|| Block::Text(data.decision.clone())));
    blocks.extend((!data.notes.is_empty()).then(|| Block::List(data.notes.clone())));
    if data.name.starts_with("CIFAR-10") {
        let credit = t!(data_credit);
        blocks.push(Block::Note(credit));
    }
    blocks.extend(data.digest.map(|digest| Block::Note(t!(view_digest, digest = format!("{digest:016x}")))));
    Card::new(&data.name, 2, blocks)
}

fn sources(app: &App) -> Card {
    let mut buttons = vec![Button::pick(Pick::Folder)];
    if app.data.overview().is_none_or(|data| data.format != crate::data::Format::Sample) {
        buttons.push(Button::use_sample());
    }
    let download = match app.data.download_bytes {
        Some(bytes) => {
            buttons.push(Button::new(t!(button_clear_download), Action::ForgetDownload));
            t!(data_download_stored, size = format::bytes(bytes))
        }
        None => t!(data_download_offer),
    };
    Card::new(
        t!(card_other_data),
        1,
        vec![Block::Note(t!(data_drop_help)), Block::Note(download), Block::Buttons(buttons)],
    )
}

fn skipped(data: &Overview) -> Option<Card> {
    let files = data.skipped.len();
    let listed =
        data.skipped.iter().take(LISTED_FILES).map(|file| format!("{}: {}.", file.file, file.reason));
    let mut blocks = vec![Block::List(listed.collect())];
    if files > LISTED_FILES {
        blocks.push(Block::Note(t!(data_more_skipped, files = files - LISTED_FILES)));
    }
    (files > 0).then(|| Card::new(t!(card_skipped, files), 3, blocks))
}

fn classes(data: &Overview) -> Vec<Card> {
    let thumbnail =
        |pixels: &bytes::Bytes, caption: &str| Thumbnail { pixels: pixels.clone(), caption: caption.into() };
    if data.classes.len() <= CLASS_CARDS {
        let cards = data.classes.iter().map(|class| {
            let counts = t!(data_class_counts, train = class.train, test = class.test);
            let images = class.thumbnails.iter().map(|pixels| thumbnail(pixels, "")).collect();
            Card::new(&class.name, 1, vec![Block::Note(counts), Block::Images(images)])
        });
        return cards.collect();
    }
    let firsts =
        data.classes.iter().filter_map(|class| Some(thumbnail(class.thumbnails.first()?, &class.name)));
    let rows = data.classes.iter().take(LISTED_CLASSES);
    let rows = rows.map(|class| vec![class.name.clone(), count(class.train), count(class.test)]).collect();
    let mut counts = vec![Block::Table(Table {
        rows,
        ..Table::new(t!(card_images_by_class), vec![t!(column_class), t!(column_training), t!(column_test)])
    })];
    if data.classes.len() > LISTED_CLASSES {
        counts.push(Block::Note(t!(data_first_classes, classes = LISTED_CLASSES)));
    }
    vec![
        Card::new(t!(label_classes), 2, vec![Block::Images(firsts.collect())]),
        Card::new(t!(card_images_by_class), 1, counts),
    ]
}

fn confusion(evaluation: &Evaluation, data: &str, classes: &[String]) -> Card {
    let chart = Confusion::new(&evaluation.confusion, classes);
    let (accuracy, steps) =
        (format::fixed(100.0 * evaluation.accuracy.accuracy, 1), evaluation.accuracy.step);
    let mut note = vec![t!(confusion_note, data, steps, accuracy)];
    note.extend(
        (chart.classes.len() < classes.len()).then(|| t!(confusion_abridged, classes = chart.classes.len())),
    );
    Card::new(
        t!(chart_confusion),
        2,
        vec![Block::Note(sentences(&note)), Block::Chart(Chart::Confusion(chart))],
    )
}

fn predictions(examples: &[Example], classes: &[String]) -> Card {
    let name = |label: u32| classes.get(label as usize).map_or("?", String::as_str);
    let mut blocks = Vec::new();
    for (right, heading) in [(true, t!(data_right)), (false, t!(data_wrong))] {
        let examples = examples.iter().filter(|example| (example.predicted == example.label) == right);
        let images = examples.map(|example| {
            let below =
                if right { format::percent(example.probability.into()) } else { name(example.label).into() };
            Thumbnail {
                pixels: example.pixels.clone(),
                caption: format!("{}\n{below}", name(example.predicted)),
            }
        });
        let images: Vec<_> = images.collect();
        if !images.is_empty() {
            blocks.extend([Block::Note(heading), Block::Images(images)]);
        }
    }
    Card::new(t!(label_test_images), 3, blocks)
}

fn classifier(run: &Run, columns: usize) -> Card {
    let help = t!(data_picture_help);
    let mut blocks = vec![Block::Note(help), Block::Buttons(vec![Button::pick(Pick::Picture)])];
    if let Some(result) = &run.classified {
        let bars = result.classes.iter().take(LIKELIEST).map(|(name, probability)| {
            let value = f64::from(*probability);
            Bar { label: name.clone(), ink: Ink::Series(0), value, text: format::percent(value) }
        });
        let likeliest = result.classes.first().map_or("", |(name, _)| name);
        blocks.extend([
            Block::Images(vec![Thumbnail { pixels: result.pixels.clone(), caption: String::new() }]),
            Block::Text(t!(data_likeliest, name = result.name, class = likeliest)),
            Block::Chart(Chart::Bars(Bars { title: t!(chart_likeliest), full: 1.0, bars: bars.collect() })),
        ]);
    }
    Card::new(t!(card_own_picture), columns, blocks).anchored(Anchor::Picture)
}
