//! Checks whose expected value was copied from the code or from a run.

use super::mirrored::{answering_call, is_given, without_wrapper};
use super::{Classifier, Judgement, negative};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::fold;
use crate::eval::value::{Form, V};
use crate::lang::ir::{ClassKind, Kind, Operator};
use crate::lang::vocabulary::{LibraryRole, Relation, Role};

impl<'a> Classifier<'_, 'a> {
    pub(super) fn golden(&mut self, actual: V<'a>, expected: V<'a>) -> Option<Judgement<'a>> {
        let is_recorded = |value: V<'a>| {
            self.trace
                .recorded
                .iter()
                .any(|written| std::ptr::eq(written.peeled(), value.peeled()))
        };
        if !actual.is_own()
            && (is_recorded(actual) && matches!(expected.peeled().form, Form::Call { .. })
                || self.is_read_from_snapshot(expected))
        {
            return Some(Judgement::weak(Reason::Snapshot, actual.name(), None));
        }
        // A false default must still not pass for a negative case.
        if self.is_cleared
            && !matches!(expected.form, Form::Bool(false) | Form::Text(_))
            && !negative::field_name(actual)
                .is_some_and(|name| naming::is_status(name) || naming::is_error(name))
        {
            return None;
        }
        self.declared(actual, expected)
            .or_else(|| self.copied_number(actual, expected))
    }

    /// Whether a value is, or was filled with, the content of a file that is called a snapshot.
    fn is_read_from_snapshot(&self, expected: V<'a>) -> bool {
        let is_content = |read: V<'a>| {
            read.is_shipped_file()
                && read.any(&mut |part| part.text().is_some_and(naming::is_snapshot_path))
        };
        let fills_it = |call: V<'a>| match call.form {
            Form::Call {
                callee,
                arguments: [buffer],
                ..
            } => buffer.value.site.span == expected.site.span && is_content(callee),
            _ => false,
        };
        match expected.form {
            Form::Changed(_) => self.trace.calls.iter().any(|each| fills_it(each.call)),
            _ => is_content(expected),
        }
    }

    /// A constant, default or enum value that is read straight back and typed again.
    pub(super) fn declared(&mut self, actual: V<'a>, expected: V<'a>) -> Option<Judgement<'a>> {
        if !is_written_out(expected) || is_written_out(actual) && !expected.is_own() {
            return None;
        }
        if let Form::Op(Operator::Length, [collection]) = actual.form {
            return self.read_straight(collection, |_, held| match held.form {
                Form::List(all @ [first, ..]) => {
                    expected.number() == Some(all.len() as f64)
                        && (is_every_variant(first, held) || is_given(collection, held))
                }
                _ => expected.number() == Some(0.0) && is_empty(held),
            });
        }
        self.read_straight(actual, |classifier, held| {
            classifier.is_same_literal(held, expected)
        })
    }

    pub(super) fn declared_absence(&mut self, subject: V<'a>) -> Option<Judgement<'a>> {
        self.read_straight(subject, |_, held| {
            matches!(held.form, Form::Null) || is_zero(held)
        })
    }

    pub(super) fn declared_truth(&mut self, subject: V<'a>, holds: bool) -> Option<Judgement<'a>> {
        self.read_straight(subject, |_, held| {
            matches!(held.form, Form::Bool(truth) if truth == holds) || !holds && is_zero(held)
        })
    }

    fn read_straight(
        &mut self,
        actual: V<'a>,
        is_expected: impl FnOnce(&mut Self, V<'a>) -> bool,
    ) -> Option<Judgement<'a>> {
        let held = self.reader.held(actual);
        let is_predicate = matches!(actual.form, Form::Call { callee, .. } if !self.reader.is_getter(callee))
            && (matches!(held.form, Form::Bool(_)) || is_zero(held));
        if std::ptr::eq(held, actual) || is_predicate || !is_expected(self, held) {
            return None;
        }
        if !held.any(&mut |part| is_given(actual, part)) {
            return Some(Judgement::weak(
                Reason::CopiedLiteral,
                actual.name(),
                Some(held.site),
            ));
        }
        // A constructor that someone wrote could mix its arguments up; a declared record cannot.
        let Form::Call { callee, .. } = constructor_behind(actual)?.form else {
            return None;
        };
        let is_validated = self.is_constrained(callee, actual);
        (self.reader.is_plain_record(callee) && !is_validated)
            .then(|| Judgement::vacuous(Reason::NoImplementation))
    }

    /// Whether a schema declares a field with more than one plain type and a default.
    fn is_constrained(&mut self, class: V<'a>, field: V<'a>) -> bool {
        let is_schema = self.validators.rejects(class)
            || self
                .reader
                .ancestors(class)
                .iter()
                .any(|it| it.external_name().is_some());
        let name = field
            .converted()
            .unwrap_or(field)
            .name()
            .filter(|_| is_schema);
        let declared = name.map(|name| self.reader.member_of(class, name).form);
        let Some(Form::Constant { bind, .. }) = declared else {
            return false;
        };
        let options = bind.value.iter().flat_map(|value| value.as_decorator().1);
        let mut bounds =
            options.filter(|each| each.name.as_deref().is_some_and(|name| name != "default"));
        bounds.any(|each| each.value.any(|it| matches!(it.kind, Kind::Number(_))))
            || bind
                .declared_type()
                .is_some_and(|it| it.is_narrowed() || it.options().len() > 1)
    }

    fn is_same_literal(&mut self, held: V<'a>, expected: V<'a>) -> bool {
        let (held, expected) = (self.reader.held(held), self.reader.held(expected));
        match (held.form, expected.form) {
            _ if is_zero(held) => {
                matches!(
                    expected.form,
                    Form::Null | Form::Bool(false) | Form::Text("") | Form::List([])
                ) || expected.number() == Some(0.0)
                    || matches!(expected.form, Form::Record { class: Some(_), entries: &[(_, only)] } if only.number() == Some(0.0))
            }
            (
                Form::List([])
                | Form::Record {
                    entries: [],
                    class: None,
                },
                Form::List([])
                | Form::Record {
                    entries: [],
                    class: None,
                },
            ) => true,
            (Form::List(these), Form::List(those)) => {
                these.len() == those.len()
                    && these
                        .iter()
                        .zip(those)
                        .all(|(this, that)| self.is_same_literal(this, that))
            }
            (Form::Variant(one, this), Form::Variant(other, that)) => {
                one == other && self.is_same_literal(this, that)
            }
            (
                Form::Record { class: None, .. },
                Form::Record {
                    class: None,
                    entries,
                },
            ) => entries.iter().all(|&(key, that)| {
                key.and_then(|key| held.entry(key.text()?))
                    .is_some_and(|this| self.is_same_literal(this, that))
            }),
            // A number that is worked out in one place and written out in the other was not copied.
            _ => self.same(held, expected),
        }
    }

    /// A distinctive number that the called function gives as it stands.
    fn copied_number(&mut self, actual: V<'a>, expected: V<'a>) -> Option<Judgement<'a>> {
        let number = without_wrapper(expected)
            .number()
            .filter(|&number| is_distinctive(number))?;
        let call = answering_call(actual)?;
        if negative::field_name(actual).is_some_and(naming::is_status)
            || self.gives_statuses(actual)
        {
            return None;
        }
        let mut results = self
            .results_of(actual)
            .into_iter()
            .map(|result| self.reader.held(result));
        let literal = results.find(|result| result.number() == Some(number))?;
        let mut calls = self.trace.calls.iter();
        if calls.any(|each| each.call.any(&mut |part| part.number() == Some(number))) {
            return None;
        }
        Some(Judgement::weak(
            Reason::CopiedLiteral,
            call.name(),
            Some(literal.site),
        ))
    }

    /// Whether all the numbers that a function may give are statuses of HTTP, or exit codes.
    pub(super) fn gives_statuses(&mut self, actual: V<'a>) -> bool {
        let results = self.possible_results_of(actual);
        let numbers: Vec<_> = results
            .iter()
            .filter_map(|it| self.reader.held(it).number())
            .collect();
        let is_http = |number: &f64| matches!(*number as u32, 200..=206 | 301..=308 | 400..=431 | 451 | 500..=511);
        let is_exit = |number: &f64| matches!(*number as u32, 0..=5 | 64..=78 | 124..=143 | 255);
        numbers.len() == results.len()
            && numbers.iter().all(|number| number.fract() == 0.0)
            && (numbers.iter().all(is_http) && numbers.iter().any(|it| it % 100.0 != 0.0)
                || numbers.iter().all(is_exit) && numbers.contains(&0.0))
    }
}

/// The call whose object a value is read from, also through `str()` or `.model_dump()`.
fn constructor_behind(value: V) -> Option<V> {
    match (value.converted(), value.peeled().form) {
        (Some(owner), _) | (_, Form::Member { owner, .. } | Form::Index { owner, .. }) => {
            constructor_behind(owner)
        }
        _ => answering_call(value),
    }
}

fn is_distinctive(number: f64) -> bool {
    number.fract() != 0.0
        || !((-1.0..=10.0).contains(&number) || number == 100.0 || number == 1000.0)
}

fn is_empty(held: V) -> bool {
    matches!(
        held.form,
        Form::Null | Form::List([]) | Form::Record { entries: [], .. } | Form::Text("")
    ) || is_zero(held)
}

/// The default of a type that derives one.
fn is_zero(value: V) -> bool {
    matches!(value.form, Form::Pattern(Relation::Empty, false))
}

/// A literal, or a member of an enum.
fn is_written_out(value: V) -> bool {
    match value.form {
        Form::List(items) => items.iter().all(|item| is_written_out(item)),
        Form::Record {
            class: None,
            entries,
        } => entries.iter().all(|(_, value)| is_written_out(value)),
        Form::Variant(_, inner)
        | Form::Record {
            entries: &[(_, inner)],
            ..
        } => is_written_out(inner),
        // `Duration::from_secs(30)`
        Form::Call {
            callee,
            arguments: [only],
            role: Some(Role::Library(LibraryRole::Pure | LibraryRole::Object)),
            ..
        } => matches!(callee.form, Form::External(_)) && only.value.is_scalar(),
        Form::Constant {
            class: Some(class), ..
        } => matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Enum),
        _ => value.is_scalar() || fold::number(value).is_some(),
    }
}

/// The list that an enum gives of its constants stands where the enum does.
fn is_every_variant(first: V, list: V) -> bool {
    matches!(first.form, Form::Constant { class: Some(class), .. } if class.site.span == list.site.span)
}
