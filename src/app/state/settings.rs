//! Changing the settings, and bringing the data, the device, the run under way and the address into line.

use super::App;
use crate::app::action::Effect;
use crate::app::form::Form;
use crate::app::link::{Link, PageOptions};
use crate::app::queue::{Activity, Purpose};
use crate::config::{Config, Part};
use crate::data::Source;
use crate::error::{Error, Result};
use crate::train::Command;

impl App {
    /// A sweep's runs were all planned when it began, so a change could reach none of them.
    pub fn check_editable(&self) -> Result<()> {
        if self.queue.has(Purpose::Sweep) { Err(Error::settings(t!(settings_locked))) } else { Ok(()) }
    }

    pub(super) fn fill_setting(&mut self, name: &'static str, text: String, typed_ms: f64) -> Result<()> {
        self.check_editable()?;
        match typed_ms.is_finite() {
            true => self.form.type_in(name, text, typed_ms),
            false => self.edit(|form| form.fill(name, text)),
        }
        Ok(())
    }

    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Form)) {
        let before = self.form.config().clone();
        change(&mut self.form);
        if *self.form.config() != before {
            // A lesson has its own settings, so changing one is a step into the playground.
            self.go_to(None);
            self.settings_changed(&before);
        }
    }

    pub(super) fn visit(&mut self, query: &str) {
        let (link, before) = (Link::parse(query), self.form.config().clone());
        if link.config != before && self.queue.has(Purpose::Sweep) {
            self.stop();
        }
        self.form.replace(link.config, link.given);
        // The language is chosen once, as the page loads.
        self.screen.page = PageOptions { lang: self.screen.page.lang, ..link.page };
        self.go_to(link.lesson);
        if *self.form.config() != before {
            self.settings_changed(&before);
        }
        if link.diagnose {
            self.show_traces();
        }
        self.alerts.refuse(link.errors);
        (self.screen.address, self.screen.came_by_history) = (self.query(), true);
    }

    fn settings_changed(&mut self, before: &Config) {
        self.alerts.settings_changed();
        self.screen.looks_ahead = true;
        // Data is opened at the next start, not for each pause in the typing of its address.
        if before.data != self.form.config().data {
            let source = Source::from_setting(self.form.config().data.as_deref());
            self.data.was_chosen(&source);
            self.data.choose(source);
        } else if before.rebuilds(self.form.config(), Part::Dataset) {
            self.data.closed();
        }
        if before.rebuilds(self.form.config(), Part::Backend) {
            self.find_hardware();
        }
        self.pass_on_changes(before);
    }

    /// Tells the run under way of the form's settings, if it can take any that differ from `before`.
    pub(super) fn pass_on_changes(&mut self, before: &Config) {
        let wanted = before.changed_mid_run(self.form.config());
        if matches!(self.queue.activity(), Activity::Running { .. })
            && wanted != *before
            && wanted.check().is_ok()
        {
            self.command(Command::Change(Box::new(wanted)));
        }
    }

    /// Puts the form back, unless the user has already moved on from what was refused.
    pub(super) fn change_refused(&mut self, wanted: &Config, error: &Error) {
        let form = self.form.config();
        if let Some(running) = self.running_config()
            && form.changed_mid_run(wanted) == *form
        {
            let config = form.changed_mid_run(&running);
            self.form.revert(config);
            // An earlier change may still be on its way, and this is what must follow it.
            self.command(Command::Change(Box::new(running)));
            self.complain(t!(change_refused, error));
        }
    }

    fn running_config(&self) -> Option<Config> {
        let Activity::Running { run, .. } = self.queue.activity() else { return None };
        Some(self.runs.get(*run)?.config())
    }

    /// A change enters the browser's history only once the run has taken it, so Back never leads to a refusal.
    /// If Back itself did, that entry is replaced, and the next press goes further.
    pub(super) fn update_address(&mut self) {
        if self.running_config().is_some_and(|running| running.changed_mid_run(self.form.config()) != running)
        {
            return;
        }
        let (query, replace) = (self.query(), std::mem::take(&mut self.screen.came_by_history));
        if query != self.screen.address {
            self.screen.address.clone_from(&query);
            self.effects.push(Effect::Address { query, replace });
        }
    }
}
