//! What every command that trains needs: a lab with the data open, a progress bar, and a way to be stopped.

use std::path::Path;

use super::progress::Progress;
use super::{files, print, signals};
use crate::config::Config;
use crate::data::Source;
use crate::lab::Lab;
use crate::train::{Commands, Halt};

pub struct Context {
    pub lab: Lab,
    pub commands: Commands<'static>,
    pub progress: Progress,
}

impl Context {
    pub async fn open(config: &Config) -> Result<Self, Halt> {
        config.data.iter().try_for_each(|path| files::check_is_data(Path::new(path)))?;
        let (mut lab, mut commands, progress) = (Lab::default(), signals::commands(), Progress::new());
        let (source, show) = (Source::from_setting(config.data.as_deref()), |event| progress.show(&event));
        let dataset = &commands.unless_stopped(lab.open(&source, &config.labels, &show)).await?.dataset;
        progress.clear();
        dataset.notes.iter().for_each(|note| print::note(note));
        if let Some(first) = dataset.skipped.first() {
            print::to_stderr(&t!(
                cli_files_left_out,
                files = dataset.skipped.len(),
                file = first.file,
                reason = first.reason
            ));
        }
        Ok(Self { lab, commands, progress })
    }
}
