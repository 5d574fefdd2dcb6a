//! Whether project code, a shipped file or a started program can have touched a test.
//!
//! An origin says what the evaluator lost sight of; this says what can be there at all. A loop
//! that is not folded hides its result, but where only the standard library runs, no project
//! code is hiding in it.

use crate::eval::value::{Argument, Form, Origin, V, Value, positional};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{BindMode, ClassKind, Expr, Kind, Namespace, Operator, PARENT};
use crate::lang::vocabulary::{LibraryRole, Position, Relation, Role};

/// What stands behind a value besides the test's data and library code that only computes.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Sources(u8);

impl Sources {
    pub const NONE: Self = Sources(0);
    /// Code of the project, or something that is not known.
    pub const FOREIGN: Self = Sources(1);
    /// A number or plain constant that the project names. Using it runs nothing.
    const NUMBER: Self = Sources(2);
    /// A path, or a function that takes one.
    const FILE: Self = Sources(4);
    /// A temporary file or folder.
    const SCRATCH: Self = Sources(8);
    /// State that any earlier code in the process may have left.
    const AMBIENT: Self = Sources(16);
    /// Plain data of one of the project's types, whose methods other code may call.
    const DATA: Self = Sources(32);

    pub(in crate::eval) fn with(self, other: Self) -> Self {
        Sources(self.0 | other.0)
    }

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Where a run has met the project so far.
#[derive(Clone, Copy, Default)]
pub struct Reach {
    pub in_body: bool,
    /// How many calls had been made when set-up or teardown last met it.
    pub around_body: Option<usize>,
}

impl Reach {
    /// What a test has met so far is set-up to the subtest that it starts.
    pub fn as_set_up(self, calls: usize) -> Self {
        Reach {
            in_body: false,
            around_body: self.in_body.then_some(calls).or(self.around_body),
        }
    }

    /// Whether the project can have had a hand in a value.
    pub fn may_touch(self, value: V) -> bool {
        let is_exposed =
            |calls| (value.calls_before as usize) < calls || value.sources.has(Sources::AMBIENT);
        self.in_body
            || value.sources.has(Sources::FOREIGN.with(Sources::NUMBER))
            || self.around_body.is_some_and(is_exposed)
    }
}

impl<'a> Value<'a> {
    /// Whether it comes from a file that no test made, and through none of the project's code.
    pub fn is_shipped_file(&'a self) -> bool {
        self.sources.has(Sources::FILE)
            && !self.sources.has(Sources::SCRATCH)
            && !self.any(&mut |part| part.origin == Origin::Named)
    }

    pub fn is_foreign(&self) -> bool {
        self.sources.has(Sources::FOREIGN)
    }
}

impl<'a> Evaluator<'a> {
    /// What a value brings in by itself, whatever its parts do.
    pub(in crate::eval) fn sources_of(&self, form: Form<'a>, origin: Origin) -> Sources {
        if self.semantics.has_plain_data
            && let Some(sources) = sources_of_plain_data(form, origin)
        {
            return sources;
        }
        match form {
            Form::External(name) => match self.vocabulary.role(Position::Library, name) {
                Some(Role::Library(LibraryRole::Pure)) => Sources::NONE,
                Some(Role::Library(LibraryRole::File)) => Sources::FILE,
                Some(Role::Library(LibraryRole::Scratch)) => Sources::SCRATCH,
                Some(Role::Library(LibraryRole::SharedScratch)) => {
                    Sources::SCRATCH.with(Sources::AMBIENT)
                }
                Some(Role::Library(LibraryRole::Environment)) => Sources::AMBIENT,
                None if origin == Origin::Own => Sources::NONE,
                _ => Sources::FOREIGN,
            },
            Form::Constant { bind, .. } if bind.value.as_ref().is_some_and(is_number) => {
                Sources::NUMBER
            }
            // A member that a class does not define comes from a base or a macro.
            Form::Member { owner, .. }
                if matches!(
                    owner.peeled().form,
                    Form::Instance(_) | Form::Class { .. } | Form::Record { class: Some(_), .. }
                ) =>
            {
                Sources::FOREIGN
            }
            Form::Unknown | Form::Unfollowed | Form::Pattern(..) if origin != Origin::Own => {
                Sources::FOREIGN
            }
            Form::Class { .. } | Form::Instance(_) if origin != Origin::Own => Sources::FOREIGN,
            _ if origin == Origin::Named => Sources::FOREIGN,
            _ => Sources::NONE,
        }
    }

    pub fn reach_project(&mut self) {
        match self.phase {
            Phase::Body => self.trace.reach.in_body = true,
            _ => self.trace.reach.around_body = Some(self.trace.calls.len()),
        }
    }

    /// Merely reading the project's objects may run its code. A name from outside has to be used.
    pub(in crate::eval) fn notice_mention(&mut self, value: V<'a>) {
        if value.is_foreign()
            && !matches!(
                value.form,
                Form::External(_) | Form::Namespace(_) | Form::Unknown | Form::Expectation { .. }
            )
        {
            self.reach_project();
        }
    }

    /// Whether a call that is not entered leaves the test's own data and the standard library.
    pub(in crate::eval) fn leads_outside(&self, callee: V<'a>, arguments: &[Argument<'a>]) -> bool {
        let is_scratch = |value: V| value.sources.has(Sources::SCRATCH);
        let is_foreign = |value: V| {
            value.sources.has(Sources::FOREIGN.with(Sources::DATA))
                || value.sources.has(Sources::FILE) && !is_scratch(value)
        };
        arguments.iter().any(|each| is_foreign(each.value))
            || match callee.form {
                Form::External(_) if callee.sources == Sources::FILE => {
                    !positional(arguments).next().is_some_and(is_scratch)
                }
                Form::Member { owner, name } => {
                    is_foreign(callee) || self.may_be_added(owner, name)
                }
                _ => is_foreign(callee),
            }
    }

    /// Whether the project may have given a method to a type of the standard library.
    fn may_be_added(&self, owner: V<'a>, name: &str) -> bool {
        self.vocabulary.word(Position::Method, name).is_none()
            && match self.semantics.has_traits {
                true => {
                    !owner.sources.has(Sources::SCRATCH)
                        && *(self.names.has_traits)
                            .get_or_init(|| self.may_have_traits(&self.file.root, true))
                }
                false => owner.is_scalar() || matches!(owner.form, Form::List(_)),
            }
    }

    /// Whether a module or one inside it declares a trait, or imports anything but the standard library.
    fn may_have_traits(&self, module: &Namespace, is_file: bool) -> bool {
        let is_standard = |path: &Expr| match &path.kind {
            Kind::Path(names) => self
                .vocabulary
                .word(Position::Library, &names.join("::"))
                .is_some(),
            _ => false,
        };
        let mut found = false;
        for statement in &module.statements {
            statement.walk(&mut |part| {
                found |= match &part.kind {
                    Kind::Namespace(inner) => self.may_have_traits(inner, false),
                    Kind::Class(class) => class.kind == ClassKind::Interface,
                    Kind::Glob(path) => {
                        !is_standard(path) && (is_file || path.last_name() != Some(PARENT))
                    }
                    Kind::Bind(bind) => {
                        bind.mode == BindMode::Hoist
                            && bind.value.as_ref().is_some_and(|it| {
                                matches!(it.kind, Kind::Path(_) | Kind::Import(_))
                                    && !is_standard(it)
                            })
                    }
                    _ => false,
                };
                !found && !matches!(part.kind, Kind::Namespace(_))
            });
        }
        found
    }
}

/// Data leads to the project only where something looks at its type: to print it, say.
fn sources_of_plain_data(form: Form, origin: Origin) -> Option<Sources> {
    let holds_data = |is_shown: fn(V) -> bool| {
        let mut found = false;
        form.for_each_part(|part| found |= part.sources.has(Sources::DATA) && is_shown(part));
        found.then_some(Sources::FOREIGN)
    };
    match form {
        Form::Op(Operator::Format | Operator::TypeOf, _) | Form::Claim(Relation::Type, _) => {
            holds_data(|_| true)
        }
        Form::Call { role, .. } => holds_data(|_| true).filter(|_| role != LibraryRole::Pure),
        // `errors.Is` asks the methods of an error.
        Form::Claim(..) => holds_data(|part| matches!(part.peeled().form, Form::Record { .. })),
        Form::Record {
            class: Some(class), ..
        } => Some(class.sources),
        _ if origin != Origin::Named => None,
        Form::Constant { bind, .. } if bind.mode == BindMode::Constant => Some(Sources::NUMBER),
        Form::Class { .. } => Some(Sources::DATA),
        Form::Record { .. } | Form::List(_) | Form::ReadBack(_) | Form::Op(..) => {
            Some(Sources::NONE)
        }
        _ => None,
    }
}

fn is_number(expr: &Expr) -> bool {
    !expr.any(|part| !matches!(part.kind, Kind::Number(_) | Kind::Op(..)))
}
