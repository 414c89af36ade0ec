//! How much a data set may ask for. Each limit is checked before the memory is spent.

/// Above the 200 megapixels of the largest phone cameras.
pub const IMAGE_PIXELS: u64 = 256_000_000;
/// The most that JPEG can state.
pub const IMAGE_SIDE: usize = 65_535;
