//! Reading a lesson's file. Every mistake in one is found here, before anything runs.

use std::ops::Range;

use serde::Deserialize;

use super::definition::Lesson;
use super::metric::Metric;
use super::{challenge, placeholders};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::messages;
use crate::text::{is_wide, quoted};
use crate::versioned::parse;

const VERSION: u32 = 1;
const MOST_RUNS: usize = 6;

macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        [$(($name, include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json")))),+]
    };
}

/// In the order in which they are taught. The build has made JSON of each file in `assets/lessons`.
const BUILT_IN: [(&str, &str); 19] = built_in![
    "starved-gpu",
    "periodic-stall",
    "uneven-batches",
    "slow-batch",
    "epoch-pause",
    "too-many-workers",
    "storage-or-decoding",
    "decode-once",
    "work-on-gpu",
    "loss-item",
    "small-batches",
    "faster-gpu",
    "more-jobs",
    "whole-cpu",
    "mixed-precision",
    "speedrun-pace",
    "metric-every-step",
    "checkpoint-pause",
    "read-a-diagnosis",
];

impl Lesson {
    pub fn built_in() -> Vec<Self> {
        BUILT_IN.map(|(name, json)| Self::from_json(name, json)).into()
    }

    /// Those, and then the challenge.
    pub fn syllabus() -> Vec<Self> {
        let mut lessons = Self::built_in();
        lessons.push(Self::challenge(0));
        lessons
    }

    /// The syllabus in parts, each with its title.
    pub fn groups() -> [(String, Range<usize>); 4] {
        [
            (t!(lessons_of_the_loader), 0..6),
            (t!(lessons_of_loading), 6..9),
            (t!(lessons_of_the_devices), 9..16),
            (t!(lessons_of_diagnosis), 16..BUILT_IN.len() + 1),
        ]
    }

    /// The challenge gets a seed drawn for it, unless its name has one.
    pub fn named(name: &str) -> Result<Self> {
        if challenge::is_named(name) {
            return Ok(Self::challenge(challenge::draw_seed()));
        }
        if let Some(seed) = challenge::seed_in(name) {
            return Ok(Self::challenge(seed));
        }
        let wanted = name.trim().replace('_', "-");
        let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(&wanted));
        let (name, json) = found.ok_or_else(|| {
            let names = [&BUILT_IN.map(|(name, _)| name)[..], &[challenge::NAME]].concat();
            Error::settings(t!(lesson_unknown, name = quoted(name), names = names.join(", ")))
        })?;
        Ok(Self::from_json(name, json))
    }

    fn from_json(name: &str, json: &str) -> Self {
        let lesson: Self = parse(json.as_bytes()).expect("tests read every built-in lesson");
        lesson.tidied(name).translated()
    }

    fn tidied(mut self, name: &str) -> Self {
        self.name = name.into();
        for (_, text) in self.texts() {
            *text = on_one_line(text);
        }
        self
    }

    /// A language has a built-in lesson's texts as the attributes of a message of its name.
    fn translated(mut self) -> Self {
        let name = self.name.clone();
        for (attribute, text) in self.texts() {
            if let Some(translated) = messages::translated(&name, Some(&attribute)) {
                *text = translated;
            }
        }
        self
    }

    pub(super) fn texts(&mut self) -> Vec<(String, &mut String)> {
        let Self { title, story, exhibit, observation, question, explanation, choices, runs, source, .. } =
            self;
        let names = ["title", "story", "observation", "question", "explanation", "says"].map(String::from);
        let says = source.iter_mut().map(|source| &mut source.says);
        let prose = [title, story, observation, question, explanation].into_iter().chain(says);
        let choices = (1..).zip(choices).map(|(number, text)| (format!("choice-{number}"), text));
        let labels = (1..).zip(runs).map(|(number, run)| (format!("run-{number}"), &mut run.label));
        let exhibit = (1..).zip(exhibit).map(|(number, line)| (format!("exhibit-{number}"), line));
        names.into_iter().zip(prose).chain(choices).chain(labels).chain(exhibit).collect()
    }

    pub fn from_file(path: &str, bytes: &[u8]) -> Result<Self> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        let folder = Some(path[..path.len() - name.len()].into());
        let name = if Self::is_path(name) { &name[..name.len() - ".toml".len()] } else { name };
        let text = str::from_utf8(bytes).map_err(|_| Error::file(t!(lesson_not_text)));
        text.and_then(|text| Self::read(name, &text.replace("\r\n", "\n")))
            .map(|lesson| Self { folder, ..lesson })
            .map_err(|error| error.within(path))
    }

    /// Rather than a built-in lesson's name.
    pub fn is_path(name: &str) -> bool {
        name.to_ascii_lowercase().ends_with(".toml")
    }

    fn read(name: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let unreadable = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let (line, cause) = (1 + before.matches('\n').count(), error.message());
            Error::file(t!(lesson_unreadable, line, cause))
        };
        let Header { version } = toml::from_str(text).map_err(unreadable)?;
        if version > VERSION {
            return Err(Error::file(t!(file_too_new, version, newest = VERSION)));
        }
        let lesson = toml::from_str::<Self>(text).map_err(unreadable)?.tidied(name);
        lesson.check().map(|()| lesson)
    }

    fn check(&self) -> Result<()> {
        let require = |holds: bool, rule: String| if holds { Ok(()) } else { Err(Error::file(rule)) };
        let Self { choices, runs, scale, claim, .. } = self;
        let distinct = choices.iter().enumerate().all(|(index, choice)| !choices[..index].contains(choice));
        require(self.seed.is_none(), t!(lesson_rule_seed))?;
        require(choices.len() >= 2 && distinct, t!(lesson_rule_choices))?;
        require((1..=choices.len()).contains(&self.answer), t!(lesson_rule_answer))?;
        require((2..=MOST_RUNS).contains(&runs.len()), t!(lesson_rule_runs))?;
        require((8..=10_000).contains(&scale.steps), t!(lesson_rule_steps))?;
        let epoch_fits = scale.batches_per_epoch.is_none_or(|batches| (1..=10_000).contains(&batches));
        require(epoch_fits, t!(lesson_rule_batches))?;
        require(
            [
                scale.seconds,
                scale.load,
                scale.load_per_core,
                scale.worker_start,
                scale.host_work,
                scale.pause,
            ]
            .iter()
            .all(|it| (0.0..=100.0).contains(it)),
            t!(lesson_rule_scale),
        )?;
        require(claim.by > 1.0 && claim.by.is_finite(), t!(lesson_rule_claim))?;
        Metric::named(&claim.metric)?;
        if let Some(holds) = &self.holds {
            require(
                holds.at_least > 0.0 && holds.at_least <= 1.0 && holds.at_most.is_none_or(|most| most >= 1.0),
                t!(lesson_rule_holds),
            )?;
            Metric::named(&holds.metric)?;
        }
        let on_the_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
        require(self.source.iter().all(|source| on_the_web(&source.url)), t!(lesson_rule_source))?;
        for run in runs {
            require(!self.load_by(run).is_empty(), t!(lesson_rule_load_by))?;
            require(!run.settings.choose_data(), t!(lesson_rule_data))?;
            self.config(run, &Config::default(), 1)?.check()?;
        }
        placeholders::check("observation", &self.observation, false)?;
        placeholders::check("question", &self.question, false)?;
        placeholders::check("explanation", &self.explanation, true)?;
        placeholders::check("pytorch", &self.pytorch, true)
    }
}

/// Chinese has no space where its lines were broken.
fn on_one_line(text: &str) -> String {
    let lines = text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" "));
    lines.filter(|line| !line.is_empty()).fold(String::new(), |joined, line| {
        let is_tight = joined.is_empty() || (joined.ends_with(is_wide) && line.starts_with(is_wide));
        joined + if is_tight { "" } else { " " } + &line
    })
}
