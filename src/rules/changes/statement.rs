//! An assertion as plain data, in the one spelling under which two revisions are compared.

use crate::base::place::Place;
use crate::eval::value::{Form, V, address};
use crate::lang::vocabulary::{ChangeRole, LibraryRole, Relation};
use crate::model::checks::{Assertion, Head, Making, Term, Terms, Tolerance, digest};

#[derive(Clone)]
pub struct Statement {
    pub subject: Term,
    pub relation: Relation,
    pub negated: bool,
    /// An empty list where the relation takes nothing, and a call of a matcher that is not modelled.
    pub expected: Term,
    pub tolerance: Tolerance,
    pub is_partial: bool,
    /// How many calls on the way to its subject make different values alike, as `lower` does.
    pub blurs: usize,
    /// One side is made from the other, as in `got == got.clone()` and not in `size() == size_before`.
    pub has_one_value: bool,
    pub worth: Worth,
    /// It runs only on these conditions, which nothing else asserts.
    pub conditions: Vec<Place>,
    /// It is there to check, and not to wait, find or parse on the way to a check.
    pub is_deliberate: bool,
    /// Tells apart the states in which one test makes the same assertion.
    pub history: u64,
    pub lines: Lines,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Worth {
    /// It never runs, or its failure is swallowed.
    Dead,
    CannotFail,
    Vacuous,
    Mirrored,
    Golden,
    Independent,
}

#[derive(Clone)]
pub struct Lines {
    /// The line of the test that leads to the check, or that declares the test.
    pub anchor: Place,
    /// The check itself, if it stands elsewhere.
    pub helper: Option<Place>,
    /// The `if got != want` of a check that reports a failure.
    pub condition: Option<Place>,
    /// Where its expected value is written, if that is on another line.
    pub value: Option<Place>,
    /// Where its data is written, if that is outside the check, as in a table.
    pub row: Option<Place>,
    /// The same, for a table in another file of the tests.
    pub far_row: Option<Place>,
    /// No line of the test leads to it.
    pub in_setup: bool,
    /// It stands in the test, or in a helper that is there to check and not to set the scene.
    pub is_asked_for: bool,
}

impl Statement {
    /// The same for statements that demand the same, with constants taken as `of` takes them.
    pub fn key(&self, of: fn(&Term) -> u64) -> u64 {
        let mut sides = [of(&self.subject), of(&self.expected)];
        if self.relation == Relation::Equal {
            sides.sort_unstable();
        }
        let (least, most) = self.tolerance.width(2.0);
        let allowance = (least.to_bits(), most.to_bits(), self.is_partial);
        let runs = (self.conditions.len(), self.worth == Worth::Dead);
        digest((sides, self.relation, self.negated, allowance, runs))
    }

    pub fn demands(&self, relation: Relation) -> bool {
        self.relation == relation && !self.negated
    }

    pub fn denies(&self, relation: Relation) -> bool {
        self.relation == relation && self.negated
    }

    pub fn takes_any_arguments(&self) -> bool {
        self.relation == Relation::Called && *self.expected.head() == Head::Any
    }

    /// Only one answer passes it.
    pub fn is_exact(&self) -> bool {
        self.demands(Relation::Equal)
            || self.demands(Relation::CallCount)
            || self.denies(Relation::Exists)
            || self.denies(Relation::Called)
    }

    /// A constant of the project is its value, whichever side it stands on.
    pub fn compares_with_itself(&self) -> bool {
        self.demands(Relation::Equal) && self.subject.spelt() == self.expected.spelt()
    }

    /// Its form as one option of an either-or.
    pub fn as_option(&self) -> Term {
        let relation = Term::of_number(f64::from(self.relation as u8 * 2 + u8::from(self.negated)));
        Term::new(
            Head::List,
            [self.subject.clone(), relation, self.expected.clone()],
        )
    }

    pub fn mentions(&self, term: &Term) -> bool {
        self.subject.mentions(term) || self.expected.mentions(term)
    }
}

impl Lines {
    /// Identifies the text of the check and of the line that leads to it, whatever their layout.
    pub fn spelling(&self) -> u64 {
        let lines = self
            .anchor
            .lines()
            .chain(self.helper.iter().flat_map(Place::lines));
        digest(lines.flat_map(str::split_whitespace).collect::<String>())
    }

    /// The check itself, wherever it stands.
    pub fn check(&self) -> &Place {
        self.helper.as_ref().unwrap_or(&self.anchor)
    }
}

/// Makes the statements of one check.
pub struct Stater<'s, 'r, 'a> {
    pub terms: &'s mut Terms<'r, 'a>,
    /// What they share.
    pub template: Statement,
    pub found: Vec<Statement>,
}

impl<'a> Stater<'_, '_, 'a> {
    pub fn add(&mut self, assertion: &Assertion<'a>) {
        use Relation::*;
        let (subject, value) = (assertion.subject, assertion.value());
        let (relation, negated) = (assertion.relation, assertion.negated);
        let emptiness = assertion.emptiness().filter(|_| assertion.is_equality());
        match (relation, value.map(|it| it.peeled().form)) {
            _ if let Some(truth) = assertion.truth() => {
                self.push(assertion, subject, Truthy, None).negated = !truth
            }
            _ if let Some((whole, _)) = emptiness => _ = self.push(assertion, whole, Equal, None),
            (Pass, _) => {}
            (Either, _) => {
                let first = self.found.len();
                assertion.leaves().iter().for_each(|it| self.add(it));
                self.join_alternatives(first);
            }
            (Within, Some(Form::List(options))) => {
                let first = self.found.len();
                (options.iter()).for_each(|it| _ = self.push(assertion, subject, Equal, Some(it)));
                if !negated {
                    self.join_alternatives(first);
                }
            }
            (Fails | Err, _) => self.failure(assertion, subject, assertion.expected),
            (Equal | Identical, Some(Form::Variant(Err, error))) if !negated => {
                self.failure(assertion, subject, &[]);
                let statement = self.push(assertion, subject, Equal, Some(error));
                statement.subject = Term::new(Head::Failure, [statement.subject.clone()]);
            }
            (Equal | Identical, _) => {
                if let (Form::Failure(call), false) = (subject.form, negated) {
                    self.failure(assertion, call, &[]);
                }
                self.push(assertion, subject, Equal, value);
            }
            (HasMember, _) => _ = self.push(assertion, subject, Contains, value),
            (Variant, _) => _ = self.push(assertion, subject, Type, value),
            (Snapshot, _) => _ = self.push(assertion, subject, Snapshot, None),
            (Called, None) => {
                self.push(assertion, subject, Called, None).expected = Term::leaf(Head::Any)
            }
            (Other | Refusal | Status, _) => self.unmodelled(assertion),
            _ => _ = self.push(assertion, subject, relation, value),
        }
    }

    /// That a call fails is one statement, and each detail of its error another.
    fn failure(&mut self, assertion: &Assertion<'a>, call: V<'a>, details: &[V<'a>]) {
        let failing = self
            .push(assertion, call, Relation::Fails, None)
            .subject
            .clone();
        if assertion.negated {
            return;
        }
        self.terms.failing = Some(failing.clone());
        for &detail in details {
            let expected = self.terms.of(detail);
            let is_any = |it: &Term| {
                it.names()
                    .any(|it| self.terms.role(it) == ChangeRole::AnyFailure)
            };
            let relation = match expected.head() {
                Head::Name(_) if is_any(&expected) => continue,
                Head::List if expected.parts().iter().any(is_any) => continue,
                Head::Text(text) if !text.contains(char::is_alphanumeric) => continue,
                Head::Name(_) | Head::List => Relation::Type,
                _ => Relation::Contains,
            };
            let error = Term::new(Head::Failure, [failing.clone()]);
            self.push(assertion, call, relation, Some(detail)).subject = error;
        }
    }

    /// A check that is not modelled is known by its name and by what it is given.
    fn unmodelled(&mut self, assertion: &Assertion<'a>) {
        let (site, spelling) = (assertion.check.site, assertion.check.spelling);
        let is_filler = |it: &V| it.name().is_none() && !it.is_scalar() && it.site.is(site);
        let given = [assertion.subject]
            .into_iter()
            .chain(assertion.expected.iter().copied());
        let given: Vec<_> = given.filter(|it| !is_filler(it)).collect();
        let mut parts = self.terms.each(&given);
        let has_subject = parts.first().is_some_and(|it| it.making() > Making::Named);
        let subject = match has_subject {
            true => parts.remove(0),
            false => Term::leaf(Head::Opaque(spelling.name.into())),
        };
        // The options of a matcher, such as a time limit, are not what it expects.
        let is_option = |it: &Term| matches!(it.head(), Head::Entry(key) if self.terms.role(key) == LibraryRole::Inert);
        parts.retain(|it| !it.parts().iter().any(is_option));
        let statement = self.push(
            assertion,
            assertion.subject,
            Relation::Other,
            given.get(1).copied(),
        );
        statement.subject = subject;
        statement.expected = Term::new(Head::Built(spelling.name.into()), parts);
        statement.is_deliberate &=
            (has_subject || spelling.is_chained) && !given.iter().any(|it| it.is_closure());
    }

    /// Joins the statements from `first` on into one that asks for any of them.
    fn join_alternatives(&mut self, first: usize) {
        let options = &self.found[first..];
        if options.len() > 1 {
            // `switch kind { case A: .. default: t.Fatal() }`, where the test passes `A`.
            let is_met = options.iter().any(|it| {
                it.demands(Relation::Equal)
                    && it.subject.making() <= Making::Named
                    && it.subject.is(&it.expected)
            });
            let expected = Term::new(Head::List, options.iter().map(Statement::as_option));
            self.found.truncate(first + 1);
            let statement = &mut self.found[first];
            (statement.relation, statement.negated) = (Relation::Either, false);
            statement.expected = expected;
            if is_met {
                statement.worth = statement.worth.min(Worth::CannotFail);
            }
        }
    }

    fn push(
        &mut self,
        assertion: &Assertion<'a>,
        subject: V<'a>,
        relation: Relation,
        expected: Option<V<'a>>,
    ) -> &mut Statement {
        let holds = |whole: V, part: V| whole.any(&mut |it| address(it) == address(part.peeled()));
        let mut statement = Statement {
            has_one_value: expected.is_some_and(|it| holds(it, subject) || holds(subject, it)),
            subject: self.terms.of(subject),
            relation,
            negated: assertion.negated,
            expected: expected.map_or(Term::leaf(Head::List), |it| self.terms.of(it)),
            tolerance: assertion.tolerance,
            is_partial: assertion.is_partial,
            ..self.template.clone()
        };
        statement.blurs = statement
            .subject
            .lineage()
            .filter(|it| self.terms.blurs(it))
            .count();
        if assertion.dead.is_some() {
            statement.worth = Worth::Dead;
        }
        let place = expected.and_then(|it| it.peeled().site.place());
        statement.lines.value =
            place.filter(|it| it.position() != statement.lines.check().position());
        self.found.push_mut(statement)
    }
}
