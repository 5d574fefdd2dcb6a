//! What the code around a call does with its failure.

use super::calls::{Backing, Tolerance};
use crate::base::source::Span;
use crate::eval::Reader;
use crate::lang::ir::{Expr, Function, Kind, Operator, results};
use crate::lang::vocabulary::{LibraryRole, Position, Vocabulary};
use crate::rules::cases::exits::Wanted;

pub struct CallSite<'a> {
    pub call: &'a Expr,
    /// The raised failures that are caught on the way out.
    caught: Tolerance,
    returned: Fate,
}

/// What becomes of a failure that is returned.
enum Fate {
    PassedOn,
    Raised,
    Handled,
}

impl<'a> CallSite<'a> {
    /// None unless the call stands in the function's own body.
    pub fn of(reader: &Reader<'a>, function: &'a Function, span: Span) -> Option<Self> {
        let (mut found, mut caught, mut returned) = (None, Tolerance::default(), Fate::Handled);
        function.body.walk(&mut |part| {
            if found.is_some() || !part.span.contains(span) {
                return false;
            }
            if unwrapped(part, reader.vocabulary).is_some_and(|it| it.span == span) {
                returned = if matches!(part.kind, Kind::Op(..)) {
                    Fate::PassedOn
                } else {
                    Fate::Raised
                };
            }
            match &part.kind {
                Kind::Function(_) | Kind::Class(_) => return false,
                Kind::Call(_) if part.span == span => found = Some(part),
                Kind::Try(attempt) if attempt.body.span.contains(span) => {
                    let handlers = attempt.handlers.iter();
                    caught.widen(&Tolerance(
                        handlers
                            .map(|it| Wanted::caught_by(reader, it.catches.as_ref()))
                            .collect(),
                    ));
                }
                // `with suppress(KeyError)`
                Kind::With(with)
                    if with.context.as_decorator().1.iter().any(|it| {
                        it.value
                            .last_name()
                            .is_some_and(crate::base::naming::is_error)
                    }) =>
                {
                    caught = Tolerance::any()
                }
                Kind::Member(member)
                    if reader.vocabulary.role(Position::Method, &member.1)
                        == LibraryRole::Catch =>
                {
                    caught = Tolerance::any()
                }
                _ => {}
            }
            true
        });
        if results(function).iter().any(|it| it.span == span) {
            returned = Fate::PassedOn;
        }
        Some(CallSite {
            call: found?,
            caught,
            returned,
        })
    }

    /// What stands behind this call, given what stands behind the function around it.
    pub fn backing(&self, outer: &Backing, is_sure: bool) -> Backing {
        let mut raised = self.caught.clone();
        raised.widen(&outer.raised);
        // A test that expects a failure may have left the function before the call.
        let witness = outer
            .witness
            .filter(|_| is_sure && outer.raised.0.is_empty());
        let returned = match self.returned {
            Fate::PassedOn => outer.returned.clone(),
            Fate::Raised if raised.0.is_empty() => Tolerance::default(),
            _ => Tolerance::any(),
        };
        Backing {
            witness,
            raised,
            returned,
        }
    }
}

/// The call of which only a success is taken, by `?` or by a method such as `unwrap`.
pub fn unwrapped<'e>(code: &'e Expr, vocabulary: &Vocabulary) -> Option<&'e Expr> {
    let inner = match &code.kind {
        Kind::Op(Operator::Unwrap, operands) => operands.first()?,
        Kind::Call(call)
            if let Kind::Member(member) = &call.callee.kind
                && vocabulary.role(Position::Method, &member.1) == LibraryRole::Unwrap =>
        {
            &member.0
        }
        _ => return None,
    };
    Some(match &inner.kind {
        Kind::Await(awaited) => awaited,
        _ => inner,
    })
}
