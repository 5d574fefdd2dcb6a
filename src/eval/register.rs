//! Tests that are declared by calls, as `describe` and `it` do.

use rustc_hash::FxHashMap;

use super::collect::{Definition, Test};
use super::machine::{Machine, Phase};
use super::value::{Argument, Declarer, Form, Frame, Site, V, positional};
use super::{Subtest, Trace, fold};
use crate::base::limits;
use crate::base::source::Span;
use crate::lang::ir::{Expr, Kind};
use crate::lang::vocabulary::{Position, Role};

#[derive(Default)]
pub(super) struct Registry<'a> {
    /// The first is the file itself.
    pub suites: Vec<Suite<'a>>,
    open_suite: usize,
    tests: Vec<Test<'a>>,
    by_span: FxHashMap<Span, usize>,

    /// By namespace, the functions that a runner may call unasked.
    pub hooks: FxHashMap<usize, Vec<&'a crate::lang::ir::Function>>,
    /// The object on which the running test is a method.
    pub test_case: Option<V<'a>>,
}

#[derive(Default)]
pub(super) struct Suite<'a> {
    pub parent: Option<usize>,
    title: Option<String>,
    skipped: bool,
    /// The calls that were open when it began.
    stack_depth: usize,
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
}

impl<'a> Registry<'a> {
    /// A suite and those around it, innermost first.
    pub fn outwards(&self, suite: usize) -> impl Iterator<Item = &Suite<'a>> {
        std::iter::successors(self.suites.get(suite), |inner| {
            self.suites.get(inner.parent?)
        })
    }
}

impl<'a> Machine<'a> {
    pub(super) fn collect_registered(&mut self, frame: &'a Frame<'a>) -> Vec<Test<'a>> {
        self.registry.suites.push(Suite::default());
        // Runners move module mocks above the imports.
        let mocks_module = |statement: &&Expr| match &statement.kind {
            Kind::Discard(call) if let Kind::Call(call) = &call.kind => {
                self.vocabulary
                    .role(Position::Function, frame.site(call.callee.span).text())
                    == Some(Role::ModuleMock)
            }
            _ => false,
        };
        let (mocks, rest): (Vec<_>, Vec<_>) =
            self.file.root.statements.iter().partition(mocks_module);
        for statement in mocks.into_iter().chain(rest) {
            self.steps = 0;
            self.flow = super::machine::Flow::Next;
            // Definitions are evaluated when they are used, unless they hand a function to other code.
            match &statement.kind {
                Kind::Bind(bind)
                    if let Kind::Name(name) = &bind.target.kind
                        && bind.mode != crate::lang::ir::BindMode::Assign =>
                {
                    if bind
                        .value
                        .as_ref()
                        .is_some_and(|value| matches!(value.kind, Kind::Call(_) | Kind::Await(_)))
                    {
                        self.lookup(name, frame, frame.site(statement.span));
                    }
                }
                Kind::Bind(bind) if bind.mode != crate::lang::ir::BindMode::Assign => {}
                _ => {
                    self.eval(statement, frame);
                }
            }
        }
        std::mem::take(&mut self.registry.tests)
    }

    pub(super) fn declarer(&self, role: Role, skipped: bool, site: Site<'a>) -> V<'a> {
        self.own(
            Form::Declarer(self.keep(Declarer {
                role,
                skipped,
                pending: None,
                table: None,
                fixtures: None,
            })),
            site,
        )
    }

    pub(super) fn modifier(
        &mut self,
        declarer: &'a Declarer<'a>,
        name: &'a str,
        site: Site<'a>,
    ) -> V<'a> {
        let next = match self.vocabulary.role(Position::Modifier, name) {
            Some(Role::Skip) => Declarer {
                skipped: true,
                ..*declarer
            },
            Some(Role::Transparent) => *declarer,
            Some(role @ (Role::Test | Role::Suite | Role::Setup | Role::Teardown)) => {
                Declarer { role, ..*declarer }
            }
            Some(Role::Alias) => return self.outside(name, site),
            role => Declarer {
                pending: Some(role.unwrap_or(Role::Inert)),
                ..*declarer
            },
        };
        self.own(Form::Declarer(self.keep(next)), site)
    }

    pub(super) fn declare(
        &mut self,
        declarer: &'a Declarer<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let values: Vec<_> = positional(arguments).collect();
        let first = values.first().copied();
        let ready = Declarer {
            pending: None,
            ..*declarer
        };
        let next = match declarer.pending {
            Some(Role::Table) => Declarer {
                table: first,
                ..ready
            },
            Some(Role::Generated) => Declarer {
                table: Some(self.make_generated(site)),
                ..ready
            },
            Some(Role::Extend) => Declarer {
                fixtures: self.with_fixtures(declarer.fixtures, first, site),
                ..ready
            },
            Some(Role::Invoke) => {
                return function_among(&values)
                    .map_or(self.unknown(site), |(_, step)| self.call(step, &[], site));
            }
            Some(Role::Fixture) => {
                return function_among(&values)
                    .map_or(self.unknown(site), |(_, function)| function);
            }
            Some(_) => {
                values.iter().for_each(|value| self.escape(value));
                return self.unknown(site);
            }
            None => {
                self.register(declarer, &values, site);
                return self.own(Form::Null, site);
            }
        };
        self.own(Form::Declarer(self.keep(next)), site)
    }

    fn make_generated(&self, site: Site<'a>) -> V<'a> {
        self.own(
            Form::Pattern(crate::lang::vocabulary::Relation::Other, false),
            site,
        )
    }

    fn with_fixtures(
        &mut self,
        earlier: Option<V<'a>>,
        added: Option<V<'a>>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let entries = [earlier, added]
            .into_iter()
            .flatten()
            .flat_map(|record| match record.form {
                Form::Record { entries, .. } => entries,
                _ => &[],
            });
        Some(self.record(None, &entries.copied().collect::<Vec<_>>(), site))
    }

    fn register(&mut self, declarer: &'a Declarer<'a>, values: &[V<'a>], site: Site<'a>) {
        let function = function_among(values).or_else(|| {
            // A function that could not be resolved still makes a test.
            let last = values.iter().enumerate().skip(1).rfind(|(_, value)| {
                !value.is_scalar() && !matches!(value.form, Form::Record { .. })
            });
            last.map(|(place, value)| (place, *value))
        });
        let title = values
            .first()
            .map(|first| first.entry("name").unwrap_or(first));
        let is_off = |options: &V| {
            ["skip", "todo", "ignore"].iter().any(|key| {
                options
                    .entry(key)
                    .is_some_and(|value| fold::truth(value) == Some(true))
            })
        };
        let skipped = declarer.skipped || values.iter().any(is_off);
        match (declarer.role, function) {
            (Role::Setup | Role::Teardown, Some((_, hook))) if self.phase == Phase::Collecting => {
                let open = self.registry.open_suite;
                self.registry.suites[open].hooks.push((declarer.role, hook));
            }
            (Role::Setup | Role::Teardown, Some((_, hook))) => self.finalisers.push(hook),
            (Role::Suite, Some((_, body))) if self.phase == Phase::Collecting => {
                self.open_suite(title, skipped, declarer.table, body, site)
            }
            (Role::Test | Role::Suite, None)
                if self.phase != Phase::Collecting
                    || title.is_none_or(|title| !title.is_title()) =>
            {
                // `test.skip()` with no title skips whatever is around it.
                let is_certain = values
                    .first()
                    .is_none_or(|condition| fold::truth(condition) == Some(true));
                if skipped && is_certain {
                    self.skip_surroundings();
                }
            }
            (Role::Test | Role::Suite, Some((_, body))) if self.phase != Phase::Collecting => {
                self.run_subtest(title, skipped, body, site)
            }
            (Role::Test, _) => {
                let registered = function.map(|(place, function)| Registered {
                    function,
                    extra: values[place + 1..].to_vec(),
                    table: declarer.table,
                    fixtures: declarer.fixtures,
                    suite: self.registry.open_suite,
                });
                self.add_test(title, skipped || registered.is_none(), registered, site);
            }
            _ => {}
        }
    }

    fn skip_surroundings(&mut self) {
        let open = self.registry.open_suite;
        match self.phase {
            Phase::Collecting => self.registry.suites[open].skipped |= self.guards.is_empty(),
            _ => self.skip(),
        }
    }

    fn open_suite(
        &mut self,
        title: Option<V<'a>>,
        skipped: bool,
        table: Option<V<'a>>,
        body: V<'a>,
        site: Site<'a>,
    ) {
        let outer = self.registry.open_suite;
        for row in self.table_rows(table) {
            let title = title.filter(|title| !title.is_closure()).map(title_text);
            let suite = Suite {
                parent: Some(outer),
                title,
                skipped,
                stack_depth: self.stack.len() + 1,
                hooks: Vec::new(),
            };
            self.registry.open_suite = self.registry.suites.len();
            self.registry.suites.push(suite);
            // A suite is no helper, so its depth is not held against the tests in it.
            let guards = std::mem::take(&mut self.guards);
            self.enter(body, &row, site);
            self.guards = guards;
        }
        self.registry.open_suite = outer;
    }

    /// The arguments of each run: one run for no table, and unknown ones for a table not written out.
    pub(super) fn table_rows(&mut self, table: Option<V<'a>>) -> Vec<Vec<Argument<'a>>> {
        let Some(table) = table else {
            return vec![Vec::new()];
        };
        let anything = Argument {
            name: None,
            value: self.unknown(table.site),
            spread: true,
        };
        let rows = self.rows_of(table).filter(|rows| !rows.is_empty());
        let spread = |row: V<'a>| match row.form {
            Form::List(cells) => cells.iter().copied().map(Argument::positional).collect(),
            Form::Item(_) => vec![anything],
            _ => vec![Argument::positional(row)],
        };
        rows.map_or_else(
            || vec![vec![anything]],
            |rows| rows.into_iter().map(spread).collect(),
        )
    }

    fn add_test(
        &mut self,
        mut title: Option<V<'a>>,
        skipped: bool,
        registered: Option<Registered<'a>>,
        call: Site<'a>,
    ) {
        let open = self.registry.open_suite;
        // Behind a wrapper, the test is where its title and function are written.
        let inside_suite = self
            .stack
            .iter()
            .skip(self.registry.suites[open].stack_depth);
        let wrapper = inside_suite
            .rev()
            .find(|outer| outer.title.is_some() && !outer.site.contains(call));
        let is_written_here = title.is_some_and(|title| call.contains(title.site))
            && registered
                .as_ref()
                .is_none_or(|each| call.contains(each.function.site));
        let wrapper = wrapper.filter(|_| !is_written_here);
        title = wrapper.and_then(|wrapper| wrapper.title).or(title);
        let candidates = wrapper
            .map(|wrapper| wrapper.site)
            .into_iter()
            .chain([call]);
        let mut candidates = candidates.chain(self.stack.iter().rev().map(|outer| outer.site));
        let Some(site) = candidates.find(|each| std::ptr::eq(each.module, self.file)) else {
            return;
        };

        let skipped = skipped || self.registry.outwards(open).any(|suite| suite.skipped);
        let count = self.registry.tests.len();
        let index = *self.registry.by_span.entry(site.span).or_insert(count);
        if index == count {
            // The steps of collecting are counted from one test to the next.
            self.steps = 0;
            let mut names: Vec<_> = self
                .registry
                .outwards(open)
                .filter_map(|suite| suite.title.clone())
                .collect();
            names.reverse();
            let written = title.filter(|title| site.contains(title.site) && !title.is_closure());
            names.push(written.map_or_else(|| first_argument(site), title_text));
            let body = Span {
                start: written.map_or(site.span.start, |title| title.site.span.end),
                end: site.span.end,
            };
            self.registry.tests.push(Test {
                names,
                site,
                start: site.span.start,
                body,
                skipped,
                definitions: Vec::new(),
            });
        }
        let test = &mut self.registry.tests[index];
        test.skipped &= skipped;
        if test.definitions.len() < limits::TABLE_ROWS && !skipped {
            test.definitions
                .extend(registered.map(Definition::Registered));
        }
    }

    fn run_subtest(&mut self, title: Option<V<'a>>, skipped: bool, body: V<'a>, site: Site<'a>) {
        let context = Argument::positional(self.outside("t", site));
        if !std::ptr::eq(site.module, self.file) {
            self.enter(body, &[context], site);
            return;
        }
        let inner = Trace {
            calls: self.trace.calls.clone(),
            skipped,
            ..Trace::default()
        };
        let (outer, test) = (
            std::mem::replace(&mut self.trace, inner),
            std::mem::replace(&mut self.test, site),
        );
        let guards = std::mem::take(&mut self.guards);
        self.enter(body, &[context], site);
        (self.guards, self.test) = (guards, test);
        let trace = std::mem::replace(&mut self.trace, outer);
        self.trace.calls.clone_from(&trace.calls);
        self.trace.first_body_call = 0;
        let title = title
            .filter(|title| site.contains(title.site))
            .map_or_else(|| first_argument(site), title_text);
        self.trace.subtests.push(Subtest { title, site, trace });
    }
}

/// The function of a declaration, with its place among the arguments.
fn function_among<'a>(values: &[V<'a>]) -> Option<(usize, V<'a>)> {
    values.iter().enumerate().find_map(|(place, value)| {
        let function = ["fn", "exec"]
            .iter()
            .find_map(|key| value.entry(key))
            .unwrap_or(value);
        // In `describe(Parser, ...)` the first is a title.
        let is_title =
            place == 0 && values.get(1).is_some_and(|next| next.is_closure()) && !function.is_own();
        (function.is_closure() && !is_title).then_some((place, function))
    })
}

fn title_text(title: V) -> String {
    title
        .text()
        .unwrap_or_else(|| title.site.text().trim_matches('`'))
        .to_owned()
}

/// How the title is spelt, when it is not written out.
fn first_argument(call: Site) -> String {
    let inside = call.text().split_once('(').map_or("", |(_, inside)| inside);
    inside
        .split([',', '\n', '('])
        .map(str::trim)
        .find(|part| !part.is_empty())
        .unwrap_or("unnamed")
        .to_owned()
}
