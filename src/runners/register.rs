//! Tests that are declared by calls. The top level of the file is evaluated as loading it would.
//!
//! ```text
//! describe("till", () => {               `open_suite` enters the function at once
//!   beforeEach(open);                    kept with the suite
//!   it.each(rows)("adds", () => ..);     `modifier` and `declare` build a `Declarer`; `add_test` keeps
//! });                                    the function, for `run` to enter later
//! ```

use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::collections::BTreeMap;

use super::collect::{Definition, Test};
use super::opt_outs::{self, SKIPPED};
use super::rows::table_rows;
use super::subtests::run_subtest;
use crate::base::limits;
use crate::base::source::Span;
use crate::eval::value::{Argument, Declarer, Form, Frame, Site, V, positional};
use crate::eval::{Evaluator, Phase, fold};
use crate::lang::OptOut;
use crate::lang::ir::{BindMode, Expr, Kind};
use crate::lang::vocabulary::{
    ChangeRole, DoubleRole, LibraryRole, Position, Relation, Role, RunnerRole,
};

#[derive(Default)]
pub(super) struct Registry<'a> {
    /// The first is the file itself.
    pub suites: Vec<Suite<'a>>,
    open_suite: usize,
    tests: Vec<Test<'a>>,
    by_span: FxHashMap<Span, usize>,
    /// By their places in `tests`, those under a focus, each with the call that sets it.
    focused: BTreeMap<usize, Span>,
}

/// What a declaration says of whether its tests run.
#[derive(Clone, Default)]
struct Switches {
    opt_out: Option<OptOut>,
    focus: Option<Span>,
}

#[derive(Default)]
pub(super) struct Suite<'a> {
    pub parent: Option<usize>,
    title: Option<String>,
    switches: Switches,
    /// The calls that were open when it began.
    stack_depth: usize,
    /// It has no body, and lasts until the next one begins.
    is_flat: bool,
    pub hooks: Vec<(Role, V<'a>)>,
}

/// One call that declared a test.
#[derive(Clone)]
pub struct Registered<'a> {
    pub function: V<'a>,
    /// What follows the function, as an AVA macro takes it.
    pub extra: Vec<V<'a>>,
    pub table: Option<V<'a>>,
    pub fixtures: Option<V<'a>>,
    pub suite: usize,
    /// The set-up and teardown of the suites around it, outermost first.
    pub hooks: Vec<(Role, V<'a>)>,
    /// The hooks that the runner's setup files give every test.
    pub shared_hooks: Vec<(Role, V<'a>)>,
    /// The name of what the function is given first, if that is not the usual context.
    pub context: Option<&'a str>,
}

impl<'a> Registry<'a> {
    /// The suite whose body is running.
    fn enclosing(&self) -> usize {
        let open = self.suites.get(self.open_suite).filter(|it| it.is_flat);
        open.and_then(|it| it.parent).unwrap_or(self.open_suite)
    }

    /// A suite and those around it, innermost first.
    pub fn outwards(&self, suite: usize) -> impl Iterator<Item = &Suite<'a>> {
        std::iter::successors(self.suites.get(suite), |inner| {
            self.suites.get(inner.parent?)
        })
    }
}

pub(super) fn collect_registered<'a>(
    ev: &mut Evaluator<'a>,
    registry: &RefCell<Registry<'a>>,
    frame: &'a Frame<'a>,
) -> Vec<Test<'a>> {
    registry.borrow_mut().suites.push(Suite::default());
    let setup_files = (ev.language).setup_files(&ev.project.layout, &ev.file.source.path);
    for path in setup_files
        .iter()
        .filter(|it| **it != frame.module.source.path)
    {
        if let Some(setup) = ev.frame_at(path) {
            load(ev, setup);
        }
    }
    let shared_hooks = std::mem::take(&mut registry.borrow_mut().suites[0].hooks);
    load(ev, frame);
    for bind in frame.module.root.binds().filter(|bind| bind.test_only) {
        if let Some(Kind::Namespace(tests)) = bind.value.as_ref().map(|it| &it.kind) {
            let inner = ev.inner_frame(tests, frame);
            load(ev, inner);
        }
    }
    let mut registry = registry.borrow_mut();
    let mut tests = std::mem::take(&mut registry.tests);
    if let Some(&focus) = registry.focused.values().next() {
        let opt_out = opt_outs::out_of_focus(ev).at(focus);
        for (place, test) in tests.iter_mut().enumerate() {
            let left_out = (!registry.focused.contains_key(&place)).then(|| opt_out.clone());
            test.opt_out = OptOut::strongest([test.opt_out.take(), left_out]);
        }
    }
    for definition in tests.iter_mut().flat_map(|test| &mut test.definitions) {
        if let Definition::Registered(test) = definition {
            let suites = registry.outwards(test.suite);
            test.hooks
                .extend(suites.flat_map(|it| it.hooks.iter().rev()));
            test.hooks.reverse();
            test.shared_hooks.clone_from(&shared_hooks);
        }
    }
    tests
}

/// Runs the statements of a file or module as loading it does.
fn load<'a>(ev: &mut Evaluator<'a>, frame: &'a Frame<'a>) {
    // Runners move module mocks above the imports.
    let mocks_module = |statement: &&Expr| match &statement.kind {
        Kind::Discard(call) if let Kind::Call(call) = &call.kind => {
            let name = frame.module.callee_spelling(call.callee.span);
            ev.vocabulary.role(Position::Function, name) == DoubleRole::ModuleMock
        }
        _ => false,
    };
    let statements = frame.namespace.iter().flat_map(|it| &it.statements);
    let (mut mocks, rest): (Vec<_>, Vec<_>) = statements.partition(mocks_module);
    // The test of a module that a setup file mocks must have undone that, even if no `vi.unmock` is seen.
    mocks.retain(|_| std::ptr::eq(frame.module, ev.file));
    for statement in mocks.into_iter().chain(rest) {
        ev.budget.steps = 0;
        ev.control.flow = crate::eval::Flow::Next;
        // A definition waits until it is used, but `const suite = describe(..)` may declare tests.
        match &statement.kind {
            Kind::Bind(bind) if bind.mode != BindMode::Assign => {
                if let (Kind::Name(name), Some(value)) = (&bind.target.kind, &bind.value)
                    && matches!(value.kind, Kind::Call(_) | Kind::Await(_))
                {
                    ev.lookup(name, frame, frame.site(statement.span));
                }
            }
            Kind::Class(_) => {}
            _ => {
                ev.eval(statement, frame);
            }
        }
    }
}

pub(super) fn modifier<'a>(
    ev: &mut Evaluator<'a>,
    declarer: &'a Declarer<'a>,
    name: &'a str,
    site: Site<'a>,
) -> V<'a> {
    use RunnerRole::*;
    let word = ev.vocabulary.word(Position::Modifier, name);
    let next = match word.map(|word| word.role) {
        Some(Role::Runner(Skip)) => Declarer {
            skipped: true,
            ..*declarer
        },
        Some(Role::Library(LibraryRole::Transparent)) => *declarer,
        // uvu's `test.before.each`
        Some(Role::Runner(Table)) if matches!(declarer.role, Role::Runner(Setup | Teardown)) => {
            *declarer
        }
        Some(role @ Role::Runner(Test | Suite | Setup | Teardown)) => {
            Declarer { role, ..*declarer }
        }
        Some(Role::Alias) => return ev.external(name, site),
        role => Declarer {
            pending: Some((
                role.unwrap_or(Role::Library(LibraryRole::Inert)),
                word.is_some_and(|it| it.negated),
            )),
            ..*declarer
        },
    };
    ev.own(Form::Declarer(ev.keep(next)), site)
}

pub(super) fn declare<'a>(
    ev: &mut Evaluator<'a>,
    registry: &RefCell<Registry<'a>>,
    declarer: &'a Declarer<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    use RunnerRole::*;
    let values: Vec<_> = positional(arguments).collect();
    let first = values.first().copied();
    let ready = Declarer {
        pending: None,
        ..*declarer
    };
    let negated = declarer.pending.is_some_and(|(_, negated)| negated);
    let with = |modifier: Role, operand: Option<V<'a>>| match modifier {
        Role::Runner(Table) => Declarer {
            table: operand,
            ..ready
        },
        _ => Declarer {
            skipped: ready.skipped || operand.and_then(fold::truth) == Some(!negated),
            condition: operand.map(|it| (it, !negated)),
            ..ready
        },
    };
    let next = match declarer.pending.map(|(role, _)| role) {
        // QUnit's `test.each(title, table, function)`
        Some(role @ (Role::Runner(Table) | Role::Change(ChangeRole::SkipIf)))
            if let [title, operand, function] = values[..]
                && function.is_closure() =>
        {
            let declarer = ev.keep(with(role, Some(operand)));
            register(ev, registry, declarer, &[title, function], site);
            return ev.null(site);
        }
        Some(role @ (Role::Runner(Table) | Role::Change(ChangeRole::SkipIf))) => with(role, first),
        Some(Role::Runner(Generated)) => Declarer {
            table: Some(ev.own(Form::Pattern(Relation::Other, false), site)),
            ..ready
        },
        // `test.extend({ till: .. })`
        Some(Role::Runner(Extend)) => {
            let entries =
                [declarer.fixtures, first].map(|it| it.map_or(&[][..], |it| it.entries()));
            let fixtures = Some(ev.record(None, &entries.concat(), site));
            Declarer { fixtures, ..ready }
        }
        Some(Role::Library(LibraryRole::Invoke)) => {
            return function_among(&values)
                .map_or(ev.unknown(site), |(_, step)| ev.call(step, &[], site));
        }
        Some(Role::Runner(Fixture)) => {
            return function_among(&values).map_or(ev.unknown(site), |(_, function)| function);
        }
        Some(_) => {
            values.iter().for_each(|value| ev.escape(value));
            return ev.unknown(site);
        }
        None => {
            register(ev, registry, declarer, &values, site);
            return ev.null(site);
        }
    };
    ev.own(Form::Declarer(ev.keep(next)), site)
}

fn register<'a>(
    ev: &mut Evaluator<'a>,
    registry: &RefCell<Registry<'a>>,
    declarer: &'a Declarer<'a>,
    values: &[V<'a>],
    site: Site<'a>,
) {
    use RunnerRole::*;
    let function = function_among(values).or_else(|| {
        // A function that could not be resolved still makes a test.
        let may_be = |it: V| !it.is_scalar() && !matches!(it.form, Form::Record { .. });
        let mut later = values.iter().copied().enumerate().skip(1);
        later.rfind(|it| may_be(it.1))
    });
    let title = values
        .first()
        .map(|first| first.entry("name").unwrap_or(first));
    let options = values.iter().flat_map(|options| {
        let keys = ["skip", "todo", "ignore", "fails", "expectFailure"];
        keys.into_iter().filter_map(|key| options.entry(key))
    });
    let skipped = declarer.skipped
        || options.clone().any(|it| fold::truth(it) == Some(true))
        || (values.iter()).any(|value| ev.external_role(value) == Skip);
    let mut conditions = options.map(|it| (it, true)).chain(declarer.condition);
    let is_here = std::ptr::eq(site.module, ev.file);
    let switches = Switches {
        opt_out: (skipped.then(|| OptOut::certain(SKIPPED)))
            .or_else(|| conditions.find_map(|(it, on)| opt_outs::of_condition(ev, it, on))),
        focus: (is_here && !skipped && opt_outs::is_focused(ev, site, values)).then_some(site.span),
    };
    let rows = trailing_rows(values);
    let table = (declarer.table).or_else(|| (!rows.is_empty()).then(|| ev.list(&rows, site)));
    match (declarer.role, function) {
        (Role::Runner(Setup | Teardown), Some((_, hook))) if ev.phase == Phase::Collecting => {
            let open = registry.borrow().open_suite;
            registry.borrow_mut().suites[open]
                .hooks
                .push((declarer.role, hook));
        }
        (Role::Runner(Setup | Teardown), Some((_, hook))) => ev.leftovers.finalisers.push(hook),
        (Role::Runner(Suite), Some((_, body))) if ev.phase == Phase::Collecting => {
            let declarer = Declarer { table, ..*declarer };
            open_suite(ev, registry, title, &declarer, switches, body, site)
        }
        (Role::Runner(Suite), None)
            if ev.phase == Phase::Collecting && declarer.context.is_some() =>
        {
            open_flat_suite(ev, &mut registry.borrow_mut(), values, switches)
        }
        (Role::Runner(Test | Suite), None)
            if ev.phase != Phase::Collecting || title.is_none_or(|title| !title.is_title()) =>
        {
            // `test.skip()` with no title skips whatever is around it.
            let condition = values.first().filter(|it| fold::truth(it) != Some(true));
            if skipped {
                skip_surroundings(ev, registry, condition.copied());
            }
        }
        (Role::Runner(Test | Suite), Some((_, body))) if ev.phase != Phase::Collecting => {
            run_subtest(ev, title, skipped, body, declarer.context, site)
        }
        (Role::Runner(Test), _) => {
            let registered = function.map(|(place, function)| Registered {
                function,
                extra: values[place + 1..].to_vec(),
                table,
                fixtures: declarer.fixtures,
                suite: registry.borrow().open_suite,
                hooks: Vec::new(),
                shared_hooks: Vec::new(),
                context: declarer.context,
            });
            add_test(ev, registry, title, switches, registered, site);
        }
        _ => {}
    }
}

/// The rows that follow a test's function, one by one or in a list.
fn trailing_rows<'a>(values: &[V<'a>]) -> Vec<V<'a>> {
    let rows = |value: &V<'a>| match value.form {
        Form::Variant(Relation::Other, row) => vec![row],
        Form::List(items) => trailing_rows(items),
        _ => Vec::new(),
    };
    values.iter().flat_map(rows).collect()
}

fn skip_surroundings<'a>(
    ev: &mut Evaluator<'a>,
    registry: &RefCell<Registry<'a>>,
    condition: Option<V<'a>>,
) {
    let opt_out = match condition {
        _ if ev.phase != Phase::Collecting => return opt_outs::skip_if(ev, condition, true),
        Some(condition) => opt_outs::of_condition(ev, condition, true),
        None => (ev.control.guards.is_empty()).then(|| OptOut::certain(SKIPPED)),
    };
    let registry = &mut *registry.borrow_mut();
    let open = &mut registry.suites[registry.open_suite].switches;
    open.opt_out = OptOut::strongest([open.opt_out.take(), opt_out]);
}

fn open_suite<'a>(
    ev: &mut Evaluator<'a>,
    registry: &RefCell<Registry<'a>>,
    title: Option<V<'a>>,
    declarer: &Declarer<'a>,
    switches: Switches,
    body: V<'a>,
    site: Site<'a>,
) {
    let outer = registry.borrow().enclosing();
    for mut row in table_rows(ev, declarer.table) {
        row.extend((declarer.context).map(|name| Argument::positional(ev.external(name, site))));
        let title = title.filter(|title| !title.is_closure()).map(title_text);
        let suite = Suite {
            parent: Some(outer),
            title,
            switches: switches.clone(),
            stack_depth: ev.control.stack.len() + 1,
            ..Suite::default()
        };
        let opened = registry.borrow().suites.len();
        registry.borrow_mut().open_suite = opened;
        registry.borrow_mut().suites.push(suite);
        // A suite is no helper, so its depth is not held against the tests in it.
        let guards = std::mem::take(&mut ev.control.guards);
        ev.enter(body, &row, site);
        ev.control.guards = guards;
    }
    registry.borrow_mut().open_suite = outer;
}

/// `QUnit.module(title, hooks)` groups the tests that follow it.
fn open_flat_suite<'a>(
    ev: &Evaluator<'a>,
    registry: &mut Registry<'a>,
    values: &[V<'a>],
    switches: Switches,
) {
    let entries = values.iter().flat_map(|options| options.entries());
    let hooks = entries.filter_map(|&(key, hook)| {
        let role = ev.vocabulary.role(Position::Modifier, key?.text()?)?;
        hook.is_closure().then_some((role, hook))
    });
    let suite = Suite {
        parent: Some(registry.enclosing()),
        title: values.first().copied().map(title_text),
        switches,
        stack_depth: ev.control.stack.len(),
        is_flat: true,
        hooks: hooks.collect(),
    };
    registry.open_suite = registry.suites.len();
    registry.suites.push(suite);
}

fn add_test<'a>(
    ev: &mut Evaluator<'a>,
    registry: &RefCell<Registry<'a>>,
    mut title: Option<V<'a>>,
    own: Switches,
    registered: Option<Registered<'a>>,
    call: Site<'a>,
) {
    let mut registry = registry.borrow_mut();
    let open = registry.open_suite;
    // In `itWithTill("adds", () => ..)`, the test is where its title and function are written.
    let depth = registry.suites[open].stack_depth;
    let inside_suite = ev.control.stack.iter().skip(depth);
    let wrapper = inside_suite
        .rev()
        .find(|outer| outer.title.is_some() && !outer.site.contains(call));
    let is_written_here = title.is_some_and(|title| call.contains(title.site))
        && registered
            .as_ref()
            .is_none_or(|each| call.contains(each.function.site));
    let wrapper = wrapper.filter(|_| !is_written_here);
    title = wrapper.and_then(|wrapper| wrapper.title).or(title);
    let callers = ev.control.stack.iter().rev().map(|outer| outer.site);
    let mut candidates = wrapper
        .iter()
        .map(|it| it.site)
        .chain([call])
        .chain(callers);
    let Some(site) = candidates.find(|each| std::ptr::eq(each.module, ev.file)) else {
        return;
    };

    let switches = || {
        [&own]
            .into_iter()
            .chain(registry.outwards(open).map(|it| &it.switches))
    };
    let is_todo = registered.is_none().then(|| OptOut::certain(SKIPPED));
    let opt_out = OptOut::strongest(switches().map(|it| it.opt_out.clone()).chain([is_todo]));
    let skipped = opt_out.as_ref().is_some_and(|it| it.is_certain);
    let focus = switches().find_map(|it| it.focus).filter(|_| !skipped);
    let count = registry.tests.len();
    let index = *registry.by_span.entry(site.span).or_insert(count);
    if index == count {
        // The steps of collecting are counted from one test to the next.
        ev.budget.steps = 0;
        let suites = registry.outwards(open);
        let mut names: Vec<_> = suites.filter_map(|it| it.title.clone()).collect();
        names.reverse();
        let written = title.filter(|title| site.contains(title.site) && !title.is_closure());
        names.push(written.map_or_else(
            || site.module.first_argument(site.span).to_owned(),
            title_text,
        ));
        let body = Span {
            start: written.map_or(site.span.start, |title| title.site.span.end),
            end: site.span.end,
        };
        registry.tests.push(Test {
            names,
            site,
            start: site.span.start,
            body,
            opt_out: opt_out.clone(),
            definitions: Vec::new(),
        });
    }
    registry.focused.extend(focus.map(|focus| (index, focus)));
    let test = &mut registry.tests[index];
    // A declaration in a loop runs if it does in any round.
    if test.never_runs() && !skipped || opt_out.is_none() {
        test.opt_out = opt_out;
    }
    if test.definitions.len() < limits::TABLE_ROWS && !skipped {
        test.definitions
            .extend(registered.map(Definition::Registered));
    }
}

/// The function of a declaration, with its place among the arguments.
fn function_among<'a>(values: &[V<'a>]) -> Option<(usize, V<'a>)> {
    values.iter().enumerate().find_map(|(place, value)| {
        // `Deno.test({ fn })` and AVA's `test.macro({ exec })`
        let function = value.entry("fn").or(value.entry("exec")).unwrap_or(value);
        // In `describe(Parser, ...)` the first is a title.
        let is_title =
            place == 0 && values.get(1).is_some_and(|next| next.is_closure()) && !function.is_own();
        (function.is_closure() && !is_title).then_some((place, function))
    })
}

pub(super) fn title_text(title: V) -> String {
    let written = || title.site.text().trim_matches('`');
    title.text().unwrap_or_else(written).to_owned()
}
