use super::*;
use crate::platform::Bulk;

fn checkpoint_at_step_32() -> Vec<u8> {
    fake_lab::checkpoint(&Config::default(), 1, 32).to_bytes().unwrap()
}

#[test]
fn autostart_trains_once_the_device_is_known_and_the_data_open() {
    let mut app = App::loaded("autostart=true&seed=3");
    assert!(matches!(app.task(), Task::Train(config, StartFrom::Fresh) if config.seed == 3));
    assert_eq!(app.phase(), Phase::Running);
}

#[test]
fn data_that_does_not_open_is_never_replaced_by_the_sample() {
    let mut app = App::new("data=missing&autostart=true");
    app.done();
    app.take_effects();
    app.receive(Ok(Reply::Done(Err(Error::file("missing is not there").into()))));
    assert_eq!((app.phase(), app.problems()), (Phase::Error, vec!["missing is not there".into()]));
    assert!(app.requests().is_empty());
}

#[test]
fn start_carries_on_after_a_pause() {
    let mut app = App::running(STARVED);
    app.event(Event::Paused);
    assert_eq!(app.phase(), Phase::Paused);
    app.press(&app.transport()[0]);
    assert!(matches!(app.requests()[..], [Request::Command(Command::Resume)]));
}

#[test]
fn the_suggested_change_goes_to_the_run_under_way() {
    let mut app = App::running(STARVED);
    let headline = app.headline();
    assert_eq!(headline.verdict.unwrap().0, Verdict::LoaderBound);
    app.press(&headline.suggestion.unwrap());
    let requests = app.requests();
    assert!(matches!(&requests[..], [Request::Command(Command::Change(config))] if config.num_workers >= 3));
    assert_eq!(app.headline().suggestion, None);
}

#[test]
fn typing_takes_effect_once_after_a_pause() {
    let mut app = App::running(STARVED);
    for (now_ms, text) in [(0.0, "1"), (300.0, "12"), (600.0, "128")] {
        app.tick(now_ms);
        app.act(Action::Type(Field::Setting("batch_size"), text.into()));
    }
    assert!(app.requests().is_empty());
    app.tick(2000.0);
    let requests = app.requests();
    assert!(matches!(&requests[..], [Request::Command(Command::Change(config))] if config.batch_size == 128));
}

#[test]
fn a_value_that_is_not_allowed_stays_in_its_field_and_holds_up_the_start() {
    let mut app = App::loaded("seed=1");
    app.act(Action::Type(Field::Setting("num_workers"), "lots".into()));
    app.act(Action::Start);
    let control = &app.main_controls()[0];
    assert!(control.refused && control.text == "lots" && app.problems()[0].contains("lots"));
    assert!(app.requests().is_empty());
}

#[test]
fn a_setting_for_the_next_run_says_so_and_leaves_this_one_alone() {
    let mut app = App::running("controls=seed");
    app.set("seed", "5");
    assert!(app.requests().is_empty());
    assert_eq!(app.main_controls()[0].caveat.as_deref(), Some("This applies from the next run."));
}

#[test]
fn a_change_made_while_the_run_is_being_prepared_reaches_it() {
    let mut app = App::loaded("autostart=true");
    let Task::Train(config, _) = app.task() else { panic!() };
    app.set("num_workers", "1");
    app.play(&config);
    let requests = app.requests();
    assert!(matches!(&requests[..], [Request::Command(Command::Change(config))] if config.num_workers == 1));
}

#[test]
fn a_refused_change_puts_the_form_back() {
    let mut app = App::running(STARVED);
    app.set("batch_size", "4096");
    app.event(Event::ChangeRefused {
        wanted: Box::new(app.form.config().clone()),
        error: Error::settings("That is too large."),
    });
    assert_eq!((app.form.config().batch_size, app.phase()), (64, Phase::Running));
    assert!(app.problems()[0].starts_with("That is too large."));
}

#[test]
fn after_a_fault_the_way_on_is_the_checkpoint() {
    let mut app = App::running(STARVED);
    app.receive(Ok(Reply::Checkpoint { step: 32, bytes: Bulk(checkpoint_at_step_32()) }));
    app.end(Ending::Failed(Error::device("The GPU was lost.")));
    assert_eq!((app.phase(), app.steps().len()), (Phase::Error, 60));
    app.take_effects();
    app.press(&app.remedies()[0]);
    assert!(
        matches!(app.task(), Task::Train(_, StartFrom::Checkpoint(file)) if file.bytes.0 == checkpoint_at_step_32())
    );
    assert!(app.problems().is_empty());
}

#[test]
fn when_the_lab_dies_the_steps_and_the_checkpoint_stay_and_the_next_lab_opens_the_data_again() {
    let mut app = App::running(STARVED);
    app.receive(Ok(Reply::Checkpoint { step: 32, bytes: Bulk(checkpoint_at_step_32()) }));
    app.receive(Err(Error::worker("it panicked")));
    assert!(matches!(app.take_effects().last(), Some(Effect::CloseLab)));
    assert_eq!(app.phase(), Phase::Error);
    assert!(app.saved(Download::Report).contains("it panicked"));
    app.press(&app.remedies()[0]);
    assert!(matches!(app.task(), Task::Open(..)));
    app.done();
    assert!(
        matches!(app.task(), Task::Train(_, StartFrom::Checkpoint(file)) if file.bytes.0 == checkpoint_at_step_32())
    );
}

#[test]
fn steps_in_a_hidden_tab_are_marked_and_count_in_no_figure() {
    let mut app = App::loaded("num_workers=0&read_latency_ms=1&steps=60&autostart=true");
    let (setup, mut steps) = simulated_run(app.form.config(), &MACHINE);
    app.event(Event::Began(Box::new(setup)));
    (steps[35].loader_wait_ms, steps[35].gpu_starved_ms) = (9000.0, 9000.0);
    for step in steps {
        if [30, 40].contains(&step.step) {
            app.act(Action::Hide(step.step == 30, step.start_ms - 100.0));
        }
        app.event(Event::Steps(vec![step]));
    }
    app.end(Ending::Finished);

    let away: Vec<_> = app.steps().iter().filter(|step| step.away.is_some()).collect();
    assert_eq!(Vec::from_iter(away.iter().map(|step| step.step)), Vec::from_iter(30..40));
    assert!(away.iter().all(|step| step.loader_wait_ms == 0.0 && step.gpu_starved_ms == 0.0));
    assert!(away[5].other_ms >= 9000.0 && away[5].gpu_idle_ms >= 9000.0);
    let unbroken = App::finished("num_workers=0&read_latency_ms=1&steps=60");
    assert_eq!(app.stats()[..2], unbroken.stats()[..2]);
    assert!(app.figure(&Chart::Steps, WIDTH, None).texts().contains(&"tab hidden"));
    assert!(app.notices().iter().any(|notice| notice.contains("leave out 10 step")));
}

#[test]
fn a_study_waits_for_a_hidden_tab_and_a_plain_run_does_not() {
    let commands = |app: &mut App, hidden| {
        app.take_effects();
        app.act(Action::Hide(hidden, 0.0));
        let command = |request| if let Request::Command(command) = request { Some(command) } else { None };
        app.requests().into_iter().filter_map(command).collect::<Vec<_>>()
    };
    assert_eq!(commands(&mut App::running(STARVED), true), []);

    let mut app = App::loaded(STARVED);
    app.act(Action::Tune);
    assert_eq!(commands(&mut app, true), [Command::Pause]);
    app.play(&Config::with("steps=1"));
    assert!(matches!(app.requests()[..], [Request::Command(Command::Pause)]), "and so does its next run");
    assert_eq!(commands(&mut app, false), [Command::Resume]);

    app.event(Event::Paused);
    assert_eq!([commands(&mut app, true), commands(&mut app, false)].concat(), []);
}

#[test]
fn several_adapters_are_a_menu_among_the_main_controls() {
    let mut app = App::new("adapter=INTEL");
    let adapter = |app: &App| app.main_controls().into_iter().find(|it| it.label == "adapter");
    assert_eq!(adapter(&app), None);
    let Reply::Hardware(hardware) = probed(&Config::default()) else { panic!() };
    app.receive(Ok(Reply::Hardware(Hardware {
        adapters: vec!["Radeon (Vulkan)".into(), "Intel (Vulkan)".into()],
        ..hardware
    })));
    app.done();
    app.done();
    app.take_effects();
    let menu = adapter(&app).unwrap();
    assert_eq!((menu.widget, &*menu.text), (Widget::Menu(app.adapters().to_vec()), "Intel (Vulkan)"));
    app.set("adapter", "Radeon (Vulkan)");
    assert!(
        matches!(app.task(), Task::FindHardware(config) if config.adapter.as_deref() == Some("Radeon (Vulkan)"))
    );
}

#[test]
fn a_saved_report_opens_to_the_same_chart_and_figures() {
    let mut first = App::finished(STARVED);
    let mut second = App::loaded("seed=1");
    second
        .open_file(FileKind::Report, NamedFile::new("run.json", first.saved(Download::Report).into()))
        .unwrap();
    assert_eq!(second.figure(&Chart::Steps, WIDTH, None), first.figure(&Chart::Steps, WIDTH, None));
    assert_eq!(second.stats(), first.stats());

    let refusal = second.open_file(FileKind::Report, NamedFile::new("cut.json", "{\"format\"".into()));
    second.complain(refusal.unwrap_err());
    assert!(second.problems()[0].starts_with("cut.json: "));
    assert_eq!(second.stats(), first.stats());
}
