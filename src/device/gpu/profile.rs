//! Where a step's time goes: every dispatch timed on its own, beside the best that the adapter can do.

use std::future::poll_fn;

use super::adapter::Gpu;
use super::model::GpuModel;
use super::plan;
use super::program::Command;
use super::readback::ReadbackRing;
use crate::device::clock::{Observation, StepClock};
use crate::device::{Clock, KernelProfile, KernelTime, Rates, Spec, State, noise};
use crate::error::Result;
use crate::model::Weights;
use crate::platform::now_ms;

/// Each figure is the median of this many rounds, or of as many as start within `ENOUGH_MS`.
const ROUNDS: usize = 5;
/// Chrome's timestamps tick every 0.066 ms, so a quick kernel reads as one tick or none. The mean of many runs is
/// still right, and a round has as many as fit in this time.
const ROUND_MS: f64 = 100.0;
const ENOUGH_MS: f64 = 2000.0;
/// Smaller kernels are too quick to time well, or find their memory in a cache, so their rates set no peak.
const PEAK_SHARE_OF_FLOPS: f64 = 0.05;
const PEAK_LEAST_BYTES: f64 = 128e6;
/// A step that leaves the weights as they are.
pub const STILL: Rates = Rates { lr: 0.0, momentum: 0.9, lookahead: 0.0 };

/// Every dispatch's time, round after round.
pub struct KernelTimer {
    timing: Clock,
    rounds: Vec<Vec<f64>>,
}

impl KernelTimer {
    pub fn new(gpu: &Gpu) -> Self {
        Self { timing: gpu.context.info.timing, rounds: Vec::new() }
    }

    /// One round.
    pub async fn time(&mut self, gpu: &Gpu, model: &GpuModel) -> Result<()> {
        model.write_batch_uniforms(model.spec.batch_size, STILL);
        loop {
            match gpu
                .mean_times_ms(&model.training, model.buffers.get(model.plan.io.status), self.timing)
                .await?
            {
                Some(times_ms) => break self.rounds.push(times_ms),
                None => self.timing = Clock::Host,
            }
        }
        Ok(())
    }

    /// Its peaks are the given ones, or the rate of one of the step's own kernels where that is higher.
    pub fn profile(&self, model: &GpuModel, mut peak_gflops: f64, mut peak_gb_per_s: f64) -> KernelProfile {
        // Chunks, shards and second passes of the same work count as one kernel.
        let mut kernels: Vec<KernelTime> = Vec::new();
        for (index, dispatch) in model.plan.training.iter().enumerate() {
            let ms = median_ms(self.rounds.iter().map(|round| round[index]).collect());
            let (layer, kernel, flops, bytes) =
                (&dispatch.layer, dispatch.stage, dispatch.flops, dispatch.bytes);
            match kernels.iter_mut().find(|known| known.layer == *layer && known.kernel == kernel) {
                Some(known) => {
                    (known.ms, known.flops, known.bytes) =
                        (known.ms + ms, known.flops + flops, known.bytes + bytes)
                }
                None => {
                    kernels.push(KernelTime { layer: layer.clone(), kernel: kernel.into(), ms, flops, bytes })
                }
            }
        }
        let total_flops: f64 = kernels.iter().map(|kernel| kernel.flops).sum();
        for &KernelTime { ms, flops, bytes, .. } in &kernels {
            if flops >= PEAK_SHARE_OF_FLOPS * total_flops {
                peak_gflops = peak_gflops.max(flops / ms / 1e6);
            }
            if bytes >= PEAK_LEAST_BYTES {
                peak_gb_per_s = peak_gb_per_s.max(bytes / ms / 1e6);
            }
        }
        KernelProfile { kernels, peak_gflops, peak_gb_per_s, timing: self.timing }
    }
}

/// Never zero, which would be an infinite rate.
pub fn median_ms(mut times_ms: Vec<f64>) -> f64 {
    tiny_sort::unstable::sort_by(&mut times_ms, f64::total_cmp);
    times_ms[times_ms.len() / 2].max(0.001)
}

impl Gpu {
    /// Times `spec`'s step on a model of its own, with random weights and images.
    pub async fn profile(&self, spec: &Spec) -> Result<KernelProfile> {
        let model = self.model_on_noise(spec).await?;
        let (mut matmul, mut copy) = (self.usual_matmul().await?, self.copy().await?);
        let mut kernels = KernelTimer::new(self);
        let started_ms = now_ms();
        for _ in (0..ROUNDS).take_while(|&round| round == 0 || now_ms() - started_ms < ENOUGH_MS) {
            kernels.time(self, &model).await?;
            matmul.time().await?;
            copy.time().await?;
        }
        Ok(kernels.profile(&model, matmul.gflops(), copy.gb_per_s()))
    }

    pub(super) async fn model_on_noise(&self, spec: &Spec) -> Result<GpuModel> {
        self.check(spec)?;
        let state = State::new(Weights::initial(&spec.network, spec.seed));
        // A scale of 1 cannot overflow, which would skip the optimizer.
        let model = self.build_model(spec, &State { loss_scale: 1.0, ..state }).await?;
        for &images in &model.plan.io.images {
            model.buffers.write(&self.context, images, &noise::images(model.plan.io.chunk_samples as usize));
        }
        Ok(model)
    }

    /// One round. `None` if the timestamps make no sense.
    async fn mean_times_ms(
        &self,
        commands: &[Command],
        status: &wgpu::Buffer,
        timing: Clock,
    ) -> Result<Option<Vec<f64>>> {
        let together = if timing == Clock::Timestamps { commands.len() } else { 1 };
        let mut ring = ReadbackRing::new(&self.context, together, true);
        let clock = StepClock::new(self.context.queue.get_timestamp_period());
        let (started_ms, mut sums_ms, mut runs) = (now_ms(), vec![0.0; commands.len()], 0.0);
        while runs == 0.0 || now_ms() - started_ms < ROUND_MS {
            for (commands, sums_ms) in commands.chunks(together).zip(sums_ms.chunks_mut(together)) {
                let seen = self.run(&mut ring, commands, status).await?;
                let times_ms = match timing {
                    Clock::Timestamps => clock.durations_ms(&seen),
                    Clock::Host => Some(vec![seen.done_ms - seen.submitted_ms]),
                };
                let Some(times_ms) = times_ms else { return Ok(None) };
                sums_ms.iter_mut().zip(times_ms).for_each(|(sum_ms, ms)| *sum_ms += ms);
            }
            runs += 1.0;
        }
        Ok(Some(sums_ms.into_iter().map(|sum_ms| sum_ms / runs).collect()))
    }

    /// Runs each command in a submit of its own.
    async fn run(
        &self,
        ring: &mut ReadbackRing,
        commands: &[Command],
        status: &wgpu::Buffer,
    ) -> Result<Observation> {
        ring.submit(&self.context, commands, &plan::one_submit_each(commands.len()), status)?;
        Ok(poll_fn(|task| ring.poll_oldest(&self.context, task)).await?.observation)
    }
}
