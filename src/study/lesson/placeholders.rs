//! Placeholders in a lesson's texts, such as `{before.images_per_s}` and `{after.num_workers}`.

use super::metric::Metric;
use crate::config::{Config, Setting};
use crate::error::{Error, Result};
use crate::report::Summary;

/// A run's settings, and its figures once it has run.
pub type Known<'a> = (&'a Config, Option<&'a Summary>);

/// Replaces each placeholder. Braces around anything else, as in Python code, stay as they are.
pub fn fill(text: &str, runs: &[Known]) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((plain, opened)) = rest.split_once('{') {
        filled.push_str(plain);
        let placeholder = opened.split_once('}').and_then(|(inside, after)| {
            let (run, name) = inside.split_once('.')?;
            run.chars().all(char::is_alphanumeric).then_some((run, name, after))
        });
        match placeholder {
            Some((run, name, after)) => {
                filled +=
                    &value(run, name, runs).map_err(|error| error.within(format!("{{{run}.{name}}}")))?;
                rest = after;
            }
            None => {
                filled.push('{');
                rest = opened;
            }
        }
    }
    Ok(filled + rest)
}

fn value(run: &str, name: &str, runs: &[Known]) -> Result<String> {
    let known = match run {
        "before" => runs.first(),
        "second" => runs.get(1),
        "after" => runs.last(),
        _ => None,
    };
    let (config, summary) = known.ok_or_else(|| Error::file(t!(placeholder_unknown_run)))?;
    if let Ok(setting) = Setting::named(name) {
        return Ok(setting.text(config));
    }
    let metric = Metric::named(name)?;
    let summary = summary.ok_or_else(|| Error::file(t!(placeholder_too_early)))?;
    Ok(metric.text(summary))
}

/// Checks a text that is shown after the first run, or `at_the_end`.
pub fn check(field: &str, text: &str, at_the_end: bool) -> Result<()> {
    let (config, summary) = (Config::default(), Summary::default());
    let runs = [(&config, Some(&summary)), (&config, at_the_end.then_some(&summary))];
    fill(text, &runs).map(drop).map_err(|error| error.within(field))
}
