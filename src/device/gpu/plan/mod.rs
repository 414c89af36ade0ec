//! GPU work as data. Planning turns a `Spec` into buffers and two lists of dispatches without touching
//! a device. Fusion, precision, tile shapes and the cutting of large tensors are all decided here.

mod backward;
mod batch_norm;
mod budget;
mod forward;
mod memory;
mod parameters;
mod planner;
mod probes;
mod product;
mod step;
#[cfg(test)]
mod tests;
mod tiling;

use std::ops::Range;

pub use budget::{fit, footprint};
pub use parameters::{Page, Parameters};
pub use probes::{Probe, copy_probe, product_probe};
pub use tiling::{Family, Tile};

use super::kernel::Kernel;
use crate::model::Shape;

/// Bindings start at multiples of this, which suits every adapter.
pub const ALIGNMENT: u64 = 256;

/// The environment variable that replaces the assumed memory size.
pub const MEMORY_VARIABLE: &str = "LOADERLAB_GPU_MEMORY_GIB";

/// What a plan must keep within.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub binding_bytes: u64,
    pub memory_bytes: u64,
    /// Windows resets a GPU that spends about two seconds on one submit.
    pub submit_flops: f64,
}

impl Limits {
    /// WebGPU's default binding size, so that a model is cut the same way everywhere. wgpu does not
    /// tell how much memory an adapter has, so that figure is an assumption.
    pub const DEFAULT: Self = Self { binding_bytes: 128 << 20, memory_bytes: 4 << 30, submit_flops: 150e9 };
}

pub struct Plan {
    pub buffers: Vec<Buffer>,
    pub training: Vec<Dispatch>,
    /// The runs of `training` that each go out as one submit.
    pub submits: Vec<Range<usize>>,
    pub evaluation: Vec<Dispatch>,
    pub ports: Ports,
    pub parameters: Parameters,
}

/// The buffers through which the host feeds a step and reads its results.
pub struct Ports {
    /// A batch is cut into chunks of this many samples, so that no activation passes a binding's limit.
    pub chunk_samples: u64,
    /// A `BatchUniform` for each chunk, `ALIGNMENT` apart.
    pub batch: View,
    pub status: View,
    pub labels: View,
    /// Normalised images, for each chunk.
    pub images: Vec<View>,
    pub bytes: Option<BytePorts>,
    /// The f32 result of evaluation, for each chunk.
    pub logits: Vec<View>,
    pub logits_layout: Layout,
}

/// What the augment shader reads.
pub struct BytePorts {
    /// The batch or the whole training set, cut between images.
    pub pixels: Vec<View>,
    pub indices: View,
    pub draws: View,
}

#[derive(Clone, Debug)]
pub struct Buffer {
    pub label: &'static str,
    pub bytes: u64,
    /// Its contents matter only between two dispatches of one list, so it can share memory.
    pub scratch: bool,
}

/// A part of one of the plan's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub buffer: usize,
    pub offset: u64,
    pub bytes: u64,
}

#[derive(Clone, Debug)]
pub struct Dispatch {
    pub layer: String,
    /// Such as `weight gradient`.
    pub stage: &'static str,
    pub kernel: Kernel,
    /// By their names in the shader.
    pub bindings: Vec<(&'static str, View)>,
    pub workgroups: u64,
    pub flops: f64,
    /// The least memory traffic that it needs.
    pub bytes: f64,
}

impl Dispatch {
    fn new(layer: &str, stage: &'static str, kernel: Kernel, invocations: u64) -> Self {
        let workgroups = invocations.div_ceil(kernel.threads);
        Self { layer: layer.into(), stage, kernel, bindings: Vec::new(), workgroups, flops: 0.0, bytes: 0.0 }
    }

    pub fn view(&self, name: &str) -> Option<View> {
        self.bindings.iter().find(|(bound, _)| *bound == name).map(|(_, view)| *view)
    }

    fn bind(mut self, name: &'static str, view: View) -> Self {
        self.kernel = self.kernel.flag(name, true);
        self.bindings.push((name, view));
        self.bytes += view.bytes as f64;
        self
    }

    fn bind_some(self, name: &'static str, view: Option<View>) -> Self {
        view.into_iter().fold(self, |dispatch, view| dispatch.bind(name, view))
    }
}

/// Where one sample's values lie: `[pixel][channel]`, with the channels padded to a multiple of four.
/// `flatten` moves nothing. What follows it keeps the image's layout, and weights are reordered to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    channels: u64,
    pixels: u64,
}

impl Layout {
    fn of(shape: Shape) -> Self {
        Self { channels: shape.channels as u64, pixels: shape.pixels() as u64 }
    }

    fn list(channels: u64) -> Self {
        Self { channels, pixels: 1 }
    }

    fn len(self) -> u64 {
        self.channels * self.pixels
    }

    fn pixel_quads(self) -> u64 {
        self.channels.div_ceil(4)
    }

    pub fn quads(self) -> u64 {
        self.pixel_quads() * self.pixels
    }

    /// Each value's place, in PyTorch's order of `[channel][pixel]`.
    pub fn places(self) -> Vec<usize> {
        let place = |index| index % self.pixels * 4 * self.pixel_quads() + index / self.pixels;
        (0..self.len()).map(|index| place(index) as usize).collect()
    }
}

impl Plan {
    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(|buffer| buffer.bytes).sum()
    }
}

/// Groups dispatches into as few submits as `max_flops` allows.
pub fn group_into_submits(dispatches: &[Dispatch], max_flops: f64) -> Vec<Range<usize>> {
    let mut submits: Vec<Range<usize>> = Vec::new();
    let mut flops = 0.0;
    for (place, dispatch) in dispatches.iter().enumerate() {
        flops += dispatch.flops;
        match submits.last_mut() {
            Some(submit) if flops <= max_flops => submit.end += 1,
            _ => {
                submits.push(place..place + 1);
                flops = dispatch.flops;
            }
        }
    }
    submits
}

pub fn one_submit_each(dispatches: usize) -> Vec<Range<usize>> {
    (0..dispatches).map(|place| place..place + 1).collect()
}
