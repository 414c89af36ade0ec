//! A buffer as the plan declares it, before there is a device to allocate it on.

use wgpu::BufferUsages;

/// Bindings start at multiples of this, which suits every adapter.
pub const ALIGNMENT: u64 = 256;

pub const STORAGE: BufferUsages = BufferUsages::STORAGE;
pub const UNIFORM: BufferUsages = BufferUsages::UNIFORM;

#[derive(Clone, Debug)]
pub struct Buffer {
    /// For debuggers and error messages only.
    pub label: &'static str,
    /// How shaders may bind it. Every buffer can also be copied to and from.
    pub usage: BufferUsages,
    pub bytes: u64,
    /// Its contents matter only between two dispatches of one list, so it can share memory.
    pub scratch: bool,
    /// Written once, when it is allocated.
    pub contents: Vec<u8>,
}

/// A part of one of the plan's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub buffer: usize,
    pub offset: u64,
    pub bytes: u64,
}
