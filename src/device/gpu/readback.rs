//! Submits steps and brings their results back without stalling. Each step leaves the device's `Status` and its
//! timestamps on a page, and a page comes back whole: one mapping serves dozens of quick steps.
//!
//! Timestamps are resolved only once their steps have finished. Any earlier, Metal may give stale ones (wgpu#9414).

use std::collections::VecDeque;
use std::ops::Range;
use std::task::{self, Poll};

use super::context::{Completion, Context, OwnedBuffer, READBACK};
use super::program::{Command, record};
use super::queries::{PAIR_BYTES, Queries};
use super::uniforms::{STATUS_BYTES, Status};
use crate::device::Clock;
use crate::device::clock::Observation;
use crate::error::{Error, Result};
use crate::platform::now_ms;

const MAX_STEPS_IN_FLIGHT: usize = 8;
const PAGES: usize = 12;
/// So that all pages fit in one query set, unless a single step has more.
const SUBMITS_PER_PAGE: usize = 160;

pub struct ReadbackRing {
    /// A software adapter's steps are slow and its timestamps sound, so each step resolves its own and comes back at once.
    batched: bool,
    steps_per_page: usize,
    pairs_per_step: usize,
    resolved: OwnedBuffer,
    free: Vec<Page>,
    /// Oldest first, as are the queues below.
    used: VecDeque<Page>,
    /// The steps that have not been seen to finish.
    running: VecDeque<Completion>,
    /// When the other steps on the pages finished, and whether that was seen on time.
    done: VecDeque<(f64, bool)>,
    outcomes: VecDeque<Outcome>,
}

struct Page {
    /// Each step's status, and after them each step's timestamps.
    buffer: OwnedBuffer,
    queries: Queries,
    steps: Vec<Launch>,
    state: PageState,
}

enum PageState {
    Open,
    Closed,
    Mapping(Completion),
}

/// The last two are the fields of `Finished` that have the same names.
#[derive(Clone, Copy, Default)]
pub struct Launch {
    submitted_ms: f64,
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
    pub fn new(context: &Context, submits: usize, batched: bool) -> Self {
        let steps_per_page = if batched { (SUBMITS_PER_PAGE / submits).max(1) } else { 1 };
        let pairs_per_step = if context.info.timing == Clock::Timestamps { submits } else { 0 };
        let pairs = steps_per_page * pairs_per_step;
        let (status_bytes, stamp_bytes) = (steps_per_page as u64 * STATUS_BYTES, pairs as u64 * PAIR_BYTES);
        let page = |queries| Page {
            buffer: context.buffer("readback", status_bytes + stamp_bytes, READBACK),
            queries,
            steps: Vec::new(),
            state: PageState::Open,
        };
        let resolve = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        Self {
            batched,
            steps_per_page,
            pairs_per_step,
            resolved: context.buffer("timestamps", stamp_bytes, resolve),
            free: Queries::allocate(context, PAGES, pairs).into_iter().map(page).collect(),
            used: VecDeque::new(),
            running: VecDeque::new(),
            done: VecDeque::new(),
            outcomes: VecDeque::new(),
        }
    }

    pub fn uncollected(&self) -> usize {
        self.running.len() + self.done.len() + self.outcomes.len()
    }

    /// Sends `commands` out in the given submits, each between a pair of timestamps.
    pub fn submit(
        &mut self,
        context: &Context,
        commands: &[Command],
        submits: &[Range<usize>],
        status: &wgpu::Buffer,
    ) -> Result<()> {
        let has_room = self.running.len() < MAX_STEPS_IN_FLIGHT;
        let page = has_room.then(|| self.used.pop_back_if(|page| page.is_open()).or_else(|| self.free.pop()));
        let too_many = || Error::device(t!(gpu_too_many_in_flight, steps = MAX_STEPS_IN_FLIGHT));
        let mut page = page.flatten().ok_or_else(too_many)?;

        let (slot, started_ms, mut launch) = (page.steps.len(), now_ms(), Launch::default());
        for (number, range) in submits.iter().enumerate() {
            let (is_first, is_last) = (number == 0, number + 1 == submits.len());
            let mut encoder = context.encoder();
            let timestamps = page.queries.timestamp_writes(slot * submits.len() + number);
            record(&mut encoder, &commands[range.clone()], timestamps);
            if is_last {
                encoder.copy_buffer_to_buffer(
                    status,
                    0,
                    &page.buffer,
                    slot as u64 * STATUS_BYTES,
                    STATUS_BYTES,
                );
                if !self.batched {
                    self.copy_timestamps(&mut encoder, &page, 1);
                }
            }
            let recorded = encoder.finish();
            launch.held_ms += context.watcher.wait_for_queue();
            if is_first {
                launch.submitted_ms = now_ms();
            }
            let submission = context.queue.submit([recorded]);
            if is_last {
                self.running.push_back(context.work_done());
                if !self.batched {
                    page.state = PageState::Mapping(context.map(&page.buffer));
                }
                context.watcher.watch(submission);
            }
            if is_first {
                launch.first_submit_ms = now_ms() - started_ms - launch.held_ms;
            }
        }
        page.steps.push(launch);
        self.used.push_back(page);
        if slot + 1 == self.steps_per_page {
            self.close_page();
        }
        Ok(())
    }

    /// Has the steps so far come back as soon as they have finished.
    pub fn close_page(&mut self) {
        if let Some(page) = self.used.back_mut().filter(|page| page.is_open()) {
            page.state = PageState::Closed;
        }
    }

    /// Ready when at most `in_flight` steps are unfinished, and there is a page for the next.
    pub fn poll_room(
        &mut self,
        context: &Context,
        in_flight: usize,
        task: &mut task::Context,
    ) -> Poll<Result<()>> {
        self.advance(context, task)?;
        let has_page = !self.free.is_empty() || self.used.back().is_some_and(Page::is_open);
        if has_page && self.running.len() <= in_flight { Poll::Ready(Ok(())) } else { Poll::Pending }
    }

    /// The oldest step, if it has come back.
    pub fn try_take(&mut self, context: &Context) -> Result<Option<Outcome>> {
        if self.outcomes.is_empty() {
            self.advance(context, &mut task::Context::from_waker(task::Waker::noop()))?;
        }
        Ok(self.outcomes.pop_front())
    }

    /// The oldest step, as soon as can be. Nothing is lost if the wait is given up.
    pub fn poll_oldest(&mut self, context: &Context, task: &mut task::Context) -> Poll<Result<Outcome>> {
        if self.outcomes.is_empty() && self.used.len() == 1 {
            self.close_page();
        }
        self.advance(context, task)?;
        match self.outcomes.pop_front() {
            Some(outcome) => Poll::Ready(Ok(outcome)),
            None if self.used.is_empty() => Poll::Ready(Err(Error::device(t!(device_no_step_in_flight)))),
            None => Poll::Pending,
        }
    }

    /// Moves each step on as far as it can go: finished, on its way back, and here.
    fn advance(&mut self, context: &Context, task: &mut task::Context) -> Result<()> {
        context.check()?;
        while let Some(oldest) = self.running.front_mut()
            && let Poll::Ready(done_ms) = context.poll_completion(oldest, task)?
        {
            self.running.pop_front();
            self.done.push_back((done_ms, context.watcher.was_on_time(done_ms)));
        }
        let mut steps = 0;
        for index in 0..self.used.len() {
            let page = &self.used[index];
            steps += page.steps.len();
            if steps <= self.done.len() && matches!(page.state, PageState::Closed) {
                let mut encoder = context.encoder();
                self.copy_timestamps(&mut encoder, page, page.steps.len());
                self.used[index].state =
                    PageState::Mapping(context.submit_and_map(encoder.finish(), &page.buffer));
            }
        }
        while let Some(Page { state: PageState::Mapping(mapping), steps, .. }) = self.used.front_mut()
            && steps.len() <= self.done.len()
            && context.poll_completion(mapping, task)?.is_ready()
            && let Some(page) = self.used.pop_front()
        {
            self.read(context, page)?;
        }
        Ok(())
    }

    fn stamps_offset(&self) -> u64 {
        self.steps_per_page as u64 * STATUS_BYTES
    }

    fn copy_timestamps(&self, encoder: &mut wgpu::CommandEncoder, page: &Page, steps: usize) {
        let pairs = steps * self.pairs_per_step;
        if pairs > 0 {
            page.queries.resolve(encoder, pairs, &self.resolved);
            let bytes = pairs as u64 * PAIR_BYTES;
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &page.buffer, self.stamps_offset(), bytes);
        }
    }

    fn read(&mut self, context: &Context, mut page: Page) -> Result<()> {
        let (offset, stamp_bytes) =
            (self.stamps_offset() as usize, self.pairs_per_step * PAIR_BYTES as usize);
        context.take_mapped(&page.buffer, |bytes| {
            let done = self.done.drain(..page.steps.len());
            for (slot, (launch, (done_ms, on_time))) in page.steps.drain(..).zip(done).enumerate() {
                let status = bytemuck::pod_read_unaligned(
                    &bytes[slot * STATUS_BYTES as usize..][..STATUS_BYTES as usize],
                );
                let stamps =
                    bytemuck::pod_collect_to_vec(&bytes[offset + slot * stamp_bytes..][..stamp_bytes]);
                let observation = Observation { submitted_ms: launch.submitted_ms, done_ms, on_time, stamps };
                self.outcomes.push_back(Outcome { status, observation, launch });
            }
        })?;
        self.free.push(Page { state: PageState::Open, ..page });
        Ok(())
    }
}

impl Page {
    fn is_open(&self) -> bool {
        matches!(self.state, PageState::Open)
    }
}

impl Drop for ReadbackRing {
    fn drop(&mut self) {
        self.free.iter().chain(&self.used).for_each(|page| page.queries.destroy());
    }
}
