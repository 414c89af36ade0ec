//! A user who does anything in any order, in two tabs and with reloads, against a lab that refuses, fails and dies.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fake_lab::MODEL;
use super::page::Page;
use super::samples::{DAMAGED, DOORS, OTHERS, OURS, bytes_of};
use super::*;
use crate::app::{MOST_OF_AN_ORIGIN, Origin, RunId};
use crate::data::Source;
use crate::lab::Asked;
use crate::model::{Network, Weights};
use crate::report::Report;
use crate::study::LessonRecord;
use crate::train::Checkpoint;

#[derive(Clone, Debug)]
enum Move {
    Act(Action),
    Open {
        asked: Option<Asked>,
        name: &'static str,
        is_read: bool,
    },
    Reload,
    /// A reload that the page has no warning of.
    Crash,
    OtherTab,
    /// Presses this one of the buttons on screen.
    Press(usize),
    Back,
    Replies(usize),
    Fail,
    Die,
}

fn moves() -> impl Strategy<Value = Move> {
    let set = |name, text: &str| Action::Fill(Field::Setting(name), text.into());
    let actions = vec![
        Action::Start,
        Action::Start,
        Action::Start,
        Action::Stop,
        Action::Pause,
        Action::CarryOn,
        Action::Retry,
        Action::Sweep,
        Action::Tune,
        Action::TimeKernels,
        Action::Benchmark,
        Action::Estimate,
        Action::Dismiss,
        Action::Explore,
        Action::ForgetHistory,
        Action::UndoForgetHistory,
        Action::ForgetWeights,
        Action::Switch(Mode::Lessons),
        Action::Switch(Mode::Playground),
        Action::Switch(Mode::Playground),
        Action::Switch(Mode::Diagnose),
        Action::Show(Tab::Class),
        Action::Fill(Field::Prediction, "0".into()),
        Action::Fill(Field::TracedRun, "Rank 0".into()),
        Action::Fill(Field::Knob("num_workers"), "4".into()),
        Action::OpenData(Source::Location("pets".into())),
        Action::OpenData(Source::Location("missing".into())),
        Action::OpenData(Source::Sample),
        Action::Fill(Field::SweepValues(0), "0,1".into()),
        Action::Fill(Field::SweepValues(0), "lots".into()),
        Action::Fill(Field::SweepSetting(0), "cache".into()),
        set("num_workers", "1"),
        set("num_workers", "2"),
        set("cache", "gpu"),
        set("cache", "none"),
        set("seed", "1"),
        set("steps", "3"),
        set("steps", "9"),
        set("device", "cpu"),
        set("data", "farm"),
        set("lr", "fast"),
        set("lr", "0.1"),
    ];
    let names = [&OURS[..], &DAMAGED, &OTHERS, &["cat.png"; 2]].concat();
    let file = (prop::sample::select(&DOORS[..]), prop::sample::select(names), prop::bool::weighted(0.8));
    prop_oneof![
        9 => prop::sample::select(actions).prop_map(Move::Act),
        3 => file.prop_map(|(asked, name, is_read)| Move::Open { asked, name, is_read }),
        1 => prop::sample::select(vec![Move::Reload, Move::Crash, Move::OtherTab]),
        3 => (0..99usize).prop_map(Move::Press),
        1 => Just(Move::Back),
        8 => (1..12usize).prop_map(Move::Replies),
        1 => prop::sample::select(vec![Move::Fail, Move::Fail, Move::Die]),
    ]
}

/// All that a user would miss.
#[derive(Clone, Debug, PartialEq)]
struct Belongings {
    /// Each run, with its steps and whether it has weights.
    runs: Vec<(RunId, Origin, usize, bool)>,
    study: Vec<String>,
    history: Vec<u32>,
    initial_weights: bool,
    data: Source,
    config: Config,
    selected: Option<RunId>,
    /// The one on show and the one before, each by its name and choices.
    traces: Vec<String>,
    marks: Vec<String>,
    lessons: Vec<LessonRecord>,
}

/// All that has been shown as finished, in a form that a reload leaves the same.
#[derive(Debug, PartialEq)]
struct Work {
    /// Each run's report, and whether it has weights.
    runs: Vec<(String, bool)>,
    study: Vec<String>,
    history: Vec<u32>,
    initial_weights: bool,
    marks: Vec<String>,
    lessons: Vec<LessonRecord>,
}

struct World {
    page: Page,
    other_page: Page,
}

impl World {
    fn belongings(&self) -> Belongings {
        let App { runs, studies, history, form, data, traces, marking, progress, .. } = &self.page.app;
        Belongings {
            runs: runs
                .all()
                .iter()
                .map(|it| (it.id, it.origin.clone(), it.report().steps.len(), it.checkpoint.is_some()))
                .collect(),
            study: studies
                .study()
                .iter()
                .flat_map(|it| &it.runs)
                .map(|run| run.device.name.clone())
                .collect(),
            history: history.runs().iter().map(|run| run.number).collect(),
            initial_weights: form.initial_weights().is_some(),
            data: data.source().clone(),
            config: form.config().clone(),
            selected: runs.selected().map(|run| run.id),
            traces: [&traces.open, &traces.before]
                .into_iter()
                .flatten()
                .map(|it| format!("{} {} {:?}", it.name(), it.shown(), it.what_if().map(|it| it.0)))
                .collect(),
            marks: marking.marks.iter().flat_map(|marks| marks.students()).collect(),
            lessons: progress.hand_in().lessons.clone(),
        }
    }

    fn work(&self) -> Work {
        let app = &self.page.app;
        let finished = app.runs.all().iter().filter(|run| {
            matches!(run.origin, Origin::Playground | Origin::File(_)) && run.report().ending.is_some()
        });
        let Belongings { study, history, initial_weights, marks, lessons, .. } = self.belongings();
        let runs = finished.map(|run| (run.report().to_json(), run.checkpoint.is_some())).collect();
        Work { runs, study, history, initial_weights, marks, lessons }
    }

    fn reload(&mut self) {
        let (before, traces) = (self.work(), self.belongings().traces);
        let was_running = self.page.app.live_run().is_some();
        self.page.reload();
        let mut after = self.work();
        // A run that was under way has now ended, and may be in the history.
        if was_running {
            after.runs.retain(|run| before.runs.contains(run));
        }
        after.history.retain(|number| before.history.contains(number));
        assert_eq!(after, before);
        assert!(
            !self.page.app.problems().concat().contains("brought back"),
            "{:?}",
            self.page.app.problems()
        );
        // Traces are read again only when they are looked at.
        if !traces.is_empty() {
            let mut copy = Page::with_visit("diagnose=true", self.page.visit.clone());
            std::mem::swap(&mut self.page, &mut copy);
            assert_eq!(self.belongings().traces, traces);
            self.page = copy;
        }
    }

    /// The tab that comes to the front hears of what the other has stored for both.
    fn switch_tabs(&mut self) {
        let shared = self.work();
        std::mem::swap(&mut self.page, &mut self.other_page);
        let own = self.work();
        self.page.history = self.other_page.history.clone();
        self.page.progress = self.other_page.progress.clone();
        for (what, text) in
            [(Stored::History, &self.other_page.history), (Stored::Progress, &self.other_page.progress)]
        {
            if let Some(text) = text {
                self.page.app.restore_stored(what, text);
            }
        }
        assert_eq!(self.work(), Work { history: shared.history, lessons: shared.lessons, ..own });
    }

    fn play(&mut self, next: Move) {
        match next {
            Move::Act(action) => self.act(action, None),
            Move::Open { asked, name, is_read } => {
                let action = self.page.choice(asked, name, &bytes_of(name));
                if is_read {
                    self.act(action, Some(name));
                } else {
                    // The user goes on before the file has been read.
                    let before = self.belongings();
                    self.page.app.act(action);
                    assert_eq!((self.page.carry_out_effects(), self.belongings()), (Vec::new(), before));
                }
            }
            Move::Reload => {
                self.page.app.keep_the_live_run();
                self.page.carry_out_effects();
                self.reload();
            }
            Move::Crash => self.reload(),
            Move::OtherTab => self.switch_tabs(),
            Move::Press(choice) => {
                let buttons = |block| if let Block::Buttons(buttons) = block { buttons } else { Vec::new() };
                let app = &mut self.page.app;
                let cards =
                    [app.lesson_cards(), app.cards()].concat().into_iter().flat_map(|card| card.blocks);
                let mut blocks = Vec::from_iter(cards);
                if app.mode() != Mode::Diagnose {
                    blocks.extend([Tab::Files, Tab::Sweep].map(|tab| app.blocks(tab)).concat());
                }
                let panels = blocks.into_iter().flat_map(buttons).chain(app.transport());
                let offered = panels
                    .chain(self.page.app.remedies())
                    .chain(self.page.app.headline().suggestion)
                    .filter(|it| it.enabled);
                let actions =
                    Vec::from_iter(offered.filter_map(|it| {
                        if let Press::Act(action) = it.press { Some(action) } else { None }
                    }));
                if !actions.is_empty() {
                    self.act(actions[choice % actions.len()].clone(), None);
                }
            }
            Move::Back if self.page.addresses.len() > 1 => {
                self.page.addresses.pop();
                self.act(Action::Visit(self.page.addresses[self.page.addresses.len() - 1].clone()), None);
            }
            Move::Back => {}
            Move::Replies(count) => {
                self.page.read_files();
                for _ in 0..count {
                    if let Some(reply) = self.page.lab.next() {
                        self.receive(Ok(reply));
                    }
                }
            }
            Move::Fail => self.page.lab.halt(Error::worker("A worker died.").into()),
            Move::Die => {
                self.page.lab.die();
                self.receive(Err(Error::worker("It panicked.")));
            }
        }
    }

    /// `file` is the name of the one that the action opens.
    fn act(&mut self, action: Action, file: Option<&str>) {
        // An alert that is there afterwards is then about this action.
        self.page.app.complain("");
        let (mut before, mode) = (self.belongings(), self.page.app.mode());
        let has_unread_traces =
            before.traces.is_empty() && self.page.visit.keys().any(|it| it.starts_with("traces"));
        self.page.app.act(action.clone());
        let tasks = if file.is_some() { self.page.read_files() } else { self.page.carry_out_effects() };
        let after = self.belongings();
        if has_unread_traces {
            // Those from before a reload are read along with the next file, whatever becomes of that.
            before.traces = after.traces.clone();
        }
        if self.page.app.alerts.texts().count() > usize::from(self.page.app.alerts.failure().is_some())
            && !self.page.app.problems()[0].is_empty()
        {
            let problems = self.page.app.problems();
            assert_eq!((&after, tasks), (&before, Vec::new()), "{action:?} was refused: {problems:?}");
            assert!(file.is_none() || self.page.app.mode() == mode);
        }
        assert_runs_stay(&before, &after);
        assert!(after.study == before.study || file == Some("study.json"));
        assert!(after.initial_weights >= before.initial_weights || action == Action::ForgetWeights);
        assert!(
            after.marks == before.marks
                || action == Action::CloseMarks
                || (file.is_some() && !after.marks.is_empty())
        );
        assert!(
            after.lessons == before.lessons
                || matches!(action, Action::ForgetProgress | Action::UndoForgetProgress)
        );
        assert!(
            after.traces.len() >= before.traces.len()
                || action == Action::ForgetEarlierTrace
                || file.is_some()
        );
        assert!(before.traces.is_empty() || !after.traces.is_empty());
        if action == Action::ForgetHistory && !before.history.is_empty() {
            self.page.app.act(Action::UndoForgetHistory);
            assert_eq!(self.belongings(), before);
            self.page.app.act(action);
        } else if action != Action::UndoForgetHistory {
            assert!(after.history.ends_with(&before.history) || after.history.len() >= before.history.len());
        }
    }

    fn receive(&mut self, reply: Result<Reply, Error>) {
        let (before, entries) = (self.belongings(), self.page.addresses.len());
        let is_refusal = matches!(reply, Ok(Reply::Done(Err(Halt::Failed(_)))));
        let is_refused_change = matches!(reply, Ok(Reply::Run(Event::ChangeRefused { .. })));
        let ends_a_run = matches!(reply, Ok(Reply::Run(Event::Ended(_))) | Err(_));
        let waits = self.page.app.query();
        self.page.app.receive(reply);
        self.page.carry_out_effects();
        let after = self.belongings();
        assert_runs_stay(&before, &after);
        assert!(!is_refusal || after == before, "{before:?} became {after:?}");
        assert!(after.study == before.study || (ends_a_run && !after.study.is_empty()));
        assert!(
            after.history.len() >= before.history.len() && after.initial_weights == before.initial_weights
        );
        assert_eq!((&after.marks, &after.traces), (&before.marks, &before.traces));
        assert!(after.lessons.len() >= before.lessons.len());
        if is_refused_change {
            assert!(
                !self.page.addresses[entries..].contains(&waits) || waits == self.page.app.query(),
                "Back would lead to the refusal"
            );
        }
    }

    fn saved(&mut self, download: Download) -> Option<Vec<u8>> {
        self.page.app.act(Action::Download(download));
        self.page
            .app
            .take_effects()
            .into_iter()
            .find_map(|effect| if let Effect::Save(file) = effect { Some(file.bytes.0) } else { None })
    }

    /// A run that was resumed has its parent's weights until it has its own, so weights are never younger than their run.
    fn assert_all_is_of_the_selected_run(&mut self) {
        if self.page.app.mode() == Mode::Diagnose {
            return;
        }
        let weights = self.saved(Download::Weights);
        let saved_checkpoint = self.saved(Download::Checkpoint);
        let (report, script) = (self.saved(Download::Report), self.saved(Download::Script));
        let Some(run) = self.page.app.run() else {
            return assert_eq!((weights, saved_checkpoint), (None, None));
        };
        let mark = &run.report().device.name;
        assert!(self.page.app.equipment().contains(mark));
        assert_eq!(weights.is_some(), saved_checkpoint.is_some());
        if let Some((weights, saved)) = weights.zip(saved_checkpoint) {
            let weights = Weights::from_safetensors(&Network::new(MODEL, 10).unwrap(), &weights).unwrap();
            assert_eq!(weights, Checkpoint::from_bytes(&saved).unwrap().state.weights);
            let died = matches!(&run.report().ending, Some(Ending::Failed(error)) if error.to_string().contains("panicked"));
            assert!(
                run.origin == Origin::Playground
                    && (died || *mark == format!("mark-{}", weights.tensors[0][0])),
                "{mark}, {:?}, {:?} has the weights of {}",
                run.origin,
                run.report().ending,
                weights.tensors[0][0]
            );
            assert!(
                run.classified.iter().all(|it| it.classes[0].0 == format!("mark-{}", weights.tensors[0][0]))
            );
        }
        if self.page.app.mode() == Mode::Playground {
            let is_early = |summary: &crate::Summary| {
                summary.verdict == Verdict::Unknown && self.page.app.live_run().is_some()
            };
            assert_eq!(Report::from_json(&report.unwrap()).unwrap().device.name, *mark);
            assert!(run.summary().is_none_or(
                |summary| is_early(summary) || summary.headline == self.page.app.headline().sentence
            ));
        }
        if let Some((of, script)) = self.page.app.experiment().run.zip(script) {
            let (script, config) = (String::from_utf8(script).unwrap(), run.config());
            assert_eq!(of.id, run.id);
            assert!(
                config.workers() == 0
                    || script.contains(&format!("prefetch_factor={}", config.prefetch_factor))
            );
            assert_eq!(script.contains(&run.report().data.classes[1]), config.data.is_some(), "{script}");
        }
    }
}

/// A run goes only when enough later ones of its origin have come, and never loses its steps or its weights.
fn assert_runs_stay(before: &Belongings, after: &Belongings) {
    for (id, origin, steps, has_weights) in &before.runs {
        match after.runs.iter().find(|run| run.0 == *id) {
            Some(run) => assert!(run.2 >= *steps && run.3 >= *has_weights),
            None => {
                let is_alike =
                    |other: &Origin| std::mem::discriminant(other) == std::mem::discriminant(origin);
                let left = after.runs.iter().filter(|run| is_alike(&run.1)).count();
                if *origin == Origin::Lesson {
                    // The lesson's first run stays beside its latest.
                    assert!((1..=2).contains(&left));
                    continue;
                }
                assert_eq!(left, if *origin == Origin::Sweep { 1 } else { MOST_OF_AN_ORIGIN });
                assert_eq!(before.runs.iter().find(|run| is_alike(&run.1)).unwrap().0, *id);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 100,
        ..ProptestConfig::with_cases(80)
    })]

    #[test]
    fn whatever_happens_all_is_of_the_selected_run_a_refusal_changes_nothing_and_nothing_is_lost(
        moves in prop::collection::vec(moves(), 80..120),
    ) {
        let mut world = World { page: Page::open(""), other_page: Page::open("") };
        for next in moves {
            world.play(next);
            world.page.carry_out_effects();
            world.assert_all_is_of_the_selected_run();
            prop_assert_eq!(world.page.lab.is_busy(), world.page.app.queue.current().is_some());
        }
    }
}
