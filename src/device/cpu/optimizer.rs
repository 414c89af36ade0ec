//! `torch.optim.Adam` and `torch.optim.SGD`, which both add weight decay to the gradient, and lookahead.

use wide::f32x4;

use super::buffer::{Buffer, VECTORS_PER_TASK};
use super::graph::Tensors;
use super::threads::{each, widest_simd};
use crate::config::Optimizer;
use crate::device::{GroupRates, Rates, Spec, State};

const BETA_2: f64 = 0.999;
const EPSILON: f32x4 = f32x4::splat(1e-8);

// A dead unit's moments decay into subnormal numbers, which many processors handle a hundred times
// slower. They are cut to zero well before, and far below anything that could move a weight.
const NEGLIGIBLE_GRADIENT: f32x4 = f32x4::splat(1e-16);
const NEGLIGIBLE_SQUARE: f32x4 = f32x4::splat(1e-35);

/// In step with the network's tensors; empty where the optimizer has no state.
pub struct Moments {
    first: Vec<Buffer>,
    second: Vec<Buffer>,
    /// None at all without lookahead.
    slow_weights: Vec<Buffer>,
}

impl Moments {
    pub fn new(spec: &Spec, state: &State) -> Self {
        let restore = |saved: &[Vec<f32>], used: bool| {
            let tensors = spec.network.tensors.iter().enumerate();
            tensors
                .map(|(index, tensor)| match saved.get(index) {
                    _ if !used || !tensor.trainable => Buffer::default(),
                    Some(values) if !values.is_empty() => Buffer::copy_of(values),
                    _ => Buffer::zeros(tensor.len()),
                })
                .collect()
        };
        let adam = spec.optimizer == Optimizer::Adam;
        let slow_weights = state.slow_weights().iter().filter(|_| spec.lookahead);
        Self {
            first: restore(&state.first_moments, true),
            second: restore(&state.second_moments, adam),
            slow_weights: slow_weights.map(|values| Buffer::copy_of(values)).collect(),
        }
    }

    pub fn to_vecs(&self) -> [Vec<Vec<f32>>; 3] {
        [&self.first, &self.second, &self.slow_weights]
            .map(|moments| moments.iter().map(|moment| moment.to_vec()).collect())
    }

    /// `count` is this update's number, from 1.
    pub fn update(&mut self, tensors: &mut Tensors, spec: &Spec, rates: Rates, count: u64) {
        let weights = tensors.values.iter_mut().zip(&tensors.gradients).zip(&mut self.first);
        // Running statistics have no gradient, and so yield no task.
        let tasks = weights.enumerate().flat_map(|(tensor, ((weights, gradients), first))| {
            let GroupRates { lr_scale, weight_decay } = spec.group_rates(tensor);
            let group = (Rates { lr: lr_scale * rates.lr, ..rates }, weight_decay);
            let parts =
                tasks_mut(weights).zip(gradients.vectors().chunks(VECTORS_PER_TASK)).zip(tasks_mut(first));
            parts.map(move |((w, g), m)| (w, g, m, group))
        });
        match spec.optimizer {
            Optimizer::Sgd => {
                each(tasks, |(w, g, m, (rates, decay))| sgd(w, g, m, rates, decay, spec.nesterov))
            }
            Optimizer::Adam => each(
                tasks.zip(self.second.iter_mut().flat_map(tasks_mut)),
                |((w, g, m, (rates, decay)), v)| {
                    widest_simd(
                        #[inline(always)]
                        || adam(w, g, [m, v], rates, decay, count),
                    );
                },
            ),
        }
        if rates.lookahead > 0.0 {
            each(tensors.values.iter_mut().zip(&mut self.slow_weights), |(weights, slow_weights)| {
                for (weight, slow) in weights.iter_mut().zip(slow_weights.iter_mut()) {
                    *slow += rates.lookahead * (*weight - *slow);
                    *weight = *slow;
                }
            });
        }
    }
}

fn tasks_mut(buffer: &mut Buffer) -> std::slice::ChunksMut<'_, f32x4> {
    buffer.vectors_mut().chunks_mut(VECTORS_PER_TASK)
}

// Both rules splat their scalars before the loop, which a build optimised for size would not do for them.

fn sgd(
    weights: &mut [f32x4],
    gradients: &[f32x4],
    velocities: &mut [f32x4],
    rates: Rates,
    decay: f32,
    nesterov: bool,
) {
    let [lr, momentum, decay] = [rates.lr, rates.momentum, decay].map(f32x4::splat);
    for ((weight, &gradient), velocity) in weights.iter_mut().zip(gradients).zip(velocities) {
        let gradient = gradient + *weight * decay;
        *velocity = flush(*velocity * momentum + gradient, NEGLIGIBLE_GRADIENT);
        *weight -= if nesterov { gradient + *velocity * momentum } else { *velocity } * lr;
    }
}

#[inline(always)]
fn adam(
    weights: &mut [f32x4],
    gradients: &[f32x4],
    [means, squares]: [&mut [f32x4]; 2],
    rates: Rates,
    decay: f32,
    count: u64,
) {
    let splat = |value: f64| f32x4::splat(value as f32);
    let (beta_1, decay) = (f64::from(rates.momentum), f32x4::splat(decay));
    let [mean_gain, beta_2, square_gain] = [1.0 - beta_1, BETA_2, 1.0 - BETA_2].map(splat);
    // The moments start at zero, so early on they are too small by these factors.
    let unbias = |beta: f64| (1.0 - beta.powf(count as f64)).recip();
    let [step_size, root_scale] = [f64::from(rates.lr) * unbias(beta_1), unbias(BETA_2).sqrt()].map(splat);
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
