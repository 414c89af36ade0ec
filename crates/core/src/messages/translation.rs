//! A file's sentences are English. Where it was made in another language, it lists them in that too.

use serde::{Deserialize, Serialize};

use super::language::Language;
use super::sentence::Sentence;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    language: String,
    /// English first.
    sentences: Vec<(String, String)>,
}

impl Translation {
    /// `None` while the language is English.
    pub fn of(sentences: &[Sentence]) -> Option<Self> {
        let language = Language::current()?.tag.clone();
        let sentences = sentences.iter().map(|sentence| (sentence.text.clone(), sentence.to_string()));
        Some(Self { language, sentences: sentences.collect() })
    }

    /// Older files have this list in place of their sentences' messages.
    pub fn restore(&self, sentence: &mut Sentence) {
        let pair = self.sentences.iter().find(|(english, _)| *english == sentence.text);
        if let Some((english, translated)) = pair
            && !sentence.has_message()
        {
            *sentence = Sentence::translated(english.clone(), &self.language, translated.clone());
        }
    }
}
