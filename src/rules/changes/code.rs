//! What a change does to the implementation: which of its names and texts are gone or edited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::EditedFunction;
use super::disabled::LineCounts;
use crate::base::source::{Span, decode, is_binary};
use crate::lang::digest::{body_digest, line_digest};
use crate::lang::ir::{Bind, BindMode, Expr, Kind, Module, Name, Namespace};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, RunnerRole};
use crate::lang::{self};
use crate::model::checks::{Term, digest};
use crate::project::Project;

/// A shorter text occurs anywhere by chance.
const TELLING_BYTES: usize = 4;

/// The implementation in the changed files of one side.
#[derive(Default)]
struct Inventory {
    /// By file, class and name.
    definitions: FxHashMap<(PathBuf, Name, Name), Definition>,
    /// The names of fields, keys and parameters.
    words: FxHashSet<Name>,
    texts: FxHashSet<Name>,
    /// Each function with its digest, nested ones too.
    functions: Vec<(PathBuf, Span, String)>,
    /// The same for each class and constant, which may be a schema.
    data: Vec<(PathBuf, Span, String)>,
    /// A digest of what each file defines for tests, apart from the tests themselves.
    test_code: FxHashMap<PathBuf, String>,
    /// Of every changed file, whatever it holds.
    lines: LineCounts,
}

#[derive(Default)]
struct Definition {
    digest: String,
    /// For a function, a digest of each name, literal and operator in it.
    tokens: Vec<u64>,
}

impl Definition {
    /// Whether code was taken out of `earlier`, and nothing new put in.
    fn is_cut_from(&self, earlier: &Definition) -> bool {
        let known: FxHashSet<_> = earlier.tokens.iter().collect();
        self.tokens.len() < earlier.tokens.len() && self.tokens.iter().all(|it| known.contains(it))
    }
}

fn token(code: &Expr) -> Option<u64> {
    match &code.kind {
        Kind::Text(text) => Some(digest(("text", text))),
        Kind::Number(number) => Some(digest(number.to_bits())),
        Kind::Bool(truth) => Some(digest(truth)),
        Kind::Op(operator, _) => Some(digest(operator)),
        _ => code.last_name().map(digest),
    }
}

impl Inventory {
    fn of(project: &Project, paths: &[&Path]) -> Self {
        let mut inventory = Inventory::default();
        for path in paths.iter().filter(|path| project.layout.is_file(path)) {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let is_code = lang::of_path(path).is_some();
            let bytes = project.layout.files.read(path).unwrap_or_default();
            if is_code || !is_binary(&bytes) {
                (inventory.lines).add(decode(&bytes).lines().filter_map(line_digest));
            }
            if !is_code || project.layout.side(path) != Side::Test {
                inventory.texts.insert(file_name.into());
                if let Some(module) = is_code.then(|| project.module(path)).flatten() {
                    inventory.add_scope(module, &module.root, "");
                }
            }
        }
        inventory
    }

    fn add_scope(&mut self, module: &Module, scope: &Namespace, class: &str) {
        for statement in &scope.statements {
            let (name, value) = match &statement.kind {
                Kind::Bind(bind) if is_test(module, bind) => continue,
                _ if scope.test_only || is_test_only(statement) => {
                    self.add_test_code(module, statement);
                    continue;
                }
                Kind::Bind(bind) => (bind.target.last_name(), bind.value.as_ref()),
                _ => (None, Some(statement)),
            };
            let is_import =
                value.is_some_and(|it| it.any(|part| matches!(part.kind, Kind::Import(_))));
            if let Some(name) = name.filter(|_| !is_import) {
                let key = (module.source.path.clone(), class.into(), name.into());
                let body = module.after_name(statement.span, name);
                let definition = self.definitions.entry(key).or_default();
                definition.digest += &body_digest(module, body);
                let path = || module.source.path.clone();
                let data = |span| (path(), span, body_digest(module, span));
                match value.map(|it| (it, &it.kind)) {
                    Some((function, Kind::Function(_))) => function.walk(&mut |part| {
                        definition.tokens.extend(token(part));
                        true
                    }),
                    Some((_, Kind::Class(class))) => self.data.push(data(class.span)),
                    Some((_, Kind::Namespace(_))) | None => {}
                    Some((value, _)) => self.data.push(data(value.span)),
                }
            }
            match value.map(|it| (it, &it.kind)) {
                Some((_, Kind::Class(inner))) => self.add_scope(module, &inner.body, &inner.name),
                Some((_, Kind::Namespace(inner))) => self.add_scope(module, inner, class),
                Some((value, _)) => value.walk(&mut |part| self.add_part(module, part)),
                None => {}
            }
        }
    }

    fn add_test_code(&mut self, module: &Module, statement: &Expr) {
        statement.walk(&mut |part| match &part.kind {
            Kind::Bind(bind) => !is_test(module, bind),
            Kind::Function(_) | Kind::Macro(_) => {
                let digests = self
                    .test_code
                    .entry(module.source.path.clone())
                    .or_default();
                *digests += &body_digest(module, part.span);
                false
            }
            _ => true,
        });
    }

    fn add_part(&mut self, module: &Module, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Text(text) => _ = self.texts.insert(text.clone()),
            Kind::Bind(bind) if bind.mode == BindMode::Assign || bind.function().is_some() => {
                let is_local =
                    matches!(bind.target.kind, Kind::Name(_)) && bind.function().is_none();
                (self.words).extend(
                    bind.target
                        .last_name()
                        .filter(|_| !is_local)
                        .map(Name::from),
                );
            }
            Kind::Record(record) => {
                let keys =
                    record
                        .entries
                        .iter()
                        .filter_map(|entry| match &entry.0.as_ref()?.kind {
                            Kind::Text(key) => Some(key.clone()),
                            _ => None,
                        });
                self.words.extend(keys);
            }
            Kind::Function(function) => {
                let digest = body_digest(module, function.span);
                (self.functions).push((module.source.path.clone(), function.span, digest));
                let names = function.parameters.iter().filter_map(|it| it.name());
                self.words.extend(names.map(Name::from));
            }
            _ => {}
        }
        true
    }
}

fn is_test_only(statement: &Expr) -> bool {
    matches!(&statement.kind, Kind::Bind(bind) if bind.test_only || bind.function().is_some_and(|it| it.test_only))
}

fn is_test(module: &Module, bind: &Bind) -> bool {
    let vocabulary = lang::of(module.language).vocabulary();
    let is_test_mark = |mark: &Expr| {
        let name = mark.as_decorator().0.last_name().unwrap_or_default();
        vocabulary.role(Position::Decorator, name) == RunnerRole::Test
    };
    (bind.function()).is_some_and(|it| it.decorators.iter().any(is_test_mark))
}

#[derive(Default)]
pub struct CodeChange {
    removed: FxHashSet<Name>,
    /// Gone under this name, and there under another.
    renamed: FxHashSet<Name>,
    edited: FxHashSet<Name>,
    /// The functions that only lost code, as in a revert, and those in changed files that call one.
    cut: FxHashSet<Name>,
    removed_texts: Vec<Name>,
    remaining_text: String,
    /// The functions whose text no changed file had.
    fresh: Places,
    fresh_data: Places,
    /// The earlier functions whose text no changed file has now.
    stale: Places,
    helper_files: FxHashSet<PathBuf>,
    /// Of the changed files, before and after.
    pub(super) lines: [LineCounts; 2],
}

pub(super) type Places = BTreeMap<PathBuf, BTreeSet<Span>>;

fn fresh(before: &[(PathBuf, Span, String)], after: &[(PathBuf, Span, String)]) -> Places {
    let (known, mut fresh): (FxHashSet<_>, Places) =
        (before.iter().map(|it| &it.2).collect(), Places::new());
    for (file, span, _) in after.iter().filter(|it| !known.contains(&it.2)) {
        fresh.entry(file.clone()).or_default().insert(*span);
    }
    fresh
}

impl CodeChange {
    pub fn between(before: &Project, after: &Project, changed: &[&Path]) -> Self {
        let (before, after) = rayon::join(
            || Inventory::of(before, changed),
            || Inventory::of(after, changed),
        );
        let added =
            (after.definitions.iter()).filter(|(key, _)| !before.definitions.contains_key(*key));
        let added_names: FxHashSet<_> = added.clone().map(|((.., name), _)| name).collect();
        let added_bodies: FxHashSet<_> = added.map(|(_, it)| &it.digest).collect();
        let mut change = CodeChange::default();
        for (key @ (.., name), earlier) in &before.definitions {
            let body = &earlier.digest;
            let set = match after.definitions.get(key) {
                Some(same) if same.digest == *body => continue,
                Some(later) => {
                    change
                        .cut
                        .extend(later.is_cut_from(earlier).then(|| name.clone()));
                    &mut change.edited
                }
                None if added_names.contains(name) && added_bodies.contains(body) => continue,
                None if added_names.contains(name) => &mut change.edited,
                None if added_bodies.contains(body) => &mut change.renamed,
                None => &mut change.removed,
            };
            set.insert(name.clone());
        }
        let cut: FxHashSet<_> = change.cut.iter().map(|it| digest(it.as_str())).collect();
        let definitions = after.definitions.iter();
        let callers = definitions.filter(|(_, it)| it.tokens.iter().any(|it| cut.contains(it)));
        change
            .cut
            .extend(callers.map(|((.., name), _)| name.clone()));
        let defined: FxHashSet<_> = after.definitions.keys().map(|(.., name)| name).collect();
        let words = before.words.difference(&after.words);
        (change.removed).extend(words.filter(|it| !defined.contains(it)).cloned());
        change.removed_texts = before.texts.difference(&after.texts).cloned().collect();
        change.remaining_text = after
            .texts
            .iter()
            .flat_map(|it| [it.as_str(), "\0"])
            .collect();
        change.fresh = fresh(&before.functions, &after.functions);
        change.stale = fresh(&after.functions, &before.functions);
        change.fresh_data = fresh(&before.data, &after.data);
        let helpers = before.test_code.iter();
        let helpers = helpers.filter(|(file, code)| after.test_code.get(*file) != Some(code));
        change.helper_files = helpers.map(|(file, _)| file.clone()).collect();
        change.lines = [before.lines, after.lines];
        change
    }

    /// Whether a helper changed that stands in this file of the implementation.
    pub fn changes_test_code_in(&self, file: &Path) -> bool {
        self.helper_files.contains(file)
    }

    /// Those that only the earlier side has in that form, and those that only the later has.
    pub fn edited_functions<'p>(
        &self,
        before: &'p Project,
        after: &'p Project,
    ) -> (Vec<EditedFunction<'p>>, Vec<EditedFunction<'p>>) {
        (
            EditedFunction::all(before, &self.stale),
            EditedFunction::all(after, &self.fresh),
        )
    }

    pub fn files_with_fresh_functions(&self) -> impl Iterator<Item = &Path> {
        self.fresh.keys().map(PathBuf::as_path)
    }

    /// Whether the function or schema there is new or edited. One that only moved or was reformatted is not.
    pub fn is_fresh(&self, file: &Path, definition: Span) -> bool {
        let mut places = [&self.fresh, &self.fresh_data]
            .into_iter()
            .filter_map(|it| it.get(file));
        places.any(|spans| spans.contains(&definition))
    }

    /// Whether a term names code, or quotes a text, that the implementation no longer has.
    pub fn removes(&self, term: &Term) -> bool {
        self.removes_name(term)
            || term.any(&mut |part| part.text().is_some_and(|it| self.removes_text(it)))
    }

    pub fn removes_name(&self, term: &Term) -> bool {
        term.any(&mut |part| part.names().any(|name| self.removed.contains(name)))
    }

    /// Whether this call leads to code that was only cut down.
    pub fn cuts(&self, call: &Term) -> bool {
        call.names().any(|name| self.cut.contains(name))
    }

    pub fn renames(&self, term: &Term) -> bool {
        term.any(&mut |part| part.names().any(|name| self.renamed.contains(name)))
    }

    fn removes_text(&self, text: &str) -> bool {
        let is_gone =
            |text: &str| text.len() >= TELLING_BYTES && !self.remaining_text.contains(text);
        let holds_it = |removed: &Name| removed.contains(text);
        let is_in_it = |removed: &Name| {
            removed.len() >= 2 * TELLING_BYTES
                && text.contains(removed.as_str())
                && is_gone(removed)
        };
        self.removed.contains(text)
            || self.removed_texts.iter().any(holds_it) && is_gone(text)
            || self.removed_texts.iter().any(is_in_it)
    }

    /// The first function or constant in a term whose own text changed.
    pub fn edited_in<'t>(&self, term: &'t Term) -> Option<&'t str> {
        let mut found = None;
        term.any(&mut |part| {
            found = part.names().find(|name| self.edited.contains(*name));
            found.is_some()
        });
        found
    }

    pub fn is_empty(&self) -> bool {
        self.removed.is_empty() && self.renamed.is_empty() && self.edited.is_empty()
    }
}
