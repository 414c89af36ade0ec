//! The diagnosis as it is saved and opened again, and its causes for a spreadsheet.

use serde::ser::SerializeSeq;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use super::run::{JobRun, Opened};
use super::{compare, wording};
use crate::analysis::{Knobs, Step};
use crate::error::{Error, Result};
use crate::messages::Translation;
use crate::platform::Bulk;
use crate::text::spreadsheet_text;
use crate::versioned::read_versioned;

const FORMAT: &str = "loaderlab-diagnosis";
const VERSION: u32 = 1;
/// How every such file begins.
pub const CSV_OPENING: &str = "rank,cause,operator,code,ms_per_step\n";

/// The fields of a run that are left out where they are not known.
const OPTIONAL: [&str; 3] = ["translation", "world_size", "began_s"];
/// The fields of a step that every trace gives, and those that take the probe or our own export.
const OF_ANY_STEP: &str = "step wall_ms loader_wait_ms gpu_wait_ms other_ms gpu_busy_ms gpu_starved_ms gpu_idle_ms \
    start_ms gpu_begin_ms gpu_span_ms";
const OF_A_BATCH: &str =
    "trainer epoch batch samples worker upload_ms submit_ms estimated process_cpu_ms load";

#[derive(Deserialize)]
pub struct DiagnosisFile {
    pub runs: Vec<JobRun>,
    /// What tune found.
    pub best: Option<Knobs>,
}

impl DiagnosisFile {
    pub(super) fn from_json(json: &[u8]) -> Result<Self> {
        // Only an unknown wait is null where a number is wanted. The run's facts say that it is unknown.
        let mut file: Value = read_versioned(json, FORMAT, VERSION)?;
        let runs = file.get_mut("runs").and_then(Value::as_array_mut).into_iter().flatten();
        let steps = runs.filter_map(|run| run.get_mut("steps")?.as_array_mut()).flatten();
        steps.filter_map(Value::as_object_mut).for_each(|step| step.retain(|_, value| !value.is_null()));
        let mut file: Self = serde_json::from_value(file)
            .map_err(|cause| Error::file(t!(trace_damaged, cause = cause.to_string())))?;
        file.runs.iter().try_for_each(JobRun::check)?;
        file.runs.iter_mut().for_each(|run| run.reword(Translation::for_reader));
        if file.runs.is_empty() { Err(Error::file(t!(trace_has_no_steps))) } else { Ok(file) }
    }

    pub fn to_json(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Written<'a> {
            format: &'a str,
            version: u32,
            runs: Vec<WrittenRun<'a>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            best: Option<Knobs>,
        }
        #[derive(Serialize)]
        struct WrittenRun<'a> {
            #[serde(flatten)]
            rest: Map<String, Value>,
            steps: Steps<'a>,
        }
        let runs = self.runs.iter().map(|run| {
            let mut english = JobRun { steps: Vec::new(), ..run.clone() };
            english.reword(Translation::in_english);
            let mut rest = fields(&english);
            rest.retain(|name, value| {
                name != "steps" && !(OPTIONAL.contains(&name.as_str()) && value.is_null())
            });
            WrittenRun { rest, steps: Steps(run) }
        });
        let written = Written { format: FORMAT, version: VERSION, runs: runs.collect(), best: self.best };
        serde_json::to_vec(&written).expect("a diagnosis has only string keys")
    }

    /// There must be a run. `names` has one for each.
    pub fn opened(self, names: Vec<String>) -> Opened {
        let (json, csv) = (Bulk(self.to_json()), Bulk(csv(&self.runs)));
        let of_ranks = compare::of_ranks(&self.runs);
        Opened {
            briefs: self.runs.iter().map(|run| wording::brief(run, of_ranks.as_ref())).collect(),
            runs: self.runs,
            names,
            of_ranks,
            json,
            csv,
        }
    }
}

fn fields(value: &impl Serialize) -> Map<String, Value> {
    if let Ok(Value::Object(fields)) = serde_json::to_value(value) { fields } else { Map::new() }
}

struct Steps<'a>(&'a JobRun);

impl Serialize for Steps<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.0.steps.len()))?;
        let written = |step: &Step| {
            let known = [OF_ANY_STEP, if step.samples > 0 { OF_A_BATCH } else { "" }];
            let mut step = fields(step);
            step.retain(|name, _| {
                known.iter().flat_map(|names| names.split_whitespace()).any(|it| it == name)
            });
            if !self.0.facts.knows_loader_wait {
                (step["loader_wait_ms"], step["gpu_starved_ms"]) = (Value::Null, Value::Null);
            }
            step
        };
        self.0.steps.iter().try_for_each(|step| list.serialize_element(&written(step)))?;
        list.end()
    }
}

/// A row for each named place of a cause, and one for the rest of it.
fn csv(runs: &[JobRun]) -> Vec<u8> {
    let as_text = |name: &Option<String>| spreadsheet_text(name.as_deref().unwrap_or_default());
    let mut writer = csv::Writer::from_writer(CSV_OPENING.as_bytes().to_vec());
    for (run, idle) in runs.iter().flat_map(|run| run.summary.idle_causes.iter().map(move |idle| (run, idle)))
    {
        let rest_ms = idle.ms - idle.places.iter().map(|place| place.ms).sum::<f64>();
        let places =
            idle.places.iter().map(|place| (as_text(&place.operator), as_text(&place.code), place.ms));
        for (operator, code, ms) in
            places.chain((rest_ms >= 5e-4).then(|| (String::new(), String::new(), rest_ms)))
        {
            writer
                .serialize((run.rank, idle.cause, operator, code, format!("{ms:.3}")))
                .expect("memory takes any row");
        }
    }
    writer.into_inner().expect("memory takes any row")
}
