//! The rows that decorators give a test.

use super::machine::Machine;
use super::run::Row;
use super::value::{Argument, Form, Frame, V, named, positional};
use crate::base::limits;
use crate::lang::ir::{Expr, Function};
use crate::lang::vocabulary::Role;

impl<'a> Machine<'a> {
    /// The decorators of a test, and then those of its class.
    pub(super) fn decorators(&self, function: &'a Function, class: Option<V<'a>>) -> Vec<&'a Expr> {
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

    pub(super) fn decorator_rows(
        &mut self,
        function: &'a Function,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
    ) -> Vec<Row<'a>> {
        let scope = class.map_or(frame, |class| self.class_scope(class, frame));
        let (mut listed, mut tables) = (Vec::new(), Vec::new());
        for decorator in self.decorators(function, class) {
            match self.decorator_role(decorator) {
                Some(Role::Row) => {
                    listed.insert(0, self.eval_arguments(decorator.as_decorator().1, scope))
                }
                Some(Role::Table) => {
                    let arguments = self.eval_arguments(decorator.as_decorator().1, scope);
                    tables.push(self.named_rows(&arguments));
                }
                _ => {}
            }
        }
        for parameter in &function.parameters {
            for decorator in parameter
                .decorators
                .iter()
                .filter(|each| self.decorator_role(each) == Some(Role::Table))
                .collect::<Vec<_>>()
            {
                let values = self.eval_arguments(decorator.as_decorator().1, scope);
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
                self.trace.incomplete |= rows.len() * table.len() > limits::TABLE_ROWS + 1;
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
    fn named_rows(&mut self, arguments: &[Argument<'a>]) -> Vec<Row<'a>> {
        let mut values = positional(arguments);
        let Some(first) = values.next().or(named(arguments, "argnames")) else {
            return Vec::new();
        };
        let Some(table) = values.next().or(named(arguments, "argvalues")) else {
            return self.table_rows(Some(first));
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
        let rows = self
            .rows_of(table)
            .filter(|rows| !rows.is_empty())
            .unwrap_or_else(|| vec![self.item_of(self.changed(table), site)]);
        let is_bare = names.len() == 1 && first.text().is_some();
        let mut cell = |row: V<'a>, place: usize| match row.form {
            Form::List([only]) if is_bare && row.site.text().contains("param(") => *only,
            _ if is_bare => row,
            _ => self.index(row, self.own(Form::Number(place as f64), site), site),
        };
        let to_row = |row| {
            names
                .iter()
                .enumerate()
                .map(|(place, name)| Argument {
                    name: Some(name),
                    value: cell(row, place),
                    spread: false,
                })
                .collect()
        };
        rows.into_iter()
            .filter(|_| !is_indirect)
            .map(to_row)
            .collect()
    }
}
