//! The lab: what every front end drives. It holds the open data and the device, and does one task at a
//! time. The page and the window reach it on a worker, through `service.rs`.

#[cfg_attr(not(feature = "desktop"), allow(dead_code, reason = "flags say what a file is for"))]
mod door;
mod protocol;
#[cfg_attr(not(feature = "desktop"), allow(dead_code, reason = "the command line drives the lab itself"))]
mod service;
mod tasks;

#[cfg_attr(not(feature = "desktop"), allow(unused_imports))]
pub use door::{Asked, Door, FileKind, Recognised, Sample};
pub use protocol::*;
#[cfg_attr(not(feature = "desktop"), allow(unused_imports))]
pub use service::LabService;
#[cfg(not(target_arch = "wasm32"))]
pub use tasks::Lab;

#[cfg(target_arch = "wasm32")]
pub fn provide() {
    service::Answer::provide();
    service::Search::provide();
    service::ReadStart::provide();
    tasks::OpenFiles::provide();
}
