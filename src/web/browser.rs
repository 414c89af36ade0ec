//! The few things that the page asks of the browser: its address, scrolling, files and clipboard.

use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::{ArcRwSignal, Set, document, request_animation_frame, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, EventTarget, File, HtmlAnchorElement, HtmlInputElement, ScrollIntoViewOptions,
    ScrollLogicalPosition, Url,
};

use crate::app::Anchor;

#[wasm_bindgen]
extern "C" {
    /// In `www/boot.js`, which also covers a page that never starts.
    #[wasm_bindgen(js_name = loaderlabCrashed)]
    pub fn show_crash(cause: &str);

    /// In `www/offline.js`.
    #[wasm_bindgen(js_name = loaderlabWorkOffline)]
    pub fn work_offline(build: &str);

    /// Throws where there is no clipboard, as on an insecure origin.
    #[wasm_bindgen(catch, js_namespace = ["navigator", "clipboard"], js_name = writeText)]
    pub async fn copy(text: &str) -> Result<(), JsValue>;
}

pub fn remove_placeholder() {
    if let Some(placeholder) = document().get_element_by_id("placeholder") {
        placeholder.remove();
    }
}

pub fn show_state(word: &str) {
    if let Some(body) = document().body().filter(|body| body.dataset().get("state").as_deref() != Some(word))
    {
        let _ = body.dataset().set("state", word);
    }
}

/// Listens to the window for as long as the page lives.
pub fn listen(event: &str, handle: impl Fn() + 'static) {
    listen_to(&window(), event, handle);
}

pub fn listen_to(target: &EventTarget, event: &str, handle: impl Fn() + 'static) {
    let handle = Closure::<dyn Fn()>::new(handle).into_js_value();
    let _ = target.add_event_listener_with_callback(event, handle.unchecked_ref());
}

/// Whether a media query holds, as that changes.
pub fn media(query: &str) -> ArcRwSignal<bool> {
    let list = window().match_media(query).ok().flatten();
    let holds = ArcRwSignal::new(list.as_ref().is_some_and(web_sys::MediaQueryList::matches));
    if let Some(list) = list {
        let holds = holds.clone();
        listen_to(&list.clone(), "change", move || holds.set(list.matches()));
    }
    holds
}

pub fn query() -> String {
    window().location().search().unwrap_or_default()
}

/// This page's whole address, with another query.
pub fn address(query: &str) -> String {
    let here = window().location().href().unwrap_or_default();
    format!("{}?{query}", here.split(['?', '#']).next().unwrap_or_default())
}

/// In a frame, Back belongs to the page around it. A sandbox may refuse either call, which costs only the address.
pub fn set_query(query: &str, replace: bool) {
    let Ok(history) = window().history() else { return };
    let address = Some(address(query));
    let _ = match !replace && window().top().ok().flatten() == Some(window()) {
        true => history.push_state_with_url(&JsValue::NULL, "", address.as_deref()),
        false => history.replace_state_with_url(&JsValue::NULL, "", address.as_deref()),
    };
}

/// Scrolls no further than it takes to show the card.
pub fn reveal(anchor: Anchor) {
    request_animation_frame(move || {
        let options = ScrollIntoViewOptions::new();
        options.set_block(ScrollLogicalPosition::Nearest);
        let card = document().get_element_by_id(anchor_id(anchor));
        if let Some(card) = card {
            card.scroll_into_view_with_scroll_into_view_options(&options);
        }
    });
}

pub fn anchor_id(anchor: Anchor) -> &'static str {
    match anchor {
        Anchor::Timeline => "timeline",
        Anchor::Picture => "picture",
        Anchor::Lesson => "lesson",
        Anchor::HandIn => "hand-in",
        Anchor::Marks => "marks",
        Anchor::Recording => "recording",
    }
}

pub fn save(name: &str, bytes: &[u8]) -> Result<(), JsValue> {
    let options = web_sys::BlobPropertyBag::new();
    // With no type, a browser may guess one and add its extension to the name.
    options.set_type("application/octet-stream");
    let blob = Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options)?;
    let url = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Timeout::new(60_000, move || drop(Url::revoke_object_url(&url))).forget();
    Ok(())
}

/// Empties the input, so that choosing the same files again is still a change.
pub fn take_files(input: &HtmlInputElement) -> Vec<File> {
    let files = input
        .files()
        .into_iter()
        .flat_map(|list| (0..list.length()).filter_map(move |index| list.get(index)));
    let files = files.collect();
    input.set_value("");
    files
}

pub async fn read(file: &Blob) -> Result<Vec<u8>, JsValue> {
    Ok(Uint8Array::new(&JsFuture::from(file.array_buffer()).await?).to_vec())
}
