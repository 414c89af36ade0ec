//! A kernel is a file from `shaders/` with its sizes and options filled in. WGSL has neither includes
//! nor templates, so these directives are expanded here:
//!
//! - `#include shared/store`
//! - `#if FLAG` … `#else` … `#end`
//! - `#for i COUNT` … `#end` repeats its lines with `$i` replaced, so that tiles stay in registers.
//!
//! The naive kernels are not templates, and are compiled as they are written.

use std::fmt::Write;

use super::shaders::{F32, FILES, Flag, Shader, U32};
use crate::platform::IN_BROWSER;

/// All that decides a pipeline, and so its key in the cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Kernel {
    pub shader: Shader,
    /// The workgroup's size, `THREADS` in a template.
    pub threads: u64,
    flags: Vec<Flag>,
    u32s: Vec<(U32, u32)>,
    /// As bits, which unlike floats can be hashed.
    f32s: Vec<(F32, u32)>,
    /// The bytes of the buffers whose arrays are declared with their length.
    sized: Vec<(&'static str, u64)>,
}

/// A buffer that a kernel declares.
#[derive(Debug, PartialEq)]
pub struct Binding {
    pub number: u32,
    pub name: String,
    pub kind: wgpu::BufferBindingType,
}

impl Kernel {
    pub fn new(shader: Shader) -> Self {
        Self { shader, threads: 64, flags: Vec::new(), u32s: Vec::new(), f32s: Vec::new(), sized: Vec::new() }
    }

    pub fn threads(mut self, threads: u64) -> Self {
        self.threads = threads;
        self
    }

    pub fn flag(mut self, flag: Flag, set: bool) -> Self {
        if set && !self.flags.contains(&flag) {
            self.flags.push(flag);
        }
        self
    }

    /// A negative number, cast, wraps just as the shader's arithmetic does.
    pub fn u32s<const N: usize>(mut self, constants: [(U32, u64); N]) -> Self {
        self.u32s.extend(constants.map(|(constant, value)| (constant, value as u32)));
        self
    }

    pub fn f32(mut self, constant: F32, value: f32) -> Self {
        self.f32s.push((constant, value.to_bits()));
        self
    }

    /// For buffers of just these sizes. SwiftShader works out an open array's length anew for each load from it.
    pub fn sized(mut self, buffers: impl Iterator<Item = (&'static str, u64)>) -> Self {
        if !self.flags.contains(&Flag::F16) {
            self.sized.extend(buffers);
        }
        self
    }

    pub fn wgsl(&self) -> String {
        if !self.shader.is_template() {
            return self.shader.source().into();
        }
        // Browsers demand this line, and naga refuses it.
        let enables = IN_BROWSER && self.flags.contains(&Flag::SUBGROUPS);
        let mut wgsl = String::from(if enables { "enable subgroups;\n" } else { "" });
        self.expand(&mut included("shared/prelude").lines(), true, &mut wgsl);
        _ = writeln!(wgsl, "\nconst THREADS = {}u;", self.threads);
        for (constant, value) in &self.u32s {
            _ = writeln!(wgsl, "const {} = {value}u;", constant.name());
        }
        for &(constant, bits) in &self.f32s {
            _ = writeln!(wgsl, "const {} = {:?}f;", constant.name(), f32::from_bits(bits));
        }
        wgsl.push('\n');
        self.expand(&mut self.shader.source().lines(), true, &mut wgsl);
        for (name, bytes) in &self.sized {
            for quad in ["Quad", "vec4f"] {
                let (open, quads) = (format!("> {name}: array<{quad}"), bytes / 16);
                if wgsl.contains(&open) {
                    wgsl = wgsl.replace(&open, &format!("{open}, {quads}"));
                    wgsl = wgsl.replace(&format!("arrayLength(&{name})"), &format!("{quads}u"));
                }
            }
        }
        wgsl
    }

    /// Expands `lines` up to the `#end` that closes them. While `active` is false they are only skipped.
    fn expand(&self, lines: &mut std::str::Lines, mut active: bool, out: &mut String) {
        while let Some(line) = lines.next() {
            let directive = line.strip_prefix('#').map(|words| words.split(' ').collect::<Vec<_>>());
            match directive.as_deref() {
                Some(["end"]) => return,
                Some(["else"]) => active = !active,
                Some(["if" | "for", ..]) if !active => self.expand(lines, false, &mut String::new()),
                _ if !active => {}
                Some(["include", path]) => self.expand(&mut included(path).lines(), true, out),
                Some(["if", flag]) => self.expand(lines, self.is_set(flag), out),
                Some(["for", variable, count]) => {
                    let mut body = String::new();
                    self.expand(lines, true, &mut body);
                    for index in 0..self.count(count) {
                        out.push_str(&body.replace(&format!("${variable}"), &index.to_string()));
                    }
                }
                _ => out.extend([line, "\n"]),
            }
        }
    }

    fn is_set(&self, name: &str) -> bool {
        assert!(Flag::NAMES.contains(&name), "`#if {name}` names no flag");
        self.flags.iter().any(|flag| flag.name() == name)
    }

    fn count(&self, word: &str) -> u32 {
        let constant =
            self.u32s.iter().find(|(constant, _)| constant.name() == word).map(|(_, value)| *value);
        constant.or(word.parse().ok()).expect("a `#for` counts to a number or a declared constant")
    }
}

fn included(path: &str) -> &'static str {
    FILES.iter().find(|(known, _)| *known == path).expect("every shader is listed in shaders.rs").1
}

/// The buffers that expanded WGSL declares. The plan binds them by name, so numbers live in the shaders alone.
/// naga could tell them, but is too heavy for the page. A test checks that it agrees.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn expand(kernel: &Kernel, template: &str) -> String {
        let mut wgsl = String::new();
        kernel.expand(&mut template.lines(), true, &mut wgsl);
        wgsl
    }

    #[test]
    fn directives_nest() {
        let template = "#for i QUADS\n#if RELU\na$i\n#else\n#if GATE\nb\n#end\nc$i\n#end\n#end";
        let kernel = Kernel::new(Shader::Copy).u32s([(U32::QUADS, 2)]).flag(Flag::GATE, true);
        assert_eq!(expand(&kernel, template), "b\nc0\nb\nc1\n");
        assert_eq!(expand(&kernel.flag(Flag::RELU, true), template), "a0\na1\n");
    }

    #[test]
    fn a_sized_kernel_declares_its_lengths_and_asks_for_none() {
        let wgsl = Kernel::new(Shader::Adam).sized([("weights", 160), ("status", 48)].into_iter()).wgsl();
        assert!(wgsl.contains("> weights: array<vec4f, 10>;") && wgsl.contains("index >= 10u"), "{wgsl}");
        assert!(wgsl.contains("> gradients: array<vec4f>;") && !wgsl.contains("arrayLength"), "{wgsl}");
    }

    #[test]
    #[should_panic(expected = "`#if RLEU` names no flag")]
    fn a_misspelt_flag_is_not_taken_for_false() {
        expand(&Kernel::new(Shader::Copy), "#if RLEU\n#end");
    }
}
