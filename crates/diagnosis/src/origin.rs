//! Where a script makes a loader, and how to change its settings in the script's own terms.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::Knobs;
use crate::finding::{Finding, Place};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub place: Place,
    /// For each setting that one of the script's options gives, what is typed ahead of the value.
    pub options: BTreeMap<String, String>,
    /// Hugging Face's `Trainer` makes it, from its `TrainingArguments`.
    pub is_of_the_trainer: bool,
    /// What that line calls `num_workers`.
    pub workers_keyword: String,
    pub sets_prefetch_factor: bool,
}

impl Origin {
    /// Only what differs, and the workers in any case: first for the command line, and then for the code.
    pub fn change(&self, from: Knobs, to: Knobs) -> String {
        let (mut typed, mut arguments) = (Vec::new(), Vec::new());
        for (setting, value) in self.differences(from.effective(), to.effective()) {
            match (self.options.get(setting), value.as_str()) {
                (Some(switch), "True") => typed.push(switch.clone()),
                (Some(option), _) if value.parse::<usize>().is_ok() => typed.push(format!("{option}{value}")),
                _ if self.is_of_the_trainer => arguments.push(format!("dataloader_{setting}={value}")),
                _ if setting == "num_workers" => arguments.push(format!("{}={value}", self.workers_keyword)),
                _ => arguments.push(format!("{setting}={value}")),
            }
        }
        let (typed, mut code) = (typed.join(" "), arguments.join(", "));
        if code.is_empty() && self.is_of_the_trainer {
            return format!("{typed}  # dataloader_num_workers={}", to.num_workers);
        }
        if code.is_empty() {
            return typed;
        }
        if self.is_of_the_trainer {
            code = format!("TrainingArguments(..., {code})");
        }
        if typed.is_empty() { code } else { format!("{typed}  # on the command line\n{code}  # in the code") }
    }

    /// Each with its value in Python.
    fn differences(&self, from: Knobs, to: Knobs) -> Vec<(&'static str, String)> {
        let as_python = |is_on: bool| if is_on { "True" } else { "False" }.to_owned();
        let mut differences = vec![("num_workers", to.num_workers.to_string())];
        let has_its_prefetch = self.sets_prefetch_factor || from.prefetch_factor != Knobs::USUAL_PREFETCH;
        if to.num_workers == 0 && from.num_workers > 0 && has_its_prefetch {
            // PyTorch refuses any number where there are no workers.
            differences.push(("prefetch_factor", "None".into()));
        } else if to.prefetch_factor != from.prefetch_factor {
            differences.push(("prefetch_factor", to.prefetch_factor.to_string()));
        }
        if to.persistent_workers != from.persistent_workers {
            differences.push(("persistent_workers", as_python(to.persistent_workers)));
        }
        if to.in_order != from.in_order {
            differences.push(("in_order", as_python(to.in_order)));
        }
        differences
    }

    pub fn placing(&self, finding: Finding) -> Finding {
        let location = sentence!(loader_is_made_at, place = self.place.label());
        Finding { place: Some(self.place.clone()), location: Some(location), ..finding }
    }
}
