//! What all parts of loaderlab share: errors, messages, kinds of file, and the seam between native and web.

// First, so that its macros are known in all the others.
#[macro_use]
pub mod messages;

pub mod error;
mod fingerprint;
pub mod kind;
pub mod on_demand;
pub mod platform;
pub mod shape;
pub mod text;
pub mod versioned;

pub use fingerprint::fingerprint;
