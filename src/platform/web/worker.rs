//! A [`Service`] on a Web Worker. `www/worker.js` gets a compiled module and a message port, which
//! queues requests until the service listens. The worker's own channel carries only news of its death.

use std::marker::PhantomData;
use std::rc::Rc;

use futures::channel::mpsc;
use js_sys::{Array, Promise, WebAssembly};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    DedicatedWorkerGlobalScope, MessageChannel, MessageEvent, MessagePort, Response, WorkerOptions,
};

use super::{describe, lag_ms, match_lag, message, property};
use crate::error::{Error, Result};
use crate::platform::Service;

/// The same in both binaries of one build. Worker files have no hash in their names, so this is
/// what gets them past a stale cache, and what tells that the site changed under an open page.
const BUILD: &str = match option_env!("LOADERLAB_BUILD") {
    Some(build) => build,
    None => env!("CARGO_PKG_VERSION"),
};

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
    port: MessagePort,
    fail: Rc<dyn Fn(Error)>,
    _handlers: [Closure<dyn Fn(MessageEvent)>; 2],
    service: PhantomData<S>,
}

/// Starts the service. `listen` gets each reply, and an error if the worker dies.
pub fn spawn<S: Service>(listen: impl Fn(Result<S::Reply>) + 'static) -> Result<Worker<S>> {
    let refused = |error| Error::worker(t!(platform_cannot_start_worker, cause = describe(&error)));
    let options = WorkerOptions::new();
    options.set_name(S::NAME);
    let worker = web_sys::Worker::new_with_options(&format!("worker.js?v={BUILD}"), &options);
    let (worker, channel) = (worker.map_err(refused)?, MessageChannel::new().map_err(refused)?);
    let port = channel.port1();

    let listen = Rc::new(listen);
    let fail: Rc<dyn Fn(Error)> = Rc::new({
        let listen = listen.clone();
        move |error| listen(Err(error))
    });
    let on_reply = Closure::<dyn Fn(_)>::new(move |event: MessageEvent| listen(message::read(event.data())));
    let on_death = Closure::<dyn Fn(_)>::new({
        let fail = fail.clone();
        move |event: MessageEvent| {
            // Otherwise an error event goes on to this worker's own parent.
            event.prevent_default();
            let cause = ["data", "message"].iter().find_map(|name| property(&event, name).as_string());
            fail(Error::worker(cause.unwrap_or_else(|| t!(platform_worker_script_missing))));
        }
    });
    port.set_onmessage(Some(on_reply.as_ref().unchecked_ref()));
    worker.set_onmessage(Some(on_death.as_ref().unchecked_ref()));
    worker.set_onerror(Some(on_death.as_ref().unchecked_ref()));

    let (child, fail_if_wanted) = (worker.clone(), Rc::downgrade(&fail));
    spawn_local(async move {
        let started = code::<S>().await.and_then(|(script, module)| {
            let start = Array::of5(&script, &module, &BUILD.into(), &lag_ms().into(), &channel.port2());
            child.post_message_with_transfer(&start, &Array::of1(&channel.port2()))
        });
        if let (Err(error), Some(fail)) = (started, fail_if_wanted.upgrade()) {
            fail(Error::worker(t!(platform_cannot_load_module, name = S::NAME, cause = describe(&error))));
        }
    });
    Ok(Worker { worker, port, fail, _handlers: [on_reply, on_death], service: PhantomData })
}

impl<S: Service> Worker<S> {
    pub fn send(&self, request: S::Request) {
        if let Err(error) = message::post(&self.port, &request) {
            (self.fail)(error);
        }
    }
}

impl<S: Service> Drop for Worker<S> {
    fn drop(&mut self) {
        self.port.set_onmessage(None);
        self.port.close();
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
    if property(&parent, "build") != BUILD {
        return report_death(&t!(platform_site_updated));
    }
    match_lag(property(&parent, "lagMs").as_f64().unwrap_or_else(lag_ms));
    let port: MessagePort = property(&parent, "port").unchecked_into();
    let (requests, inbox) = mpsc::unbounded();
    let on_request =
        Closure::<dyn Fn(_)>::new(move |event: MessageEvent| match message::read(event.data()) {
            Ok(request) => drop(requests.unbounded_send(request)),
            Err(error) => report_death(&error.to_string()),
        });
    port.set_onmessage(Some(on_request.into_js_value().unchecked_ref()));
    spawn_local(S::serve(inbox, move |reply| {
        if let Err(error) = message::post(&port, &reply) {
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

fn report_death(cause: &str) {
    let _ = scope().post_message(&cause.into());
}

/// The service's script and compiled module. The page's own are compiled once, however many workers run them.
async fn code<S: Service>() -> Result<(JsValue, JsValue), JsValue> {
    if S::ON_DEMAND {
        Ok((format!("./{}.js?v={BUILD}", S::NAME).into(), compile(S::NAME).await?))
    } else {
        Ok((OWN_SCRIPT.with(Clone::clone), wasm_bindgen::module()))
    }
}

async fn compile(name: &str) -> Result<JsValue, JsValue> {
    let response: Response =
        JsFuture::from(fetch(&format!("{name}_bg.wasm?v={BUILD}"))).await?.unchecked_into();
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
