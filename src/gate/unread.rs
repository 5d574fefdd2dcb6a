//! `test-unread`: the change adds or edits a test that the audit cannot read.

use anyhow::Result;

use super::comparison::Comparison;
use super::outcome::ChangeFinding;
use crate::base::ids::{Change, Status};
use crate::base::place::{Warning, WarningKind};
use crate::lang::layout::Layout;

pub fn findings(comparison: &Comparison) -> Result<Vec<ChangeFinding>> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let layout = Layout::new(&*changes.after, &comparison.options);
    let mut findings = Vec::new();
    for warning in &comparison.later_warnings {
        let file = settings.absolute(&warning.path);
        let is_test_code = || comparison.later_files.contains(&file) || layout.is_test_side(&file);
        if warning.kind == WarningKind::Comment || !changes.may_differ(&file) || !is_test_code() {
            continue;
        }
        let mut tests = comparison.later.iter().zip(&comparison.partners);
        let test = tests.find(|(test, _)| {
            test.place.path == warning.path
                && (test.place.line..=test.end_line).contains(&warning.line)
        });
        let is_alike = |old: &Warning| (&old.path, old.kind) == (&warning.path, warning.kind);
        let is_new = match test.map(|(test, old)| (test, old.map(|at| &comparison.earlier[at]))) {
            // One that ran and no longer parses is `test-disabled`.
            Some((test, Some(old))) => {
                test.body_digest != old.body_digest
                    && (test.status != Status::Unparsed || old.status == Status::Unparsed)
            }
            Some((_, None)) => true,
            // Only the start of a file that is too large can be read, so git is asked.
            None if warning.kind == WarningKind::Refused => {
                comparison.has_changed(&file)
                    || (comparison.repository).differs(comparison.base, comparison.side, &file)?
            }
            None => {
                comparison.has_changed(&file) && !comparison.earlier_warnings.iter().any(is_alike)
            }
        };
        if is_new {
            let name = test.map_or(&warning.path, |(test, _)| &test.name);
            let source = settings.source(&*changes.after, &file);
            let place = source.place(source.line_span(warning.line));
            findings.push(ChangeFinding::new(
                Change::TestUnread,
                name,
                &place,
                &warning.message,
            ));
        }
    }
    Ok(findings)
}
