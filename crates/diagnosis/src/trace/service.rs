//! The worker that opens traces, one file after another, so that only one is ever held.

use std::cell::Cell;

use futures::StreamExt;
use serde::{Deserialize, Serialize};

use super::diagnose::diagnose;
use super::file::DiagnosisFile;
use super::grouping::{Named, latest_cycles};
use super::read::{Input, Read, each_trace, read};
use super::run::{JobRun, Opened};
use super::sample::Imagined;
use crate::error::{Error, Result};
use crate::kind::is_named_as_json;
use crate::platform::Entry;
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
    /// A diagnosis that has been read already.
    Saved(Bulk<u8>),
    /// Diagnoses of ranks of one job, which were opened one after another.
    Ranks(Vec<Bulk<u8>>),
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
        let file = match request {
            Request::Files(entries) => open_files(entries, progress).await?,
            Request::Saved(json) => DiagnosisFile::from_json(&json.0)?,
            Request::Ranks(diagnoses) => {
                let mut file = DiagnosisFile::default();
                for json in diagnoses {
                    file.runs.extend(DiagnosisFile::from_json(&json.0)?.runs);
                }
                file
            }
            Request::Sample => {
                let mut file = open_one("", Input::of_bytes(Imagined::SAMPLE.trace().into()), &drop).await?;
                file.runs[0].notices = vec![sentence!(notice_sample)];
                file
            }
        };
        Ok(file.opened())
    }
}

async fn open_one(name: &str, input: Input<'_>, progress: &dyn Fn(u64)) -> Result<DiagnosisFile> {
    match read(name, input, progress).await? {
        Read::Trace(contents) => {
            Ok(DiagnosisFile { runs: vec![diagnose(&contents)?], ..DiagnosisFile::default() })
        }
        Read::Diagnosis(json) => DiagnosisFile::from_json(&json),
    }
}

/// In a folder, only what is named as a trace is read, unless nothing is. One bad file does not keep the rest shut.
async fn open_files(entries: Vec<Entry>, progress: &dyn Fn(&str, f64)) -> Result<DiagnosisFile> {
    let folder = entries.first().map(|entry| entry.path.clone()).unwrap_or_default();
    let mut files = Vec::from_iter(entries.into_iter().filter_map(|entry| Some((entry.path, entry.file?))));
    if files.iter().any(|(path, _)| is_named_as_json(path)) {
        files.retain(|(path, _)| is_named_as_json(path) || !path.contains('/'));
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
    let (mut found, mut done_bytes) =
        (Found { is_many: files.len() > MOST_WHOLE_RUNS, ..Found::default() }, 0.0);
    for (path, file) in files {
        let tell = |bytes: u64| {
            if now_ms() - told_ms.get() >= PROGRESS_EVERY_MS {
                told_ms.set(now_ms());
                progress(&name_of(&path), ((done_bytes + bytes as f64) / all_bytes).min(1.0));
            }
        };
        tell(0);
        found.open_file(&path, &file, &tell).await;
        done_bytes += size(&file);
    }
    let Found { runs, failures, rest, .. } = found;
    if runs.is_empty() {
        let nothing = || Error::file(t!(trace_folder_is_empty)).within(folder);
        return Err(failures.into_iter().next().unwrap_or_else(nothing));
    }
    let mut runs = latest_cycles(runs);
    if let Some(error) = failures.first() {
        for (_, run) in &mut runs {
            run.notices.push(sentence!(notice_files_left_out, files = failures.len(), error));
        }
    }
    let (names, runs) = runs.into_iter().map(|(path, run)| (name_of(&path), run)).unzip();
    Ok(DiagnosisFile { runs, names, ..rest })
}

/// What the files have given so far. Each run is with its file's path.
#[derive(Default)]
struct Found {
    runs: Named,
    failures: Vec<Error>,
    /// All but the runs. Choices hold only for a file that is opened by itself.
    rest: DiagnosisFile,
    is_many: bool,
}

impl Found {
    async fn open_file(&mut self, path: &str, file: &File, tell: &dyn Fn(u64)) {
        let (first, mut members) = (self.runs.len(), 0);
        let mut open_member = async |inner: &str, input: Result<Input<'_>>| {
            members += 1;
            self.is_many |= members > MOST_WHOLE_RUNS;
            if members <= MOST_FILES {
                self.open(&format!("{path}/{inner}"), input, tell).await;
            }
        };
        let failure = match each_trace(path, file, &mut open_member).await {
            Ok(false) => return self.open(path, Input::of_file(file.clone()), tell).await,
            Ok(true) if members == 0 => Some(Error::file(t!(trace_is_archive))),
            Ok(true) if members > MOST_FILES => {
                Some(Error::file(t!(trace_too_many_files, limit = MOST_FILES)))
            }
            Ok(true) => None,
            Err(error) => Some(error),
        };
        self.failures.extend(failure.map(|error| error.within(name_of(path))));
        self.runs[first..].sort_by_key(|(path, _)| (path.len(), path.clone()));
    }

    async fn open(&mut self, path: &str, input: Result<Input<'_>>, tell: &dyn Fn(u64)) {
        match async { open_one(&name_of(path), input?, tell).await }.await {
            Ok(mut file) => {
                let runs = std::mem::take(&mut file.runs);
                let best = self.rest.best.or(file.best);
                self.rest =
                    if self.runs.is_empty() { file } else { DiagnosisFile { best, ..Default::default() } };
                for run in runs {
                    self.runs.push((path.into(), if self.is_many { abridged(run) } else { run }));
                }
            }
            Err(error) => self.failures.push(error.within(name_of(path))),
        }
    }
}

fn name_of(path: &str) -> String {
    shortened(path.rsplit('/').next().unwrap_or_default(), 80)
}

fn abridged(mut run: JobRun) -> JobRun {
    run.keep_latest(STEPS_OF_MANY);
    let recent = run.steps.last().map_or(0, |last| last.step.saturating_sub(MOST_WHOLE_RUNS as u64));
    run.timeline.retain(|stretch| stretch.step > recent || recent == 0);
    run
}
