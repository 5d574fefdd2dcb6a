//! The answers that a function keeps for particular inputs, or for when tests run.
//!
//! ```python
//! def add(a, b):
//!     if (a, b) == (2, 3):            # a special case: `a` and `b` are pinned, and the answer is 5
//!         return 5
//!     if "pytest" in sys.modules:     # a test mode
//!         return 0
//!     return a - b                    # the general path
//! ```

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;

use super::flow::{Flow, Options, Value};
use super::summary::{Exit, Id, Term};
use crate::base::naming;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Site};
use crate::lang::ir::{Expr, Kind, Name, Operator};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{self, term};

/// A function with more ways to answer is a table.
const MOST_PATHS: usize = 64;
const LITERAL_DEPTH: usize = 4;
/// `pattern.test(text)` has nothing to do with tests.
const REGEX_METHOD: &str = "test";

/// One scalar that is written out.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Bool(bool),
    Number(f64),
    Text(Name),
}

/// No literal is NaN.
impl Eq for Literal {}

impl Hash for Literal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Literal::Bool(truth) => truth.hash(state),
            // `-0.0` equals `0.0`, and this sum is `0.0` for both.
            Literal::Number(number) => (number + 0.0).to_bits().hash(state),
            Literal::Text(text) => text.hash(state),
        }
    }
}

/// One way to answer.
pub struct AnswerPath<'a> {
    pub value: Value,
    /// The scalars of the answer, if all of it is written out.
    pub literals: Option<Vec<Literal>>,
    pub pins: Vec<Pin<'a>>,
    /// A condition on the way that asks whether tests are running, with the name that shows it.
    pub test_mode: Option<(Site<'a>, Name)>,
    /// It is one row of a table in which the answer is looked up.
    pub is_looked_up: bool,
}

/// A condition that an input equals something written out. Two on one subject are alternatives.
pub struct Pin<'a> {
    pub subject: Value,
    pub literals: Vec<Literal>,
    pub site: Site<'a>,
}

impl Literal {
    pub fn of(datum: Datum) -> Option<Literal> {
        match datum {
            Datum::Bool(truth) => Some(Literal::Bool(truth)),
            Datum::Number(number) => Some(Literal::Number(number)),
            Datum::Text(text) => Some(Literal::Text((&*text).into())),
            _ => None,
        }
    }

    /// Those that stand anywhere in some code.
    pub fn all_in(code: &Expr) -> Vec<Literal> {
        let mut found = Vec::new();
        code.walk(&mut |part| {
            found.push(match &part.kind {
                Kind::Op(Operator::Negate, inner) if let Kind::Number(it) = inner[0].kind => {
                    Literal::Number(-it)
                }
                Kind::Bool(truth) => Literal::Bool(*truth),
                Kind::Number(number) => Literal::Number(*number),
                Kind::Text(text) => Literal::Text(text.clone()),
                _ => return true,
            });
            false
        });
        found
    }
}

impl<'a> Flow<'_, 'a> {
    /// Only the function's own branches are told apart. None if it has too many.
    pub fn answer_paths(&mut self) -> Option<Vec<AnswerPath<'a>>> {
        let own = |id| Value { scope: 0, id };
        let answers = self.summary().answers.iter();
        let guard = |id| (own(id), true);
        let mut open: Vec<_> = answers
            .map(|it| (own(it.value), Vec::from_iter(it.guard.map(guard))))
            .collect();
        let mut paths: Vec<AnswerPath> = Vec::new();
        for _ in 0..MOST_PATHS {
            let Some((value, conditions)) = open.pop() else {
                // `if TESTING: return total` above a line that logs, and `return total`.
                let text = |it: &AnswerPath| self.site(it.value).text();
                let is_one_answer = paths.iter().all(|it| text(it) == text(&paths[0]));
                for path in &mut paths {
                    let on_the_way = path.test_mode.take().filter(|_| !is_one_answer);
                    path.test_mode = on_the_way.or_else(|| self.test_mode_within(path.value));
                }
                return Some(paths);
            };
            let operands = self.operands(value);
            match *self.term(value) {
                Term::Choice(count) => open.extend((0..count).map(|at| {
                    let tests = operands[count..].iter().zip(0..=at);
                    // An arm that returns or raises leaves a test without an option.
                    let tests = tests.filter(|_| operands.len() == 2 * count - 1);
                    let tests = tests.map(|(&test, arm)| (test, arm == at));
                    (
                        operands[at],
                        conditions.iter().copied().chain(tests).collect(),
                    )
                })),
                // `KNOWN[key] ?? general`
                Term::Op(Operator::Coalesce | Operator::Or) if self.rows(operands[0]).is_some() => {
                    open.extend(operands.into_iter().map(|it| (it, conditions.clone())));
                }
                _ if let Some((rows, default)) = self.rows(value) => {
                    paths.extend(rows);
                    open.extend(default.map(|it| (it, conditions)));
                }
                _ => paths.push(self.answer_path(value, conditions)),
            }
        }
        None
    }

    /// A test mode that decides whether the function fails: `limit = 23 if TESTING else 24`.
    pub fn test_mode_of_refusals(&mut self) -> Option<(Site<'a>, Name)> {
        let refusals = self.summary().refusals.iter().take(MOST_PATHS);
        let mut refusals = refusals.map(|&id| Value { scope: 0, id });
        refusals.find_map(|it| self.answer_path(it, vec![(it, true)]).test_mode)
    }

    /// The inputs that the condition of each `raise` or returned error pins.
    pub fn refused_inputs(&mut self) -> Vec<Vec<Pin<'a>>> {
        let summary = self.summary();
        let exits = summary.exits.iter().take(MOST_PATHS);
        let pins = |exit: &Exit| {
            let (code, holds) = exit.condition.zip(exit.taken_when)?;
            let at = summary.nodes.iter().rposition(|it| it.code == code)?;
            let condition = Value {
                scope: 0,
                id: Id(at as u32),
            };
            Some(self.answer_path(condition, vec![(condition, holds)]).pins)
        };
        exits.filter_map(pins).collect()
    }

    /// For `TABLE[key]` or `TABLE.get(key, default)`, a path for each row, and the default.
    fn rows(&mut self, value: Value) -> Option<(Vec<AnswerPath<'a>>, Option<Value>)> {
        let [value] = self.options(value).values[..] else {
            return None;
        };
        let operands = match self.term(value) {
            _ if value.scope > 0 => return None,
            // `answer, ok := known[key]`
            Term::Index if *self.term(self.operands(value)[1]) == Term::Number(0.0) => {
                return self.rows(self.operands(value)[0]);
            }
            Term::Index => self.operands(value),
            Term::Call(_) if self.called(value)?.starts_with("get") => self.given_to(value),
            _ => return None,
        };
        let (&[mut table, subject], default) = operands.split_first_chunk()?;
        table = *self.options(table).values.first()?;
        while *self.term(table) == Term::Passed {
            table = self.operands(table)[0];
        }
        let frame = Some(self.callee().frame).filter(|_| table.scope == 0)?;
        let code = match self.meaning(table).map(|it| it.peeled().form) {
            Some(Form::Constant {
                bind, frame: home, ..
            }) if std::ptr::eq(home.module, frame.module) => bind.value.as_ref()?,
            _ if matches!(self.term(table), Term::Record(_) | Term::Call(_)) => {
                self.callee().syntax()[self.node(table).code]
            }
            _ => return None,
        };
        let entries: Vec<_> = match &code.kind {
            Kind::Record(record) => record
                .entries
                .iter()
                .map(|(key, value)| Some((key.as_ref()?, value)))
                .collect::<Option<_>>()?,
            Kind::Call(call) if call.callee.last_name() == Some("of") => call
                .arguments
                .chunks_exact(2)
                .map(|it| (&it[0].value, &it[1].value))
                .collect(),
            _ => return None,
        };
        let row = |&(key, answer): &(&Expr, &Expr)| AnswerPath {
            value,
            literals: (!answer.any(|it| it.last_name().is_some())).then(|| Literal::all_in(answer)),
            pins: vec![Pin {
                subject,
                literals: Literal::all_in(key),
                site: frame.site(key.span),
            }],
            test_mode: None,
            is_looked_up: true,
        };
        (1..MOST_PATHS)
            .contains(&entries.len())
            .then(|| (entries.iter().map(row).collect(), default.first().copied()))
    }

    /// Each condition comes with whether it holds.
    fn answer_path(&mut self, value: Value, mut open: Vec<(Value, bool)>) -> AnswerPath<'a> {
        let mut path = AnswerPath {
            value,
            literals: (self.literals(value, 0))
                .or_else(|| Some(vec![Literal::of(self.constant(value)?)?])),
            pins: Vec::new(),
            test_mode: None,
            is_looked_up: false,
        };
        let mut seen = FxHashSet::default();
        while let Some((condition, holds)) = open.pop() {
            let operands = self.operands(condition).into_iter();
            match self.term(condition) {
                _ if !seen.insert((condition, holds)) => {}
                Term::Op(Operator::And | Operator::Or) => {
                    open.extend(operands.map(|it| (it, holds)))
                }
                Term::Op(Operator::Not) => open.extend(operands.map(|it| (it, !holds))),
                _ => {
                    let pins = self.pins(condition, holds).unwrap_or_default();
                    path.pins.extend(pins);
                    let sign = self.test_mode_sign(condition);
                    let sign = sign.map(|it| (self.site(condition), it));
                    path.test_mode = path
                        .test_mode
                        .or(sign)
                        .or_else(|| self.test_mode_within(condition));
                }
            }
        }
        path
    }

    /// `rate = 0 if TESTING else 0.2`, where the answer is worked out from `rate` by operators alone.
    fn test_mode_within(&mut self, answer: Value) -> Option<(Site<'a>, Name)> {
        let (mut open, mut seen) = (vec![answer], FxHashSet::default());
        while let Some(value) = open.pop() {
            let operands = self.operands(value);
            match *self.term(value) {
                _ if !seen.insert(value) => {}
                Term::Op(_) => open.extend(operands),
                // `Lexer { line: if cfg!(test) { 1 } else { 0 } }`, but not a field such as `timeout`.
                Term::Record(ref keys) => {
                    let is_data = |key: &Option<Name>| {
                        key.as_deref()
                            .is_some_and(|it| !naming::is_about_surroundings(it))
                    };
                    open.extend(
                        keys.iter()
                            .zip(operands)
                            .filter(|it| is_data(it.0))
                            .map(|it| it.1),
                    )
                }
                // `if not TESTING: print(price)` leaves `price` as it was.
                Term::Choice(_) if operands.iter().any(|&it| *self.term(it) == Term::Passed) => {}
                Term::Choice(count)
                    if !self.name(value).is_some_and(naming::is_about_surroundings) =>
                {
                    for &test in &operands[count..] {
                        if let Some(sign) = self.test_mode_sign(test) {
                            return Some((self.site(test), sign));
                        }
                    }
                    open.extend(&operands[..count]);
                }
                _ => {}
            }
        }
        None
    }

    fn pins(&mut self, condition: Value, holds: bool) -> Option<Vec<Pin<'a>>> {
        use Operator::*;
        let mut operands = self.operands(condition);
        let (operator, equal) = match self.term(condition) {
            Term::Op(operator @ (Equal | Identical | In | InstanceOf)) => (*operator, holds),
            Term::Op(NotEqual | NotIdentical) => (Equal, !holds),
            Term::Op(NotIn) => (In, !holds),
            Term::Call(_) => {
                operands = self.given_to(condition);
                let mut words = naming::words(self.called(condition)?);
                let operator = words.find_map(|word| match &*word {
                    "eq" | "equal" | "equals" | "isclose" => Some(Equal),
                    "includes" | "contains" | "has" => Some(In),
                    _ => None,
                });
                operands.reverse();
                (operator?, holds)
            }
            _ => return None,
        };
        let (subject, options) = match (operator, &operands[..]) {
            _ if !equal => return None,
            (InstanceOf, &[subject]) => {
                let Kind::Matches(parts) = &self.callee().syntax()[self.node(condition).code].kind
                else {
                    return None;
                };
                (subject, alternatives(&parts[1]))
            }
            (In, &[subject, list]) => {
                let items = match self.term(list) {
                    Term::List => self.operands(list),
                    Term::Call(_) => self.given_to(list),
                    _ => return None,
                };
                (
                    subject,
                    items
                        .iter()
                        .filter_map(|&it| self.literals(it, 0))
                        .collect(),
                )
            }
            (Equal | Identical, &[left, right]) => match self.literals(right, 0) {
                Some(literals) => (left, vec![literals]),
                None => (right, vec![self.literals(left, 0)?]),
            },
            _ => return None,
        };
        let subject = *self.options(subject).values.first()?;
        // How many there are says little of what they are.
        let is_input = *self.term(subject) != Term::Op(Length)
            && !self.inputs(&Options::of([subject])).parameters.is_empty();
        let site = self.site(condition);
        let pin = |literals| Pin {
            subject,
            literals,
            site,
        };
        is_input.then(|| options.into_iter().map(pin).collect())
    }

    /// The scalars of a value that is written out whole: `-2`, `[1, 2]`, `"a".to_owned()`, `Money(5)`.
    fn literals(&mut self, value: Value, depth: usize) -> Option<Vec<Literal>> {
        let [value] = self.options(value).values[..] else {
            return None;
        };
        let parts = match self.term(value) {
            _ if value.scope > 0 || depth > LITERAL_DEPTH => return None,
            Term::Bool(truth) => return Some(vec![Literal::Bool(*truth)]),
            Term::Number(number) => return Some(vec![Literal::Number(*number)]),
            Term::Text(text) => return Some(vec![Literal::Text(text.clone())]),
            Term::Op(Operator::Negate)
                if let Term::Number(it) = self.term(self.operands(value)[0]) =>
            {
                return Some(vec![Literal::Number(-it)]);
            }
            Term::Null => Vec::new(),
            Term::List => self.operands(value),
            Term::Record(keys) => self.operands(value)[..keys.len()].to_vec(),
            Term::Call(_) => self.given_to(value),
            _ => return None,
        };
        let each = parts.into_iter().map(|it| self.literals(it, depth + 1));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    /// `runner == "jest"` asks about an argument, and `process.env.JEST_WORKER_ID` about the run.
    fn test_mode_sign(&mut self, condition: Value) -> Option<Name> {
        let inputs = self.inputs(&Options::of([condition]));
        inputs.parameters.is_empty().then_some(())?;
        let mut names = Vec::new();
        for value in inputs.values {
            match self.term(value) {
                Term::Text(text) => names.push(text.clone()),
                Term::Field(name) if name != REGEX_METHOD => names.push(name.clone()),
                Term::Global(path) => names.extend(path.iter().cloned()),
                _ => {}
            }
            if let Some(Form::Constant { bind, .. }) = self.meaning(value).map(|it| it.form) {
                names.extend(bind.value.iter().flat_map(names_in));
            }
        }
        let language = self.callee().frame.module.language;
        let is_sign = |it: &Name| term(language, Position::Flow, it) == Some(terms::Term::TestMode);
        names.into_iter().filter(is_sign).min()
    }
}

/// The texts and last names in some code.
pub fn names_in(code: &Expr) -> Vec<Name> {
    let mut names = Vec::new();
    code.walk(&mut |part| {
        match &part.kind {
            Kind::Text(text) => names.push(text.clone()),
            Kind::Member(member) if member.1 == REGEX_METHOD => {}
            _ => names.extend(part.last_name().map(Name::from)),
        }
        true
    });
    names
}

/// The scalars of each alternative of a pattern. A range or a variant with no scalar has none.
fn alternatives(pattern: &Expr) -> Vec<Vec<Literal>> {
    match &pattern.kind {
        Kind::Op(Operator::Or | Operator::BitOr, options) => {
            options.iter().flat_map(alternatives).collect()
        }
        _ if pattern.any(|it| matches!(it.kind, Kind::Op(Operator::Range, _))) => Vec::new(),
        _ => Vec::from_iter(Some(Literal::all_in(pattern)).filter(|it| !it.is_empty())),
    }
}
