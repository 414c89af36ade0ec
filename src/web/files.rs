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
use crate::lab::{Chosen, FileKind, NamedFile};
use crate::platform::{File, describe};
use crate::view::{Button, Pick};
use crate::{classroom, trace};

thread_local! {
    /// Some browsers forget an input that nothing refers to, and the user's choice with it.
    static ASKING: RefCell<Option<HtmlInputElement>> = RefCell::default();
}

/// Asks for one of our own files.
pub fn button(kind: FileKind) -> AnyView {
    let chosen = move |event| receive(entries(&event_target(&event)), Chosen::File(kind), Action::Drop);
    let accept = format!(".{}", kind.extension());
    view! { <label class="button">{Button::browse(kind).label} <input type="file" accept=accept class="unseen" on:change=chosen /></label> }
        .into_any()
}

/// Asks for any number of files.
pub fn files_button(kind: Pick, class: &'static str) -> AnyView {
    view! {
        <label class=class>
            {kind.label()}
            <input type="file" multiple class="unseen" on:change=move |event| picked(kind, &event_target(&event)) />
        </label>
    }
    .into_any()
}

/// Files are opened as what they are, whatever was `asked` for. Data goes to `as_data`.
pub fn receive(entries: Vec<Entry>, asked: Chosen, as_data: fn(Vec<Entry>) -> Action) {
    let Some(Entry { path, file }) = entries.first().cloned() else { return };
    let opening = async move {
        let mut sniffed = Vec::new();
        for (file, start, len) in Chosen::to_sniff(&entries) {
            sniffed.extend(browser::read(&file.slice(start, len)?).await?);
        }
        Ok(match (Chosen::of(&entries, &sniffed, asked), file) {
            (Chosen::File(kind), Some(file)) => {
                Action::Open(kind, NamedFile::new(&entries[0].path, browser::read(&file.0).await?))
            }
            (Chosen::Traces, _) => Action::OpenTraces(trace::Request::Files(entries)),
            (Chosen::HandIns, _) => Action::Mark(classroom::Request::Files(entries)),
            _ => as_data(entries),
        })
    };
    wasm_bindgen_futures::spawn_local(async move {
        match opening.await {
            Ok(action) => act(action),
            Err(error) => state::update(|app| app.complain(Error::file(describe(&error)).within(path))),
        }
    });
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
    browser::listen_to(&input, "change", move || ASKING.take().iter().for_each(|input| picked(kind, input)));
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

fn picked(kind: Pick, input: &HtmlInputElement) {
    receive(
        entries(input),
        kind.asks_for(),
        match kind {
            Pick::Picture => |mut entries| Action::Classify(entries.swap_remove(0)),
            _ => |entries| Action::OpenData(Source::Files(entries)),
        },
    );
}
