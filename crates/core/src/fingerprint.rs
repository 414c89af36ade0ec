//! A short mark that tells values apart. CRC-32 would add 16 KB of tables to the page's first download.

use std::hash::{DefaultHasher, Hash, Hasher};

/// It is the same only within one build, so no stored value may be checked against it.
pub fn fingerprint(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}
