//! The page's one [`App`], joined to the lab's worker, the browser and Leptos's reactivity.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Interval;
use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::later::{self, with_views};
use super::reactive::memo;
use super::{browser, storage, visits};
use crate::app::{Action, App, Effect, Phase, Stored};
use crate::data::{self, Download};
use crate::error::Result;
use crate::lab::{LabService, NamedFile, Reply, Request};
use crate::on_demand::Chunk;
use crate::platform::{self, Worker};
use crate::view::DRAW_EVERY_MS;

thread_local! {
    static APP: RefCell<App> = panic!("`start` sets it");
    static LAB: RefCell<Option<Rc<Worker<LabService>>>> = RefCell::default();
    static REDRAW: ArcTrigger = ArcTrigger::new();
    static LACKS_VIEWS: Cell<bool> = Cell::default();
    static HAS_REPLIES: Cell<bool> = Cell::default();
}

/// A first visit needs no more code, unless its link leads to another view.
pub async fn start() -> Result<()> {
    let is_coming_back = visits::is_coming_back();
    let has_stored = Stored::ALL.into_iter().any(|what| storage::get(what).is_some());
    let app = if is_coming_back || has_stored {
        later::Reopen::load().await?(is_coming_back).await
    } else {
        App::new(&browser::query())
    };
    if app.shows_other_views() {
        Chunk::Views.load().await?;
    }
    visits::note_as_open();
    APP.set(app);
    update(|_| {});
    spawn_local(later::fetch_ahead());
    browser::listen("storage", || with_views(restore_stored));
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
    Ok(())
}

/// Another tab has stored something.
fn restore_stored() {
    for what in Stored::ALL {
        if let (Some(stored), Ok(restore)) = (storage::get(what), later::RestoreStored::get()) {
            update(|app| restore(app, what, &stored));
        }
    }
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
    if later::can_act_at_once(&action) {
        update(|app| app.act(action));
    } else {
        with_views(|| update(|app| app.act(action)));
        show_state();
    }
}

pub fn update(change: impl FnOnce(&mut App)) {
    APP.with_borrow_mut(change);
    carry_out_effects();
    store_the_visit();
    REDRAW.with(Notify::notify);
    // Once for each time that such a view is turned to, so that a failure is not tried again without end.
    let lacks_views = !Chunk::Views.is_loaded() && APP.with_borrow(App::shows_other_views);
    if !LACKS_VIEWS.replace(lacks_views) && lacks_views {
        with_views(redraw);
    }
    show_state();
}

/// The page is not at rest while something that the user asked for waits for its code.
fn show_state() {
    let phase = match APP.with_borrow(App::phase) {
        Phase::Ready | Phase::Finished if later::is_waiting() => Phase::Loading,
        phase => phase,
    };
    browser::show_state(phase.word());
}

fn redraw() {
    update(|_| {});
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
            Effect::ReadTraces(..)
            | Effect::CloseTraceReader
            | Effect::Mark(..)
            | Effect::CloseMarker
            | Effect::Recognise(..)
            | Effect::CloseDoor
            | Effect::SavePicture(_)
            | Effect::Fetch(_) => {
                with_views(|| _ = later::CarryOut::get().map(|carry_out| carry_out(effect)))
            }
            Effect::Save(file) => save(file),
            Effect::Copy(text) => spawn_local(async move {
                if browser::copy(&text).await.is_err() {
                    update(|app| app.complain(t!(page_cannot_copy)));
                }
            }),
            Effect::CheckDownload { forget } => spawn_local(check_download(forget)),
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

fn store_the_visit() {
    if let Some(changes) = APP.with_borrow_mut(App::changes_to_store) {
        visits::store(changes, || update(App::storing_the_visit_failed));
    }
}

pub fn save(NamedFile { name, bytes }: NamedFile) {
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
