//! Mocks, stubs, spies and patches.

use super::machine::{Machine, Phase};
use super::store::Key;
use super::value::{Argument, Form, Frame, Mock, Origin, Site, V, named, positional};
use crate::base::naming;
use crate::lang::vocabulary::{Position, Relation, Role};

/// Attributes of a double that no source can spell.
const RETURNS: &str = "<returns>";
const RUNS: &str = "<runs>";
const RAISES: &str = "<raises>";

impl<'a> Machine<'a> {
    /// Applies a word that needs to know the file in which it is called.
    pub(super) fn make_double(
        &mut self,
        role: Role,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let first = positional(arguments).next()?;
        match role {
            Role::Patch | Role::Spy => self.patch(role == Role::Spy, arguments, frame, site),
            Role::Actual => Some(self.import_actual(first.text()?, frame, site)),
            Role::ModuleMock => {
                Some(self.mock_module(first.text()?, positional(arguments).nth(1), frame, site))
            }
            _ => None,
        }
    }

    fn mock(&self, mock: Mock<'a>, site: Site<'a>) -> V<'a> {
        self.own(Form::Mock(self.keep(mock)), site)
    }

    pub(super) fn new_mock(&mut self, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        let original = named(arguments, "wraps");
        let double = self.mock(
            Mock {
                parent: None,
                name: "",
                installed_on: None,
                original,
                spies: original.is_some(),
            },
            site,
        );
        self.set_up(double, arguments, site);
        double
    }

    fn set_up(&mut self, double: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) {
        for argument in arguments {
            match argument.name {
                Some(name) => self.set_member(double, name, argument.value, site),
                None if argument.value.is_closure() => {
                    self.stub(double, Role::Runs, argument.value)
                }
                None => {}
            }
        }
    }

    fn patch(
        &mut self,
        spies: bool,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let mut rest = positional(arguments);
        let first = rest.next()?;
        let (owner, name) = match first.text() {
            Some(target) => self.patch_target(target, frame, site),
            None => (first, rest.next()?.text()?),
        };
        let replacement = rest
            .next()
            .or(named(arguments, "new"))
            .filter(|value| !(spies && value.text().is_some()));
        let original = self.member(owner, name, site);
        let spies = spies || named(arguments, "wraps").is_some();
        let double = self.mock(
            Mock {
                parent: None,
                name,
                installed_on: Some(owner),
                original: Some(original),
                spies,
            },
            site,
        );
        self.store.set(Key::Escaped(double.identity()), double);
        let options: Vec<_> = arguments
            .iter()
            .filter(|argument| argument.name.is_some())
            .copied()
            .collect();
        self.set_up(double, &options, site);
        match replacement {
            Some(function) if function.is_closure() => self.stub(double, Role::Runs, function),
            Some(value) => {
                self.set_member(owner, name, value, site);
                self.escape(value);
                return Some(if matches!(value.form, Form::Mock(_)) {
                    value
                } else {
                    double
                });
            }
            None => {}
        }
        self.set_member(owner, name, double, site);
        Some(double)
    }

    /// The owner and the name of `"package.module.name"`.
    fn patch_target(
        &mut self,
        target: &'a str,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> (V<'a>, &'a str) {
        let Some((path, name)) = target.rsplit_once('.') else {
            return (self.outside("", site), target);
        };
        let mut parts = path.split('.');
        let root = self.import(parts.next().unwrap_or(path), frame, site);
        (
            parts.fold(root, |owner, part| self.member(owner, part, site)),
            name,
        )
    }

    pub(super) fn restore(&mut self, double: V<'a>) {
        if let Form::Mock(Mock {
            installed_on: Some(owner),
            name,
            ..
        }) = double.form
        {
            self.tick += 1;
            self.store.remove(Key::Attribute(owner.identity(), name));
        }
    }

    fn mock_module(
        &mut self,
        specifier: &'a str,
        factory: Option<V<'a>>,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let path = self.project.resolve(frame.module, specifier);
        let beside =
            path.and_then(|path| Some(path.with_file_name("__mocks__").join(path.file_name()?)));
        let module = match factory {
            Some(factory) if factory.is_closure() => {
                let actual = Argument::positional(self.unknown(site));
                let calls = self.trace.calls.len();
                let made = self.enter(factory, &[actual], site);
                self.escape(made);
                self.trace.calls.truncate(calls);
                self.changed(made)
            }
            // Options such as `{ spy: true }` and hand-written mocks keep real code in play.
            Some(_) => self.unknown(site),
            None if beside.is_some_and(|file| self.project.layout.is_file(&file)) => {
                self.unknown(site)
            }
            None => {
                let original = path.map(|_| self.unknown(site));
                let double = self.mock(
                    Mock {
                        parent: None,
                        name: specifier,
                        installed_on: None,
                        original,
                        spies: false,
                    },
                    site,
                );
                self.escape(double);
                double
            }
        };
        self.store.set(self.module_key(path, specifier), module);
        self.own(Form::Null, site)
    }

    pub(super) fn double_member(&mut self, double: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        let Form::Mock(parent) = double.form else {
            return double;
        };
        if self.vocabulary.role(Position::Double, name) == Some(Role::Returns) {
            return self.stubbed_result(double, site);
        }
        let original = parent
            .original
            .filter(|_| parent.spies)
            .map(|original| self.member(original, name, site));
        let member = self.mock(
            Mock {
                parent: Some(double),
                name,
                installed_on: None,
                original,
                spies: parent.spies,
            },
            site,
        );
        self.store
            .set(Key::Attribute(double.identity(), name), member);
        member
    }

    fn stubbed_result(&mut self, double: V<'a>, site: Site<'a>) -> V<'a> {
        let stubbed = self.store.get(Key::Attribute(double.identity(), RETURNS));
        stubbed
            .map(|value| self.current(value))
            .unwrap_or_else(|| self.double_member(double, RETURNS, site))
    }

    /// Whether project code can reach a double.
    pub(super) fn is_exposed(&self, double: V<'a>) -> bool {
        double
            .with_parents()
            .any(|each| self.store.has(Key::Escaped(each.identity())))
    }

    /// Applies a member of the mocking framework itself; none for a member of the mocked thing.
    pub(super) fn configure(
        &mut self,
        double: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let word = self.vocabulary.word(Position::Double, name)?;
        let first = positional(arguments)
            .next()
            .unwrap_or_else(|| self.own(Form::Null, site));
        match word.role {
            Role::Returns | Role::Raises | Role::Runs => self.stub(double, word.role, first),
            Role::Expect => {
                return Some(self.member(double, name.strip_prefix(word.alias.as_deref()?)?, site));
            }
            Role::Restore => self.restore(double),
            Role::Inert => self.check_inert(site),
            Role::ReceiverCheck => {
                let operands = [double].into_iter().chain(positional(arguments)).collect();
                self.assert_word(word, false, operands, arguments, site);
            }
            _ => {}
        }
        Some(double)
    }

    fn stub(&mut self, double: V<'a>, role: Role, value: V<'a>) {
        self.tick += 1;
        let is_error = |value: V<'a>| {
            matches!(value.form, Form::Variant(Relation::Err, _))
                || matches!(
                    value.form,
                    Form::Call { .. } | Form::Class { .. } | Form::Outside(_) | Form::Instance(_)
                ) && (role == Role::Runs || value.name().is_some_and(naming::is_error))
        };
        let fails = role == Role::Raises
            || !value.is_closure() && value.any(&mut |part| is_error(part)) && role == Role::Runs
            || matches!(value.form, Form::Variant(Relation::Err, _));
        self.trace.arranged_failure |= fails;
        if value.is_closure() || self.is_exposed(double) && !self.trace.calls.is_empty() {
            self.escape(value);
        }
        let key = |name| Key::Attribute(double.identity(), name);
        [RETURNS, RUNS, RAISES]
            .into_iter()
            .for_each(|name| self.store.remove(key(name)));
        let (name, value) = match role {
            Role::Runs if value.is_closure() => (RUNS, value),
            _ if fails => (RAISES, value),
            Role::Runs => (RETURNS, self.item_of(value, value.site)),
            _ => (RETURNS, value),
        };
        self.store.set(key(name), value);
    }

    pub(super) fn call_double(
        &mut self,
        double: V<'a>,
        mock: &'a Mock<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        self.tick += 1;
        if self.phase == Phase::Body && !self.in_callback() {
            self.trace.called_doubles.push(double);
        }
        let stubbed = |name| self.store.get(Key::Attribute(double.identity(), name));
        let value = match (
            stubbed(RUNS),
            stubbed(RAISES),
            stubbed(RETURNS),
            mock.original,
        ) {
            (Some(function), ..) => self.call(function, arguments, site),
            (_, Some(error), ..) => {
                self.failed_itself = true;
                if error.is_own() {
                    error
                } else {
                    self.own(Form::Null, site)
                }
            }
            (_, _, None, Some(original)) if mock.spies => {
                return self.call(original, arguments, site);
            }
            _ => self.stubbed_result(double, site),
        };
        match value.form {
            Form::Mock(_) => value,
            _ => self.make(
                Form::Stubbed {
                    value,
                    mock: double,
                },
                if self.is_own_now(value) {
                    Origin::Own
                } else {
                    Origin::Project
                },
                site,
            ),
        }
    }
}
