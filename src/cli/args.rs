//! Flags: one for each row of the table of settings, and those that name files.

use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, ValueHint, value_parser};

use crate::config::{Config, Kind, SETTINGS, Setting};
use crate::error::{Error, Result};
use crate::lab::NamedFile;
use crate::platform::{self, Bulk};

pub fn with_settings(command: Command) -> Command {
    // As in a link, the last of two values wins.
    command.args_override_self(true).args(SETTINGS.iter().map(flag))
}

pub fn flag(setting: &Setting) -> Arg {
    let default = setting.text(&Config::default());
    let default = if default.is_empty() { default } else { format!(" [default: {default}]") };
    let arg = Arg::new(setting.name)
        .long(setting.name.replace('_', "-"))
        .aliases(setting.name.contains('_').then_some(setting.name))
        .help(format!("{}{default}", setting.help))
        .help_heading(setting.group.title())
        .allow_negative_numbers(true);
    match setting.kind {
        Kind::Flag => arg.value_name("BOOL").num_args(0..=1).default_missing_value("true"),
        Kind::Whole(..) | Kind::WholeOr(..) => arg.value_name("N"),
        Kind::Number(..) => arg.value_name("X"),
        Kind::Word(words) => arg.value_name(words.join("|")),
        Kind::AugmentList => arg.value_name("crop,flip,rotate,jitter,cutout"),
        Kind::Layers => arg.value_name("LAYERS"),
        Kind::Text => arg.value_name("TEXT").value_hint(ValueHint::AnyPath),
    }
}

/// `base`, changed by the flags that were given.
pub fn config_over(mut base: Config, matches: &ArgMatches) -> Result<Config> {
    for setting in SETTINGS {
        if let Some(text) = matches.get_one::<String>(setting.name) {
            setting.assign(&mut base, text)?;
        }
    }
    Ok(base)
}

pub fn config(matches: &ArgMatches) -> Result<Config> {
    let config = config_over(Config::default(), matches)?;
    config.check().map(|()| config)
}

pub fn file_flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name("FILE").value_parser(value_parser!(PathBuf)).help(help)
}

pub fn path<'a>(matches: &'a ArgMatches, name: &str) -> Option<&'a Path> {
    matches.get_one::<PathBuf>(name).map(PathBuf::as_path)
}

pub fn read(path: &Path) -> Result<NamedFile> {
    Ok(NamedFile { name: path.display().to_string(), bytes: Bulk(platform::read_whole(path)?) })
}

/// Checks before any work is done that the files of these flags can be written, and are not one file.
pub fn check_outputs(matches: &ArgMatches, names: &[&str]) -> Result<()> {
    for (place, name) in names.iter().enumerate() {
        let Some(path) = path(matches, name) else { continue };
        platform::check_writable(path).map_err(|error| error.within(format!("--{name}")))?;
        if let Some(other) = flag_naming(matches, &names[..place], path) {
            return Err(Error::settings(format!(
                "--{other} and --{name} name the same file. Give each its own."
            )));
        }
    }
    Ok(())
}

/// Checks that none of these flags would write over a file that the command reads.
pub fn check_spared(matches: &ArgMatches, names: &[&str], input: Option<impl AsRef<Path>>) -> Result<()> {
    let Some(input) = input.as_ref().map(AsRef::as_ref) else { return Ok(()) };
    flag_naming(matches, names, input).map_or(Ok(()), |name| {
        let input = input.display();
        Err(Error::settings(format!("--{name} would replace {input}, which is read. Give it another file.")))
    })
}

fn flag_naming<'a>(matches: &ArgMatches, names: &[&'a str], file: &Path) -> Option<&'a str> {
    let names_it = |name: &&str| path(matches, name).is_some_and(|path| platform::is_same_file(path, file));
    names.iter().copied().find(names_it)
}

/// Writes the file of the flag `name`, if it was given.
pub fn write(matches: &ArgMatches, name: &str, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<()> {
    path(matches, name).map_or(Ok(()), |path| platform::write_atomically(path, &content()?))
}
