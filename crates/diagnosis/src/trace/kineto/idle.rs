//! Gives every moment in which the GPU runs nothing one cause.
//!
//! A synchronisation costs little while it lasts, as the GPU is then mostly working. Its cost comes after: the host
//! has lost its lead, so the GPU has to wait for it. That idle time is put down to the synchronisation, up to the
//! length of the lead that was lost.

use super::host::{Block, Host, Launch, PlaceId};
use super::intervals::Intervals;
use crate::analysis::Interval;
use crate::idle::Cause;

/// A gap up to this long is the host launching one small kernel after another.
const BETWEEN_LAUNCHES_MS: f64 = 0.5;
/// How long the GPU may take to start what it has been given.
const STARTING_MS: f64 = 0.05;
const MOST_LOST_LEADS: usize = 64;

pub struct Idle {
    pub time: Interval,
    pub cause: Cause,
    pub place: PlaceId,
}

/// To be asked about gaps in the order of time.
pub struct Blamer<'a> {
    host: &'a Host<'a>,
    busy: &'a Intervals,
    later_blocks: &'a [Block],
    /// The latest last, each with what is left of it.
    lost_leads: Vec<(Block, f64)>,
}

impl<'a> Blamer<'a> {
    pub fn new(host: &'a Host, busy: &'a Intervals) -> Self {
        Self { host, busy, later_blocks: &host.blocks, lost_leads: Vec::new() }
    }

    /// A lead that was lost long ago explains nothing.
    pub fn forget_before(&mut self, moment: f64) {
        self.pass_blocks(moment);
        self.lost_leads.retain(|(block, _)| block.time.end > moment);
    }

    fn pass_blocks(&mut self, moment: f64) {
        while let Some((block, later)) =
            self.later_blocks.split_first().filter(|(block, _)| block.time.end <= moment)
        {
            self.later_blocks = later;
            if self.lost_leads.len() == MOST_LOST_LEADS {
                self.lost_leads.remove(0);
            }
            let lead_ms = self.busy.overlap(block.time);
            if lead_ms > 0.0 {
                self.lost_leads.push((*block, lead_ms));
            }
        }
    }

    /// The cause at `moment`, and how far it reaches towards `end`. `gap` is all of the GPU's pause, and `next`
    /// the launch of the work that ends it.
    pub fn blame(&mut self, moment: f64, end: f64, gap: Interval, next: Option<Launch>) -> Idle {
        self.pass_blocks(moment);
        let idle = |until: f64, cause, place| Idle {
            time: Interval { start: moment, end: until.min(end) },
            cause,
            place,
        };
        let (is_loading, until) = self.host.loader.at(moment);
        if is_loading {
            let starved = idle(until, Cause::Loader, PlaceId::default());
            self.spend_leads(starved.time.ms());
            return starved;
        }
        let (is_in_collective, collective_until) = self.host.collectives.at(moment);
        let mut until = until.min(collective_until);
        if is_in_collective {
            return idle(until, Cause::OtherRanks, PlaceId { operator: 0, ..self.host.place(0, moment).0 });
        }
        match self.later_blocks.first() {
            Some(block) if block.time.start <= moment => {
                return idle(until.min(block.time.end), block.cause, block.place);
            }
            Some(block) => until = until.min(block.time.start),
            None => {}
        }
        if !self.host.was_traced() {
            return idle(until, Cause::Unexplained, PlaceId::default());
        }

        let Launch { time: Interval { start: launch_began, end: launched }, thread } =
            next.unwrap_or(Launch { time: Interval { start: gap.end, end: gap.end }, thread: 0 });
        if launched <= moment {
            return if gap.end - launched.max(gap.start) <= STARTING_MS {
                idle(until, Cause::Launching, self.host.place(thread, launch_began).0)
            } else {
                idle(until, Cause::Unexplained, PlaceId::default())
            };
        }
        until = until.min(launched);
        if let Some(&(block, left_ms)) = self.lost_leads.last() {
            let until = until.min(end);
            self.spend_leads(left_ms.min(until - moment));
            return idle(until.min(moment + left_ms), block.cause, block.place);
        }
        if gap.ms() <= BETWEEN_LAUNCHES_MS {
            return idle(until, Cause::Launching, self.host.place(thread, launch_began).0);
        }
        let (place, there_until) = self.host.place(thread, moment);
        idle(until.min(there_until), Cause::HostCode, place)
    }

    fn spend_leads(&mut self, mut ms: f64) {
        while let Some((_, lead_ms)) = self.lost_leads.pop_if(|(_, lead_ms)| *lead_ms <= ms) {
            ms -= lead_ms;
        }
        if let Some((_, lead_ms)) = self.lost_leads.last_mut() {
            *lead_ms -= ms;
        }
    }
}
