//! The end of the line: a message for each verdict and finding. Nothing is decided here.

use super::diagnose::Diagnosis;
use super::doubt::Doubt;
use super::facts::DeviceKind;
use super::figures::Verdict;
use super::findings::{Change, Finding, Reason, Remedy};
use super::span::Stage;
use super::step::Away;
use crate::text::{bytes, duration, fixed, percent, sentences};

impl Diagnosis {
    pub fn headline(&self) -> String {
        let (figures, device) = (&self.figures, self.facts.device.kind.name());
        let starved = percent(figures.starved_share);
        match figures.verdict {
            Verdict::Unknown if !self.facts.knows_loader_wait => {
                t!(headline_idle_of_unknown_cause, device, idle = percent(figures.idle_share))
            }
            Verdict::Unknown => t!(headline_too_short),
            Verdict::GpuBound if !self.facts.knows_loader_wait => {
                t!(headline_busy, device, busy = percent(figures.utilization))
            }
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

    pub fn message(&self, finding: Finding) -> String {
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
            Finding::Doubt(Doubt::TooShort { steps, ms }) => t!(doubt_too_short, steps, time = duration(ms)),
            Finding::Doubt(Doubt::CoresTakenByOthers { share_got, spoils_predictions }) => {
                match spoils_predictions {
                    true => t!(doubt_cores_taken_no_predictions, share = percent(share_got)),
                    false => t!(doubt_cores_taken, share = percent(share_got)),
                }
            }
            Finding::Doubt(Doubt::NotReproduced { modelled, measured }) => {
                t!(doubt_not_reproduced, modelled = fixed(modelled, 0), measured = fixed(measured, 0))
            }
            Finding::Remedy(remedy) => sentences(&[self.remedy(remedy), price(remedy)]),
            Finding::SpareWorkers(remedy) => {
                let (workers, speed) = (remedy.change.setting().1, fixed(remedy.images_per_s, 0));
                sentences(&[t!(finding_spare_workers, workers, speed), price(remedy)])
            }
            Finding::MoreWorkersWillNotHelp(reason) => match reason {
                Reason::NotStarved => {
                    t!(
                        finding_not_starved,
                        device = device.kind.name(),
                        starved = percent(self.figures.starved_share)
                    )
                }
                Reason::CoresTaken(cores) => {
                    t!(finding_cores_taken, cores, used = fixed(self.figures.cores_used, 1))
                }
                Reason::ShortEpochs(batches) => t!(finding_short_epochs, batches),
                Reason::SlowBatches(factor) => t!(finding_slow_batches, factor = fixed(factor, 1)),
                Reason::AtTheLimit => t!(finding_at_the_limit),
                Reason::Unknown => t!(finding_no_gain),
            },
            Finding::LaunchOverhead { ms, change: Some(Change::Fuse) } => {
                t!(finding_many_submits, time = duration(ms), submits = device.submits_per_step)
            }
            Finding::LaunchOverhead { ms, .. } => t!(finding_small_batches, time = duration(ms)),
        }
    }

    fn remedy(&self, Remedy { change, images_per_s, unevenness, .. }: Remedy) -> String {
        let (setting, value) = change.setting();
        let (speed, gain) = (fixed(images_per_s, 0), fixed(images_per_s / self.figures.images_per_s, 1));
        match (change, unevenness.map(|factor| fixed(factor, 1))) {
            (Change::MoreWorkers(_), _) => t!(remedy_more_workers, value, speed, gain),
            (Change::PersistentWorkers, _) => t!(remedy_persistent_workers, speed, gain),
            (Change::PrefetchFactor(_), Some(factor)) => {
                t!(remedy_prefetch_factor, value, factor, speed, gain)
            }
            (Change::OutOfOrder, Some(factor)) => t!(remedy_out_of_order, factor, speed, gain),
            (Change::StepsInFlight(_), _) => t!(remedy_steps_in_flight, value, speed, gain),
            (Change::CacheInMemory, _) => t!(remedy_cache, speed, gain),
            _ => t!(remedy_other, setting, value, speed, gain),
        }
    }
}

fn price(remedy: Remedy) -> String {
    let (cores, memory) = (fixed(remedy.cores, 1), bytes(remedy.bytes));
    if remedy.bytes > 0 { t!(price_in_cores_and_memory, cores, memory) } else { t!(price_in_cores, cores) }
}

impl Verdict {
    /// As people read it. A report says `gpu-bound` whatever the device.
    pub fn label(self, device: DeviceKind) -> String {
        match (self, device) {
            (Self::LoaderBound, _) => t!(verdict_loader_bound),
            (Self::OverheadBound, _) => t!(verdict_overhead_bound),
            (Self::Unknown, _) => t!(verdict_unknown),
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
            Self::Transforming => t!(stage_transforming),
            Self::Collating => t!(stage_collating),
            Self::Computing => t!(stage_computing),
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
