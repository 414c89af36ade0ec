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
use fluent_syntax::ast::{Entry, Message};
pub use language::{LOCALES, Language, Locale, in_english, in_language};
pub use translation::Translation;

#[macro_export]
macro_rules! t {
    ($id:ident $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let _ = $crate::messages::signatures::$id { $($name: ()),* };
        $crate::messages::format(
            $crate::messages::signatures::$id::TEXT,
            &[$((stringify!($name), &$crate::t!(@value $name $($value)?) as &dyn $crate::messages::Argument)),*],
        )
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

// After the macro, which they use.
mod language;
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
    let translated = Language::current().map(Language::bundle);
    let translated = translated.and_then(|bundle| Some((bundle, bundle.get_message(id.name)?.value()?)));
    let (bundle, pattern) = translated.unwrap_or((&ENGLISH, english));
    let mut named = FluentArgs::with_capacity(arguments.len());
    arguments.iter().for_each(|(name, argument)| named.set(*name, argument.value()));
    let mut errors = Vec::new();
    let text = bundle.format_pattern(pattern, Some(&named), &mut errors);
    debug_assert!(errors.is_empty(), "{source}: {errors:?}");
    text.into_owned()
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
}
