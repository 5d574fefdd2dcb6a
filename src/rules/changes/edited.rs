//! The functions that one side of a change has, and the other has not in that form.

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

    /// Whether `other` is this function before an edit, a move or a new name.
    pub fn succeeds(&self, other: &EditedFunction) -> bool {
        self.name == other.name || self.body_digest == other.body_digest
    }
}
