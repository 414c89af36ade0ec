//! Threads and the operating system's clock.

use std::sync::LazyLock;
use std::time::Instant;

/// Milliseconds on a clock that all workers share.
pub fn now_ms() -> f64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed().as_secs_f64() * 1e3
}
