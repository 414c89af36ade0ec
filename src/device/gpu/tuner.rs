//! `kernels=tuned`: times the candidate tiles of each matmul on this adapter, and remembers the fastest.

use super::adapter::Gpu;
use super::plan::{Dispatch, Plan, Product, Tile, candidates};
use super::program::Command;
use super::trial::Trial;
use crate::device::Spec;
use crate::error::Result;
use crate::platform::now_ms;

/// No further candidate is begun after this long.
const BUDGET_MS: f64 = 4000.0;
/// Matmuls with less than this share of a step's arithmetic are not worth the time to compile.
const LEAST_SHARE: f64 = 0.005;
/// A candidate must take at most this share of the untimed choice's time, or the difference may be chance.
const MARGIN: f64 = 0.97;
const FINALISTS: usize = 2;
const FINAL_ROUNDS: usize = 3;

struct Entry {
    tile: Tile,
    commands: Vec<Command>,
    ms: f64,
}

impl Gpu {
    /// Tunes the matmuls of `spec` that have no winner yet. `progress` takes the share that is done.
    pub async fn tune(&self, spec: &Spec, progress: &dyn Fn(f64)) -> Result<()> {
        let plan = self.plan(spec)?;
        self.tune_dispatches(&plan, &plan.training, progress).await
    }

    pub(super) async fn tune_dispatches(
        &self,
        plan: &Plan,
        dispatches: &[Dispatch],
        progress: &dyn Fn(f64),
    ) -> Result<()> {
        let total_flops: f64 = dispatches.iter().map(|dispatch| dispatch.flops).sum();
        let is_worth_it =
            |it: &&Dispatch| it.flops * plan.io.images.len() as f64 >= LEAST_SHARE * total_flops;
        let mut matmuls: Vec<_> = dispatches.iter().filter(is_worth_it).collect();
        tiny_sort::stable::sort_by(&mut matmuls, |a, b| b.flops.total_cmp(&a.flops));

        let end_ms = now_ms() + BUDGET_MS;
        for (index, matmul) in matmuls.iter().enumerate() {
            let Some((product, usual)) = &matmul.product else { continue };
            if self.winners.get(product, self.limits).is_some() {
                continue;
            }
            progress(index as f64 / matmuls.len() as f64);
            // The rest are left for the next run to tune.
            if now_ms() > end_ms + BUDGET_MS {
                break;
            }
            let until_ms = now_ms() + (end_ms - now_ms()) / (matmuls.len() - index) as f64;
            let trial = Trial::new(self, plan, std::slice::from_ref(matmul)).await?;
            self.winners.insert(product, self.fastest(trial, matmul, product, *usual, until_ms).await?);
            self.winners.save().await;
        }
        Ok(())
    }

    async fn fastest(
        &self,
        mut trial: Trial<'_>,
        matmul: &Dispatch,
        product: &Product,
        usual: Tile,
        until_ms: f64,
    ) -> Result<Tile> {
        let [likeliest, others] = candidates(product.size, self.limits);
        let in_time = others.into_iter().take_while(|_| now_ms() < until_ms);
        let mut entries = Vec::new();
        for tile in
            [usual].into_iter().chain(likeliest.into_iter().chain(in_time).filter(|tile| *tile != usual))
        {
            match trial.compile(&[matmul.tiled(product, tile)]).await {
                Ok(commands) => entries.push(Entry { tile, ms: trial.time_ms(&commands).await?, commands }),
                Err(error) if tile == usual => return Err(error),
                // A driver may refuse a tile, as for want of registers.
                Err(_) => {}
            }
        }
        let mut holder = entries.remove(0);
        entries.retain(|entry| entry.ms < MARGIN * holder.ms);
        tiny_sort::unstable::sort_by(&mut entries, |a, b| a.ms.total_cmp(&b.ms));
        entries.truncate(FINALISTS);

        // Those first times chose the finalists, luck included, so they are left out of the final.
        let mut finalists = Vec::from_iter(entries.iter_mut().chain([&mut holder]));
        for round in 0..if finalists.len() > 1 { FINAL_ROUNDS } else { 0 } {
            for entry in &mut finalists {
                let ms = trial.time_ms(&entry.commands).await?;
                entry.ms = if round == 0 { ms } else { entry.ms.min(ms) };
            }
        }
        let fastest = entries.iter().min_by(|a, b| a.ms.total_cmp(&b.ms));
        let Some(winner) = fastest.filter(|entry| entry.ms < MARGIN * holder.ms) else { return Ok(usual) };

        // They add in the same order, but a shader compiler is free to round two kernels differently.
        let output = matmul.view("partials").or(matmul.view("output")).expect("a matmul writes one of them");
        let agrees =
            trial.result(&winner.commands, output).await? == trial.result(&holder.commands, output).await?;
        Ok(if agrees { winner.tile } else { usual })
    }
}
