//! The fields of a summary that a lesson can make a claim about, or quote.

use crate::error::{Error, Result};
use crate::report::Summary;
use crate::text::{UNKNOWN, duration, fixed, percent, quoted};

pub struct Metric {
    pub name: &'static str,
    /// NaN where it is unknown, which bears out no claim.
    pub of: fn(&Summary) -> f64,
    show: fn(f64) -> String,
}

macro_rules! metrics {
    ($($show:ident: $($name:ident),+;)+) => {
        &[$($(Metric { name: stringify!($name), of: |it| it.$name.figure(), show: $show }),+),+]
    };
}

static METRICS: &[Metric] = metrics! {
    speed: images_per_s, images_per_s_spread, gpu_ceiling_images_per_s, loader_ceiling_images_per_s;
    percent: gpu_utilization, gpu_starved_share, gpu_idle_share, host_work_share, pause_share, evaluation_share;
    accuracy: test_accuracy;
    cores: cpu_cores_used;
    duration: step_ms, gpu_busy_ms, loader_wait_ms, gpu_wait_ms, trainer_ms, load_ms;
    megabytes: gpu_bytes, prefetch_bytes, prefetch_limit_bytes;
    whole: steps, warmup_steps, skipped_steps, dispatches_per_step, enough_workers, recording_us, needed_steps, needed_seconds;
};

pub(super) fn speed(speed: f64) -> String {
    t!(images_per_second, speed = fixed(speed, 0))
}

fn accuracy(share: f64) -> String {
    fixed(100.0 * share, 1) + "%"
}

fn cores(cores: f64) -> String {
    t!(cores_in_use, cores = fixed(cores, 2))
}

fn megabytes(bytes: f64) -> String {
    fixed(bytes / 1e6, 2) + " MB"
}

fn whole(count: f64) -> String {
    fixed(count, 0)
}

trait Figure {
    fn figure(&self) -> f64;
}

macro_rules! figures {
    ($($type:ty),+) => {$(
        impl Figure for $type {
            fn figure(&self) -> f64 {
                *self as f64
            }
        }
    )+};
}

figures!(f64, u32, u64, usize);

impl<T: Figure> Figure for Option<T> {
    fn figure(&self) -> f64 {
        self.as_ref().map_or(f64::NAN, T::figure)
    }
}

impl<K> Figure for std::collections::BTreeMap<K, f64> {
    fn figure(&self) -> f64 {
        self.values().sum()
    }
}

impl Metric {
    pub fn named(name: &str) -> Result<&'static Self> {
        METRICS.iter().find(|metric| metric.name == name).ok_or_else(|| {
            let names: Vec<_> = METRICS.iter().map(|metric| metric.name).collect();
            Error::file(t!(metric_unknown, name = quoted(name), names = names.join(", ")))
        })
    }

    pub fn label(&self) -> String {
        match self.name {
            "images_per_s" => t!(metric_images_per_s),
            "gpu_utilization" => t!(metric_gpu_utilization),
            "gpu_starved_share" => t!(metric_gpu_starved_share),
            "test_accuracy" => t!(label_test_accuracy),
            "cpu_cores_used" => t!(metric_cpu_cores_used),
            "step_ms" => t!(metric_step_ms),
            "gpu_busy_ms" => t!(metric_gpu_busy_ms),
            "loader_wait_ms" => t!(metric_loader_wait_ms),
            "load_ms" => t!(metric_load_ms),
            "gpu_bytes" => t!(metric_gpu_bytes),
            "prefetch_bytes" => t!(metric_prefetch_bytes),
            name => name.into(),
        }
    }

    pub fn text(&self, summary: &Summary) -> String {
        Some((self.of)(summary)).filter(|it| !it.is_nan()).map_or(UNKNOWN.into(), self.show)
    }
}

/// A head, then each run's label and figures, with the `claimed` one first.
pub fn table<'a>(claimed: &str, runs: impl Iterator<Item = (String, &'a Summary)>) -> Vec<Vec<String>> {
    let usual =
        ["images_per_s", "gpu_utilization", "cpu_cores_used"].into_iter().filter(|&name| name != claimed);
    let metrics =
        Vec::from_iter([claimed].into_iter().chain(usual).filter_map(|name| Metric::named(name).ok()));
    let head = [t!(column_run)].into_iter().chain(metrics.iter().map(|metric| metric.label())).collect();
    let row =
        |(label, summary)| [label].into_iter().chain(metrics.iter().map(|it| it.text(summary))).collect();
    [head].into_iter().chain(runs.map(row)).collect()
}
