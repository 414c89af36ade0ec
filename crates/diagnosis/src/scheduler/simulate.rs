//! The real scheduler in virtual time. Workers, the trainer and the device each work through a queue
//! of tasks, and whatever computes shares the cores evenly, as under an operating system.

use std::collections::{HashMap, VecDeque};

use super::interludes::Interludes;
use super::schedule::{Assignment, Policy, Scheduler};

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub policy: Policy,
    pub persistent_workers: bool,
    pub steps_in_flight: usize,
    pub batches_per_epoch: usize,
    /// Where in the first epoch the run begins.
    pub first_batch: usize,
    pub steps: usize,
    pub worker_start_ms: f64,
    /// The trainer's own time in a step: upload, submit and the rest.
    pub host_ms: f64,
    pub interludes: Interludes,
    /// The number of the run's first step, by which its pauses fall.
    pub first_step: u64,
    pub cores: f64,
    /// The cores that the device takes while it works: none for a real GPU.
    pub device_threads: f64,
}

/// What one batch costs with a core to itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// Loading that needs no core, such as waiting for storage.
    pub wait_ms: f64,
    pub work_ms: f64,
    pub device_ms: f64,
}

/// The moments in one step's life.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moments {
    pub batch: usize,
    pub worker: Option<usize>,
    pub load_begin_ms: f64,
    pub load_end_ms: f64,
    /// These two are lengths, and end when the trainer asks.
    pub host_work_ms: f64,
    pub pause_ms: f64,
    pub asked_ms: f64,
    pub delivered_ms: f64,
    pub submitted_ms: f64,
    pub device_begin_ms: f64,
    pub device_end_ms: f64,
}

/// Runs the scenario. `cost` gets an epoch, counted from 0, and a batch's index in it.
pub fn simulate(scenario: &Scenario, cost: impl Fn(usize, usize) -> Cost) -> Vec<Moments> {
    simulate_trainers(scenario, 1, cost).remove(0)
}

/// Runs the scenario several times at once, on the same cores and the same GPU.
pub fn simulate_trainers(
    scenario: &Scenario,
    count: usize,
    cost: impl Fn(usize, usize) -> Cost,
) -> Vec<Vec<Moments>> {
    let trainer = |_| Trainer {
        scenario,
        cost: &cost,
        now_ms: 0.0,
        lanes: vec![VecDeque::new(); FIRST_WORKER + scenario.policy.workers],
        scheduler: Scheduler::new(scenario.policy, []),
        loads: HashMap::new(),
        asked_ms: None,
        has_had_interlude: false,
        steps: Vec::with_capacity(scenario.steps),
        finished_steps: 0,
    };
    let mut trainers: Vec<_> = (0..count).map(trainer).collect();
    while trainers.iter().any(|trainer| trainer.finished_steps < scenario.steps) {
        for trainer in &mut trainers {
            trainer.run_loop();
        }
        advance(scenario.cores, &mut trainers);
    }
    trainers.into_iter().map(|trainer| trainer.steps).collect()
}

/// Moves time on to the end of the task that finishes first.
fn advance(cores: f64, trainers: &mut [Trainer]) {
    let running = || {
        let lanes = trainers
            .iter()
            .enumerate()
            .flat_map(|(index, it)| it.lanes.iter().enumerate().map(move |lane| (index, lane)));
        lanes.filter_map(|(trainer, (lane, tasks))| Some((trainer, lane, tasks.front()?)))
    };
    let share_of_core = core_share(cores, running().map(|(.., task)| task.threads).sum());
    let share_of_gpu = 1.0 / trainers.iter().filter(|it| !it.lanes[DEVICE].is_empty()).count() as f64;
    let speed = |lane: usize, task: &Task| match lane {
        _ if task.threads > 0.0 => share_of_core,
        DEVICE => share_of_gpu,
        _ => 1.0,
    };
    let ends = running().map(|(trainer, lane, task)| (trainer, lane, task.left_ms / speed(lane, task)));
    let (first, lane, ms) = ends.min_by(|a, b| a.2.total_cmp(&b.2)).expect("the scheduler never deadlocks");
    for trainer in trainers.iter_mut() {
        trainer.now_ms += ms;
        for (lane, tasks) in trainer.lanes.iter_mut().enumerate() {
            if let Some(task) = tasks.front_mut() {
                task.left_ms = (task.left_ms - ms * speed(lane, task)).max(0.0);
            }
        }
    }
    if let Some(task) = trainers[first].lanes[lane].pop_front() {
        trainers[first].note(task.outcome);
    }
}

const TRAINER: usize = 0;
const DEVICE: usize = 1;
const FIRST_WORKER: usize = 2;

#[derive(Clone, Copy)]
struct Task {
    left_ms: f64,
    threads: f64,
    outcome: Outcome,
}

#[derive(Clone, Copy)]
enum Outcome {
    Nothing,
    LoadBegins(usize),
    Loaded(usize),
    Submitted(usize),
    DeviceBegins(usize),
    Trained(usize),
}

/// One training loop, with its workers and its queue on the device.
struct Trainer<'a> {
    scenario: &'a Scenario,
    cost: &'a dyn Fn(usize, usize) -> Cost,
    now_ms: f64,
    lanes: Vec<VecDeque<Task>>,
    scheduler: Scheduler,
    /// When each undelivered batch's load began and ended.
    loads: HashMap<usize, (f64, f64)>,
    /// Since when the trainer has been waiting for a batch.
    asked_ms: Option<f64>,
    /// Before the next step.
    has_had_interlude: bool,
    steps: Vec<Moments>,
    finished_steps: usize,
}

impl Trainer<'_> {
    /// The training loop's part: ask for a batch, and submit a step once it is there.
    fn run_loop(&mut self) {
        let (scenario, step) = (self.scenario, self.steps.len());
        let (interludes, number) = (scenario.interludes, scenario.first_step + step as u64);
        let must_wait =
            step - self.finished_steps > interludes.in_flight_before(number, scenario.steps_in_flight);
        if step == scenario.steps || must_wait || !self.lanes[TRAINER].is_empty() {
            return;
        }
        let (host_work_ms, pause_ms) = (interludes.host_work_before(number), interludes.pause_before(number));
        if host_work_ms + pause_ms > 0.0 && !std::mem::replace(&mut self.has_had_interlude, true) {
            return self.queue(TRAINER, host_work_ms + pause_ms, 0.0, Outcome::Nothing);
        }
        let (epoch, index) =
            (self.epoch_of(step), (scenario.first_batch + step) % scenario.batches_per_epoch);
        let just_asked = self.asked_ms.is_none();
        let asked_ms = *self.asked_ms.get_or_insert(self.now_ms);
        let (batch, worker) = if scenario.policy.workers == 0 {
            if just_asked {
                return self.queue_load(TRAINER, index);
            }
            (index, None)
        } else {
            if just_asked && (index == 0 || step == 0) {
                self.begin_epoch(epoch, index);
            }
            let Some(turn) = self.scheduler.deliver() else { return };
            self.hand_out();
            (turn.batch, Some(turn.worker))
        };
        let (load_begin_ms, load_end_ms) = self.loads.remove(&batch).unwrap_or_default();
        let loaded = Moments { batch, worker, load_begin_ms, load_end_ms, ..Moments::default() };
        self.steps.push(Moments { host_work_ms, pause_ms, asked_ms, delivered_ms: self.now_ms, ..loaded });
        (self.asked_ms, self.has_had_interlude) = (None, false);
        self.queue(TRAINER, scenario.host_ms, 1.0, Outcome::Submitted(step));
    }

    fn epoch_of(&self, step: usize) -> usize {
        (self.scenario.first_batch + step) / self.scenario.batches_per_epoch
    }

    fn begin_epoch(&mut self, epoch: usize, first_batch: usize) {
        if epoch == 0 || !self.scenario.persistent_workers {
            for lane in FIRST_WORKER..self.lanes.len() {
                self.queue(lane, self.scenario.worker_start_ms, 0.0, Outcome::Nothing);
            }
        }
        let Scenario { policy, batches_per_epoch, steps, .. } = *self.scenario;
        let within_reach = steps + policy.workers * policy.prefetch_factor;
        self.scheduler = Scheduler::new(policy, (first_batch..batches_per_epoch).take(within_reach));
        self.hand_out();
    }

    fn hand_out(&mut self) {
        while let Some(Assignment { batch, worker }) = self.scheduler.hand_out() {
            self.queue_load(FIRST_WORKER + worker, batch);
        }
    }

    fn queue_load(&mut self, lane: usize, batch: usize) {
        // Batches are handed out only while the next step is of their epoch.
        let cost = (self.cost)(self.epoch_of(self.steps.len()), batch);
        self.queue(lane, 0.0, 0.0, Outcome::LoadBegins(batch));
        self.queue(lane, cost.wait_ms, 0.0, Outcome::Nothing);
        self.queue(lane, cost.work_ms, 1.0, Outcome::Loaded(batch));
    }

    fn queue(&mut self, lane: usize, left_ms: f64, threads: f64, outcome: Outcome) {
        self.lanes[lane].push_back(Task { left_ms, threads, outcome });
    }

    fn note(&mut self, outcome: Outcome) {
        match outcome {
            Outcome::Nothing => {}
            Outcome::LoadBegins(batch) => self.loads.entry(batch).or_default().0 = self.now_ms,
            Outcome::Loaded(batch) => {
                self.loads.entry(batch).or_default().1 = self.now_ms;
                if self.scenario.policy.workers > 0 {
                    self.scheduler.loaded(batch);
                }
            }
            Outcome::Submitted(step) => {
                self.steps[step].submitted_ms = self.now_ms;
                let device_ms = (self.cost)(self.epoch_of(step), self.steps[step].batch).device_ms;
                self.queue(DEVICE, 0.0, 0.0, Outcome::DeviceBegins(step));
                self.queue(DEVICE, device_ms, self.scenario.device_threads, Outcome::Trained(step));
            }
            Outcome::DeviceBegins(step) => self.steps[step].device_begin_ms = self.now_ms,
            Outcome::Trained(step) => {
                self.steps[step].device_end_ms = self.now_ms;
                self.finished_steps += 1;
            }
        }
    }
}

/// The share of a core that each of `threads` runnable threads gets.
pub fn core_share(cores: f64, threads: f64) -> f64 {
    if threads > cores { cores / threads } else { 1.0 }
}
