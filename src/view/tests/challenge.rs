//! The challenge, as a student takes it and a lecturer marks it.

use super::*;
use crate::app::{Files, Kept, Visit};
use crate::classroom::{Marker, Request as Marking};
use crate::platform::Bulk;
use crate::study::lesson::Lesson;
use crate::study::lesson::tests::LAPTOP;

/// Its one cause is the checkpoints.
fn pauses() -> u64 {
    let is_it = |seed: &u64| Lesson::challenge(*seed).answer == 6;
    (0..).find(is_it).unwrap()
}

impl App {
    fn at_the_question(seed: u64) -> Self {
        let mut app = Self::loaded(&format!("lesson=mystery&seed={seed}"));
        app.act(Action::Start);
        app.serve(LAPTOP);
        app
    }

    fn name_the_cause(&mut self, number: usize) {
        self.act(Action::Fill(Field::Prediction, (number - 1).to_string()));
        self.press(&self.lesson_button("This is my answer"));
    }

    fn take_turn(&mut self, label: &str) {
        self.press(&self.lesson_button(label));
        self.serve(LAPTOP);
    }

    fn handed_in(&mut self, student: &str) -> Vec<u8> {
        self.act(Action::Fill(Field::Student, student.into()));
        self.saved(Download::HandIn).into()
    }
}

#[test]
fn the_settings_and_the_advice_are_withheld_until_the_end() {
    let mut app = App::at_the_question(pauses());
    let everything = |app: &mut App| {
        let tabs = Tab::ALL.map(|tab| app.blocks(tab));
        format!("{tabs:?} {:?} {:?} {} {}", app.headline(), app.notices(), app.lesson_text(), app.query())
    };
    app.name_the_cause(6);
    assert!(!everything(&mut app).contains("pause_"), "{}", everything(&mut app));
    assert_eq!(app.headline().verdict, None);
    for action in [Action::Download(Download::Report), Action::Download(Download::Script), Action::Explore] {
        app.act(action);
        assert!(app.problems()[0].contains("give the answer away") && app.mode() == Mode::Lessons);
    }

    app.take_turn("Save checkpoints in the background");
    app.take_turn("Finish and explain");
    assert!(
        app.lesson_text().contains("100% of the best speed") && everything(&mut app).contains("pause_ms")
    );
    app.press(&app.lesson_button("Another case"));
    assert_eq!(app.query(), format!("lesson=mystery&seed={}", pauses() + 1));
}

#[test]
fn leaving_it_leaves_no_run_that_tells_its_settings() {
    let mut app = App::at_the_question(pauses());
    app.act(Action::Switch(Mode::Playground));
    let tabs = [Tab::Compare, Tab::Files, Tab::PyTorch].map(|tab| app.blocks(tab));
    assert!(app.runs.all().is_empty() && !format!("{tabs:?}").contains("pause_"));
}

#[test]
fn a_reload_gives_no_change_back_and_the_named_cause_stands() {
    let mut app = App::at_the_question(pauses());
    app.name_the_cause(1);
    let progress = Some(app.stored_progress());
    app.act(Action::Fill(Field::Prediction, "5".into()));
    app.take_turn("Use 4 workers");
    let visit = Visit::read(Files::from_iter(app.changes_to_store().unwrap().written)).ok();
    // A link without a seed comes back to the case that was begun.
    let reloaded = App::open("lesson=mystery", Kept { history: None, progress, visit });
    assert_eq!((reloaded.query(), reloaded.lesson_text()), (app.query(), app.lesson_text()));
    assert!(
        app.lesson_text().contains("2 changes are left") && app.lesson_text().contains("You chose: Storage")
    );
}

#[test]
fn a_case_that_was_left_goes_on_from_where_it_stood() {
    let seen =
        |app: &mut App| format!("{} {} {:?}", app.query(), app.lesson_text(), app.blocks(Tab::Timeline));
    for (elsewhere, reloads) in [("", false), ("", true), ("decode-once", false), ("decode-once", true)] {
        let mut app = App::at_the_question(pauses());
        app.name_the_cause(1);
        let progress = Some(app.stored_progress());
        app.take_turn("Use 4 workers");
        let before = seen(&mut app);
        match elsewhere {
            "" => app.act(Action::Switch(Mode::Playground)),
            lesson => app.act(Action::Fill(Field::Lesson, lesson.into())),
        }
        if reloads {
            let visit = Visit::read(Files::from_iter(app.changes_to_store().unwrap().written)).ok();
            app = App::open(&app.query(), Kept { history: None, progress, visit });
        }
        assert!(app.runs.all().is_empty());
        app.act(Action::Fill(Field::Lesson, "mystery".into()));
        assert_eq!(seen(&mut app), before, "{elsewhere} {reloads}");
        assert!(before.contains("2 changes are left") && app.runs.pinned().is_some());
    }
}

#[test]
fn a_link_without_a_seed_draws_one_and_puts_it_in_the_address() {
    let mut app = App::new("lesson=Mystery");
    let seed = app.course.attempt().unwrap().lesson.seed.unwrap();
    let wanted = format!("lesson=mystery&seed={seed}");
    let is_it =
        |effect: &Effect| matches!(effect, Effect::Address { query, replace: true } if *query == wanted);
    assert!(app.take_effects().iter().any(is_it));
    assert_eq!(
        App::new("seed=7&lesson=mystery").form.config().seed,
        0,
        "it is no setting of the playground's"
    );
    assert!(App::new("lesson=mystery&seed=seven").problems()[0].contains("seed"));
}

#[test]
fn each_case_is_marked_with_its_seed_and_the_speed_that_was_reached() {
    let take = |student, seed, cause, change: Option<&str>| {
        let mut app = App::at_the_question(seed);
        app.name_the_cause(cause);
        if let Some(change) = change {
            app.take_turn(change);
        }
        app.take_turn("Finish and explain");
        app.handed_in(student)
    };
    let mark = |files: &[(&str, Vec<u8>)]| {
        Marker::mark(Marking::Read("class.zip".into(), Bulk(crate::classroom::tests::zip(files)))).unwrap()
    };
    let seed = pauses();
    let files = [
        ("a.json", take("a", seed, 6, Some("Save checkpoints in the background"))),
        ("b.json", take("b", seed, 1, None)),
        ("c.json", take("c", seed + 1, 1, None)),
    ];
    let of_one_case = mark(&files[..2]);
    let csv = String::from_utf8(of_one_case.csv.clone()).unwrap();
    let lines = Vec::from_iter(csv.lines());
    assert!(lines[0].ends_with(",seed,reached"), "{csv}");
    assert!(lines[1].contains(",right,1,") && lines[1].ends_with(&format!(",{seed},1.00")), "{csv}");
    assert!(lines[2].contains(",wrong,0,") && lines[2].contains(&format!(",{seed},0.")), "{csv}");
    assert!(of_one_case.questions[0].choices[5].is_right);
    assert!(mark(&files).questions[0].choices.iter().all(|choice| !choice.is_right));
}

#[test]
fn only_the_group_of_the_open_lesson_is_unfolded_and_every_lesson_is_in_one() {
    let folds = App::loaded("lesson=checkpoint-pause").folded_controls();
    assert_eq!(Vec::from_iter(folds.iter().map(|fold| fold.is_open)), [false, false, false, true]);
    let names = folds.iter().flat_map(|fold| match &fold.controls[0].widget {
        Widget::Choices(choices) => choices.iter().map(|(name, _)| name.clone()),
        other => panic!("{other:?}"),
    });
    assert!(names.eq(Lesson::syllabus().into_iter().map(|lesson| lesson.name)));
}
