//! The seam between native and web: clock, sleep, workers and files. Both sides offer the same names.

use futures::channel::mpsc;
use serde::Serialize;
use serde::de::DeserializeOwned;

mod sleep_detector;
pub use sleep_detector::{slept_at_ms, while_awake};

#[cfg(not(target_arch = "wasm32"))]
mod native;
#[cfg(not(target_arch = "wasm32"))]
pub use native::*;

#[cfg(target_arch = "wasm32")]
mod web;
#[cfg(target_arch = "wasm32")]
pub use web::*;

/// Code that runs on a thread or Web Worker of its own and shares nothing but messages.
/// [`spawn`] starts it, and dropping the [`Worker`] ends it at its next `await`.
#[allow(async_fn_in_trait, reason = "a service stays on its own thread")]
pub trait Service: 'static {
    const NAME: &'static str;
    /// On the web, the wasm binary that has its code and is fetched on first use. `None` is the page's own.
    #[cfg(target_arch = "wasm32")]
    const BINARY: Option<&'static str> = None;
    /// Dropping its worker waits for the thread: a process that exits with one in the GPU's driver crashes.
    #[cfg(not(target_arch = "wasm32"))]
    const USES_GPU: bool = false;
    type Request: Serialize + DeserializeOwned + Portable;
    type Reply: Serialize + DeserializeOwned + Portable;

    async fn serve(requests: Inbox<Self::Request>, reply: impl Fn(Self::Reply) + 'static);
}

pub type Inbox<T> = mpsc::UnboundedReceiver<T>;

/// A file or folder that the user gave, or that was found in one.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Entry {
    /// Such as `pets/cat/1.jpg`.
    pub path: String,
    /// None for a folder, which matters when it is empty.
    pub file: Option<File>,
}

/// The wait that a server asks for: in `Retry-After`, or as Hugging Face does, in `RateLimit: "resolvers";r=0;t=42`.
fn retry_after_s(header: impl Fn(&str) -> Option<String>) -> Option<u64> {
    let until_reset = || {
        header("ratelimit")?
            .split([';', ','])
            .filter_map(|part| part.trim().strip_prefix("t=")?.parse().ok())
            .max()
    };
    header("retry-after").and_then(|seconds| seconds.parse().ok()).or_else(until_reset)
}

/// A large array in a message. Between Web Workers it travels as a transferred buffer.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(serde::Serialize, serde::Deserialize))]
pub struct Bulk<T>(pub Vec<T>);

/// A wait that stands for a cost, and so has to be right to a fraction of a millisecond. Its end blocks the thread.
pub async fn sleep_exactly(ms: f64) {
    let mut left_ms = ms;
    if ms > 2.0 * TIMER_SLACK_MS {
        let end_ms = exact_now_ms() + ms;
        sleep(ms - TIMER_SLACK_MS).await;
        left_ms = end_ms - exact_now_ms();
    }
    if left_ms > 0.0 {
        block(left_ms).await;
    }
}

/// Lets a long computation hand the thread back often enough to be stopped.
pub struct Yielder {
    last_ms: f64,
}

impl Yielder {
    const EVERY_MS: f64 = 25.0;

    pub fn start() -> Self {
        Self { last_ms: now_ms() }
    }

    /// Yields if it is time to, and says whether it did.
    pub async fn yield_if_due(&mut self) -> bool {
        let due = now_ms() - self.last_ms >= Self::EVERY_MS;
        if due {
            yield_now().await;
            self.last_ms = now_ms();
        }
        due
    }
}
