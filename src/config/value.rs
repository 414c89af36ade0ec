//! Reading and writing one setting's value as text. People paste from Python, so `True`, `None`,
//! `1e-3` and `50_000` are all understood.

use super::choices::{Augment, Augments, Choice};
use crate::model;

/// What a setting accepts, which also decides its control on a form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Flag,
    Whole(u64, u64),
    /// A whole number, or the word that stands for no number.
    WholeOr(&'static str, u64, u64),
    Number(f64, f64),
    Word(&'static [&'static str]),
    AugmentList,
    Layers,
    Text,
}

impl Kind {
    /// Completes "it must be …".
    pub fn allowed(&self) -> String {
        match *self {
            Self::Flag => t!(allowed_flag),
            Self::Whole(least, most) => t!(allowed_whole, least, most),
            Self::WholeOr(word, least, most) => t!(allowed_whole_or, word, least, most),
            Self::Number(least, most) => {
                let most = if most > 1e9 { format!("{most:e}") } else { most.to_string() };
                t!(allowed_number, least = least.to_string(), most)
            }
            Self::Word(words) => t!(allowed_word, words = words.join(", ")),
            Self::AugmentList => t!(allowed_augments, words = Augment::WORDS.join(", ")),
            Self::Layers => t!(allowed_layers),
            Self::Text => t!(allowed_text),
        }
    }

    fn number(&self, text: &str) -> Option<f64> {
        let number: f64 = text.replace('_', "").parse().ok()?;
        let allowed = match *self {
            Self::Whole(least, most) | Self::WholeOr(_, least, most) => {
                number.fract() == 0.0 && (least as f64..=most as f64).contains(&number)
            }
            Self::Number(least, most) => (least..=most).contains(&number),
            _ => false,
        };
        // Adding zero turns -0 into 0.
        allowed.then_some(number + 0.0)
    }

    fn word_for_nothing(&self) -> &'static str {
        if let Self::WholeOr(word, ..) = self { word } else { "" }
    }
}

pub(super) trait Value: Sized {
    fn parse(kind: &Kind, text: &str) -> Result<Self, Option<String>>;
    fn text(&self, kind: &Kind) -> String;
}

macro_rules! numbers {
    ($($type:ty),+) => {$(
        impl Value for $type {
            fn parse(kind: &Kind, text: &str) -> Result<Self, Option<String>> {
                kind.number(text).map(|number| number as Self).ok_or(None)
            }

            fn text(&self, _: &Kind) -> String {
                self.to_string()
            }
        }
    )+};
}

numbers!(u32, u64, usize, f64);

/// A name with no value is true.
pub fn flag(text: &str) -> Option<bool> {
    match text.trim().to_ascii_lowercase().as_str() {
        "" | "true" | "1" => Some(true),
        "false" | "0" => Some(false),
        _ => None,
    }
}

impl Value for bool {
    fn parse(_: &Kind, text: &str) -> Result<Self, Option<String>> {
        flag(text).ok_or(None)
    }

    fn text(&self, _: &Kind) -> String {
        self.to_string()
    }
}

impl<T: Choice> Value for T {
    fn parse(_: &Kind, text: &str) -> Result<Self, Option<String>> {
        Self::from_word(text).ok_or(None)
    }

    fn text(&self, _: &Kind) -> String {
        self.word().into()
    }
}

impl Value for Augments {
    fn parse(_: &Kind, text: &str) -> Result<Self, Option<String>> {
        Self::try_from(text.to_owned()).map_err(|_| None)
    }

    fn text(&self, _: &Kind) -> String {
        self.clone().into()
    }
}

impl Value for String {
    fn parse(kind: &Kind, text: &str) -> Result<Self, Option<String>> {
        if *kind == Kind::Layers && text != "auto" {
            model::parse(text).map_err(|error| Some(error.to_string()))?;
        }
        Ok(text.into())
    }

    fn text(&self, _: &Kind) -> String {
        self.clone()
    }
}

impl<T: Value> Value for Option<T> {
    fn parse(kind: &Kind, text: &str) -> Result<Self, Option<String>> {
        if ["", "None", kind.word_for_nothing()].contains(&text) {
            return Ok(None);
        }
        T::parse(kind, text).map(Some)
    }

    fn text(&self, kind: &Kind) -> String {
        self.as_ref().map_or_else(|| kind.word_for_nothing().into(), |value| value.text(kind))
    }
}
