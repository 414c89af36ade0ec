//! A whole step, in order: input, forward, loss, backward, optimizer. And evaluation, its forward half.

use std::ops::Range;

use super::backward::Gradient;
use super::buffer::{ALIGNMENT, Buffer, STORAGE, UNIFORM, View};
use super::dispatch::{Dispatch, group_into_submits, one_submit_each};
use super::io::{AugmentInputs, Io};
use super::layout::Layout;
use super::parameters::Parameters;
use super::planner::{Activation, Mode, Planner, Store, Tensor, pointwise};
use super::tile::Tile;
use super::tiling::Product;
use crate::device::Feed;
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{F32, Shader, U32};
use crate::loader::augment::Draw;
use crate::model::{IMAGE_LEN, IMAGE_SHAPE};

const IMAGE_BYTES: u64 = IMAGE_LEN as u64;

pub struct Plan {
    pub buffers: Vec<Buffer>,
    pub training: Vec<Dispatch>,
    /// The runs of `training` that each go out as one submit.
    pub submits: Vec<Range<usize>>,
    pub evaluation: Vec<Dispatch>,
    pub evaluation_submits: Vec<Range<usize>>,
    pub io: Io,
    pub parameters: Parameters,
    /// How many of `training` have a tile from `retile`.
    pub tuned_matmuls: u32,
}

impl Plan {
    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(|buffer| buffer.bytes).sum()
    }

    /// Gives each matmul the tile that `choose` has for it.
    pub fn retile(&mut self, choose: impl Fn(&Product) -> Option<Tile>) {
        let retile = |dispatch: &mut Dispatch| {
            let (product, _) = dispatch.product.as_ref()?;
            *dispatch = dispatch.tiled(product, choose(product)?);
            Some(())
        };
        self.evaluation.iter_mut().for_each(|dispatch| _ = retile(dispatch));
        self.tuned_matmuls = self.training.iter_mut().filter_map(retile).count() as u32;
    }
}

impl Planner<'_> {
    pub fn plan(mut self) -> Plan {
        let spec = self.spec;
        let status = self.memory.persistent("status", STORAGE | UNIFORM, ALIGNMENT);
        let labels = self.memory.persistent("labels", STORAGE, 4 * spec.batch_size as u64);
        let images = self.buffer_per_chunk("images", 4 * IMAGE_BYTES);
        let augment = match &spec.feed {
            Feed::Normalized => None,
            Feed::Bytes => Some(self.augment_inputs(spec.batch_size as u64)),
            Feed::Resident(pixels) => Some(self.augment_inputs(pixels.len() as u64 / IMAGE_BYTES)),
        };

        let input = match &augment {
            Some(inputs) => self.augment(inputs),
            None => self.pad_channels(&images),
        };
        let (logits, tape) = self.forward(&spec.network.nodes, input, Mode::Training, None);
        let losses = self.memory.scratch(labels.bytes);
        let gradient = self.cross_entropy(&logits.value, labels, status, losses);
        self.backward(&tape, gradient);
        self.optimize(status, losses);
        let mut training = std::mem::take(&mut self.dispatches);

        let input = self.pad_channels(&images);
        let (logits, _) = self.forward(&spec.network.nodes, input, Mode::Evaluation, None);
        let (logits_layout, logits) = (logits.value.layout, self.logits_as_f32(&logits.value));
        let mut evaluation = std::mem::take(&mut self.dispatches);

        self.memory.share_scratch(&mut [&mut training, &mut evaluation]);
        let submits = match spec.fuse {
            true => group_into_submits(&training, self.limits.submit_flops),
            false => one_submit_each(training.len()),
        };
        let (chunk_samples, batch) = (self.chunk_samples, self.batch);
        let io = Io { chunk_samples, batch, status, labels, images, augment, logits, logits_layout };
        let evaluation_submits = group_into_submits(&evaluation, self.limits.submit_flops);
        let (buffers, parameters) = (self.memory.buffers, self.parameters);
        Plan { buffers, training, submits, evaluation, evaluation_submits, io, parameters, tuned_matmuls: 0 }
    }

    fn buffer_per_chunk(&mut self, label: &'static str, sample_bytes: u64) -> Vec<View> {
        (0..self.chunks)
            .map(|_| self.memory.persistent(label, STORAGE, self.chunk_samples * sample_bytes))
            .collect()
    }

    fn augment_inputs(&mut self, images: u64) -> AugmentInputs {
        let (samples, at_most) = (self.spec.batch_size as u64, self.limits.binding_bytes / IMAGE_BYTES);
        let pixels = (0..images.div_ceil(at_most))
            .map(|part| {
                self.memory.persistent("pixels", STORAGE, at_most.min(images - part * at_most) * IMAGE_BYTES)
            })
            .collect();
        let indices = self.memory.persistent("indices", STORAGE, 4 * samples);
        AugmentInputs {
            pixels,
            indices,
            draws: self.memory.persistent("draws", STORAGE, size_of::<Draw>() as u64 * samples),
        }
    }

    fn input(&mut self) -> Activation {
        Activation {
            value: self.tensor(Layout::of(IMAGE_SHAPE)),
            flat: false,
            from_relu: false,
            requires_grad: false,
        }
    }

    fn pad_channels(&mut self, images: &[View]) -> Activation {
        let input = self.input();
        let layout = input.value.layout;
        let dispatch = self.each_quad("input", "pad channels", Kernel::new(Shader::PadChannels), layout);
        self.map(
            &dispatch,
            &[("images", &Tensor { chunks: images.to_vec(), layout })],
            Store::to(&input.value),
        );
        input
    }

    fn augment(&mut self, inputs: &AugmentInputs) -> Activation {
        let input = self.input();
        let mut first_image = 0;
        for &pixels in &inputs.pixels {
            let images = pixels.bytes / IMAGE_BYTES;
            let kernel = self
                .reducing(Kernel::new(Shader::Augment), IMAGE_BYTES)
                .u32s([(U32::FIRST_IMAGE, first_image), (U32::IMAGES, images)]);
            let invocations = self.chunk_samples * kernel.threads;
            let mut dispatch = Dispatch::new("input", "augment", kernel, invocations)
                .bind("pixels", pixels)
                .bind("indices", inputs.indices)
                .bind("draws", inputs.draws);
            dispatch.bytes = (self.chunk_samples * IMAGE_BYTES) as f64;
            self.map(&dispatch, &[], Store::to(&input.value));
            first_image += images;
        }
        input
    }

    fn cross_entropy(&mut self, logits: &Tensor, labels: View, status: View, losses: View) -> Gradient {
        let layout = logits.layout;
        let kernel = Kernel::new(Shader::CrossEntropy).f32(F32::SMOOTHING, self.spec.label_smoothing).u32s([
            (U32::PIXELS, layout.pixels),
            (U32::CHANNELS, layout.channels),
            (U32::QUADS, layout.pixel_quads()),
        ]);
        let dispatch = Dispatch::new("loss", "cross-entropy", kernel, self.chunk_samples)
            .bind("labels", labels)
            .bind("status", status)
            .bind("losses", losses);
        let value = self.tensor(layout);
        self.map(&dispatch, &[("logits", logits)], Store::to(&value));
        Gradient { value, gated: false }
    }

    /// Copies the logits out of scratch memory, as f32.
    fn logits_as_f32(&mut self, logits: &Tensor) -> Vec<View> {
        let outputs = self.buffer_per_chunk("logits", 16 * logits.layout.quads());
        let kernel = pointwise(Shader::Copy, logits.layout);
        for (chunk, (&source, &output)) in logits.chunks.iter().zip(&outputs).enumerate() {
            let copy = self.each_quad("logits", "copy", kernel.clone(), logits.layout);
            self.push(chunk, copy.bind("source", source).bind("output", output));
        }
        outputs
    }
}
