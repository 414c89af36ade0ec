//! Numbers as people read them: about three digits, with their units.

pub use crate::text::{count, fixed, percent, shortened};

/// Stands in for a figure that is not known yet.
pub const UNKNOWN: &str = "–";

/// Three significant digits, but never more than two decimals, and every whole digit.
pub fn number(value: f64) -> String {
    match value {
        _ if !value.is_finite() => UNKNOWN.into(),
        1e12.. => format!("{value:.2e}"),
        99.95.. => count(value.round() as u64),
        9.995.. => format!("{value:.1}"),
        _ => fixed(value, 2),
    }
}

pub fn ms(ms: f64) -> String {
    format!("{} ms", number(ms))
}

pub fn bytes(bytes: u64) -> String {
    scaled(bytes as f64, "B")
}

pub fn flops(flops: f64) -> String {
    scaled(flops, "FLOP")
}

fn scaled(value: f64, unit: &str) -> String {
    let prefixes = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")];
    match prefixes.iter().find(|(size, _)| value >= *size) {
        Some((size, prefix)) => format!("{} {prefix}{unit}", number(value / size)),
        None => format!("{value:.0} {unit}"),
    }
}
