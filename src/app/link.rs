//! The page's query: settings, and a few words of the page's own. Writing one and reading it back
//! gives the same experiment.

use crate::config::{self, Config, Kind, Recipe, SETTINGS, Setting};
use crate::messages::Locale;
use crate::study::lesson::challenge;
use crate::text::quoted;

const PAGE_WORDS: [&str; 5] = ["lesson", "autostart", "diagnose", "embed", "controls"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Lessons,
    Playground,
    /// The user's own job.
    Diagnose,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    pub config: Config,
    /// The settings that it names.
    pub given: Vec<&'static str>,
    /// `None` is the playground. An empty name is the first lesson.
    pub lesson: Option<String>,
    pub page: PageOptions,
    pub autostart: bool,
    pub diagnose: bool,
    /// A sentence for each part that was passed over.
    pub errors: Vec<String>,
}

/// The part of a link that is about the page, not the run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PageOptions {
    /// The only settings to show controls for.
    pub controls: Option<Vec<&'static str>>,
    /// Leave out the header and the tabs, to fit in an iframe.
    pub embed: bool,
    /// The language's tag, if the link names one that there is.
    pub lang: Option<&'static str>,
}

impl Link {
    pub fn parse(query: &str) -> Self {
        let mut link = Self::default();
        let mut names_a_run = false;
        let pairs = form_urlencoded::parse(query.trim_start_matches('?').as_bytes());
        // A recipe gives defaults, wherever it stands.
        let (recipes, others): (Vec<_>, Vec<_>) =
            pairs.partition(|(name, _)| name.trim().ends_with("recipe"));
        for (name, value) in recipes.into_iter().chain(others) {
            // An editor of web pages may have escaped the link twice.
            let read = match name.trim().trim_start_matches("amp;") {
                // Course systems add their own, in languages that we may not have.
                "lang" => {
                    link.page.lang = link.page.lang.or(Locale::matching(&value).map(|locale| locale.tag));
                    continue;
                }
                "lesson" => {
                    link.lesson = Some(value.trim().into());
                    Ok(())
                }
                "autostart" => flag("autostart", &value).map(|on| link.autostart = on),
                "diagnose" => flag("diagnose", &value).map(|on| link.diagnose = on),
                "embed" => flag("embed", &value).map(|on| link.page.embed = on),
                "controls" => controls(&value).map(|names| link.page.controls = Some(names)),
                name if let Some(nearest) = PAGE_WORDS.iter().find(|word| is_near(name, word)) => {
                    Err(t!(link_misspelt, name = quoted(name), nearest))
                }
                name if !SETTINGS.iter().any(|setting| is_near(name, setting.name)) => continue,
                name => Setting::named(name)
                    .and_then(|setting| {
                        setting.assign(&mut link.config, &value).map(|()| link.given.push(setting.name))
                    })
                    .map_err(|error| error.to_string()),
            };
            names_a_run = true;
            link.errors.extend(read.err());
        }
        if !names_a_run {
            link.lesson = Some(String::new());
        }
        // The challenge has settings of its own, so beside it `seed` chooses the case.
        if link.lesson.as_deref().is_some_and(challenge::is_named) && link.given.contains(&"seed") {
            link.lesson = Some(challenge::name_of(link.config.seed));
            link.config.seed = Config::default().seed;
            link.given.retain(|&name| name != "seed");
        }
        link.autostart &= link.errors.is_empty();
        link
    }
}

/// The query for these settings, without its `?`. Defaults are left out, but for a length that was `given`:
/// without one, a run goes on until it has been seen.
pub fn query(
    config: &Config,
    given: impl Fn(&str) -> bool,
    lesson: Option<&str>,
    page: &PageOptions,
) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    let case = lesson.and_then(challenge::seed_in);
    if let Some(seed) = case {
        query.append_pair("lesson", challenge::NAME).append_pair("seed", &seed.to_string());
    } else if let Some(lesson) = lesson {
        query.append_pair("lesson", lesson);
    }
    let defaults = Config { recipe: Recipe::None, ..config.defaults() };
    let is_written = |it: &&Setting| {
        it.text(config) != it.text(&defaults)
            || (given(it.name) && defaults.has_chosen_length(|name| name == it.name))
    };
    for setting in SETTINGS.iter().filter(is_written).filter(|it| it.name != "seed" || case.is_none()) {
        query.append_pair(setting.name, &setting.text(config));
    }
    // An empty query would open the first lesson.
    if lesson.is_none() && *config == Config::default() {
        query.append_pair("num_workers", &config.num_workers.to_string());
    }
    if let Some(controls) = &page.controls {
        query.append_pair("controls", &controls.join(","));
    }
    if page.embed {
        query.append_pair("embed", "true");
    }
    if let Some(lang) = page.lang {
        query.append_pair("lang", lang);
    }
    query.finish().replace("%2C", ",").replace("%3A", ":")
}

/// Whether `name` is a try at `known`, rather than something that a course system or a mailer has added.
fn is_near(name: &str, known: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('-', "_");
    let slips = usize::from(name.len().min(known.len()) >= 5) + usize::from(name.len() >= 10);
    let is_short_for_it = name.len() >= 7 && (known.starts_with(&name) || known.ends_with(&name));
    is_short_for_it || strsim::osa_distance(&name, known) <= slips
}

fn flag(name: &str, value: &str) -> Result<bool, String> {
    config::flag(value)
        .ok_or_else(|| t!(setting_out_of_range, name, value = quoted(value), allowed = Kind::Flag.allowed()))
}

fn controls(value: &str) -> Result<Vec<&'static str>, String> {
    let mut names = Vec::new();
    for name in value.split(',').map(str::trim).filter(|name| !["", "none"].contains(name)) {
        let setting = Setting::named(name).map_err(|error| error.within("controls").to_string())?;
        if !names.contains(&setting.name) {
            names.push(setting.name);
        }
    }
    Ok(names)
}
