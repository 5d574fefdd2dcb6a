//! What pytest's settings and a project's `conftest.py` files say of a test file.

use std::path::{Path, PathBuf};

use globset::Glob;
use serde_json::Value;

use super::selection::Options;
use super::{BUILDERS, CONFTEST, packages, search};
use crate::base::files::normalise;
use crate::lang::ir::Space;
use crate::lang::layout::{Exclusion, Layout, owned_strings, strings};
use crate::lang::packaging::literals::{self, Literals};
use crate::lang::vocabulary::{Role, RunnerRole};

/// Where the settings may stand, in the order in which pytest looks.
const SECTIONS: [(&str, &str); 8] = [
    ("pytest.toml", "/pytest"),
    (".pytest.toml", "/pytest"),
    ("pytest.ini", "/pytest"),
    (".pytest.ini", "/pytest"),
    ("pyproject.toml", "/tool/pytest/ini_options"),
    ("pyproject.toml", "/tool/pytest"),
    ("tox.ini", "/pytest"),
    ("setup.cfg", "/tool:pytest"),
];

/// The folders that pytest does not enter unless `norecursedirs` is set, and that a search does.
const NOT_ENTERED: [&str; 3] = ["build", "dist", "venv"];

pub struct Settings {
    /// The project's folder, where there is no such file.
    file: PathBuf,
    pub root: PathBuf,
    pub testpaths: Vec<PathBuf>,
    files: Patterns,
    classes: Patterns,
    functions: Patterns,
    skipped_folders: Patterns,
    ignored: Patterns,
    pub options: Options,
    pub pythonpath: Vec<PathBuf>,
    pub fixtures: Vec<String>,
}

/// Patterns of Python's `fnmatch`, in which `*` also matches `/`.
#[derive(Default)]
struct Patterns(Vec<(String, Option<globset::GlobMatcher>)>);

impl Patterns {
    fn new(patterns: impl IntoIterator<Item = String>) -> Self {
        let compile = |pattern: String| {
            let glob = Glob::new(&pattern.replace("**", "*")).ok();
            (pattern, glob.map(|glob| glob.compile_matcher()))
        };
        Patterns(patterns.into_iter().map(compile).collect())
    }

    /// `path` is from the folder of the settings. A pattern without `/` is about the last name.
    fn fit(&self, path: &Path) -> bool {
        let name = Path::new(path.file_name().unwrap_or_default());
        self.0.iter().any(|(pattern, glob)| {
            let subject = if pattern.contains('/') { path } else { name };
            let is_anchored = pattern.starts_with("./");
            let subject = Path::new(if is_anchored { "." } else { "" }).join(subject);
            glob.as_ref().is_some_and(|it| it.is_match(subject))
        })
    }

    /// A pattern for a name is also a prefix.
    fn fit_name(&self, name: &str) -> Option<bool> {
        let is_prefix = self.0.iter().any(|(prefix, _)| name.starts_with(prefix));
        (!self.0.is_empty()).then(|| is_prefix || self.fit(Path::new(name)))
    }
}

/// A path as a pattern that only the path from the folder of the settings fits.
fn anchored(path: &str) -> String {
    format!("./{}", path.trim_start_matches("./").trim_end_matches('/'))
}

/// The nearest settings above a file.
pub fn settings<'l>(layout: &'l Layout, path: &Path) -> Option<&'l Settings> {
    layout.folders_above(path).into_iter().find_map(|folder| {
        let read = || {
            SECTIONS.iter().find_map(|(name, section)| {
                let file = folder.join(name);
                let section = layout.manifest(&file)?.pointer(section);
                let section = section.or(name.contains("pytest").then_some(&Value::Null))?;
                Some(Settings::new(layout, folder, file, section))
            })
        };
        layout.remembered(folder, "pytest", read).as_ref()
    })
}

/// The runs that may take a file, nearest first. A run from the project's root does not read the
/// settings of a folder inside it, and one that is given that folder reads only those.
pub fn runs<'l>(layout: &'l Layout, path: &Path) -> impl Iterator<Item = &'l Settings> {
    let (nearest, above) = (settings(layout, path), layout.folders_above(path));
    let is_project = |folder: &&&Path| BUILDERS.iter().any(|it| layout.is_file(&folder.join(it)));
    let root = above.iter().find(is_project).or(above.last());
    let outer = root.filter(|root| nearest.is_none_or(|it| !root.starts_with(&it.root)));
    let outer = outer.map(|root| {
        let manifest = BUILDERS
            .iter()
            .map(|it| root.join(it))
            .find(|it| layout.is_file(it));
        let defaults =
            || Settings::new(layout, root, manifest.unwrap_or(root.into()), &Value::Null);
        settings(layout, &root.join(CONFTEST))
            .unwrap_or_else(|| layout.remembered(root, "pytest defaults", defaults))
    });
    let reaches = |it: &&Settings| nearest.is_none() || it.is_in_testpaths(path);
    nearest.into_iter().chain(outer.filter(reaches))
}

impl Settings {
    fn new(layout: &Layout, root: &Path, file: PathBuf, section: &Value) -> Self {
        let split = |value: &Value| match value.as_str() {
            Some(text) => shlex::split(text).unwrap_or_default(),
            None => owned_strings(value),
        };
        let options = Options(split(&section["addopts"]));
        let set = |key: &str| {
            let overrides = options.values(&["-o", "--override-ini"]);
            let given = overrides.filter_map(|it| it.strip_prefix(key)?.strip_prefix('='));
            (given.last().map(|it| split(&it.into()))).or(section.get(key).map(split))
        };
        let words = |key: &str| set(key).unwrap_or_default();
        let found = |pattern: &str| {
            let mut paths =
                layout.paths_matching(root, pattern.split("::").next().unwrap_or(pattern));
            // Under `--pyargs` it may be the name of a package.
            let homes = [root.to_owned(), root.join("src"), root.join("lib")].into_iter();
            let homes = homes.chain(packages::declared_roots(layout, root).iter().cloned());
            let packages = homes.filter(|_| options.has(&["--pyargs"]));
            paths.extend(
                packages.flat_map(|it| layout.paths_matching(&it, &pattern.replace('.', "/"))),
            );
            paths
        };
        // Paths among the options take the place of `testpaths`.
        let (mut testpaths, mut perhaps) = (Vec::new(), Vec::new());
        for (word, is_certain) in options.operands() {
            if is_certain {
                &mut testpaths
            } else {
                &mut perhaps
            }
            .extend(found(word));
        }
        let named = words("testpaths");
        if testpaths.is_empty() && !named.iter().any(|it| it.contains("**")) {
            testpaths = named.iter().flat_map(|it| found(it)).collect();
        }
        if !testpaths.is_empty() {
            testpaths.extend(perhaps);
        }
        let not_entered = set("norecursedirs").unwrap_or(NOT_ENTERED.map(String::from).into());
        Settings {
            testpaths,
            files: Patterns::new(
                words("python_files")
                    .into_iter()
                    .flat_map(|it| [format!("*/{it}"), it]),
            ),
            classes: Patterns::new(words("python_classes")),
            functions: Patterns::new(words("python_functions")),
            skipped_folders: Patterns::new(not_entered.into_iter().flat_map(|it| {
                let inside = it.contains('/').then(|| format!("*/{it}"));
                inside.into_iter().chain([it])
            })),
            ignored: Patterns::new(options.values(&["--ignore", "--ignore-glob"]).map(anchored)),
            pythonpath: ([words("pythonpath"), words("python_paths")].concat().iter())
                .map(|folder| normalise(&root.join(folder)))
                .collect(),
            fixtures: words("usefixtures"),
            file,
            root: root.to_owned(),
            options,
        }
    }

    pub fn includes(&self, path: &Path) -> bool {
        self.testpaths.iter().any(|named| named == path)
            || path
                .strip_prefix(&self.root)
                .is_ok_and(|it| self.files.fit(it))
    }

    fn is_in_testpaths(&self, path: &Path) -> bool {
        self.testpaths.is_empty() || self.testpaths.iter().any(|named| path.starts_with(named))
    }

    pub fn collects(&self, role: Role, name: &str) -> Option<bool> {
        match role {
            Role::Runner(RunnerRole::Test) => self.functions.fit_name(name),
            Role::Runner(RunnerRole::Suite) => self.classes.fit_name(name),
            _ => None,
        }
    }

    pub fn part_left_out<'p>(&self, layout: &Layout, path: &'p Path) -> Option<&'p Path> {
        // A project inside this one is run from its own folder, where `testpaths` do not apply.
        let is_nested = layout
            .root(path)
            .is_some_and(|it| it != self.root && it.starts_with(&self.root));
        let is_left_out = |part: &&Path| {
            let inside = part.strip_prefix(&self.root).unwrap_or(part);
            let leads_to_named = self.testpaths.iter().any(|named| named.starts_with(part));
            let is_beside_named = !self.is_in_testpaths(part);
            let is_skipped = match *part == path {
                true => !self.files.0.is_empty() && !self.files.fit(inside),
                false => self.skipped_folders.fit(inside) || self.ignored.fit(inside),
            };
            !leads_to_named && (is_skipped || is_beside_named || self.ignored.fit(inside))
        };
        let top = layout
            .root(path)
            .filter(|_| is_nested)
            .unwrap_or(&self.root);
        let is_named = |part: &&Path| self.testpaths.iter().any(|named| named == part);
        let parts = path
            .ancestors()
            .take_while(|part| *part != top && !is_named(part));
        let is_run_alone = is_nested && !self.is_in_testpaths(path);
        parts.filter(|_| !is_run_alone).filter(is_left_out).last()
    }
}

pub fn exclusion(layout: &Layout, path: &Path) -> Option<Exclusion> {
    let by = |settings: &Path, part: &Path| Exclusion {
        settings: settings.to_owned(),
        part: part.to_owned(),
    };
    let by_conftest = |file: PathBuf| {
        let (ignored, folder) = (&conftest(layout, &file).ignored, file.parent()?);
        let parts = path.ancestors().take_while(|part| *part != folder);
        let is_ignored = |part: &&Path| part.strip_prefix(folder).is_ok_and(|it| ignored.fit(it));
        Some(by(&file, parts.filter(is_ignored).last()?))
    };
    // With no settings, the runner of such a file may be unittest itself.
    let is_pytest = || {
        settings(layout, path).is_some()
            || layout.text(path).is_some_and(|it| !it.contains("unittest"))
    };
    let by_each = runs(layout, path).map(|it| Some(by(&it.file, it.part_left_out(layout, path)?)));
    (by_each.collect::<Option<Vec<_>>>())
        .and_then(|all| all.into_iter().next().filter(|_| is_pytest()))
        .or_else(|| conftests(layout, path).into_iter().find_map(by_conftest))
}

/// Nearest first.
pub fn conftests(layout: &Layout, path: &Path) -> Vec<PathBuf> {
    let above = layout.folders_above(path).into_iter();
    let files = above.map(|folder| folder.join(CONFTEST));
    files.filter(|file| layout.is_file(file)).collect()
}

#[derive(Default)]
struct Conftest {
    ignored: Patterns,
    plugins: Vec<String>,
}

fn conftest<'l>(layout: &'l Layout, file: &Path) -> &'l Conftest {
    let read = || {
        let says_any = |it: &String| it.contains("collect_ignore") || it.contains("pytest_plugins");
        let module = literals::module(file, layout.text(file).filter(says_any)?)?;
        let literals = Literals::new(layout);
        let list = |name| owned_strings(&literals.name(&module, name));
        // What is ignored only on some condition is run elsewhere.
        let is_certain = |name: &&str| {
            let bind = module.root.definition(Space::Values, name);
            let before =
                bind.and_then(|it| module.source.text.get(..it.target.span.start as usize));
            before.is_some_and(|before| before.is_empty() || before.ends_with('\n'))
        };
        let ignored = ["collect_ignore", "collect_ignore_glob"].into_iter();
        let ignored = ignored.filter(is_certain).flat_map(list);
        Some(Conftest {
            ignored: Patterns::new(ignored.map(|path| anchored(&path))),
            plugins: list("pytest_plugins"),
        })
    };
    layout.remembered(file, "conftest", || read().unwrap_or_default())
}

/// The project's plugins that `files` load, at any remove, and those that the settings of `path` do.
pub fn plugins(layout: &Layout, path: &Path, files: &[PathBuf]) -> Vec<PathBuf> {
    let manifest = (layout.root(path)).and_then(|it| layout.manifest(&it.join("pyproject.toml")));
    let installed = [
        "/project/entry-points/pytest11",
        "/tool/poetry/plugins/pytest11",
    ]
    .iter();
    let installed = installed
        .filter_map(|key| manifest?.pointer(key))
        .flat_map(strings);
    let given = settings(layout, path)
        .into_iter()
        .flat_map(|it| it.options.values(&["-p"]));
    let named = installed.chain(given);
    let mut found = files.to_vec();
    found.extend(named.filter_map(|name| search::module(layout, path, name)));
    let mut next = 0;
    while let Some(file) = found.get(next).cloned() {
        for name in &conftest(layout, &file).plugins {
            let plugin = search::module(layout, &file, name);
            found.extend(plugin.filter(|plugin| !found.contains(plugin)));
        }
        next += 1;
    }
    found.split_off(files.len())
}
