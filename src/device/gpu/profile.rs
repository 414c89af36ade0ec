//! Where a step's time goes: every dispatch timed on its own, beside the best that the adapter can do.

use std::future::poll_fn;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::adapter::Gpu;
use super::plan::{self, Benchmark, Tile};
use super::program::{Buffers, Command};
use super::readback::ReadbackRing;
use super::uniforms::BatchUniform;
use crate::device::clock::{Observation, StepClock};
use crate::device::{Clock, KernelProfile, KernelTime, Rates, Spec, State};
use crate::error::Result;
use crate::model::Weights;
use crate::platform::now_ms;

/// Each figure is the median of this many rounds, or of as many as start within `ENOUGH_MS`.
const ROUNDS: usize = 5;
/// Chrome's timestamps tick every 0.066 ms, so a quick kernel reads as one tick or none. The mean of many runs is
/// still right, and a round has as many as fit in this time.
const ROUND_MS: f64 = 100.0;
const ENOUGH_MS: f64 = 2000.0;
/// A benchmark grows until it takes this long, so that launching it is a small part of its time.
const BENCHMARK_MS: f64 = 5.0;
const MATMUL_SIDES: [u64; 4] = [512, 1024, 2048, 4096];
const COPY_BYTES: u64 = 128 << 20;

/// Tiles of 8×8, 16×8 and 16×16 values in registers, and two that share workgroup memory.
const PEAK_TILES: [Tile; 5] = [
    Tile::registers(2, 2),
    Tile::registers(4, 2),
    Tile::registers(4, 4),
    Tile::workgroup([2, 2], [8, 8]),
    Tile::workgroup([2, 2], [16, 8]),
];

impl Gpu {
    /// Times `spec`'s step on a model of its own, with random weights and images.
    pub async fn profile(&self, spec: &Spec) -> Result<KernelProfile> {
        let (kernels, timing) = self.time_kernels(spec).await?;
        let mut peak_gflops = 0_f64;
        for tile in PEAK_TILES {
            for side in MATMUL_SIDES {
                let benchmark = plan::matmul_benchmark(side, tile);
                let ms = self.time_benchmark(&benchmark).await?;
                peak_gflops = peak_gflops.max(benchmark.dispatch.flops / ms / 1e6);
                if ms >= BENCHMARK_MS {
                    break;
                }
            }
        }
        let copy = plan::copy_benchmark(COPY_BYTES);
        let peak_gb_per_s = copy.dispatch.bytes / self.time_benchmark(&copy).await? / 1e6;
        Ok(KernelProfile { kernels, peak_gflops, peak_gb_per_s, timing })
    }

    pub(super) async fn time_kernels(&self, spec: &Spec) -> Result<(Vec<KernelTime>, Clock)> {
        self.check(spec)?;
        let state = State::new(Weights::initial(&spec.network, spec.seed));
        // A scale of 1 cannot overflow, which would skip the optimizer.
        let model = self.build_model(spec, &State { loss_scale: 1.0, ..state }).await?;
        let io = &model.plan.io;
        for &images in &io.images {
            model.buffers.write(&self.context, images, &noise(images.bytes));
        }
        model.write_batch_uniforms(spec.batch_size, Rates { lr: 0.0, momentum: 0.9, lookahead: 0.0 });
        let (times_ms, timing) = self.median_times_ms(&model.training, model.buffers.get(io.status)).await?;

        // Chunks, shards and second passes of the same work count as one kernel.
        let mut kernels: Vec<KernelTime> = Vec::new();
        for (dispatch, ms) in model.plan.training.iter().zip(times_ms) {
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
        Ok((kernels, timing))
    }

    pub(super) async fn time_benchmark(&self, benchmark: &Benchmark) -> Result<f64> {
        let context = &self.context;
        let prepare = || {
            let buffers = Buffers::allocate(context, &benchmark.buffers);
            (self.pipelines.prepare(context, &buffers, &benchmark.dispatch), buffers)
        };
        let (command, buffers) = context.try_create(prepare).await?;
        for &input in &benchmark.inputs {
            buffers.write(context, input, &noise(input.bytes));
        }
        let (commands, batch) = ([command], buffers.get(benchmark.batch));
        buffers.write(
            context,
            benchmark.batch,
            &[BatchUniform { samples: benchmark.samples, ..Default::default() }],
        );
        // The first run includes compiling.
        self.run(&mut ReadbackRing::new(context, 1, true), &commands, batch).await?;
        Ok(self.median_times_ms(&commands, batch).await?.0[0])
    }

    async fn median_times_ms(
        &self,
        commands: &[Command],
        status: &wgpu::Buffer,
    ) -> Result<(Vec<f64>, Clock)> {
        let (started_ms, mut timing) = (now_ms(), self.context.info.timing);
        let mut rounds = Vec::new();
        while rounds.is_empty() || (rounds.len() < ROUNDS && now_ms() - started_ms < ENOUGH_MS) {
            match self.mean_times_ms(commands, status, timing).await? {
                Some(times_ms) => rounds.push(times_ms),
                None => timing = Clock::Host,
            }
        }
        let median = |command: usize| {
            let mut times_ms: Vec<_> = rounds.iter().map(|round| round[command]).collect();
            tiny_sort::unstable::sort_by(&mut times_ms, f64::total_cmp);
            // A time of zero would be an infinite rate.
            times_ms[times_ms.len() / 2].max(0.001)
        };
        Ok(((0..commands.len()).map(median).collect(), timing))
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

/// Zeros would flatter a real GPU, which draws less power on them and so runs faster.
fn noise(bytes: u64) -> Vec<f32> {
    let mut rng = Pcg32::seed_from_u64(0);
    (0..bytes / 4).map(|_| 2.0 * rng.random::<f32>() - 1.0).collect()
}
