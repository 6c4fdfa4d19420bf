//! Which modules of a crate use which.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use syn::visit::Visit;
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// The segments of a path. That of a module starts at the crate's root.
type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    /// What its `use` items bring in, by name.
    imports: BTreeMap<String, Segments>,
    /// Every path that it names, other than to hand it on.
    mentions: Vec<Segments>,
}

impl Module {
    fn import(&mut self, mut path: Segments, tree: &UseTree, is_private: bool) {
        let (item, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(path, &step.tree, is_private);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.import(path.clone(), tree, is_private);
                }
                return;
            }
            UseTree::Glob(_) => return self.mentions.push(path),
            UseTree::Name(it) => (&it.ident, &it.ident),
            UseTree::Rename(it) => (&it.ident, &it.rename),
        };
        path.push(item.to_string());
        if is_private {
            self.mentions.push(path.clone());
        }
        self.imports.insert(name.to_string(), path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.import(
            Vec::new(),
            &item.tree,
            matches!(item.vis, Visibility::Inherited),
        );
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name is a local, or was counted where it was imported.
        if path.segments.len() > 1 {
            self.mentions.push(
                path.segments
                    .iter()
                    .map(|it| it.ident.to_string())
                    .collect(),
            );
        }
        syn::visit::visit_path(self, path);
    }

    /// Only tests are written as inline modules.
    fn visit_item_mod(&mut self, _: &ItemMod) {}

    fn visit_visibility(&mut self, _: &Visibility) {}
}

struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    /// The module that defines what `path` names in `from`, unless another crate does.
    fn definer(&self, from: &Segments, path: &[String]) -> Option<Segments> {
        let mut at = from.clone();
        for (depth, segment) in path.iter().enumerate() {
            let child = [at.clone(), vec![segment.clone()]].concat();
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ if depth == 0 => return None,
                _ => {
                    return match self.0[&at].imports.get(segment) {
                        Some(import) => self.definer(&at, import),
                        None => Some(at),
                    };
                }
            }
        }
        Some(at)
    }

    /// Whether a walk from the end of `trail` comes back onto it, which it then shows.
    fn loops(&self, trail: &mut Vec<Segments>, cleared: &mut BTreeSet<Segments>) -> bool {
        let at = trail.last().unwrap().clone();
        let used = self.0[&at]
            .mentions
            .iter()
            .filter_map(|path| self.definer(&at, path));
        for next in used.filter(|next| *next != at) {
            if cleared.contains(&next) {
                continue;
            }
            let is_back = trail.contains(&next);
            trail.push(next);
            if is_back || self.loops(trail, cleared) {
                return true;
            }
            trail.pop();
        }
        cleared.insert(at);
        false
    }
}

fn module_of(file: &Path) -> Segments {
    let path = file.with_extension("");
    let segments = path.iter().map(|it| it.to_string_lossy().into_owned());
    segments
        .filter(|it| !["lib", "mod"].contains(&it.as_str()))
        .collect()
}

/// A way through the modules that comes back on itself. The paths start in `src`.
pub fn circle(sources: impl Iterator<Item = (PathBuf, String)>) -> Option<String> {
    let mut modules = BTreeMap::from([(Segments::new(), Module::default())]);
    for (file, text) in sources {
        let mut module = Module::default();
        module.visit_file(&syn::parse_file(&text).unwrap());
        modules.insert(module_of(&file), module);
    }
    let all = Crate(modules);
    let mut cleared = BTreeSet::new();
    all.0.keys().find_map(|start| {
        let mut trail = vec![start.clone()];
        if !all.loops(&mut trail, &mut cleared) {
            return None;
        }
        let names: Vec<String> = trail.iter().map(|it| it.join("::")).collect();
        Some(names.join(" -> "))
    })
}
