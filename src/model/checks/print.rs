//! Writes out what a test does and asserts, for `--trace`.

use std::fmt::{self, Display, Formatter};

use super::{Assertion, Checks, Conditions, Observation, Source, Step, Terms};
use crate::eval::Reader;
use crate::eval::value::{Form, Origin, Site, V};

/// Levels of a value that are written out.
const DEPTH: usize = 8;

pub fn print<'a>(reader: &mut Reader<'a>, checks: &Checks<'a>) -> String {
    let line = |site: Site| site.module.source.line(site.span.start);
    let mut lines = vec![checks.test.names.join("::")];
    for (row, run) in checks.runs.iter().enumerate() {
        lines.extend((checks.runs.len() > 1).then(|| format!(" row {}", row + 1)));
        for each in &run.trace.calls {
            let verb = if each.in_setup { "sets up" } else { "calls" };
            lines.push(format!(
                "  {}: {verb} {}",
                line(each.call.site),
                value(each.call)
            ));
        }
        let mut terms = Terms::new(reader);
        let mut conditions =
            Conditions::new(&mut terms, run, run.checks().map(|it| it[0].dead.is_none()));
        let open: Vec<_> = (0..run.trace.checks.len())
            .map(|at| conditions.open(at))
            .collect();
        for (assertions, open) in run.checks().zip(open) {
            for assertion in assertions {
                lines.push(format!(
                    "  {}: asserts {assertion}",
                    line(assertion.check.anchor)
                ));
                let observations = assertion.observations(reader);
                lines.extend(observations.iter().map(|it| format!("      observes {it}")));
            }
            let open = open.iter().map(|it| (it.kind, line(it.site)));
            lines.extend(
                open.map(|(kind, line)| format!("      depends on the {kind:?} of line {line}")),
            );
        }
    }
    lines.join("\n") + "\n"
}

impl Display for Assertion<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if !self.options.is_empty() {
            let options = self.options.iter().map(|it| joined(it, " and "));
            return write!(out, "({})", joined(options, ") or ("));
        }
        let not = if self.negated { "not " } else { "" };
        write!(out, "{} {not}{:?}", value(self.subject), self.relation)?;
        (self.expected.iter()).try_for_each(|it| write!(out, " {}", value(it)))?;
        let width = self
            .tolerance
            .width(self.value().and_then(|it| it.number()).unwrap_or(1.0));
        let remarks = [
            (!self.tolerance.is_exact()).then(|| format!("within {:e}", width.1)),
            self.is_partial.then(|| "in part".to_owned()),
            (self.claim.origin < Origin::Project)
                .then(|| format!("origin {:?}", self.claim.origin)),
            self.dead.map(|it| format!("dead: {it:?}")),
        ];
        remarks
            .iter()
            .flatten()
            .try_for_each(|it| write!(out, ", {it}"))
    }
}

impl Display for Observation<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self.source {
            Source::Result(call) => write!(out, "the result of {}", value(call)),
            Source::Failure(call) => write!(out, "the failure of {}", value(call)),
            Source::State(object) => write!(out, "the state of {}", value(object)),
            Source::Double(double) => write!(out, "the calls of {}", value(double)),
            Source::Unknown => return write!(out, "anything"),
        }?;
        self.path.iter().try_for_each(|step| match step {
            Step::Field(name) => write!(out, " .{name}"),
            Step::Index(place) => write!(out, " [{place}]"),
            Step::Item => write!(out, " [each]"),
            Step::Length => write!(out, " length"),
            Step::Holds(part) => write!(out, " holding {}", value(part)),
        })?;
        match (self.is_handed_on, self.is_direct) {
            (true, _) => write!(out, ", through a call"),
            (_, false) => write!(out, ", indirectly"),
            _ => Ok(()),
        }
    }
}

fn joined(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let parts: Vec<_> = parts.into_iter().map(|it| it.to_string()).collect();
    parts.join(separator)
}

fn value(value: V) -> String {
    spell(value, DEPTH)
}

fn spell(value: V, depth: usize) -> String {
    let inner = |part| spell(part, depth - 1);
    let parts = || {
        let mut parts = Vec::new();
        value.form.for_each_part(|part| parts.push(inner(part)));
        parts.join(", ")
    };
    let name = value.name().unwrap_or_default();
    match value.form {
        _ if depth == 0 => "…".to_owned(),
        Form::Null => "null".to_owned(),
        Form::Bool(truth) => truth.to_string(),
        Form::Number(number) => number.to_string(),
        Form::Text(text) => format!("{text:?}"),
        Form::External(path) => path.to_owned(),
        Form::List(_) => format!("[{}]", parts()),
        Form::Record { class, entries } => {
            let entry = |&(key, value): &(Option<_>, _)| {
                format!("{}: {}", key.map_or("…".to_owned(), inner), inner(value))
            };
            let class = class.map(inner).unwrap_or_default();
            format!("{class}{{{}}}", joined(entries.iter().map(entry), ", "))
        }
        Form::Member { owner, .. }
        | Form::Closure {
            receiver: Some(owner),
            ..
        } => {
            format!("{}.{name}", inner(owner))
        }
        Form::Closure { .. } | Form::Class { .. } | Form::Constant { .. } if !name.is_empty() => {
            name.to_owned()
        }
        Form::Index { owner, key } => format!("{}[{}]", inner(owner), inner(key)),
        Form::Call {
            callee, arguments, ..
        } => {
            let arguments = arguments.iter().map(|it| match it.name {
                Some(name) => format!("{name}={}", inner(it.value)),
                None => inner(it.value),
            });
            format!("{}({})", inner(callee), joined(arguments, ", "))
        }
        Form::Mock(mock) => match mock.parent {
            Some(parent) => format!("{}.{name}", inner(parent)),
            None => format!("Mock({name})"),
        },
        Form::Op(operator, _) => format!("{operator:?}({})", parts()),
        Form::Claim(relation, _) | Form::Variant(relation, _) | Form::Pattern(relation, _) => {
            format!("{relation:?}({})", parts())
        }
        ref form => format!("{}({})", <&str>::from(form), parts()),
    }
}
