//! The rows that decorators give a test.

use super::run::Row;
use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Frame, Site, V, named, positional};
use crate::lang::ir::{Expr, Function, Operator};
use crate::lang::vocabulary::{Role, RunnerRole};

/// The decorators of a test, and then those of its class.
pub(super) fn decorators<'a>(function: &'a Function, class: Option<V<'a>>) -> Vec<&'a Expr> {
    let of_class = match class.map(|class| class.form) {
        Some(Form::Class { class, .. }) => &class.decorators[..],
        _ => &[],
    };
    of_class.iter().chain(&function.decorators).rev().collect()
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
            Some(Role::Runner(RunnerRole::Row)) => {
                listed.insert(0, ev.eval_arguments(decorator.as_decorator().1, scope))
            }
            Some(Role::Runner(RunnerRole::Table)) => {
                let arguments = ev.eval_arguments(decorator.as_decorator().1, scope);
                tables.push(named_rows(ev, &arguments));
            }
            _ => {}
        }
    }
    // `fn total(#[values(1, 2)] count: u32)`
    for parameter in &function.parameters {
        for decorator in &parameter.decorators {
            if ev.decorator_role(decorator) == RunnerRole::Table {
                let name = parameter.name();
                let values = ev.eval_arguments(decorator.as_decorator().1, scope);
                let rows = values.into_iter().map(|it| vec![Argument { name, ..it }]);
                tables.push(rows.collect());
            }
        }
    }
    tables.push(listed);
    let mut rows = vec![Vec::new()];
    for table in tables.into_iter().filter(|table| !table.is_empty()) {
        let (old, new) = (rows.len(), table.len());
        let is_too_large = old * new > limits::TABLE_ROWS + 1;
        ev.trace.incomplete |= is_too_large;
        let joined = |row: usize, more: usize| [&rows[row][..], &table[more]].concat();
        rows = match is_too_large {
            // Side by side, every row of each table is still read once.
            true => (0..old.max(new))
                .map(|at| joined(at % old, at % new))
                .collect(),
            false => (0..old * new)
                .map(|at| joined(at / new, at % new))
                .collect(),
        };
    }
    rows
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
        _ => {
            let names = first.text().unwrap_or_default().split(',').map(str::trim);
            names.filter(|name| !name.is_empty()).collect()
        }
    };
    let site = table.site;
    let rows = ev.rows_of(table).filter(|rows| !rows.is_empty());
    let mut rows = rows.unwrap_or_else(|| vec![ev.item_of(ev.changed(table), site)]);
    // With `indirect`, the cells go to fixtures.
    rows.retain(|_| named(arguments, "indirect").is_none());
    let is_bare = names.len() == 1 && first.text().is_some();
    let is_param = |it: Site| it.module.callee_spelling(it.span).ends_with("param");
    let mut cell = |row: V<'a>, place: usize| match row.form {
        Form::List([only]) if is_bare && is_param(row.site) => *only,
        _ if is_bare => row,
        _ => ev.index(row, ev.own(Form::Number(place as f64), site), site),
    };
    let to_row = |row| {
        let cells = (0..names.len()).map(|at| Argument::new(Some(names[at]), cell(row, at)));
        cells.collect()
    };
    rows.into_iter().map(to_row).collect()
}

/// The arguments of each run: one run for no table, and unknown ones for a table not written out.
pub(super) fn table_rows<'a>(ev: &mut Evaluator<'a>, table: Option<V<'a>>) -> Vec<Row<'a>> {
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
    rows.map_or(vec![vec![anything]], |it| {
        it.into_iter().map(spread).collect()
    })
}

/// The rows of Jest's ``each`count | total ${2} | ${43}` ``.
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
