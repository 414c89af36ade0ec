//! Why is my GPU idle? loaderlab trains a real CNN and measures where each step's time goes.

mod config;
mod data;
mod device;
mod error;
mod loader;
mod model;
mod platform;

pub use config::Config;
pub use error::{Error, ErrorKind, Result};
