//! Running the tests. A missing browser or adapter is installed or is a failure, never a skip.

use std::path::PathBuf;
use std::thread;
use std::time::Instant;

use xshell::{Shell, cmd};

use crate::site::{self, Build};
use crate::{Result, system, tools};

pub fn all(sh: &Shell) -> Result {
    // Whoever has to install something by hand should hear so before the long build.
    timed("Setting up the browsers", || set_up_browsers(sh))?;
    timed("Building", || build_everything(sh))?;
    timed("The Rust tests", || native(&sh.clone(), &[]))?;
    timed("The tests on PyTorch", || python(sh, &[]))?;
    sh.set_var("LOADERLAB", program(sh)?);
    timed("The browser tests", || on_the_site(sh, &browser_test_files(sh, "")?))
}

fn timed(stage: &str, run: impl FnOnce() -> Result) -> Result {
    let began = Instant::now();
    let outcome = run();
    eprintln!("{stage} took {:.1} min.", began.elapsed().as_secs_f64() / 60.0);
    outcome
}

/// Side by side, since downloads and the site's link-time optimisation leave cores idle. No test runs beside a build.
fn build_everything(sh: &Shell) -> Result {
    let beside = sh.clone();
    let web = thread::spawn(move || site::build(&beside, Build::Full).map_err(|error| error.to_string()));
    let native = pytorches(sh).and_then(|_| Ok(cmd!(sh, "cargo test --workspace --no-run").run()?));
    let native = native.and_then(|()| program(sh));
    web.join().map_err(|_| "building the site panicked")??;
    native.map(drop)
}

/// The probe and the trace reader, on real PyTorch. With options, the tests run one at a time.
pub fn python(sh: &Shell, options: &[&str]) -> Result {
    let [python, oldest] = pytorches(sh)?;
    let program = program(sh)?;
    let cache = sh.current_dir().join("target/pytest");
    let pytest_on = |tests: &[&str], options: &[&str]| {
        let pytest =
            cmd!(sh, "{python} -m pytest -q --rootdir . -o cache_dir={cache} {tests...} {options...}");
        pytest.env("LOADERLAB", &program).env("LOADERLAB_OLD_PYTHON", &oldest).run()
    };
    let pytest = |options: &[&str]| pytest_on(&["tests/python"], options);
    if !options.is_empty() {
        return Ok(pytest(options)?);
    }
    let stage = |marks: &str, workers: usize, more: &[&str]| {
        pytest(&[&["-m", marks, "-n", &workers.to_string(), "--dist=loadgroup"], more].concat())
    };
    let untimed = stage("not timed and not alone", 2 * cores(), &["--cache-clear"]);
    // The timed tests mostly sleep, so together they leave the cores idle for part of the time.
    let mut timed = stage("timed", cores() + 1, &[]).and(stage("alone", 0, &[]));
    if timed.is_err() {
        eprintln!("A busy machine upsets what is timed, so those that failed run once more, one at a time.");
        let failed = failed_tests(&sh.read_file(cache.join("v/cache/lastfailed"))?);
        // With none named, it was pytest itself that failed.
        if !failed.is_empty() {
            timed = pytest_on(&Vec::from_iter(failed.iter().map(String::as_str)), &[]);
        }
    }
    Ok(untimed.and(timed)?)
}

/// pytest lists them as the keys of a JSON object, one to a line. xdist adds `@GROUP` to the name of a grouped one.
fn failed_tests(listed: &str) -> Vec<String> {
    let names = listed.lines().filter_map(|line| line.trim().strip_prefix('"')?.rsplit_once("\": "));
    names.map(|(name, _)| name.split('@').next().unwrap_or(name).to_owned()).collect()
}

/// No more than four are used, since each test that runs has a PyTorch or a browser in memory.
fn cores() -> usize {
    thread::available_parallelism().map_or(1, usize::from).min(4)
}

/// The Pythons of a new PyTorch and of the oldest.
fn pytorches(sh: &Shell) -> Result<[PathBuf; 2]> {
    let oldest =
        tools::pytorch(sh, "pytorch-old", "python=3.9 pytorch-cpu=2.0 numpy<2", "torch<2.3 numpy<2", "")?;
    Ok([tools::new_pytorch(sh)?, oldest])
}

/// Built as maturin builds it, without the features that the tests' dependencies turn on.
fn program(sh: &Shell) -> Result<PathBuf> {
    if let Some(built) = sh.var_os("LOADERLAB") {
        return Ok(built.into());
    }
    cmd!(sh, "cargo build --bin loaderlab --target-dir target").run()?;
    Ok(sh.current_dir().join("target/debug/loaderlab"))
}

pub fn native(sh: &Shell, filter: &[&str]) -> Result {
    system::native_adapter(sh)?;
    Ok(cmd!(sh, "cargo test --workspace --no-fail-fast {filter...}").run()?)
}

pub fn browser(sh: &Shell, filter: &str) -> Result {
    let files = browser_test_files(sh, filter)?;
    set_up_browsers(sh)?;
    if files.iter().any(|file| file.contains("checkpoints")) {
        sh.set_var("LOADERLAB", program(sh)?);
    }
    site::build(sh, Build::Quick)?;
    on_the_site(sh, &files)
}

fn on_the_site(sh: &Shell, files: &[String]) -> Result {
    let node = |files: Vec<&String>, at_once: usize| {
        // Given no files, Node would look for tests by itself.
        if files.is_empty() {
            return Ok(());
        }
        let at_once = at_once.to_string();
        cmd!(sh, "node --test --test-concurrency={at_once} --test-reporter=spec {files...}").run()
    };
    // On a software adapter a single training run takes every core, so nothing runs beside a timed file.
    let (alone, together) = files.iter().partition(|file| file.ends_with(".timed.test.mjs"));
    Ok(node(together, cores() + 1).and(node(alone, 1))?)
}

fn set_up_browsers(sh: &Shell) -> Result {
    system::chromium(sh)?;
    system::firefox(sh)?;
    tools::node(sh)
}

fn browser_test_files(sh: &Shell, filter: &str) -> Result<Vec<String>> {
    let paths = sh.read_dir("tests/browser")?;
    let names = paths.iter().filter_map(|path| path.file_name()?.to_str());
    let names: Vec<_> = names.filter(|name| name.ends_with(".test.mjs")).collect();
    let chosen = names.iter().filter(|name| name.contains(filter));
    let files: Vec<_> = chosen.map(|name| format!("tests/browser/{name}")).collect();
    if files.is_empty() {
        let names = names.join(", ");
        return Err(format!("no browser test file has `{filter}` in its name. There are: {names}").into());
    }
    Ok(files)
}
