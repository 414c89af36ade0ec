//! The native program.

fn main() -> std::process::ExitCode {
    loaderlab::entry::cli()
}
