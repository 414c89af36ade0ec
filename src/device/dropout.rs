//! Which values dropout keeps. The mask is a hash in 32-bit arithmetic, not a stream of random numbers,
//! so a shader can compute the same one and the backward pass needs no stored copy.

/// The part of the hash that all of a step's masks share.
pub fn step_key(seed: u64, step: u64) -> u32 {
    let words = [seed as u32, (seed >> 32) as u32, step as u32, (step >> 32) as u32];
    words.into_iter().fold(0, |key, word| mix(mix(key ^ 0x9e37_79b9).wrapping_add(word)))
}

/// A value is dropped when its hash is below this.
pub fn threshold(probability: f32) -> u32 {
    (f64::from(probability) * 2_f64.powi(32)) as u32
}

/// `index` is the value's place in the batch, `[sample][row][column][channel]`.
#[inline(always)]
pub fn keeps(step_key: u32, layer: u32, index: u32, threshold: u32) -> bool {
    mix(mix(index) ^ mix(step_key.wrapping_add(layer))) >= threshold
}

/// MurmurHash3's finaliser: each bit of the input flips half the bits of the output.
#[inline(always)]
fn mix(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}
