//! How far opening or downloading has got.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Such as "Reading data_batch_1.bin".
    pub doing: String,
    pub done_bytes: u64,
    pub total_bytes: Option<u64>,
}

impl Progress {
    pub fn share(&self) -> Option<f64> {
        self.total_bytes.map(|total| self.done_bytes as f64 / total.max(1) as f64)
    }
}
