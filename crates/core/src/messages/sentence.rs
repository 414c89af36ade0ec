//! A sentence that is kept, in a finding or a file, and read later in whatever language the reader then has.

use std::fmt;

use fluent_bundle::FluentValue;
use serde::{Deserialize, Serialize};

use super::language::{Language, in_english};
use super::{Argument, in_current_language};
use crate::text::sentences;

/// `Display` gives it in the reader's language.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sentence {
    /// In English.
    pub text: String,
    /// `None` for a text that reads the same in any language, or whose message is not known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Message {
    OfCatalogue { id: String, arguments: Vec<(String, Value)> },
    Translated { language: String, text: String },
    Several(Vec<Sentence>),
}

/// An argument of a message, as it is kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Value {
    Number(f64),
    Text(String),
    Sentence(Sentence),
}

impl Sentence {
    /// `sentence!` calls this.
    pub fn new(source: &str, arguments: &[(&'static str, &dyn Argument)]) -> Self {
        let id = source.split(' ').next().unwrap_or_default().into();
        let kept = arguments.iter().map(|(name, argument)| (name.to_string(), argument.kept())).collect();
        let text = in_english(|| super::format(source, arguments));
        Self { text, message: Some(Message::OfCatalogue { id, arguments: kept }) }
    }

    /// One after another.
    pub fn several(parts: Vec<Self>) -> Self {
        let texts = Vec::from_iter(parts.iter().map(|part| part.text.clone()));
        Self { text: sentences(&texts), message: Some(Message::Several(parts)) }
    }

    /// For a sentence of which only the words in one other language are at hand.
    pub fn translated(english: String, language: &str, text: String) -> Self {
        Self { text: english, message: Some(Message::Translated { language: language.into(), text }) }
    }

    pub(super) fn has_message(&self) -> bool {
        self.message.is_some()
    }

    /// `None` where the English has to do.
    fn in_language(&self, reader: &Language) -> Option<String> {
        match self.message.as_ref()? {
            Message::OfCatalogue { id, arguments } => {
                let arguments = arguments.iter().map(|(name, value)| (name.as_str(), value as &dyn Argument));
                in_current_language(id, &Vec::from_iter(arguments))
            }
            Message::Translated { language, text } => (*language == reader.tag).then(|| text.clone()),
            Message::Several(parts) => Some(sentences(&Vec::from_iter(parts.iter().map(Self::to_string)))),
        }
    }
}

impl From<String> for Sentence {
    fn from(text: String) -> Self {
        Self { text, message: None }
    }
}

impl fmt::Display for Sentence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let translated = Language::current().and_then(|reader| self.in_language(reader));
        formatter.write_str(translated.as_ref().unwrap_or(&self.text))
    }
}

impl Argument for Sentence {
    fn value(&self) -> FluentValue<'_> {
        self.to_string().into()
    }

    fn kept(&self) -> Value {
        Value::Sentence(self.clone())
    }
}

impl Argument for Value {
    fn value(&self) -> FluentValue<'_> {
        match self {
            Self::Number(number) => number.into(),
            Self::Text(text) => text.value(),
            Self::Sentence(sentence) => sentence.value(),
        }
    }
}
