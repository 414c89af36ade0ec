//! What the page's thread does with the chunk of other views, and how it waits for that chunk.

use std::cell::RefCell;

use futures::future::LocalBoxFuture;
use wasm_bindgen_futures::spawn_local;

use super::state::{self, update};
use super::{fetch, storage, visits};
use crate::app::{Action, App, Effect, Field, Kept, Phase, Stored};
use crate::classroom::Marker;
use crate::error::Result;
use crate::lab::Door;
use crate::on_demand::Chunk;
use crate::platform::{self, Service, Worker};
use crate::trace::TraceReader;
use crate::view::{Chart, Gesture, Table};

const FETCH_AFTER_SECONDS: u32 = 5;

on_demand! {
    /// Takes whether the user has come back to this tab's visit.
    pub Reopen in Views: fn(bool) -> LocalBoxFuture<'static, App> = |is_coming_back| Box::pin(reopen(is_coming_back));
    pub RestoreStored in Views: fn(&mut App, Stored, &str) = App::restore_stored;
    pub CarryOut in Views: fn(Effect) = carry_out;
    pub TableOf in Views: fn(&App, &Chart) -> Table = App::table;
    pub MeaningOf in Views: fn(&App, &Chart, f64, Gesture) -> Option<Action> = App::gesture;
}

thread_local! {
    /// In the order in which it was asked for. The chunk is on its way while there is any.
    static WAITING: RefCell<Vec<Box<dyn FnOnce()>>> = RefCell::default();
    static TRACE_READER: RefCell<Option<Worker<TraceReader>>> = RefCell::default();
    static MARKER: RefCell<Option<Worker<Marker>>> = RefCell::default();
    static DOOR: RefCell<Option<Worker<Door>>> = RefCell::default();
}

pub fn provide() {
    Reopen::provide();
    RestoreStored::provide();
    CarryOut::provide();
    TableOf::provide();
    MeaningOf::provide();
    super::dropping::ListFolders::provide();
}

/// The network may be gone later. Time in which a run gets ready does not count, so that no first step waits for this.
pub async fn fetch_ahead() {
    let is_getting_ready = |app: &App| match app.phase() {
        Phase::Running => app.charted().is_none(),
        phase => phase == Phase::Loading,
    };
    let mut seconds = 0;
    while seconds < FETCH_AFTER_SECONDS {
        platform::sleep(1000.0).await;
        seconds += u32::from(!leptos::prelude::untrack(|| state::read(is_getting_ready)));
    }
    _ = Chunk::Views.load().await;
}

/// Does `work` at once if the chunk is there, and else when it has come. If it cannot be had, the page says so instead.
pub fn with_views(work: impl FnOnce() + 'static) {
    if Chunk::Views.is_loaded() && !is_waiting() {
        return work();
    }
    if !is_waiting() {
        spawn_local(async {
            let (outcome, waiting) = (Chunk::Views.load().await, WAITING.take());
            match outcome {
                Ok(()) => {
                    for work in waiting {
                        work();
                    }
                }
                Err(error) => update(|app| app.complain(error)),
            }
        });
    }
    WAITING.with_borrow_mut(|waiting| waiting.push(Box::new(work)));
}

pub fn is_waiting() -> bool {
    WAITING.with_borrow(|waiting| !waiting.is_empty())
}

/// Whether it can do without the chunk. Only what steers the run may pass an action that waits.
pub fn can_act_at_once(action: &Action) -> bool {
    match action {
        Action::Pause | Action::Stop | Action::Hide(..) | Action::Dismiss => true,
        Action::Start | Action::TryChange | Action::Retry | Action::Moment(_) | Action::Try(_) => {
            !is_waiting()
        }
        Action::Type(field, _) | Action::Fill(field, _) => {
            matches!(field, Field::Setting(_) | Field::Prediction | Field::Lesson) && !is_waiting()
        }
        _ => false,
    }
}

async fn reopen(is_coming_back: bool) -> App {
    let visit = if is_coming_back { visits::of_this_tab().await } else { None };
    let unreadable =
        visit.as_ref().and_then(|visit| visit.as_ref().err()).map(|cause| t!(visit_unreadable, cause));
    let (history, progress) = (storage::get(Stored::History), storage::get(Stored::Progress));
    let kept = Kept { history, progress, visit: visit.and_then(Result::ok) };
    let mut app = App::open(&super::browser::query(), kept);
    if let Some(problem) = unreadable {
        app.complain(problem);
    }
    app
}

fn carry_out(effect: Effect) {
    match effect {
        Effect::ReadTraces(number, request) => {
            TRACE_READER.set(ask(request, move |app, reply| app.trace_replied(number, reply)));
        }
        Effect::CloseTraceReader => drop(TRACE_READER.take()),
        Effect::Mark(number, request) => {
            MARKER.set(ask::<Marker>(request, move |app, reply| app.marker_replied(number, reply.flatten())));
        }
        Effect::CloseMarker => drop(MARKER.take()),
        Effect::Recognise(number, sample) => {
            DOOR.set(ask::<Door>(sample, move |app, reply| app.door_replied(number, reply.flatten())));
        }
        Effect::CloseDoor => drop(DOOR.take()),
        Effect::SavePicture(download) => {
            state::save(leptos::prelude::untrack(|| state::read(|app| app.picture(download))))
        }
        Effect::Fetch(path) => spawn_local(async move {
            let bytes = fetch::file(&path).await;
            update(|app| app.lesson_fetched(&path, bytes));
        }),
        _ => unreachable!("`state` carries out the others"),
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
