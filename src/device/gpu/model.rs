//! A model on the GPU. A step writes its batch and its settings, replays the plan, and allocates nothing.

use std::future::poll_fn;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::context::Context;
use super::plan::{ALIGNMENT, Bucket, Dispatch, Plan, View};
use super::program::{Buffers, Command, PipelineCache, record};
use super::readback::{Outcome, ReadbackRing};
use super::uniforms::{BatchUniform, STATUS_BYTES, Status};
use crate::config::Precision;
use crate::device::clock::StepClock;
use crate::device::{Device, Feed, Finished, Footprint, Rates, Spec, State, dropout};
use crate::error::{Error, Result};
use crate::loader::{Batch, Images};
use crate::model::{IMAGE_LEN, Weights};

pub struct GpuModel {
    pub spec: Spec,
    pub plan: Plan,
    pub buffers: Buffers,
    pub training: Vec<Command>,
    evaluation: Vec<Command>,
    pub ring: ReadbackRing,
    clock: StepClock,
    footprint: Footprint,
    uploaded_samples: Option<usize>,
    /// Steps submitted. The other counts move as steps are collected.
    steps: u64,
    updates: u64,
    batches_tracked: u64,
    // Last, since dropping it may close the device.
    context: Rc<Context>,
}

impl GpuModel {
    pub fn new(
        context: &Rc<Context>,
        pipelines: &PipelineCache,
        spec: &Spec,
        plan: Plan,
        footprint: Footprint,
    ) -> Self {
        let buffers = Buffers::allocate(context, &plan.buffers);
        let prepare =
            |list: &[Dispatch]| list.iter().map(|each| pipelines.prepare(context, &buffers, each)).collect();
        Self {
            training: prepare(&plan.training),
            evaluation: prepare(&plan.evaluation),
            ring: ReadbackRing::new(context, plan.submits.len(), !context.info.software),
            clock: StepClock::new(context.queue.get_timestamp_period()),
            spec: spec.clone(),
            plan,
            buffers,
            footprint,
            uploaded_samples: None,
            steps: 0,
            updates: 0,
            batches_tracked: 0,
            context: context.clone(),
        }
    }

    /// Runs every kernel once on zeros, as drivers finish compiling and find memory only on first use.
    pub async fn warm_up(&mut self, samples: usize) -> Result<()> {
        self.write_status(Status { loss_scale: 1.0, ..Status::default() });
        self.uploaded_samples = Some(samples);
        self.submit(Rates::default())?;
        self.collect().await?;
        self.clock.restart();
        self.evaluate(1).await.map(drop)
    }

    /// Replaces all that the device holds.
    pub async fn load(&mut self, state: &State) -> Result<()> {
        for (index, bucket) in self.plan.parameters.buckets.iter().enumerate() {
            let contents =
                [&state.weights.tensors, &state.first_moments, &state.second_moments, state.slow_weights()];
            for (view, tensors) in stored_parts(bucket).into_iter().zip(contents) {
                match view {
                    Some(view) if tensors.is_empty() => self.clear(view),
                    Some(view) => self.write(view, &self.plan.parameters.pack(index, tensors)),
                    None => {}
                }
            }
            self.flush().await?;
        }
        if let Feed::Resident(pixels) = &self.spec.feed {
            self.write_pixels(pixels);
        }
        self.write_status(Status {
            loss_scale: if self.spec.precision == Precision::F16 { state.loss_scale } else { 1.0 },
            steps_at_scale: state.steps_at_scale,
            // The device needs it only for Adam's bias correction, which is 1 long before this.
            updates: state.updates.min(1 << 31) as u32,
            ..Status::default()
        });
        (self.steps, self.updates) = (state.steps, state.updates);
        self.batches_tracked = state.weights.batches_tracked;
        self.flush().await.map(drop)
    }

    /// Waits until all that was written has arrived, so that step 0 does not pay for it.
    async fn flush(&self) -> Result<Status> {
        Ok(self.read(View { bytes: STATUS_BYTES, ..self.plan.io.status }).await?[0])
    }

    async fn read<T: bytemuck::Pod>(&self, view: View) -> Result<Vec<T>> {
        self.context.read(self.buffers.get(view), view.offset, view.bytes).await
    }

    fn write<T: bytemuck::Pod>(&self, view: View, values: &[T]) {
        self.buffers.write(&self.context, view, values);
    }

    fn clear(&self, view: View) {
        let mut encoder = self.context.encoder();
        encoder.clear_buffer(self.buffers.get(view), view.offset, Some(view.bytes));
        self.context.queue.submit([encoder.finish()]);
    }

    fn write_status(&self, status: Status) {
        self.write(self.plan.io.status, &[status]);
    }

    /// Fills `views` one after another, as far as `bytes` goes.
    fn write_across(&self, views: &[View], mut bytes: &[u8]) {
        for &view in views {
            let (part, rest) = bytes.split_at(bytes.len().min(view.bytes as usize));
            if !part.is_empty() {
                self.write(view, part);
            }
            bytes = rest;
        }
    }

    fn write_pixels(&self, pixels: &[u8]) {
        self.plan.io.augment.iter().for_each(|inputs| self.write_across(&inputs.pixels, pixels));
    }

    /// Tells each chunk how many of `samples` it holds.
    pub fn write_batch_uniforms(&self, samples: usize, rates: Rates) {
        let io = &self.plan.io;
        let mut bytes = vec![0; io.batch.bytes as usize];
        for (chunk, entry) in (0..).zip(bytes.chunks_mut(ALIGNMENT as usize)) {
            let first_sample = chunk * io.chunk_samples as u32;
            let uniform = BatchUniform {
                samples: (samples as u32).saturating_sub(first_sample).min(io.chunk_samples as u32),
                first_sample,
                chunk,
                total_samples: samples as u32,
                step_number: self.steps.wrapping_add(1) as u32,
                dropout_key: dropout::step_key(self.spec.seed, self.steps),
                lr: rates.lr,
                momentum: rates.momentum,
                log_momentum: rates.momentum.ln().max(-80.0),
                lookahead: rates.lookahead,
            };
            entry[..size_of::<BatchUniform>()].copy_from_slice(bytemuck::bytes_of(&uniform));
        }
        self.write(io.batch, &bytes);
    }

    /// The logits of the first `samples` images that were written.
    async fn evaluate(&self, samples: usize) -> Result<Vec<f32>> {
        self.write_batch_uniforms(samples, Rates::default());
        for submit in self.plan.evaluation_submits.iter().cloned() {
            let mut encoder = self.context.encoder();
            record(&mut encoder, &self.evaluation[submit], None);
            self.context.queue.submit([encoder.finish()]);
        }
        let io = &self.plan.io;
        let (offsets, sample_len) = (io.logits_layout.offsets(), 4 * io.logits_layout.quads() as usize);
        let mut logits = Vec::with_capacity(samples * offsets.len());
        for &chunk in &io.logits[..samples.div_ceil(io.chunk_samples as usize)] {
            let padded: Vec<f32> = self.read(chunk).await?;
            logits.extend(
                padded.chunks(sample_len).flat_map(|sample| offsets.iter().map(|&offset| sample[offset])),
            );
        }
        logits.truncate(samples * offsets.len());
        Ok(logits)
    }

    fn finish(&mut self, Outcome { status, observation, launch }: Outcome) -> Result<Finished> {
        // After a submit that was refused, mapping still succeeds and shows an earlier step.
        let number = self.steps - self.ring.uncollected() as u64;
        if status.step_number != number as u32 {
            return Err(self.context.fail(Error::device(t!(gpu_step_not_run, step = number - 1))));
        }
        self.updates += u64::from(status.skipped == 0);
        self.batches_tracked += 1;
        Ok(Finished {
            loss_scale: (self.spec.precision == Precision::F16).then_some(status.loss_scale),
            skipped: status.skipped != 0,
            first_submit_ms: launch.first_submit_ms,
            held_ms: launch.held_ms,
            ..Finished::at(self.clock.time_step(&observation), status.loss)
        })
    }

    async fn save(&self) -> Result<State> {
        let zeros = |moments: bool| -> Vec<Vec<f32>> {
            let tensors = self.spec.network.tensors.iter();
            tensors
                .map(|tensor| vec![0.0; if moments && !tensor.trainable { 0 } else { tensor.len() }])
                .collect()
        };
        let mut contents: [Vec<Vec<f32>>; 4] = Default::default();
        for (index, bucket) in self.plan.parameters.buckets.iter().enumerate() {
            for (part, view) in stored_parts(bucket).into_iter().enumerate() {
                let Some(view) = view else { continue };
                if contents[part].is_empty() {
                    contents[part] = zeros(matches!(part, 1 | 2));
                }
                self.plan.parameters.unpack(index, &self.read(view).await?, &mut contents[part]);
            }
        }
        let [tensors, first_moments, second_moments, slow_weights] = contents;
        let fresh = State::new(Weights { tensors, batches_tracked: self.batches_tracked });
        let mut state = State {
            first_moments,
            second_moments,
            slow_weights,
            steps: self.steps,
            updates: self.updates,
            ..fresh
        };
        if self.spec.precision == Precision::F16 {
            Status { loss_scale: state.loss_scale, steps_at_scale: state.steps_at_scale, .. } =
                self.flush().await?;
        }
        Ok(state)
    }
}

/// The buffers of a bucket that belong to the `State`: weights, both moments and slow weights.
fn stored_parts(bucket: &Bucket) -> [Option<View>; 4] {
    [Some(bucket.weights), bucket.first_moments, bucket.second_moments, bucket.slow_weights]
        .map(|buffer| Some(bucket.view(buffer?)))
}

impl Device for GpuModel {
    fn upload(&mut self, batch: &Batch) -> Result<()> {
        self.context.check()?;
        let (samples, io) = (batch.samples(), &self.plan.io);
        if !(1..=self.spec.batch_size).contains(&samples) {
            let most = self.spec.batch_size;
            return Err(Error::device(t!(gpu_wrong_batch_size, samples, most)));
        }
        self.spec.network.check_batch(samples)?;
        match (&batch.images, &self.spec.feed, &io.augment) {
            (Images::Normalized(pixels), Feed::Normalized, _) => {
                self.write_across(&io.images, bytemuck::cast_slice(&pixels.0));
            }
            (Images::Bytes { pixels, draws }, Feed::Bytes, Some(inputs)) => {
                self.write_pixels(&pixels.0);
                self.write(inputs.indices, &Vec::from_iter(0..samples as u32));
                self.write(inputs.draws, draws);
            }
            (Images::Resident { indices, draws }, Feed::Resident(_), Some(inputs)) => {
                self.write(inputs.indices, indices);
                self.write(inputs.draws, draws);
            }
            _ => {
                return Err(Error::device(t!(gpu_wrong_feed)));
            }
        }
        self.write(io.labels, &batch.labels);
        self.uploaded_samples = Some(samples);
        Ok(())
    }

    fn submit(&mut self, rates: Rates) -> Result<()> {
        self.context.check()?;
        let samples = self.uploaded_samples.ok_or_else(|| Error::device(t!(device_no_batch)))?;
        self.write_batch_uniforms(samples, rates);
        let status = self.buffers.get(self.plan.io.status);
        self.ring.submit(&self.context, &self.training, &self.plan.submits, status)?;
        (self.uploaded_samples, self.steps) = (None, self.steps + 1);
        self.context.check()
    }

    fn wait(&mut self, in_flight: usize) -> LocalBoxFuture<'_, Result<()>> {
        poll_fn(move |task| self.ring.poll_room(&self.context, in_flight, task)).boxed_local()
    }

    fn request_results(&mut self) {
        self.ring.close_page();
    }

    fn try_collect(&mut self) -> Result<Option<Finished>> {
        self.ring.try_take(&self.context)?.map(|outcome| self.finish(outcome)).transpose()
    }

    fn collect(&mut self) -> LocalBoxFuture<'_, Result<Finished>> {
        async {
            let outcome = poll_fn(|task| self.ring.poll_oldest(&self.context, task)).await?;
            self.finish(outcome)
        }
        .boxed_local()
    }

    fn logits<'a>(&'a mut self, batch: &'a Batch) -> LocalBoxFuture<'a, Result<Vec<f32>>> {
        async {
            let Images::Normalized(pixels) = &batch.images else {
                return Err(Error::device(t!(gpu_evaluation_needs_normalised)));
            };
            self.uploaded_samples = None;
            let mut logits = Vec::new();
            for pixels in pixels.0.chunks(self.spec.batch_size * IMAGE_LEN) {
                self.write_across(&self.plan.io.images, bytemuck::cast_slice(pixels));
                logits.append(&mut self.evaluate(pixels.len() / IMAGE_LEN).await?);
            }
            Ok(logits)
        }
        .boxed_local()
    }

    fn state(&mut self) -> LocalBoxFuture<'_, Result<State>> {
        self.save().boxed_local()
    }

    fn footprint(&self) -> Footprint {
        self.footprint
    }
}
