//! `cargo xtask`: the project's commands. Each one first sets up the tools that it lacks.

mod bench;
mod cache;
mod lint;
mod page;
#[path = "../../build/probe.rs"]
mod probe;
mod site;
mod system;
mod test;
mod tools;

use std::env;
use std::path::Path;
use std::process::ExitCode;

use site::Build;
use xshell::Shell;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const USAGE: &str = "\
Usage: cargo xtask COMMAND

  serve [TRUNK OPTIONS]    Serve the page, and rebuild it when a file changes (try --open, --port N)
  dist [--quick]           Build the site into dist/; --quick leaves out the slow size optimisations
  test                     Run the Rust tests, those on real PyTorch, and the browser tests on the finished site
  test --native [FILTER]   Only the Rust tests; FILTER and what follows go to `cargo test`
  test --python [OPTIONS]  Only the tests on real PyTorch; OPTIONS go to pytest
  test --browser [FILTER]  Only the browser tests whose file name has FILTER, on a quick build
  lint                     Run rustfmt, clippy (native and wasm32), eslint, ruff and mypy
  bench [SUITE...]         Measure this project and its peers side by side; --list names the suites

Missing tools are installed into your cache folder, or into $LOADERLAB_CACHE.";

fn main() -> ExitCode {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let sh = &shell_at_root();
    let outcome = match arguments[..] {
        ["serve", ref options @ ..] => site::serve(sh, options),
        ["dist"] => site::build(sh, Build::Full),
        ["dist", "--quick"] => site::build(sh, Build::Quick),
        ["stage"] => site::stage(sh),
        ["test"] => test::all(sh),
        ["test", "--native", ref filter @ ..] => test::native(sh, filter),
        ["test", "--python", ref options @ ..] => test::python(sh, options),
        ["test", "--browser"] => test::browser(sh, ""),
        ["test", "--browser", filter] => test::browser(sh, filter),
        ["lint"] => lint::all(sh),
        ["bench", ref suites @ ..] => bench::run(sh, suites),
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

fn shell_at_root() -> Shell {
    // Cargo's value at run time stays right when the checkout has moved since xtask was compiled.
    let xtask = env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| env!("CARGO_MANIFEST_DIR").into());
    // `cargo run` describes xtask in these. Some build scripts watch them, and would run again.
    for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if name == "CARGO" || name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") {
            // SAFETY: there is no other thread yet.
            unsafe { env::remove_var(name) };
        }
    }
    let sh = Shell::new().expect("the current folder exists");
    sh.change_dir(Path::new(&xtask).parent().expect("xtask is inside the repository"));
    sh
}
