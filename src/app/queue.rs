//! The one queue between the user and the trainer, and what the lab is doing with its first errand.

use std::collections::VecDeque;

use super::run::RunId;
use crate::data::Source;
use crate::lab::Task;
use crate::study::NextRun;

/// A task for the lab, with what its replies are for. It holds all that is needed to repeat it.
#[derive(Clone, Debug, PartialEq)]
pub struct Errand {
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
    Working(Errand),
    Running {
        errand: Errand,
        run: RunId,
        paused: bool,
    },
    Studying {
        errand: Errand,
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
    waiting: VecDeque<Errand>,
    /// What is being done between steps, and the share that is done.
    pub progress: Option<(String, Option<f64>)>,
}

impl Errand {
    pub fn trains(&self) -> bool {
        matches!(self.purpose, Purpose::Train { .. } | Purpose::Sweep | Purpose::Lesson)
    }

    pub fn finds_hardware(&self) -> bool {
        matches!(self.task, Task::FindHardware(_))
    }

    pub fn opens(&self) -> Option<&Source> {
        if let Task::Open(source, _) = &self.task { Some(source) } else { None }
    }
}

impl Queue {
    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn current(&self) -> Option<&Errand> {
        match &self.activity {
            Activity::Idle => None,
            Activity::Working(errand)
            | Activity::Running { errand, .. }
            | Activity::Studying { errand, .. } => Some(errand),
        }
    }

    /// The one under way first.
    pub fn errands(&self) -> impl Iterator<Item = &Errand> {
        self.current().into_iter().chain(&self.waiting)
    }

    /// Whether a run or a study is under way, or waits its turn.
    pub fn is_training(&self) -> bool {
        self.errands().any(Errand::trains)
    }

    pub fn has(&self, purpose: Purpose) -> bool {
        self.errands().any(|errand| errand.purpose == purpose)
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

    pub(super) fn push(&mut self, errand: Errand) {
        self.waiting.push_back(errand);
    }

    /// The task to send to the lab, if it is free and one waits.
    pub(super) fn start_next(&mut self) -> Option<Task> {
        let errand = self.waiting.pop_front_if(|_| matches!(self.activity, Activity::Idle))?;
        let task = errand.task.clone();
        self.activity = match task {
            Task::Study(_) | Task::Lesson(_) => Activity::Studying { errand, study: StudyState::default() },
            _ => Activity::Working(errand),
        };
        Some(task)
    }

    pub(super) fn run_began(&mut self, run: RunId) {
        self.activity = match std::mem::take(&mut self.activity) {
            Activity::Working(errand) => Activity::Running { errand, run, paused: false },
            Activity::Studying { errand, study } => {
                Activity::Studying { errand, study: StudyState { run: Some(run), ..study } }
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
            Activity::Running { errand, .. } => Activity::Working(errand),
            Activity::Studying { errand, study } => {
                let study = StudyState { run: None, paused: false, ..study };
                Activity::Studying { errand, study }
            }
            other => other,
        };
    }

    pub(super) fn finish(&mut self) -> Option<Errand> {
        self.progress = None;
        match std::mem::take(&mut self.activity) {
            Activity::Idle => None,
            Activity::Working(errand)
            | Activity::Running { errand, .. }
            | Activity::Studying { errand, .. } => Some(errand),
        }
    }

    /// Calls off the errands that wait, and returns them. Finding the hardware stays, as the form wants that whatever happens.
    pub(super) fn cancel_waiting(&mut self) -> Vec<Errand> {
        let (kept, cancelled) = self.waiting.drain(..).partition::<Vec<_>, _>(Errand::finds_hardware);
        self.waiting = kept.into();
        cancelled
    }
}
