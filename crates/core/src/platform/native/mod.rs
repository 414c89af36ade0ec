//! The platform as an operating system offers it.

mod clock;
mod download;
mod file;
mod output;
mod worker;

pub use clock::*;
pub use download::*;
pub use file::*;
pub use output::*;
pub use worker::*;

pub const IN_BROWSER: bool = false;

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Only a browser has one.
pub fn user_agent() -> String {
    String::new()
}
