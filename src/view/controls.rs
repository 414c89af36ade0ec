//! The form: a control for each row of the table of settings, a few in front and the rest in groups.

use crate::app::{Activity, App, Field, Mode};
use crate::config::{Augment, Choice, Group, Kind, Part, SETTINGS, Setting};
use crate::device::DeviceKind;
use crate::device::choose_adapter;
use crate::lab::Task;
use crate::platform::IN_BROWSER;
use crate::study::lesson::Lesson;

const MAIN: [&str; 5] =
    ["num_workers", "prefetch_factor", "batch_size", "read_latency_ms", "steps_in_flight"];

/// What the buttons beside a number step through.
const COUNTS: [f64; 13] = [0.0, 1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0];
const SIZES: [f64; 13] = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 256.0, 512.0, 1024.0, 2048.0, 4096.0];
const COSTS: [f64; 14] = [0.0, 0.1, 0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0, 1000.0];

#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub field: Field,
    pub label: String,
    pub widget: Widget,
    pub text: String,
    pub help: String,
    /// Why it will not do what it says just now.
    pub caveat: Option<String>,
    pub enabled: bool,
    pub refused: bool,
    pub simulated: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    /// The text is `true` or `false`.
    Switch,
    /// With the next smaller and larger values worth trying.
    Stepper(Option<String>, Option<String>),
    /// A short line of text.
    Value,
    Text,
    Lines,
    Menu(Vec<String>),
    /// Like a menu, with every entry on show and perhaps none chosen. Each has a value and a label.
    Choices(Vec<(String, String)>),
    /// Each word, whether it is chosen, and the text after a click on it.
    Words(Vec<(&'static str, bool, String)>),
}

/// Controls under a title that folds them away.
#[derive(Clone, Debug, PartialEq)]
pub struct Fold {
    pub title: String,
    pub controls: Vec<Control>,
    /// Until the user says otherwise.
    pub is_open: bool,
}

impl Control {
    pub fn new(field: Field, label: impl Into<String>, widget: Widget, text: impl Into<String>) -> Self {
        let (label, text) = (label.into(), text.into());
        Self {
            field,
            label,
            widget,
            text,
            help: String::new(),
            caveat: None,
            enabled: true,
            refused: false,
            simulated: false,
        }
    }
}

impl App {
    /// The controls that show at first: the usual few, or those that the link chose.
    pub fn main_controls(&self) -> Vec<Control> {
        if self.mode() != Mode::Playground {
            return Vec::new();
        }
        let names = self.page().controls.clone().unwrap_or_else(|| self.main_names());
        names
            .iter()
            .filter_map(|name| Setting::named(name).ok())
            .map(|setting| self.control(setting))
            .collect()
    }

    /// The other controls by group, or in their place the lessons, unless the link chose which show.
    pub fn folded_controls(&self) -> Vec<Fold> {
        match self.mode() {
            _ if self.page().controls.is_some() => Vec::new(),
            Mode::Playground => Group::ALL.map(|group| self.settings_of(group)).into(),
            Mode::Lessons => self.lesson_menus(),
            Mode::Diagnose => Vec::new(),
        }
    }

    fn settings_of(&self, group: Group) -> Fold {
        let main = self.main_names();
        let settings =
            SETTINGS.iter().filter(|setting| setting.group == group && !main.contains(&setting.name));
        Fold {
            title: group.title(),
            controls: settings.map(|setting| self.control(setting)).collect(),
            is_open: false,
        }
    }

    /// Only the group of the open lesson is unfolded.
    fn lesson_menus(&self) -> Vec<Fold> {
        let (syllabus, current) = (self.course.syllabus(), self.course.built_in_index());
        let done = &self.progress.hand_in().lessons;
        let choice = |index: usize| {
            let (number, (name, title)) = (index + 1, &syllabus[index]);
            let is_done = done.iter().any(|record| record.built_in && record.lesson == *name);
            let label =
                if is_done { t!(lesson_done, number, title) } else { t!(lesson_numbered, number, title) };
            (name.clone(), label)
        };
        let chosen = current.map(|index| syllabus[index].0.clone()).unwrap_or_default();
        let mut folds = Vec::new();
        for (title, indices) in Lesson::groups() {
            let is_open = current.is_some_and(|index| indices.contains(&index));
            let menu =
                Control::new(Field::Lesson, &title, Widget::Choices(indices.map(choice).collect()), &chosen);
            folds.push(Fold { title, controls: vec![menu], is_open });
        }
        folds
    }

    fn main_names(&self) -> Vec<&'static str> {
        MAIN.into_iter().chain((self.adapters().len() > 1).then_some("adapter")).collect()
    }

    fn control(&self, setting: &'static Setting) -> Control {
        let value = setting.text(self.form.config());
        let text =
            self.form.draft(setting.name).map_or_else(|| value.clone(), |draft| draft.replace('\n', ","));
        let (widget, text) = if setting.name == "adapter" && self.adapters().len() > 1 {
            let chosen = choose_adapter(self.adapters(), &text).map(|index| self.adapters()[index].clone());
            (Widget::Menu(self.adapters().to_vec()), chosen.unwrap_or(text))
        } else {
            (widget(setting, &value), text)
        };
        let refusal = self.form.refusal(setting.name);
        Control {
            help: refusal.map_or_else(|| setting.help(), String::from),
            caveat: self.caveat(setting),
            enabled: self.check_editable().is_ok(),
            refused: refusal.is_some(),
            simulated: setting.group == Group::Simulated,
            ..Control::new(Field::Setting(setting.name), setting.name, widget, text)
        }
    }

    fn caveat(&self, setting: &Setting) -> Option<String> {
        let config = self.form.config();
        let on_cpu = self.hardware().is_some_and(|hardware| hardware.device.kind == DeviceKind::Cpu)
            && !config.dry_run;
        let workers = if on_cpu { config.clone().for_cpu().workers() } else { config.workers() };
        let waits = match self.queue.activity() {
            Activity::Running { errand, .. } if let Task::Train(started, _) = &errand.task => {
                setting.text(started) != setting.text(config)
            }
            _ => false,
        };
        let ends_by = config.length().setting();
        Some(match setting.name {
            "precision" if self.hardware().is_some_and(|hardware| !hardware.device.f16) => t!(caveat_no_f16),
            "threads" | "adapter" if IN_BROWSER => t!(caveat_browser),
            "num_workers" if workers != config.num_workers => t!(caveat_cache_gpu),
            "prefetch_factor" | "persistent_workers" | "in_order" if workers == 0 => {
                t!(caveat_no_workers)
            }
            name if setting.builds(Part::Length)
                && ![name, "epochs"].contains(&ends_by)
                && name != "steps" =>
            {
                t!(caveat_other_length, other = ends_by)
            }
            _ if waits && !setting.can_change_mid_run() => t!(caveat_next_run),
            _ => return None,
        })
    }
}

pub(super) fn widget(setting: &Setting, value: &str) -> Widget {
    let stepper = |ladder: &[f64], least: f64, most: f64| {
        let now: f64 = value.parse().unwrap_or(least);
        let mut allowed = ladder.iter().filter(|rung| (least..=most).contains(rung));
        let smaller = allowed.clone().rfind(|&&rung| rung < now).map(f64::to_string);
        Widget::Stepper(smaller, allowed.find(|&&rung| rung > now).map(f64::to_string))
    };
    match setting.kind {
        Kind::Flag => Widget::Switch,
        Kind::Whole(least, most @ ..=64) => stepper(&COUNTS, least as f64, most as f64),
        Kind::Whole(least, most @ ..=4096) => stepper(&SIZES, least as f64, most as f64),
        Kind::Number(least, most) if setting.name.ends_with("_ms") => stepper(&COSTS, least, most),
        Kind::Whole(..) | Kind::WholeOr(..) | Kind::Number(..) => Widget::Value,
        Kind::Word(words) => Widget::Menu(words.iter().map(|&word| word.into()).collect()),
        Kind::AugmentList => {
            let chosen = |word: &str| value.split(',').any(|chosen| chosen == word);
            let toggled = |word| {
                let words = Augment::WORDS.iter().copied().filter(|&other| chosen(other) != (other == word));
                words.collect::<Vec<_>>().join(",")
            };
            Widget::Words(Augment::WORDS.iter().map(|&word| (word, chosen(word), toggled(word))).collect())
        }
        Kind::Layers | Kind::Text => Widget::Text,
    }
}
