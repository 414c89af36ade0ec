//! Files in and out: reports, weights, checkpoints and lessons. Only what has opened changes the view or stops a run.

use safetensors::SafeTensors;

use super::App;
use crate::app::action::{Choice, Download, Effect, Tab};
use crate::app::queue::{Errand, Purpose};
use crate::app::run::{Origin, Run};
use crate::data::Source;
use crate::error::{Error, Result};
use crate::lab::{Asked, FileKind, NamedFile, Recognised, Sample, StartFrom, Task};
use crate::model::{Network, Weights};
use crate::report::Report;
use crate::study::Study;
use crate::study::lesson::Lesson;
use crate::train::Checkpoint;
use crate::{classroom, export, trace};

impl App {
    pub(super) fn recognise(&mut self, choice: Choice) {
        if choice.entries.is_empty() {
            return;
        }
        let asked = match choice.asked {
            Some(asked) => asked,
            None if self.traces.is_shown => Asked::Traces,
            None if self.screen.tab == Tab::Class => Asked::HandIns,
            None => Asked::Anything,
        };
        self.door.requests += 1;
        self.effects.push(Effect::Recognise(self.door.requests, Sample::of(asked, &choice.entries)));
        self.door.choice = Some(choice);
    }

    /// The answer to [`Effect::Recognise`].
    pub fn door_replied(&mut self, request: u32, reply: Result<Recognised>) {
        if request != self.door.requests {
            return;
        }
        let Some(choice) = self.door.choice.take() else { return };
        self.effects.push(Effect::CloseDoor);
        if let Err(refusal) = reply.and_then(|recognised| self.let_in(recognised, choice)) {
            self.complain(refusal);
        }
        self.update_address();
    }

    fn let_in(&mut self, recognised: Recognised, Choice { mut entries, location, .. }: Choice) -> Result<()> {
        match (recognised, location) {
            // A lesson's data is found from where its file is.
            (Recognised::File(FileKind::Lesson, file), Some(name)) => {
                self.open_file(FileKind::Lesson, NamedFile { name, ..file })?;
            }
            (Recognised::File(kind, file), _) => self.open_file(kind, file)?,
            (Recognised::Traces, _) => self.read_traces(trace::Request::Files(entries)),
            (Recognised::HandIns, _) => self.mark(classroom::Request::Files(entries)),
            (Recognised::Picture, _) => self.classify(entries.swap_remove(0))?,
            // As a location it becomes the `data` setting, which reports and scripts then carry.
            (Recognised::Data, Some(location)) => self.choose_data(Source::Location(location), None)?,
            (Recognised::Data, None) => self.choose_data(Source::Files(entries), None)?,
        }
        Ok(())
    }

    /// What is being done with a file that is not open yet, and the share that is done.
    pub fn file_being_opened(&self) -> Option<(String, Option<f64>)> {
        match &self.traces.reading {
            _ if self.door.choice.is_some() => Some((t!(working_recognising), None)),
            Some(reading) => Some((reading.doing.clone(), reading.share_done)),
            None => self.marking.is_reading.then(|| (t!(working_recognising), None)),
        }
    }

    pub(super) fn stop_opening(&mut self) {
        if self.door.choice.take().is_some() {
            self.effects.push(Effect::CloseDoor);
        }
        if self.traces.reading.take().is_some() {
            self.effects.push(Effect::CloseTraceReader);
        }
        if std::mem::take(&mut self.marking.is_reading) {
            self.effects.push(Effect::CloseMarker);
        }
    }

    pub fn open_file(&mut self, kind: FileKind, file: NamedFile) -> Result<()> {
        match kind {
            FileKind::Lesson => {
                let lesson = Lesson::from_file(&file.name, &file.bytes.0)?;
                self.turn_to(Some(file.name.clone()));
                self.course.keep_file(file);
                self.take_lesson(Ok(lesson));
            }
            FileKind::Weights => {
                self.check_weights(&file).map_err(|error| error.within(&file.name))?;
                self.alerts.clear();
                self.go_to(None);
                self.form.start_from(Some(file));
            }
            _ if self.queue.is_training() => {
                return Err(Error::settings(t!(file_while_training, name = file.name)));
            }
            FileKind::Checkpoint if let Some(name) = self.data.missing() => {
                return Err(Error::settings(t!(data_is_missing, name)));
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
            None if SafeTensors::read_metadata(&file.bytes.0).is_ok() => Ok(()),
            None => Err(Error::file(t!(not_safetensors))),
        }
    }

    /// Of a study, the last run goes on show, so that the headline is never another file's.
    /// With nothing else to show.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn showing_study(name: String, study: Study) -> Result<Self> {
        let mut app = Self::open("", Default::default());
        app.open_study(name, study)?;
        Ok(app)
    }

    #[cfg(not(target_arch = "wasm32"))]
    pub fn showing_job(opened: trace::Opened) -> Self {
        let mut app = Self::open("diagnose=true", Default::default());
        app.traces.take(opened);
        app
    }

    fn open_study(&mut self, name: String, study: Study) -> Result<()> {
        let last = study.runs.last().cloned().ok_or_else(|| Error::file(t!(study_is_empty, name)))?;
        self.alerts.clear();
        self.go_to(None);
        let id = self.runs.open(Origin::File(name.clone()), last).id;
        self.select(id);
        if study.runs.len() == 1 {
            self.add_to_history(id);
        } else {
            self.studies.open(Some(name), study, None);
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
        if self.traces.is_shown {
            return self.download_of_trace(download);
        }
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
            Download::Brief | Download::Stacks => return Err(Error::file(t!(nothing_to_save))),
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
}
