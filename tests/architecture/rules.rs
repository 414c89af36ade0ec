//! The two rules. Each gives a line for every fault that it finds.

use std::collections::{BTreeMap, BTreeSet};

use crate::imports::{self, Import};
use crate::parse::Sources;

/// Besides `lib.rs`, the one file beside it that stands above the folders.
const ENTRY: &str = "entry";

/// A folder imports only folders in earlier rows, and the files beside `lib.rs`, which import no folder.
pub fn against_layout(sources: &Sources, architecture: &str) -> Vec<String> {
    let rows = layout_rows(architecture);
    let folders = sources.keys().filter_map(|file| Some(file.split_once('/')?.0));
    // The parts of a file beside `lib.rs` go by its rule.
    let folders = BTreeSet::from_iter(folders.filter(|name| !sources.contains_key(&format!("{name}.rs"))));
    let unlisted = folders.iter().filter(|folder| !rows.contains_key(*folder));
    let mut faults: Vec<_> = unlisted.map(|folder| format!("{folder}/ is not in the Layout table")).collect();
    let gone = rows.keys().filter(|folder| !folders.contains(*folder));
    faults.extend(gone.map(|folder| format!("{folder}/ is in the Layout table, but not in src/")));

    let row = |name: &str| if name == ENTRY { usize::MAX } else { rows.get(name).copied().unwrap_or(0) };
    let mut wrong = BTreeMap::new();
    for Import { from, to, written, .. } in imports::all(sources) {
        let (Some(importer), Some(imported)) = (from.first(), to.first()) else { continue };
        if importer != imported && row(imported) > 0 && row(imported) >= row(importer) {
            wrong.insert(format!("{} imports {imported}", from.join("::")), written);
        }
    }
    faults.extend(wrong.iter().map(|(fault, written)| format!("{fault}, against the layout: `{written}`")));
    faults
}

/// Each folder in the first column, with the number of its row.
fn layout_rows(architecture: &str) -> BTreeMap<&str, usize> {
    let section = architecture.lines().skip_while(|line| *line != "## Layout");
    let table = section.skip_while(|line| !line.starts_with('|')).take_while(|line| line.starts_with('|'));
    let cells = table.enumerate().skip(1).filter_map(|(row, line)| Some((row, line.split('|').nth(1)?)));
    cells
        .flat_map(|(row, cell)| cell.split('`').filter_map(move |code| Some((code.strip_suffix('/')?, row))))
        .collect()
}

/// Siblings, each with all below it, use each other one way only. Their parent is left out, since a `mod.rs`
/// may both define what its children share and call them.
pub fn cycles(sources: &Sources) -> Vec<String> {
    let imports = imports::all(sources);
    let mut edges = BTreeMap::new();
    for Import { from, to, written, .. } in imports.iter().filter(|import| import.uses_item) {
        let shared = from.iter().zip(to).take_while(|(from, to)| from == to).count();
        let node = |path: &[String]| path[..=shared].join("::");
        if from.len() > shared && to.len() > shared {
            edges.entry(&from[..shared]).or_insert_with(Edges::new).insert((node(from), node(to)), written);
        }
    }
    let describe = |(parent, edges): (&&[String], &Edges)| {
        let in_cycle = edges.iter().filter(|((from, to), _)| leads(edges, to, from));
        let lines: String =
            in_cycle.map(|((from, to), written)| format!("\n    {from} uses {to}: `{written}`")).collect();
        (!lines.is_empty()).then(|| format!("A cycle in crate::{}{lines}", parent.join("::")))
    };
    edges.iter().filter_map(describe).collect()
}

/// From and to, with one of the paths that make the edge.
type Edges<'a> = BTreeMap<(String, String), &'a String>;

fn leads(edges: &Edges, start: &str, goal: &str) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(edges.keys().filter(|(from, _)| from == node).map(|(_, to)| to.as_str()));
        }
    }
    seen.contains(goal)
}
