use futures::executor::block_on;

use super::*;
use crate::error::Result;
use crate::profile::{Report, simulated_report};
use crate::study::lesson::Outcome;
use crate::study::lesson::tests::{LAPTOP, OWN_LESSON, Virtual};
use crate::study::{self, Runner, Study};

/// Runs in virtual time, and tells the dashboard as the lab would.
struct Teller<'a>(&'a std::cell::RefCell<&'a mut Dashboard>, Virtual);

impl Runner for Teller<'_> {
    async fn run(&mut self, config: &Config) -> (Option<Report>, Result<Ending>) {
        let (imagined, mut dashboard) = (self.1.imagine(config), self.0.borrow_mut());
        let (setup, steps) = simulated_run(config, &imagined);
        dashboard.event(Event::Began(Box::new(setup)));
        steps.into_iter().for_each(|step| dashboard.event(Event::Step(Box::new(step))));
        dashboard.event(Event::Ended(Ending::Finished));
        (Some(simulated_report(config, &imagined)), Ok(Ending::Finished))
    }
}

impl Dashboard {
    fn serve_one(&mut self, machine: Virtual) {
        let Task::Study(plan) = self.task() else { panic!("a lesson sends only studies") };
        let this = std::cell::RefCell::new(self);
        let tell = |news| this.borrow_mut().hear(Ok(News::Study(news)));
        block_on(study::run(&plan, &mut Teller(&this, machine), &tell)).1.unwrap();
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
    let mut dashboard = Dashboard::loaded("");
    dashboard.act(Action::Start);
    dashboard.serve(LAPTOP);
    let headline = dashboard.headline();
    assert_eq!((headline.verdict, headline.suggestion), (Some("loader-bound"), None));

    dashboard.act(Action::Fill(Field::Prediction, "Each batch loads faster.".into()));
    dashboard.press(&dashboard.lesson_button("Try num_workers=4"));
    dashboard.act(Action::Fill(Field::Prediction, "A late change of mind.".into()));
    dashboard.serve(LAPTOP);
    assert_eq!((dashboard.phase(), dashboard.headline().verdict), (Phase::Finished, Some("gpu-bound")));
    assert!(dashboard.lesson_text().contains("You chose: Each batch loads faster."));
    let study = dashboard.lesson_study();
    assert_eq!((study.findings.unwrap().outcome, study.runs.len()), (Outcome::Shown, 2));

    dashboard.press(&dashboard.lesson_button("Explore these settings"));
    assert_eq!((dashboard.mode(), dashboard.lesson_cards()), (Mode::Playground, Vec::new()));
    assert_eq!(dashboard.form.config.stored_size, study.runs[1].config.stored_size);
}

#[test]
fn autostart_runs_a_lesson_through_and_the_next_is_one_press_away() {
    let mut dashboard = Dashboard::loaded("lesson=periodic-stall&autostart=true");
    dashboard.serve(LAPTOP);
    assert_eq!(dashboard.lesson_study().runs.len(), 3);
    dashboard.press(&dashboard.lesson_button("Next lesson"));
    assert_eq!((dashboard.query(), dashboard.phase()), ("lesson=uneven-batches".into(), Phase::Ready));
}

#[test]
fn an_unavailable_lesson_finishes_with_its_reason() {
    let mut dashboard = Dashboard::loaded("lesson=work-on-gpu&autostart=true");
    dashboard.serve(Virtual { software: true, ..LAPTOP });
    assert!(dashboard.phase() == Phase::Finished && dashboard.report_button().enabled);
    assert!(dashboard.lesson_text().contains("needs a hardware GPU"));
    assert_eq!(dashboard.lesson_study().findings.unwrap().outcome, Outcome::Unavailable);
}

#[test]
fn a_run_of_a_lesson_that_was_left_does_not_count_for_the_next() {
    let mut dashboard = Dashboard::loaded("lesson=starved-gpu&autostart=true");
    dashboard.serve_one(LAPTOP);
    dashboard.take_effects();
    dashboard.act(Action::Visit("lesson=decode-once".into()));
    assert!(matches!(dashboard.requests()[..], [Request::Command(Command::Stop)]));
    dashboard.play(&Config::default());
    dashboard.end(Ending::Finished);
    assert_eq!(dashboard.phase(), Phase::Ready);
    let study = dashboard.lesson_study();
    assert!(study.runs.is_empty() && study.calibration.is_empty());
}

#[test]
fn a_lesson_that_cannot_be_opened_says_why_and_does_not_start() {
    for name in
        ["starvd", "../up.toml", "//other.example/a.toml", "https://other.example/a.toml", "a%5Cb.toml"]
    {
        let mut dashboard = Dashboard::new(&format!("lesson={name}&autostart=true"));
        assert!(!dashboard.take_effects().iter().any(|effect| matches!(effect, Effect::Fetch(_))), "{name}");
        assert_eq!((dashboard.alerts().len(), dashboard.is_training()), (1, false), "{name}");
    }
    let mut dashboard = Dashboard::loaded("lesson=mine.toml&autostart=true");
    dashboard.lesson_fetched("mine.toml", Ok(b"<html>".into()));
    assert!(dashboard.alerts()[0].starts_with("mine.toml: line 1") && dashboard.phase() == Phase::Ready);
}

#[test]
fn a_lecturers_file_is_fetched_and_then_run() {
    let mut dashboard = Dashboard::loaded("lesson=week-3/mine.toml&autostart=true");
    assert_eq!(dashboard.phase(), Phase::Loading);
    dashboard.lesson_fetched("week-3/mine.toml", Ok(OWN_LESSON.into()));
    dashboard.serve(LAPTOP);
    let findings = dashboard.lesson_study().findings.unwrap();
    assert_eq!((&*findings.lesson, findings.outcome), ("mine", Outcome::Shown));
}

#[test]
fn the_sequence_diagram_follows_the_settings() {
    let says = |query, words: &str| Dashboard::loaded(query).sequence().iter().any(|it| it.contains(words));
    assert!(says("num_workers=0", "loads batch 0 itself") && !says("num_workers=0", "Worker"));
    assert!(says("num_workers=2", "Worker 1 begins") && !says("num_workers=2", "Worker 2"));
    assert!(says("num_workers=1", "it starves") && !says("num_workers=4", "it starves"));
    assert!(says("steps_in_flight=1", "loss.item()") && !says("steps_in_flight=3", "loss.item()"));
    assert!(!says("cache=gpu", "load"));
    let taken = |query| {
        let moments = Dashboard::loaded(query).sequence();
        [3, 4]
            .map(|batch| moments.iter().position(|it| it.contains(&format!("takes batch {batch} "))).unwrap())
    };
    assert!(taken("slow_every=4").is_sorted() && !taken("slow_every=4&in_order=false").is_sorted());
}

#[test]
fn stepping_through_the_diagram_tells_each_moment_once() {
    let mut dashboard = Dashboard::loaded("num_workers=2");
    for moment in dashboard.sequence() {
        let Block::Buttons(buttons) = dashboard.blocks(Tab::Step).remove(0) else { panic!() };
        dashboard.press(&buttons[1]);
        let Block::Text(caption) = dashboard.blocks(Tab::Step).remove(2) else { panic!() };
        assert!(caption.ends_with(moment.split_once(". ").unwrap().1), "{caption}");
    }
    let Block::Buttons(buttons) = dashboard.blocks(Tab::Step).remove(0) else { panic!() };
    assert!(!buttons[1].enabled);
}
