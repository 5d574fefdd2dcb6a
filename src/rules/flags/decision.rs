//! The one way from what a rule finds to what is held against a test.

use std::ops::Deref;

use super::Judgement;
use crate::base::ids::{Ground, Reason};
use crate::eval::{Fate, Reader};
use crate::lang::vocabulary::Relation;
use crate::model::checks::Assertion;
use crate::model::path::{Followed, LostStep, Path};

/// A [`Judgement`] whose path has been looked at. Its fields are private, so no rule can accuse
/// without the proof that its reason needs.
#[derive(Clone, Copy)]
pub struct Decision<'a> {
    judgement: Judgement<'a>,
    lost: Option<LostStep<'a>>,
}

impl<'a> Decision<'a> {
    pub fn new(
        judgement: Judgement<'a>,
        assertions: &[Assertion<'a>],
        path: Path<'_, 'a>,
        reader: &mut Reader<'a>,
    ) -> Self {
        use Reason::*;
        let expects_failure =
            (assertions.iter()).any(|it| it.demands(Relation::Err) || it.demands(Relation::Fails));
        let unaccused = |ground, lost: Option<_>| Decision {
            judgement: Judgement::spared(ground)
                .negative_if(judgement.negative || lost.is_some() && expects_failure),
            lost,
        };
        let stands = Decision {
            judgement,
            lost: None,
        };
        let ignored = &reader.project.layout.options.ignored_reasons;
        let proof = match judgement.reason() {
            Some(reason) if ignored.contains(&reason) => {
                return unaccused(Ground::IgnoredReason, None);
            }
            Some(NoImplementation | StubEcho) => path.without_project(reader),
            Some(SelfComparison) => path.without_difference(reader),
            // These rest on the form of the check alone.
            None | Some(ExistenceOnly | NoCheck | Snapshot) => return stands,
            Some(_) if path.check.fate != Fate::Live => return stands,
            Some(_) => path.in_order(),
        };
        proof.map_or_else(
            |lost| unaccused(Ground::Untraced, Some(lost)),
            |_: Followed| stands,
        )
    }

    /// The step for which a check that looked weak is unknown.
    pub fn lost(&self) -> Option<LostStep<'a>> {
        self.lost
    }
}

impl<'a> Deref for Decision<'a> {
    type Target = Judgement<'a>;

    fn deref(&self) -> &Judgement<'a> {
        &self.judgement
    }
}
