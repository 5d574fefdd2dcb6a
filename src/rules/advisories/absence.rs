//! `absence-only`: a test only says that spies were not called, and nothing shows that they can be.

use rustc_hash::FxHashSet;

use super::{Advice, Row, affirmed, function_of, parameter_names, quoted, word};
use crate::base::ids::Status;
use crate::eval::value::{Argument, Form, Site, V, address};
use crate::eval::{Check, Fate, Reader, Trace};
use crate::lang::ir::{Kind, Operator};
use crate::lang::vocabulary::{Position, Relation, Role};
use crate::runners::{Test, Traced};

#[derive(Default)]
pub(super) struct Spies {
    /// The targets that some test in the file shows being called.
    called: Option<FxHashSet<Target>>,
}

/// One way to say what a spy watches, with the members that lead from there to the spy.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Target {
    Patched(String),
    Parameter(String),
    /// Set-up that several tests share made it here.
    Made(usize, u32, String),
    /// A name that the test gives it, and whether its way to the implementation was seen.
    Named(String, bool),
}

impl Spies {
    pub(super) fn advise<'a>(
        &mut self,
        reader: &mut Reader<'a>,
        tests: &[Traced<'a>],
        test: Site<'a>,
        rows: &[Row<'_, 'a>],
    ) -> Option<Advice<'a>> {
        let mut silent = Vec::new();
        for row in rows {
            for check in row.independent() {
                match uncalled(reader, check.claim) {
                    Some(spy) => silent.push((row.trace, check, spy)),
                    None if narrows_an_absence(reader, row.trace, check) => {}
                    None => return None,
                }
            }
        }
        let &(_, check, spy) = silent.first()?;
        let called = self.called.get_or_insert_with(|| called(reader, tests));
        for (trace, _, spy) in silent {
            let targets = targets(reader, test, trace, spy);
            // Names decide only where one of the two ways was not seen.
            let is_called = |target: &Target| match target {
                Target::Named(name, is_seen) => {
                    called.contains(&Target::Named(name.clone(), false))
                        || !is_seen && called.contains(&Target::Named(name.clone(), true))
                }
                _ => called.contains(target),
            };
            if targets.is_empty() || targets.iter().any(is_called) {
                return None;
            }
        }
        let message = format!(
            "the test only shows that {} was not called, and no test in the file shows it called",
            quoted(last_name(spy), "a spy")
        );
        Some(Advice::on(check, message))
    }
}

fn called<'a>(reader: &mut Reader<'a>, tests: &[Traced<'a>]) -> FxHashSet<Target> {
    let mut called = FxHashSet::default();
    let scored = tests.iter().filter(|test| test.status == Status::Scored);
    for (traced, trace) in
        scored.flat_map(|each| each.traces.iter().map(move |trace| (each, trace)))
    {
        let test = traced.test.site;
        if (trace.checks.iter()).any(|check| uncalled(reader, check.claim).is_none()) {
            called.extend(stubbed(reader, &traced.test));
        }
        reader.begin_reading();
        let mut spies = Vec::new();
        for check in trace.checks.iter().filter(|check| check.fate == Fate::Live) {
            if uncalled(reader, check.claim).is_some() || narrows_an_absence(reader, trace, check) {
                continue;
            }
            check.claim.any(&mut |part| {
                match part.form {
                    Form::Claim(Relation::Called | Relation::CallCount, [spy, ..]) => {
                        spies.push(spy.peeled());
                    }
                    _ => spies.extend(recording_spy(reader, part).map(|(spy, _)| spy)),
                }
                false
            });
        }
        let mut seen = FxHashSet::default();
        for spy in spies.into_iter().filter(|spy| seen.insert(spy.identity())) {
            called.extend(targets(reader, test, trace, spy));
            // Whatever gave the object was called too.
            for result in spy.with_parents().filter(|each| is_result(each)) {
                if let Some((maker, _)) = owner_of(result) {
                    called.extend(targets(reader, test, trace, maker));
                }
            }
        }
    }
    called
}

/// A test that gives a spy an answer and checks the outcome shows it called.
fn stubbed(reader: &Reader, test: &Test) -> Vec<Target> {
    let mut names = Vec::new();
    if let Some(function) = function_of(test) {
        function.body.walk(&mut |part| {
            if let Kind::Member(member) = &part.kind
                && let Some(Role::Returns | Role::Raises) =
                    reader.vocabulary.role(Position::Double, &member.1)
            {
                // `vi.mocked(spy)`
                let spy = match member.0.as_decorator() {
                    (_, [only]) => &only.value,
                    _ => &member.0,
                };
                names.extend(spy.last_name());
            }
            true
        });
    }
    names
        .into_iter()
        .map(|name| Target::Named(name.to_owned(), false))
        .collect()
}

/// The `with(...)` of `expect_send().with(...).never()`.
fn narrows_an_absence(reader: &Reader, trace: &Trace, check: &Check) -> bool {
    let is_chained = |other: &Check| {
        other.site.span.start == check.site.span.start && uncalled(reader, other.claim).is_some()
    };
    matches!(check.claim.form, Form::Claim(Relation::Called, _))
        && trace.checks.iter().any(is_chained)
}

/// The spy of which a claim says no more than that it was not called.
fn uncalled<'a>(reader: &Reader, claim: V<'a>) -> Option<V<'a>> {
    let is_nothing = |value: V| {
        matches!(value.form, Form::Bool(false) | Form::List([])) || value.number() == Some(0.0)
    };
    let record = |value: V<'a>, is_set: bool| {
        let (spy, says_uncalled) = recording_spy(reader, value)?;
        (says_uncalled == is_set).then_some(spy)
    };
    let (claim, holds) = affirmed(claim);
    match claim.form {
        Form::Claim(Relation::Called, [spy, ..]) if !holds => Some(spy.peeled()),
        Form::Claim(Relation::CallCount, [spy, count]) if holds && is_nothing(count) => {
            Some(spy.peeled())
        }
        Form::Claim(Relation::Equal | Relation::Identical, &[left, right]) if holds => {
            [(left, right), (right, left)]
                .into_iter()
                .find_map(|(actual, expected)| match expected.form {
                    Form::Bool(true) => record(actual, true),
                    _ => record(actual, false).filter(|_| is_nothing(expected)),
                })
        }
        Form::Claim(Relation::Exists, [calls]) if !holds => record(calls, false),
        _ => record(claim, holds),
    }
}

/// The spy behind `spy.call_count` or `spy.mock.calls.length`, and whether that is set when it
/// was not called.
fn recording_spy<'a>(reader: &Reader, value: V<'a>) -> Option<(V<'a>, bool)> {
    let value = value.peeled();
    let (owner, name) = match value.form {
        Form::Op(Operator::Length, [calls]) => return recording_spy(reader, calls),
        _ => owner_of(value)?,
    };
    recording_spy(reader, owner).or_else(|| {
        let record = word(reader, name).filter(|word| word.role == Role::CallRecord)?;
        matches!(owner.peeled().form, Form::Mock(_)).then_some((owner.peeled(), record.negated))
    })
}

fn owner_of<'a>(value: V<'a>) -> Option<(V<'a>, &'a str)> {
    match value.form {
        Form::Mock(mock) => Some((mock.parent?, mock.name)),
        _ => None,
    }
}

/// What a double gives when it is called has a name that no source can spell.
fn is_result(double: V) -> bool {
    owner_of(double).is_some_and(|(_, name)| name.starts_with('<'))
}

fn targets<'a>(reader: &mut Reader<'a>, test: Site, trace: &Trace<'a>, spy: V<'a>) -> Vec<Target> {
    let mut targets = Vec::new();
    let mut members = String::new();
    for double in spy.with_parents() {
        let Form::Mock(mock) = double.form else {
            break;
        };
        let calls = trace.calls.iter().map(|each| each.call);
        for parameter in calls.filter_map(|call| parameter_given(reader, call, double)) {
            targets.push(Target::Parameter(format!("{parameter}{members}")));
        }
        if let Some(owner) = mock.installed_on {
            let path = format!("{}.{}{members}", label(owner), mock.name);
            targets.push(Target::Patched(path));
        }
        if mock.parent.is_none() {
            let Site { module, span } = double.site;
            targets.push(Target::Made(address(module), span.start, members.clone()));
        }
        members = format!(".{}{members}", mock.name);
    }
    let is_seen = targets
        .iter()
        .any(|target| !matches!(target, Target::Made(..)));
    let names = names(test.text(), spy);
    if !is_seen && names.is_empty() {
        return Vec::new();
    }
    targets.extend(
        names
            .into_iter()
            .map(|name| Target::Named(name.to_owned(), is_seen)),
    );
    targets
}

/// What a spy is called in the code of a test, with the keys under which it is handed over.
fn names<'a>(code: &'a str, spy: V<'a>) -> Vec<&'a str> {
    let Some(own) = last_name(spy) else {
        return Vec::new();
    };
    let uses = || code.match_indices(own).map(|(place, _)| &code[..place]);
    // In `setattr(gateway, "send", spy)` the member says more than the variable.
    let replaced = uses().find_map(text_argument);
    uses()
        .filter_map(name_given)
        .chain([replaced.unwrap_or(own)])
        .collect()
}

/// The name of a spy's member, or else of the variable or key that it was made for.
fn last_name<'a>(spy: V<'a>) -> Option<&'a str> {
    spy.name().filter(|name| !name.is_empty()).or_else(|| {
        let Site { module, span } = spy.site;
        name_given(module.source.text.get(..span.start as usize)?)
    })
}

/// The name in `name =`, `name:` or `name={` at the end of some code.
fn name_given(code: &str) -> Option<&str> {
    let code = code
        .trim_end_matches('{')
        .trim_end()
        .strip_suffix(['=', ':'])?;
    last_word(code.trim_end())
}

/// The last word of the text in `("text", ` or `, "text", ` at the end of some code.
fn text_argument(code: &str) -> Option<&str> {
    const QUOTES: [char; 2] = ['"', '\''];
    let code = code.trim_end().strip_suffix(',')?.strip_suffix(QUOTES)?;
    let (before, text) = code.rsplit_once(QUOTES)?;
    last_word(text).filter(|_| before.trim_end().ends_with(['(', ',']))
}

fn last_word(code: &str) -> Option<&str> {
    let mut words = code.rsplit(|each: char| !each.is_alphanumeric() && each != '_');
    words.next().filter(|word| !word.is_empty())
}

/// A name for a patched owner that is the same in every test.
fn label(owner: V) -> String {
    match owner.peeled().form {
        Form::Namespace(frame) => frame.module.source.shown.clone(),
        Form::External(path) => path.to_owned(),
        _ => owner.name().unwrap_or_default().to_owned(),
    }
}

/// The parameter through which a call is handed a double, with the keys that lead to it.
fn parameter_given<'a>(reader: &mut Reader<'a>, call: V<'a>, double: V<'a>) -> Option<String> {
    let Form::Call {
        callee, arguments, ..
    } = call.form
    else {
        return None;
    };
    let holds = |(place, each): (usize, &Argument<'a>)| Some((place, keys_to(each.value, double)?));
    let (place, keys) = arguments.iter().enumerate().find_map(holds)?;
    let name = (arguments[place].name).or_else(|| *parameter_names(reader, callee).get(place)?);
    Some(match name {
        Some(name) => format!("{name}{keys}"),
        None => format!("{}#{place}{keys}", callee.name()?),
    })
}

fn keys_to(holder: V, double: V) -> Option<String> {
    match holder.peeled().form {
        _ if holder.peeled().identity() == double.identity() => Some(String::new()),
        Form::Record { entries, .. } => entries.iter().find_map(|(key, value)| {
            let rest = keys_to(value, double)?;
            Some(format!(".{}{rest}", (*key)?.text()?))
        }),
        Form::Variant(_, inner) => keys_to(inner, double),
        _ => None,
    }
}
