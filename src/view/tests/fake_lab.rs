//! A lab in virtual time that gives one reply when it is asked to, and fails when it is told to.
//! Everything that a run sends carries that run's mark, so a test can tell whose it is.

use std::collections::VecDeque;

use super::*;
use crate::config::Cache;
use crate::data::{Format, Source};
use crate::device::State;
use crate::lab::Classified;
use crate::model::{Network, Weights};
use crate::platform::Bulk;
use crate::study::lesson::Stage;
use crate::study::{Calibration, Plan, StudyEvent, Trial};
use crate::train::{Checkpoint, Progress};

/// Forty parameters.
pub const MODEL: &str = "avgpool:32,flatten,linear";

#[derive(Default)]
pub struct FakeLab {
    /// What is still to be said of the task under way.
    replies: VecDeque<Reply>,
    source: Option<Source>,
    /// The settings of the run under way, its changes, and its steps.
    running: Option<(Config, usize, u64)>,
    marks: u32,
}

pub fn classes(source: Option<&Source>) -> Vec<String> {
    match source {
        Some(Source::Location(name)) => ["cat", "dog"].map(|class| format!("{name}-{class}")).into(),
        _ => crate::data::CIFAR10_CLASSES.map(String::from).into(),
    }
}

pub fn checkpoint(config: &Config, mark: u32, step: u64) -> Checkpoint {
    let (config, classes) = (Config { model: MODEL.into(), ..config.clone() }, classes(None));
    let mut weights = Weights::initial(&Network::new(MODEL, classes.len()).unwrap(), 0);
    weights.tensors[0][0] = mark as f32;
    let progress = Progress { step, ..Progress::default() };
    Checkpoint { config, classes, train_images: 2000, progress, state: State::new(weights) }
}

fn format(source: Option<&Source>) -> Format {
    if matches!(source, Some(Source::Location(_))) { Format::Images } else { Format::Sample }
}

impl FakeLab {
    pub fn is_busy(&self) -> bool {
        !self.replies.is_empty()
    }

    pub fn take(&mut self, request: Request) {
        match request {
            Request::Task(task) => {
                assert!(!self.is_busy(), "the lab takes one task at a time");
                let outcome = self.plan(*task);
                self.replies.push_back(Reply::Done(outcome.map_err(Halt::from)));
            }
            Request::Command(Command::Stop) => self.halt(Halt::Stopped),
            Request::Command(Command::Pause) if self.running.is_some() => self.say_now(Event::Paused),
            Request::Command(Command::Resume) if self.running.is_some() => self.say_now(Event::Resumed),
            Request::Command(Command::Change(wanted)) => match &mut self.running {
                Some(_) if wanted.cache == Cache::Gpu => {
                    self.say_now(Event::ChangeRefused {
                        wanted,
                        error: Error::settings("There is no room."),
                    });
                }
                Some((config, revision, step)) if *config != *wanted => {
                    (*config, *revision) = (*wanted.clone(), *revision + 1);
                    let event = Event::Changed {
                        revision: *revision,
                        step: *step,
                        config: wanted,
                        workload: Default::default(),
                    };
                    self.say_now(event);
                }
                _ => {}
            },
            Request::Command(_) => {}
        }
    }

    /// After what it has already said in answer to commands.
    fn say_now(&mut self, event: Event) {
        let is_answer = |reply: &&Reply| {
            matches!(
                reply,
                Reply::Run(
                    Event::Changed { .. } | Event::ChangeRefused { .. } | Event::Paused | Event::Resumed
                )
            )
        };
        self.replies.insert(self.replies.iter().take_while(is_answer).count(), Reply::Run(event));
    }

    /// Cuts the task under way short. A run that has begun still hands over its checkpoint.
    pub fn halt(&mut self, halt: Halt) {
        let is_halting = self.running.is_none() && matches!(self.replies.back(), Some(Reply::Done(Err(_))));
        if self.replies.len() <= 1 || is_halting {
            return;
        }
        let saved = self.replies.drain(..).find(|reply| matches!(reply, Reply::Checkpoint { .. }));
        if self.running.take().is_some() {
            self.replies.extend(saved);
            self.replies.push_back(Reply::Run(Event::Ended(Err(halt.clone()).into())));
        }
        self.replies.push_back(Reply::Done(Err(halt)));
    }

    pub fn die(&mut self) {
        *self = Self { marks: self.marks, ..Self::default() };
    }

    pub fn next(&mut self) -> Option<Reply> {
        let mut reply = self.replies.pop_front()?;
        match (&mut reply, &mut self.running) {
            (Reply::Run(Event::Began(setup)), running) => *running = Some((setup.config.clone(), 0, 0)),
            (Reply::Run(Event::Ended(_)), running) => *running = None,
            (Reply::Run(Event::Steps(latest)), Some((_, revision, steps))) => {
                (latest[0].revision, *steps) = (*revision, *steps + 1)
            }
            (Reply::Opened(overview), _) => {
                self.source =
                    (overview.format == Format::Images).then(|| Source::Location(overview.name.clone()));
            }
            _ => {}
        }
        Some(reply)
    }

    fn plan(&mut self, task: Task) -> Result<(), Error> {
        match task {
            Task::FindHardware(config) => self.replies.push_back(probed(&config)),
            Task::Open(Source::Location(name), _) if name == "missing" => {
                return Err(Error::file("It is not there."));
            }
            Task::Open(source, _) => {
                let mut overview = Overview { format: format(Some(&source)), ..Overview::default() };
                overview.name = source.setting().unwrap_or_default();
                overview.classes.resize_with(classes(Some(&source)).len(), Default::default);
                overview
                    .classes
                    .iter_mut()
                    .zip(classes(Some(&source)))
                    .for_each(|(class, name)| class.name = name);
                self.replies.push_back(Reply::Opened(overview));
            }
            Task::Train(config, _) => self.run(&config, true)?,
            Task::Study(Plan::Sweep(trials)) | Task::Lesson(Stage::Trials(trials)) => {
                trials.iter().try_for_each(|trial| check(&trial.config))?;
                trials.iter().try_for_each(|trial| self.run(&trial.config, false))?;
            }
            Task::Study(Plan::Tune(config, ..)) => {
                self.run(&config, false)?;
                self.replies.push_back(Reply::Study(StudyEvent::Best(config)));
            }
            Task::Lesson(Stage::Calibrate(_, config)) => {
                self.run(&config, false)?;
                let trials = ["num_workers=0", "num_workers=2"].map(|it| Trial {
                    label: it.into(),
                    config: Config::with(it),
                    most_seconds: 0.0,
                });
                let calibration = Calibration::Scaled { trials: trials.into(), note: String::new() };
                self.replies.push_back(Reply::Study(StudyEvent::Calibrated(calibration)));
            }
            Task::TimeKernels(_) | Task::Benchmark(_) | Task::Estimate(_) => {
                return Err(Error::settings("There is no GPU."));
            }
            Task::Classify(file, picture) => {
                let classes = vec![(format!("mark-{}", file.checkpoint()?.state.weights.tensors[0][0]), 1.0)];
                self.replies.push_back(Reply::Classified(Classified {
                    name: picture.path,
                    pixels: Default::default(),
                    classes,
                }));
            }
        }
        Ok(())
    }

    fn run(&mut self, config: &Config, saves: bool) -> Result<(), Error> {
        check(config)?;
        self.marks += 1;
        let config = Config {
            data: self.source.as_ref().and_then(Source::setting),
            model: MODEL.into(),
            ..config.clone()
        };
        let (mut setup, steps) = simulated_run(&Config { steps: Some(3), ..config.clone() }, &MACHINE);
        (setup.config, setup.device.name) = (config.clone(), format!("mark-{}", self.marks));
        (setup.data.classes, setup.data.format) =
            (classes(self.source.as_ref()), Some(format(self.source.as_ref())));
        self.replies.push_back(Reply::Run(Event::Began(Box::new(setup))));
        self.replies.extend(steps.into_iter().map(|step| Reply::Run(Event::Steps(vec![step]))));
        let bytes = Bulk(checkpoint(&config, self.marks, 3).to_bytes()?);
        self.replies.extend(saves.then_some(Reply::Checkpoint { step: 3, bytes }));
        self.replies.push_back(Reply::Run(Event::Ended(Ending::Finished)));
        Ok(())
    }
}

fn check(config: &Config) -> Result<(), Error> {
    if config.cache == Cache::Gpu { Err(Error::settings("There is no room.")) } else { Ok(()) }
}
