//! Wall time, CPU time and waiting.

use std::sync::LazyLock;
use std::task::Poll;
use std::time::{Duration, Instant, SystemTime};

use cpu_time::{ProcessTime, ThreadTime};

/// Windows wakes a waiting thread only every 15.6 ms. `block` is exact there too.
pub(in crate::platform) const TIMER_SLACK_MS: f64 = 20.0;
const COARSE_TICK_MS: f64 = 1.0;

/// Milliseconds on a clock that all workers share.
pub fn now_ms() -> f64 {
    if clocks_are_coarsened() {
        (exact_now_ms() / COARSE_TICK_MS).floor() * COARSE_TICK_MS
    } else {
        exact_now_ms()
    }
}

/// The same, never coarsened, for what is simulated rather than measured.
pub fn exact_now_ms() -> f64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    millis(ORIGIN.elapsed())
}

/// Tests and benchmarks can ask for the clocks of a browser.
pub fn clocks_are_coarsened() -> bool {
    static ASKED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("LOADERLAB_COARSE_CLOCKS").is_some_and(|it| it == "1"));
    *ASKED
}

/// The step by which `now_ms` moves, or 0 if that is too small to matter.
pub fn tick_ms() -> f64 {
    if clocks_are_coarsened() { COARSE_TICK_MS } else { 0.0 }
}

/// The time of day, which can jump.
pub fn calendar_ms() -> f64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0.0, millis)
}

/// Calls `beat` for as long as the program runs, on a thread of its own.
pub fn repeat(every_ms: u32, beat: fn()) {
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_millis(every_ms.into()));
            beat();
        }
    });
}

/// CPU time used by all threads of the process.
pub fn process_cpu_ms() -> Option<f64> {
    ProcessTime::try_now().ok().map(|time| millis(time.as_duration()))
}

/// `None` on Windows, whose count moves in steps of 15.6 ms: longer than most batches take.
pub fn thread_cpu_ms() -> Option<f64> {
    if cfg!(windows) {
        return None;
    }
    ThreadTime::try_now().ok().map(|time| millis(time.as_duration()))
}

pub async fn sleep(ms: f64) {
    futures_timer::Delay::new(Duration::from_secs_f64(ms.max(0.0) / 1e3)).await;
}

pub(in crate::platform) async fn block(ms: f64) {
    std::thread::sleep(Duration::from_secs_f64(ms / 1e3));
}

/// Lets whatever else this thread is waiting on, such as a request to stop, have its turn.
pub async fn yield_now() {
    let mut yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

fn millis(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1e3
}
