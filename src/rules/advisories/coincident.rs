//! `coincident-data`: ids that equal their positions, so that reading either gives the answer.

use super::{Advice, Row, parameter_names, quoted};
use crate::base::naming;
use crate::eval::value::{Argument, Form, V, positional};
use crate::eval::{Reader, fold};
use crate::lang::ir::{Kind, Operator};
use crate::lang::vocabulary::{LibraryRole, Relation, Role};
use crate::model::checks::Assertion;

/// Fewer records than this coincide too easily to be worth a note.
const FEWEST: usize = 3;
const IDENTIFIERS: [&str; 8] = ["id", "ids", "key", "keys", "rank", "ranks", "pk", "pks"];
/// What a function with such a word in its name gives is no id.
const QUANTITIES: [&str; 9] = [
    "count", "len", "length", "size", "total", "sum", "index", "position", "num",
];

/// Records whose `field` equals their position.
struct Coincidence<'a> {
    field: &'a str,
    numbers: Vec<f64>,
    records: V<'a>,
}

pub(super) fn advise<'a>(reader: &mut Reader<'a>, rows: &[Row<'_, 'a>]) -> Option<Advice<'a>> {
    rows.iter().find_map(|row| {
        let mut expectations = row
            .independent()
            .filter_map(|it| Some((it, expected_numbers(it)?)))
            .peekable();
        expectations.peek()?;
        let calls: Vec<_> = row.run.trace.calls.iter().map(|each| each.call).collect();
        let found = coincidences(reader, &calls);
        expectations.find_map(|(assertion, expected)| {
            let coincidence = found.iter().find(|each| {
                expected.iter().all(|number| each.numbers.contains(number))
                    && gives_field(reader, assertion.subject, each.field)
            })?;
            let message = format!(
                "each record's {} equals its position, so code that reads the position passes too",
                quoted(Some(coincidence.field), "id")
            );
            Some(Advice {
                related: Some(coincidence.records.site),
                ..Advice::at(assertion.check.anchor, message)
            })
        })
    })
}

/// The numbers of an expected value that is made of nothing else.
fn expected_numbers(assertion: &Assertion) -> Option<Vec<f64>> {
    let mut found = Vec::new();
    let expects_them = (assertion.is_equality() || assertion.relation == Relation::Contains)
        && !assertion.negated
        && !matches!(assertion.subject.form, Form::Op(Operator::Length, _))
        && numbers(assertion.value()?, &mut found);
    (expects_them && !found.is_empty()).then_some(found)
}

fn numbers(value: V, found: &mut Vec<f64>) -> bool {
    match value.peeled().form {
        Form::Number(number) => {
            found.push(number);
            true
        }
        Form::List(items) => items.iter().all(|item| numbers(item, found)),
        Form::Variant(Relation::Ok | Relation::Exists, inner) => numbers(inner, found),
        Form::Call {
            role: Some(Role::Library(LibraryRole::Collection | LibraryRole::Convert)),
            arguments: [items],
            ..
        } => numbers(items.value, found),
        _ => false,
    }
}

/// Among the lists that calls are given, and among calls that are each given one record.
fn coincidences<'a>(reader: &mut Reader<'a>, calls: &[V<'a>]) -> Vec<Coincidence<'a>> {
    let (mut found, mut series) = (Vec::new(), Vec::<Vec<V>>::new());
    for &call in calls {
        let Form::Call { arguments, .. } = call.form else {
            continue;
        };
        for argument in arguments {
            in_argument(reader, argument.value, 0, &mut found);
        }
        let record = match arguments {
            [only] if !only.value.is_scalar() => only.value,
            _ => call,
        };
        if counts_from_zero(record) || !series.is_empty() {
            let is_alike = |records: &&mut Vec<V<'a>>| {
                records[0].name() == record.name()
                    && !records
                        .iter()
                        .any(|each| each.identity() == record.identity())
            };
            let has_room = series.len() < 8;
            match series
                .iter_mut()
                .filter(|each| each.len() < 64)
                .find(is_alike)
            {
                Some(records) => records.push(record),
                None if has_room && counts_from_zero(record) => series.push(vec![record]),
                None => {}
            }
        }
    }
    found.extend(
        series
            .iter()
            .filter_map(|records| among(reader, records, records[0])),
    );
    found
}

fn in_argument<'a>(
    reader: &mut Reader<'a>,
    value: V<'a>,
    depth: usize,
    found: &mut Vec<Coincidence<'a>>,
) {
    let value = value.peeled();
    match value.form {
        Form::List(records) => found.extend(among(reader, records, value)),
        Form::Op(Operator::Combine, &[over, record]) => found.extend(counted(reader, over, record)),
        Form::Call {
            callee,
            arguments: [record],
            role: Some(_),
            ..
        } if let Form::Member { owner, .. } = callee.form => {
            found.extend(counted(reader, owner, record.value));
        }
        Form::Record { entries, .. } if depth < 2 => {
            let keys = entries
                .iter()
                .map(|(key, _)| key.and_then(|key| key.number()));
            found.extend(coincidence("key", keys, value));
            for (_, part) in entries {
                in_argument(reader, part, depth + 1, found);
            }
        }
        _ => {}
    }
}

fn among<'a>(reader: &mut Reader<'a>, records: &[V<'a>], whole: V<'a>) -> Option<Coincidence<'a>> {
    if records.len() < FEWEST || !counts_from_zero(records[0]) {
        return None;
    }
    let names = identifiers(reader, records[0]);
    let fields: Vec<_> = (records.iter())
        .map(|record| identifiers(reader, record))
        .collect();
    names.into_iter().find_map(|(name, _)| {
        let ids =
            (fields.iter()).map(|fields| fields.iter().find(|(own, _)| *own == name)?.1.number());
        coincidence(name, ids, whole)
    })
}

/// `[Hold(id=i) for i in range(5)]` or `(0..5).map(|id| Hold { id })`.
fn counted<'a>(reader: &mut Reader<'a>, over: V<'a>, record: V<'a>) -> Option<Coincidence<'a>> {
    let bounds: Vec<_> = match over.form {
        Form::Op(Operator::Range, bounds) => bounds.to_vec(),
        Form::Call { arguments, .. } if over.name() == Some("range") => {
            positional(arguments).collect()
        }
        _ => return None,
    };
    let count = match bounds[..] {
        [end] => fold::number(end)?,
        [start, end] if start.number() == Some(0.0) => fold::number(end)?,
        _ => return None,
    };
    let is_counter = |id: V| matches!(id.peeled().form, Form::Item(own) if std::ptr::eq(own, over));
    let (field, _) = (identifiers(reader, record).into_iter()).find(|(_, id)| is_counter(id))?;
    let ids = (0..(count as u32).min(1000)).map(|id| Some(f64::from(id)));
    coincidence(field, ids, record)
}

fn coincidence<'a>(
    field: &'a str,
    ids: impl Iterator<Item = Option<f64>>,
    records: V<'a>,
) -> Option<Coincidence<'a>> {
    let numbers: Vec<_> = (ids.enumerate())
        .filter_map(|(place, id)| id.filter(|id| *id == place as f64))
        .collect();
    (numbers.len() >= FEWEST).then_some(Coincidence {
        field,
        numbers,
        records,
    })
}

/// A quick look that spares naming the fields of nearly every value.
fn counts_from_zero(record: V) -> bool {
    let mut has_zero = false;
    (record.peeled().form).for_each_part(|part| has_zero |= part.peeled().number() == Some(0.0));
    has_zero
}

/// The fields of a record whose names say that they identify or rank it.
fn identifiers<'a>(reader: &mut Reader<'a>, record: V<'a>) -> Vec<(&'a str, V<'a>)> {
    let mut fields: Vec<_> = match record.peeled().form {
        Form::Record { entries, .. } => (entries.iter())
            .filter_map(|&(key, value)| Some((key?.text()?, value.peeled())))
            .collect(),
        // A pair such as `(0, "ada")`.
        Form::List(&[first, second, ..]) if second.text().is_some() => vec![("key", first)],
        Form::Call {
            callee, arguments, ..
        } => {
            let mut in_order = parameter_names(reader, callee).into_iter();
            let named = |each: &Argument<'a>| {
                Some((each.name.or_else(|| in_order.next()?)?, each.value.peeled()))
            };
            arguments.iter().filter_map(named).collect()
        }
        _ => Vec::new(),
    };
    fields.retain(|(name, _)| is_identifier(name));
    fields
}

fn is_identifier(name: &str) -> bool {
    naming::words(name)
        .last()
        .is_some_and(|word| IDENTIFIERS.contains(&word.as_str()))
}

/// Whether the checked value is that field of the records, rather than a count that happens to fit.
fn gives_field<'a>(reader: &mut Reader<'a>, actual: V<'a>, field: &str) -> bool {
    let is_it = |name: &str| name == field || is_identifier(name);
    match actual.peeled().form {
        _ if actual.is_own() => false,
        Form::Member { name, .. } => is_it(name),
        Form::Index { owner, key } => match key.text() {
            Some(name) => is_it(name),
            None => gives_field(reader, owner, field),
        },
        Form::List([.., last]) | Form::Op(Operator::Combine | Operator::Lazy, [.., last]) => {
            gives_field(reader, last, field)
        }
        Form::Call {
            callee, arguments, ..
        } => {
            let name = callee.name().unwrap_or_default();
            if naming::words(name).any(|word| QUANTITIES.contains(&word.as_str())) {
                return false;
            }
            match reader.function_of(callee).map(|function| function.form) {
                Some(Form::Closure { function, .. }) => {
                    let mut reads_it = false;
                    function.body.walk(&mut |part| {
                        reads_it |= matches!(&part.kind, Kind::Text(key) if key == field)
                            || part.last_name() == Some(field);
                        !reads_it
                    });
                    reads_it || naming::words(name).any(|word| is_identifier(&word))
                }
                _ => {
                    let receiver = match callee.form {
                        Form::Member { owner, .. } => Some(owner),
                        _ => None,
                    };
                    let mut sources = positional(arguments).chain(receiver);
                    is_identifier(name)
                        || matches!(actual.peeled().form, Form::Call { role: Some(_), .. })
                            && sources.any(|source| gives_field(reader, source, field))
                }
            }
        }
        _ => false,
    }
}
