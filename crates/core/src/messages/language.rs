//! The language that people read. It is chosen once, before anything is said, and holds for every thread.

use std::cell::Cell;
use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentResource, FluentValue};

pub(super) type Bundle = FluentBundle<FluentResource>;

/// A folder of `assets/locales/`.
#[derive(Debug, PartialEq)]
pub struct Locale {
    pub tag: &'static str,
    /// In the language itself.
    pub name: &'static str,
    /// For the page to fetch. English has none.
    #[cfg(target_arch = "wasm32")]
    pub files: &'static [&'static str],
    #[cfg(not(target_arch = "wasm32"))]
    pub source: &'static str,
}

pub static LOCALES: &[Locale] = include!(concat!(env!("OUT_DIR"), "/locales.rs"));

impl Locale {
    /// By a tag as a browser or a system gives it, such as `zh`, `zh-Hans-CN` or `zh_CN.UTF-8`.
    pub fn matching(tag: &str) -> Option<&'static Self> {
        let tag = tag.trim().replace('_', "-").to_ascii_lowercase();
        let begins_with = |start: &str| {
            tag.strip_prefix(&start.to_ascii_lowercase())
                .is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
        };
        let by_language = || LOCALES.iter().find(|it| it.tag.split('-').next().is_some_and(begins_with));
        LOCALES.iter().find(|it| begins_with(it.tag)).or_else(by_language)
    }

    /// For one that the user names. The error lists those that there are.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn named(tag: &str) -> Result<&'static Self, String> {
        Self::matching(tag).ok_or_else(|| {
            let words = Vec::from_iter(LOCALES.iter().map(|locale| locale.tag)).join(", ");
            t!(
                setting_out_of_range,
                name = "lang",
                value = crate::text::quoted(tag),
                allowed = t!(allowed_word, words)
            )
        })
    }
}

/// Any but English.
pub struct Language {
    pub tag: String,
    pub source: String,
    /// Parsed when it is first needed, which in a loader worker is never.
    bundle: OnceLock<Bundle>,
}

static CHOSEN: OnceLock<Language> = OnceLock::new();

thread_local! {
    static OVERRIDE: Cell<Option<Option<&'static Language>>> = const { Cell::new(None) };
}

impl Language {
    pub fn new(tag: &str, source: String) -> Self {
        Self { tag: tag.into(), source, bundle: OnceLock::new() }
    }

    /// With no messages, it stays English.
    pub fn choose(self) {
        if !self.source.is_empty() {
            let _ = CHOSEN.set(self);
        }
    }

    /// Every language but English, for tests.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn others() -> impl Iterator<Item = &'static Self> {
        let others = LOCALES.iter().filter(|locale| locale.tag != "en");
        others.map(|locale| &*Box::leak(Box::new(Self::new(locale.tag, locale.source.into()))))
    }

    /// `None` is English.
    pub fn current() -> Option<&'static Self> {
        OVERRIDE.get().unwrap_or(CHOSEN.get())
    }

    pub(super) fn bundle(&self) -> &Bundle {
        self.bundle.get_or_init(|| {
            let mut bundle = bundle(&self.tag);
            let resource = FluentResource::try_new(self.source.clone()).unwrap_or_else(|(parsed, _)| parsed);
            bundle.add_resource_overriding(resource);
            bundle
        })
    }
}

/// For what is written into a report, which programs read.
pub fn in_english<T>(say: impl FnOnce() -> T) -> T {
    in_language(None, say)
}

pub fn in_language<T>(language: Option<&'static Language>, say: impl FnOnce() -> T) -> T {
    let before = OVERRIDE.replace(Some(language));
    let said = say();
    OVERRIDE.set(before);
    said
}

pub(super) fn bundle(tag: &str) -> Bundle {
    let mut bundle = FluentBundle::new_concurrent(Vec::from_iter(tag.parse().ok()));
    // Terminals and reports would show the marks that isolate right-to-left text.
    bundle.set_use_isolating(false);
    let added = bundle.add_function("COUNT", |arguments, _| match arguments {
        [FluentValue::Number(number)] => crate::text::count(number.value as u64).into(),
        _ => FluentValue::Error,
    });
    debug_assert!(added.is_ok());
    bundle
}
