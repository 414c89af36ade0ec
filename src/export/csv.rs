//! The steps as a table for a spreadsheet. Every cell is a number, so none can be taken for a formula.

use crate::diagnosis::{Stage, Step};
use crate::report::Report;

/// How every such file begins.
#[cfg(not(target_arch = "wasm32"))]
pub const CSV_OPENING: &str = "trainer,step,epoch,batch,";

type Column = (&'static str, fn(&Step) -> String);

macro_rules! columns {
    ($($field:ident)+) => { [$((stringify!($field), |step| step.$field.to_string())),+] };
}

pub fn csv(report: &Report) -> String {
    let identity: [Column; 5] = columns!(trainer step epoch batch samples);
    let optional: [Column; 2] =
        [("worker", |step| or_empty(step.worker)), ("loss", |step| or_empty(step.loss))];
    let times: [Column; 11] = columns!(
        wall_ms loader_wait_ms upload_ms submit_ms gpu_wait_ms other_ms gpu_busy_ms gpu_starved_ms gpu_idle_ms
        start_ms ready_batches
    );
    let loading: [Column; 8] = [
        ("load_starting_ms", |step| stage_ms(step, Stage::Starting)),
        ("load_reading_ms", |step| stage_ms(step, Stage::Reading)),
        ("load_decoding_ms", |step| stage_ms(step, Stage::Decoding)),
        ("load_augmenting_ms", |step| stage_ms(step, Stage::Augmenting)),
        ("simulated_read_ms", |step| stage_ms(step, Stage::SimulatedRead)),
        ("simulated_work_ms", |step| stage_ms(step, Stage::SimulatedWork)),
        ("gpu_times_estimated", |step| u8::from(step.estimated).to_string()),
        ("away", |step| u8::from(step.away.is_some()).to_string()),
    ];
    let interlude: [Column; 2] = columns!(host_work_ms pause_ms);
    let columns = [&identity[..], &optional, &times, &loading, &interlude].concat();
    let line =
        |cell: &dyn Fn(&Column) -> String| columns.iter().map(cell).collect::<Vec<_>>().join(",") + "\n";
    let rows = report.steps.iter().map(|step| line(&|(_, cell)| cell(step)));
    std::iter::once(line(&|(name, _)| name.to_string())).chain(rows).collect()
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn stage_ms(step: &Step, stage: Stage) -> String {
    format!("{:.3}", step.load.ms(|other| other == stage))
}
