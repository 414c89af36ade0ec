//! Where the package's own binaries come in. This is no part of the public API.

#[cfg(not(target_arch = "wasm32"))]
pub use crate::cli::main as cli;

/// The page, the trainers and the loader workers are one binary, because they share most of their code.
#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub fn page() {
    use crate::lab::LabService;
    use crate::loader::LoaderService;
    use crate::platform::{Service, serve, worker_name};
    use crate::train::ReplicaService;

    crate::platform::set_build(env!("LOADERLAB_BUILD"));
    match worker_name().as_deref() {
        None => crate::web::main(),
        Some(LoaderService::NAME) => serve::<LoaderService>(),
        Some(ReplicaService::NAME) => serve::<ReplicaService>(),
        Some(_) => serve::<LabService>(),
    }
}

/// Data sets and hand-ins both come in zips.
#[cfg(target_arch = "wasm32")]
pub fn reader() {
    use crate::classroom::Marker;
    use crate::platform::{Service, serve, worker_name};

    crate::platform::set_build(env!("LOADERLAB_BUILD"));
    match worker_name().as_deref() {
        Some(Marker::NAME) => serve::<Marker>(),
        _ => serve::<crate::data::Reader>(),
    }
}

/// Traces come packed in all the ways that other files do.
#[cfg(target_arch = "wasm32")]
pub fn traces() {
    use crate::lab::Door;
    use crate::platform::{Service, serve, worker_name};

    crate::platform::set_build(env!("LOADERLAB_BUILD"));
    match worker_name().as_deref() {
        Some(Door::NAME) => serve::<Door>(),
        _ => serve::<crate::trace::TraceReader>(),
    }
}
