//! One run's trainers. The first works on this thread and each of the others on a worker of its own.
//! They start together, and pause, change and stop together.

use std::pin::pin;

use futures::channel::mpsc::{self, UnboundedSender};
use futures::future::{Either, join, select};
use serde::{Deserialize, Serialize};

use super::trainer::{Bench, Trainer};
use super::{Backend, Command, Commands, Event, Outputs, Start};
use crate::config::Config;
use crate::device::Footprint;
use crate::error::{Error, Result};
use crate::loader::{self, DatasetCache};
use crate::model::Weights;
use crate::platform::{self, Inbox, Service, Worker};
use crate::profile::{DataInfo, Ending, Machine, Setup};

/// Runs until it finishes, is stopped or fails. Once `Event::Began` is out, `Event::Ended` follows.
pub async fn run(
    backend: &Backend,
    data: &mut DatasetCache,
    config: &Config,
    start: Start,
    commands: &mut Commands,
    outputs: Outputs<'_>,
) -> Result<Ending> {
    config.check()?;
    let config = Config { model: backend.resolve(config).model, ..config.clone() };
    // Done here, so that the trainers find it in the cache rather than each doing it again.
    let progress = |doing: &str, done| outputs.working(doing, Some(done));
    let prepared = data.training_set(&config, &progress);
    let Some(set) = commands.unless_stopped(prepared).await else { return Ok(Ending::Stopped) };
    set?;

    let (signal, signals) = mpsc::unbounded();
    let (first, first_inbox) = mpsc::unbounded();
    let replicas =
        (1..config.trainers).map(|index| spawn_replica(index, &config, data, &start, signal.clone()));
    let team = Team {
        first,
        replicas: replicas.collect::<Result<_>>()?,
        status: vec![Status::Working; config.trainers],
        setup: Some(setup(backend, data, &config)),
        early_change: None,
        paused: false,
        ending: Ending::Finished,
        emit: outputs.emit,
    };
    let send = |news| drop(signal.unbounded_send((0, news)));
    let bench =
        Bench { index: 0, backend, data, outputs, on_idle: &|footprint| send(Signal::Idle(footprint)) };
    let first = async { send(Signal::Done(work(bench, config, start, first_inbox).await)) };
    match join(team.lead(commands, signals), first).await.0 {
        Ending::Failed(error) => Err(error),
        ending => Ok(ending),
    }
}

async fn work(bench: Bench<'_>, config: Config, start: Start, inbox: Inbox<Command>) -> Result<Ending> {
    let mut commands = Commands::new(inbox);
    match commands.unless_stopped(Trainer::new(bench, config, start)).await {
        Some(trainer) => trainer?.run(&mut commands).await,
        None => Ok(Ending::Stopped),
    }
}

fn setup(backend: &Backend, data: &DatasetCache, config: &Config) -> Setup {
    let dataset = &data.dataset;
    Setup {
        config: backend.resolve(config),
        device: backend.info(),
        no_gpu: backend.no_gpu(),
        machine: Machine::this(),
        data: DataInfo {
            name: dataset.name.clone(),
            train: loader::samples_in_use(config, dataset.train.len()),
            train_total: dataset.train.len(),
            test: dataset.test.len(),
            classes: dataset.classes.clone(),
        },
        footprint: Footprint::default(),
        origin_ms: 0.0,
    }
}

/// From a trainer to the team.
#[derive(Serialize, Deserialize)]
pub enum Signal {
    Event(Event),
    Idle(Footprint),
    Done(Result<Ending>),
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Working,
    Idle,
    Done,
}

struct Team<'a> {
    first: UnboundedSender<Command>,
    replicas: Vec<Worker<ReplicaService>>,
    status: Vec<Status>,
    /// Taken when the run begins.
    setup: Option<Setup>,
    /// Held back until the run has begun, as there is no record to mark it in before.
    early_change: Option<Command>,
    /// Whether the user wants the run to stand still.
    paused: bool,
    ending: Ending,
    emit: &'a dyn Fn(Event),
}

impl Team<'_> {
    async fn lead(mut self, commands: &mut Commands, mut signals: Inbox<(usize, Signal)>) -> Ending {
        while self.status.iter().any(|&status| status != Status::Done) {
            let next_command = async {
                // After a stop there is nothing more to obey.
                if self.ending == Ending::Finished {
                    commands.next().await
                } else {
                    std::future::pending().await
                }
            };
            let next = match select(pin!(next_command), signals.recv()).await {
                Either::Left((command, _)) => Either::Left(command),
                Either::Right((signal, _)) => {
                    Either::Right(signal.expect("the first trainer's sender outlives this"))
                }
            };
            match next {
                Either::Left(command) => self.obey(command),
                Either::Right((trainer, signal)) => self.hear(trainer, signal),
            }
            self.settle();
        }
        if self.setup.is_none() {
            (self.emit)(Event::Ended(self.ending.clone()));
        }
        self.ending
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Stop => self.end(Ending::Stopped),
            Command::Change(_) if self.setup.is_some() => self.early_change = Some(command),
            Command::Change(_) => self.tell_all(&command),
            Command::Pause if !self.paused => {
                self.paused = true;
                self.tell_all(&command);
            }
            Command::Pause => {}
            Command::Resume => self.paused = false,
        }
    }

    fn hear(&mut self, trainer: usize, signal: Signal) {
        match signal {
            Signal::Event(event) => (self.emit)(event),
            Signal::Idle(footprint) => {
                self.status[trainer] = Status::Idle;
                if let Some(setup) = &mut self.setup {
                    setup.footprint = footprint;
                }
                if !self.status.contains(&Status::Working) {
                    self.all_idle();
                }
            }
            Signal::Done(outcome) => {
                self.status[trainer] = Status::Done;
                match outcome {
                    Err(error) if self.status.len() > 1 => {
                        self.end(Ending::Failed(error.within(format!("Trainer {trainer}"))))
                    }
                    Err(error) => self.end(Ending::Failed(error)),
                    Ok(_)
                        if self.status.contains(&Status::Idle) && !self.status.contains(&Status::Working) =>
                    {
                        self.all_idle()
                    }
                    Ok(_) => {}
                }
            }
        }
    }

    fn all_idle(&mut self) {
        if self.ending != Ending::Finished {
            return;
        }
        if let Some(setup) = self.setup.take() {
            (self.emit)(Event::Began(Box::new(Setup { origin_ms: platform::now_ms(), ..setup })));
        }
        if let Some(change) = self.early_change.take() {
            self.tell_all(&change);
        }
        if self.paused {
            (self.emit)(Event::Paused);
        }
    }

    /// Lets the trainers go once all of them stand still and the user does not want them to.
    fn settle(&mut self) {
        let standing = self.status.contains(&Status::Idle) && !self.status.contains(&Status::Working);
        if standing && !self.paused && self.ending == Ending::Finished {
            self.status
                .iter_mut()
                .filter(|status| **status == Status::Idle)
                .for_each(|status| *status = Status::Working);
            self.tell_all(&Command::Resume);
            (self.emit)(Event::Resumed);
        }
    }

    /// The first failure is the one to tell of.
    fn end(&mut self, ending: Ending) {
        if !matches!(self.ending, Ending::Failed(_)) {
            self.ending = ending;
        }
        self.tell_all(&Command::Stop);
    }

    fn tell_all(&self, command: &Command) {
        // A trainer that is done no longer listens.
        let _ = self.first.unbounded_send(command.clone());
        self.replicas.iter().for_each(|replica| replica.send(Order::Command(command.clone())));
    }
}

/// A trainer after the first.
pub struct ReplicaService;

#[derive(Serialize, Deserialize)]
pub enum Order {
    Train { index: usize, config: Box<Config>, data: DatasetCache, weights: Option<Weights> },
    Command(Command),
}

fn spawn_replica(
    index: usize,
    config: &Config,
    data: &DatasetCache,
    start: &Start,
    signal: UnboundedSender<(usize, Signal)>,
) -> Result<Worker<ReplicaService>> {
    let weights = match start {
        Start::Fresh => None,
        Start::Weights(weights) => Some(weights.clone()),
        Start::Checkpoint(_) => {
            return Err(Error::settings("Resuming needs a single trainer. Set trainers=1."));
        }
    };
    let replica = platform::spawn::<ReplicaService>(move |reply| {
        drop(signal.unbounded_send((index, reply.unwrap_or_else(|death| Signal::Done(Err(death))))));
    })?;
    let config = Box::new(Config { seed: config.seed + index as u64, ..config.clone() });
    replica.send(Order::Train { index, config, data: data.clone(), weights });
    Ok(replica)
}

impl Service for ReplicaService {
    const NAME: &'static str = "replica";
    #[cfg(not(target_arch = "wasm32"))]
    const USES_GPU: bool = true;
    type Request = Order;
    type Reply = Signal;

    async fn serve(mut orders: Inbox<Order>, reply: impl Fn(Signal) + 'static) {
        let Ok(Order::Train { index, config, mut data, weights }) = orders.recv().await else { return };
        let (command, inbox) = mpsc::unbounded();
        let pass_on = async {
            while let Ok(Order::Command(next)) = orders.recv().await {
                let _ = command.unbounded_send(next);
            }
        };
        let train = async {
            let backend = Backend::open(&config).await;
            let emit = |event| reply(Signal::Event(event));
            let on_idle = |footprint| reply(Signal::Idle(footprint));
            let outputs = Outputs::events_only(&emit);
            let bench = Bench { index, backend: &backend?, data: &mut data, outputs, on_idle: &on_idle };
            work(bench, *config, weights.map_or(Start::Fresh, Start::Weights), inbox).await
        };
        if let Either::Right((outcome, _)) = select(pin!(pass_on), pin!(train)).await {
            reply(Signal::Done(outcome));
        }
    }
}
