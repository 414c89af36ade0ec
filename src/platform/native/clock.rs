//! Wall time, CPU time and waiting.

use std::sync::LazyLock;
use std::task::Poll;
use std::time::{Duration, Instant};

use cpu_time::{ProcessTime, ThreadTime};

/// Milliseconds on a clock that all workers share.
pub fn now_ms() -> f64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    millis(ORIGIN.elapsed())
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
