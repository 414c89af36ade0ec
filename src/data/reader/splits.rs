//! Which images are for training and which for testing.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg32;

use super::protocol::{Index, Sample};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitName {
    Train,
    Test,
    Validation,
}

impl SplitName {
    /// As in `test_batch.bin` or `validation-00000-of-00001.parquet`.
    pub fn of_file(name: &str) -> Option<Self> {
        words(name).find_map(|word| Self::of_word(&word))
    }

    /// As in `Train`, `training_set` or `val.zip`, but not `bullet train`, which is a class.
    pub fn of_folder(name: &str) -> Option<Self> {
        const FILLERS: [&str; 9] = ["set", "data", "dataset", "images", "seg", "zip", "tar", "gz", "tgz"];
        let mut words = words(name).filter(|word| !FILLERS.contains(&word.as_str()));
        Self::of_word(&words.next()?).filter(|_| words.next().is_none())
    }

    fn of_word(word: &str) -> Option<Self> {
        match word {
            "train" | "training" => Some(Self::Train),
            "test" | "testing" => Some(Self::Test),
            "val" | "valid" | "validation" => Some(Self::Validation),
            _ => None,
        }
    }
}

fn words(name: &str) -> impl Iterator<Item = String> {
    name.split(|letter: char| !letter.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Fills in the index's two splits from whichever of the three there are.
pub fn assign(index: &mut Index, train: Vec<Sample>, test: Vec<Sample>, validation: Vec<Sample>) {
    let mut parts = [train, test, validation].into_iter().filter(|part| !part.is_empty());
    index.train = parts.next().unwrap_or_default();
    match parts.next() {
        Some(test) => index.test = test,
        None => hold_out_a_tenth(index),
    }
    if let Some(unused) = parts.next() {
        index.notes.push(t!(reader_validation_unused, images = unused.len()));
    }
}

/// The seed is fixed, so that runs with different `seed` settings are tested on the same images.
fn hold_out_a_tenth(index: &mut Index) {
    let samples = std::mem::take(&mut index.train);
    let mut order: Vec<u32> = (0..samples.len() as u32).collect();
    order.shuffle(&mut Pcg32::seed_from_u64(0));
    let label = |position: u32| samples[position as usize].label;
    order.sort_by_key(|&position| label(position));
    // Every tenth in class order is a tenth of each class. A class's first always stays for training.
    let (mut held, mut owed) = (vec![false; samples.len()], 1);
    for pair in order.windows(2) {
        owed += 1;
        if owed >= 10 && label(pair[0]) == label(pair[1]) {
            held[pair[1] as usize] = true;
            owed -= 10;
        }
    }
    for (sample, held) in samples.iter().zip(held) {
        if held { &mut index.test } else { &mut index.train }.push(*sample);
    }
    index.notes.push(match index.test.len() {
        0 => t!(reader_no_test_images),
        held => t!(reader_held_out, held, images = samples.len()),
    });
}
