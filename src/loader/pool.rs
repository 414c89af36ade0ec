//! Real workers, driven by the scheduler.

use std::collections::HashMap;
use std::pin::pin;

use futures::channel::mpsc;
use futures::future::{Either, select};

use super::batch::Batch;
use super::order::{LoaderRequest, LoaderService, Order};
use crate::config::Config;
use crate::diagnosis::Load;
use crate::error::{Error, Result};
use crate::on_demand::Chunk;
use crate::platform::{self, Inbox, Service, Worker};
use crate::scheduler::{Assignment, Policy, Scheduler};

/// What worker `.0` said, or why it died.
type Arrival = (usize, Result<<LoaderService as Service>::Reply>);

pub struct Pool {
    workers: Vec<Worker<LoaderService>>,
    arrivals: Inbox<Arrival>,
    policy: Policy,
    timeout_s: f64,
    scheduler: Scheduler,
    /// A failed batch waits here too: as in PyTorch, its error is raised when its turn comes.
    loaded: HashMap<usize, Result<(Batch, Load)>>,
}

impl Pool {
    pub fn start(config: &Config) -> Result<Self> {
        let (arrive, arrivals) = mpsc::unbounded();
        let spawn = |index| {
            let (arrive, spawned_ms) = (arrive.clone(), platform::now_ms());
            let worker =
                platform::spawn::<LoaderService>(move |reply| drop(arrive.unbounded_send((index, reply))))?;
            let (extra_ms, needs_pictures) = (config.worker_start_ms, Chunk::Pictures.is_loaded());
            worker.send(LoaderRequest::Start { spawned_ms, extra_ms, needs_pictures });
            Ok(worker)
        };
        let policy = config.policy();
        Ok(Self {
            workers: (0..policy.workers).map(spawn).collect::<Result<_>>()?,
            arrivals,
            policy,
            timeout_s: config.timeout,
            scheduler: Scheduler::new(policy, []),
            loaded: HashMap::new(),
        })
    }

    pub fn begin_epoch(&mut self, batches: impl IntoIterator<Item = usize>) {
        self.scheduler = Scheduler::new(self.policy, batches);
    }

    /// Waits for the next batch. Nothing is lost if this is dropped half way.
    pub async fn next(&mut self, order: impl Fn(usize) -> Order) -> Result<(Assignment, Batch, Load)> {
        self.hand_out(&order);
        loop {
            while let Ok(arrival) = self.arrivals.try_recv() {
                self.receive(arrival)?;
            }
            if let Some(turn) = self.scheduler.deliver() {
                self.hand_out(&order);
                let loaded = self.loaded.remove(&turn.batch).expect("only loaded batches are delivered");
                let subject = || t!(worker_failed, worker = turn.worker, batch = turn.batch);
                let (batch, load) = loaded.map_err(|error| error.within(subject()))?;
                return Ok((turn, batch, load));
            }
            let arrival = self.next_arrival().await?;
            self.receive(arrival)?;
        }
    }

    /// Batches that are loaded and wait for the trainer.
    pub fn ready_batches(&self) -> usize {
        self.scheduler.ready_batches()
    }

    fn hand_out(&mut self, order: &impl Fn(usize) -> Order) {
        while let Some(Assignment { batch, worker }) = self.scheduler.hand_out() {
            self.workers[worker].send(LoaderRequest::Load { batch, order: order(batch) });
        }
    }

    /// As in PyTorch, the timeout starts afresh whenever any batch arrives.
    async fn next_arrival(&mut self) -> Result<Arrival> {
        let timeout_s = self.timeout_s;
        let timer = async {
            if timeout_s == 0.0 {
                return std::future::pending().await;
            }
            // A worker is not late for having slept with the machine.
            loop {
                let began_ms = platform::now_ms();
                platform::sleep(timeout_s * 1e3).await;
                if platform::slept_at_ms() < began_ms {
                    break;
                }
            }
        };
        match select(self.arrivals.recv(), pin!(timer)).await {
            Either::Left((arrival, _)) => arrival.map_err(|_| Error::worker(t!(workers_ended))),
            Either::Right(_) => {
                let late = self.scheduler.unfinished().next().expect("a wait is for an unfinished batch");
                let (worker, batch, timeout) = (late.worker, late.batch, timeout_s.to_string());
                Err(Error::worker(t!(worker_timed_out, worker, batch, timeout)))
            }
        }
    }

    fn receive(&mut self, (worker, reply): Arrival) -> Result<()> {
        let (batch, loaded) = reply.map_err(|cause| {
            Error::worker(match self.scheduler.unfinished().find(|order| order.worker == worker) {
                Some(order) => t!(worker_died_loading, worker, batch = order.batch, cause),
                None => t!(worker_died_idle, worker, cause),
            })
        })?;
        self.scheduler.loaded(batch);
        self.loaded.insert(batch, loaded);
        Ok(())
    }
}
