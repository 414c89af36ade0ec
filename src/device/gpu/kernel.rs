//! A kernel is a file from `shaders/` with its sizes and options filled in. WGSL has neither includes
//! nor templates, so four directives are expanded here:
//!
//! - `#include shared/store`
//! - `#if FLAG` … `#else` … `#end`. The name of a bound buffer counts as a flag.
//! - `#for i COUNT` … `#end` repeats its lines with `$i` replaced, to keep tiles in registers.

use std::fmt::Write;

macro_rules! shaders {
    ($($name:literal,)+) => {
        &[$(($name, include_str!(concat!("../../../shaders/", $name, ".wgsl")))),+]
    };
}

pub const SHADERS: &[(&str, &str)] = shaders![
    "adam",
    "augment",
    "batchnorm/forward",
    "batchnorm/input_gradient",
    "batchnorm/moments",
    "batchnorm/normalised",
    "batchnorm/statistics",
    "batchnorm/sums",
    "batchnorm/weight_gradient",
    "copy",
    "cross_entropy",
    "dropout",
    "find_overflow",
    "pad_channels",
    "pool",
    "pool_gradient",
    "product/add_partials",
    "product/forward",
    "product/input_gradient",
    "product/multiply",
    "product/patches",
    "product/registers",
    "product/weight_gradient",
    "product/weights",
    "product/workgroup",
    "sgd",
    "shared/pool",
    "shared/prelude",
    "shared/store",
    "tally",
];

/// All that decides a pipeline, and so its key in the cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub shader: &'static str,
    /// The workgroup's size, `THREADS` in WGSL.
    pub threads: u64,
    flags: Vec<&'static str>,
    counts: Vec<(&'static str, u32)>,
    /// As bits, which unlike floats can be hashed.
    reals: Vec<(&'static str, u32)>,
}

/// A buffer that a kernel declares.
pub struct Binding {
    pub number: u32,
    pub name: String,
    pub kind: wgpu::BufferBindingType,
}

impl Kernel {
    pub fn new(shader: &'static str) -> Self {
        Self { shader, threads: 64, flags: Vec::new(), counts: Vec::new(), reals: Vec::new() }
    }

    pub fn threads(mut self, threads: u64) -> Self {
        self.threads = threads;
        self
    }

    pub fn flag(mut self, name: &'static str, set: bool) -> Self {
        self.flags.extend(set.then_some(name));
        self
    }

    /// Declares `u32` constants. A negative number, cast, wraps just as the shader's arithmetic does.
    pub fn counts<const N: usize>(mut self, counts: [(&'static str, u64); N]) -> Self {
        self.counts.extend(counts.map(|(name, value)| (name, value as u32)));
        self
    }

    pub fn real(mut self, name: &'static str, value: f32) -> Self {
        self.reals.push((name, value.to_bits()));
        self
    }

    pub fn wgsl(&self) -> String {
        let mut wgsl = String::new();
        self.expand(&mut shader("shared/prelude").lines(), true, &mut wgsl);
        _ = writeln!(wgsl, "const THREADS = {}u;", self.threads);
        for (name, value) in &self.counts {
            _ = writeln!(wgsl, "const {name} = {value}u;");
        }
        for &(name, bits) in &self.reals {
            _ = writeln!(wgsl, "const {name} = {:?}f;", f32::from_bits(bits));
        }
        self.expand(&mut shader(self.shader).lines(), true, &mut wgsl);
        wgsl
    }

    /// Expands `lines` up to the `#end` that closes them. While `keep` is false they are only skipped.
    fn expand(&self, lines: &mut std::str::Lines, mut keep: bool, out: &mut String) {
        while let Some(line) = lines.next() {
            let directive = line.strip_prefix('#').map(|words| words.split(' ').collect::<Vec<_>>());
            match directive.as_deref() {
                Some(["end"]) => return,
                Some(["else"]) => keep = !keep,
                Some(["if" | "for", ..]) if !keep => self.expand(lines, false, &mut String::new()),
                _ if !keep => {}
                Some(["include", name]) => self.expand(&mut shader(name).lines(), true, out),
                Some(["if", flag]) => self.expand(lines, self.flags.contains(flag), out),
                Some(["for", variable, count]) => {
                    let mut body = String::new();
                    self.expand(lines, true, &mut body);
                    for turn in 0..self.count(count) {
                        out.push_str(&body.replace(&format!("${variable}"), &turn.to_string()));
                    }
                }
                _ => out.extend([line, "\n"]),
            }
        }
    }

    fn count(&self, word: &str) -> u32 {
        let constant = self.counts.iter().find(|(name, _)| *name == word).map(|(_, value)| *value);
        constant.or(word.parse().ok()).expect("a `#for` counts to a number or a declared constant")
    }
}

fn shader(name: &str) -> &'static str {
    SHADERS.iter().find(|(known, _)| *known == name).expect("every shader is listed in SHADERS").1
}

/// The buffers that expanded WGSL declares. The plan binds them by name, so numbers live in the shaders alone.
pub fn bindings(wgsl: &str) -> Vec<Binding> {
    let parse = |line: &str| {
        let (number, rest) = line.strip_prefix("@group(0) @binding(")?.split_once(") var<")?;
        let (space, rest) = rest.split_once("> ")?;
        let kind = match space {
            "uniform" => wgpu::BufferBindingType::Uniform,
            _ => wgpu::BufferBindingType::Storage { read_only: space == "storage, read" },
        };
        Some(Binding { number: number.parse().ok()?, name: rest.split_once(':')?.0.into(), kind })
    };
    wgsl.lines().filter_map(parse).collect()
}
