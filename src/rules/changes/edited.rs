//! The functions that one side of a change has, and the other has not in that form.

use rustc_hash::FxHashSet;

use super::code::Places;
use crate::lang::digest::body_digest;
use crate::lang::ir::{Expr, Function, Kind, Module};
use crate::project::Project;

pub struct EditedFunction<'p> {
    pub module: &'p Module,
    pub function: &'p Function,
    /// Its own, or that of the variable or key that holds it.
    pub name: &'p str,
    body_digest: String,
}

impl<'p> EditedFunction<'p> {
    pub(super) fn all(project: &'p Project, places: &Places) -> Vec<Self> {
        let mut found = Vec::new();
        for (path, spans) in places {
            let Some(module) = project.module(path) else {
                continue;
            };
            for statement in &module.root.statements {
                statement.walk(&mut |part| {
                    let mut add = |name: Option<&'p str>, value: &'p Expr| {
                        if let (Some(name), Kind::Function(function)) = (name, &value.kind)
                            && spans.contains(&function.span)
                        {
                            found.push(EditedFunction {
                                module,
                                function,
                                name,
                                body_digest: body_digest(module, function.body.span),
                            });
                        }
                    };
                    match &part.kind {
                        Kind::Bind(bind) if let Some(value) = &bind.value => {
                            add(bind.target.last_name(), value)
                        }
                        Kind::Record(record) => {
                            for (key, value) in &record.entries {
                                if let Some(Kind::Text(name)) = key.as_ref().map(|it| &it.kind) {
                                    add(Some(name), value);
                                }
                            }
                        }
                        _ => {}
                    }
                    true
                });
            }
        }
        found
    }

    pub(super) fn by_file(all: &[Self]) -> impl Iterator<Item = &[Self]> {
        all.chunk_by(|one, next| std::ptr::eq(one.module, next.module))
    }

    /// Leaves those of `later` that are none of `earlier` after an edit, a move or a new name.
    pub fn keep_added(later: &mut Vec<Self>, earlier: &[EditedFunction]) {
        let names = FxHashSet::from_iter(earlier.iter().map(|it| it.name));
        let bodies = FxHashSet::from_iter(earlier.iter().map(|it| &it.body_digest));
        later.retain(|it| !names.contains(it.name) && !bodies.contains(&it.body_digest));
    }
}
