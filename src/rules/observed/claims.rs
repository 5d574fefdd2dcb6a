//! `unchecked-claim`: the title names a computed part or an argument that no check observes.

use super::sight::{Seen, Sight};
use super::titles::Title;
use super::{Bug, Unobserved, called};
use crate::base::ids::Advisory;
use crate::base::naming;
use crate::eval::value::{Form, Site, V};
use crate::eval::{GuardKind, Reader};
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Assertion, Run};
use crate::model::functions::{Callee, Flow, FlowMemo, Options, Part, PartKind};
use crate::rules::flags::raise::Judged;
use crate::rules::verdict::{Note, Verdict};

/// A test that makes more calls than this is about none of them in particular.
const MOST_CALLS: usize = 24;

/// A function whose name starts with one of these is called for what it does.
const COMMANDS: &str = "save store persist write archive unarchive delete remove update set add insert \
    send publish record register unregister mark clear reset cancel enable disable";
/// A title with one of these is about the answer itself.
const ANSWERS: &str =
    "return true success succeed successful successfully ok accept allow can report handle support";

/// A title with one of these is about getting past something, which success does show.
const MISHAPS: &str = "error exception failure swallow already again";

/// The names of what each function computes.
pub type PartNames<'a> = FlowMemo<&'a [&'a str]>;

struct Claim<'a> {
    unobserved: Unobserved,
    call: Site<'a>,
    part: Site<'a>,
}

/// Adds the note to the verdict on a test that is no mirror.
pub fn note_claim<'a>(
    reader: &mut Reader<'a>,
    judged: &Judged<'_, 'a>,
    parts: &PartNames<'a>,
    verdict: &mut Verdict,
) {
    let id = Advisory::UncheckedClaim;
    if !reader
        .project
        .layout
        .options
        .ignored_advisories
        .contains(&id)
        && let Some(claim) = unchecked(reader, judged, parts)
        && let Some(place) = claim.call.place()
    {
        let fault = claim.unobserved.fault();
        let note = Note {
            id,
            place,
            message: format!("no check observes what the title names: it still passes if {fault}"),
            related: claim.part.place(),
        };
        let before = verdict.advisories.partition_point(|it| it.id < id);
        verdict.advisories.insert(before, note);
        verdict.unobserved = Some(claim.unobserved);
    }
}

/// It has to hold of every row.
fn unchecked<'a>(
    reader: &mut Reader<'a>,
    judged: &Judged<'_, 'a>,
    parts: &PartNames<'a>,
) -> Option<Claim<'a>> {
    let checks = judged.model;
    let title = checks
        .test
        .names
        .last()
        .filter(|_| judged.silent_check.is_none())?;
    (!Title::new(title, "").denies()).then_some(())?;
    let mut judgements = judged.checks.iter().map(|it| it.1);
    let mut first: Option<Claim> = None;
    for run in &checks.runs {
        reader.begin_reading();
        let independent = run
            .checks()
            .zip(&mut judgements)
            .filter(|it| !it.1.is_vacuous());
        let assertions: Vec<_> = independent.flat_map(|it| it.0).collect();
        let is_plain = |it: &&Assertion| {
            !(it.demands(Relation::Fails)
                || it.demands(Relation::Err)
                || it.check.deferred
                || it.check.is_in_callback()
                // A pattern may bind any part of the result for the checks of its arm.
                || (it.check.guards.iter()).any(|it| matches!(it.kind, GuardKind::Arm { .. })))
        };
        (!run.trace.incomplete && !assertions.is_empty() && assertions.iter().all(is_plain))
            .then_some(())?;
        let claim = of_run(reader, run, &assertions, title, parts)
            .filter(|it| checks.test.site.contains(it.call))?;
        if first
            .get_or_insert_with(|| Claim {
                unobserved: claim.unobserved.clone(),
                ..claim
            })
            .unobserved
            != claim.unobserved
        {
            return None;
        }
    }
    first
}

fn of_run<'a>(
    reader: &mut Reader<'a>,
    run: &Run<'a>,
    assertions: &[&Assertion<'a>],
    title: &str,
    parts: &PartNames<'a>,
) -> Option<Claim<'a>> {
    let body = run.trace.calls.iter().filter(|it| !it.in_setup);
    let calls = body.filter(|it| matches!(it.call.form, Form::Call { role: None, .. }));
    let calls: Vec<_> = calls.map(|it| it.call).collect();
    (calls.len() <= MOST_CALLS).then_some(())?;
    // Following a call costs far more than reading a title, and most titles name nothing.
    let whole = Title::new(title, "");
    let may_be_about = |call: &V| match call.name() {
        Some(name) if !name.is_empty() => {
            Title::new(title, name).may_claim() || is_ordered(&whole, name)
        }
        _ => true,
    };
    (whole.may_pass() || calls.iter().any(may_be_about)).then_some(())?;
    let sight = Sight::new(reader, run.trace, assertions.iter().copied());
    let fields = names_in_checks(run);
    let mut checked = fields.clone();
    for expected in run.assertions.iter().flat_map(|it| it.expected) {
        match expected.peeled().form {
            Form::List(items) => {
                checked.extend(items.iter().filter_map(|it| it.text().or(it.name())))
            }
            Form::Record { entries, .. } => {
                checked.extend(entries.iter().filter_map(|it| it.1.text()))
            }
            _ => checked.extend(expected.text().or(expected.name())),
        }
    }
    let is_checked = |name: &str| checked.iter().any(|it| Title::new(it, "").mentions(name));
    let call = *calls.iter().rfind(|it| sight.handles(it))?;
    let mut flow = Flow::of_call(reader, call).filter(|_| !sight.is_handed_on(call))?;
    let all = run.trace.calls.iter().map(|it| it.call);
    let all: Vec<_> = all.filter(|it| it.name() == call.name()).collect();
    let function = called(&flow, call);
    let title = Title::new(title, function);
    // A check of anything else, such as a file, may see the same thing in another way.
    let sees_only_result = sight.sees_only(&all);
    let receiver = flow.receiver();
    // `connection.close()` is not what "deletes the row" means.
    let is_effect = |it: &&Part| match it.kind {
        PartKind::Command => it
            .name
            .is_some_and(|it| is_command(it) && !it.starts_with('_')),
        kind => matches!(kind, PartKind::State(_)),
    };
    let Callee {
        function: own,
        frame,
        ..
    } = flow.callee();
    let is_claimed = |it: &&Part| {
        let can_be_named = match it.kind {
            // "resumes a paused run" does not mean `statement.run()`, nor what a helper calls.
            PartKind::Command => {
                !title.has_any(MISHAPS)
                    && frame.site(own.span).contains(it.site)
                    && it.name.is_some_and(|it| {
                        naming::words(it).count() > 1
                            && naming::words(it).all(|it| title.has_any(&it))
                    })
            }
            // A whole result that is compared may be the very argument that was changed.
            PartKind::State(parameter) => {
                !title.has_any(MISHAPS)
                    && (Some(parameter) == receiver || !sees_only_result)
                    // A title speaks of what callers can see, and not of a private cache.
                    && it.name.is_some_and(|it| !it.starts_with(['_', '#']))
            }
            // "names the valid values" does not mean `is_valid`.
            PartKind::Field(name) => {
                sees_only_result
                    && !(naming::is_error(name) && assertions.len() > 1)
                    && naming::words(name).next().is_none_or(|it| it != "is")
            }
            PartKind::Result | PartKind::Hole => false,
        };
        can_be_named
            && it.name.is_some_and(|name| title.claims(name) && !is_checked(name))
            // In "converts it to an error message" with `error` checked, the claim is met.
            && (title.has_any("and") || !fields.iter().any(|it| title.names(it)))
    };
    // "saves the flag", with only `success` checked
    let sees_only_success = sees_only_result
        && assertions
            .iter()
            .all(|it| it.truth() == Some(true) || it.denies(Relation::Err))
        && is_ordered(&whole, function)
        && !title.has_any(ANSWERS)
        && !title.has_any(MISHAPS);
    let is_named = |name: &str| sees_only_result && whole.passes(name) && !is_checked(name);
    let may_be_dropped = (own.parameters.iter()).any(|it| it.name().is_some_and(is_named));
    let may_be_unseen = sees_only_result || !all.iter().any(|it| sight.is_followed(it));
    let mut names = || parts.get(&mut flow, Flow::part_names).iter();
    let may_be_claimed = may_be_unseen && title.may_claim() && names().any(|it| title.claims(it));
    (may_be_claimed || sees_only_success || may_be_dropped).then_some(())?;
    let seen = sight.of(&mut flow, &all);
    let named = seen.unseen.iter().find(is_claimed);
    let (unobserved, part) = match named.or(seen
        .unseen
        .iter()
        .find(|it| sees_only_success && is_effect(it)))
    {
        Some(part) => (Unobserved::of(function, part), part.site),
        None => {
            let (name, site) = dropped_argument(&mut flow, call, &seen, is_named)?;
            (
                Unobserved::at(function, Some(name), Bug::DroppedArgument, site),
                site,
            )
        }
    };
    Some(Claim {
        unobserved,
        call: call.site,
        part,
    })
}

/// Whether a function is called for what it does, and the title has its verb.
fn is_ordered(title: &Title, function: &str) -> bool {
    let verb = naming::words(function).next().unwrap_or_default();
    title.has_any(&verb) && is_command(function)
}

fn is_command(function: &str) -> bool {
    naming::words(function)
        .next()
        .is_some_and(|verb| Title::new(&verb, "").has_any(COMMANDS))
}

/// A parameter that the call is given, and on which nothing depends that a check sees.
fn dropped_argument<'a>(
    flow: &mut Flow<'_, 'a>,
    call: V<'a>,
    seen: &Seen<'a>,
    is_named: impl Fn(&str) -> bool,
) -> Option<(&'a str, Site<'a>)> {
    let Form::Call {
        callee, arguments, ..
    } = call.form
    else {
        return None;
    };
    // A constructor may store the argument, as through its parent's, and read it back.
    (!callee.is_class()).then_some(())?;
    let Callee {
        function, frame, ..
    } = flow.callee();
    let is_unseen = |place: &usize| !seen.inputs.is_open && !seen.inputs.parameters.contains(place);
    let mut places = flow
        .places(arguments)
        .into_iter()
        .flatten()
        .filter(is_unseen);
    let place = places.find(|&it| function.parameters[it].name().is_some_and(&is_named))?;
    // That the call does not fail is an answer too.
    let refusals = Options::of(flow.refusals());
    let parameter = &function.parameters[place];
    // An argument that goes nowhere, or only decides what is caught, may well be meant to.
    let is_kept =
        (seen.unseen.iter()).any(|it| flow.inputs(&it.options).parameters.contains(&place));
    (!flow.inputs(&refusals).parameters.contains(&place) && (is_kept || flow.keeps(place)))
        .then_some((parameter.name()?, frame.site(parameter.pattern.span)))
}

/// The fields, keys and getters that any check names, however weak it is.
fn names_in_checks<'a>(run: &Run<'a>) -> Vec<&'a str> {
    let mut names: Vec<_> = run
        .trace
        .accessors
        .iter()
        .filter_map(|it| it.name())
        .collect();
    for assertion in &run.assertions {
        let mut value = assertion.subject.peeled();
        loop {
            value = match value.form {
                Form::Member { owner, .. } | Form::Index { owner, .. } => {
                    names.extend(value.name());
                    owner
                }
                Form::Call {
                    callee,
                    role,
                    arguments,
                    ..
                } if role.is_some() || arguments.is_empty() => {
                    names.extend(arguments.iter().filter_map(|it| it.value.text()));
                    callee
                }
                Form::Op(_, &[first, ..]) | Form::Item(first) => first,
                _ => break,
            }
            .peeled();
        }
        names.extend(
            value
                .with_parents()
                .filter(|it| matches!(it.form, Form::Mock(_)))
                .filter_map(|it| it.name()),
        );
    }
    names
}
