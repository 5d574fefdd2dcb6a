//! Finds the functions and schemas that tests reach through other code.
//!
//! It goes by names, without types, so it finds too much rather than too little. What it finds
//! needlessly is only `unknown`.

mod index;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::Subject;
use crate::base::ids::{CaseKind, LanguageId};
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::lang::ir::Module;
use index::{Node, Standing};

/// What Rust's `parse` and `try_into` call.
pub const CONVERSIONS: [&str; 2] = ["from_str", "try_from"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mention<'m> {
    /// A name that the file itself may define.
    Plain(&'m str),
    /// A name at the top of any file.
    Anywhere(&'m str),
    Method(&'m str),
    /// A class and its method.
    Qualified(&'m str, &'m str),
    /// A type in a declaration from which a library validates.
    Type(&'m str),
}

/// Where the tests enter the implementation.
#[derive(Default)]
pub struct Roots {
    /// Definitions, each with whether other code was given it to call.
    entered: BTreeSet<(PathBuf, Span, bool)>,
    /// Names that were called and not resolved, each with whether it is a method's.
    names: BTreeSet<(String, bool)>,
    /// A test starts a process.
    pub spawns: bool,
}

impl Roots {
    pub fn enter(&mut self, site: Site, is_indirect: bool) {
        self.entered
            .insert((site.module.source.path.clone(), site.span, is_indirect));
    }

    pub fn mention(&mut self, mention: Mention) {
        match mention {
            Mention::Method(name) | Mention::Qualified(_, name) => {
                self.names.insert((name.to_owned(), true))
            }
            Mention::Plain(name) | Mention::Anywhere(name) | Mention::Type(name) => {
                self.names.insert((name.to_owned(), false))
            }
        };
    }

    /// Code that was not followed to its end may call whatever it names.
    pub fn mention_all(&mut self, code: &str) {
        for word in code
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
        {
            self.mention(Mention::Method(word));
            self.mention(Mention::Anywhere(word));
        }
    }

    pub fn absorb(&mut self, mut other: Roots) {
        self.entered.append(&mut other.entered);
        self.names.append(&mut other.names);
        self.spawns |= other.spawns;
    }
}

pub struct Reach<'m> {
    nodes: Vec<Node<'m>>,
    by_name: FxHashMap<&'m str, Vec<usize>>,
    by_file: FxHashMap<&'m Path, Vec<usize>>,
    by_class: FxHashMap<&'m str, Vec<usize>>,
    /// For each node that is reached, whether other code leads to it.
    reached: Vec<Option<bool>>,
    loaded: FxHashSet<&'m Path>,
    /// Mentions that have been followed through all files.
    followed: FxHashSet<(Mention<'m>, bool)>,
    pending: Vec<(usize, bool)>,
}

impl<'m> Reach<'m> {
    pub fn new(modules: &[&'m Module], roots: &'m Roots) -> Self {
        let nodes: Vec<_> = modules
            .iter()
            .flat_map(|module| index::nodes(module))
            .collect();
        let mut reach = Reach {
            reached: vec![None; nodes.len()],
            nodes,
            by_name: FxHashMap::default(),
            by_file: FxHashMap::default(),
            by_class: FxHashMap::default(),
            loaded: FxHashSet::default(),
            followed: FxHashSet::default(),
            pending: Vec::new(),
        };
        for (at, node) in reach.nodes.iter().enumerate() {
            reach.by_name.entry(node.name).or_default().push(at);
            reach.by_file.entry(node.file).or_default().push(at);
            node.class
                .into_iter()
                .for_each(|class| reach.by_class.entry(class).or_default().push(at));
            if roots.spawns && (node.name == "main" || node.standing == Standing::RunsOnLoad) {
                reach.pending.push((at, true));
            }
        }
        for (file, span, is_indirect) in &roots.entered {
            reach
                .pending
                .extend(reach.node_at(file, *span).map(|at| (at, *is_indirect)));
        }
        for (name, is_method) in &roots.names {
            let mention = if *is_method {
                Mention::Method(name)
            } else {
                Mention::Anywhere(name)
            };
            reach.follow(mention, None, true);
        }
        while let Some((at, is_indirect)) = reach.pending.pop() {
            reach.visit(at, is_indirect);
        }
        reach
    }

    pub fn is_indirect(&self, subject: &Subject) -> bool {
        let Some(at) = self.node_at(&subject.file, subject.span) else {
            return true;
        };
        let is_called = |name| self.followed.contains(&(Mention::Method(name), true));
        let is_schema = subject
            .cases
            .iter()
            .any(|case| case.kind == CaseKind::Field);
        self.reached[at] == Some(true)
            // A method of an object literal has no node of its own.
            || self.nodes[at].name != subject.name && is_called(&subject.name)
            || is_schema && subject.language == LanguageId::Rust && is_called("validate")
    }

    /// The innermost definition around a span.
    fn node_at(&self, file: &Path, span: Span) -> Option<usize> {
        let around = self
            .by_file
            .get(file)?
            .iter()
            .filter(|&&at| self.nodes[at].span.contains(span));
        around
            .min_by_key(|&&at| self.nodes[at].span.end - self.nodes[at].span.start)
            .copied()
    }

    fn visit(&mut self, at: usize, is_indirect: bool) {
        if self.reached[at] >= Some(is_indirect) {
            return;
        }
        self.reached[at] = Some(is_indirect);
        let Node {
            name,
            file,
            class,
            standing,
            ..
        } = self.nodes[at];
        if self.loaded.insert(file) {
            let on_load = self.by_file[file]
                .iter()
                .filter(|&&it| self.nodes[it].standing == Standing::RunsOnLoad);
            self.pending.extend(on_load.map(|&it| (it, true)));
        }
        for place in 0..self.nodes[at].mentions.len() {
            self.follow(
                self.nodes[at].mentions[place],
                Some(file),
                is_indirect || standing != Standing::Alias,
            );
        }
        // A base is built with the arguments that its heir is given.
        let bases = self.nodes[at].bases.clone();
        bases
            .iter()
            .for_each(|base| self.follow(Mention::Plain(base), Some(file), is_indirect));
        class
            .into_iter()
            .for_each(|class| self.follow(Mention::Plain(class), Some(file), false));
        if !matches!(standing, Standing::Class | Standing::Struct) {
            return;
        }
        let is_defined = |base: &&str| {
            let mut namesakes = self.by_name.get(base).into_iter().flatten();
            namesakes.any(|&it| self.nodes[it].standing == Standing::Class)
        };
        let is_driven = !bases.iter().all(is_defined);
        for &member in self.by_class.get(name).into_iter().flatten() {
            let node = &self.nodes[member];
            match node.standing {
                Standing::OfTrait => self.pending.push((member, false)),
                _ if node.file != file => {}
                Standing::Constructor => self.pending.push((member, is_indirect)),
                Standing::Implicit => self.pending.push((member, true)),
                _ if is_driven => self.pending.push((member, true)),
                _ => {}
            }
        }
    }

    fn follow(&mut self, mention: Mention<'m>, file: Option<&Path>, is_indirect: bool) {
        let (Mention::Plain(name)
        | Mention::Anywhere(name)
        | Mention::Method(name)
        | Mention::Qualified(_, name)
        | Mention::Type(name)) = mention;
        let namesakes = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let is_own = |node: &Node| Some(node.file) == file && node.class.is_none();
        let mention = match mention {
            Mention::Plain(_) if !namesakes.iter().any(|&at| is_own(&self.nodes[at])) => {
                Mention::Anywhere(name)
            }
            _ => mention,
        };
        if !matches!(mention, Mention::Plain(_)) && !self.followed.insert((mention, is_indirect)) {
            return;
        }
        for &at in namesakes {
            let node = &self.nodes[at];
            let is_meant = match mention {
                Mention::Plain(_) => is_own(node),
                Mention::Anywhere(_) | Mention::Type(_) => node.class.is_none(),
                Mention::Method(_) => node.class.is_some(),
                Mention::Qualified(class, _) => node.class == Some(class),
            };
            // Naming a struct runs none of its code.
            let runs = node.standing != Standing::Struct || matches!(mention, Mention::Type(_));
            self.pending
                .extend(is_meant.then_some((at, is_indirect && runs)));
        }
    }
}
