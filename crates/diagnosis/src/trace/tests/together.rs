//! Which files belong together: as the ranks of one job, or as a before and an after.

use super::*;
use crate::trace::why_unlike;

const NOON_S: f64 = 1.7e9;

fn trace(rank: usize, world_size: u32, began_s: f64, card: &str) -> String {
    let mut trace: Value = serde_json::from_str(&Imagined { rank, ..FED }.trace()).unwrap();
    trace["distributedInfo"]["world_size"] = world_size.into();
    trace["baseTimeNanoseconds"] = (1e9 * began_s).into();
    trace["deviceProperties"][0]["name"] = card.into();
    trace.to_string()
}

fn open_folder(traces: &[String]) -> Opened {
    let paths = Vec::from_iter((0..traces.len()).map(|number| format!("logs/{number}.json")));
    open_all(&Vec::from_iter(paths.iter().zip(traces).map(|(path, it)| (path.as_str(), it.as_bytes()))))
        .unwrap()
}

#[test]
fn ranks_are_of_one_job_only_if_they_ran_together() {
    let first = trace(0, 128, NOON_S, "V100");
    let ranks = open_folder(&[first.clone(), trace(1, 128, NOON_S + 1.0, "V100")]);
    assert!(ranks.straggler.unwrap().sentence.contains("These are 2 of the job's 128 ranks"));
    assert!(ranks.briefs[0].contains("those of rank 0") && ranks.briefs[1].contains("those of rank 1"));
    for stranger in [trace(1, 2, NOON_S, "V100"), trace(1, 128, NOON_S + 3600.0, "V100")] {
        assert_eq!(open_folder(&[first.clone(), stranger]).straggler, None);
    }
}

#[test]
fn of_several_cycles_for_each_rank_the_latest_are_shown() {
    let cycles = [(0, 900.0), (0, 0.0), (1, 0.0), (1, 900.0)];
    let opened = open_folder(&cycles.map(|(rank, later_s)| trace(rank, 2, NOON_S + later_s, "V100")));
    assert!(opened.straggler.is_some() && opened.names == ["Rank 0", "Rank 1"]);
    assert!(opened.runs.iter().all(|run| run.began_s == Some(NOON_S + 900.0)));
    opened.runs[0].assert_notes("this is its latest");
}

#[test]
fn only_like_is_set_against_like() {
    let before = open(trace(0, 2, NOON_S, "V100"));
    let why = |after: String| why_unlike(("a", &before), ("b", &open(after))).unwrap_or_default();
    assert_eq!(why(trace(0, 2, NOON_S + 3600.0, "V100")), "");
    assert!(why(trace(0, 2, NOON_S, "MI300X")).contains("different devices"));
    assert!(why(trace(0, 8, NOON_S, "V100")).contains("numbers of ranks"));
    assert!(why(trace_of(events(&FED.trace()))).contains("numbers of ranks"));
    assert!(why(Imagined::SAMPLE.trace()).contains("simulated"));
}
