//! The device of `dry_run=true`, which takes batches and computes nothing. With `gpu_step_ms` it is a
//! simulated GPU: each step ends that long after the one before, whatever the host does meanwhile.

use std::collections::VecDeque;

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use super::clock::{Observation, StepClock, StepTime};
use super::{Device, Finished, Footprint, Rates, State};
use crate::error::{Error, Result};
use crate::loader::Batch;
use crate::platform::{self, exact_now_ms, now_ms};

pub struct DryRun {
    state: State,
    step_ms: f64,
    /// The zero of its timestamps, and when it will be through with all that it has been given.
    origin_ms: f64,
    free_at_ms: f64,
    running: VecDeque<Running>,
    finished: VecDeque<Finished>,
    clock: StepClock,
}

struct Running {
    /// By the host's clock, which may be coarse.
    submitted_ms: f64,
    begin_ms: f64,
    gap_ms: f64,
}

impl DryRun {
    pub fn new(state: State, step_ms: f64) -> Self {
        Self {
            state,
            step_ms,
            // A timestamp of zero would mean that there is none.
            origin_ms: exact_now_ms() - 1000.0,
            free_at_ms: exact_now_ms(),
            running: VecDeque::new(),
            finished: VecDeque::new(),
            clock: StepClock::new(1.0),
        }
    }

    /// A simulated step is timed as a real one is, from its timestamps.
    fn finish(&mut self, Running { submitted_ms, begin_ms, gap_ms }: Running) {
        let time = if self.step_ms > 0.0 {
            let stamp = |ms: f64| (1e6 * (ms - self.origin_ms)) as u64;
            let stamps = vec![[stamp(begin_ms), stamp(begin_ms + self.step_ms)]];
            self.clock.time_step(&Observation { submitted_ms, done_ms: now_ms(), on_time: true, stamps })
        } else {
            StepTime { begin_ms, gap_ms: Some(gap_ms), span_ms: 0.0, busy_ms: 0.0, estimated: false }
        };
        self.finished.push_back(Finished::at(time, f32::NAN));
    }
}

impl Device for DryRun {
    fn upload(&mut self, _: &Batch) -> Result<()> {
        Ok(())
    }

    fn submit(&mut self, _: Rates) -> Result<()> {
        let begin_ms = exact_now_ms().max(self.free_at_ms);
        let gap_ms = begin_ms - std::mem::replace(&mut self.free_at_ms, begin_ms + self.step_ms);
        self.running.push_back(Running { submitted_ms: now_ms(), begin_ms, gap_ms });
        Ok(())
    }

    fn wait(&mut self, in_flight: usize) -> LocalBoxFuture<'_, Result<()>> {
        async move {
            while self.running.len() > in_flight
                && let Some(oldest) = self.running.pop_front()
            {
                let end_ms = oldest.begin_ms + self.step_ms;
                if end_ms > exact_now_ms() {
                    // Messages arrive during a wait for a real GPU too.
                    platform::yield_now().await;
                    platform::sleep_exactly(end_ms - exact_now_ms()).await;
                }
                self.finish(oldest);
            }
            Ok(())
        }
        .boxed_local()
    }

    fn try_collect(&mut self) -> Result<Option<Finished>> {
        let (now_ms, step_ms) = (exact_now_ms(), self.step_ms);
        if let Some(oldest) = self.running.pop_front_if(|oldest| oldest.begin_ms + step_ms <= now_ms) {
            self.finish(oldest);
        }
        Ok(self.finished.pop_front())
    }

    fn collect(&mut self) -> LocalBoxFuture<'_, Result<Finished>> {
        async {
            self.wait(self.running.len().saturating_sub(usize::from(self.finished.is_empty()))).await?;
            self.finished.pop_front().ok_or_else(|| Error::device(t!(device_no_step_in_flight)))
        }
        .boxed_local()
    }

    fn logits<'a>(&'a mut self, _: &'a Batch) -> LocalBoxFuture<'a, Result<Vec<f32>>> {
        async { Err(Error::settings(t!(dry_run_has_no_network))) }.boxed_local()
    }

    fn state(&mut self) -> LocalBoxFuture<'_, Result<State>> {
        async { Ok(self.state.clone()) }.boxed_local()
    }

    fn footprint(&self) -> Footprint {
        Footprint::default()
    }
}
