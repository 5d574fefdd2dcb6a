//! Doubles that take the place of a member or a module, and putting the original back.

use std::path::Path;

use super::doubles::{mock, set_up};
use super::notes::{about_test, chain};
use super::stubs;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Mock, Site, V, named, positional};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::Space;
use crate::lang::vocabulary::{DoubleRole, Position};

/// The double that was installed last. Each names the `EARLIER` one.
const LATEST: Key = about_test("<installed>");
const EARLIER: &str = "<earlier>";
/// Leads from the `new` of `patch(target, new)` to the double that knows the original.
const INSTALLED_AS: &str = "<installed as>";
/// Calls reach the original, whatever is stubbed.
const BYPASSED: &str = "<bypassed>";

/// Applies a word that needs to know the file in which it is called.
pub(super) fn replace<'a>(
    ev: &mut Evaluator<'a>,
    role: DoubleRole,
    arguments: &[Argument<'a>],
    frame: &'a Frame<'a>,
    site: Site<'a>,
) -> Option<V<'a>> {
    let first = positional(arguments).next()?;
    match role {
        DoubleRole::Patch | DoubleRole::Spy => {
            patch(ev, role == DoubleRole::Spy, arguments, frame, site)
        }
        // `patcher = patch(target)` does nothing until `patcher.start()`.
        DoubleRole::Patcher => {
            let is_kept = ev.phase == Phase::Body && ev.control.statement != site.span;
            let double = patch(ev, false, arguments, frame, site)?;
            bypass(ev, double, is_kept);
            Some(double)
        }
        DoubleRole::Actual => Some(ev.import_actual(first.text()?, frame, site)),
        DoubleRole::ModuleMock | DoubleRole::Unmock => {
            let (path, specifier) = module_named(ev, first, frame)?;
            if role == DoubleRole::Unmock {
                ev.store.remove(ev.module_key(path, specifier));
            } else {
                let module = mock_module(ev, path, specifier, positional(arguments).nth(1), site);
                ev.store.set(ev.module_key(path, specifier), module);
            }
            Some(ev.null(site))
        }
        _ => None,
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
    // The third argument of `spyOn(owner, "name", "get")` replaces nothing.
    let replacement = (rest.next().or(named(arguments, "new")))
        .filter(|value| !(spies && value.text().is_some()));
    let double = Mock {
        parent: None,
        name,
        installed_on: Some(owner),
        original: Some(ev.member(owner, name, site)),
        spies: spies || named(arguments, "wraps").is_some(),
    };
    let double = mock(ev, double, site);
    ev.store.mark_escaped(double);
    let options = arguments.iter().copied().filter(|it| it.name.is_some());
    set_up(ev, double, &options.collect::<Vec<_>>(), site);
    let standing = replacement
        .filter(|it| matches!(it.form, Form::Mock(_)))
        .unwrap_or(double);
    if let Some(earlier) = ev.store.get(LATEST) {
        ev.store.set(double.attribute(EARLIER), earlier);
    }
    ev.store.set(LATEST, double);
    ev.store.set(standing.attribute(INSTALLED_AS), double);
    let uses = rest.next().and_then(|options| limited_uses(ev, options));
    match replacement {
        Some(function) if let Some(uses) = uses => {
            (0..uses).for_each(|_| stubs::stub_once(ev, double, DoubleRole::Runs, function))
        }
        Some(function) if function.is_closure() => {
            stubs::stub(ev, double, DoubleRole::Runs, function)
        }
        Some(value) => {
            ev.set_member(owner, name, value, site);
            ev.escape(value);
            return Some(standing);
        }
        None => {}
    }
    ev.set_member(owner, name, double, site);
    Some(double)
}

/// The 2 of `{ times: 2 }`.
fn limited_uses(ev: &Evaluator, options: V) -> Option<u8> {
    options.entries().iter().find_map(|(key, count)| {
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
    let owner = parts.fold(root, |owner, part| ev.member(owner, part, site));
    (owner, name)
}

/// The stub that `Till().points()` calls after `patch.object(Base, "points")` or
/// `spyOn(Base.prototype, "points")`, unless a nearer class overrides the method.
pub(super) fn patched_method<'a>(
    ev: &mut Evaluator<'a>,
    object: V<'a>,
    name: &'a str,
) -> Option<V<'a>> {
    let Form::Call { callee: class, .. } = object.peeled().form else {
        return None;
    };
    // `Till.open()` makes one too.
    let class = match class.form {
        Form::Closure {
            class: Some(owner),
            receiver,
            ..
        } if receiver.is_none_or(|it| it.is_class()) => owner,
        _ => class,
    };
    let in_force = |double: V<'a>| {
        let Form::Mock(mock) = double.form else {
            return None;
        };
        let owner = mock.installed_on.filter(|_| mock.name == name)?;
        let standing = ev.store.get(owner.attribute(name))?;
        let is_prototype = |it| ev.vocabulary.role(Position::Property, it) == DoubleRole::Stand;
        let class = owner
            .receiver()
            .filter(|_| owner.name().is_some_and(is_prototype));
        (!mock.spies || stubs::is_stubbed(ev, standing))
            .then_some((class.unwrap_or(owner), standing))
    };
    let patches: Vec<_> = chain(ev, ev.store.get(LATEST), EARLIER)
        .filter_map(in_force)
        .collect();
    if patches.is_empty() || ev.store.has(object.attribute(name)) {
        return None;
    }
    for ancestor in ev.ancestors(class) {
        let patch = patches
            .iter()
            .find(|it| it.0.identity() == ancestor.identity());
        let defines_it = matches!(ancestor.form, Form::Class { class, .. } if class.body.definition(Space::Values, name).is_some());
        if patch.is_some() || defines_it {
            return patch
                .map(|it| it.1)
                .filter(|it| matches!(it.form, Form::Mock(_)));
        }
    }
    None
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

/// What an import gives after `vi.mock(specifier, factory)`.
fn mock_module<'a>(
    ev: &mut Evaluator<'a>,
    path: Option<&'a Path>,
    specifier: &'a str,
    factory: Option<V<'a>>,
    site: Site<'a>,
) -> V<'a> {
    let beside =
        path.and_then(|path| Some(path.with_file_name("__mocks__").join(path.file_name()?)));
    match factory {
        Some(factory) if factory.is_closure() => {
            let calls = ev.trace.calls.len();
            let made = ev.enter(factory, &[Argument::positional(ev.unknown(site))], site);
            ev.escape(made);
            ev.trace.calls.truncate(calls);
            ev.changed(made)
        }
        None if !beside.is_some_and(|file| ev.project.layout.is_file(&file)) => {
            let (name, original) = (specifier, path.map(|_| ev.unknown(site)));
            let double = Mock {
                name,
                original,
                ..Mock::default()
            };
            let double = mock(ev, double, site);
            ev.escape(double);
            double
        }
        // Options such as `{ spy: true }` and hand-written mocks keep real code in play.
        _ => ev.unknown(site),
    }
}

/// A `patcher.stop()` after a fixture's `yield` is traced before the test, but runs after it.
pub(super) fn restore<'a>(ev: &mut Evaluator<'a>, standing: V<'a>) {
    let double = ev.store.get(standing.attribute(INSTALLED_AS));
    if let Form::Mock(mock) = double.unwrap_or(standing).form
        && let Some(owner) = mock.installed_on
        && !ev.control.is_deferred()
    {
        ev.tick += 1;
        stubs::reset(ev, standing);
        match (ev.current(owner), mock.original) {
            (record, Some(original)) if matches!(record.peeled().form, Form::Record { .. }) => {
                ev.set_member(record, mock.name, original, standing.site)
            }
            _ => ev.store.remove(owner.attribute(mock.name)),
        }
    }
}

/// Restores or resets these doubles; with none, all that are installed, the latest first.
pub(super) fn undo<'a>(ev: &mut Evaluator<'a>, role: DoubleRole, doubles: &[V<'a>]) {
    let doubles = match doubles {
        [] => chain(ev, ev.store.get(LATEST), EARLIER).collect(),
        _ => doubles.to_vec(),
    };
    for double in doubles {
        match role {
            DoubleRole::Restore => restore(ev, double),
            _ => stubs::reset(ev, double),
        }
    }
}

pub(super) fn bypass<'a>(ev: &mut Evaluator<'a>, double: V<'a>, is_bypassed: bool) {
    match is_bypassed {
        true => ev.store.set(double.attribute(BYPASSED), double),
        false => ev.store.remove(double.attribute(BYPASSED)),
    }
}

pub(super) fn is_bypassed<'a>(ev: &Evaluator<'a>, double: V<'a>) -> bool {
    ev.store.has(double.attribute(BYPASSED))
}
