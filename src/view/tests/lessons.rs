use futures::executor::block_on;

use super::*;
use crate::error::Result;
use crate::report::{Report, simulated_report};
use crate::study::lesson::tests::{LAPTOP, OWN_LESSON, Virtual};
use crate::study::{self, Outcome, Runner, Study};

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
        let Task::Study(plan) = self.task() else { panic!("a lesson sends only studies") };
        let this = std::cell::RefCell::new(self);
        let tell = |event| this.borrow_mut().receive(Ok(Reply::Study(event)));
        block_on(study::run(&plan, &mut Relay(&this, machine), &tell)).1.unwrap();
        this.borrow_mut().done();
    }

    fn serve(&mut self, machine: Virtual) {
        while self.phase() == Phase::Running {
            self.serve_one(machine);
        }
    }

    fn lesson_text(&self) -> String {
        format!("{:?}", self.lesson_cards())
    }

    fn lesson_button(&self, label: &str) -> Button {
        let buttons = |block| if let Block::Buttons(buttons) = block { buttons } else { Vec::new() };
        let mut all = self.lesson_cards().into_iter().flat_map(|card| card.blocks).flat_map(buttons);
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

    let wrong = app
        .course
        .attempt()
        .unwrap()
        .lesson
        .choices
        .iter()
        .position(|it| it == "Each batch loads faster.")
        .unwrap();
    app.act(Action::Fill(Field::Prediction, wrong.to_string()));
    app.press(&app.lesson_button("Try num_workers=4"));
    app.act(Action::Fill(Field::Prediction, ((wrong + 1) % 2).to_string()));
    app.serve(LAPTOP);
    assert_eq!((app.phase(), app.headline().verdict.unwrap().0), (Phase::Finished, Verdict::GpuBound));
    assert!(app.lesson_text().contains("You chose: Each batch loads faster."));
    let study = app.lesson_study();
    assert_eq!((study.lesson_result.unwrap().outcome, study.runs.len()), (Outcome::Shown, 2));

    app.press(&app.lesson_button("Explore these settings"));
    assert_eq!((app.mode(), app.lesson_cards()), (Mode::Playground, Vec::new()));
    assert_eq!(app.form.config().stored_size, study.runs[1].config.stored_size);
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
