//! What a reader must know to trust a run's figures: simulated costs, a software adapter and so on.

use serde::{Deserialize, Serialize};

use super::setup::Machine;
use crate::config::Config;
use crate::device::{Clock, DeviceInfo, DeviceKind};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoticeKind {
    Simulated,
    TooManyWorkers,
    NoGpu,
    SoftwareAdapter,
    EstimatedTiming,
    DryRun,
    Away,
}

pub fn notices(config: &Config, device: &DeviceInfo, machine: Machine, no_gpu: Option<&str>) -> Vec<Notice> {
    let mut notices = Vec::new();
    let mut notice = |kind, text| notices.push(Notice { kind, text });
    let simulated = config.simulated();
    if !simulated.is_empty() {
        notice(NoticeKind::Simulated, t!(notice_simulated, costs = simulated.join(", ")));
    }
    let (workers, cores) = (config.workers() * config.trainers, machine.cores);
    if workers > cores {
        notice(NoticeKind::TooManyWorkers, t!(notice_too_many_workers, workers, cores));
    }
    if config.dry_run {
        notice(NoticeKind::DryRun, t!(notice_dry_run));
    } else if let Some(cause) = no_gpu {
        notice(NoticeKind::NoGpu, t!(notice_no_gpu, cause));
    } else if device.kind == DeviceKind::Gpu {
        if device.software {
            notice(NoticeKind::SoftwareAdapter, t!(notice_software_adapter));
        }
        if device.timing == Clock::Host {
            notice(NoticeKind::EstimatedTiming, t!(notice_estimated_timing));
        }
    }
    notices
}
