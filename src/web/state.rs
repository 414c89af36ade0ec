//! The page's one [`Dashboard`], joined to the lab's worker, the browser and Leptos's reactivity.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo_timers::callback::Interval;
use leptos::prelude::*;

use super::browser;
use super::reactive::memo;
use crate::error::Result;
use crate::lab::{LabService, News, Request};
use crate::platform::{self, Worker};
use crate::view::{Action, DRAW_EVERY_MS, Dashboard, Effect};

thread_local! {
    static DASHBOARD: RefCell<Dashboard> = RefCell::new(Dashboard::new(&browser::query()));
    static LAB: RefCell<Option<Rc<Worker<LabService>>>> = RefCell::default();
    static REDRAW: ArcTrigger = ArcTrigger::new();
    static HEARD_NEWS: Cell<bool> = Cell::default();
}

pub fn start() {
    let restore =
        || update(|dashboard| browser::stored_runs().iter().for_each(|runs| dashboard.restore(runs)));
    restore();
    browser::listen("storage", restore);
    browser::listen("popstate", || act(Action::Visit(browser::query())));
    let hide = || act(Action::Hide(document().hidden(), platform::now_ms()));
    hide();
    browser::listen_to(&document(), "visibilitychange", hide);
    let tick = || {
        if DASHBOARD.with_borrow_mut(|dashboard| dashboard.tick(platform::now_ms())) | HEARD_NEWS.take() {
            update(|_| {});
        }
    };
    Interval::new(DRAW_EVERY_MS, tick).forget();
}

/// Looks at the dashboard. A reactive scope that does so runs again when the page is redrawn.
pub fn read<T>(look: impl FnOnce(&Dashboard) -> T) -> T {
    REDRAW.with(Track::track);
    DASHBOARD.with_borrow(look)
}

/// A part of the screen, which touches the DOM only when it has changed.
pub fn watch<T: PartialEq + Send + Sync + 'static>(look: fn(&Dashboard) -> T) -> Memo<T> {
    memo(move || read(look))
}

pub fn act(action: Action) {
    update(|dashboard| dashboard.act(action));
}

pub fn update(change: impl FnOnce(&mut Dashboard)) {
    DASHBOARD.with_borrow_mut(change);
    carry_out_effects();
    browser::show_state(DASHBOARD.with_borrow(Dashboard::phase).word());
    REDRAW.with(Notify::notify);
}

fn hear(news: Result<News>) {
    let phase_changed = DASHBOARD.with_borrow_mut(|dashboard| {
        let before = dashboard.phase();
        dashboard.hear(news);
        dashboard.phase() != before
    });
    HEARD_NEWS.set(true);
    if phase_changed { update(|_| {}) } else { carry_out_effects() }
}

fn carry_out_effects() {
    for effect in DASHBOARD.with_borrow_mut(Dashboard::take_effects) {
        match effect {
            Effect::Send(request) => send(request),
            Effect::CloseLab => drop(LAB.take()),
            Effect::Save { name, bytes } => {
                if let Err(error) = browser::save(&name, &bytes) {
                    update(|dashboard| {
                        dashboard.complain(format!("Cannot save {name}: {}", platform::describe(&error)))
                    });
                }
            }
            Effect::Download { forget } => super::data::check_download(forget),
            Effect::Fetch(path) => super::lesson::fetch(path),
            Effect::Reveal(title) => super::data::reveal(title),
            Effect::Address(query) => browser::set_query(&query),
            Effect::Store(runs) => {
                if browser::store_runs(&runs).is_none() {
                    update(Dashboard::storing_failed);
                }
            }
        }
    }
}

fn send(request: Request) {
    let lab = LAB.with_borrow(Clone::clone).map_or_else(|| platform::spawn(hear).map(Rc::new), Ok);
    match lab {
        Ok(lab) => {
            LAB.set(Some(lab.clone()));
            lab.send(request);
        }
        Err(error) => hear(Err(error)),
    }
}
