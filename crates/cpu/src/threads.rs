//! A device's own threads: a rayon pool natively, and only the calling thread in the browser.
//! Sums are split by the size of the work, never by the number of threads, so results repeat.

pub use target::{Threads, each, gemm_parallelism, widest_simd};

/// The most parts into which a sum is split.
pub const MAX_PARTS: usize = 32;

#[cfg(not(target_arch = "wasm32"))]
mod target {
    use loaderlab_core::error::{Error, Result};
    use loaderlab_core::t;
    use rayon::prelude::*;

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

    /// Compiles `work` once for each width of SIMD, and runs the widest that this processor has. That reaches only
    /// code that is inlined, so `work` and all that it calls are `#[inline(always)]`.
    #[inline(always)]
    pub fn widest_simd<T>(work: impl FnOnce() -> T) -> T {
        struct Work<F>(F);
        impl<T, F: FnOnce() -> T> pulp::WithSimd for Work<F> {
            type Output = T;

            #[inline(always)]
            fn with_simd<S: pulp::Simd>(self, _: S) -> T {
                self.0()
            }
        }
        pulp::Arch::new().dispatch(Work(work))
    }
}

#[cfg(target_arch = "wasm32")]
mod target {
    use loaderlab_core::error::Result;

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

    pub fn widest_simd<T>(work: impl FnOnce() -> T) -> T {
        work()
    }
}

/// Lends this thread's scratch memory, cut to these lengths and holding anything. It is kept from task to task,
/// since fresh memory costs a page fault for every 4 KiB.
pub fn with_scratch<const N: usize, T>(lens: [usize; N], work: impl FnOnce([&mut [f32]; N]) -> T) -> T {
    /// A cache line, in values.
    const LINE: usize = 16;
    thread_local!(static SCRATCH: std::cell::RefCell<Vec<f32>> = const { std::cell::RefCell::new(Vec::new()) });
    SCRATCH.with_borrow_mut(|scratch| {
        let needed = lens.iter().sum::<usize>() + (N + 1) * LINE;
        if scratch.len() < needed {
            *scratch = vec![0.0; needed];
        }
        let aligned = scratch.as_ptr().align_offset(LINE * size_of::<f32>()).min(LINE);
        let mut rest = &mut scratch[aligned..];
        work(
            lens.map(|len| {
                &mut rest.split_off_mut(..len.next_multiple_of(LINE)).expect("there is room")[..len]
            }),
        )
    })
}
