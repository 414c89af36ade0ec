//! Loading one batch: read, decode, augment. A worker does this, or with no workers the trainer itself.

use serde::{Deserialize, Serialize};

use super::augment::Draw;
use super::batch::{Batch, Images};
use super::busy_work::BusyWork;
use crate::data::Record;
use crate::diagnosis::{Load, Span, Stage};
use crate::error::Result;
use crate::model::IMAGE_LEN;
use crate::on_demand::Chunk;
use crate::platform::{self, Bulk, Inbox, Service, Yielder};

/// Files are read this much at a time, so that a batch of large photos is never held whole.
const READ_AHEAD_BYTES: usize = 32 << 20;

#[derive(Debug, Serialize, Deserialize)]
pub struct Order {
    pub records: Vec<Record>,
    pub labels: Vec<u32>,
    pub draws: Vec<Draw>,
    /// Leave augmenting and normalising to the device.
    pub as_bytes: bool,
    pub read_latency_ms: f64,
    pub busy_work: BusyWork,
    pub queued_ms: f64,
}

impl Order {
    /// An order with no augmentation and no simulated costs.
    pub fn plain(records: &[Record], labels: &[u32]) -> Self {
        Self {
            records: records.to_vec(),
            labels: labels.to_vec(),
            draws: vec![Draw::IDENTITY; records.len()],
            as_bytes: false,
            read_latency_ms: 0.0,
            busy_work: BusyWork::default(),
            queued_ms: platform::now_ms(),
        }
    }

    pub async fn run(self) -> Result<(Batch, Load)> {
        #[cfg(test)]
        assert!(!self.labels.contains(&super::tests::FATAL_LABEL), "a test's fatal label");
        let mut load = Load { queued_ms: self.queued_ms, ..Load::default() };
        let mut yielder = Yielder::start();
        if self.read_latency_ms > 0.0 {
            timed(&mut load, Stage::SimulatedRead, platform::sleep_exactly(self.read_latency_ms)).await;
        }
        let pixels = decode_all(&self.records, &mut load, &mut yielder).await?;
        let images = if self.as_bytes {
            Images::Bytes { pixels: Bulk(pixels.into_flattened()), draws: self.draws }
        } else {
            let augment = async {
                let mut values: Vec<f32> = vec![0.0; pixels.len() * IMAGE_LEN];
                for ((draw, pixels), out) in self.draws.iter().zip(&pixels).zip(values.as_chunks_mut().0) {
                    draw.apply(pixels, out);
                    yielder.yield_if_due().await;
                }
                Images::Normalized(Bulk(values))
            };
            timed(&mut load, Stage::Augmenting, augment).await
        };
        if self.busy_work != BusyWork::default() {
            timed(&mut load, Stage::SimulatedWork, self.busy_work.run(&mut yielder)).await;
        }
        Ok((Batch { images, labels: self.labels }, load))
    }
}

async fn decode_all(
    records: &[Record],
    load: &mut Load,
    yielder: &mut Yielder,
) -> Result<Vec<[u8; IMAGE_LEN]>> {
    let mut pixels = Vec::with_capacity(records.len());
    while pixels.len() < records.len() {
        let unread = &records[pixels.len()..];
        let read = async {
            let (mut stored, mut bytes) = (Vec::new(), 0);
            for record in unread {
                stored.push(record.read()?);
                bytes += record.stored_len();
                if bytes >= READ_AHEAD_BYTES {
                    break;
                }
                yielder.yield_if_due().await;
            }
            Result::<_>::Ok(stored)
        };
        let stored = timed(load, Stage::Reading, read).await?;
        let decode = async {
            for (record, stored) in unread.iter().zip(stored) {
                record.decode(&stored, pixels.push_mut([0; IMAGE_LEN]))?;
                yielder.yield_if_due().await;
            }
            Result::<_>::Ok(())
        };
        timed(load, Stage::Decoding, decode).await?;
    }
    Ok(pixels)
}

/// Stages are timed for the whole batch, as a browser's clock is too coarse for one sample.
async fn timed<T>(load: &mut Load, stage: Stage, work: impl Future<Output = T>) -> T {
    let (start_ms, cpu_before) = (platform::now_ms(), platform::thread_cpu_ms());
    let result = work.await;
    if let (true, Some(before), Some(after)) = (stage.computes(), cpu_before, platform::thread_cpu_ms()) {
        *load.cpu_ms.get_or_insert(0.0) += after - before;
    }
    load.spans.push(Span { stage, start_ms, end_ms: platform::now_ms() });
    result
}

/// A loader worker.
pub struct LoaderService;

#[derive(Debug, Serialize, Deserialize)]
pub enum LoaderRequest {
    Start { spawned_ms: f64, extra_ms: f64, needs_pictures: bool },
    Load { batch: usize, order: Order },
}

impl Service for LoaderService {
    const NAME: &'static str = "loader";
    type Request = LoaderRequest;
    type Reply = (usize, Result<(Batch, Load)>);

    async fn serve(mut requests: Inbox<LoaderRequest>, reply: impl Fn(Self::Reply) + 'static) {
        let (mut starting, mut yielder) = (None, Yielder::start());
        while let Ok(request) = requests.recv().await {
            match request {
                LoaderRequest::Start { spawned_ms, extra_ms, needs_pictures } => {
                    if needs_pictures {
                        // If this fails, the first batch that needs the chunk says so.
                        _ = Chunk::Pictures.load().await;
                    }
                    if extra_ms > 0.0 {
                        platform::sleep_exactly(extra_ms).await;
                    }
                    let end_ms = platform::now_ms().max(spawned_ms);
                    starting = Some(Span { stage: Stage::Starting, start_ms: spawned_ms, end_ms });
                }
                LoaderRequest::Load { batch, order } => {
                    let mut loaded = order.run().await;
                    if let (Ok((_, load)), Some(starting)) = (&mut loaded, starting.take()) {
                        load.spans.insert(0, starting);
                    }
                    reply((batch, loaded));
                    // Lets the worker be stopped between orders.
                    yielder.yield_if_due().await;
                }
            }
        }
    }
}
