//! Files in and out: reports, weights, checkpoints and lessons, and what is stored between visits.

use super::App;
use crate::app::action::{Download, Effect, Stored, Tab};
use crate::app::link::Mode;
use crate::app::queue::{Errand, Purpose};
use crate::app::run::{Origin, Run};
use crate::app::snapshot::Snapshot;
use crate::classroom::{self, HandIn};
use crate::error::{Error, Result};
use crate::export;
use crate::lab::{FileKind, NamedFile, StartFrom, Task};
use crate::model::{Network, Weights};
use crate::platform::Bulk;
use crate::report::Report;
use crate::study::Study;
use crate::study::lesson::Lesson;
use crate::trace::Request;
use crate::train::Checkpoint;
use crate::versioned::format_of;

impl App {
    /// A file that is none of ours goes to the reader of the kind that was `wanted`, which says what is wrong with it.
    pub(super) fn open_file(&mut self, wanted: FileKind, file: NamedFile) -> Result<()> {
        match FileKind::of(&file.bytes.0).unwrap_or(wanted) {
            FileKind::Lesson => {
                let lesson = Lesson::from_file(&file.name, &file.bytes.0)?;
                self.turn_to(Some(file.name));
                self.take_lesson(Ok(lesson));
            }
            FileKind::Weights => {
                self.check_weights(&file).map_err(|error| error.within(&file.name))?;
                self.alerts.clear();
                self.go_to(None);
                self.form.start_from(Some(file));
            }
            FileKind::Report if format_of(&file.bytes.0).as_deref() == Some(HandIn::FORMAT) => {
                self.mark(classroom::Request::Read(file.name, file.bytes));
            }
            _ if self.queue.is_training() => {
                return Err(Error::settings(t!(file_while_training, name = file.name)));
            }
            FileKind::Checkpoint => {
                let Checkpoint { config, progress, .. } = file.checkpoint()?;
                let config = config.taking(self.form.config(), |setting| setting.local);
                let purpose = Purpose::Train { from_step: Some(progress.step), adopts_settings: true };
                self.go_to(None);
                self.launch(Errand { task: Task::Train(config, StartFrom::Checkpoint(file)), purpose });
            }
            FileKind::Report => {
                let study = Study::from_any_json(&file.bytes.0).map_err(|error| error.within(&file.name))?;
                let is_lesson = study.lesson_result.as_ref().is_some_and(|result| !result.unfinished);
                if !is_lesson || !study.runs.is_empty() {
                    self.open_study(file.name.clone(), study)?;
                }
                if is_lesson {
                    self.mark(classroom::Request::Read(file.name, file.bytes));
                }
            }
        }
        Ok(())
    }

    /// As far as the model is known yet, they must be its weights. The lab checks again when a run starts.
    fn check_weights(&self, file: &NamedFile) -> Result<()> {
        let model = self.resolved_config().model;
        match self.data.classes().and_then(|classes| Network::new(&model, classes).ok()) {
            Some(network) => Weights::from_safetensors(&network, &file.bytes.0).map(drop),
            None if FileKind::of(&file.bytes.0).is_some() => Ok(()),
            None => Err(Error::file(t!(not_safetensors))),
        }
    }

    /// Of a study, the last run goes on show, so that the headline is never another file's.
    fn open_study(&mut self, name: String, study: Study) -> Result<()> {
        let last = study.runs.last().cloned().ok_or_else(|| Error::file(t!(study_is_empty, name)))?;
        self.alerts.clear();
        self.go_to(None);
        let id = self.runs.open(Origin::File(name.clone()), last).id;
        self.select(id);
        if study.runs.len() == 1 {
            self.add_to_history(id);
        } else {
            self.studies.open(Some(name), study);
            self.screen.tab = Tab::Sweep;
        }
        Ok(())
    }

    /// The answer to [`Effect::Fetch`].
    pub fn lesson_fetched(&mut self, path: &str, bytes: Result<Vec<u8>>) {
        if self.course.is_fetching() && self.course.name() == Some(path) {
            let bytes = bytes.map_err(|error| error.within(path));
            self.take_lesson(bytes.and_then(|bytes| Lesson::from_file(path, &bytes)));
            self.continue_lesson();
        }
    }

    pub(super) fn download(&mut self, download: Download) -> Result<()> {
        self.summarize();
        let (name, bytes) = match download {
            Download::Report if let Some(attempt) = self.course.attempt() => {
                ("loaderlab-lesson.json", attempt.study(&self.progress.hand_in().student).to_json().into())
            }
            Download::HandIn if self.progress.hand_in().student.trim().is_empty() => {
                return Err(Error::settings(t!(hand_in_needs_name)));
            }
            Download::HandIn => {
                self.alerts.refuse(Vec::new());
                ("loaderlab-hand-in.json", self.progress.hand_in().to_json().into())
            }
            Download::Marks => {
                let marks = self.marking.marks.as_ref().ok_or_else(|| Error::file(t!(nothing_to_save)))?;
                ("loaderlab-marks.csv", marks.csv.clone())
            }
            Download::Report => ("loaderlab-report.json", self.report()?.to_json().into()),
            Download::Csv => ("loaderlab-steps.csv", export::csv(self.run_to_save()?.report()).into()),
            Download::Trace => ("loaderlab-trace.json", export::trace(self.run_to_save()?.report()).into()),
            Download::Chart | Download::Timeline => {
                self.run_to_save()?;
                self.effects.push(Effect::SavePicture(download));
                return Ok(());
            }
            Download::Brief => return Err(Error::file(t!(nothing_to_save))),
            Download::Study => {
                let study = self.studies.study().ok_or_else(|| Error::file(t!(nothing_to_save)))?;
                ("loaderlab-study.json", study.to_json().into())
            }
            Download::Script => ("train.py", self.experiment().script()?.into()),
            Download::Weights => {
                ("loaderlab-weights.safetensors", self.checkpoint_to_save()?.checkpoint()?.weights_file()?)
            }
            Download::Checkpoint => {
                ("loaderlab-checkpoint.safetensors", self.checkpoint_to_save()?.bytes.0.clone())
            }
        };
        self.effects.push(Effect::Save(NamedFile::new(name, bytes)));
        Ok(())
    }

    fn run_to_save(&self) -> Result<&Run> {
        self.run().ok_or_else(|| Error::file(t!(nothing_to_save)))
    }

    fn checkpoint_to_save(&self) -> Result<&NamedFile> {
        let run = self.trained_run()?;
        Checkpoint::check_single(&run.report().config)?;
        run.checkpoint.as_ref().map(|saved| &saved.file).ok_or_else(|| Error::file(t!(nothing_to_save)))
    }

    /// The selected run's report, with the kernel times if they are of the same step.
    fn report(&self) -> Result<Report> {
        let run = self.run_to_save()?;
        let mut report = run.report().clone();
        let is_its_own = |(config, _): &&(_, _)| run.file_name().is_none() && *config == run.config();
        if let Some((_, profile)) = self.kernel_times.as_ref().filter(is_its_own) {
            report.kernel_profile = Some(profile.clone());
        }
        Ok(report)
    }

    /// Takes what [`Effect::Store`] gave, in this visit or another.
    pub fn restore_stored(&mut self, what: Stored, stored: &str) {
        match what {
            Stored::History => self.history.restore(stored),
            Stored::Progress => self.progress.restore(stored),
        }
    }

    /// Notes that [`Effect::Store`] could not be carried out.
    pub fn storing_failed(&mut self, what: Stored) {
        match what {
            Stored::History => self.history.storing_failed(),
            Stored::Progress => self.progress.storing_failed(),
        }
    }

    /// What to store as the page or the window goes, and the checkpoint that belongs to it.
    pub fn snapshot(&mut self) -> (String, Option<&[u8]>) {
        self.summarize();
        let run = self.run().filter(|run| run.origin != Origin::Lesson).or(self.runs.latest_own());
        let checkpoint = run.and_then(|run| run.checkpoint.as_ref()).map(|saved| &saved.file.bytes.0[..]);
        (Snapshot::write(run, self.studies.study(), self.trace()), checkpoint)
    }

    /// Shows no run, and loses none.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn set_run_aside(&mut self) {
        self.runs.select(None);
    }

    /// Brings a snapshot back, without getting in the way of whatever has begun since.
    pub fn restore(&mut self, snapshot: &str, checkpoint: Option<Vec<u8>>) {
        let Snapshot { run, study, diagnosis, .. } = match Snapshot::read(snapshot) {
            Ok(snapshot) => snapshot,
            Err(cause) => return self.complain(t!(snapshot_unreadable, cause)),
        };
        if let Some(study) = study.filter(|_| self.studies.study().is_none()) {
            self.studies.open(None, study);
        }
        if let Some((names, json)) = diagnosis.filter(|_| self.traces.is_shown && self.traces.requests == 0) {
            self.read_traces(Request::Saved(names, Bulk(json.into())));
        }
        let Some(stored) = run else { return };
        let is_free = self.mode() != Mode::Lessons && self.run().is_none() && !self.queue.is_training();
        let checkpoint = checkpoint.and_then(|bytes| stored.checkpoint(bytes));
        let run = self.runs.open(stored.file.map_or(Origin::Playground, Origin::File), stored.report);
        (run.checkpoint, run.number) = (checkpoint, stored.number);
        let id = run.id;
        // A run that the reload cut short never reached the history.
        if stored.number.is_none() {
            self.add_to_history(id);
        }
        if is_free {
            self.runs.select(Some(id));
        }
    }
}
