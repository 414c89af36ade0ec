//! A step's lane in few enough stretches to draw. Short ones are pooled, so sums stay exact and moments nearly so.

use std::collections::BTreeMap;

use crate::trace::run::{Activity, Stretch};

const POOLS: f64 = 32.0;

pub struct Lane<'a> {
    out: &'a mut Vec<Stretch>,
    step: u64,
    pool: BTreeMap<Activity, f64>,
    pool_ms: [f64; 2],
    longest_pool_ms: f64,
}

impl<'a> Lane<'a> {
    pub fn new(out: &'a mut Vec<Stretch>, step: u64, [start, end]: [f64; 2]) -> Self {
        Self { out, step, pool: BTreeMap::new(), pool_ms: [start; 2], longest_pool_ms: (end - start) / POOLS }
    }

    pub fn add(&mut self, activity: Activity, ms: f64) {
        if self.pool_ms[1] - self.pool_ms[0] + ms > self.longest_pool_ms {
            self.flush();
        }
        *self.pool.entry(activity).or_default() += ms;
        self.pool_ms[1] += ms;
    }

    pub fn flush(&mut self) {
        for (activity, ms) in std::mem::take(&mut self.pool) {
            let ms = [self.pool_ms[0], self.pool_ms[0] + ms];
            self.pool_ms[0] = ms[1];
            match self.out.last_mut() {
                Some(last) if (last.step, last.activity) == (self.step, activity) => last.ms[1] = ms[1],
                _ => self.out.push(Stretch { step: self.step, activity, ms }),
            }
        }
    }
}
