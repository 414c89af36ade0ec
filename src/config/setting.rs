//! Finding a row of the table by name, and reading and writing its value as text.

use super::parts::Part;
use super::table::{Config, SETTINGS, Setting};
use crate::error::{Error, Result};
use crate::text::quoted;

impl Setting {
    /// Looks a setting up by name, written with `-` or `_`.
    pub fn named(name: &str) -> Result<&'static Self> {
        let wanted = name.trim().replace('-', "_");
        SETTINGS.iter().find(|setting| setting.name == wanted).ok_or_else(|| {
            let likeness = |setting: &Self| strsim::jaro_winkler(setting.name, &wanted.to_ascii_lowercase());
            let nearest = SETTINGS.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let names: Vec<_> = SETTINGS.iter().map(|setting| setting.name).collect();
            let (name, names) = (quoted(name), names.join(", "));
            Error::settings(match nearest.filter(|setting| likeness(setting) > 0.85) {
                Some(nearest) => t!(setting_misspelt, name, nearest = nearest.name, names),
                None => t!(setting_unknown, name, names),
            })
        })
    }

    pub fn help(&self) -> String {
        crate::messages::translated(&format!("help_of_{}", self.name), None)
            .unwrap_or_else(|| self.help.into())
    }

    /// The value as it is written in a flag or a link.
    pub fn text(&self, config: &Config) -> String {
        (self.get)(config)
    }

    /// Leaves `config` as it was if `text` is not allowed.
    pub fn assign(&self, config: &mut Config, text: &str) -> Result<()> {
        let recipe = config.recipe;
        (self.set)(config, &self.kind, text.trim()).map(|()| config.follow_recipe(recipe)).map_err(|cause| {
            let (name, value) = (self.name, quoted(text));
            Error::settings(match cause {
                Some(cause) => t!(setting_refused, name, value, cause),
                None => t!(setting_out_of_range, name, value, allowed = self.kind.allowed()),
            })
        })
    }

    pub fn builds(&self, part: Part) -> bool {
        self.rebuilds.contains(&part)
    }

    pub fn can_change_mid_run(&self) -> bool {
        self.rebuilds.iter().all(|part| part.can_change_mid_run())
    }

    /// Whether it says where and how to compute, which is all that a lesson leaves to its student.
    pub fn chooses_device(&self) -> bool {
        self.builds(Part::Backend) || (self.local && !self.builds(Part::Dataset))
    }
}
