//! A run as a diagnosis file has it. There, what a trace does not tell is null or left out.

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::probe::trials;
use super::run::JobRun;
use crate::evidence::Source;
use crate::finding::{Finding, GainIs};
use crate::idle::{Cause, IdleCause};
use crate::messages::{Sentence, Translation};
use crate::summary::{Unknown, Wording};

/// A run's summary has these fields, and no others.
const OF_A_SUMMARY: &str = "warmup_steps steps step_ms images_per_s gpu_busy_ms gpu_utilization loader_wait_ms \
    gpu_starved_share gpu_idle_share communication_ms cpu_cores_used worker_bytes verdict headline advice findings \
    idle_causes load_parts what_if advised advised_images_per_s advised_is ceiling_gain trials \
    playground source wording time wall_clock";
/// The fields of a step that every trace gives, and those that take the probe or our own export.
const OF_ANY_STEP: &str = "step wall_ms loader_wait_ms gpu_wait_ms other_ms gpu_busy_ms gpu_starved_ms gpu_idle_ms \
    start_ms gpu_begin_ms gpu_span_ms";
const OF_A_BATCH: &str = "trainer epoch batch samples worker upload_ms submit_ms host_work_ms pause_ms estimated process_cpu_ms load";

#[derive(Serialize)]
pub struct Written<'a> {
    #[serde(flatten)]
    rest: Map<String, Value>,
    #[serde(serialize_with = "write_steps")]
    steps: &'a JobRun,
}

impl<'a> Written<'a> {
    pub fn of(run: &'a JobRun) -> Self {
        let mut rest = fields(&JobRun { steps: Vec::new(), ..run.clone() });
        rest.remove("steps");
        rest.insert("summary".into(), written_summary(run));
        rest.insert("notices".into(), run.notices.iter().map(|notice| notice.text.clone()).collect());
        rest.insert("notice_wording".into(), json!(run.notices));
        let sentences = [run.summary.sentences(), run.notices.clone()].concat();
        rest.insert("translation".into(), json!(Translation::of(&sentences)));
        rest.retain(|name, value| !value.is_null() || name == "rank");
        Self { rest, steps: run }
    }
}

fn written_summary(run: &JobRun) -> Value {
    let (summary, all) = (&run.summary, json!(run.summary));
    let mut written = Value::from_iter(OF_A_SUMMARY.split_whitespace().map(|name| (name, all[name].clone())));
    written["images_per_s"] = json!(summary.speed());
    written["loader_wait_ms"] = json!(summary.wait_ms());
    written["gpu_starved_share"] = json!(summary.starved_share());
    written["cpu_cores_used"] = json!(summary.cores_used());
    if summary.unknown.steps {
        for name in ["warmup_steps", "steps", "step_ms", "gpu_busy_ms"] {
            written[name] = Value::Null;
        }
        for finding in
            written["findings"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut)
        {
            finding.remove("ms");
        }
    }
    written["playground"] = json!(summary.playground);
    if summary.what_if.is_empty() {
        written["what_if"] = Value::Null;
    }
    written["load_parts"] = json!(summary.load_parts);
    for (index, part) in summary.load_parts.iter().enumerate() {
        written["load_parts"][index]["name"] = json!(part.name.text);
    }
    written["idle_causes"] = json!(summary.idle_causes);
    for (index, idle) in summary.idle_causes.iter().enumerate() {
        let finding = summary.findings().iter().find(|finding| finding.cause == Some(idle.cause));
        written["idle_causes"][index]["remedy"] = json!(finding.map(|finding| Remedy {
            text: finding.remedy.text.clone(),
            pytorch: finding.code.clone().unwrap_or_default(),
            lesson: finding.lesson.clone(),
        }));
    }
    written
}

/// One at a time, since a run may have many.
fn write_steps<S: Serializer>(run: &&JobRun, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(run.steps.iter().map(|step| {
        let is_in = |names: &str, name: &str| names.split_whitespace().any(|it| it == name);
        let mut written = fields(step);
        written.retain(|name, _| is_in(OF_ANY_STEP, name) || step.samples > 0 && is_in(OF_A_BATCH, name));
        if !run.facts.knows_loader_wait {
            written["loader_wait_ms"] = Value::Null;
            written["gpu_starved_ms"] = Value::Null;
        }
        written
    }))
}

fn fields(value: &impl Serialize) -> Map<String, Value> {
    if let Ok(Value::Object(fields)) = serde_json::to_value(value) { fields } else { Map::new() }
}

/// A finding, as its cause of idle time has it.
#[derive(Serialize, Deserialize)]
struct Remedy {
    text: String,
    pytorch: String,
    lesson: Option<String>,
}

pub fn read(stored: Value) -> serde_json::Result<JobRun> {
    #[derive(Deserialize)]
    struct Parts {
        summary: Map<String, Value>,
        notices: Vec<String>,
        notice_wording: Option<Vec<Sentence>>,
        translation: Option<Translation>,
        #[serde(default)]
        steps: Vec<Map<String, Value>>,
        #[serde(flatten)]
        rest: Map<String, Value>,
    }
    let Parts { mut summary, notices, notice_wording, translation, mut steps, mut rest } =
        serde_json::from_value(stored)?;
    for fields in steps.iter_mut().chain([&mut summary]) {
        fields.retain(|_, value| !value.is_null());
    }
    let lacks = |name| !summary.contains_key(name);
    let unknown = Unknown {
        speed: lacks("images_per_s"),
        loader_wait: lacks("gpu_starved_share"),
        steps: lacks("step_ms"),
        cpu: lacks("cpu_cores_used"),
    };
    let mut summary = Value::Object(summary);
    if summary["findings"].is_null() {
        add_findings(&mut summary, rest.get("facts").unwrap_or(&Value::Null))?;
    }
    if summary["advised_is"].is_null() && !summary["advised"].is_null() {
        let is_measured = summary["what_if"].is_null();
        summary["advised_is"] = json!(if is_measured { GainIs::Measured } else { GainIs::Predicted });
    }
    let alone_step_ms = rest.get("facts").and_then(|it| it["loader"]["processes"]["alone_step_ms"].as_f64());
    let notices = notice_wording.unwrap_or_else(|| notices.into_iter().map(Sentence::from).collect());
    rest.insert("summary".into(), summary);
    rest.insert("notices".into(), json!(notices));
    rest.insert("steps".into(), steps.into());

    let mut run: JobRun = serde_json::from_value(rest.into())?;
    run.summary.unknown = unknown;
    if let (Some(step_ms), Some(loader)) = (alone_step_ms, run.facts.loader) {
        run.summary.trials = trials::of_one_stretch(&loader, run.summary.images_per_s, step_ms);
    }
    run.summary.migrate(translation.as_ref());
    if let Some(translation) = translation {
        for notice in &mut run.notices {
            translation.restore(notice);
        }
    }
    Ok(run)
}

/// An older file has a remedy with each cause of idle time, and its advice as texts that quote those remedies.
fn add_findings(summary: &mut Value, facts: &Value) -> serde_json::Result<()> {
    let mut advice = Vec::<String>::deserialize(&summary["advice"])?;
    let mut findings = Vec::new();
    for stored in summary["idle_causes"].as_array().into_iter().flatten() {
        let Some(remedy) = Option::<Remedy>::deserialize(&stored["remedy"])? else { continue };
        advice.retain(|text| !text.contains(&remedy.text));
        let mut finding = Finding::of_idle(&IdleCause::deserialize(stored)?, remedy.text.into());
        finding.code = Some(remedy.pytorch).filter(|code| !code.is_empty());
        finding.lesson = remedy.lesson;
        if let (Some(Cause::Loader), Some(advised), Some(measured)) =
            (finding.cause, summary["advised_images_per_s"].as_f64(), summary["images_per_s"].as_f64())
        {
            let gain_is = if summary["what_if"].is_null() { GainIs::Measured } else { GainIs::Predicted };
            finding =
                Finding { kind: "loader_settings".into(), ..finding }.gaining(advised / measured, gain_is);
        }
        findings.push(finding);
    }
    for part in summary["load_parts"].as_array_mut().into_iter().flatten().filter(|part| part.is_object()) {
        part["text"] = part["name"].clone();
    }
    summary["source"] = json!(match &facts["loader"] {
        Value::Null => Source::Profiler,
        loader if loader["processes"].is_null() => Source::Trainer,
        _ => Source::Probe,
    });
    summary["findings"] = json!(findings);
    let headline = String::deserialize(&summary["headline"])?.into();
    let remarks = advice.into_iter().map(Sentence::from).collect();
    summary["wording"] = json!(Wording { headline, leading: Vec::new(), remarks });
    Ok(())
}
