//! Mocks, stubs, spies and patches.

use super::assertions::assert_word;
use super::assertions::check_inert;
use crate::base::naming;
use crate::eval::value::{Argument, Form, Frame, Mock, Origin, Site, V, named, positional};
use crate::eval::{Evaluator, Phase};
use crate::lang::vocabulary::{Position, Relation, Role};

/// Attributes of a double that no source can spell.
const RETURNS: &str = "<returns>";
const RUNS: &str = "<runs>";
const RAISES: &str = "<raises>";

/// Applies a word that needs to know the file in which it is called.
pub(super) fn make_double<'a>(
    ev: &mut Evaluator<'a>,
    role: Role,
    arguments: &[Argument<'a>],
    frame: &'a Frame<'a>,
    site: Site<'a>,
) -> Option<V<'a>> {
    let first = positional(arguments).next()?;
    match role {
        Role::Patch | Role::Spy => patch(ev, role == Role::Spy, arguments, frame, site),
        Role::Actual => Some(ev.import_actual(first.text()?, frame, site)),
        Role::ModuleMock => Some(mock_module(
            ev,
            first.text()?,
            positional(arguments).nth(1),
            frame,
            site,
        )),
        _ => None,
    }
}

pub(super) fn mock<'a>(ev: &Evaluator<'a>, mock: Mock<'a>, site: Site<'a>) -> V<'a> {
    ev.own(Form::Mock(ev.keep(mock)), site)
}

pub(super) fn new_mock<'a>(
    ev: &mut Evaluator<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    let original = named(arguments, "wraps");
    let double = mock(
        ev,
        Mock {
            parent: None,
            name: "",
            installed_on: None,
            original,
            spies: original.is_some(),
        },
        site,
    );
    set_up(ev, double, arguments, site);
    double
}

fn set_up<'a>(ev: &mut Evaluator<'a>, double: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) {
    for argument in arguments {
        match argument.name {
            Some(name) => ev.set_member(double, name, argument.value, site),
            None if argument.value.is_closure() => stub(ev, double, Role::Runs, argument.value),
            None => {}
        }
    }
}

fn patch<'a>(
    ev: &mut Evaluator<'a>,
    spies: bool,
    arguments: &[Argument<'a>],
    frame: &'a Frame<'a>,
    site: Site<'a>,
) -> Option<V<'a>> {
    let mut rest = positional(arguments);
    let first = rest.next()?;
    let (owner, name) = match first.text() {
        Some(target) => patch_target(ev, target, frame, site),
        None => (first, rest.next()?.text()?),
    };
    let replacement = rest
        .next()
        .or(named(arguments, "new"))
        .filter(|value| !(spies && value.text().is_some()));
    let original = ev.member(owner, name, site);
    let spies = spies || named(arguments, "wraps").is_some();
    let double = mock(
        ev,
        Mock {
            parent: None,
            name,
            installed_on: Some(owner),
            original: Some(original),
            spies,
        },
        site,
    );
    ev.store.mark_escaped(double);
    let options: Vec<_> = arguments
        .iter()
        .filter(|argument| argument.name.is_some())
        .copied()
        .collect();
    set_up(ev, double, &options, site);
    match replacement {
        Some(function) if function.is_closure() => stub(ev, double, Role::Runs, function),
        Some(value) => {
            ev.set_member(owner, name, value, site);
            ev.escape(value);
            return Some(if matches!(value.form, Form::Mock(_)) {
                value
            } else {
                double
            });
        }
        None => {}
    }
    ev.set_member(owner, name, double, site);
    Some(double)
}

/// The owner and the name of `"package.module.name"`.
fn patch_target<'a>(
    ev: &mut Evaluator<'a>,
    target: &'a str,
    frame: &'a Frame<'a>,
    site: Site<'a>,
) -> (V<'a>, &'a str) {
    let Some((path, name)) = target.rsplit_once('.') else {
        return (ev.external("", site), target);
    };
    let mut parts = path.split('.');
    let root = ev.import(parts.next().unwrap_or(path), frame, site);
    (
        parts.fold(root, |owner, part| ev.member(owner, part, site)),
        name,
    )
}

pub(super) fn restore<'a>(ev: &mut Evaluator<'a>, double: V<'a>) {
    if let Form::Mock(Mock {
        installed_on: Some(owner),
        name,
        ..
    }) = double.form
    {
        ev.tick += 1;
        ev.store.remove(owner.attribute(name));
    }
}

fn mock_module<'a>(
    ev: &mut Evaluator<'a>,
    specifier: &'a str,
    factory: Option<V<'a>>,
    frame: &'a Frame<'a>,
    site: Site<'a>,
) -> V<'a> {
    let path = ev.project.resolve(frame.module, specifier);
    let beside =
        path.and_then(|path| Some(path.with_file_name("__mocks__").join(path.file_name()?)));
    let module = match factory {
        Some(factory) if factory.is_closure() => {
            let actual = Argument::positional(ev.unknown(site));
            let calls = ev.trace.calls.len();
            let made = ev.enter(factory, &[actual], site);
            ev.escape(made);
            ev.trace.calls.truncate(calls);
            ev.changed(made)
        }
        // Options such as `{ spy: true }` and hand-written mocks keep real code in play.
        Some(_) => ev.unknown(site),
        None if beside.is_some_and(|file| ev.project.layout.is_file(&file)) => ev.unknown(site),
        None => {
            let original = path.map(|_| ev.unknown(site));
            let double = mock(
                ev,
                Mock {
                    parent: None,
                    name: specifier,
                    installed_on: None,
                    original,
                    spies: false,
                },
                site,
            );
            ev.escape(double);
            double
        }
    };
    ev.store.set(ev.module_key(path, specifier), module);
    ev.own(Form::Null, site)
}

pub(super) fn double_member<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    name: &'a str,
    site: Site<'a>,
) -> V<'a> {
    let Form::Mock(parent) = double.form else {
        return double;
    };
    if ev.vocabulary.role(Position::Double, name) == Some(Role::Returns) {
        return stubbed_result(ev, double, site);
    }
    let original = parent
        .original
        .filter(|_| parent.spies)
        .map(|original| ev.member(original, name, site));
    let member = mock(
        ev,
        Mock {
            parent: Some(double),
            name,
            installed_on: None,
            original,
            spies: parent.spies,
        },
        site,
    );
    ev.store.set(double.attribute(name), member);
    member
}

fn stubbed_result<'a>(ev: &mut Evaluator<'a>, double: V<'a>, site: Site<'a>) -> V<'a> {
    let stubbed = ev.store.get(double.attribute(RETURNS));
    stubbed
        .map(|value| ev.current(value))
        .unwrap_or_else(|| double_member(ev, double, RETURNS, site))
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
    let first = positional(arguments)
        .next()
        .unwrap_or_else(|| ev.own(Form::Null, site));
    match word.role {
        Role::Returns | Role::Raises | Role::Runs => stub(ev, double, word.role, first),
        Role::Expect => {
            return Some(ev.member(double, name.strip_prefix(word.alias.as_deref()?)?, site));
        }
        Role::Restore => restore(ev, double),
        Role::Inert => check_inert(ev, site),
        Role::ReceiverCheck => {
            let operands = [double].into_iter().chain(positional(arguments)).collect();
            assert_word(ev, word, false, operands, arguments, site);
        }
        _ => {}
    }
    Some(double)
}

pub(super) fn stub<'a>(ev: &mut Evaluator<'a>, double: V<'a>, role: Role, value: V<'a>) {
    ev.tick += 1;
    let is_error = |value: V<'a>| {
        matches!(value.form, Form::Variant(Relation::Err, _))
            || matches!(
                value.form,
                Form::Call { .. } | Form::Class { .. } | Form::External(_) | Form::Instance(_)
            ) && (role == Role::Runs || value.name().is_some_and(naming::is_error))
    };
    let fails = role == Role::Raises
        || !value.is_closure() && value.any(&mut |part| is_error(part)) && role == Role::Runs
        || matches!(value.form, Form::Variant(Relation::Err, _));
    ev.trace.arranged_failure |= fails;
    if value.is_closure() || ev.is_exposed(double) && !ev.trace.calls.is_empty() {
        ev.escape(value);
    }
    let key = |name| double.attribute(name);
    [RETURNS, RUNS, RAISES]
        .into_iter()
        .for_each(|name| ev.store.remove(key(name)));
    let (name, value) = match role {
        Role::Runs if value.is_closure() => (RUNS, value),
        _ if fails => (RAISES, value),
        Role::Runs => (RETURNS, ev.item_of(value, value.site)),
        _ => (RETURNS, value),
    };
    ev.store.set(key(name), value);
}

pub(super) fn call_double<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    mock: &'a Mock<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    ev.tick += 1;
    if ev.phase == Phase::Body && !ev.control.in_callback() {
        ev.trace.called_doubles.push(double);
    }
    if ev.semantics.has_class_scope {
        super::interactions::notice_call(ev, double, site);
    }
    let stubbed = |name| ev.store.get(double.attribute(name));
    let value = match (
        stubbed(RUNS),
        stubbed(RAISES),
        stubbed(RETURNS),
        mock.original,
    ) {
        (Some(function), ..) => ev.call(function, arguments, site),
        (_, Some(error), ..) => {
            ev.control.failed_itself = true;
            if error.is_own() {
                error
            } else {
                ev.own(Form::Null, site)
            }
        }
        (_, _, None, Some(original)) if mock.spies => {
            return ev.call(original, arguments, site);
        }
        _ => stubbed_result(ev, double, site),
    };
    match value.form {
        Form::Mock(_) => value,
        _ => ev.make(
            Form::Stubbed {
                value,
                mock: double,
            },
            if ev.is_own_now(value) {
                Origin::Own
            } else {
                Origin::Project
            },
            site,
        ),
    }
}
