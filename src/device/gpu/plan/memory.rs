//! The plan's buffers. The planner asks for scratch freely; `share_scratch` then lets buffers that are
//! never needed at the same time use the same memory.

use super::buffer::{Buffer, STORAGE, UNIFORM, View};
use super::dispatch::Dispatch;

#[derive(Default)]
pub struct Memory {
    pub buffers: Vec<Buffer>,
}

impl Memory {
    /// A buffer whose contents last from step to step, or that the host reads or writes.
    pub fn persistent(&mut self, label: &'static str, usage: wgpu::BufferUsages, bytes: u64) -> View {
        self.add(Buffer { label, usage, bytes, scratch: false, contents: Vec::new() })
    }

    /// A uniform that never changes.
    pub fn constant(&mut self, label: &'static str, contents: &[u8]) -> View {
        let bytes = contents.len() as u64;
        self.add(Buffer { label, usage: UNIFORM, bytes, scratch: false, contents: contents.into() })
    }

    pub fn scratch(&mut self, bytes: u64) -> View {
        self.add(Buffer { label: "scratch", usage: STORAGE, bytes, scratch: true, contents: Vec::new() })
    }

    fn add(&mut self, buffer: Buffer) -> View {
        let view = View { buffer: self.buffers.len(), offset: 0, bytes: buffer.bytes };
        self.buffers.push(buffer);
        view
    }

    /// Moves each scratch buffer into an earlier one that is free for its whole life, if there is one,
    /// and leaves it with no bytes of its own. The lists never run at the same time.
    pub fn share_scratch(&mut self, lists: &mut [&mut [Dispatch]]) {
        let mut moved_to: Vec<Option<usize>> = vec![None; self.buffers.len()];
        let mut free: Vec<usize> = Vec::new();
        for list in lists {
            let mut last_use = vec![0; self.buffers.len()];
            for (index, dispatch) in list.iter().enumerate() {
                for (_, view) in &dispatch.bindings {
                    last_use[view.buffer] = index;
                }
            }
            for (index, dispatch) in list.iter_mut().enumerate() {
                let mut ended = Vec::new();
                for (_, view) in &mut dispatch.bindings {
                    let planned = view.buffer;
                    if !self.buffers[planned].scratch {
                        continue;
                    }
                    view.buffer = *moved_to[planned].get_or_insert_with(|| self.reuse(planned, &mut free));
                    if last_use[planned] == index && !ended.contains(&view.buffer) {
                        ended.push(view.buffer);
                    }
                }
                free.append(&mut ended);
            }
        }
    }

    /// Takes the free buffer nearest in size, growing it if need be.
    fn reuse(&mut self, planned: usize, free: &mut Vec<usize>) -> usize {
        let bytes = self.buffers[planned].bytes;
        let nearest = (0..free.len()).min_by_key(|&index| self.buffers[free[index]].bytes.abs_diff(bytes));
        let Some(index) = nearest else { return planned };
        let reused = free.swap_remove(index);
        self.buffers[reused].bytes = self.buffers[reused].bytes.max(bytes);
        self.buffers[planned].bytes = 0;
        reused
    }
}
