//! Symbolic values: what the evaluator knows of an expression without running it.
//!
//! | Expression | [`Form`] | [`Origin`] |
//! |---|---|---|
//! | `[2, 3]` | `List` of two `Number`s | `Own` |
//! | `Status.PAID` | `Constant` | `Named` |
//! | `price(2)` | `Call` of a `Closure` | `Project` |
//! | `price(2).tax` | `Member` of that call | `Project` |
//! | `items`, after `sort_by_price(items)` | `Changed` around the list | `Project` |
//!
//! Values never change. What a variable or field holds at present is in the store.

use std::cell::Cell;

use super::calls::reach::Sources;
use super::store::Key;
use crate::base::place::Place;
use crate::base::source::Span;
use crate::lang::ir::{Bind, Class, Function, Module, Namespace, Nuance, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Relation, Role};

pub type V<'a> = &'a Value<'a>;

pub struct Value<'a> {
    pub form: Form<'a>,
    pub origin: Origin,
    pub(super) sources: Sources,
    /// Where it was made.
    pub site: Site<'a>,
    /// How many of the trace's calls came before the oldest of its parts.
    pub calls_before: u32,
    /// Its nodes and levels as a tree. Both are capped, so every walk over a value is cheap.
    pub(super) size: u32,
    pub(super) depth: u8,
    /// That of the expression which made it.
    pub(super) nuance: Cell<Nuance>,
}

/// How much of the project stands behind a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The test's own data.
    Own,
    /// Names the project's types or constants, but none of its code has run.
    Named,
    /// Project code may have had a hand in it.
    Project,
}

#[derive(Clone, Copy, strum::IntoStaticStr)]
pub enum Form<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(&'a str),
    /// Equal to nothing, not even another unknown.
    Unknown,
    /// Test-side, and it could not be followed.
    Unfollowed,
    List(&'a [V<'a>]),
    /// A later entry overrides an earlier one; one without a key is a spread that was not read.
    Record {
        class: Option<V<'a>>,
        entries: &'a [Entry<'a>],
    },
    /// `Some`, `Ok` or `Err`.
    Variant(Relation, V<'a>),
    /// An object of a test-side class. Its fields are in the store.
    Instance(V<'a>),

    Closure {
        function: &'a Function,
        frame: &'a Frame<'a>,
        receiver: Option<V<'a>>,
        class: Option<V<'a>>,
    },
    Class {
        class: &'a Class,
        frame: &'a Frame<'a>,
    },
    Namespace(&'a Frame<'a>),
    Macro {
        rules: Span,
        frame: &'a Frame<'a>,
    },
    /// A constant or enum member of the implementation, not yet read.
    Constant {
        name: &'a str,
        bind: &'a Bind,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
    },
    /// Something outside the project, by its full name.
    External(&'a str),

    Member {
        owner: V<'a>,
        name: &'a str,
    },
    Index {
        owner: V<'a>,
        key: V<'a>,
    },
    /// A call that was not entered. `tick` is its place among the effects, or 0 if it has none.
    Call {
        callee: V<'a>,
        arguments: &'a [Argument<'a>],
        tick: u32,
        role: Option<Role>,
    },
    Op(Operator, &'a [V<'a>]),
    Claim(Relation, &'a [V<'a>]),
    /// Any item of a collection.
    Item(V<'a>),
    /// One of the options, chosen by the conditions.
    Either {
        options: &'a [V<'a>],
        conditions: &'a [V<'a>],
    },
    /// This value after project code could have changed it.
    Changed(V<'a>),
    /// A project name that the test put into its own data and took out again.
    ReadBack(V<'a>),
    /// The error with which this failed.
    Failure(V<'a>),

    Mock(&'a Mock<'a>),
    /// What a stub answered when the test itself called it.
    Stubbed {
        value: V<'a>,
        mock: V<'a>,
    },
    /// `expect(subject)`, waiting for its matcher.
    Expectation {
        subject: V<'a>,
        negated: bool,
        rejects: bool,
        matched: bool,
    },
    /// Stands for anything of which the relation holds.
    Pattern(Relation, bool),
    /// A context that expects a failure, by the index of its check.
    ExpectedFailure(usize),
    /// `it`, `describe`, or either with modifiers.
    Declarer(&'a Declarer<'a>),
}

pub type Entry<'a> = (Option<V<'a>>, V<'a>);

#[derive(Clone, Copy)]
pub struct Argument<'a> {
    pub name: Option<&'a str>,
    pub value: V<'a>,
    /// Stands for any number of arguments.
    pub spread: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Mock<'a> {
    /// The double of which this is a member.
    pub parent: Option<V<'a>>,
    pub name: &'a str,
    /// The owner whose member `name` it replaces.
    pub installed_on: Option<V<'a>>,
    pub original: Option<V<'a>>,
    /// The original runs until the double is stubbed.
    pub spies: bool,
}

#[derive(Clone, Copy)]
pub struct Declarer<'a> {
    pub role: Role,
    pub skipped: bool,
    /// What `skipIf` or `runIf` was given, and the truth on which it skips.
    pub condition: Option<(V<'a>, bool)>,
    /// The modifier that the next call applies, instead of declaring anything, and whether it is negated.
    pub pending: Option<(Role, bool)>,
    /// The name of what its functions are given, where that is not the usual context.
    pub context: Option<&'a str>,
    pub table: Option<V<'a>>,
    pub fixtures: Option<V<'a>>,
}

impl Declarer<'_> {
    pub fn new(role: Role) -> Self {
        Declarer {
            role,
            skipped: false,
            condition: None,
            pending: None,
            context: None,
            table: None,
            fixtures: None,
        }
    }
}

/// A scope at run time. Its variables are in the store.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub parent: Option<&'a Frame<'a>>,
    /// Definitions that are evaluated when they are first used.
    pub namespace: Option<&'a Namespace>,
    pub module: &'a Module,
    pub side: Side,
    /// The guards that were open when it was made.
    pub guard_depth: usize,
    /// The innermost class whose body lies around it.
    pub class: Option<V<'a>>,
}

#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub module: &'a Module,
    pub span: Span,
}

impl<'a> Frame<'a> {
    pub fn site(&self, span: Span) -> Site<'a> {
        Site {
            module: self.module,
            span,
        }
    }

    pub fn chain(&'a self) -> impl Iterator<Item = &'a Frame<'a>> {
        std::iter::successors(Some(self), |frame| frame.parent)
    }
}

impl<'a> Site<'a> {
    pub fn contains(self, inner: Site) -> bool {
        std::ptr::eq(self.module, inner.module) && self.span.contains(inner.span)
    }

    pub fn is(self, other: Site) -> bool {
        std::ptr::eq(self.module, other.module) && self.span == other.span
    }

    pub fn text(self) -> &'a str {
        self.module.source.slice(self.span)
    }

    /// None inside the expansion of a macro, which stands in no file.
    pub fn place(self) -> Option<Place> {
        let source = &self.module.source;
        (!source.shown.is_empty()).then(|| source.whole_place(self.span))
    }
}

impl<'a> Argument<'a> {
    pub fn new(name: Option<&'a str>, value: V<'a>) -> Self {
        let spread = false;
        Argument {
            name,
            value,
            spread,
        }
    }

    pub fn positional(value: V<'a>) -> Self {
        Argument::new(None, value)
    }
}

pub fn positional<'a>(arguments: &[Argument<'a>]) -> impl Iterator<Item = V<'a>> {
    arguments
        .iter()
        .filter(|argument| argument.name.is_none())
        .map(|argument| argument.value)
}

pub fn named<'a>(arguments: &[Argument<'a>], name: &str) -> Option<V<'a>> {
    arguments
        .iter()
        .find(|argument| argument.name == Some(name))
        .map(|argument| argument.value)
}

pub fn address<T>(item: &T) -> usize {
    std::ptr::from_ref(item).addr()
}

impl<'a> Form<'a> {
    /// The values that this one is made of.
    pub fn for_each_part(&self, mut visit: impl FnMut(V<'a>)) {
        match *self {
            Form::List(parts) | Form::Op(_, parts) | Form::Claim(_, parts) => {
                parts.iter().copied().for_each(visit)
            }
            Form::Record { entries, .. } => {
                entries
                    .iter()
                    .flat_map(|&(key, value)| key.into_iter().chain([value]))
                    .for_each(visit);
            }
            Form::Variant(_, inner)
            | Form::Item(inner)
            | Form::Changed(inner)
            | Form::ReadBack(inner)
            | Form::Failure(inner)
            | Form::Member { owner: inner, .. }
            | Form::Stubbed { value: inner, .. }
            | Form::Expectation { subject: inner, .. } => visit(inner),
            Form::Index { owner, key, .. } => [owner, key].into_iter().for_each(visit),
            Form::Call {
                callee, arguments, ..
            } => {
                visit(callee);
                arguments.iter().for_each(|argument| visit(argument.value));
            }
            Form::Either {
                options,
                conditions,
            } => options.iter().chain(conditions).copied().for_each(visit),
            _ => {}
        }
    }
}

impl<'a> Value<'a> {
    /// The same for every value that stands for one object.
    pub fn identity(&self) -> usize {
        match self.form {
            Form::Closure { function, .. } => address(function),
            Form::Class { class, .. } => address(class),
            Form::Namespace(frame) => address(frame),
            // One statement may unpack several names.
            Form::Constant { bind, name, .. } => {
                bind.target.named(name).map_or(address(bind), address)
            }
            Form::External(name) => name.as_ptr().addr(),
            Form::Changed(inner) => inner.identity(),
            _ => address(self),
        }
    }

    /// Where the store keeps a member of this object.
    pub fn attribute(&self, name: &'a str) -> Key<'a> {
        Key::Attribute(self.identity(), name)
    }

    pub fn is_own(&self) -> bool {
        self.origin == Origin::Own
    }

    pub fn is_scalar(&self) -> bool {
        matches!(
            self.form,
            Form::Null | Form::Bool(_) | Form::Number(_) | Form::Text(_)
        )
    }

    /// The object on which a callee is a method.
    pub fn receiver(&self) -> Option<V<'a>> {
        match self.form {
            Form::Member { owner, .. } => Some(owner),
            Form::Closure { receiver, .. } => receiver,
            _ => None,
        }
    }

    /// The full name of something outside the project.
    pub fn external_name(&self) -> Option<&'a str> {
        match self.form {
            Form::External(name) => Some(name),
            _ => None,
        }
    }

    /// The outside name at the start of a chain of members and calls: `logging` in `logging.getLogger().info`.
    pub fn outside_root(&'a self) -> Option<&'a str> {
        match self.peeled().form {
            Form::Member { owner: inner, .. } | Form::Call { callee: inner, .. } => {
                inner.outside_root()
            }
            _ => self.peeled().external_name(),
        }
    }

    /// `x`, for `str(x)` or `x.to_string()`.
    pub fn converted(&self) -> Option<V<'a>> {
        match self.form {
            Form::Call {
                callee,
                arguments,
                role: Some(Role::Library(LibraryRole::Convert)),
                ..
            } => match arguments {
                [] => callee.receiver(),
                [only] => callee.external_name().map(|_| only.value),
                _ => None,
            },
            _ => None,
        }
    }

    /// An error that the test has just made.
    pub fn is_new_error(&self) -> bool {
        matches!(self.form, Form::Call { tick: 0, .. })
            && self.name().is_some_and(crate::base::naming::is_error)
    }

    /// Code that is handed a filled collection seldom changes it; an empty one it may fill.
    pub fn is_filled(&self) -> bool {
        matches!(
            self.form,
            Form::List([_, ..])
                | Form::Record {
                    class: None,
                    entries: [_, ..]
                }
        )
    }

    /// Whether it has content that could go stale, outside the store.
    pub(super) fn has_content(&self) -> bool {
        !matches!(
            self.form,
            Form::Changed(_)
                | Form::Closure { .. }
                | Form::Mock(_)
                | Form::Class { .. }
                | Form::Namespace(_)
                | Form::External(_)
                | Form::Declarer(_)
                | Form::Unfollowed
        )
    }

    pub fn nuance(&self) -> Nuance {
        self.nuance.get()
    }

    /// The pattern of a regular expression literal such as `/a+/i`, with its flags inside it.
    pub fn regex(&self) -> Option<String> {
        let (Form::Op(_, [literal]), Nuance::Regex) = (self.form, self.nuance()) else {
            return None;
        };
        let (pattern, flags) = literal.text()?.strip_prefix('/')?.rsplit_once('/')?;
        let flags = flags.chars().filter(|flag| "ims".contains(*flag));
        Some(flags.map(|flag| format!("(?{flag})")).collect::<String>() + pattern)
    }

    pub fn is_class(&self) -> bool {
        matches!(self.form, Form::Class { .. })
    }

    pub fn is_closure(&self) -> bool {
        matches!(self.form, Form::Closure { .. })
    }

    /// Text that is written out, perhaps with values put in.
    pub fn is_title(&self) -> bool {
        matches!(
            self.form,
            Form::Text(_) | Form::Op(Operator::Format | Operator::Add, _)
        )
    }

    pub fn text(&self) -> Option<&'a str> {
        match self.form {
            Form::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn number(&self) -> Option<f64> {
        match self.form {
            Form::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Without the wrappers that do not change which value it is.
    pub fn peeled(&'a self) -> V<'a> {
        match self.form {
            Form::Changed(inner)
            | Form::ReadBack(inner)
            | Form::Op(Operator::Unwrap | Operator::Cast, &[inner]) => inner.peeled(),
            _ => self,
        }
    }

    /// The last name by which the source refers to it; for a call, that of what is called.
    pub fn name(&'a self) -> Option<&'a str> {
        match self.peeled().form {
            Form::Closure { function, .. } => Some(&function.name),
            Form::Class { class, .. } => Some(&class.name),
            Form::Constant { name, .. } | Form::Member { name, .. } => Some(name),
            Form::External(path) => path.rsplit(['.', ':']).next(),
            Form::Index { key, .. } => key.text(),
            Form::Call { callee, .. } => callee.name(),
            Form::Mock(mock) => Some(mock.name),
            _ => None,
        }
    }

    /// A double, the one that it is a member of, and so on.
    pub fn with_parents(&'a self) -> impl Iterator<Item = V<'a>> {
        std::iter::successors(Some(self), |each| match each.form {
            Form::Mock(mock) => mock.parent,
            _ => None,
        })
    }

    /// Whether it is what a search for some content found.
    pub fn is_search(&'a self) -> bool {
        use LibraryRole::*;
        match self.peeled().form {
            Form::Call {
                role: Some(Role::Library(Search)),
                callee,
                arguments,
                ..
            } => {
                !arguments.is_empty()
                    || callee.name().is_none()
                    || self.peeled().nuance() == Nuance::Generic
            }
            Form::Call {
                role: Some(Role::Library(Pure | Object | Collection | Convert)),
                callee,
                arguments,
                ..
            } => match (callee.form, arguments) {
                (Form::Member { owner, .. }, _) => owner.is_search(),
                (_, [source, ..]) => source.value.is_search(),
                _ => false,
            },
            Form::Op(Operator::Combine | Operator::Lazy | Operator::Length, [first, ..]) => {
                first.is_search()
            }
            _ => false,
        }
    }

    /// Whether `test` holds of this value or of any that it is made of.
    pub fn any(&'a self, test: &mut impl FnMut(V<'a>) -> bool) -> bool {
        let mut found = test(self);
        if !found {
            self.form
                .for_each_part(|part| found = found || part.any(test));
        }
        found
    }

    /// Those of a record; none for any other value.
    pub fn entries(&self) -> &'a [Entry<'a>] {
        match self.form {
            Form::Record { entries, .. } => entries,
            _ => &[],
        }
    }

    /// The value that a record has under a key, if no later entry could override it.
    pub fn entry(&self, name: &str) -> Option<V<'a>> {
        let Form::Record { entries, .. } = self.form else {
            return None;
        };
        let mut known = entries
            .iter()
            .rev()
            .map_while(|&(key, value)| Some((key.filter(|key| key.is_scalar())?, value)));
        known
            .find(|(key, _)| key.text() == Some(name))
            .map(|(_, value)| value)
    }
}
