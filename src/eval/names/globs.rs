//! Names that globs bring into a scope.
//!
//! A search of a wide or deep web of globs would cost each test file as much as the whole web, so
//! such a web is indexed once for the project.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::Evaluator;
use crate::eval::names::Definition;
use crate::eval::value::{Form, Frame, Site, V, address};
use crate::lang::ir::{Expr, Module, Name, PARENT, Space};
use crate::lang::vocabulary::Position;

/// Globs in one file, or modules met in one search, that are worth an index.
const MANY: usize = 16;
const QUESTION: &str = "glob index";

/// Every name that a file and its globs define, with the file if only one does so, at its top.
type GlobIndex = FxHashMap<(Space, Name), Option<PathBuf>>;

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn through_globs(
        &mut self,
        scope: &'a Frame<'a>,
        name: &'a str,
        space: Space,
        seen: &mut FxHashSet<usize>,
    ) -> Option<Definition<'a>> {
        let defined_in = |frame: &'a Frame<'a>| {
            let bind = frame.namespace?.definition(space, name)?;
            Some(Definition { bind, frame })
        };
        let namespace = scope.namespace?;
        let is_worth_it = namespace.globs().take(MANY).count() == MANY
            || seen.len() == MANY && namespace.globs().next().is_some();
        if is_worth_it
            && let Some(index) = self.glob_index(scope)
            && let Some(home) = index.get(&(space, name.into()))?
        {
            return defined_in(self.frame_at(home)?);
        }
        for glob in namespace.globs() {
            let Some(Form::Namespace(frame)) = self.glob(glob, scope).map(|source| source.form)
            else {
                continue;
            };
            if !seen.insert(address(frame)) {
                continue;
            }
            let found = (defined_in(frame).or_else(|| self.in_package(frame, name)))
                .or_else(|| self.through_globs(frame, name, space, seen));
            if found.is_some() {
                return found;
            }
        }
        None
    }

    pub(in crate::eval) fn glob(&mut self, glob: &'a Expr, scope: &'a Frame<'a>) -> Option<V<'a>> {
        if let Some(known) = self.names.fixed.get(&address(glob)) {
            return Some(known);
        }
        if self.names.in_progress.contains(&address(glob)) {
            return None;
        }
        self.names.in_progress.push(address(glob));
        let source = self.eval(glob, scope);
        self.names.in_progress.pop();
        if !self.budget.is_exhausted() {
            self.names.fixed.insert(address(glob), source);
        }
        let is_lost = match source.form {
            Form::External(path) => path == PARENT || self.is_behind_lost_import(path),
            form => matches!(form, Form::Unfollowed),
        };
        if is_lost {
            self.names.with_lost_glob.insert(address(scope.module));
        }
        Some(source)
    }

    /// The word that `is_not` stands for after `from hamcrest import *`.
    pub(super) fn starred_word(
        &mut self,
        name: &str,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        frame.module.root.globs().next()?;
        let is_word =
            |ev: &Self, name: &str| ev.vocabulary.word(Position::Function, name).is_some();
        (!is_word(self, name)).then_some(())?;
        let full = self.wildcards(frame).into_iter().find_map(|package| {
            let full = [package.external_name()?, self.semantics.separator, name].concat();
            is_word(self, &full).then_some(full)
        })?;
        Some(self.external(&full, site))
    }

    fn glob_index(&self, scope: &'a Frame<'a>) -> Option<&'a GlobIndex> {
        if self.names.is_indexing || self.semantics.has_package_scope || !scope.is_file() {
            return None;
        }
        let (project, path) = (self.project, &scope.module.source.path);
        let mut cycle = Vec::new();
        let index = project.layout.remembered(path, QUESTION, || {
            // An evaluator of its own, so that the answer does not depend on who asks.
            let module = project.module(path)?;
            let mut fresh = Evaluator::new(project, module, self.arenas, self.framework());
            fresh.names.is_indexing = true;
            let (index, members) = fresh.index_globs();
            cycle = members;
            Some(Arc::new(index))
        });
        // The files of a cycle all see the same names.
        for member in cycle {
            project
                .layout
                .remembered(&member.source.path, QUESTION, || {
                    let again = project.layout.remembered(path, QUESTION, || index.clone());
                    again.clone()
                });
        }
        index.as_deref()
    }

    /// Also gives the files whose globs lead back to this one.
    fn index_globs(&mut self) -> (GlobIndex, Vec<&'a Module>) {
        let start = self.file_frame(self.file);
        let (mut index, mut pending) = (GlobIndex::default(), vec![start]);
        let mut importers: FxHashMap<usize, Vec<&Frame>> = FxHashMap::default();
        importers.insert(address(start), Vec::new());
        while let Some(frame) = pending.pop() {
            let Some(namespace) = frame.namespace else {
                continue;
            };
            let home = || frame.is_file().then(|| frame.module.source.path.clone());
            for (space, name) in namespace.names() {
                let entry = index.entry((space, name.into()));
                entry.and_modify(|home| *home = None).or_insert_with(home);
            }
            for glob in namespace.globs() {
                self.budget.steps = 0;
                if let Some(Form::Namespace(inner)) = self.glob(glob, frame).map(|it| it.form) {
                    let known = importers.entry(address(inner)).or_insert_with(|| {
                        pending.push(inner);
                        Vec::new()
                    });
                    known.push(frame);
                }
            }
        }
        let (mut cycle, mut pending) = (Vec::new(), vec![start]);
        while let Some(frame) = pending.pop() {
            if let Some(more) = importers.remove(&address(frame)) {
                pending.extend(more);
                cycle.extend(frame.is_file().then_some(frame.module));
            }
        }
        (index, cycle)
    }
}

impl Frame<'_> {
    fn is_file(&self) -> bool {
        self.parent.is_none() && !self.is_expansion()
    }
}
