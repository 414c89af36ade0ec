//! The two kernels that measure the adapter itself: a square matmul, and a copy. Each is a layer of a small plan.

use super::adapter::Gpu;
use super::plan::{Dispatch, Plan};
use super::profile::median_ms;
use super::program::Command;
use super::trial::Trial;
use crate::config::{Config, Kernels, Precision};
use crate::device::{Feed, Spec};
use crate::error::Result;
use crate::model::Network;

/// The matrices grow until a matmul takes this long, so that they fill the GPU.
const MATMUL_MS: f64 = 5.0;
pub const LEAST_SIDE: usize = 512;
const MOST_SIDE: usize = 4096;

pub struct Yardstick<'a> {
    /// Of the matrices, or the number of images that are copied.
    pub side: usize,
    trial: Trial<'a>,
    dispatches: Vec<Dispatch>,
    commands: Vec<Command>,
    times_ms: Vec<f64>,
}

impl Yardstick<'_> {
    pub async fn time(&mut self) -> Result<f64> {
        let ms = self.trial.time_ms(&self.commands).await?;
        self.times_ms.push(ms);
        Ok(ms)
    }

    pub fn gflops(&self) -> f64 {
        self.billions_per_s(|dispatch| dispatch.flops)
    }

    pub fn gb_per_s(&self) -> f64 {
        self.billions_per_s(|dispatch| dispatch.bytes)
    }

    fn billions_per_s(&self, amount: fn(&Dispatch) -> f64) -> f64 {
        self.dispatches.iter().map(amount).sum::<f64>() / median_ms(self.times_ms.clone()) / 1e6
    }
}

impl Gpu {
    /// With `kernels=auto`, at the side that suits this adapter.
    pub(super) async fn usual_matmul(&self) -> Result<Yardstick<'_>> {
        let mut side = LEAST_SIDE;
        loop {
            let mut matmul = self.matmul(&square_spec(side, Kernels::Auto, Precision::F32)?).await?;
            if side == MOST_SIDE || matmul.time().await? >= MATMUL_MS {
                return Ok(matmul);
            }
            side *= 2;
        }
    }

    /// `spec` is a `square_spec`.
    pub(super) async fn matmul(&self, spec: &Spec) -> Result<Yardstick<'_>> {
        if spec.kernels == Kernels::Tuned {
            let plan = self.plan(spec)?;
            self.tune_dispatches(&plan, &forward_of(&plan, "fc2"), &|_| {}).await?;
        }
        self.yardstick(spec, "fc2").await
    }

    /// A ReLU by itself is a copy, here of 64 MiB.
    pub(super) async fn copy(&self) -> Result<Yardstick<'_>> {
        self.yardstick(&spec_of("relu,avgpool:32,flatten,linear", 4096, Kernels::Auto)?, "relu1").await
    }

    async fn yardstick(&self, spec: &Spec, layer: &str) -> Result<Yardstick<'_>> {
        let plan = self.plan(spec)?;
        let dispatches = forward_of(&plan, layer);
        let mut trial = Trial::new(self, &plan, &dispatches).await?;
        let commands = trial.compile(&dispatches).await?;
        Ok(Yardstick { side: spec.batch_size, trial, dispatches, commands, times_ms: Vec::new() })
    }
}

pub fn spec_of(model: &str, batch_size: usize, kernels: Kernels) -> Result<Spec> {
    Ok(Config { batch_size, kernels, ..Config::default() }.spec(&Network::new(model, 10)?, Feed::Normalized))
}

/// Its `fc2` multiplies two matrices of this side.
pub fn square_spec(side: usize, kernels: Kernels, precision: Precision) -> Result<Spec> {
    Ok(Spec {
        precision,
        ..spec_of(&format!("avgpool:32,flatten,linear:{side},linear:{side},linear"), side, kernels)?
    })
}

/// Of the first chunk, which is no longer than a submit may be.
fn forward_of(plan: &Plan, layer: &str) -> Vec<Dispatch> {
    let is_wanted = |it: &&Dispatch| {
        it.layer == layer && it.stage == "forward" && it.view("batch").is_some_and(|batch| batch.offset == 0)
    };
    plan.training.iter().filter(is_wanted).cloned().collect()
}
