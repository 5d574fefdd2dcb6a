//! Traces one test as its runner would run it: set-up, fixtures, each row, and teardown.

use super::collect::{Definition, Test};
use super::machine::{Machine, Phase};
use super::register::Registered;
use super::store::Key;
use super::value::{Argument, Form, Frame, Site, V, address, named, positional};
use super::{Check, GuardKind, Trace};
use crate::ir::{Expr, Function, Gathers, Kind, Parameter, Receiver, Space};
use crate::limits;
use crate::project::Side;
use crate::vocabulary::{Position, Relation, Role};

/// What a table gives to one run: values by parameter name, or in order.
type Row<'a> = Vec<Argument<'a>>;

/// Where fixtures are looked for, nearest first.
struct Fixtures<'a> {
    object: Option<V<'a>>,
    frames: Vec<&'a Frame<'a>>,
    /// Those being evaluated, which a fixture of the same name further out overrides.
    open: Vec<usize>,
}

impl<'a> Machine<'a> {
    /// One trace for each row of the test. Afterwards the implementation can be read.
    pub fn run(&mut self, test: &Test<'a>) -> Vec<Trace<'a>> {
        self.test = test.site;
        let mut traces = Vec::new();
        for definition in &test.definitions {
            self.start(Phase::Setup);
            let rows = match definition {
                Definition::Function {
                    function,
                    frame,
                    class,
                } => self.decorator_rows(function, frame, *class),
                Definition::Registered(registered) => self.table_rows(registered.table),
            };
            let incomplete =
                self.trace.incomplete || traces.len() + rows.len() > limits::TABLE_ROWS + 1;
            for place in 0..rows
                .len()
                .min((limits::TABLE_ROWS + 1).saturating_sub(traces.len()))
            {
                // The first run keeps what building the table did, such as calling the project.
                let calls = if place == 0 {
                    None
                } else {
                    traces
                        .last()
                        .map(|last: &Trace| last.calls.first().copied())
                };
                if let Some(call) = calls {
                    self.start(Phase::Setup);
                    self.trace.calls.extend(call.filter(|call| {
                        call.in_setup && rows[place].iter().any(|cell| !cell.value.is_own())
                    }));
                }
                match definition {
                    Definition::Function {
                        function,
                        frame,
                        class,
                    } => self.run_function(function, frame, *class, &rows[place]),
                    Definition::Registered(registered) => {
                        self.run_registered(registered, &rows[place])
                    }
                }
                self.finish();
                self.trace.incomplete |= incomplete;
                traces.push(std::mem::take(&mut self.trace));
            }
        }
        self.start(Phase::Reading);
        traces
    }

    fn begin_body(&mut self) {
        self.phase = Phase::Body;
        // Set-up waits for servers and pages, which says nothing of what the test is about.
        let waits = |check: &Check| {
            matches!(check.claim.form, Form::Claim(Relation::Other, _))
                && !check.unfollowed
                && !check.deferred
                && check
                    .guards
                    .iter()
                    .all(|guard| guard.kind != GuardKind::Callback)
        };
        self.trace.checks.retain(|check| !waits(check));
    }

    fn finish(&mut self) {
        let site = self.test;
        self.phase = Phase::Setup;
        // Such a function is there for the type checker, or is called in a way that was not seen.
        let calls = self.trace.calls.len();
        std::mem::take(&mut self.written)
            .into_iter()
            .for_each(|function| self.escape(function));
        self.trace.calls.truncate(calls);
        let mut seen = Vec::new();
        for object in std::mem::take(&mut self.finalisers) {
            match object.form {
                Form::Closure { .. } => {
                    let context = Argument::positional(self.outside("t", site));
                    self.enter(object, &[context], site);
                }
                Form::Instance(class)
                | Form::Record {
                    class: Some(class), ..
                } if !seen.contains(&class.identity()) => {
                    seen.push(class.identity());
                    self.run_method(self.changed(object), Role::Finaliser, site);
                }
                _ => {}
            }
        }
        if self.is_exhausted() {
            self.trace.incomplete = true;
            self.check_unfollowed(site);
        }
    }

    fn run_registered(&mut self, registered: &Registered<'a>, row: &Row<'a>) {
        let site = self.test;
        let context = self.outside("t", site);
        let mut hooks: Vec<_> = self
            .registry
            .outwards(registered.suite)
            .flat_map(|suite| suite.hooks.iter().rev().copied())
            .collect();
        hooks.reverse();
        let run_hooks = |machine: &mut Self, wanted| {
            for (_, hook) in hooks.iter().filter(|(role, _)| *role == wanted) {
                machine.call(hook, &[Argument::positional(context)], site);
            }
        };
        run_hooks(self, Role::Setup);
        if let (Some(fixtures), Form::Closure { function, .. }) =
            (registered.fixtures, registered.function.form)
        {
            self.provide_fixtures(fixtures, function, context, 0);
        }
        self.trace.generated |= registered
            .table
            .is_some_and(|table| matches!(table.form, Form::Pattern(..)));
        let mut arguments = row.clone();
        arguments.extend(
            [context]
                .iter()
                .chain(&registered.extra)
                .copied()
                .map(Argument::positional),
        );
        self.begin_body();
        match self.side_of(registered.function) {
            Side::Implementation => self.check_unfollowed(site),
            _ => {
                let answer = self.enter(registered.function, &arguments, site);
                if self.trace.generated && registered.table.is_some() {
                    self.check_answer(answer, site);
                }
            }
        }
        self.phase = Phase::Setup;
        run_hooks(self, Role::Teardown);
    }

    /// Sets on the context each fixture that a function takes out of it.
    fn provide_fixtures(
        &mut self,
        fixtures: V<'a>,
        function: &'a Function,
        context: V<'a>,
        depth: usize,
    ) {
        let Some(Kind::Record(pattern)) = function
            .parameters
            .first()
            .map(|first| &first.pattern.kind)
            .filter(|_| depth < 8)
        else {
            return;
        };
        for key in pattern.entries.iter().filter_map(|(key, _)| key.as_ref()) {
            let Kind::Text(name) = &key.kind else {
                continue;
            };
            let key = Key::Attribute(context.identity(), name);
            let Some(mut value) = fixtures.entry(name).filter(|_| !self.store.is_fresh(key)) else {
                continue;
            };
            if let Form::List([first, _]) = value.form {
                value = first;
            }
            if let Form::Closure { function, .. } = value.form {
                self.provide_fixtures(fixtures, function, context, depth + 1);
                let provide = self.outside("t.use", self.test);
                value = self.enter(
                    value,
                    &[context, provide].map(Argument::positional),
                    self.test,
                );
                if let Form::Op(_, [provided]) = value.form {
                    value = provided;
                }
            }
            self.store.set(key, value);
        }
    }

    /// The decorators of a test, and then those of its class.
    fn decorators(&self, function: &'a Function, class: Option<V<'a>>) -> Vec<&'a Expr> {
        let of_class = match class.map(|class| class.form) {
            Some(Form::Class { class, .. }) => &class.decorators[..],
            _ => &[],
        };
        function
            .decorators
            .iter()
            .rev()
            .chain(of_class.iter().rev())
            .collect()
    }

    fn decorator_rows(
        &mut self,
        function: &'a Function,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
    ) -> Vec<Row<'a>> {
        let scope = class.map_or(frame, |class| self.class_scope(class, frame));
        let (mut listed, mut tables) = (Vec::new(), Vec::new());
        for decorator in self.decorators(function, class) {
            match self.decorator_role(decorator) {
                Some(Role::Row) => {
                    listed.insert(0, self.eval_arguments(decorator.as_decorator().1, scope))
                }
                Some(Role::Table) => {
                    let arguments = self.eval_arguments(decorator.as_decorator().1, scope);
                    tables.push(self.named_rows(&arguments));
                }
                _ => {}
            }
        }
        for parameter in &function.parameters {
            for decorator in parameter
                .decorators
                .iter()
                .filter(|each| self.decorator_role(each) == Some(Role::Table))
                .collect::<Vec<_>>()
            {
                let values = self.eval_arguments(decorator.as_decorator().1, scope);
                tables.push(
                    values
                        .into_iter()
                        .map(|value| {
                            vec![Argument {
                                name: parameter.name(),
                                ..value
                            }]
                        })
                        .collect(),
                );
            }
        }
        tables.push(listed);
        tables.into_iter().filter(|table| !table.is_empty()).fold(
            vec![Vec::new()],
            |rows, table: Vec<Row>| {
                self.trace.incomplete |= rows.len() * table.len() > limits::TABLE_ROWS + 1;
                match rows.len() * table.len() > limits::TABLE_ROWS + 1 {
                    // Side by side, every row of each table is still read once.
                    true => (0..rows.len().max(table.len()))
                        .map(|at| [&rows[at % rows.len()][..], &table[at % table.len()]].concat())
                        .collect(),
                    false => rows
                        .iter()
                        .flat_map(|row| table.iter().map(move |more| [&row[..], more].concat()))
                        .collect(),
                }
            },
        )
    }

    /// The rows of `parametrize("a, b", [...])`, or of a table without names.
    fn named_rows(&mut self, arguments: &[Argument<'a>]) -> Vec<Row<'a>> {
        let mut values = positional(arguments);
        let Some(first) = values.next().or(named(arguments, "argnames")) else {
            return Vec::new();
        };
        let Some(table) = values.next().or(named(arguments, "argvalues")) else {
            return self.table_rows(Some(first));
        };
        let names: Vec<&str> = match first.form {
            Form::List(names) => names.iter().filter_map(|name| name.text()).collect(),
            _ => first
                .text()
                .unwrap_or_default()
                .split(',')
                .map(str::trim)
                .filter(|name| !name.is_empty())
                .collect(),
        };
        let site = table.site;
        let is_indirect = named(arguments, "indirect").is_some();
        let rows = self
            .rows_of(table)
            .filter(|rows| !rows.is_empty())
            .unwrap_or_else(|| vec![self.item_of(self.changed(table), site)]);
        let is_bare = names.len() == 1 && first.text().is_some();
        let mut cell = |row: V<'a>, place: usize| match row.form {
            Form::List([only]) if is_bare && row.site.text().contains("param(") => *only,
            _ if is_bare => row,
            _ => self.index(row, self.own(Form::Number(place as f64), site), site),
        };
        let to_row = |row| {
            names
                .iter()
                .enumerate()
                .map(|(place, name)| Argument {
                    name: Some(name),
                    value: cell(row, place),
                    spread: false,
                })
                .collect()
        };
        rows.into_iter()
            .filter(|_| !is_indirect)
            .map(to_row)
            .collect()
    }

    fn run_function(
        &mut self,
        function: &'a Function,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
        row: &Row<'a>,
    ) {
        let site = self.test;
        let object = class.map(|class| self.own(Form::Instance(class), site));
        self.registry.test_case = object;
        let mut fixtures = Fixtures {
            object,
            frames: frame.chain().collect(),
            open: Vec::new(),
        };
        for path in self
            .language
            .fixture_files(&self.project.layout, &self.file.source.path)
        {
            fixtures.frames.extend(self.frame_at(&path));
        }
        self.run_hooks(Role::Setup, &mut fixtures);

        let mut arguments: Row = row
            .iter()
            .filter(|cell| cell.name != Some("expected") || has_parameter(function, "expected"))
            .copied()
            .collect();
        let mut expected_failure = None;
        for decorator in self.decorators(function, class) {
            let (callee, given) = decorator.as_decorator();
            match self.decorator_role(decorator) {
                Some(Role::Generated) => self.trace.generated = true,
                Some(Role::Check) => expected_failure = Some(self.eval_arguments(given, frame)),
                Some(Role::Provide) => {
                    for name in self
                        .eval_arguments(given, frame)
                        .iter()
                        .filter_map(|name| name.value.text())
                    {
                        self.fixture(name, &mut fixtures, site);
                    }
                }
                Some(Role::Patch) | None if !self.language.is_statically_typed() => {
                    let made = self.eval(decorator, frame);
                    let takes_double =
                        matches!(made.form, Form::Mock(_)) && self.is_injected(callee, given);
                    arguments.extend(takes_double.then_some(Argument::positional(made)));
                    // A decorator of the tests' own may check what the test does.
                    if made.is_closure() && self.side_of(made) != Side::Implementation {
                        let stand_in = Argument::positional(self.outside("print", site));
                        let wrapper = self.enter(made, &[stand_in], site);
                        self.escape(wrapper);
                    }
                }
                _ => {}
            }
        }
        let takes_object =
            usize::from(object.is_some() && function.receiver == Receiver::FirstParameter);
        self.fill_parameters(
            &function.parameters[takes_object.min(function.parameters.len())..],
            &mut arguments,
            &mut fixtures,
            site,
        );

        let form = Form::Closure {
            function,
            frame: self.keep(Frame {
                side: Side::Test,
                ..*self.frame(frame)
            }),
            receiver: object,
            class,
        };
        let test = self.own(form, site);
        self.begin_body();
        if let Some(expected) = expected_failure {
            let subject = self.attempt(site, |machine| machine.enter(test, &arguments, site));
            let operands: Vec<_> = [subject]
                .into_iter()
                .chain(expected.iter().map(|each| each.value))
                .collect();
            self.check(self.claim(Relation::Fails, &operands, false, site), site);
        } else {
            let answer = self.enter(test, &arguments, site);
            match named(row, "expected").filter(|_| !has_parameter(function, "expected")) {
                Some(expected) => self.check(
                    self.claim(Relation::Equal, &[answer, expected], false, site),
                    site,
                ),
                None if self.trace.generated && function.annotation.is_some() => {
                    self.check_answer(answer, site)
                }
                None => {}
            }
        }
        self.phase = Phase::Setup;
        self.run_hooks(Role::Teardown, &mut fixtures);
    }

    /// `patch(target)` passes its double to the test; `patch(target, new)` does not.
    fn is_injected(&self, callee: &Expr, given: &[crate::ir::Argument]) -> bool {
        let target_length = if callee.last_name() == Some("object") {
            2
        } else {
            1
        };
        given
            .iter()
            .filter(|each| each.name.is_none() || each.name.as_deref() == Some("new"))
            .count()
            <= target_length
    }

    fn fill_parameters(
        &mut self,
        parameters: &'a [Parameter],
        arguments: &mut Row<'a>,
        fixtures: &mut Fixtures<'a>,
        site: Site<'a>,
    ) {
        let mut in_order: Vec<_> = arguments
            .extract_if(.., |argument| argument.name.is_none())
            .collect();
        let is_marked = |parameter: &Parameter| {
            parameter
                .decorators
                .iter()
                .any(|each| self.decorator_role(each) == Some(Role::Row))
        };
        let only_marked = parameters.iter().any(is_marked);
        let takers: Vec<_> = parameters
            .iter()
            .map(|parameter| !only_marked || is_marked(parameter))
            .collect();
        for (parameter, takes_row) in parameters
            .iter()
            .zip(takers)
            .filter(|(parameter, _)| parameter.gathers == Gathers::One)
        {
            let name = parameter.name();
            if name.is_some_and(|name| named(arguments, name).is_some()) {
                continue;
            }
            let value = match (in_order.first(), name) {
                (Some(cell), _) if cell.spread => cell.value,
                (Some(_), _) if takes_row => in_order.remove(0).value,
                _ if parameter.default.is_some() => continue,
                (_, Some(name)) => self.fixture(name, fixtures, site),
                _ => self.unknown(site),
            };
            arguments.push(Argument {
                name,
                value,
                spread: false,
            });
        }
    }

    /// Runs the set-up or teardown functions and methods and, with the set-up, automatic fixtures.
    fn run_hooks(&mut self, role: Role, fixtures: &mut Fixtures<'a>) {
        let site = self.test;
        for frame in fixtures.frames.clone().into_iter().rev() {
            for function in self.hooks_of(frame.namespace) {
                if role == Role::Setup && self.is_automatic(function) {
                    self.fixture(&function.name, fixtures, site);
                } else if std::ptr::eq(frame.module, self.file)
                    && self.vocabulary.role(Position::Definition, &function.name) == Some(role)
                {
                    self.call_back(self.closure(function, frame));
                }
            }
        }
        let Some(object) = fixtures.object else {
            return;
        };
        let Form::Instance(class) = object.form else {
            return;
        };
        let mut hooks = Vec::new();
        for ancestor in self.ancestors(class) {
            if let Form::Class { class, .. } = ancestor.form {
                hooks.extend(self.hooks_of(Some(&class.body)));
            }
        }
        // What runs once for the class comes before what runs for each test.
        hooks.sort_by_key(|function| function.decorators.is_empty());
        let mut done = Vec::new();
        for function in hooks {
            let name = function.name.as_str();
            if role == Role::Setup && self.is_automatic(function) {
                self.fixture(name, fixtures, site);
            } else if self.vocabulary.role(Position::Definition, name) == Some(role)
                && !done.contains(&name)
            {
                done.push(name);
                let anything = Argument {
                    name: None,
                    value: self.unknown(site),
                    spread: true,
                };
                let method = self.member(object, name, site);
                self.call(method, &[anything], site);
            }
        }
    }

    /// The functions of a namespace that a runner may call unasked.
    fn hooks_of(&mut self, namespace: Option<&'a crate::ir::Namespace>) -> Vec<&'a Function> {
        let Some(namespace) = namespace else {
            return Vec::new();
        };
        if let Some(known) = self.registry.hooks.get(&address(namespace)) {
            return known.clone();
        }
        let is_hook = |function: &&Function| {
            !self.language.is_statically_typed()
                && (self.is_automatic(function)
                    || matches!(
                        self.vocabulary.role(Position::Definition, &function.name),
                        Some(Role::Setup | Role::Teardown)
                    ))
        };
        let hooks: Vec<_> = namespace
            .binds()
            .filter_map(|bind| bind.function())
            .filter(is_hook)
            .collect();
        self.registry
            .hooks
            .insert(address(namespace), hooks.clone());
        hooks
    }

    fn is_automatic(&self, function: &Function) -> bool {
        self.fixture_option(function, "autouse")
            .is_some_and(|value| matches!(value.kind, Kind::Bool(true)))
    }

    fn fixture_option(&self, function: &'a Function, option: &str) -> Option<&'a Expr> {
        let decorator = function
            .decorators
            .iter()
            .find(|each| self.decorator_role(each) == Some(Role::Fixture))?;
        decorator
            .as_decorator()
            .1
            .iter()
            .find(|argument| argument.name.as_deref() == Some(option))
            .map(|argument| &argument.value)
    }

    fn fixture(&mut self, name: &'a str, fixtures: &mut Fixtures<'a>, site: Site<'a>) -> V<'a> {
        let Some((closure, function)) = self
            .find_fixture(name, fixtures)
            .filter(|_| fixtures.open.len() < limits::HELPER_DEPTH)
        else {
            if self.trace.generated || self.language.is_statically_typed() {
                return self.unknown(site);
            }
            let unknown = self.outside(&format!("fixture.{name}"), site);
            self.trace.skipped |= matches!(unknown.form, Form::Outside(path) if self.vocabulary.role(Position::Function, path) == Some(Role::Benchmark));
            return unknown;
        };
        let key = Key::Attribute(address(function), "<fixture>");
        if let Some(known) = self.store.get(key) {
            return self.current(known);
        }
        fixtures.open.push(address(function));
        let takes_object = usize::from(matches!(
            closure.form,
            Form::Closure {
                receiver: Some(_),
                ..
            }
        ));
        let mut arguments = Vec::new();
        self.fill_parameters(
            function.parameters.get(takes_object..).unwrap_or_default(),
            &mut arguments,
            fixtures,
            site,
        );
        fixtures.open.pop();
        let value = self.enter(closure, &arguments, site);
        self.store.set(key, value);
        value
    }

    fn find_fixture(
        &mut self,
        name: &'a str,
        fixtures: &Fixtures<'a>,
    ) -> Option<(V<'a>, &'a Function)> {
        let method = fixtures.object.and_then(|object| match object.form {
            Form::Instance(class) => self
                .class_member(class, name, 0)
                .map(|method| self.bound_to(method, object)),
            _ => None,
        });
        let mut candidates = Vec::from_iter(method);
        for &frame in &fixtures.frames {
            if self.definition(frame, name, Space::Values).is_some() {
                candidates.extend(self.global(frame, name, Space::Values));
            }
        }
        candidates
            .into_iter()
            .find_map(|candidate| match candidate.form {
                Form::Closure { function, .. }
                    if self.has_decorator(function, Role::Fixture)
                        && !fixtures.open.contains(&address(function)) =>
                {
                    Some((candidate, function))
                }
                _ => None,
            })
    }
}

fn has_parameter(function: &Function, name: &str) -> bool {
    function
        .parameters
        .iter()
        .any(|parameter| parameter.name() == Some(name))
}
