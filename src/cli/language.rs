//! `--lang` and `--verbose`, which go with any command, and the words that clap would otherwise say in English.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{Arg, ArgAction, Command};

use crate::error::{Error, Result};
use crate::messages::{LOCALES, Language, Locale};

/// Acts on those two, and returns the other arguments. Help is in the chosen language, so clap cannot be asked.
pub fn take_flags(mut arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>> {
    let (mut others, mut named) = (Vec::new(), None);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--") => others.extend([argument].into_iter().chain(&mut arguments)),
            Some("--lang") => {
                named = Some(arguments.next().unwrap_or_default().to_string_lossy().into_owned())
            }
            Some(text) if let Some(tag) = text.strip_prefix("--lang=") => named = Some(tag.into()),
            Some("-v" | "--verbose") => super::print::show_the_log(),
            _ => others.push(argument),
        }
    }
    let locale = match named {
        Some(tag) => Some(Locale::named(&tag).map_err(Error::settings)?),
        None => sys_locale::get_locales().find_map(|tag| Locale::matching(&tag)),
    };
    if let Some(locale) = locale {
        Language::new(locale.tag, locale.source.into()).choose();
    }
    Ok(others)
}

pub fn flags() -> [Arg; 2] {
    let tags = Vec::from_iter(LOCALES.iter().map(|locale| locale.tag));
    let verbose = Arg::new("verbose").short('v').long("verbose").action(ArgAction::SetTrue);
    [
        Arg::new("lang").long("lang").global(true).value_name(tags.join("|")).help(t!(help_lang)),
        verbose.global(true).help(t!(help_verbose)),
    ]
}

pub fn with_headings(command: Command) -> Command {
    if Language::current().is_none() {
        return command;
    }
    let heading = |arg: Arg| match arg.get_help_heading() {
        Some(_) => arg,
        None if arg.is_positional() => arg.help_heading(t!(help_arguments)),
        None => arg.help_heading(t!(help_options)),
    };
    let help = Arg::new("help").short('h').long("help").action(ArgAction::Help).help(t!(help_help));
    let version =
        Arg::new("version").short('V').long("version").action(ArgAction::Version).help(t!(help_version));
    let version = command.get_version().map(|_| version);
    command
        .help_template(format!("{{about}}\n\n{} {{usage}}\n\n{{all-args}}{{after-help}}", t!(help_usage)))
        .subcommand_help_heading(t!(help_commands))
        .disable_help_flag(true)
        .disable_version_flag(true)
        .disable_help_subcommand(true)
        .arg(help)
        .args(version)
        .mut_args(heading)
        .mut_subcommands(with_headings)
}

/// `None` where clap's own words will do.
pub fn usage_error(error: &clap::Error) -> Option<Error> {
    Language::current().filter(|_| error.use_stderr())?;
    let part = |kind| error.get(kind).map(ToString::to_string);
    let name = part(ContextKind::InvalidArg).or(part(ContextKind::InvalidSubcommand))?;
    let nearest = part(ContextKind::SuggestedArg).or(part(ContextKind::SuggestedSubcommand));
    Some(Error::settings(match (error.kind(), nearest) {
        (ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand, Some(nearest)) => {
            t!(usage_misspelt, name, nearest)
        }
        (ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand, None) => t!(usage_unknown, name),
        (ErrorKind::MissingRequiredArgument, _) => t!(usage_missing, name),
        (ErrorKind::ArgumentConflict, _) => t!(usage_conflict, name, other = part(ContextKind::PriorArg)?),
        _ => t!(usage_value, name, value = crate::text::quoted(&part(ContextKind::InvalidValue)?)),
    }))
}
