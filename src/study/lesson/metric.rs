//! The fields of a summary that a lesson can make a claim about, or quote.

use crate::error::{Error, Result};
use crate::profile::{Summary, duration, percent};

pub struct Metric {
    pub name: &'static str,
    pub label: &'static str,
    pub of: fn(&Summary) -> f64,
    pub show: fn(f64) -> String,
}

const fn metric(
    name: &'static str,
    label: &'static str,
    of: fn(&Summary) -> f64,
    show: fn(f64) -> String,
) -> Metric {
    Metric { name, label, of, show }
}

static METRICS: [Metric; 9] = [
    metric("images_per_s", "Throughput", |it| it.images_per_s, |speed| format!("{speed:.0} images/s")),
    metric("gpu_utilization", "Utilization", |it| it.gpu_utilization, percent),
    metric("gpu_starved_share", "Starved time", |it| it.gpu_starved_share, percent),
    metric("cpu_cores_used", "CPU load", |it| it.cpu_cores_used, |cores| format!("{cores:.2} cores")),
    metric("step_ms", "Time per step", |it| it.step_ms, duration),
    metric("gpu_busy_ms", "GPU time per step", |it| it.gpu_busy_ms, duration),
    metric("loader_wait_ms", "Loader wait", |it| it.loader_wait_ms, duration),
    metric("load_ms", "Time to load a batch", |it| it.load_ms.values().sum(), duration),
    metric(
        "prefetch_bytes",
        "Memory in waiting batches",
        |it| it.prefetch_bytes as f64,
        |bytes| format!("{:.2} MB", bytes / 1e6),
    ),
];

impl Metric {
    pub fn named(name: &str) -> Result<&'static Self> {
        METRICS.iter().find(|metric| metric.name == name).ok_or_else(|| {
            let names: Vec<_> = METRICS.iter().map(|metric| metric.name).collect();
            Error::file(format!("there is no metric \"{name}\". The metrics are: {}.", names.join(", ")))
        })
    }

    pub fn text(&self, summary: &Summary) -> String {
        (self.show)((self.of)(summary))
    }
}
