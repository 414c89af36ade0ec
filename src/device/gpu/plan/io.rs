//! The buffers through which the host feeds a step and reads its results.

use super::buffer::View;
use super::layout::Layout;

pub struct Io {
    /// A batch is cut into chunks of this many samples, so that no activation passes a binding's limit.
    pub chunk_samples: u64,
    /// A `BatchUniform` for each chunk, `ALIGNMENT` apart.
    pub batch: View,
    pub status: View,
    pub labels: View,
    /// Normalised images, for each chunk.
    pub images: Vec<View>,
    pub augment: Option<AugmentInputs>,
    /// The f32 result of evaluation, for each chunk.
    pub logits: Vec<View>,
    pub logits_layout: Layout,
}

/// What the augment shader reads.
pub struct AugmentInputs {
    /// The batch or the whole training set, cut between images.
    pub pixels: Vec<View>,
    pub indices: View,
    pub draws: View,
}
