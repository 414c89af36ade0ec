//! The lab on a worker: requests in, news out.

use std::collections::VecDeque;
use std::pin::pin;

use bytes::Bytes;
use futures::channel::mpsc;
use futures::future::{Either, select};

use super::{Classified, Kept, Lab, NamedFile, News, Origin, Request, Task};
use crate::config::Config;
use crate::data::Record;
use crate::error::Result;
use crate::platform::{self, Bulk, Inbox, Service};
use crate::profile::Machine;
use crate::train::{Checkpoint, Command, Commands, Outputs, Start};

/// Reading a large model back takes a while, and on a fast GPU epochs can be very short.
const KEEP_EVERY_MS: f64 = 5000.0;

pub struct LabService;

impl Service for LabService {
    const NAME: &'static str = "trainer";
    #[cfg(not(target_arch = "wasm32"))]
    const USES_GPU: bool = true;
    type Request = Request;
    type Reply = News;

    async fn serve(mut requests: Inbox<Request>, reply: impl Fn(News) + 'static) {
        let mut server = Server { lab: Lab::default(), tell: &reply };
        let mut waiting = VecDeque::new();
        loop {
            let Some(task) = waiting.pop_front() else {
                match requests.recv().await {
                    Ok(Request::Task(task)) => waiting.push_back(task),
                    Ok(Request::Command(_)) => {}
                    Err(_) => return,
                }
                continue;
            };
            let (command, inbox) = mpsc::unbounded();
            let mut cancelled = 0;
            let route = async {
                while let Ok(request) = requests.recv().await {
                    match request {
                        Request::Task(task) => waiting.push_back(task),
                        Request::Command(next) => {
                            if next == Command::Stop {
                                cancelled += std::mem::take(&mut waiting).len();
                            }
                            let _ = command.unbounded_send(next);
                        }
                    }
                }
            };
            match select(pin!(route), pin!(server.work(*task, Commands::new(inbox)))).await {
                Either::Left(_) => return,
                Either::Right((outcome, _)) => reply(News::Done(outcome)),
            }
            (0..cancelled).for_each(|_| reply(News::Done(Ok(()))));
        }
    }
}

struct Server<'a> {
    lab: Lab,
    tell: &'a dyn Fn(News),
}

impl Server<'_> {
    async fn work(&mut self, task: Task, mut commands: Commands) -> Result<()> {
        let tell = self.tell;
        let emit = |event| tell(News::Run(event));
        let outputs = Outputs { previews: true, ..Outputs::events_only(&emit) };
        match task {
            Task::Train(config, origin) => {
                let (config, start) = self.start(config, origin).await?;
                let keep = |checkpoint: Checkpoint| {
                    let (step, bytes) = (checkpoint.progress.step, Bulk(checkpoint.to_bytes()?));
                    tell(News::Kept(Box::new(Kept { step, config: checkpoint.config, bytes })));
                    Ok(())
                };
                let outputs = Outputs { keep: Some(&keep), keep_every_ms: KEEP_EVERY_MS, ..outputs };
                self.lab.train(&config, start, &mut commands, outputs).await.map(drop)
            }
            Task::Study(plan) => self
                .lab
                .study(&plan, &mut commands, outputs, &|news| tell(News::Study(news)))
                .await
                .1
                .map(drop),
            task => commands
                .unless_stopped(self.answer(task))
                .await
                .transpose()
                .map(|news| news.into_iter().for_each(tell)),
        }
    }

    async fn answer(&mut self, task: Task) -> Result<News> {
        let tell = self.tell;
        Ok(match task {
            Task::Probe(config) => {
                let adapters = platform::adapter_names().await;
                let backend = self.lab.backend(&config).await?;
                backend.compile_ahead(&config);
                News::Probed {
                    device: backend.info(),
                    no_gpu: backend.no_gpu(),
                    machine: Machine::this(),
                    adapters,
                }
            }
            Task::Open(source) => {
                let data = self.lab.open(&source, &|event| tell(News::Run(event))).await?;
                News::Opened(data.dataset.overview().await)
            }
            Task::TimeKernels(config) => News::KernelTimes(self.lab.time_kernels(&config).await?),
            Task::Classify(trained, picture) => {
                let pixels = Bytes::copy_from_slice(&picture.pixels()?);
                let classes = self.lab.classify(&trained.checkpoint()?, Record::raw(pixels.clone())).await?;
                News::Classified(Classified { name: picture.path, pixels, classes })
            }
            Task::SaveWeights(trained) => {
                let trained = trained.checkpoint()?;
                let bytes = Bulk(trained.state.weights.to_safetensors(&trained.network()?));
                News::File(NamedFile { name: "loaderlab-weights.safetensors".into(), bytes })
            }
            Task::Train(..) | Task::Study(_) => unreachable!("runs take their own commands"),
        })
    }

    async fn start(&mut self, config: Config, origin: Origin) -> Result<(Config, Start)> {
        let checkpoint = match origin {
            Origin::Fresh => return Ok((config, Start::Fresh)),
            Origin::Weights(file) => {
                let weights = self.lab.weights(&config, &file).await?;
                return Ok((config, Start::Weights(weights)));
            }
            Origin::Checkpoint(file) => file.checkpoint()?,
        };
        let config = checkpoint.config.moved_to(&config);
        Ok((config, Start::Checkpoint(Box::new(checkpoint))))
    }
}
