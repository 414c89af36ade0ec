//! An open adapter: it checks whether a model fits, and builds it.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::LocalBoxFuture;

use super::context::Context;
#[cfg(not(target_arch = "wasm32"))]
use super::listing::{self, NamedKernel};
use super::model::GpuModel;
use super::plan::{self, Family, Limits, MEMORY_VARIABLE, Plan};
use super::program::PipelineCache;
use super::winners::Winners;
use crate::config::{Kernels, Precision, Timing};
use crate::device::{Clock, Device, DeviceInfo, Footprint, Spec, State};
use crate::error::{Error, Result};
use crate::platform::IN_BROWSER;

/// It caches the pipelines that it has compiled, so building a model again is quick.
pub struct Gpu {
    pub(super) pipelines: PipelineCache,
    /// How `compile_ahead` went.
    pub(super) ahead: RefCell<Option<LocalBoxFuture<'static, Result<()>>>>,
    pub(super) limits: Limits,
    pub(super) winners: Winners,
    pub(super) context: Rc<Context>,
}

/// What a step of `spec` would cost on a real GPU, whether or not it would fit. It needs no adapter.
pub fn footprint(spec: &Spec) -> Footprint {
    plan::footprint(spec, Family::choose(spec.kernels, Limits::DEFAULT), Limits::DEFAULT)
}

impl Gpu {
    /// Opens the best adapter, or natively the best whose name contains `adapter`.
    pub async fn open(timing: Timing, adapter: Option<&str>) -> Result<Self> {
        let mut memory_bytes = Limits::DEFAULT.memory_bytes;
        if let Ok(text) = std::env::var(MEMORY_VARIABLE) {
            let gib = text.trim().parse::<f64>().ok().filter(|gib| *gib > 0.0 && *gib <= 1024.0);
            let refusal = || t!(gpu_bad_memory_variable, variable = MEMORY_VARIABLE, text);
            memory_bytes = (gib.ok_or_else(|| Error::settings(refusal()))? * f64::from(1 << 30)) as u64;
        }
        let context = Context::open(timing, adapter).await?;
        Ok(Self {
            pipelines: PipelineCache::default(),
            ahead: RefCell::default(),
            limits: Limits { memory_bytes, ..context.limits },
            winners: Winners::open(&context).await,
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
        let compile = || dispatches.for_each(|each| drop(self.pipelines.compile(&self.context, each)));
        self.ahead.replace(Some(self.context.in_error_scope(compile).1));
    }

    /// Puts a model on the GPU, with every kernel compiled and run once.
    pub async fn build(&self, spec: &Spec, state: &State) -> Result<Box<dyn Device>> {
        Ok(Box::new(self.build_model(spec, state).await?))
    }

    pub(super) async fn build_model(&self, spec: &Spec, state: &State) -> Result<GpuModel> {
        self.context.check()?;
        let plan = self.plan(spec)?;
        let footprint = Footprint {
            tuned_matmuls: plan.tuned_matmuls,
            ..plan::footprint(spec, self.family(spec), self.limits)
        };
        if let Some(ahead) = self.ahead.take()
            && ahead.await.is_err()
        {
            self.pipelines.clear();
        }
        let create = || GpuModel::new(&self.context, &self.pipelines, spec, plan, footprint);
        // A pipeline that failed reports its cause only once, so it must not stay in the cache.
        let mut model = self.context.try_create(create).await.inspect_err(|_| self.pipelines.clear())?;
        model.warm_up(1).await?;
        if IN_BROWSER && self.context.info.timing == Clock::Host {
            // Estimates there lean on having seen one whole step with nothing else going on.
            model.warm_up(spec.batch_size).await?;
        }
        model.load(state).await?;
        Ok(model)
    }

    fn family(&self, spec: &Spec) -> Family {
        Family::choose(spec.kernels, self.limits)
    }

    pub(super) fn plan(&self, spec: &Spec) -> Result<Plan> {
        let DeviceInfo { name, f16, .. } = &self.context.info;
        if spec.precision == Precision::F16 && !f16 {
            return Err(Error::settings(t!(gpu_no_f16, adapter = name)));
        }
        let mut plan = plan::fit(spec, self.family(spec), self.limits)?;
        if matches!(spec.kernels, Kernels::Auto | Kernels::Tuned) {
            plan.retile(|product| self.winners.get(product, self.limits));
        }
        Ok(plan)
    }
}
