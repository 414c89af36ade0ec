//! What the host was doing at any moment, and which of its calls launched each piece of the GPU's work.

use super::intervals::{Intervals, Nest};
use super::steps::is_backward;
use crate::analysis::Interval;
use crate::idle::Cause;
use crate::trace::read::{Contents, Slice, Thread, Work};

/// Names as `Names` has them, where 0 is none.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PlaceId {
    pub operator: u32,
    /// The user's own function.
    pub code: u32,
}

pub struct Host<'a> {
    /// The training loop's first, and then those that run its backward passes or launch anything.
    threads: Vec<Stacks<'a>>,
    /// In the order of their correlations, with the index of the thread and of the call.
    launches: Vec<(u32, u32, u32)>,
    pub loader: Intervals,
    pub collectives: Intervals,
    /// In the order of their starts.
    pub blocks: Vec<Block>,
}

struct Stacks<'a> {
    calls: &'a [Slice],
    operators: Nest<'a>,
    annotations: Nest<'a>,
    frames: Nest<'a>,
}

#[derive(Clone, Copy)]
pub struct Launch {
    pub time: Interval,
    pub thread: usize,
}

/// A call in which the loop waited for the GPU.
#[derive(Clone, Copy)]
pub struct Block {
    pub time: Interval,
    pub cause: Cause,
    pub place: PlaceId,
}

impl<'a> Host<'a> {
    pub fn of(contents: &'a Contents, looping: &'a Thread, work: &[Slice<Work>]) -> Self {
        let others =
            contents.threads.values().filter(|it| !std::ptr::eq(*it, looping) && !it.calls.is_empty());
        let threads = Vec::from_iter([looping].into_iter().chain(others));
        let stacks = |thread: &&'a Thread| Stacks {
            calls: &thread.calls,
            operators: Nest::of(&thread.operators),
            annotations: Nest::of(&thread.annotations),
            frames: Nest::of(&thread.frames),
        };
        let mut launches = Vec::with_capacity(threads.iter().map(|thread| thread.calls.len()).sum());
        for (index, thread) in (0..).zip(&threads) {
            let calls = (0..).zip(&thread.calls).filter(|(_, call)| call.correlation > 0);
            launches.extend(calls.map(|(number, call)| (call.correlation, index, number)));
        }
        launches.sort_unstable();
        let mut host = Self {
            threads: threads.iter().map(stacks).collect(),
            launches,
            loader: Intervals::of_sorted(looping.loader.iter().map(Slice::interval)),
            collectives: Intervals::of(
                contents.threads.values().flat_map(|it| &it.collectives).map(Slice::interval),
            ),
            blocks: Vec::new(),
        };

        let copies = work.iter().filter(|it| matches!(it.name, Work::Upload { .. } | Work::Download { .. }));
        let mut copies = Vec::from_iter(copies.map(|copy| (copy.correlation, copy.name)));
        copies.sort_unstable_by_key(|copy| copy.0);
        for (index, thread) in threads.iter().enumerate() {
            if index == 0 || thread.operators.iter().any(|operator| is_backward(contents, operator)) {
                host.find_blocks(contents, index, &copies);
            }
        }
        host.blocks.sort_unstable_by(|a, b| a.time.start.total_cmp(&b.time.start));
        host
    }

    fn find_blocks(&mut self, contents: &Contents, thread: usize, copies: &[(u32, Work)]) {
        let mut uploading_until = f64::NEG_INFINITY;
        for call in self.threads[thread].calls {
            let name = contents.names.text(call.name).unwrap_or_default();
            let copy = match copies.binary_search_by_key(&call.correlation, |copy| copy.0) {
                Ok(found) if call.correlation > 0 => Some(copies[found].1),
                _ => None,
            };
            if let Some(Work::Upload { .. }) = copy {
                uploading_until =
                    self.threads[thread].operators.at(call.start).0.map_or(call.end, |it| it.end);
            }
            let waits = name.contains("Synchronize") || name == "urEventWait";
            let cause = match copy {
                Some(Work::Upload { pageable }) if pageable || !name.contains("Async") => Cause::BlockingCopy,
                Some(Work::Download { pageable }) if pageable || !name.contains("Async") => {
                    Cause::Synchronisation
                }
                // `to` without `non_blocking` copies, and then waits for the stream.
                _ if waits && call.start < uploading_until => Cause::BlockingCopy,
                _ if waits => Cause::Synchronisation,
                _ => continue,
            };
            let operator = self.threads[thread].operators.at(call.start).0.map_or(call.name, |it| it.name);
            self.blocks.push(Block {
                time: call.interval(),
                cause,
                place: PlaceId { operator, ..self.place(thread, call.start).0 },
            });
        }
    }

    pub fn launch_of(&self, work: &Slice<Work>) -> Option<Launch> {
        let found = self.launches.binary_search_by_key(&work.correlation, |launch| launch.0).ok()?;
        let (_, thread, call) = self.launches[found];
        Some(Launch {
            time: self.threads[thread as usize].calls[call as usize].interval(),
            thread: thread as usize,
        })
    }

    /// Launches are numbered in their order, and the host of a busy GPU is often steps ahead of it.
    pub fn was_launched_before_the_trace(&self, work: &Slice<Work>) -> bool {
        self.launches.first().is_some_and(|first| (1..first.0).contains(&work.correlation))
    }

    pub fn was_traced(&self) -> bool {
        !self.launches.is_empty()
    }

    /// Where a thread is at this moment, and until when. Outside its operators, that is where the loop is.
    pub fn place(&self, thread: usize, moment: f64) -> (PlaceId, f64) {
        let (own, looping) = (&self.threads[thread], &self.threads[0]);
        let found = [&own.operators, &looping.operators, &looping.annotations, &looping.frames]
            .map(|it| it.at(moment));
        let name =
            |among: &[(Option<&Slice>, f64)]| among.iter().find_map(|it| it.0).map_or(0, |slice| slice.name);
        (
            PlaceId { operator: name(&found[..3]), code: name(&found[3..]) },
            found.iter().fold(f64::INFINITY, |until, it| until.min(it.1)),
        )
    }
}
