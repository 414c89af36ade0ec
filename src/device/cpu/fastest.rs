//! Which way to compute a convolution.

use super::conv::{Conv, Convolution};

impl Conv {
    /// The page does without Winograd's, to stay small.
    pub fn fastest(self) -> Box<dyn Convolution> {
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(winograd) = super::winograd::Winograd::new(self) {
            return Box::new(winograd);
        }
        Box::new(self)
    }
}
