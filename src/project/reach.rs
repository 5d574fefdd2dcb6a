//! Tells, without auditing them, which test files a change cannot concern.
//!
//! ```text
//! tests/kit.py         changed
//! tests/orders.py      from kit import same        spells `kit`
//! tests/test_cart.py   from orders import place    spells `orders`, so it is audited
//! tests/test_tax.py    from tax import rate        passed over
//! ```
//!
//! A file is read only on behalf of one that spells its name, or that its language ties to it. That
//! gives too many files rather than too few, and their records then say which did read a changed one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Project;
use crate::base::source::{Span, decode};
use crate::lang::ir::{Expr, Function, Kind, Module};
use crate::lang::layout::{Side, is_configuration};
use crate::lang::vocabulary::{Position, RunnerRole};
use crate::lang::{self, Language};

/// The endings of files that no audit reads.
const UNREAD: [&str; 16] = [
    "md", "mdx", "rst", "adoc", "html", "css", "scss", "svg", "png", "jpg", "gif", "snap",
    "golden", "lock", "sum", "sh",
];
/// A longer chain of imports is taken to lead everywhere.
const LONGEST_CHAIN: usize = 32;
/// About as many files can be searched in the time that it takes to audit one.
const SEARCHES_PER_AUDIT: usize = 40;
/// Searching a text for this many names is quicker than listing those that it spells.
const FEW_NAMES: usize = 8;

pub struct Change<'c> {
    pub before: &'c Project<'c>,
    pub after: &'c Project<'c>,
    /// The files whose bytes differ, or that only one side has.
    pub changed: &'c [&'c Path],
    /// Every file of the later side.
    pub files: &'c BTreeSet<PathBuf>,
    /// Where the symbolic links of either side lead.
    pub link_targets: &'c [PathBuf],
}

/// A file of the later side that may lead to a changed one.
struct Text<'t> {
    path: &'t Path,
    text: &'t str,
    mentions: OnceLock<FxHashSet<&'t str>>,
}

impl Change<'_> {
    /// Those of `tests` whose verdicts may differ between the sides.
    pub fn reach<'t>(&self, tests: &'t BTreeSet<PathBuf>) -> BTreeSet<&'t PathBuf> {
        let is_known = |path: &&Path| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_unread = |ending| UNREAD.iter().any(|it| ending == *it);
            (lang::of_path(path).is_some() || path.extension().is_some_and(is_unread))
                && !is_configuration(&name)
                && [self.before, self.after]
                    .iter()
                    .all(|side| side.layout.files.0.real(path) == *path)
        };
        if !self.changed.iter().all(is_known) {
            return tests.iter().collect();
        }
        let mut reached = BTreeSet::new();
        for language in lang::ALL {
            let own = Vec::from_iter(tests.iter().filter(|it| is_in(language, it)));
            let readers = self.readers(language, &own);
            let is_reader = |it: &&PathBuf| readers.as_ref().is_none_or(|all| all.contains(*it));
            reached.extend(own.into_iter().filter(is_reader));
        }
        // One that was named outright is refused, and that is said if it changed.
        reached.extend(tests.iter().filter(|it| lang::of_path(it).is_none()));
        reached
    }

    /// None if any file of the language may be one.
    fn readers(&self, language: &dyn Language, tests: &[&PathBuf]) -> Option<FxHashSet<PathBuf>> {
        let changed = self.changed.iter().filter(|it| is_in(language, it));
        let (private, shared): (Vec<&Path>, Vec<&Path>) =
            changed.partition(|it| self.changes_only_tests(language, it));
        let mut reached = match shared.is_empty() || tests.is_empty() {
            true => FxHashSet::default(),
            false => self.spread(language, &shared, tests)?,
        };
        reached.extend(private.into_iter().map(Path::to_owned));
        Some(reached)
    }

    fn spread(
        &self,
        language: &dyn Language,
        changed: &[&Path],
        tests: &[&PathBuf],
    ) -> Option<FxHashSet<PathBuf>> {
        let layout = &self.after.layout;
        let mut readers = Vec::new();
        for side in [self.before, self.after] {
            for path in changed {
                // A folder that gains its first source file, or loses its last, may be a package.
                let mut beside = side.layout.files.0.list(path.parent()?).into_iter();
                beside.find(|it| is_in(language, it))?;
                readers.push(language.readers(&side.layout, path)?);
            }
        }
        let files = self.files.iter().filter(|it| is_in(language, it));
        let files = Vec::from_iter(BTreeSet::from_iter(files.chain(tests.iter().copied())));
        (files.len() <= SEARCHES_PER_AUDIT * tests.len()).then_some(())?;
        let texts: Vec<_> = files.par_iter().map(|it| self.text(it)).collect();
        let texts = files.iter().zip(&texts).map(|(path, text)| Text {
            path,
            text,
            mentions: OnceLock::new(),
        });
        let texts: Vec<_> = texts.collect();

        let mut reached: FxHashSet<_> = changed.iter().map(|&it| it.to_owned()).collect();
        let (mut tied, settings) = (FxHashSet::default(), OnceLock::new());
        for _ in 0..LONGEST_CHAIN {
            let aliased = readers.iter().filter(|it| it.may_have_alias);
            let mut aliased = aliased.flat_map(|it| &it.names);
            let settings = || settings.get_or_init(|| self.names_in_settings(language));
            (!aliased.any(|name| settings().contains(name))).then_some(())?;

            let names = FxHashSet::from_iter(readers.iter().flat_map(|it| &it.names));
            let spelling = texts.par_iter().filter(|it| !reached.contains(it.path));
            let spelling = spelling.filter(|it| it.spells_any(language, &names));
            let mut next: Vec<_> = spelling.map(|it| it.path).collect();
            let lists = readers.iter().filter(|it| tied.insert(it.files.as_ptr()));
            next.extend(lists.flat_map(|it| it.files).map(PathBuf::as_path));
            next.retain(|&it| reached.insert(it.to_owned()));
            if next.is_empty() {
                let is_linked =
                    |file: &PathBuf| self.link_targets.iter().any(|it| file.starts_with(it));
                (!reached.iter().any(is_linked)).then_some(())?;
                if changed.iter().any(|it| layout.is_like_tests(it)) {
                    let others = texts.par_iter();
                    let others =
                        others.filter(|it| language.reads_all_tests(layout, it.path, it.text));
                    reached.par_extend(others.map(|it| it.path.to_owned()));
                }
                return Some(reached);
            }
            let each = next.into_iter().map(|it| language.readers(layout, it));
            readers = each.collect::<Option<_>>()?;
        }
        None
    }

    fn text(&self, path: &Path) -> String {
        decode(&self.after.layout.files.0.read(path).unwrap_or_default())
    }

    /// What the files that may hold an alias spell. JSON and YAML are more often a test's data.
    fn names_in_settings(&self, language: &dyn Language) -> FxHashSet<String> {
        let is_settings = |path: &&PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let has_telling_name = || {
                name.starts_with('.')
                    || is_configuration(&name)
                    || language.manifests().contains(&&*name)
                    || (path.iter().rev().take(2)).any(|it| it.to_string_lossy().contains("config"))
            };
            match path.extension().and_then(|it| it.to_str()) {
                Some("toml" | "ini" | "cfg" | "opts") => true,
                Some("json" | "jsonc" | "yaml" | "yml") => has_telling_name(),
                _ => false,
            }
        };
        let mut names = FxHashSet::default();
        for text in self
            .files
            .iter()
            .filter(is_settings)
            .map(|it| self.text(it))
        {
            let words = text.split_whitespace().flat_map(|it| language.mentions(it));
            names.extend(words.map(str::to_owned));
        }
        names
    }

    /// Tests that stand in a file of the implementation are of no use to other files.
    fn changes_only_tests(&self, language: &dyn Language, path: &Path) -> bool {
        let [before, after] = [self.before, self.after].map(|side| {
            let is_shipped = language.semantics().tests_beside_code
                && side.layout.is_file(path)
                && side.layout.side(path) == Side::Implementation;
            let module = is_shipped.then(|| side.module(path))??;
            module.errors.is_empty().then(|| without_tests(module))
        });
        before.is_some() && before == after
    }
}

impl Text<'_> {
    fn spells_any(&self, language: &dyn Language, names: &FxHashSet<&String>) -> bool {
        if names.len() <= FEW_NAMES && !names.iter().any(|it| self.text.contains(*it)) {
            return false;
        }
        let mentions =
            (self.mentions).get_or_init(|| language.mentions(self.text).into_iter().collect());
        names.iter().any(|it| mentions.contains(it.as_str()))
    }
}

fn is_in(language: &dyn Language, path: &Path) -> bool {
    lang::of_path(path).is_some_and(|it| it.id() == language.id())
}

/// The text between the tests and the comments.
fn without_tests(module: &Module) -> String {
    let vocabulary = lang::of(module.language).vocabulary();
    let is_test_mark = |mark: &Expr| {
        let name = mark.as_decorator().0.last_name().unwrap_or_default();
        vocabulary.role(Position::Decorator, name) == RunnerRole::Test
    };
    let mut cuts = module.comments.to_vec();
    for statement in &module.root.statements {
        statement.walk(&mut |part| {
            let Kind::Bind(bind) = &part.kind else {
                return true;
            };
            let Some(Function { decorators, .. }) = bind.function() else {
                return true;
            };
            if decorators.iter().any(is_test_mark) {
                cuts.extend(decorators.iter().map(|it| it.span).chain([part.span]));
            }
            false
        });
    }
    let end = module.source.text.len() as u32;
    cuts.push(Span { start: end, end });
    cuts.sort_unstable();
    let (mut rest, mut start) = (String::new(), 0);
    for cut in cuts {
        let end = cut.start.max(start);
        // The span of an attribute leaves out its `#[` and `]`.
        let kept = module.source.slice(Span { start, end });
        rest += kept.trim_matches(|it: char| it.is_whitespace() || "#[]".contains(it));
        start = cut.end.max(start);
    }
    rest
}
