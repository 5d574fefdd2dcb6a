//! Finds Java's classes in the source sets of a Maven or Gradle build.

mod classes;
mod gradle;
mod maven;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::Java;
use crate::base::naming;
use crate::lang::ir::{Kind, Module};
use crate::lang::layout::{Exclusion, Layout, Side};
use crate::lang::packaging::{Candidate, OptOut, Packaging, Readers, identifiers, stem};

const BUILDS: [&str; 5] = [
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
];
/// The folders of a module in which its source roots lie.
const SOURCES: [&str; 5] = ["src", "test", "tests", "java", "javatests"];
/// Levels of folders between the top of a build and its modules.
const MODULE_DEPTH: usize = 5;

impl Packaging for Java {
    fn manifests(&self) -> &'static [&'static str] {
        &BUILDS
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("target", &["pom.xml"]), ("build", &BUILDS)]
    }

    /// A source set says whose code it holds. Shipped code is a kit only by its module or package.
    fn side(&self, layout: &Layout, path: &Path) -> Option<Side> {
        let (module, set) = source_set(path)?;
        if is_test_set(set) {
            return Some(Side::Test);
        }
        let folders = path.parent()?.strip_prefix(module.parent()?).ok()?;
        let is_kit = naming::words(&folders.to_string_lossy()).any(|word| {
            matches!(
                &*word,
                "test" | "testing" | "testkit" | "testlib" | "testutil" | "tck"
            )
        });
        let named = &layout.options.implementation;
        let is_elsewhere = !named.is_empty() && !named.iter().any(|root| path.starts_with(root));
        let is_whole_build = || top_of_build(layout, path) == module;
        Some(match is_elsewhere || is_kit && !is_whole_build() {
            true => Side::Kit,
            false => Side::Implementation,
        })
    }

    fn is_test_file(&self, name: &str) -> bool {
        let class = name.trim_end_matches(".java");
        let endings = ["Test", "Tests", "TestCase", "IT"];
        endings.iter().any(|ending| class.ends_with(ending))
    }

    /// Gradle runs tests in a class of any name, and a base class may hold them under Maven too.
    fn may_hold_tests<'p>(&self, path: &'p Path, within_project: &dyn Fn() -> &'p Path) -> bool {
        if let Some((_, set)) = source_set(path) {
            return is_test_set(set);
        }
        let is_in = |folders: &[&str]| {
            within_project()
                .iter()
                .any(|it| folders.iter().any(|name| it == *name))
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (self.is_test_file(&name) || is_in(&["test", "tests", "javatests"]))
            && !is_in(&["resources"])
    }

    fn exclusion(&self, layout: &Layout, path: &Path) -> Option<Exclusion> {
        let (module, set) = source_set(path)?;
        let settings = maven::skipping_pom(layout, module)?;
        let part = module.join("src").join(set);
        Some(Exclusion { settings, part })
    }

    fn opt_out(&self, layout: &Layout, test: &Candidate) -> Option<OptOut> {
        classes::opt_out(layout, test)
    }

    fn has_running_heir(&self, layout: &Layout, path: &Path, class: &str) -> bool {
        classes::has_running_heir(layout, path, class)
    }

    fn readers<'l>(&self, _: &'l Layout, path: &Path) -> Option<Readers<'l>> {
        Some(Readers {
            names: vec![stem(path)?.to_owned()],
            ..Readers::default()
        })
    }

    fn mentions<'t>(&self, text: &'t str) -> Vec<&'t str> {
        identifiers(text).map(|it| it.0).collect()
    }

    fn reads_all_tests(&self, layout: &Layout, path: &Path, text: &str) -> bool {
        layout.is_like_tests(path) && classes::may_need_heir(layout, path, text)
    }

    /// The file of a top-level class. One that is named without its package lies in that of
    /// `from`, or in one that it imports whole.
    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        let path = &from.source.path;
        if let Some((package, name)) = specifier.rsplit_once('.') {
            return class_file(layout, path, package, name);
        }
        let beside = path.with_file_name(format!("{specifier}.java"));
        if layout.is_file(&beside) {
            return Some(beside);
        }
        let whole = from.root.globs().filter_map(|glob| match &glob.kind {
            Kind::Text(package) => Some(package.as_str()),
            _ => None,
        });
        let mut packages = [package_of(from)].into_iter().chain(whole);
        packages.find_map(|package| class_file(layout, path, package, specifier))
    }
}

/// The module and the source set of a file under `MODULE/src/SET/java`.
fn source_set(path: &Path) -> Option<(&Path, &str)> {
    path.ancestors().skip(1).find_map(|root| {
        root.file_name()?
            .to_str()
            .filter(|name| name.starts_with("java"))?;
        let set = root.parent()?;
        let sources = set.parent().filter(|it| it.ends_with("src"))?;
        Some((sources.parent()?, set.file_name()?.to_str()?))
    })
}

fn is_test_set(name: &str) -> bool {
    naming::words(name)
        .any(|word| matches!(&*word, "test" | "tests" | "it" | "itest" | "integration"))
        || name.starts_with("e2e")
}

fn package_of(module: &Module) -> &str {
    let mut offset = 0;
    let declared = module.source.text.split_inclusive('\n').find_map(|line| {
        let start = offset;
        offset += line.len() as u32;
        let name = line
            .trim_start()
            .strip_prefix("package ")?
            .split_once(';')?
            .0;
        let mut comments = module.comments.iter();
        (!comments.any(|it| it.start < start && start < it.end)).then_some(name.trim())
    });
    declared.unwrap_or_default()
}

/// One name may stand in several places. The nearest wins: by source set, and then by module.
fn class_file(layout: &Layout, from: &Path, package: &str, name: &str) -> Option<PathBuf> {
    let (top, name) = (top_of_build(layout, from), format!("{name}.java"));
    // A listing would outdate the answer with each new file, so few folders are asked one by one.
    let files = match package_folders(layout, top, package) {
        few if few.len() <= 8 => few.iter().map(|it| it.join(&name)).collect(),
        many => {
            let index = || by_name(many.iter().flat_map(|it| layout.files.list(it)));
            let index = layout.remembered(top, &format!("java files {package}"), index);
            index.get(&name).cloned().unwrap_or_default()
        }
    };
    let nearness = |file: &PathBuf| {
        let shared = file
            .iter()
            .zip(from)
            .take_while(|(one, other)| one == other);
        let set = source_set(file);
        let is_shipped = set.is_none_or(|(_, set)| !is_test_set(set));
        let module = |path| source_set(path).map(|(module, _)| module);
        (is_shipped || module(file) == module(from), shared.count())
    };
    files
        .into_iter()
        .filter(|file| layout.is_file(file))
        .max_by_key(nearness)
}

/// The outermost folder with a build file; with none, that of the project.
fn top_of_build<'f>(layout: &'f Layout, file: &'f Path) -> &'f Path {
    let top = layout.remembered(file.parent().unwrap_or(file), "java build", || {
        let above = layout.folders_above(file);
        let has_build = |folder: &&&Path| BUILDS.iter().any(|it| layout.is_file(&folder.join(it)));
        let top = above.iter().rfind(has_build).copied();
        let module = source_set(file).map(|(module, _)| module);
        top.or(module).or(above.last().copied()).map(Path::to_owned)
    });
    top.as_deref().unwrap_or(file)
}

/// Each package is looked for only in the folders of the one above it.
fn package_folders<'l>(layout: &'l Layout, top: &Path, package: &str) -> &'l [PathBuf] {
    let mut folders = roots(layout, top);
    let mut question = String::from("java package ");
    for name in package.split('.').filter(|name| !name.is_empty()).take(64) {
        let index = || by_name(folders.iter().flat_map(|it| layout.subfolders(it)).cloned());
        folders = (layout.remembered(top, &question, index).get(name)).map_or(&[], Vec::as_slice);
        question.extend([".", name]);
    }
    folders
}

fn by_name(paths: impl Iterator<Item = PathBuf>) -> FxHashMap<String, Vec<PathBuf>> {
    let mut index = FxHashMap::<_, Vec<_>>::default();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        index.entry(name.into_owned()).or_default().push(path);
    }
    index
}

fn roots<'l>(layout: &'l Layout, top: &Path) -> &'l [PathBuf] {
    layout.remembered::<Vec<_>>(top, "java roots", || {
        let mut roots = Vec::new();
        add_roots(layout, top, 0, &mut roots);
        roots
    })
}

/// Build scripts are programs, so modules are found by their folders.
fn add_roots(layout: &Layout, folder: &Path, depth: usize, roots: &mut Vec<PathBuf>) {
    let folders_in = |folder: &Path| {
        let mut entries = layout.files.list(folder);
        entries.retain(|entry| {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            !name.starts_with('.') && name != "node_modules" && layout.is_dir(entry)
        });
        entries
    };
    for inner in folders_in(folder) {
        let is_module = || BUILDS.iter().any(|it| layout.is_file(&inner.join(it)));
        if SOURCES.iter().any(|name| inner.ends_with(name)) && !is_module() {
            for set in folders_in(&inner) {
                let is_java = |root: &PathBuf| {
                    root.file_name()
                        .is_some_and(|it| it.as_encoded_bytes().starts_with(b"java"))
                };
                roots.extend(folders_in(&set).into_iter().filter(is_java));
                roots.push(set);
            }
            roots.push(inner);
        } else if depth < MODULE_DEPTH && !layout.is_built(&inner) {
            add_roots(layout, &inner, depth + 1, roots);
        }
    }
}
