//! Corrects each batch's time on a core, where its thread's own clock misleads.

use super::events::{Happening, Loading};
use crate::analysis::ratio;

/// Windows counts CPU time in these.
const TICK_MS: f64 = 15.625;

/// On a clock that ticks, one batch reads as nothing or as a whole tick, and only the sum over many is right. So each
/// batch of a loader is given the share of its time that they all computed for.
pub fn spread_ticks(events: &mut [Happening], loader: usize) {
    let mut loads: Vec<&mut Loading> =
        events.iter_mut().filter(|it| it.loader == Some(loader)).filter_map(|it| it.load.as_mut()).collect();
    let is_whole_ticks = |ms: f64| ((ms / TICK_MS).round() * TICK_MS - ms).abs() < 1e-3;
    if !loads.iter().all(|load| is_whole_ticks(load.spent().thread_ms)) {
        return;
    }
    let total = |ms: fn(&Loading) -> f64| loads.iter().map(|load| ms(load)).sum::<f64>();
    let share = ratio(total(|it| it.spent().thread_ms), total(|it| it.spent().wall_ms)).min(1.0);
    for load in &mut loads {
        load.set_thread_ms(share * load.spent().wall_ms);
    }
}

/// A thread that waits while others compute for it, as a tokenizer's do, still takes a core's time.
pub fn count_helpers(events: &mut [Happening], helped_share: f64) {
    for load in events.iter_mut().filter_map(|event| event.load.as_mut()) {
        let spent = load.spent();
        let waiting_ms = (spent.wall_ms - spent.thread_ms - spent.queued_ms.unwrap_or(0.0)).max(0.0);
        load.set_thread_ms(spent.thread_ms + helped_share * waiting_ms);
    }
}
