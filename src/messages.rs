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

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource, FluentValue};
use fluent_syntax::ast::{Entry, Message};

macro_rules! t {
    ($id:ident $(, $name:ident $(= $value:expr)?)* $(,)?) => {{
        let _ = $crate::messages::signatures::$id { $($name: ()),* };
        $crate::messages::format(
            $crate::messages::signatures::$id::TEXT,
            &[$((stringify!($name), &t!(@value $name $($value)?) as &dyn $crate::messages::Argument)),*],
        )
    }};
    (@value $name:ident) => { $name };
    (@value $name:ident $value:expr) => { $value };
}

/// The build script writes a struct for each message, with a field for each of its arguments.
#[allow(non_camel_case_types, dead_code)]
pub mod signatures {
    include!(concat!(env!("OUT_DIR"), "/signatures.rs"));
}

static ENGLISH: LazyLock<FluentBundle<FluentResource>> = LazyLock::new(|| {
    let mut bundle = FluentBundle::new_concurrent(Vec::from_iter("en".parse().ok()));
    // Terminals and reports would show the marks that isolate right-to-left text.
    bundle.set_use_isolating(false);
    let added = bundle.add_function("COUNT", |arguments, _| match arguments {
        [FluentValue::Number(number)] => crate::text::count(number.value as u64).into(),
        _ => FluentValue::Error,
    });
    debug_assert!(added.is_ok());
    bundle
});

pub fn format(source: &str, arguments: &[(&'static str, &dyn Argument)]) -> String {
    let parsed = FluentResource::try_new(source.into()).unwrap_or_else(|(parsed, _)| parsed);
    let Some(Entry::Message(Message { value: Some(pattern), .. })) = parsed.get_entry(0) else {
        return source.into();
    };
    let mut named = FluentArgs::with_capacity(arguments.len());
    arguments.iter().for_each(|(name, argument)| named.set(*name, argument.value()));
    let mut errors = Vec::new();
    let text = ENGLISH.format_pattern(pattern, Some(&named), &mut errors);
    debug_assert!(errors.is_empty(), "{source}: {errors:?}");
    text.into_owned()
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

#[cfg(test)]
mod tests {
    #[test]
    fn every_message_is_used() {
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().flatten();
        let code: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
        let id_at = |call: &str| call.trim_start().split([',', ')']).next().map(String::from);
        let used: Vec<_> = code.split("t!(").filter_map(id_at).collect();
        let unused: Vec<_> =
            super::signatures::IDS.iter().copied().filter(|id| !used.iter().any(|it| it == id)).collect();
        assert_eq!(unused, [""; 0]);
    }
}
