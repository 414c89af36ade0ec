//! The past runs and the finished lessons, which all tabs share, and what a tab notes down for itself.
//! Either storage may be blocked or full.

use js_sys::Reflect;
use leptos::prelude::window;
use wasm_bindgen::JsValue;
use web_sys::Storage;

use crate::app::Stored;

const SNAPSHOT_KEY: &str = "loaderlab-snapshot";

fn key(what: Stored) -> &'static str {
    match what {
        Stored::History => "loaderlab-runs",
        Stored::Progress => "loaderlab-lessons",
    }
}

pub fn get(what: Stored) -> Option<String> {
    window().local_storage().ok()??.get_item(key(what)).ok()?
}

pub fn set(what: Stored, text: &str) -> Option<()> {
    window().local_storage().ok()??.set_item(key(what), text).ok()
}

fn of_the_tab() -> Option<Storage> {
    window().session_storage().ok()?
}

/// The frames of one site on a course's page share the tab's storage, so each has its place in its keys.
fn of_this_frame(key: &str) -> String {
    thread_local! {
        // It is found once, since a frame moves up when those before it go, as they do first in a reload.
        static PLACE: String = place_of_this_frame();
    }
    PLACE.with(|place| format!("{key}{place}"))
}

fn place_of_this_frame() -> String {
    let (mut places, mut frame) = (String::new(), window());
    while let Ok(Some(parent)) = frame.parent()
        && parent != frame
    {
        let is_this =
            |&place: &u32| Reflect::get_u32(&parent, place).is_ok_and(|other| other == JsValue::from(&frame));
        places += &format!("-{}", (0..parent.length()).find(is_this).unwrap_or(0));
        frame = parent;
    }
    places
}

pub fn note(key: &str) -> Option<String> {
    of_the_tab()?.get_item(&of_this_frame(key)).ok()?
}

/// With `None`, or with a text that does not fit, the old one is gone.
pub fn set_note(key: &str, text: Option<&str>) -> Option<()> {
    let key = of_this_frame(key);
    of_the_tab()?.remove_item(&key).ok()?;
    of_the_tab()?.set_item(&key, text?).ok()
}

/// What a tab stored before there were visits.
pub fn snapshot() -> Option<String> {
    of_the_tab()?.get_item(SNAPSHOT_KEY).ok()?
}

pub fn forget_snapshot() -> Option<()> {
    of_the_tab()?.remove_item(SNAPSHOT_KEY).ok()
}
