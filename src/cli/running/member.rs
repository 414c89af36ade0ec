//! One Python of a job that is attached to, and the pieces that it would have left if it had been watched.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::ops::Range;
use std::path::PathBuf;

use serde_json::{Value, json};
use sysinfo::{Pid, Process};

use super::procfs::{Maps, ThreadSeconds, thread_seconds};
use super::spied::{Cores, Refusal, Spied};
use crate::diagnosis::ratio;
use crate::platform;

pub struct Member {
    pub spied: Spied,
    pid: u32,
    folder: PathBuf,
    /// Those of its environment that are numbers.
    variables: BTreeMap<String, usize>,
    maps: Maps,
    /// These two are totals at the last reading.
    cpu_ms: u64,
    thread_seconds: BTreeMap<u64, ThreadSeconds>,
    /// Those with no Python that have computed, as a pool's do.
    native_threads: BTreeSet<u64>,
    batch_bytes: Option<u64>,
}

pub struct Usage {
    cpu_seconds: f64,
    /// The part of that in threads with no Python.
    native_seconds: f64,
    main_thread: ThreadSeconds,
    memory_bytes: u64,
}

impl Member {
    pub fn of(process: &Process, now_s: f64) -> Result<Self, Refusal> {
        let number_in = |entry: &OsString| {
            let (name, value) = entry.to_str()?.split_once('=')?;
            Some((name.to_owned(), value.parse().ok()?))
        };
        let pid = process.pid().as_u32();
        Ok(Self {
            spied: Spied::new(pid, process.parent().map(Pid::as_u32), now_s)?,
            pid,
            folder: process.cwd().map(PathBuf::from).unwrap_or_default(),
            variables: process.environ().iter().filter_map(number_in).collect(),
            maps: Maps::of(pid),
            cpu_ms: process.accumulated_cpu_time(),
            thread_seconds: thread_seconds(pid),
            native_threads: BTreeSet::new(),
            batch_bytes: None,
        })
    }

    /// Its workers are among `relatives`.
    pub fn usage_since_last_time(&mut self, process: &Process, relatives: &[u32]) -> Usage {
        let before_ms = std::mem::replace(&mut self.cpu_ms, process.accumulated_cpu_time());
        let cpu_seconds = self.cpu_ms.saturating_sub(before_ms) as f64 / 1e3;
        let mut usage = Usage {
            cpu_seconds,
            native_seconds: 0.0,
            main_thread: ThreadSeconds::default(),
            memory_bytes: process.memory(),
        };
        if self.spied.is_a_worker {
            return usage;
        }
        let before = std::mem::replace(&mut self.thread_seconds, thread_seconds(self.pid));
        for (thread, seconds) in &self.thread_seconds {
            let earlier = before.get(thread).copied().unwrap_or_default();
            let more = seconds.on_core - earlier.on_core;
            if *thread == u64::from(self.pid) {
                usage.main_thread = ThreadSeconds { on_core: more, queued: seconds.queued - earlier.queued };
            } else if more > 0.0 && !self.spied.python_threads.contains(thread) {
                usage.native_seconds += more;
                self.native_threads.insert(*thread);
            }
        }
        self.maps = Maps::of(self.pid);
        let others = relatives.iter().filter(|&&it| it != self.pid);
        self.batch_bytes =
            self.batch_bytes.max(others.filter_map(|&it| self.maps.largest_tensor_from(it)).max());
        usage
    }

    /// As `watching/reporter.py` writes it. `thread` is the one that trains, if any.
    pub fn piece(&self, during_s: Range<f64>, thread: Option<u64>, usage: Option<&Usage>) -> Value {
        let seconds = during_s.end - during_s.start;
        let ThreadSeconds { on_core, queued } = usage.map(|it| it.main_thread).unwrap_or_default();
        let cores = Cores {
            native: usage.map_or(0.0, |it| it.native_seconds / seconds),
            of_a_ready_thread: 1.0 - ratio(queued, on_core + queued),
        };
        let pools =
            if self.maps.has_openmp() { json!({"OpenMP": self.native_threads.len() + 1}) } else { json!({}) };
        let mut piece = json!({
            "name": self.pid,
            "pid": self.pid,
            "parent": self.spied.parent,
            "is_last": false,
            "counts": {"seconds": seconds, "queued": queued, "cpu_seconds": usage.map_or(0.0, |it| it.cpu_seconds)},
            "memory_bytes": usage.map(|it| it.memory_bytes),
            "facts": {"cpus": [], "pools": pools},
            "cells": {},
        });
        let mut sampled = self.spied.piece(during_s, thread, &self.folder, cores);
        for name in ["samples", "stacks", "frames"] {
            piece[name] = sampled[name].take();
        }
        piece
    }

    /// It is the loop at `index` of so many that were found.
    pub fn as_a_loop(&self, index: usize, loops: usize) -> Value {
        let told = |name: &str| self.variables.get(name).copied();
        // Ranks that one Python has forked all have its variables.
        let rank = if told("LOCAL_RANK").is_some() || loops == 1 { told("RANK") } else { None };
        let facts = json!({
            "rank": rank.unwrap_or(index),
            "world_size": told("WORLD_SIZE").unwrap_or(loops),
            "local_ranks": told("LOCAL_WORLD_SIZE").unwrap_or(loops),
            "cores": platform::cores(),
            "has_gpu": self.maps.has_gpu(),
            "seen_batch_bytes": self.batch_bytes,
        });
        json!({"usual_step": 0, "device_events": [], "validation_pids": [], "facts": facts})
    }
}
