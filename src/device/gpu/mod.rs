//! The GPU device, through wgpu, natively and in a browser. docs/kernels.md is the tour.
//!
//! `plan` turns a model into buffers and dispatches as plain data, `kernel` turns each dispatch into WGSL,
//! `program` allocates and compiles, and `learner` replays the result, one step after another.

mod clock;
mod context;
mod kernel;
mod learner;
#[cfg(not(target_arch = "wasm32"))]
mod listing;
mod plan;
mod profile;
mod program;
mod ring;
#[cfg(test)]
mod tests;
mod uniforms;

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::LocalBoxFuture;

use self::context::Context;
use self::learner::Learner;
#[cfg(not(target_arch = "wasm32"))]
pub use self::listing::NamedKernel;
use self::plan::{Family, Limits, MEMORY_VARIABLE, Plan};
use self::program::Pipelines;
use super::{Clock, Device, DeviceInfo, Footprint, Spec, State};
use crate::config::{Precision, Timing};
use crate::error::{Error, Result};
use crate::platform::IN_BROWSER;

/// An open adapter. It keeps the pipelines that it has compiled, so building a model again is quick.
pub struct Gpu {
    pipelines: Pipelines,
    /// How `compile_ahead` went.
    ahead: RefCell<Option<LocalBoxFuture<'static, Result<()>>>>,
    limits: Limits,
    context: Rc<Context>,
}

/// What a step of `spec` would cost on a real GPU, whether or not it would fit. It needs no adapter.
pub fn footprint(spec: &Spec) -> Footprint {
    plan::footprint(spec, Family::choose(spec.kernels, false), Limits::DEFAULT)
}

impl Gpu {
    /// Opens the best adapter, or natively the best whose name contains `adapter`.
    pub async fn open(timing: Timing, adapter: Option<&str>) -> Result<Self> {
        let mut limits = Limits::DEFAULT;
        if let Ok(text) = std::env::var(MEMORY_VARIABLE) {
            let gib = text.trim().parse::<f64>().ok().filter(|gib| *gib > 0.0 && *gib <= 1024.0);
            let refusal =
                || format!("{MEMORY_VARIABLE} is `{text}`, but must be a size in GiB up to 1024, such as 16");
            limits.memory_bytes =
                (gib.ok_or_else(|| Error::settings(refusal()))? * f64::from(1 << 30)) as u64;
        }
        let context = Context::open(timing, adapter).await?;
        limits.binding_bytes =
            limits.binding_bytes.min(context.device.limits().max_storage_buffer_binding_size);
        Ok(Self {
            pipelines: Pipelines::default(),
            ahead: RefCell::default(),
            limits,
            context: Rc::new(context),
        })
    }

    pub fn info(&self) -> DeviceInfo {
        self.context.info.clone()
    }

    /// A lost `Gpu` stays lost. Open another.
    pub fn is_lost(&self) -> bool {
        self.context.check().is_err()
    }

    /// Refuses what `build` would refuse, before the caller has made any weights for it.
    pub fn check(&self, spec: &Spec) -> Result<()> {
        self.plan(spec).map(drop)
    }

    /// The kernels that `build` would compile for `spec`.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn kernels(&self, spec: &Spec) -> Result<Vec<NamedKernel>> {
        Ok(listing::list(&self.plan(spec)?))
    }

    /// Sets the kernels compiling and does not wait, so that a later `build` finds them ready.
    pub fn compile_ahead(&self, spec: &Spec) {
        let Some(plan) = self.plan(spec).ok().filter(|_| self.ahead.borrow().is_none()) else { return };
        let dispatches = plan.training.iter().chain(&plan.evaluation);
        let compile = || dispatches.for_each(|each| self.pipelines.compile(&self.context, &each.kernel));
        self.ahead.replace(Some(self.context.watching(compile).1));
    }

    /// Puts a model on the GPU, with every kernel compiled and run once.
    pub async fn build(&self, spec: &Spec, state: &State) -> Result<Box<dyn Device>> {
        Ok(Box::new(self.learner(spec, state).await?))
    }

    async fn learner(&self, spec: &Spec, state: &State) -> Result<Learner> {
        self.context.check()?;
        let (plan, footprint) = (self.plan(spec)?, plan::footprint(spec, self.family(spec), self.limits));
        if let Some(ahead) = self.ahead.take()
            && ahead.await.is_err()
        {
            self.pipelines.clear();
        }
        let create = || Learner::new(&self.context, &self.pipelines, spec, plan, footprint);
        // A pipeline that failed reports its cause only once, so it must not stay in the cache.
        let mut learner = self.context.catching(create).await.inspect_err(|_| self.pipelines.clear())?;
        learner.warm_up(1).await?;
        if IN_BROWSER && self.context.info.timing == Clock::Host {
            // Estimates there lean on having seen one whole step with nothing else going on.
            learner.warm_up(spec.batch_size).await?;
        }
        learner.load(state).await?;
        Ok(learner)
    }

    fn family(&self, spec: &Spec) -> Family {
        Family::choose(spec.kernels, self.context.info.software)
    }

    fn plan(&self, spec: &Spec) -> Result<Plan> {
        let DeviceInfo { name, f16, .. } = &self.context.info;
        if spec.precision == Precision::F16 && !f16 {
            return Err(Error::settings(format!(
                "precision=f16 needs an adapter with the shader-f16 feature, which {name} lacks. Use precision=f32"
            )));
        }
        plan::fit(spec, self.family(spec), self.limits)
    }
}
