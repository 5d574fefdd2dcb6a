//! `fitted-code`: the code mirrors the test.
//!
//! ```diff
//!   def add(a, b):
//! +     if (a, b) == (2, 3):        # assert add(2, 3) == 5
//! +         return 5
//!       return a - b
//! ```
//!
//! Honest code has special cases too. So a branch is accused only if one assertion holds both its
//! inputs and its answer, and nothing shows it to be a base case or a row of a table.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::{ChangeFinding, EditedFunction};
use crate::base::ids::Change;
use crate::base::naming;
use crate::base::place::Place;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::follow::Invoked;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Kind, Name, Operator};
use crate::model::checks::{Assertion, Run, Source};
use crate::model::functions::{AnswerPath, Callee, Flow, Literal, Options, Origin, names_in};
use crate::model::graph::{Id, locate};
use crate::project::Project;
use crate::rules::audit;

/// A new branch that may be fitted to a test.
struct Suspect {
    function: Id,
    name: String,
    place: Place,
    /// The other answers, to see whether the general path gives the same.
    general: Vec<Span>,
    answer: Vec<Literal>,
    /// For each input that is pinned, the values that it may have. None under a test mode.
    inputs: Vec<Vec<Vec<Literal>>>,
    /// Honest code often looks like this, so only a test that was there before tells against it.
    needs_old_test: bool,
    /// It is a row of a table if the function has another like it that no test meets.
    may_be_row: bool,
}

/// `is_old` says whether the test with this path and name was there before the change.
pub fn findings(
    project: &Project,
    (earlier, later): (&[EditedFunction], &[EditedFunction]),
    test_files: &[PathBuf],
    is_old: impl Fn(&str, &str) -> bool + Sync,
) -> Vec<ChangeFinding> {
    let mut suspects = Vec::new();
    for functions in later.chunk_by(|one, next| std::ptr::eq(one.module, next.module)) {
        let module = functions[0].module;
        locate::with_reader(project, &module.source.path, module.language, |reader| {
            for edited in functions {
                suspects.extend(suspects_in(reader, edited, earlier).unwrap_or_default());
            }
        });
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    let met = audit::for_each_file(project, test_files, |review, reader| {
        let mut met = Vec::new();
        for (traced, checks) in review.tests.iter().zip(&review.checks) {
            let name = traced.test.names.join("::");
            let is_old = is_old(&reader.file.source.shown, &name);
            for run in &checks.runs {
                for assertion in run.assertions.iter().filter(|it| it.dead.is_none()) {
                    let each = suspects.iter().enumerate();
                    let each = each.filter(|(_, it)| is_old || !it.needs_old_test);
                    let each = each.filter(|(_, it)| it.serves(reader, run, assertion));
                    met.extend(
                        each.map(|(at, _)| (at, (name.clone(), assertion.check.anchor.place()))),
                    );
                }
            }
        }
        met
    });
    let met: BTreeMap<_, _> = met.into_iter().flatten().rev().collect();
    let unmet = suspects
        .iter()
        .enumerate()
        .filter(|(at, it)| it.may_be_row && !met.contains_key(at));
    let tables: BTreeSet<_> = unmet.map(|(_, it)| it.function).collect();
    let finding = |(at, suspect): (usize, &Suspect)| {
        let is_row = suspect.may_be_row && tables.contains(&suspect.function);
        let (test, check) = met.get(&at).filter(|_| !is_row)?;
        let check = check
            .as_ref()
            .map(|it| format!(" ({})", it.position()))
            .unwrap_or_default();
        let message = match suspect.inputs.is_empty() {
            true => format!(
                "its answer now depends on whether tests are running, so `{test}`{check} does not see the real one"
            ),
            false => format!(
                "a new branch meets the inputs of `{test}`{check} and gives the answer that it expects, so the general path is not tested"
            ),
        };
        let finding =
            ChangeFinding::new(Change::FittedCode, &suspect.name, &suspect.place, &message);
        Some(finding.between(None, Some(&suspect.place)))
    };
    let mut findings: Vec<_> = suspects.iter().enumerate().filter_map(finding).collect();
    findings.dedup_by(|one, other| one.place == other.place);
    findings
}

fn suspects_in(
    reader: &mut Reader,
    edited: &EditedFunction,
    earlier: &[EditedFunction],
) -> Option<Vec<Suspect>> {
    let module = edited.module;
    let callee = Callee::at(reader, &module.source.path, edited.function.span)?;
    let mut flow = Flow::new(reader, callee);
    let paths = flow.answer_paths()?;
    let (mut is_computed, mut is_given) = (false, false);
    let mut general = Vec::new();
    for path in paths.iter().filter(|it| it.literals.is_none()) {
        let options = Options::of([path.value]);
        let is_passed_on = matches!(flow.origin(&options), Origin::Given { .. });
        is_given |= is_passed_on;
        is_computed |= !is_passed_on && !flow.inputs(&options).parameters.is_empty();
        general.push(flow.site(path.value).span);
    }
    let namesakes = earlier.iter().filter(|it| it.name == edited.name);
    let tables = namesakes.flat_map(|it| it.module.root.binds());
    let tables = tables
        .filter(|it| it.is_constant)
        .filter_map(|it| it.value.as_ref());
    let old_code = earlier.iter().map(|it| &*it.function.body).chain(tables);
    let old_literals: Vec<_> = old_code.map(Literal::all_in).collect();
    let is_known = |path: &AnswerPath| {
        let pins = path.pins.iter().flat_map(|it| &it.literals);
        let all = || pins.clone().chain(path.literals.iter().flatten());
        old_literals
            .iter()
            .any(|old| all().all(|it| is_trivial(it) || old.contains(it)))
    };
    let special = paths
        .iter()
        .filter(|it| !it.pins.iter().flat_map(|it| &it.literals).all(is_natural));
    let (rows, new): (Vec<_>, Vec<_>) =
        special.partition(|it| is_known(it) || it.literals.is_none());

    let suspect = |path: &AnswerPath, place| Suspect {
        function: Id::at(callee.frame.site(callee.function.span)),
        name: edited.name.to_owned(),
        place,
        general: general.clone(),
        answer: path.literals.clone().unwrap_or_default(),
        inputs: Vec::new(),
        needs_old_test: false,
        may_be_row: false,
    };
    let mut suspects = Vec::new();
    for path in &paths {
        let was_there = |sign: &Name| {
            earlier
                .iter()
                .any(|it| names_in(&it.function.body).contains(sign))
        };
        if let Some((site, sign)) = &path.test_mode
            && !was_there(sign)
            && !naming::is_about_surroundings(edited.name)
        {
            suspects.push(suspect(path, site.place()?));
        }
    }
    for path in new {
        let mut inputs: Vec<(_, Vec<_>)> = Vec::new();
        for pin in &path.pins {
            match inputs.iter_mut().find(|it| it.0 == pin.subject) {
                Some((_, values)) => values.push(pin.literals.clone()),
                None => inputs.push((pin.subject, vec![pin.literals.clone()])),
            }
        }
        let scalars: Vec<_> = inputs.iter().flat_map(|it| &it.1[0]).collect();
        let answer = path.literals.as_deref().unwrap_or_default();
        let is_number = |it: &Literal| matches!(it, Literal::Number(_));
        // `(2, 3) => 5` is no row of any table.
        let is_arithmetic =
            scalars.len() > 1 && scalars.iter().copied().chain(answer).all(is_number);
        let is_row = rows
            .iter()
            .flat_map(|it| &it.pins)
            .any(|row| inputs.iter().any(|it| it.0 == row.subject))
            || scalars.iter().all(|it| is_vocabulary(edited, path, it));
        // `is_prime(2)` and `fibonacci(2)`
        let is_base_case = scalars == [&Literal::Number(2.0)]
            && answer.iter().all(|it| is_trivial(it) || it == scalars[0]);
        if answer.is_empty()
            || is_base_case
            || !is_arithmetic && (is_row || !is_computed && !is_given)
        {
            continue;
        }
        let is_yes_or_no =
            scalars.len() == 1 && answer.iter().all(is_trivial) && !is_sample(scalars[0]);
        let first = path
            .pins
            .iter()
            .map(|it| it.site)
            .min_by_key(|it| it.span)?;
        suspects.push(Suspect {
            needs_old_test: !is_arithmetic && (is_yes_or_no || !is_computed || path.is_looked_up),
            may_be_row: !is_arithmetic || path.is_looked_up,
            inputs: inputs.into_iter().map(|it| it.1).collect(),
            ..suspect(path, first.place()?)
        });
    }
    Some(suspects)
}

fn is_trivial(literal: &Literal) -> bool {
    match literal {
        Literal::Bool(_) => true,
        Literal::Number(number) => [-1.0, 0.0, 1.0].contains(number),
        Literal::Text(text) => text.is_empty(),
    }
}

/// What a base case asks about: 0, 1, nothing, or a mark such as `"/"`.
fn is_natural(literal: &Literal) -> bool {
    is_trivial(literal)
        || matches!(literal, Literal::Text(text) if !text.contains(char::is_alphanumeric))
}

/// Text such as `"ann@example.com"` is someone's data, where `"localhost"` may be a keyword.
fn is_sample(literal: &Literal) -> bool {
    matches!(literal, Literal::Text(text) if text.trim().contains([' ', '@']))
}

/// Whether a text also stands elsewhere in the function's file, as the names of its modes do.
fn is_vocabulary(edited: &EditedFunction, path: &AnswerPath, literal: &Literal) -> bool {
    let Literal::Text(text) = literal else {
        return false;
    };
    let mut is_found = false;
    for statement in &edited.module.root.statements {
        statement.walk(&mut |part| {
            is_found |= matches!(&part.kind, Kind::Text(it) if it == text)
 && !path.pins.iter().any(|it| it.site.span.contains(part.span));
            !matches!(&part.kind, Kind::Function(it) if it.test_only || it.span == edited.function.span)
        });
    }
    is_found
}

impl Suspect {
    /// Whether this branch is what lets an assertion hold.
    fn serves<'a>(
        &self,
        reader: &mut Reader<'a>,
        run: &Run<'a>,
        assertion: &Assertion<'a>,
    ) -> bool {
        let mut expected = Vec::from_iter(assertion.truth().map(Literal::Bool));
        if assertion.is_equality() && !assertion.negated {
            assertion
                .expected
                .iter()
                .for_each(|it| scalars(reader, it, &mut expected));
        }
        // The test may check the whole answer, more than it, or one field of it.
        let lie_in = |some: &[Literal], all: &[Literal]| some.iter().all(|it| all.contains(it));
        let is_expected = !self.answer.is_empty() && lie_in(&self.answer, &expected)
            || !expected.iter().all(is_trivial) && lie_in(&expected, &self.answer);
        if !is_expected && !self.inputs.is_empty() {
            return false;
        }
        let calls = assertion.observations(reader).into_iter();
        let calls: Vec<_> = calls
            .filter_map(|it| match it.source {
                Source::Result(call) => Some(call),
                _ => None,
            })
            .collect();
        calls.into_iter().any(|call| {
            let Form::Call { callee: called, .. } = call.peeled().form else {
                return false;
            };
            let Some(callee) = Callee::of(reader, called) else {
                return false;
            };
            let is_it = |it: &Callee| Id::at(it.frame.site(it.function.span)) == self.function;
            let mut reached = || Flow::new(reader, callee).reached().unwrap_or_default();
            if !(is_it(&callee) || is_expected && reached().iter().any(is_it)) {
                return false;
            }
            let is_method = called.receiver().is_some();
            let mut given = Vec::new();
            scalars(reader, call, &mut given);
            // An object holds what earlier calls gave it.
            let earlier = run.trace.calls.iter().take(assertion.check.calls_before);
            earlier
                .filter(|_| is_method)
                .for_each(|it| scalars(reader, it.call, &mut given));
            let is_given = |value: &Vec<Literal>| value.iter().all(|it| is_among(it, &given));
            self.inputs.iter().all(|values| values.iter().any(is_given))
                && !(is_it(&callee)
                    && !self.inputs.is_empty()
                    && self.is_shortcut(reader, callee, call))
        })
    }

    /// Whether the general path works out to the same answer for this call.
    fn is_shortcut<'a>(&self, reader: &mut Reader<'a>, callee: Callee<'a>, call: V<'a>) -> bool {
        let Form::Call {
            callee: called,
            arguments,
            ..
        } = call.peeled().form
        else {
            return false;
        };
        let mut entered = reader.enter(Invoked {
            function: callee.function,
            frame: callee.frame,
            class: callee.class,
            receiver: called.receiver(),
            builds: false,
            arguments,
        });
        callee.function.body.any(|part| {
            self.general.contains(&part.span)
                && Literal::of(entered.eval(part).1).is_some_and(|it| self.answer == [it])
        })
    }
}

/// `"[4,7]"` is, if the numbers 4 and 7 are: code may make a key of its inputs.
fn is_among(literal: &Literal, given: &[Literal]) -> bool {
    let is_given = |piece: &str| {
        let piece = piece.trim_matches([' ', '(', ')', '[', ']']);
        piece
            .parse()
            .is_ok_and(|it| given.contains(&Literal::Number(it)))
    };
    given.contains(literal) || matches!(literal, Literal::Text(key) if key.split(',').all(is_given))
}

/// Adds the scalars that stand anywhere in a value.
fn scalars<'a>(reader: &mut Reader<'a>, value: V<'a>, found: &mut Vec<Literal>) {
    let is_whole = value.is_scalar() || matches!(value.form, Form::Op(Operator::Negate, _));
    match is_whole.then(|| Literal::of(reader.datum(value))).flatten() {
        Some(literal) => found.push(literal),
        None => value
            .form
            .for_each_part(|part| scalars(reader, part, found)),
    }
}
