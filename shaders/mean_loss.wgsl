// One workgroup closes the backward pass. It averages the losses, decides whether the optimizer runs,
// and moves the loss scale as `torch.amp.GradScaler` does, so the host never has to wait and decide.
//
//   losses [sample of the whole batch]

#include shared/reduce

@group(0) @binding(4) var<storage, read> losses: array<f32>;
@group(0) @binding(5) var<storage, read_write> status: Status;

// 1 - βᵗ from t · log β. Near zero the subtraction would cancel most digits, so a series takes over.
fn bias_correction(x: f32) -> f32 {
    let series = -x * (1.0 + x / 2.0 * (1.0 + x / 3.0 * (1.0 + x / 4.0 * (1.0 + x / 5.0))));
    return select(1.0 - exp(max(x, -80.0)), series, x > -0.1);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(local_invocation_index) thread: u32) {
    var share = 0.0;
    for (var sample = thread; sample < batch.total_samples; sample += THREADS) {
        share += losses[sample];
    }
    let sum = workgroup_sum(vec4f(share), thread).x;
    if thread > 0u {
        return;
    }
    status.loss = sum / f32(batch.total_samples);
    status.step_number = batch.step_number;

    status.skipped = status.overflowed;
    status.overflowed = 0u;
    status.updates += 1u - status.skipped;
    status.unscale = 1.0 / status.loss_scale;
    status.first_correction = bias_correction(f32(status.updates) * batch.log_momentum);
    status.second_correction = bias_correction(f32(status.updates) * LOG_BETA2);

#if F16
    status.steps_at_scale += 1u;
    if status.skipped != 0u {
        status.loss_scale *= 0.5;
        status.steps_at_scale = 0u;
    } else if status.steps_at_scale >= GROWTH_INTERVAL {
        status.loss_scale *= select(1.0, 2.0, status.loss_scale < 1e38);
        status.steps_at_scale = 0u;
    }
#end
}
