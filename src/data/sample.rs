//! The built-in sample of CIFAR-10. `assets/sample.py` makes its file and describes the layout.
//! The images are from Alex Krizhevsky, "Learning Multiple Layers of Features from Tiny Images", 2009.

use bytes::{Buf, Bytes};

use super::{CIFAR10_CLASSES, Dataset, Format, Record, Split};
use crate::error::{Error, Result};
use crate::platform;

const TRAIN_IMAGES: usize = 2000;
const TEST_IMAGES: usize = 500;

pub async fn sample() -> Result<Dataset> {
    unpack(platform::sample_file().await?).ok_or_else(|| Error::file(t!(dataset_sample_damaged)))
}

fn unpack(mut file: Bytes) -> Option<Dataset> {
    let mut next = || {
        let label = file.try_get_u8().ok().filter(|&label| usize::from(label) < CIFAR10_CLASSES.len())?;
        let len = file.try_get_u16_le().ok().map(usize::from).filter(|&len| len <= file.len())?;
        Some((Record::picture(file.split_to(len)), label.into()))
    };
    let mut split = |images| (0..images).map(|_| next()).collect::<Option<Split>>();
    Some(Dataset {
        name: "CIFAR-10 sample".into(),
        format: Format::Sample,
        classes: CIFAR10_CLASSES.map(String::from).into(),
        train: split(TRAIN_IMAGES)?,
        test: split(TEST_IMAGES)?,
        decision: String::new(),
        notes: Vec::new(),
        skipped: Vec::new(),
        digest: None,
    })
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    #[test]
    fn every_prefix_of_the_sample_is_balanced() {
        let data = block_on(sample()).unwrap();
        assert_eq!((data.train.len(), data.test.len()), (2000, 500));
        for split in [&data.train, &data.test] {
            assert!(split.labels.iter().enumerate().all(|(index, &label)| label as usize == index % 10));
        }
    }

    #[test]
    fn the_first_frog_has_the_pixels_of_the_official_file() {
        let pixels = block_on(sample()).unwrap().train.records[6].pixels().unwrap();
        assert_eq!(pixels[..9], [59, 62, 63, 43, 46, 45, 50, 48, 43]);
    }

    #[test]
    fn a_cut_off_sample_or_a_web_page_under_its_name_is_refused() {
        let file = block_on(platform::sample_file()).unwrap();
        assert!(unpack(file.slice(..file.len() - 1)).is_none());
        assert!(unpack(Bytes::from_static(b"<!doctype html>")).is_none());
    }
}
