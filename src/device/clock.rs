//! Turns what was seen of each step into its time on the device. It has no clock of its own.
//!
//! Timestamps give exact durations on a clock with an unknown origin. A step cannot begin before it was
//! submitted nor end after it was reported done, and those two bounds align that clock with the host's.
//! Where timestamps are missing or nonsense, the bounds themselves stand in, as an estimate.

use std::borrow::Cow;

use crate::platform;

/// Browsers round the host's clock to as much as a millisecond, and the device's to 0.07.
const SLACK_MS: f64 = 2.5;
/// Allows for the two clocks running at slightly different rates.
const SLACK_FACTOR: f64 = 1.05;
const CHROME_TICK_MS: f64 = 0.065_536;

#[derive(Clone)]
pub struct Observation {
    /// Just before the first submit.
    pub submitted_ms: f64,
    /// When the host learned that the step had finished.
    pub done_ms: f64,
    /// The callback was not delayed, so `done_ms` is close to the truth.
    pub on_time: bool,
    /// The device's ticks at the beginning and end of each submit, if it has timestamps.
    pub stamps: Vec<[u64; 2]>,
}

/// The fields of `Finished` that have the same names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepTime {
    pub begin_ms: f64,
    pub gap_ms: Option<f64>,
    pub span_ms: f64,
    pub busy_ms: f64,
    pub estimated: bool,
}

pub struct StepClock {
    tick_ms: f64,
    previous: Option<Previous>,
    /// The last step whose duration was really seen.
    typical_ms: Option<f64>,
}

#[derive(Clone, Copy)]
struct Previous {
    submitted_ms: f64,
    end_ms: f64,
    end_ticks: Option<u64>,
}

impl StepClock {
    pub fn new(tick_ns: f32) -> Self {
        Self { tick_ms: f64::from(tick_ns) / 1e6, previous: None, typical_ms: None }
    }

    /// The next step is the first, though what was learnt about durations stays.
    pub fn restart(&mut self) {
        self.previous = None;
    }

    pub fn time_step(&mut self, seen: &Observation) -> StepTime {
        let seen = &self.coarsened(seen);
        let measured = self.measure(seen);
        let time = measured.unwrap_or_else(|| self.estimate(seen));
        if seen.on_time || measured.is_some() {
            self.typical_ms = Some(time.span_ms);
        }
        self.previous = Some(Previous {
            submitted_ms: seen.submitted_ms,
            end_ms: time.begin_ms + time.span_ms,
            end_ticks: measured.and(seen.stamps.last()).map(|[_, end]| *end),
        });
        time
    }

    /// As Chrome would give the timestamps, where a test asks for that.
    fn coarsened<'a>(&self, seen: &'a Observation) -> Cow<'a, Observation> {
        if !platform::clocks_are_coarsened() {
            return Cow::Borrowed(seen);
        }
        let ticks = (CHROME_TICK_MS / self.tick_ms).max(1.0) as u64;
        let stamps = seen.stamps.iter().map(|pair| pair.map(|stamp| stamp - stamp % ticks)).collect();
        Cow::Owned(Observation { stamps, ..*seen })
    }

    /// How long each submit took, if the timestamps make sense.
    pub fn durations_ms(&self, seen: &Observation) -> Option<Vec<f64>> {
        self.measure(seen)?;
        Some(seen.stamps.iter().map(|[begin, end]| (end - begin) as f64 * self.tick_ms).collect())
    }

    fn measure(&self, seen: &Observation) -> Option<StepTime> {
        let ms = |ticks: u64| ticks as f64 * self.tick_ms;
        let fits =
            |device_ms: f64, since_ms: f64| device_ms <= (seen.done_ms - since_ms) * SLACK_FACTOR + SLACK_MS;
        let previous_ticks = self.previous.and_then(|previous| previous.end_ticks);

        // A GPU may start a pass before the one ahead has quite ended. That time is counted once.
        let first = seen.stamps.first()?[0].max(previous_ticks.unwrap_or(0));
        let (mut reached, mut busy) = (first, 0);
        for &[begin, end] in &seen.stamps {
            if begin == 0 || end < begin {
                return None;
            }
            busy += end.checked_sub(begin.max(reached))?;
            reached = end;
        }
        let span_ms = ms(reached - first);
        // A step can be shorter than a tick, but timestamps that never move are of no use.
        if span_ms == 0.0 && self.typical_ms.is_none_or(|typical_ms| typical_ms > 2.0 * CHROME_TICK_MS) {
            return None;
        }
        if !fits(span_ms, seen.submitted_ms) {
            return None;
        }

        let carried_on =
            self.previous.zip(previous_ticks).map(|(previous, ticks)| (previous, ms(first - ticks)));
        if carried_on.is_some_and(|(previous, gap_ms)| !fits(gap_ms + span_ms, previous.submitted_ms)) {
            return None;
        }
        // Carry on from the last step, moving only as far as this one's bounds demand. That follows drift.
        let expected_ms = match carried_on {
            Some((previous, gap_ms)) => previous.end_ms + gap_ms,
            None => self.earliest_begin_ms(seen),
        };
        let begin_ms = expected_ms.min(seen.done_ms - span_ms).max(seen.submitted_ms);
        let gap_ms = carried_on.map(|(_, gap_ms)| gap_ms).or(self.gap_ms(begin_ms));
        Some(StepTime { begin_ms, gap_ms, span_ms, busy_ms: ms(busy), estimated: false })
    }

    fn estimate(&self, seen: &Observation) -> StepTime {
        let begin_ms = self.earliest_begin_ms(seen);
        let longest_ms = (seen.done_ms - begin_ms).max(0.0);
        // A callback that came late, as it does while the trainer loads a batch itself, would pass for GPU time.
        let span_ms = self.typical_ms.filter(|_| !seen.on_time).map_or(longest_ms, |ms| ms.min(longest_ms));
        StepTime { begin_ms, gap_ms: self.gap_ms(begin_ms), span_ms, busy_ms: span_ms, estimated: true }
    }

    fn earliest_begin_ms(&self, seen: &Observation) -> f64 {
        self.previous.map_or(seen.submitted_ms, |previous| previous.end_ms.max(seen.submitted_ms))
    }

    fn gap_ms(&self, begin_ms: f64) -> Option<f64> {
        self.previous.map(|previous| (begin_ms - previous.end_ms).max(0.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ticks are microseconds from an origin far from the host's.
    fn seen(submitted_ms: f64, done_ms: f64, stamps_ms: &[[u64; 2]]) -> Observation {
        let stamps = stamps_ms.iter().map(|pair| pair.map(|ms| (1 << 60) + ms * 1000)).collect();
        Observation { submitted_ms, done_ms, on_time: true, stamps }
    }

    fn after_one_step() -> StepClock {
        let mut clock = StepClock::new(1000.0);
        let first = clock.time_step(&seen(100.0, 125.0, &[[500, 520]]));
        assert_eq!((first.begin_ms, first.gap_ms, first.busy_ms), (100.0, None, 20.0));
        clock
    }

    #[test]
    fn timestamps_give_the_gap_and_leave_the_time_between_submits_out_of_busy() {
        let time = after_one_step().time_step(&seen(101.0, 190.0, &[[527, 531], [535, 545]]));
        let expected =
            StepTime { begin_ms: 127.0, gap_ms: Some(7.0), span_ms: 18.0, busy_ms: 14.0, estimated: false };
        assert_eq!(time, expected);
    }

    #[test]
    fn a_drifting_clock_stays_between_submit_and_completion() {
        assert_eq!(after_one_step().time_step(&seen(130.0, 160.0, &[[527, 547]])).begin_ms, 130.0);
        assert_eq!(after_one_step().time_step(&seen(101.0, 146.0, &[[527, 547]])).begin_ms, 126.0);
    }

    #[test]
    fn passes_that_overlap_are_counted_once() {
        let time = after_one_step().time_step(&seen(101.0, 150.0, &[[518, 530], [528, 540]]));
        assert_eq!((time.gap_ms, time.busy_ms, time.estimated), (Some(0.0), 20.0, false));
    }

    #[test]
    fn nonsense_timestamps_give_a_labelled_estimate_and_good_ones_are_used_again() {
        let zero = Observation { stamps: vec![[0, 0]], ..seen(130.0, 150.0, &[]) };
        let others = [&[][..], &[[550, 530]], &[[500, 520]], &[[530, 530]], &[[530, 900]], &[[9000, 9010]]];
        for nonsense in others.map(|stamps| seen(130.0, 150.0, stamps)).into_iter().chain([zero]) {
            let mut clock = after_one_step();
            let expected = StepTime {
                begin_ms: 130.0,
                gap_ms: Some(10.0),
                span_ms: 20.0,
                busy_ms: 20.0,
                estimated: true,
            };
            assert_eq!(clock.time_step(&nonsense), expected, "{:?}", nonsense.stamps);
            assert!(!clock.time_step(&seen(160.0, 181.0, &[[60, 80]])).estimated);
        }
    }

    #[test]
    fn a_completion_reported_late_does_not_count_as_busy_time() {
        let mut clock = after_one_step();
        assert_eq!(clock.time_step(&Observation { on_time: false, ..seen(130.0, 230.0, &[]) }).busy_ms, 20.0);
        assert_eq!(clock.time_step(&seen(230.0, 255.0, &[])).gap_ms, Some(80.0));
    }
}
