//! Building the page's own binary, cut into the chunks that `src/bin/page.rs` names.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use regex::bytes::{Captures, Regex};
use xshell::{Shell, cmd};

use crate::Result;
use crate::site::Build;
use crate::tools::WASM;

/// What the splitting tool calls the script that links chunks in.
const LINKER: &str = "__wasm_split.js";
const FEATURES: &str = "--enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext \
                        --enable-reference-types --enable-multivalue --enable-mutable-globals";
/// These favour the gzipped size: functions of like names have like code, so they go side by side, unmerged.
const FOR_SIZE: &str = "-Oz --reorder-functions-by-name --one-caller-inline-max-function-size=100 \
                        --skip-pass=merge-similar-functions --skip-pass=local-cse --low-memory-unused \
                        --strip-producers --strip-target-features";
const HOT_CHUNKS: [&str; 2] = ["cpu.wasm", "pictures.wasm"];

/// Adds its files to the `site`, and their tags to its index.html.
pub fn build(sh: &Shell, site: &Path, build: Build) -> Result {
    let profile = if build == Build::Full { "dist" } else { "web" };
    let cargo =
        cmd!(sh, "cargo rustc --target-dir target --target {WASM} --profile {profile} --features web");
    // The link goes by the binary's own level. At a lower one, it would not vectorise the hot crates' loops.
    cargo.args(["--bin", "page", "--", "-C", "opt-level=3"]).run()?;
    let built = sh.current_dir().join(format!("target/{WASM}/{profile}"));
    let (whole, split, bound) = (built.join("page.wasm"), built.join("split"), built.join("bound"));
    sh.remove_path(&split)?;
    cmd!(sh, "wasm-split-cli {whole} {split} --out-name page").run()?;
    let main = split.join("page.wasm");
    cmd!(
        sh,
        "wasm-bindgen {main} --out-dir {bound} --target web --no-typescript --keep-lld-exports --no-demangle"
    )
    .run()?;

    // Chunks of two builds would corrupt each other's memory, so every name holds a hash of the whole.
    let mut hasher = DefaultHasher::new();
    hasher.write(&sh.read_binary_file(&whole)?);
    let page = format!("page-{:016x}", hasher.finish());
    let mut files = vec![format!("{page}.js"), format!("{page}-chunks.js"), format!("{page}_bg.wasm")];
    let (script, wasm) = (bindings(sh, &bound, &page)?, bound.join("page_bg.wasm"));
    let (script, renamed) = without_hashes(&script, &sh.read_binary_file(&wasm)?);
    sh.write_file(site.join(&files[0]), script)?;
    sh.write_file(&wasm, renamed)?;
    sh.write_file(site.join(&files[1]), linker(sh, &split, &page)?)?;
    add_wasm(sh, &wasm, &site.join(&files[2]), build)?;
    for chunk in sh.read_dir(&split)? {
        let name = chunk.file_name().unwrap_or_default().to_string_lossy();
        if chunk != main && name != LINKER {
            add_wasm(sh, &chunk, &site.join(files.push_mut(format!("{page}-{name}"))), build)?;
        }
    }
    let index = site.join("index.html");
    Ok(sh.write_file(&index, replaced(&sh.read_file(&index)?, "</head>", &(tags(&files) + "</head>"))?)?)
}

fn bindings(sh: &Shell, bound: &Path, page: &str) -> Result<String> {
    let script = sh.read_file(bound.join("page.js"))?;
    let script = String::from_iter(script.lines().flat_map(|line| [line.trim_start(), "\n"]));
    replaced(&script, &format!("from \"./{LINKER}\""), &format!("from \"./{page}-chunks.js\""))
}

/// Each import's name ends in a hash, which no compression shortens. A count of equal length tells them apart as well.
fn without_hashes(script: &str, wasm: &[u8]) -> (Vec<u8>, Vec<u8>) {
    let import = Regex::new("(__wbg_[0-9A-Za-z_]+?_)([0-9a-f]{16})").expect("the pattern is valid");
    let mut hashes = HashMap::<Vec<u8>, Vec<Vec<u8>>>::new();
    let mut rename = |found: &Captures| {
        let (name, hash) = (&found[1], &found[2]);
        let seen = hashes.entry(name.into()).or_default();
        let count = seen.iter().position(|other| other == hash).unwrap_or(seen.len());
        if count == seen.len() {
            seen.push(hash.into());
        }
        [name, format!("{count:016}").as_bytes()].concat()
    };
    (import.replace_all(script.as_bytes(), &mut rename).into(), import.replace_all(wasm, &mut rename).into())
}

/// The tool's own script, with our names, and with `www/chunks.js` to fetch the chunks.
fn linker(sh: &Shell, split: &Path, page: &str) -> Result<String> {
    let mut script = sh.read_file(split.join(LINKER))?;
    for (theirs, ours) in [
        ("\"./page.js\"", format!("\"./{page}.js\"")),
        ("fetch(new URL(\"./", format!("loaderlabCompile(new URL(\"./{page}-")),
        ("WebAssembly.instantiateStreaming(src,", "WebAssembly.instantiate(await src,".into()),
    ] {
        script = replaced(&script, theirs, &ours)?;
    }
    Ok(sh.read_file("www/chunks.js")? + &script)
}

fn add_wasm(sh: &Shell, from: &Path, to: &Path, build: Build) -> Result {
    if build == Build::Quick {
        return Ok(sh.copy_file(from, to)?);
    }
    let level = if HOT_CHUNKS.iter().any(|name| from.ends_with(name)) { "-O3" } else { FOR_SIZE };
    Ok(cmd!(sh, "wasm-opt {from} -o {to}").args(level.split(' ')).args(FEATURES.split(' ')).quiet().run()?)
}

/// The first three `files` are needed at once. The service worker stores them all.
fn tags(files: &[String]) -> String {
    let (script, linker, wasm, all) = (&files[0], &files[1], &files[2], files.join(" "));
    format!(
        r#"<meta name="loaderlab-files" content="{all}">
<link rel="modulepreload" href="./{script}">
<link rel="modulepreload" href="./{linker}">
<link rel="preload" href="./{wasm}" as="fetch" type="application/wasm" crossorigin>
<script type="module">import init from "./{script}"; await init({{ module_or_path: "./{wasm}" }});</script>
"#
    )
}

/// Fails rather than build a broken site, if a tool has changed what it writes.
fn replaced(text: &str, from: &str, to: &str) -> Result<String> {
    if !text.contains(from) {
        return Err(format!("a generated file no longer has `{from}`").into());
    }
    Ok(text.replace(from, to))
}
