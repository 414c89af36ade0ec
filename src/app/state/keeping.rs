//! What outlasts a reload: the visit, which is this tab's own, and the past runs and lessons, which all tabs share.

use loaderlab_core::fingerprint;

use super::App;
use crate::app::action::Stored;
use crate::app::course::Unfinished;
use crate::app::link::Mode;
use crate::app::queue::{Activity, Purpose};
use crate::app::run::{Origin, Run, SavedCheckpoint};
use crate::app::visit::{
    Changes, Contents, KeptAttempt, KeptFile, KeptMarks, KeptRun, KeptStudy, KeptTraces, Parts, Pictures,
    Visit, to_json,
};
use crate::classroom::Marks;
use crate::error::{Error, Result};
use crate::lab::NamedFile;
use crate::report::{Ending, Report};
use crate::study::Study;
use crate::versioned::parse;

/// Of a run that is under way, and of each run of a study or a lesson. A step takes up to 1 kB.
const MOST_STEPS: usize = 2000;
/// How often a run that is under way is stored.
const STORE_EVERY_MS: f64 = 5000.0;

impl App {
    /// Takes what [`Effect::Store`](crate::app::Effect::Store) gave, in this visit or another.
    pub fn restore_stored(&mut self, what: Stored, stored: &str) {
        match what {
            Stored::History => self.history.restore(stored),
            Stored::Progress => {
                self.progress.restore(stored);
                self.course.follow(self.progress.hand_in());
            }
        }
    }

    /// Notes that [`Effect::Store`](crate::app::Effect::Store) could not be carried out.
    pub fn storing_failed(&mut self, what: Stored) {
        match what {
            Stored::History => self.history.storing_failed(),
            Stored::Progress => self.progress.storing_failed(),
        }
        self.alerts.has_storage_failed = true;
    }

    /// Notes that the [`Changes`] could not be made.
    pub fn storing_the_visit_failed(&mut self) {
        self.keeper.is_failing = true;
        self.alerts.has_storage_failed = true;
    }

    /// A front end asks before it draws, so that what is shown as finished is stored.
    pub fn changes_to_store(&mut self) -> Option<Changes> {
        let mut keeper = std::mem::take(&mut self.keeper);
        let mut parts = Parts::default();
        let contents = self.contents(&mut parts);
        let changes = keeper.changes(contents, parts);
        self.keeper = keeper;
        changes
    }

    /// Has the run that is under way stored with the next changes, as when the page is about to go.
    pub fn keep_the_live_run(&mut self) {
        self.summarize();
        self.clock.stored_ms = self.clock.now_ms;
        if let Some(run) = self.queue.live_run().and_then(|id| self.runs.get_mut(id)) {
            run.revision += 1;
        }
    }

    pub(super) fn is_the_live_run_due(&self) -> bool {
        !self.keeper.is_failing && self.clock.now_ms - self.clock.stored_ms >= STORE_EVERY_MS
    }

    fn contents<'a>(&'a self, parts: &mut Parts<'a>) -> Contents {
        let mut contents = Contents {
            study: self.kept_study(parts),
            traces: self.kept_traces(parts),
            attempt: self.kept_attempt(parts),
            data: self.data.picked().cloned(),
            tab: Some(self.screen.tab),
            sweep_axes: Some(self.studies.axes.clone()),
            most_workers: self.studies.most_workers().into(),
            kernel_times: self.kernel_times.clone(),
            benchmark: self.benchmark.clone(),
            ..Contents::default()
        };
        if let Some(case) = &self.course.left_case {
            let part = format!("left-case-{}.json", self.course.revision);
            contents.left_case = Some(kept_unfinished(case, part, parts));
        }
        for run in self.runs.all().iter().filter(|run| self.is_worth_keeping(run)) {
            contents.runs.push(self.kept_run(run, parts));
        }
        if self.run().is_some_and(|run| run.origin == Origin::Sweep && !self.is_worth_keeping(run))
            && let Some(latest) = contents.runs.last_mut()
        {
            latest.is_selected = true;
        }
        if let Some(marks) = &self.marking.marks {
            let part = parts.add(format!("marks-{}.json", self.marking.revision), move || to_json(marks));
            contents.marks = Some(KeptMarks { part, student: self.marking.student.clone() });
        }
        let mut kept = |part, file: &'a NamedFile| KeptFile {
            part: parts.add(part, || file.bytes.0.clone()),
            name: file.name.clone(),
        };
        for file in &self.course.files {
            contents.lesson_files.push(kept(format!("lesson-{:08x}.toml", fingerprint(&file.bytes.0)), file));
        }
        if let Some(file) = self.form.initial_weights() {
            contents.initial_weights =
                Some(kept(format!("weights-{}.safetensors", self.form.weights_revision), file));
        }
        contents
    }

    /// Storing takes a core, so a study's runs wait until it has been measured.
    fn is_worth_keeping(&self, run: &Run) -> bool {
        let is_pinned = self.runs.pinned().is_some_and(|pinned| pinned.id == run.id);
        match run.origin {
            Origin::Sweep => !self.queue.has(Purpose::Sweep),
            Origin::Lesson => is_pinned || !self.queue.has(Purpose::Lesson),
            Origin::Playground => run.revision > 0 || run.report().ending.is_some(),
            Origin::File(_) => true,
        }
    }

    fn kept_run<'a>(&self, run: &'a Run, parts: &mut Parts<'a>) -> KeptRun {
        let (name, is_live) = (format!("run-{}", run.id.0), self.queue.live_run() == Some(run.id));
        let report = move || {
            if !is_live {
                return run.report().to_json().into();
            }
            let mut report = run.report().abridged(MOST_STEPS);
            report.ending = Some(Ending::Stopped);
            report.to_json().into()
        };
        let pictures = || {
            let (preview, evaluation) = (run.preview.clone(), run.evaluation.clone());
            to_json(&Pictures { preview, evaluation, classified: run.classified.clone() })
        };
        KeptRun {
            origin: run.origin.clone(),
            number: run.number,
            is_selected: self.run().is_some_and(|selected| selected.id == run.id),
            is_pinned: self.runs.pinned().is_some_and(|pinned| pinned.id == run.id),
            report_part: parts.add(format!("{name}-{}.json", run.revision), report),
            pictures_part: Some(parts.add(format!("{name}-{}-pictures.json", run.revision), pictures)),
            checkpoint_part: run.checkpoint.as_ref().map(|saved| {
                let part = format!("{name}-step-{}.safetensors", saved.step);
                (parts.add(part, || saved.file.bytes.0.clone()), saved.step)
            }),
        }
    }

    fn kept_study<'a>(&'a self, parts: &mut Parts<'a>) -> Option<KeptStudy> {
        let study = self.studies.study()?;
        let is_growing =
            matches!(self.queue.activity(), Activity::Studying { study, .. } if study.has_results);
        let steps = if is_growing { 0 } else { MOST_STEPS };
        let name = format!("study-{}-{steps}.json", self.studies.revision);
        Some(KeptStudy {
            part: parts.add(name, move || study.abridged(steps).to_json().into()),
            file: self.studies.file_name().map(String::from),
            is_of_this_data: self.studies.data_generation().map(|then| self.data.is_or_was(then)),
        })
    }

    fn kept_traces<'a>(&'a self, parts: &mut Parts<'a>) -> Option<KeptTraces> {
        let name = format!("traces-{}.json", self.traces.revision);
        if let Some((file, choices)) = &self.traces.unread {
            return Some(KeptTraces { part: parts.add(name, || file.clone()), choices: *choices });
        }
        let choices = self.traces.open.as_ref()?.opened.choices;
        Some(KeptTraces { part: parts.add(name, || self.traces.file(true).unwrap_or_default()), choices })
    }

    fn kept_attempt<'a>(&'a self, parts: &mut Parts<'a>) -> Option<KeptAttempt> {
        let lesson = self.course.name()?.into();
        if let Some(unfinished) = &self.course.unfinished {
            return Some(kept_unfinished(unfinished, "attempt.json".into(), parts));
        }
        let attempt = self.course.attempt().filter(|attempt| !attempt.results().is_empty())?;
        let turns = attempt.turns.changes.len() + usize::from(attempt.turns.is_closed);
        let name = format!("attempt-{:08x}-{turns}.json", attempt.fingerprint());
        let part = parts.add(name, || to_json(&attempt.progress(MOST_STEPS)));
        Some(KeptAttempt {
            part,
            lesson,
            prediction: attempt.prediction,
            is_over: attempt.outcome().is_some(),
        })
    }

    /// For a case that is being left. Its runs would tell its settings, so they go with it.
    pub(super) fn put_the_case_away(&mut self) {
        self.runs.forget_those_of_lessons();
        if let (Some(name), Some(attempt)) = (self.course.name(), self.course.attempt())
            && !attempt.results().is_empty()
        {
            let (so_far, prediction) = (to_json(&attempt.progress(MOST_STEPS)), attempt.prediction);
            self.course.unfinished = Some(Unfinished { name: name.into(), so_far, prediction });
        }
    }

    /// Shows the first and the latest run of a case that the student has come back to.
    pub(super) fn take_the_case_out(&mut self) {
        let reports = self.course.attempt().map(|attempt| attempt.runs.clone()).unwrap_or_default();
        for (index, report) in reports.into_iter().enumerate() {
            let id = self.runs.open(Origin::Lesson, report).id;
            if index == 0 {
                self.runs.pin(id);
            }
            self.select(id);
        }
    }

    /// The first half, before the address has had its say. A part that is damaged costs only itself.
    pub(super) fn take_back(&mut self, visit: &mut Visit) -> Vec<Error> {
        let (Visit { contents, parts }, mut problems) = (visit, Vec::new());
        let mut take = |part: &str| parts.remove(part).ok_or_else(|| Error::file(t!(visit_is_gone)));
        let mut file = |KeptFile { part, name }| take(&part).map(|bytes| NamedFile::new(name, bytes));
        for kept in contents.lesson_files.drain(..) {
            problems.extend(file(kept).map(|file| self.course.keep_file(file)).err());
        }
        if let Some(kept) = contents.initial_weights.take() {
            problems.extend(file(kept).map(|file| self.form.start_from(Some(file))).err());
        }
        let mut unfinished = |kept: Option<KeptAttempt>| {
            let KeptAttempt { part, lesson: name, prediction, .. } = kept?;
            Some(Unfinished { name, so_far: take(&part).ok()?, prediction })
        };
        self.course.unfinished = unfinished(contents.attempt.take());
        self.course.left_case = unfinished(contents.left_case.take());
        if let Some(KeptTraces { part, choices }) = contents.traces.take() {
            problems.extend(take(&part).map(|file| self.traces.unread = Some((file, choices))).err());
        }
        if let Some(KeptStudy { part, file, is_of_this_data }) = contents.study.take() {
            // The data that a visit opens with is of generation 0.
            let generation = is_of_this_data.map(|is_of_it| if is_of_it { 0 } else { u32::MAX - 1 });
            let study = take(&part).and_then(|json| Study::from_any_json(&json));
            problems.extend(study.map(|study| self.studies.open(file, study, generation)).err());
        }
        if let Some(KeptMarks { part, student }) = contents.marks.take() {
            self.marking.marks =
                take(&part).ok().and_then(|json| parse::<Marks>(&json).ok()).filter(Marks::is_sound);
            self.marking.student = student;
        }
        if let Some(name) = contents.data.take()
            && self.form.config().data.is_none()
        {
            self.data.miss(name);
        }
        if let Some(axes) = contents.sweep_axes.take() {
            self.studies.axes = axes;
        }
        self.studies.set_most_workers(std::mem::take(&mut contents.most_workers));
        self.kernel_times = contents.kernel_times.take();
        self.benchmark = contents.benchmark.take();
        problems
    }

    /// The second half, once the lesson or the playground is open.
    pub(super) fn take_back_runs(&mut self, Visit { contents, mut parts }: Visit) -> Vec<Error> {
        let mut problems = Vec::new();
        for kept in contents.runs {
            problems.extend(self.take_back_run(kept, &mut |part| parts.remove(part)).err());
        }
        if let Some(tab) = contents.tab {
            self.screen.tab = tab;
        }
        problems
    }

    fn take_back_run(&mut self, kept: KeptRun, take: &mut dyn FnMut(&str) -> Option<Vec<u8>>) -> Result<()> {
        let report =
            Report::from_json(&take(&kept.report_part).ok_or_else(|| Error::file(t!(visit_is_gone)))?)?;
        let is_of_a_lesson = kept.origin == Origin::Lesson;
        let was_cut_short = kept.origin == Origin::Playground && kept.number.is_none();
        let run = self.runs.open(kept.origin, report);
        run.number = kept.number;
        run.checkpoint =
            kept.checkpoint_part.and_then(|(part, step)| Some(SavedCheckpoint::new(step, take(&part)?)));
        if let Some(Ok(Pictures { preview, evaluation, classified })) =
            kept.pictures_part.and_then(|part| take(&part)).map(|json| parse(&json))
        {
            (run.preview, run.evaluation, run.classified) = (preview, evaluation, classified);
        }
        let id = run.id;
        if kept.is_pinned {
            self.runs.pin(id);
        }
        // A run that the reload cut short never reached the history.
        if was_cut_short {
            self.add_to_history(id);
        }
        let has_begun = self.course.unfinished.is_some()
            || self.course.attempt().is_some_and(|it| !it.results().is_empty());
        if kept.is_selected && (self.mode() != Mode::Lessons || (is_of_a_lesson && has_begun)) {
            self.runs.select(Some(id));
        }
        Ok(())
    }
}

fn kept_unfinished<'a>(unfinished: &'a Unfinished, part: String, parts: &mut Parts<'a>) -> KeptAttempt {
    let Unfinished { name, so_far, prediction } = unfinished;
    let part = parts.add(part, || so_far.clone());
    KeptAttempt { part, lesson: name.clone(), prediction: *prediction, is_over: false }
}
