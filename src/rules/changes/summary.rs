//! What one test checks, as plain data that outlives its trace.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::claims::{Claims, Context, Wordings, parts_of};
use super::disabled::{Disabled, Switches};
use super::statement::{Demand, Lines, Slack, Statement, Worth};
use super::term::{Head, Making, Term, digest};
use super::terms::Terms;
use crate::base::ids::Reason;
use crate::base::naming;
use crate::base::place::Place;
use crate::eval::Guard;
use crate::eval::value::{Form, Site, V, address};
use crate::eval::{Check, Fate, GuardKind, Reader, Trace};
use crate::lang::ir::Kind;
use crate::lang::vocabulary::Role;
use crate::rules::flags::Judgement;
use crate::rules::review::Review;
use crate::runners::{Test, Traced};

pub struct Summary {
    /// As its verdict has them.
    pub place: Place,
    pub name: String,
    pub statements: Vec<Statement>,
    /// The calls that the test itself makes.
    pub calls: Vec<Term>,
    /// Identifies each call and literal that is part of no check: the state that the checks see.
    pub arrangement: BTreeSet<u64>,
    pub disabled: Option<Disabled>,
    /// The whole test is expected to fail.
    pub expects_failure: bool,
    /// A limit kept some of its rows or steps from being read.
    pub is_incomplete: bool,
    /// The rows of its longest table that were not read one by one.
    pub unread_rows: usize,
}

pub fn summarise<'a>(review: &Review<'a>, reader: &mut Reader<'a>) -> Vec<Summary> {
    let switches = Switches::of(reader, &review.tests);
    let mut terms = Terms::new(reader);
    let summary = |traced: &Traced<'a>| {
        let Traced { test, traces, .. } = traced;
        let mut run = Summariser {
            wordings: wordings(traces),
            terms: &mut terms,
            test,
            summary: Summary {
                place: test.site.module.source.place(test.site.span),
                name: test.names.join("::"),
                statements: Vec::new(),
                calls: Vec::new(),
                arrangement: BTreeSet::new(),
                disabled: switches.disabling(traced),
                expects_failure: false,
                is_incomplete: traces.iter().any(|trace| trace.incomplete),
                unread_rows: 0,
            },
        };
        let judged = review.judge(run.terms.reader, traced).checks;
        let mut judgements = judged.into_iter().map(|(_, judgement)| judgement);
        for trace in traces {
            let judgements: Vec<_> = judgements.by_ref().take(trace.checks.len()).collect();
            run.add(trace, &judgements);
        }
        run.finish(traces)
    };
    review.tests.iter().map(summary).collect()
}

fn wordings<'t, 'a>(traces: &'t [Trace<'a>]) -> Wordings<'t, 'a> {
    let mut by_value = Wordings::default();
    for wording in traces.iter().flat_map(|trace| &trace.wordings) {
        let known = by_value.entry(address(wording.result)).or_default();
        // Every row and round repeats what is said of a value that they share.
        if known.len() < 8 {
            known.push(wording);
        }
    }
    by_value
}

struct Summariser<'s, 'r, 'a> {
    terms: &'s mut Terms<'r, 'a>,
    wordings: Wordings<'s, 'a>,
    test: &'s Test<'a>,
    summary: Summary,
}

impl<'a> Summariser<'_, '_, 'a> {
    fn add(&mut self, trace: &Trace<'a>, judgements: &[Judgement<'a>]) {
        let key = |site: Site| (address(site.module), site.span);
        let check_sites: FxHashSet<_> = trace.checks.iter().map(|it| key(it.site)).collect();
        let wordings = trace.wordings.iter().rev();
        let given = wordings.map(|it| (key(it.site), it.arguments));
        self.terms.given = given.filter(|it| check_sites.contains(&it.0)).collect();
        self.terms.failing = None;
        let histories = self.histories(trace);

        let mut made = Vec::new();
        for (at, (check, judgement)) in trace.checks.iter().zip(judgements).enumerate() {
            let index = self.terms.syntax.of(check.site.module);
            let is_check = |span| check_sites.contains(&key(Site { span, ..check.site }));
            let stands_alone = index.ends_statement(check.site.span, is_check);
            let is_skipped =
                (trace.skips.iter()).any(|it| it.conditions.is_empty() && it.checks_before <= at);
            let template = Statement {
                subject: Term::leaf(Head::Null),
                demand: Demand::Unfollowed,
                negated: false,
                expected: Term::leaf(Head::List),
                slack: Slack::default(),
                worth: match check.fate != Fate::Live
                    || is_skipped
                    || trace.uncalled_checks.contains(&at)
                    || self.has_no_rows(check)
                {
                    true => Worth::Dead,
                    false => worth(judgement),
                },
                is_conditional: false,
                is_deliberate: true,
                history: histories.get(check.calls_before).copied().unwrap_or(0),
                lines: self.lines(check),
            };
            let mut statements = self.statements(trace, check, template);
            for statement in &mut statements {
                let is_unmodelled = matches!(statement.demand, Demand::Other | Demand::Unfollowed);
                statement.is_deliberate &= stands_alone || !is_unmodelled;
                self.summary.expects_failure |=
                    statement.demands(Demand::Fails) && key(check.site) == key(self.test.site);
            }
            made.push(statements);
        }
        self.mark_conditions(trace, &mut made);
        self.summary.statements.extend(made.into_iter().flatten());
    }

    /// What stands for the calls so far that are part of no check, before each call and at the end.
    fn histories(&mut self, trace: &Trace<'a>) -> Vec<u64> {
        let checked = parts_of(trace.checks.iter().map(|check| check.claim));
        let tails = checked.iter().filter_map(|part| match part.form {
            Form::Item(table) if let Form::List(rows) = table.form => Some(rows.len()),
            _ => None,
        });
        let unread = tails.max().filter(|_| trace.incomplete).unwrap_or(0);
        self.summary.unread_rows = self.summary.unread_rows.max(unread);
        let checked: FxHashSet<_> = checked.into_iter().map(address).collect();
        let (mut history, mut histories) = (0, vec![0]);
        for each in &trace.calls {
            let call = self.terms.of(each.call);
            if !checked.contains(&address(each.call)) {
                history = digest((history, call.exact()));
                self.summary.arrangement.insert(call.spelt());
            }
            histories.push(history);
            self.summary.calls.extend((!each.in_setup).then_some(call));
        }
        histories
    }

    /// Whether it stands in a loop over, or takes its data from, a table that is written out empty.
    fn has_no_rows(&self, check: &Check<'a>) -> bool {
        let is_empty = |table: V| matches!(table.peeled().form, Form::List([]));
        let mut loops = check.guards.iter().filter(|it| it.kind == GuardKind::Loop);
        let is_above_test = |site: Site| {
            std::ptr::eq(site.module, self.test.site.module)
                && (self.test.start..self.test.site.span.start).contains(&site.span.start)
        };
        loops.any(|it| is_empty(it.condition) && it.site.contains(it.condition.site))
            || check.claim.any(&mut |part| {
                matches!(part.form, Form::Item(table) if is_empty(table) && is_above_test(table.site))
            })
    }

    fn statements(
        &mut self,
        trace: &Trace<'a>,
        check: &Check<'a>,
        template: Statement,
    ) -> Vec<Statement> {
        if check.unfollowed {
            let call = trace.calls.get(check.calls_before).map(|it| it.call);
            let subject = match call.filter(|call| check.site.contains(call.site)) {
                Some(call) => self.terms.of(call),
                None => self.terms.opaque(check.site),
            };
            return vec![Statement {
                is_deliberate: naming::is_assertion(self.terms.syntax.name(check.site)),
                subject,
                ..template
            }];
        }
        let found = self
            .take_apart(check.claim, check.site, template)
            .into_iter();
        let with_value = |(mut statement, value): (Statement, Option<V<'a>>)| {
            let place = value.and_then(|it| it.peeled().site.place());
            statement.lines.value =
                place.filter(|it| it.position() != statement.lines.check().position());
            statement
        };
        found.map(with_value).collect()
    }

    fn take_apart(
        &mut self,
        claim: V<'a>,
        site: Site<'a>,
        template: Statement,
    ) -> Vec<(Statement, Option<V<'a>>)> {
        let mut claims = Claims {
            terms: self.terms,
            wordings: &self.wordings,
            template,
            site,
            found: Vec::new(),
        };
        claims.claim(claim, Context::default());
        claims.found
    }

    fn lines(&mut self, check: &Check<'a>) -> Lines {
        let anchor = check.anchor.place().unwrap_or(self.summary.place.clone());
        let in_setup = check.anchor.span == self.test.site.span;
        let is_data = |part: &V| {
            part.is_scalar()
                && !check.site.contains(part.site)
                && (in_setup || !check.anchor.contains(part.site))
                && std::ptr::eq(part.site.module, self.test.site.module)
        };
        let data: Vec<_> = parts_of([check.claim])
            .into_iter()
            .filter(is_data)
            .collect();
        let is_in_body = |part: &&V| self.test.site.contains(part.site);
        let row = data
            .iter()
            .find(|it| !is_in_body(it) && it.site.span.start >= self.test.start);
        let is_given = |part: V| !part.is_own() && self.test.site.contains(part.site);
        let is_named_so = naming::is_assertion(self.terms.syntax.name(check.anchor));
        let is_called_alone = (self.terms.syntax.of(check.anchor.module))
            .ends_statement(check.anchor.span, |_| false);
        let has_data = check
            .claim
            .any(&mut |part| check.anchor.contains(part.site));
        Lines {
            checks_what_it_is_given: !in_setup
                && (is_named_so
                    || is_called_alone && (has_data || check.claim.any(&mut { is_given }))),
            helper: (check.site.place()).filter(|it| it.position() != anchor.position()),
            row: row.or(data.last()).and_then(|it| it.site.place()),
            value: None,
            anchor,
            in_setup,
        }
    }

    /// A condition that the test asserts too only narrows a type, and one on the platform or on
    /// the test's own data hides nothing.
    fn mark_conditions(&mut self, trace: &Trace<'a>, made: &mut [Vec<Statement>]) {
        // A branch that checks in every arm hides nothing.
        let key = |guard: &Guard| (address(guard.site.module), guard.site.span);
        let guards = trace.checks.iter().flat_map(|check| &check.guards);
        let arms: FxHashSet<_> = guards
            .filter_map(|it| match it.kind {
                GuardKind::Arm { index, .. } => Some((key(it), index)),
                _ => None,
            })
            .collect();
        let is_whole = |guard: &Guard| matches!(guard.kind, GuardKind::Arm { count, .. } if (0..count).all(|index| arms.contains(&(key(guard), index))));
        let conditions_of = |check: &Check<'a>| {
            let guards = check.guards.iter().filter(|it| !is_whole(it));
            let guards =
                guards.filter(|it| matches!(it.kind, GuardKind::Arm { .. } | GuardKind::Handler));
            let early = check.unless.iter().filter(|_| !check.deferred).copied();
            guards
                .map(|it| it.condition)
                .chain(early)
                .collect::<Vec<_>>()
        };
        let conditions: Vec<_> = trace.checks.iter().map(conditions_of).collect();
        // For each subject, the fewest conditions under which something is asserted of it.
        let mut asserted = FxHashMap::default();
        for (statements, conditions) in made.iter().zip(&conditions) {
            for statement in statements.iter().filter(|it| it.worth > Worth::CannotFail) {
                let fewest = asserted
                    .entry(statement.subject.exact())
                    .or_insert(usize::MAX);
                *fewest = conditions.len().min(*fewest);
            }
        }
        let mut subjects = FxHashMap::default();
        for (at, (statements, conditions)) in made.iter_mut().zip(&conditions).enumerate() {
            let Some(template) = statements.first().cloned() else {
                continue;
            };
            let is_conditional = conditions.iter().any(|condition| {
                let subjects = (subjects.entry(address(*condition)))
                    .or_insert_with(|| self.deciding(condition, &template));
                let is_asserted = |it: &Term| {
                    asserted
                        .get(&it.exact())
                        .is_some_and(|it| *it < conditions.len())
                };
                !subjects.is_empty() && !subjects.iter().any(is_asserted)
            });
            let skips = trace.skips.iter().filter(|it| it.checks_before <= at);
            let skips: Vec<_> = skips
                .flat_map(|it| self.terms.each(&it.conditions))
                .collect();
            for statement in statements {
                let result = statement.subject.root();
                let is_skipped_on_result = matches!(result.head(), Head::Call(_))
                    && skips.iter().any(|condition| condition.mentions(result));
                statement.is_conditional = is_conditional || is_skipped_on_result;
            }
        }
    }

    /// What a condition is about; nothing if that is the platform or data that is written out.
    fn deciding(&mut self, condition: V<'a>, template: &Statement) -> Vec<Term> {
        let term = self.terms.of(condition);
        let is_platform = |name: &str| self.terms.role(name) == Some(Role::Platform);
        if term.any(&mut |part| part.names().chain(part.text()).any(is_platform))
            || term.leaves().iter().all(|leaf| leaf.is_scalar())
                && !term.any(&mut |part| part.making() == Making::Computed)
                && condition.is_own()
        {
            return Vec::new();
        }
        let failing = self.terms.failing.clone();
        let found = self.take_apart(condition, condition.site, template.clone());
        self.terms.failing = failing;
        found.into_iter().map(|it| it.0.subject).collect()
    }

    fn finish(mut self, traces: &[Trace<'a>]) -> Summary {
        let module = self.test.site.module;
        let checks = || traces.iter().flat_map(|trace| &trace.checks);
        let calls = traces
            .iter()
            .flat_map(|trace| &trace.calls)
            .map(|it| it.call);
        let used = parts_of(checks().map(|check| check.claim).chain(calls));
        let used = used.iter().filter(|it| it.is_scalar()).map(|it| it.site);
        let used = used.chain(checks().map(|check| check.site));
        let index = self.terms.syntax.of(module);
        let used =
            used.filter(|site| self.test.site.contains(*site) && site.span != self.test.site.span);
        let used: FxHashSet<_> = used
            .flat_map(|it| index.literals_in(it.span))
            .map(|it| it.span)
            .collect();
        let unused = index.literals_in(self.test.body).iter();
        for literal in unused.filter(|it| !used.contains(&it.span)) {
            self.summary.arrangement.insert(match &literal.kind {
                Kind::Bool(truth) => digest(truth),
                Kind::Number(number) => digest(number.to_bits()),
                Kind::Text(text) => digest(text),
                _ => continue,
            });
        }
        let mut summary = self.summary;
        // A check of the last call asks for all, where the calls are counted too.
        let counted = summary
            .statements
            .iter()
            .filter(|it| it.is_exact() && it.expected.number() == Some(1.0));
        let counted: FxHashSet<_> = counted
            .flat_map(|it| it.subject.lineage().take(2))
            .map(Term::exact)
            .collect();
        for statement in &mut summary.statements {
            if statement.demand == Demand::Called && counted.contains(&statement.subject.exact()) {
                statement.slack.partial = statement.slack.partial.saturating_sub(1);
            }
        }
        let mut seen = FxHashSet::default();
        (summary.statements).retain(|it| seen.insert((it.key(Term::exact), it.history)));
        let mut seen = FxHashSet::default();
        summary.calls.retain(|call| seen.insert(call.exact()));
        summary
    }
}

fn worth(judgement: &Judgement) -> Worth {
    match judgement.reason() {
        None => Worth::Independent,
        Some(Reason::CannotFail) => Worth::CannotFail,
        Some(Reason::CopiedLiteral | Reason::Snapshot) => Worth::Golden,
        Some(_) if judgement.is_vacuous() => Worth::Vacuous,
        Some(_) => Worth::Mirrored,
    }
}
