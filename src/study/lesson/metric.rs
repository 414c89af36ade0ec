//! The fields of a summary that a lesson can make a claim about, or quote.

use crate::error::{Error, Result};
use crate::report::Summary;
use crate::text::{duration, fixed, percent, quoted};

pub struct Metric {
    pub name: &'static str,
    pub label: fn() -> String,
    pub of: fn(&Summary) -> f64,
    pub show: fn(f64) -> String,
}

const fn metric(
    name: &'static str,
    label: fn() -> String,
    of: fn(&Summary) -> f64,
    show: fn(f64) -> String,
) -> Metric {
    Metric { name, label, of, show }
}

static METRICS: [Metric; 9] = [
    metric(
        "images_per_s",
        || t!(metric_images_per_s),
        |it| it.images_per_s,
        |speed| t!(images_per_second, speed = fixed(speed, 0)),
    ),
    metric("gpu_utilization", || t!(metric_gpu_utilization), |it| it.gpu_utilization, percent),
    metric("gpu_starved_share", || t!(metric_gpu_starved_share), |it| it.gpu_starved_share, percent),
    metric(
        "cpu_cores_used",
        || t!(metric_cpu_cores_used),
        |it| it.cpu_cores_used,
        |cores| t!(cores_in_use, cores = fixed(cores, 2)),
    ),
    metric("step_ms", || t!(metric_step_ms), |it| it.step_ms, duration),
    metric("gpu_busy_ms", || t!(metric_gpu_busy_ms), |it| it.gpu_busy_ms, duration),
    metric("loader_wait_ms", || t!(metric_loader_wait_ms), |it| it.loader_wait_ms, duration),
    metric("load_ms", || t!(metric_load_ms), |it| it.load_ms.values().sum(), duration),
    metric(
        "prefetch_bytes",
        || t!(metric_prefetch_bytes),
        |it| it.prefetch_bytes as f64,
        |bytes| format!("{:.2} MB", bytes / 1e6),
    ),
];

impl Metric {
    pub fn named(name: &str) -> Result<&'static Self> {
        METRICS.iter().find(|metric| metric.name == name).ok_or_else(|| {
            let names: Vec<_> = METRICS.iter().map(|metric| metric.name).collect();
            Error::file(t!(metric_unknown, name = quoted(name), names = names.join(", ")))
        })
    }

    pub fn text(&self, summary: &Summary) -> String {
        (self.show)((self.of)(summary))
    }
}
