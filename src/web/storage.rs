//! What the page stores in the browser. Any of it may be blocked or full, which costs only what it would have held.

use leptos::prelude::window;
use wasm_bindgen::JsValue;

use super::browser;
use crate::app::Stored;
use crate::platform::DownloadCache;

const SNAPSHOT_KEY: &str = "loaderlab-snapshot";
const CHECKPOINT_KEY: &str = "checkpoint.safetensors";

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

/// This tab's, if the user has reloaded it or come back to it. A link that is followed starts afresh.
pub fn snapshot() -> Option<String> {
    let navigation = window().performance()?.get_entries_by_type("navigation").get(0);
    let kind = js_sys::Reflect::get(&navigation, &JsValue::from("type")).ok()?.as_string()?;
    window().session_storage().ok()??.get_item(SNAPSHOT_KEY).ok()?.filter(|_| kind != "navigate")
}

/// A page that is going has no time to wait, and this storage does not make it.
pub fn store_snapshot(snapshot: &str) -> Option<()> {
    let storage = window().session_storage().ok()??;
    storage.remove_item(SNAPSHOT_KEY).and_then(|()| storage.set_item(SNAPSHOT_KEY, snapshot)).ok()
}

pub async fn checkpoint() -> Option<Vec<u8>> {
    browser::read(&checkpoints().get(CHECKPOINT_KEY).await?.0).await.ok()
}

pub async fn store_checkpoint(bytes: Vec<u8>) -> Option<()> {
    let cache = checkpoints();
    let mut file = cache.partial_file().ok()?;
    file.write(&bytes).ok()?;
    cache.put(CHECKPOINT_KEY, &file).await.ok().map(drop)
}

fn checkpoints() -> DownloadCache {
    DownloadCache::new("snapshot", None)
}
