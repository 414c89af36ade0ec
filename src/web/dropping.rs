//! Files and folders dropped anywhere on the page.

use futures::future::{LocalBoxFuture, join_all};
use js_sys::{Array, Function, Promise};
use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, DragEvent, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry};

use super::state;
use crate::app::{Action, Choice};
use crate::data::{self, Entry};
use crate::platform::{File, describe, now_ms, sleep};

const FILES_AT_ONCE: usize = 32;
const BUSY_MS: f64 = 30.0;

on_demand! {
    pub(super) ListFolders in Views: for<'a> fn(Vec<FileSystemEntry>, &'a mut Vec<Entry>) -> LocalBoxFuture<'a, Result<(), String>> =
        |folders, entries| Box::pin(list(folders, entries));
}

/// Listens for as long as the page lives, and shows a veil while files are over it.
pub fn drop_target() -> AnyView {
    // Entering a child comes before leaving its parent, so the depth is zero only outside the page.
    let depth = RwSignal::new(0u32);
    window_event_listener(ev::dragenter, move |event| {
        if take_over(&event).is_some() {
            *depth.write() += 1;
        }
    });
    window_event_listener(ev::dragleave, move |_| depth.update(|depth| *depth = depth.saturating_sub(1)));
    window_event_listener(ev::dragover, |event| drop(take_over(&event)));
    window_event_listener(ev::drop, move |event| {
        depth.set(0);
        if let Some(dropped) = take_over(&event) {
            receive(&dropped);
        }
    });
    let veil = || view! { <div class="veil"><p>{t!(label_drop_here)}</p></div> };
    (move || (depth.get() > 0).then(veil)).into_any()
}

/// Left to itself, a browser replaces the page with the file. Dragged text is none of our business.
fn take_over(event: &DragEvent) -> Option<DataTransfer> {
    let transfer = event.data_transfer().filter(|transfer| transfer.types().includes(&"Files".into(), 0))?;
    event.prevent_default();
    Some(transfer)
}

/// The transfer is emptied when the event ends, so its items are taken at once.
fn receive(transfer: &DataTransfer) {
    let (items, mut entries, mut unlisted) = (transfer.items(), Vec::new(), Vec::new());
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match (item.webkit_get_as_entry(), item.get_as_file()) {
            (Ok(Some(folder)), _) if folder.is_directory() => unlisted.push(folder),
            (_, Ok(Some(file))) => entries.push(Entry { path: file.name(), file: Some(File(file.into())) }),
            _ => {}
        }
    }
    state::update(|app| app.listing(true));
    wasm_bindgen_futures::spawn_local(async move {
        let listed = match ListFolders::load().await {
            Ok(list) => list(unlisted, &mut entries).await,
            Err(error) => Err(error.to_string()),
        };
        state::update(|app| app.listing(false));
        match listed {
            Ok(()) => state::act(Action::Choose(Choice { asked: None, entries, location: None })),
            Err(problem) => state::update(|app| app.complain(problem)),
        }
    });
}

/// Stops just past the limit on files, which the reader then refuses.
async fn list(mut folders: Vec<FileSystemEntry>, entries: &mut Vec<Entry>) -> Result<(), String> {
    let path = |entry: &FileSystemEntry| entry.full_path().trim_start_matches('/').to_owned();
    let unreadable = |entry, error| t!(page_folder_unreadable, path = path(&entry), cause = describe(&error));
    let mut rested_ms = now_ms();
    while let Some(folder) = folders.pop() {
        entries.push(Entry { path: path(&folder), file: None });
        let reader = folder.unchecked_ref::<FileSystemDirectoryEntry>().create_reader();
        // Each call gives the next ones, until there are none.
        while entries.len() <= data::MOST_FILES {
            let page =
                called_back(|done, failed| reader.read_entries_with_callback_and_callback(done, failed));
            let page: Array = page.await.map_err(|error| unreadable(folder.clone(), error))?.unchecked_into();
            if page.length() == 0 {
                break;
            }
            let children = page.iter().map(JsCast::unchecked_into::<FileSystemEntry>);
            let (more, files): (Vec<_>, Vec<_>) = children
                .filter(|child| !data::is_clutter(&child.name()))
                .partition(FileSystemEntry::is_directory);
            folders.extend(more);
            for files in files.chunks(FILES_AT_ONCE) {
                let opened = files.iter().map(|file| {
                    called_back(|done, failed| {
                        file.unchecked_ref::<FileSystemFileEntry>()
                            .file_with_callback_and_callback(done, failed);
                        Ok(())
                    })
                });
                for (entry, file) in files.iter().zip(join_all(opened).await) {
                    let file = file.map_err(|error| unreadable(entry.clone(), error))?;
                    entries.push(Entry { path: path(entry), file: Some(File(file.unchecked_into())) });
                }
                // The browser would otherwise put these callbacks before input and drawing.
                if now_ms() - rested_ms > BUSY_MS {
                    sleep(0.0).await;
                    rested_ms = now_ms();
                }
            }
        }
    }
    Ok(())
}

fn called_back(mut call: impl FnMut(&Function, &Function) -> Result<(), JsValue>) -> JsFuture {
    JsFuture::from(Promise::new(&mut |done, failed| {
        if let Err(error) = call(&done, &failed) {
            let _ = failed.call1(&JsValue::NULL, &error);
        }
    }))
}
