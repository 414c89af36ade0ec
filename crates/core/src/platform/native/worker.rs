//! A [`Service`] on a thread.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::thread::JoinHandle;

use futures::channel::{mpsc, oneshot};
use futures::executor::block_on;
use futures::future::select;

use crate::error::{Error, Result};
use crate::platform::Service;

/// Can go to another worker.
pub trait Portable: Send + 'static {}
impl<T: Send + 'static> Portable for T {}

pub struct Worker<S: Service> {
    requests: mpsc::UnboundedSender<S::Request>,
    // Dropped first, which ends the thread.
    _ends_on_drop: oneshot::Sender<()>,
    _thread: JoinOnDrop,
}

/// A process that exits while a thread is still inside the GPU's driver crashes.
pub struct JoinOnDrop(pub Option<JoinHandle<()>>);

impl Drop for JoinOnDrop {
    fn drop(&mut self) {
        _ = self.0.take().map(JoinHandle::join);
    }
}

/// Starts the service. `listen` gets each reply, and an error if the worker dies.
pub fn spawn<S: Service>(listen: impl Fn(Result<S::Reply>) + Send + Sync + 'static) -> Result<Worker<S>> {
    let (requests, inbox) = mpsc::unbounded();
    let (ends_on_drop, dropped) = oneshot::channel();
    let listen = Arc::new(listen);
    let body = move || {
        let replies = listen.clone();
        let serve = S::serve(inbox, move |reply| replies(Ok(reply)));
        let run = AssertUnwindSafe(|| drop(block_on(select(dropped, pin!(serve)))));
        if let Err(panic) = catch_unwind(run) {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            listen(Err(Error::worker(match text.or(panic.downcast_ref::<&str>().copied()) {
                Some(cause) => t!(platform_panicked, cause),
                None => t!(platform_panicked_silently),
            })));
        }
    };
    let thread = std::thread::Builder::new()
        .name(S::NAME.into())
        .spawn(body)
        .map_err(|error| Error::worker(t!(platform_cannot_start_thread, name = S::NAME, error)))?;
    Ok(Worker { requests, _ends_on_drop: ends_on_drop, _thread: JoinOnDrop(S::USES_GPU.then_some(thread)) })
}

impl<S: Service> Worker<S> {
    pub fn send(&self, request: S::Request) {
        // A dead worker has already told its listener.
        let _ = self.requests.unbounded_send(request);
    }
}
