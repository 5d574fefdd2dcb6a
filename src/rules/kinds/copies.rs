//! Tests of a function that their own file defines.

use std::cmp::Reverse;

use super::Mirror;
use crate::base::naming;
use crate::eval::value::{Form, V, address};
use crate::eval::{Check, Trace};
use crate::lang::ir::{Function, Kind, Module, results};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, Relation, RunnerRole};

/// What an author puts before a name to tell the copy from the original.
const PREFIXES: [&str; 7] = [
    "test",
    "mock",
    "fake",
    "local",
    "inline",
    "simulated",
    "simulate",
];

/// Every function that a file binds to a name, at any depth. `for_tests` includes test-only code.
pub(super) fn functions(module: &Module, for_tests: bool) -> Vec<(&str, &Function)> {
    let mut found = Vec::new();
    for statement in &module.root.statements {
        statement.walk(&mut |part| match &part.kind {
            Kind::Namespace(inner) => for_tests || !inner.test_only,
            Kind::Bind(bind) if for_tests || !bind.test_only => {
                found.extend(bind.target.last_name().zip(bind.function()));
                true
            }
            Kind::Bind(_) => false,
            _ => true,
        });
    }
    found
}

impl<'a> Mirror<'_, 'a> {
    /// The function of the test's file that stands where the code under test should.
    pub(super) fn copy(&self) -> Option<(&'a str, &'a Function)> {
        let entered = &self.test.traces().next()?.entered;
        let own = self.test.function.map(std::ptr::from_ref);
        let in_body = entered
            .iter()
            .skip_while(|it| Some(std::ptr::from_ref(**it)) != own);
        let names = self.review.function_names.get_or_init(|| {
            let defined = functions(self.reader.file, true).into_iter();
            defined.map(|(name, it)| (address(it), name)).collect()
        });
        let titles = squashed(&self.test.test.names.concat());
        let candidates = in_body.skip(1).filter_map(|&function| {
            let name = *names.get(&address(function))?;
            let mut checks = self.judged.checks.iter();
            let is_helper = checks.any(|(check, _)| function.span.contains(check.site.span))
                || self.reader.vocabulary.role(Position::Definition, name) == RunnerRole::Teardown;
            let is_in_title = name.len() > 3 && titles.contains(&squashed(stem(name)));
            (!is_helper && (is_in_title || has_logic(function))).then_some((
                is_in_title,
                name,
                function,
            ))
        });
        let (_, name, function) = candidates.min_by_key(|it| Reverse(it.0))?;
        Some((name, function))
    }

    /// Whether it tests the suite's own tools on purpose: a helper that real tests apply to the
    /// project, or a helper or table that another test file keeps.
    pub(super) fn checks_test_support(&mut self, helper: Option<&'a Function>) -> bool {
        let is_applied = |helper: &Function| {
            // `TestAckRanges` is about the `ackRanges` that builds the input of other tests.
            let title = self
                .test
                .test
                .names
                .last()
                .map_or(String::new(), |it| squashed(it));
            let is_named = title.trim_start_matches("test") == squashed(&helper.name);
            let uses_it = |trace: &Trace<'a>| {
                let judges = |claim: V<'a>| {
                    claim.any(&mut |it| it.is_foreign())
                        && claim.any(&mut |it| helper.span.contains(it.site.span))
                };
                (trace.calls.iter()).any(|it| !it.in_setup && it.call.is_shipped_file())
                    || trace.checks.iter().any(|it| judges(it.claim))
                    || is_named && trace.calls.iter().any(|it| judges(it.call))
            };
            let traces = self.review.checks.iter().flat_map(|it| it.traces());
            let mut users =
                traces.filter(|it| it.entered.iter().any(|it| std::ptr::eq(*it, helper)));
            users.any(uses_it)
        };
        if helper.is_some_and(is_applied) || self.checks_what_real_tests_use() {
            return true;
        }
        let Some((function, frame)) = self.test.runner else {
            return false;
        };
        function.body.any(|part| {
            let name = match &part.kind {
                Kind::Loop(repeat) => repeat.over.root_name(),
                Kind::Call(call) => call
                    .callee
                    .root_name()
                    .filter(|it| self.intent.mentions(it) > 0),
                _ => None,
            };
            let home = name.and_then(|it| self.reader.definition_of(it, frame));
            home.is_some_and(|(_, it)| {
                it.side == Side::Test && !std::ptr::eq(it.module, frame.module)
            })
        })
    }

    /// Whether every check stands in one helper, or is about one table, with which other tests
    /// of the file check the project: an allow-list is sorted, an assertion helper can fail.
    fn checks_what_real_tests_use(&mut self) -> bool {
        let Some((function, frame)) = self.test.runner else {
            return false;
        };
        let module = frame.module;
        module.identifiers(function.body.span).any(|name| {
            let Some((bind, _)) = self.reader.definition_of(name, frame) else {
                return false;
            };
            let Some(site) = bind.value.as_ref().map(|it| frame.site(it.span)) else {
                return false;
            };
            let is_about_it = |check: &Check<'a>| match bind.function() {
                Some(helper) => {
                    let asserts = self
                        .test
                        .traces()
                        .flat_map(|it| &it.checks)
                        .any(|it| helper.span.contains(it.site.span));
                    site.contains(check.site)
                        || (asserts || naming::is_assertion(name))
                            && matches!(check.claim.form, Form::Claim(Relation::Fails, _))
                }
                None => {
                    let mut values = check
                        .guards
                        .iter()
                        .map(|it| it.condition)
                        .chain([check.claim]);
                    naming::is_constant(name)
                        && values
                            .any(|it| it.any(&mut |it| site.contains(it.site) && !it.is_scalar()))
                }
            };
            let uses_it = |trace: &Trace<'a>| {
                let names_it =
                    |it: &&Function| module.identifiers(it.body.span).any(|it| it == name);
                trace.reach.in_body && trace.entered.iter().any(names_it)
            };
            self.judged.checks.iter().all(|it| is_about_it(it.0))
                && (self.review.checks.iter().flat_map(|it| it.traces())).any(uses_it)
        })
    }
}

/// Whether it does more than build the test's data.
fn has_logic(function: &Function) -> bool {
    let decides = |kind: &Kind| matches!(kind, Kind::Branch(_) | Kind::Loop(_) | Kind::Try(_));
    let results = results(function);
    let builds = (results.iter()).all(|it| matches!(it.kind, Kind::Record(_) | Kind::List(_)));
    function.body.any(|part| decides(&part.kind)) || !function.parameters.is_empty() && !builds
}

pub(super) fn stem(name: &str) -> &str {
    let name = name.trim_start_matches('_');
    let first = naming::words(name).next().unwrap_or_default();
    let rest = name
        .get(first.len()..)
        .filter(|_| PREFIXES.contains(&first.as_str()));
    rest.map(|rest| rest.trim_start_matches('_'))
        .filter(|rest| naming::words(rest).count() > 1)
        .unwrap_or(name)
}

pub(super) fn squashed(name: &str) -> String {
    name.replace(['_', ' '], "").to_lowercase()
}
