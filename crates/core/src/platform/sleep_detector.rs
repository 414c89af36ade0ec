//! Noticing that the machine slept, or that the program was frozen. Some systems stop the steady clock
//! meanwhile, and it then falls behind the calendar. The others let it run, and a regular beat comes late.

use std::sync::Mutex;

use super::{IN_BROWSER, calendar_ms, now_ms, repeat};

const BEAT_MS: u32 = 500;
/// In a browser the beat shares the trainer's thread, which decoding one large photo can hold up.
const LEAST_SLEEP_MS: f64 = if IN_BROWSER { 5000.0 } else { 2000.0 };

static HEARTBEAT: Mutex<Option<Heartbeat>> = Mutex::new(None);

/// A moment in the latest sleep, on the clock of [`now_ms`]. The watch begins with the first call.
pub fn slept_at_ms() -> f64 {
    with_heartbeat(|heartbeat| heartbeat.beat(now_ms(), calendar_ms()))
}

/// Does work that may keep this thread from beating for any length of time.
pub fn while_awake<T>(work: impl FnOnce() -> T) -> T {
    if !IN_BROWSER {
        return work();
    }
    slept_at_ms();
    let result = work();
    with_heartbeat(|heartbeat| heartbeat.beat_ms = now_ms());
    result
}

fn with_heartbeat<T>(act: impl FnOnce(&mut Heartbeat) -> T) -> T {
    let mut heartbeat = HEARTBEAT.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    act(heartbeat.get_or_insert_with(|| {
        repeat(BEAT_MS, || _ = slept_at_ms());
        Heartbeat::new(now_ms(), calendar_ms())
    }))
}

struct Heartbeat {
    beat_ms: f64,
    /// How far the calendar was ahead of the steady clock at that beat.
    lead_ms: f64,
    slept_at_ms: f64,
}

impl Heartbeat {
    fn new(now_ms: f64, calendar_ms: f64) -> Self {
        Self { beat_ms: now_ms, lead_ms: calendar_ms - now_ms, slept_at_ms: f64::NEG_INFINITY }
    }

    fn beat(&mut self, now_ms: f64, calendar_ms: f64) -> f64 {
        let latest = Self::new(now_ms, calendar_ms);
        let slept_at_ms = if now_ms - self.beat_ms > LEAST_SLEEP_MS {
            f64::midpoint(self.beat_ms, now_ms)
        } else if latest.lead_ms - self.lead_ms > LEAST_SLEEP_MS {
            now_ms
        } else {
            self.slept_at_ms
        };
        *self = Self { slept_at_ms, ..latest };
        slept_at_ms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleep_is_noticed_whether_or_not_the_steady_clock_runs_through_it() {
        let mut heartbeat = Heartbeat::new(0.0, 1e12);
        assert_eq!(heartbeat.beat(500.0, 1e12 + 500.0), f64::NEG_INFINITY);
        assert_eq!(heartbeat.beat(60_500.0, 1e12 + 60_500.0), 30_500.0);
        assert_eq!(heartbeat.beat(61_000.0, 1e12 + 61_000.0), 30_500.0);
        assert_eq!(heartbeat.beat(61_500.0, 1e12 + 3_600_000.0), 61_500.0);
        assert_eq!(heartbeat.beat(62_000.0, 1e12), 61_500.0, "setting the calendar back is no sleep");
    }
}
