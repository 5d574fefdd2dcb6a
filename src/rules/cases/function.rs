//! The cases of one function, and what each call means for them.

use super::boundaries::{self, Boundary};
use super::callers::calls::Backing;
use super::covering::KnownRow;
use super::exits::{self, Signature, Wanted};
use super::expectation::Expectation;
use super::model::{Case, Doubt, Finite, Meeting, Subject};
use super::pairs::Pairs;
use crate::eval::Reader;
use crate::eval::follow::{self, Ends, Invoked, Watch};
use crate::lang::ir::{Answer, Kind, has_effects};
use crate::model::functions::{Callee, Summary};
use crate::rules::verdict::Verdict;

/// Its cases are the exits, then the boundaries, then the pairs.
pub struct Study<'a> {
    summary: &'a Summary,
    watched: Vec<follow::Exit<'a>>,
    signatures: Vec<Signature<'a>>,
    boundaries: Vec<Boundary<'a>>,
    pairs: Pairs<'a>,
    gives_nothing: bool,
}

impl<'a> Study<'a> {
    pub fn new(reader: &mut Reader<'a>, call: Invoked<'a>, answer: Answer) -> (Self, Vec<Case>) {
        let Invoked {
            function,
            frame,
            class,
            ..
        } = call;
        let callee = Callee {
            function,
            frame,
            class,
        };
        let (summary, syntax) = (callee.summary(), callee.syntax());
        let watched = summary.exits.iter().map(|exit| follow::Exit {
            expr: syntax[exit.code],
            guard: exit.condition.map(|it| syntax[it]),
            is_spared_by_guard: exit.taken_when == Some(false),
        });
        let watched = watched.collect();
        let exits = summary.exits.iter();
        let (mut cases, signatures): (Vec<_>, _) = exits
            .map(|exit| exits::describe(reader, callee, &syntax, exit))
            .unzip();
        let mut boundaries = Vec::new();
        for comparison in &summary.comparisons {
            for side in &comparison.boundaries {
                let found = boundaries::describe(reader, call, &syntax, (comparison, side));
                if let Some((case, boundary)) = found {
                    cases.push(case);
                    boundaries.push(boundary);
                }
            }
        }
        let pairs = Pairs::of(reader, function, frame);
        cases.extend(pairs.cases(frame.site(function.span)));

        (
            Study {
                summary,
                watched,
                signatures,
                boundaries,
                pairs,
                gives_nothing: answer == Answer::Nothing,
            },
            cases,
        )
    }

    pub fn finite(&self) -> Vec<Finite> {
        self.pairs.finite()
    }

    pub fn meet(
        &self,
        reader: &mut Reader<'a>,
        call: Invoked<'a>,
        expectation: &Expectation<'a>,
        is_generated: bool,
        trusts_helpers: bool,
    ) -> (KnownRow, Vec<Meeting>) {
        let wanted = Wanted::of(reader, expectation);
        let mut entered = reader.enter(call);
        let mut unread_inputs = Vec::new();
        for parameter in &call.function.parameters {
            (parameter.pattern).for_each_variable(&mut |name| unread_inputs.push(name));
        }
        unread_inputs.retain(|name| {
            !matches!(*name, "self" | "cls")
                && entered.parameter(name).is_some_and(|it| it.is_unknown())
        });
        let is_generated = is_generated && !unread_inputs.is_empty();
        let uses_unread = |exit: &follow::Exit| {
            let is_input = |name: &str| unread_inputs.contains(&name);
            exit.guard.is_some_and(|it| {
                it.any(|part| matches!(&part.kind, Kind::Name(name) if is_input(name)))
            })
        };
        let unread: Vec<_> = self.watched.iter().map(uses_unread).collect();
        let (row, pairs) = self.pairs.meet(&mut entered);
        let missed = |it: &Boundary<'a>| it.missed_by(&mut entered);
        let missed: Vec<_> = self.boundaries.iter().map(missed).collect();
        let watch = |swapped| Watch {
            exits: self.watched.clone(),
            swapped,
            call: None,
            trusts_helpers,
        };
        // Where a call ends matters only if it stands on a boundary, or a failure could pass the test.
        let is_open = |(signature, is_unread): (&Signature, &bool)| {
            *is_unread
                || signature.is_handled
                || expectation.may_expect_failure()
                || expectation.may_miss_failure(signature.is_returned)
        };
        let ends = match missed.iter().any(Option::is_none)
            || self.signatures.iter().zip(&unread).any(is_open)
        {
            true => entered.finish(watch(None)),
            false => Ends::default(),
        };

        // What such a call does shows elsewhere than in its result.
        let may_change_input =
            has_effects(call.function) && call.arguments.iter().any(|it| !it.value.is_scalar());
        let acts = self.gives_nothing || call.receiver.is_some() || call.builds || may_change_input;
        let mut meetings = exits::meet(&self.signatures, &ends, expectation, &wanted, &unread);
        for (boundary, missed) in self.boundaries.iter().zip(missed) {
            meetings.push(missed.unwrap_or_else(|| {
                if !(expectation.is_checked
                    || acts && (expectation.is_followed || !expectation.is_attempted))
                {
                    return Meeting::PassesThrough;
                }
                let is_caught = boundaries::tells_apart(
                    (&ends, &reader.enter(call).finish(watch(boundary.swapped))),
                    expectation,
                    |exit| self.summary.exits[exit].is_returned,
                    |exit| wanted.singles_out(&self.signatures, exit),
                );
                Meeting::Meets(boundary.bug.clone().filter(|_| is_caught))
            }));
        }
        meetings.extend(pairs);
        for meeting in meetings.iter_mut().filter(|_| is_generated) {
            if !matches!(meeting, Meeting::Meets(_)) {
                *meeting = Meeting::Doubt(Doubt::Generated);
            }
        }
        (row, meetings)
    }

    /// Notes what a call that other code makes means for each case. A test that expects a failure
    /// of that code does not say from where it comes, so it covers no exit.
    pub fn note_indirect(
        &self,
        reader: &mut Reader<'a>,
        call: Invoked<'a>,
        (backing, witness): (&Backing, Option<(&Verdict, bool)>),
        subject: &mut Subject,
    ) {
        let mut entered = reader.enter(call);
        let (row, pairs) = self.pairs.meet(&mut entered);
        let is_checked = witness.is_some_and(|it| it.1);
        let boundary = |it: &Boundary<'a>| {
            let met = if is_checked {
                Meeting::Meets(None)
            } else {
                Meeting::Doubt(Doubt::Indirect)
            };
            it.missed_by(&mut entered).unwrap_or(met)
        };
        let boundaries: Vec<_> = self.boundaries.iter().map(boundary).collect();
        let is_tolerated = |signature: &Signature| {
            let tolerance = if signature.is_returned {
                &backing.returned
            } else {
                &backing.raised
            };
            signature.is_handled || tolerance.0.iter().any(|it| signature.may_be(it))
        };
        let ends = match self.signatures.iter().any(is_tolerated) {
            true => entered.finish(Watch {
                exits: self.watched.clone(),
                ..Watch::default()
            }),
            false => Ends::default(),
        };
        let exits = self.signatures.iter().enumerate().map(|(at, signature)| {
            match ends.may_take(at) && is_tolerated(signature) {
                true => Meeting::Doubt(Doubt::Indirect),
                false => Meeting::Misses,
            }
        });
        for (case, meeting) in subject
            .cases
            .iter_mut()
            .zip(exits.chain(boundaries).chain(pairs))
        {
            match (meeting, witness) {
                (Meeting::Misses, _) => {}
                (meeting @ Meeting::Meets(_), Some((test, _))) => case.note(meeting, &test.into()),
                _ => case.suspect(Doubt::Indirect),
            }
        }
        if witness.is_some() {
            subject.add_row(row);
        }
    }
}
