//! A run's chart and timeline in characters, for a student who has only a terminal.

use unicode_width::UnicodeWidthStr;

use super::print;
use crate::diagnosis::{Stage, Step};
use crate::report::Report;
use crate::text::duration;

const CHART_STEPS: usize = 64;
const CHART_ROWS: usize = 8;
/// The chart's top, in usual steps. A long pause would otherwise flatten all the rest.
const CHART_TOP: f64 = 4.0;
/// More than one of the challenge's epochs.
const TIMELINE_STEPS: usize = 36;
const TIMELINE_COLUMNS: usize = 84;

const BUSY: char = '#';
const WAITING: char = '-';
const HOST_WORK: char = 'h';
const PAUSE: char = 'p';
const IDLE: char = '.';
const TALLER: char = '^';
const READING: char = 'r';
const COMPUTING: char = 'c';
const STARTING: char = 's';

/// A mark, and the moments from and to which it stands.
type Stretch = (char, f64, f64);

pub fn print(run: &Report) {
    let latest = |count: usize| Vec::from_iter(run.steps.iter().skip(run.steps.len().saturating_sub(count)));
    let device = run.device.kind.name();
    let busy = (BUSY, t!(ink_busy, device));
    let (host_work, pause) = ((HOST_WORK, t!(ink_host_work)), (PAUSE, t!(ink_pause)));

    let steps = latest(CHART_STEPS);
    let top_ms = CHART_TOP * steps.iter().map(|step| step.gpu_busy_ms).sum::<f64>() / steps.len() as f64;
    print::paragraph(&t!(cli_sketch_steps, device, steps = steps.len(), top = duration(top_ms)));
    let (starved, idle, taller) =
        ((WAITING, t!(ink_starved)), (IDLE, t!(ink_idle)), (TALLER, t!(cli_sketch_taller)));
    show(&chart(&steps, top_ms), &[&busy, &starved, &host_work, &pause, &idle, &taller]);

    let steps = latest(TIMELINE_STEPS);
    let (Some(first), Some(last)) = (steps.first(), steps.last()) else { return };
    let (from_ms, to_ms) = (first.gpu_begin_ms, last.gpu_end_ms());
    print::paragraph(&t!(cli_sketch_timeline, time = duration(to_ms - from_ms)));
    let stages = [(READING, Stage::Reading), (STARTING, Stage::Starting)];
    let [reading, starting] = stages.map(|(mark, stage)| (mark, stage.label().to_string()));
    let (waiting, computing) = ((WAITING, t!(ink_loader_wait)), (COMPUTING, t!(cli_sketch_computing)));
    show(
        &timeline(run, from_ms, to_ms),
        &[&busy, &waiting, &host_work, &pause, &reading, &computing, &starting],
    );
}

fn show(rows: &[String], key: &[&(char, String)]) {
    for row in rows {
        print::line(format!("  {row}").trim_end());
    }
    print::indented(2, &Vec::from_iter(key.iter().map(|(mark, name)| format!("{mark} {name}"))).join(", "));
}

/// A column for each step, with the device's work at its foot and the gap before that on top.
fn chart(steps: &[&Step], top_ms: f64) -> Vec<String> {
    let mut rows = vec![String::new(); CHART_ROWS];
    for step in steps {
        let [host_ms, pause_ms] = step.idle_in_interlude_ms();
        let parts = [
            (BUSY, step.gpu_busy_ms),
            (WAITING, step.gpu_starved_ms),
            (PAUSE, pause_ms),
            (HOST_WORK, host_ms),
            (IDLE, step.gpu_idle_ms - pause_ms - host_ms),
        ];
        let (mut stack, mut height_ms) = (Vec::new(), 0.0);
        for (mark, ms) in parts {
            stack.push((mark, height_ms, height_ms + ms));
            height_ms += ms;
        }
        let mut column = sampled(&stack, 0.0, top_ms, CHART_ROWS);
        if height_ms > top_ms {
            column[CHART_ROWS - 1] = TALLER;
        }
        for (row, mark) in rows.iter_mut().rev().zip(column) {
            row.push(mark);
        }
    }
    rows.into_iter().skip_while(|row| row.trim().is_empty()).collect()
}

/// A lane each for the device, the training loop and the workers.
fn timeline(run: &Report, from_ms: f64, to_ms: f64) -> Vec<String> {
    let mut lanes = vec![(run.device.kind.name().to_string(), Vec::new()), (t!(lane_trainer), Vec::new())];
    lanes.extend((0..run.config.workers()).map(|worker| (t!(lane_worker, worker), Vec::new())));
    for step in &run.steps {
        let paused_ms = step.start_ms - step.pause_ms;
        lanes[0].1.push((BUSY, step.gpu_begin_ms, step.gpu_end_ms()));
        lanes[1].1.extend([
            (HOST_WORK, paused_ms - step.host_work_ms, paused_ms),
            (PAUSE, paused_ms, step.start_ms),
            (WAITING, step.start_ms, step.start_ms + step.loader_wait_ms),
        ]);
        let Some((_, lane)) = step.worker.and_then(|worker| lanes.get_mut(2 + worker)) else { continue };
        for span in &step.load.spans {
            let mark = match span.stage {
                Stage::Starting => STARTING,
                stage if stage.waits() => READING,
                _ => COMPUTING,
            };
            lane.push((mark, span.start_ms, span.end_ms));
        }
    }
    let widest = lanes.iter().map(|(name, _)| name.width()).max().unwrap_or(0);
    let row = |(name, lane): &(String, Vec<Stretch>)| {
        let marks = String::from_iter(sampled(lane, from_ms, to_ms, TIMELINE_COLUMNS));
        format!("{name}{} {marks}", " ".repeat(widest - name.width()))
    };
    lanes.iter().map(row).collect()
}

/// The mark at the middle of each of so many cells.
fn sampled(stretches: &[Stretch], from_ms: f64, to_ms: f64, cells: usize) -> Vec<char> {
    let mark_of = |cell: usize| {
        let ms = from_ms + (to_ms - from_ms) * (cell as f64 + 0.5) / cells as f64;
        stretches.iter().find(|(_, start, end)| (*start..*end).contains(&ms)).map_or(' ', |(mark, ..)| *mark)
    };
    (0..cells).map(mark_of).collect()
}
