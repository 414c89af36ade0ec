//! Wall time, CPU time and waiting.

use std::sync::LazyLock;
use std::task::Poll;
use std::time::{Duration, Instant, SystemTime};

use cpu_time::{ProcessTime, ThreadTime};

/// Milliseconds on a clock that all workers share.
pub fn now_ms() -> f64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    millis(ORIGIN.elapsed())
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

pub fn thread_cpu_ms() -> Option<f64> {
    ThreadTime::try_now().ok().map(|time| millis(time.as_duration()))
}

pub async fn sleep(ms: f64) {
    futures_timer::Delay::new(Duration::from_secs_f64(ms.max(0.0) / 1e3)).await;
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
