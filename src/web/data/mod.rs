//! Choosing a data set: the file and folder pickers, dropping, and the question about another site.

mod dropping;

use std::cell::RefCell;

pub use dropping::drop_target;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;

use super::reactive::memo;
use super::state::{self, act, watch};
use super::{blocks, browser};
use crate::data::{self, Download, Entry, Source};
use crate::platform::File;
use crate::view::{Action, Dashboard, DataAction, Pick};

thread_local! {
    /// Some browsers forget an input that nothing refers to, and the user's choice with it.
    static ASKING: RefCell<Option<HtmlInputElement>> = RefCell::default();
}

pub fn picker() -> AnyView {
    let line = watch(Dashboard::data_line);
    view! {
        <label class="button">
            {Pick::Files.label()}
            <input type="file" multiple class="unseen" on:change=|event| picked(Pick::Files, &event_target(&event)) />
        </label>
        {blocks::button(watch(Dashboard::full_cifar10_button))}
        <p class="note data-line">
            {move || line.get()}" " <button on:click=|_| pick(Pick::Folder)>"Open a folder…"</button>
        </p>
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
    let mut entries: Vec<_> = browser::take_files(input).into_iter().map(entry).collect();
    match kind {
        _ if entries.is_empty() => {}
        Pick::Picture => act(DataAction::Classify(entries.swap_remove(0)).into()),
        Pick::Files | Pick::Folder => act(Action::OpenData(Source::Files(entries))),
    }
}

pub fn question() -> AnyView {
    let question = watch(Dashboard::data_question);
    let draw = move || {
        question.get().map(|(text, answers)| {
            view! {
                <div class="alert question" role="alertdialog" aria-labelledby="question">
                    <p id="question">{text}</p>
                    {blocks::buttons(memo(move || answers.clone()))}
                </div>
            }
        })
    };
    draw.into_any()
}

/// Tells the dashboard what is kept of the download, after clearing it if asked to.
pub fn check_download(forget: bool) {
    wasm_bindgen_futures::spawn_local(async move {
        if forget {
            data::clear_download(&Download::default()).await;
        }
        let bytes = data::cached_download_bytes(&Download::default()).await;
        state::update(|dashboard| dashboard.download_kept(bytes));
    });
}

/// A picture can be dropped anywhere, and its result may then be below the fold.
pub fn reveal(title: &'static str) {
    request_animation_frame(move || {
        let Ok(headings) = document().query_selector_all(".card > h2") else { return };
        let mut headings = (0..headings.length()).filter_map(|place| headings.get(place));
        let heading = headings.find(|heading| heading.text_content().as_deref() == Some(title));
        heading
            .and_then(|heading| heading.parent_element())
            .iter()
            .for_each(web_sys::Element::scroll_into_view);
    });
}
