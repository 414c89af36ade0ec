//! A user who does anything in any order, against a lab that refuses, fails and dies at any moment.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::fake_lab::{FakeLab, MODEL, checkpoint};
use super::*;
use crate::app::{MOST_OF_AN_ORIGIN, Origin, RunId};
use crate::data::{Entry, Source};
use crate::model::{Network, Weights};
use crate::report::{Report, simulated_report};
use crate::study::Study;
use crate::train::Checkpoint;

#[derive(Clone, Debug)]
enum Move {
    Act(Action),
    Open(FileKind, &'static str),
    /// Presses this one of the buttons on screen.
    Press(usize),
    Back,
    Replies(usize),
    Fail,
    Die,
}

fn moves() -> impl Strategy<Value = Move> {
    let set = |name, text: &str| Action::Fill(Field::Setting(name), text.into());
    let picture = Entry { path: "cat.png".into(), file: None };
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
        Action::Classify(picture),
        Action::ForgetHistory,
        Action::UndoForgetHistory,
        Action::ForgetWeights,
        Action::Switch(Mode::Lessons),
        Action::Switch(Mode::Playground),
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
    let kinds = vec![FileKind::Report, FileKind::Weights, FileKind::Checkpoint, FileKind::Lesson];
    let names = vec!["report", "study", "weights", "checkpoint", "lesson", "junk"];
    prop_oneof![
        8 => prop::sample::select(actions).prop_map(Move::Act),
        2 => (prop::sample::select(kinds), prop::sample::select(names)).prop_map(|(kind, name)| Move::Open(kind, name)),
        3 => (0..99usize).prop_map(Move::Press),
        1 => Just(Move::Back),
        8 => (1..12usize).prop_map(Move::Replies),
        1 => prop::sample::select(vec![Move::Fail, Move::Fail, Move::Die]),
    ]
}

fn file(name: &str) -> NamedFile {
    let report = |mark| {
        let mut report = simulated_report(&Config::with("steps=3 prefetch_factor=7"), &MACHINE);
        report.device.name = format!("mark-{mark}");
        report
    };
    let stored = checkpoint(&Config::with("steps=9"), 903, 3);
    let bytes = match name {
        "report" => report(900).to_json().into(),
        "study" => {
            let mut study = Study::default();
            study.runs = vec![report(901), report(902)];
            study.to_json().into()
        }
        "weights" => stored.weights_file().unwrap(),
        "checkpoint" => stored.to_bytes().unwrap(),
        "lesson" => crate::study::lesson::tests::OWN_LESSON.into(),
        _ => b"\x89junk".into(),
    };
    NamedFile::new(name, bytes)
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
}

struct World {
    app: App,
    lab: FakeLab,
    addresses: Vec<String>,
}

impl World {
    fn belongings(&self) -> Belongings {
        let App { runs, studies, history, form, data, .. } = &self.app;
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
        }
    }

    /// Returns the tasks that were sent.
    fn carry_out_effects(&mut self) -> Vec<Task> {
        let mut tasks = Vec::new();
        for effect in self.app.take_effects() {
            match effect {
                Effect::Send(request) => {
                    if let Request::Task(task) = &request {
                        tasks.push(Task::clone(task));
                    }
                    self.lab.take(request);
                }
                Effect::Address { query, replace } => {
                    self.addresses.truncate(self.addresses.len() - usize::from(replace));
                    self.addresses.push(query);
                }
                _ => {}
            }
        }
        tasks
    }

    fn play(&mut self, next: Move) {
        match next {
            Move::Act(action) => self.act(action),
            Move::Open(kind, name) => self.act(Action::Open(kind, file(name))),
            Move::Press(choice) => {
                let buttons = |block| if let Block::Buttons(buttons) = block { buttons } else { Vec::new() };
                let panels = [Tab::Files, Tab::Sweep]
                    .map(|tab| self.app.blocks(tab))
                    .concat()
                    .into_iter()
                    .flat_map(buttons);
                let offered = panels
                    .chain(self.app.remedies())
                    .chain(self.app.headline().suggestion)
                    .filter(|it| it.enabled);
                let actions =
                    Vec::from_iter(offered.filter_map(|it| {
                        if let Press::Act(action) = it.press { Some(action) } else { None }
                    }));
                self.act(actions[choice % actions.len()].clone());
            }
            Move::Back if self.addresses.len() > 1 => {
                self.addresses.pop();
                self.act(Action::Visit(self.addresses[self.addresses.len() - 1].clone()));
            }
            Move::Back => {}
            Move::Replies(count) => {
                (0..count).for_each(|_| self.lab.next().into_iter().for_each(|reply| self.receive(Ok(reply))))
            }
            Move::Fail => self.lab.halt(Error::worker("A worker died.").into()),
            Move::Die => {
                self.lab.die();
                self.receive(Err(Error::worker("It panicked.")));
            }
        }
    }

    fn act(&mut self, action: Action) {
        // An alert that is there afterwards is then about this action.
        self.app.complain("");
        let before = self.belongings();
        self.app.act(action.clone());
        let (tasks, after) = (self.carry_out_effects(), self.belongings());
        if self.app.alerts.texts().count() > usize::from(self.app.alerts.failure().is_some())
            && !self.app.problems()[0].is_empty()
        {
            assert_eq!(
                (&after, tasks),
                (&before, Vec::new()),
                "{action:?} was refused: {:?}",
                self.app.problems()
            );
        }
        assert_runs_stay(&before, &after);
        assert!(
            after.study == before.study || matches!(&action, Action::Open(_, file) if file.name == "study")
        );
        assert!(after.initial_weights >= before.initial_weights || action == Action::ForgetWeights);
        if action == Action::ForgetHistory && !before.history.is_empty() {
            self.app.act(Action::UndoForgetHistory);
            assert_eq!(self.belongings(), before);
            self.app.act(action);
        } else if action != Action::UndoForgetHistory {
            assert!(after.history.ends_with(&before.history) || after.history.len() >= before.history.len());
        }
    }

    fn receive(&mut self, reply: Result<Reply, Error>) {
        let (before, entries) = (self.belongings(), self.addresses.len());
        let is_refusal = matches!(reply, Ok(Reply::Done(Err(Halt::Failed(_)))));
        let is_refused_change = matches!(reply, Ok(Reply::Run(Event::ChangeRefused { .. })));
        let ends_a_run = matches!(reply, Ok(Reply::Run(Event::Ended(_))) | Err(_));
        let waits = self.app.query();
        self.app.receive(reply);
        self.carry_out_effects();
        let after = self.belongings();
        assert_runs_stay(&before, &after);
        assert!(!is_refusal || after == before, "{before:?} became {after:?}");
        assert!(after.study == before.study || (ends_a_run && !after.study.is_empty()));
        assert!(
            after.history.len() >= before.history.len() && after.initial_weights == before.initial_weights
        );
        if is_refused_change {
            assert!(
                !self.addresses[entries..].contains(&waits) || waits == self.app.query(),
                "Back would lead to the refusal"
            );
        }
    }

    fn saved(&mut self, download: Download) -> Option<Vec<u8>> {
        self.app.act(Action::Download(download));
        self.app
            .take_effects()
            .into_iter()
            .find_map(|effect| if let Effect::Save(file) = effect { Some(file.bytes.0) } else { None })
    }

    /// A run that was resumed has its parent's weights until it has its own, so weights are never younger than their run.
    fn assert_all_is_of_the_selected_run(&mut self) {
        let weights = self.saved(Download::Weights);
        let saved_checkpoint = self.saved(Download::Checkpoint);
        let (report, script) = (self.saved(Download::Report), self.saved(Download::Script));
        let Some(run) = self.app.run() else { return assert_eq!((weights, saved_checkpoint), (None, None)) };
        let mark = &run.report().device.name;
        assert!(self.app.equipment().contains(mark));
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
        if self.app.mode() == Mode::Playground {
            let is_early = |summary: &crate::Summary| {
                summary.verdict == Verdict::Unknown && self.app.live_run().is_some()
            };
            assert_eq!(Report::from_json(&report.unwrap()).unwrap().device.name, *mark);
            assert!(
                run.summary().is_none_or(
                    |summary| is_early(summary) || summary.headline == self.app.headline().sentence
                )
            );
        }
        if let Some((of, script)) = self.app.experiment().run.zip(script) {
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
                let most =
                    if matches!(origin, Origin::Sweep | Origin::Lesson) { 1 } else { MOST_OF_AN_ORIGIN };
                assert_eq!(after.runs.iter().filter(|run| is_alike(&run.1)).count(), most);
                assert_eq!(before.runs.iter().find(|run| is_alike(&run.1)).unwrap().0, *id);
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(11),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..ProptestConfig::with_cases(120)
    })]

    #[test]
    fn whatever_happens_all_is_of_the_selected_run_a_refusal_changes_nothing_and_nothing_is_lost(
        moves in prop::collection::vec(moves(), 80..120),
    ) {
        let app = App::new(&format!("model={MODEL}"));
        let mut world = World { addresses: vec![app.query()], app, lab: FakeLab::default() };
        world.carry_out_effects();
        for next in moves {
            world.play(next);
            world.carry_out_effects();
            world.assert_all_is_of_the_selected_run();
            prop_assert_eq!(world.lab.is_busy(), world.app.queue.current().is_some());
        }
    }
}
