//! Input for steps that are only timed: images in which every unit of a network has something to do.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::loader::{Batch, Images};
use crate::model::IMAGE_LEN;
use crate::platform::Bulk;

pub fn images(samples: usize) -> Vec<f32> {
    let mut rng = Pcg32::seed_from_u64(0);
    (0..samples * IMAGE_LEN).map(|_| 2.0 * rng.random::<f32>() - 1.0).collect()
}

pub fn batch(samples: usize) -> Batch {
    Batch { images: Images::Normalized(Bulk(images(samples))), labels: vec![0; samples] }
}
