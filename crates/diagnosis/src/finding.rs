//! A loss of time that is worth a change. Its sentences are put into words by whatever shows them.

use serde::{Deserialize, Serialize};

use crate::idle::{Cause, IdleCause, Site};
use crate::messages::Sentence;
use crate::text::{duration, fixed, percent};

/// A loss is taken as less than all of the time, so that its best case is a number.
const LEAST_SHARE_LEFT: f64 = 1e-3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Finding {
    /// Its name for programs.
    pub kind: String,
    /// Its name for people.
    pub name: Sentence,
    /// The cause of idle time that it explains, if it is one.
    pub cause: Option<Cause>,
    /// What it costs a step, and its share of the time.
    pub ms: f64,
    pub share: f64,
    pub place: Option<Place>,
    /// The same in words, with the call that the line goes into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<Sentence>,
    /// The largest first.
    pub sites: Vec<Site>,
    /// What to do. In a file this is `text`.
    #[serde(flatten)]
    pub remedy: Sentence,
    /// Python to paste.
    pub code: Option<String>,
    /// How many times as fast the job would then be.
    pub gain: Option<f64>,
    pub gain_is: Option<GainIs>,
    /// Either side of a gain that was measured.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain_spread: Option<f64>,
    /// Other ways to the same end.
    pub alternatives: Vec<Sentence>,
    pub lesson: Option<String>,
}

/// In the user's own code.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// With no folder.
    pub file: String,
    pub line: u32,
    pub function: String,
    /// It can hold a secret, so it is in a file only if the user has asked for that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GainIs {
    Measured,
    Predicted,
    /// All of the loss goes, and nothing takes its place.
    BestCase,
}

pub fn best_case_gain(share: f64) -> f64 {
    1.0 / (1.0 - share).max(LEAST_SHARE_LEFT)
}

impl Finding {
    /// Its gain is the best case, until `gaining` gives another.
    pub fn new(kind: &str, name: Sentence, share: f64, step_ms: f64, remedy: Sentence) -> Self {
        let finding = Self { kind: kind.into(), name, ms: share * step_ms, share, remedy, ..Self::default() };
        finding.gaining(best_case_gain(share), GainIs::BestCase)
    }

    pub fn of_idle(idle: &IdleCause, remedy: Sentence) -> Self {
        Self {
            cause: Some(idle.cause),
            ms: idle.ms,
            place: idle.places.iter().find_map(|site| Place::of(site.code.as_ref()?)),
            sites: idle.places.clone(),
            ..Self::new(idle.cause.word(), idle.cause.label(), idle.share, 0.0, remedy)
        }
    }

    pub fn gaining(self, gain: f64, gain_is: GainIs) -> Self {
        Self { gain: Some(gain), gain_is: Some(gain_is), ..self }
    }

    pub fn without_gain(self) -> Self {
        Self { gain: None, gain_is: None, ..self }
    }

    pub fn with_code(self, code: &str) -> Self {
        Self { code: Some(code.into()), ..self }
    }

    pub fn with_lesson(self, lesson: &str) -> Self {
        Self { lesson: Some(lesson.into()), ..self }
    }

    pub fn title(&self) -> String {
        if self.ms > 0.0 {
            t!(finding_title, cause = self.name, time = duration(self.ms), share = percent(self.share))
        } else if self.gain.is_some() {
            t!(finding_title_with_no_steps, cause = self.name, share = percent(self.share))
        } else {
            self.name.to_string()
        }
    }

    pub fn source(&self) -> Option<&str> {
        self.location.as_ref().and(self.place.as_ref())?.source.as_deref()
    }

    /// Each with its time.
    pub fn site_labels(&self) -> Vec<String> {
        self.sites.iter().map(|site| format!("{}: {}", site.label(), duration(site.ms))).collect()
    }

    /// A gain that is measured or predicted is in the remedy's own words.
    pub fn best_case(&self) -> Option<Sentence> {
        match (self.gain, self.gain_is) {
            (Some(gain), Some(GainIs::BestCase)) => Some(sentence!(advice_best_case, gain = fixed(gain, 2))),
            _ => None,
        }
    }

    /// All of it in a few sentences, for where there is no room for its parts.
    pub fn in_brief(&self) -> Sentence {
        let mut parts = Vec::new();
        if let Some(best_case) = self.best_case() {
            parts = cost(&self.name, self.ms, self.share, &self.sites);
            parts.extend(self.location.iter().map(|place| sentence!(advice_location, place)));
            parts.extend([self.remedy.clone(), best_case]);
        } else {
            parts.push(self.remedy.clone());
            parts.extend(self.code.clone().map(Sentence::from));
        }
        Sentence::several(parts)
    }
}

/// What a loss costs, and where most of it is.
pub fn cost(cause: &Sentence, ms: f64, share: f64, sites: &[Site]) -> Vec<Sentence> {
    let mut parts = vec![if ms > 0.0 {
        sentence!(advice_cause, cause, time = duration(ms), share = percent(share))
    } else {
        sentence!(advice_cause_with_no_steps, cause, share = percent(share))
    }];
    parts.extend(sites.first().map(|site| sentence!(advice_place, place = site.label())));
    parts
}

impl Place {
    pub fn label(&self) -> Sentence {
        sentence!(line_in_function, line = format!("{}:{}", self.file, self.line), function = self.function)
    }

    /// From the profiler's `train.py(12): main`.
    fn of(frame: &str) -> Option<Self> {
        let (file_and_line, function) = frame.split_once("): ")?;
        let (file, line) = file_and_line.rsplit_once('(')?;
        Some(Self { file: file.into(), line: line.parse().ok()?, function: function.into(), source: None })
    }
}
