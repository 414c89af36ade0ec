//! `loaderlab completions`: a script that teaches a shell the commands, the flags and their words.

use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use super::print;
use crate::config::{Kind, Setting};
use crate::error::Result;
use crate::train::Halt;

pub fn command() -> Command {
    Command::new("completions")
        .about(t!(help_completions))
        .arg(Arg::new("shell").value_name("SHELL").required(true).value_parser(value_parser!(Shell)))
}

pub fn run(matches: &ArgMatches, program: Command) -> Result<(), Halt> {
    let shell = *matches.get_one::<Shell>("shell").expect("clap requires it");
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut with_words(program), "loaderlab", &mut script);
    print::script(&script)
}

/// The table of settings checks values itself, so clap is told the words only here.
fn with_words(command: Command) -> Command {
    let offer = |flag: Arg| match Setting::named(flag.get_id().as_str()).map(|setting| &setting.kind) {
        Ok(Kind::Word(words)) => flag.value_parser(PossibleValuesParser::new(*words)),
        _ => flag,
    };
    command.mut_args(offer).mut_subcommands(with_words)
}
