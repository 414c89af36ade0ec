//! The diagnosis as it is saved and opened again, and its causes for a spreadsheet.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::run::{Choices, JobRun, Opened};
use super::{brief, compare, grouping, stored};
use crate::analysis::Knobs;
use crate::error::{Error, Result};
use crate::platform::Bulk;
use crate::text::spreadsheet_text;
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-diagnosis";
const VERSION: u32 = 1;
/// How every such file begins.
pub const CSV_OPENING: &str = "rank,cause,operator,code,ms_per_step\n";
/// Less would be written as 0.000.
const LEAST_ROW_MS: f64 = 5e-4;

#[derive(Default)]
pub struct DiagnosisFile {
    pub runs: Vec<JobRun>,
    /// What tune found.
    pub best: Option<Knobs>,
    /// One for each run, or none.
    pub names: Vec<String>,
    pub choices: Choices,
    pub before: Option<Box<Self>>,
}

#[derive(Serialize)]
struct Written<'a> {
    format: &'a str,
    version: u32,
    runs: Vec<stored::Written<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best: Option<Knobs>,
}

#[derive(Deserialize)]
struct Unchecked {
    runs: Vec<Value>,
    best: Option<Knobs>,
    #[serde(default)]
    names: Vec<String>,
    #[serde(default)]
    choices: Choices,
    before: Option<Box<Self>>,
}

impl DiagnosisFile {
    pub(super) fn from_json(json: &[u8]) -> Result<Self> {
        Self::checked(read_versioned(json, FORMAT, VERSION)?)
    }

    fn checked(Unchecked { runs: stored, best, names, choices, before }: Unchecked) -> Result<Self> {
        let mut runs = Vec::new();
        for run in stored {
            let run = stored::read(run)
                .map_err(|cause| Error::file(t!(trace_damaged, cause = cause.to_string())))?;
            run.check()?;
            runs.push(run);
        }
        if runs.is_empty() {
            return Err(Error::file(t!(trace_has_no_steps)));
        }
        let before = before.map(|before| Self::checked(*before).map(Box::new)).transpose()?;
        Ok(Self { runs, best, names, choices, before })
    }

    pub fn to_json(&self) -> Vec<u8> {
        let runs = self.runs.iter().map(stored::Written::of).collect();
        let file = Written { format: FORMAT, version: VERSION, runs, best: self.best };
        serde_json::to_vec(&file).expect("a diagnosis has only string keys")
    }

    /// There must be a run.
    pub fn opened(mut self) -> Opened {
        self.names.resize(self.runs.len(), t!(trace_unnamed));
        let names;
        (names, self.runs) =
            grouping::named(self.names.drain(..).zip(self.runs.drain(..)).collect()).into_iter().unzip();
        let (json, csv) = (Bulk(self.to_json()), Bulk(csv(&self.runs)));
        let straggler = compare::straggler(&self.runs);
        let briefs = self.runs.iter().map(|run| brief::brief(run, straggler.as_ref())).collect();
        let before = self.before.map(|before| Box::new(before.opened()));
        Opened { runs: self.runs, names, straggler, json, csv, briefs, choices: self.choices, before }
    }
}

/// A row for each named place of a cause, and one for the rest of it.
fn csv(runs: &[JobRun]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(CSV_OPENING.as_bytes().to_vec());
    for run in runs {
        for idle in &run.summary.idle_causes {
            let mut write = |operator: Option<&str>, code: Option<&str>, ms: f64| {
                let [operator, code] =
                    [operator, code].map(|name| spreadsheet_text(name.unwrap_or_default()));
                let row = (run.rank, idle.cause, operator, code, format!("{ms:.3}"));
                writer.serialize(row).expect("memory takes any row");
            };
            for site in &idle.places {
                write(site.operator.as_deref(), site.code.as_deref(), site.ms);
            }
            let rest_ms = idle.ms - idle.places.iter().map(|site| site.ms).sum::<f64>();
            if rest_ms >= LEAST_ROW_MS {
                write(None, None, rest_ms);
            }
        }
    }
    writer.into_inner().expect("memory takes any row")
}
