//! The experiment that the user has in mind, which code and diagrams are made for.

use super::App;
use crate::app::run::Run;
use crate::config::Config;
use crate::data::{CIFAR10_CLASSES, Format, Source};
use crate::device::KernelProfile;
use crate::error::{Error, Result};
use crate::export::pytorch;
use crate::study::lesson::Attempt;

/// What the PyTorch tab and the diagram describe: the selected run, or else the next one.
pub struct Experiment<'a> {
    pub run: Option<&'a Run>,
    /// With each `auto` settled, as far as the device is known.
    pub config: Config,
    data_name: String,
    /// `None` if it is not known how the data is stored.
    data: Option<(Format, Vec<String>)>,
}

impl Experiment<'_> {
    /// The path at which the script looks for the data, unless torchvision fetches it.
    pub fn data_path(&self) -> Option<&str> {
        let is_cifar10 = self.config.data.as_deref() == Some(Source::CIFAR10_SETTING)
            || matches!(self.data, Some((Format::Sample, _)));
        (!is_cifar10).then(|| self.config.data.as_deref().unwrap_or(&self.data_name))
    }

    pub fn snippet(&self) -> Vec<pytorch::Line> {
        let data = self.data_path().filter(|path| !path.is_empty()).map(String::from);
        pytorch::snippet(&Config { data, ..self.config.clone() })
    }

    pub fn script(&self) -> Result<String> {
        let unknown = || {
            Error::settings(if self.run.is_some() { t!(script_of_old_report) } else { t!(script_needs_data) })
        };
        let (format, classes) = self.data.as_ref().ok_or_else(unknown)?;
        let config = Config { data: self.data_path().map(String::from), ..self.config.clone() };
        pytorch::script(&config, Some(pytorch::Data { format: *format, classes }))
    }
}

impl App {
    pub fn experiment(&self) -> Experiment<'_> {
        if let Some(run) = self.run()
            && !self.screen.looks_ahead
        {
            let (config, data) = (run.config_as_run(), &run.report().data);
            let is_cifar10 = || {
                data.name.starts_with("CIFAR-10")
                    && config.data.as_deref().is_none_or(|it| it == Source::CIFAR10_SETTING)
            };
            let format = data.format.or_else(|| is_cifar10().then_some(Format::Sample));
            let (data_name, data) = (data.name.clone(), format.map(|format| (format, data.classes.clone())));
            return Experiment { run: Some(run), config, data_name, data };
        }
        let config = match self.course.attempt() {
            Some(attempt) => Config { data: self.data.source().setting(), ..self.first_config(attempt) },
            None => self.form.config().clone(),
        };
        let (data_name, data) = match self.data.overview() {
            Some(it) => (
                it.name.clone(),
                Some((it.format, it.classes.iter().map(|class| class.name.clone()).collect())),
            ),
            None => (
                String::new(),
                self.data
                    .source()
                    .known_classes()
                    .map(|_| (Format::Sample, CIFAR10_CLASSES.map(String::from).into())),
            ),
        };
        Experiment { run: None, config: self.resolved(&config), data_name, data }
    }

    fn first_config(&self, attempt: &Attempt) -> Config {
        let cores = self.hardware.as_ref().map_or(1, |hardware| hardware.machine.cores);
        attempt
            .trials()
            .first()
            .map_or_else(|| attempt.lesson.first_config(cores), |trial| trial.config.clone())
    }

    /// The kernel times that belong to the experiment on show, with the settings that were timed.
    pub fn kernel_times(&self) -> Option<(Config, &KernelProfile)> {
        let Experiment { run, config, .. } = self.experiment();
        match run.filter(|run| run.file_name().is_some()) {
            Some(opened) => Some((config, opened.report().kernel_profile.as_ref()?)),
            None => self.kernel_times.as_ref().map(|(config, profile)| (config.clone(), profile)),
        }
    }
}
