//! What pytest's settings and a project's `conftest.py` files say of a test file.

use std::path::{Path, PathBuf};

use globset::Glob;
use serde_json::Value;

use super::{CONFTEST, search};
use crate::base::files::normalise;
use crate::lang::ir::Space;
use crate::lang::layout::{Exclusion, Layout, strings};
use crate::lang::packaging::literals::{self, Literals};
use crate::lang::vocabulary::Role;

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

#[derive(Default)]
pub struct Settings {
    file: PathBuf,
    root: PathBuf,
    testpaths: Vec<PathBuf>,
    files: Patterns,
    classes: Patterns,
    functions: Patterns,
    skipped_folders: Patterns,
    ignored: Patterns,
    /// What `--deselect` names.
    deselected: Vec<String>,
    /// The words that `-k "not a and not b"` rules out.
    unwanted: Vec<String>,
    plugins: Vec<String>,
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

fn unwanted(options: &[String]) -> Vec<String> {
    let expression = options.iter().skip_while(|it| *it != "-k").skip(1);
    let expression: Vec<_> = expression.take_while(|it| !it.starts_with('-')).collect();
    let word = |term: &[&String]| match term {
        [not, word] if *not == "not" => Some((*word).clone()),
        _ => None,
    };
    let words: Option<_> = expression.split(|it| *it == "and").map(word).collect();
    words.unwrap_or_default()
}

/// The nearest settings above a file.
pub fn settings<'l>(layout: &'l Layout, path: &Path) -> Option<&'l Settings> {
    layout.folders_above(path).into_iter().find_map(|folder| {
        let read = || {
            SECTIONS.iter().find_map(|(name, section)| {
                let file = folder.join(name);
                let section = layout.manifest(&file)?.pointer(section);
                let section = section.or(name.contains("pytest").then_some(&Value::Null))?;
                Some(Settings::new(layout, file, section))
            })
        };
        layout.remembered(folder, "pytest", read).as_ref()
    })
}

impl Settings {
    fn new(layout: &Layout, file: PathBuf, section: &Value) -> Self {
        let root = file.parent().unwrap_or(&file).to_owned();
        let words = |key: &str| -> Vec<String> {
            let words = strings(&section[key])
                .into_iter()
                .flat_map(str::split_whitespace);
            (words.map(|word| word.trim_matches(['"', '\'']).to_owned())).collect()
        };
        let options = words("addopts");
        let given = |option: &str| -> Vec<&str> {
            let apart = options.windows(2).filter(|pair| pair[0] == option);
            let joined =
                (options.iter()).filter_map(|it| it.strip_prefix(option)?.strip_prefix('='));
            apart.map(|pair| pair[1].as_str()).chain(joined).collect()
        };
        let found = |pattern: &String| {
            let file = Some(root.join(pattern)).filter(|file| layout.is_file(file));
            layout
                .folders_matching(&root, pattern)
                .into_iter()
                .chain(file)
        };
        let mut testpaths = words("testpaths");
        // Paths among the options take their place, and a pattern for files is not expanded.
        let is_path = |word: &String| !word.starts_with('-') && layout.is_dir(&root.join(word));
        if options.first().is_some_and(is_path)
            || testpaths
                .iter()
                .any(|it| it.contains("**") || it.contains('*') && it.ends_with(".py"))
        {
            testpaths.clear();
        }
        let ignored = [given("--ignore"), given("--ignore-glob")].concat();
        Settings {
            testpaths: testpaths.iter().flat_map(found).collect(),
            files: Patterns::new(
                words("python_files")
                    .into_iter()
                    .flat_map(|it| [format!("*/{it}"), it]),
            ),
            classes: Patterns::new(words("python_classes")),
            functions: Patterns::new(words("python_functions")),
            skipped_folders: Patterns::new(words("norecursedirs").into_iter().flat_map(|it| {
                let inside = it.contains('/').then(|| format!("*/{it}"));
                inside.into_iter().chain([it])
            })),
            ignored: Patterns::new(ignored.into_iter().map(anchored)),
            deselected: given("--deselect").into_iter().map(str::to_owned).collect(),
            unwanted: unwanted(&options),
            plugins: given("-p").into_iter().map(str::to_owned).collect(),
            pythonpath: ([words("pythonpath"), words("python_paths")].concat().iter())
                .map(|folder| normalise(&root.join(folder)))
                .collect(),
            fixtures: words("usefixtures"),
            file,
            root,
        }
    }

    pub fn includes(&self, path: &Path) -> bool {
        self.testpaths.iter().any(|named| named == path)
            || path
                .strip_prefix(&self.root)
                .is_ok_and(|it| self.files.fit(it))
    }

    pub fn collects(&self, path: &Path, role: Role, name: &str) -> Option<bool> {
        let is_deselected = |id: &String| {
            id.split_once("::").is_some_and(|(file, names)| {
                path == self.root.join(file) && names.rsplit("::").next() == Some(name)
            })
        };
        match role {
            Role::Test | Role::Suite
                if self.deselected.iter().any(is_deselected)
                    || self.unwanted.iter().any(|word| name.contains(word)) =>
            {
                Some(false)
            }
            Role::Test => self.functions.fit_name(name),
            Role::Suite => self.classes.fit_name(name),
            _ => None,
        }
    }

    fn part_left_out<'p>(&self, layout: &Layout, path: &'p Path) -> Option<&'p Path> {
        // A project inside this one is run from its own folder, where `testpaths` do not apply.
        let is_nested = layout
            .root(path)
            .is_some_and(|it| it != self.root && it.starts_with(&self.root));
        let is_left_out = |part: &&Path| {
            let inside = part.strip_prefix(&self.root).unwrap_or(part);
            let leads_to_named = self.testpaths.iter().any(|named| named.starts_with(part));
            let is_beside_named = !self.testpaths.is_empty()
                && !self.testpaths.iter().any(|named| part.starts_with(named));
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
        let is_run_alone = is_nested
            && !self.testpaths.is_empty()
            && !self.testpaths.iter().any(|named| path.starts_with(named));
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
    settings(layout, path)
        .and_then(|settings| Some(by(&settings.file, settings.part_left_out(layout, path)?)))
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
        let list = |name| -> Vec<String> {
            let value = literals.name(&module, name);
            strings(&value).into_iter().map(str::to_owned).collect()
        };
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
        .flat_map(|it| &it.plugins);
    let named = installed.chain(given.map(String::as_str));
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
