//! Looking moments up among sorted slices.

use crate::analysis::Interval;
use crate::trace::read::Slice;

/// The union of some intervals: disjoint, and in order.
#[derive(Default)]
pub struct Intervals(pub Vec<Interval>);

impl Intervals {
    /// They must come in the order of their starts.
    pub fn of_sorted(intervals: impl IntoIterator<Item = Interval>) -> Self {
        let mut union: Vec<Interval> = Vec::new();
        for interval in intervals {
            match union.last_mut() {
                Some(last) if interval.start <= last.end => last.end = last.end.max(interval.end),
                _ => union.push(interval),
            }
        }
        Self(union)
    }

    pub fn of(intervals: impl Iterator<Item = Interval>) -> Self {
        let mut intervals = Vec::from_iter(intervals);
        intervals.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
        Self::of_sorted(intervals)
    }

    /// Whether this moment is inside, and until when that stays so.
    pub fn at(&self, moment: f64) -> (bool, f64) {
        match self.0.get(self.0.partition_point(|it| it.end <= moment)) {
            Some(next) if next.start <= moment => (true, next.end),
            Some(next) => (false, next.start),
            None => (false, f64::INFINITY),
        }
    }

    pub fn overlap(&self, Interval { start, end }: Interval) -> f64 {
        let later = self.0[self.0.partition_point(|it| it.end <= start)..].iter();
        later.take_while(|it| it.start < end).fold(0.0, |sum, it| sum + it.end.min(end) - it.start.max(start))
    }
}

/// Slices that may lie within each other, as calls do.
pub struct Nest<'a> {
    slices: &'a [Slice],
    parents: Vec<Option<u32>>,
}

impl<'a> Nest<'a> {
    pub fn of(slices: &'a [Slice]) -> Self {
        let mut nest = Self { slices, parents: Vec::with_capacity(slices.len()) };
        for (index, slice) in slices.iter().enumerate() {
            nest.parents.push(nest.open_at(index, slice.start).map(|parent| parent as u32));
        }
        nest
    }

    /// The innermost of the first `count` that has not ended by this moment.
    fn open_at(&self, count: usize, moment: f64) -> Option<usize> {
        let parent = |&index: &usize| self.parents[index].map(|parent| parent as usize);
        std::iter::successors(count.checked_sub(1), parent).find(|&index| self.slices[index].end > moment)
    }

    /// The innermost slice at this moment, and until when that stays so.
    pub fn at(&self, moment: f64) -> (Option<&'a Slice>, f64) {
        let begun = self.slices.partition_point(|slice| slice.start <= moment);
        let innermost = self.open_at(begun, moment).map(|index| &self.slices[index]);
        let next_start = self.slices.get(begun).map_or(f64::INFINITY, |next| next.start);
        (innermost, innermost.map_or(next_start, |slice| slice.end.min(next_start)))
    }
}
