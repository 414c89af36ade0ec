//! How an adapter is found and its queue is watched, which differs between native and web.

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
pub use native::*;

#[cfg(target_arch = "wasm32")]
mod web;
#[cfg(target_arch = "wasm32")]
pub use web::*;

/// The index of the first name that contains `wanted`, in any letter case.
pub fn choose_adapter(names: &[String], wanted: &str) -> Option<usize> {
    names.iter().position(|name| name.to_ascii_lowercase().contains(&wanted.to_ascii_lowercase()))
}
