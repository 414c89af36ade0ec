//! `loaderlab watch` and `loaderlab attach`, which leave a job as it is. Each gives a historian pieces of its time.

mod attach;
mod family;
mod gpus;
mod historian;
mod job;
mod member;
mod outputs;
mod procfs;
mod spied;
mod watch;

pub use self::attach::{attach, command as attach_command};
pub use self::watch::{command as watch_command, watch};
