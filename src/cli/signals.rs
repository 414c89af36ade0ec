//! Being told to stop: by Ctrl-C, by a scheduler's SIGTERM, or by the SIGHUP of a terminal that is closed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures::channel::mpsc;
use futures::{StreamExt, stream};

use crate::train::{Command, Commands};

pub const INTERRUPTED: u8 = 130;

/// Commands that stop the work in good order.
pub fn commands() -> Commands<'static> {
    let (stop, stops) = mpsc::unbounded();
    on_stop(move || drop(stop.unbounded_send(Command::Stop)));
    // The end of the stream would mean stop, and it comes at once if no handler can be set.
    Commands::new(stops.chain(stream::pending()))
}

/// Only a second Ctrl-C ends the program at once: a closing terminal may well send its signal twice.
pub fn on_stop(stop: impl Fn() + Send + Sync + 'static) {
    static PRESSED: AtomicBool = AtomicBool::new(false);
    let stop = Arc::new(stop);
    #[cfg(unix)]
    on_termination(stop.clone());
    let _ = ctrlc::set_handler(move || {
        if PRESSED.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
        stop();
    });
}

/// `nohup` has the program ignore SIGHUP, so that it outlives its terminal.
#[cfg(unix)]
pub fn is_heeded(&signal: &i32) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current);
        current.sa_sigaction != libc::SIG_IGN
    }
}

#[cfg(unix)]
fn on_termination(stop: Arc<impl Fn() + Send + Sync + 'static>) {
    if let Ok(mut signals) =
        signal_hook::iterator::Signals::new([libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_heeded))
    {
        std::thread::spawn(move || signals.forever().for_each(|_| stop()));
    }
}
