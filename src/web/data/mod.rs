//! Choosing a data set.

use leptos::prelude::*;

use super::browser;
use super::state::act;
use crate::data::{Entry, Source};
use crate::platform::File;
use crate::view::Action;

pub fn picker() -> AnyView {
    let open = |event| {
        let entry = |file: web_sys::File| Entry { path: file.name(), file: Some(File(file.into())) };
        let entries: Vec<_> = browser::take_files(&event_target(&event)).into_iter().map(entry).collect();
        if !entries.is_empty() {
            act(Action::OpenData(Source::Files(entries)));
        }
    };
    view! { <label class="button">"Open data" <input type="file" multiple class="unseen" on:change=open /></label> }
        .into_any()
}
