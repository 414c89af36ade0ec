//! What a study's runs come to: which is fastest, which cannot be told from it, and how sure that is.

use super::format::{Study, loader_label};
use super::search::CLOSE_ENOUGH;
use crate::config::{Config, SETTINGS, Setting};
use crate::diagnosis::Verdict;
use crate::report::{NoticeKind, Report};
use crate::text::{fixed, percent};

/// Two runs of the same settings differ by about this share, however steady each is.
const LEAST_NOISE: f64 = 0.02;

/// Of one combination of settings, in images a second.
#[derive(Clone, Copy)]
pub struct Speed {
    pub mean: f64,
    /// Either side of the mean. `None` if the run was too short to have parts.
    pub spread: Option<f64>,
}

impl Speed {
    pub fn ties_with(self, other: Self) -> bool {
        let noise = self.spread.unwrap_or(0.0) + other.spread.unwrap_or(0.0);
        (self.mean - other.mean).abs() <= noise.max(LEAST_NOISE * self.mean)
    }

    pub fn text(self) -> String {
        match self.spread {
            Some(spread) => format!("{} ± {}", fixed(self.mean, 0), fixed(spread.ceil(), 0)),
            None => fixed(self.mean, 0),
        }
    }
}

impl Study {
    pub(super) fn repeat_of(&self, run: &Report) -> Option<&Report> {
        self.repeats.iter().find(|repeat| repeat.config == run.config)
    }

    /// Over the run and its repeat, if it has one.
    pub fn speed(&self, run: &Report) -> Option<Speed> {
        let first = run.summary()?;
        let second = self.repeat_of(run).and_then(Report::summary).unwrap_or(first);
        let apart = (first.images_per_s - second.images_per_s).abs() / 2.0;
        let spreads = [first.images_per_s_spread, second.images_per_s_spread, (apart > 0.0).then_some(apart)];
        Some(Speed {
            mean: first.images_per_s.midpoint(second.images_per_s),
            spread: spreads.into_iter().flatten().reduce(f64::max),
        })
    }

    /// With their indices. Runs that are too short to tell count only if all are.
    pub(super) fn ranked(&self) -> impl Iterator<Item = (usize, Speed)> {
        let can_tell =
            |run: &Report| run.summary().is_some_and(|summary| summary.verdict != Verdict::Unknown);
        let any_can = self.runs.iter().any(can_tell);
        let runs = self.runs.iter().enumerate().filter(move |(_, run)| can_tell(run) || !any_can);
        runs.filter_map(|(index, run)| Some((index, self.speed(run)?)))
    }

    pub(super) fn fastest(&self) -> Option<(usize, Speed)> {
        self.ranked().max_by(|a, b| a.1.mean.total_cmp(&b.1.mean))
    }

    /// The workers that `train` would advise, by the first run that predicts anything.
    pub(super) fn predicted_workers(&self) -> Option<usize> {
        self.runs.iter().find_map(|run| run.summary()?.enough_workers)
    }

    /// The settings that are not the same in all runs. How much longer a run was made is of no interest beside others.
    pub fn varied(&self) -> Vec<&'static Setting> {
        let configs: Vec<_> = self.runs.iter().map(Report::latest_config).collect();
        let differing = |configs: &[Config]| {
            let differs =
                |it: &&Setting| configs.iter().any(|config| it.text(config) != it.text(&configs[0]));
            SETTINGS.iter().filter(differs).collect::<Vec<_>>()
        };
        let as_planned: Vec<_> =
            configs.iter().map(|config| Config { min_seconds: 0.0, ..config.clone() }).collect();
        Some(differing(&as_planned))
            .filter(|varied| !varied.is_empty())
            .unwrap_or_else(|| differing(&configs))
    }

    /// A few sentences on a sweep's or on tune's runs.
    pub fn conclusion(&self) -> Vec<String> {
        let mut sentences =
            if self.best.is_some() { self.of_tune() } else { self.of_sweep() }.unwrap_or_default();
        let short =
            self.runs.iter().filter_map(Report::summary).filter(|it| it.verdict == Verdict::Unknown).count();
        sentences.extend((short > 0).then(|| t!(study_too_short, runs = short)));
        sentences
    }

    fn of_sweep(&self) -> Option<Vec<String>> {
        let (fastest, speed) =
            self.fastest().filter(|_| self.runs.len() > 1 && self.lesson_result.is_none())?;
        let varied = self.varied();
        let label = |index: usize| {
            format!("{}. {}", index + 1, self.runs[index].latest_config().describe(varied.iter().copied()))
                .trim_end()
                .to_owned()
        };
        let tied: Vec<_> = self
            .ranked()
            .filter(|(_, other)| speed.ties_with(*other))
            .map(|(index, _)| label(index))
            .collect();
        let mut sentences = vec![match tied.len() {
            ..=1 => t!(sweep_fastest, run = label(fastest), speed = speed.text()),
            count => t!(sweep_tie, count, runs = tied.join("; ")),
        }];
        sentences.extend(self.confirmation(&self.runs[fastest]));
        Some(sentences)
    }

    fn of_tune(&self) -> Option<Vec<String>> {
        let best = self.best.as_ref()?;
        let with = |workers, prefetch| {
            self.runs
                .iter()
                .find(|run| (run.config.num_workers, run.config.prefetch_factor) == (workers, prefetch))
        };
        let run = with(best.num_workers, best.prefetch_factor)?;
        let (summary, speed) = (run.summary()?, self.speed(run)?.text());
        let (busy, cores) = (percent(summary.gpu_utilization), fixed(summary.cpu_cores_used, 1));
        let mut sentences = vec![t!(tune_conclusion, settings = loader_label(best), speed, busy, cores)];
        sentences.extend(self.confirmation(run));
        if let Some(predicted) = self.predicted_workers().filter(|&workers| workers != best.num_workers) {
            let tried = self
                .runs
                .iter()
                .find(|run| run.config.num_workers == predicted)
                .and_then(|run| self.speed(run));
            let best_mean = self.speed(run)?.mean;
            sentences.push(match tried {
                // It would have won, had it been long enough to rank.
                Some(speed) if speed.mean * CLOSE_ENOUGH > best_mean => {
                    t!(tune_advice_too_short, predicted, speed = speed.text())
                }
                Some(speed) if predicted > best.num_workers && speed.mean >= CLOSE_ENOUGH * best_mean => {
                    t!(tune_fewer_than_predicted, predicted, speed = speed.text())
                }
                Some(speed) => t!(tune_more_than_predicted, predicted, speed = speed.text()),
                None => t!(tune_capped, predicted),
            });
        }
        if run.notices.iter().all(|notice| notice.kind != NoticeKind::OwnPipeline) {
            sentences.push(t!(tune_scope));
        }
        Some(sentences)
    }

    fn confirmation(&self, run: &Report) -> Option<String> {
        let [first, second] =
            [run, self.repeat_of(run)?].map(|run| run.summary().map(|it| fixed(it.images_per_s, 0)));
        Some(t!(study_confirmed, first = first?, second = second?))
    }
}
