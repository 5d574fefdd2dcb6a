//! Methods that traits and test-side code add to types whose values cannot be traced.

use crate::eval::Evaluator;
use crate::eval::value::{Form, Frame, V, address};
use crate::lang::ir::{Class, ClassKind, Kind, Space};
use crate::lang::layout::Side;

impl<'a> Evaluator<'a> {
    /// A method that test-side code adds to a type. Types are not inferred, so it goes by name.
    pub(in crate::eval) fn test_side_method(
        &mut self,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> Option<V<'a>> {
        if !self.semantics.has_traits {
            return None;
        }
        for scope in frame.chain().filter(|scope| scope.namespace.is_some()) {
            for &block in self.method_sources(scope) {
                if let Form::Class { class, .. } = block.form
                    && project_trait(block).is_none()
                    && let Some(bind) = class.body.definition(Space::Values, name)
                    && let Some(method) = bind.function()
                    && *(self.names.may_check.entry(address(method)))
                        .or_insert_with(|| method.may_check())
                {
                    return self
                        .class_member(block, name, 0)
                        .filter(|method| self.side_of(method) != Side::Implementation);
                }
            }
        }
        None
    }

    /// Whether a trait of the project, which may extend any outside type, has such a method.
    pub(in crate::eval) fn is_project_extension(
        &mut self,
        name: &str,
        frame: &'a Frame<'a>,
    ) -> bool {
        let has_it = |block: &V<'a>| {
            project_trait(block)
                .is_some_and(|class| class.body.definition(Space::Values, name).is_some())
        };
        self.semantics.has_traits
            && frame
                .chain()
                .filter(|scope| scope.namespace.is_some())
                .any(|scope| self.method_sources(scope).iter().any(has_it))
    }

    fn method_sources(&mut self, scope: &'a Frame<'a>) -> &'a [V<'a>] {
        if let Some(known) = self.names.method_sources.get(&address(scope)) {
            return known;
        }
        let (mut homes, mut blocks) = (vec![scope], Vec::new());
        if let (Some(namespace), Side::Test) = (scope.namespace, scope.side) {
            let mut sources: Vec<_> = namespace
                .globs()
                .filter_map(|glob| self.glob(glob, scope))
                .collect();
            for bind in namespace.binds().filter(|bind| {
                matches!(
                    bind.value.as_ref().map(|value| &value.kind),
                    Some(Kind::Path(_) | Kind::Import(_))
                )
            }) {
                sources.extend(bind.value.as_ref().map(|value| self.eval(value, scope)));
            }
            blocks.extend(
                sources
                    .iter()
                    .filter(|source| project_trait(source).is_some()),
            );
            homes.extend(sources.iter().filter_map(|source| match source.form {
                Form::Namespace(frame)
                | Form::Class { frame, .. }
                | Form::Closure { frame, .. }
                    if frame.side == Side::Test =>
                {
                    Some(frame)
                }
                _ => None,
            }));
        }
        homes.dedup_by_key(|home| address(*home));
        for frame in homes {
            let Some(namespace) = frame.namespace else {
                continue;
            };
            let traits = namespace
                .binds()
                .filter_map(|bind| match &bind.value.as_ref()?.kind {
                    Kind::Class(class) if class.kind == ClassKind::Interface => Some(&**class),
                    _ => None,
                });
            blocks.extend(
                namespace
                    .extensions()
                    .chain(traits)
                    .map(|class| self.own(Form::Class { class, frame }, frame.site(class.span))),
            );
        }
        let blocks = self.slice(&blocks);
        self.names.method_sources.insert(address(scope), blocks);
        blocks
    }
}

fn project_trait<'a>(block: V<'a>) -> Option<&'a Class> {
    match block.form {
        Form::Class { class, frame } if frame.side == Side::Implementation => {
            Some(class).filter(|class| class.kind == ClassKind::Interface)
        }
        _ => None,
    }
}
