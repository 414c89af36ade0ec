//! What stands around the main chart: the run's buttons and progress, the verdict, the figures and the caveats.

use super::dashboard::Job;
use super::run::Run;
use super::{Action, Button, Control, Dashboard, Download, Field, FileUse, Phase, Stat, Widget, format};
use crate::device::DeviceKind;
use crate::profile::{self, CpuSource, Ending, Summary, Verdict};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Headline {
    /// Such as `loader-bound`.
    pub verdict: Option<&'static str>,
    pub sentence: String,
    /// What the latest change did, or else the cause.
    pub detail: String,
    pub suggestion: Option<Button>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub text: String,
    /// `None` if there is no telling.
    pub done: Option<f64>,
}

impl Dashboard {
    /// Start, Pause and Stop, which are always there.
    pub fn transport(&self) -> Vec<Button> {
        let phase = self.phase();
        let stoppable = self.jobs.iter().any(|(job, _)| !matches!(job, Job::Probe));
        vec![
            Button::new("Start", Action::Start).primary().enabled(phase != Phase::Running),
            Button::new("Pause", Action::Pause).enabled(phase == Phase::Running && self.live_run().is_some()),
            Button::new("Stop", Action::Stop).enabled(stoppable),
        ]
    }

    pub fn report_button(&self) -> Button {
        Button::download("report", Download::Report).enabled(
            self.run.is_some() || self.course.sitting.as_ref().is_some_and(|it| it.calibration.is_some()),
        )
    }

    /// What can be done about the alerts.
    pub fn ways_on(&self) -> Vec<Button> {
        let mut buttons = Vec::new();
        if self.phase() == Phase::Error {
            let failed =
                self.run.as_ref().is_some_and(|run| matches!(run.report().ending, Some(Ending::Failed(_))));
            buttons.push(Button::new("Try again", Action::Start));
            match self.checkpoint_step().filter(|_| failed) {
                Some(step) => buttons
                    .insert(0, Button::new(format!("Carry on from step {step}"), Action::Recover).primary()),
                None if failed && self.tab != super::Tab::Files => {
                    buttons.push(Button::browse(FileUse::Checkpoint))
                }
                None => {}
            }
        }
        buttons.extend(self.data_ways_on());
        buttons.push(Button::new("Dismiss", Action::Dismiss));
        buttons
    }

    pub fn progress(&self) -> Progress {
        let (text, done) = match (&self.working, self.jobs.front().map(|(job, _)| job), self.live_run()) {
            (Some((doing, done)), ..) => (format!("{doing}…"), *done),
            (_, _, Some(run)) if self.phase() == Phase::Paused => (
                format!("Paused after {} steps. Start carries on.", format::count(run.trend().steps().end)),
                position(run).1,
            ),
            (_, _, Some(run)) => (self.sweep.status.clone().unwrap_or(position(run).0), position(run).1),
            (_, Some(Job::Probe), _) => ("Looking for a GPU…".into(), None),
            (_, Some(Job::Open(_)), _) => ("Opening the data…".into(), None),
            (_, Some(Job::TimeKernels(_)), _) => ("Timing each kernel…".into(), None),
            (_, Some(_), _) => ("Working…".into(), None),
            (_, None, _) => self.run.as_ref().map_or(("Ready.".into(), Some(0.0)), outcome),
        };
        Progress { text, done }
    }

    pub fn headline(&self) -> Headline {
        match &self.course.sitting {
            Some(sitting) => self.lesson_headline(sitting, self.run_headline()),
            None => self.run_headline(),
        }
    }

    fn run_headline(&self) -> Headline {
        let plain = |sentence: &str, detail: &str| Headline {
            sentence: sentence.into(),
            detail: detail.into(),
            ..Headline::default()
        };
        let Some(run) = &self.run else {
            return plain(
                "Does your GPU work, or wait for data?",
                "Press Start to train a real CNN here, then change the loader and watch the bars.",
            );
        };
        let change = run.report().changes.last().map(|change| format::shortened(&change.label(), 80));
        let Some(summary) = run.summary() else {
            return match (self.live_run(), change) {
                _ if run.latest_steps().next().is_some_and(|step| step.away.is_some()) => plain(
                    "These steps were not timed.",
                    "They trained while the tab was hidden or the machine slept, which would skew the figures.",
                ),
                (Some(_), Some(change)) => plain(&format!("Measuring with {change}…"), ""),
                (Some(_), None) => plain("Measuring the first steps…", ""),
                (None, _) => plain("The run ended before these settings could be measured.", ""),
            };
        };
        let detail = match change.zip(run.before_change.as_ref()) {
            Some((change, before)) => effect_of_change(&change, before, summary),
            None => summary.advice.first().cloned().unwrap_or_default(),
        };
        let is_news = |name: &str, value: &str| self.form.config.get(name).is_ok_and(|now| now != value);
        let suggestion = summary.suggestion.as_ref().filter(|it| is_news(&it.setting, &it.value));
        let suggestion = suggestion.filter(|_| run.file_name().is_none() && !self.is_studying()).map(|it| {
            let action = Action::Try(vec![(it.setting.clone(), it.value.clone())]);
            let button = Button::new(format!("Try {}={}", it.setting, it.value), action);
            Button { primary: summary.verdict != Verdict::GpuBound, ..button }
        });
        let verdict = (!run.report().config.dry_run).then(|| summary.verdict.word());
        Headline { verdict, sentence: summary.headline.clone(), detail, suggestion }
    }

    /// Chooses whose steps the chart shows, where there are several trainers.
    pub fn trainer_choice(&self) -> Option<Control> {
        let run = self.run.as_ref().filter(|run| run.trends.len() > 1)?;
        let menu = Widget::Menu((0..run.trends.len()).map(|trainer| trainer.to_string()).collect());
        Some(Control::new(Field::Trainer, "Trainer in the chart", menu, run.focus.trainer.to_string()))
    }

    pub fn stats(&self) -> Vec<Stat> {
        let run = self.run.as_ref();
        let summary = run.and_then(Run::summary);
        let stat = |label: &str, unit, value: Option<String>| match value {
            Some(value) => Stat { unit, ..Stat::new(label, value) },
            None => Stat::new(label, format::UNKNOWN),
        };
        let on_cpu = run.is_some_and(|run| run.report().device.kind == DeviceKind::Cpu);
        let utilization = summary.map(|summary| format!("{:.0}", 100.0 * summary.gpu_utilization));
        let loss = run.and_then(|run| run.trend().stretches().last()?.mean_loss());
        let accuracy = run.and_then(|run| run.report().test_accuracy());
        let from_spans = summary.is_some_and(|summary| summary.cpu_source == CpuSource::Spans);
        let cpu_load = if from_spans { "CPU load, from spans" } else { "CPU load" };
        vec![
            stat(if on_cpu { "Device utilization" } else { "GPU utilization" }, "%", utilization),
            stat("Throughput", "images/s", summary.map(|summary| format::number(summary.images_per_s))),
            stat("Loader wait", "ms a step", summary.map(|summary| format::number(summary.loader_wait_ms))),
            stat(cpu_load, "cores", summary.map(|summary| format::number(summary.cpu_cores_used))),
            stat("Loss", "", loss.map(format::number)),
            stat("Test accuracy", "%", accuracy.map(|accuracy| format!("{:.1}", 100.0 * accuracy))),
        ]
    }

    /// The adapter, model and data of the run on show, or else of the next one.
    pub fn equipment(&self) -> String {
        let (device, cores, model, data) = match (&self.run, &self.probe) {
            (Some(run), _) if self.phase() != Phase::Ready => {
                let report = run.report();
                let data = Some((&report.data.name, report.data.train));
                (&report.device, report.machine.cores, report.config.model.clone(), data)
            }
            (_, Some(probe)) => {
                let data = self.data.as_ref().map(|data| (&data.name, data.train));
                (&probe.device, probe.machine.cores, self.resolved_config().model, data)
            }
            _ => return String::new(),
        };
        let mut parts = vec![match device.kind {
            DeviceKind::Gpu => format!("GPU: {}", device.name),
            DeviceKind::Cpu => format!("Device: {}", device.name),
        }];
        parts.push(format!("{cores} cores"));
        parts.push(format!("model: {}", format::shortened(&model, 40)));
        parts.extend(
            data.map(|(name, train)| format!("{name}, {} training images", format::count(train as u64))),
        );
        parts.extend(self.weights.iter().map(|(name, _)| format!("runs begin from {name}")));
        parts.join(" · ")
    }

    /// What a reader must know to trust the figures.
    pub fn notices(&self) -> Vec<String> {
        if let Some(report) = self.run.as_ref().map(Run::report) {
            return report.notices.iter().map(|notice| notice.text.clone()).collect();
        }
        let Some(probe) = &self.probe else { return Vec::new() };
        let notices =
            profile::notices(&self.config_on_show(), &probe.device, probe.machine, probe.no_gpu.as_deref());
        notices.into_iter().map(|notice| notice.text).collect()
    }
}

fn position(run: &Run) -> (String, Option<f64>) {
    let (steps, planned) = (run.trend().steps().end, run.report().planned_steps());
    let of = planned.map(|planned| format!(" of {}", format::count(planned))).unwrap_or_default();
    let epoch = run.latest_steps().next().map_or(1, |step| u64::from(step.epoch) + 1);
    let done = planned.map(|planned| (steps as f64 / planned.max(1) as f64).min(1.0));
    (format!("{}{of} steps, epoch {epoch}", format::count(steps)), done)
}

fn outcome(run: &Run) -> (String, Option<f64>) {
    let steps = format::count(run.trend().steps().end);
    let done = position(run).1.or(Some(0.0));
    match (run.file_name(), &run.report().ending) {
        (Some(name), _) => (format!("Showing {name}."), Some(1.0)),
        (_, Some(Ending::Finished)) => (format!("Finished {steps} steps."), Some(1.0)),
        (_, Some(Ending::Failed(_))) => (format!("Failed after {steps} steps."), done),
        _ => (format!("Stopped after {steps} steps."), done),
    }
}

fn effect_of_change(change: &str, before: &Summary, after: &Summary) -> String {
    let [busy_before, busy] = [before, after].map(|summary| format::percent(summary.gpu_utilization));
    let [speed_before, speed] = [before, after].map(|summary| format::number(summary.images_per_s));
    format!(
        "With {change}, utilization went from {busy_before} to {busy}, and images a second from {speed_before} to {speed}."
    )
}
