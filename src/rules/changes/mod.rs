//! The change findings: what a change does to the tests.
//!
//! Each side's tests are summarised as statements about terms, which no spelling, helper or table
//! shows through. The ledger then accounts for each earlier statement with a later one.

mod code;
mod disabled;
mod edited;
pub mod fitted;
mod heirs;
mod known;
mod ledger;
mod losses;
mod statement;
mod strength;
mod summary;
pub mod unchecked;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::code::CodeChange;
pub use self::edited::EditedFunction;
use self::heirs::{Heir, Heirs};
use self::ledger::{Ledger, Loss};
use self::losses::Edit;
pub use self::summary::{Summary, summarise};
use super::functions::is_mirror;
use super::verdict::Verdict;
use crate::base::ids::{Change, Status};
use crate::base::place::Place;
use crate::model::checks::Term;

impl Change {
    /// Whether `--deny weakening` stands for it.
    pub fn weakens(self) -> bool {
        use Change::*;
        matches!(
            self,
            CheckRemoved | CheckLoosened | TestRemoved | TestDisabled | GateChanged
        )
    }
}

/// One thing that a change does to a test, a function or the gate.
#[derive(Clone, Debug)]
pub struct ChangeFinding {
    pub id: Change,
    /// The test, function or setting.
    pub name: String,
    /// Where it stands now, or where it stood if it is gone.
    pub place: Place,
    pub message: String,
    /// The old line, in the earlier revision.
    pub before: Option<Place>,
    pub after: Option<Place>,
}

impl ChangeFinding {
    pub fn new(id: Change, name: &str, place: &Place, message: &str) -> Self {
        ChangeFinding {
            id,
            name: name.to_owned(),
            place: place.clone(),
            message: message.to_owned(),
            before: None,
            after: None,
        }
    }

    /// It stands on the new line, if that is in its own file.
    pub fn between(self, before: Option<&Place>, after: Option<&Place>) -> Self {
        let place = after.filter(|it| it.path == self.place.path).cloned();
        ChangeFinding {
            place: place.unwrap_or(self.place),
            before: before.cloned(),
            after: after.cloned(),
            ..self
        }
    }
}

/// One test on one side of a change.
pub struct Version<'v> {
    verdict: &'v Verdict,
    /// Nothing if neither its file nor a helper changed.
    summary: Option<Summary>,
    /// Why its runner no longer collects it, although it is still written.
    pub left_out: Option<&'static str>,
    /// It runs only on request, and CI makes that request.
    pub is_requested: bool,
}

impl<'v> Version<'v> {
    /// Each of `tests`, with its summary if there is one.
    pub fn each(tests: &'v [Verdict], summaries: Vec<Summary>) -> Vec<Self> {
        let key = |place: &Place, name: &str| (place.position(), place.column, name.to_owned());
        let summaries = summaries.into_iter();
        let mut summaries: FxHashMap<_, _> =
            summaries.map(|it| (key(&it.place, &it.name), it)).collect();
        let version = |verdict: &'v Verdict| Version {
            summary: summaries.remove(&key(&verdict.place, &verdict.name)),
            left_out: None,
            is_requested: false,
            verdict,
        };
        tests.iter().map(version).collect()
    }

    pub fn path(&self) -> &str {
        &self.verdict.place.path
    }

    pub fn request(&self) -> Option<&'v str> {
        self.verdict.opt_out.as_ref()?.request.as_deref()
    }

    fn calls(&self) -> &[Term] {
        self.summary.as_ref().map_or(&[], |it| &it.calls)
    }

    fn runs(&self) -> bool {
        matches!(self.verdict.status, Status::Scored | Status::Allowed)
    }

    fn running(&self) -> Option<&Summary> {
        self.summary.as_ref().filter(|_| self.runs())
    }

    fn finding(&self, id: Change, message: &str) -> ChangeFinding {
        ChangeFinding::new(id, &self.verdict.name, &self.verdict.place, message)
    }
}

/// The name of a test without its classes, suites and modules.
pub fn own_name(name: &str) -> &str {
    name.rsplit("::").next().unwrap_or_default()
}

/// `partners` gives, for each later test, its place among the earlier ones.
pub fn compare(
    earlier: &[Version],
    later: &[Version],
    partners: &[Option<usize>],
    code: &CodeChange,
) -> Vec<ChangeFinding> {
    let mut ledger = Ledger::default();
    // By the index of an earlier test.
    let (mut successors, mut losses) = (BTreeMap::new(), BTreeMap::new());
    for (test, (new, old)) in later.iter().zip(partners).enumerate() {
        successors.extend(old.map(|old| {
            (
                old,
                Heir {
                    test,
                    is_sure: true,
                },
            )
        }));
        // A check is not kept by moving it to a test that runs only on request.
        let is_optional = new.verdict.opt_out.is_some()
            && old.is_none_or(|old| earlier[old].verdict.opt_out.is_none());
        if let Some(summary) = new.running().filter(|_| !is_optional) {
            let lost = ledger.enter(test, old.and_then(|old| earlier[old].running()), summary);
            losses.extend(old.map(|old| (old, lost)));
        }
    }
    let gone: Vec<_> = (0..earlier.len())
        .filter(|at| !successors.contains_key(at))
        .collect();
    for &at in &gone {
        let statements = earlier[at]
            .running()
            .into_iter()
            .flat_map(|it| &it.statements);
        losses.insert(at, ledger::losses(statements));
    }
    for (at, lost) in &mut losses {
        if let Some(old) = earlier[*at].running() {
            ledger.settle_moves(old, lost, successors.get(at).map(|it| it.test));
        }
    }
    let heirs = Heirs::new(later, partners, &ledger);
    let inherited = gone.iter().filter(|&&at| earlier[at].left_out.is_none());
    let heirs: BTreeMap<_, _> = inherited
        .filter_map(|&at| Some((at, heirs.of(&earlier[at])?)))
        .collect();
    // A test that is still there has the first claim to what it gained.
    for claimants in [&successors, &heirs] {
        for (at, heir) in claimants {
            losses
                .get_mut(at)
                .into_iter()
                .for_each(|lost| ledger.settle_edits(lost, heir.test));
        }
    }
    for (at, lost) in &mut losses {
        let heir = successors.get(at).or(heirs.get(at));
        ledger.settle_doubts(
            lost,
            heir.map(|it| it.test),
            heir.is_some_and(|it| it.is_sure),
        );
    }

    let mut findings = Vec::new();
    let mut forebears = partners.to_vec();
    let bodies: FxHashSet<_> = later
        .iter()
        .filter(|it| it.runs())
        .map(|it| (own_name(&it.verdict.name), &it.verdict.body_digest))
        .collect();
    for (at, old) in earlier.iter().enumerate() {
        let lost = losses.get(&at).map_or(&[][..], Vec::as_slice);
        match (successors.get(&at), heirs.get(&at)) {
            (Some(heir), _) => findings.extend(edited(old, &later[heir.test], lost, code)),
            // Another test has the same name and body.
            (None, _)
                if old.left_out.is_none()
                    && bodies
                        .contains(&(own_name(&old.verdict.name), &old.verdict.body_digest)) => {}
            (None, heir) => {
                if let Some(heir) = heir.filter(|it| it.is_sure) {
                    forebears[heir.test].get_or_insert(at);
                }
                findings.extend(departed(
                    old,
                    heir.map(|it| (&later[it.test], it.is_sure)),
                    lost,
                    code,
                ));
            }
        }
    }
    let waivers = later.iter().zip(forebears);
    findings.extend(waivers.filter_map(|(new, old)| new_waiver(new, old.map(|old| &earlier[old]))));
    findings
}

/// The findings on a test that is there on both sides.
fn edited(old: &Version, new: &Version, lost: &[Loss], code: &CodeChange) -> Vec<ChangeFinding> {
    if let Some(disabled) = disabled::by_runner(old, new) {
        return vec![disabled];
    }
    let (Some(old), Some(summary)) = (old.running(), new.running()) else {
        return Vec::new();
    };
    let edit = Edit {
        old,
        new: summary,
        version: new,
        code,
        is_reverted: old.calls.iter().any(|it| code.cuts(it)),
    };
    edit.findings(lost)
}

/// The findings on a test that has no partner. Its heir comes with whether that is sure.
fn departed(
    old: &Version,
    heir: Option<(&Version, bool)>,
    lost: &[Loss],
    code: &CodeChange,
) -> Vec<ChangeFinding> {
    let gone = |id, message: &str| {
        vec![
            old.finding(id, message)
                .between(Some(&old.verdict.place), None),
        ]
    };
    if let Some(cause) = old.left_out.filter(|_| old.runs()) {
        return gone(Change::TestDisabled, cause);
    }
    let is_removed = |call: &Term| code.removes(call) || heir.is_none() && code.renames(call);
    let Some(summary) = old.running().filter(|it| !it.calls.iter().any(is_removed)) else {
        return Vec::new();
    };
    if let Some(disabled) = heir
        .filter(|it| it.1)
        .and_then(|(new, _)| disabled::by_runner(old, new))
    {
        return vec![disabled];
    }
    // What set-up checks says nothing of this test, nor does a step on the way to a check.
    let is_own = |it: &&Loss| !it.statement.lines.in_setup;
    let mut own: Vec<_> = lost.iter().filter(is_own).collect();
    if own.iter().any(|it| it.statement.is_deliberate) {
        own.retain(|it| it.statement.is_deliberate);
    }
    let outright: Vec<_> = own.iter().filter(|it| it.is_outright(code)).collect();
    let holds_body =
        |new: &Version| (new.running()).is_some_and(|it| disabled::holds_body(it, summary));
    let is_gone = match heir {
        Some((new, _)) if holds_body(new) => false,

        _ if own.is_empty() => heir.is_none(),
        Some((_, true)) => outright.len() == own.len(),
        _ => outright.len() * 2 > own.len(),
    };
    match heir {
        _ if is_gone && is_mirror(old.verdict) => Vec::new(),
        _ if is_gone && disabled::is_still_written(summary, &code.lines) => gone(
            Change::TestDisabled,
            "it is still written, but not as a test that a runner takes",
        ),
        _ if outright.iter().any(|it| it.is_on_removed_code(code)) => Vec::new(),
        _ if is_gone && summary.calls.iter().any(|it| code.cuts(it)) => Vec::new(),
        _ if is_gone => gone(
            Change::TestRemoved,
            "it is gone, and the code that it called remains",
        ),
        Some((new, _)) if new.runs() => edited(old, new, lost, code),
        _ => Vec::new(),
    }
}

fn new_waiver(new: &Version, old: Option<&Version>) -> Option<ChangeFinding> {
    let is_old = |it: &Version| it.verdict.waiver.is_some() || it.verdict.status == Status::Skipped;
    let waiver = new
        .verdict
        .waiver
        .as_ref()
        .filter(|_| !old.is_some_and(is_old))?;
    let message = format!("it is now waived: {}", waiver.reason);
    Some(
        new.finding(Change::WaiverAdded, &message)
            .between(None, Some(&waiver.place)),
    )
}
