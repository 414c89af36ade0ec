//! One run's trainers. They start together, and pause, change and stop together.

use std::pin::pin;

use futures::channel::mpsc::{self, UnboundedSender};
use futures::future::{Either, join, select};

use super::backend::Backend;
use super::checkpoint::Start;
use super::commands::{Command, Commands, Halt};
use super::event::{Event, Outputs};
use super::replica::{self, ReplicaReply, ReplicaRequest, ReplicaService};
use super::trainer::Context;
use crate::config::Config;
use crate::data::Record;
use crate::error::{Error, Result};
use crate::loader::{self, DatasetCache};
use crate::platform::{self, Inbox};
use crate::report::{DataInfo, Machine, Setup, Workload};

/// Finds out whether [`run`] would refuse these settings, with as little of its work as will tell.
pub async fn check(
    backend: &Backend,
    data: &mut DatasetCache,
    config: &Config,
    outputs: Outputs<'_>,
) -> Result<()> {
    config.check()?;
    let config = &backend.adapt(config.clone());
    data.check(config)?;
    let network = backend.network(config, data.dataset.classes.len())?;
    let feed = match config.holds_data_on_device() {
        true => {
            config.feed(&data.training_set(config, &|doing, done| outputs.working(doing, Some(done))).await?)
        }
        false => config.batch_feed(),
    };
    backend.check(config, &backend.spec(config, &network, feed))
}

/// Runs until it finishes, is stopped or fails. Once `Event::Began` is out, `Event::Ended` follows.
pub async fn run(
    backend: &Backend,
    data: &mut DatasetCache,
    config: &Config,
    start: Start,
    commands: &mut Commands<'_>,
    outputs: Outputs<'_>,
) -> Result<(), Halt> {
    config.check()?;
    let model = match &start {
        Start::Checkpoint(checkpoint) if config.model == "auto" => checkpoint.config.model.clone(),
        _ => backend.resolve(config).model,
    };
    let config = backend.adapt(Config { model, ..config.clone() });
    // Done here, so that the trainers find it in the cache rather than each doing it again.
    let progress = |doing: &str, done| outputs.working(doing, Some(done));
    commands.unless_stopped(data.training_set(&config, &progress)).await?;

    let (reply, replies) = mpsc::unbounded();
    let (first, first_inbox) = mpsc::unbounded();
    let mut replicas = Vec::new();
    for index in 1..config.trainers {
        let spawn = commands.unless_stopped(SpawnReplica::load()).await?;
        replicas.push(spawn(index, &config, data, &start, reply.clone())?);
    }
    let group = TrainerGroup {
        first,
        replicas,
        status: vec![Status::Working; config.trainers],
        setup: Some(setup(backend, data, &config)),
        early_change: None,
        paused: false,
        outcome: Ok(()),
        emit: outputs.emit,
    };
    let send = |message| drop(reply.unbounded_send((0, message)));
    let context =
        Context { index: 0, backend, data, outputs, on_idle: &|workload| send(ReplicaReply::Idle(workload)) };
    let first = async {
        send(ReplicaReply::Done(replica::train(context, config, start, Commands::new(first_inbox)).await))
    };
    join(group.coordinate(commands, replies), first).await.0
}

fn setup(backend: &Backend, data: &DatasetCache, config: &Config) -> Setup {
    let dataset = &data.dataset;
    Setup {
        config: backend.resolve(config),
        device: backend.info(),
        no_gpu: backend.no_gpu(),
        machine: Machine::this(),
        data: DataInfo {
            train_for_all_classes: dataset.train.samples_for_all_classes(),
            name: dataset.name.clone(),
            train: loader::samples_in_use(config, dataset.train.len()),
            train_total: dataset.train.len(),
            test: dataset.test.len(),
            classes: dataset.classes.clone(),
            format: Some(dataset.format),
            in_files: dataset.train.records.iter().any(Record::is_in_file),
        },
        workload: Workload::default(),
        origin_ms: 0.0,
    }
}

type Replies = UnboundedSender<(usize, ReplicaReply)>;
/// Sends a command to a trainer on a worker of its own, which ends when this is dropped.
type Replica = Box<dyn Fn(Command)>;

on_demand! {
    pub(super) SpawnReplica in Tasks: fn(usize, &Config, &DatasetCache, &Start, Replies) -> Result<Replica> =
        spawn_replica;
}

fn spawn_replica(
    index: usize,
    config: &Config,
    data: &DatasetCache,
    start: &Start,
    replies: Replies,
) -> Result<Replica> {
    let weights = match start {
        Start::Fresh => None,
        Start::Weights(weights) => Some(weights.clone()),
        Start::Checkpoint(_) => return Err(Error::settings(t!(resume_needs_one_trainer))),
    };
    let replica = platform::spawn::<ReplicaService>(move |reply| {
        let reply = reply.unwrap_or_else(|death| ReplicaReply::Done(Err(death.into())));
        drop(replies.unbounded_send((index, reply)));
    })?;
    let config = Box::new(Config { seed: config.seed + index as u64, ..config.clone() });
    replica.send(ReplicaRequest::Train { index, config, data: data.clone(), weights });
    Ok(Box::new(move |command| replica.send(ReplicaRequest::Command(command))))
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Working,
    Idle,
    Done,
}

struct TrainerGroup<'a> {
    first: UnboundedSender<Command>,
    replicas: Vec<Replica>,
    status: Vec<Status>,
    /// Taken when the run begins.
    setup: Option<Setup>,
    /// Held back until the run has begun, as there is no report to mark it in before.
    early_change: Option<Command>,
    /// Whether the user wants the run to stand still.
    paused: bool,
    outcome: Result<(), Halt>,
    emit: &'a dyn Fn(Event),
}

impl TrainerGroup<'_> {
    async fn coordinate(
        mut self,
        commands: &mut Commands<'_>,
        mut replies: Inbox<(usize, ReplicaReply)>,
    ) -> Result<(), Halt> {
        while self.status.iter().any(|&status| status != Status::Done) {
            let next_command = async {
                // After a stop there is nothing more to obey.
                if self.outcome.is_ok() { commands.next().await } else { std::future::pending().await }
            };
            let next = match select(pin!(next_command), replies.recv()).await {
                Either::Left((command, _)) => Either::Left(command),
                Either::Right((reply, _)) => {
                    Either::Right(reply.expect("the first trainer's sender outlives this"))
                }
            };
            match next {
                Either::Left(command) => self.obey(command),
                Either::Right((trainer, reply)) => self.receive(trainer, reply),
            }
            if self.all_idle() && !self.paused {
                self.resume();
            }
        }
        if self.setup.is_none() {
            (self.emit)(Event::Ended(self.outcome.clone().into()));
        }
        self.outcome
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Stop => self.halt(Halt::Stopped),
            Command::Change(_) if self.setup.is_some() => self.early_change = Some(command),
            Command::Change(_) => self.broadcast(&command),
            Command::Pause if !self.paused => {
                self.paused = true;
                self.broadcast(&command);
            }
            Command::Pause => {}
            Command::Resume => self.paused = false,
        }
    }

    fn receive(&mut self, trainer: usize, reply: ReplicaReply) {
        match reply {
            ReplicaReply::Event(event) => return (self.emit)(event),
            ReplicaReply::Idle(workload) => {
                self.status[trainer] = Status::Idle;
                self.setup.iter_mut().for_each(|setup| setup.workload = workload);
            }
            ReplicaReply::Done(outcome) => {
                self.status[trainer] = Status::Done;
                match outcome {
                    Err(failed @ Halt::Failed(_)) if self.status.len() > 1 => {
                        self.halt(failed.within(t!(trainer_numbered, trainer)));
                    }
                    Err(halt) => self.halt(halt),
                    Ok(()) => {}
                }
            }
        }
        if !self.all_idle() {
            return;
        }
        if let Some(setup) = self.setup.take() {
            (self.emit)(Event::Began(Box::new(Setup { origin_ms: platform::now_ms(), ..setup })));
        }
        if let Some(change) = self.early_change.take() {
            self.broadcast(&change);
        }
        if self.paused {
            (self.emit)(Event::Paused);
        }
    }

    /// Whether every trainer that is not done waits to be let go.
    fn all_idle(&self) -> bool {
        self.outcome.is_ok() && self.status.contains(&Status::Idle) && !self.status.contains(&Status::Working)
    }

    fn resume(&mut self) {
        self.status
            .iter_mut()
            .filter(|status| **status == Status::Idle)
            .for_each(|status| *status = Status::Working);
        self.broadcast(&Command::Resume);
        (self.emit)(Event::Resumed);
    }

    /// The first failure is the one to tell of.
    fn halt(&mut self, halt: Halt) {
        if !matches!(self.outcome, Err(Halt::Failed(_))) {
            self.outcome = Err(halt);
        }
        self.broadcast(&Command::Stop);
    }

    fn broadcast(&self, command: &Command) {
        // A trainer that is done no longer listens.
        let _ = self.first.unbounded_send(command.clone());
        for send in &self.replicas {
            send(command.clone());
        }
    }
}
