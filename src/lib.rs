//! Why is my GPU idle? loaderlab trains a real CNN and measures where each step's time goes.
//!
//! Most people want the page or the `loaderlab` program. From Rust, a run is one call:
//!
//! ```
//! let mut config = loaderlab::Config::default();
//! for (name, value) in [("model", "tiny"), ("steps", "12"), ("num_workers", "0")] {
//!     config.set(name, value)?;
//! }
//! let report = loaderlab::train(&config)?;
//! let summary = report.summary().expect("twelve steps were run");
//! println!("{} {:.0} images/s", summary.headline, summary.images_per_s);
//! # Ok::<(), loaderlab::Error>(())
//! ```

#[macro_use]
extern crate loaderlab_core;

#[cfg_attr(
    not(target_arch = "wasm32"),
    allow(dead_code, unused_imports, reason = "only the page uses it all")
)]
mod app;
mod classroom;
#[cfg(not(target_arch = "wasm32"))]
mod cli;
mod config;
#[cfg(all(not(target_arch = "wasm32"), feature = "desktop"))]
mod desktop;
mod device;
#[doc(hidden)]
pub mod entry;
mod export;
mod lab;
mod loader;
mod model;
mod report;
mod study;
mod train;
#[cfg_attr(
    not(target_arch = "wasm32"),
    allow(dead_code, unused_imports, reason = "only the page uses it all")
)]
mod view;
#[cfg(all(target_arch = "wasm32", feature = "web"))]
mod web;

pub use config::Config;
pub use error::{Error, ErrorKind, Result};
use loaderlab_core::{error, kind, messages, on_demand, platform, text, versioned};
use loaderlab_data as data;
use loaderlab_diagnosis::{self as diagnosis, scheduler, trace};
pub use report::{Report, Summary};

/// Trains on this thread until the run is over, and reports where the time went.
#[cfg(not(target_arch = "wasm32"))]
pub fn train(config: &Config) -> Result<Report> {
    futures::executor::block_on(async {
        let mut lab = lab::Lab::default();
        lab.open(&data::Source::from_setting(config.data.as_deref()), &config.labels, &drop).await?;
        let (mut never_stop, outputs) =
            (train::Commands::new(futures::stream::pending()), train::Outputs::events_only(&drop));
        match lab.record(config, train::Start::Fresh, &mut never_stop, outputs).await {
            (_, Err(train::Halt::Failed(error))) => Err(error),
            (report, _) => Ok(report.expect("a run that finished has begun")),
        }
    })
}
