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

use super::assertions::{assert, check_inert};
use super::words::WordCall;
use super::{demands, interactions, patches, stubs};
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Mock, Site, V, named, positional};
use crate::lang::vocabulary::{CheckRole, DoubleRole, LibraryRole, Position, Role, RunnerRole};

/// Applies a function of a mocking library.
pub(super) fn apply<'a>(
    ev: &mut Evaluator<'a>,
    role: DoubleRole,
    callee: V<'a>,
    call: WordCall<'_, 'a>,
) -> Option<V<'a>> {
    let (site, operands) = (call.site, &call.operands[..]);
    Some(match role {
        // `Mock(wraps=real, return_value=1)`, `vi.fn(() => 1)`, or a patch whose target is not known.
        DoubleRole::Mock | DoubleRole::Patch | DoubleRole::Patcher | DoubleRole::Spy => {
            let original = named(call.arguments, "wraps");
            let double = standing_for(ev, original, original.is_some(), site);
            set_up(ev, double, call.arguments, site);
            double
        }
        DoubleRole::Restore | DoubleRole::Reset if callee.receiver().is_none() => {
            patches::undo(ev, role, operands);
            ev.unknown(site)
        }
        // `Promise.reject(error)`
        DoubleRole::Raises => {
            (ev.trace.arranged_failure, ev.control.failed_itself) = (true, true);
            ev.combined(operands, site)
        }
        DoubleRole::Demand => demands::demand(ev, call),
        _ => return interactions::start(ev, role, callee, call),
    })
}

pub(super) fn mock<'a>(ev: &Evaluator<'a>, mock: Mock<'a>, site: Site<'a>) -> V<'a> {
    ev.own(Form::Mock(ev.keep(mock)), site)
}

/// A double that is no member of anything.
pub(super) fn standing_for<'a>(
    ev: &Evaluator<'a>,
    original: Option<V<'a>>,
    spies: bool,
    site: Site<'a>,
) -> V<'a> {
    let double = Mock {
        original,
        spies,
        ..Mock::default()
    };
    mock(ev, double, site)
}

pub(super) fn set_up<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) {
    for &Argument { name, value, .. } in arguments {
        match name {
            Some(name) => ev.set_member(double, name, value, site),
            None if value.is_closure() => stubs::stub(ev, double, DoubleRole::Runs, value),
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
        Some(Role::Double(DoubleRole::Returns)) => return stubs::result(ev, double, site),
        Some(Role::Library(LibraryRole::Inert)) => return misspelt_check(ev, site),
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
    // The `and` of `spy.and.returnValue(1)` stands for the spy.
    let is_handle = |name| ev.vocabulary.role(Position::Double, name) == RunnerRole::Handle;
    let double = match double.form {
        Form::Mock(mock) if is_handle(mock.name) => mock.parent.unwrap_or(double),
        _ => double,
    };
    let call = WordCall::new(word, [double], arguments, site);
    let first = positional(arguments).next().unwrap_or(ev.null(site));
    match word.role {
        Role::Double(role) => match role {
            // `side_effect = None`
            DoubleRole::Runs if matches!(call.operands[..], [_, it] if matches!(it.form, Form::Null)) => {
                stubs::reset(ev, double)
            }
            DoubleRole::Returns | DoubleRole::Raises | DoubleRole::Runs => match word.once {
                true => stubs::stub_once(ev, double, role, first),
                false => stubs::stub(ev, double, role, first),
            },
            DoubleRole::Stubbing => {
                return Some(stubs::case(ev, double, &call.operands[1..], site));
            }
            DoubleRole::Reset | DoubleRole::Restore => patches::undo(ev, role, &[double]),
            DoubleRole::Spy => patches::bypass(ev, double, true),
            // mockall's `expect_save()`
            DoubleRole::Expect => {
                return Some(ev.member(double, name.strip_prefix(word.alias.as_deref()?)?, site));
            }
            _ => {}
        },
        Role::Runner(RunnerRole::Handle) | Role::Check(CheckRole::Fail) => return None,
        Role::Runner(RunnerRole::Setup) => patches::bypass(ev, double, false),
        Role::Library(LibraryRole::Inert) => return Some(misspelt_check(ev, site)),
        Role::Check(CheckRole::ReceiverCheck) => _ = assert(ev, call, false),
        _ => {}
    }
    Some(double)
}
