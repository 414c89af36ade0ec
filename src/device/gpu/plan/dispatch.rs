//! One run of a kernel with its buffers, and how dispatches are grouped into submits.

use std::ops::Range;

use super::buffer::View;
use super::tile::Tile;
use super::tiling::Product;
use crate::device::gpu::kernel::Kernel;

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
    /// If it is the first pass of a tiled matmul.
    pub product: Option<(Product, Tile)>,
}

impl Dispatch {
    pub fn new(layer: &str, stage: &'static str, kernel: Kernel, invocations: u64) -> Self {
        let workgroups = invocations.div_ceil(kernel.threads);
        let (layer, bindings) = (layer.into(), Vec::new());
        Self { layer, stage, kernel, bindings, workgroups, flops: 0.0, bytes: 0.0, product: None }
    }

    /// The first pass of a matmul, on these buffers.
    pub fn tiled(&self, product: &Product, tile: Tile) -> Self {
        let (kernel, workgroups) = product.first_pass(tile);
        Self { kernel, workgroups, product: Some((product.clone(), tile)), ..self.clone() }
    }

    pub fn view(&self, name: &str) -> Option<View> {
        self.bindings.iter().find(|(bound, _)| *bound == name).map(|(_, view)| *view)
    }

    pub fn bind(mut self, name: &'static str, view: View) -> Self {
        self.bindings.push((name, view));
        self.bytes += view.bytes as f64;
        self
    }

    pub fn bind_some(self, name: &'static str, view: Option<View>) -> Self {
        view.into_iter().fold(self, |dispatch, view| dispatch.bind(name, view))
    }
}

/// Groups dispatches into as few submits as `max_flops` allows.
pub fn group_into_submits(dispatches: &[Dispatch], max_flops: f64) -> Vec<Range<usize>> {
    let mut submits: Vec<Range<usize>> = Vec::new();
    let mut flops = 0.0;
    for (index, dispatch) in dispatches.iter().enumerate() {
        flops += dispatch.flops;
        match submits.last_mut() {
            Some(submit) if flops <= max_flops => submit.end += 1,
            _ => {
                submits.push(index..index + 1);
                flops = dispatch.flops;
            }
        }
    }
    submits
}

pub fn one_submit_each(dispatches: usize) -> Vec<Range<usize>> {
    (0..dispatches).map(|index| index..index + 1).collect()
}
