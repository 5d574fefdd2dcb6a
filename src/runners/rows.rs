//! The rows that decorators give a test.

use super::run::Row;
use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Frame, V, named, positional};
use crate::lang::ir::Operator;
use crate::lang::ir::{Expr, Function};
use crate::lang::vocabulary::Role;

/// The decorators of a test, and then those of its class.
pub(super) fn decorators<'a>(function: &'a Function, class: Option<V<'a>>) -> Vec<&'a Expr> {
    let of_class = match class.map(|class| class.form) {
        Some(Form::Class { class, .. }) => &class.decorators[..],
        _ => &[],
    };
    function
        .decorators
        .iter()
        .rev()
        .chain(of_class.iter().rev())
        .collect()
}

pub(super) fn decorator_rows<'a>(
    ev: &mut Evaluator<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
    class: Option<V<'a>>,
) -> Vec<Row<'a>> {
    let scope = class.map_or(frame, |class| ev.class_scope(class, frame));
    let (mut listed, mut tables) = (Vec::new(), Vec::new());
    for decorator in decorators(function, class) {
        match ev.decorator_role(decorator) {
            Some(Role::Row) => {
                listed.insert(0, ev.eval_arguments(decorator.as_decorator().1, scope))
            }
            Some(Role::Table) => {
                let arguments = ev.eval_arguments(decorator.as_decorator().1, scope);
                tables.push(named_rows(ev, &arguments));
            }
            _ => {}
        }
    }
    for parameter in &function.parameters {
        for decorator in parameter
            .decorators
            .iter()
            .filter(|each| ev.decorator_role(each) == Some(Role::Table))
            .collect::<Vec<_>>()
        {
            let values = ev.eval_arguments(decorator.as_decorator().1, scope);
            tables.push(
                values
                    .into_iter()
                    .map(|value| {
                        vec![Argument {
                            name: parameter.name(),
                            ..value
                        }]
                    })
                    .collect(),
            );
        }
    }
    tables.push(listed);
    tables.into_iter().filter(|table| !table.is_empty()).fold(
        vec![Vec::new()],
        |rows, table: Vec<Row>| {
            ev.trace.incomplete |= rows.len() * table.len() > limits::TABLE_ROWS + 1;
            match rows.len() * table.len() > limits::TABLE_ROWS + 1 {
                // Side by side, every row of each table is still read once.
                true => (0..rows.len().max(table.len()))
                    .map(|at| [&rows[at % rows.len()][..], &table[at % table.len()]].concat())
                    .collect(),
                false => rows
                    .iter()
                    .flat_map(|row| table.iter().map(move |more| [&row[..], more].concat()))
                    .collect(),
            }
        },
    )
}

/// The rows of `parametrize("a, b", [...])`, or of a table without names.
fn named_rows<'a>(ev: &mut Evaluator<'a>, arguments: &[Argument<'a>]) -> Vec<Row<'a>> {
    let mut values = positional(arguments);
    let Some(first) = values.next().or(named(arguments, "argnames")) else {
        return Vec::new();
    };
    let Some(table) = values.next().or(named(arguments, "argvalues")) else {
        return table_rows(ev, Some(first));
    };
    let names: Vec<&str> = match first.form {
        Form::List(names) => names.iter().filter_map(|name| name.text()).collect(),
        _ => first
            .text()
            .unwrap_or_default()
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .collect(),
    };
    let site = table.site;
    let is_indirect = named(arguments, "indirect").is_some();
    let rows = ev
        .rows_of(table)
        .filter(|rows| !rows.is_empty())
        .unwrap_or_else(|| vec![ev.item_of(ev.changed(table), site)]);
    let is_bare = names.len() == 1 && first.text().is_some();
    let mut cell = |row: V<'a>, place: usize| match row.form {
        Form::List([only])
            if is_bare
                && row
                    .site
                    .module
                    .callee_spelling(row.site.span)
                    .ends_with("param") =>
        {
            *only
        }
        _ if is_bare => row,
        _ => ev.index(row, ev.own(Form::Number(place as f64), site), site),
    };
    let to_row = |row| {
        names
            .iter()
            .enumerate()
            .map(|(place, name)| Argument::new(Some(name), cell(row, place)))
            .collect()
    };
    rows.into_iter()
        .filter(|_| !is_indirect)
        .map(to_row)
        .collect()
}

/// The arguments of each run: one run for no table, and unknown ones for a table not written out.
pub(super) fn table_rows<'a>(
    ev: &mut Evaluator<'a>,
    table: Option<V<'a>>,
) -> Vec<Vec<Argument<'a>>> {
    let Some(table) = table else {
        return vec![Vec::new()];
    };
    // The cells of `Stream.of(2, 3).map(n -> Arguments.of(total(n), 37))` may be results.
    let mut anything = ev.any_arguments(table.site);
    if !table.is_own() {
        anything.value = ev.unknown(table.site);
    }
    let rows =
        (drawn_rows(ev, table).or_else(|| ev.rows_of(table))).filter(|rows| !rows.is_empty());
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

/// The rows of a table that is drawn in a template, under a heading of names between bars.
fn drawn_rows<'a>(ev: &mut Evaluator<'a>, table: V<'a>) -> Option<Vec<V<'a>>> {
    let Form::Op(Operator::Format, [heading, rest @ ..]) = table.form else {
        return None;
    };
    let name = |it: &'a str| Some(ev.own(Form::Text(it.trim()), heading.site));
    let names: Vec<_> = heading.text()?.split('|').map(name).collect();
    let is_bar = |it: &V| {
        it.text()
            .is_some_and(|text| !text.is_empty() && matches!(text.trim(), "" | "|"))
    };
    let cells: Vec<_> = rest.iter().copied().filter(|it| !is_bar(it)).collect();
    (cells.len() % names.len() == 0).then_some(())?;
    let row = |cells: &[V<'a>]| {
        let entries: Vec<_> = names.iter().copied().zip(cells.iter().copied()).collect();
        ev.record(None, &entries, table.site)
    };
    let rows: Vec<_> = cells.chunks(names.len()).map(row).collect();
    ev.rows_of(ev.list(&rows, table.site))
}
