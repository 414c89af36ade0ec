//! The settings as the user has them, with text that is still being typed or was not allowed.

use std::collections::BTreeMap;

use crate::config::Config;
use crate::model::Network;

/// Long enough that "128" does not first set 1 and 12.
const TYPING_PAUSE_MS: f64 = 700.0;

#[derive(Default)]
pub struct Form {
    pub config: Config,
    drafts: BTreeMap<&'static str, Draft>,
    /// The setting that the user changed last.
    pub last_changed: Option<&'static str>,
}

struct Draft {
    text: String,
    /// `None` once it has been tried.
    due_ms: Option<f64>,
    error: Option<String>,
}

impl Form {
    pub fn replace(&mut self, config: Config) {
        self.config = config;
        self.drafts.clear();
    }

    pub fn type_in(&mut self, name: &'static str, text: String, now_ms: f64) {
        self.drafts.insert(name, Draft { text, due_ms: Some(now_ms + TYPING_PAUSE_MS), error: None });
    }

    /// Text that is not allowed stays in its field, beside the reason.
    pub fn fill(&mut self, name: &'static str, text: String) {
        self.type_in(name, text, f64::NEG_INFINITY);
        self.take_drafts(f64::NEG_INFINITY);
        self.drafts.retain(|&draft_name, draft| draft_name != name || draft.error.is_some());
    }

    /// Applies what was typed long enough before `now_ms`, and says whether there was any.
    /// The text stays as it is, so that "0.10" is not rewritten on its way to "0.105".
    pub fn take_drafts(&mut self, now_ms: f64) -> bool {
        let mut any = false;
        for (&name, draft) in &mut self.drafts {
            if draft.due_ms.take_if(|due_ms| *due_ms <= now_ms).is_some() {
                let text = if name == "model" { layer_list(&draft.text) } else { draft.text.clone() };
                draft.error = self.config.set(name, &text).err().map(|error| error.to_string());
                (self.last_changed, any) = (Some(name), true);
            }
        }
        any
    }

    pub fn draft(&self, name: &str) -> Option<&str> {
        self.drafts.get(name).map(|draft| draft.text.as_str())
    }

    /// Why the text in a setting's field was not taken.
    pub fn refusal(&self, name: &str) -> Option<&str> {
        self.drafts.get(name)?.error.as_deref()
    }

    /// Why a run could not start. The model is checked only if the number of classes is known.
    pub fn problems(&self, classes: Option<usize>) -> Vec<String> {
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
