//! The open data set and what the network makes of it: counts and samples, the confusion matrix,
//! test images with their predictions, and a picture of the user's own.

use crate::data::{Overview, Source};
use crate::train::{Evaluation, Example};
use crate::view::charts::{Bar, Bars, Confusion};
use crate::view::dashboard::DataState;
use crate::view::figure::Ink;
use crate::view::{
    Action, Block, Button, Card, Chart, Dashboard, DataAction, Pick, Stat, Table, Thumbnail, format,
};

/// Up to this many classes get a card each.
const CLASS_CARDS: usize = 12;
const LISTED_CLASSES: usize = 1000;
const LISTED_FILES: usize = 200;
const LIKELIEST: usize = 5;

pub fn cards(dashboard: &Dashboard) -> Vec<Card> {
    let not_open = || Card::new("Data", 2, vec![Block::Note("The data is opened when a run starts.".into())]);
    let mut cards = vec![dashboard.data.as_ref().map_or_else(not_open, summary), sources(dashboard)];
    cards.extend(dashboard.data.as_ref().and_then(skipped));
    let evaluated =
        dashboard.run.as_ref().and_then(|run| Some((run.evaluation.as_ref()?, &run.report().data)));
    match evaluated {
        Some((evaluation, data)) => cards.extend([
            confusion(evaluation, &data.name, &data.classes),
            classifier(dashboard, 1),
            predictions(&evaluation.examples, &data.classes),
        ]),
        None if dashboard.checkpoint_step().is_some() => cards.push(classifier(dashboard, 3)),
        None => {}
    }
    cards.extend(dashboard.data.iter().flat_map(classes));
    cards
}

fn count(number: usize) -> String {
    format::count(number as u64)
}

fn summary(data: &Overview) -> Card {
    let counts =
        [("Training images", data.train), ("Test images", data.test), ("Classes", data.classes.len())];
    let stats = counts.map(|(label, number)| Stat::new(label, count(number)));
    let mut blocks = vec![Block::Stats(stats.into()), Block::Text(data.storage())];
    blocks.extend((!data.notes.is_empty()).then(|| Block::List(data.notes.clone())));
    if data.name.starts_with("CIFAR-10") {
        let credit = "From Alex Krizhevsky, “Learning Multiple Layers of Features from Tiny Images”, 2009.";
        blocks.push(Block::Note(credit.into()));
    }
    blocks
        .extend(data.digest.map(|digest| Block::Note(format!("Digest of pixels and labels: {digest:016x}"))));
    Card::new(&data.name, 2, blocks)
}

fn sources(dashboard: &Dashboard) -> Card {
    let help = "Drop files or a folder anywhere: CIFAR batches, parquet, or PNG and JPEG images in a folder for \
                each class, loose or in a zip or tar. Nothing is uploaded.";
    let mut buttons = vec![Button::pick(Pick::Folder)];
    if dashboard.data.as_ref().is_none_or(|data| data.format != crate::data::Format::Sample) {
        buttons.push(Button::new("Use the sample", Action::OpenData(Source::Sample)));
    }
    let download = match dashboard.data_state.download_bytes {
        Some(bytes) => {
            buttons.push(Button::new("Clear download", DataAction::ForgetDownload.into()));
            format!("The full CIFAR-10 is kept here, and takes {}.", format::bytes(bytes))
        }
        None => "The full CIFAR-10 is 144 MB, from this site's copy or else from Hugging Face.".into(),
    };
    Card::new("Other data", 1, vec![Block::Note(help.into()), Block::Note(download), Block::Buttons(buttons)])
}

fn skipped(data: &Overview) -> Option<Card> {
    let files = data.skipped.len();
    let listed =
        data.skipped.iter().take(LISTED_FILES).map(|file| format!("{}: {}.", file.file, file.reason));
    let mut blocks = vec![Block::List(listed.collect())];
    if files > LISTED_FILES {
        blocks.push(Block::Note(format!(
            "And {} more. `loaderlab data` lists them all.",
            count(files - LISTED_FILES)
        )));
    }
    let title = format!("{} {} skipped", count(files), if files == 1 { "file" } else { "files" });
    (files > 0).then(|| Card::new(title, 3, blocks))
}

fn classes(data: &Overview) -> Vec<Card> {
    let thumbnail =
        |pixels: &bytes::Bytes, caption: &str| Thumbnail { pixels: pixels.clone(), caption: caption.into() };
    if data.classes.len() <= CLASS_CARDS {
        let cards = data.classes.iter().map(|class| {
            let counts = format!("{} training, {} test", count(class.train), count(class.test));
            let images = class.thumbnails.iter().map(|pixels| thumbnail(pixels, "")).collect();
            Card::new(&class.name, 1, vec![Block::Note(counts), Block::Images(images)])
        });
        return cards.collect();
    }
    let firsts =
        data.classes.iter().filter_map(|class| Some(thumbnail(class.thumbnails.first()?, &class.name)));
    let rows = data.classes.iter().take(LISTED_CLASSES);
    let rows = rows.map(|class| vec![class.name.clone(), count(class.train), count(class.test)]).collect();
    let mut counts =
        vec![Block::Table(Table { rows, ..Table::new("Images by class", &["Class", "Training", "Test"]) })];
    if data.classes.len() > LISTED_CLASSES {
        counts.push(Block::Note(format!("These are the first {}.", count(LISTED_CLASSES))));
    }
    vec![
        Card::new("Classes", 2, vec![Block::Images(firsts.collect())]),
        Card::new("Images by class", 1, counts),
    ]
}

fn confusion(evaluation: &Evaluation, data: &str, classes: &[String]) -> Card {
    let chart = Confusion::new(&evaluation.confusion, classes);
    let (accuracy, steps) = (100.0 * evaluation.accuracy.accuracy, format::count(evaluation.accuracy.step));
    let mut note = format!(
        "{data}, after {steps} steps: {accuracy:.1}% right. Rows are true classes, columns predictions."
    );
    if chart.classes.len() < classes.len() {
        note += &format!(" These are the {} classes that are most often mixed up.", chart.classes.len());
    }
    Card::new("Confusion matrix", 2, vec![Block::Note(note), Block::Chart(Chart::Confusion(chart))])
}

fn predictions(examples: &[Example], classes: &[String]) -> Card {
    let name = |label: u32| classes.get(label as usize).map_or("?", String::as_str);
    let mut blocks = Vec::new();
    for (right, heading) in
        [(true, "Right, and how sure the network was"), (false, "Wrong: the prediction, then the truth")]
    {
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
            blocks.extend([Block::Note(heading.into()), Block::Images(images)]);
        }
    }
    Card::new("Test images", 3, blocks)
}

fn classifier(dashboard: &Dashboard, columns: usize) -> Card {
    let help = "Drop a PNG or JPEG anywhere. The network sees its centre, at 32 × 32.";
    let mut blocks = vec![Block::Note(help.into()), Block::Buttons(vec![Button::pick(Pick::Picture)])];
    if let Some(result) = &dashboard.data_state.classified {
        let bars = result.classes.iter().take(LIKELIEST).map(|(name, probability)| {
            let value = f64::from(*probability);
            Bar { label: name.clone(), ink: Ink::Series(0), value, text: format::percent(value) }
        });
        let likeliest = result.classes.first().map_or("", |(name, _)| name);
        blocks.extend([
            Block::Images(vec![Thumbnail { pixels: result.pixels.clone(), caption: String::new() }]),
            Block::Text(format!("The likeliest class for {} is {likeliest}.", result.name)),
            Block::Chart(Chart::Bars(Bars {
                title: "Likeliest classes".into(),
                full: 1.0,
                bars: bars.collect(),
            })),
        ]);
    }
    Card::new(DataState::PICTURE_CARD, columns, blocks)
}
