use super::*;
use crate::study::Plan;
use crate::view::kept::{KeptRuns, MOST_RUNS};

const RUNS_V1: &str = include_str!("runs-v1.json");

fn stored(dashboard: &mut Dashboard) -> Option<String> {
    let stored = |effect| if let Effect::Store(runs) = effect { Some(runs) } else { None };
    dashboard.take_effects().into_iter().filter_map(stored).next_back()
}

#[test]
fn runs_stored_by_version_1_are_compared_by_what_differs() {
    let mut dashboard = Dashboard::loaded("seed=1");
    dashboard.restore(RUNS_V1);
    let table = dashboard.first_table(Tab::Compare);
    assert_eq!(table.head, ["What", "Run 6", "Run 7"]);
    let expected = [
        ["num_workers", "0", "4"],
        ["Images/s", "500", "1,900 (3.80×)"],
        ["Utilization", "25%", "95% (+70 points)"],
        ["CPU cores used", "0.50", "1.75 (+1.25)"],
        ["Test accuracy", "–", "31.0%"],
    ];
    assert_eq!(table.rows, expected);
    dashboard.act(Action::Fill(Field::Compare(6), "false".into()));
    assert_eq!(dashboard.first_table(Tab::Compare).head, ["What", "Run 7"]);
}

#[test]
fn only_the_latest_runs_are_stored() {
    let mut dashboard = Dashboard::loaded("steps=8");
    for _ in 0..MOST_RUNS + 3 {
        dashboard.act(Action::Start);
        dashboard.play(&Config::with("steps=8"));
        dashboard.end(Ending::Finished);
    }
    let kept = KeptRuns::from_json(&stored(&mut dashboard).unwrap()).unwrap();
    assert_eq!((kept.runs.len(), kept.runs[0].number), (MOST_RUNS, 4));
    assert_eq!(kept, dashboard.kept);
}

#[test]
fn stored_runs_that_cannot_be_read_are_not_written_over_unasked() {
    for unreadable in [&RUNS_V1.replace("\"version\": 1", "\"version\": 2"), &RUNS_V1[..100]] {
        let mut dashboard = Dashboard::running(STARVED);
        dashboard.restore(unreadable);
        dashboard.end(Ending::Finished);
        assert_eq!((stored(&mut dashboard), dashboard.kept.runs.len()), (None, 1));
        assert!(format!("{:?}", dashboard.blocks(Tab::Compare)).contains("left alone"));
        dashboard.act(Action::ForgetRuns);
        assert!(stored(&mut dashboard).is_some());
    }
}

#[test]
fn the_layer_table_follows_the_text_as_it_is_typed() {
    let mut dashboard = Dashboard::loaded("seed=1");
    dashboard.act(Action::Type(Field::Layers, "conv:4:3:2\nresidual(\nrelu\n)\n\nflatten\nlinear".into()));
    let rows = dashboard.first_table(Tab::Model).rows;
    assert_eq!(rows[0], ["conv1", "4×16×16", "112", "55.3 kFLOP"]);
    assert_eq!(rows[4][..3], ["fc1", "10", "10,250"]);
    dashboard.tick(1000.0);
    assert_eq!(dashboard.form.config.model, "conv:4:3:2,residual(relu),flatten,linear");
}

#[test]
fn the_f16_control_says_when_the_adapter_has_none() {
    let mut dashboard = Dashboard::loaded("controls=precision");
    assert_eq!(dashboard.main_controls()[0].caveat, None);
    dashboard.probe.as_mut().unwrap().device.f16 = false;
    assert!(dashboard.main_controls()[0].caveat.unwrap().contains("no f16"));
}

#[test]
fn a_sweep_of_two_settings_draws_a_line_for_each_value_of_the_second() {
    let mut dashboard = Dashboard::loaded("read_latency_ms=1");
    dashboard.act(Action::Fill(Field::SweepValues(0), "4,1,2".into()));
    dashboard.act(Action::Fill(Field::SweepSetting(1), "in_order".into()));
    dashboard.act(Action::Sweep);
    let Task::Study(Plan::Sweep(mut config, axes)) = dashboard.task() else { panic!() };
    for (workers, in_order) in axes[0].values.iter().flat_map(|a| axes[1].values.iter().map(move |b| (a, b)))
    {
        config.set("num_workers", workers).and_then(|()| config.set("in_order", in_order)).unwrap();
        dashboard.play(&config);
        dashboard.event(Event::Ended(Ending::Finished));
        assert_eq!(dashboard.phase(), Phase::Running);
    }
    dashboard.done();
    let lines = |block| if let Block::Chart(Chart::Lines(lines)) = block { Some(lines) } else { None };
    let throughput = dashboard.blocks(Tab::Sweep).into_iter().find_map(lines).unwrap();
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
    assert!(dashboard.kept.runs.is_empty());
}

#[test]
fn the_pytorch_line_of_the_latest_change_is_marked() {
    let mut dashboard = Dashboard::loaded("seed=1");
    dashboard.set("prefetch_factor", "7");
    let code = |block| if let Block::Code(lines) = block { Some(lines) } else { None };
    let lines = dashboard.blocks(Tab::PyTorch).into_iter().find_map(code).unwrap();
    let marked: Vec<_> = lines.iter().filter(|line| line.highlighted).map(|line| line.text.trim()).collect();
    assert!(matches!(marked[..], [line] if line.starts_with("prefetch_factor=7")), "{marked:?}");
}
