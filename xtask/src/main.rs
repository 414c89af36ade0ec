//! `cargo xtask`: the project's commands. Each one first sets up the tools that it lacks.

mod bench;
mod cache;
mod lint;
mod shell;
mod site;
mod system;
mod test;
mod tools;

use std::process::ExitCode;

use site::Build;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  serve [TRUNK OPTIONS]    Serve the page, and rebuild it when a file changes (try --open, --port N)
  dist [--quick]           Build the site into dist/; --quick leaves out the slow size optimisations
  test                     Run the Rust tests, then the browser tests on the finished site
  test --native [FILTER]   Only the Rust tests; FILTER and what follows go to `cargo test`
  test --browser [FILTER]  Only the browser tests whose file name has FILTER, on a quick build
  lint                     Run rustfmt, clippy (native and wasm32), eslint, ruff and mypy
  bench [SUITE...]         Measure this project and its peers side by side; --list names the suites

Missing tools are installed into your cache folder, or into $LOADERLAB_CACHE.";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let outcome = match arguments[..] {
        ["serve", ref options @ ..] => site::serve(options),
        ["dist"] => site::build(Build::Full),
        ["dist", "--quick"] => site::build(Build::Quick),
        ["test"] => test::all(),
        ["test", "--native", ref filter @ ..] => test::native(filter),
        ["test", "--browser"] => test::browser("", Build::Quick),
        ["test", "--browser", filter] => test::browser(filter, Build::Quick),
        ["lint"] => lint::all(),
        ["bench", ref suites @ ..] => bench::run(suites),
        [] | ["help" | "--help" | "-h"] => {
            println!("{USAGE}");
            Ok(())
        }
        _ => {
            eprintln!("error: `{}` is not a command\n\n{USAGE}", arguments.join(" "));
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
