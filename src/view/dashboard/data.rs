//! Choosing a data set: asking before another site is contacted, trying again, and classifying a picture.

use super::{Dashboard, Job};
use crate::data::{Entry, Overview, Source};
use crate::error::Result;
use crate::lab::{Classified, Task};
use crate::platform;
use crate::view::{Action, Button, Effect, Mode, Pick, Tab, format};

#[derive(Clone, Debug, PartialEq)]
pub enum DataAction {
    /// One picture is classified. Anything else is opened as a data set.
    Drop(Vec<Entry>),
    Classify(Entry),
    /// Yes to the question about a link's data.
    Allow,
    UseSample,
    /// Opens again what last failed to open.
    Retry,
    ForgetDownload,
}

#[derive(Default)]
pub(in crate::view) struct DataState {
    /// The size of the download that is being kept.
    pub download_bytes: Option<u64>,
    pub classified: Option<Classified>,
    /// The source whose site the user has agreed to contact.
    allowed: Option<Source>,
    /// Set while the question is open: whether a run waits for the answer.
    question: Option<bool>,
    /// With the message that it failed with.
    failed: Option<(Source, String)>,
    /// The user chose the data that is being opened, and will want to see it.
    chosen: bool,
}

impl DataState {
    pub const PICTURE_CARD: &str = "Your own picture";
}

impl From<DataAction> for Action {
    fn from(action: DataAction) -> Self {
        Self::Data(action)
    }
}

impl Dashboard {
    /// What to ask before a link's data is fetched, with the answers.
    pub fn data_question(&self) -> Option<(String, Vec<Button>)> {
        let text = match (&self.source, self.data_state.question.and(self.foreign_site())?) {
            (Source::Location(url), site) => format!(
                "This link takes its data from another site, {site}, which will see your network address. \
                 Fetch {}?",
                format::shortened(url, 200)
            ),
            (_, site) => format!(
                "This link uses the full CIFAR-10. Unless this site has a copy, that is 144 MB from {site}. Fetch it?"
            ),
        };
        let allow = Button::new("Fetch the data", DataAction::Allow.into()).primary();
        Some((text, vec![allow, Button::new("Use the sample", DataAction::UseSample.into())]))
    }

    /// One line on the data that is open.
    pub fn data_line(&self) -> String {
        let Some(Overview { name, train, skipped, .. }) = &self.data else { return String::new() };
        let line =
            format!("{}: {} training images", format::shortened(name, 40), format::count(*train as u64));
        match skipped.len() {
            0 => line,
            files => format!("{line}, {} skipped", format::count(files as u64)),
        }
    }

    pub fn full_cifar10_button(&self) -> Button {
        Button::new("Full CIFAR-10", Action::OpenData(Source::Cifar10))
    }

    /// The answer to [`Effect::Download`].
    pub fn download_kept(&mut self, bytes: Option<u64>) {
        self.data_state.download_bytes = bytes;
        // What is kept needs no fetching, so there is nothing to ask.
        if bytes.is_some() && self.source == Source::Cifar10 && self.data_state.question.is_some() {
            self.act_on_data(DataAction::Allow);
        }
    }

    /// Shows what a front end is busy with before it can hand files over, or that it is done.
    pub fn listing(&mut self, under_way: bool) {
        if self.jobs.is_empty() {
            self.working = under_way.then(|| ("Listing the files".into(), None));
        }
    }

    /// What can be done about data that did not open.
    pub(in crate::view) fn data_ways_on(&self) -> Vec<Button> {
        let Some((failed, message)) = &self.data_state.failed else { return Vec::new() };
        if !self.alerts().contains(message) {
            return Vec::new();
        }
        let mut buttons = vec![Button::pick(Pick::Files)];
        if matches!(failed, Source::Location(_) | Source::Cifar10) && self.fault.is_none() {
            buttons.insert(0, Button::new("Try again", DataAction::Retry.into()));
        }
        if self.data.is_none() && *failed != Source::Sample {
            buttons.push(Button::new("Use the sample", DataAction::UseSample.into()));
        }
        buttons
    }

    pub(super) fn act_on_data(&mut self, action: DataAction) {
        match action {
            DataAction::Drop(entries) => match &entries[..] {
                [] => {}
                [only] if only.is_named_as_picture() => self.act_on_data(DataAction::Classify(only.clone())),
                _ => self.choose_data(Source::Files(entries)),
            },
            DataAction::Classify(picture) => match self.checkpoint_file().filter(|_| !self.is_training()) {
                None => self.complain(format!("To classify {}, first finish or stop a run.", picture.path)),
                Some(trained) => {
                    self.complaints.clear();
                    self.tab = Tab::Data;
                    self.queue(Job::Other, Task::Classify(trained, picture));
                }
            },
            DataAction::Allow => {
                self.data_state.allowed = Some(self.source.clone());
                let run_waits = self.data_state.question.take() == Some(true);
                self.prepare();
                if run_waits {
                    self.act(Action::Start);
                }
            }
            DataAction::UseSample => self.choose_data(Source::Sample),
            DataAction::Retry => {
                self.data_state.failed.take().into_iter().for_each(|(source, _)| self.choose_data(source))
            }
            DataAction::ForgetDownload => self.effects.push(Effect::Download { forget: true }),
        }
    }

    /// The data that is open stays so until the new data has opened.
    pub(super) fn choose_data(&mut self, source: Source) {
        if self.is_training() {
            return self.complain("Stop the run before opening other data.");
        }
        self.complaints.clear();
        self.act(Action::Switch(Mode::Playground));
        (self.data_state.chosen, self.data_state.question, self.fault) = (true, None, None);
        self.open(source);
    }

    /// Puts the question if the settings name another site that the user has not agreed to.
    pub(super) fn must_ask(&mut self, for_a_run: bool) -> bool {
        let must = self.data.is_none()
            && !self.is_opening()
            && self.foreign_site().is_some()
            && self.data_state.allowed.as_ref() != Some(&self.source);
        self.data_state.question = must.then_some(for_a_run);
        self.effects.extend(must.then_some(Effect::Download { forget: false }));
        must
    }

    pub(super) fn data_opened(&mut self, overview: Overview) {
        let Some((Job::Open(source), _)) = self.jobs.front() else { return };
        let source = source.clone();
        let setting = match &source {
            Source::Location(location) => Some(location.clone()),
            Source::Cifar10 => Some(Source::CIFAR10_SETTING.into()),
            Source::Sample | Source::Files(_) => None,
        };
        self.editing(|this| this.form.config.data = setting);
        if self.data_state.chosen || !overview.skipped.is_empty() {
            self.tab = Tab::Data;
        }
        self.data_state.allowed = Some(source.clone());
        (self.source, self.data, self.finished, self.fault) = (source, Some(overview), false, None);
        self.effects.push(Effect::Download { forget: false });
    }

    pub(super) fn picture_classified(&mut self, result: Classified) {
        self.data_state.classified = Some(result);
        self.effects.push(Effect::Reveal(DataState::PICTURE_CARD));
    }

    pub(super) fn data_job_ended(&mut self, job: &Job, outcome: &Result<()>) {
        if let Job::Open(source) = job {
            self.data_state.failed = outcome.as_ref().err().map(|error| (source.clone(), error.to_string()));
            self.data_state.chosen = false;
        }
    }

    pub(super) fn is_opening(&self) -> bool {
        self.jobs.iter().any(|(job, _)| matches!(job, Job::Open(_)))
    }

    fn foreign_site(&self) -> Option<String> {
        platform::foreign_site(self.source.address()?)
    }
}
