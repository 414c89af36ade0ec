//! Which of the runs that were opened together are kept, and what they are called.

use std::collections::BTreeMap;

use super::compare::are_ranks;
use super::run::JobRun;

/// Each run with its file's path, or with its name.
pub type Named = Vec<(String, JobRun)>;

/// A profiler with a schedule writes a file for each cycle. Of a folder with several for each rank, this keeps each
/// rank's latest. Anything else is left as it is.
pub fn latest_cycles(mut runs: Named) -> Named {
    let folder_of = |path: &str| path.rsplit_once('/').map(|(folder, _)| folder.to_owned());
    let mut latest = BTreeMap::<Option<u32>, usize>::new();
    for (index, (path, run)) in runs.iter().enumerate() {
        let shares_its_file = index > 0 && runs[index - 1].0 == *path;
        if shares_its_file || folder_of(path) != folder_of(&runs[0].0) {
            return runs;
        }
        let kept = latest.entry(run.rank).or_insert(index);
        if run.began_s >= runs[*kept].1.began_s {
            *kept = index;
        }
    }
    if latest.len() == runs.len() || !are_ranks(latest.values().map(|&index| &runs[index].1)) {
        return runs;
    }
    runs = latest.values().map(|&index| runs[index].clone()).collect();
    for (_, run) in &mut runs {
        run.notices.push(sentence!(notice_earlier_cycles));
    }
    runs
}

/// The ranks of one job are put in order, and called by their numbers. Our own names are in the reader's language.
pub fn named(mut runs: Named) -> Named {
    if let [(name, run)] = &mut runs[..]
        && run.notices.contains(&sentence!(notice_sample))
    {
        *name = t!(trace_sample_name);
    }
    if are_ranks(runs.iter().map(|(_, run)| run)) {
        runs.sort_by_key(|(_, run)| run.rank);
        for (name, run) in &mut runs {
            *name = t!(rank_numbered, rank = run.rank.unwrap_or(0));
        }
    }
    runs
}
