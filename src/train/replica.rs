//! One trainer of a group. The first runs on the group's thread, and each of the others on a worker.

use futures::{StreamExt, future};
use serde::{Deserialize, Serialize};

use super::backend::Backend;
use super::checkpoint::Start;
use super::commands::{Command, Commands, Halt};
use super::event::{Event, Outputs};
use super::trainer::{Context, Trainer};
use crate::config::Config;
use crate::loader::DatasetCache;
use crate::model::Weights;
use crate::platform::{Inbox, Service};
use crate::report::Workload;

#[derive(Serialize, Deserialize)]
pub enum ReplicaRequest {
    Train { index: usize, config: Box<Config>, data: DatasetCache, weights: Option<Weights> },
    Command(Command),
}

#[derive(Serialize, Deserialize)]
pub enum ReplicaReply {
    Event(Event),
    Idle(Workload),
    Done(Result<(), Halt>),
}

pub async fn train(
    context: Context<'_>,
    config: Config,
    start: Start,
    mut commands: Commands<'_>,
) -> Result<(), Halt> {
    let trainer = commands.unless_stopped(Trainer::new(context, config, start)).await?;
    trainer.run(&mut commands).await
}

pub struct ReplicaService;

#[cfg(target_arch = "wasm32")]
on_demand! {
    pub ServeReplica in Tasks: fn() = crate::platform::serve::<ReplicaService>;
}

impl Service for ReplicaService {
    const NAME: &'static str = "replica";
    #[cfg(not(target_arch = "wasm32"))]
    const USES_GPU: bool = true;
    type Request = ReplicaRequest;
    type Reply = ReplicaReply;

    async fn serve(mut requests: Inbox<ReplicaRequest>, reply: impl Fn(ReplicaReply) + 'static) {
        let Ok(ReplicaRequest::Train { index, config, mut data, weights }) = requests.recv().await else {
            return;
        };
        let commands = Commands::new(requests.filter_map(|request| {
            future::ready(if let ReplicaRequest::Command(command) = request { Some(command) } else { None })
        }));
        let emit = |event| reply(ReplicaReply::Event(event));
        let (outputs, on_idle) =
            (Outputs::events_only(&emit), |workload| reply(ReplicaReply::Idle(workload)));
        let outcome = async {
            let backend = &Backend::open(&config).await?;
            let context = Context { index, backend, data: &mut data, outputs, on_idle: &on_idle };
            train(context, *config, weights.map_or(Start::Fresh, Start::Weights), commands).await
        };
        reply(ReplicaReply::Done(outcome.await));
    }
}
