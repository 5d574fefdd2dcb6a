//! Checks that miss what a call computes: they look at what is given, fixed or there anyway.

use super::sight::{self, Sight};
use super::supplied::{count, given, is_same, stub_answer, stubbed_request};
use super::{Bug, Unobserved, called, sources, state};
use crate::base::ids::{Ground, Reason};
use crate::eval::fold::{self, Datum};
use crate::eval::value::{Form, Site, V};
use crate::eval::{Check, Reader};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{LibraryRole, Position, Relation};
use crate::model::checks::{Assertion, Checks, Run, Source, Step};
use crate::model::functions::{Flow, Length, Options, Origin, Part, PartKind};
use crate::model::path::Path;
use crate::rules::flags::raise::Judged;
use crate::rules::flags::{Decision, Judgement};

/// What a weak check looks at, and what it lets through.
pub struct Miss<'a> {
    pub reason: Reason,
    /// The field, or the stretch of text.
    pub checked: Option<&'a str>,
    /// It asks only for a sign.
    pub is_sign: bool,
    /// It searches a text for fixed words.
    pub is_wording: bool,
    /// Each part that no check observes, with the names of all that it is computed through.
    pub unobserved: Vec<(Unobserved, Vec<&'a str>)>,
    pub function: Option<&'a str>,
    /// The call that has to compute something else for the reason to hold.
    pub(super) call: Option<V<'a>>,
    /// The part is a stub's answer. These are the arguments that the call computes for that stub.
    pub(super) request: Option<Vec<Part<'a>>>,
    pub(super) implementation: Option<Site<'a>>,
}

impl Miss<'_> {
    pub(super) fn new(reason: Reason) -> Self {
        Miss {
            reason,
            checked: None,
            is_sign: false,
            is_wording: false,
            unobserved: Vec::new(),
            function: None,
            call: None,
            request: None,
            implementation: None,
        }
    }
}

/// Takes the independence from each check that misses what is computed.
pub fn weaken<'a>(reader: &mut Reader<'a>, judged: &mut Judged<'_, 'a>) {
    let (checks, mut rest) = (judged.model, &mut judged.checks[..]);
    for run in &checks.runs {
        reader.begin_reading();
        let own = rest
            .split_off_mut(..run.trace.checks.len())
            .unwrap_or_default();
        judged.misses.extend(weaken_run(reader, checks, run, own));
    }
}

fn weaken_run<'a>(
    reader: &mut Reader<'a>,
    test: &Checks<'a>,
    run: &Run<'a>,
    judged: &mut [(&Check<'a>, Decision<'a>)],
) -> Vec<Miss<'a>> {
    let ignored = &reader.project.layout.options.ignored_reasons;
    let (mut missing, mut real) = (Vec::new(), Vec::new());
    let independent = run
        .checks()
        .zip(judged)
        .filter(|it| it.1.1.weakness.is_none());
    for (assertions, (_, judgement)) in independent {
        let is_understood =
            (judgement.ground).is_some_and(|it| !it.is_doubt() || it == Ground::UnknownType);
        let telling = assertions.iter().filter(|it| {
            assertions.len() == 1 || !it.demands(Relation::Exists) && !it.demands(Relation::Type)
        });
        let telling: Vec<_> = telling.flat_map(|it| by_field(reader, it)).collect();
        let misses: Option<Vec<_>> = is_understood
            .then(|| {
                telling
                    .iter()
                    .map(|it| miss(reader, run, it).filter(|it| !ignored.contains(&it.reason)))
                    .collect()
            })
            .flatten();
        match misses.filter(|it| !it.is_empty()) {
            Some(misses) => missing.push((misses, assertions, judgement)),
            None => real.extend(assertions),
        }
    }
    if missing.is_empty() {
        return Vec::new();
    }
    let sight = Sight::new(reader, run.trace, real.into_iter());
    let mut found = Vec::new();
    for (mut misses, assertions, decision) in missing {
        if misses
            .iter_mut()
            .all(|it| leaves_something(reader, &sight, it))
        {
            let golden = misses.iter().find(|it| it.reason == Reason::FixedAnswer);
            let first = golden.unwrap_or(&misses[0]);
            let weak = Judgement::weak(first.reason, first.function, first.implementation);
            let path = Path {
                test,
                trace: run.trace,
                check: assertions[0].check,
            };
            let weakened = Decision::new(weak, assertions, path, reader);
            if weakened.weakness.is_some() {
                *decision = weakened;
                found.append(&mut misses);
            }
        }
    }
    found
}

/// `toMatchObject({ guest, status })` asks one thing of each field.
fn by_field<'a>(reader: &mut Reader<'a>, assertion: &Assertion<'a>) -> Vec<Assertion<'a>> {
    // `expect.any(Number)` asks for little more than the key.
    let is_pattern = |it: V| {
        matches!(
            it.form,
            Form::Pattern(Relation::Type | Relation::Exists, false)
        )
    };
    match assertion.value().map(|it| it.peeled().form) {
        Some(Form::Record { entries, .. })
            if (assertion.is_partial || entries.iter().any(|it| is_pattern(it.1)))
                && assertion.demands(Relation::Equal)
                && let Some(keys) =
                    Option::<Vec<_>>::from_iter(entries.iter().map(|it| it.0?.text())) =>
        {
            let field = |(key, entry): (_, &'a (Option<V<'a>>, V<'a>))| match is_pattern(entry.1) {
                true => Assertion {
                    relation: Relation::HasMember,
                    expected: entry.0.as_slice(),
                    ..assertion.clone()
                },
                false => Assertion {
                    subject: reader.member_of(assertion.subject, key),
                    expected: std::slice::from_ref(&entry.1),
                    is_partial: !entry.1.is_scalar(),
                    ..assertion.clone()
                },
            };
            keys.into_iter().zip(entries).map(field).collect()
        }
        _ => vec![assertion.clone()],
    }
}

/// Whether the call computes something that no check observes, or ignores its arguments.
fn leaves_something<'a>(reader: &mut Reader<'a>, sight: &Sight<'a>, miss: &mut Miss<'a>) -> bool {
    let Some(call) = miss.call else {
        return true;
    };
    let Some(mut flow) = Flow::of_call(reader, call).filter(|_| !sight.is_handed_on(call)) else {
        return false;
    };
    let function = called(&flow, call);
    for part in sight.of(&mut flow, &[call]).unseen {
        if miss.request.is_none()
            || flow.collaborator_behind(&part.options).is_none()
            || part.kind == PartKind::Command
        {
            let names = flow.names_behind(&part);
            miss.unobserved
                .push((Unobserved::of(function, &part), names));
        }
    }
    if let Some(request) = &miss.request {
        if sight.sees_a_double() {
            return false;
        }
        let wrong = |it: &Part| Unobserved::at(function, it.name, Bug::WrongRequest, it.site);
        (miss.unobserved).extend(request.iter().map(|it| (wrong(it), Vec::new())));
    }
    miss.function = Some(function);
    !miss.unobserved.is_empty() && !flow.is_chained() || flow.ignores_its_arguments()
}

fn miss<'a>(reader: &mut Reader<'a>, run: &Run<'a>, assertion: &Assertion<'a>) -> Option<Miss<'a>> {
    if assertion.dead.is_some() || assertion.relation == Relation::Either {
        return None;
    }
    (sources::searches_source(reader, run.trace, assertion).then(|| Miss::new(Reason::SourceText)))
        .or_else(|| state::already_true(reader, run.trace, assertion))
        // To answer at all after a collaborator has failed takes a retry or a handler.
        .or_else(|| (!run.trace.arranged_failure).then(|| of_result(reader, run, assertion))?)
}

fn of_result<'a>(
    reader: &mut Reader<'a>,
    run: &Run<'a>,
    assertion: &Assertion<'a>,
) -> Option<Miss<'a>> {
    let observations = sight::observations(reader, assertion);
    let subject = observations
        .iter()
        .find(|it| !matches!(it.source, Source::State(_)))?;
    let Source::Result(call) = subject.source else {
        return None;
    };
    let Form::Call {
        callee, arguments, ..
    } = call.form
    else {
        return None;
    };
    let is_in_body = run
        .trace
        .calls
        .iter()
        .any(|it| std::ptr::eq(it.call, call) && !it.in_setup);
    let sees_keys = sees_only_keys(reader, assertion);
    ((subject.is_direct || sees_keys.is_some())
        && is_in_body
        && !matches!(callee.form, Form::Class { .. }))
    .then_some(())?;
    let path = sight::fields(reader, &subject.path);
    let mut flow = Flow::of_call(reader, call)?;
    let Some(part) = flow.part_at(&path) else {
        if subject.is_direct
            && assertion.is_equality()
            && !assertion.negated
            && path.len() == subject.path.len()
            && let Some(miss) = handed_on(&mut flow, run, call, &path, assertion.value()?)
        {
            return Some(miss);
        }
        let ([field], 1) = (&path[..], subject.path.len()) else {
            return None;
        };
        let default = flow.default_of(field).filter(|_| subject.is_direct)?;
        let datum = reader.datum(default);
        return is_met_by(reader, assertion, &[], &datum).then(|| Miss {
            checked: Some(field),
            call: Some(call),
            implementation: Some(default.site),
            ..Miss::new(Reason::FixedAnswer)
        });
    };
    let (mut checked, mut is_sign) = (path.last().copied(), false);
    let expected = assertion.value();
    let mut request = None;
    let reason = match (&subject.path[path.len()..], flow.origin(&part)) {
        (rest, _)
            if sees_keys.is_some() && (sees_keys == Some(Keys::Asked) || !subject.is_direct) =>
        {
            let keys = flow
                .fixed_keys(&part)
                .filter(|_| rest.is_empty() && !assertion.negated)?;
            // The items of a list are its content.
            (sees_keys == Some(Keys::Asked) || keys.iter().all(|it| it.parse::<usize>().is_err()))
                .then_some(Reason::ShapeOnly)?
        }
        (rest, Origin::Fixed(datum)) if is_met_by(flow.reader, assertion, rest, &datum) => {
            Reason::FixedAnswer
        }
        _ if assertion.negated => return None,
        // `bill["tax"] is not None`
        ([], Origin::Computed)
            if matches!(assertion.relation, Relation::Exists | Relation::Type) =>
        {
            (!path.is_empty() && flow.is_always_a_number(&part)).then_some(Reason::ShapeOnly)?
        }

        (
            [],
            Origin::Given {
                parameter,
                path,
                is_passed,
            },
        ) if assertion.is_equality() => {
            let given = given(&mut flow, arguments, parameter, &path)?;
            (is_same(given, expected?)
                && (assertion.relation == Relation::Equal || given.is_scalar())
                && (!is_passed || path.is_empty() && given.is_scalar())
                && !flow.only_builds())
            .then_some(Reason::PassedThrough)?
        }
        ([Step::Holds(item)], _) => {
            let text = item.text().filter(|it| !it.is_empty());
            checked = text.or(checked);
            match text.and_then(|key| flow.field(&part, key)) {
                Some(field) if !field.may_be_absent => Reason::ShapeOnly,
                _ => (says(&mut flow, &part, item)
                    && (!is_about_the_end(flow.reader, assertion)
                        || flow.surely_ends_with(&part, text?, 0)))
                .then_some(Reason::FixedAnswer)?,
            }
        }
        ([Step::Length], _)
            if assertion.is_equality() && flow.reader.datum(expected?).number()? > 0.0 =>
        {
            let length = match flow.length(&part)? {
                Length::Written(length) => length,
                Length::Given(parameter, path) => {
                    let list = given(&mut flow, arguments, parameter, &path)?;
                    count(flow.reader, list)?
                }
                Length::Answered(list) => {
                    let (_, list) = stub_answer(&mut flow, run, &list, &[], None)?;
                    count(flow.reader, list)?
                }
            };
            (flow.reader.datum(expected?).number()? == length as f64)
                .then_some(Reason::ShapeOnly)?
        }
        ([], Origin::Computed) if assertion.is_equality() => {
            request = Some(stubbed_request(&mut flow, run, &part, &[], expected?)?);
            Reason::PassedThrough
        }
        ([], Origin::Computed) => {
            is_sign = matches!(
                (assertion.relation, expected?.number()?),
                (Relation::Greater, 0.0) | (Relation::GreaterEqual, 0.0 | 1.0)
            );
            (is_sign && flow.is_amount(&path)).then_some(Reason::ShapeOnly)?
        }
        _ => return None,
    };
    Some(Miss {
        checked,
        is_sign,
        is_wording: reason == Reason::FixedAnswer && assertion.relation == Relation::Contains,
        call: Some(call),
        request,
        implementation: part.values.last().map(|&it| flow.site(it)),
        ..Miss::new(reason)
    })
}

/// A field of something that the function does not take apart: of its argument in `{ ...input, slug }`,
/// or of a stub's answer in `return repository.save(order)`.
fn handed_on<'a>(
    flow: &mut Flow<'_, 'a>,
    run: &Run<'a>,
    call: V<'a>,
    path: &[&'a str],
    expected: V<'a>,
) -> Option<Miss<'a>> {
    let (Form::Call { arguments, .. }, result) = (call.form, flow.result()) else {
        return None;
    };
    let request = match flow.given_along(result.clone(), path) {
        Some((parameter, path)) => {
            let given = given(flow, arguments, parameter, &path)?;
            (given.is_scalar() && is_same(given, expected) && !flow.only_builds())
                .then_some(None)?
        }
        None => Some(stubbed_request(flow, run, &result, path, expected)?),
    };
    Some(Miss {
        checked: path.last().copied(),
        call: Some(call),
        request,
        implementation: result.values.last().map(|&it| flow.site(it)),
        ..Miss::new(Reason::PassedThrough)
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Keys {
    /// `Object.keys(bill).length`
    Asked,
    /// `sorted(bill)`, if that is a record.
    Iterated,
}

/// How it may see no more than a record's keys, held against something that is written out.
fn sees_only_keys(reader: &Reader, assertion: &Assertion) -> Option<Keys> {
    assertion
        .expected
        .iter()
        .all(|it| it.is_own())
        .then_some(())?;
    let (mut value, mut keys) = (assertion.subject.peeled(), None);
    loop {
        value = match value.form {
            Form::Op(Operator::Length, [whole]) => whole,
            Form::Call {
                callee,
                arguments,
                role: Some(role),
                ..
            } => {
                let action = term(reader.file.language, Position::Flow, value.name()?);
                let iterates = role == LibraryRole::Collection || action == Some(Term::Map);
                keys = iterates.then_some(Keys::Iterated);
                match (callee.receiver(), arguments) {
                    _ if action == Some(Term::Keys) => return Some(Keys::Asked),
                    (Some(only), []) => only,
                    (None, [only]) => only.value,
                    _ => return None,
                }
            }
            _ => return keys,
        }
        .peeled();
    }
}

/// `label.endswith("file")` also says that nothing comes after.
fn is_about_the_end(reader: &Reader, assertion: &Assertion) -> bool {
    let names = [
        assertion.claim.name().unwrap_or_default(),
        assertion.check.spelling.name,
    ];
    names
        .into_iter()
        .any(|it| term(reader.file.language, Position::Method, it) == Some(Term::EndsWith))
}

/// Whether the fixed words of a text are enough for a search to succeed.
fn says<'a>(flow: &mut Flow<'_, 'a>, text: &Options, sought: V<'a>) -> bool {
    match flow.reader.datum(sought) {
        // A line break or a bracket is sought in one place, as in `ends_with("\n")`.
        Datum::Text(sought) if sought.chars().filter(|it| it.is_alphanumeric()).count() > 2 => {
            flow.surely_says(text, &|own| own.contains(&*sought))
        }
        // `/Total: .*/` may be satisfied by fixed words, and `/^Total$/` is about the whole text.
        Datum::Regex(pattern) if !pattern.ends_with('$') => {
            flow.surely_says(text, &|own| fold::finds(&pattern, own) == Some(true))
        }
        _ => false,
    }
}

/// Whether a value satisfies an assertion that takes these further steps from it.
pub(super) fn is_met_by<'a>(
    reader: &mut Reader<'a>,
    assertion: &Assertion<'a>,
    steps: &[Step<'a>],
    datum: &Datum<'a>,
) -> bool {
    let is_empty = |it: &Datum| {
        it.length(reader.file.language) == Some(0)
            || matches!(it, Datum::Record(all) if all.is_empty())
            || matches!(it, Datum::Null) && !steps.is_empty()
            || it.number() == Some(0.0)
    };
    if let (Some((_, true)), [] | [Step::Length]) = (assertion.emptiness(), steps) {
        return is_empty(datum);
    }
    let expected = assertion
        .value()
        .map_or(Datum::Unknown, |it| reader.datum(it));
    match (steps, datum) {
        ([], Datum::Bool(own)) if assertion.truth().is_some() => assertion.truth() == Some(*own),
        ([], Datum::Null) if assertion.denies(Relation::Exists) => true,
        ([], _) if assertion.denies(Relation::Truthy) => is_empty(datum),
        _ if assertion.negated => false,
        ([], _) if assertion.is_equality() || assertion.relation == Relation::Variant => {
            datum.equals(&expected) == Some(true)
        }
        ([Step::Holds(_)], Datum::Text(own)) => {
            matches!(expected, Datum::Text(it) if own.contains(&*it))
        }
        _ => false,
    }
}
