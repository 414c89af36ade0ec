//! "Benchmark this GPU": a square matmul in each family of kernels, a copy, and a whole step.
//! Only kernels whose result is right are timed.

use super::adapter::Gpu;
use super::profile::{KernelTimer, STILL, median_ms};
use super::yardstick::{LEAST_SIDE, Yardstick, spec_of, square_spec};
use crate::config::Kernels::{Cooperative, Naive, Registers, Subgroup, Tuned, Workgroup};
use crate::config::Precision::{F16, F32};
use crate::config::{Choice, Kernels, Precision};
use crate::device::benchmark::{Benchmark, MatmulRate};
use crate::device::{Device, Spec, noise};
use crate::error::{Error, Result};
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
        // If the usual family does not compile, the others are timed at the least size.
        let side = self.usual_matmul().await.map_or(LEAST_SIDE, |matmul| matmul.side);
        let (mut rates, mut matmuls) = (Vec::new(), Vec::new());
        for (index, (kernels, precision)) in MATMULS.into_iter().enumerate() {
            progress(
                &t!(working_benchmark_matmul, kernels = kernels.word()),
                index as f64 / MATMULS.len() as f64,
            );
            let (matmul, fault) = self.sound_matmul(&square_spec(side, kernels, precision)?).await?;
            rates.push(MatmulRate { kernels, precision, gflops: None, fault });
            matmuls.push(matmul);
        }
        let spec = self.sound_step(&rates, progress).await?;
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

        for (rate, matmul) in rates.iter_mut().zip(&matmuls) {
            rate.gflops = matmul.as_ref().map(Yardstick::gflops);
        }
        // The step is in f32, and so is its limit.
        let best_gflops =
            rates.iter().filter(|it| it.precision == F32).filter_map(|it| it.gflops).fold(0.0, f64::max);
        let profile = kernels.profile(&model, best_gflops, copy.gb_per_s());
        Ok(Benchmark::new(
            self.info(),
            self.context.driver.clone(),
            side,
            rates,
            (spec.kernels, median_ms(steps_ms)),
            profile,
        ))
    }

    /// The matmul to time, or what is wrong with it. There is neither if the adapter does not offer it.
    async fn sound_matmul(&self, square: &Spec) -> Result<(Option<Yardstick<'_>>, Option<String>)> {
        if self.check(square).is_err() {
            return Ok((None, None));
        }
        match self.matmul(square).await {
            Ok(matmul) => {
                Ok(self.fault_of(square).await?.map_or((Some(matmul), None), |fault| (None, Some(fault))))
            }
            Err(error) => self.context.check().map(|()| (None, Some(t!(kernels_do_not_build, error)))),
        }
    }

    /// With tuned kernels, or else with the first family that is right on a whole step.
    async fn sound_step(&self, rates: &[MatmulRate], progress: &dyn Fn(&str, f64)) -> Result<Spec> {
        let mut last_fault = rates.iter().find_map(|rate| rate.fault.clone());
        for kernels in [Tuned, Workgroup, Registers, Naive] {
            if rates.iter().any(|it| (it.kernels, it.precision) == (kernels, F32) && it.fault.is_some()) {
                continue;
            }
            let spec = spec_of(Benchmark::MODEL, Benchmark::BATCH_SIZE, kernels)?;
            if kernels == Tuned {
                // What keeps it from being tuned keeps it from being built, and is told below.
                _ = self.tune(&spec, &|done| progress(&t!(working_tuning), done)).await;
            }
            match self.fault_of(&spec).await? {
                None => return Ok(spec),
                fault => last_fault = fault,
            }
        }
        Err(Error::device(t!(benchmark_no_family, fault = last_fault.unwrap_or_default())))
    }
}
