//! Doubles that are stubbed and verified by calling them: `when(double.f())`, `verify(double).f()`.
//!
//! ```text
//! when(till.points(1))    // `start`: the call has just been traced, and becomes a case of the double
//!     .thenReturn(9);     // `proceed`: stubs that case
//! ```
//!
//! Each link of such a chain gives a `notes::step` with the role of its word.

use super::assertions::check_inert;
use super::doubles::{self, mock, standing_for};
use super::notes::{about_test, held_by, noted, step};
use super::words::WordCall;
use super::{patches, stubs};
use crate::base::naming;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Mock, Origin, Site, V, positional};
use crate::eval::{Evaluator, STATICS, ScopedType};
use crate::lang::ir::{Expr, Kind, Type};
use crate::lang::vocabulary::{DoubleRole, Position, Relation, Role, Word};

/// The double that was called last and its arguments, at the site of that call.
pub(super) const LAST_CALL: Key = about_test("<last call>");
/// Set while a stub that nothing uses fails the test.
const STRICT: Key = about_test("<strict stubs>");
const LENIENT: &str = "<lenient>";

/// `@ExtendWith(MockitoExtension.class)` makes stubs strict, unless any setting says `LENIENT`.
pub(super) fn read_strictness<'a>(ev: &mut Evaluator<'a>, settings: Vec<&'a Expr>, object: V<'a>) {
    match strictness(ev, settings) {
        Some(true) => ev.store.set(STRICT, object),
        Some(false) => ev.store.remove(STRICT),
        None => {}
    }
}

fn strictness<'e>(ev: &Evaluator, settings: impl IntoIterator<Item = &'e Expr>) -> Option<bool> {
    let mut names = Vec::new();
    for setting in settings {
        setting.any(|part| {
            // `@Mock(lenient = true)`
            let options = part.as_decorator().1.iter();
            let set = options.filter(|it| matches!(it.value.kind, Kind::Bool(true)));
            names.extend(set.filter_map(|it| it.name.as_deref()));
            names.extend(match &part.kind {
                Kind::Import(path) => path.rsplit('.').next(),
                _ => part.last_name(),
            });
            false
        });
    }
    let word = |name| ev.vocabulary.word(Position::Decorator, name);
    let demands = names
        .into_iter()
        .filter_map(word)
        .filter(|it| it.role == DoubleRole::Demand);
    demands.map(|it| !it.negated).min()
}

/// What a double of a class replaces, if that is project code.
fn original_of<'a>(ev: &Evaluator<'a>, class: V<'a>) -> Option<V<'a>> {
    (matches!(class.form, Form::Class { .. }) && !class.is_own()).then(|| ev.unknown(class.site))
}

pub(super) fn spy_on<'a>(ev: &mut Evaluator<'a>, object: V<'a>, site: Site<'a>) -> V<'a> {
    ev.escape(object);
    standing_for(ev, Some(ev.changed(object)), true, site)
}

/// The double for a marked field or parameter.
pub(super) fn declared_double<'a>(
    ev: &mut Evaluator<'a>,
    declared: Option<Type<'a>>,
    decorators: &'a [Expr],
    scope: &'a Frame<'a>,
    site: Site<'a>,
) -> V<'a> {
    let mut options = decorators.iter().flat_map(|it| it.as_decorator().1);
    let class = declared.and_then(|it| ev.resolve_type(ScopedType::new(it, scope)));
    // `@Mock(answer = CALLS_REAL_METHODS)`
    let double = match options.any(|it| it.name.as_deref() == Some("answer")) {
        true => spy_on(ev, ev.unknown(site), site),
        false => standing_for(ev, class.and_then(|it| original_of(ev, it)), false, site),
    };
    if strictness(ev, decorators) == Some(false) {
        ev.store.set(double.attribute(LENIENT), double);
    }
    double
}

/// Starts a chain. None for a word that starts none.
pub(super) fn start<'a>(
    ev: &mut Evaluator<'a>,
    role: DoubleRole,
    callee: V<'a>,
    call: WordCall<'_, 'a>,
) -> Option<V<'a>> {
    let (word, site, first) = (call.word, call.site, call.first(ev));
    // `mock(Till.class, CALLS_REAL_METHODS)`: any option but a name may let real code run.
    // The class can be left to inference, and then the first operand is an option too.
    let starts_with_option = first.name().is_some_and(naming::is_constant);
    let options = call
        .operands
        .get(usize::from(!starts_with_option)..)
        .unwrap_or_default();
    let spies = options.iter().any(|it| it.text().is_none());
    let is_object = !matches!(first.form, Form::Class { .. } | Form::Null);
    let held = match (role, word.relation) {
        (DoubleRole::Stand, Some(Relation::Type)) => {
            let statics = Mock {
                parent: None,
                name: STATICS,
                installed_on: Some(first),
                original: original_of(ev, first).or(spies.then(|| ev.unknown(site))),
                spies,
            };
            let statics = mock(ev, statics, site);
            ev.store.set(first.attribute(STATICS), statics);
            vec![statics]
        }
        (DoubleRole::Stand, None) if !spies => {
            return Some(standing_for(ev, original_of(ev, first), false, site));
        }
        (DoubleRole::Stand, Some(_)) if is_object => return Some(spy_on(ev, first, site)),
        (DoubleRole::Stand, _) => {
            options.iter().for_each(|it| ev.escape(it));
            return Some(spy_on(ev, ev.unknown(site), site));
        }
        (DoubleRole::Stubbing, _) => {
            let untraced = standing_for(ev, None, false, site);
            let (double, given) = called_in(ev, site).unwrap_or((untraced, &[]));
            demand_use(ev, double, word.negated, site);
            vec![stubs::case(ev, double, given, site)]
        }
        (DoubleRole::Answer | DoubleRole::Verify, _) => call.operands,
        _ => return None,
    };
    Some(step(ev, word.role, callee, &held, site))
}

/// The double that was called within `site`, only to name it, and its arguments.
fn called_in<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) -> Option<(V<'a>, &'a [V<'a>])> {
    site.contains(ev.store.get(LAST_CALL)?.site).then_some(())?;
    let (&double, given) = noted(ev, LAST_CALL).split_first()?;
    (ev.trace.called_doubles).pop_if(|last| std::ptr::eq(*last, double));
    Some((double, given))
}

/// A strict stub is a spy that has to be called.
fn demand_use<'a>(ev: &mut Evaluator<'a>, double: V<'a>, is_lenient: bool, site: Site<'a>) {
    let is_marked = |it: V<'a>| ev.store.has(it.attribute(LENIENT));
    let is_lenient = is_lenient || double.with_parents().any(is_marked);
    if ev.store.has(STRICT) && !is_lenient && !ev.control.in_callback() {
        ev.check_in_passing(Relation::Called, &[double], site);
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
    use DoubleRole::*;
    let (Role::Double(role), callee, held) = held_by(receiver)? else {
        return None;
    };
    let held: Vec<_> = positional(held).collect();
    let given: Vec<_> = positional(arguments).collect();
    let first = (ev.vocabulary).word(Position::Function, callee.external_name()?)?;
    let next = ev.vocabulary.word(Position::Modifier, name);
    let next_role = next.and_then(|it| match it.role {
        Role::Double(role) => Some(role),
        _ => None,
    });
    let (is_refusal, unknown) = (next.is_some_and(|it| it.negated), ev.unknown(site));
    let (role, callee, held) = match (role, next_role, &held[..]) {
        (Stubbing, Some(Answer), &[case]) => {
            answer(ev, case, next?, &given, site);
            return Some(receiver);
        }
        // `when(..).thenReturn(9).getMock()`
        (Stubbing, _, &[case]) if next.is_none() => return case.with_parents().last(),
        // `doReturn(9).when(till)`, and then `.points(1)`
        (Answer, Some(Stubbing), _) => (Expect, callee, [&[*given.first()?], &held[..]].concat()),
        (Expect, _, &[double, ref answers @ ..]) => {
            let method = method_of(ev, double, name, site);
            demand_use(ev, method, first.negated, site);
            let case = stubs::case(ev, method, &given, site);
            answer(ev, case, first, answers, site);
            return Some(unknown);
        }
        // Any call may be the one that `doReturn(9).doCallRealMethod()` leaves to real code.
        (Answer, ..) => {
            given.iter().for_each(|it| ev.escape(it));
            ev.trace.arranged_failure |= next.is_some_and(|it| it.relation() == Relation::Fails);
            (Answer, callee, [held, vec![unknown]].concat())
        }
        // `then(printer).should(mode)` stands for `verify(printer, mode)`.
        (Verify, Some(Verify), [_]) if first.relation.is_none() => {
            let verify = ev.external(next?.alias.as_deref()?, site);
            (Verify, verify, [held, given].concat())
        }
        // `then(printer).shouldHaveNoInteractions()`
        (Verify, _, &[double, ..]) if first.relation.is_none() => {
            let claim = ev.claim(Relation::Called, &[double], is_refusal, site);
            ev.check(claim, site);
            return Some(unknown);
        }
        (Verify, _, &[double, ref modes @ ..]) => {
            let method = method_of(ev, double, name, site);
            return Some(verify(ev, method, &given, modes, site));
        }
        // `statics.verify(() -> Bank.deposit(4))`
        (Stand, Some(role @ (Stubbing | Verify)), _) => {
            let calls = ev.trace.calls.len();
            ev.call(given.first()?, &[], site);
            ev.trace.calls.truncate(calls);
            let (method, passed) = called_in(ev, site).unwrap_or((unknown, &[]));
            if role == Verify {
                return Some(verify(ev, method, passed, &given[1..], site));
            }
            (role, callee, vec![stubs::case(ev, method, passed, site)])
        }
        (Stand, ..) => {
            match next_role {
                Some(role @ (Restore | Reset)) => patches::undo(ev, role, &held),
                _ if is_refusal => ev.check_other(Relation::Refusal, site),
                _ => {}
            }
            return Some(receiver);
        }
        _ => return Some(receiver),
    };
    Some(step(ev, Role::Double(role), callee, &held, site))
}

fn method_of<'a>(ev: &mut Evaluator<'a>, owner: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
    match (owner.form, ev.store.get(owner.attribute(name))) {
        (Form::Mock(_), known) => known.unwrap_or_else(|| doubles::member(ev, owner, name, site)),
        _ => ev.make(Form::Member { owner, name }, Origin::Project, site),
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
        Some(Relation::Fails) => (DoubleRole::Raises, value),
        Some(Relation::Equal) => (DoubleRole::Returns, value),
        _ if value.is_closure() => (DoubleRole::Runs, value),
        // `thenCallRealMethod()`
        _ => (DoubleRole::Returns, ev.unknown(site)),
    };
    stubs::stub_next(ev, double, role, value);
    given.iter().for_each(|it| ev.escape(it));
}

fn verify<'a>(
    ev: &mut Evaluator<'a>,
    method: V<'a>,
    given: &[V<'a>],
    modes: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    // `times(2)`, `never()` or `atLeast(1)`
    let mode = modes.first().and_then(|mode| {
        let Form::Call { arguments, .. } = mode.form else {
            return None;
        };
        let word = ev.vocabulary.word(Position::Modifier, mode.name()?)?;
        let zero = ev.own(Form::Number(0.0), mode.site);
        let count = positional(arguments).next().unwrap_or(zero);
        Some((word.relation?, count, count.number() == Some(0.0)))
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
