//! Settings that take one of a few words.

use serde::{Deserialize, Serialize};

pub use crate::data::Encoding;

/// An enum whose values are spelt as words in flags, links and reports.
pub trait Choice: Copy + PartialEq + 'static {
    const WORDS: &'static [&'static str];
    const VALUES: &'static [Self];

    fn word(self) -> &'static str {
        Self::WORDS[Self::VALUES.iter().position(|value| *value == self).expect("every value is listed")]
    }

    fn from_word(word: &str) -> Option<Self> {
        let word = word.replace('_', "-");
        Self::VALUES.iter().copied().find(|value| value.word().eq_ignore_ascii_case(&word))
    }
}

macro_rules! choices {
    ($($name:ident { $($variant:ident = $word:literal),+ })+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub enum $name {
            $(#[serde(rename = $word)] $variant),+
        }

        impl Choice for $name {
            const WORDS: &'static [&'static str] = &[$($word),+];
            const VALUES: &'static [Self] = &[$(Self::$variant),+];
        }
    )+};
}

impl Choice for Encoding {
    const WORDS: &'static [&'static str] = &["stored", "raw", "png", "jpeg"];
    const VALUES: &'static [Self] = &[Self::Stored, Self::Raw, Self::Png, Self::Jpeg];
}

choices! {
    Augment {
        Crop = "crop", Translate = "translate", Flip = "flip", AlternateFlip = "alternate-flip", Rotate = "rotate",
        Jitter = "jitter", Cutout = "cutout"
    }
    AugmentOn { Loader = "loader", Gpu = "gpu" }
    Cache { None = "none", Memory = "memory", Gpu = "gpu" }
    DeviceChoice { Auto = "auto", Gpu = "gpu", Cpu = "cpu" }
    Optimizer { Adam = "adam", Sgd = "sgd" }
    Schedule { Constant = "constant", OneCycle = "one-cycle", Triangle = "triangle" }
    Recipe { None = "none", Speedrun = "speedrun" }
    Precision { F32 = "f32", F16 = "f16" }
    Kernels {
        Auto = "auto", Registers = "registers", Workgroup = "workgroup", Naive = "naive", Tuned = "tuned",
        Subgroup = "subgroup", Cooperative = "cooperative"
    }
    Timing { Auto = "auto", Host = "host" }
}

/// A set of augmentations, in the order in which they apply however they were written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Augments(Vec<Augment>);

impl std::ops::Deref for Augments {
    type Target = [Augment];

    fn deref(&self) -> &[Augment] {
        &self.0
    }
}

impl TryFrom<String> for Augments {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let words = text.split(',').map(str::trim);
        let words = words.filter(|word| !word.is_empty() && !word.eq_ignore_ascii_case("none"));
        let chosen: Vec<_> = words.map(Augment::from_word).collect::<Option<_>>().ok_or("unknown augment")?;
        Ok(Self(Augment::VALUES.iter().copied().filter(|augment| chosen.contains(augment)).collect()))
    }
}

impl From<Augments> for String {
    fn from(augments: Augments) -> Self {
        let words: Vec<_> = augments.iter().map(|augment| augment.word()).collect();
        if words.is_empty() { "none".into() } else { words.join(",") }
    }
}
