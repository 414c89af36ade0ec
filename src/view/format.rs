//! Numbers as people read them: about three digits, with their units.

pub use crate::text::{UNKNOWN, bytes, count, fixed, number, percent, shortened};

pub fn ms(ms: f64) -> String {
    format!("{} ms", number(ms))
}

pub fn flops(flops: f64) -> String {
    crate::text::scaled(flops, "FLOP")
}
