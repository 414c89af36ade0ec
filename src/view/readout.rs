//! What stands around the main chart: the run's buttons and progress, the verdict, the figures and the caveats.

use super::answer::{self, Headline};
use super::blocks::{Button, Pick, Stat};
use super::charts::Chart;
use super::controls::{Control, Widget};
use super::format;
use crate::app::{Action, Activity, App, Download, Field, Mode, OpenTrace, Phase, Purpose, Run, Tab};
use crate::config::Setting;
use crate::data::Source;
use crate::device::DeviceKind;
use crate::diagnosis::Verdict;
use crate::lab::{FileKind, NamedFile, Task};
use crate::report::{self, Ending, Notice, NoticeKind, Summary};
use crate::study::{NextRun, Role};
use crate::text::fixed;

const PICTURE_WIDTH: f64 = 1000.0;
/// For this long, a run under way that is too short to tell is simply being measured.
const EARLY_MS: f64 = 5000.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Progress {
    pub text: String,
    /// `None` if there is no telling.
    pub done: Option<f64>,
}

impl App {
    /// With their names, in the order in which they are offered.
    pub fn modes() -> [(Mode, String); 3] {
        [
            (Mode::Lessons, t!(label_lessons)),
            (Mode::Playground, t!(label_playground)),
            (Mode::Diagnose, t!(label_your_job)),
        ]
    }

    /// Whether there is the chart, with its verdict and figures.
    pub fn has_stage(&self) -> bool {
        self.mode() != Mode::Diagnose || self.trace().is_some()
    }

    /// Under the settings, after those for the user's own data, and a line about them.
    pub fn opening_buttons(&self) -> (Vec<Button>, String) {
        if self.mode() == Mode::Diagnose {
            return (self.traces.other_buttons(), t!(trace_stays_here));
        }
        let full = Button::new(t!(button_full_cifar10), Action::OpenData(Source::Cifar10));
        let buttons = [full, Button::pick(Pick::Traces)];
        (buttons.into_iter().chain(self.lesson_file_button()).collect(), self.data_line())
    }

    /// Start, Pause and Stop.
    pub fn transport(&self) -> Vec<Button> {
        if self.mode() == Mode::Diagnose {
            let stop = Button::new(t!(button_stop), Action::Stop).enabled(self.file_being_opened().is_some());
            return vec![Button::pick(Pick::Traces).primary(), stop];
        }
        let phase = self.phase();
        let mut buttons = vec![
            Button::new(t!(button_start), Action::Start).primary().enabled(phase != Phase::Running),
            Button::new(t!(button_pause), Action::Pause)
                .enabled(phase == Phase::Running && self.live_run().is_some()),
            Button::new(t!(button_stop), Action::Stop).enabled(
                self.file_being_opened().is_some()
                    || self.queue.errands().any(|errand| !errand.finds_hardware()),
            ),
        ];
        if let Some(query) = self.way_back() {
            buttons.push(Button::new(t!(button_back_to_lesson), Action::Visit(query.into())));
        }
        buttons
    }

    pub fn report_button(&self) -> Button {
        if self.mode() == Mode::Diagnose {
            return self.traces.report_button();
        }
        let is_calibrated = self.course.attempt().is_some_and(|attempt| attempt.calibration.is_some());
        Button::download(Download::Report)
            .enabled((self.run().is_some() || is_calibrated) && !self.is_secret())
    }

    /// What can be done about the alerts.
    pub fn remedies(&self) -> Vec<Button> {
        let mut buttons = Vec::new();
        if let Some(failure) = self.alerts.failure().filter(|_| self.mode() != Mode::Diagnose) {
            let failed_run = self.run().filter(|run| failure.run == Some(run.id));
            if let Some(saved) = failed_run.and_then(|run| run.checkpoint.as_ref()) {
                buttons.push(
                    Button::new(t!(button_carry_on_from, step = saved.step), Action::CarryOn).primary(),
                );
            }
            buttons.extend(failure.can_retry().then(|| Button::new(t!(button_retry), Action::Retry)));
            if failed_run.is_some_and(|run| run.checkpoint.is_none()) && self.tab() != Tab::Files {
                buttons.push(Button::browse(FileKind::Checkpoint));
            }
            if let Some(source) = failure.source() {
                let choose = |labels: &String| {
                    Button::new(
                        format!("labels={labels}"),
                        Action::OpenLabelled(source.clone(), labels.clone()),
                    )
                };
                buttons.extend(failure.error.choices().iter().map(choose));
                buttons.push(Button::pick(Pick::Files));
                buttons.extend(
                    (self.data.overview().is_none() && *source != Source::Sample).then(Button::use_sample),
                );
            }
        }
        buttons.push(Button::new(t!(button_dismiss), Action::Dismiss));
        buttons
    }

    /// What to ask before a link's data is fetched, or for the user's own again, with the answers.
    pub fn data_question(&self) -> Option<(String, Vec<Button>)> {
        if self.mode() == Mode::Diagnose {
            return None;
        }
        if let Some(name) = self.data.missing() {
            let answers =
                vec![Button::pick(Pick::Files).primary(), Button::pick(Pick::Folder), Button::use_sample()];
            return Some((t!(question_missing_data, name = format::shortened(name, 80)), answers));
        }
        let text = match (self.data.source(), self.data.site_in_question()?) {
            (Source::Location(url), site) => {
                t!(question_foreign_data, site, url = format::shortened(url, 200))
            }
            (_, site) => t!(question_full_cifar10, site),
        };
        Some((
            text,
            vec![Button::new(t!(button_fetch_data), Action::AllowData).primary(), Button::use_sample()],
        ))
    }

    /// One line on the data that is open.
    pub fn data_line(&self) -> String {
        let Some(data) = self.data.overview() else { return String::new() };
        t!(
            data_line,
            name = format::shortened(&data.name, 40),
            images = data.train,
            skipped = data.skipped.len()
        )
    }

    pub fn progress(&self) -> Progress {
        if let Some((doing, done)) = self.file_being_opened() {
            return Progress { text: t!(progress_doing, doing), done };
        }
        if self.mode() == Mode::Diagnose {
            return self.traces.progress();
        }
        let live = self.live_run();
        let (text, done) = match (self.queue.activity(), &self.queue.progress, live) {
            (_, Some((doing, done)), _) => (t!(progress_doing, doing), *done),
            (_, _, Some(run)) if self.queue.is_paused() => {
                (t!(progress_paused, steps = run.trend().steps().end), share_done(run))
            }
            (Activity::Studying { errand, study }, ..)
                if let Some(NextRun { label, number, of, role }) = &study.next =>
            {
                let text = match (errand.purpose, role, of) {
                    (Purpose::Lesson, ..) | (_, Role::Again, _) => t!(progress_doing, doing = label),
                    (.., Some(runs)) => t!(run_of_several, number, runs, label),
                    (.., None) => t!(progress_study_run, number, label),
                };
                (text, live.and_then(share_done))
            }
            (_, _, Some(run)) => (position(run), share_done(run)),
            (Activity::Idle, ..) if self.course.is_asking() => (t!(progress_your_turn), Some(0.5)),
            (Activity::Idle, ..) => self.run().map_or((t!(progress_ready), Some(0.0)), outcome),
            _ => match self.queue.current().map(|errand| &errand.task) {
                Some(Task::FindHardware(_)) => (t!(progress_finding_hardware), None),
                Some(Task::Open(..)) => (t!(progress_opening), None),
                Some(Task::Estimate(_)) => (t!(progress_doing, doing = t!(working_timing_step)), None),
                Some(Task::TimeKernels(_)) => (t!(progress_timing_kernels), None),
                _ => (t!(progress_working), None),
            },
        };
        Progress { text, done }
    }

    /// In a lesson it has no advice, which would give the answer away.
    pub fn headline(&self) -> Headline {
        let headline = match self.trace().map(OpenTrace::run) {
            Some(run) => Headline::of(&run.summary, run.device.kind),
            None => self.run_headline(),
        };
        let Some(attempt) = self.course.attempt() else { return headline };
        match self.run() {
            None => Headline { detail: String::new(), ..headline },
            Some(_) if attempt.calibration.is_none() => {
                Headline { sentence: t!(progress_doing, doing = t!(calibrating)), ..Headline::default() }
            }
            Some(run) => {
                let has_counted =
                    run.report().ending == Some(Ending::Finished) && !self.course.holds_a_run_back();
                let index = attempt.results().len().saturating_sub(usize::from(has_counted));
                let (trial, runs) = (attempt.trials().get(index), attempt.trials().len());
                if self.is_secret() {
                    return secret_headline(run, trial.map(|trial| trial.label.clone()).unwrap_or_default());
                }
                let detail =
                    trial.map(|trial| t!(run_of_several, number = index + 1, runs, label = trial.label));
                Headline { detail: detail.unwrap_or_default(), suggestion: None, ..headline }
            }
        }
    }

    fn run_headline(&self) -> Headline {
        let plain = |sentence, detail| Headline { sentence, detail, ..Headline::default() };
        let Some(run) = self.run() else {
            return plain(
                t!(headline_before_a_run, device = self.device_kind().name()),
                t!(headline_press_start),
            );
        };
        let config = run.config();
        let change = |before| Some(config.describe(config.differences(before))).filter(|it| !it.is_empty());
        let change = run
            .baseline
            .as_ref()
            .and_then(|(before, summary)| Some((format::shortened(&change(before)?, 80), summary)));
        let is_early =
            |it: &Summary| it.verdict == Verdict::Unknown && (it.steps as f64) * it.step_ms < EARLY_MS;
        let can_tell = |summary: &&Summary| !is_early(summary) || self.live_run().is_none();
        let Some(summary) = run.summary().filter(can_tell) else {
            return match (self.live_run(), change) {
                _ if run.latest_step().is_some_and(|step| step.away.is_some()) => {
                    plain(t!(headline_not_timed), t!(headline_not_timed_detail))
                }
                (Some(_), Some((change, _))) => plain(t!(headline_measuring_change, change), String::new()),
                (Some(_), None) => plain(t!(headline_measuring), String::new()),
                (None, _) if run.report().ending == Some(Ending::Finished) => plain(
                    t!(headline_nothing_left),
                    t!(headline_nothing_left_detail, setting = config.length().setting()),
                ),
                (None, _) => plain(t!(headline_no_steps), String::new()),
            };
        };
        let mut headline = Headline::of(summary, run.report().device.kind);
        if let Some((change, before)) = change {
            headline.detail = effect_of_change(&change, before, summary);
        }
        if config.only_loads() {
            headline.verdict = None;
        }
        if run.is_of_this_visit() && !self.queue.has(Purpose::Sweep) {
            headline.suggestion = self.suggestion(summary);
        }
        headline
    }

    fn suggestion(&self, summary: &Summary) -> Option<Button> {
        let suggestion = summary.suggestion.as_ref()?;
        let (name, value) = (Setting::named(&suggestion.setting).ok()?.name, suggestion.value.clone());
        let is_getting_longer = summary.needed_steps.is_some() && self.live_run().is_some();
        if is_getting_longer || self.form.config().get(name).is_ok_and(|now| now == value) {
            return None;
        }
        let button =
            Button::new(t!(button_try, change = format!("{name}={value}")), Action::Try(vec![(name, value)]));
        Some(Button { primary: summary.verdict != Verdict::GpuBound, ..button })
    }

    /// The caption of [`Chart::Before`], if there is one to show.
    pub fn before_caption(&self) -> Option<String> {
        self.run_before().map(|(_, label)| t!(label_before, label))
    }

    /// Chooses whose steps the chart shows, where there are several trainers.
    pub fn trainer_choice(&self) -> Option<Control> {
        let run = self.charted().filter(|run| run.trainers() > 1)?;
        let menu = Widget::Menu((0..run.trainers()).map(|trainer| trainer.to_string()).collect());
        Some(Control::new(Field::Trainer, t!(label_trainer_choice), menu, run.focus.trainer.to_string()))
    }

    pub fn stats(&self) -> Vec<Stat> {
        if let Some(trace) = self.trace() {
            return trace.stats();
        }
        let run = self.run();
        let stat = |label, unit: &str, value: Option<String>| match value {
            Some(value) => Stat { label, value, unit: unit.into() },
            None => Stat::new(label, format::UNKNOWN),
        };
        let loss = run.and_then(|run| run.trend().stretches().last()?.mean_loss());
        let accuracy = run.and_then(|run| run.report().test_accuracy());
        let mut stats = answer::stats(run.and_then(Run::summary), self.device_kind());
        stats.push(stat(t!(label_loss), "", loss.map(format::number)));
        stats.push(stat(t!(label_test_accuracy), "%", accuracy.map(|accuracy| fixed(100.0 * accuracy, 1))));
        stats
    }

    /// The adapter, model and data of the selected run, or else of the next one.
    pub fn equipment(&self) -> String {
        if let Some(trace) = self.trace() {
            return trace.equipment();
        }
        let (device, cores, model, data) = match (self.run().map(Run::report), self.hardware()) {
            (Some(report), _) => {
                let data = Some((&report.data.name, report.data.train));
                (&report.device, report.machine.cores, report.config.model.clone(), data)
            }
            (None, Some(hardware)) => {
                let data = self.data.overview().map(|data| (&data.name, data.train));
                (&hardware.device, hardware.machine.cores, self.resolved_config().model, data)
            }
            (None, None) => return String::new(),
        };
        let name = format::shortened(&device.name, 120);
        let mut parts = vec![
            if device.kind == DeviceKind::Gpu { t!(equipment_gpu, name) } else { t!(equipment_cpu, name) },
            t!(equipment_cores, cores),
            t!(equipment_model, model = format::shortened(&model, 40)),
        ];
        parts.extend(
            data.map(|(name, images)| t!(equipment_data, name = format::shortened(name, 80), images)),
        );
        parts.extend(self.form.initial_weights().map(|file| t!(equipment_weights, name = file.name)));
        parts.join(" · ")
    }

    /// What a reader must know to trust the figures.
    pub fn notices(&self) -> Vec<String> {
        if let Some(trace) = self.trace() {
            return trace.run().notices.iter().map(ToString::to_string).collect();
        }
        let notices = match (self.run(), self.hardware()) {
            (Some(run), _) => run.report().notices.clone(),
            (None, Some(hardware)) => report::notices(
                &self.experiment().config,
                &hardware.device,
                hardware.machine,
                hardware.no_gpu.as_deref(),
            ),
            (None, None) => Vec::new(),
        };
        let text = |notice: Notice| match notice.kind {
            NoticeKind::Simulated if self.is_secret() => t!(mystery_notice),
            _ => notice.sentence.to_string(),
        };
        notices.into_iter().map(text).collect()
    }

    /// The answer to `Effect::SavePicture`. A picture that is passed around has its verdict and its caveats.
    pub fn picture(&self, download: Download) -> NamedFile {
        let (name, chart) = match download {
            Download::Timeline => ("loaderlab-timeline.svg", Chart::Timeline),
            _ => ("loaderlab-chart.svg", self.main_chart()),
        };
        let mut captions = vec![self.headline().sentence, self.equipment()];
        captions.extend(self.notices());
        NamedFile::new(name, self.figure(&chart, PICTURE_WIDTH, None).svg_file(&captions).into())
    }
}

/// The usual one names the cause.
fn secret_headline(run: &Run, detail: String) -> Headline {
    let sentence = match run.summary() {
        Some(summary) => {
            t!(mystery_headline, device = run.device_name(), share = format::percent(summary.gpu_utilization))
        }
        None => t!(headline_measuring),
    };
    Headline { sentence, detail, ..Headline::default() }
}

fn share_done(run: &Run) -> Option<f64> {
    let (steps, config) = (run.trend().steps(), &run.report().config);
    let by_the_clock = || {
        let seconds = run.summary()?.step_ms * (steps.end - steps.start) as f64 / 1e3;
        Some(seconds / config.seconds.max(config.min_seconds)).filter(|share| share.is_finite())
    };
    run.planned_steps()
        .map(|planned| steps.end as f64 / planned.max(1) as f64)
        .or_else(by_the_clock)
        .map(|share| share.min(1.0))
}

fn position(run: &Run) -> String {
    let steps = run.trend().steps().end;
    let epoch = run.latest_step().map_or(1, |step| u64::from(step.epoch) + 1);
    match run.planned_steps() {
        Some(planned) => t!(progress_steps_of, steps, planned, epoch),
        None => t!(progress_steps, steps, epoch),
    }
}

fn outcome(run: &Run) -> (String, Option<f64>) {
    let (steps, done) = (run.trend().steps().end, share_done(run).or(Some(0.0)));
    match (run.file_name(), &run.report().ending) {
        (Some(name), _) => (t!(progress_showing, name), Some(1.0)),
        (_, Some(Ending::Finished)) => (t!(progress_finished, steps), Some(1.0)),
        (_, Some(Ending::Failed(_))) => (t!(progress_failed, steps), done),
        _ => (t!(progress_stopped, steps), done),
    }
}

fn effect_of_change(change: &str, before: &Summary, after: &Summary) -> String {
    let [busy_before, busy] = [before, after].map(|summary| format::percent(summary.gpu_utilization));
    let [speed_before, speed] = [before, after].map(|summary| format::number(summary.images_per_s));
    t!(headline_effect_of_change, change, busy_before, busy, speed_before, speed)
}
