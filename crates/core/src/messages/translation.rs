//! A file's sentences are English. Where it was made in another language, they are kept in that too.

use serde::{Deserialize, Serialize};

use super::language::Language;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    language: String,
    /// English first.
    sentences: Vec<(String, String)>,
}

impl Translation {
    /// `None` while the language is English.
    pub fn begin() -> Option<Self> {
        Language::current().map(|language| Self { language: language.tag.clone(), sentences: Vec::new() })
    }

    pub fn add(&mut self, english: String, translated: String) {
        self.sentences.push((english, translated));
    }

    /// In the reader's language, if that is this one.
    pub fn for_reader<'a>(&'a self, english: &'a str) -> &'a str {
        let is_read = Language::current().is_some_and(|language| language.tag == self.language);
        self.sentences.iter().find(|pair| is_read && pair.0 == english).map_or(english, |pair| &pair.1)
    }

    pub fn in_english<'a>(&'a self, translated: &'a str) -> &'a str {
        self.sentences.iter().find(|pair| pair.1 == translated).map_or(translated, |pair| &pair.0)
    }
}
