//! Test doubles and their members.
//!
//! ```text
//! mailer = Mock()                     # a `Form::Mock`
//! mailer.send.return_value = True     # `member` makes a child, and `configure` stubs it
//! invite(mailer)                      # project code, which may call any of them
//! mailer.send.assert_called_once()    # `configure` records a check of the child
//! ```
//!
//! `stubs` says what a double answers, and `patches` puts one in the place of real code. Libraries
//! with another style are in `interactions` (Mockito) and `demands` (gomock).

use super::assertions::{assert_word, check_inert};
use super::{patches, stubs};
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Mock, Site, V, named, positional};
use crate::lang::vocabulary::{Position, Role};

pub(super) fn mock<'a>(ev: &Evaluator<'a>, mock: Mock<'a>, site: Site<'a>) -> V<'a> {
    ev.own(Form::Mock(ev.keep(mock)), site)
}

/// A double on its own. If there is a real object, that runs until it is stubbed.
pub(super) fn wrapping<'a>(ev: &Evaluator<'a>, original: Option<V<'a>>, site: Site<'a>) -> V<'a> {
    let double = Mock {
        original,
        spies: original.is_some(),
        ..Mock::default()
    };
    mock(ev, double, site)
}

pub(super) fn child_of<'a>(
    ev: &Evaluator<'a>,
    parent: V<'a>,
    name: &'a str,
    site: Site<'a>,
) -> V<'a> {
    let child = Mock {
        parent: Some(parent),
        name,
        ..Mock::default()
    };
    mock(ev, child, site)
}

/// `Mock(wraps=real, return_value=1)` or `vi.fn(() => 1)`.
pub(super) fn new_mock<'a>(
    ev: &mut Evaluator<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    let double = wrapping(ev, named(arguments, "wraps"), site);
    set_up(ev, double, arguments.iter(), site);
    double
}

pub(super) fn set_up<'s, 'a: 's>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    arguments: impl Iterator<Item = &'s Argument<'a>>,
    site: Site<'a>,
) {
    for &Argument { name, value, .. } in arguments {
        match name {
            Some(name) => ev.set_member(double, name, value, site),
            None if value.is_closure() => stubs::stub(ev, double, Role::Runs, value),
            None => {}
        }
    }
}

pub(super) fn member<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    name: &'a str,
    site: Site<'a>,
) -> V<'a> {
    let Form::Mock(parent) = double.form else {
        return double;
    };
    match ev.vocabulary.role(Position::Double, name) {
        Some(Role::Returns) => return stubs::result(ev, double, site),
        Some(Role::Inert) => return misspelt_check(ev, site),
        _ => {}
    }
    let original = parent.original.filter(|_| parent.spies);
    let member = Mock {
        parent: Some(double),
        name,
        installed_on: None,
        original: original.map(|original| ev.member(original, name, site)),
        spies: parent.spies,
    };
    let member = mock(ev, member, site);
    ev.store.set(double.attribute(name), member);
    member
}

/// A double takes any name, so `assert double.called_once()` holds whatever happened.
fn misspelt_check<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) -> V<'a> {
    check_inert(ev, site);
    ev.own(Form::Bool(true), site)
}

/// Applies a member of the mocking framework itself; none for a member of the mocked thing.
pub(super) fn configure<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    name: &'a str,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> Option<V<'a>> {
    let word = ev.vocabulary.word(Position::Double, name)?;
    let given: Vec<_> = positional(arguments).collect();
    let first = given.first().copied().unwrap_or_else(|| ev.null(site));
    // The `and` of `spy.and.returnValue(1)` stands for the spy.
    let is_handle = |name| ev.vocabulary.role(Position::Double, name) == Some(Role::Handle);
    let double = match double.form {
        Form::Mock(mock) if is_handle(mock.name) => mock.parent.unwrap_or(double),
        _ => double,
    };
    match word.role {
        Role::Handle | Role::Fail => return None,
        // `side_effect = None`
        Role::Runs if matches!(first.form, Form::Null) && !arguments.is_empty() => {
            stubs::reset(ev, double)
        }
        Role::Returns | Role::Raises | Role::Runs if word.once => {
            stubs::stub_once(ev, double, word.role, first)
        }
        Role::Returns | Role::Raises | Role::Runs => stubs::stub(ev, double, word.role, first),
        Role::Stubbing => return Some(stubs::case(ev, double, &given, site)),
        Role::Reset | Role::Restore => patches::undo(ev, word.role, &[double]),
        Role::Spy | Role::Setup => patches::bypass(ev, double, word.role == Role::Spy),
        Role::Expect => {
            return Some(ev.member(double, name.strip_prefix(word.alias.as_deref()?)?, site));
        }
        Role::Inert => return Some(misspelt_check(ev, site)),
        Role::ReceiverCheck => {
            assert_word(
                ev,
                word,
                false,
                [&[double], &given[..]].concat(),
                arguments,
                site,
            );
        }
        _ => {}
    }
    Some(double)
}
