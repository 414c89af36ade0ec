//! The settings as the user has them, with text that is still being typed or was not allowed.

use std::collections::BTreeMap;

use crate::config::Config;
use crate::lab::NamedFile;
use crate::model::Network;

/// Long enough that "128" does not first set 1 and 12.
const TYPING_PAUSE_MS: f64 = 700.0;

pub struct Form {
    config: Config,
    drafts: BTreeMap<&'static str, Draft>,
    /// The settings that the user has given a value, even their default.
    given: Vec<&'static str>,
    last_changed: Option<&'static str>,
    /// The file that runs take their first weights from.
    initial_weights: Option<NamedFile>,
    /// Counts the changes to that.
    pub(super) weights_revision: u32,
    /// The user has waved the alert away. The fields still say what is wrong.
    dismissed: bool,
}

struct Draft {
    text: String,
    /// `None` once it has been tried.
    due_ms: Option<f64>,
    error: Option<String>,
}

impl Form {
    pub(super) fn new(config: Config, given: Vec<&'static str>) -> Self {
        Self {
            config,
            drafts: BTreeMap::new(),
            given,
            last_changed: None,
            initial_weights: None,
            weights_revision: 0,
            dismissed: false,
        }
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub(super) fn config_to_run(&self) -> Config {
        self.config.long_enough_to_watch(|name| self.was_given(name))
    }

    pub fn was_given(&self, name: &str) -> bool {
        self.given.contains(&name)
    }

    pub fn last_changed(&self) -> Option<&'static str> {
        self.last_changed
    }

    pub fn initial_weights(&self) -> Option<&NamedFile> {
        self.initial_weights.as_ref()
    }

    pub fn draft(&self, name: &str) -> Option<&str> {
        self.drafts.get(name).map(|draft| draft.text.as_str())
    }

    /// Why the text in a setting's field was not taken.
    pub fn refusal(&self, name: &str) -> Option<&str> {
        self.drafts.get(name)?.error.as_deref()
    }

    pub(super) fn replace(&mut self, config: Config, given: Vec<&'static str>) {
        let (initial_weights, weights_revision) = (self.initial_weights.take(), self.weights_revision);
        *self = Self { initial_weights, weights_revision, ..Self::new(config, given) };
    }

    /// Goes back to `config`. The text of the other fields stays.
    pub(super) fn revert(&mut self, config: Config) {
        for setting in self.config.differences(&config) {
            self.drafts.remove(setting.name);
        }
        self.config = config;
    }

    pub(super) fn set_data(&mut self, data: Option<String>, labels: String) {
        self.drafts.retain(|name, _| !["data", "labels"].contains(name));
        (self.config.data, self.config.labels) = (data, labels);
    }

    pub(super) fn start_from(&mut self, weights: Option<NamedFile>) {
        self.initial_weights = weights;
        self.weights_revision += 1;
    }

    pub(super) fn type_in(&mut self, name: &'static str, text: String, now_ms: f64) {
        self.drafts.insert(name, Draft { text, due_ms: Some(now_ms + TYPING_PAUSE_MS), error: None });
    }

    /// Text that is not allowed stays in its field, beside the reason.
    pub(super) fn fill(&mut self, name: &'static str, text: String) {
        // Leaving a field gives its text once more, which is no reason to bring its alert back.
        if self.draft(name) != Some(&text) || self.refusal(name).is_none() {
            self.type_in(name, text, f64::NEG_INFINITY);
            self.apply_drafts(f64::NEG_INFINITY);
            self.drafts.retain(|&draft_name, draft| draft_name != name || draft.error.is_some());
        }
    }

    pub(super) fn has_due_drafts(&self, now_ms: f64) -> bool {
        self.drafts.values().any(|draft| draft.due_ms.is_some_and(|due_ms| due_ms <= now_ms))
    }

    /// Applies what was typed long enough before `now_ms`.
    /// The text stays as it is, so that "0.10" is not rewritten on its way to "0.105".
    pub(super) fn apply_drafts(&mut self, now_ms: f64) {
        for (&name, draft) in &mut self.drafts {
            if draft.due_ms.take_if(|due_ms| *due_ms <= now_ms).is_some() {
                let text = if name == "model" { layer_list(&draft.text) } else { draft.text.clone() };
                draft.error = self.config.set(name, &text).err().map(|error| error.to_string());
                (self.last_changed, self.dismissed) = (Some(name), false);
                if draft.error.is_none() && !self.given.contains(&name) {
                    self.given.push(name);
                }
            }
        }
    }

    pub(super) fn dismiss_problems(&mut self) {
        self.dismissed = true;
    }

    /// Whether a run could start. If not, the reasons are shown again.
    pub(super) fn is_sound(&mut self, classes: Option<usize>) -> bool {
        self.dismissed = false;
        self.shown_problems(classes).is_empty()
    }

    /// Why a run could not start. The model is checked only if the number of classes is known.
    pub(super) fn shown_problems(&self, classes: Option<usize>) -> Vec<String> {
        if self.dismissed {
            return Vec::new();
        }
        let mut problems: Vec<_> = self.drafts.values().filter_map(|draft| draft.error.clone()).collect();
        problems.extend(self.config.check().err().map(|error| error.to_string()));
        if let Some(classes) =
            classes.filter(|_| self.config.model != "auto" && self.refusal("model").is_none())
        {
            problems.extend(
                Network::new(&self.config.model, classes)
                    .err()
                    .map(|error| error.within("model").to_string()),
            );
        }
        problems
    }
}

/// A layer list from text in which a line break also separates layers.
pub fn layer_list(text: &str) -> String {
    let layers: Vec<_> = text.split([',', '\n']).map(str::trim).filter(|layer| !layer.is_empty()).collect();
    layers.join(",").replace("(,", "(").replace(",)", ")")
}
