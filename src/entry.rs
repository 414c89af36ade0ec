//! Where the package's own binaries come in. This is no part of the public API.

#[cfg(not(target_arch = "wasm32"))]
pub use crate::cli::main as cli;
#[cfg(target_arch = "wasm32")]
use crate::platform::{self, Service};
#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub use crate::web::main as page;

#[cfg(target_arch = "wasm32")]
pub fn trainer() {
    if platform::worker_name() == crate::train::ReplicaService::NAME {
        platform::serve::<crate::train::ReplicaService>();
    } else {
        platform::serve::<crate::lab::LabService>();
    }
}

#[cfg(target_arch = "wasm32")]
pub fn loader() {
    platform::serve::<crate::loader::LoaderService>();
}

#[cfg(target_arch = "wasm32")]
pub fn reader() {
    platform::serve::<crate::data::Reader>();
}
