//! The seam between native and web: clock, sleep, workers and files. Both sides offer the same names.

use futures::channel::mpsc;
use serde::Serialize;
use serde::de::DeserializeOwned;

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
    /// The worker's name. On the web, the part before any `/` names the wasm binary.
    const NAME: &'static str;
    type Request: Serialize + DeserializeOwned + Portable;
    type Reply: Serialize + DeserializeOwned + Portable;

    async fn serve(requests: Inbox<Self::Request>, reply: impl Fn(Self::Reply) + 'static);
}

pub type Inbox<T> = mpsc::UnboundedReceiver<T>;

/// A large array in a message. Between Web Workers it travels as a transferred buffer.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(not(target_arch = "wasm32"), derive(serde::Serialize, serde::Deserialize))]
pub struct Bulk<T>(pub Vec<T>);

/// Lets a long computation hand the thread back often enough to be stopped.
pub struct Breather {
    last_ms: f64,
}

impl Breather {
    const EVERY_MS: f64 = 25.0;

    pub fn start() -> Self {
        Self { last_ms: now_ms() }
    }

    /// Yields if it is time to, and says whether it did.
    pub async fn breathe(&mut self) -> bool {
        let due = now_ms() - self.last_ms >= Self::EVERY_MS;
        if due {
            yield_now().await;
            self.last_ms = now_ms();
        }
        due
    }
}
