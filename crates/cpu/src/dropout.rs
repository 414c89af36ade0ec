//! Which values survive dropout. The mask is a hash in 32-bit arithmetic, not a stream of random numbers,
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

/// `index` is the value's position in the batch, `[sample][row][column][channel]`.
#[inline(always)]
pub fn survives(step_key: u32, layer: u32, index: u32, threshold: u32) -> bool {
    mix(mix(index) ^ mix(step_key.wrapping_add(layer))) >= threshold
}

/// MurmurHash3's finaliser: each bit of the input flips half the bits of the output.
#[inline(always)]
pub fn mix(mut x: u32) -> u32 {
    x = (x ^ (x >> 16)).wrapping_mul(0x85eb_ca6b);
    x = (x ^ (x >> 13)).wrapping_mul(0xc2b2_ae35);
    x ^ (x >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    const DRAWS: u32 = 100_000;

    /// Asserts that `event` happens at `rate`, within four standard deviations.
    fn assert_rate(rate: f64, event: impl Fn(u32) -> bool) {
        let seen = (0..DRAWS).filter(|&index| event(index)).count() as f64 / f64::from(DRAWS);
        let deviation = (rate * (1.0 - rate) / f64::from(DRAWS)).sqrt();
        assert!((seen - rate).abs() <= 4.0 * deviation, "{seen} is not {rate}");
    }

    #[test]
    fn values_are_dropped_at_the_rate_asked_for() {
        for probability in [0.0, 0.01, 0.25, 0.5, 0.9] {
            assert_rate(probability.into(), |index| {
                !survives(step_key(0, 0), 0, index, threshold(probability))
            });
        }
    }

    #[test]
    fn one_value_is_dropped_at_that_rate_over_the_steps() {
        assert_rate(0.25, |step| !survives(step_key(3, step.into()), 0, 0, threshold(0.25)));
    }

    #[test]
    fn masks_are_independent_across_seeds_steps_layers_and_neighbours() {
        let survived =
            |seed, step, layer, index| survives(step_key(seed, step), layer, index, threshold(0.5));
        for (seed, step, layer, shift) in
            [(1, 0, 0, 0), (1 << 32, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
        {
            assert_rate(0.5, |index| survived(0, 0, 0, index) == survived(seed, step, layer, index + shift));
        }
        assert_rate(0.5, |index| survived(1, 0, 0, index) == survived(0, 1, 0, index));
    }
}
