//! Floats that can also be seen as SIMD vectors. The hottest loops use the vectors by name.

use std::ops::{Deref, DerefMut};
use std::slice::ChunksMut;

use wide::f32x4;

const WIDTH: usize = 4;
/// Vectors in one thread's share of an element-wise pass: 64 KiB.
pub const VECTORS_PER_TASK: usize = 4096;
pub const VALUES_PER_TASK: usize = WIDTH * VECTORS_PER_TASK;

/// Its last vector is padded, so element-wise loops have no remainder to deal with.
#[derive(Default)]
pub struct Buffer {
    vectors: Vec<f32x4>,
    len: usize,
}

impl Buffer {
    pub fn zeros(len: usize) -> Self {
        Self { vectors: bytemuck::zeroed_vec(len.div_ceil(WIDTH)), len }
    }

    pub fn copy_of(values: &[f32]) -> Self {
        let mut buffer = Self::zeros(values.len());
        buffer.copy_from_slice(values);
        buffer
    }

    /// Shortens it, or lengthens it again up to the size that it was made with.
    pub fn set_len(&mut self, len: usize) {
        assert!(len <= self.vectors.len() * WIDTH);
        self.len = len;
    }

    pub fn vectors(&self) -> &[f32x4] {
        &self.vectors[..self.len.div_ceil(WIDTH)]
    }

    pub fn vectors_mut(&mut self) -> &mut [f32x4] {
        &mut self.vectors[..self.len.div_ceil(WIDTH)]
    }

    pub fn tasks_mut(&mut self) -> ChunksMut<'_, f32x4> {
        self.vectors_mut().chunks_mut(VECTORS_PER_TASK)
    }
}

impl Deref for Buffer {
    type Target = [f32];

    fn deref(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.vectors)[..self.len]
    }
}

impl DerefMut for Buffer {
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut bytemuck::cast_slice_mut(&mut self.vectors)[..self.len]
    }
}
