//! The device of `dry_run=true`: it takes batches and does nothing with them, so that the loader
//! can be timed alone.

use futures::FutureExt;
use futures::future::LocalBoxFuture;

use crate::device::{Device, Finished, Footprint, Rates, State};
use crate::error::{Error, Result};
use crate::loader::Batch;
use crate::platform::now_ms;

pub struct DryRun {
    state: State,
    last_step_ms: Option<f64>,
}

impl DryRun {
    pub fn new(state: State) -> Self {
        Self { state, last_step_ms: None }
    }
}

impl Device for DryRun {
    fn upload(&mut self, _: &Batch) -> Result<()> {
        Ok(())
    }

    fn submit(&mut self, _: Rates) -> Result<()> {
        Ok(())
    }

    fn try_collect(&mut self) -> Result<Option<Finished>> {
        Ok(None)
    }

    fn collect(&mut self) -> LocalBoxFuture<'_, Result<Finished>> {
        let begin_ms = now_ms();
        let finished = Finished {
            loss: f32::NAN,
            loss_scale: None,
            skipped: false,
            begin_ms,
            gap_ms: self.last_step_ms.replace(begin_ms).map(|last_ms| begin_ms - last_ms),
            span_ms: 0.0,
            busy_ms: 0.0,
            first_submit_ms: 0.0,
            held_ms: 0.0,
            estimated: false,
        };
        async move { Ok(finished) }.boxed_local()
    }

    fn logits<'a>(&'a mut self, _: &'a Batch) -> LocalBoxFuture<'a, Result<Vec<f32>>> {
        async { Err(Error::settings(t!(dry_run_has_no_network))) }.boxed_local()
    }

    fn state(&mut self) -> LocalBoxFuture<'_, Result<State>> {
        async { Ok(self.state.clone()) }.boxed_local()
    }

    fn footprint(&self) -> Footprint {
        Footprint::default()
    }
}
