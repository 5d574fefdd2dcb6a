//! Doubles that are stubbed and verified by calling them: `when(double.f())`, `verify(double).f()`.
//!
//! ```text
//! when(till.points(1))    // `start`: the call has just been traced, and becomes a case of the double
//!     .thenReturn(9);     // `proceed`: stubs that case
//! ```
//!
//! Each link of such a chain gives a `notes::step` with the role of its word.

use super::assertions::check_inert;
use super::doubles::{self, mock, wrapping};
use super::notes::{about_test, noted, step};
use super::{patches, stubs};
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Mock, Origin, Site, V, positional};
use crate::eval::{Evaluator, Phase, STATICS, ScopedType};
use crate::lang::ir::{Expr, Kind, Type};
use crate::lang::vocabulary::{Position, Relation, Role, Word};

/// The double that was called last and its arguments, at the site of that call.
const LAST_CALL: Key = about_test("<last call>");
/// Set while a stub that nothing uses fails the test.
const STRICT: Key = about_test("<strict stubs>");
const LENIENT: &str = "<lenient>";

pub(super) fn notice_call<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    given: &[V<'a>],
    site: Site<'a>,
) {
    ev.store
        .set(LAST_CALL, ev.list(&[&[double], given].concat(), site));
}

/// `@ExtendWith(MockitoExtension.class)` makes stubs strict, unless any setting says `LENIENT`.
pub(super) fn read_strictness<'a>(ev: &mut Evaluator<'a>, settings: Vec<&'a Expr>, object: V<'a>) {
    let found: Vec<_> = settings
        .iter()
        .filter_map(|it| strictness(ev, it))
        .collect();
    match (found.is_empty(), found.contains(&false)) {
        (true, _) => {}
        (_, true) => ev.store.remove(STRICT),
        _ => ev.store.set(STRICT, object),
    }
}

fn strictness(ev: &Evaluator, setting: &Expr) -> Option<bool> {
    let mut is_strict = None;
    setting.any(|part| {
        let named = |it: &crate::lang::ir::Argument| {
            it.name
                .as_ref()
                .filter(|_| matches!(it.value.kind, Kind::Bool(true)))
                .cloned()
        };
        let options: Vec<_> = part.as_decorator().1.iter().filter_map(named).collect();
        let imported = match &part.kind {
            Kind::Import(path) => path.rsplit('.').next(),
            _ => None,
        };
        for name in (part.last_name().or(imported))
            .into_iter()
            .chain(options.iter().map(|it| it.as_str()))
        {
            if let Some(word) = ev
                .vocabulary
                .word(Position::Decorator, name)
                .filter(|it| it.role == Role::Demand)
            {
                is_strict = Some(is_strict.unwrap_or(true) && !word.negated);
            }
        }
        false
    });
    is_strict
}

/// What a double of a class replaces: project code, or else nothing that matters.
fn original_of<'a>(ev: &Evaluator<'a>, class: Option<V<'a>>, site: Site<'a>) -> Option<V<'a>> {
    class
        .filter(|it| matches!(it.form, Form::Class { .. }) && !it.is_own())
        .map(|_| ev.unknown(site))
}

fn double_of_class<'a>(ev: &Evaluator<'a>, class: Option<V<'a>>, site: Site<'a>) -> V<'a> {
    let original = original_of(ev, class, site);
    mock(
        ev,
        Mock {
            original,
            ..Mock::default()
        },
        site,
    )
}

pub(super) fn spy_on<'a>(ev: &mut Evaluator<'a>, object: V<'a>, site: Site<'a>) -> V<'a> {
    ev.escape(object);
    wrapping(ev, Some(ev.changed(object)), site)
}

/// The double for a marked field or parameter.
pub(super) fn declared_double<'a>(
    ev: &mut Evaluator<'a>,
    declared: Option<Type<'a>>,
    decorators: &'a [Expr],
    scope: &'a Frame<'a>,
    site: Site<'a>,
) -> V<'a> {
    let has_answer = |it: &Expr| {
        it.as_decorator()
            .1
            .iter()
            .any(|it| it.name.as_deref() == Some("answer"))
    };
    let class = declared.and_then(|it| ev.resolve_type(ScopedType::new(it, scope)));
    let double = match decorators.iter().any(has_answer) {
        true => spy_on(ev, ev.unknown(site), site),
        false => double_of_class(ev, class, site),
    };
    if decorators
        .iter()
        .any(|it| strictness(ev, it) == Some(false))
    {
        ev.store.set(double.attribute(LENIENT), double);
    }
    double
}

/// Starts a chain. None for a word that starts none.
pub(super) fn start<'a>(
    ev: &mut Evaluator<'a>,
    word: &Word,
    callee: V<'a>,
    operands: &[V<'a>],
    site: Site<'a>,
) -> Option<V<'a>> {
    let first = operands.first().copied();
    // `mock(Till.class, CALLS_REAL_METHODS)`: any option but a name may let real code run.
    let has_options = operands.iter().skip(1).any(|it| it.text().is_none());
    Some(match word.role {
        Role::Stand if has_options && word.relation.is_none() => {
            operands.iter().skip(1).for_each(|it| ev.escape(it));
            spy_on(ev, ev.unknown(site), site)
        }
        Role::Stand => match (word.relation, first) {
            (None, _) => double_of_class(ev, first, site),
            (Some(Relation::Identical), Some(object))
                if !matches!(object.form, Form::Class { .. }) =>
            {
                spy_on(ev, object, site)
            }
            (Some(Relation::Type), Some(class)) => {
                let original =
                    original_of(ev, first, site).or(has_options.then(|| ev.unknown(site)));
                let statics = Mock {
                    parent: None,
                    name: STATICS,
                    installed_on: Some(class),
                    original,
                    spies: has_options,
                };
                let statics = mock(ev, statics, site);
                ev.store.set(class.attribute(STATICS), statics);
                step(ev, Role::Stand, callee, &[statics], site)
            }
            _ => spy_on(ev, ev.unknown(site), site),
        },
        Role::Stubbing => {
            let (double, given) = called_in(ev, site).unwrap_or((wrapping(ev, None, site), &[]));
            demand_use(ev, double, word.negated, site);
            let case = stubs::case(ev, double, given, site);
            step(ev, Role::Stubbing, callee, &[case], site)
        }
        Role::Answer | Role::Verify => step(ev, word.role, callee, operands, site),
        _ => return None,
    })
}

/// The double that was called within `site`, only to name it, and its arguments.
fn called_in<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) -> Option<(V<'a>, &'a [V<'a>])> {
    ev.store
        .get(LAST_CALL)
        .filter(|last| site.contains(last.site))?;
    let (&double, given) = noted(ev, LAST_CALL).split_first()?;
    (ev.trace.called_doubles).pop_if(|last| std::ptr::eq(*last, double));
    Some((double, given))
}

/// A strict stub is a spy that has to be called.
fn demand_use<'a>(ev: &mut Evaluator<'a>, double: V<'a>, is_lenient: bool, site: Site<'a>) {
    let is_lenient = is_lenient
        || double
            .with_parents()
            .any(|it| ev.store.has(it.attribute(LENIENT)));
    if ev.store.has(STRICT) && !is_lenient && !ev.control.in_callback() {
        ev.check(ev.claim(Relation::Called, &[double], false, site), site);
    }
}

/// The next step of a chain; none if `receiver` is no step.
pub(super) fn proceed<'a>(
    ev: &mut Evaluator<'a>,
    receiver: V<'a>,
    name: &'a str,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> Option<V<'a>> {
    let Form::Call {
        role:
            Some(role @ (Role::Stand | Role::Stubbing | Role::Answer | Role::Verify | Role::Expect)),
        callee,
        arguments: held,
        ..
    } = receiver.peeled().form
    else {
        return None;
    };
    let (held, given): (Vec<_>, Vec<_>) =
        (positional(held).collect(), positional(arguments).collect());
    let first = ev
        .vocabulary
        .word(Position::Function, callee.external_name()?)?;
    let next = ev.vocabulary.word(Position::Modifier, name);
    Some(match (role, next.map(|it| it.role), &held[..]) {
        (Role::Stubbing, Some(Role::Answer), &[double]) => {
            answer(ev, double, next?, &given, site);
            receiver
        }
        (Role::Answer, Some(Role::Stubbing), _) => {
            let double = given.first().copied().unwrap_or(ev.unknown(site));
            step(
                ev,
                Role::Expect,
                callee,
                &[&[double], &held[..]].concat(),
                site,
            )
        }
        // Any call may be the one that `doReturn(9).doCallRealMethod()` leaves to real code.
        (Role::Answer, ..) => {
            given.iter().for_each(|it| ev.escape(it));
            ev.trace.arranged_failure |=
                next.is_some_and(|it| it.relation == Some(Relation::Fails));
            step(
                ev,
                role,
                callee,
                &[&held[..], &[ev.unknown(site)]].concat(),
                site,
            )
        }
        (Role::Expect, _, &[double, ref answers @ ..]) => {
            let method = method_of(ev, double, name, site);
            demand_use(ev, method, first.negated, site);
            let case = stubs::case(ev, method, &given, site);
            answer(ev, case, first, answers, site);
            ev.unknown(site)
        }
        // `then(double).should(mode)` names the mode in a step of its own.
        (Role::Verify, Some(Role::Verify), &[double])
            if first.relation.is_none() && next?.relation.is_none() && next?.alias.is_some() =>
        {
            let verify = ev.external(next?.alias.as_deref()?, site);
            step(
                ev,
                Role::Verify,
                verify,
                &[&[double], &given[..]].concat(),
                site,
            )
        }
        (Role::Verify, _, &[double, ..]) if first.relation.is_none() => {
            let is_refusal = next.is_some_and(|it| it.negated);
            ev.check(
                ev.claim(Relation::Called, &[double], is_refusal, site),
                site,
            );
            ev.unknown(site)
        }
        (Role::Verify, _, &[double, ref modes @ ..]) => {
            let method = method_of(ev, double, name, site);
            verify(ev, method, &given, modes, site)
        }
        // `statics.verify(() -> Bank.deposit(4))`
        (Role::Stand, Some(role @ (Role::Stubbing | Role::Verify)), _) => {
            let calls = ev.trace.calls.len();
            ev.call(given.first()?, &[], site);
            ev.trace.calls.truncate(calls);
            let (method, passed) = called_in(ev, site).unwrap_or((ev.unknown(site), &[]));
            if role == Role::Verify {
                return Some(verify(ev, method, passed, &given[1..], site));
            }
            let case = stubs::case(ev, method, passed, site);
            step(ev, role, callee, &[case], site)
        }
        (Role::Stand, Some(role @ (Role::Restore | Role::Reset)), statics) => {
            patches::undo(ev, role, statics);
            receiver
        }
        (Role::Stand, ..) if next.is_some_and(|it| it.negated) => {
            ev.check_other(Relation::Refusal, site);
            receiver
        }
        // `when(..).thenReturn(9).getMock()`
        (Role::Stubbing, None, &[double]) => double.with_parents().last()?,
        _ => receiver,
    })
}

fn method_of<'a>(ev: &mut Evaluator<'a>, double: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
    match double.form {
        Form::Mock(_) => (ev.store.get(double.attribute(name)))
            .unwrap_or_else(|| doubles::member(ev, double, name, site)),
        _ => ev.make(
            Form::Member {
                owner: double,
                name,
            },
            Origin::Project,
            site,
        ),
    }
}

/// The project may be given an answer at any time, and change it.
fn answer<'a>(ev: &mut Evaluator<'a>, double: V<'a>, word: &Word, given: &[V<'a>], site: Site<'a>) {
    let value = match given {
        [only] => only,
        [] => ev.null(site),
        several => ev.combined(several, site),
    };
    let (role, value) = match word.relation {
        Some(Relation::Fails) => (Role::Raises, value),
        Some(Relation::Equal) => (Role::Returns, value),
        _ if value.is_closure() => (Role::Runs, value),
        _ => (Role::Returns, ev.mixed_by_project(given, site)),
    };
    stubs::stub_next(ev, double, role, value);
    if ev.phase != Phase::Reading {
        given.iter().for_each(|it| ev.escape(it));
    }
}

fn verify<'a>(
    ev: &mut Evaluator<'a>,
    method: V<'a>,
    given: &[V<'a>],
    modes: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    // `times(2)`, `never()` or `atLeast(1)`
    let mode = modes.first().and_then(|mode| match mode.form {
        Form::Call {
            callee, arguments, ..
        } => {
            let word = ev.vocabulary.word(Position::Modifier, callee.name()?)?;
            let count = positional(arguments)
                .next()
                .unwrap_or(ev.own(Form::Number(0.0), mode.site));
            Some((word.relation?, count, count.number() == Some(0.0)))
        }
        _ => None,
    });
    let operands = [&[method], given].concat();
    let claim = match mode {
        Some((Relation::GreaterEqual, _, true)) => return check_inert(ev, site),
        Some((Relation::CallCount, _, true)) => ev.claim(Relation::Called, &operands, true, site),
        Some((Relation::CallCount, count, _)) if given.is_empty() => {
            ev.claim(Relation::CallCount, &[method, count], false, site)
        }
        _ => ev.claim(Relation::Called, &operands, false, site),
    };
    ev.check(claim, site);
    ev.unknown(site)
}
