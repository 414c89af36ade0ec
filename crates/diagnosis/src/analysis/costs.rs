//! What a recording's batches and steps cost, each as it would with a core to itself.

use std::collections::BTreeMap;

use super::contention::Contention;
use super::facts::{DeviceKind, Facts, LoaderFacts, is_straggler};
use super::recording::Recording;
use super::span::Stage;
use super::step::Step;
use super::totals::ratio;
use crate::scheduler::Interludes;

/// With less computing than this, a thread that was merely woken late could pass for one that was crowded out.
const LEAST_DEMAND_MS: f64 = 200.0;

/// One trainer's.
#[derive(Clone)]
pub struct Costs {
    pub loader: LoaderFacts,
    pub trainers: usize,
    pub cores: f64,
    pub device_threads: f64,
    pub synchronous: bool,
    /// Neither list is empty.
    pub loads: ByKind<Vec<SampleLoad>>,
    /// For a whole batch, and for an epoch's last if that is short.
    pub device_ms: f64,
    pub last_device_ms: f64,
    /// What the trainer spends between two steps, and what the device loses between two queued ones.
    pub host_ms: f64,
    pub launch_ms: f64,
    pub interludes: Interludes,
    /// What it takes the trainer to fetch a batch that is ready, and a worker to get from one batch to the next.
    pub fetch_ms: f64,
    pub fetch_wait_ms: f64,
    pub pickup_ms: f64,
    pub worker_start_ms: f64,
    /// The first trainer's recent loads and device times, by epoch and batch, where they could be told.
    pub seen: BTreeMap<(u32, usize), (SampleLoad, f64)>,
    /// The CPU time that the job got, over what it had threads ready for. Other programs took the rest.
    pub share_of_cores_got: Option<f64>,
}

/// One value for the usual batches, and one for the stragglers.
#[derive(Clone, Default)]
pub struct ByKind<T> {
    pub usual: T,
    pub slow: T,
}

impl<T> ByKind<T> {
    /// `value` is told whether it is for the stragglers.
    pub fn new(value: impl Fn(bool) -> T) -> Self {
        Self { usual: value(false), slow: value(true) }
    }

    pub fn get(&self, is_slow: bool) -> &T {
        if is_slow { &self.slow } else { &self.usual }
    }
}

/// Milliseconds for one sample.
#[derive(Clone, Copy, Default)]
pub struct SampleLoad {
    pub wait: f64,
    pub decode: f64,
    pub other_work: f64,
}

impl Costs {
    /// `None` unless the loader and the cores are known, and there is a step.
    pub fn measured(recording: &Recording) -> Option<Self> {
        let facts = &recording.facts;
        let (loader, cores) = (facts.loader?, facts.cores? as f64);
        let (recent, counted) = (recording.recent(), recording.recent_after_warmup());
        let known_until_ms = company_known_until_ms(&recent);
        let known: Vec<_> =
            counted.iter().copied().filter(|step| step.gpu_end_ms() <= known_until_ms).collect();
        let steady = if known.len() >= 8 { &known[..] } else { &counted[..] };

        let device_threads = device_threads(facts, cores, &recent, steady);
        let contention = Contention::of(&recent, cores, device_threads);
        let loading = Loading::new(&loader, &recent, &contention);
        let synchronous = facts.device.kind == DeviceKind::Cpu && loader.processes.is_none();
        let (host_ms, launch_ms) =
            overheads_ms(steady, &contention, synchronous || loader.steps_in_flight == 1);
        let was_ready = |step: &&&Step| {
            step.worker.and(step.load.spans.last()).is_some_and(|it| it.end_ms < step.start_ms)
        };
        let is_first_trainers = |step: &&&Step| step.trainer == 0 && step.gpu_end_ms() <= known_until_ms;
        let own_costs =
            |step: &&Step| ((step.epoch, step.batch), (loading.of(step), contention.device_ms(step)));
        let last_samples = loader.samples_in(loader.batches.saturating_sub(1));
        let mut seen = BTreeMap::new();
        seen.extend(recent.iter().filter(is_first_trainers).map(own_costs));
        let costs = Self {
            loader,
            trainers: facts.trainers,
            cores: cores / facts.trainers as f64,
            device_threads,
            synchronous,
            loads: loads(&loader, [steady, &counted, &recent], &loading)?,
            device_ms: device_ms(loader.batch_size, steady, &counted, &contention),
            last_device_ms: device_ms(last_samples, steady, &counted, &contention),
            host_ms,
            launch_ms,
            interludes: Interludes {
                host_work_ms: mean(counted.iter().map(|step| step.host_work_ms)),
                pause_every: loader.pause_every,
                pause_ms: recording.mean_pause_ms(),
            },
            fetch_ms: median(counted.iter().filter(was_ready).map(|step| step.loader_wait_ms)),
            fetch_wait_ms: 0.0,
            pickup_ms: pickup_ms(&recent, &contention),
            worker_start_ms: median(recording.worker_starts_ms()).max(loader.simulated_start_ms),
            seen,
            share_of_cores_got: share_of_cores_got(
                &counted,
                &Contention::of(&recent, cores, device_threads.min(1.0)),
            ),
        };
        Some(match loader.processes {
            Some(it) => {
                Self { fetch_ms: it.receive_ms, fetch_wait_ms: it.receive_wait_ms, pickup_ms: 0.0, ..costs }
            }
            None => costs,
        })
    }

    /// The slowest batch's load over the usual one's.
    pub fn unevenness(&self) -> f64 {
        let all = self.loads.usual.iter().chain(&self.loads.slow).map(SampleLoad::ms);
        ratio(all.fold(0.0, f64::max), median(self.loads.usual.iter().map(SampleLoad::ms)))
    }

    /// As if every batch had this load.
    pub fn with_load(&self, load: SampleLoad) -> Self {
        Self { loads: ByKind::new(|_| vec![load]), ..self.clone() }
    }
}

/// Tells what a batch's loading cost from how long it took.
struct Loading<'a> {
    contention: &'a Contention,
    straggler_every: usize,
    /// For a sample, where a core was free when the wait was over.
    prompt_waits_ms: ByKind<Option<f64>>,
}

impl<'a> Loading<'a> {
    fn new(loader: &LoaderFacts, steps: &[&Step], contention: &'a Contention) -> Self {
        let mut loading =
            Self { contention, straggler_every: loader.straggler_every, prompt_waits_ms: ByKind::default() };
        loading.prompt_waits_ms = ByKind::new(|is_slow| {
            let is_prompt =
                |step: &&&Step| loading.is_slow(step) == is_slow && !loading.woke_to_full_cores(step);
            let mut waits = steps.iter().filter(is_prompt).map(|step| loading.of(step).wait).peekable();
            waits.peek().is_some().then(|| mean(waits))
        });
        loading
    }

    fn of(&self, step: &Step) -> SampleLoad {
        let computing = step.load.spans.iter().filter(|span| span.stage.computes());
        let inferred_ms = || computing.map(|span| self.contention.alone_ms(span.start_ms, span.end_ms)).sum();
        let work_ms = step.load.cpu_ms.unwrap_or_else(inferred_ms);
        let decode_ms =
            work_ms * ratio(step.load.ms(|stage| stage == Stage::Decoding), step.load.ms(Stage::computes));
        let each = |ms| ratio(ms, step.samples as f64);
        let mut wait = each(step.load.ms(Stage::waits));
        // A wait that ends in a queue for a core looks longer than it was.
        if let Some(prompt_ms) = self.prompt_waits_ms.get(self.is_slow(step))
            && self.woke_to_full_cores(step)
        {
            wait = wait.min(*prompt_ms);
        }
        SampleLoad { wait, decode: each(decode_ms), other_work: each(work_ms - decode_ms) }
    }

    fn woke_to_full_cores(&self, step: &Step) -> bool {
        step.load.spans.iter().any(|span| span.stage.waits() && self.contention.were_cores_full(span.end_ms))
    }

    fn is_slow(&self, step: &Step) -> bool {
        is_straggler(step.batch, self.straggler_every)
    }
}

impl SampleLoad {
    pub fn mean(loads: &[Self]) -> Self {
        let of = |part: fn(&Self) -> f64| mean(loads.iter().map(part));
        Self { wait: of(|it| it.wait), decode: of(|it| it.decode), other_work: of(|it| it.other_work) }
    }

    pub fn ms(&self) -> f64 {
        self.wait + self.decode + self.other_work
    }
}

/// Each kind of batch from the first of `sources` that has one. Whole batches are preferred, as in a short one
/// the fixed costs weigh too much.
fn loads(loader: &LoaderFacts, sources: [&[&Step]; 3], loading: &Loading) -> Option<ByKind<Vec<SampleLoad>>> {
    let ByKind { usual, slow } = ByKind::new(|is_slow| {
        for least_samples in [loader.batch_size, 0] {
            for steps in sources {
                let fits = |step: &&&Step| step.samples >= least_samples && loading.is_slow(step) == is_slow;
                let loads = Vec::from_iter(steps.iter().filter(fits).map(|step| loading.of(step)));
                if !loads.is_empty() {
                    return Some(loads);
                }
            }
        }
        None
    });
    Some(ByKind { usual: usual.clone().or(slow.clone())?, slow: slow.or(usual)? })
}

/// For a batch of this many samples: from steps of that size, or else in proportion.
fn device_ms(samples: usize, steady: &[&Step], counted: &[&Step], contention: &Contention) -> f64 {
    for steps in [steady, counted] {
        let mut alike = steps.iter().filter(|step| step.samples == samples).peekable();
        if alike.peek().is_some() {
            return mean(alike.map(|step| contention.device_ms(step)));
        }
    }
    let step_ms = mean(steady.iter().map(|step| contention.device_ms(step)));
    samples as f64 * ratio(step_ms, mean(steady.iter().map(|step| step.samples as f64)))
}

/// The trainer's time in a step, and the device's loss at a launch.
fn overheads_ms(steps: &[&Step], contention: &Contention, waits_for_each: bool) -> (f64, f64) {
    let gap_ms = |step: &Step| {
        step.gpu_idle_ms
            - (step.gpu_span_ms - step.gpu_busy_ms)
            - step.idle_in_interlude_ms().iter().sum::<f64>()
    };
    // Only the hand-over is known to have competed for a core.
    let stretch_ms =
        |step: &Step| (step.upload_ms + step.submit_ms) * (1.0 - contention.trainers_share(step));
    if waits_for_each {
        return (mean(steps.iter().map(|step| (gap_ms(step) - stretch_ms(step)).max(0.0))), 0.0);
    }
    // A step that was handed over late has the trainer to blame for its gap, as far as the trainer's time goes.
    let launch_ms = |step: &&Step| {
        let was_queued = step.hand_over().end <= step.gpu_begin_ms - gap_ms(step);
        (gap_ms(step) - if was_queued { 0.0 } else { step.own_ms() }).max(0.0)
    };
    let fed = steps.iter().filter(|step| step.gpu_starved_ms == 0.0);
    (mean(steps.iter().map(|step| step.own_ms() - stretch_ms(step))), mean(fed.map(launch_ms)))
}

/// Batches that were prefetched but never delivered are in no step, yet they competed for the cores with the last steps.
fn company_known_until_ms(steps: &[&Step]) -> f64 {
    let last_load = |step: &&Step| Some(((step.trainer, step.worker?), step.load.spans.last()?.end_ms));
    let mut last_loads = BTreeMap::new();
    last_loads.extend(steps.iter().filter_map(last_load));
    last_loads.into_values().fold(f64::INFINITY, f64::min)
}

/// How many cores the device takes while it works.
fn device_threads(facts: &Facts, cores: f64, recent: &[&Step], steady: &[&Step]) -> f64 {
    if let Some(processes) = facts.loader.and_then(|loader| loader.processes) {
        return processes.loop_threads;
    }
    let most = facts.device.threads as f64;
    if most <= 1.0 {
        return most;
    }
    // Its threads are not all busy all the time. Where CPU time is known, what the loader and the
    // trainer did not use tells how busy they were.
    let device_cpu_ms = |step: &&Step| {
        let loading_ms = step.load.cpu_ms.unwrap_or_else(|| step.load.ms(Stage::computes));
        Some(step.process_cpu_ms? / facts.trainers as f64 - loading_ms - step.own_ms())
    };
    let Some(cpu_ms) = steady.iter().map(device_cpu_ms).sum::<Option<f64>>() else { return most };
    let busy_ms: f64 = steady.iter().map(|step| step.gpu_span_ms).sum();
    let refine = |threads, _| {
        let contention = Contention::of(recent, cores, threads);
        let alone_ms: f64 = steady.iter().map(|step| contention.device_ms(step)).sum();
        ratio(cpu_ms, alone_ms).clamp(1.0, most)
    };
    (0..3).fold(ratio(cpu_ms, busy_ms).clamp(1.0, most), refine)
}

/// `contention` must count no more threads than there surely were.
fn share_of_cores_got(counted: &[&Step], contention: &Contention) -> Option<f64> {
    let steps = || counted.iter().filter(|step| step.trainer == 0);
    let got_ms: f64 = steps().map(|step| step.process_cpu_ms).sum::<Option<_>>()?;
    let demand_ms: f64 =
        steps().map(|step| contention.core_ms(step.start_ms, step.start_ms + step.wall_ms)).sum();
    (demand_ms >= LEAST_DEMAND_MS).then(|| (got_ms / demand_ms).min(1.0))
}

/// A mean, since on a coarse clock most single readings are zero. Time without a free core is the model's to add, and
/// the slowest are late wake-ups, so both are left out.
fn pickup_ms(steps: &[&Step], contention: &Contention) -> f64 {
    let mut free_since_ms = BTreeMap::new();
    let mut delays = Vec::from_iter(steps.iter().filter_map(|step| {
        let (first, last) =
            (step.load.spans.iter().find(|span| span.stage != Stage::Starting)?, step.load.spans.last()?);
        let free_ms: f64 = free_since_ms.insert((step.trainer, step.worker?), last.end_ms)?;
        let is_new_worker = step.load.spans[0].stage == Stage::Starting;
        (!is_new_worker).then(|| contention.spare_ms(free_ms.max(step.load.queued_ms), first.start_ms))
    }));
    tiny_sort::unstable::sort_by(&mut delays, f64::total_cmp);
    mean(delays[..delays.len() - delays.len() / 8].iter().copied())
}

/// Zero for no values, as is the median.
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    ratio(sum, count)
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    tiny_sort::unstable::sort_by(&mut values, f64::total_cmp);
    values.get(values.len() / 2).copied().unwrap_or(0.0)
}
