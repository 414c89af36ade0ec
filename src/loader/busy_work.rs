//! `cpu_work_ms`: a fixed amount of arithmetic. Unlike a sleep, it takes longer when cores are short.

use std::hint::black_box;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::platform::{self, Yielder};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BusyWork {
    rounds: u64,
}

/// The best of several tries, which is the speed on an idle core. Where the thread's own CPU time
/// is known it is used, so that other programs do not matter at all.
static ROUNDS_PER_MS: LazyLock<f64> = LazyLock::new(|| {
    let now_ms = || platform::thread_cpu_ms().unwrap_or_else(platform::now_ms);
    let speed = |_| {
        let (start_ms, mut rounds) = (now_ms(), 0.0);
        while now_ms() - start_ms < 12.0 {
            round();
            rounds += 1.0;
        }
        rounds / (now_ms() - start_ms)
    };
    (0..5).map(speed).fold(0.0, f64::max)
});

impl BusyWork {
    /// The first call with some work to do measures this machine, which takes 60 ms.
    pub fn lasting(ms: f64) -> Self {
        Self { rounds: if ms > 0.0 { (ms * *ROUNDS_PER_MS).ceil() as u64 } else { 0 } }
    }

    pub async fn run(self, yielder: &mut Yielder) {
        for _ in 0..self.rounds {
            round();
            yielder.yield_if_due().await;
        }
    }
}

/// Each operation needs the one before, so no compiler can shorten or vectorise the chain.
#[inline(never)]
fn round() {
    let step = |x: u32, _| (x ^ (x >> 15)).wrapping_mul(0x9e37_79b1);
    black_box((0..20_000).fold(black_box(1), step));
}
