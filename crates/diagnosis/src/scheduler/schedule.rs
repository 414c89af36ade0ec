//! One epoch's schedule: handing batches out to workers, and delivering them to the trainer.

use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Policy {
    pub workers: usize,
    pub prefetch_factor: usize,
    pub in_order: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Assignment {
    pub batch: usize,
    pub worker: usize,
}

/// For at least one worker. Nothing is prefetched across epochs.
pub struct Scheduler {
    policy: Policy,
    unassigned: VecDeque<usize>,
    /// Handed out and not yet delivered, oldest first.
    outstanding: VecDeque<Assignment>,
    /// The outstanding batches that are loaded, in order of arrival.
    ready: VecDeque<usize>,
    next_worker: usize,
}

impl Scheduler {
    pub fn new(policy: Policy, batches: impl IntoIterator<Item = usize>) -> Self {
        let unassigned = batches.into_iter().collect();
        Self { policy, unassigned, outstanding: VecDeque::new(), ready: VecDeque::new(), next_worker: 0 }
    }

    /// The next order to send, if some worker has room. Room is made by delivering a batch, not by
    /// finishing one. In order, the worker with room is always the next in turn.
    pub fn hand_out(&mut self) -> Option<Assignment> {
        let Policy { workers, prefetch_factor, .. } = self.policy;
        if self.outstanding.len() == workers * prefetch_factor {
            return None;
        }
        let held_by = |worker| self.outstanding.iter().filter(|order| order.worker == worker).count();
        let mut in_turn = (0..workers).map(|skipped| (self.next_worker + skipped) % workers);
        let worker = in_turn.find(|&worker| held_by(worker) < prefetch_factor)?;
        let assignment = Assignment { batch: self.unassigned.pop_front()?, worker };
        self.next_worker = worker + 1;
        self.outstanding.push_back(assignment);
        Some(assignment)
    }

    pub fn loaded(&mut self, batch: usize) {
        self.ready.push_back(batch);
    }

    /// The batch that the trainer gets now, or `None` if it has to wait.
    pub fn deliver(&mut self) -> Option<Assignment> {
        let batch =
            if self.policy.in_order { self.outstanding.front()?.batch } else { *self.ready.front()? };
        self.ready.remove(self.ready.iter().position(|&ready| ready == batch)?);
        self.outstanding.remove(self.outstanding.iter().position(|order| order.batch == batch)?)
    }

    /// The orders that workers still owe, oldest first.
    pub fn unfinished(&self) -> impl Iterator<Item = Assignment> {
        self.outstanding.iter().copied().filter(|order| !self.ready.contains(&order.batch))
    }

    pub fn ready_batches(&self) -> usize {
        self.ready.len()
    }
}
