//! The verdict in one plain sentence.

use crate::analysis::{DeviceKind, Verdict};
use crate::evidence::Evidence;
use crate::messages::Sentence;
use crate::sampled::Sampled;
use crate::text::{duration, fixed, percent};

pub fn headline(evidence: &Evidence) -> Sentence {
    let Evidence { facts, figures, .. } = evidence;
    let device = facts.device.kind.name();
    let [busy, starved, idle] = [figures.utilization, figures.starved_share, figures.idle_share].map(percent);
    let lacks_the_gpu = evidence.lacks_the_gpu();
    match figures.verdict {
        _ if lacks_the_gpu && !facts.knows_loader_wait => {
            sentence!(headline_no_gpu_no_loader, time = duration(figures.step_ms))
        }
        Verdict::Unknown if !facts.knows_loader_wait => {
            sentence!(headline_idle_of_unknown_cause, device, idle)
        }
        Verdict::Unknown if evidence.has_failed => sentence!(headline_failed),
        Verdict::Unknown => sentence!(headline_too_short),
        Verdict::OverheadBound if let Some(sampled) = &evidence.job.sampled => {
            outside_the_steps(evidence, sampled)
        }
        Verdict::GpuBound if lacks_the_gpu => sentence!(headline_no_gpu_fed, share = starved),
        _ if lacks_the_gpu => sentence!(headline_no_gpu_starved, share = starved),
        Verdict::GpuBound if !facts.knows_loader_wait => sentence!(headline_busy, device, busy),
        _ if !facts.device.trains => sentence!(headline_dry_run, speed = fixed(figures.images_per_s, 0)),
        Verdict::LoaderBound if facts.device.kind == DeviceKind::Cpu => {
            sentence!(headline_loop_waits, starved)
        }
        Verdict::LoaderBound => sentence!(headline_loader_bound, device, starved),
        Verdict::OverheadBound
            if figures.pause_share > figures.host_work_share.max(figures.launch_share()) =>
        {
            sentence!(headline_pauses, device, share = percent(figures.pause_share))
        }
        Verdict::OverheadBound if figures.host_work_share > figures.launch_share() => {
            sentence!(headline_host_work, device, share = percent(figures.host_work_share))
        }
        Verdict::OverheadBound => sentence!(headline_overhead_bound, device, idle),
        Verdict::Mixed => sentence!(headline_mixed, device, starved),
        Verdict::GpuBound => sentence!(headline_device_bound, device, busy),
    }
}

fn outside_the_steps(evidence: &Evidence, sampled: &Sampled) -> Sentence {
    let (lost, idle) = (sampled.lost, evidence.figures.idle_share);
    if lost.validation >= lost.checkpoint.max(idle - lost.validation - lost.checkpoint) {
        sentence!(headline_validation, share = percent(lost.validation))
    } else if lost.checkpoint >= idle - lost.validation - lost.checkpoint {
        sentence!(headline_checkpoints, share = percent(lost.checkpoint))
    } else if evidence.lacks_the_gpu() {
        sentence!(headline_host_code, share = percent(lost.host))
    } else {
        sentence!(headline_overhead_bound, device = "GPU", idle = percent(idle))
    }
}
