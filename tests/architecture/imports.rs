//! Follows each path, through `use` lines and re-exports, to the module that defines what it names.
//! A method call has no path, so it counts only through its type.

use std::collections::BTreeSet;

use crate::parse::{self, Modules, Path, Sources};

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub from: Path,
    pub to: Path,
    /// The path as it is written.
    pub written: String,
    /// False for a re-export, and for a module that the path only leads through.
    pub uses_item: bool,
}

enum Target {
    Module(Path),
    ItemIn(Path),
}

pub fn all(sources: &Sources) -> BTreeSet<Import> {
    let modules = parse::modules(sources);
    let mut imports = BTreeSet::new();
    for (from, module) in &modules {
        let is_variable = |path: &Path| path.len() == 1 && module.variables.contains(&path[0]);
        let mentions = module.mentions.iter().filter(|path| !is_variable(path)).map(|path| (path, None));
        for (path, line) in mentions.chain(module.uses.iter().map(|line| (&line.path, Some(line)))) {
            for len in 1..=path.len() {
                let targets = Resolver { modules: &modules, open: Vec::new() }.path(from, &path[..len]);
                // A module and a function can share a name. Then the code shows which is meant.
                let is_module = targets.iter().any(|target| matches!(target, Target::Module(_)));
                let is_used = line.is_none_or(|line| !line.is_reexport && !is_module);
                for target in targets {
                    let (to, uses_item) = match target {
                        Target::Module(to) if len > 1 || line.is_some() => (to, false),
                        Target::ItemIn(to) if len == path.len() => (to, is_used),
                        _ => continue,
                    };
                    let (from, to) = (module.file.clone(), modules[&to].file.clone());
                    imports.insert(Import { from, to, written: path.join("::"), uses_item });
                }
            }
        }
    }
    imports
}

struct Resolver<'a> {
    modules: &'a Modules,
    /// The look-ups under way, since globs can lead in a circle.
    open: Vec<(Path, String)>,
}

impl Resolver<'_> {
    /// Empty for another crate's items. There can be several targets, one for each `cfg`.
    fn path(&mut self, from: &Path, path: &[String]) -> Vec<Target> {
        let (last, before) = path.split_last().expect("a path has a segment");
        if before.is_empty() {
            return self.name(from, last);
        }
        let outer = self.path(from, before);
        let mut targets = Vec::new();
        for target in &outer {
            if let Target::Module(module) = target {
                let found = self.name(module, last);
                // What a macro defines cannot be seen.
                targets.extend(if found.is_empty() { vec![Target::ItemIn(module.clone())] } else { found });
            }
        }
        if targets.is_empty() { outer } else { targets }
    }

    fn name(&mut self, module: &Path, name: &str) -> Vec<Target> {
        match name {
            "crate" => return vec![Target::Module(Path::new())],
            "self" => return vec![Target::Module(module.clone())],
            "super" => return vec![Target::Module(module[..module.len() - 1].to_vec())],
            _ => {}
        }
        let (modules, child) = (self.modules, [&module[..], &[name.into()]].concat());
        let mut targets = Vec::from_iter(modules.contains_key(&child).then_some(Target::Module(child)));
        targets.extend(modules[module].items.contains(name).then(|| Target::ItemIn(module.clone())));
        let look_up = (module.clone(), name.to_owned());
        if self.open.contains(&look_up) {
            return targets;
        }
        self.open.push(look_up);
        let uses = |name| modules[module].uses.iter().filter(move |line| line.name == name);
        uses(name).for_each(|line| targets.extend(self.path(module, &line.path)));
        if targets.is_empty() && uses(name).next().is_none() {
            for glob in uses("*") {
                for target in self.path(module, &glob.path) {
                    if let Target::Module(source) = target {
                        targets.extend(self.name(&source, name));
                    }
                }
            }
        }
        self.open.pop();
        targets
    }
}
