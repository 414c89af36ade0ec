//! Where the package's own binaries come in. This is no part of the public API.

#[cfg(not(target_arch = "wasm32"))]
pub use crate::cli::main as cli;
#[cfg(target_arch = "wasm32")]
pub use crate::{data::provide_pictures, on_demand::Chunk};

/// The page, the trainers and the loader workers are one binary, because they share most of their code.
#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub fn page(fetch: crate::on_demand::Fetch) {
    use crate::lab::LabService;
    use crate::loader::LoaderService;
    use crate::platform::{Service, serve, worker_name};
    use crate::train::{ReplicaService, ServeReplica};

    crate::platform::set_build(env!("LOADERLAB_BUILD"));
    crate::on_demand::fetch_with(fetch);
    match worker_name().as_deref() {
        None => crate::web::main(),
        Some(LoaderService::NAME) => serve::<LoaderService>(),
        Some(ReplicaService::NAME) => wasm_bindgen_futures::spawn_local(async {
            match ServeReplica::load().await {
                Ok(serve) => serve(),
                Err(error) => crate::platform::report_death(&error.to_string()),
            }
        }),
        Some(_) => serve::<LabService>(),
    }
}

#[cfg(all(target_arch = "wasm32", feature = "web"))]
pub fn provide_views() {
    crate::app::provide();
    crate::view::provide();
    crate::web::provide();
}

#[cfg(target_arch = "wasm32")]
pub fn provide_tasks() {
    crate::lab::provide();
    crate::train::provide();
}

#[cfg(target_arch = "wasm32")]
pub fn provide_cpu() {
    crate::device::cpu::CheckCpu::provide();
    crate::device::cpu::BuildCpu::provide();
}

/// Data sets and hand-ins both come in zips.
#[cfg(target_arch = "wasm32")]
pub fn reader() {
    use crate::classroom::Marker;
    use crate::platform::{Service, serve, worker_name};

    crate::platform::set_build(env!("LOADERLAB_BUILD"));
    provide_pictures();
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
