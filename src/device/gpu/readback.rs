//! Submits steps and brings their results back without stalling. Each step in flight owns one buffer of
//! a small ring, into which its last submit copies the device's `Status` and the step's timestamps.

use std::collections::VecDeque;
use std::ops::Range;
use std::task::{self, Poll, ready};

use super::clock::Observation;
use super::context::{Context, Mapping, OwnedBuffer, READBACK};
use super::program::{Command, record};
use super::uniforms::{STATUS_BYTES, Status};
use crate::device::Clock;
use crate::error::{Error, Result};
use crate::platform::now_ms;

const MAX_STEPS_IN_FLIGHT: usize = 8;
/// A query set holds at most 4,096 timestamps, and a submit takes two.
const SUBMITS_PER_QUERY_SET: usize = 2048;
const STAMP_PAIR_BYTES: u64 = 16;

pub struct ReadbackRing {
    /// The queue runs in order, so all steps can use the same queries.
    query_sets: Vec<wgpu::QuerySet>,
    resolved: OwnedBuffer,
    slots: Vec<OwnedBuffer>,
    next_slot: usize,
    in_flight: VecDeque<InFlight>,
}

struct InFlight {
    slot: usize,
    mapping: Mapping,
    submitted_ms: f64,
    launch: Launch,
}

/// The fields of `Finished` that have the same names.
#[derive(Clone, Copy, Default)]
pub struct Launch {
    pub first_submit_ms: f64,
    pub held_ms: f64,
}

/// What comes back from one step.
pub struct Outcome {
    pub status: Status,
    pub observation: Observation,
    pub launch: Launch,
}

impl ReadbackRing {
    pub fn new(context: &Context, submits: usize) -> Self {
        let timed = if context.info.timing == Clock::Timestamps { submits } else { 0 };
        let query_set = |first: usize| {
            let count = 2 * SUBMITS_PER_QUERY_SET.min(timed - first) as u32;
            let descriptor = wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
            context.device.create_query_set(&descriptor)
        };
        let stamp_bytes = timed as u64 * STAMP_PAIR_BYTES;
        let resolve = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let slot = |_| context.buffer("readback", STATUS_BYTES + stamp_bytes, READBACK);
        Self {
            query_sets: (0..timed).step_by(SUBMITS_PER_QUERY_SET).map(query_set).collect(),
            resolved: context.buffer("timestamps", stamp_bytes, resolve),
            slots: (0..MAX_STEPS_IN_FLIGHT).map(slot).collect(),
            next_slot: 0,
            in_flight: VecDeque::with_capacity(MAX_STEPS_IN_FLIGHT),
        }
    }

    pub fn in_flight(&self) -> usize {
        self.in_flight.len()
    }

    pub fn check_capacity(&self) -> Result<()> {
        match self.in_flight.len() {
            MAX_STEPS_IN_FLIGHT => {
                Err(Error::device(t!(gpu_too_many_in_flight, steps = MAX_STEPS_IN_FLIGHT)))
            }
            _ => Ok(()),
        }
    }

    /// Sends `commands` out in the given submits, each between a pair of timestamps.
    pub fn submit(
        &mut self,
        context: &Context,
        commands: &[Command],
        submits: &[Range<usize>],
        status: &wgpu::Buffer,
    ) {
        let slot = self.next_slot;
        self.next_slot = (slot + 1) % MAX_STEPS_IN_FLIGHT;
        let started_ms = now_ms();
        let (mut submitted_ms, mut mapping, mut launch) = (started_ms, None, Launch::default());
        for (number, range) in submits.iter().enumerate() {
            let (is_first, is_last) = (number == 0, number + 1 == submits.len());
            let mut encoder = context.encoder();
            record(&mut encoder, &commands[range.clone()], self.timestamp_writes(number));
            if is_last {
                self.copy_results(&mut encoder, status, &self.slots[slot]);
            }
            let recorded = encoder.finish();
            launch.held_ms += context.watcher.wait_for_queue();
            if is_first {
                submitted_ms = now_ms();
            }
            if is_last {
                mapping = Some(context.submit_and_map(recorded, &self.slots[slot]));
            } else {
                context.queue.submit([recorded]);
            }
            if is_first {
                launch.first_submit_ms = now_ms() - started_ms - launch.held_ms;
            }
        }
        self.in_flight.extend(mapping.map(|mapping| InFlight { slot, mapping, submitted_ms, launch }));
    }

    fn timestamp_writes(&self, submit: usize) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = 2 * (submit % SUBMITS_PER_QUERY_SET) as u32;
        Some(wgpu::ComputePassTimestampWrites {
            query_set: self.query_sets.get(submit / SUBMITS_PER_QUERY_SET)?,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    fn copy_results(&self, encoder: &mut wgpu::CommandEncoder, status: &wgpu::Buffer, slot: &wgpu::Buffer) {
        encoder.copy_buffer_to_buffer(status, 0, slot, 0, STATUS_BYTES);
        for (number, queries) in self.query_sets.iter().enumerate() {
            let offset = (number * SUBMITS_PER_QUERY_SET) as u64 * STAMP_PAIR_BYTES;
            encoder.resolve_query_set(queries, 0..queries.count(), &self.resolved, offset);
        }
        if !self.query_sets.is_empty() {
            encoder.copy_buffer_to_buffer(&self.resolved, 0, slot, STATUS_BYTES, self.resolved.size());
        }
    }

    /// The oldest step in flight. Nothing changes until it is ready, so a wait may be given up.
    pub fn poll(&mut self, context: &Context, task: &mut task::Context) -> Poll<Result<Outcome>> {
        let Some(oldest) = self.in_flight.front_mut() else {
            return Poll::Ready(context.check().and(Err(Error::device(t!(device_no_step_in_flight)))));
        };
        let done_ms = ready!(context.poll_mapping(&mut oldest.mapping, task))?;
        let InFlight { slot, submitted_ms, launch, .. } = *oldest;
        self.in_flight.pop_front();
        Poll::Ready(context.take_mapped(&self.slots[slot], |bytes| {
            let (status, stamps) = bytes.split_at(STATUS_BYTES as usize);
            let observation = Observation {
                submitted_ms,
                done_ms,
                on_time: context.watcher.was_on_time(done_ms),
                stamps: bytemuck::pod_collect_to_vec(stamps),
            };
            Outcome { status: bytemuck::pod_read_unaligned(status), observation, launch }
        }))
    }
}

impl Drop for ReadbackRing {
    fn drop(&mut self) {
        self.query_sets.iter().for_each(wgpu::QuerySet::destroy);
    }
}
