//! Obeying commands. They are taken between steps, during a simulated cost or a wait for a batch.

use std::pin::pin;

use futures::future::{Either, select};

use super::Trainer;
use crate::config::Config;
use crate::error::ErrorKind;
use crate::loader::{Batch, BatchOrigin};
use crate::platform;
use crate::train::commands::{Command, Commands, Halt};
use crate::train::event::Event;

impl Trainer<'_> {
    pub(super) async fn next_batch(
        &mut self,
        commands: &mut Commands<'_>,
    ) -> Result<(Batch, BatchOrigin), Halt> {
        loop {
            let batch = async {
                let interludes = self.config.interludes();
                if stand_still(interludes.host_work_before(self.step)).await {
                    self.timer.did_host_work();
                }
                if stand_still(interludes.pause_before(self.step)).await {
                    self.timer.paused();
                }
                self.loader.next().await
            };
            let command = match select(pin!(commands.next()), pin!(batch)).await {
                Either::Left((command, _)) => command,
                Either::Right((delivery, _)) => return Ok(delivery?),
            };
            self.synchronize().await?;
            match command {
                Command::Stop => return Err(Halt::Stopped),
                Command::Resume => {}
                Command::Pause => self.pause(commands).await?,
                Command::Change(wanted) => self.change(wanted, commands).await?,
            }
            self.timer.restart();
        }
    }

    pub(super) async fn pause(&mut self, commands: &mut Commands<'_>) -> Result<(), Halt> {
        (self.context.on_idle)(self.workload());
        loop {
            match commands.next().await {
                Command::Stop => return Err(Halt::Stopped),
                Command::Resume => break,
                Command::Pause => {}
                Command::Change(wanted) => self.change(wanted, commands).await?,
            }
        }
        self.timer.restart();
        Ok(())
    }

    /// Settings that cannot be had are refused, and the run goes on with its own.
    async fn change(&mut self, wanted: Box<Config>, commands: &mut Commands<'_>) -> Result<(), Halt> {
        match commands.unless_stopped(self.rebuild(&wanted)).await {
            Err(Halt::Failed(error)) if error.kind() == ErrorKind::Settings => {
                self.emit(Event::ChangeRefused { wanted, error });
                Ok(())
            }
            outcome => outcome,
        }
    }
}

/// Says whether it took any time.
async fn stand_still(ms: f64) -> bool {
    if ms > 0.0 {
        let end_ms = platform::exact_now_ms() + ms;
        // A short sleep blocks the thread, and a browser sends a step to the GPU only when the task ends.
        platform::yield_now().await;
        platform::sleep_exactly(end_ms - platform::exact_now_ms()).await;
    }
    ms > 0.0
}
