//! Reading a lesson's file. Every mistake in one is found here, before anything runs.

use serde::Deserialize;

use super::{Lesson, Metric, words};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::text::quoted;

const VERSION: u32 = 1;
const MOST_RUNS: usize = 6;

macro_rules! built_in {
    ($($name:literal),+ $(,)?) => {
        [$(($name, include_str!(concat!("../../../assets/lessons/", $name, ".toml")))),+]
    };
}

/// In the order in which they are taught.
const BUILT_IN: [(&str, &str); 14] = built_in![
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
];

impl Lesson {
    pub fn built_in() -> Vec<Self> {
        let read = |(name, text)| Self::read(name, text).expect("tests read every built-in lesson");
        BUILT_IN.map(read).into()
    }

    pub fn named(name: &str) -> Result<Self> {
        let wanted = name.trim().replace('_', "-");
        let found = BUILT_IN.iter().find(|(known, _)| known.eq_ignore_ascii_case(&wanted));
        let (name, text) = found.ok_or_else(|| {
            let (name, names) = (quoted(name), BUILT_IN.map(|(name, _)| name));
            Error::settings(format!(
                "There is no lesson {name}. Name a .toml file, or one of: {}.",
                names.join(", ")
            ))
        })?;
        Self::read(name, text)
    }

    pub fn from_file(path: &str, bytes: &[u8]) -> Result<Self> {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(".toml");
        let text = str::from_utf8(bytes).map_err(|_| Error::file("it is not text. Save it as UTF-8."));
        text.and_then(|text| Self::read(name, text)).map_err(|error| error.within(path))
    }

    fn read(name: &str, text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let unreadable = |error: toml::de::Error| {
            let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
            let (line, cause) = (1 + before.matches('\n').count(), error.message());
            Error::file(format!("line {line}: {cause}. docs/teaching.md describes a lesson's file."))
        };
        let Header { version } = toml::from_str(text).map_err(unreadable)?;
        if version > VERSION {
            return Err(Error::file(format!(
                "it has version {version}, and this loaderlab reads up to {VERSION}. Update loaderlab."
            )));
        }
        let mut lesson = Self { name: name.into(), ..toml::from_str(text).map_err(unreadable)? };
        let Self { story, observation, question, explanation, source, .. } = &mut lesson;
        let says = source.iter_mut().map(|source| &mut source.says);
        for prose in says.chain([story, observation, question, explanation]) {
            *prose = prose.split_whitespace().collect::<Vec<_>>().join(" ");
        }
        lesson.check().map(|()| lesson)
    }

    fn check(&self) -> Result<()> {
        let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(Error::file(rule)) };
        let Self { choices, runs, scale, claim, .. } = self;
        let distinct = choices.iter().enumerate().all(|(place, choice)| !choices[..place].contains(choice));
        require(choices.len() >= 2 && distinct, "choices must list two or more different answers.")?;
        require((1..=choices.len()).contains(&self.answer), "answer must be a choice's number, from 1.")?;
        require((2..=MOST_RUNS).contains(&runs.len()), "there must be from 2 to 6 [[run]] tables.")?;
        require((8..=10_000).contains(&scale.steps), "scale.steps must be from 8 to 10000.")?;
        let epoch_fits = scale.batches_per_epoch.is_none_or(|batches| (1..=10_000).contains(&batches));
        require(epoch_fits, "scale.batches_per_epoch must be from 1 to 10000.")?;
        require(
            [scale.load, scale.load_per_core, scale.worker_start].iter().all(|it| (0.0..=100.0).contains(it)),
            "scale.load, load_per_core and worker_start must be from 0 to 100.",
        )?;
        require(claim.by > 1.0 && claim.by.is_finite(), "claim.by must be a factor above 1.")?;
        Metric::named(&claim.metric)?;
        if let Some(holds) = &self.holds {
            require(
                holds.at_least > 0.0 && holds.at_least <= 1.0,
                "holds.at_least must be a share up to 1.",
            )?;
            Metric::named(&holds.metric)?;
        }
        let on_the_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
        require(
            self.source.iter().all(|source| on_the_web(&source.url)),
            "source.url must begin with https://.",
        )?;
        for run in runs {
            require(!self.load_by(run).is_empty(), "load_by must list decoding, waiting or computing.")?;
            require(
                !self.fixes(run, "data"),
                "a lesson runs on the data that is open, so it cannot set data.",
            )?;
            self.config(run, &Config::default(), 1)?.check()?;
        }
        words::check("observation", &self.observation, false)?;
        words::check("question", &self.question, false)?;
        words::check("explanation", &self.explanation, true)?;
        words::check("pytorch", &self.pytorch, true)
    }
}
