//! Each tab's visit, in IndexedDB. The tab notes its visit's id in its own storage, which outlasts a reload.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, select};
use idb::{
    Database, DatabaseEvent, Factory, KeyRange, ObjectStore, ObjectStoreParams, Query, TransactionMode,
};
use js_sys::{Date, Math, Uint8Array};
use leptos::prelude::window;
use wasm_bindgen::JsValue;

use super::{browser, storage};
use crate::app::{Changes, Files, Visit};
use crate::error::Result;
use crate::platform::{DownloadCache, property, sleep};

const DATABASE: &str = "loaderlab";
/// Each file under `ID/NAME`, and for each id when it was last written.
const FILES: &str = "files";
const VISITS: &str = "visits";
/// Some browsers never answer.
const OPENING_PATIENCE_MS: f64 = 5000.0;

const ID_NOTE: &str = "loaderlab-visit";
/// The query that the visit began with.
const LINK_NOTE: &str = "loaderlab-visit-link";
/// It is there while the page is open. So a page that finds it is a copy of a tab, and needs a visit of its own.
const OPEN_NOTE: &str = "loaderlab-visit-is-open";
/// A page that is going has no time to wait for the database, so its last texts go here too.
const LAST_NOTE: &str = "loaderlab-visit-last";
/// Where a checkpoint was stored before there were visits.
const SNAPSHOT_CHECKPOINT: &str = "checkpoint.safetensors";

type Opening = Shared<LocalBoxFuture<'static, Option<Rc<Database>>>>;

thread_local! {
    static OPENED: Opening = open().boxed_local().shared();
    static ID: RefCell<String> = RefCell::new(format!("{:.0}-{:.0}", Date::now(), 1e9 * Math::random()));
    /// The texts that the database has been given and has not confirmed, and how many writes are under way.
    static UNCONFIRMED: RefCell<BTreeMap<String, String>> = RefCell::default();
    static WRITES: Cell<usize> = Cell::default();
}

async fn open() -> Option<Rc<Database>> {
    let mut request = Factory::new().ok()?.open(DATABASE, Some(1)).ok()?;
    request.on_upgrade_needed(|event| {
        for store in [FILES, VISITS] {
            _ = event
                .database()
                .and_then(|database| database.create_object_store(store, ObjectStoreParams::new()));
        }
    });
    match select(request.into_future(), pin!(sleep(OPENING_PATIENCE_MS))).await {
        futures::future::Either::Left((database, _)) => database.ok().map(Rc::new),
        futures::future::Either::Right(((), unanswered)) => {
            // Its handlers must outlive an answer that comes late.
            std::mem::forget(unanswered);
            None
        }
    }
}

/// For a user who is coming back, before the page is noted as open.
pub async fn of_this_tab() -> Option<Result<Visit>> {
    let is_a_copy = storage::note(OPEN_NOTE).is_some();
    let Some(id) = storage::note(ID_NOTE) else { return Some(Visit::read(snapshot().await?)) };
    let mut files = read(&id).await.unwrap_or_default();
    let last: BTreeMap<String, String> =
        storage::note(LAST_NOTE).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    files.extend(last.into_iter().map(|(name, text)| (name, text.into())));
    let visit = Visit::read(files);
    // One that cannot be read may be a newer release's, and is not written over.
    if visit.is_ok() && !is_a_copy {
        ID.set(id);
    }
    Some(visit)
}

/// Whether the user has reloaded this tab or come back to it. A link that is followed starts afresh.
pub fn is_coming_back() -> bool {
    let navigation = window().performance().map(|it| it.get_entries_by_type("navigation").get(0));
    let kind = navigation.and_then(|navigation| property(&navigation, "type").as_string());
    if kind.is_some_and(|kind| kind != "navigate") {
        return true;
    }
    // When the page around a frame is reloaded, the frame seems to follow its link anew.
    let (is_framed, link) = (window().top().is_ok_and(|top| top != Some(window())), browser::query());
    if is_framed && storage::note(LINK_NOTE).as_ref() == Some(&link) {
        return true;
    }
    storage::set_note(LINK_NOTE, Some(&link));
    false
}

async fn read(id: &str) -> Option<Files> {
    let database = OPENED.with(Clone::clone).await?;
    let store = database.transaction(&[FILES], TransactionMode::ReadOnly).ok()?.object_store(FILES).ok()?;
    let (keys, values) =
        (store.get_all_keys(files_of(id), None).ok()?, store.get_all(files_of(id), None).ok()?);
    let (keys, values) = futures::join!(keys.into_future(), values.into_future());
    let mut files = Files::new();
    for (key, value) in keys.ok()?.iter().zip(values.ok()?) {
        files.insert(key.as_string()?.split_once('/')?.1.into(), Uint8Array::new(&value).to_vec());
    }
    Some(files)
}

async fn snapshot() -> Option<Files> {
    let mut files = Files::new();
    files.insert(Visit::SNAPSHOT_FILE.into(), storage::snapshot()?.into());
    if let Some(checkpoint) = DownloadCache::new("snapshot", None).get(SNAPSHOT_CHECKPOINT).await {
        files.insert(
            Visit::SNAPSHOT_CHECKPOINT_FILE.into(),
            browser::read(&checkpoint.0).await.unwrap_or_default(),
        );
    }
    Some(files)
}

fn files_of(id: &str) -> Option<Query> {
    // The digit 0 follows the slash.
    let range = KeyRange::bound(&format!("{id}/").into(), &format!("{id}0").into(), None, Some(true));
    Some(Query::KeyRange(range.ok()?))
}

/// `failed` is called if the changes cannot be made.
pub fn store(changes: Changes, failed: impl FnOnce() + 'static) {
    UNCONFIRMED.with_borrow_mut(|texts| {
        texts.retain(|name, _| changes.names.contains(name));
        for (name, bytes) in changes.written.iter().filter(|(name, _)| !name.ends_with(".safetensors")) {
            texts.insert(name.clone(), String::from_utf8_lossy(bytes).into());
        }
    });
    WRITES.set(WRITES.get() + 1);
    wasm_bindgen_futures::spawn_local(async move {
        let is_written = write(changes).await.is_some();
        WRITES.set(WRITES.get() - 1);
        if !is_written {
            return failed();
        }
        storage::set_note(ID_NOTE, Some(&ID.with_borrow(Clone::clone)));
        storage::forget_snapshot();
        storage::set_note(LAST_NOTE, None);
        if WRITES.get() == 0 {
            UNCONFIRMED.take();
        }
    });
}

/// In one transaction, so that a visit is never half of one state and half of another.
async fn write(Changes { written, names }: Changes) -> Option<()> {
    let (database, id) = (OPENED.with(Clone::clone).await?, ID.with_borrow(Clone::clone));
    let transaction = database.transaction(&[FILES, VISITS], TransactionMode::ReadWrite).ok()?;
    let (files, visits) = (transaction.object_store(FILES).ok()?, transaction.object_store(VISITS).ok()?);
    let key = |name: &str| JsValue::from(format!("{id}/{name}"));
    // Removes the files that lie between those that stay.
    let mut from = key("");
    for to in names.iter().map(|name| key(name)).chain([format!("{id}0").into()]) {
        files.delete(Query::KeyRange(KeyRange::bound(&from, &to, Some(true), Some(true)).ok()?)).ok()?;
        from = to;
    }
    for (name, bytes) in written {
        files.put(&Uint8Array::from(&bytes[..]), Some(&key(&name))).ok()?;
    }
    visits.put(&Date::now().into(), Some(&id.into())).ok()?;
    transaction.commit().ok()?.await.ok()?.is_committed().then_some(())
}

/// Keeps the latest few, and none that is old. This tab's stays in any case.
pub async fn clear_old_ones() -> Option<()> {
    let database = OPENED.with(Clone::clone).await?;
    let open = |mode| -> Option<[ObjectStore; 2]> {
        let transaction = database.transaction(&[FILES, VISITS], mode).ok()?;
        Some([transaction.object_store(FILES).ok()?, transaction.object_store(VISITS).ok()?])
    };
    let [_, visits] = open(TransactionMode::ReadOnly)?;
    let (ids, times) = (visits.get_all_keys(None, None).ok()?, visits.get_all(None, None).ok()?);
    let (ids, times) = futures::join!(ids.into_future(), times.into_future());
    let times = Vec::from_iter(times.ok()?.iter().map(|time| time.as_f64().unwrap_or(0.0)));
    let [files, visits] = open(TransactionMode::ReadWrite)?;
    for (key, &time) in ids.ok()?.into_iter().zip(&times) {
        let (id, later) = (key.as_string()?, times.iter().filter(|&&other| other > time).count());
        let is_old = Date::now() - time > 1e3 * Visit::MOST_AGE.as_secs_f64();
        if (later + 1 >= Visit::MOST_KEPT || is_old) && ID.with_borrow(|own| *own != id) {
            files.delete(files_of(&id)?).ok()?;
            visits.delete(Query::Key(key)).ok()?;
        }
    }
    Some(())
}

pub fn note_as_open() {
    storage::set_note(OPEN_NOTE, Some("true"));
}

/// For when the page is about to go.
pub fn leave() {
    storage::set_note(OPEN_NOTE, None);
    UNCONFIRMED.with_borrow(|texts| {
        if !texts.is_empty()
            && storage::set_note(LAST_NOTE, serde_json::to_string(texts).ok().as_deref()).is_some()
        {
            storage::set_note(ID_NOTE, Some(&ID.with_borrow(Clone::clone)));
        }
    });
}
