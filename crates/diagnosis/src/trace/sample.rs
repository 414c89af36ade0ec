//! Writes the trace that torch.profiler would of an imagined job. It is the page's sample, and it gives tests
//! traces whose causes are known.

use std::fmt::Write;

pub const SIMULATED_DEVICE: &str = "Simulated GPU";

/// Times are in milliseconds.
#[derive(Clone, Copy, Debug)]
pub struct Imagined {
    pub steps: usize,
    pub rank: usize,
    /// `None` leaves the loader's spans out.
    pub load_ms: Option<f64>,
    pub copy_ms: f64,
    pub is_copy_blocking: bool,
    pub kernels: usize,
    pub kernel_ms: f64,
    /// The host's time for each of them.
    pub launch_ms: f64,
    pub all_reduce_ms: f64,
    pub barrier_ms: f64,
    pub calls_item: bool,
    pub logging_ms: f64,
}

struct Writer {
    json: String,
    host_ms: f64,
    gpu_free_ms: f64,
    launches: u32,
}

impl Imagined {
    /// A first training loop, with the usual faults.
    pub const SAMPLE: Self = Self {
        steps: 16,
        rank: 0,
        load_ms: Some(38.0),
        copy_ms: 3.0,
        is_copy_blocking: true,
        kernels: 90,
        kernel_ms: 0.5,
        launch_ms: 0.08,
        all_reduce_ms: 0.0,
        barrier_ms: 0.0,
        calls_item: true,
        logging_ms: 7.0,
    };

    pub fn trace(&self) -> String {
        let opening = format!(
            r#"{{"deviceProperties":[{{"id":0,"name":"{SIMULATED_DEVICE}"}}],"distributedInfo":{{"rank":"#
        );
        let json = format!(r#"{opening}{}}},"traceEvents":[{{"ph":"M"}}"#, self.rank);
        let mut writer = Writer { json, host_ms: 0.0, gpu_free_ms: 0.0, launches: 0 };
        for step in 0..self.steps {
            writer.within("user_annotation", &format!("ProfilerStep#{step}"), |it| {
                it.within("python_function", "train.py(41): train_step", |it| self.step(it, step));
            });
        }
        writer.json + "]}"
    }

    fn step(&self, it: &mut Writer, step: usize) {
        if let Some(ms) = self.load_ms {
            let name = "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__";
            it.within("user_annotation", name, |it| it.host_ms += ms * [1.0, 0.85, 1.2, 0.95][step % 4]);
        }
        it.within("cpu_op", "aten::to", |it| {
            let name = if self.is_copy_blocking {
                "Memcpy HtoD (Pageable -> Device)"
            } else {
                "Memcpy HtoD (Pinned -> Device)"
            };
            it.launch("cudaMemcpyAsync", ("gpu_memcpy", name), self.copy_ms);
            if self.is_copy_blocking {
                it.synchronise();
            }
        });
        for kernel in 0..self.kernels {
            let name = if 3 * kernel < self.kernels { "aten::conv2d" } else { "ConvolutionBackward0" };
            it.within("cpu_op", name, |it| {
                it.host_ms += self.launch_ms;
                it.launch("cudaLaunchKernel", ("kernel", "convolution"), self.kernel_ms);
            });
        }
        if self.all_reduce_ms > 0.0 {
            it.launch("cudaLaunchKernel", ("kernel", "ncclDevKernel_AllReduce"), self.all_reduce_ms);
        }
        it.within("user_annotation", "Optimizer.step#SGD.step", |it| {
            it.launch("cudaLaunchKernel", ("kernel", "sgd"), 0.01)
        });
        if self.calls_item {
            it.within("cpu_op", "aten::item", Writer::synchronise);
        }
        it.within("user_annotation", "gloo:barrier", |it| it.host_ms += self.barrier_ms);
        it.within("python_function", "train.py(28): log_metrics", |it| it.host_ms += self.logging_ms);
    }
}

impl Writer {
    fn event(
        &mut self,
        category: &str,
        name: &str,
        pid: u32,
        [start_ms, end_ms]: [f64; 2],
        correlation: u32,
    ) {
        let (ts, dur) = (1e3 * start_ms, 1e3 * (end_ms - start_ms));
        let (ids, args) =
            (format!(r#""pid":{pid},"tid":7"#), format!(r#""args":{{"correlation":{correlation}}}"#));
        _ = write!(
            self.json,
            ",\n{{\"ph\":\"X\",\"cat\":\"{category}\",\"name\":\"{name}\",{ids},\"ts\":{ts:.3},\"dur\":{dur:.3},{args}}}"
        );
    }

    fn within(&mut self, category: &str, name: &str, body: impl FnOnce(&mut Self)) {
        let start_ms = self.host_ms;
        body(self);
        self.event(category, name, 100, [start_ms, self.host_ms], 0);
    }

    fn launch(&mut self, call: &str, (category, name): (&str, &str), ms: f64) {
        (self.launches, self.host_ms) = (self.launches + 1, self.host_ms + 0.005);
        self.event("cuda_runtime", call, 100, [self.host_ms - 0.005, self.host_ms], self.launches);
        self.gpu_free_ms = self.gpu_free_ms.max(self.host_ms) + ms;
        self.event(category, name, 0, [self.gpu_free_ms - ms, self.gpu_free_ms], self.launches);
    }

    fn synchronise(&mut self) {
        self.within("cuda_runtime", "cudaStreamSynchronize", |it| {
            it.host_ms = it.host_ms.max(it.gpu_free_ms) + 0.005
        });
    }
}
