//! What "Benchmark this GPU" finds, as data and as text to paste.

use serde::{Deserialize, Serialize};

use super::{DeviceInfo, KernelProfile, KernelTime};
use crate::config::{Choice, Kernels, Precision};
use crate::text::{duration, fixed, percent};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    format: String,
    version: u32,
    pub release: String,
    pub device: DeviceInfo,
    pub driver: String,
    pub matmul_side: usize,
    pub matmul: Vec<MatmulRate>,
    /// Of `MODEL` at `BATCH_SIZE`.
    pub step_ms: f64,
    /// `None` for tuned ones, which it has unless they failed.
    #[serde(default)]
    pub step_kernels: Option<Kernels>,
    /// Each kernel's arithmetic or its memory traffic, whichever takes longer at the profile's peaks.
    pub least_step_ms: f64,
    pub kernel_profile: KernelProfile,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatmulRate {
    pub kernels: Kernels,
    pub precision: Precision,
    /// `None` if the adapter does not offer these kernels, or they failed.
    pub gflops: Option<f64>,
    /// Why they failed: they do not compile, or their result is wrong.
    #[serde(default)]
    pub fault: Option<String>,
}

impl MatmulRate {
    pub fn label(&self) -> String {
        format!("{}{}", self.kernels.word(), if self.precision == Precision::F16 { ", f16" } else { "" })
    }

    pub fn text(&self) -> String {
        match (self.gflops, &self.fault) {
            (Some(gflops), _) => format!("{} GFLOP/s", fixed(gflops, 1)),
            (None, Some(_)) => t!(benchmark_failed),
            (None, None) => t!(benchmark_not_offered),
        }
    }
}

impl Benchmark {
    pub const MODEL: &str = "classic";
    pub const BATCH_SIZE: usize = 64;

    pub(super) fn new(
        device: DeviceInfo,
        driver: String,
        matmul_side: usize,
        matmul: Vec<MatmulRate>,
        (step_kernels, step_ms): (Kernels, f64),
        kernel_profile: KernelProfile,
    ) -> Self {
        let KernelProfile { kernels, peak_gflops, peak_gb_per_s, .. } = &kernel_profile;
        let least_ms = |it: &KernelTime| (it.flops / peak_gflops).max(it.bytes / peak_gb_per_s) / 1e6;
        Self {
            format: "loaderlab-benchmark".into(),
            version: 1,
            release: env!("CARGO_PKG_VERSION").into(),
            least_step_ms: kernels.iter().map(least_ms).sum(),
            device,
            driver,
            matmul_side,
            matmul,
            step_ms,
            step_kernels: (step_kernels != Kernels::Tuned).then_some(step_kernels),
            kernel_profile,
        }
    }

    /// Of the square matmuls, in any precision.
    pub fn best_gflops(&self) -> f64 {
        self.matmul.iter().filter_map(|rate| rate.gflops).fold(0.0, f64::max)
    }

    pub fn matmul_title(&self) -> String {
        t!(benchmark_matmul, side = self.matmul_side.to_string())
    }

    /// Which adapter it was.
    pub fn heading(&self) -> Vec<String> {
        let Self { release, device, driver, .. } = self;
        let mut lines = vec![t!(benchmark_heading, release, adapter = device.name), driver.clone()];
        lines.extend(device.software.then(|| t!(benchmark_software)));
        lines
    }

    /// The limits, how near a step comes, and what has failed.
    pub fn conclusion(&self) -> Vec<String> {
        let KernelProfile { peak_gflops, peak_gb_per_s, .. } = self.kernel_profile;
        let mut lines = vec![
            t!(benchmark_peaks, gflops = fixed(peak_gflops, 1), bandwidth = fixed(peak_gb_per_s, 1)),
            t!(
                benchmark_step,
                model = Self::MODEL,
                batch_size = Self::BATCH_SIZE,
                time = duration(self.step_ms),
                share = percent(self.least_step_ms / self.step_ms),
            ),
        ];
        lines.extend(self.step_kernels.map(|kernels| t!(benchmark_other_step, kernels = kernels.word())));
        for rate in &self.matmul {
            lines.extend(rate.fault.as_ref().map(|error| t!(error_within, subject = rate.label(), error)));
        }
        lines
    }

    pub fn lines(&self) -> Vec<String> {
        const BAR_WIDTH: usize = 20;
        let bar = |rate: &MatmulRate| {
            let filled = rate.gflops.unwrap_or(0.0) / self.best_gflops() * BAR_WIDTH as f64;
            let line =
                format!("  {:<16} {:>15} {}", rate.label(), rate.text(), "█".repeat(filled.ceil() as usize));
            line.trim_end().to_owned()
        };
        let mut lines = self.heading();
        lines.extend([String::new(), self.matmul_title()]);
        lines.extend(self.matmul.iter().map(bar));
        lines.push(String::new());
        lines.extend(self.conclusion());
        lines
    }
}
