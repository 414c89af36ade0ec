//! The end of the line: a message for each verdict and finding. Nothing is decided here.

use super::diagnose::Diagnosis;
use super::facts::DeviceKind;
use super::figures::Verdict;
use super::findings::{Change, Finding, Reason};
use super::span::Stage;
use super::step::Away;
use crate::text::{duration, fixed, percent};

impl Diagnosis {
    pub fn headline(&self) -> String {
        let (figures, device) = (&self.figures, self.facts.device.kind.name());
        let starved = percent(figures.starved_share);
        match figures.verdict {
            _ if !self.facts.device.trains => t!(headline_dry_run, speed = fixed(figures.images_per_s, 0)),
            Verdict::LoaderBound => t!(headline_loader_bound, device, starved),
            Verdict::OverheadBound => t!(headline_overhead_bound, device, idle = percent(figures.idle_share)),
            Verdict::Mixed => t!(headline_mixed, device, starved),
            Verdict::GpuBound => t!(headline_device_bound, device, busy = percent(figures.utilization)),
        }
    }

    pub fn advice(&self) -> Vec<String> {
        self.findings.iter().map(|&finding| self.message(finding)).collect()
    }

    fn message(&self, finding: Finding) -> String {
        let device = self.facts.device;
        match finding {
            Finding::SlowLoading { load_ms, stage, share } => {
                let simulated_start = self.facts.loader.is_some_and(|loader| loader.simulated_start_ms > 0.0);
                let stage = match stage {
                    Stage::Starting if simulated_start => t!(stage_starting_workers_simulated),
                    Stage::Starting => t!(stage_starting_workers),
                    stage => stage.label(),
                };
                let (load, share) = (duration(load_ms), percent(share));
                match device.trains {
                    true => {
                        t!(finding_slow_loading, load, train = duration(self.figures.busy_ms), stage, share)
                    }
                    false => t!(finding_slow_loading_alone, load, stage, share),
                }
            }
            Finding::Remedy { change, gain } => {
                let ((_, value), speed) = (change.setting(), fixed(gain * self.figures.images_per_s, 0));
                let gain = fixed(gain, 1);
                match change {
                    Change::MoreWorkers(_) => t!(remedy_more_workers, value, speed, gain),
                    Change::FewerWorkers(_) => t!(remedy_fewer_workers, value, speed, gain),
                    Change::PersistentWorkers => t!(remedy_persistent_workers, speed, gain),
                    Change::PrefetchFactor(_) => t!(remedy_prefetch_factor, value, speed, gain),
                    Change::OutOfOrder => t!(remedy_out_of_order, speed, gain),
                    Change::StepsInFlight(_) => t!(remedy_steps_in_flight, value, speed, gain),
                    Change::CacheInMemory => t!(remedy_cache, speed, gain),
                    Change::Fuse | Change::BatchSize(_) => {
                        t!(remedy_other, setting = change.setting().0, value, speed, gain)
                    }
                }
            }
            Finding::MoreWorkersWillNotHelp(Reason::NotStarved) => {
                t!(finding_not_starved, device = device.kind.name())
            }
            Finding::MoreWorkersWillNotHelp(Reason::CoresTaken(cores)) => t!(finding_cores_taken, cores),
            Finding::MoreWorkersWillNotHelp(Reason::IsolatedWaits) => t!(finding_isolated_waits),
            Finding::SpareWorkers(workers) => t!(finding_spare_workers, workers),
            Finding::LaunchOverhead { ms, change: Some(Change::Fuse) } => {
                t!(finding_many_submits, time = duration(ms), submits = device.submits_per_step)
            }
            Finding::LaunchOverhead { ms, .. } => t!(finding_small_batches, time = duration(ms)),
        }
    }
}

impl Verdict {
    /// As people read it. A report says `gpu-bound` whatever the device.
    pub fn label(self, device: DeviceKind) -> String {
        match (self, device) {
            (Self::LoaderBound, _) => t!(verdict_loader_bound),
            (Self::OverheadBound, _) => t!(verdict_overhead_bound),
            (Self::Mixed, _) => t!(verdict_mixed),
            (Self::GpuBound, DeviceKind::Gpu) => t!(verdict_gpu_bound),
            (Self::GpuBound, DeviceKind::Cpu) => t!(verdict_cpu_bound),
        }
    }
}

impl Stage {
    pub fn label(self) -> String {
        match self {
            Self::Starting => t!(stage_starting),
            Self::SimulatedRead => t!(stage_simulated_read),
            Self::Reading => t!(stage_reading),
            Self::Decoding => t!(stage_decoding),
            Self::Augmenting => t!(stage_augmenting),
            Self::SimulatedWork => t!(stage_simulated_work),
        }
    }
}

impl Away {
    pub fn label(self) -> String {
        match self {
            Self::Hidden => t!(away_hidden),
            Self::Asleep => t!(away_asleep),
        }
    }
}
