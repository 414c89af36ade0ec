//! One loader's batches, each with the loop's wait for it and its time on it.

use std::collections::BTreeMap;

use super::events::{Happening, Kind, Loading, Spent};
use crate::analysis::Interval;

/// So few batches of another loader within a step are read beside the training loader. More are a validation.
pub const MOST_BESIDE: usize = 2;

pub struct Batch<'a> {
    pub epoch: u32,
    pub index: usize,
    pub next: &'a Happening,
    pub load: &'a Loading,
    /// For an epoch's first batch, when `iter` was called.
    pub asked_ms: f64,
    pub given_ms: f64,
    pub epoch_began_ms: f64,
    /// Waiting that was elsewhere in time: for the end of the epoch before, or for a loader that is read beside.
    pub other_waits: Vec<Interval>,
    /// Until the loop asked again, and what it spent in that time, where it is one stretch on one thread.
    pub loop_ms: f64,
    pub loop_end_ms: f64,
    pub spent: Option<Spent>,
}

/// The loader whose batches the most optimizer steps follow. With no optimizer, the one that gave the most.
pub fn training_loader(events: &[Happening], is_candidate: impl Fn(usize) -> bool) -> Option<usize> {
    #[derive(Default, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Score {
        optimizer_steps: usize,
        batches: usize,
    }
    let (mut scores, mut latest) = (BTreeMap::<usize, Score>::new(), None);
    for event in events {
        if let Some(loader) = event.loader.filter(|&loader| event.load.is_some() && is_candidate(loader)) {
            latest = Some(loader);
            scores.entry(loader).or_default().batches += 1;
        } else if let (Kind::Optimizer, Some(loader)) = (event.kind, latest) {
            scores.entry(loader).or_default().optimizer_steps += 1;
        }
    }
    log::info!("The loaders that could be the training loader, by their numbers: {scores:?}");
    let (best, _) = scores.into_iter().max_by(|a, b| a.1.cmp(&b.1))?;
    feeds_the_updates(events, best).then_some(best)
}

/// A loop's only loader may be its validation's. Then few updates follow a batch, and few batches lead to one.
fn feeds_the_updates(events: &[Happening], loader: usize) -> bool {
    const OF_THE_UPDATES: f64 = 0.1;
    const OF_THE_BATCHES: f64 = 0.2;
    let events = Vec::from_iter(events.iter().filter(|it| it.is_update() || it.loader == Some(loader)));
    let count = |applies: fn(&Happening) -> bool| events.iter().filter(|it| applies(it)).count() as f64;
    let before_updates = events.windows(2).filter(|pair| !pair[0].is_update() && pair[1].is_update());
    let batches_before_updates = before_updates.clone().filter(|pair| pair[0].load.is_some());
    before_updates.count() as f64 >= OF_THE_UPDATES * count(Happening::is_update)
        || batches_before_updates.count() as f64 >= OF_THE_BATCHES * count(|it| it.load.is_some())
}

/// `events` are in the order of their ends.
pub fn batches_of(events: &[Happening], loader: usize) -> Vec<Batch<'_>> {
    let mut passes = BTreeMap::<_, Vec<usize>>::new();
    for (position, event) in events.iter().enumerate().filter(|(_, event)| event.loader == Some(loader)) {
        passes.entry(event.pass).or_default().push(position);
    }
    let is_update = Happening::is_update;
    let trains = |pass: &[usize]| {
        let after = events[pass[pass.len() - 1] + 1..].iter().take_while(|event| is_update(event));
        events[pass[0]..pass[pass.len() - 1]].iter().chain(after).any(is_update)
    };
    let any_trains = passes.values().any(|pass| trains(pass));
    let (mut batches, mut closing) = (Vec::new(), None);
    for (epoch, pass) in (0..).zip(passes.values().filter(|pass| trains(pass) || !any_trains)) {
        let epoch_began_ms = events[pass[0]].time().start;
        let given = pass
            .iter()
            .enumerate()
            .filter_map(|(place, &position)| Some((place, position, events[position].load.as_ref()?)));
        for (index, (place, position, load)) in given.enumerate() {
            let next = &events[position];
            let Interval { start: asked_ms, end: given_ms } = next.time();
            let mut batch = Batch {
                epoch,
                index,
                next,
                load,
                asked_ms,
                given_ms,
                epoch_began_ms,
                other_waits: Vec::new(),
                loop_ms: 0.0,
                loop_end_ms: given_ms,
                spent: None,
            };
            if index == 0 {
                if events[pass[0]].kind == Kind::Iter {
                    batch.asked_ms -= events[pass[0]].time().ms();
                }
                batch.other_waits.extend(closing.take());
            }
            let following = pass.get(place + 1).copied();
            if let Some(following) = following {
                batch.time_loop(&events[position + 1..following], &events[following]);
            }
            // Accelerate asks one batch ahead, so it trains on its last after the loader has ended.
            let last = following.map_or(Some(position), |it| events[it].load.is_none().then_some(it));
            if let Some(last) = last {
                let update = events[last + 1..].iter().take_while(|event| is_update(event)).last();
                if let Some(update) = update {
                    batch.loop_ms += update.time().end - events[last].time().end;
                    batch.loop_end_ms = update.time().end;
                }
                closing = (last != position).then(|| events[last].time());
                if following.is_none() && update.is_none() {
                    continue;
                }
            }
            batches.push(batch);
        }
    }
    batches
}

impl Batch<'_> {
    fn time_loop(&mut self, between: &[Happening], following: &Happening) {
        let others = Vec::from_iter(between.iter().filter(|it| {
            it.kind != Kind::Optimizer && it.thread.is_none_or(|thread| Some(thread) == self.next.thread)
        }));
        self.loop_end_ms = following.time().start;
        self.loop_ms = self.loop_end_ms - self.given_ms;
        match others[..] {
            [] => self.spent = self.next.to.zip(following.from).map(|(from, to)| from.until(to)),
            [first, .., last] if others.len() > MOST_BESIDE => {
                self.loop_ms -= last.time().end - first.time().start;
                self.loop_end_ms = first.time().start;
            }
            _ => {
                self.loop_ms -= others.iter().map(|other| other.time().ms()).sum::<f64>();
                self.other_waits.extend(others.iter().map(|other| other.time()));
            }
        }
        self.loop_ms = self.loop_ms.max(0.0);
    }

    pub fn other_wait_ms(&self) -> f64 {
        self.other_waits.iter().fold(0.0, |sum, wait| sum + wait.ms())
    }

    pub fn wait_ms(&self) -> f64 {
        self.given_ms - self.asked_ms + self.other_wait_ms()
    }
}

/// Where a background thread reads the loader, its waits are not the loop's. The loop could begin on a batch once
/// that was there and the step before was over, and was done with it by the optimizer's step.
pub fn as_the_loop_got_them<'a>(batches: Vec<Batch<'a>>, updates_ms: &[f64]) -> Vec<Batch<'a>> {
    let each = ((batches.len() as f64 / updates_ms.len() as f64).round() as usize).max(1);
    let mut free_ms = batches.first().map_or(0.0, |first| first.asked_ms);
    let retime = |(number, batch): (usize, Batch<'a>)| {
        let (asked_ms, given_ms) = (free_ms, free_ms.max(batch.given_ms));
        let loop_ms = (updates_ms.get(number / each)? - given_ms).max(0.0) / (each - number % each) as f64;
        free_ms = given_ms + loop_ms;
        let (loop_end_ms, other_waits) = (free_ms, Vec::new());
        Some(Batch { asked_ms, given_ms, loop_ms, loop_end_ms, other_waits, spent: None, ..batch })
    };
    batches.into_iter().enumerate().map_while(retime).collect()
}
