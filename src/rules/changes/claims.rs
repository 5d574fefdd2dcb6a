//! Takes the claim of a check apart into statements, and gives each demand one form.

use rustc_hash::{FxHashMap, FxHashSet};

use super::statement::{Demand, Slack, Statement, Worth};
use super::term::{Head, Making, Term};
use super::terms::Terms;
use crate::eval::Wording;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Site, V, address, positional};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{Position, Relation, Role};

/// The tolerances that frameworks have by default lie below this, and count as one.
const DEFAULT_MARGIN: f64 = 1e-6;

/// The wordings of one test, by the address of the value that each gave.
pub type Wordings<'t, 'a> = FxHashMap<usize, Vec<&'t Wording<'a>>>;

pub struct Claims<'c, 'r, 'a> {
    pub terms: &'c mut Terms<'r, 'a>,
    pub wordings: &'c Wordings<'c, 'a>,
    /// What all statements of this check share.
    pub template: Statement,
    pub site: Site<'a>,
    /// Each with the value that it expects.
    pub found: Vec<(Statement, Option<V<'a>>)>,
}

/// What holds for a part of a claim because of the parts around it.
#[derive(Clone, Copy, Default)]
pub struct Context {
    negated: bool,
    slack: Slack,
}

impl Context {
    fn flipped(self) -> Self {
        let negated = !self.negated;
        Context { negated, ..self }
    }
}

impl<'a> Claims<'_, '_, 'a> {
    pub fn claim(&mut self, claim: V<'a>, mut context: Context) {
        if matches!(claim.form, Form::Op(..) | Form::Claim(..)) {
            context.slack = context.slack.join(self.slack_at(claim));
        }
        match claim.form {
            Form::Op(Operator::Not, [inner]) => self.claim(inner, context.flipped()),
            Form::Op(operator @ (Operator::And | Operator::Or), parts) => {
                let first = self.found.len();
                parts.iter().for_each(|part| self.claim(part, context));
                if (operator == Operator::And) == context.negated {
                    self.make_alternatives(first);
                }
            }
            Form::Claim(relation, operands) => self.relation(relation, operands, context),
            _ => self.truth(claim, Demand::Truthy, context),
        }
    }

    fn relation(&mut self, relation: Relation, operands: &'a [V<'a>], mut context: Context) {
        use Relation::*;
        match (relation, operands) {
            (Equal | Identical, &[left, right, ref margin @ ..]) => {
                if let [margin] = margin {
                    let margin = range_of(margin.number(), |size| (size, size));
                    context.slack = context.slack.join(Slack { margin, partial: 0 });
                }
                self.equality(left, right, context)
            }
            (Less | LessEqual, &[small, large]) => {
                self.bound(small, large, relation == Less, context)
            }
            (Greater | GreaterEqual, &[large, small]) => {
                self.bound(small, large, relation == Greater, context)
            }
            (Contains, &[whole, item, ..]) => self.containment(whole, item, context),
            (Exists, &[subject, ..]) => self.truth(subject, Demand::Exists, context),
            (HasMember, &[whole, key, ..]) => self.add(whole, Demand::Contains, Some(key), context),
            (Type | Variant, &[subject, ref class @ ..]) => {
                self.add(subject, Demand::Type, class.first().copied(), context)
            }
            (Ok, &[subject, ..]) => self.failure(subject, &[], context.flipped()),
            (Err | Fails, &[subject, ref details @ ..]) => self.failure(subject, details, context),
            (CallCount, &[spy, count, ..]) => {
                self.add(spy, Demand::CallCount, Some(count), context)
            }
            (Called, &[spy, ref arguments @ ..]) => {
                let expected = Term::new(Head::List, self.terms.each(arguments));
                let subject = self.terms.of(spy);
                self.push(subject, Demand::Called, expected, operands, context);
            }
            (Snapshot, &[subject, ..]) => self.add(subject, Demand::Recorded, None, context),
            (Pass, _) => {}
            _ => self.other(operands, context),
        }
    }

    fn equality(&mut self, left: V<'a>, right: V<'a>, mut context: Context) {
        let (subject, expected) = match self.is_nearer(left, right) {
            true => (right, left),
            false => (left, right),
        };
        let is_zero = self.terms.of(expected).number() == Some(0.0);
        match (subject.form, expected.peeled().form) {
            (_, Form::Bool(true)) => self.claim(subject, context),
            (_, Form::Bool(false)) => self.claim(subject, context.flipped()),
            (_, Form::Null) => self.truth(subject, Demand::Exists, context.flipped()),
            (_, Form::Variant(Relation::Err, error)) if !context.negated => {
                self.failure(subject, &[], context);
                let failure = Term::new(Head::Failure, [self.terms.of(subject)]);
                let expected = self.terms.of(error);
                self.push(failure, Demand::Equal, expected, &[subject, error], context);
            }
            (Form::Failure(call), _)
                if !context.negated && self.terms.reader.semantics.errors_are_results =>
            {
                self.failure(call, &[], context);
                self.add(subject, Demand::Equal, Some(expected), context)
            }
            (Form::Op(Operator::Length, [whole]), _) if is_zero => {
                self.add(whole, Demand::Equal, None, context)
            }
            (Form::List(these), Form::List(those))
                if these.len() == those.len() && !these.is_empty() && !context.negated =>
            {
                context.slack = context.slack.join(self.slack_at(expected));
                let pairs = these.iter().zip(those);
                pairs.for_each(|(this, that)| self.equality(this, that, context));
            }
            _ if self.terms.of(expected).is_empty() => {
                self.add(subject, Demand::Equal, None, context)
            }
            _ => self.add(subject, Demand::Equal, Some(expected), context),
        }
    }

    fn is_nearer(&mut self, one: V<'a>, other: V<'a>) -> bool {
        self.terms.of(one).making() < self.terms.of(other).making()
    }

    fn bound(&mut self, small: V<'a>, large: V<'a>, is_strict: bool, context: Context) {
        if context.negated {
            return self.bound(large, small, !is_strict, context.flipped());
        }
        match (self.is_nearer(small, large), is_strict) {
            (true, true) => self.add(large, Demand::Above, Some(small), context),
            (true, false) => self.add(large, Demand::AtLeast, Some(small), context),
            (false, true) => self.add(small, Demand::Below, Some(large), context),
            (false, false) => self.add(small, Demand::AtMost, Some(large), context),
        }
    }

    fn containment(&mut self, whole: V<'a>, item: V<'a>, context: Context) {
        match whole.form {
            Form::List(options) if self.is_nearer(whole, item) => {
                let first = self.found.len();
                (options.iter()).for_each(|option| self.equality(item, option, context));
                if !context.negated {
                    self.make_alternatives(first);
                }
            }
            _ => self.add(whole, Demand::Contains, Some(item), context),
        }
    }

    /// `text.includes(part)` and `search(pattern, text)` ask what a matcher of containment does.
    fn truth(&mut self, subject: V<'a>, demand: Demand, mut context: Context) {
        if let Form::Call {
            callee, arguments, ..
        } = subject.peeled().form
            && self.terms.role(callee.name().unwrap_or_default()) == Some(Role::Search)
            && let [one, other] = (callee.receiver().into_iter())
                .chain(positional(arguments))
                .collect::<Vec<_>>()[..]
        {
            return match self.is_nearer(one, other) && !matches!(one.form, Form::List(_)) {
                true => self.containment(other, one, context),
                false => self.containment(one, other, context),
            };
        }
        context.slack = Slack::default();
        self.add(subject, demand, None, context);
    }

    fn failure(&mut self, subject: V<'a>, details: &[V<'a>], context: Context) {
        self.add(subject, Demand::Fails, None, context);
        if context.negated {
            return;
        }
        let failing = self.terms.of(subject);
        self.terms.failing = Some(failing.clone());
        let error = Term::new(Head::Failure, [failing]);
        for &detail in details {
            let expected = self.terms.of(detail);
            let is_any = |it: &Term| {
                it.names()
                    .any(|it| self.terms.role(it) == Some(Role::AnyFailure))
            };
            let demand = match expected.head() {
                Head::Name(_) if is_any(&expected) => continue,
                Head::List if expected.parts().iter().any(is_any) => continue,
                Head::Text(text) if !text.contains(char::is_alphanumeric) => continue,
                Head::Name(_) | Head::List => Demand::Type,
                _ => Demand::Contains,
            };
            self.push(error.clone(), demand, expected, &[subject, detail], context);
        }
    }

    /// A check that is not modelled is known by its name and by what it is given.
    fn other(&mut self, operands: &[V<'a>], context: Context) {
        let is_filler =
            |it: &&V| it.name().is_none() && !it.is_scalar() && it.site.span == self.site.span;
        let given: Vec<_> = operands
            .iter()
            .filter(|it| !is_filler(it))
            .copied()
            .collect();
        let mut parts = self.terms.each(&given);
        let has_subject = parts.first().is_some_and(|it| it.making() > Making::Named);
        let is_chained = (self.terms.syntax.of(self.site.module)).continues_chain(self.site.span);
        let name = self.terms.syntax.name(self.site);
        let subject = match has_subject {
            true => parts.remove(0),
            false => Term::leaf(Head::Opaque(name.into())),
        };
        // The options of a matcher, such as a time limit, are not what it expects.
        parts.retain(|it| !it.parts().iter().any(|it| self.is_option(it)));
        let expected = Term::new(Head::Built(name.into()), parts);
        self.push(subject, Demand::Other, expected, &given, context);
        if let Some((statement, _)) = self.found.last_mut() {
            let wraps_checks = given.iter().any(|it| it.is_closure());
            statement.is_deliberate &= (has_subject || is_chained) && !wraps_checks;
        }
    }

    fn is_option(&self, entry: &Term) -> bool {
        matches!(entry.head(), Head::Entry(key) if self.terms.role(key) == Some(Role::Inert))
    }

    /// Joins the statements from `first` on into one that asks for any of them.
    fn make_alternatives(&mut self, first: usize) {
        let options = self.found.get(first..).unwrap_or_default();
        if options.len() > 1 {
            let expected = Term::new(Head::List, options.iter().map(|it| it.0.as_option()));
            self.found.truncate(first + 1);
            if let Some((statement, _)) = self.found.last_mut() {
                (statement.demand, statement.negated) = (Demand::Either, false);
                statement.expected = expected;
            }
        }
    }

    fn add(&mut self, subject: V<'a>, demand: Demand, expected: Option<V<'a>>, context: Context) {
        let values: Vec<_> = [subject].into_iter().chain(expected).collect();
        let subject = self.terms.of(subject);
        let expected = expected.map_or(Term::leaf(Head::List), |it| self.terms.of(it));
        self.push(subject, demand, expected, &values, context);
    }

    /// `values` are the subject and then what is expected.
    fn push(
        &mut self,
        subject: Term,
        demand: Demand,
        expected: Term,
        values: &[V<'a>],
        context: Context,
    ) {
        let (mut slack, mut is_skipped) = (context.slack, false);
        for part in parts_of(values.iter().copied()) {
            if !self.wordings.contains_key(&address(part)) {
                continue;
            }
            is_skipped |= self.is_in_skipped_row(part);
            slack = slack.join(self.slack_at(part));
        }
        let statement = Statement {
            subject,
            demand,
            negated: context.negated,
            expected,
            slack,
            worth: if is_skipped {
                Worth::Dead
            } else {
                self.template.worth
            },
            ..self.template.clone()
        };
        self.found.push((statement, values.get(1).copied()));
    }

    /// `pytest.param(1, marks=pytest.mark.skip)`
    fn is_in_skipped_row(&self, cell: V<'a>) -> bool {
        let vocabulary = self.terms.reader.vocabulary;
        let role = |name| vocabulary.role(Position::Decorator, name);
        let is_skip = |mark: V<'a>| {
            let is_conditional = matches!(mark.form, Form::Call { arguments, .. }
                if positional(arguments).any(|it| !it.is_scalar()));
            !is_conditional && mark.name().and_then(role) == Some(Role::Skip)
        };
        let wordings = self.wordings.get(&address(cell)).into_iter().flatten();
        let mut options = wordings
            .flat_map(|it| it.arguments)
            .filter(|it| it.name.is_some());
        options.any(|option| match option.value.form {
            Form::List(marks) => marks.iter().any(|mark| is_skip(mark)),
            _ => is_skip(option.value),
        })
    }

    /// What the words that gave this very value let pass.
    fn slack_at(&mut self, value: V<'a>) -> Slack {
        let wordings = self.wordings.get(&address(value)).into_iter().flatten();
        let mut slack = Slack::default();
        for wording in wordings {
            // A value that several checks share keeps only what was said where it was made.
            let is_matcher = self
                .terms
                .given
                .contains_key(&(address(wording.site.module), wording.site.span));
            if !is_matcher || self.site.contains(wording.site) {
                let own = self.slack_of(wording);
                slack = Slack {
                    partial: slack.partial.max(own.partial),
                    ..slack.join(own)
                };
            }
        }
        slack
    }

    fn slack_of(&mut self, wording: &Wording<'a>) -> Slack {
        let vocabulary = self.terms.reader.vocabulary;
        let name = self.terms.syntax.name(wording.site);
        let word = vocabulary.word(Position::Change, name);
        let mut stated: Vec<_> = (wording.arguments.iter())
            .filter_map(|it| Some((self.terms.role(it.name?)?, it.value)))
            .collect();
        let mut numbers = word
            .and_then(|it| it.alias.as_deref())
            .unwrap_or_default()
            .split(' ');
        let by_place = match numbers.next().unwrap_or_default() {
            "last" => positional(wording.arguments).skip(1).last(),
            place => (place.parse().ok()).and_then(|at| positional(wording.arguments).nth(at)),
        };
        stated.extend(word.map(|it| it.role).zip(by_place));
        let mut margins = Vec::new();
        for (role, value) in stated {
            match self.terms.reader.datum(value) {
                Datum::Text(_) | Datum::Null => {}
                datum => margins.extend(margin_of(role, datum.number())),
            }
        }
        let default = numbers.next().and_then(|it| it.parse().ok());
        if let (true, Some(word), Some(default)) = (margins.is_empty(), word, default) {
            margins.extend(
                margin_of(word.role, Some(default)).map(|margin| match margin.1 {
                    ..=DEFAULT_MARGIN => (f64::MIN_POSITIVE, DEFAULT_MARGIN),
                    _ => margin,
                }),
            );
        }
        let partial = usize::from(word.is_some_and(|it| it.role == Role::Partial));
        let slacks = margins
            .into_iter()
            .map(|margin| Slack { margin, partial: 0 });
        slacks.fold(
            Slack {
                partial,
                ..Slack::default()
            },
            Slack::join,
        )
    }
}

fn margin_of(role: Role, number: Option<f64>) -> Option<(f64, f64)> {
    match role {
        Role::Margin => Some(range_of(number, |size| (size, size))),
        Role::Digits => Some(range_of(number, |digits| {
            (0.49 / 10_f64.powf(digits), 1.51 / 10_f64.powf(digits))
        })),
        _ => None,
    }
}

fn range_of(number: Option<f64>, known: impl Fn(f64) -> (f64, f64)) -> (f64, f64) {
    number.map_or((f64::MIN_POSITIVE, f64::INFINITY), known)
}

/// These values and all that they are made of, each once.
pub fn parts_of<'a>(values: impl IntoIterator<Item = V<'a>>) -> Vec<V<'a>> {
    let (mut parts, mut seen) = (Vec::new(), FxHashSet::default());
    let mut open: Vec<_> = values.into_iter().collect();
    open.reverse();
    while let Some(value) = open.pop() {
        if seen.insert(address(value)) {
            parts.push(value);
            let first = open.len();
            value.form.for_each_part(|part| open.push(part));
            open[first..].reverse();
        }
    }
    parts
}
