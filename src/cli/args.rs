//! Flags: one for each row of the table of settings.

use clap::{Arg, ArgMatches, Command, ValueHint};

use crate::config::{Augment, Choice, Config, Kind, SETTINGS, Setting};
use crate::error::Result;

pub fn with_settings(command: Command) -> Command {
    // As in a link, the last of two values wins.
    command.args_override_self(true).args(SETTINGS.iter().map(flag))
}

pub fn flag(setting: &Setting) -> Arg {
    let default = setting.text(&Config::default());
    let help = if default.is_empty() {
        setting.help()
    } else {
        t!(help_with_default, help = setting.help(), default)
    };
    let arg = Arg::new(setting.name)
        .long(setting.name.replace('_', "-"))
        .aliases(setting.name.contains('_').then_some(setting.name))
        .help(help)
        .help_heading(setting.group.title())
        .allow_negative_numbers(true);
    match setting.kind {
        Kind::Flag => arg.value_name("BOOL").num_args(0..=1).default_missing_value("true"),
        Kind::Whole(..) | Kind::WholeOr(..) => arg.value_name("N"),
        Kind::Number(..) => arg.value_name("X"),
        Kind::Word(words) => arg.value_name(words.join("|")),
        Kind::AugmentList => arg.value_name(Augment::WORDS.join(",")),
        Kind::Layers => arg.value_name("LAYERS"),
        Kind::Text => arg.value_name("TEXT").value_hint(ValueHint::AnyPath),
    }
}

/// `base`, changed by the flags that were given.
pub fn config_over(mut base: Config, matches: &ArgMatches) -> Result<Config> {
    for setting in SETTINGS {
        if let Some(text) = matches.try_get_one::<String>(setting.name).ok().flatten() {
            setting.assign(&mut base, text)?;
        }
    }
    Ok(base)
}

pub fn config(matches: &ArgMatches) -> Result<Config> {
    let config = config_over(Config::default(), matches)?;
    config.check().map(|()| config)
}

pub fn is_given(matches: &ArgMatches, setting: &str) -> bool {
    matches.contains_id(setting)
}
