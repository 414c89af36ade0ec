//! A step's lane in few enough stretches to draw. Short ones are pooled, so sums stay exact and moments nearly so.

use std::collections::BTreeMap;

use crate::analysis::Interval;
use crate::trace::run::{Activity, Stretch};

const POOLS: f64 = 32.0;

pub struct Lane<'a> {
    out: &'a mut Vec<Stretch>,
    step: u64,
    pool: BTreeMap<Activity, f64>,
    pooled: Interval,
    longest_pool_ms: f64,
}

impl<'a> Lane<'a> {
    pub fn new(out: &'a mut Vec<Stretch>, step: u64, whole: Interval, origin_ms: f64) -> Self {
        let (start, end) = (whole.start - origin_ms, whole.end - origin_ms);
        let pooled = Interval { start, end: start };
        Self { out, step, pool: BTreeMap::new(), pooled, longest_pool_ms: (end - start) / POOLS }
    }

    pub fn add(&mut self, activity: Activity, ms: f64) {
        if self.pooled.ms() + ms > self.longest_pool_ms {
            self.flush();
        }
        *self.pool.entry(activity).or_default() += ms;
        self.pooled.end += ms;
    }

    pub fn flush(&mut self) {
        for (activity, ms) in std::mem::take(&mut self.pool) {
            let (start, end) = (self.pooled.start, self.pooled.start + ms);
            self.pooled.start = end;
            match self.out.last_mut() {
                Some(last) if (last.step, last.activity) == (self.step, activity) => last.ms[1] = end,
                _ => self.out.push(Stretch { step: self.step, activity, ms: [start, end] }),
            }
        }
    }
}
