//! What the challenge says of its causes and changes.

use super::case::{CORES, Cause, Change};
use crate::config::Config;
use crate::report::Summary;
use crate::text::{duration, fixed, percent};

impl Cause {
    pub fn label(self) -> String {
        match self {
            Self::SlowStorage => t!(mystery_storage),
            Self::HeavyTransform => t!(mystery_transform),
            Self::SlowBatches => t!(mystery_slow_batches),
            Self::RestartingWorkers => t!(mystery_restarts),
            Self::HostWork => t!(mystery_host_work),
            Self::Pauses => t!(mystery_pauses),
        }
    }

    /// What was hidden in the first run, and how it showed.
    pub(super) fn revealed(self, config: &Config, summary: &Summary) -> String {
        let of_a_batch = |ms: f64| duration(ms * config.batch_size as f64);
        let step = duration(summary.gpu_busy_ms);
        match self {
            Self::SlowStorage => t!(mystery_was_storage, time = of_a_batch(config.read_latency_ms), step),
            Self::HeavyTransform => t!(mystery_was_transform, time = of_a_batch(config.cpu_work_ms), step),
            Self::SlowBatches => {
                t!(mystery_was_slow_batches, every = config.slow_every, times = fixed(config.slow_factor, 0))
            }
            Self::RestartingWorkers => t!(mystery_was_restarts, time = duration(config.worker_start_ms)),
            Self::HostWork => {
                let (time, share) = (duration(config.host_work_ms), percent(summary.host_work_share));
                t!(mystery_was_host_work, time, share)
            }
            Self::Pauses => {
                let (time, share) = (duration(config.pause_ms), percent(summary.pause_share));
                t!(mystery_was_pauses, every = config.pause_every, time, share)
            }
        }
    }

    /// The cure. Lines to take out begin with `-`, and lines to put in with `+`.
    pub(super) fn pytorch(self) -> &'static str {
        match self {
            Self::SlowStorage => "- DataLoader(data, num_workers=1)\n+ DataLoader(data, num_workers=4)",
            Self::HeavyTransform => "- x = resize(self.images[i])\n+ x = self.resized[i]",
            Self::SlowBatches => "  DataLoader(data, num_workers=4,\n+     in_order=False)",
            Self::RestartingWorkers => {
                "  DataLoader(data, num_workers=workers,\n+     persistent_workers=True)"
            }
            Self::HostWork => "- scores.append(score(y.cpu(), out.cpu()))\n+ kept.append((y, out.detach()))",
            Self::Pauses => "- torch.save(state, path)\n+ dcp.async_save(state, checkpoint_id=path)",
        }
    }
}

impl Change {
    pub fn label(self) -> String {
        match self {
            Self::MoreWorkers => t!(mystery_more_workers, workers = CORES),
            Self::DeeperPrefetch => t!(mystery_deeper_prefetch),
            Self::KeepWorkers => t!(mystery_keep_workers),
            Self::OutOfOrder => t!(mystery_out_of_order),
            Self::TransformOnce => t!(mystery_transform_once),
            Self::NoMetric => t!(mystery_no_metric),
            Self::SaveInBackground => t!(mystery_save_in_background),
        }
    }
}
