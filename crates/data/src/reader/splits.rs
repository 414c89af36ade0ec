//! Which images are for training and which for testing.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_pcg::Pcg32;

use super::protocol::{Index, Sample};
use super::words::{is_one_of, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SplitName {
    Train,
    Test,
    Validation,
    /// `eval`, `dev` or `holdout`: tested on only if there is neither of the others.
    Other,
}

impl SplitName {
    /// Wherever its word is, as in `test_batch.bin`, `trainLabels.csv` or `pets_val`. That may be chance.
    pub fn within(name: &str) -> Option<Self> {
        words(name).iter().find_map(|word| Self::of_word(word))
    }

    /// As in `Train`, `training_set` or `val.zip`, but not `bullet train`, which is a class.
    pub fn of_folder(name: &str) -> Option<Self> {
        const FILLERS: &str = "set data dataset images img imgs seg split zip tar gz tgz";
        let mut words = words(name);
        words.retain(|word| !is_one_of(word, FILLERS));
        Self::of_word(words.first()?).filter(|_| words.len() == 1)
    }

    fn of_word(word: &str) -> Option<Self> {
        match word.strip_suffix("set").or(word.strip_suffix("data")).unwrap_or(word) {
            "train" | "training" => Some(Self::Train),
            "test" | "testing" => Some(Self::Test),
            "val" | "valid" | "validation" => Some(Self::Validation),
            "eval" | "evaluation" | "dev" | "holdout" | "heldout" => Some(Self::Other),
            "训练" | "训练集" => Some(Self::Train),
            "测试" | "测试集" => Some(Self::Test),
            "验证" | "验证集" => Some(Self::Validation),
            _ => None,
        }
    }
}

/// Fills in the index's two splits from whichever there are, and says which of them those are.
pub fn assign(index: &mut Index, samples: [Vec<Sample>; 4]) -> [Option<usize>; 2] {
    let mut parts = samples.into_iter().enumerate().filter(|(_, part)| !part.is_empty());
    let (train, test) = (parts.next(), parts.next());
    let used = [&train, &test].map(|part| part.as_ref().map(|(which, _)| *which));
    index.train = train.unwrap_or_default().1;
    match test {
        Some((_, test)) => index.test = test,
        None => hold_out_a_tenth(index),
    }
    index.notes.extend(parts.map(|(_, unused)| t!(reader_validation_unused, images = unused.len())));
    used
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
