use super::*;

#[test]
fn a_link_reads_back_as_the_same_experiment() {
    for text in [
        "num_workers=4",
        "recipe=speedrun&batch_size=64&nesterov=false",
        "lesson=periodic-stall&augment=crop,flip&shuffle=false&model=conv:8,relu,flatten,linear",
        "data=a%26b%3Dc+%23d&lr=0.01&controls=num_workers,lr&embed=true",
    ] {
        let app = App::new(text);
        assert_eq!((app.query().as_str(), app.problems()), (text, vec![]));
    }
}

#[test]
fn only_a_query_that_says_nothing_opens_the_lessons() {
    assert_eq!(App::new("").mode(), Mode::Lessons);
    assert_eq!(App::new("?utm_source=mail&fbclid=1").mode(), Mode::Lessons);
    assert_eq!(App::new("?autostart=true").mode(), Mode::Playground);
    let mut app = App::new("");
    app.act(Action::Switch(Mode::Playground));
    assert_eq!(App::new(&app.query()).mode(), Mode::Playground);
}

#[test]
fn a_link_with_a_mistake_names_it_keeps_the_rest_and_does_not_start() {
    for (mistake, named) in [
        ("num_wrokers=2", "num_wrokers"),
        ("num_workers=99", "from 0 to 64"),
        ("controls=colour", "colour"),
        ("embed=maybe", "true or false"),
        ("stored_size=64", "encoding=png"),
        ("model=conv:8", "flatten"),
    ] {
        let mut app = App::loaded(&format!("autostart=true&{mistake}&batch_size=8&utm_medium=x"));
        assert!(matches!(&app.problems()[..], [alert] if alert.contains(named)), "{:?}", app.problems());
        assert_eq!((app.phase(), app.form.config().batch_size), (Phase::Ready, 8));
        assert!(app.requests().is_empty());
    }
}

#[test]
fn a_link_can_choose_the_controls() {
    let app = App::loaded("controls=lr,num-workers,lr");
    let labels: Vec<_> = app.main_controls().into_iter().map(|control| control.label).collect();
    assert_eq!(labels, ["lr", "num_workers"]);
    assert!(app.folded_controls().is_empty());
}

#[test]
fn otherwise_every_setting_has_one_control() {
    let app = App::loaded("seed=1");
    let folded = app.folded_controls().into_iter().flat_map(|fold| fold.controls);
    let mut labels: Vec<_> =
        app.main_controls().into_iter().chain(folded).map(|control| control.label).collect();
    let mut names: Vec<_> = crate::config::SETTINGS.iter().map(|setting| setting.name).collect();
    labels.sort();
    names.sort();
    assert_eq!(labels, names);
}

#[test]
fn a_change_moves_the_address_and_going_back_does_not() {
    let mut app = App::loaded("seed=1");
    app.take_effects();
    app.set("batch_size", "8");
    assert!(
        matches!(&app.take_effects()[..], [Effect::Address { query, replace: false }] if query == "batch_size=8&seed=1")
    );
    app.act(Action::Visit("?seed=1&autostart=true".into()));
    assert_eq!(*app.form.config(), Config::with("seed=1"));
    assert!(app.take_effects().is_empty());
}

#[test]
fn what_a_course_system_adds_is_passed_over_but_a_slip_is_not() {
    let added = "module_item_id=7&si=x&id=1&date=2&mode=view&session_id=3&course_id=4&lang=de&wrap=1&display=inline&start=0";
    assert_eq!(App::new(added).mode(), Mode::Lessons);
    let app = App::loaded(&format!("{added}&lesson=slow-batch&amp;autostart=true"));
    assert_eq!((app.phase(), app.problems()), (Phase::Running, vec![]));
    for slip in
        ["Lesson", "lessons", "autostrat", "Seed", "numworkers", "workers", "prefetch", "batchsize", "epoch"]
    {
        assert!(App::new(&format!("{slip}=1")).problems().concat().contains(slip), "{slip}");
    }
    let app = App::new("lang=zh_cn");
    assert_eq!((app.mode(), &*app.query()), (Mode::Lessons, "lesson=&lang=zh-CN"));
}

#[test]
fn a_recipe_gives_defaults_wherever_it_stands_in_a_link_and_takes_them_away_again() {
    let mut app = App::loaded("batch_size=64&seed=3&recipe=speedrun");
    let config = app.form.config();
    assert_eq!(
        (config.batch_size, config.seed, config.model.as_str(), config.tta),
        (64, 3, "airbench", true)
    );
    app.act(Action::Fill(Field::Setting("recipe"), "none".into()));
    assert_eq!(*app.form.config(), Config::with("seed=3"));
}
