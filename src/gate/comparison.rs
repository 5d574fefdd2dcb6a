//! The verdicts on both sides of a change, paired.
//!
//! The later side is audited whole. A file whose verdicts rested on nothing that changed had the
//! same ones earlier, so only the others are audited again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::audit_files;
use super::git::{Changes, Repository, Side};
use super::pairing::{Record, pair};
use super::revision::TestFiles;
use super::settings::Settings;
use crate::base::files::Files;
use crate::base::ids::Change;
use crate::base::memo::{self, Seen};
use crate::base::options::Options;
use crate::base::place::{Warning, WarningKind};
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::project::unread::Unread;
use crate::rules::audit::Ahead;
use crate::rules::changes::CodeChange;
use crate::rules::verdict::{Audit, Verdict};

pub struct Comparison<'c> {
    pub settings: &'c Settings,
    /// The same command line over the configuration at `base`, unless that cannot be read.
    pub earlier_settings: Option<Settings>,
    pub repository: &'c Repository,
    pub base: &'c str,
    pub side: Side,
    ceded: &'c [PathBuf],
    pub changes: Changes,
    pub code: CodeChange,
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
    /// Of the whole later side.
    pub later_warnings: Vec<Warning>,
    /// What kept a file from being compared at all.
    pub unread: Vec<Warning>,
    /// What went unread in the files that changed.
    pub passed_over: Unread,
    /// Whether either side has any test in scope.
    pub has_tests: bool,
}

impl<'c> Comparison<'c> {
    /// Files in the `ceded` folders are out of scope.
    pub fn new(
        settings: &'c Settings,
        repository: &'c Repository,
        base: &'c str,
        side: Side,
        ceded: &'c [PathBuf],
    ) -> Result<Self> {
        let changes = repository.changes(base, side)?;
        let (before, after) = (&*changes.before, &*changes.after);
        let files = TestFiles::of(settings, &repository.root, &changes, side, ceded);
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
        let code = code_change(&changes, &earlier_options, &options);
        let layout = Layout::new(after, &settings.options);
        let is_test_code = |path: &&Path| {
            files.later.contains(*path)
                || layout.is_test_side(path)
                || code.changes_test_code_in(path)
        };
        let test_code = || {
            changed_files(&changes)
                .filter(is_test_code)
                .map(Path::to_owned)
                .collect()
        };
        let wants_entries = code.files_with_fresh_functions().next().is_some();
        let ahead = [
            Ahead::new(test_code(), false),
            Ahead::new(test_code(), wants_entries),
        ];
        drop(layout);

        let remaining = files.origins.iter().filter(|path| after.is_file(path));
        let mut paths: Vec<_> = files.later.iter().chain(remaining).cloned().collect();
        if changes.suspects.is_empty() {
            paths.clear();
        }
        let (audit, records) = audit_files(after, &paths, &options, &ahead[1]);

        let mut rests_on_change = memo::Record::any(|fact| changes.alter(fact));
        let (mut touched, mut same) = (BTreeMap::new(), BTreeSet::new());
        for (path, record) in paths.iter().zip(&records) {
            if files.earlier.contains(path)
                && earlier_options.implementation == options.implementation
                && !files.newly_ignored.contains(path)
                && !rests_on_change(record)
            {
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
        let (earlier, _) = audit_files(before, &again, &earlier_options, &ahead[0]);
        changes.require_complete()?;

        let origins: BTreeSet<_> = files.origins.iter().map(|it| settings.shown(it)).collect();
        let mut tests = audit.tests.iter().chain(&earlier.tests);
        let has_tests = tests.any(|test| !origins.contains(&test.place.path))
            || paths.is_empty() && !files.later.is_empty();
        let Audit {
            tests: mut later,
            warnings,
            unread: Unread { mut imports, .. },
        } = audit;
        let shown: BTreeSet<_> = touched.keys().map(|path| settings.shown(path)).collect();
        later.retain(|test| shown.contains(&test.place.path));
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
            ceded,
            changes,
            code,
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
                ..files.passed_over
            },
        })
    }

    /// The same change, measured by other settings.
    pub fn under<'s>(&'s self, settings: &'s Settings) -> Result<Comparison<'s>> {
        Comparison::new(settings, self.repository, self.base, self.side, self.ceded)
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

fn code_change(changes: &Changes, earlier_options: &Options, options: &Options) -> CodeChange {
    let before = Project::new(Layout::new(&*changes.before, earlier_options));
    let after = Project::new(Layout::new(&*changes.after, options));
    CodeChange::between(&before, &after, &changed_files(changes).collect::<Vec<_>>())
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
    let code = code_change(&changes, &earlier_options, &settings.options);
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
