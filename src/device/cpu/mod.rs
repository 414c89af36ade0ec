//! The CPU device: the fallback where there is no GPU, and the plain twin that the kernels are tested against.
//! Images are `[sample][row][column][channel]`, and weights and flat lists lie as in PyTorch. A step runs inside `wait`.

mod graph;
mod memory;
mod optimizer;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use futures::FutureExt;
use futures::future::LocalBoxFuture;
use loaderlab_cpu::buffer::Buffer;
use loaderlab_cpu::threads::Threads;

use self::graph::{Graph, Mode};
use self::optimizer::Moments;
use super::clock::StepTime;
use super::{Clock, Device, DeviceInfo, DeviceKind, Feed, Finished, Footprint, Rates, Spec, State, dropout};
use crate::config::Precision;
use crate::error::{Error, Result};
use crate::loader::{Batch, Images};
use crate::model::{IMAGE_LEN, Weights};
use crate::platform::{now_ms, while_awake};

on_demand! {
    pub CheckCpu in Cpu: fn(&Spec, usize) -> Result<u64> = check;
    pub BuildCpu in Cpu: fn(&Spec, &State, usize) -> Result<Box<dyn Device>> = build;
}

pub fn info() -> DeviceInfo {
    DeviceInfo {
        kind: DeviceKind::Cpu,
        name: "CPU".into(),
        software: false,
        timing: Clock::Host,
        f16: false,
        usual_kernels: None,
    }
}

/// The memory that `spec` needs, or why the CPU cannot run it.
pub fn check(spec: &Spec, threads: usize) -> Result<u64> {
    if spec.precision == Precision::F16 {
        return Err(Error::settings(t!(cpu_no_f16)));
    }
    match spec.feed {
        Feed::Normalized => {}
        Feed::Bytes => {
            return Err(Error::settings(t!(cpu_no_gpu_augment)));
        }
        Feed::Resident(_) => {
            return Err(Error::settings(t!(cpu_no_gpu_cache)));
        }
    }
    memory::check(spec, threads)
}

/// Results do not depend on `threads`, which the browser ignores: a worker has just the one.
pub fn build(spec: &Spec, state: &State, threads: usize) -> Result<Box<dyn Device>> {
    let bytes = check(spec, threads)?;
    let flops = spec.network.step_flops(spec.batch_size);
    Ok(Box::new(Cpu {
        threads: Threads::new(threads)?,
        model: Model::new(spec, state),
        footprint: Footprint { bytes, f32_bytes: bytes, flops, ..Footprint::default() },
        uploaded: None,
        submitted: VecDeque::new(),
        finished: VecDeque::new(),
        last_end_ms: None,
    }))
}

struct Cpu {
    threads: Threads,
    model: Model,
    footprint: Footprint,
    uploaded: Option<Upload>,
    submitted: VecDeque<(Upload, Rates)>,
    finished: VecDeque<Finished>,
    last_end_ms: Option<f64>,
}

struct Upload {
    images: Buffer,
    labels: Vec<u32>,
}

/// The model, its optimizer and the memory that they work in.
struct Model {
    spec: Spec,
    graph: Graph,
    moments: Moments,
    batches_tracked: u64,
    steps: u64,
    updates: u64,
}

impl Model {
    fn new(spec: &Spec, state: &State) -> Self {
        Self {
            spec: spec.clone(),
            graph: Graph::new(&spec.network, &state.weights, spec.batch_size),
            moments: Moments::new(spec, state),
            batches_tracked: state.weights.batches_tracked,
            steps: state.steps,
            updates: state.updates,
        }
    }

    fn step(&mut self, Upload { images, labels }: &Upload, rates: Rates) -> f32 {
        let mode = Mode::Train { dropout_key: dropout::step_key(self.spec.seed, self.steps) };
        self.graph.forward(images, labels.len(), mode);
        let loss = self.graph.backward(images, labels, self.spec.label_smoothing, mode);
        self.steps += 1;
        self.updates += 1;
        self.batches_tracked += 1;
        self.moments.update(&mut self.graph.tensors, &self.spec, rates, self.updates);
        loss
    }

    fn logits(&mut self, pixels: &[f32]) -> Vec<f32> {
        let mut logits = Vec::new();
        for pixels in pixels.chunks(self.spec.batch_size * IMAGE_LEN) {
            let samples = pixels.len() / IMAGE_LEN;
            logits.extend_from_slice(self.graph.forward(&Buffer::copy_of(pixels), samples, Mode::Evaluate));
        }
        logits
    }

    fn state(&self) -> State {
        let tensors = self.graph.tensors.values.iter().map(|tensor| tensor.to_vec()).collect();
        let [first_moments, second_moments, slow_weights] = self.moments.to_vecs();
        let fresh = State::new(Weights { tensors, batches_tracked: self.batches_tracked });
        State {
            first_moments,
            second_moments,
            slow_weights,
            steps: self.steps,
            updates: self.updates,
            ..fresh
        }
    }
}

impl Device for Cpu {
    fn upload(&mut self, batch: &Batch) -> Result<()> {
        self.model.spec.network.check_batch(batch.samples())?;
        self.uploaded =
            Some(Upload { images: Buffer::copy_of(pixels(batch)?), labels: batch.labels.clone() });
        Ok(())
    }

    fn submit(&mut self, rates: Rates) -> Result<()> {
        let upload = self.uploaded.take().ok_or_else(|| Error::device(t!(device_no_batch)))?;
        self.submitted.push_back((upload, rates));
        Ok(())
    }

    /// This is where the steps are computed.
    fn wait(&mut self, in_flight: usize) -> LocalBoxFuture<'_, Result<()>> {
        async move {
            while self.submitted.len() > in_flight
                && let Some((upload, rates)) = self.submitted.pop_front()
            {
                let begin_ms = now_ms();
                let loss = while_awake(|| self.threads.run(|| self.model.step(&upload, rates)));
                let end_ms = now_ms();
                let gap_ms = self.last_end_ms.replace(end_ms).map(|last_end_ms| begin_ms - last_end_ms);
                let (span_ms, busy_ms) = (end_ms - begin_ms, end_ms - begin_ms);
                let time = StepTime { begin_ms, gap_ms, span_ms, busy_ms, estimated: false };
                self.finished.push_back(Finished::at(time, loss));
            }
            Ok(())
        }
        .boxed_local()
    }

    fn try_collect(&mut self) -> Result<Option<Finished>> {
        Ok(self.finished.pop_front())
    }

    fn collect(&mut self) -> LocalBoxFuture<'_, Result<Finished>> {
        async {
            self.wait(self.submitted.len().saturating_sub(usize::from(self.finished.is_empty()))).await?;
            self.finished.pop_front().ok_or_else(|| Error::device(t!(device_no_step_in_flight)))
        }
        .boxed_local()
    }

    fn logits<'a>(&'a mut self, batch: &'a Batch) -> LocalBoxFuture<'a, Result<Vec<f32>>> {
        async { pixels(batch).map(|pixels| self.threads.run(|| self.model.logits(pixels))) }.boxed_local()
    }

    fn state(&mut self) -> LocalBoxFuture<'_, Result<State>> {
        async { Ok(self.model.state()) }.boxed_local()
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }
}

fn pixels(batch: &Batch) -> Result<&[f32]> {
    match &batch.images {
        Images::Normalized(pixels) => Ok(&pixels.0),
        _ => Err(Error::device(t!(cpu_needs_normalised))),
    }
}
