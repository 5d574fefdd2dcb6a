//! The constant folder: works out what a symbolic value comes to, where that is certain.

mod datum;
mod operations;

pub use datum::{Datum, all, any, is_built};
pub use operations::{apply, finds};

use super::Evaluator;
use super::value::{Form, Site, V, positional};

use crate::lang::ir::{ClassKind, Nuance, Operator};
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{Position, Relation};

/// Values are read no deeper than this, since constants may name one another in a ring.
const DEPTH: usize = 24;

/// Without an evaluator it folds only literals; with one, also constants and library calls.
pub(super) struct ConstantFolder<'f, 'a> {
    ev: Option<&'f mut Evaluator<'a>>,
    depth: usize,
}

pub fn number(value: V) -> Option<f64> {
    ConstantFolder::new(None).fold(value)?.number()
}

/// Whether a regular expression is found in every text: it takes an empty one, and asks for no end.
pub fn finds_always(pattern: &str) -> bool {
    let open = pattern.strip_suffix(".*$").unwrap_or(pattern);
    !["$", "\\z", "\\B"].iter().any(|end| open.contains(end))
        && operations::finds(open, "") == Some(true)
}

/// Whether a condition holds, going by literals alone.
pub fn truth(value: V) -> Option<bool> {
    ConstantFolder::new(None).truth(value)
}

/// As [`truth`], with the project's constants read too.
pub fn truth_with_constants<'a>(ev: &mut Evaluator<'a>, value: V<'a>) -> Option<bool> {
    ConstantFolder::new(Some(ev)).truth(value)
}

pub fn equal<'a>(left: V<'a>, right: V<'a>) -> Option<bool> {
    match (left.text(), right.text()) {
        (Some(left), Some(right)) if left == right => Some(true),
        _ => ConstantFolder::new(None).equal(left, right),
    }
}

impl<'f, 'a> ConstantFolder<'f, 'a> {
    pub fn new(ev: Option<&'f mut Evaluator<'a>>) -> Self {
        ConstantFolder { ev, depth: 0 }
    }

    pub fn datum(&mut self, value: V<'a>) -> Datum<'a> {
        self.fold(value).unwrap_or(Datum::Unknown)
    }

    fn fold(&mut self, value: V<'a>) -> Option<Datum<'a>> {
        self.deeper(|folder| folder.form(value))
            .filter(|datum| !datum.is_unknown())
    }

    fn deeper<R>(&mut self, fold: impl FnOnce(&mut Self) -> Option<R>) -> Option<R> {
        (self.depth < DEPTH).then_some(())?;
        self.depth += 1;
        let result = fold(self);
        self.depth -= 1;
        result
    }

    fn each(&mut self, values: impl IntoIterator<Item = V<'a>>) -> Option<Vec<Datum<'a>>> {
        values.into_iter().map(|value| self.fold(value)).collect()
    }

    pub fn truth(&mut self, value: V<'a>) -> Option<bool> {
        match value.form {
            Form::List([_, ..])
            | Form::Record {
                class: None,
                entries: [_, ..],
            }
            | Form::Closure { .. }
            | Form::Class { .. }
            | Form::Op(Operator::Lazy, _) => Some(true),
            Form::Op(Operator::And, parts) => all(parts.iter().map(|part| self.truth(part))),
            Form::Op(Operator::Or, parts) => any(parts.iter().map(|part| self.truth(part))),
            _ => self.fold(value)?.truth(value.site.module.language),
        }
    }

    fn equal(&mut self, left: V<'a>, right: V<'a>) -> Option<bool> {
        self.fold(left)?.equals(&self.fold(right)?)
    }

    fn form(&mut self, value: V<'a>) -> Option<Datum<'a>> {
        Some(match value.form {
            Form::Null => Datum::Null,
            Form::Bool(truth) => Datum::Bool(truth),
            Form::Number(number) => Datum::Number(number),
            Form::Text(text) => Datum::literal(text),
            // Some of its items may be equal.
            Form::List(items)
                if value.nuance() == Nuance::Set && !items.iter().all(|it| it.is_scalar()) =>
            {
                return None;
            }
            Form::List(items) => Datum::List(items.iter().map(|item| self.datum(item)).collect()),
            Form::Op(operator, operands) => self.operation(operator, operands, value)?,
            Form::Claim(relation, operands) => Datum::Bool(self.holds(relation, operands, value)?),
            _ if self.ev.is_some() => self.read(value)?,
            _ => return None,
        })
    }

    fn operation(&mut self, operator: Operator, operands: &[V<'a>], whole: V) -> Option<Datum<'a>> {
        let language = whole.site.module.language;
        Some(match (operator, operands) {
            (Operator::Not, [inner]) => Datum::Bool(!self.truth(inner)?),
            (Operator::Cast | Operator::Unwrap, [inner]) => {
                let is_kept = |datum: &Datum| {
                    operator == Operator::Unwrap
                        || datum.number().is_none_or(|it| it.fract() == 0.0)
                };
                self.fold(inner).filter(is_kept)?
            }
            (Operator::And | Operator::Or | Operator::Coalesce, [earlier @ .., last]) => {
                for operand in earlier {
                    let goes_on = match operator {
                        Operator::Coalesce => self.fold(operand)?.equals(&Datum::Null),
                        _ => self
                            .truth(operand)
                            .map(|truth| truth == (operator == Operator::And)),
                    };
                    match goes_on {
                        Some(true) => {}
                        Some(false) => return self.fold(operand),
                        // A later operand may still decide.
                        None => {
                            return self.fold(last).filter(|last| {
                                matches!(
                                    (operator, last),
                                    (Operator::And, Datum::Bool(false))
                                        | (Operator::Or, Datum::Bool(true))
                                )
                            });
                        }
                    }
                }
                self.fold(last)?
            }
            (Operator::Range, [low, high]) => Datum::Range(
                self.fold(low)?.number()?,
                self.fold(high)?.number()?,
                whole.nuance() == Nuance::ClosedRange,
            ),
            (Operator::Combine, [_]) => Datum::Regex(whole.regex()?.into()),
            // `Array(3).fill(item)`
            (Operator::Combine, [list, item]) if list.name() == Some("Array") => {
                apply(Term::Fill, &[self.fold(list)?, self.datum(item)], language)
            }
            (Operator::Combine, [item, count]) if whole.nuance() == Nuance::Repetition => {
                let once = Datum::List([self.datum(item)].into());
                apply(Term::Repeat, &[once, self.fold(count)?], language)
            }
            (Operator::Combine | Operator::Lazy, _) => return None,
            _ => operations::operate(operator, &self.each(operands.iter().copied())?, language)?,
        })
    }

    fn holds(&mut self, relation: Relation, operands: &[V<'a>], claim: V) -> Option<bool> {
        let Site { module, span } = claim.site;
        let mut order = |left, right| operations::order(&self.fold(left)?, &self.fold(right)?);
        match (relation, operands) {
            (Relation::Pass, _) => Some(true),
            (Relation::Less, [left, right]) => Some(order(left, right)?.is_lt()),
            (Relation::LessEqual, [left, right]) => Some(order(left, right)?.is_le()),
            (Relation::Greater, [left, right]) => Some(order(left, right)?.is_gt()),
            (Relation::GreaterEqual, [left, right]) => Some(order(left, right)?.is_ge()),
            (Relation::Equal | Relation::Identical, [left, right]) => self.equal(left, right),
            (Relation::Truthy, [operand, ..]) => self.truth(operand),
            (Relation::Exists, [operand, ..]) => match operand.form {
                Form::List(_)
                | Form::Record { .. }
                | Form::Closure { .. }
                | Form::Text(_)
                | Form::Variant(Relation::Exists, _) => Some(true),
                _ => (self
                    .fold(operand)?
                    .equals(&Datum::Null)
                    .map(|is_null| !is_null))
                .filter(|exists| *exists || self.ev.is_none() || claim.nuance() != Nuance::Strict),
            },
            (Relation::Ok | Relation::Err, [operand])
                if let Form::Variant(variant, _) = operand.form =>
            {
                Some(variant == relation)
            }
            (Relation::Err, [operand]) if matches!(operand.form, Form::Null) => Some(false),
            // A matcher may mean more by the relations below than an operator does.
            _ if self.ev.is_none() => None,
            (Relation::Variant, [subject, pattern]) => {
                match (self.fold(subject)?, self.fold(pattern)?) {
                    (subject, range @ Datum::Range(..)) => operations::contains(&range, &subject),
                    (subject, pattern) => subject.equals(&pattern),
                }
            }
            (Relation::Contains, [whole, item]) => {
                operations::contains(&self.fold(whole)?, &self.fold(item)?)
            }
            (Relation::Type, [subject, class]) => {
                operations::is_a(&self.fold(subject)?, &self.fold(class)?, module.language)
            }
            (Relation::Type, [subject]) => {
                let question = term(
                    module.language,
                    Position::Function,
                    module.callee_spelling(span),
                )?;
                apply(question, &[self.fold(subject)?], module.language).truth(module.language)
            }
            _ => None,
        }
    }

    /// The forms that take reading the implementation, or knowing a library.
    fn read(&mut self, value: V<'a>) -> Option<Datum<'a>> {
        let language = value.site.module.language;
        Some(match value.form {
            Form::Record { class: None, .. } => self.fields(value)?,
            Form::Variant(Relation::Exists | Relation::Ok, part) | Form::ReadBack(part) => {
                self.fold(part)?
            }
            Form::Changed(part) => match part.form {
                Form::Constant { bind, class, .. } if class.is_some() || bind.is_constant => {
                    self.fold(part)?
                }
                _ if part.is_filled() => self.fold(part)?,
                _ => is_built(part).then_some(Datum::Object(value))?,
            },
            Form::Constant {
                class: Some(class), ..
            } if matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Enum) =>
            {
                let held = self.held(value).filter(|held| held.is_scalar());
                Datum::Variant(
                    value,
                    held.map_or(Datum::Unknown, |held| self.datum(held)).into(),
                )
            }
            Form::Call {
                callee, arguments, ..
            } if let Some(operation) = library_term(callee)
                && arguments.iter().all(|each| each.name.is_none())
                && let Some(operands) =
                    self.each(callee.receiver().into_iter().chain(positional(arguments)))
                && !matches!(operands[..], [Datum::Object(_), ..]) =>
            {
                apply(operation, &operands, language)
            }
            _ if is_built(value) => Datum::Object(value),
            Form::External("NaN" | "math.nan") => Datum::Number(f64::NAN),
            Form::External("Infinity" | "math.inf") => Datum::Number(f64::INFINITY),
            Form::External(_) => Datum::Object(value),
            Form::Constant { .. } => self
                .held(value)
                .and_then(|held| self.fold(held))
                .unwrap_or(Datum::Object(value)),
            Form::Member { .. } | Form::Index { .. } | Form::Call { .. }
                if let Some(held) = self.held(value) =>
            {
                self.fold(held)?
            }
            Form::Member { owner, name } => match self.fold(owner)? {
                Datum::Variant(_, held) if name == "value" => (*held).clone(),
                record @ Datum::Record(_) if language.semantics().items_are_members => {
                    record.entry(name).cloned().unwrap_or(Datum::Null)
                }
                _ => return None,
            },
            Form::Index { owner, key } => match (self.fold(owner)?, self.fold(key)?) {
                (Datum::List(items), Datum::Number(at @ 0.0..)) => items.get(at as usize)?.clone(),
                (record, Datum::Text(key)) => record.entry(&key)?.clone(),
                _ => return None,
            },
            _ => return None,
        })
    }

    fn held(&mut self, value: V<'a>) -> Option<V<'a>> {
        Some(self.ev.as_mut()?.held(value)).filter(|held| !std::ptr::eq(*held, value))
    }

    /// The fields of a record, whatever its class and wherever it has been passed before.
    pub fn fields(&mut self, value: V<'a>) -> Option<Datum<'a>> {
        let Form::Record { entries, .. } = self.ev.as_mut()?.held(value.peeled()).form else {
            return None;
        };
        let mut fields = Vec::new();
        for &(key, value) in entries {
            match key.map(|key| self.datum(key)) {
                Some(Datum::Text(name)) => fields.push((name, self.datum(value))),
                None if let Some(Datum::Record(spread)) =
                    self.deeper(|folder| folder.fields(value)) =>
                {
                    fields.extend(spread.iter().cloned())
                }
                _ => return None,
            }
        }
        Some(Datum::Record(fields.into()))
    }
}

fn library_term(callee: V) -> Option<Term> {
    let language = callee.site.module.language;
    match callee.form {
        Form::External(name) => term(language, Position::Function, name),
        Form::Member { name, .. } => term(language, Position::Method, name),
        _ => None,
    }
}
