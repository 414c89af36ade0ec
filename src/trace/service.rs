//! The worker that opens traces, one file after another, so that only one is ever held.

use std::cell::Cell;

use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::compare::are_ranks;
use super::diagnose::diagnose;
use super::file::DiagnosisFile;
use super::read::{Input, Read, is_named_as_trace, read};
use super::run::{JobRun, Opened};
use super::sample::Imagined;
use crate::data::Entry;
use crate::diagnosis::Knobs;
use crate::error::{Error, Result};
use crate::platform::{Bulk, File, Inbox, Service, now_ms};
use crate::text::shortened;

const PROGRESS_EVERY_MS: f64 = 100.0;
const MOST_FILES: usize = 4096;
/// With more runs than this, each keeps its figures but only its latest steps.
const MOST_WHOLE_RUNS: usize = 8;
const STEPS_OF_MANY: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Request {
    Files(Vec<Entry>),
    /// A diagnosis, with the names that its runs had.
    Saved(Vec<String>, Bulk<u8>),
    Sample,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Reply {
    /// The file's name, and the share of all files that has been read.
    Reading(String, f64),
    Done(Result<Box<Opened>>),
}

pub struct TraceReader;

impl Service for TraceReader {
    const NAME: &'static str = "traces";
    #[cfg(target_arch = "wasm32")]
    const BINARY: Option<&'static str> = Some("traces");
    type Request = Request;
    type Reply = Reply;

    async fn serve(mut requests: Inbox<Request>, reply: impl Fn(Reply) + 'static) {
        while let Some(request) = requests.next().await {
            let opened = Self::open(request, &|name, share| reply(Reply::Reading(name.into(), share))).await;
            reply(Reply::Done(opened.map(Box::new)));
        }
    }
}

impl TraceReader {
    /// Dropping the future stops the work.
    pub async fn open(request: Request, progress: &dyn Fn(&str, f64)) -> Result<Opened> {
        let (runs, best) = match request {
            Request::Files(entries) => open_files(entries, progress).await?,
            Request::Saved(names, json) => {
                let DiagnosisFile { runs, best } = DiagnosisFile::from_json(&json.0)?;
                (names.into_iter().chain(std::iter::repeat(String::new())).zip(runs).collect(), best)
            }
            Request::Sample => {
                let DiagnosisFile { mut runs, .. } =
                    open_one("", Input::of_bytes(Imagined::SAMPLE.trace().into()), &drop).await?;
                runs[0].notices.clear();
                runs[0].add_notice(|| t!(notice_sample));
                (vec![(t!(trace_sample_name), runs.remove(0))], None)
            }
        };
        let (names, runs) = runs.into_iter().unzip();
        Ok(DiagnosisFile { runs, best }.opened(names))
    }
}

async fn open_one(name: &str, input: Input, progress: &dyn Fn(u64)) -> Result<DiagnosisFile> {
    match read(name, input, progress).await? {
        Read::Trace(contents) => Ok(DiagnosisFile { runs: vec![diagnose(&contents)?], best: None }),
        Read::Diagnosis(json) => DiagnosisFile::from_json(&json),
    }
}

type Named = Vec<(String, JobRun)>;

/// In a folder, only what is named as a trace is read, unless nothing is. One bad file does not keep the rest shut.
async fn open_files(entries: Vec<Entry>, progress: &dyn Fn(&str, f64)) -> Result<(Named, Option<Knobs>)> {
    let folder = entries.first().map(|entry| entry.path.clone()).unwrap_or_default();
    let mut files = Vec::from_iter(entries.into_iter().filter_map(|entry| Some((entry.path, entry.file?))));
    if files.iter().any(|(path, _)| is_named_as_trace(path)) {
        files.retain(|(path, _)| is_named_as_trace(path) || !path.contains('/'));
    } else if files.iter().all(|(path, _)| path.contains('/')) {
        files.truncate(1);
    }
    if files.len() > MOST_FILES {
        return Err(Error::file(t!(trace_too_many_files, limit = MOST_FILES)).within(folder));
    }
    // Ranks and cycles are numbered, so shorter names come first. Files that were given one by one keep their order.
    files.sort_by_key(|(path, _)| path.contains('/').then(|| (path.len(), path.clone())));

    let size = |file: &File| file.size().unwrap_or(0) as f64;
    let (all_bytes, told_ms) =
        (files.iter().map(|(_, file)| size(file)).sum::<f64>().max(1.0), Cell::new(f64::MIN));
    let (mut runs, mut failures, mut best, mut done_bytes) = (Named::new(), Vec::new(), None, 0.0);
    let is_many = files.len() > MOST_WHOLE_RUNS;
    for (path, file) in files {
        let name = shortened(path.rsplit('/').next().unwrap_or_default(), 80);
        let tell = |bytes: u64| {
            if now_ms() - told_ms.get() >= PROGRESS_EVERY_MS {
                told_ms.set(now_ms());
                progress(&name, (done_bytes + bytes as f64) / all_bytes);
            }
        };
        tell(0);
        match async { open_one(&name, Input::of_file(file.clone())?, &tell).await }.await {
            Ok(opened) => {
                best = best.or(opened.best);
                runs.extend(
                    opened
                        .runs
                        .into_iter()
                        .map(|run| (name.clone(), if is_many { abridged(run) } else { run })),
                );
            }
            Err(error) => failures.push(error.within(&name)),
        }
        done_bytes += size(&file);
    }
    if runs.is_empty() {
        return Err(failures
            .into_iter()
            .next()
            .unwrap_or_else(|| Error::file(t!(trace_folder_is_empty)).within(folder)));
    }
    if let Some(error) = failures.first() {
        let say = || t!(notice_files_left_out, files = failures.len(), error);
        runs.iter_mut().for_each(|(_, run)| run.add_notice(say));
    }
    if are_ranks(runs.iter().map(|(_, run)| run)) {
        runs.sort_by_key(|(_, run)| run.rank);
        runs.iter_mut().for_each(|(name, run)| *name = t!(rank_numbered, rank = run.rank.unwrap_or(0)));
    }
    Ok((runs, best))
}

fn abridged(mut run: JobRun) -> JobRun {
    run.omitted_steps += run.steps.drain(..run.steps.len().saturating_sub(STEPS_OF_MANY)).len();
    let recent = run.steps.last().map_or(0, |last| last.step.saturating_sub(MOST_WHOLE_RUNS as u64));
    run.timeline.retain(|stretch| stretch.step > recent || recent == 0);
    run
}
