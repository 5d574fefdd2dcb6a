//! Mocks, stubs, spies and patches.

use std::path::Path;

use super::assertions::{assert_word, check_inert};
use super::undoing;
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
        Role::Patcher => {
            let is_kept = ev.phase == Phase::Body && ev.control.statement != site.span;
            let double = patch(ev, false, arguments, frame, site)?;
            undoing::bypass(ev, double, is_kept);
            Some(double)
        }
        Role::Unmock => {
            let (path, specifier) = module_named(ev, first, frame)?;
            ev.store.remove(ev.module_key(path, specifier));
            Some(ev.own(Form::Null, site))
        }
        Role::Actual => Some(ev.import_actual(first.text()?, frame, site)),
        Role::ModuleMock => Some(mock_module(
            ev,
            module_named(ev, first, frame)?,
            positional(arguments).nth(1),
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
    let standing = replacement.filter(|it| matches!(it.form, Form::Mock(_)));
    undoing::note_installed(ev, double, standing.unwrap_or(double));
    let uses = rest.next().and_then(|options| limited_uses(ev, options));
    match replacement {
        Some(function) if let Some(uses) = uses => {
            (0..uses).for_each(|_| undoing::stub_once(ev, double, Role::Runs, function))
        }
        Some(function) if function.is_closure() => stub(ev, double, Role::Runs, function),
        Some(value) => {
            ev.set_member(owner, name, value, site);
            ev.escape(value);
            return Some(standing.unwrap_or(double));
        }
        None => {}
    }
    ev.set_member(owner, name, double, site);
    Some(double)
}

/// The 2 of `{ times: 2 }`.
fn limited_uses(ev: &Evaluator, options: V) -> Option<u8> {
    let Form::Record { entries, .. } = options.form else {
        return None;
    };
    entries.iter().find_map(|(key, count)| {
        let word = ev.vocabulary.word(Position::Double, (*key)?.text()?)?;
        Some(count.number().filter(|_| word.once)? as u8)
    })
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

/// The file and the specifier of a module that is given as text, or as an import of it.
fn module_named<'a>(
    ev: &Evaluator<'a>,
    given: V<'a>,
    frame: &'a Frame<'a>,
) -> Option<(Option<&'a Path>, &'a str)> {
    match given.peeled().form {
        Form::Namespace(scope) => Some((Some(&scope.module.source.path), "")),
        Form::External(specifier) => Some((None, specifier)),
        Form::Text(specifier) => Some((ev.project.resolve(frame.module, specifier), specifier)),
        _ => None,
    }
}

fn mock_module<'a>(
    ev: &mut Evaluator<'a>,
    (path, specifier): (Option<&'a Path>, &'a str),
    factory: Option<V<'a>>,
    site: Site<'a>,
) -> V<'a> {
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
    match ev.vocabulary.role(Position::Double, name) {
        Some(Role::Returns) => return stubbed_result(ev, double, site),
        Some(Role::Inert) => return misspelt_check(ev, site),
        _ => {}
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

/// A double takes any name, and what it gives for one is true.
fn misspelt_check<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) -> V<'a> {
    check_inert(ev, site);
    ev.own(Form::Bool(true), site)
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
    let is_handle = |name| ev.vocabulary.role(Position::Double, name) == Some(Role::Handle);
    let double = match double.form {
        Form::Mock(&Mock {
            parent: Some(parent),
            name,
            ..
        }) if is_handle(name) => parent,
        _ => double,
    };
    match word.role {
        Role::Handle | Role::Fail => return None,
        Role::Runs if matches!(first.form, Form::Null) && !arguments.is_empty() => {
            undoing::reset(ev, double)
        }
        Role::Returns | Role::Raises | Role::Runs if word.once => {
            undoing::stub_once(ev, double, word.role, first)
        }
        Role::Returns | Role::Raises | Role::Runs => stub(ev, double, word.role, first),
        Role::Reset => undoing::reset(ev, double),
        Role::Spy | Role::Setup => undoing::bypass(ev, double, word.role == Role::Spy),
        Role::Expect => {
            return Some(ev.member(double, name.strip_prefix(word.alias.as_deref()?)?, site));
        }
        Role::Restore => undoing::restore(ev, double),
        Role::Inert => return Some(misspelt_check(ev, site)),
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
    if value.is_closure() {
        let was_arranged = ev.trace.arranged_failure;
        ev.escape(value);
        // Throwing in place of ending the process is how that call behaves, and no failure.
        if matches!(double.form, Form::Mock(mock) if ev.vocabulary.role(Position::Double, mock.name) == Some(Role::Fail))
        {
            ev.trace.arranged_failure = was_arranged;
        }
    } else if ev.is_exposed(double) {
        ev.leftovers.answers.push(value);
    }
    clear_stubs(ev, double);
    let (name, value) = match role {
        Role::Runs if value.is_closure() => (RUNS, value),
        _ if fails => (RAISES, value),
        Role::Runs => (RETURNS, ev.item_of(value, value.site)),
        _ => (RETURNS, value),
    };
    ev.store.set(double.attribute(name), value);
}

pub(super) fn clear_stubs<'a>(ev: &mut Evaluator<'a>, double: V<'a>) {
    for name in [RETURNS, RUNS, RAISES] {
        ev.store.remove(double.attribute(name));
    }
}

pub(super) fn call_double<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    mock: &'a Mock<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    ev.tick += 1;
    // A check of a double that was taken from it first, and is called later.
    if let Some(parent) = mock.parent
        && ev.vocabulary.role(Position::Double, mock.name) == Some(Role::ReceiverCheck)
        && let Some(result) = configure(ev, parent, mock.name, arguments, site)
    {
        return result;
    }
    if let Some(original) = mock.original.filter(|_| undoing::is_bypassed(ev, double)) {
        return ev.call(original, arguments, site);
    }
    if ev.phase == Phase::Body && !ev.control.in_callback() {
        ev.trace.called_doubles.push(double);
    }
    if ev.semantics.has_class_scope {
        super::interactions::notice_call(ev, double, site);
    }
    let answering = undoing::answering(ev, double, mock.spies);
    let stubbed = |name| ev.store.get(answering.attribute(name));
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
        _ => stubbed_result(ev, answering, site),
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
