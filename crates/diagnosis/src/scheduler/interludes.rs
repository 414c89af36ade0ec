//! What a loop does between two steps, besides asking for a batch.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Interludes {
    /// Its own code, which runs beside whatever steps are still on the device.
    pub host_work_ms: f64,
    /// After every nth step it drains the device and stands still. 0 is never.
    pub pause_every: usize,
    pub pause_ms: f64,
}

impl Interludes {
    /// Steps count from 0, and nothing comes before the first.
    pub fn host_work_before(self, step: u64) -> f64 {
        if step > 0 { self.host_work_ms } else { 0.0 }
    }

    pub fn pause_before(self, step: u64) -> f64 {
        if step > 0 && step.is_multiple_of(self.pause_every as u64) { self.pause_ms } else { 0.0 }
    }

    /// How many steps may be on the device while the loop turns to this one.
    pub fn in_flight_before(self, step: u64, steps_in_flight: usize) -> usize {
        if self.pause_before(step) > 0.0 { 0 } else { steps_in_flight - 1 }
    }

    pub fn has_pauses(self) -> bool {
        self.pause_every > 0 && self.pause_ms > 0.0
    }
}
