//! Obeying commands. They are taken between steps, while the trainer waits for a batch.

use std::pin::pin;

use futures::future::{Either, select};

use super::Trainer;
use crate::config::Config;
use crate::error::ErrorKind;
use crate::loader::{Batch, BatchOrigin};
use crate::train::commands::{Command, Commands, Halt};
use crate::train::event::Event;

impl Trainer<'_> {
    pub(super) async fn next_batch(
        &mut self,
        commands: &mut Commands<'_>,
    ) -> Result<(Batch, BatchOrigin), Halt> {
        loop {
            let command = match select(pin!(commands.next()), pin!(self.loader.next())).await {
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
