//! Names that the files of a package share without importing them.

use crate::eval::Evaluator;
use crate::eval::names::Definition;
use crate::eval::value::{Argument, Form, Frame, Site, V, address};
use crate::lang::ir::{Class, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{DoubleRole, Role};

impl<'a> Evaluator<'a> {
    /// Of `open` in `file_linux.go` and in `file_other.go`, the longer is taken: the other is a
    /// stub.
    pub(in crate::eval) fn in_package(
        &mut self,
        file: &'a Frame<'a>,
        name: &'a str,
    ) -> Option<Definition<'a>> {
        let definitions = self.project.definers(file.module, name).iter();
        let definitions = definitions.filter_map(|path| {
            let frame = self.frame_at(path)?;
            let bind = frame.namespace?.definition(Space::Values, name)?;
            Some(Definition { bind, frame })
        });
        definitions.max_by_key(|it| it.bind.value.as_ref().map(|it| it.span.end - it.span.start))
    }

    /// The blocks that extend a top-level class in other files, test files beside it included.
    pub(in crate::eval) fn package_blocks(
        &mut self,
        class: &'a Class,
        home: &'a Frame<'a>,
    ) -> &'a [(&'a Class, &'a Frame<'a>)] {
        if !self.semantics.has_package_scope || home.parent.is_some() {
            return &[];
        }
        if let Some(known) = self.names.package_blocks.get(&address(class)) {
            return known;
        }
        let own = &home.module.source.path;
        let files = Some(self.project.definers(self.file, &class.name))
            .filter(|files| files.contains(own))
            .unwrap_or_else(|| self.project.definers(home.module, &class.name));
        let mut blocks = Vec::new();
        for frame in (files.iter().filter(|it| *it != own)).filter_map(|it| self.frame_at(it)) {
            let extensions = frame.module.root.extensions();
            blocks.extend(
                extensions
                    .filter(|it| it.name == class.name)
                    .map(|it| (it, frame)),
            );
        }
        let blocks = self.slice(&blocks);
        self.names.package_blocks.insert(address(class), blocks);
        blocks
    }

    /// What a variable of the implementation holds once the test has assigned to it. Any of the
    /// project's code may use it, and a function of the test is a stub in place of the original.
    pub(in crate::eval) fn handed_to_package(
        &mut self,
        file: &'a Frame<'a>,
        name: &'a str,
        value: V<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        if !value.is_closure() || self.side_of(value) != Side::Test {
            self.escape(value);
            return value;
        }
        let patch = [
            self.namespace(file, site),
            self.own(Form::Text(name), site),
            value,
        ];
        let patch = patch.map(Argument::positional);
        (self
            .framework()
            .replace(self, Role::Double(DoubleRole::Patch), &patch, file, site))
        .unwrap_or(value)
    }
}
