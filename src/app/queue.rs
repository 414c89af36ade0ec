//! The one queue between the user and the trainer, and what the lab is doing with its first job.

use std::collections::VecDeque;

use super::run::RunId;
use crate::data::Source;
use crate::lab::Task;
use crate::study::NextRun;

/// A task for the lab, with what its replies are for. It holds all that is needed to repeat it.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub task: Task,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// Finding the device, or opening the data that the settings name.
    Prepare,
    /// Opening data that the user has just chosen.
    ChooseData,
    /// `from_step` is that of the checkpoint that it resumes. One from a file brings its settings to the form.
    Train {
        from_step: Option<u64>,
        adopts_settings: bool,
    },
    Sweep,
    Lesson,
    /// Timing kernels, or estimating a run.
    Measure,
    Benchmark,
    Classify(RunId),
}

#[derive(Debug, Default)]
pub enum Activity {
    #[default]
    Idle,
    /// With anything that makes no steps, or with a run that has yet to begin.
    Working(Job),
    Running {
        job: Job,
        run: RunId,
        paused: bool,
    },
    Studying {
        job: Job,
        study: StudyState,
    },
}

#[derive(Debug, Default)]
pub struct StudyState {
    /// `None` between runs.
    pub run: Option<RunId>,
    pub paused: bool,
    /// It was not the user who paused, but the tab that was hidden.
    pub waits_for_tab: bool,
    /// Its results have taken over from those of the study before.
    pub has_results: bool,
    /// The run that is under way, or about to be.
    pub next: Option<NextRun>,
}

#[derive(Default)]
pub struct Queue {
    activity: Activity,
    /// The lab gets them one at a time, so that a failure calls off the rest.
    waiting: VecDeque<Job>,
    /// What is being done between steps, and the share that is done.
    pub progress: Option<(String, Option<f64>)>,
}

impl Job {
    pub fn trains(&self) -> bool {
        matches!(self.purpose, Purpose::Train { .. } | Purpose::Sweep | Purpose::Lesson)
    }

    pub fn is_probe(&self) -> bool {
        matches!(self.task, Task::Probe(_))
    }

    pub fn opens(&self) -> Option<&Source> {
        if let Task::Open(source, _) = &self.task { Some(source) } else { None }
    }
}

impl Queue {
    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn current(&self) -> Option<&Job> {
        match &self.activity {
            Activity::Idle => None,
            Activity::Working(job) | Activity::Running { job, .. } | Activity::Studying { job, .. } => {
                Some(job)
            }
        }
    }

    /// The one under way first.
    pub fn jobs(&self) -> impl Iterator<Item = &Job> {
        self.current().into_iter().chain(&self.waiting)
    }

    /// Whether a run or a study is under way, or waits its turn.
    pub fn is_training(&self) -> bool {
        self.jobs().any(Job::trains)
    }

    pub fn has(&self, purpose: Purpose) -> bool {
        self.jobs().any(|job| job.purpose == purpose)
    }

    /// The run whose steps are arriving.
    pub fn live_run(&self) -> Option<RunId> {
        match &self.activity {
            Activity::Running { run, .. } => Some(*run),
            Activity::Studying { study, .. } => study.run,
            Activity::Idle | Activity::Working(_) => None,
        }
    }

    pub fn is_paused(&self) -> bool {
        matches!(
            self.activity,
            Activity::Running { paused: true, .. }
                | Activity::Studying { study: StudyState { paused: true, .. }, .. }
        )
    }

    pub(super) fn study_mut(&mut self) -> Option<&mut StudyState> {
        if let Activity::Studying { study, .. } = &mut self.activity { Some(study) } else { None }
    }

    pub(super) fn push(&mut self, job: Job) {
        self.waiting.push_back(job);
    }

    /// The task to send to the lab, if it is free and one waits.
    pub(super) fn start_next(&mut self) -> Option<Task> {
        let job = self.waiting.pop_front_if(|_| matches!(self.activity, Activity::Idle))?;
        let task = job.task.clone();
        self.activity = match task {
            Task::Study(_) => Activity::Studying { job, study: StudyState::default() },
            _ => Activity::Working(job),
        };
        Some(task)
    }

    pub(super) fn run_began(&mut self, run: RunId) {
        self.activity = match std::mem::take(&mut self.activity) {
            Activity::Working(job) => Activity::Running { job, run, paused: false },
            Activity::Studying { job, study } => {
                Activity::Studying { job, study: StudyState { run: Some(run), ..study } }
            }
            other => other,
        };
    }

    pub(super) fn set_paused(&mut self, now: bool) {
        match &mut self.activity {
            Activity::Running { paused, .. }
            | Activity::Studying { study: StudyState { paused, .. }, .. } => *paused = now,
            Activity::Idle | Activity::Working(_) => {}
        }
    }

    pub(super) fn run_ended(&mut self) {
        self.activity = match std::mem::take(&mut self.activity) {
            Activity::Running { job, .. } => Activity::Working(job),
            Activity::Studying { job, study } => {
                let study = StudyState { run: None, paused: false, ..study };
                Activity::Studying { job, study }
            }
            other => other,
        };
    }

    pub(super) fn finish(&mut self) -> Option<Job> {
        self.progress = None;
        match std::mem::take(&mut self.activity) {
            Activity::Idle => None,
            Activity::Working(job) | Activity::Running { job, .. } | Activity::Studying { job, .. } => {
                Some(job)
            }
        }
    }

    /// Calls off the jobs that wait, and returns them. A probe stays, as the form wants its answer whatever happens.
    pub(super) fn cancel_waiting(&mut self) -> Vec<Job> {
        let (probes, cancelled) = self.waiting.drain(..).partition::<Vec<_>, _>(Job::is_probe);
        self.waiting = probes.into();
        cancelled
    }
}
