//! The platform as a browser offers it, on the page and in workers alike.

mod clock;
mod download;
mod file;
mod message;
mod worker;

pub use clock::*;
pub use download::*;
pub use file::*;
pub use message::attached;
use wasm_bindgen::prelude::*;
pub use worker::*;

pub const IN_BROWSER: bool = true;

pub fn cores() -> usize {
    let cores = property(&property(&js_sys::global(), "navigator"), "hardwareConcurrency");
    cores.as_f64().map_or(1, |cores| (cores as usize).max(1))
}

pub fn user_agent() -> String {
    property(&property(&js_sys::global(), "navigator"), "userAgent").as_string().unwrap_or_default()
}

/// The text of a thrown JavaScript value.
pub fn describe(thrown: &JsValue) -> String {
    let text = thrown.as_string().or_else(|| property(thrown, "message").as_string());
    text.unwrap_or_else(|| format!("{thrown:?}"))
}

/// `object[name]`, or `undefined`.
pub fn property(object: &JsValue, name: &str) -> JsValue {
    js_sys::Reflect::get(object, &name.into()).unwrap_or_default()
}
