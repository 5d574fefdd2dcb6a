//! Doubles that are stubbed and verified by calling them: `when(double.f())`, `verify(double).f()`.
//!
//! Each step of such a chain is a call with the role of its word, which holds what the next needs.

use super::doubles::{double_member, mock, stub};

use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Mock, Origin, Site, V, positional};
use crate::eval::{Declared, Evaluator, Phase, STATICS};
use crate::lang::ir::{Expr, Kind, Type};
use crate::lang::vocabulary::{Position, Relation, Role, Word};

/// The double that was called last, at the site of that call.
const LAST_CALL: Key = Key::Attribute(0, "<last double>");
/// Set while a stub that nothing uses fails the test.
const STRICT: Key = Key::Attribute(0, "<strict stubs>");
const LENIENT: &str = "<lenient>";

pub(super) fn notice_call<'a>(ev: &mut Evaluator<'a>, double: V<'a>, site: Site<'a>) {
    ev.store.set(LAST_CALL, ev.list(&[double], site));
}

/// Where any of these names a lenient way, stubs are lenient; else, where one names a strict way, strict.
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

fn double_of<'a>(
    ev: &mut Evaluator<'a>,
    original: Option<V<'a>>,
    spies: bool,
    site: Site<'a>,
) -> V<'a> {
    mock(
        ev,
        Mock {
            parent: None,
            name: "",
            installed_on: None,
            original,
            spies,
        },
        site,
    )
}

/// A double of one of the project's classes stands in the place of project code.
fn double_of_class<'a>(ev: &mut Evaluator<'a>, class: Option<V<'a>>, site: Site<'a>) -> V<'a> {
    let is_projects = class.is_some_and(|it| matches!(it.form, Form::Class { .. }) && !it.is_own());
    double_of(ev, is_projects.then(|| ev.unknown(site)), false, site)
}

pub(super) fn spy_on<'a>(ev: &mut Evaluator<'a>, object: V<'a>, site: Site<'a>) -> V<'a> {
    ev.escape(object);
    double_of(ev, Some(ev.changed(object)), true, site)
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
    let class = declared.and_then(|it| ev.resolve_type(Declared::new(it, scope)));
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

fn step<'a>(
    ev: &Evaluator<'a>,
    role: Role,
    callee: V<'a>,
    held: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    let arguments: Vec<_> = held.iter().copied().map(Argument::positional).collect();
    let form = Form::Call {
        callee,
        arguments: ev.slice(&arguments),
        tick: 0,
        role: Some(role),
    };
    ev.own(form, site)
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
    // An option other than a name may let the real methods run.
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
                let original = Some(ev.unknown(site));
                let statics = Mock {
                    parent: None,
                    name: STATICS,
                    installed_on: Some(class),
                    original,
                    spies: has_options,
                };
                let statics = mock(ev, statics, site);
                if matches!(class.form, Form::Class { .. }) {
                    ev.store.set(class.attribute(STATICS), statics);
                }
                step(ev, Role::Stand, callee, &[statics], site)
            }
            _ => spy_on(ev, ev.unknown(site), site),
        },
        Role::Stubbing => {
            let double = called_in(ev, site);
            demand_use(ev, double, word.negated, site);
            step(ev, Role::Stubbing, callee, &[double], site)
        }
        Role::Answer | Role::Verify => step(ev, word.role, callee, operands, site),
        _ => return None,
    })
}

/// The double that was called for the arguments at `site`; a new one if it was not traced.
fn called_in<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) -> V<'a> {
    match ev
        .store
        .get(LAST_CALL)
        .filter(|last| site.contains(last.site))
        .map(|last| last.form)
    {
        Some(Form::List(&[double])) => {
            ev.trace
                .called_doubles
                .pop_if(|last| std::ptr::eq(*last, double));
            double
        }
        _ => double_of(ev, None, false, site),
    }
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
        (Role::Answer, ..) => {
            given.iter().for_each(|it| ev.escape(it));
            ev.trace.arranged_failure |=
                next.is_some_and(|it| it.relation == Some(Relation::Fails));
            receiver
        }
        (Role::Expect, _, &[double, ref answers @ ..]) => {
            let method = method_of(ev, double, name, site);
            demand_use(ev, method, first.negated, site);
            answer(ev, method, first, answers, site);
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
        (Role::Stand, Some(role @ (Role::Stubbing | Role::Verify)), _) => {
            let calls = ev.trace.calls.len();
            ev.call(given.first()?, &[], site);
            ev.trace.calls.truncate(calls);
            let double = called_in(ev, site);
            match role {
                Role::Verify => verify(ev, double, &[], &given[1..], site),
                _ => step(ev, role, callee, &[double], site),
            }
        }
        (Role::Stand, Some(Role::Restore), &[statics]) => {
            super::undoing::restore(ev, statics);
            receiver
        }
        (Role::Stand, ..) if next.is_some_and(|it| it.negated) => {
            ev.check_other(Relation::Refusal, site);
            receiver
        }
        (Role::Stubbing, None, &[double]) => double.with_parents().last()?,
        _ => receiver,
    })
}

/// The block in which a double stood for a class's static methods has ended.
pub(super) fn leave<'a>(ev: &mut Evaluator<'a>, context: V<'a>) {
    if let Form::Call {
        role: Some(Role::Stand),
        arguments: [statics],
        ..
    } = context.peeled().form
    {
        super::undoing::restore(ev, statics.value);
    }
}

fn method_of<'a>(ev: &mut Evaluator<'a>, double: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
    match double.form {
        Form::Mock(_) => (ev.store.get(double.attribute(name)))
            .unwrap_or_else(|| double_member(ev, double, name, site)),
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
        [] => ev.own(Form::Null, site),
        several => ev.combined(several, site),
    };
    let (role, value) = match word.relation {
        Some(Relation::Fails) => (Role::Raises, value),
        Some(Relation::Equal) => (Role::Returns, value),
        _ if value.is_closure() => (Role::Runs, value),
        _ => (Role::Returns, ev.mixed_by_project(given, site)),
    };
    stub(ev, double, role, value);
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
    let count = modes.first().and_then(|mode| match mode.form {
        Form::Call {
            callee, arguments, ..
        } => {
            let word = ev.vocabulary.word(Position::Modifier, callee.name()?)?;
            (word.relation == Some(Relation::CallCount)).then_some(())?;
            Some(
                positional(arguments)
                    .next()
                    .unwrap_or(ev.own(Form::Number(0.0), mode.site)),
            )
        }
        _ => None,
    });
    let operands = [&[method], given].concat();
    let claim = match count.map(|it| (it, it.number())) {
        Some((_, Some(0.0))) => ev.claim(Relation::Called, &operands, true, site),
        Some((count, _)) if given.is_empty() => {
            ev.claim(Relation::CallCount, &[method, count], false, site)
        }
        _ => ev.claim(Relation::Called, &operands, false, site),
    };
    ev.check(claim, site);
    ev.unknown(site)
}
