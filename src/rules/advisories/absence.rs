//! `absence-only`: a test only says that spies were not called, and nothing shows that they can be.

use rustc_hash::FxHashSet;

use super::{Advice, Row, parameter_names, quoted, role};
use crate::eval::value::{Argument, Form, Site, V, address};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Expr, Function, Kind};
use crate::lang::vocabulary::{DoubleRole, Position, Relation, Role};
use crate::model::checks::{Assertion, Checks, Run, Source};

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
        file: &[Checks<'a>],
        checks: &Checks<'a>,
        rows: &[Row<'_, 'a>],
    ) -> Option<Advice<'a>> {
        let mut silent = Vec::new();
        for row in rows {
            // That the call gets through is shown too.
            (!row
                .run
                .assertions
                .iter()
                .any(|it| it.denies(Relation::Fails)))
            .then_some(())?;
            for assertion in row.independent() {
                is_about_absence(row.run, assertion).then_some(())?;
                matches!(assertion.subject.peeled().form, Form::Mock(_)).then_some(())?;
                silent.extend(assertion.negated.then_some((row.run.trace, assertion)));
            }
        }
        let (_, first) = silent.first()?;
        // A double that raises if it is reached, or one that is watched whole, has no wrong door.
        let is_whole = |it: &(_, &Assertion)| {
            matches!(it.1.subject.peeled().form, Form::Mock(mock) if mock.parent.is_none() && mock.installed_on.is_none())
                && reader.doubles_have_fixed_members()
        };
        (!rows.iter().any(|it| it.run.trace.arranged_failure) && !silent.iter().all(is_whole))
            .then_some(())?;
        let called = self.called.get_or_insert_with(|| called(reader, file));
        for (trace, assertion) in &silent {
            let targets = targets(reader, checks, trace, assertion.subject.peeled());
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
            quoted(last_name(first.subject.peeled()), "a spy")
        );
        Some(Advice::on(first.check, message))
    }
}

/// It says that a spy was not called, or is the `with(...)` of `expect_send().with(...).never()`.
fn is_about_absence(run: &Run, assertion: &Assertion) -> bool {
    let start = |it: &Assertion| it.check.site.span.start;
    let is_chained = |it: &Assertion| it.denies(Relation::Called) && start(it) == start(assertion);
    assertion.relation == Relation::Called
        && (assertion.negated || run.assertions.iter().any(is_chained))
}

fn called<'a>(reader: &mut Reader<'a>, file: &[Checks<'a>]) -> FxHashSet<Target> {
    let mut called = FxHashSet::default();
    for (checks, run) in file
        .iter()
        .flat_map(|it| it.runs.iter().map(move |run| (it, run)))
    {
        let assertions = run.assertions.iter();
        let others: Vec<_> = assertions
            .filter(|it| it.dead.is_none() && !is_about_absence(run, it))
            .collect();
        if !others.is_empty() {
            let names = run.trace.entered.iter().flat_map(|it| stubbed(reader, it));
            called.extend(names.map(|it| Target::Named(it.to_owned(), false)));
        }
        reader.begin_reading();
        let mut seen = FxHashSet::default();
        let observations: Vec<_> = others
            .iter()
            .flat_map(|it| it.observations(reader))
            .collect();
        for observation in observations.iter().filter(|it| !it.is_handed_on) {
            if let Source::Double(spy) = observation.source
                && seen.insert(spy.identity())
            {
                // Whatever gave the object was called too.
                let spy = spy.peeled();
                for spy in spy
                    .with_parents()
                    .flat_map(|it| maker_of(it).into_iter().chain([it]))
                {
                    called.extend(targets(reader, checks, run.trace, spy));
                }
            }
        }
    }
    called
}

/// A test that gives a spy an answer and checks the outcome shows it called.
fn stubbed<'a>(reader: &Reader, function: &'a Function) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut names = Vec::new();
    for_each_part(Some(function), |part| {
        if let Kind::Member(member) = &part.kind
            && let Some(Role::Double(DoubleRole::Returns | DoubleRole::Raises)) =
                reader.vocabulary.role(Position::Double, &member.1)
        {
            // `vi.mocked(spy)`
            let spy = match member.0.as_decorator() {
                (_, [only]) => &only.value,
                _ => &member.0,
            };
            names.extend(spy.last_name());
        }
        // `client.fetch = Mock(side_effect=rows)`
        if let Kind::Bind(bind) = &part.kind
            && let Kind::Member(member) = &bind.target.kind
        {
            names.push(member.1.as_str());
        }
        // `patch.object(client, "fetch", AsyncMock(return_value=rows))`
        if let Kind::Call(call) = &part.kind
            && let [.., target, _] = &call.arguments[..]
            && let Kind::Text(path) = &target.value.kind
            && call.callee.last_name().and_then(|it| role(reader, it)) == DoubleRole::Patch
        {
            names.extend(path.rsplit('.').next());
        }
    });
    names.into_iter()
}

fn for_each_part<'a>(function: Option<&'a Function>, mut visit: impl FnMut(&'a Expr)) {
    if let Some(function) = function {
        function.body.walk(&mut |part| {
            visit(part);
            true
        });
    }
}

/// What a double gives when it is called has a name that no source can spell.
fn maker_of(result: V) -> Option<V> {
    match result.form {
        Form::Mock(mock) if mock.name.starts_with('<') => mock.parent,
        _ => None,
    }
}

fn targets<'a>(
    reader: &mut Reader<'a>,
    checks: &Checks<'a>,
    trace: &Trace<'a>,
    spy: V<'a>,
) -> Vec<Target> {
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
    let names = names(checks, spy);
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
fn names<'a>(checks: &Checks<'a>, spy: V<'a>) -> Vec<&'a str> {
    let Some(own) = last_name(spy) else {
        return Vec::new();
    };
    let mut names = vec![own];
    for_each_part(checks.function, |part| {
        let name = name_given(part, |it| it.last_name() == Some(own));
        // In `setattr(gateway, "send", spy)` the member says more than the variable.
        match (name, part.as_decorator().1) {
            (Some(name), [_, .., last]) if last.name.is_none() => names[0] = name,
            _ => names.extend(name),
        }
    });
    names
}

/// The name of a spy's member, or else of the variable or key that it was made for.
fn last_name<'a>(spy: V<'a>) -> Option<&'a str> {
    let mut name = spy.name().filter(|name| !name.is_empty());
    let Site { module, span } = spy.site;
    for statement in &module.root.statements {
        statement.walk(&mut |part| {
            let is_inside = name.is_none() && part.span.contains(span);
            if is_inside {
                name = name_given(part, |it| it.span.start == span.start);
            }
            is_inside
        });
    }
    name
}

/// The `send` in `send = spy`, `{ send: spy }`, `f(send=spy)` or `setattr(gateway, "send", spy)`.
fn name_given(code: &Expr, is_spy: impl Fn(&Expr) -> bool) -> Option<&str> {
    fn text(code: &Expr) -> Option<&str> {
        match &code.kind {
            Kind::Text(text) => text.rsplit('.').next(),
            _ => None,
        }
    }
    match &code.kind {
        Kind::Bind(bind) if is_spy(bind.value.as_ref()?) => bind.target.last_name(),
        Kind::Record(record) => text(record.entries.iter().find(|it| is_spy(&it.1))?.0.as_ref()?),
        Kind::Call(call) => {
            let at = call.arguments.iter().position(|it| is_spy(&it.value))?;
            let before = || text(&call.arguments[at.checked_sub(1)?].value);
            call.arguments[at].name.as_deref().or_else(before)
        }
        _ => None,
    }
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
