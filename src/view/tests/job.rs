//! The user's own job, on the page and in the window.

use super::imagined::{FED, Imagined as Job, Script, library_frame, open_all, own_frame};
use super::*;
use crate::trace::{self, Reply as TraceReply};

impl App {
    /// Gives the request's number.
    fn ask_for_trace(&mut self) -> u32 {
        self.act(Action::OpenTraces(trace::Request::Sample));
        let number = |effect| if let Effect::ReadTraces(number, _) = effect { Some(number) } else { None };
        self.take_effects().into_iter().find_map(number).unwrap()
    }

    pub(super) fn open_trace(&mut self, name: &str, trace: &str) {
        let number = self.ask_for_trace();
        self.trace_replied(number, Ok(TraceReply::Done(open_all(&[(name, trace.as_bytes())]).map(Box::new))));
    }

    pub(super) fn card(&self, title: &str) -> Option<Card> {
        self.cards().into_iter().find(|card| card.title == title)
    }

    pub(super) fn card_button(&self, label: &str) -> Button {
        let buttons = |block| if let Block::Buttons(buttons) = block { buttons } else { Vec::new() };
        let blocks = self.cards().into_iter().flat_map(|card| card.blocks);
        blocks.flat_map(buttons).find(|button| button.label == label).unwrap()
    }
}

#[test]
fn a_trace_needs_neither_a_gpu_nor_the_sample() {
    let mut app = App::new("diagnose=true");
    assert!(app.requests().is_empty() && app.phase() == Phase::Ready && !app.has_stage());
    // Nor does it wait for them, or show their failure.
    let mut app = App::new("");
    app.open_trace("job.json", &Job::SAMPLE.trace());
    app.receive(Ok(Reply::Done(Err(Error::device("No adapter.").into()))));
    assert_eq!((app.phase(), app.problems()), (Phase::Finished, vec![]));
    assert!(app.saved(Download::Report).starts_with(r#"{"format":"loaderlab-diagnosis""#));
}

#[test]
fn a_refusal_or_a_stop_leaves_the_open_trace_and_the_run() {
    let mut app = App::finished(STARVED);
    let (report, number) = (app.saved(Download::Report), app.ask_for_trace());
    app.act(Action::Stop);
    app.trace_replied(
        number,
        Ok(TraceReply::Done(open_all(&[("late.json", FED.trace().as_bytes())]).map(Box::new))),
    );
    assert!(app.trace().is_none());
    app.open_trace("job.json", &Job::SAMPLE.trace());
    app.open_trace("junk.json", "junk");
    assert!(app.problems()[0].starts_with("junk.json") && app.trace().unwrap().name() == "job.json");
    assert!(app.card("Before and after").is_none());
    app.act(Action::Switch(Mode::Playground));
    assert_eq!((app.problems(), app.saved(Download::Report)), (vec![], report));
}

#[test]
fn a_second_trace_is_set_against_the_first() {
    let mut app = App::new("diagnose=true");
    app.open_trace("slow.json", &Job::SAMPLE.trace());
    app.open_trace("fast.json", &FED.trace());
    let says = |app: &App, words| matches!(&app.card("Before and after").unwrap().blocks[0], Block::Text(it) if it.contains(words));
    assert!(says(&app, "to 21 ms"));
    app.press(&app.card_button("Swap them"));
    assert!(says(&app, "from 21 ms"));
}

#[test]
fn a_trace_of_another_job_is_compared_only_on_request() {
    let mut app = App::new("diagnose=true");
    app.open_trace("sample.json", &Job::SAMPLE.trace());
    app.open_trace("mine.json", &FED.trace().replace("Simulated GPU", "V100"));
    let is_compared = |app: &App| matches!(app.card("Before and after").unwrap().blocks[0], Block::Text(_));
    assert!(!is_compared(&app));
    app.press(&app.card_button("Compare them anyway"));
    assert!(is_compared(&app));
}

#[test]
fn ranks_that_are_opened_one_after_another_become_one_job() {
    let mut app = App::new("diagnose=true");
    app.open_trace("0.json", &FED.trace());
    app.open_trace("1.json", &Job { rank: 1, load_ms: Some(50.0), ..FED }.trace());
    let Some(Effect::ReadTraces(number, request)) = app.take_effects().pop() else { panic!() };
    let joined = futures::executor::block_on(trace::TraceReader::open(request, &|_, _| ()));
    app.trace_replied(number, Ok(TraceReply::Done(joined.map(Box::new))));
    assert!(app.card("Before and after").is_none() && app.saved(Download::Brief).contains("those of rank 1"));
    app.act(Action::Fill(Field::TracedRun, "Rank 0".into()));
    assert!(app.saved(Download::Brief).contains("those of rank 0"));
}

#[test]
fn the_one_long_step_of_a_short_trace_is_in_sight() {
    let mut app = App::new("diagnose=true");
    let short = r#",{"ph":"X","cat":"cpu_op","name":"ProfilerStep#1","pid":100,"tid":7,"ts":2e5,"dur":50}]}"#;
    app.open_trace("job.json", &Job { steps: 1, ..Job::SAMPLE }.trace().replace("]}", short));
    assert_eq!(app.trace().unwrap().run().summary.steps, 2);
    assert!(!app.figure(&Chart::Steps, WIDTH, None).texts().iter().any(|text| text.contains('↑')));
}

#[test]
fn an_unknown_wait_is_neither_drawn_nor_given_as_a_number() {
    let mut app = App::new("diagnose=true");
    app.open_trace("job.json", &Job { load_ms: None, logging_ms: 50.0, ..FED }.trace());
    for chart in [Chart::Steps, Chart::Timeline] {
        let figure = app.figure(&chart, WIDTH, Some(KEYBOARD));
        assert!(figure.rects(Ink::LoaderWait).is_empty());
        assert!(
            chart == Chart::Timeline
                || figure.rects(Ink::Busy).iter().filter(|bar| bar.height() > 40.0).count() == 12
        );
        assert!(!figure.texts().iter().any(|text| text.contains("loader wait") || text.contains("starved")));
    }
    assert_eq!([&app.stats()[2].value, &app.table(&Chart::Steps).rows[0][5]], ["unknown"; 2]);
}

#[test]
fn findings_lead_to_their_lesson_and_to_the_playground() {
    let mut app = App::loaded(STARVED);
    app.open_trace("job.json", &Job::SAMPLE.trace());
    app.press(&app.card_button("Take the lesson"));
    assert_eq!((app.mode(), app.course.name()), (Mode::Lessons, Some("starved-gpu")));
    app.act(Action::Switch(Mode::Diagnose));
    app.take_effects();
    app.press(&app.card_button("Try this in the playground"));
    let trains_like_it = |task: &Task| matches!(task, Task::Train(config, _) if config.gpu_step_ms + config.host_work_ms > 50.0 && config.num_workers == 0);
    assert!(app.mode() == Mode::Playground && app.queue.errands().any(|errand| trains_like_it(&errand.task)));
}

#[test]
fn a_recording_leads_with_the_line_to_paste() {
    let mut app = App::new("diagnose=true");
    app.open_trace("job.json", &Script::STARVED.trace());
    assert_eq!(app.cards()[0].title, "Starved by the loader: 35 ms a step, 78%");
    app.take_effects();
    app.press(&app.card_button("Copy"));
    let line = "DataLoader(dataset, batch_size=8, num_workers=4)";
    assert!(app.take_effects().iter().any(|effect| matches!(effect, Effect::Copy(text) if text == line)));
}

#[test]
fn knobs_replay_a_recording_with_the_figures_of_its_table() {
    let mut app = App::new("diagnose=true");
    app.open_trace("job.json", &Script::STARVED.trace());
    let speed = |app: &App| match &app.card("What if").unwrap().blocks[1] {
        Block::Stats(stats) => (stats[0].label.clone(), stats[0].value.clone()),
        other => panic!("{other:?}"),
    };
    assert_eq!(speed(&app), ("Measured".into(), "178".into()));
    app.act(Action::Fill(Field::Knob("num_workers"), "2".into()));
    let row = app.trace().unwrap().run().summary.what_if[2];
    assert_eq!(speed(&app), ("Predicted".into(), format!("{:.0}", row.images_per_s)));
    app.act(Action::Fill(Field::Knob("num_workers"), "lots".into()));
    assert!(app.problems().len() == 1 && speed(&app).0 == "Predicted" && app.requests().is_empty());
}

#[test]
fn the_playground_has_a_jobs_shape() {
    let jobs = [
        (Job::SAMPLE, Verdict::LoaderBound),
        (FED, Verdict::GpuBound),
        (Job { logging_ms: 40.0, ..FED }, Verdict::OverheadBound),
        (Job { barrier_ms: 9.0, logging_ms: 40.0, kernel_ms: 0.01, ..FED }, Verdict::OverheadBound),
    ];
    for (job, verdict) in jobs {
        let summary = open_all(&[("job.json", job.trace().as_bytes())]).unwrap().runs.remove(0).summary;
        let mut config = Config::with("steps=200");
        for (name, value) in &summary.playground {
            config.set(name, value).unwrap();
        }
        let report =
            crate::report::simulated_report(&config, &Imagined { decode_ms: 0.0, host_ms: 0.01, ..MACHINE });
        let played = report.summary().unwrap();
        assert_eq!([summary.verdict, played.verdict], [verdict; 2], "{:?}", summary.playground);
        assert!((played.step_ms / summary.step_ms - 1.0).abs() < 0.1, "{:?}", summary.playground);
        assert!((played.gpu_utilization - summary.gpu_utilization).abs() < 0.1, "{:?}", summary.playground);
    }
}

#[test]
fn our_own_export_gives_the_figures_of_its_report() {
    let machine = crate::report::Imagined {
        cores: 8,
        software: false,
        train_images: 2000,
        device_ms: 20.0,
        decode_ms: 1.0,
        host_ms: 0.5,
    };
    for settings in
        ["num_workers=0 steps_in_flight=1", "num_workers=2 slow_every=5", "num_workers=1 trainers=2"]
    {
        let report = crate::report::simulated_report(
            &crate::Config::with(&format!("{settings} read_latency_ms=1 steps=100")),
            &machine,
        );
        let mut opened = open_all(&[("trace.json", crate::export::trace(&report).as_bytes())]).unwrap();
        let (wanted, found) = (report.summary().unwrap(), opened.runs.remove(0).summary);
        assert_eq!(
            (found.steps, found.verdict, &found.advice),
            (wanted.steps, wanted.verdict, &wanted.advice)
        );
        assert!((found.gpu_utilization - wanted.gpu_utilization).abs() < 1e-4);
        assert!((found.wait_ms().unwrap() - wanted.loader_wait_ms).abs() < 1e-3);
        assert!((found.speed().unwrap() - wanted.images_per_s).abs() < 0.1);
    }
}

#[test]
fn the_playground_takes_the_what_if_settings_at_the_jobs_batch_size() {
    let mut app = App::loaded(STARVED);
    app.open_trace("job.json", &Script::STARVED.trace());
    app.act(Action::Fill(Field::Knob("num_workers"), "4".into()));
    app.press(&app.card_button("Try this in the playground"));
    assert_eq!((app.form.config().num_workers, app.form.config().batch_size), (4, 8));
}

#[test]
fn an_open_diagnosis_still_says_how_to_record_and_to_install() {
    let mut app = App::new("diagnose=true");
    app.open_trace("job.json", &Job::SAMPLE.trace());
    assert!(format!("{:?}", app.card("Record your own script as it is").unwrap()).contains("pip install"));
}

#[test]
fn a_recordings_stacks_are_shown_with_their_source_and_saved_for_speedscope() {
    let mut loading = own_frame(7, "__getitem__", Some("table.iloc"));
    loading["source"] = "row = table.iloc[index]".into();
    let mut app = App::new("diagnose=true");
    app.open_trace(
        "t.json",
        &Script::STARVED.with_stacks(loading, library_frame("wandb", "log")).to_string(),
    );
    assert!(app.headline().detail.contains("train.py:7 in __getitem__"));
    assert!(format!("{:?}", app.card("Costly lines")).contains("row = table.iloc[index]"));
    for title in ["The same, over time", "Flame graph of the loop"] {
        let Block::Chart(chart) = app.card(title).unwrap().blocks.remove(0) else { panic!("{title}") };
        let (plain, pointed) =
            (app.figure(&chart, 390.0, None), app.figure(&chart, 390.0, Some([60.0, 70.0])));
        assert!(pointed.shapes.len() > plain.shapes.len() && app.table(&chart).rows.len() > 4, "{title}");
    }
    let stacks = app.saved(Download::Stacks);
    assert!(stacks.contains("loop;main (train.py:20);fetch (torch);__getitem__ (train.py:7) "), "{stacks}");
}

#[test]
fn a_recordings_trials_are_shown_and_a_sweep_of_them_opens() {
    let trace = include_bytes!("../../../tests/fixtures/v1/probe-trace-with-trials.json.gz");
    let opened = open_all(&[("t.json.gz", trace)]).unwrap();
    let (run, mut app) = (&opened.runs[0], App::new("diagnose=true"));
    app.open_trace("t.json", std::str::from_utf8(&opened.json.0).unwrap());
    assert!(app.headline().detail.starts_with("A perfect loader would make this job 2.4× as fast"));
    assert!(format!("{:?}", app.card("Tried on the script's own loop")).contains("num_workers=3"));
    let (_, predictor) = app.trace().unwrap().what_if().unwrap();
    let advised = run.summary.advised.unwrap();
    let speed = predictor.images_per_s(&predictor.loader().with_knobs(advised));
    assert!((speed - run.summary.advised_images_per_s.unwrap()).abs() < 1e-6);

    let runs = vec![run.clone(), run.as_tried(advised).unwrap()];
    let sweep = trace::DiagnosisFile { runs, ..Default::default() }.to_json();
    app.open_trace("sweep.json", std::str::from_utf8(&sweep).unwrap());
    assert!(app.headline().sentence.starts_with("With num_workers=3"), "{:?}", app.problems());
    for block in app.cards().into_iter().flat_map(|card| card.blocks) {
        if let Block::Chart(chart) = block {
            assert!(!app.figure(&chart, 390.0, None).shapes.is_empty());
        }
    }
}
