use super::*;
use crate::lab::Kept;
use crate::platform::Bulk;

fn kept_at_step_32() -> News {
    News::Kept(Box::new(Kept { step: 32, config: Config::default(), bytes: Bulk(vec![32]) }))
}

#[test]
fn autostart_trains_once_the_device_is_known_and_the_data_open() {
    let mut dashboard = Dashboard::loaded("autostart=true&seed=3");
    assert!(matches!(dashboard.task(), Task::Train(config, Origin::Fresh) if config.seed == 3));
    assert_eq!(dashboard.phase(), Phase::Running);
}

#[test]
fn data_that_does_not_open_is_never_replaced_by_the_sample() {
    let mut dashboard = Dashboard::new("data=missing&autostart=true");
    dashboard.done();
    dashboard.take_effects();
    dashboard.hear(Ok(News::Done(Err(Error::file("missing is not there")))));
    assert_eq!((dashboard.phase(), dashboard.alerts()), (Phase::Error, vec!["missing is not there".into()]));
    assert!(dashboard.requests().is_empty());
}

#[test]
fn start_carries_on_after_a_pause() {
    let mut dashboard = Dashboard::running(STARVED);
    dashboard.event(Event::Paused);
    assert_eq!(dashboard.phase(), Phase::Paused);
    dashboard.press(&dashboard.transport()[0]);
    assert!(matches!(dashboard.requests()[..], [Request::Command(Command::Resume)]));
}

#[test]
fn the_suggested_change_goes_to_the_run_under_way() {
    let mut dashboard = Dashboard::running(STARVED);
    let headline = dashboard.headline();
    assert_eq!(headline.verdict, Some("loader-bound"));
    dashboard.press(&headline.suggestion.unwrap());
    let requests = dashboard.requests();
    assert!(matches!(&requests[..], [Request::Command(Command::Change(config))] if config.num_workers >= 3));
    assert_eq!(dashboard.headline().suggestion, None);
}

#[test]
fn typing_takes_effect_once_after_a_pause() {
    let mut dashboard = Dashboard::running(STARVED);
    for (now_ms, text) in [(0.0, "1"), (300.0, "12"), (600.0, "128")] {
        dashboard.tick(now_ms);
        dashboard.act(Action::Type(Field::Setting("batch_size"), text.into()));
    }
    assert!(dashboard.requests().is_empty());
    dashboard.tick(2000.0);
    let requests = dashboard.requests();
    assert!(matches!(&requests[..], [Request::Command(Command::Change(config))] if config.batch_size == 128));
}

#[test]
fn a_value_that_is_not_allowed_stays_in_its_field_and_holds_up_the_start() {
    let mut dashboard = Dashboard::loaded("seed=1");
    dashboard.act(Action::Type(Field::Setting("num_workers"), "lots".into()));
    dashboard.act(Action::Start);
    let control = &dashboard.main_controls()[0];
    assert!(control.refused && control.text == "lots" && dashboard.alerts()[0].contains("lots"));
    assert!(dashboard.requests().is_empty());
}

#[test]
fn a_setting_for_the_next_run_says_so_and_leaves_this_one_alone() {
    let mut dashboard = Dashboard::running("controls=seed");
    dashboard.set("seed", "5");
    assert!(dashboard.requests().is_empty());
    assert_eq!(dashboard.main_controls()[0].caveat, Some("This applies from the next run."));
}

#[test]
fn a_change_made_while_the_run_is_being_prepared_reaches_it() {
    let mut dashboard = Dashboard::loaded("autostart=true");
    let Task::Train(config, _) = dashboard.task() else { panic!() };
    dashboard.set("num_workers", "1");
    dashboard.play(&config);
    let requests = dashboard.requests();
    assert!(matches!(&requests[..], [Request::Command(Command::Change(config))] if config.num_workers == 1));
}

#[test]
fn a_refused_change_puts_the_form_back() {
    let mut dashboard = Dashboard::running(STARVED);
    dashboard.set("batch_size", "4096");
    dashboard.event(Event::ChangeRefused(Error::settings("That is too large.")));
    assert_eq!((dashboard.form.config.batch_size, dashboard.phase()), (64, Phase::Running));
    assert!(dashboard.alerts()[0].starts_with("That is too large."));
}

#[test]
fn after_a_fault_the_way_on_is_the_checkpoint() {
    let mut dashboard = Dashboard::running(STARVED);
    dashboard.hear(Ok(kept_at_step_32()));
    dashboard.end(Ending::Failed(Error::device("The GPU was lost.")));
    assert_eq!((dashboard.phase(), dashboard.steps().len()), (Phase::Error, 60));
    dashboard.take_effects();
    dashboard.press(&dashboard.ways_on()[0]);
    assert!(matches!(dashboard.task(), Task::Train(_, Origin::Checkpoint(file)) if file.bytes.0 == [32]));
    assert!(dashboard.alerts().is_empty());
}

#[test]
fn when_the_lab_dies_the_steps_and_the_checkpoint_stay_and_the_next_lab_opens_the_data_again() {
    let mut dashboard = Dashboard::running(STARVED);
    dashboard.hear(Ok(kept_at_step_32()));
    dashboard.hear(Err(Error::worker("it panicked")));
    assert!(matches!(dashboard.take_effects().last(), Some(Effect::CloseLab)));
    assert_eq!(dashboard.phase(), Phase::Error);
    assert!(dashboard.saved(Download::Report).contains("it panicked"));
    dashboard.press(&dashboard.ways_on()[0]);
    assert!(matches!(dashboard.task(), Task::Open(_)));
    dashboard.done();
    assert!(matches!(dashboard.task(), Task::Train(_, Origin::Checkpoint(file)) if file.bytes.0 == [32]));
}

#[test]
fn steps_in_a_hidden_tab_are_marked_and_count_in_no_figure() {
    let mut dashboard = Dashboard::loaded("num_workers=0&read_latency_ms=1&steps=60&autostart=true");
    let (setup, mut steps) = simulated_run(&dashboard.form.config, &MACHINE);
    dashboard.event(Event::Began(Box::new(setup)));
    (steps[35].loader_wait_ms, steps[35].gpu_starved_ms) = (9000.0, 9000.0);
    for step in steps {
        if [30, 40].contains(&step.step) {
            dashboard.act(Action::Hide(step.step == 30, step.start_ms - 100.0));
        }
        dashboard.event(Event::Step(Box::new(step)));
    }
    dashboard.end(Ending::Finished);

    let away: Vec<_> = dashboard.steps().iter().filter(|step| step.away.is_some()).collect();
    assert_eq!(Vec::from_iter(away.iter().map(|step| step.step)), Vec::from_iter(30..40));
    assert!(away.iter().all(|step| step.loader_wait_ms == 0.0 && step.gpu_starved_ms == 0.0));
    assert!(away[5].other_ms >= 9000.0 && away[5].gpu_idle_ms >= 9000.0);
    let unbroken = Dashboard::finished("num_workers=0&read_latency_ms=1&steps=60");
    assert_eq!(dashboard.stats()[..3], unbroken.stats()[..3]);
    assert!(dashboard.figure(&Chart::Steps, WIDTH, None).texts().contains(&"tab hidden"));
    assert!(dashboard.notices().iter().any(|notice| notice.contains("leave out 10 step")));
}

#[test]
fn a_study_waits_for_a_hidden_tab_and_a_plain_run_does_not() {
    let commands = |dashboard: &mut Dashboard, hidden| {
        dashboard.take_effects();
        dashboard.act(Action::Hide(hidden, 0.0));
        let command = |request| if let Request::Command(command) = request { Some(command) } else { None };
        dashboard.requests().into_iter().filter_map(command).collect::<Vec<_>>()
    };
    assert_eq!(commands(&mut Dashboard::running(STARVED), true), []);

    let mut dashboard = Dashboard::loaded(STARVED);
    dashboard.act(Action::Tune);
    assert_eq!(commands(&mut dashboard, true), [Command::Pause]);
    dashboard.play(&Config::with("steps=1"));
    assert!(
        matches!(dashboard.requests()[..], [Request::Command(Command::Pause)]),
        "and so does its next run"
    );
    assert_eq!(commands(&mut dashboard, false), [Command::Resume]);

    dashboard.event(Event::Paused);
    assert_eq!([commands(&mut dashboard, true), commands(&mut dashboard, false)].concat(), []);
}

#[test]
fn several_adapters_are_a_menu_among_the_main_controls() {
    let mut dashboard = Dashboard::loaded("adapter=INTEL");
    let adapter =
        |dashboard: &Dashboard| dashboard.main_controls().into_iter().find(|it| it.label == "adapter");
    assert_eq!(adapter(&dashboard), None);
    dashboard.adapters = vec!["Radeon (Vulkan)".into(), "Intel (Vulkan)".into()];
    let menu = adapter(&dashboard).unwrap();
    assert_eq!((menu.widget, &*menu.text), (Widget::Menu(dashboard.adapters.clone()), "Intel (Vulkan)"));
    dashboard.set("adapter", "Radeon (Vulkan)");
    assert!(
        matches!(dashboard.task(), Task::Probe(config) if config.adapter.as_deref() == Some("Radeon (Vulkan)"))
    );
}

#[test]
fn a_saved_report_opens_to_the_same_chart_and_figures() {
    let mut first = Dashboard::finished(STARVED);
    let mut second = Dashboard::loaded("seed=1");
    second.act(Action::Open(FileUse::Report, "run.json".into(), first.saved(Download::Report).into()));
    assert_eq!(second.figure(&Chart::Steps, WIDTH, None), first.figure(&Chart::Steps, WIDTH, None));
    assert_eq!(second.stats(), first.stats());

    second.act(Action::Open(FileUse::Report, "cut.json".into(), "{\"format\"".into()));
    assert!(second.alerts()[0].starts_with("cut.json: "));
    assert_eq!(second.stats(), first.stats());
}
