//! Some dispatches of a plan, run on noise with no model around them, to be timed or compared.

use std::future::poll_fn;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::adapter::Gpu;
use super::plan::{Buffer, Dispatch, Plan, STORAGE, View};
use super::program::{Buffers, Command};
use super::readback::ReadbackRing;
use super::uniforms::BatchUniform;
use crate::device::clock::StepClock;
use crate::error::Result;

/// A quick kernel is repeated until its submit takes this long, so that neither launching nor a clock's tick counts.
const SUBMIT_MS: f64 = 4.0;
const MOST_REPEATS: usize = 256;
/// Noise repeats after this many words. It is odd, so no two rows of a matrix are alike.
const NOISE_LEN: usize = (1 << 18) - 1;
/// Results are compared this far.
const COMPARED_BYTES: u64 = 1 << 20;

pub struct Trial<'a> {
    gpu: &'a Gpu,
    buffers: Buffers,
    ring: ReadbackRing,
    batch: View,
    samples: u32,
}

impl<'a> Trial<'a> {
    /// Allocates what `dispatches` bind. They work on one chunk of the batch.
    pub async fn new(gpu: &'a Gpu, plan: &Plan, dispatches: &[Dispatch]) -> Result<Self> {
        let views = || dispatches.iter().flat_map(|dispatch| &dispatch.bindings).map(|(_, view)| *view);
        let needed = |(index, buffer): (usize, &Buffer)| Buffer {
            bytes: if views().any(|view| view.buffer == index) { buffer.bytes } else { 0 },
            ..buffer.clone()
        };
        let (context, planned) = (&gpu.context, Vec::from_iter(plan.buffers.iter().enumerate().map(needed)));
        let buffers = context.try_create(|| Buffers::allocate(context, &planned)).await?;
        let noise = noise();
        for view in views().filter(|view| planned[view.buffer].usage == STORAGE) {
            for start in (0..view.bytes).step_by(4 * NOISE_LEN) {
                let words = NOISE_LEN.min((view.bytes - start) as usize / 4);
                buffers.write(context, View { offset: view.offset + start, ..view }, &noise[..words]);
            }
        }
        let batch = dispatches[0].view("batch").expect("every dispatch binds it");
        let ring = ReadbackRing::new(context, 1, true);
        Ok(Self { gpu, buffers, ring, batch, samples: plan.io.chunk_samples as u32 })
    }

    /// Runs them once on one sample, as drivers finish compiling only on first use.
    pub async fn compile(&mut self, dispatches: &[Dispatch]) -> Result<Vec<Command>> {
        let Gpu { context, pipelines, .. } = self.gpu;
        let prepare =
            || dispatches.iter().map(|each| pipelines.prepare(context, &self.buffers, each)).collect();
        let commands: Vec<_> = context.try_create(prepare).await.inspect_err(|_| pipelines.clear())?;
        self.run(&commands, 1).await?;
        Ok(commands)
    }

    /// For one run of them all.
    pub async fn time_ms(&mut self, commands: &[Command]) -> Result<f64> {
        let once_ms = self.run(commands, self.samples).await?;
        let repeats = ((SUBMIT_MS / once_ms) as usize).min(MOST_REPEATS);
        if repeats < 2 {
            return Ok(once_ms);
        }
        let repeated = Vec::from_iter(commands.iter().cycle().take(repeats * commands.len()).cloned());
        Ok(self.run(&repeated, self.samples).await? / repeats as f64)
    }

    /// The bits that they write to `output`, from its start.
    pub async fn result(&mut self, commands: &[Command], output: View) -> Result<Vec<u32>> {
        let (context, bytes) = (&self.gpu.context, output.bytes.min(COMPARED_BYTES));
        // Some kernels add to what is there.
        self.buffers.write(context, output, &vec![0_u8; bytes as usize]);
        self.run(commands, self.samples).await?;
        context.read(self.buffers.get(output), output.offset, bytes).await
    }

    async fn run(&mut self, commands: &[Command], samples: u32) -> Result<f64> {
        let context = &self.gpu.context;
        self.buffers.write(context, self.batch, &[BatchUniform { samples, ..Default::default() }]);
        let whole = 0..commands.len();
        self.ring.submit(context, commands, &[whole], self.buffers.get(self.batch))?;
        let seen = poll_fn(|task| self.ring.poll_oldest(context, task)).await?.observation;
        let stamped = StepClock::new(context.queue.get_timestamp_period()).durations_ms(&seen);
        let ms = stamped
            .and_then(|times_ms| times_ms.first().copied())
            .unwrap_or(seen.done_ms - seen.submitted_ms);
        // A time of zero would be an infinite rate.
        Ok(ms.max(0.001))
    }
}

/// Zeros would flatter a real GPU, which draws less power on them and so runs faster. These words are modest
/// numbers whether they are read as one f32 or as two f16.
fn noise() -> Vec<u32> {
    let mut rng = Pcg32::seed_from_u64(0);
    (0..NOISE_LEN).map(|_| rng.random::<u32>() & 0x80ff_83ff | 0x3d00_3800).collect()
}
