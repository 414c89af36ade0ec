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
pub trait Service: 'static {
    const NAME: &'static str;
    /// On the web its code is a wasm binary of that name, fetched on first use, rather than the page's own.
    #[cfg(target_arch = "wasm32")]
    const ON_DEMAND: bool = false;
    /// Dropping its worker waits for the thread: a process that exits with one in the GPU's driver crashes.
    #[cfg(not(target_arch = "wasm32"))]
    const USES_GPU: bool = false;
    type Request: Serialize + DeserializeOwned + Portable;
    type Reply: Serialize + DeserializeOwned + Portable;

    async fn serve(requests: Inbox<Self::Request>, reply: impl Fn(Self::Reply) + 'static);
}

pub type Inbox<T> = mpsc::UnboundedReceiver<T>;

/// The index of the first name that contains `wanted`, in any letter case.
pub fn choose_adapter(names: &[String], wanted: &str) -> Option<usize> {
    names.iter().position(|name| name.to_ascii_lowercase().contains(&wanted.to_ascii_lowercase()))
}

/// A large array in a message. Between Web Workers it travels as a transferred buffer.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(serde::Serialize, serde::Deserialize))]
pub struct Bulk<T>(pub Vec<T>);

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
