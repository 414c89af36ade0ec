//! Finding a WebGPU adapter, and learning when it has finished something, with each browser's quirks.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use js_sys::{Array, Function, Object, Proxy, Reflect};
use wasm_bindgen::prelude::*;

use crate::error::{Error, Result};
use crate::platform::{now_ms, property, sleep, user_agent};

/// A browser offers one adapter and no choice.
pub async fn adapter_names() -> Vec<String> {
    Vec::new()
}

pub async fn find_adapter(_wanted: Option<&str>) -> Result<wgpu::Adapter> {
    if property(&js_sys::global(), "isSecureContext").is_falsy() {
        return Err(Error::device(t!(webgpu_insecure_origin)));
    }
    if property(&navigator(), "gpu").is_falsy() {
        return Err(Error::device(t!(webgpu_missing)));
    }
    DROP_UNKNOWN_LIMITS.with(|()| ());
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    instance.request_adapter(&options).await.map_err(|_| Error::device(t!(webgpu_no_adapter)))
}

/// Browsers often withhold the description, which is all that wgpu passes on.
pub fn adapter_name(device: &wgpu::Device) -> String {
    let info = device.as_webgpu().map(|device| property(device, "adapterInfo")).unwrap_or_default();
    let field = |name| property(&info, name).as_string().filter(|text| !text.is_empty());
    let maker: Vec<String> = [field("vendor"), field("architecture")].into_iter().flatten().collect();
    field("description")
        .unwrap_or_else(|| if maker.is_empty() { "WebGPU adapter".into() } else { maker.join(" ") })
}

fn navigator() -> JsValue {
    property(&js_sys::global(), "navigator")
}

thread_local! {
    /// wgpu asks for every limit that it knows, and an older browser rejects a name that it does not.
    /// So `requestDevice` is wrapped, once, to leave out those that the adapter does not list.
    static DROP_UNKNOWN_LIMITS: () = {
        let request = |original: Function, adapter: JsValue, arguments: Array| {
            let (known, wanted) = (property(&adapter, "limits"), property(&arguments.get(0), "requiredLimits"));
            if let Some(wanted) = wanted.dyn_ref::<Object>() {
                for name in Object::keys(wanted) {
                    if Reflect::get(&known, &name)?.is_undefined() {
                        Reflect::delete_property(wanted, &name)?;
                    }
                }
            }
            original.apply(&adapter, &arguments)
        };
        let request = Closure::<dyn Fn(Function, JsValue, Array) -> Result<JsValue, JsValue>>::new(request);
        let (handler, prototype) = (Object::new(), property(&property(&js_sys::global(), "GPUAdapter"), "prototype"));
        let original = property(&prototype, "requestDevice");
        if original.is_function() && Reflect::set(&handler, &"apply".into(), &request.into_js_value()).is_ok() {
            _ = Reflect::set(&prototype, &"requestDevice".into(), &Proxy::new(&original, &handler));
        }
    };
}

/// Ticks while work is unfinished. A late tick shows that the thread was busy, which delays callbacks too.
pub struct QueueWatcher(Rc<Ticker>);

struct Ticker {
    queue: wgpu::Queue,
    /// Firefox looks for finished work only every 100 ms, or when something is submitted.
    needs_empty_submits: bool,
    unfinished: Arc<AtomicUsize>,
    running: Cell<bool>,
    last_tick_ms: Cell<f64>,
    /// The last stretch for which the thread did not get back to its event loop.
    stall_ms: Cell<[f64; 2]>,
}

const TICK_MS: f64 = 4.0;
const STALL_MS: f64 = 3.0 * TICK_MS;

impl QueueWatcher {
    pub fn new(_: &wgpu::Device, queue: &wgpu::Queue, _on_lost: impl Fn() + Send + 'static) -> Result<Self> {
        Ok(Self(Rc::new(Ticker {
            queue: queue.clone(),
            needs_empty_submits: user_agent().contains("Firefox"),
            unfinished: Arc::default(),
            running: Cell::new(false),
            last_tick_ms: Cell::new(0.0),
            stall_ms: Cell::new([0.0; 2]),
        })))
    }

    /// How long the next submit was held up, in milliseconds. A browser's queue always has room.
    pub fn wait_for_queue(&self) -> f64 {
        0.0
    }

    /// Has the callbacks that wait on `submission` run as soon as it finishes.
    pub fn watch(&self, _submission: Option<wgpu::SubmissionIndex>) {
        let unfinished = self.0.unfinished.clone();
        unfinished.fetch_add(1, Ordering::Relaxed);
        self.0.queue.on_submitted_work_done(move || _ = unfinished.fetch_sub(1, Ordering::Relaxed));
        if !self.0.running.replace(true) {
            self.0.last_tick_ms.set(now_ms());
            wasm_bindgen_futures::spawn_local(self.0.clone().run());
        }
    }

    /// Whether a callback that ran at this time marks when the work really ended.
    pub fn was_on_time(&self, callback_ms: f64) -> bool {
        let [stall_start_ms, stall_end_ms] = self.0.stall_ms.get();
        let in_last_stall = (stall_start_ms..stall_end_ms + TICK_MS).contains(&callback_ms);
        !in_last_stall && callback_ms < self.0.last_tick_ms.get() + STALL_MS
    }
}

impl Ticker {
    async fn run(self: Rc<Self>) {
        while self.unfinished.load(Ordering::Relaxed) > 0 && Rc::strong_count(&self) > 1 {
            sleep(TICK_MS).await;
            let now_ms = now_ms();
            let previous_ms = self.last_tick_ms.replace(now_ms);
            if now_ms - previous_ms > STALL_MS {
                self.stall_ms.set([previous_ms + TICK_MS, now_ms]);
            }
            if self.needs_empty_submits {
                self.queue.submit([]);
            }
        }
        self.running.set(false);
    }
}
