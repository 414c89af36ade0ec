//! What a reader must know to trust a run's figures: simulated costs, a software adapter and so on.

use serde::{Deserialize, Serialize};

use super::setup::{DataInfo, Machine, Quirk};
use crate::config::{Cache, Config, Encoding};
use crate::data::Format;
use crate::device::{Clock, DeviceInfo, DeviceKind};
use crate::platform;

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
    CoarseClocks,
    Browser,
    OwnPipeline,
    PageCache,
    ClassesLeftOut,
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
    if platform::clocks_are_coarsened() {
        notice(NoticeKind::CoarseClocks, t!(notice_coarse_clocks));
    }
    if machine.quirk == Some(Quirk::RoundsCores) {
        notice(NoticeKind::Browser, t!(notice_rounded_cores, cores));
    }
    if config.dry_run {
        notice(
            NoticeKind::DryRun,
            if config.simulates_gpu() { t!(notice_simulated_gpu) } else { t!(notice_dry_run) },
        );
    } else if let Some(cause) = no_gpu {
        notice(NoticeKind::NoGpu, t!(notice_no_gpu, cause).trim_end().into());
    } else if device.kind == DeviceKind::Gpu {
        if device.software {
            notice(NoticeKind::SoftwareAdapter, t!(notice_software_adapter));
        } else if machine.quirk == Some(Quirk::ChoosesTheGpu)
            && !device.name.to_ascii_lowercase().contains("nvidia")
        {
            notice(NoticeKind::Browser, t!(notice_browsers_gpu, adapter = device.name));
        }
        if device.timing == Clock::Host {
            notice(NoticeKind::EstimatedTiming, t!(notice_estimated_timing));
        }
    }
    notices
}

/// What a run on the user's own pictures does not tell of a PyTorch job on them.
pub fn data_notices(config: &Config, data: &DataInfo) -> impl Iterator<Item = Notice> {
    let are_pictures = matches!(
        data.format,
        Some(Format::Images | Format::Parquet | Format::IrregularImages | Format::IrregularParquet)
    ) && config.data.is_some();
    let reads_files = data.in_files && config.cache == Cache::None && config.encoding == Encoding::Stored;
    let own = are_pictures.then(|| Notice { kind: NoticeKind::OwnPipeline, text: t!(notice_own_pipeline) });
    let limit = config.train_limit.filter(|&limit| limit < data.train_for_all_classes && !config.balanced);
    let left_out = limit
        .map(|limit| Notice { kind: NoticeKind::ClassesLeftOut, text: t!(notice_classes_left_out, limit) });
    left_out
        .into_iter()
        .chain(own)
        .chain(reads_files.then(|| Notice { kind: NoticeKind::PageCache, text: t!(notice_page_cache) }))
}
