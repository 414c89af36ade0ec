//! The page's language: the link's or else the browser's. Its messages are fetched before anything is said.

use futures::future::join_all;
use leptos::prelude::*;

use super::{browser, fetch, state};
use crate::app::{App, Link};
use crate::error::Result;
use crate::messages::{LOCALES, Language, Locale};
use crate::platform::build;

/// If this fails, the page is in English.
pub async fn choose() -> Result<()> {
    let preferred = window().navigator().languages().into_iter().filter_map(|tag| tag.as_string());
    let mut tags = Link::parse(&browser::query()).page.lang.map(String::from).into_iter().chain(preferred);
    let Some(Locale { tag, files, .. }) = tags.find_map(|tag| Locale::matching(&tag)) else { return Ok(()) };
    let fetch = async |name| {
        let path = format!("locales/{tag}/{name}");
        fetch::file(&format!("{path}?v={}", build())).await.map_err(|error| error.within(path))
    };
    let mut source = String::new();
    for file in join_all(files.iter().map(fetch)).await {
        source += &String::from_utf8_lossy(&file?);
        source.push('\n');
    }
    Language::new(tag, source).choose();
    document().set_title(&t!(page_title));
    document().document_element().iter().for_each(|html| _ = html.set_attribute("lang", tag));
    Ok(())
}

/// A button for each other language. It reloads the page, which brings the run on show back.
pub fn buttons() -> AnyView {
    let current = Language::current().map_or("en", |language| &language.tag);
    let button = |locale: &'static Locale| {
        let switch = move |_| {
            let query = untrack(|| state::read(App::query));
            let others = query.split('&').filter(|pair| !pair.starts_with("lang="));
            browser::set_query(&format!("{}&lang={}", Vec::from_iter(others).join("&"), locale.tag), true);
            let _ = window().location().reload();
        };
        view! { <button class="language" lang=locale.tag on:click=switch>{locale.name}</button> }
    };
    LOCALES.iter().filter(|locale| locale.tag != current).map(button).collect_view().into_any()
}
