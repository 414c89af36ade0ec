//! Runs side by side, as rows of text with the head first: the ranks of one job, or a job before and after.

use std::collections::BTreeSet;

use super::run::{JobRun, Straggler};
use super::sample::SIMULATED_DEVICE;
use crate::analysis::{DeviceKind, ratio};
use crate::idle::Cause;
use crate::summary::Summary;
use crate::text::{duration, fixed, long_duration, number, percent, sentences};

/// Ranks that differ by less of a step than this keep pace with each other.
const STRAGGLING: f64 = 0.05;
/// The same where only samples tell, which are rougher.
const STRAGGLING_BY_SAMPLES: f64 = 0.15;
/// The ranks of one job begin their traces within this many seconds, even if their clocks are a little off.
const TOGETHER_S: f64 = 120.0;

pub fn overview(runs: &[JobRun], names: &[String]) -> Vec<Vec<String>> {
    let head = vec![
        t!(column_run),
        t!(label_step_time),
        t!(label_utilization),
        t!(label_loader_wait),
        t!(label_with_ranks),
        t!(column_verdict),
    ];
    let row = |(run, name): (&JobRun, &String)| {
        let summary = &run.summary;
        let [step, wait, with_ranks] = [summary.known_step_ms(), summary.wait_ms(), summary.with_ranks_ms()]
            .map(|ms| ms.map_or_else(|| t!(word_unknown), duration));
        let verdict = run.verdict_label();
        vec![name.clone(), step, percent(summary.gpu_utilization), wait, with_ranks, verdict]
    };
    [head].into_iter().chain(runs.iter().zip(names).map(row)).collect()
}

/// Whether they are several ranks of one job, rather than several tries or several jobs.
pub fn are_ranks<'a>(runs: impl IntoIterator<Item = &'a JobRun>) -> bool {
    let runs = Vec::from_iter(runs);
    let has_its_own_rank = |(index, run): (usize, &&JobRun)| {
        run.rank.is_some()
            && runs[..index].iter().all(|other| other.rank != run.rank && other.ran_beside(run))
    };
    runs.len() > 1 && runs.iter().enumerate().all(has_its_own_rank)
}

/// Why one run is no "before" for the other, if it is not. Each comes with its name.
pub fn why_unlike((before, first): (&str, &JobRun), (after, second): (&str, &JobRun)) -> Option<String> {
    if first.summary.unknown.steps || second.summary.unknown.steps {
        Some(t!(unlike_no_steps))
    } else if first.is_the_sample() != second.is_the_sample() {
        Some(t!(unlike_sample, before, after))
    } else if !first.has_the_device_of(second) {
        Some(t!(unlike_device, before, after))
    } else if differ(first.rank, second.rank) || differ(first.ranks(), second.ranks()) {
        Some(t!(unlike_ranks, before, after))
    } else {
        None
    }
}

/// What is unknown differs from nothing.
fn differ<T: PartialEq>(first: Option<T>, second: Option<T>) -> bool {
    first.zip(second).is_some_and(|(first, second)| first != second)
}

/// `None` unless the runs are the ranks of one job.
pub(super) fn straggler(runs: &[JobRun]) -> Option<Straggler> {
    if !are_ranks(runs) {
        return None;
    }
    let mut straggler = by_own_work(runs).or_else(|| by_steps(runs))?;
    if let Some(ranks) = runs[straggler.index].world_size.filter(|&ranks| ranks as usize > runs.len()) {
        straggler.sentence =
            sentences(&[straggler.sentence, t!(straggler_of_some, shown = runs.len(), ranks)]);
    }
    Some(straggler)
}

fn by_steps(runs: &[JobRun]) -> Option<Straggler> {
    // The run with the most, and by how much it leads the one with the least.
    let last_by = |ms: fn(&Summary) -> Option<f64>| {
        let all = runs.iter().map(|run| ms(&run.summary)).collect::<Option<Vec<_>>>()?;
        let (index, most) = all.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((index, most - all.iter().copied().fold(most, f64::min)))
    };
    // Collectives make all ranks take as long, so the straggler is the one that waits least in them.
    let by_collectives = last_by(|summary| Some(-summary.with_ranks_ms()?));
    let by_loader = last_by(Summary::wait_ms);
    let by_steps = last_by(|summary| Some(summary.step_ms));
    let is_clear = |&(index, ms): &(usize, f64)| ms >= STRAGGLING * runs[index].summary.step_ms;
    let (index, sentence) = if let Some((index, ms)) = by_collectives.filter(is_clear) {
        (index, t!(straggler_by_collectives, rank = runs[index].rank?, time = duration(ms)))
    } else if let Some((index, ms)) = by_loader.filter(is_clear) {
        (index, t!(straggler_by_loader, rank = runs[index].rank?, time = duration(ms)))
    } else if let Some((index, ms)) = by_steps.filter(is_clear) {
        (index, t!(straggler_by_steps, rank = runs[index].rank?, time = duration(ms)))
    } else {
        let (index, ms) = by_collectives.or(by_loader).or(by_steps)?;
        let sentence = t!(straggler_none, ranks = runs.len(), rank = runs[index].rank?, time = duration(ms));
        return Some(Straggler { index, sentence, is_clear: false });
    };
    Some(Straggler { index, sentence, is_clear: true })
}

/// For ranks that were watched or attached to. If one of them has changed, only the time since then counts.
fn by_own_work(runs: &[JobRun]) -> Option<Straggler> {
    let clocks = runs.iter().map(|run| run.summary.wall_clock.as_ref()).collect::<Option<Vec<_>>>()?;
    let since_s = clocks.iter().filter_map(|it| it.changed_at_s).reduce(f64::min);
    let mut shares = Vec::new();
    for clock in clocks {
        let counted = Vec::from_iter(clock.readings.iter().filter(|it| it.until_s > since_s.unwrap_or(0.0)));
        if counted.is_empty() {
            return None;
        }
        shares.push(counted.iter().map(|it| it.own_share).sum::<f64>() / counted.len() as f64);
    }
    let (index, most) = shares.iter().copied().enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    let (rank, lead) = (runs[index].rank?, most - shares.iter().copied().fold(most, f64::min));
    let is_clear = lead >= STRAGGLING_BY_SAMPLES;
    let sentence = match since_s {
        _ if !is_clear => t!(straggler_none_by_samples, ranks = runs.len()),
        Some(seconds) => t!(straggler_since, rank, at = long_duration(seconds), share = percent(lead)),
        None => t!(straggler_by_own_work, rank, share = percent(lead)),
    };
    Some(Straggler { index, sentence, is_clear })
}

/// A part that moved by less than this share of a step is not worth naming.
const LEAST_MOVE: f64 = 0.01;

/// A sentence on what moved, and the table.
pub fn before_and_after(before: &JobRun, after: &JobRun) -> (String, Vec<Vec<String>>) {
    if before.summary.unknown.steps || after.summary.unknown.steps {
        return (t!(unlike_no_steps), Vec::new());
    }
    let mut rows = vec![vec![t!(column_ms_a_step), t!(column_before), t!(column_after), t!(column_change)]];
    // Adds a row, and gives its name with how far it moved.
    let mut row = |label: String, ms: &dyn Fn(&JobRun) -> Option<f64>| {
        let change = ms(after).zip(ms(before)).map(|(after, before)| after - before);
        let signed = |ms: f64| format!("{}{}", if ms < 0.0 { "−" } else { "+" }, number(ms.abs()));
        let cells = [Some(label.clone()), ms(before).map(number), ms(after).map(number), change.map(signed)];
        rows.push(cells.map(|cell| cell.unwrap_or_else(|| t!(word_unknown))).into());
        change.map(|ms| (label, ms.abs()))
    };
    row(t!(label_step_time), &|run| Some(run.summary.step_ms));
    row(t!(label_loader_wait), &|run| run.summary.wait_ms());
    let mut moved = Vec::from_iter(row(t!(key_busy_name), &|run| Some(run.summary.gpu_busy_ms)));
    let idle_causes = before.summary.idle_causes.iter().chain(&after.summary.idle_causes);
    for cause in BTreeSet::from_iter(idle_causes.map(|idle| idle.cause)) {
        moved.extend(row(cause.label().to_string(), &|run| run.idle_ms(cause)));
    }
    let (what, ms) = moved.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let (from_ms, to_ms) = (before.summary.step_ms, after.summary.step_ms);
    let (from, to, gain) = (duration(from_ms), duration(to_ms), fixed(ratio(from_ms, to_ms), 2));
    let mut said = vec![t!(before_and_after, from, to, gain)];
    if ms >= LEAST_MOVE * from_ms {
        said.push(t!(moved_most, what, time = duration(ms)));
    }
    (sentences(&said), rows)
}

impl Summary {
    fn with_ranks_ms(&self) -> Option<f64> {
        let idle_ms =
            self.idle_causes.iter().find(|idle| idle.cause == Cause::OtherRanks).map(|idle| idle.ms);
        self.communication_ms.into_iter().chain(idle_ms).reduce(|a, b| a + b)
    }
}

impl JobRun {
    fn ran_beside(&self, other: &Self) -> bool {
        let is_apart = self.began_s.zip(other.began_s).is_some_and(|(a, b)| (a - b).abs() > TOGETHER_S);
        !is_apart && !differ(self.world_size, other.world_size) && self.device.kind == other.device.kind
    }

    /// A trace that names no rank is of a job with one.
    fn ranks(&self) -> Option<u32> {
        if self.rank.is_none() { Some(1) } else { self.world_size }
    }

    fn has_the_device_of(&self, other: &Self) -> bool {
        self.device.kind == other.device.kind
            && !differ(self.device.name.as_ref(), other.device.name.as_ref())
    }

    fn is_the_sample(&self) -> bool {
        self.device.name.as_deref() == Some(SIMULATED_DEVICE)
    }

    fn idle_ms(&self, cause: Cause) -> Option<f64> {
        let causes = &self.summary.idle_causes;
        match cause {
            Cause::Loader => Some(self.summary.starved_share()? * self.summary.step_ms),
            _ if causes.iter().all(|idle| idle.cause == Cause::Loader) && self.timeline.is_empty() => None,
            _ if self.device.kind == DeviceKind::Cpu => None,
            _ => Some(causes.iter().find(|idle| idle.cause == cause).map_or(0.0, |idle| idle.ms)),
        }
    }
}
