//! Wall time and waiting. Browsers do not tell CPU time.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use futures::channel::oneshot;
use js_sys::{Atomics, Int32Array, Object, Reflect, WebAssembly};
use wasm_bindgen::prelude::*;
use web_sys::{MessageChannel, Performance};

use super::property;

/// A timeout may be stretched to this, and is good to a millisecond at best.
pub(in crate::platform) const TIMER_SLACK_MS: f64 = 4.0;

thread_local! {
    /// A worker's own shared memory needs no isolation headers, and gives it something to block on.
    static NEVER_SIGNALLED: Option<Int32Array> = {
        let descriptor = Object::new();
        for (name, value) in [("initial", 1.into()), ("maximum", 1.into()), ("shared", JsValue::TRUE)] {
            _ = Reflect::set(&descriptor, &name.into(), &value);
        }
        WebAssembly::Memory::new(&descriptor).ok().map(|memory| Int32Array::new(&memory.buffer()))
    };
    /// The least of a few moves, as a thread can be interrupted during one.
    static TICK_MS: f64 = {
        let next_move = |_| {
            let start_ms = now_ms();
            std::iter::repeat_with(now_ms).find(|&ms| ms != start_ms).map_or(0.0, |ms| ms - start_ms)
        };
        (0..4).map(next_move).fold(f64::INFINITY, f64::min)
    };
    static PERFORMANCE: (Performance, Cell<f64>) = {
        let performance: Performance = property(&js_sys::global(), "performance").unchecked_into();
        let origin_ms = performance.time_origin().into();
        (performance, origin_ms)
    };
    static YIELDED: RefCell<VecDeque<oneshot::Sender<()>>> = RefCell::default();
    static WAKE_UP: MessageChannel = {
        let channel = MessageChannel::new().expect_throw("every browser has MessageChannel");
        let wake = Closure::<dyn Fn()>::new(|| drop(YIELDED.with_borrow_mut(VecDeque::pop_front)));
        channel.port1().set_onmessage(Some(wake.into_js_value().unchecked_ref()));
        channel
    };
}

/// Milliseconds on a clock that all workers share. Each has its own origin, so that is added in.
pub fn now_ms() -> f64 {
    PERFORMANCE.with(|(performance, origin_ms)| origin_ms.get() + performance.now())
}

/// A browser has nothing better.
pub fn exact_now_ms() -> f64 {
    now_ms()
}

/// They are coarse by themselves.
pub fn clocks_are_coarsened() -> bool {
    false
}

/// The step by which `now_ms` moves: 0.1 ms in Chrome, and 1 ms in Firefox and Safari.
pub fn tick_ms() -> f64 {
    TICK_MS.with(Clone::clone)
}

/// The time of day, which can jump.
pub fn calendar_ms() -> f64 {
    js_sys::Date::now()
}

/// How far this clock is behind the calendar. On some systems it stands still while the machine sleeps.
pub(super) fn lag_ms() -> f64 {
    calendar_ms() - now_ms()
}

/// Puts a worker that was started after such a sleep on its parent's clock.
pub(super) fn match_lag(parent_lag_ms: f64) {
    let ahead_ms = parent_lag_ms - lag_ms();
    // The calendar is coarse, so correcting a small difference would make things worse.
    if ahead_ms.abs() > 500.0 {
        PERFORMANCE.with(|(_, origin_ms)| origin_ms.update(|origin_ms| origin_ms - ahead_ms));
    }
}

/// Calls `beat` for as long as the worker lives, whenever its thread is free.
pub fn repeat(every_ms: u32, beat: fn()) {
    gloo_timers::callback::Interval::new(every_ms, beat).forget();
}

pub fn process_cpu_ms() -> Option<f64> {
    None
}

pub fn thread_cpu_ms() -> Option<f64> {
    None
}

pub async fn sleep(ms: f64) {
    // A longer timeout would overflow and fire at once.
    gloo_timers::future::TimeoutFuture::new(ms.round().min(f64::from(i32::MAX)) as u32).await;
}

/// A browser that will not block gets a timeout.
pub(in crate::platform) async fn block(ms: f64) {
    if NEVER_SIGNALLED.with(|cell| Atomics::wait_with_timeout(cell.as_ref()?, 0, 0, ms).ok()).is_none() {
        yield_now().await;
        sleep(ms).await;
    }
}

/// Lets the event loop deliver messages. A message to ourselves is not clamped to 4 ms, as a timeout is.
pub async fn yield_now() {
    let (waiter, woken) = oneshot::channel();
    YIELDED.with_borrow_mut(|yielded| yielded.push_back(waiter));
    if WAKE_UP.with(|channel| channel.port2().post_message(&JsValue::NULL)).is_ok() {
        let _ = woken.await;
    }
}
