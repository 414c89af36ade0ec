use super::*;
use crate::app::MOST_PAST_RUNS;
use crate::study::Plan;

const RUNS_V1: &str = include_str!("runs-v1.json");

fn stored(app: &mut App) -> Option<String> {
    let stored = |effect| if let Effect::Store(Stored::History, runs) = effect { Some(runs) } else { None };
    app.take_effects().into_iter().filter_map(stored).next_back()
}

#[test]
fn runs_stored_by_version_1_are_compared_by_what_differs() {
    let mut app = App::loaded("seed=1");
    app.restore_stored(Stored::History, RUNS_V1);
    let table = app.first_table(Tab::Compare);
    assert_eq!(table.head, ["What", "Run 6", "Run 7"]);
    let expected = [
        ["num_workers", "0", "4"],
        ["Images/s", "500", "1,900 (3.80×)"],
        ["Utilization", "25%", "95% (+70 points)"],
        ["CPU cores used", "0.50", "1.75 (+1.25)"],
        ["Test accuracy", "–", "31.0%"],
    ];
    assert_eq!(table.rows, expected);
    app.act(Action::Fill(Field::Compare(6), "false".into()));
    assert_eq!(app.first_table(Tab::Compare).head, ["What", "Run 7"]);
}

#[test]
fn only_the_latest_runs_are_stored() {
    let mut app = App::loaded("steps=8");
    for _ in 0..MOST_PAST_RUNS + 3 {
        app.act(Action::Start);
        app.play(&Config::with("steps=8"));
        app.end(Ending::Finished);
    }
    let mut next_visit = App::new("");
    next_visit.restore_stored(Stored::History, &stored(&mut app).unwrap());
    let past = next_visit.history.runs();
    assert_eq!((past.len(), past[0].number), (MOST_PAST_RUNS, 4));
    assert_eq!(past, app.history.runs());
}

#[test]
fn stored_runs_that_cannot_be_read_are_not_written_over_unasked() {
    for unreadable in [&RUNS_V1.replace("\"version\": 1", "\"version\": 2"), &RUNS_V1[..100]] {
        let mut app = App::running(STARVED);
        app.restore_stored(Stored::History, unreadable);
        app.end(Ending::Finished);
        assert_eq!((stored(&mut app), app.history.runs().len()), (None, 1));
        assert!(format!("{:?}", app.blocks(Tab::Compare)).contains("left alone"));
        app.act(Action::ForgetHistory);
        assert!(stored(&mut app).is_some());
        app.act(Action::UndoForgetHistory);
        assert_eq!(stored(&mut app).as_deref(), Some(unreadable));
    }
}

#[test]
fn the_layer_table_follows_the_text_as_it_is_typed() {
    let mut app = App::loaded("seed=1");
    app.act(Action::Type(Field::Layers, "conv:4:3:2\nresidual(\nrelu\n)\n\nflatten\nlinear".into()));
    let rows = app.first_table(Tab::Model).rows;
    assert_eq!(rows[0], ["conv1", "4×16×16", "112", "55.3 kFLOP"]);
    assert_eq!(rows[4][..3], ["fc1", "10", "10,250"]);
    app.tick(1000.0);
    assert_eq!(app.form.config().model, "conv:4:3:2,residual(relu),flatten,linear");
}

#[test]
fn the_f16_control_says_when_the_adapter_has_none() {
    let app = App::loaded("controls=precision");
    assert_eq!(app.main_controls()[0].caveat, None);
    let mut app = App::new("controls=precision");
    let Reply::Hardware(mut hardware) = probed(&Config::default()) else { panic!() };
    hardware.device.f16 = false;
    app.receive(Ok(Reply::Hardware(hardware)));
    assert!(app.main_controls()[0].caveat.as_ref().unwrap().contains("no f16"));
}

#[test]
fn a_sweep_of_two_settings_draws_a_line_for_each_value_of_the_second() {
    let mut app = App::loaded("read_latency_ms=1");
    app.act(Action::Fill(Field::SweepValues(0), "4,1,2".into()));
    app.act(Action::Fill(Field::SweepSetting(1), "in_order".into()));
    app.act(Action::Sweep);
    let Task::Study(Plan::Sweep(trials)) = app.task() else { panic!() };
    for trial in trials {
        app.play(&trial.config);
        app.event(Event::Ended(Ending::Finished));
        assert_eq!(app.phase(), Phase::Running);
    }
    app.done();
    let lines = |block| if let Block::Chart(Chart::Lines(lines)) = block { Some(lines) } else { None };
    let throughput = app.blocks(Tab::Sweep).into_iter().find_map(lines).unwrap();
    assert_eq!(throughput.x_labels, ["1", "2", "4"]);
    assert_eq!(
        throughput.series.iter().map(|line| &line.label).collect::<Vec<_>>(),
        ["in_order=false", "in_order=true"]
    );
    assert!(
        throughput
            .series
            .iter()
            .all(|line| line.points.len() == 3 && line.points.is_sorted_by(|a, b| a[1] < b[1]))
    );
    assert!(app.history.runs().is_empty());
}

#[test]
fn the_pytorch_line_of_the_latest_change_is_marked() {
    let mut app = App::loaded("seed=1");
    app.set("prefetch_factor", "7");
    let code = |block| if let Block::Code(lines) = block { Some(lines) } else { None };
    let lines = app.blocks(Tab::PyTorch).into_iter().find_map(code).unwrap();
    let marked: Vec<_> = lines.iter().filter(|line| line.highlighted).map(|line| line.text.trim()).collect();
    assert!(matches!(marked[..], [line] if line.starts_with("prefetch_factor=7")), "{marked:?}");
}
