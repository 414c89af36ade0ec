//! The real scheduler, run in virtual time on measured costs: over whole epochs for the steady state, and over
//! the very steps that were measured, to see whether it gets them right.

use std::ops::Range;

use super::costs::{ByKind, Costs, SampleLoad};
use super::facts::{Cache, LoaderFacts, is_straggler};
use super::rhythm::Rhythm;
use super::step::Step;
use super::totals::ratio;
use crate::scheduler::simulate::{Cost, Scenario, simulate};
use crate::scheduler::{Interludes, Policy};

/// Short epochs are repeated to about the least length. Of long ones, the middle is simulated only in part.
const LEAST_SIMULATED_STEPS: usize = 128;
const MOST_SIMULATED_STEPS: usize = 2048;
/// The end of the epoch before, which is still in flight when one begins.
const LEAD_IN_STEPS: usize = 8;
/// After this many steps, a loader has made up for a pause.
const STEPS_BETWEEN_PAUSES: usize = 64;

/// An epoch in a long run of them.
#[derive(Clone, Copy)]
pub struct Epoch {
    pub ms: f64,
    /// A step in its middle, far from its start and its tail.
    pub middle_step_ms: f64,
}

impl Costs {
    /// Of all trainers, in a long run with this loader.
    pub fn images_per_s(&self, loader: &LoaderFacts) -> f64 {
        self.speed(loader, self.epoch(loader).ms)
    }

    pub fn speed(&self, loader: &LoaderFacts, epoch_ms: f64) -> f64 {
        1e3 * ratio((loader.samples_in_epoch() * self.trainers) as f64, epoch_ms)
    }

    pub fn epoch(&self, loader: &LoaderFacts) -> Epoch {
        let whole = loader.batches.max(1);
        // A worker that never gets a batch changes nothing.
        let loader = &loader.with_workers(loader.policy.workers.min(whole));
        let Rhythm { round, queue, .. } = Rhythm::of(Some(loader));
        // Out of order, stragglers pile up on some workers, which has no period and shows only in the epoch's tail.
        let unordered = if loader.has_stragglers() && !loader.policy.in_order { 512 } else { 0 };
        let enough =
            (3 * queue).max(4 * round).max(unordered).clamp(LEAST_SIMULATED_STEPS, MOST_SIMULATED_STEPS);
        let batches = whole.min(enough + whole.saturating_sub(enough) % round);
        let (lead_in, epochs) =
            (LEAD_IN_STEPS.min(batches), (LEAST_SIMULATED_STEPS.max(unordered) / batches).max(1));
        let middle = batches / 4..batches / 4 + (batches / 2 / round * round).max(1);

        // An epoch that is cut short keeps its last batch, and its place in the rounds.
        let batch_at =
            |index: usize| if index % batches + 1 == batches { whole - 1 } else { index % batches };
        let ends = [
            batches - lead_in,
            batches,
            batches + middle.start,
            batches + middle.end,
            (1 + epochs) * batches,
        ];
        let costs: Vec<_> =
            ends.windows(2).flat_map(|ends| self.sampled(loader, ends[0]..ends[1], batch_at)).collect();
        let interludes = Interludes { pause_every: 0, ..self.interludes };
        let scenario = Scenario {
            first_batch: ends[0],
            steps: costs.len(),
            interludes,
            ..self.scenario(loader, batches)
        };
        let steps = simulate(&scenario, |epoch, batch| {
            costs.get(epoch * batches + batch - ends[0]).copied().unwrap_or_default()
        });

        let end_ms = |index: usize| steps[lead_in + index - 1].device_end_ms;
        let middle_step_ms = (end_ms(middle.end) - end_ms(middle.start)) / middle.len() as f64;
        let simulated_ms = (end_ms(epochs * batches) - end_ms(0)) / epochs as f64;
        let ms = simulated_ms + (whole - batches) as f64 * middle_step_ms;
        let pauses_ms = self.pauses_ms_a_step(loader);
        Epoch {
            ms: (ms + whole as f64 * pauses_ms).max(self.least_epoch_ms(loader)),
            middle_step_ms: middle_step_ms + pauses_ms,
        }
    }

    /// Pauses have a period of their own, so they are simulated by themselves. Workers load on through one, so it can
    /// cost less than it lasts.
    fn pauses_ms_a_step(&self, loader: &LoaderFacts) -> f64 {
        const PAUSES: usize = 3;
        if !self.interludes.has_pauses() {
            return 0.0;
        }
        let every = self.interludes.pause_every.min(STEPS_BETWEEN_PAUSES);
        let (steps, cost) = ((PAUSES + 1) * every, self.cost(loader, 0, self.mean_loads().usual));
        let [with_ms, without_ms] = [every, 0].map(|pause_every| {
            let interludes = Interludes { pause_every, ..self.interludes };
            let scenario = Scenario { steps, interludes, ..self.scenario(loader, steps) };
            simulate(&scenario, |_, _| cost)[steps - 1].device_end_ms
        });
        (with_ms - without_ms).max(0.0) / (PAUSES * self.interludes.pause_every) as f64
    }

    /// The time that the scheduler gives the steps of `run` after its `warmup`. They are one trainer's, in a row.
    pub fn replay_ms(&self, run: &[&Step], warmup: usize, begins_the_run: bool) -> f64 {
        let (loader, first_epoch) = (&self.loader, run[0].epoch);
        let first_batches = run.iter().take_while(|step| step.epoch == first_epoch).map(|step| step.batch);
        let batches = loader.batches.max(1);
        let scenario = Scenario {
            first_batch: first_batches.min().unwrap_or(0).min(batches - 1),
            first_step: run[0].step,
            steps: run.len(),
            worker_start_ms: if begins_the_run || !loader.persistent_workers {
                self.start_ms(loader)
            } else {
                0.0
            },
            ..self.scenario(loader, batches)
        };
        let means = self.mean_loads();
        let steps =
            simulate(&scenario, |epoch, batch| match self.seen.get(&(first_epoch + epoch as u32, batch)) {
                Some(&(load, device_ms)) => {
                    Cost { device_ms: device_ms + self.delay_ms(loader), ..self.cost(loader, batch, load) }
                }
                None => self.cost(loader, batch, *means.get(self.is_slow(batch))),
            });
        steps[run.len() - 1].device_end_ms
            - warmup.checked_sub(1).map_or(0.0, |last| steps[last].device_end_ms)
    }

    /// What no schedule can beat: the slowest of the loop with its device, the workers and the cores.
    pub fn least_epoch_ms(&self, loader: &LoaderFacts) -> f64 {
        let total = self.epoch_total(loader);
        let loading_ms =
            (total.wait_ms + total.work_ms) / loader.policy.workers.clamp(1, loader.batches.max(1)) as f64;
        let Interludes { host_work_ms, pause_every, pause_ms } = self.interludes;
        let (batches, pause_ms) = (loader.batches as f64, ratio(pause_ms, pause_every as f64));
        let training_ms = total.device_ms.max(batches * host_work_ms) + batches * pause_ms;
        training_ms.max(loading_ms).max(self.core_ms(loader) / self.cores)
    }

    /// The time on a core that one trainer's epoch takes.
    pub fn core_ms(&self, loader: &LoaderFacts) -> f64 {
        let total = self.epoch_total(loader);
        total.work_ms
            + total.device_ms * self.device_threads
            + loader.batches as f64 * self.scenario(loader, 1).host_ms
    }

    fn epoch_total(&self, loader: &LoaderFacts) -> Cost {
        let means = self.mean_loads();
        let last = loader.batches.saturating_sub(1);
        let slow = last.checked_div(loader.straggler_every).unwrap_or(0);
        let kinds =
            [(last - slow, 0, means.usual), (slow, 0, means.slow), (1, last, *means.get(self.is_slow(last)))];
        kinds.into_iter().fold(Cost::default(), |total, (count, batch, load)| {
            let (count, cost) = (count as f64, self.cost(loader, batch, load));
            Cost {
                wait_ms: total.wait_ms + count * cost.wait_ms,
                work_ms: total.work_ms + count * cost.work_ms,
                device_ms: total.device_ms + count * cost.device_ms,
            }
        })
    }

    /// Measured loads in turn, so that they vary as the real ones did, scaled to the mean of all that were measured.
    fn sampled(
        &self,
        loader: &LoaderFacts,
        indices: Range<usize>,
        batch_at: impl Fn(usize) -> usize,
    ) -> Vec<Cost> {
        let drawn = |index: usize| {
            let loads = self.loads.get(self.is_slow(batch_at(index)));
            loads[index % loads.len()]
        };
        let means = ByKind::new(|is_slow| {
            let of_kind = indices.clone().filter(|&index| self.is_slow(batch_at(index)) == is_slow);
            (SampleLoad::mean(self.loads.get(is_slow)), SampleLoad::mean(&Vec::from_iter(of_kind.map(drawn))))
        });
        let cost = |index| {
            let (load, (wanted, found)) = (drawn(index), *means.get(self.is_slow(batch_at(index))));
            let part = |of: fn(&SampleLoad) -> f64| {
                if of(&found) > 0.0 { of(&load) * of(&wanted) / of(&found) } else { of(&wanted) }
            };
            let load = SampleLoad {
                wait: part(|it| it.wait),
                decode: part(|it| it.decode),
                other_work: part(|it| it.other_work),
            };
            self.cost(loader, batch_at(index), load)
        };
        indices.clone().map(cost).collect()
    }

    fn mean_loads(&self) -> ByKind<SampleLoad> {
        ByKind::new(|is_slow| SampleLoad::mean(self.loads.get(is_slow)))
    }

    fn is_slow(&self, batch: usize) -> bool {
        is_straggler(batch, self.loader.straggler_every)
    }

    fn cost(&self, loader: &LoaderFacts, batch: usize, mut load: SampleLoad) -> Cost {
        if loader.cache != self.loader.cache && loader.cache != Cache::None {
            (load.wait, load.decode) = (0.0, 0.0);
        }
        let samples = loader.samples_in(batch);
        let has_workers = loader.policy.workers > 0;
        let pickup_ms = if has_workers { self.pickup_ms } else { 0.0 };
        let processes = loader.processes.unwrap_or_default();
        let sending_ms = if has_workers { processes.send_ms } else { -processes.saved_in_process_ms };
        let device_ms = if samples < loader.batch_size { self.last_device_ms } else { self.device_ms };
        Cost {
            wait_ms: samples as f64 * load.wait + pickup_ms,
            work_ms: (samples as f64 * (load.decode + load.other_work) + sending_ms).max(0.0),
            device_ms: device_ms + self.delay_ms(loader),
        }
    }

    /// What holds up each step on the device, though its batch is ready.
    fn delay_ms(&self, loader: &LoaderFacts) -> f64 {
        self.launch_ms + if loader.policy.workers > 0 { self.fetch_wait_ms } else { 0.0 }
    }

    fn start_ms(&self, loader: &LoaderFacts) -> f64 {
        loader.processes.map_or(self.worker_start_ms, |it| it.start_ms * loader.policy.workers as f64)
    }

    fn scenario(&self, loader: &LoaderFacts, batches_per_epoch: usize) -> Scenario {
        let Policy { workers, .. } = loader.policy;
        Scenario {
            policy: loader.policy,
            persistent_workers: loader.persistent_workers,
            steps_in_flight: if self.synchronous { 1 } else { loader.steps_in_flight },
            batches_per_epoch,
            first_batch: 0,
            steps: 0,
            worker_start_ms: self.start_ms(loader),
            host_ms: self.host_ms + if workers > 0 { self.fetch_ms } else { 0.0 },
            interludes: self.interludes,
            first_step: 0,
            cores: self.cores,
            device_threads: self.device_threads,
        }
    }
}
