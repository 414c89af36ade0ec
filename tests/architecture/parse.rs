//! Reads what each module of a crate defines, imports and mentions. Code for tests is left out, and
//! code for every other `cfg` is taken in.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, ImplItem, Item, UseTree, Visibility};

/// Code by its file's path within `src/`.
pub type Sources = BTreeMap<String, String>;
/// `a::b` as `["a", "b"]`.
pub type Path = Vec<String>;
pub type Modules = BTreeMap<Path, Module>;

#[derive(Default)]
pub struct Module {
    /// Itself, or for `mod name { … }` the module whose file holds it.
    pub file: Path,
    pub items: BTreeSet<String>,
    pub uses: Vec<Use>,
    /// The paths in its code, other than in `use`.
    pub mentions: BTreeSet<Path>,
    pub variables: BTreeSet<String>,
    children: Vec<syn::ItemMod>,
}

pub struct Use {
    /// `*` for a glob.
    pub name: String,
    pub path: Path,
    pub is_reexport: bool,
}

pub fn modules(sources: &Sources) -> Modules {
    let mut modules = Modules::new();
    add_file(Path::new(), sources, &mut modules);
    modules
}

fn add_file(path: Path, sources: &Sources, modules: &mut Modules) {
    let stem = if path.is_empty() { "lib".into() } else { path.join("/") };
    let code = sources.get(&format!("{stem}.rs")).or(sources.get(&format!("{stem}/mod.rs")));
    let file = syn::parse_file(code.unwrap_or_else(|| panic!("{stem} has no file")));
    add(path.clone(), path, &file.unwrap_or_else(|error| panic!("{stem}: {error}")).items, sources, modules);
}

fn add(path: Path, file: Path, items: &[Item], sources: &Sources, modules: &mut Modules) {
    let mut module = Module { file: file.clone(), ..Module::default() };
    items.iter().for_each(|item| module.visit_item(item));
    for child in std::mem::take(&mut module.children) {
        let path = [&path[..], &[child.ident.to_string()]].concat();
        match child.content {
            Some((_, items)) => add(path, file.clone(), &items, sources, modules),
            None => add_file(path, sources, modules),
        }
    }
    modules.insert(path, module);
}

fn is_for_tests(attributes: &[Attribute]) -> bool {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    lists.filter(|list| list.path.is_ident("cfg")).any(|list| {
        let condition = list.tokens.to_string().replace(' ', "");
        condition == "test" || condition.starts_with("all(test,")
    })
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &Item) {
        let (attributes, name) = match item {
            Item::Const(item) => (&item.attrs, Some(&item.ident)),
            Item::Enum(item) => (&item.attrs, Some(&item.ident)),
            Item::Fn(item) => (&item.attrs, Some(&item.sig.ident)),
            Item::Macro(item) => (&item.attrs, item.ident.as_ref()),
            Item::Static(item) => (&item.attrs, Some(&item.ident)),
            Item::Struct(item) => (&item.attrs, Some(&item.ident)),
            Item::Trait(item) => (&item.attrs, Some(&item.ident)),
            Item::Type(item) => (&item.attrs, Some(&item.ident)),
            Item::Impl(item) => (&item.attrs, None),
            Item::Mod(item) => (&item.attrs, None),
            Item::Use(item) => (&item.attrs, None),
            _ => return visit::visit_item(self, item),
        };
        if is_for_tests(attributes) {
            return;
        }
        self.items.extend(name.map(ToString::to_string));
        match item {
            Item::Mod(child) => self.children.push(child.clone()),
            Item::Use(item) => self.add_use(&[], &item.tree, !matches!(item.vis, Visibility::Inherited)),
            _ => visit::visit_item(self, item),
        }
    }

    fn visit_impl_item(&mut self, item: &ImplItem) {
        if !matches!(item, ImplItem::Fn(method) if is_for_tests(&method.attrs)) {
            visit::visit_impl_item(self, item);
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.leading_colon.is_none() {
            self.mentions.insert(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.variables.insert(pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        self.add_tokens(call.tokens.clone());
    }

    // `pub(in path)` and attributes hold paths, but import nothing.
    fn visit_visibility(&mut self, _: &Visibility) {}
    fn visit_attribute(&mut self, _: &Attribute) {}
}

impl Module {
    fn add_use(&mut self, prefix: &[String], tree: &UseTree, is_reexport: bool) {
        let with = |last: &syn::Ident| match last.to_string() {
            last if last == "self" && !prefix.is_empty() => prefix.to_vec(),
            last => [prefix, &[last]].concat(),
        };
        let (name, path) = match tree {
            UseTree::Path(tree) => return self.add_use(&with(&tree.ident), &tree.tree, is_reexport),
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(prefix, tree, is_reexport));
            }
            UseTree::Name(tree) => (with(&tree.ident).pop().unwrap(), with(&tree.ident)),
            UseTree::Rename(tree) => (tree.rename.to_string(), with(&tree.ident)),
            UseTree::Glob(_) => ("*".into(), prefix.to_vec()),
        };
        self.uses.push(Use { name, path, is_reexport });
    }

    /// A macro's input has no grammar, so each `a::b` that follows no dot counts as a path.
    fn add_tokens(&mut self, tokens: TokenStream) {
        let (mut paths, mut punctuation) = (Vec::<Path>::new(), String::new());
        for token in tokens {
            match (token, paths.last_mut()) {
                (TokenTree::Punct(mark), _) => {
                    punctuation.push(mark.as_char());
                    continue;
                }
                (TokenTree::Ident(name), Some(path)) if punctuation == "::" => path.push(name.to_string()),
                (TokenTree::Ident(name), _) if punctuation != "." => paths.push(vec![name.to_string()]),
                (TokenTree::Group(group), _) => self.add_tokens(group.stream()),
                _ => {}
            }
            punctuation.clear();
        }
        self.mentions.extend(paths);
    }
}
