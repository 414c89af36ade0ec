//! A device's own threads: a rayon pool natively, and only the calling thread in the browser.
//! Sums are split by the size of the work, never by the number of threads, so results repeat.

pub use target::{Threads, each, gemm_parallelism};

/// The most parts into which a sum is split.
pub const MAX_PARTS: usize = 32;

#[cfg(not(target_arch = "wasm32"))]
mod target {
    use rayon::prelude::*;

    use crate::error::{Error, Result};

    pub struct Threads(rayon::ThreadPool);

    impl Threads {
        pub fn new(count: usize) -> Result<Self> {
            let pool =
                rayon::ThreadPoolBuilder::new().num_threads(count).thread_name(|n| format!("compute {n}"));
            let refused = |cause: rayon::ThreadPoolBuildError| {
                Error::device(t!(cpu_threads_refused, count, cause = cause.to_string()))
            };
            pool.build().map(Self).map_err(refused)
        }

        /// Inside `work`, `each` and `gemm_parallelism` use these threads.
        pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
            self.0.install(work)
        }
    }

    pub fn each<T: Send>(tasks: impl Iterator<Item = T>, work: impl Fn(T) + Send + Sync) {
        tasks.collect::<Vec<T>>().into_par_iter().for_each(work);
    }

    pub fn gemm_parallelism() -> gemm::Parallelism {
        gemm::Parallelism::Rayon(rayon::current_num_threads())
    }
}

#[cfg(target_arch = "wasm32")]
mod target {
    use crate::error::Result;

    pub struct Threads;

    impl Threads {
        pub fn new(_count: usize) -> Result<Self> {
            Ok(Self)
        }

        pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
            work()
        }
    }

    pub fn each<T>(tasks: impl Iterator<Item = T>, work: impl Fn(T)) {
        tasks.for_each(work);
    }

    pub fn gemm_parallelism() -> gemm::Parallelism {
        gemm::Parallelism::None
    }
}
