use super::*;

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
    dashboard.hear(Ok(News::Kept { step: 32 }));
    dashboard.end(Ending::Failed(Error::device("The GPU was lost.")));
    assert_eq!((dashboard.phase(), dashboard.steps().len()), (Phase::Error, 60));
    dashboard.take_effects();
    dashboard.press(&dashboard.ways_on()[0]);
    assert!(matches!(dashboard.task(), Task::Train(_, Origin::Kept)));
    assert!(dashboard.alerts().is_empty());
}

#[test]
fn when_the_lab_dies_the_steps_stay_and_the_next_lab_opens_the_data_again() {
    let mut dashboard = Dashboard::running(STARVED);
    dashboard.hear(Ok(News::Kept { step: 32 }));
    dashboard.hear(Err(Error::worker("it panicked")));
    assert!(matches!(dashboard.take_effects().last(), Some(Effect::CloseLab)));
    assert_eq!(dashboard.phase(), Phase::Error);
    assert!(dashboard.ways_on().iter().all(|button| button.press != Press::Act(Action::Recover)));
    assert!(dashboard.saved(Download::Report).contains("it panicked"));
    dashboard.act(Action::Start);
    assert!(matches!(dashboard.task(), Task::Open(_)));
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
