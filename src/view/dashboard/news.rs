//! Folding the lab's news.

use super::{Dashboard, Job, Probe, SUMMARY_EVERY_MS};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::lab::News;
use crate::profile::{Ending, Setup};
use crate::train::Event;
use crate::view::Effect;
use crate::view::run::Run;

impl Dashboard {
    /// An error means that the lab itself has died.
    pub fn hear(&mut self, news: Result<News>) {
        match news {
            Ok(News::Probed { device, no_gpu, machine, adapters }) => {
                (self.probe, self.adapters) = (Some(Probe { device, no_gpu, machine }), adapters);
            }
            Ok(News::Opened(overview)) => self.data_opened(overview),
            Ok(News::Run(event)) => self.hear_event(event),
            Ok(News::Kept(checkpoint)) => self.checkpoint = Some(checkpoint),
            Ok(News::Study(news)) if matches!(self.jobs.front(), Some((Job::Lesson, _))) => {
                self.hear_of_lesson(news)
            }
            Ok(News::Study(news)) => self.sweep.hear(news),
            Ok(News::KernelTimes(profile)) => {
                if let Some((Job::TimeKernels(config), _)) = self.jobs.front() {
                    self.kernel_times = Some((Config::clone(config), profile));
                }
            }
            Ok(News::Classified(result)) => self.picture_classified(result),
            Ok(News::File(file)) => self.effects.push(Effect::Save { name: file.name, bytes: file.bytes.0 }),
            Ok(News::Done(outcome)) => self.finish_job(outcome),
            Err(error) => self.lose_lab(error.within("The trainer's worker failed")),
        }
    }

    fn hear_event(&mut self, mut event: Event) {
        self.working = None;
        self.allow_for_absence(&mut event);
        match &event {
            Event::Working { doing, done } => self.working = Some((doing.clone(), *done)),
            Event::Began(setup) => return self.begin(setup),
            Event::Step(_) => {
                let first = self.run.as_ref().is_some_and(|run| run.summary().is_none());
                self.summary_due_ms.get_or_insert(self.now_ms + if first { 0.0 } else { SUMMARY_EVERY_MS });
            }
            Event::ChangeRefused(error) => {
                let running = self.run.as_ref().map(|run| run.report().latest_config());
                if let Some(config) =
                    running.and_then(|running| self.form.config.changed_mid_run(&running).ok())
                {
                    self.form.replace(config);
                    self.effects.push(Effect::Address(self.query()));
                }
                self.complain(format!("{error} The run goes on as it was."));
            }
            Event::Paused => self.paused = true,
            Event::Resumed => self.paused = false,
            _ => {}
        }
        let ended = matches!(event, Event::Ended(_));
        let Some(run) = self.run.as_mut().filter(|run| run.file_name().is_none()) else { return };
        run.hear(event);
        if ended {
            (self.started_with, self.paused) = (None, false);
            match self.jobs.front() {
                Some((Job::Study, _)) => self.sweep.add(run.report().clone()),
                Some((Job::Lesson, _)) => self.lesson_run_ended(),
                _ => self.keep_run(),
            }
        }
    }

    fn begin(&mut self, setup: &Setup) {
        (self.run, self.data_state.classified) = (Some(Run::begin(setup)), None);
        let Some(&(Job::Train { resumed }, _)) = self.jobs.front() else { return };
        if resumed {
            self.form.replace(setup.config.moved_to(&self.form.config));
            self.effects.push(Effect::Address(self.query()));
        } else {
            self.checkpoint = None;
        }
        self.started_with = Some(self.form.config.clone());
        // The form may have changed while the run was being prepared.
        self.pass_on_changes(&setup.config);
    }

    fn finish_job(&mut self, outcome: Result<()>) {
        let wanted_a_run = self.is_training();
        let Some((job, _)) = self.jobs.pop_front() else { return };
        (self.working, self.sweep.status) = (None, None);
        self.data_job_ended(&job, &outcome);
        if matches!(job, Job::Train { .. } | Job::Study | Job::Lesson) {
            (self.finished, self.paused, self.started_with) = (self.run.is_some(), false, None);
        }
        if outcome.is_ok() && matches!(job, Job::Lesson) {
            self.lesson_job_ended();
        }
        if let Err(error) = outcome {
            // A probe for newer settings may still succeed.
            self.jobs.retain(|(job, _)| matches!(job, Job::Probe));
            match job {
                Job::Probe if !self.jobs.is_empty() => {}
                Job::Probe => self.fault = Some(error),
                _ if wanted_a_run => self.fault = Some(error),
                _ => self.complain(error),
            }
        }
        self.send_next_task();
    }

    /// The steps so far and the checkpoint stay. The next task starts a new lab, which has to open the data again.
    fn lose_lab(&mut self, error: Error) {
        if self.live_run().is_some() {
            self.hear_event(Event::Ended(Ending::Failed(error.clone())));
        }
        self.jobs.clear();
        (self.data, self.working, self.sweep.status) = (None, None, None);
        self.fault = Some(error);
        self.effects.push(Effect::CloseLab);
    }
}
