//! "Benchmark this GPU": a square matmul in each family of kernels, a copy, and a whole step.

use super::adapter::Gpu;
use super::profile::{KernelTimer, STILL, median_ms};
use super::yardstick::{Yardstick, spec_of, square_spec};
use crate::config::Kernels::{Cooperative, Naive, Registers, Subgroup, Tuned, Workgroup};
use crate::config::Precision::{F16, F32};
use crate::config::{Choice, Kernels, Precision};
use crate::device::benchmark::{Benchmark, MatmulRate};
use crate::device::{Device, noise};
use crate::error::Result;
use crate::platform::now_ms;

const MATMULS: [(Kernels, Precision); 8] = [
    (Naive, F32),
    (Registers, F32),
    (Subgroup, F32),
    (Workgroup, F32),
    (Cooperative, F32),
    (Tuned, F32),
    (Tuned, F16),
    (Cooperative, F16),
];
/// Everything is timed once a round, so that a GPU that heats up or is shared is as slow for all.
const ROUNDS: usize = 9;
const LEAST_ROUNDS: usize = 3;
const ENOUGH_MS: f64 = 10_000.0;

impl Gpu {
    /// `progress` takes what is being done, and the share of it that is done.
    pub async fn benchmark(&self, progress: &dyn Fn(&str, f64)) -> Result<Benchmark> {
        let spec = spec_of(Benchmark::MODEL, Benchmark::BATCH_SIZE, Tuned)?;
        self.tune(&spec, &|done| progress(&t!(working_tuning), done)).await?;
        let side = self.usual_matmul().await?.side;
        let mut matmuls = Vec::new();
        for (index, (kernels, precision)) in MATMULS.into_iter().enumerate() {
            progress(
                &t!(working_benchmark_matmul, kernels = kernels.word()),
                index as f64 / MATMULS.len() as f64,
            );
            let square = square_spec(side, kernels, precision)?;
            matmuls.push(if self.check(&square).is_ok() { Some(self.matmul(&square).await?) } else { None });
        }
        let (mut copy, mut model) = (self.copy().await?, self.model_on_noise(&spec).await?);
        let batch = noise::batch(spec.batch_size);

        let (mut kernels, mut steps_ms, started_ms) = (KernelTimer::new(self), Vec::new(), now_ms());
        for round in
            (0..ROUNDS).take_while(|&round| round < LEAST_ROUNDS || now_ms() - started_ms < ENOUGH_MS)
        {
            progress(&t!(working_benchmark_round), round as f64 / ROUNDS as f64);
            for yardstick in matmuls.iter_mut().flatten().chain([&mut copy]) {
                yardstick.time().await?;
            }
            kernels.time(self, &model).await?;
            model.upload(&batch)?;
            model.submit(STILL)?;
            steps_ms.push(model.collect().await?.busy_ms);
        }

        let rate = |((kernels, precision), matmul): (_, Option<Yardstick>)| MatmulRate {
            kernels,
            precision,
            gflops: matmul.as_ref().map(Yardstick::gflops),
        };
        let rates: Vec<_> = MATMULS.into_iter().zip(matmuls).map(rate).collect();
        // The step is in f32, and so is its limit.
        let best_gflops =
            rates.iter().filter(|it| it.precision == F32).filter_map(|it| it.gflops).fold(0.0, f64::max);
        let profile = kernels.profile(&model, best_gflops, copy.gb_per_s());
        Ok(Benchmark::new(
            self.info(),
            self.context.driver.clone(),
            side,
            rates,
            median_ms(steps_ms),
            profile,
        ))
    }
}
