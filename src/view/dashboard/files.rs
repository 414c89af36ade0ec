//! Files in and out: exports, reports, weights, checkpoints, and the store of kept runs.

use bytes::Bytes;

use super::{Dashboard, Job};
use crate::error::{Error, Result};
use crate::export::{self, pytorch};
use crate::lab::{NamedFile, Origin, Task};
use crate::platform::Bulk;
use crate::profile::Report;
use crate::study::Study;
use crate::train::Checkpoint;
use crate::view::kept::KeptRuns;
use crate::view::run::Run;
use crate::view::{Action, Chart, Download, Effect, FileUse, Mode, Tab};

const IMAGE_WIDTH: f64 = 1000.0;

impl Dashboard {
    /// Takes the kept runs from what [`Effect::Store`] gave, in this visit or another.
    pub fn restore(&mut self, stored: &str) {
        let kept = KeptRuns::from_json(stored);
        self.storage_is_foreign = kept.is_err();
        match kept {
            Ok(kept) => (self.kept, self.storage_problem) = (kept, None),
            Err(_) => {
                let problem = "The stored runs are damaged or from a newer loaderlab, so they are left alone and \
                               new runs last only for this visit. Forget all runs to store afresh.";
                self.storage_problem = Some(problem.into());
            }
        }
    }

    /// Notes that [`Effect::Store`] could not be carried out.
    pub fn storing_failed(&mut self) {
        let problem =
            "Storage is blocked or full, so these runs last only for this visit. Save a report to keep one.";
        self.storage_problem = Some(problem.into());
    }

    pub(super) fn keep_run(&mut self) {
        if let Some(run) = &self.run {
            self.kept.add(run);
            self.compared = None;
            self.store();
        }
    }

    pub(super) fn store(&mut self) {
        if !self.storage_is_foreign {
            self.storage_problem = None;
            self.effects.push(Effect::Store(self.kept.to_json()));
        }
    }

    pub(super) fn open_file(&mut self, purpose: FileUse, name: String, bytes: Bytes) {
        self.complaints.clear();
        if purpose != FileUse::Lesson {
            self.act(Action::Switch(Mode::Playground));
        }
        match purpose {
            FileUse::Lesson => self.open_lesson_file(name, &bytes),
            FileUse::Weights => self.weights = Some((name, bytes)),
            _ if self.is_training() => self.complain(format!("Stop the run before opening {name}.")),
            FileUse::Checkpoint if self.can_launch() => {
                self.train(Origin::Checkpoint(NamedFile { name, bytes: Bulk(bytes.into()) }));
            }
            FileUse::Checkpoint => self.complain(format!("Mend the settings, then open {name} again.")),
            FileUse::Report => match Study::from_any_json(&bytes) {
                Ok(mut study) if study.runs.len() == 1 => {
                    let run = Run::from_file(name, study.runs.remove(0));
                    (self.run, self.finished, self.fault) = (Some(run), true, None);
                    self.keep_run();
                }
                Ok(study) => {
                    self.sweep.show(study);
                    self.tab = Tab::Sweep;
                }
                Err(error) => self.complain(error.within(name)),
            },
        }
    }

    pub(super) fn download(&mut self, download: Download) {
        self.run.iter_mut().for_each(Run::summarize);
        let file = match download {
            Download::Weights | Download::Checkpoint => return self.download_trained(download),
            Download::Study => Ok(("loaderlab-study.json", self.sweep.study.to_json())),
            Download::Script => {
                pytorch::script(&self.script_config(), None).map(|script| ("train.py", script))
            }
            Download::Report if let Some(sitting) = &self.course.sitting => {
                Ok(("loaderlab-lesson.json", sitting.study(self.course.prediction.as_deref()).to_json()))
            }
            Download::Report => self.report().map(|report| ("loaderlab-report.json", report.to_json())),
            Download::Csv => self.report().map(|report| ("loaderlab-steps.csv", export::csv(&report))),
            Download::Trace => self.report().map(|report| ("loaderlab-trace.json", export::trace(&report))),
            Download::Chart => Ok(("loaderlab-chart.svg", self.image(&Chart::Steps))),
            Download::Timeline => Ok(("loaderlab-timeline.svg", self.image(&Chart::Timeline))),
        };
        match file {
            Ok((name, text)) => self.effects.push(Effect::Save { name: name.into(), bytes: text.into() }),
            Err(error) => self.complain(error),
        }
    }

    pub(in crate::view) fn checkpoint_step(&self) -> Option<u64> {
        self.checkpoint.as_ref().map(|kept| kept.step)
    }

    pub(super) fn checkpoint_file(&self) -> Option<NamedFile> {
        self.checkpoint.as_ref().map(|kept| kept.file())
    }

    fn download_trained(&mut self, download: Download) {
        let Some(kept) = &self.checkpoint else {
            return self.complain("There are no trained weights yet. Finish or stop a run first.");
        };
        match Checkpoint::check_single(&kept.config).map(|()| kept.file()) {
            Err(error) => self.complain(error),
            Ok(file) if download == Download::Weights => self.queue(Job::Other, Task::SaveWeights(file)),
            Ok(file) => self.effects.push(Effect::Save { name: file.name, bytes: file.bytes.0 }),
        }
    }

    /// The run's report, with the kernel times if they are of the same step.
    fn report(&self) -> Result<Report> {
        let run =
            self.run.as_ref().ok_or_else(|| Error::file("There is no run to save yet. Press Start."))?;
        let mut report = run.report().clone();
        let same = |(config, _): &&(_, _)| run.file_name().is_none() && *config == report.latest_config();
        if let Some((_, profile)) = self.kernel_times.as_ref().filter(same) {
            report.kernel_profile = Some(profile.clone());
        }
        Ok(report)
    }

    /// A picture that is passed around keeps its verdict and its caveats.
    fn image(&self, chart: &Chart) -> String {
        let mut captions = vec![self.headline().sentence, self.equipment()];
        captions.extend(self.notices());
        self.figure(chart, IMAGE_WIDTH, None).svg_file(&captions)
    }
}
