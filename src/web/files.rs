//! Asking the user for files, and handing them to the app.

use std::cell::RefCell;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::browser;
use super::state::act;
use crate::app::{Action, Choice};
use crate::lab::{Asked, FileKind};
use crate::platform::{Entry, File};
use crate::view::{Button, Pick};

thread_local! {
    /// Some browsers forget an input that nothing refers to, and the user's choice with it.
    static ASKING: RefCell<Option<HtmlInputElement>> = RefCell::default();
}

/// Asks for one of our own files.
pub fn button(kind: FileKind) -> AnyView {
    let chosen = move |event| choose(Asked::File(kind), &event_target(&event));
    let accept = format!(".{}", kind.extension());
    view! { <label class="button">{Button::browse(kind).label} <input type="file" accept=accept class="unseen" on:change=chosen /></label> }
        .into_any()
}

/// Asks for any number of files.
pub fn files_button(kind: Pick, class: &'static str) -> AnyView {
    view! {
        <label class=class>
            {kind.label()}
            <input type="file" multiple class="unseen" on:change=move |event| choose(kind.asks_for(), &event_target(&event)) />
        </label>
    }
    .into_any()
}

/// Shows the browser's own picker.
pub fn pick(kind: Pick) {
    let Ok(input) = document().create_element("input").map(JsCast::unchecked_into::<HtmlInputElement>) else {
        return;
    };
    input.set_type("file");
    input.set_multiple(kind == Pick::Files);
    input.set_webkitdirectory(matches!(kind, Pick::Folder | Pick::TraceFolder | Pick::HandInFolder));
    if kind == Pick::Picture {
        input.set_accept("image/png,image/jpeg");
    }
    browser::listen_to(&input, "change", move || {
        if let Some(input) = ASKING.take() {
            choose(kind.asks_for(), &input);
        }
    });
    ASKING.set(Some(input.clone()));
    input.click();
}

fn entries(input: &HtmlInputElement) -> Vec<Entry> {
    let entry = |file: web_sys::File| {
        let in_folder =
            js_sys::Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
        let path = in_folder.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name());
        Entry { path, file: Some(File(file.into())) }
    };
    browser::take_files(input).into_iter().map(entry).collect()
}

fn choose(asked: Asked, input: &HtmlInputElement) {
    act(Action::Choose(Choice { asked: Some(asked), entries: entries(input), location: None }));
}
