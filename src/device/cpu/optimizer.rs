//! The optimizer's state, its pass over the network's tensors, and lookahead.

use loaderlab_cpu::buffer::{Buffer, VECTORS_PER_TASK};
use loaderlab_cpu::threads::each;
use loaderlab_cpu::update::Update;

use super::graph::Tensors;
use crate::config::Optimizer;
use crate::device::{GroupRates, Rates, Spec, State};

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
            let update = Update { lr: lr_scale * rates.lr, momentum: rates.momentum, weight_decay };
            let parts =
                weights.tasks_mut().zip(gradients.vectors().chunks(VECTORS_PER_TASK)).zip(first.tasks_mut());
            parts.map(move |((w, g), m)| (w, g, m, update))
        });
        match spec.optimizer {
            Optimizer::Sgd => each(tasks, |(w, g, m, update)| update.sgd(w, g, m, spec.nesterov)),
            Optimizer::Adam => {
                let tasks = tasks.zip(self.second.iter_mut().flat_map(Buffer::tasks_mut));
                each(tasks, |((w, g, m, update), v)| update.adam(w, g, [m, v], count));
            }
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
