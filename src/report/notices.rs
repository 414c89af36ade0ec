//! What a reader must know to trust a run's figures: simulated costs, a software adapter and so on.

use serde::{Deserialize, Serialize};

use super::setup::{DataInfo, Machine, Quirk};
use crate::config::{Cache, Config, Encoding};
use crate::data::Format;
use crate::device::{Clock, DeviceInfo, DeviceKind};
use crate::messages::{Language, Sentence, in_english};
use crate::platform;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub kind: NoticeKind,
    #[serde(flatten)]
    pub sentence: Sentence,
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
    let mut notice = |kind, sentence| notices.push(Notice { kind, sentence });
    let simulated = config.simulated();
    if !simulated.is_empty() {
        notice(NoticeKind::Simulated, sentence!(notice_simulated, costs = simulated.join(", ")));
    }
    let (workers, cores) = (config.workers() * config.trainers, machine.cores);
    if workers > cores {
        notice(NoticeKind::TooManyWorkers, sentence!(notice_too_many_workers, workers, cores));
    }
    if platform::clocks_are_coarsened() {
        notice(NoticeKind::CoarseClocks, sentence!(notice_coarse_clocks));
    }
    if machine.quirk == Some(Quirk::RoundsCores) {
        notice(NoticeKind::Browser, sentence!(notice_rounded_cores, cores));
    }
    if config.dry_run {
        notice(
            NoticeKind::DryRun,
            if config.simulates_gpu() { sentence!(notice_simulated_gpu) } else { sentence!(notice_dry_run) },
        );
    } else if let Some(cause) = no_gpu {
        notice(NoticeKind::NoGpu, without_gpu(cause));
    } else if device.kind == DeviceKind::Gpu {
        if device.software {
            notice(NoticeKind::SoftwareAdapter, sentence!(notice_software_adapter));
        } else if machine.quirk == Some(Quirk::ChoosesTheGpu)
            && !device.name.to_ascii_lowercase().contains("nvidia")
        {
            notice(NoticeKind::Browser, sentence!(notice_browsers_gpu, adapter = device.name));
        }
        if device.timing == Clock::Host {
            notice(NoticeKind::EstimatedTiming, sentence!(notice_estimated_timing));
        }
    }
    notices
}

/// The cause comes from a worker, in the reader's language alone.
fn without_gpu(cause: &str) -> Sentence {
    let Some(language) = Language::current() else { return sentence!(notice_no_gpu, cause) };
    let english = in_english(|| t!(notice_no_gpu, cause = "")).trim_end().into();
    Sentence::translated(english, &language.tag, t!(notice_no_gpu, cause))
}

/// What a run on the user's own pictures does not tell of a PyTorch job on them.
pub fn data_notices(config: &Config, data: &DataInfo) -> Vec<Notice> {
    let mut notices = Vec::new();
    let mut notice = |kind, sentence| notices.push(Notice { kind, sentence });
    if let Some(limit) = config.train_limit
        && limit < data.train_for_all_classes
        && !config.balanced
    {
        notice(NoticeKind::ClassesLeftOut, sentence!(notice_classes_left_out, limit));
    }
    let are_pictures = matches!(
        data.format,
        Some(Format::Images | Format::Parquet | Format::IrregularImages | Format::IrregularParquet)
    );
    if are_pictures && config.data.is_some() {
        notice(NoticeKind::OwnPipeline, sentence!(notice_own_pipeline));
    }
    if data.in_files && config.cache == Cache::None && config.encoding == Encoding::Stored {
        notice(NoticeKind::PageCache, sentence!(notice_page_cache));
    }
    notices
}
