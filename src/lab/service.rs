//! The lab on a worker: requests in, replies out.

use bytes::Bytes;
use futures::future::LocalBoxFuture;
use futures::{StreamExt, future};

use super::protocol::{Classified, Hardware, Reply, Request, StartFrom, Task};
use super::tasks::Lab;
use crate::config::Config;
use crate::data::{ArrivingSample, Record, Source};
use crate::error::Result;
use crate::on_demand::Chunk;
use crate::platform::{Bulk, Inbox, Service};
use crate::report::Machine;
use crate::study::{Plan, StudyEvent};
use crate::train::{Checkpoint, Commands, Event, Halt, Outputs, Start};

/// Reading a large model back takes a while, and on a fast GPU epochs can be very short.
const SAVE_EVERY_MS: f64 = 5000.0;

pub struct LabService;

impl Service for LabService {
    const NAME: &'static str = "trainer";
    #[cfg(not(target_arch = "wasm32"))]
    const USES_GPU: bool = true;
    type Request = Request;
    type Reply = Reply;

    async fn serve(mut requests: Inbox<Request>, reply: impl Fn(Reply) + 'static) {
        let mut lab = Lab::default();
        while let Ok(request) = requests.recv().await {
            // A command that finds no task was meant for the one that has just ended.
            let Request::Task(task) = request else { continue };
            let mut commands = Commands::new(requests.by_ref().filter_map(|request| {
                future::ready(if let Request::Command(command) = request { Some(command) } else { None })
            }));
            reply(Reply::Done(work(&mut lab, *task, &mut commands, &reply).await));
        }
    }
}

type RunStudy = for<'a, 'b> fn(
    &'a mut Lab,
    &'a Plan,
    &'a mut Commands<'b>,
    Outputs<'a>,
    &'a dyn Fn(StudyEvent),
) -> LocalBoxFuture<'a, Result<(), Halt>>;

on_demand! {
    pub(super) Search in Tasks: RunStudy =
        |lab, plan, commands, outputs, emit| Box::pin(async move { lab.study(plan, commands, outputs, emit).await.1 });
    pub(super) Answer in Tasks: for<'a> fn(&'a mut Lab, Task, &'a dyn Fn(Event)) -> LocalBoxFuture<'a, Result<Reply>> =
        |lab, task, emit| Box::pin(answer(lab, task, emit));
    pub(super) ReadStart in Tasks: for<'a> fn(&'a mut Lab, &'a Config, StartFrom) -> LocalBoxFuture<'a, Result<Start>> =
        |lab, config, from| Box::pin(read_start(lab, config, from));
}

async fn work(
    lab: &mut Lab,
    task: Task,
    commands: &mut Commands<'_>,
    reply: &dyn Fn(Reply),
) -> Result<(), Halt> {
    let emit = |event| reply(Reply::Run(event));
    let outputs = Outputs { previews: true, ..Outputs::events_only(&emit) };
    let answer = match task {
        Task::Train(config, from) => {
            // Its settings may change as it runs, and then it could read any image.
            commands.unless_stopped(lab.wait_for_sample(ArrivingSample::IMAGES, outputs)).await?;
            let start = match from {
                StartFrom::Fresh => Start::Fresh,
                file => {
                    commands
                        .unless_stopped(async { ReadStart::load().await?(lab, &config, file).await })
                        .await?
                }
            };
            let save = |checkpoint: Checkpoint| {
                reply(Reply::Checkpoint {
                    step: checkpoint.progress.step,
                    bytes: Bulk(checkpoint.to_bytes()?),
                });
                Ok(())
            };
            let outputs = Outputs { save: Some(&save), save_every_ms: SAVE_EVERY_MS, ..outputs };
            return lab.train(&config, start, commands, outputs).await;
        }
        Task::Study(plan) => {
            let search = commands.unless_stopped(Search::load()).await?;
            return search(lab, &plan, commands, outputs, &|event| reply(Reply::Study(event))).await;
        }
        Task::Lesson(stage) => {
            return lab.lesson(&stage, commands, outputs, &|event| reply(Reply::Study(event))).await.1;
        }
        Task::FindHardware(config) => Reply::Hardware(commands.unless_stopped(hardware(lab, &config)).await?),
        Task::Open(source, labels) => {
            let open = async { Ok(lab.open(&source, &labels, &emit).await?.dataset.clone()) };
            // From here on the lab holds the new data, so a stop must not keep the front end from hearing so.
            let mut overview = commands.unless_stopped(open).await?.overview().await;
            if source == Source::Sample {
                overview.stored_bytes = ArrivingSample::STORED_BYTES;
            }
            Reply::Opened(overview)
        }
        question => {
            commands.unless_stopped(async { Answer::load().await?(lab, question, &emit).await }).await?
        }
    };
    reply(answer);
    Ok(())
}

async fn read_start(lab: &mut Lab, config: &Config, from: StartFrom) -> Result<Start> {
    Ok(match from {
        StartFrom::Fresh => Start::Fresh,
        StartFrom::Weights(file) => Start::Weights(lab.weights(config, &file).await?),
        StartFrom::Checkpoint(file) => Start::Checkpoint(Box::new(file.checkpoint()?)),
    })
}

/// For the tasks that change nothing, and have one reply.
async fn answer(lab: &mut Lab, task: Task, emit: &dyn Fn(Event)) -> Result<Reply> {
    Ok(match task {
        Task::TimeKernels(config) => Reply::KernelTimes(lab.time_kernels(&config).await?),
        Task::Benchmark(config) => Reply::Benchmarked(Box::new(lab.benchmark(&config, emit).await?)),
        Task::Estimate(config) => Reply::Estimated(lab.estimate_seconds(&config).await?),
        Task::Classify(trained, picture) => {
            Chunk::Pictures.load().await?;
            let pixels = Bytes::copy_from_slice(&crate::data::pixels_of(&picture)?);
            let classes = lab.classify(&trained.checkpoint()?, Record::raw(pixels.clone())).await?;
            Reply::Classified(Classified { name: picture.path, pixels, classes })
        }
        Task::Train(..) | Task::Study(_) | Task::Lesson(_) | Task::FindHardware(_) | Task::Open(..) => {
            unreachable!("`work` does these itself")
        }
    })
}

async fn hardware(lab: &mut Lab, config: &Config) -> Result<Hardware> {
    let adapters = crate::device::adapter_names().await;
    let backend = lab.backend(config).await?;
    backend.compile_ahead(config);
    Ok(Hardware { device: backend.info(), no_gpu: backend.no_gpu(), machine: Machine::this(), adapters })
}
