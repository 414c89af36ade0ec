//! The page's one [`App`], joined to the lab's worker, the browser and Leptos's reactivity.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::reactive::memo;
use super::{browser, fetch, storage, visits};
use crate::app::{Action, App, Effect, Kept, Stored, Visit};
use crate::classroom::Marker;
use crate::data::{self, Download};
use crate::error::Result;
use crate::lab::{Door, LabService, NamedFile, Reply, Request};
use crate::platform::{self, Service, Worker};
use crate::trace::TraceReader;
use crate::view::DRAW_EVERY_MS;

thread_local! {
    static APP: RefCell<App> = panic!("`start` sets it");
    static LAB: RefCell<Option<Rc<Worker<LabService>>>> = RefCell::default();
    static TRACE_READER: RefCell<Option<Worker<TraceReader>>> = RefCell::default();
    static MARKER: RefCell<Option<Worker<Marker>>> = RefCell::default();
    static DOOR: RefCell<Option<Worker<Door>>> = RefCell::default();
    static REDRAW: ArcTrigger = ArcTrigger::new();
    static HAS_REPLIES: Cell<bool> = Cell::default();
}

pub fn start(visit: Option<Result<Visit>>) {
    let unreadable =
        visit.as_ref().and_then(|visit| visit.as_ref().err()).map(|cause| t!(visit_unreadable, cause));
    let (history, progress) = (storage::get(Stored::History), storage::get(Stored::Progress));
    APP.set(App::open(&browser::query(), Kept { history, progress, visit: visit.and_then(Result::ok) }));
    update(|app| {
        if let Some(problem) = unreadable {
            app.complain(problem);
        }
    });
    browser::listen("storage", || {
        for what in Stored::ALL {
            if let Some(stored) = storage::get(what) {
                update(|app| app.restore_stored(what, &stored));
            }
        }
    });
    browser::listen("pagehide", || {
        APP.with_borrow_mut(App::keep_the_live_run);
        store_the_visit();
        visits::leave();
    });
    browser::listen("pageshow", visits::note_as_open);
    browser::listen("popstate", || act(Action::Visit(browser::query())));
    let hide = || act(Action::Hide(document().hidden(), platform::now_ms()));
    hide();
    browser::listen_to(&document(), "visibilitychange", hide);
    let tick = || {
        if APP.with_borrow_mut(|app| app.tick(platform::now_ms())) | HAS_REPLIES.take() {
            update(|_| {});
        }
    };
    Interval::new(DRAW_EVERY_MS, tick).forget();
}

/// Looks at the app. A reactive scope that does so runs again when the page is redrawn.
pub fn read<T>(look: impl FnOnce(&App) -> T) -> T {
    REDRAW.with(Track::track);
    APP.with_borrow(look)
}

/// A part of the screen, which touches the DOM only when it has changed.
pub fn watch<T: PartialEq + Send + Sync + 'static>(look: fn(&App) -> T) -> Memo<T> {
    memo(move || read(look))
}

pub fn act(action: Action) {
    update(|app| app.act(action));
}

pub fn update(change: impl FnOnce(&mut App)) {
    APP.with_borrow_mut(change);
    carry_out_effects();
    store_the_visit();
    browser::show_state(APP.with_borrow(App::phase).word());
    REDRAW.with(Notify::notify);
}

fn receive(reply: Result<Reply>) {
    let phase_changed = APP.with_borrow_mut(|app| {
        let before = app.phase();
        app.receive(reply);
        app.phase() != before
    });
    HAS_REPLIES.set(true);
    if phase_changed { update(|_| {}) } else { carry_out_effects() }
}

fn carry_out_effects() {
    for effect in APP.with_borrow_mut(App::take_effects) {
        match effect {
            Effect::Send(request) => send(request),
            Effect::CloseLab => drop(LAB.take()),
            Effect::ReadTraces(number, request) => {
                TRACE_READER.set(ask(request, move |app, reply| app.trace_replied(number, reply)));
            }
            Effect::CloseTraceReader => drop(TRACE_READER.take()),
            Effect::Mark(number, request) => {
                MARKER.set(ask::<Marker>(request, move |app, reply| {
                    app.marker_replied(number, reply.flatten())
                }));
            }
            Effect::CloseMarker => drop(MARKER.take()),
            Effect::Recognise(number, sample) => {
                DOOR.set(ask::<Door>(sample, move |app, reply| app.door_replied(number, reply.flatten())));
            }
            Effect::CloseDoor => drop(DOOR.take()),
            Effect::Save(file) => save(file),
            Effect::Copy(text) => spawn_local(async move {
                if browser::copy(&text).await.is_err() {
                    update(|app| app.complain(t!(page_cannot_copy)));
                }
            }),
            Effect::SavePicture(download) => save(APP.with_borrow(|app| app.picture(download))),
            Effect::CheckDownload { forget } => spawn_local(check_download(forget)),
            Effect::Fetch(path) => spawn_local(async move {
                let bytes = fetch::file(&path).await;
                update(|app| app.lesson_fetched(&path, bytes));
            }),
            Effect::Reveal(anchor) => {
                // Replies are otherwise drawn at the next tick, and the card may not be there yet.
                REDRAW.with(Notify::notify);
                browser::reveal(anchor);
            }
            Effect::Address { query, replace } => browser::set_query(&query, replace),
            Effect::Store(what, text) => {
                if storage::set(what, &text).is_none() {
                    update(|app| app.storing_failed(what));
                }
            }
        }
    }
}

/// Starts a worker for one request.
fn ask<S: Service>(
    request: S::Request,
    take: impl Fn(&mut App, Result<S::Reply>) + Copy + 'static,
) -> Option<Worker<S>> {
    // Not from within the worker's own handler, which the reply may drop.
    let listen = move |reply| spawn_local(async move { update(|app| take(app, reply)) });
    let worker = platform::spawn::<S>(listen).map_err(|error| listen(Err(error))).ok()?;
    worker.send(request);
    Some(worker)
}

fn store_the_visit() {
    if let Some(changes) = APP.with_borrow_mut(App::changes_to_store) {
        visits::store(changes, || update(App::storing_the_visit_failed));
    }
}

fn save(NamedFile { name, bytes }: NamedFile) {
    if let Err(error) = browser::save(&name, &bytes.0) {
        update(|app| app.complain(t!(page_cannot_save, name, cause = platform::describe(&error))));
    }
}

async fn check_download(forget: bool) {
    if forget {
        data::clear_download(&Download::default()).await;
    }
    let bytes = data::cached_download_bytes(&Download::default()).await;
    update(|app| app.download_found(bytes));
}

fn send(request: Request) {
    let lab = LAB.with_borrow(Clone::clone).map_or_else(|| platform::spawn(receive).map(Rc::new), Ok);
    match lab {
        Ok(lab) => {
            LAB.set(Some(lab.clone()));
            lab.send(request);
        }
        Err(error) => receive(Err(error)),
    }
}
