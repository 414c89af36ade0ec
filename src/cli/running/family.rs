//! A running process and all Pythons below it, sampled from outside.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::member::{Member, Usage};
use super::spied::Refusal;
use crate::error::{Error, Result};
use crate::platform;

/// Samples come this often, unless reading them would take more than these shares: of all cores, and of one.
const PERIOD_S: f64 = 0.005;
const MOST_OF_THE_MACHINE: f64 = 0.04;
const MOST_OF_A_CORE: f64 = 0.5;
/// Multiples of this are spread evenly, so samples keep time with no loop.
const GOLDEN_RATIO: f64 = 0.618_033_988_7;

pub struct Family {
    root: u32,
    system: System,
    pub began: Instant,
    members: BTreeMap<u32, Member>,
    /// With those that are no Python.
    tried: BTreeSet<u32>,
    seconds: Vec<Second>,
    samples: usize,
}

struct Second {
    until_s: f64,
    gpus: Option<Value>,
    /// Of each member that is alive.
    usage: BTreeMap<u32, Usage>,
}

impl Family {
    pub fn of(root: u32) -> Result<Self> {
        let mut family = Self {
            root,
            system: System::new().map_err(|cause| {
                Error::file(t!(attach_cannot_read, pid = root.to_string(), cause = cause.to_string()))
            })?,
            began: Instant::now(),
            members: BTreeMap::new(),
            tried: BTreeSet::new(),
            seconds: Vec::new(),
            samples: 0,
        };
        let (refusals, pid) = (family.look_for_members(), root.to_string());
        let Some(process) = family.process(root) else { return Err(Error::file(t!(attach_no_process, pid))) };
        if process.status() == ProcessStatus::Stop {
            return Err(Error::file(t!(attach_is_stopped, pid)));
        }
        if !family.members.is_empty() {
            return Ok(family);
        }
        let name = process.name().to_string_lossy();
        let system = std::env::consts::OS;
        Err(Error::file(match refusals.into_iter().find(|it| !matches!(it, Refusal::NoPython)) {
            Some(Refusal::NoPermission) => {
                let program = std::env::current_exe().unwrap_or_else(|_| "loaderlab".into());
                t!(attach_no_permission, pid, system, program = program.display())
            }
            Some(Refusal::Other(cause)) if name.contains("python") => t!(attach_cannot_read, pid, cause),
            _ => t!(attach_no_python, pid, name),
        }))
    }

    pub fn now_s(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    fn process(&self, pid: u32) -> Option<&Process> {
        self.system.process(Pid::from_u32(pid)).filter(|it| it.status() != ProcessStatus::Zombie)
    }

    pub fn is_alive(&self) -> bool {
        self.process(self.root).is_some()
    }

    /// Workers come and go with the epochs. Gives why the new ones that could not be read were refused.
    fn look_for_members(&mut self) -> Vec<Refusal> {
        let cheaply = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
        self.system.refresh_processes_specifics(ProcessesToUpdate::All, true, cheaply);
        let (mut to_visit, mut refusals) = (vec![self.root], Vec::new());
        while let Some(pid) = to_visit.pop() {
            let children =
                self.system.processes().values().filter(|it| it.parent() == Some(Pid::from_u32(pid)));
            to_visit.extend(children.map(|it| it.pid().as_u32()).filter(|&it| it != std::process::id()));
            if self.process(pid).is_some() && self.tried.insert(pid) {
                refusals.extend(self.take_in(pid).err());
            }
        }
        refusals
    }

    fn take_in(&mut self, pid: u32) -> Result<(), Refusal> {
        let wholly =
            ProcessRefreshKind::nothing().with_cwd(UpdateKind::Always).with_environ(UpdateKind::Always);
        let only = [Pid::from_u32(pid)];
        self.system.refresh_processes_specifics(
            ProcessesToUpdate::Some(&only),
            false,
            wholly.without_tasks(),
        );
        let Some(process) = self.process(pid) else { return Ok(()) };
        let member = Member::of(process, self.seconds.last().map_or(0.0, |it| it.until_s))?;
        self.members.insert(pid, member);
        Ok(())
    }

    pub fn sample_until(&mut self, until_s: f64) {
        let alive = Vec::from_iter(self.members.keys().copied().filter(|&pid| self.process(pid).is_some()));
        let most_busy = MOST_OF_A_CORE.min(MOST_OF_THE_MACHINE * platform::cores() as f64);
        while self.now_s() < until_s {
            let (began_s, cpu_ms) = (self.now_s(), platform::thread_cpu_ms());
            // Workers do alike, so they take turns.
            let (workers, others): (Vec<u32>, Vec<u32>) =
                alive.iter().partition(|pid| self.members[pid].spied.is_a_worker);
            for pid in others.iter().chain(workers.get(self.samples % workers.len().max(1))) {
                if let Some(member) = self.members.get_mut(pid) {
                    member.spied.sample(self.began.elapsed().as_secs_f64());
                }
            }
            self.samples += 1;
            let on_a_core_s =
                platform::thread_cpu_ms().zip(cpu_ms).map(|(after, before)| (after - before) / 1e3);
            let period_s = PERIOD_S.max(on_a_core_s.unwrap_or(self.now_s() - began_s) / most_busy);
            let pause_s = period_s * (0.5 + (self.samples as f64 * GOLDEN_RATIO).fract());
            thread::sleep(Duration::from_secs_f64(pause_s.min(until_s - self.now_s()).max(0.0)));
        }
    }

    pub fn end_a_second(&mut self, gpus: Option<Value>) {
        self.seconds.push(Second { until_s: self.now_s(), gpus, usage: BTreeMap::new() });
        self.look_for_members();
        let (pids, mut usage) = (Vec::from_iter(self.members.keys().copied()), BTreeMap::new());
        for (&pid, member) in &mut self.members {
            if let Some(process) = self.system.process(Pid::from_u32(pid)) {
                usage.insert(pid, member.usage_since_last_time(process, &pids));
            }
        }
        self.seconds.last_mut().expect("one was pushed").usage = usage;
    }

    /// By pid, each with the thread that trains.
    fn loops(&self) -> Result<BTreeMap<u32, u64>> {
        let mut loops = BTreeMap::new();
        for (&pid, member) in &self.members {
            loops.extend(member.spied.loop_thread().map(|thread| (pid, thread)));
        }
        match self.members.get(&self.root).map(|it| &it.spied) {
            _ if !loops.is_empty() => Ok(loops),
            Some(root) if root.is_a_worker => {
                let parent = root.parent.unwrap_or_default().to_string();
                Err(Error::file(t!(attach_is_a_worker, pid = self.root.to_string(), parent)))
            }
            _ => Err(Error::file(t!(attach_no_loop, pid = self.root.to_string()))),
        }
    }

    /// In the order in which the historian is to take them: each second's helpers, and then its loops.
    pub fn pieces(&self) -> Result<Vec<Value>> {
        let (loops, mut pieces, mut from_s) = (self.loops()?, Vec::new(), 0.0);
        let mut members = Vec::from_iter(&self.members);
        members.sort_by_key(|(pid, _)| loops.contains_key(pid));
        for Second { until_s, gpus, usage } in &self.seconds {
            for &(pid, member) in &members {
                let mut piece = member.piece(from_s..*until_s, loops.get(pid).copied(), usage.get(pid));
                piece["gpus"] = json!(gpus);
                if let Some(index) = loops.keys().position(|it| it == pid) {
                    piece["loop"] = member.as_a_loop(index, loops.len());
                }
                if usage.contains_key(pid) || piece["samples"].as_array().is_some_and(|it| !it.is_empty()) {
                    pieces.push(piece);
                }
            }
            from_s = *until_s;
        }
        Ok(pieces)
    }
}
