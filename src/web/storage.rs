//! The past runs and the finished lessons, which all tabs share, and what a tab notes down for itself.
//! Either storage may be blocked or full.

use leptos::prelude::window;
use web_sys::Storage;

use crate::app::Stored;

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

pub fn note(key: &str) -> Option<String> {
    of_the_tab()?.get_item(key).ok()?
}

/// With `None`, or with a text that does not fit, the old one is gone.
pub fn set_note(key: &str, text: Option<&str>) -> Option<()> {
    of_the_tab()?.remove_item(key).ok()?;
    of_the_tab()?.set_item(key, text?).ok()
}
