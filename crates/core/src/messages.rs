//! Every sentence that people read comes from the Fluent catalogue in `assets/locales/`, through [`t!`].
//!
//! ```text
//! finished = Finished { COUNT($steps) } { $steps ->
//!         [one] step
//!        *[other] steps
//!     }.
//! ```
//!
//! `t!(finished, steps = 1200)` is then "Finished 1,200 steps.", and a variable of the argument's name
//! can stand alone: `t!(finished, steps)`. An unknown message, or a wrong or missing argument, does not compile.
//!
//! A message is a whole sentence or label, on one line. Its variants are selected by a count or by a word, and
//! it is never spliced from other messages. Whole numbers select plurals, and `COUNT` groups their digits.
//! Fractions are rounded by the caller and passed as text.

use std::borrow::Cow;
use std::sync::LazyLock;

use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_syntax::ast::{Entry, Message, Pattern};
pub use language::{LOCALES, Language, Locale, in_english, in_language};
pub use sentence::{Sentence, Value};
pub use translation::Translation;

/// A message in the reader's language, as a `String` to show now.
#[macro_export]
macro_rules! t {
    ($($call:tt)+) => { $crate::with_message!($crate::messages::format, $($call)+) };
}

/// A message as a [`Sentence`], to keep.
#[macro_export]
macro_rules! sentence {
    ($($call:tt)+) => { $crate::with_message!($crate::messages::Sentence::new, $($call)+) };
}

#[doc(hidden)]
#[macro_export]
macro_rules! with_message {
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
    ($function:path, $id:ident $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let _ = $crate::messages::signatures::$id { $($name: ()),* };
        $function(
            $crate::messages::signatures::$id::TEXT,
            &[$((stringify!($name), &$crate::with_message!(@value $name $($value)?) as &dyn $crate::messages::Argument)),*],
        )
    }};
}

// After the macros, which they use.
mod language;
mod sentence;
#[cfg(test)]
mod tests;
mod translation;

/// The build script writes a struct for each message, with a field for each of its arguments.
#[allow(non_camel_case_types, dead_code)]
pub mod signatures {
    include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
}

/// `source` is the English message, which also stands in for one that a language lacks.
pub fn format(source: &str, arguments: &[(&'static str, &dyn Argument)]) -> String {
    static ENGLISH: LazyLock<language::Bundle> = LazyLock::new(|| language::bundle("en"));
    let parsed = FluentResource::try_new(source.into()).unwrap_or_else(|(parsed, _)| parsed);
    let Some(Entry::Message(Message { id, value: Some(english), .. })) = parsed.get_entry(0) else {
        return source.into();
    };
    let text = in_current_language(id.name, arguments).or_else(|| filled_in(&ENGLISH, english, arguments));
    debug_assert!(text.is_some(), "{source}");
    text.unwrap_or_else(|| source.into())
}

/// `None` in English, and where the language has no such message with these arguments.
fn in_current_language(id: &str, arguments: &[(&str, &dyn Argument)]) -> Option<String> {
    let bundle = Language::current()?.bundle();
    filled_in(bundle, bundle.get_message(id)?.value()?, arguments)
}

fn filled_in(
    bundle: &language::Bundle,
    pattern: &Pattern<&str>,
    arguments: &[(&str, &dyn Argument)],
) -> Option<String> {
    let mut named = FluentArgs::with_capacity(arguments.len());
    for (name, argument) in arguments {
        named.set(*name, argument.value());
    }
    let mut errors = Vec::new();
    let text = bundle.format_pattern(pattern, Some(&named), &mut errors).into_owned();
    errors.is_empty().then_some(text)
}

/// For a text whose English is not in the catalogue: a setting's help, or an `attribute` of a lesson.
/// A lesson's placeholders are references to Fluent, which leaves those that it does not know as they are.
pub fn translated(id: &str, attribute: Option<&str>) -> Option<String> {
    let bundle = Language::current()?.bundle();
    let message = bundle.get_message(id)?;
    let pattern = attribute.map_or(message.value(), |name| Some(message.get_attribute(name)?.value()))?;
    Some(bundle.format_pattern(pattern, None, &mut Vec::new()).into_owned())
}

/// What a message can be given.
pub trait Argument {
    fn value(&self) -> FluentValue<'_>;

    fn kept(&self) -> Value {
        match self.value() {
            FluentValue::Number(number) => Value::Number(number.value),
            FluentValue::String(text) => Value::Text(text.into()),
            _ => Value::Text(String::new()),
        }
    }
}

macro_rules! arguments {
    ($($($type:ty),+ => |$this:ident| $value:expr;)+) => {$($(
        impl Argument for $type {
            fn value(&self) -> FluentValue<'_> {
                let $this = self;
                $value.into()
            }
        }
    )+)+};
}

arguments! {
    str => |text| text;
    String, Cow<'_, str> => |text| &text[..];
    u8, u16, u32, u64, usize, i32, i64 => |count| *count as f64;
    std::io::Error, std::path::Display<'_>, dyn std::fmt::Display + '_ => |shown| shown.to_string();
}

impl<T: Argument + ?Sized> Argument for &T {
    fn value(&self) -> FluentValue<'_> {
        T::value(self)
    }

    fn kept(&self) -> Value {
        T::kept(self)
    }
}
