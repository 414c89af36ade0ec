//! Whose run is acted on, what a refusal leaves alone, and what is never lost.

use super::fake_lab::checkpoint;
use super::page::Page;
use super::*;
use crate::data::Source;
use crate::report::simulated_report;

fn report(words: &str) -> Vec<u8> {
    simulated_report(&Config::with(words), &MACHINE).to_json().into()
}

#[test]
fn an_opened_report_has_no_weights_and_the_trained_run_still_has_its_own() {
    let mut page = Page::trained("prefetch_factor=3");
    let trained = page.app.run().unwrap().id;
    page.open_file(FileKind::Report, report("prefetch_factor=7"));
    let picture = page.choice(None, "a.png", &samples::bytes_of("cat.png"));
    for action in [Action::Download(Download::Weights), picture] {
        assert_eq!(page.act(action), []);
        assert!(page.app.problems()[0].contains("mine has figures but no weights"));
    }
    assert!(
        page.app.saved(Download::Script).contains("prefetch_factor=7")
            && page.text(Tab::PyTorch).contains("prefetch_factor=7")
    );
    page.act(Action::Select(trained));
    assert!(page.app.trained_run().is_ok() && page.app.saved(Download::Script).contains("prefetch_factor=3"));
}

#[test]
fn the_script_is_for_the_open_data_and_its_classes() {
    let mut page = Page::open("");
    page.act(Action::OpenData(Source::Location("pets".into())));
    page.app.set("model", "flatten,linear:2");
    let script = page.app.saved(Download::Script);
    assert!(
        script.contains("Path(\"pets\")")
            && script.contains("pets-dog")
            && script.contains("Linear(3072, 2)")
    );
}

#[test]
fn tunes_answer_goes_stale_when_anything_but_its_own_settings_changes() {
    for (change, is_stale) in [
        (Action::Fill(Field::Setting("num_workers"), "9".into()), false),
        (Action::Fill(Field::Setting("batch_size"), "8".into()), true),
        (Action::OpenData(Source::Files(Vec::new())), true),
    ] {
        let mut page = Page::open("");
        page.act(Action::Tune);
        page.act(change);
        let text = page.text(Tab::Sweep);
        assert_eq!((text.contains("is stale"), text.contains("Run with these")), (is_stale, !is_stale));
    }
}

#[test]
fn a_second_file_brings_its_own_headline() {
    let mut page = Page::open("");
    page.open_file(FileKind::Report, report("num_workers=0 read_latency_ms=2"));
    page.open_file(FileKind::Report, include_bytes!("../../../tests/fixtures/v1/study.json").into());
    let last = page.app.studies.study().unwrap().runs.last().unwrap();
    assert_eq!(page.app.headline().sentence, last.summary().unwrap().headline);
}

#[test]
fn try_again_repeats_the_request_or_is_not_offered() {
    let mut page = Page::trained("");
    page.open_file(FileKind::Checkpoint, b"junk".into());
    assert_eq!(page.remedies(), ["Dismiss"]);
    assert!(page.app.trained_run().is_ok());

    let file = NamedFile::new("c", checkpoint(&Config::with("steps=9"), 7, 3).to_bytes().unwrap());
    page.app.open_file(FileKind::Checkpoint, file).unwrap();
    let asked = page.settle(0);
    page.lab.halt(Error::device("The GPU was lost.").into());
    page.settle(usize::MAX);
    assert_eq!(page.remedies(), ["Try again", "Dismiss"]);
    assert_eq!(page.act(Action::Retry), asked);
}

#[test]
fn a_refused_sweep_leaves_the_earlier_results() {
    let mut page = Page::open("");
    page.act(Action::Sweep);
    let earlier = page.app.saved(Download::Study);
    page.act(Action::Fill(Field::SweepSetting(0), "cache".into()));
    page.act(Action::Sweep);
    assert_eq!(
        (page.app.problems(), page.remedies()),
        (vec!["There is no room.".into()], vec!["Dismiss".into()])
    );
    assert_eq!(page.app.saved(Download::Study), earlier);
}

#[test]
fn dismissing_an_alert_leaves_the_text_and_start_brings_it_back() {
    let mut page = Page::open("");
    page.act(Action::Fill(Field::Layers, "conv:8\nattention".into()));
    page.act(Action::Dismiss);
    assert!(page.app.problems().is_empty() && page.text(Tab::Model).contains("conv:8\\nattention"));
    assert_eq!((page.act(Action::Start).len(), page.app.problems().len()), (0, 1));
}

#[test]
fn back_goes_back_past_a_refused_change() {
    let mut page = Page::open("cache=gpu");
    page.app.set("cache", "none");
    page.app.set("num_workers", "1");
    page.app.act(Action::Start);
    page.settle(1);
    let before = page.addresses.clone();
    page.app.set("cache", "gpu");
    page.settle(1);
    assert_eq!(page.addresses, before, "it never entered the history");

    // Back itself can ask for what the run refuses.
    page.addresses.truncate(1);
    page.app.act(Action::Visit(page.addresses[0].clone()));
    page.settle(1);
    assert_eq!(page.addresses, [page.app.query()]);
}

#[test]
fn carrying_on_takes_the_forms_settings_or_says_that_nothing_is_left() {
    let mut page = Page::open("");
    page.open_file(FileKind::Checkpoint, checkpoint(&Config::with("steps=3"), 7, 3).to_bytes().unwrap());
    assert_eq!(page.act(Action::CarryOn), []);
    assert!(page.app.problems()[0].contains("has done 3 steps, so steps=3 leaves none"));
    page.app.set("steps", "8");
    page.app.set("timeout", "30");
    let tasks = page.act(Action::CarryOn);
    assert!(
        matches!(&tasks[..], [Task::Train(config, StartFrom::Checkpoint(_))] if (config.steps, config.timeout) == (Some(8), 30.0))
    );
    page.app.set("seed", "1");
    assert_eq!(page.act(Action::CarryOn), []);
    assert!(page.app.problems()[0].contains("seed=0, which cannot change"));
}

#[test]
fn a_change_during_a_sweep_is_refused() {
    let mut page = Page::open("");
    page.app.act(Action::Sweep);
    page.app.set("batch_size", "8");
    assert_eq!(page.app.form.config().batch_size, 64);
    assert!(page.app.problems()[0].contains("while a sweep runs") && !page.app.main_controls()[0].enabled);
}

#[test]
fn a_refusal_goes_once_the_setting_is_mended() {
    let mut page = Page::open("");
    page.app.set("lr", "fast");
    page.act(Action::Start);
    assert_eq!(page.app.problems().len(), 1);
    page.app.set("lr", "0.1");
    assert_eq!(page.app.problems(), [""; 0]);
}

#[test]
fn a_run_that_failed_early_is_not_called_too_short() {
    let mut app = App::running("steps=2");
    app.end(Ending::Failed(Error::settings("The loss is not a number.")));
    assert_eq!(app.headline().sentence, "This run failed before its speed could be told.");
}

#[test]
fn the_code_trains_on_the_runs_own_data_for_as_long_as_the_run_did() {
    let config = Config::with("epochs=5 min_seconds=8 train_limit=64 data=pets.zip");
    let mut app = App::loaded("data=pets.zip");
    app.act(Action::Start);
    let (mut setup, steps) =
        simulated_run(&Config { epochs: 60, min_seconds: 0.0, ..config.clone() }, &MACHINE);
    let epochs = steps.last().unwrap().epoch + 1;
    assert!(epochs > config.epochs);
    setup.config = config;
    setup.data.format = Some(crate::data::Format::Images);
    app.event(Event::Began(Box::new(setup)));
    app.event(Event::Steps(steps));
    app.end(Ending::Finished);
    let (snippet, script) = (format!("{:?}", app.blocks(Tab::PyTorch)), app.saved(Download::Script));
    assert!(snippet.contains(&format!("range({epochs})")) && snippet.contains("pets.zip"), "{snippet}");
    assert!(script.contains(&format!("{epochs} * len(loader)")) && script.contains("pets.zip"), "{script}");
}

#[test]
fn on_the_cpu_nothing_calls_the_device_a_gpu() {
    let mut page = Page::open("device=cpu&num_workers=2");
    for _ in 0..2 {
        let mut texts = vec![format!(
            "{:?}",
            (page.app.headline().verdict.map(|it| it.1), page.app.headline().sentence, page.app.stats())
        )];
        texts.extend([page.app.equipment(), page.app.figure(&Chart::Steps, WIDTH, None).texts().concat()]);
        for tab in [Tab::Overview, Tab::Timeline, Tab::Step, Tab::Model] {
            for block in page.app.blocks(tab) {
                texts.push(match &block {
                    Block::Chart(chart) => {
                        format!("{} {:?}", chart.title(), page.app.figure(chart, WIDTH, None).texts())
                    }
                    _ => format!("{block:?}"),
                });
            }
        }
        assert_eq!(texts.iter().find(|text| text.to_lowercase().contains("gpu")), None);
        page.act(Action::Start);
    }
    assert_eq!(page.app.headline().verdict.unwrap().1, "cpu-bound");
}

#[test]
fn counts_of_one_are_singular() {
    assert_eq!(App::finished("steps=1").progress().text, "Finished 1 step.");
    assert_eq!(App::finished("steps=1200").progress().text, "Finished 1,200 steps.");
}
