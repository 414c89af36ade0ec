//! A [`Service`] on a Web Worker. `www/worker.js` gets a compiled module, and holds requests until the service
//! listens. A reply is an array, and a string tells of the worker's death. Messages take the worker's own channel,
//! because Safari sends those of a `MessagePort` through the main thread, where drawing would hold them up.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::OnceLock;

use futures::channel::mpsc;
use js_sys::{Array, Promise, WebAssembly};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent, Response, WorkerOptions};

use super::{describe, lag_ms, match_lag, message, property};
use crate::error::{Error, Result};
use crate::messages::Language;
use crate::platform::Service;

static BUILD: OnceLock<&str> = OnceLock::new();

/// Each binary calls this first, with a text that is the same in all binaries of one build.
pub fn set_build(build: &'static str) {
    _ = BUILD.set(build);
}

/// Worker files have no hash in their names, so this gets them past a stale cache. It also tells that the site
/// has changed under an open page.
pub fn build() -> &'static str {
    BUILD.get().copied().unwrap_or_default()
}

#[wasm_bindgen]
extern "C" {
    fn fetch(url: &str) -> Promise;

    /// The address of the JavaScript that this binary runs with.
    #[wasm_bindgen(thread_local_v2, js_namespace = ["import", "meta"], js_name = url)]
    static OWN_SCRIPT: JsValue;
}

/// Can go to another worker.
pub trait Portable: 'static {}
impl<T: 'static> Portable for T {}

pub struct Worker<S: Service> {
    worker: web_sys::Worker,
    /// What was sent while the code was still being fetched.
    early: Rc<RefCell<Option<Vec<Array>>>>,
    fail: Rc<dyn Fn(Error)>,
    _handler: Closure<dyn Fn(MessageEvent)>,
    service: PhantomData<S>,
}

/// Starts the service. `listen` gets each reply, and an error if the worker dies.
pub fn spawn<S: Service>(listen: impl Fn(Result<S::Reply>) + 'static) -> Result<Worker<S>> {
    let refused = |error| Error::worker(t!(platform_cannot_start_worker, cause = describe(&error)));
    let options = WorkerOptions::new();
    options.set_name(S::NAME);
    let worker =
        web_sys::Worker::new_with_options(&format!("worker.js?v={}", build()), &options).map_err(refused)?;

    let listen = Rc::new(listen);
    let fail: Rc<dyn Fn(Error)> = Rc::new({
        let listen = listen.clone();
        move |error| listen(Err(error))
    });
    let handler = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| {
        let data = property(&event, "data");
        if data.is_array() {
            return listen(message::read(data));
        }
        // Otherwise an error event goes on to this worker's own parent.
        event.prevent_default();
        let cause = data.as_string().or_else(|| property(&event, "message").as_string());
        listen(Err(Error::worker(cause.unwrap_or_else(|| t!(platform_worker_script_missing)))));
    });
    worker.set_onmessage(Some(handler.as_ref().unchecked_ref()));
    worker.set_onerror(Some(handler.as_ref().unchecked_ref()));

    let early = Rc::new(RefCell::new(Some(Vec::<Array>::new())));
    let (child, fail_if_wanted, waiting) = (worker.clone(), Rc::downgrade(&fail), early.clone());
    spawn_local(async move {
        let started = code::<S>().await.and_then(|(script, module)| {
            let (tag, messages) = Language::current().map_or(("", ""), |it| (&it.tag, &it.source));
            let chunks = property(&js_sys::global(), "loaderlabChunks");
            let start =
                [script, module, chunks, build().into(), lag_ms().into(), tag.into(), messages.into()];
            child.post_message(&Array::from_iter(start))?;
            waiting
                .take()
                .into_iter()
                .flatten()
                .try_for_each(|parts| child.post_message_with_transfer(&parts, &message::buffers(&parts)))
        });
        if let (Err(error), Some(fail)) = (started, fail_if_wanted.upgrade()) {
            fail(Error::worker(t!(platform_cannot_load_module, name = S::NAME, cause = describe(&error))));
        }
    });
    Ok(Worker { worker, early, fail, _handler: handler, service: PhantomData })
}

impl<S: Service> Worker<S> {
    pub fn send(&self, request: S::Request) {
        let sent = message::post(&request, |parts, buffers| match &mut *self.early.borrow_mut() {
            Some(early) => {
                early.push(parts.clone());
                Ok(())
            }
            None => self.worker.post_message_with_transfer(parts, buffers),
        });
        sent.unwrap_or_else(&*self.fail);
    }
}

impl<S: Service> Drop for Worker<S> {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        // Chromium lets a busy worker run on until it yields, which is why long work has a `Yielder`.
        self.worker.terminate();
    }
}

/// Runs the service in this worker: all that a worker's `main` does.
pub fn serve<S: Service>() {
    std::panic::set_hook(Box::new(|panic| report_death(&t!(platform_panicked, cause = panic.to_string()))));
    let parent = property(&js_sys::global(), "loaderlabParent");
    let text = |name| property(&parent, name).as_string().unwrap_or_default();
    Language::new(&text("language"), text("messages")).choose();
    if property(&parent, "build") != build() {
        return report_death(&t!(platform_site_updated));
    }
    match_lag(property(&parent, "lagMs").as_f64().unwrap_or_else(lag_ms));
    let (requests, inbox) = mpsc::unbounded();
    let receive = move |parts: JsValue| match message::read(parts) {
        Ok(request) => drop(requests.unbounded_send(request)),
        Err(error) => report_death(&error.to_string()),
    };
    property(&parent, "requests").unchecked_into::<Array>().iter().for_each(&receive);
    property(&parent, "requests").unchecked_into::<Array>().set_length(0);
    let on_request = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| receive(event.data()));
    let scope = scope();
    scope.set_onmessage(Some(on_request.into_js_value().unchecked_ref()));
    spawn_local(S::serve(inbox, move |reply| {
        if let Err(error) =
            message::post(&reply, |parts, buffers| scope.post_message_with_transfer(parts, buffers))
        {
            report_death(&error.to_string());
        }
    }));
}

/// The name that this worker was started under, or `None` on the page.
pub fn worker_name() -> Option<String> {
    js_sys::global().dyn_ref::<DedicatedWorkerGlobalScope>().map(DedicatedWorkerGlobalScope::name)
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn report_death(cause: &str) {
    let _ = scope().post_message(&cause.into());
}

/// The service's script and compiled module. The page's own are compiled once, however many workers run them.
async fn code<S: Service>() -> Result<(JsValue, JsValue), JsValue> {
    match S::BINARY {
        Some(name) => Ok((format!("./{name}.js?v={}", build()).into(), compile(name).await?)),
        None => Ok((OWN_SCRIPT.with(Clone::clone), wasm_bindgen::module())),
    }
}

async fn compile(name: &str) -> Result<JsValue, JsValue> {
    let response: Response =
        JsFuture::from(fetch(&format!("{name}_bg.wasm?v={}", build()))).await?.unchecked_into();
    if !response.ok() {
        return Err(t!(platform_http_status, status = response.status()).into());
    }
    // Streaming lets the browser cache the machine code, but not every host sends the type it needs.
    let compiling = if response.headers().get("content-type")?.as_deref() == Some("application/wasm") {
        WebAssembly::compile_streaming(&Promise::resolve(&JsValue::from(response)))
    } else {
        WebAssembly::compile(&JsFuture::from(response.array_buffer()?).await?)
    };
    JsFuture::from(compiling).await
}
