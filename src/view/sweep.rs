//! The sweep's form, and the latest study as its runs come in.

use crate::config::{Config, Kind, Setting};
use crate::error::Result;
use crate::profile::Report;
use crate::study::{Axis, Plan, Study, StudyNews};

/// Stands for no second setting.
pub const NOTHING: &str = "nothing";
/// Past this many steps in all, a study's later runs keep only their summaries.
const MOST_STEPS: usize = 100_000;

pub struct Sweep {
    /// Each setting's name, and its values as typed.
    pub axes: [(String, String); 2],
    pub study: Study,
    /// Such as "Run 2 of 5: num_workers=1".
    pub status: Option<String>,
    /// Tune's answer in words.
    pub conclusion: Option<String>,
}

impl Default for Sweep {
    fn default() -> Self {
        let axes = ["num_workers", NOTHING].map(|name| (name.into(), usual_values(name)));
        Self { axes, study: Study::default(), status: None, conclusion: None }
    }
}

impl Sweep {
    pub fn vary(&mut self, axis: usize, name: String) {
        self.axes[axis] = (name.clone(), usual_values(&name));
    }

    pub fn plan(&self, config: &Config) -> Result<Plan> {
        let axes = self.axes.iter().filter(|(name, _)| name != NOTHING);
        Ok(Plan::Sweep(
            config.clone(),
            axes.map(|(name, values)| Axis::new(name, values)).collect::<Result<_>>()?,
        ))
    }

    pub fn show(&mut self, study: Study) {
        (self.study, self.status, self.conclusion) = (study, None, None);
    }

    pub fn hear(&mut self, news: StudyNews) {
        self.study.follow(&news);
        match news {
            StudyNews::Next { label, of } => {
                let of = of.map(|runs| format!(" of {runs}")).unwrap_or_default();
                self.status = Some(format!("Run {}{of}: {label}", self.study.runs.len() + 1));
            }
            StudyNews::Best(_, sentence) => self.conclusion = Some(sentence),
            StudyNews::Calibrated(_) => {}
        }
    }

    pub fn add(&mut self, mut report: Report) {
        if self.study.runs.iter().map(|run| run.steps.len()).sum::<usize>() > MOST_STEPS {
            report.omitted_steps += std::mem::take(&mut report.steps).len() as u64;
        }
        self.study.runs.push(report);
    }
}

fn usual_values(name: &str) -> String {
    match (name, Setting::named(name).map(|setting| setting.kind)) {
        ("num_workers", _) => "0,1,2,4,8".into(),
        ("batch_size", _) => "16,64,256".into(),
        (_, Ok(Kind::Flag)) => "false,true".into(),
        (_, Ok(Kind::Word(words))) => words.join(","),
        (_, Ok(Kind::Whole(1, ..=64))) => "1,2,4".into(),
        (_, Ok(Kind::Number(..))) if name.ends_with("_ms") => "0,1,2".into(),
        _ => String::new(),
    }
}
