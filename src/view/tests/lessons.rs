use futures::executor::block_on;

use super::*;
use crate::error::Result;
use crate::report::{Report, simulated_report};
use crate::study::lesson::tests::{LAPTOP, OWN_LESSON, Virtual};
use crate::study::{Outcome, Runner, Study};

/// Runs in virtual time, and tells the app as the lab would.
struct Relay<'a>(&'a std::cell::RefCell<&'a mut App>, Virtual);

impl Runner for Relay<'_> {
    async fn check(&mut self, _: &Config) -> Result<(), Halt> {
        Ok(())
    }

    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<(), Halt>) {
        let (imagined, mut app) = (self.1.imagine(config), self.0.borrow_mut());
        let (setup, steps) = simulated_run(config, &imagined);
        app.event(Event::Began(Box::new(setup)));
        steps.into_iter().for_each(|step| app.event(Event::Steps(vec![step])));
        app.event(Event::Ended(Ending::Finished));
        (Some(simulated_report(config, &imagined)), Ok(()))
    }
}

impl App {
    fn serve_one(&mut self, machine: Virtual) {
        let Task::Lesson(stage) = self.task() else { panic!("a lesson sends only its stages") };
        let this = std::cell::RefCell::new(self);
        let tell = |event| {
            let mut app = this.borrow_mut();
            app.receive(Ok(Reply::Study(event)));
            let outcome = app.course.attempt().and_then(|attempt| attempt.outcome()).map(|it| it.0);
            assert!(matches!(outcome, None | Some(Outcome::Unavailable)), "it is shown before it is final");
        };
        block_on(stage.run(&mut Relay(&this, machine), &tell)).1.unwrap();
        this.borrow_mut().done();
    }

    pub(super) fn serve(&mut self, machine: Virtual) {
        while self.phase() == Phase::Running {
            self.serve_one(machine);
        }
    }

    pub(super) fn lesson_text(&self) -> String {
        format!("{:?}", self.leading_cards())
    }

    pub(super) fn lesson_button(&self, label: &str) -> Button {
        let buttons = |block| if let Block::Buttons(buttons) = block { buttons } else { Vec::new() };
        let mut all = self.leading_cards().into_iter().flat_map(|card| card.blocks).flat_map(buttons);
        all.find(|button| button.label == label).unwrap_or_else(|| panic!("{}", self.lesson_text()))
    }

    fn lesson_study(&mut self) -> Study {
        Study::from_any_json(self.saved(Download::Report).as_bytes()).unwrap()
    }

    fn sequence(&mut self) -> Vec<String> {
        let chart = |block| if let Block::Chart(chart) = block { Some(chart) } else { None };
        let chart = self.blocks(Tab::Step).into_iter().find_map(chart).unwrap();
        self.table(&chart).rows.into_iter().map(|row| row[0].clone()).collect()
    }
}

#[test]
fn start_shows_a_starved_gpu_and_waits_for_the_one_change_that_feeds_it() {
    let mut app = App::loaded("");
    app.act(Action::Start);
    app.serve(LAPTOP);
    let headline = app.headline();
    assert_eq!((headline.verdict.unwrap().0, headline.suggestion), (Verdict::LoaderBound, None));

    let wrong = 1;
    app.act(Action::Fill(Field::Prediction, wrong.to_string()));
    app.press(&app.lesson_button("Try num_workers=4"));
    app.act(Action::Fill(Field::Prediction, ((wrong + 1) % 2).to_string()));
    app.serve(LAPTOP);
    assert_eq!((app.phase(), app.headline().verdict.unwrap().0), (Phase::Finished, Verdict::GpuBound));
    assert!(app.lesson_text().contains("You chose: Each batch loads faster, as"));
    let study = app.lesson_study();
    assert_eq!((study.lesson_result.unwrap().outcome, study.runs.len()), (Outcome::Shown, 2));

    app.press(&app.lesson_button("Explore these settings"));
    assert_eq!((app.mode(), app.lesson_cards()), (Mode::Playground, Vec::new()));
    assert_eq!(app.form.config().stored_size, study.runs[1].config.stored_size);
}

#[test]
fn the_button_that_was_pressed_keeps_its_place_while_a_lesson_starts_over() {
    let mut app = App::loaded("lesson=periodic-stall");
    app.act(Action::Start);
    app.serve_one(LAPTOP);
    let slower = Virtual { fixed_ms: 2.5 * LAPTOP.fixed_ms, tiny_ms: 2.5 * LAPTOP.tiny_ms, ..LAPTOP };
    app.serve(slower);
    app.act(Action::TryChange);
    while app.phase() == Phase::Running {
        app.serve_one(slower);
        // A page's element, and a keyboard's focus with it, lasts as long as its place holds the same kind of block.
        assert!(matches!(app.lesson_cards()[1].blocks[1], Block::Buttons(_)));
    }
    assert!(app.lesson_text().contains("speed changed"));
}

#[test]
fn autostart_runs_a_lesson_through_and_the_next_is_one_press_away() {
    let mut app = App::loaded("lesson=periodic-stall&autostart=true");
    app.serve(LAPTOP);
    assert_eq!(app.lesson_study().runs.len(), 3);
    app.press(&app.lesson_button("Next lesson"));
    assert_eq!((app.query(), app.phase()), ("lesson=uneven-batches".into(), Phase::Ready));
}

#[test]
fn an_unavailable_lesson_finishes_with_its_reason() {
    let mut app = App::loaded("lesson=work-on-gpu&autostart=true");
    app.serve(Virtual { software: true, ..LAPTOP });
    assert!(app.phase() == Phase::Finished && app.report_button().enabled);
    assert!(app.lesson_text().contains("needs a hardware GPU"));
    assert_eq!(app.lesson_study().lesson_result.unwrap().outcome, Outcome::Unavailable);
}

#[test]
fn a_run_of_a_lesson_that_was_left_does_not_count_for_the_next() {
    let mut app = App::loaded("lesson=starved-gpu&autostart=true");
    app.serve_one(LAPTOP);
    app.take_effects();
    app.act(Action::Visit("lesson=decode-once".into()));
    assert!(matches!(app.requests()[..], [Request::Command(Command::Stop)]));
    app.play(&Config::default());
    app.end(Ending::Finished);
    assert_eq!(app.phase(), Phase::Ready);
    let study = app.lesson_study();
    assert!(study.runs.is_empty() && study.calibration.is_empty());
}

#[test]
fn a_lesson_that_cannot_be_opened_says_why_and_does_not_start() {
    for name in
        ["starvd", "../up.toml", "//other.example/a.toml", "https://other.example/a.toml", "a%5Cb.toml"]
    {
        let mut app = App::new(&format!("lesson={name}&autostart=true"));
        assert!(!app.take_effects().iter().any(|effect| matches!(effect, Effect::Fetch(_))), "{name}");
        assert_eq!((app.problems().len(), app.queue.is_training()), (1, false), "{name}");
    }
    let mut app = App::loaded("lesson=mine.toml&autostart=true");
    app.lesson_fetched("mine.toml", Ok(b"<html>".into()));
    assert!(app.problems()[0].starts_with("mine.toml: line 1") && app.phase() == Phase::Ready);
}

#[test]
fn a_lecturers_file_is_fetched_and_then_run() {
    let mut app = App::loaded("lesson=week-3/mine.toml&autostart=true");
    assert_eq!(app.phase(), Phase::Loading);
    app.lesson_fetched("week-3/mine.toml", Ok(OWN_LESSON.into()));
    app.serve(LAPTOP);
    let findings = app.lesson_study().lesson_result.unwrap();
    assert_eq!((&*findings.lesson, findings.outcome), ("mine", Outcome::Shown));
}

#[test]
fn the_sequence_diagram_follows_the_settings() {
    let says = |query, words: &str| App::loaded(query).sequence().iter().any(|it| it.contains(words));
    assert!(says("num_workers=0", "loads batch 0 itself") && !says("num_workers=0", "Worker"));
    assert!(says("num_workers=2", "Worker 1 begins") && !says("num_workers=2", "Worker 2"));
    assert!(says("num_workers=1", "it starves") && !says("num_workers=4", "it starves"));
    assert!(says("steps_in_flight=1", "loss.item()") && !says("steps_in_flight=3", "loss.item()"));
    assert!(!says("cache=gpu", "load"));
    let taken = |query| {
        let moments = App::loaded(query).sequence();
        [3, 4]
            .map(|batch| moments.iter().position(|it| it.contains(&format!("takes batch {batch} "))).unwrap())
    };
    assert!(taken("slow_every=4").is_sorted() && !taken("slow_every=4&in_order=false").is_sorted());
}

#[test]
fn stepping_through_the_diagram_tells_each_moment_once() {
    let mut app = App::loaded("num_workers=2");
    for moment in app.sequence() {
        let Block::Buttons(buttons) = app.blocks(Tab::Step).remove(0) else { panic!() };
        app.press(&buttons[1]);
        let Block::Text(caption) = app.blocks(Tab::Step).remove(2) else { panic!() };
        assert!(caption.ends_with(moment.split_once(". ").unwrap().1), "{caption}");
    }
    let Block::Buttons(buttons) = app.blocks(Tab::Step).remove(0) else { panic!() };
    assert!(!buttons[1].enabled);
}

impl App {
    fn take_lesson_predicting(&mut self, choice: &str, machine: Virtual) {
        self.take_effects();
        self.act(Action::Start);
        self.serve(machine);
        self.act(Action::Fill(Field::Prediction, choice.into()));
        self.take_effects();
        self.act(Action::Start);
        self.serve(machine);
    }

    pub(super) fn stored_progress(&mut self) -> String {
        let stored =
            |effect| if let Effect::Store(Stored::Progress, text) = effect { Some(text) } else { None };
        self.take_effects().into_iter().filter_map(stored).next_back().unwrap()
    }
}

#[test]
fn nothing_gives_the_answer_away_and_start_does_not_skip_the_question() {
    let mut app = App::loaded("");
    app.act(Action::Start);
    app.serve(LAPTOP);
    let has_advice = |app: &mut App| app.blocks(Tab::Overview).iter().any(|it| matches!(it, Block::List(_)));
    assert!(!has_advice(&mut app) && app.before_caption().is_none());
    app.act(Action::Start);
    assert!(app.requests().is_empty() && app.progress().text.starts_with("Your turn"));

    app.act(Action::Fill(Field::Prediction, "2".into()));
    app.act(Action::Start);
    assert!(app.lesson_text().contains("enabled: false, refused"), "the choices are locked during the run");
    app.serve(LAPTOP);
    assert!(has_advice(&mut app));
    assert_eq!(app.before_caption().unwrap(), "Before: No workers");
    // The later run has more steps, so each is set against its own busy time.
    let starved = |chart| {
        let figure = app.figure(&chart, WIDTH, None);
        let area =
            |ink| figure.rects(ink).iter().map(|it| (it.bottom - it.top) * (it.right - it.left)).sum::<f64>();
        area(Ink::Starved) / area(Ink::Busy)
    };
    assert!(starved(Chart::Before) > 3.0 * starved(Chart::Steps));
}

#[test]
fn a_finished_lesson_outlasts_leaving_and_a_reload_and_its_prediction_stands() {
    let mut app = App::loaded("");
    app.take_lesson_predicting("0", LAPTOP);
    let (seen, stored) = (app.lesson_cards().remove(0), app.stored_progress());
    for leave in [Action::Explore, Action::Fill(Field::Lesson, "slow-batch".into())] {
        app.act(leave);
        app.act(Action::Fill(Field::Lesson, "starved-gpu".into()));
        assert_eq!(app.lesson_cards()[0], seen);
    }
    let mut app = App::loaded("");
    app.restore_stored(Stored::Progress, &stored);
    assert_eq!(app.lesson_cards()[0], seen);
    assert_eq!(format!("{:?}", app.folded_controls()).matches("(done)").count(), 1);

    app.act(Action::Fill(Field::Prediction, "2".into()));
    app.act(Action::Start);
    app.serve(LAPTOP);
    assert!(app.lesson_text().contains("You chose: Nothing"));
    app.act(Action::Download(Download::HandIn));
    assert!(app.problems()[0].contains("Type your name"));
    app.act(Action::Fill(Field::Student, "学生甲".into()));
    app.act(Action::ForgetProgress);
    assert!(app.lesson_cards().len() == 2 && app.progress.hand_in().lessons.is_empty());
    app.act(Action::UndoForgetProgress);
    let hand_in = crate::classroom::HandIn::from_json(app.saved(Download::HandIn).as_bytes()).unwrap();
    assert_eq!(
        (&*hand_in.student, hand_in.lessons[0].prediction, hand_in.lessons[0].tries),
        ("学生甲", Some(1), 2)
    );
}

#[test]
fn progress_that_cannot_be_read_is_not_written_over() {
    let (mut app, newer) = (App::loaded(""), r#"{"format":"loaderlab-hand-in","version":2}"#);
    app.restore_stored(Stored::Progress, newer);
    app.take_lesson_predicting("0", LAPTOP);
    assert_eq!((app.stored_progress().as_str(), app.progress.hand_in().lessons.len()), (newer, 1));
    assert!(format!("{:?}", app.blocks(Tab::Class)).contains("will go when you leave"));
}

#[test]
fn a_lessons_own_data_is_opened_for_it_alone() {
    let mut app = App::loaded("lesson=week-3/mine.toml");
    let opened = |app: &mut App| {
        let Task::Open(source, _) = app.task() else { panic!("data is opened first") };
        app.receive(Ok(Reply::Opened(Overview::default())));
        app.done();
        source.setting()
    };
    app.lesson_fetched("week-3/mine.toml", Ok(OWN_LESSON.replace("num_workers=0", "data=pets.zip").into()));
    assert_eq!(
        (opened(&mut app).as_deref(), &*app.query()),
        (Some("week-3/pets.zip"), "lesson=week-3%2Fmine.toml")
    );
    app.act(Action::Switch(Mode::Playground));
    assert_eq!(opened(&mut app), None);
}

#[test]
fn an_answer_that_was_seen_with_no_prediction_allows_none_later() {
    let mut app = App::loaded("");
    app.act(Action::Start);
    app.serve(LAPTOP);
    app.press(&app.lesson_button("Try num_workers=4"));
    app.serve(LAPTOP);
    app.take_lesson_predicting("2", LAPTOP);
    assert_eq!(app.progress.hand_in().lessons[0].prediction, None);
}

#[test]
fn stopping_once_the_answer_shows_does_not_free_the_prediction() {
    let mut app = App::loaded("");
    app.act(Action::Start);
    app.serve(LAPTOP);
    app.act(Action::Fill(Field::Prediction, "0".into()));
    app.act(Action::Start);
    app.play(&Config::with("steps=20"));
    app.act(Action::Stop);
    app.end(Ending::Stopped);
    let mut reloaded = App::loaded("");
    reloaded.restore_stored(Stored::Progress, &app.stored_progress());
    for mut app in [app, reloaded] {
        app.act(Action::Fill(Field::Prediction, "2".into()));
        while app.progress.hand_in().lessons.is_empty() {
            app.act(Action::Start);
            app.serve(LAPTOP);
        }
        assert_eq!(app.progress.hand_in().lessons[0].prediction, Some(1));
    }
}

#[test]
fn forgetting_lessons_asks_first() {
    let mut app = App::loaded("");
    app.take_lesson_predicting("0", LAPTOP);
    app.act(Action::Show(Tab::Class));
    for (answer, left) in [("Keep them", 1), ("Yes, forget them", 0)] {
        app.press(&app.card_button("Forget my lessons"));
        assert_eq!(app.progress.hand_in().lessons.len(), 1);
        app.press(&app.card_button(answer));
        assert_eq!(app.progress.hand_in().lessons.len(), left);
    }
}

#[test]
fn in_a_frame_exploring_has_settings_to_turn_and_a_way_back() {
    for options in ["embed=true", "embed=true&controls=none"] {
        let mut app = App::loaded(&format!("lesson=starved-gpu&{options}"));
        app.take_lesson_predicting("0", LAPTOP);
        let (query, result) = (app.query(), app.lesson_cards().remove(0));
        app.press(&app.lesson_button("Explore these settings"));
        assert!(!app.main_controls().is_empty());
        app.press(app.transport().last().unwrap());
        assert_eq!((app.query(), app.lesson_cards().remove(0)), (query, result));
    }
}

#[test]
fn a_lesson_says_when_the_cpu_is_its_gpu() {
    assert!(App::loaded("lesson=&device=cpu").lesson_text().contains("in place of a GPU"));
    assert!(!App::loaded("lesson=").lesson_text().contains("in place of a GPU"));
}
