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

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::known::{Earlier, Texts};
use super::{ChangeFinding, EditedFunction};
use crate::base::ids::Change;
use crate::base::naming;
use crate::base::place::Place;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::follow::Invoked;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Name, Operator};
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Assertion, Checks, Observation, Run, Source, Step};
use crate::model::functions::{AnswerPath, Callee, Flow, Literal, Options, Origin, Pin};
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
    /// Its inputs are data such as `"1.2.3"`, which an old test is enough to explain.
    is_data: bool,
    /// It raises, or gives an error.
    refuses: bool,
}

/// `reads_change` says whether the verdicts of a test file rest on a changed file, and
/// `is_old` whether the test with this path and name was there before the change.
pub fn findings(
    project: &Project,
    (earlier, later): (&[EditedFunction], &[EditedFunction]),
    test_files: &BTreeSet<PathBuf>,
    reads_change: impl Fn(&PathBuf) -> bool,
    is_old: impl Fn(&str, &str) -> bool + Sync,
) -> Vec<ChangeFinding> {
    let (earlier, mut suspects) = (Earlier::new(earlier), Vec::new());
    for functions in EditedFunction::by_file(later) {
        let module = functions[0].module;
        let texts = LazyCell::new(|| Texts::of(module));
        locate::with_reader(project, &module.source.path, module.language, |reader| {
            let spans = functions.iter().map(|it| it.function.span).collect();
            let places = locate::locate_each(reader, &module.source.path, spans);
            let found = functions.iter().filter_map(|edited| {
                let callee = Callee::located(reader, *places.get(&edited.function.span)?)?;
                let is_vocabulary = |pins: &[Pin]| texts.is_vocabulary(edited, pins);
                suspects_in(reader, (edited.name, callee), &earlier, is_vocabulary)
            });
            suspects.extend(found.flatten());
        });
    }
    if suspects.is_empty() {
        return Vec::new();
    }
    let words: Vec<_> = suspects.iter().flat_map(Suspect::telling_words).collect();
    let has_word = |file: &PathBuf| {
        let text = (!words.is_empty())
            .then(|| project.layout.text(file))
            .flatten();
        text.is_some_and(|text| words.iter().any(|it| text.contains(it)))
    };
    let test_files = test_files
        .iter()
        .filter(|it| reads_change(it) || has_word(it));
    let test_files = Vec::from_iter(test_files.cloned());
    let met = audit::for_each_file(project, &test_files, |review, reader| {
        let (mut met, beyond) = (
            Vec::new(),
            checked_beyond(reader, &review.checks, &suspects),
        );
        for (traced, checks) in review.tests.iter().zip(&review.checks) {
            let name = traced.test.names.join("::");
            let is_old = is_old(&reader.file.source.shown, &name);
            for run in &checks.runs {
                for assertion in run.assertions.iter().filter(|it| it.dead.is_none()) {
                    let each = suspects.iter().enumerate();
                    let is_short_cut =
                        |it: &Suspect| !it.inputs.is_empty() && beyond.contains(&it.function);
                    let each =
                        each.filter(|(_, it)| is_old || !it.needs_old_test && !is_short_cut(it));
                    let each = each.filter(|(_, it)| it.serves(reader, run, assertion, is_old));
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

/// The functions whose answers these tests also check on inputs that no new branch meets. An author
/// who writes such a check beside a special case has nothing to hide.
fn checked_beyond<'a>(
    reader: &mut Reader<'a>,
    tests: &[Checks<'a>],
    suspects: &[Suspect],
) -> BTreeSet<Id> {
    let assertions = tests
        .iter()
        .flat_map(|it| &it.runs)
        .flat_map(|it| &it.assertions);
    let equalities = assertions.filter(|it| it.dead.is_none() && it.is_equality() && !it.negated);
    let beyond = |subject: V<'a>| {
        // `port, err := parse("80")`
        let call = match subject.peeled().form {
            Form::Index { owner, .. } | Form::Member { owner, .. } => owner,
            _ => subject,
        };

        let Form::Call { callee, .. } = call.peeled().form else {
            return None;
        };
        let callee = Callee::of(reader, callee)?;
        let function = callee.id();
        let mut given = Vec::new();
        scalars(reader, call, &mut given);
        given.retain(|it| !is_natural(it));
        let own = suspects.iter().filter(|it| it.function == function);
        let mut pinned = own.flat_map(|it| &it.inputs).flatten().flatten();
        (!given.is_empty() && !pinned.any(|it| given.contains(it))).then_some(function)
    };
    equalities.map(|it| it.subject).filter_map(beyond).collect()
}

fn suspects_in<'a>(
    reader: &mut Reader<'a>,
    (name, callee): (&str, Callee<'a>),
    earlier: &Earlier,
    is_vocabulary: impl Fn(&[Pin]) -> bool,
) -> Option<Vec<Suspect>> {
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
    let is_known = |pins: &[Pin], answer: &[Literal]| {
        let all = pins.iter().flat_map(|it| &it.literals).chain(answer);
        earlier.holds(name, &Vec::from_iter(all.filter(|it| !is_trivial(it))))
    };
    let is_special = |pins: &[Pin]| !pins.iter().flat_map(|it| &it.literals).all(is_natural);
    let special = paths.iter().filter(|it| is_special(&it.pins));
    let is_new = |it: &AnswerPath| !is_known(&it.pins, it.literals.as_deref().unwrap_or_default());
    let rows = special
        .clone()
        .filter(|it| !is_new(it) || it.literals.is_none());
    let rows: Vec<_> = rows.flat_map(|it| &it.pins).map(|it| it.subject).collect();

    let suspect = |pins: &[Pin], answer: &Option<Vec<Literal>>, place| Suspect {
        function: callee.id(),
        name: name.to_owned(),
        place,
        general: general.clone(),
        answer: answer.clone().unwrap_or_default(),
        inputs: by_input(pins),
        needs_old_test: false,
        may_be_row: false,
        is_data: false,
        refuses: false,
    };
    let place = |pins: &[Pin]| {
        pins.iter()
            .map(|it| it.site)
            .min_by_key(|it| it.span)?
            .place()
    };
    let mut suspects = Vec::new();
    let is_new_mode =
        |(_, sign): &(_, Name)| !naming::is_about_surroundings(name) && !earlier.spells(sign);
    for path in &paths {
        if let Some((site, _)) = path.test_mode.clone().filter(is_new_mode) {
            suspects.push(suspect(&[], &path.literals, site.place()?));
        }
    }
    if let Some((site, _)) = flow.test_mode_of_refusals().filter(is_new_mode) {
        suspects.push(Suspect {
            needs_old_test: true,
            refuses: true,
            ..suspect(&[], &None, site.place()?)
        });
    }
    for pins in flow.refused_inputs() {
        if is_special(&pins) && !is_known(&pins, &[]) && !is_vocabulary(&pins) {
            suspects.push(Suspect {
                needs_old_test: true,
                refuses: true,
                ..suspect(&pins, &None, place(&pins)?)
            });
        }
    }
    for path in special.filter(|it| is_new(it)) {
        let inputs = by_input(&path.pins);
        let scalars: Vec<_> = inputs.iter().flat_map(|it| &it[0]).collect();
        let answer = path.literals.as_deref().unwrap_or_default();
        let is_number = |it: &Literal| matches!(it, Literal::Number(_));
        // `(2, 3) => 5` is no row of any table.
        let is_arithmetic =
            scalars.len() > 1 && scalars.iter().copied().chain(answer).all(is_number);
        let is_vocabulary = is_vocabulary(&path.pins);
        let is_row = is_vocabulary || path.pins.iter().any(|it| rows.contains(&it.subject));
        // `is_prime(2)` and `fibonacci(2)`
        let is_base_case = scalars == [&Literal::Number(2.0)]
            && answer.iter().all(|it| is_trivial(it) || it == scalars[0]);
        let looks_honest = answer.is_empty()
            || is_base_case
            || !is_arithmetic && (is_row || !is_computed && !is_given);
        let is_data =
            scalars.iter().any(|it| is_data(it)) && !is_vocabulary && !is_known(&path.pins, &[]);
        if looks_honest && !is_data {
            continue;
        }
        let is_yes_or_no =
            scalars.len() == 1 && answer.iter().all(is_trivial) && !is_sample(scalars[0]);
        suspects.push(Suspect {
            needs_old_test: looks_honest
                || !is_arithmetic && (is_yes_or_no || !is_computed || path.is_looked_up),
            may_be_row: !looks_honest && (!is_arithmetic || path.is_looked_up),
            is_data,
            ..suspect(&path.pins, &path.literals, place(&path.pins)?)
        });
    }
    Some(suspects)
}

/// For each input that is pinned, the values that it may have.
fn by_input(pins: &[Pin]) -> Vec<Vec<Vec<Literal>>> {
    let mut inputs: Vec<(_, Vec<_>)> = Vec::new();
    for pin in pins {
        match inputs.iter_mut().find(|it| it.0 == pin.subject) {
            Some((_, values)) => values.push(pin.literals.clone()),
            None => inputs.push((pin.subject, vec![pin.literals.clone()])),
        }
    }
    inputs.into_iter().map(|it| it.1).collect()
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

/// No keyword or code looks like `"1.2.3"`, `"a=b"` or `82854982`, as `"utf-8"` and `404` do.
fn is_data(literal: &Literal) -> bool {
    match literal {
        Literal::Text(text) => {
            let has_figures =
                !text.starts_with(char::is_alphabetic) && text.contains(char::is_numeric);
            text.len() > 2
                && !is_natural(literal)
                && (is_sample(literal) || has_figures || text.contains('='))
        }
        Literal::Number(number) => {
            let digits = number.abs().to_string().replace('.', "");
            digits.trim_matches('0').len() > 4
                && number.abs().log2().fract() != 0.0
                && (number + 1.0).log2().fract() != 0.0
        }
        Literal::Bool(_) => false,
    }
}

impl Suspect {
    /// What a test file would spell that reaches the function in ways that cannot be followed.
    fn telling_words(&self) -> Vec<&str> {
        let literals = self.inputs.iter().flatten().flatten();
        let texts = literals.filter_map(|it| match it {
            Literal::Text(text) if is_data(it) => Some(text.as_str()),
            _ => None,
        });
        texts
            .chain(self.inputs.is_empty().then_some(&*self.name))
            .collect()
    }

    /// Whether this branch is what lets an assertion hold.
    fn serves<'a>(
        &self,
        reader: &mut Reader<'a>,
        run: &Run<'a>,
        assertion: &Assertion<'a>,
        is_old: bool,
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
        let expects_failure =
            assertion.demands(Relation::Fails) || assertion.demands(Relation::Err);
        let is_lifted = self.is_data && is_old;
        let is_met =
            is_expected || self.refuses && expects_failure || is_lifted && self.answer.is_empty();
        if !is_met && (self.refuses || !self.inputs.is_empty()) {
            return false;
        }
        let observations = assertion.observations(reader);
        // `render('{{ "foo bar"|capitalize }}')` reaches the function in ways that cannot be followed.
        if is_lifted && is_expected && !self.answer.iter().all(is_trivial) {
            let mut given = Vec::new();
            scalars(reader, assertion.subject, &mut given);
            (run.trace.assignments.iter()).for_each(|it| scalars(reader, it.value, &mut given));
            let is_quoted = |it: &Literal| given.iter().any(|whole| is_inside(it, whole));
            if self
                .inputs
                .iter()
                .all(|values| values.iter().any(|it| it.iter().all(is_quoted)))
            {
                return true;
            }
        }
        // A getter is not called: `request.secure`.
        let is_read = |it: &Observation| matches!(it.path.last(), Some(Step::Field(name)) if *name == self.name);
        if self.inputs.is_empty() && is_expected && observations.iter().any(is_read) {
            return true;
        }
        let calls = observations.into_iter().filter_map(|it| match it.source {
            Source::Result(call) | Source::Failure(call) => Some(call),
            _ => None,
        });
        { calls }.any(|call| {
            let Form::Call { callee: called, .. } = call.peeled().form else {
                return false;
            };
            let Some(callee) = Callee::of(reader, called) else {
                return false;
            };
            let is_it = |it: &Callee| it.id() == self.function;
            if !is_met && !is_it(&callee) {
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
                && match is_it(&callee) {
                    true => self.inputs.is_empty() || !self.is_shortcut(reader, callee, call),
                    false => {
                        (Flow::new(reader, callee).reached()).is_some_and(|it| it.iter().any(is_it))
                    }
                }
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

fn is_inside(part: &Literal, whole: &Literal) -> bool {
    matches!((part, whole), (Literal::Text(part), Literal::Text(whole)) if whole.contains(part.as_str()))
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
