//! Files and modules: their frames, their parents, and imports of them.

use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::names::MOCKED_MODULES;
use crate::eval::store::Key;
use crate::eval::value::{Form, Frame, Origin, Site, V, address};
use crate::lang::ir::{BindMode, Module, Namespace, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::Position;
use std::path::Path;

impl<'a> Evaluator<'a> {
    pub fn file_frame(&mut self, module: &'a Module) -> &'a Frame<'a> {
        if let Some(frame) = self.names.frames.get(&address(&module.root)) {
            return frame;
        }
        let is_audited = std::ptr::eq(module, self.file);
        let has_unit_tests = module
            .root
            .binds()
            .any(|bind| bind.mode == BindMode::Module && bind.test_only && !module.root.test_only);
        let mut side = self.project.layout.side(&module.source.path);
        if is_audited && !self.semantics.tests_beside_code && !has_unit_tests
            || self.is_declared_for_tests(module, 0)
        {
            side = Side::Test;
        }
        // `zaptest` is a kit to other packages, but its own tests test it.
        let is_beside = module.source.path.parent() == self.file.source.path.parent();
        if side == Side::Kit
            && self.semantics.has_package_scope
            && is_beside
            && self.project.layout.options.implementation.is_empty()
        {
            side = Side::Implementation;
        }
        if side == Side::Implementation
            && (self.project.layout).is_in_harness_of(&self.file.source.path, &module.source.path)
        {
            side = Side::Kit;
        }
        // A helper file with unit tests of its own is what those tests are about.
        if is_audited && has_unit_tests && side == Side::Test {
            side = Side::Kit;
        }
        let frame = self.keep(Frame {
            parent: None,
            namespace: Some(&module.root),
            module,
            side,
            guard_depth: 0,
            class: None,
        });
        self.names.frames.insert(address(&module.root), frame);
        frame
    }

    fn is_declared_for_tests(&self, module: &'a Module, depth: usize) -> bool {
        let declared = || {
            let (path, name) = self.project.parent(module)?;
            let parent = self
                .module_at(path)
                .filter(|_| depth < limits::HELPER_DEPTH)?;
            let declaration = parent.root.definition(Space::Modules, name);
            Some(
                declaration.is_some_and(|bind| bind.test_only)
                    || self.is_declared_for_tests(parent, depth + 1),
            )
        };
        module.root.test_only || declared() == Some(true)
    }

    pub fn inner_frame(
        &mut self,
        namespace: &'a Namespace,
        parent: &'a Frame<'a>,
    ) -> &'a Frame<'a> {
        let side = if namespace.test_only {
            Side::Test
        } else {
            parent.side
        };
        let frame = Frame {
            parent: Some(parent),
            namespace: Some(namespace),
            side,
            guard_depth: 0,
            ..*parent
        };
        if parent.namespace.is_none() {
            return self.keep(frame);
        }
        let arena = &self.arenas.values;
        self.names
            .frames
            .entry(address(namespace))
            .or_insert_with(|| arena.alloc(frame))
    }

    fn module_at(&self, path: &Path) -> Option<&'a Module> {
        if path.as_os_str() == self.file.source.path.as_os_str() {
            Some(self.file)
        } else {
            self.project.module(path)
        }
    }

    pub fn frame_at(&mut self, path: &Path) -> Option<&'a Frame<'a>> {
        self.module_at(path).map(|module| self.file_frame(module))
    }

    pub(in crate::eval) fn namespace(&self, frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        self.make(Form::Namespace(frame), Origin::Named, site)
    }

    /// The module that holds this one.
    pub(in crate::eval) fn parent_frame(&mut self, frame: &'a Frame<'a>) -> Option<&'a Frame<'a>> {
        let mut modules = frame
            .chain()
            .filter(|each| each.namespace.is_some() && !each.is_expansion());
        let own = modules.next()?;
        modules.next().or_else(|| {
            let (path, _) = self.project.parent(own.module)?;
            self.frame_at(path)
        })
    }

    pub(in crate::eval) fn crate_frame(&mut self, mut frame: &'a Frame<'a>) -> &'a Frame<'a> {
        for _ in 0..limits::HELPER_DEPTH {
            let Some(parent) = self.parent_frame(frame) else {
                break;
            };
            frame = parent;
        }
        frame.chain().last().unwrap_or(frame)
    }

    pub fn import(&mut self, specifier: &'a str, frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        let path = self.project.resolve(frame.module, specifier);
        let mock =
            (frame.side == Side::Test).then(|| self.store.get(self.module_key(path, specifier)));
        mock.flatten()
            .unwrap_or_else(|| self.import_actual(specifier, frame, site))
    }

    pub fn module_key(&self, path: Option<&'a Path>, specifier: &'a str) -> Key<'a> {
        Key::Attribute(
            MOCKED_MODULES,
            path.and_then(Path::to_str)
                .unwrap_or(specifier.trim_start_matches("node:")),
        )
    }

    pub fn import_actual(
        &mut self,
        specifier: &'a str,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let word = self.vocabulary.word(Position::Module, specifier);
        if let Some(alias) = word.and_then(|word| word.alias.as_deref()) {
            return self.external(alias, site);
        }
        if self.semantics.files_are_classes {
            return self.import_class(specifier, frame, site);
        }
        if let Some(path) = self.project.resolve(frame.module, specifier) {
            return self.package(path, site);
        }
        let is_beside = specifier.starts_with('.') && !specifier.starts_with("..")
            || !self.semantics.modules_are_objects && !self.semantics.has_package_scope;
        let beside = frame.module.source.path.with_file_name("beside");
        if is_beside && self.project.layout.side(&beside) == Side::Test {
            return self.make(Form::Unfollowed, Origin::Project, site);
        }
        if frame.side != Side::Implementation
            && self.project.may_hide_helper(frame.module, specifier)
        {
            self.names.lost.insert(specifier);
        }
        self.external(specifier.trim_start_matches("node:"), site)
    }

    pub(in crate::eval) fn is_behind_lost_import(&self, path: &str) -> bool {
        let ends = path
            .match_indices(self.semantics.separator)
            .map(|(at, _)| at);
        (ends.chain([path.len()])).any(|end| self.names.lost.contains(&path[..end]))
    }

    /// Whether a name that is defined nowhere in reach may be a helper that could not be found.
    pub(in crate::eval) fn may_be_lost_helper(&self, path: &str, site: Site<'a>) -> bool {
        self.is_behind_lost_import(path)
            || !path.contains(self.semantics.separator)
                && self.names.with_lost_glob.contains(&address(site.module))
    }

    /// A file, or a folder that stands for a package.
    pub(in crate::eval) fn package(&mut self, path: &Path, site: Site<'a>) -> V<'a> {
        let module = match self.project.layout.is_dir(path) {
            true => Some(self.project.folder(path, self.file.language)),
            false => self.module_at(path),
        };
        match module {
            Some(module) => {
                let frame = self.file_frame(module);
                self.namespace(frame, site)
            }
            None if self.project.layout.side(path) == Side::Implementation => self.unknown(site),
            None => self.make(Form::Unfollowed, Origin::Project, site),
        }
    }
}
