use super::*;
use crate::diagnosis::Stage;

fn gesture(app: &mut App, chart: Chart, gesture: Gesture) -> Figure {
    app.act(app.gesture(&chart, WIDTH, gesture).unwrap());
    app.figure(&chart, WIDTH, None)
}

/// Those in the plot, not the legend's swatch or the strip underneath.
fn bars(figure: &Figure, ink: Ink) -> Vec<Rect> {
    figure
        .rects(ink)
        .into_iter()
        .filter(|rect| rect.top > 25.0 && rect.bottom < figure.height - 30.0)
        .collect()
}

#[test]
fn each_bar_stacks_its_steps_times_to_scale() {
    let app = App::finished(STARVED);
    let figure = app.figure(&Chart::Steps, WIDTH, None);
    let (busy, starved) = (bars(&figure, Ink::Busy), bars(&figure, Ink::Starved));
    assert_eq!((busy.len(), starved.len()), (60, 60));
    for ((busy, starved), step) in busy.iter().zip(&starved).zip(app.steps()) {
        assert_eq!((starved.left, starved.bottom), (busy.left, busy.top));
        assert!((starved.height() / busy.height() - step.gpu_starved_ms / step.gpu_busy_ms).abs() < 1e-9);
    }
    assert!(figure.texts().contains(&"epoch 2") && figure.texts().contains(&"with simulated costs"));
}

#[test]
fn a_rare_tall_bar_is_cut_off_and_labelled_rather_than_flatten_the_rest() {
    let app = App::finished("worker_start_ms=5000&steps=30");
    let figure = app.figure(&Chart::Steps, WIDTH, None);
    assert!(bars(&figure, Ink::Busy).iter().all(|bar| bar.height() > 100.0));
    assert!(figure.texts().iter().any(|text| text.starts_with("↑ 5,0")));
}

#[test]
fn a_change_is_marked_and_its_effect_is_said() {
    let mut app = App::running(STARVED);
    let config = Config { num_workers: 8, steps_in_flight: 3, ..app.form.config().clone() };
    let steps = simulated_run(&config, &MACHINE).1;
    app.event(Event::Changed {
        revision: 1,
        step: 60,
        config: Box::new(config),
        workload: Default::default(),
    });
    for step in steps {
        app.event(Event::Steps(vec![Step { step: step.step + 60, revision: 1, ..step }]));
    }
    app.end(Ending::Finished);
    assert!(app.figure(&Chart::Steps, WIDTH, None).texts().contains(&"num_workers=8 steps_in_flight=3"));
    assert!(app.headline().detail.contains("from 24% to 9"), "{}", app.headline().detail);
}

#[test]
fn several_quick_changes_are_set_against_the_settings_that_were_measured() {
    let mut app = App::running(STARVED);
    let mut next_step = 60;
    for (revision, (num_workers, steps)) in (1..).zip([(1, 2), (2, 0), (3, 40)]) {
        let config = Config { num_workers, steps: Some(steps), ..app.form.config().clone() };
        let steps = simulated_run(&config, &MACHINE).1;
        let config = Box::new(Config { steps: Some(60), ..config });
        app.event(Event::Changed { revision, step: next_step, config, workload: Default::default() });
        for step in steps {
            app.event(Event::Steps(vec![Step { step: next_step, revision, ..step }]));
            next_step += 1;
        }
    }
    app.end(Ending::Stopped);
    let detail = app.headline().detail;
    assert!(detail.starts_with("With num_workers=3, utilization went from 24% to 8"), "{detail}");
}

#[test]
fn pointing_clicking_and_the_keys_give_a_steps_numbers() {
    let mut app = App::finished(STARVED);
    let on_bar = bars(&app.figure(&Chart::Steps, WIDTH, None), Ink::Busy)[7].middle();
    assert!(app.figure(&Chart::Steps, WIDTH, Some(on_bar)).texts().contains(&"Step 7, epoch 1"));
    assert!(app.figure(&Chart::Steps, WIDTH, Some(KEYBOARD)).texts().contains(&"Step 59, epoch 2"));
    gesture(&mut app, Chart::Steps, Gesture::Click(on_bar));
    let spoken = gesture(&mut app, Chart::Steps, Gesture::Move(1)).spoken;
    assert!(spoken.starts_with("Step 8, epoch 1: GPU busy 20.0 ms, starved of data 65.0 ms"), "{spoken}");
    let journey = format!("{:?}", app.blocks(Tab::Timeline));
    assert!(journey.contains("Step 8. The trainer loaded its batch in 65.0 ms"), "{journey}");
    assert!(gesture(&mut app, Chart::Steps, Gesture::Move(-20)).spoken.starts_with("Step 0,"));
    assert_eq!(gesture(&mut app, Chart::Steps, Gesture::Release).spoken, "");
}

#[test]
fn the_timeline_has_a_lane_for_each_worker_and_zooms_and_pans() {
    let mut app = App::finished("num_workers=2&read_latency_ms=1&steps=200");
    let widest = |figure: &Figure, ink| bars(figure, ink).iter().map(Rect::width).fold(0.0, f64::max) + 1.0;
    let figure = app.figure(&Chart::Timeline, WIDTH, None);
    for lane in ["worker 0", "worker 1", "ready", "trainer", "GPU"] {
        assert!(figure.texts().contains(&lane), "{lane}");
    }
    let read_over_busy = widest(&figure, Ink::Loading(Stage::SimulatedRead)) / widest(&figure, Ink::Busy);
    assert!((read_over_busy - 64.0 / 20.0).abs() < 1e-6, "{read_over_busy}");
    let zoomed = gesture(&mut app, Chart::Timeline, Gesture::Zoom(2.0, None));
    assert!((widest(&zoomed, Ink::Busy) / widest(&figure, Ink::Busy) - 2.0).abs() < 1e-6);
    assert!(gesture(&mut app, Chart::Timeline, Gesture::Drag(1e9)).spoken.starts_with("From 0.000 to"));
}

#[test]
fn after_100_000_steps_no_more_is_drawn_or_kept_than_after_1000() {
    let drawn = |steps: u64| {
        let mut app = App::running(STARVED);
        let pattern = app.steps()[59].clone();
        for step in 60..steps {
            let later_ms = (step - 59) as f64 * pattern.wall_ms;
            let mut next = Step { step, loss: Some(1.0), ..pattern.clone() };
            next.load.spans.clear();
            (next.start_ms, next.gpu_begin_ms) = (next.start_ms + later_ms, next.gpu_begin_ms + later_ms);
            app.event(Event::Steps(vec![next]));
        }
        app.end(Ending::Finished);
        let trend = app.run().unwrap().trend();
        assert_eq!(trend.stretches().iter().map(|stretch| stretch.steps).sum::<u64>(), steps);
        assert!(trend.stretches().len() <= 256 && app.history.runs()[0].points.len() <= 32);
        let widest_timeline = gesture(&mut app, Chart::Timeline, Gesture::Zoom(1e-9, None));
        [app.figure(&Chart::Steps, WIDTH, None), widest_timeline].map(|figure| figure.svg(Theme::Light).len())
    };
    for (long, short) in drawn(100_000).into_iter().zip(drawn(1000)) {
        assert!(long * 10 < short * 11, "{long} bytes against {short}");
    }
}

#[test]
fn every_chart_fits_a_phone_and_has_a_table() {
    let mut app = App::finished("num_workers=64&read_latency_ms=1");
    let blocks = Tab::ALL.into_iter().flat_map(|tab| app.blocks(tab));
    let charts: Vec<_> =
        blocks.filter_map(|block| if let Block::Chart(chart) = block { Some(chart) } else { None }).collect();
    assert!(charts.len() >= 8);
    for chart in charts.iter().chain([&Chart::Steps]) {
        let figure = app.figure(chart, 330.0, Some([300.0, 100.0]));
        let frame = Rect::new([0.0, figure.width], [0.0, figure.height]);
        for shape in &figure.shapes {
            let points = match shape {
                Shape::Rects { rects, .. } => {
                    rects.iter().flat_map(|it| [[it.left, it.top], [it.right, it.bottom]]).collect()
                }
                Shape::Line { points, .. } => points.clone(),
                Shape::Dot { at, .. } | Shape::Text { at, .. } => vec![*at],
            };
            assert!(points.into_iter().all(|point| frame.contains(point)), "{}: {shape:?}", chart.title());
        }
        let table = app.table(chart);
        assert!(table.rows.iter().all(|row| row.len() == table.head.len()), "{}", chart.title());
    }
}

#[test]
fn an_edited_report_cannot_break_a_chart_or_put_markup_in_one() {
    let mut app = App::finished(STARVED);
    let mut report: serde_json::Value = serde_json::from_str(&app.saved(Download::Report)).unwrap();
    report["device"]["name"] = "<script>&\u{1}".into();
    report["steps"][3]["gpu_busy_ms"] = 1e308.into();
    report["steps"][4]["gpu_starved_ms"] = (-1e308).into();
    report["steps"][5]["start_ms"] = 1e308.into();
    (report["steps"][59]["step"], report["steps"][59]["epoch"]) = (u64::MAX.into(), u32::MAX.into());
    app.open_file(FileKind::Report, NamedFile::new("edited.json", report.to_string().into())).unwrap();
    assert_eq!(app.problems(), [""; 0]);
    gesture(&mut app, Chart::Steps, Gesture::Move(1));
    for download in [Download::Chart, Download::Timeline] {
        let svg = app.saved(download);
        assert!(svg.contains("&lt;script&gt;&amp; ") && !svg.contains("<script") && !svg.contains("NaN"));
    }
}

#[test]
fn numbers_have_about_three_digits() {
    let written = [0.004, 1.234, 9.996, 56.78, 99.96, 1234.5, 1e6, f64::NAN].map(format::number);
    assert_eq!(written, ["0.00", "1.23", "10.0", "56.8", "100", "1,235", "1,000,000", "–"]);
    assert_eq!([format::bytes(999), format::bytes(1_572_864)], ["999 B", "1.57 MB"]);
}

/// Twenty seconds at 2,000 steps a second, in which `stall_ms` gives each step's starved time.
fn quick_run(stall_ms: impl Fn(u64) -> f64) -> App {
    let mut app = App::loaded("num_workers=0");
    app.act(Action::Start);
    app.event(Event::Began(Box::new(simulated_run(app.form.config(), &MACHINE).0)));
    let mut start_ms = 0.0;
    let step = |step| {
        let (gpu_starved_ms, timed) =
            (stall_ms(step), Step { gpu_busy_ms: 0.5, gpu_span_ms: 0.5, ..Step::default() });
        start_ms += gpu_starved_ms + 0.5;
        Step {
            step,
            samples: 64,
            epoch: step as u32 / 32,
            start_ms,
            gpu_begin_ms: start_ms,
            gpu_starved_ms,
            ..timed
        }
    };
    app.event(Event::Steps((0..40_000).map(step).collect()));
    app.end(Ending::Finished);
    app
}

#[test]
fn quick_steps_are_gathered_so_that_seconds_are_in_sight_and_one_slow_step_still_shows() {
    let mut app = quick_run(|step| if step == 37_003 { 9.5 } else { 0.0 });
    let figure = app.figure(&Chart::Steps, WIDTH, None);
    assert!(
        figure.texts().contains(&"step, 64 to a bar") && figure.texts().contains(&"↑ 10.0 ms"),
        "{:?}",
        figure.texts()
    );
    assert!(!figure.texts().iter().any(|text| text.starts_with("epoch")), "there is no room to mark each");
    let [spike] =
        bars(&figure, Ink::Muted).into_iter().filter(|rect| rect.height() > 5.0).collect::<Vec<_>>()[..]
    else {
        panic!()
    };
    assert!(app.figure(&Chart::Steps, WIDTH, Some(spike.middle())).texts().contains(&"slowest: step 37,003"));

    let single = gesture(&mut app, Chart::Steps, Gesture::Click(spike.middle()));
    assert!(
        single.spoken.starts_with("Step 37,003,") && single.texts().contains(&"step"),
        "{}",
        single.spoken
    );
    assert!(
        gesture(&mut app, Chart::Steps, Gesture::Zoom(0.5, None))
            .spoken
            .starts_with("Steps 37,002 to 37,003,")
    );
    assert!(gesture(&mut app, Chart::Steps, Gesture::Release).texts().contains(&"step, 64 to a bar"));
}

#[test]
fn a_periodic_stall_shows_on_every_bar_and_every_zoom_has_the_same_time() {
    let mut app = quick_run(|step| if step % 4 == 0 { 1.0 } else { 0.0 });
    let figure = app.figure(&Chart::Steps, WIDTH, None);
    let spikes = bars(&figure, Ink::Muted).into_iter().filter(|rect| rect.height() > 50.0);
    assert_eq!(spikes.count(), bars(&figure, Ink::Busy).len());
    for steps_per_bar in (0..=12).map(|power| 1 << power) {
        let bars = app.run().unwrap().charted().bars(8192..16_384, steps_per_bar);
        assert_eq!(
            (bars.len() as u64, bars.iter().map(|bar| bar.starved_ms).sum()),
            (8192 / steps_per_bar, 2048.0)
        );
    }
    let trace = app.saved(Download::Trace);
    assert!(trace.len() < 25_000_000 && trace.contains("It leaves out the 20,000 before them"));
}
