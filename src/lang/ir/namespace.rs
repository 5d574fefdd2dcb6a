//! The statements of a file, module or class, indexed by the names that they define.

use rustc_hash::FxHashMap;

use super::{Bind, BindMode, Class, ClassKind, Expr, Kind, Name, Operator};

/// Rust lets a module, a macro and a value share one name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Values,
    Modules,
    Macros,
}

#[derive(Default)]
pub struct Namespace {
    pub statements: Box<[Expr]>,
    /// Compiled only for tests.
    pub test_only: bool,
    definitions: [FxHashMap<Name, Defined>; 3],
    /// Every statement that defines a name, where several do.
    overloads: FxHashMap<Name, Vec<u32>>,
    globs: Vec<u32>,
    extensions: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Defined {
    statement: u32,
    /// Given different values in different places.
    rebound: bool,
}

impl Namespace {
    pub fn new(statements: Vec<Expr>, test_only: bool) -> Self {
        let mut namespace = Namespace {
            test_only,
            ..Namespace::default()
        };
        for (index, statement) in statements.iter().enumerate() {
            match &statement.kind {
                Kind::Glob(_) => namespace.globs.push(index as u32),
                Kind::Class(_) => namespace.extensions.push(index as u32),
                Kind::Bind(bind) => namespace.define(bind, index as u32, &statements),
                _ => {}
            }
        }
        namespace.statements = statements.into();
        namespace
    }

    fn define(&mut self, bind: &Bind, statement: u32, statements: &[Expr]) {
        let space = match (bind.mode, bind.value.as_ref().map(|value| &value.kind)) {
            (BindMode::Module, _) => Space::Modules,
            (_, Some(Kind::Macro(_))) => Space::Macros,
            _ => Space::Values,
        };
        let definitions = &mut self.definitions[space as usize];
        for_each_name(&bind.target, &mut |name| {
            let Some(earlier) = definitions.get_mut(name) else {
                if bind.mode != BindMode::Assign {
                    definitions.insert(
                        name.into(),
                        Defined {
                            statement,
                            rebound: false,
                        },
                    );
                }
                return;
            };
            self.overloads
                .entry(name.into())
                .or_insert_with(|| vec![earlier.statement])
                .push(statement);
            let Kind::Bind(first) = &statements[earlier.statement as usize].kind else {
                return;
            };
            match (is_item(first), is_item(bind)) {
                // `import x` with a fallback `x = None`, or a type beside a value.
                (true, false) => {
                    earlier.rebound |= bind
                        .value
                        .iter()
                        .any(|value| matches!(value.kind, Kind::Call(_)))
                }
                (false, false) if first.value.is_some() => earlier.rebound |= bind.value.is_some(),
                _ if bind.mode == BindMode::Assign => earlier.rebound = true,
                _ => earlier.statement = statement,
            }
        });
    }

    /// The statement that gives a name its value.
    pub fn definition(&self, space: Space, name: &str) -> Option<&Bind> {
        let definition = self.definitions[space as usize].get(name)?;
        match &self.statements[definition.statement as usize].kind {
            Kind::Bind(bind) => Some(bind),
            _ => None,
        }
    }

    /// Every statement that defines a name, in order: overloads, and a field beside its method.
    pub fn all_named(&self, name: &str) -> impl Iterator<Item = &Bind> {
        let only = self.definitions[Space::Values as usize]
            .get(name)
            .map(|it| std::slice::from_ref(&it.statement));
        let all = only.map(|only| self.overloads.get(name).map_or(only, Vec::as_slice));
        all.into_iter()
            .flatten()
            .filter_map(|&place| match &self.statements[place as usize].kind {
                Kind::Bind(bind) => Some(&**bind),
                _ => None,
            })
    }

    /// Every name that it defines, in no order.
    pub fn names(&self) -> impl Iterator<Item = (Space, &str)> {
        let spaces = [Space::Values, Space::Modules, Space::Macros].into_iter();
        spaces.flat_map(|space| {
            self.definitions[space as usize]
                .keys()
                .map(move |it| (space, &**it))
        })
    }

    pub fn is_rebound(&self, name: &str) -> bool {
        self.definitions[Space::Values as usize]
            .get(name)
            .is_some_and(|found| found.rebound)
    }

    pub fn binds(&self) -> impl Iterator<Item = &Bind> {
        self.statements
            .iter()
            .filter_map(|statement| match &statement.kind {
                Kind::Bind(bind) => Some(&**bind),
                _ => None,
            })
    }

    /// The modules whose names are all brought in.
    pub fn globs(&self) -> impl Iterator<Item = &Expr> {
        self.globs
            .iter()
            .filter_map(|&index| match &self.statements[index as usize].kind {
                Kind::Glob(module) => Some(&**module),
                _ => None,
            })
    }

    pub fn extensions(&self) -> impl Iterator<Item = &Class> {
        self.extensions
            .iter()
            .filter_map(|&index| match &self.statements[index as usize].kind {
                Kind::Class(class) if class.kind == ClassKind::Extension => Some(&**class),
                _ => None,
            })
    }
}

fn is_item(bind: &Bind) -> bool {
    let defines = |value: &Expr| matches!(value.kind, Kind::Function(_) | Kind::Class(_));
    bind.mode == BindMode::Hoist || bind.value.as_ref().is_some_and(defines)
}

fn for_each_name(pattern: &Expr, visit: &mut impl FnMut(&str)) {
    match &pattern.kind {
        Kind::Name(name) => visit(name),
        Kind::List(items) => items.iter().for_each(|item| for_each_name(item, visit)),
        Kind::Record(record) => {
            record
                .entries
                .iter()
                .for_each(|(_, value)| for_each_name(value, visit));
        }
        Kind::Spread(inner) => for_each_name(inner, visit),
        Kind::Op(Operator::Coalesce, parts) => {
            parts
                .iter()
                .take(1)
                .for_each(|name| for_each_name(name, visit));
        }
        _ => {}
    }
}
