//! The verdicts on both sides of a change, paired.
//!
//! Of the later side, the files that the change may reach are audited. One whose verdicts rested on
//! nothing that changed had the same ones earlier, so only the others are audited again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::git::{Changes, Repository, Side};
use super::pairing::{Record, pair};
use super::revision::TestFiles;
use super::settings::Settings;
use super::{Focus, audit_files, functions};
use crate::base::files::Files;
use crate::base::ids::Change;
use crate::base::memo::{self, Seen};
use crate::base::options::Options;
use crate::base::place::{Warning, WarningKind};
use crate::lang::layout::Layout;
use crate::project::unread::Unread;
use crate::project::{Modules, Project};
use crate::rules::audit::{self, Ahead};
use crate::rules::changes::CodeChange;
use crate::rules::functions::Detail;
use crate::rules::verdict::{Audit, Verdict};

pub struct Comparison<'c> {
    pub settings: &'c Settings,
    /// The same command line over the configuration at `base`, unless that cannot be read.
    pub earlier_settings: Option<Settings>,
    pub repository: &'c Repository,
    pub base: &'c str,
    pub side: Side,
    focus: &'c Focus,
    pub changes: Changes,
    pub code: CodeChange,
    /// What was lowered of either side.
    pub modules: Arc<Modules>,
    /// Whether the tests near them show that every new or edited function is watched. None if this
    /// run does not look for untested functions.
    pub fresh_are_watched: Option<bool>,
    /// What was learnt of the earlier and the later tests beside their verdicts.
    pub ahead: [Ahead; 2],
    /// What each side was audited with.
    pub earlier_options: Options,
    pub options: Options,
    /// Every test file of each side.
    pub earlier_files: BTreeSet<PathBuf>,
    pub later_files: BTreeSet<PathBuf>,
    /// Those of `later_files` that a `.gitignore` matches only now.
    pub newly_ignored: BTreeSet<PathBuf>,
    /// The tests whose file rests on something that changed, or is a test file on one side only.
    /// Both sides are judged by the present options.
    pub earlier: Vec<Verdict>,
    pub later: Vec<Verdict>,
    /// For each of `later`, its place in `earlier`.
    pub partners: Vec<Option<usize>>,
    /// Files out of scope, which were audited only to recognise the tests that moved from or to them.
    pub origins: BTreeSet<PathBuf>,
    /// The files of `later`, with what each one's verdicts rested on.
    pub touched: BTreeMap<PathBuf, memo::Record>,
    pub earlier_warnings: Vec<Warning>,
    pub later_warnings: Vec<Warning>,
    /// What kept a file from being compared at all.
    pub unread: Vec<Warning>,
    /// What went unread in the files that changed.
    pub passed_over: Unread,
    /// Whether either side has any test in scope.
    pub has_tests: bool,
}

impl<'c> Comparison<'c> {
    pub fn new(
        settings: &'c Settings,
        repository: &'c Repository,
        base: &'c str,
        side: Side,
        focus: &'c Focus,
    ) -> Result<Self> {
        let changes = repository.changes(base, side)?;
        let (before, after) = (&*changes.before, &*changes.after);
        let files = TestFiles::of(settings, &repository.root, &changes, side, &focus.ceded);
        let mut unread = files.warnings;
        let earlier_settings = match settings.in_revision(before) {
            Ok(earlier) => Some(earlier),
            Err(error) => {
                let file = settings.config_file.as_deref().unwrap_or(settings.folder());
                unread.push(Warning {
                    path: settings.shown(file),
                    line: 1,
                    message: format!("the earlier configuration was not compared: {error:#}"),
                    kind: WarningKind::Refused,
                });
                None
            }
        };
        let cache = settings.options.cache.or_in_memory();
        let options_for = |files| Options {
            cache: cache.clone(),
            ..options_for(settings, earlier_settings.as_ref(), files)
        };
        let (earlier_options, options) = (options_for(before), options_for(after));
        let modules = Modules::keeping_tests();
        let old = Project::sharing(Layout::new(before, &earlier_options), &modules);
        let new = Project::sharing(Layout::new(after, &options), &modules);
        let changed = Vec::from_iter(changed_files(&changes));
        let code = CodeChange::between(&old, &new, &changed);
        // The last step of a comparison reads the changed files again.
        modules.pin();
        // A function is written before its test, so an agent that has just edited one is not told.
        let denies = |it: &Settings| it.denied_changes.contains(&Change::UntestedFunction);
        let with_untested =
            focus.edited.is_empty() || denies(settings) || earlier_settings.iter().any(denies);
        let fresh_are_watched = with_untested
            .then(|| functions::fresh_are_watched(&new, settings, &changes, &code, &files.later));
        let layout = Layout::new(after, &settings.options);
        let is_test_code = |path: &&Path| {
            files.later.contains(*path)
                || layout.is_test_side(path)
                || code.changes_test_code_in(path)
        };
        let test_code = || {
            changed
                .iter()
                .copied()
                .filter(is_test_code)
                .map(Path::to_owned)
                .collect()
        };
        let ahead = [
            Ahead::new(test_code(), None),
            Ahead::new(
                test_code(),
                (fresh_are_watched == Some(false)).then_some(Detail::Status),
            ),
        ];
        drop(layout);

        let is_comparable = |path: &PathBuf| {
            files.earlier.contains(path)
                && earlier_options.implementation == options.implementation
                && !files.newly_ignored.contains(path)
        };
        let reached = changes.reach(&old, &new, &files.later);
        let (mut same, paths): (BTreeSet<_>, BTreeSet<_>) = (files.later.iter()).partition(|it| {
            changes.suspects.is_empty() || is_comparable(it) && !reached.contains(it)
        });
        let unaudited = Vec::from_iter(same.iter().map(|&it| it.clone()));
        let remaining = files.origins.iter().filter(|path| after.is_file(path));
        let paths: Vec<_> = paths.into_iter().chain(remaining).cloned().collect();
        let (audit, records) = audit_files(&new, &paths, &ahead[1]);

        let mut rests_on_change = memo::Record::any(|fact| changes.alter(fact));
        let mut touched = BTreeMap::new();
        for (path, record) in paths.iter().zip(&records) {
            if is_comparable(path) && !rests_on_change(record) {
                same.insert(path);
            } else {
                touched.insert(path.clone(), record.clone());
            }
        }
        drop(rests_on_change);
        let former = files.origins.iter().filter(|path| before.is_file(path));
        let again = files.earlier.iter().chain(former);
        let again = again.filter(|path| !changes.suspects.is_empty() && !same.contains(path));
        let again: Vec<_> = again.cloned().collect();
        let (earlier, _) = audit_files(&old, &again, &ahead[0]);
        changes.require_complete()?;

        let origins: BTreeSet<_> = files.origins.iter().map(|it| settings.shown(it)).collect();
        let mut tests = audit.tests.iter().chain(&earlier.tests);
        let has_tests = tests.any(|test| !origins.contains(&test.place.path))
            || changes.suspects.is_empty() && !files.later.is_empty()
            || audit::holds_a_test(&new, &unaudited);
        drop((old, new));
        let Audit {
            tests: mut later,
            warnings,
            unread:
                Unread {
                    mut imports,
                    mut unrecognised,
                    ..
                },
        } = audit;
        let shown: BTreeSet<_> = touched.keys().map(|path| settings.shown(path)).collect();
        later.retain(|test| shown.contains(&test.place.path));
        unrecognised.retain(|file| shown.contains(file));
        imports.retain(|_, files| {
            files.retain(|file| shown.contains(file));
            !files.is_empty()
        });
        let records = |tests: &[Verdict]| tests.iter().map(Record::from).collect::<Vec<_>>();
        Ok(Comparison {
            settings,
            earlier_settings,
            repository,
            base,
            side,
            focus,
            fresh_are_watched,
            changes,
            code,
            modules,
            ahead,
            earlier_options,
            options,
            newly_ignored: files.newly_ignored,
            earlier_files: files.earlier,
            later_files: files.later,
            partners: pair(&records(&earlier.tests), &records(&later)),
            has_tests,
            earlier: earlier.tests,
            later,
            origins: files.origins,
            touched,
            earlier_warnings: earlier.warnings,
            later_warnings: warnings,
            unread,
            passed_over: Unread {
                imports,
                unrecognised,
                ..files.passed_over
            },
        })
    }

    /// The same change, measured by other settings.
    pub fn under<'s>(&'s self, settings: &'s Settings) -> Result<Comparison<'s>> {
        Comparison::new(settings, self.repository, self.base, self.side, self.focus)
    }

    /// The touched files whose own text, or that of a helper, changed.
    pub fn rewritten(&self) -> BTreeSet<&PathBuf> {
        let mut by_path = self.uses_helper(|path| self.has_changed(path));
        let mut by_content = memo::Record::any(|fact| {
            matches!(fact.seen, Seen::Content(_)) && self.code.changes_test_code_in(&fact.path)
        });
        let mut uses_changed_helper = |record| by_path(record) || by_content(record);
        let touched = self.touched.iter();
        let files = touched.filter(|(path, it)| self.has_changed(path) || uses_changed_helper(it));
        files.map(|(path, _)| path).collect()
    }

    /// What the earlier configuration denies stays denied.
    pub fn denies(&self, id: Change) -> bool {
        let mut both = self.earlier_settings.iter().chain([self.settings]);
        both.any(|it| it.denied_changes.contains(&id))
    }

    pub fn has_changed(&self, path: &Path) -> bool {
        self.changes.may_differ(path) && self.changes.text_differs(path)
    }

    /// Tells whether the work behind a record read a test-side file that passes `test`.
    pub fn uses_helper<'r>(
        &'r self,
        test: impl Fn(&Path) -> bool + 'r,
    ) -> impl FnMut(&'r memo::Record) -> bool {
        let layout = Layout::new(&*self.changes.after, &self.settings.options);
        memo::Record::any(move |fact| {
            matches!(fact.seen, Seen::Content(_))
                && test(&fact.path)
                && layout.is_test_side(&fact.path)
        })
    }
}

fn changed_files(changes: &Changes) -> impl Iterator<Item = &Path> {
    let suspects = changes.suspects.iter().map(PathBuf::as_path);
    suspects.filter(|it| changes.text_differs(it))
}

/// What the working tree does to the implementation, since its merge base with `reference`.
pub fn code_since(settings: &Settings, reference: &str) -> Result<CodeChange> {
    Ok(changes_since(settings, Some(reference), Side::WorkingTree)?.1)
}

/// The same for either side, with the files on both. With no reference, it compares with `HEAD`.
pub fn changes_since(
    settings: &Settings,
    reference: Option<&str>,
    side: Side,
) -> Result<(Changes, CodeChange)> {
    let repository = Repository::holding(settings.folder())?;
    let base = reference.map_or_else(|| repository.head(), |it| repository.merge_base(it))?;
    let changes = repository.changes(&base, side)?;
    let earlier_options = options_for(settings, None, &*changes.before);
    let code = CodeChange::between(
        &Project::new(Layout::new(&*changes.before, &earlier_options)),
        &Project::new(Layout::new(&*changes.after, &settings.options)),
        &Vec::from_iter(changed_files(&changes)),
    );
    changes.require_complete()?;
    Ok((changes, code))
}

/// The present options, except that a change cannot ignore what was denied, and that the
/// implementation is inferred in a revision where it had another name.
fn options_for(settings: &Settings, earlier: Option<&Settings>, files: &dyn Files) -> Options {
    let mut options = settings.options.clone();
    (options.ignored_advisories).retain(|id| !earlier.is_some_and(|it| it.denied.contains(id)));
    let exists = |path: &PathBuf| files.is_file(path) || files.is_dir(path);
    if !options.implementation.iter().all(exists) {
        options.implementation.clear();
    }
    options
}
