//! The plan's buffers. The planner asks for scratch freely; `share_scratch` then lets buffers that are
//! never needed at the same time use the same memory.

use super::{Buffer, Dispatch, View};

#[derive(Default)]
pub struct Memory {
    pub buffers: Vec<Buffer>,
}

impl Memory {
    /// A buffer that keeps its contents from step to step, or that the host reads or writes.
    pub fn keep(&mut self, label: &'static str, bytes: u64) -> View {
        self.add(Buffer { label, bytes, scratch: false })
    }

    pub fn scratch(&mut self, bytes: u64) -> View {
        self.add(Buffer { label: "scratch", bytes, scratch: true })
    }

    fn add(&mut self, buffer: Buffer) -> View {
        let view = View { buffer: self.buffers.len(), offset: 0, bytes: buffer.bytes };
        self.buffers.push(buffer);
        view
    }

    /// Moves each scratch buffer into an earlier one that is free for its whole life, if there is one,
    /// and leaves it with no bytes of its own. The lists never run at the same time.
    pub fn share_scratch(&mut self, lists: &mut [&mut [Dispatch]]) {
        let mut hosts: Vec<Option<usize>> = vec![None; self.buffers.len()];
        let mut free: Vec<usize> = Vec::new();
        for list in lists {
            let mut last_use = vec![0; self.buffers.len()];
            for (place, dispatch) in list.iter().enumerate() {
                for (_, view) in &dispatch.bindings {
                    last_use[view.buffer] = place;
                }
            }
            for (place, dispatch) in list.iter_mut().enumerate() {
                let mut ended = Vec::new();
                for (_, view) in &mut dispatch.bindings {
                    let guest = view.buffer;
                    if !self.buffers[guest].scratch {
                        continue;
                    }
                    view.buffer = *hosts[guest].get_or_insert_with(|| self.lodge(guest, &mut free));
                    if last_use[guest] == place && !ended.contains(&view.buffer) {
                        ended.push(view.buffer);
                    }
                }
                free.append(&mut ended);
            }
        }
    }

    /// Takes the free buffer nearest in size, growing it if need be.
    fn lodge(&mut self, guest: usize, free: &mut Vec<usize>) -> usize {
        let bytes = self.buffers[guest].bytes;
        let nearest = (0..free.len()).min_by_key(|&place| self.buffers[free[place]].bytes.abs_diff(bytes));
        let Some(place) = nearest else { return guest };
        let host = free.swap_remove(place);
        self.buffers[host].bytes = self.buffers[host].bytes.max(bytes);
        self.buffers[guest].bytes = 0;
        host
    }
}
