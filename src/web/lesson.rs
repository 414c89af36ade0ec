//! Lessons on the page: their cards, lists of choices, and fetching a lecturer's own file.

use leptos::prelude::*;

use super::blocks;
use super::reactive::{each, memo};
use super::state::{self, act, watch};
use crate::error::{Error, Result};
use crate::platform::Response;
use crate::view::{Action, Control, Dashboard, Widget};

const MOST_FILE_BYTES: usize = 1 << 20;

pub fn cards() -> AnyView {
    view! { <div class="lesson" aria-live="polite">{each(watch(Dashboard::lesson_cards), blocks::card)}</div> }
        .into_any()
}

pub fn file_button() -> AnyView {
    each(watch(|dashboard| Vec::from_iter(dashboard.lesson_file_button())), blocks::button)
}

/// Radio buttons, named by the control's label.
pub fn choices(control: Memo<Control>, id: String) -> AnyView {
    let field = control.read_untracked().field;
    let words = memo(move || match &control.read().widget {
        Widget::Choices(words) => words.clone(),
        _ => Vec::new(),
    });
    let group = id.clone();
    let choice = move |word: String| {
        let (own, chosen) = (word.clone(), word.clone());
        view! {
            <label>
                <input type="radio" name=group.clone() prop:checked=move || control.read().text == own
                    on:change=move |_| act(Action::Fill(field, chosen.clone())) />
                {word}
            </label>
        }
    };
    view! {
        <div id=id class="choices wide" role="radiogroup" aria-label=move || control.read().label.clone()>
            {move || words.get().into_iter().map(choice.clone()).collect_view()}
        </div>
    }
    .into_any()
}

pub fn fetch(path: String) {
    wasm_bindgen_futures::spawn_local(async move {
        let bytes = download(&path).await;
        state::update(|dashboard| dashboard.lesson_fetched(&path, bytes));
    });
}

async fn download(path: &str) -> Result<Vec<u8>> {
    let mut response = Response::get(path).await?;
    if response.status != 200 {
        let status = response.status;
        return Err(Error::file(format!("the site answers {status}. Put the file beside its index.html.")));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend_from_slice(&chunk);
        if bytes.len() > MOST_FILE_BYTES {
            return Err(Error::file("it is over 1 MiB, which is too much for a lesson."));
        }
    }
    Ok(bytes)
}
