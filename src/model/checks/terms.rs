//! Makes terms of symbolic values, so that different spellings of one value come out alike.

use rustc_hash::FxHashMap;

use super::term::{Head, Making, Term};
use crate::base::source::Span;
use crate::eval::fold::Datum;
use crate::eval::value::{Argument, Entry, Form, Site, V, address};
use crate::eval::{Reader, Spelling, Trace};
use crate::lang::ir::{ClassKind, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{
    ChangeRole, CheckRole, ClassRole, LibraryRole, Position, Relation, Role,
};

/// Constants may name one another in a ring.
const CONSTANT_DEPTH: usize = 4;

pub struct Terms<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    /// How the checks of the present run are written, by module and place. Some checks, such as
    /// `getByText`, also give a value, which is known by nothing else.
    given: FxHashMap<(usize, Span), Spelling<'a>>,
    /// What the present run last expected to fail.
    pub failing: Option<Term>,
    known: FxHashMap<usize, Term>,
    constant_depth: usize,
}

impl<'r, 'a> Terms<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>) -> Self {
        Terms {
            reader,
            given: FxHashMap::default(),
            failing: None,
            known: FxHashMap::default(),
            constant_depth: 0,
        }
    }

    /// Comes before the values of each run.
    pub fn enter(&mut self, trace: &Trace<'a>) {
        let checks = trace.checks.iter().rev();
        let given = checks.map(|it| ((address(it.site.module), it.site.span), it.spelling));
        (self.given, self.failing) = (given.collect(), None);
    }

    /// What the vocabulary of changes says of a name.
    pub fn role(&self, name: &str) -> Option<Role> {
        self.reader.vocabulary.role(Position::Change, name)
    }

    /// Whether it is a call that makes different values alike.
    pub fn blurs(&self, call: &Term) -> bool {
        let (Head::Method(name) | Head::Library(name)) = call.head() else {
            return false;
        };
        let word = self.reader.vocabulary.word(Position::Change, name);
        let erases = call.parts().last().is_some_and(|it| it.text() == Some(""));
        word.is_some_and(|it| it.role == ChangeRole::Blurs && (it.relation.is_none() || erases))
    }

    pub fn of(&mut self, value: V<'a>) -> Term {
        if let Some(known) = self.known.get(&address(value)) {
            return known.clone();
        }
        let term = self.make(value);
        self.known.insert(address(value), term.clone());
        term
    }

    pub fn each(&mut self, values: &[V<'a>]) -> Vec<Term> {
        values.iter().map(|value| self.of(value)).collect()
    }

    fn make(&mut self, value: V<'a>) -> Term {
        let name = || value.name().unwrap_or_default().into();
        match value.form {
            Form::Null => Term::leaf(Head::Null),
            Form::Bool(truth) => Term::leaf(Head::Bool(truth)),
            Form::Number(number) => Term::of_number(number),
            Form::Text(text) => Term::leaf(Head::Text(text.into())),
            Form::List(items) => Term::new(Head::List, self.each(items)),
            Form::Record { class, entries } => self.record(class, entries),
            Form::Variant(Relation::Err, error) => Term::new(Head::Failure, [self.of(error)]),
            Form::Variant(_, inner)
            | Form::ReadBack(inner)
            | Form::Stubbed { value: inner, .. }
            | Form::Expectation { subject: inner, .. }
            | Form::Op(Operator::Unwrap | Operator::Cast | Operator::Lend, &[inner]) => {
                self.of(inner)
            }
            Form::Changed(inner) if matches!(inner.form, Form::Constant { .. }) => self.of(inner),
            Form::Changed(inner) => self.of(inner).changed(),
            // What the tests call their own functions and classes means nothing.
            Form::Instance(_) => Term::leaf(Head::Opaque("".into())),
            Form::Closure { .. } if self.reader.side_of(value) == Side::Test => {
                Term::leaf(Head::Name("".into()))
            }
            Form::Class { .. } => {
                let bases = self.reader.ancestors(value).into_iter().skip(1);
                let bases = bases.filter_map(|base| Some(Head::Name(base.name()?.into())));
                Term::new(Head::Name(name()), bases.map(Term::leaf))
            }
            Form::External(_) if self.reader.external_role(value) == CheckRole::Pattern => {
                Term::leaf(Head::Any)
            }
            Form::Closure { .. } | Form::External(_) | Form::Namespace(_) => {
                Term::leaf(Head::Name(name()))
            }
            Form::Constant { name, class, .. } => self.constant(value, name, class),
            Form::Member { owner, name } => self.member(owner, name),
            Form::Index { owner, key } => match self.of(key) {
                key if key.is_scalar() => {
                    let name = key.text().map_or_else(|| key.to_string(), str::to_owned);
                    self.member(owner, &name)
                }
                key => Term::new(Head::Item, [self.of(owner), key]),
            },
            Form::Call {
                callee,
                arguments,
                role,
                ..
            } => self.call(callee, arguments, role),
            Form::Op(operator, operands) => self.operation(value, operator, operands),
            Form::Claim(relation, operands) => {
                let name = format!("{relation:?}").into();
                Term::new(Head::Library(name), self.each(operands))
            }
            Form::Item(collection) => Term::new(Head::Item, [self.of(collection)]),
            Form::Either { options, .. } => {
                Term::new(Head::Op(Operator::Or), self.each(options)).changed()
            }
            Form::Failure(subject) => {
                let expected = self.failing.clone();
                let expected = expected.filter(|_| matches!(subject.form, Form::Unknown));
                Term::new(
                    Head::Failure,
                    [expected.unwrap_or_else(|| self.of(subject))],
                )
            }
            Form::Mock(mock) => match mock.parent {
                Some(parent) => self.member(parent, mock.name),
                None => Term::leaf(Head::Opaque(name())),
            },
            Form::Pattern(..) => Term::leaf(Head::Any),
            _ => self.opaque(value.site),
        }
    }

    pub fn opaque(&mut self, site: Site<'a>) -> Term {
        // Taken out meanwhile, since in a loop a call may be given its own earlier result.
        let key = (address(site.module), site.span);
        let given = self.given.remove(&key);
        let Spelling {
            name, arguments, ..
        } = given.unwrap_or_default();
        let parts = self.arguments(arguments);
        self.given.extend(given.map(|it| (key, it)));
        Term::new(Head::Opaque(name.into()), parts)
    }

    fn member(&mut self, owner: V<'a>, name: &str) -> Term {
        Term::new(Head::Member(name.into()), [self.of(owner)])
    }

    fn constant(&mut self, value: V<'a>, name: &str, class: Option<V<'a>>) -> Term {
        let is_variant = class.is_some_and(
            |it| matches!(it.form, Form::Class { class, .. } if class.kind == ClassKind::Enum),
        );
        let held = self.reader.held(value);
        let is_data = held.is_scalar() || matches!(held.form, Form::List(_) | Form::Op(..));
        if is_variant || !is_data || self.constant_depth >= CONSTANT_DEPTH {
            return Term::leaf(Head::Name(name.into()));
        }
        self.constant_depth += 1;
        let held = self.of(held);
        self.constant_depth -= 1;
        held.named(name)
    }

    fn record(&mut self, class: Option<V<'a>>, entries: &[Entry<'a>]) -> Term {
        let mut by_key = std::collections::BTreeMap::new();
        for &(key, value) in entries {
            let (key, value) = (key.map(|key| self.of(key)), self.of(value));
            match key {
                Some(key) => {
                    let name = key.text().map_or_else(|| key.to_string(), str::to_owned);
                    by_key.insert(name, value);
                }
                None => _ = by_key.insert(format!("...{}", value.shape()), value),
            }
        }
        let entries = by_key.into_iter();
        let entries = entries.map(|(key, value)| Term::new(Head::Entry(key.into()), [value]));
        let class = class.and_then(|it| it.name());
        Term::new(
            class.map_or(Head::Record, |it| Head::Built(it.into())),
            entries,
        )
    }

    /// Those in order, and then those with a name, sorted by it.
    fn arguments(&mut self, arguments: &[Argument<'a>]) -> Vec<Term> {
        let mut sorted = arguments.to_vec();
        sorted.sort_by_key(|argument| argument.name);
        let term = |argument: Argument<'a>| match (argument.name, self.of(argument.value)) {
            (Some(name), value) => Term::new(Head::Entry(name.into()), [value]),
            (None, value) => value,
        };
        sorted.into_iter().map(term).collect()
    }

    fn call(&mut self, callee: V<'a>, arguments: &[Argument<'a>], role: Option<Role>) -> Term {
        let name = callee.name().unwrap_or_default();
        let receiver = callee.peeled().receiver();
        // A function is the same whether it is reached through its module or class, or imported.
        let is_scope = |it: &V| matches!(it.form, Form::Namespace(_) | Form::Class { .. });
        let receiver = receiver.filter(|it| !is_scope(it)).map(|it| self.of(it));
        let is_method = receiver.is_some();
        let parts: Vec<_> = receiver
            .into_iter()
            .chain(self.arguments(arguments))
            .collect();
        let head = match (role, &parts[..], callee.peeled().form) {
            (Some(Role::Library(LibraryRole::Convert | LibraryRole::Transparent)), [only], _)
                if self.role(name) != ChangeRole::Blurs =>
            {
                return only.clone();
            }
            (Some(Role::Library(LibraryRole::Search)), [owner, key], _)
                if self.role(name) == ClassRole::Getter =>
            {
                match key.text() {
                    Some(key) => return Term::new(Head::Member(key.into()), [owner.clone()]),
                    None => Head::Method(name.into()),
                }
            }
            (_, _, Form::External(_)) if self.role(name) == ChangeRole::Partial => Head::Any,
            (_, _, Form::Class { .. } | Form::Constant { class: Some(_), .. }) => {
                Head::Built(name.into())
            }
            (Some(_), [receiver, ..], _) if is_method && receiver.making() < Making::Assembled => {
                Head::Library(name.into())
            }
            _ if is_method => Head::Method(name.into()),
            (Some(_), ..) => Head::Library(name.into()),
            _ => Head::Call(name.into()),
        };
        Term::new(head, parts)
    }

    fn operation(&mut self, value: V<'a>, operator: Operator, operands: &[V<'a>]) -> Term {
        let term = Term::new(Head::Op(operator), self.each(operands));
        if term.making() > Making::Named {
            return term;
        }
        let folded = match self.reader.datum(value) {
            Datum::Bool(truth) => Term::leaf(Head::Bool(truth)),
            Datum::Number(number) => Term::of_number(number),
            Datum::Text(text) | Datum::Regex(text) => Term::leaf(Head::Text((&*text).into())),
            _ if value.is_own() => return term,
            _ => return term.changed(),
        };
        match term.making() {
            Making::Named => folded.named(&term.spelt().to_string()),
            _ => folded,
        }
    }
}
