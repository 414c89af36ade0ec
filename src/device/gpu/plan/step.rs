//! A whole step, in order: input, forward, loss, backward, optimizer. And evaluation, its forward half.

use super::backward::Gradient;
use super::forward::{Activation, Mode};
use super::planner::{Planner, Store, Value};
use super::{ALIGNMENT, BytePorts, Dispatch, Layout, Plan, Ports, View, group_into_submits, one_submit_each};
use crate::config::Optimizer;
use crate::device::Feed;
use crate::device::gpu::kernel::Kernel;
use crate::loader::augment::Draw;
use crate::model::{IMAGE_LEN, Shape};

/// PyTorch's defaults for Adam and `GradScaler`.
const ADAM_BETA2: f64 = 0.999;
const ADAM_EPSILON: f32 = 1e-8;
const LOSS_SCALE_GROWTH_INTERVAL: u64 = 2000;

const IMAGE_BYTES: u64 = IMAGE_LEN as u64;

impl Planner<'_> {
    pub fn plan(mut self) -> Plan {
        let spec = self.spec;
        let status = self.memory.keep("status", ALIGNMENT);
        let labels = self.memory.keep("labels", 4 * spec.batch_size as u64);
        let images = self.keep_each_chunk("images", 4 * IMAGE_BYTES);
        let bytes = match &spec.feed {
            Feed::Normalized => None,
            Feed::Bytes => Some(self.byte_ports(spec.batch_size as u64)),
            Feed::Resident(pixels) => Some(self.byte_ports(pixels.len() as u64 / IMAGE_BYTES)),
        };

        let input = match &bytes {
            Some(ports) => self.augment(ports),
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
        let (logits_layout, logits) = (logits.value.layout, self.widen(&logits.value));
        let mut evaluation = std::mem::take(&mut self.dispatches);

        self.memory.share_scratch(&mut [&mut training, &mut evaluation]);
        let submits = match spec.fuse {
            true => group_into_submits(&training, self.limits.submit_flops),
            false => one_submit_each(training.len()),
        };
        let (chunk_samples, batch) = (self.chunk_samples, self.batch);
        let ports = Ports { chunk_samples, batch, status, labels, images, bytes, logits, logits_layout };
        Plan {
            buffers: self.memory.buffers,
            training,
            submits,
            evaluation,
            ports,
            parameters: self.parameters,
        }
    }

    fn keep_each_chunk(&mut self, label: &'static str, sample_bytes: u64) -> Vec<View> {
        (0..self.chunks).map(|_| self.memory.keep(label, self.chunk_samples * sample_bytes)).collect()
    }

    fn byte_ports(&mut self, images: u64) -> BytePorts {
        let (samples, at_most) = (self.spec.batch_size as u64, self.limits.binding_bytes / IMAGE_BYTES);
        let pixels = (0..images.div_ceil(at_most))
            .map(|part| self.memory.keep("pixels", at_most.min(images - part * at_most) * IMAGE_BYTES))
            .collect();
        let indices = self.memory.keep("indices", 4 * samples);
        BytePorts { pixels, indices, draws: self.memory.keep("draws", size_of::<Draw>() as u64 * samples) }
    }

    fn input(&mut self) -> Activation {
        Activation {
            value: self.value(Layout::of(Shape::IMAGE)),
            flat: false,
            rectified: false,
            tracked: false,
        }
    }

    fn pad_channels(&mut self, images: &[View]) -> Activation {
        let input = self.input();
        let layout = input.value.layout;
        let dispatch = self.each_quad("input", "pad channels", Kernel::new("pad_channels"), layout);
        self.map(
            &dispatch,
            &[("images", &Value { chunks: images.to_vec(), layout })],
            Store::to(&input.value),
        );
        input
    }

    fn augment(&mut self, ports: &BytePorts) -> Activation {
        let input = self.input();
        let mut first_image = 0;
        for &pixels in &ports.pixels {
            let images = pixels.bytes / IMAGE_BYTES;
            let kernel = Kernel::new("augment").counts([("FIRST_IMAGE", first_image), ("IMAGES", images)]);
            let invocations = self.chunk_samples * kernel.threads;
            let mut dispatch = Dispatch::new("input", "augment", kernel, invocations)
                .bind("pixels", pixels)
                .bind("indices", ports.indices)
                .bind("draws", ports.draws);
            dispatch.bytes = (self.chunk_samples * IMAGE_BYTES) as f64;
            self.map(&dispatch, &[], Store::to(&input.value));
            first_image += images;
        }
        input
    }

    fn cross_entropy(&mut self, logits: &Value, labels: View, status: View, losses: View) -> Gradient {
        let layout = logits.layout;
        let kernel = Kernel::new("cross_entropy").counts([
            ("PIXELS", layout.pixels),
            ("CHANNELS", layout.channels),
            ("QUADS", layout.pixel_quads()),
        ]);
        let dispatch = Dispatch::new("loss", "cross-entropy", kernel, self.chunk_samples)
            .bind("labels", labels)
            .bind("status", status)
            .bind("losses", losses);
        let value = self.value(layout);
        self.map(&dispatch, &[("logits", logits)], Store::to(&value));
        Gradient { value, gated: false }
    }

    fn optimize(&mut self, status: View, losses: View) {
        let pages = self.parameters.pages.clone();
        let trained = || pages.iter().filter_map(|page| Some((page, page.view(page.gradients?))));
        if self.is_f16() {
            for (page, gradients) in trained() {
                let check = Dispatch::new(
                    &page.layer,
                    "find overflow",
                    Kernel::new("find_overflow"),
                    page.bytes / 16,
                );
                self.push(0, check.bind("gradients", gradients).bind("status", status));
            }
        }

        let kernel = Kernel::new("tally")
            .threads(1)
            .real("LOG_BETA2", ADAM_BETA2.ln() as f32)
            .counts([("GROWTH_INTERVAL", LOSS_SCALE_GROWTH_INTERVAL)]);
        self.push(0, Dispatch::new("loss", "mean", kernel, 1).bind("losses", losses).bind("status", status));

        let (stage, kernel) = match self.spec.optimizer {
            Optimizer::Sgd => ("SGD", Kernel::new("sgd")),
            Optimizer::Adam => {
                let kernel = Kernel::new("adam").real("ONE_MINUS_BETA2", (1.0 - ADAM_BETA2) as f32);
                ("Adam", kernel.real("EPSILON", ADAM_EPSILON))
            }
        };
        let kernel = kernel.real("WEIGHT_DECAY", self.spec.weight_decay);
        for (page, gradients) in trained() {
            let mut update = Dispatch::new(&page.layer, stage, kernel.clone(), page.bytes / 16)
                .bind("weights", page.view(page.weights))
                .bind_some("first_moments", page.first_moments.map(|buffer| page.view(buffer)))
                .bind_some("second_moments", page.second_moments.map(|buffer| page.view(buffer)));
            // Those are both read and written.
            update.bytes *= 2.0;
            self.push(0, update.bind("gradients", gradients).bind("status", status));
        }
    }

    /// Copies the logits out of scratch memory, as f32.
    fn widen(&mut self, logits: &Value) -> Vec<View> {
        let outputs = self.keep_each_chunk("logits", 16 * logits.layout.quads());
        let kernel = Kernel::new("copy").counts([("QUADS", logits.layout.quads())]);
        for (chunk, (&source, &output)) in logits.chunks.iter().zip(&outputs).enumerate() {
            let copy = self.each_quad("logits", "copy", kernel.clone(), logits.layout);
            self.push(chunk, copy.bind("source", source).bind("output", output));
        }
        outputs
    }
}
