//! A test whose checks miss what is computed: did its title promise that?

use super::Mirror;
use super::witness::Gap;
use crate::base::ids::Reason;
use crate::rules::observed::titles::Title;
use crate::rules::observed::{Miss, Unobserved};

/// A title with one of these is about the very thing that such a check sees.
const SIGNS: &str = "positive negative nonzero nonnegative zero";
const OUTLINE: &str = "count keys length";
const WORDING: &str = "heading header title banner label footer prefix section instruction";
const PRESENCE: &str = "return contain include expose provide";
const SOURCE: &str = "source file import export contain define declare reference keep retain still";

impl<'a> Mirror<'_, 'a> {
    pub(super) fn missed(&self) -> Option<Gap<'a>> {
        let title = self.test.test.names.last()?;
        let all = &self.judged.misses;
        let mut gaps = all.iter().map(|miss| {
            let title = Title::new(title, miss.function.unwrap_or_default());
            let is_promised = match miss.reason {
                Reason::SourceText => return (!title.has_any(SOURCE)).then_some(Gap::SourceText),
                _ if self.intent.title_only_runs() => false,
                Reason::AlreadyTrue => {
                    self.intent.states_an_outcome()
                        || !self.intent.is_modest() && !self.intent.is_degenerate()
                }
                _ => return self.promised(miss, &title).cloned().map(Gap::Part),
            };
            miss.unobserved
                .first()
                .filter(|_| is_promised)
                .map(|it| Gap::Part(it.0.clone()))
        });
        // One check of the very thing that the title names makes the test what it says.
        gaps.try_fold(None, |first, gap| Some(first.or(Some(gap?))))?
    }

    /// The unobserved part that the title is about.
    fn promised<'m>(&self, miss: &'m Miss<'a>, title: &Title) -> Option<&'m Unobserved> {
        let checked = miss.checked.unwrap_or_default();
        let states_an_outcome = self.intent.states_an_outcome();
        // "Total:" stands before the value that the title means.
        let is_label =
            miss.reason == Reason::FixedAnswer && checked.trim_end().ends_with([':', '=']);
        let is_meant = match miss.reason {
            Reason::ShapeOnly if miss.is_sign => title.has_any(SIGNS),
            Reason::ShapeOnly if title.has_any(OUTLINE) && !title.says_what_is_done() => true,
            Reason::ShapeOnly => {
                !states_an_outcome && (self.intent.is_about_shape("") || title.has_any(PRESENCE))
            }
            // "returns the value", where that is the whole answer
            Reason::PassedThrough if miss.checked.is_none() && title.has_any("return") => true,
            _ => title.has_any(WORDING) || !is_label && title.names(checked),
        };
        let parts = || miss.unobserved.iter().filter(|_| !is_meant);
        let claims = |name: &str| title.claims(name) || title.acts_on(name);
        let by_name = parts().find(|it| it.0.part.as_deref().is_some_and(claims));
        let by_step = || parts().find(|it| it.1.iter().any(|name| title.claims(name)));
        // "references real tool names" may be about the very words that are sought.
        let says_what_is_done =
            title.says_what_is_done() && !self.intent.is_modest() && !miss.is_wording;
        let is_claim = is_label && checked.split_whitespace().any(|it| title.claims(it))
            || (states_an_outcome || says_what_is_done)
                && self.callees().next_back().is_none_or(|it| {
                    !it.0 || Some(it.1) == miss.function || self.subject() == miss.function
                })
                && !title.denies()
                && (miss.is_sign || !title.mentions(checked));
        Some(
            &by_name
                .or_else(by_step)
                .or(parts().next_back().filter(|_| is_claim))?
                .0,
        )
    }
}
