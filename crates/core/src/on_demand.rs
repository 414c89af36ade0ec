//! Code that the page fetches only when it is needed. Natively it is always there.
//!
//! The build cuts out of the page's wasm whatever can be reached only from a [`Chunk`]. So the rest must not call such
//! a function by its name, but through a pointer that the chunk leaves when it arrives. [`on_demand!`] declares one.

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chunk {
    /// For the page's thread: most tabs, files, and what was stored.
    Views,
    /// For a trainer: all but a lesson and a fresh run on the sample.
    Tasks,
    /// Any picture but those of the sample, encoding, and the members of a zip.
    Pictures,
    Cpu,
}

/// Declares `Name::get()`, which gives the function if its chunk is there, and `Name::load()`, which waits for that.
/// On the web, the chunk's function in `src/entry.rs` must call `Name::provide()`.
#[macro_export]
macro_rules! on_demand {
    ($($(#[$doc:meta])* $visibility:vis $name:ident in $chunk:ident: $type:ty = $code:expr;)+) => {$(
        $(#[$doc])*
        $visibility struct $name;

        #[allow(dead_code, reason = "most callers use one of the two ways")]
        impl $name {
            #[cfg(not(target_arch = "wasm32"))]
            pub fn get() -> $crate::error::Result<$type> {
                Ok($code)
            }

            #[cfg(target_arch = "wasm32")]
            pub fn get() -> $crate::error::Result<$type> {
                Self::place().get().copied().ok_or_else($crate::on_demand::missing)
            }

            pub async fn load() -> $crate::error::Result<$type> {
                $crate::on_demand::Chunk::$chunk.load().await?;
                Self::get()
            }

            #[cfg(target_arch = "wasm32")]
            pub fn provide() {
                // An optimiser that saw the only value would call it directly, and so undo the cut.
                _ = Self::place().set(std::hint::black_box::<$type>($code));
            }

            #[cfg(target_arch = "wasm32")]
            fn place() -> &'static std::sync::OnceLock<$type> {
                static PLACE: std::sync::OnceLock<$type> = std::sync::OnceLock::new();
                &PLACE
            }
        }
    )+};
}

#[cfg(not(target_arch = "wasm32"))]
impl Chunk {
    pub async fn load(self) -> Result<()> {
        Ok(())
    }

    pub fn is_loaded(self) -> bool {
        true
    }
}

#[cfg(target_arch = "wasm32")]
pub use web::{Fetch, fetch_with, missing};

#[cfg(target_arch = "wasm32")]
mod web {
    use std::cell::{Cell, RefCell};

    use futures::future::LocalBoxFuture;

    use super::{Chunk, Result};
    use crate::error::Error;

    /// Fetches a chunk, has it provide its functions, and says whether that went well.
    pub type Fetch = fn(Chunk) -> LocalBoxFuture<'static, bool>;

    thread_local! {
        /// `None` in a binary that is in one piece.
        static FETCH: Cell<Option<Fetch>> = const { Cell::new(None) };
        static LOADED: RefCell<Vec<Chunk>> = const { RefCell::new(Vec::new()) };
    }

    pub fn fetch_with(fetch: Fetch) {
        FETCH.set(Some(fetch));
    }

    pub fn missing() -> Error {
        Error::worker(t!(platform_cannot_load_chunk))
    }

    impl Chunk {
        /// After a failure, the next call tries again.
        pub async fn load(self) -> Result<()> {
            if !self.is_loaded()
                && let Some(fetch) = FETCH.get()
            {
                if !fetch(self).await {
                    return Err(missing());
                }
                LOADED.with_borrow_mut(|loaded| loaded.push(self));
            }
            Ok(())
        }

        pub fn is_loaded(self) -> bool {
            LOADED.with_borrow(|loaded| loaded.contains(&self))
        }
    }
}
