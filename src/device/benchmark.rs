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
    /// Of `MODEL` at `BATCH_SIZE`, with tuned kernels.
    pub step_ms: f64,
    /// Each kernel's arithmetic or its memory traffic, whichever takes longer at the profile's peaks.
    pub least_step_ms: f64,
    pub kernel_profile: KernelProfile,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MatmulRate {
    pub kernels: Kernels,
    pub precision: Precision,
    /// `None` if the adapter cannot run these kernels.
    pub gflops: Option<f64>,
}

impl MatmulRate {
    pub fn label(&self) -> String {
        format!("{}{}", self.kernels.word(), if self.precision == Precision::F16 { ", f16" } else { "" })
    }

    pub fn text(&self) -> String {
        self.gflops
            .map_or_else(|| t!(benchmark_not_offered), |gflops| format!("{} GFLOP/s", fixed(gflops, 1)))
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
        step_ms: f64,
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

    /// The limits, and how near a step comes.
    pub fn conclusion(&self) -> [String; 2] {
        let KernelProfile { peak_gflops, peak_gb_per_s, .. } = self.kernel_profile;
        [
            t!(benchmark_peaks, gflops = fixed(peak_gflops, 1), bandwidth = fixed(peak_gb_per_s, 1)),
            t!(
                benchmark_step,
                model = Self::MODEL,
                batch_size = Self::BATCH_SIZE,
                time = duration(self.step_ms),
                share = percent(self.least_step_ms / self.step_ms),
            ),
        ]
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
