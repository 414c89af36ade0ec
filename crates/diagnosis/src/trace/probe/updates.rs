//! Steps from one update of the weights to the next, for a loop whose steps are not a `DataLoader`'s batches.

use super::events::Happening;
use super::stacks::Sampling;
use crate::analysis::{DeviceFacts, DeviceKind, Facts, Interval, Step};

pub fn facts(cores: f64, has_gpu_times: bool) -> Facts {
    let kind = if has_gpu_times { DeviceKind::Gpu } else { DeviceKind::Cpu };
    Facts {
        device: DeviceFacts { kind, trains: true, threads: 0, submits_per_step: 1 },
        trainers: 1,
        cores: Some(cores as usize),
        loader: None,
        is_warm: true,
        knows_loader_wait: true,
    }
}

/// Those within the sampled window. `ends` are the events that end a step.
pub fn steps(ends: &[&Happening], sampling: &Sampling, samples: usize, gpu_ms: Option<f64>) -> Vec<Step> {
    let window = sampling.window();
    let mut steps = Vec::new();
    // How far the GPU is behind the host.
    let mut lag_ms: f64 = 0.0;
    for pair in ends.windows(2) {
        let time = Interval { start: pair[0].time().end, end: pair[1].time().end };
        if !(window.contains(time.start) && window.contains(time.end)) {
            continue;
        }
        let parts = sampling.parts_during(time);
        let wall_ms = parts.input + parts.model + parts.host;
        let (lane_ms, busy_ms, starved_ms);
        if let (Some(clock), Some(lost)) = (sampling.clock, sampling.lost_during(time)) {
            lane_ms = (wall_ms + clock.lag_ms(time.end) - clock.lag_ms(time.start)).max(0.0);
            busy_ms = gpu_ms.unwrap_or(lane_ms - lost.input - lost.host).clamp(0.0, lane_ms);
            starved_ms = lost.input.min(lane_ms - busy_ms);
        } else {
            lane_ms = wall_ms;
            busy_ms = gpu_ms.map_or(parts.model, |ms| ms.min(wall_ms));
            let hidden_ms = lag_ms.min(wall_ms - busy_ms).min(parts.input);
            starved_ms = (parts.input - hidden_ms).min(wall_ms - busy_ms);
            lag_ms = (busy_ms - parts.model).max(0.0);
        }
        let cpu_ms = pair[0].to.zip(pair[1].to).map(|(from, to)| from.until(to).process_ms);
        let mut step = Step {
            step: steps.len() as u64,
            batch: steps.len(),
            samples,
            loader_wait_ms: parts.input,
            gpu_wait_ms: parts.model,
            other_ms: parts.host,
            gpu_busy_ms: busy_ms,
            gpu_starved_ms: starved_ms,
            gpu_idle_ms: (lane_ms - busy_ms - starved_ms).max(0.0),
            start_ms: time.end - wall_ms,
            gpu_begin_ms: time.end - busy_ms,
            gpu_span_ms: busy_ms,
            estimated: true,
            process_cpu_ms: cpu_ms.map(|ms| ms * crate::ratio(wall_ms, time.ms())),
            ..Step::default()
        };
        step.tidy(window.start);
        steps.push(step);
    }
    steps
}
