//! Asking the user for files, and handing them to the app.

use std::cell::RefCell;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::browser;
use super::state::{self, act};
use crate::app::Action;
use crate::data::{Entry, Source};
use crate::error::Error;
use crate::lab::{FileKind, NamedFile};
use crate::platform::{File, describe};
use crate::view::{Button, Pick};

thread_local! {
    /// Some browsers forget an input that nothing refers to, and the user's choice with it.
    static ASKING: RefCell<Option<HtmlInputElement>> = RefCell::default();
}

/// Asks for one of our own files.
pub fn button(kind: FileKind) -> AnyView {
    let chosen = move |event| {
        browser::take_files(&event_target(&event))
            .into_iter()
            .for_each(|file| open(kind, file.name(), File(file.into())));
    };
    let accept = format!(".{}", kind.extension());
    view! { <label class="button">{Button::browse(kind).label} <input type="file" accept=accept class="unseen" on:change=chosen /></label> }
        .into_any()
}

pub fn data_button() -> AnyView {
    view! {
        <label class="button">
            {Pick::Files.label()}
            <input type="file" multiple class="unseen" on:change=|event| picked(Pick::Files, &event_target(&event)) />
        </label>
    }
    .into_any()
}

fn open(wanted: FileKind, name: String, file: File) {
    wasm_bindgen_futures::spawn_local(async move {
        match browser::read(&file.0).await {
            Ok(bytes) => act(Action::Open(wanted, NamedFile::new(name, bytes))),
            Err(error) => state::update(|app| app.complain(Error::file(describe(&error)).within(name))),
        }
    });
}

/// A single file that is named as one of ours is opened as what it is. Anything else goes to `otherwise`.
pub fn receive(entries: Vec<Entry>, otherwise: fn(Vec<Entry>) -> Action) {
    match &entries[..] {
        [] => {}
        [Entry { path, file: Some(file) }] if let Some(kind) = FileKind::by_name(path) => {
            open(kind, path.clone(), file.clone())
        }
        _ => act(otherwise(entries)),
    }
}

/// Shows the browser's own picker.
pub fn pick(kind: Pick) {
    let Ok(input) = document().create_element("input").map(JsCast::unchecked_into::<HtmlInputElement>) else {
        return;
    };
    input.set_type("file");
    input.set_multiple(kind == Pick::Files);
    input.set_webkitdirectory(kind == Pick::Folder);
    if kind == Pick::Picture {
        input.set_accept("image/png,image/jpeg");
    }
    browser::listen_to(&input, "change", move || ASKING.take().iter().for_each(|input| picked(kind, input)));
    ASKING.set(Some(input.clone()));
    input.click();
}

fn picked(kind: Pick, input: &HtmlInputElement) {
    let entry = |file: web_sys::File| {
        let in_folder =
            js_sys::Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
        let path = in_folder.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name());
        Entry { path, file: Some(File(file.into())) }
    };
    let entries = browser::take_files(input).into_iter().map(entry).collect();
    match kind {
        Pick::Picture => receive(entries, |mut entries| Action::Classify(entries.swap_remove(0))),
        Pick::Files | Pick::Folder => receive(entries, |entries| Action::OpenData(Source::Files(entries))),
    }
}
