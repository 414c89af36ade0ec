//! The built-in sample of CIFAR-10. `assets/sample.py` makes its file and describes the layout.
//! The images are from Alex Krizhevsky, "Learning Multiple Layers of Features from Tiny Images", 2009.

use bytes::{Buf, Bytes};
use futures::StreamExt;
use futures::stream::LocalBoxStream;

use super::{CIFAR10_CLASSES, Dataset, Format, Record, Split};
use crate::error::{Error, Result};
use crate::platform;

const TRAIN_IMAGES: usize = 2000;
const TEST_IMAGES: usize = 500;

pub async fn sample() -> Result<Dataset> {
    ArrivingSample::default().with_first(ArrivingSample::IMAGES, &|_| {}).await
}

/// A page fetches the file in the background, and its first images are of use long before its last have come.
pub struct ArrivingSample {
    chunks: LocalBoxStream<'static, Result<Bytes>>,
    unread: Bytes,
    /// The training images, and then the test images.
    records: Vec<Record>,
}

impl Default for ArrivingSample {
    /// Fetching begins when an image is first asked for.
    fn default() -> Self {
        let chunks = futures::stream::once(async { platform::sample_chunks() }).flatten();
        Self { chunks: chunks.boxed_local(), unread: Bytes::new(), records: Vec::new() }
    }
}

impl ArrivingSample {
    pub const IMAGES: usize = TRAIN_IMAGES + TEST_IMAGES;
    /// Of all its images.
    pub const STORED_BYTES: u64 = 5_677_907;

    pub fn arrived(&self) -> usize {
        self.records.len()
    }

    /// How many images a run reads, if it trains on at most `train_limit` and perhaps evaluates.
    pub fn needed(train_limit: Option<usize>, evaluate: bool) -> usize {
        if evaluate { Self::IMAGES } else { train_limit.unwrap_or(TRAIN_IMAGES).min(TRAIN_IMAGES) }
    }

    /// Waits for this many images. The data set has all its labels, and is empty where an image has yet to come.
    pub async fn with_first(&mut self, images: usize, progress: &dyn Fn(f64)) -> Result<Dataset> {
        while self.arrived() < images {
            progress(self.arrived() as f64 / images as f64);
            let chunk = self.chunks.next().await.ok_or_else(damaged)??;
            self.unread =
                if self.unread.is_empty() { chunk } else { [&self.unread[..], &chunk].concat().into() };
            self.unpack()?;
        }
        let split = |images: std::ops::Range<usize>| -> Split {
            let record =
                |index| self.records.get(index).cloned().unwrap_or_else(|| Record::picture(Bytes::new()));
            images.map(|index| (record(index), label(index).into())).collect()
        };
        Ok(Dataset {
            name: "CIFAR-10 sample".into(),
            format: Format::Sample,
            classes: CIFAR10_CLASSES.map(String::from).into(),
            train: split(0..TRAIN_IMAGES),
            test: split(TRAIN_IMAGES..Self::IMAGES),
            decision: String::new(),
            notes: Vec::new(),
            skipped: Vec::new(),
            digest: None,
        })
    }

    fn unpack(&mut self) -> Result<()> {
        while let [found, low, high, picture @ ..] = &self.unread[..] {
            let len = u16::from_le_bytes([*low, *high]).into();
            if *found != label(self.arrived()) {
                return Err(damaged());
            }
            if picture.len() < len {
                break;
            }
            self.unread.advance(3);
            self.records.push(Record::picture(self.unread.split_to(len)));
        }
        Ok(())
    }
}

/// The classes take turns, so that every prefix is balanced.
fn label(index: usize) -> u8 {
    (index % CIFAR10_CLASSES.len()) as u8
}

fn damaged() -> Error {
    Error::file(t!(dataset_sample_damaged))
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
    fn the_pages_small_decoder_reads_every_picture_as_the_full_one_does() {
        let data = block_on(sample()).unwrap();
        for record in data.train.records.iter().chain(data.test.records.iter()) {
            let (stored, mut pixels) = (record.read().unwrap(), [0; crate::IMAGE_LEN]);
            assert_eq!(crate::picture::decode_plain_png(&stored, &mut pixels), Some(()));
            assert_eq!(pixels[..], record.pixels().unwrap()[..]);
            assert_eq!(crate::picture::decode_plain_png(&stored[..stored.len() / 2], &mut pixels), None);
        }
    }

    #[test]
    fn the_first_frog_has_the_pixels_of_the_official_file() {
        let pixels = block_on(sample()).unwrap().train.records[6].pixels().unwrap();
        assert_eq!(pixels[..9], [59, 62, 63, 43, 46, 45, 50, 48, 43]);
    }

    const FILE: &[u8] = include_bytes!("../../../assets/sample.bin");

    fn arriving(file: &'static [u8]) -> ArrivingSample {
        let chunks = futures::stream::iter(file.chunks(1001).map(|chunk| Ok(Bytes::from_static(chunk))));
        ArrivingSample { chunks: chunks.boxed_local(), ..ArrivingSample::default() }
    }

    #[test]
    fn its_first_images_come_before_the_rest_and_are_the_same_ones() {
        let (mut arriving, whole) = (arriving(FILE), block_on(sample()).unwrap());
        let first = block_on(arriving.with_first(40, &|_| {})).unwrap();
        assert_eq!((arriving.arrived(), &first.train.labels), (40, &whole.train.labels));
        assert_eq!(first.train.records[39].pixels().unwrap(), whole.train.records[39].pixels().unwrap());
        assert!(first.train.records[40].pixels().is_err());
        let all = block_on(arriving.with_first(ArrivingSample::IMAGES, &|_| {})).unwrap();
        assert_eq!(all.test.records[499].pixels().unwrap(), whole.test.records[499].pixels().unwrap());
        assert_eq!(all.counts().stored_bytes, ArrivingSample::STORED_BYTES);
    }

    #[test]
    fn a_cut_off_sample_or_a_web_page_under_its_name_is_refused() {
        assert!(
            block_on(arriving(&FILE[..FILE.len() - 1]).with_first(ArrivingSample::IMAGES, &|_| {})).is_err()
        );
        assert!(block_on(arriving(b"<!doctype html>").with_first(1, &|_| {})).is_err());
    }
}
