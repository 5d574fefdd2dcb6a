//! What one test checks, as plain data that outlives its trace.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::disabled::LineCounts;
use super::statement::{Lines, Statement, Stater, Worth};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::base::place::Place;
use crate::eval::value::{Form, Site, V, address};
use crate::eval::{Check, GuardKind, Reader, Trace};
use crate::lang::digest::line_digests;
use crate::lang::ir::{Expr, Function, Kind};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ChangeRole, Position, Relation, Role};
use crate::model::checks::{
    Assertion, Checks, ConditionKind, Conditions, Head, Run, Term, Terms, Tolerance, digest,
};
use crate::rules::flags::Judgement;
use crate::rules::review::Review;
use crate::runners::{Test, Traced, asks_environment};

pub struct Summary {
    /// As its verdict has them.
    pub place: Place,
    pub name: String,
    pub statements: Vec<Statement>,
    /// The calls that the test itself makes.
    pub calls: Vec<Term>,
    /// Identifies each call and literal that is part of no check: the state that the checks see.
    pub arrangement: BTreeSet<u64>,
    /// The whole test is expected to fail.
    pub expects_failure: bool,
    /// A limit kept some of its rows or steps from being read.
    pub is_incomplete: bool,
    /// The rows of its longest table that were not read one by one.
    pub unread_rows: usize,
    /// What it asks before it skips, returns or makes a check.
    pub conditions: Vec<Term>,
    /// One of those is about an environment variable, and not about the platform.
    pub asks_environment: bool,
    /// Its lines, from that of its first decorator.
    pub text: LineCounts,
    /// The digests of its lines below the line that declares it.
    pub body: Vec<u64>,
}

impl Summary {
    /// Whether the line of a check made other statements too, on other data.
    pub fn is_tabled(&self, statement: &Statement) -> bool {
        let lines = &statement.lines;
        (self.statements.iter()).any(|it| {
            it.lines.anchor == lines.anchor
                && (&it.lines.row, &it.lines.far_row) != (&lines.row, &lines.far_row)
        })
    }
}

pub fn summarise<'a>(review: &Review<'a>, reader: &mut Reader<'a>) -> Vec<Summary> {
    let (mut terms, mut helpers) = (Terms::new(reader), FxHashSet::default());
    let summary = |(traced, checks): (&'a Traced<'a>, &Checks<'a>)| {
        let Traced { test, traces, .. } = traced;
        let (source, span) = (&test.site.module.source, test.site.span);
        let [first, declaration, last] =
            [test.start.min(span.start), span.start, span.end].map(|it| source.line(it));
        let mut text = LineCounts::default();
        text.add(line_digests(test.site.module, first..=last));
        let mut summariser = Summariser {
            skip_marks: skip_marks(terms.reader, checks),
            terms: &mut terms,
            helpers: &mut helpers,
            test,
            summary: Summary {
                place: source.place(span),
                name: test.names.join("::"),
                statements: Vec::new(),
                calls: Vec::new(),
                arrangement: BTreeSet::new(),
                expects_failure: false,
                is_incomplete: traces.iter().any(|trace| trace.incomplete),
                unread_rows: 0,
                conditions: Vec::new(),
                asks_environment: false,
                text,
                body: line_digests(test.site.module, declaration + 1..=last).collect(),
            },
        };
        let judged = review.judge(summariser.terms.reader, checks).checks;
        let mut worths = judged.iter().map(|(_, judgement)| worth(judgement));
        for run in &checks.runs {
            let worths: Vec<_> = worths.by_ref().take(run.trace.checks.len()).collect();
            let histories = summariser.histories(run.trace);
            summariser.add(run, &worths, &histories, None);
            summariser.add_conditions(run.trace);
        }
        summariser.finish(checks.function, traces)
    };
    review
        .tests
        .iter()
        .zip(&review.checks)
        .map(summary)
        .collect()
}

/// The marks that skip a test on some machines.
fn skip_marks<'a>(reader: &Reader, checks: &Checks<'a>) -> Vec<Site<'a>> {
    let test = checks.test;
    let Some(opt_out) = test.opt_out.as_ref().filter(|it| it.is_up_to_machine) else {
        return Vec::new();
    };
    let first = opt_out.span.unwrap_or(test.site.span);
    let is_another = |mark: &&Expr| {
        let name = mark.as_decorator().0.last_name().unwrap_or_default();
        let role = reader.vocabulary.role(Position::Change, name);
        matches!(
            role,
            Some(Role::Change(ChangeRole::SkipIf | ChangeRole::Platform))
        ) && mark.span != first
    };
    let others = checks
        .function
        .iter()
        .flat_map(|it| &it.decorators)
        .filter(is_another);
    let spans = [first].into_iter().chain(others.map(|it| it.span));
    spans.map(|span| Site { span, ..test.site }).collect()
}

struct Summariser<'s, 'r, 'a> {
    terms: &'s mut Terms<'r, 'a>,
    /// The summarised helpers that are told of already. Once for a file is enough.
    helpers: &'s mut FxHashSet<usize>,
    test: &'s Test<'a>,
    skip_marks: Vec<Site<'a>>,
    summary: Summary,
}

impl<'a> Summariser<'_, '_, 'a> {
    /// The run of a summarised helper comes with the check of the test that stands for it.
    fn add(
        &mut self,
        run: &Run<'a>,
        worths: &[Worth],
        histories: &[u64],
        outer: Option<&'a Check<'a>>,
    ) {
        let trace = run.trace;
        let can_fail = run.checks().zip(worths);
        let can_fail =
            can_fail.map(|(it, worth)| it[0].dead.is_none() && *worth > Worth::CannotFail);
        let mut conditions = Conditions::new(self.terms, run, can_fail);
        // A loop takes the place of other subjects, so it is no condition on the same one.
        let open = |at| {
            let open = conditions
                .open(at)
                .into_iter()
                .filter(|it| it.kind != ConditionKind::Loop);
            let sites = self
                .skip_marks
                .iter()
                .copied()
                .chain(open.map(|it| it.site));
            sites
                .map(|it| it.place().unwrap_or_else(|| self.summary.place.clone()))
                .collect()
        };
        let mut conditions: Vec<Vec<_>> = (0..worths.len()).map(open).collect();
        // `request.expect(200).expect("ok");` ends with a check, and so all its checks are meant.
        let start = |it: &Check| (address(it.site.module), it.site.span.start);
        let statements = trace.checks.iter().filter(|it| it.spelling.is_statement);
        let statements: FxHashSet<_> = statements.map(start).collect();
        for (at, assertions) in run.checks().enumerate() {
            let (check, relation) = (assertions[0].check, assertions[0].relation);
            let is_modelled = !matches!(
                relation,
                Relation::Other | Relation::Refusal | Relation::Status | Relation::Unfollowed
            );
            let template = Statement {
                subject: Term::leaf(Head::Null),
                relation,
                negated: false,
                expected: Term::leaf(Head::List),
                tolerance: Tolerance::default(),
                is_partial: false,
                blurs: 0,
                has_one_value: false,
                worth: worths[at],
                conditions: std::mem::take(&mut conditions[at]),
                is_deliberate: (is_modelled || statements.contains(&start(check)))
                    && !check.is_in_passing,
                history: histories.get(check.calls_before).copied().unwrap_or(0),
                lines: self.lines(assertions, outer.unwrap_or(check)),
            };
            let (terms, found) = (&mut *self.terms, Vec::new());
            let mut stater = Stater {
                terms,
                template,
                found,
            };
            assertions.iter().for_each(|it| stater.add(it));
            let mut statements = stater.found;
            if let (true, [only]) = (check.unfollowed, &mut statements[..]) {
                let call = trace.calls.get(check.calls_before).map(|it| it.call);
                only.subject = match call.filter(|call| check.site.contains(call.site)) {
                    Some(call) => self.terms.of(call),
                    None => self.terms.opaque(check.site),
                };
                only.is_deliberate &= naming::is_assertion(check.spelling.name);
            }
            self.summary.expects_failure |=
                assertions[0].demands(Relation::Fails) && check.site.is(self.test.site);
            self.summary.statements.append(&mut statements);
        }
        for (at, helper) in &trace.summarised {
            if self.helpers.insert(address(&**helper)) {
                let run = Run::of_helper(self.terms.reader, self.test, helper);
                let worth = |it: &Check| {
                    if it.claim.is_own() {
                        Worth::Vacuous
                    } else {
                        Worth::Independent
                    }
                };
                let worths: Vec<_> = helper.checks.iter().map(worth).collect();
                self.add(&run, &worths, &[], outer.or(trace.checks.get(*at)));
            }
        }
    }

    fn add_conditions(&mut self, trace: &Trace<'a>) {
        // In `if got != want { t.Fail() }` the condition is the check.
        let checks = trace.checks.iter().filter(|it| !it.fails_if_reached);
        let guards = checks.flat_map(|it| &it.guards);
        let branches = guards.filter(|it| matches!(it.kind, GuardKind::Arm { .. }));
        let returns = trace.checks.iter().flat_map(|it| &it.unless);
        let skips = trace.skips.iter().flat_map(|it| &it.conditions);
        let mut seen = FxHashSet::default();
        for &condition in branches.map(|it| &it.condition).chain(returns).chain(skips) {
            if seen.insert(address(condition)) {
                self.summary.asks_environment |=
                    asks_environment(self.terms.reader.vocabulary, &[condition]);
                self.summary.conditions.push(self.terms.of(condition));
            }
        }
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

    fn lines(&self, assertions: &[Assertion<'a>], outer: &Check<'a>) -> Lines {
        let check = assertions[0].check;
        let anchor = outer.anchor.place().unwrap_or(self.summary.place.clone());
        let in_setup = outer.anchor.span == self.test.site.span;
        let is_data = |part: &V| {
            part.is_scalar()
                && !check.site.contains(part.site)
                && (in_setup || !outer.anchor.contains(part.site))
                && std::ptr::eq(part.site.module, self.test.site.module)
        };
        let (data, others): (Vec<_>, Vec<_>) =
            parts_of([check.claim]).into_iter().partition(is_data);
        let is_far = |part: &&V| {
            let module = part.site.module;
            part.is_scalar()
                && ![self.test.site, check.site]
                    .iter()
                    .any(|it| std::ptr::eq(it.module, module))
                && self.terms.reader.project.layout.side(&module.source.path) == Side::Test
        };
        let is_in_body = |part: &&V| self.test.site.contains(part.site);
        let row = data
            .iter()
            .find(|it| !is_in_body(it) && it.site.span.start >= self.test.start);
        // `costs(3, 4, 12)` and `refuses("")` ask for a check. `publish(slug)` makes one on its way.
        let is_in_test = |it: V| {
            self.test.site.contains(it.site) || row.is_some_and(|row| std::ptr::eq(*row, it))
        };
        let is_given = |it: &Assertion<'a>| {
            let mut owners = std::iter::successors(Some(it.subject.peeled()), |it| {
                Some(it.receiver()?.peeled())
            });
            it.demands(Relation::Fails)
                || it.demands(Relation::Err)
                || owners.any(|it| !it.is_own() && is_in_test(it))
                || it.expected.iter().any(|it| it.any(&mut { is_in_test }))
        };
        Lines {
            is_asked_for: !in_setup
                && (naming::is_assertion(outer.anchor_spelling.name)
                    || self.test.site.contains(check.site)
                    || outer.anchor_spelling.is_statement && assertions.iter().any(is_given)),
            helper: (check.site.place()).filter(|it| it.position() != anchor.position()),
            row: row.or(data.last()).and_then(|it| it.site.place()),
            far_row: others.iter().find(is_far).and_then(|it| it.site.place()),
            condition: check
                .fails_if_reached
                .then(|| check.claim.site.place())
                .flatten(),
            value: None,
            anchor,
            in_setup,
        }
    }

    fn finish(mut self, function: Option<&'a Function>, traces: &[Trace<'a>]) -> Summary {
        let checks = || traces.iter().flat_map(|trace| &trace.checks);
        let calls = traces
            .iter()
            .flat_map(|trace| &trace.calls)
            .map(|it| it.call);
        let used = parts_of(checks().map(|check| check.claim).chain(calls));
        let used = used.iter().filter(|it| it.is_scalar()).map(|it| it.site);
        let test = self.test.site;
        let used = used.chain(checks().map(|check| check.site));
        let used = used.filter(|it| test.contains(*it) && !it.is(test));
        let used: FxHashSet<_> = used.map(|it: Site| it.span).collect();
        // A subtest has no definition of its own.
        let entered = traces.iter().flat_map(|it| it.entered.iter().copied());
        let inside = entered.filter(|it| test.span.contains(it.span));
        if let Some(function) = function.or_else(|| inside.min_by_key(|it| it.span.start)) {
            function.body.walk(&mut |part| {
                let literal = match &part.kind {
                    _ if used.contains(&part.span) => return false,
                    Kind::Bool(truth) => digest(truth),
                    Kind::Number(number) => digest(number.to_bits()),
                    Kind::Text(text) => digest(text),
                    _ => return true,
                };
                self.summary.arrangement.insert(literal);
                false
            });
        }
        let mut summary = self.summary;
        let mut seen = FxHashSet::default();
        (summary.statements).retain(|it| seen.insert((it.key(Term::exact), it.history)));
        let mut seen = FxHashSet::default();
        summary.calls.retain(|call| seen.insert(call.exact()));
        summary
    }
}

/// These values and all that they are made of, each once.
fn parts_of<'a>(values: impl IntoIterator<Item = V<'a>>) -> Vec<V<'a>> {
    let (mut parts, mut seen) = (Vec::new(), FxHashSet::default());
    let mut open: Vec<_> = values.into_iter().collect();
    open.reverse();
    while let Some(value) = open.pop() {
        if seen.insert(address(value)) {
            parts.push(value);
            let first = open.len();
            value.form.for_each_part(|part| open.push(part));
            open[first..].reverse();
        }
    }
    parts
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
