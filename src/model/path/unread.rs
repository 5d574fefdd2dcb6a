//! Assertions that are written in a test, and were traced as ordinary calls.

use crate::base::naming;
use crate::eval::value::Form;
use crate::eval::{Check, Invocation, Trace};
use crate::model::checks::Checks;

impl Checks<'_> {
    /// `expect(sum, "to be", 3)`, where set-up has put a library of its own in `expect`.
    pub fn has_unread_assertion(&self) -> bool {
        self.traces()
            .any(|trace| trace.calls.iter().any(|it| is_unread(trace, it)))
    }
}

fn is_unread(trace: &Trace, invocation: &Invocation) -> bool {
    let site = invocation.call.site;
    let opening = site
        .module
        .identifiers(site.span)
        .next()
        .unwrap_or_default();
    let is_traced = |it: &Check| it.site.contains(site) || site.contains(it.site);
    !invocation.in_setup
        && matches!(invocation.call.form, Form::Call { callee, role: None, .. } if !callee.is_closure())
        && (opening == "expect" || opening.starts_with("assert") && naming::is_assertion(opening))
        // `assert_cmd::cargo_bin(..)` names a package.
        && !site.module.callee_spelling(site.span).contains("::")
        && !trace.checks.iter().any(is_traced)
}
