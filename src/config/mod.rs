//! Settings. One table (`table.rs`) defines each of them once; the flags, the page's query, the form
//! and the report's `config` all come from it.

mod choices;
mod table;
#[cfg(test)]
mod tests;
mod value;

pub use choices::*;
pub use table::{Config, SETTINGS};
pub use value::Kind;
pub use value::flag;

use crate::error::{Error, Result};
use crate::text::quoted;

/// One row of the table.
#[derive(Debug)]
pub struct Setting {
    pub name: &'static str,
    pub group: Group,
    pub kind: Kind,
    pub mid_run: MidRun,
    pub help: &'static str,
    get: fn(&Config) -> String,
    /// Fails with the reason, where there is more to say than what is allowed.
    set: fn(&mut Config, &Kind, &str) -> Result<(), Option<String>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Data,
    Loader,
    Simulated,
    Training,
}

/// What changing a setting does to a run that is under way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MidRun {
    /// Applies from the next step.
    Live,
    /// Changes the batches themselves, so a new epoch starts.
    NewEpoch,
    /// Waits for the next run.
    NextRun,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Loader, Self::Data, Self::Simulated, Self::Training];

    pub fn title(self) -> &'static str {
        match self {
            Self::Data => "Data",
            Self::Loader => "Loader",
            Self::Simulated => "Simulated costs",
            Self::Training => "Training",
        }
    }
}

impl Setting {
    /// Looks a setting up by name, written with `-` or `_`.
    pub fn named(name: &str) -> Result<&'static Self> {
        let wanted = name.trim().replace('-', "_");
        SETTINGS.iter().find(|setting| setting.name == wanted).ok_or_else(|| {
            let likeness = |setting: &Self| strsim::jaro_winkler(setting.name, &wanted.to_ascii_lowercase());
            let nearest = SETTINGS.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
            let hint = nearest.filter(|setting| likeness(setting) > 0.85);
            let hint = hint.map(|setting| format!(" Did you mean {}?", setting.name)).unwrap_or_default();
            let names: Vec<_> = SETTINGS.iter().map(|setting| setting.name).collect();
            let (name, names) = (quoted(name), names.join(", "));
            Error::settings(format!("There is no setting {name}.{hint} The settings are: {names}."))
        })
    }

    /// The value as it is written in a flag or a link.
    pub fn text(&self, config: &Config) -> String {
        (self.get)(config)
    }

    /// Leaves `config` as it was if `text` is not allowed.
    pub fn assign(&self, config: &mut Config, text: &str) -> Result<()> {
        (self.set)(config, &self.kind, text.trim()).map_err(|reason| {
            let reason = reason.unwrap_or_else(|| format!("it must be {}.", self.kind.allowed()));
            Error::settings(format!("{} cannot be {}: {reason}", self.name, quoted(text)))
        })
    }
}

impl Config {
    /// Sets one setting by name, from text as it is written in a flag or a link.
    ///
    /// ```
    /// let mut config = loaderlab::Config::default();
    /// config.set("num_workers", "2")?;
    /// assert!(config.set("num_workers", "lots").is_err());
    /// assert_eq!(config.get("num-workers")?, "2");
    /// # Ok::<(), loaderlab::Error>(())
    /// ```
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        Setting::named(name)?.assign(self, value)
    }

    /// The value of one setting, as [`set`](Self::set) takes it.
    pub fn get(&self, name: &str) -> Result<String> {
        Ok(Setting::named(name)?.text(self))
    }

    /// The settings whose values are not the same in `other`.
    pub(crate) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'static Setting> + 'a {
        SETTINGS.iter().filter(|setting| setting.text(self) != setting.text(other))
    }

    /// This config, with those settings of `wanted` that can change during a run.
    pub(crate) fn changed_mid_run(&self, wanted: &Self) -> Result<Self> {
        let mut config = self.clone();
        for setting in self.differences(wanted).filter(|setting| setting.mid_run != MidRun::NextRun) {
            setting.assign(&mut config, &setting.text(wanted))?;
        }
        config.check()?;
        Ok(config)
    }

    /// A checkpoint's settings for use here. It may come from another machine, so those that are
    /// about the machine are taken from `local`.
    pub(crate) fn moved_to(&self, local: &Self) -> Self {
        let Self { data, device, adapter, threads, kernels, timing, .. } = local.clone();
        Self { data, device, adapter, threads, kernels, timing, ..self.clone() }
    }

    /// Checks every value, as one that comes from a file may be anything, and that they go together.
    pub(crate) fn check(&self) -> Result<()> {
        let mut scratch = Self::default();
        SETTINGS.iter().try_for_each(|setting| setting.assign(&mut scratch, &setting.text(self)))?;
        if self.stored_size != 32 && !matches!(self.encoding, Encoding::Png | Encoding::Jpeg) {
            let size = self.stored_size;
            return Err(Error::settings(format!("stored_size={size} needs encoding=png or encoding=jpeg.")));
        }
        Ok(())
    }

    /// The loader workers that a run starts: none when the data is already on the GPU.
    pub(crate) fn workers(&self) -> usize {
        if self.cache == Cache::Gpu { 0 } else { self.num_workers }
    }

    /// The simulated costs that are in force, to label wherever the run is shown.
    pub(crate) fn simulated(&self) -> Vec<String> {
        let costs = [
            ("read_latency_ms", self.read_latency_ms, self.cache == Cache::None),
            ("cpu_work_ms", self.cpu_work_ms, self.cache != Cache::Gpu),
            ("worker_start_ms", self.worker_start_ms, self.workers() > 0),
        ];
        let paid = costs.iter().filter(|&&(_, ms, applies)| applies && ms > 0.0);
        paid.map(|(name, ms, _)| format!("{name}={ms}")).collect()
    }
}
