//! The end of a step: the mean loss, the check for overflow, and the update of every bucket of weights.

use super::buffer::View;
use super::dispatch::Dispatch;
use super::parameters::Bucket;
use super::planner::Planner;
use crate::config::Optimizer;
use crate::device::gpu::kernel::Kernel;
use crate::device::gpu::shaders::{F32, Flag, Shader, U32};

/// PyTorch's defaults for Adam and `GradScaler`.
const ADAM_BETA2: f64 = 0.999;
const ADAM_EPSILON: f32 = 1e-8;
const LOSS_SCALE_GROWTH_INTERVAL: u64 = 2000;

impl Planner<'_> {
    pub fn optimize(&mut self, status: View, losses: View) {
        let buckets = self.parameters.buckets.clone();
        let trained = || buckets.iter().filter_map(|bucket| Some((bucket, bucket.view(bucket.gradients?))));
        if self.is_f16() {
            for (bucket, gradients) in trained() {
                let check = each_quad(bucket, "find overflow", Kernel::new(Shader::FindOverflow));
                self.push(0, check.bind("gradients", gradients).bind("status", status));
            }
        }

        let kernel = self
            .reducing(Kernel::new(Shader::MeanLoss), self.spec.batch_size as u64)
            .f32(F32::LOG_BETA2, ADAM_BETA2.ln() as f32)
            .u32s([(U32::GROWTH_INTERVAL, LOSS_SCALE_GROWTH_INTERVAL)]);
        self.push(0, Dispatch::new("loss", "mean", kernel, 1).bind("losses", losses).bind("status", status));

        for (bucket, gradients) in trained() {
            self.push(0, self.update(bucket).bind("gradients", gradients).bind("status", status));
        }
        for bucket in &buckets {
            let Some(slow_weights) = bucket.slow_weights else { continue };
            let blend = each_quad(bucket, "lookahead", Kernel::new(Shader::Lookahead))
                .bind("weights", bucket.view(bucket.weights))
                .bind("slow_weights", bucket.view(slow_weights));
            // Most steps leave it out, so it needs no traffic.
            self.push(0, Dispatch { bytes: 0.0, ..blend });
        }
    }

    fn update(&self, bucket: &Bucket) -> Dispatch {
        let (stage, kernel) = match self.spec.optimizer {
            Optimizer::Sgd => ("SGD", Kernel::new(Shader::Sgd).flag(Flag::NESTEROV, self.spec.nesterov)),
            Optimizer::Adam => {
                let kernel = Kernel::new(Shader::Adam).f32(F32::ONE_MINUS_BETA2, (1.0 - ADAM_BETA2) as f32);
                ("Adam", kernel.f32(F32::EPSILON, ADAM_EPSILON))
            }
        };
        let [weight, bias] = bucket.rates;
        let kernel = kernel
            .f32(F32::LR_SCALE, weight.lr_scale)
            .f32(F32::WEIGHT_DECAY, weight.weight_decay)
            .f32(F32::BIAS_LR_SCALE, bias.lr_scale)
            .f32(F32::BIAS_WEIGHT_DECAY, bias.weight_decay)
            .u32s([(U32::FIRST_BIAS, bucket.first_bias)]);
        let update = each_quad(bucket, stage, kernel)
            .bind("weights", bucket.view(bucket.weights))
            .bind_some("first_moments", bucket.first_moments.map(|buffer| bucket.view(buffer)))
            .bind_some("second_moments", bucket.second_moments.map(|buffer| bucket.view(buffer)));
        // Those are both read and written.
        Dispatch { bytes: 2.0 * update.bytes, ..update }
    }
}

fn each_quad(bucket: &Bucket, stage: &'static str, kernel: Kernel) -> Dispatch {
    Dispatch::new(&bucket.layer, stage, kernel, bucket.bytes / 16)
}
