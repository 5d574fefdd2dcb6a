//! Searches the folders that are likely to be on `sys.path` for a module.

use std::path::{Path, PathBuf};

use super::packages::{self, Index};
use super::{PACKAGE_FILE, is_package, pytest};
use crate::base::files::normalise;
use crate::lang::ir::Kind;
use crate::lang::layout::Layout;
use crate::lang::packaging::literals::{self, Literals};

/// Changes to `sys.path` that are read in one file.
const MOST_ADDITIONS: usize = 8;

pub fn module(layout: &Layout, from: &Path, specifier: &str) -> Option<PathBuf> {
    let dotted = specifier.trim_start_matches('.');
    let relative = dotted.replace('.', "/");
    let dots = specifier.len() - dotted.len();
    if dots > 0 {
        return file_or_folder(layout, from.ancestors().nth(dots)?.join(relative));
    }
    let roots = added_folders(layout, from)
        .iter()
        .chain(search_path(layout, from));
    let mut targets = roots.map(|root| root.join(&relative));
    let found = targets
        .clone()
        .find_map(|target| source_at(layout, &target).filter(|file| file != from));
    // A package may be on the path itself. A bare name would mistake its `json.py` for Python's.
    let from_inside = || {
        let above = layout.folders_above(from).into_iter();
        (above.filter(|_| dotted.contains('.')))
            .find_map(|folder| source_at(layout, &folder.join(&relative)))
    };
    // Of several, the one that lies nearest is meant, if one does.
    let anywhere = || {
        let mut found = elsewhere(layout, from, dotted);
        let nearness = |it: &PathBuf| it.iter().zip(from).take_while(|(a, b)| a == b).count();
        found.sort_by_key(nearness);
        let nearest = found.pop()?;
        (found.last().map(nearness) < Some(nearness(&nearest))).then_some(nearest)
    };
    found
        .or_else(|| targets.find(|target| is_namespace_package(layout, target, 2)))
        .or_else(from_inside)
        .or_else(anywhere)
}

/// The files in the repository that a name could mean, though nothing puts them on the path.
pub fn elsewhere(layout: &Layout, from: &Path, dotted: &str) -> Vec<PathBuf> {
    let name = dotted.split('.').next().unwrap_or(dotted);
    let Some(index) = Index::of(layout, from, name) else {
        return Vec::new();
    };
    let root = layout.folders_above(from).pop().unwrap_or(from);
    let search = || {
        let relative = dotted.replace('.', "/");
        let mut tiers = index.places(name).into_iter().map(|places| {
            let found = places
                .iter()
                .filter_map(|it| source_at(layout, &it.join(&relative)));
            let mut found: Vec<_> = found.collect();
            found.sort();
            found.dedup();
            found
        });
        tiers.find(|found| !found.is_empty()).unwrap_or_default()
    };
    let found = layout.remembered(root, &format!("python module {dotted}"), search);
    found.iter().filter(|file| *file != from).cloned().collect()
}

pub fn file_or_folder(layout: &Layout, target: PathBuf) -> Option<PathBuf> {
    source_at(layout, &target).or(layout.is_dir(&target).then_some(target))
}

fn source_at(layout: &Layout, target: &Path) -> Option<PathBuf> {
    let mut candidates = [target.join(PACKAGE_FILE), target.with_extension("py")].into_iter();
    candidates.find(|file| layout.is_file(file))
}

fn is_namespace_package(layout: &Layout, folder: &Path, depth: usize) -> bool {
    let holds_code = |entry: &PathBuf| match entry.extension() {
        Some(ending) => ending == "py",
        None => {
            is_package(layout, entry) || depth > 0 && is_namespace_package(layout, entry, depth - 1)
        }
    };
    let search = || layout.files.list(folder).iter().any(holds_code);
    layout.is_dir(folder) && *layout.remembered(folder, &format!("namespace {depth}"), search)
}

/// Where a runner or an installed project is likely to point `sys.path` for the files in a folder.
fn search_path<'l>(layout: &'l Layout, from: &Path) -> &'l [PathBuf] {
    layout.remembered::<Vec<_>>(from.parent().unwrap_or(from), "sys.path", || {
        let above = layout.folders_above(from);
        let mut roots = Vec::new();
        for conftest in pytest::conftests(layout, from) {
            roots.extend_from_slice(added_folders(layout, &conftest));
        }
        let configured = pytest::settings(layout, from).map_or(&[][..], |it| &it.pythonpath);
        // pytest puts a test's own folder first.
        roots.extend(
            above
                .first()
                .filter(|it| !is_package(layout, it))
                .map(PathBuf::from),
        );
        roots.extend_from_slice(configured);
        for folder in above.iter().filter(|folder| !is_package(layout, folder)) {
            roots.extend_from_slice(packages::declared_roots(layout, folder));
            roots.extend([folder.to_path_buf(), folder.join("src"), folder.join("lib")]);
        }
        // A root with an `__init__.py`, or a folder of tests with one, is still imported from.
        roots.extend(above.last().map(PathBuf::from));
        for named in &layout.options.implementation {
            let outside =
                (named.ancestors()).find(|up| layout.is_dir(up) && !is_package(layout, up));
            roots.extend(outside.into_iter().chain(named.parent()).map(PathBuf::from));
        }
        let of_tests = above.iter().filter(|folder| layout.is_test_folder(folder));
        roots.extend(of_tests.map(PathBuf::from));
        for folder in &above {
            roots.extend_from_slice(packages::linked_roots(layout, folder));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        roots.retain(|root| seen.insert(root.clone()) && layout.is_dir(root));
        roots
    })
}

/// The folders that a file puts on `sys.path`, on whatever condition.
fn added_folders<'l>(layout: &'l Layout, file: &Path) -> &'l [PathBuf] {
    let read = || {
        let text = layout.text(file).filter(|text| text.contains("sys.path"))?;
        let module = literals::module(file, text)?;
        let (text, above) = (&module.source.text, layout.folders_above(file));
        let literals = Literals::new(layout);
        let added = |(at, _)| {
            let statement = statement(&text[at..]);
            let evaluated = || {
                let alone = literals::module(file, statement.to_owned())?;
                let mut last = None;
                alone.root.statements.first()?.any(|part| {
                    if let Kind::Call(call) = &part.kind {
                        last = call.arguments.last();
                    }
                    last.is_some()
                });
                Some(literals.value(&module, &last?.value).as_str()?.into())
            };
            // Failing that, its strings are joined and looked for from each folder above the file.
            let spelt = || statement.split(['"', '\'']).skip(1).step_by(2).collect();
            let relative: PathBuf = evaluated().unwrap_or_else(spelt);
            let mut candidates = above.iter().map(|it| normalise(&it.join(&relative)));
            candidates.find(|it| above.iter().any(|up| it.starts_with(up)) && layout.is_dir(it))
        };
        let changes = text.match_indices("sys.path").filter(|(at, found)| {
            let rest = &text[at + found.len()..];
            rest.starts_with(['.', '[']) || rest.trim_start().starts_with(['=', '+'])
        });
        Some(changes.take(MOST_ADDITIONS).filter_map(added).collect())
    };
    layout.remembered::<Vec<_>>(file, "sys.path additions", || read().unwrap_or_default())
}

/// Up to the first line end outside brackets.
fn statement(text: &str) -> &str {
    let mut open = 0;
    let end = text.find(|character| {
        open += i32::from("([".contains(character)) - i32::from(")]".contains(character));
        character == '\n' && open <= 0
    });
    &text[..end.unwrap_or(text.len())]
}
