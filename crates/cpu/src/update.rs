//! The update rules of `torch.optim.SGD` and `torch.optim.Adam`, which both add weight decay to the gradient.

use wide::f32x4;

use super::threads::widest_simd;

const BETA_2: f64 = 0.999;
const EPSILON: f32x4 = f32x4::splat(1e-8);

// A dead unit's moments decay into subnormal numbers, which many processors handle a hundred times
// slower. They are cut to zero well before, and far below anything that could move a weight.
const NEGLIGIBLE_GRADIENT: f32x4 = f32x4::splat(1e-16);
const NEGLIGIBLE_SQUARE: f32x4 = f32x4::splat(1e-35);

/// One tensor's settings for one step.
#[derive(Clone, Copy)]
pub struct Update {
    pub lr: f32,
    /// SGD's momentum, or Adam's β₁.
    pub momentum: f32,
    pub weight_decay: f32,
}

impl Update {
    pub fn sgd(self, weights: &mut [f32x4], gradients: &[f32x4], velocities: &mut [f32x4], nesterov: bool) {
        let [lr, momentum, decay] = [self.lr, self.momentum, self.weight_decay].map(f32x4::splat);
        for ((weight, &gradient), velocity) in weights.iter_mut().zip(gradients).zip(velocities) {
            let gradient = gradient + *weight * decay;
            *velocity = flush(*velocity * momentum + gradient, NEGLIGIBLE_GRADIENT);
            *weight -= if nesterov { gradient + *velocity * momentum } else { *velocity } * lr;
        }
    }

    /// `count` is this update's number, from 1.
    pub fn adam(self, weights: &mut [f32x4], gradients: &[f32x4], moments: [&mut [f32x4]; 2], count: u64) {
        widest_simd(
            #[inline(always)]
            || adam(self, weights, gradients, moments, count),
        );
    }
}

#[inline(always)]
fn adam(
    update: Update,
    weights: &mut [f32x4],
    gradients: &[f32x4],
    [means, squares]: [&mut [f32x4]; 2],
    count: u64,
) {
    let splat = |value: f64| f32x4::splat(value as f32);
    let (beta_1, decay) = (f64::from(update.momentum), f32x4::splat(update.weight_decay));
    let [mean_gain, beta_2, square_gain] = [1.0 - beta_1, BETA_2, 1.0 - BETA_2].map(splat);
    // The moments start at zero, so early on they are too small by these factors.
    let unbias = |beta: f64| (1.0 - beta.powf(count as f64)).recip();
    let [step_size, root_scale] = [f64::from(update.lr) * unbias(beta_1), unbias(BETA_2).sqrt()].map(splat);
    for (((weight, &gradient), mean), square) in weights.iter_mut().zip(gradients).zip(means).zip(squares) {
        let gradient = flush(gradient + *weight * decay, NEGLIGIBLE_GRADIENT);
        *mean = flush(*mean + (gradient - *mean) * mean_gain, NEGLIGIBLE_GRADIENT);
        *square = flush(*square * beta_2 + gradient * gradient * square_gain, NEGLIGIBLE_SQUARE);
        *weight -= *mean * step_size / (square.sqrt() * root_scale + EPSILON);
    }
}

#[inline(always)]
fn flush(values: f32x4, negligible: f32x4) -> f32x4 {
    values & !values.abs().simd_lt(negligible)
}
