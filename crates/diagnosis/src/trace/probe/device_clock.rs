//! How far the GPU was behind the host, and when it had run dry, as the probe's device events tell.
//!
//! An event completes when the GPU has done all that was launched before it. Nothing is launched while the loop
//! waits for a batch, so the time between the events on either side of that wait is exactly what the GPU lost.

use serde::Deserialize;

use crate::analysis::Interval;

/// Two events with nothing between them are no further apart than this, unless the GPU stood still.
const ADJACENT_MS: f64 = 0.1;
/// A GPU that is never further behind than this may not be in use at all.
const BEHIND_MS: f64 = 1.0;

/// The host's time, the GPU's time since the event before, and what the loop was at.
#[derive(Clone, Copy, Deserialize)]
pub struct DeviceEvent(f64, f64, At);

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum At {
    Asked,
    Given,
    Called,
    Updated,
}

pub struct DeviceClock {
    /// For each event, from when it was recorded until the GPU got to it.
    lags: Vec<Interval>,
    /// In order, and apart. In these the GPU had nothing to do, unless the loop was running its model.
    dry: Vec<Interval>,
}

impl DeviceClock {
    /// Only differences are used, and the lag is put right whenever the GPU runs dry, so the clocks may drift.
    pub fn of(events: &[DeviceEvent], is_in_use: bool) -> Option<Self> {
        let (mut lags, mut dry, mut lag_ms) = (Vec::new(), Vec::new(), 0.0);
        for (&DeviceEvent(from, _, before), &DeviceEvent(to, seconds, now)) in
            events.iter().zip(events.get(1..)?)
        {
            let (host, device_ms) = (Interval { start: 1e3 * from, end: 1e3 * to }, 1e3 * seconds.max(0.0));
            if host.ms() < 0.0 {
                return None;
            }
            let is_a_wait = before == At::Asked && now == At::Given;
            let start = if is_a_wait { host.end - device_ms } else { host.start + lag_ms };
            let has_run_dry = is_a_wait && device_ms > ADJACENT_MS;
            lag_ms = if has_run_dry { 0.0 } else { (lag_ms + device_ms - host.ms()).max(0.0) };
            // What is still queued at the end of a step was launched ahead of the host code that ends it.
            let start = if now == At::Asked { start + lag_ms } else { start };
            if start < host.end {
                dry.push(Interval { start: start.max(host.start), end: host.end });
            }
            lags.push(Interval { start: host.end, end: host.end + lag_ms });
        }
        let was_behind = lags.iter().filter(|lag| lag.ms() > BEHIND_MS).count() > lags.len() / 20;
        (!lags.is_empty() && (is_in_use || was_behind)).then_some(Self { lags, dry })
    }

    /// For a watched job, whose historian has worked these out.
    pub fn of_dry_times(dry: Vec<Interval>) -> Self {
        Self { lags: Vec::new(), dry }
    }

    pub fn known_until_ms(&self) -> f64 {
        self.lags[self.lags.len() - 1].start + ADJACENT_MS
    }

    /// The work that the GPU still had at this moment. An event is recorded a little after what it marks.
    pub fn lag_ms(&self, at_ms: f64) -> f64 {
        let next = self.lags.partition_point(|lag| lag.start <= at_ms);
        let has_just_come = self.lags.get(next).filter(|lag| lag.start - at_ms < BEHIND_MS);
        let nearest = has_just_come.or(self.lags[..next].last());
        nearest.map_or(0.0, |lag| (lag.end - at_ms.max(lag.start)).max(0.0))
    }

    pub fn dry_ms(&self, during: Interval) -> f64 {
        let first = self.dry.partition_point(|dry| dry.end < during.start);
        let within = self.dry[first..].iter().take_while(|dry| dry.start < during.end);
        within.fold(0.0, |sum, dry| sum + dry.overlap_ms(during))
    }

    pub fn is_dry_at(&self, ms: f64) -> bool {
        self.dry.get(self.dry.partition_point(|dry| dry.end < ms)).is_some_and(|dry| dry.contains(ms))
    }
}
