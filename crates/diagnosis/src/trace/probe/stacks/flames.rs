//! Samples as the boxes of a flame graph.

use std::collections::BTreeMap;

use super::format::Stacks;
use super::frame::Frame;
use crate::wall_clock::Flame;

/// A narrower box is left to its caller.
const LEAST_SHARE: f64 = 0.002;
const MOST_DEPTH: usize = 200;

#[derive(Default)]
struct Node {
    ms: f64,
    /// By name, and whether it is the user's own.
    called: BTreeMap<(String, bool), Node>,
}

/// Each sample is its stack and its milliseconds.
pub fn of(stacks: &Stacks, samples: impl Iterator<Item = (usize, f64)>) -> Vec<Flame> {
    let mut ms_of_stack = vec![0.0; stacks.stacks.len()];
    for (stack, ms) in samples {
        ms_of_stack[stack] += ms;
    }
    let mut root = Node::default();
    for (stack, &ms) in ms_of_stack.iter().enumerate().filter(|(_, ms)| **ms > 0.0) {
        let mut node = &mut root;
        node.ms += ms;
        for frame in folded(&stacks.frames_of(stack)).into_iter().take(MOST_DEPTH) {
            node = node.called.entry((name_of(frame), frame.is_own())).or_default();
            node.ms += ms;
        }
    }
    let mut flames = Vec::new();
    root.list(0, LEAST_SHARE * root.ms, &mut flames);
    flames
}

/// Of a package's frames in a row, the first and the last stay. A framework can have dozens.
fn folded<'a>(frames: &[&'a Frame]) -> Vec<&'a Frame> {
    let mut kept = Vec::new();
    for run in frames.chunk_by(|a, b| !a.is_own() && a.package() == b.package()) {
        kept.push(run[0]);
        kept.extend(run[1..].last());
    }
    kept
}

fn name_of(frame: &Frame) -> String {
    match frame.package() {
        Some(package) => format!("{} ({package})", frame.function),
        None => format!("{} ({}:{})", frame.function, frame.file, frame.line),
    }
}

impl Node {
    fn list(&self, depth: usize, least_ms: f64, flames: &mut Vec<Flame>) {
        for ((name, is_own), node) in self.called.iter().filter(|(_, node)| node.ms >= least_ms) {
            flames.push(Flame {
                depth,
                name: name.clone(),
                is_own: *is_own,
                ms: (1e3 * node.ms).round() / 1e3,
            });
            node.list(depth + 1, least_ms, flames);
        }
    }
}
