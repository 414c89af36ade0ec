//! What every command that runs something needs: a lab with the data open, a progress bar and Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};

use futures::channel::mpsc;

use super::progress::Progress;
use super::{INTERRUPTED, print};
use crate::config::Config;
use crate::data::Source;
use crate::error::Result;
use crate::lab::Lab;
use crate::train::{Command, Commands};

pub struct Session {
    pub lab: Lab,
    pub commands: Commands,
    pub progress: Progress,
}

impl Session {
    /// `None` if Ctrl-C came first.
    pub async fn open(config: &Config) -> Result<Option<Self>> {
        let (mut lab, mut commands, progress) = (Lab::default(), stop_on_ctrl_c(), Progress::new());
        let (source, show) = (Source::from_setting(config.data.as_deref()), |event| progress.show(&event));
        let Some(data) = commands.unless_stopped(lab.open(&source, &show)).await else { return Ok(None) };
        let dataset = &data?.dataset;
        progress.clear();
        dataset.notes.iter().for_each(|note| print::complain("note", note));
        if let Some(first) = dataset.skipped.first() {
            let (count, file, reason) = (dataset.skipped.len(), &first.file, &first.reason);
            let text = format!(
                "{count} file(s) left out; `loaderlab data` lists them. The first is {file}: {reason}"
            );
            print::complain("warning", &text);
        }
        Ok(Some(Self { lab, commands, progress }))
    }
}

/// The first Ctrl-C stops the work in good order, and a second ends the program at once.
pub fn stop_on_ctrl_c() -> Commands {
    static PRESSED: AtomicBool = AtomicBool::new(false);
    let (stop, inbox) = mpsc::unbounded();
    // A closed channel means stop, so one sender has to stay even if no handler can be set.
    std::mem::forget(stop.clone());
    let _ = ctrlc::set_handler(move || {
        if PRESSED.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
        let _ = stop.unbounded_send(Command::Stop);
    });
    Commands::new(inbox)
}
