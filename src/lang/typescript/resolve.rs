//! How TypeScript and JavaScript lie in files: which hold tests, and what an import names.

mod collection;
mod filters;
mod globs;
mod packages;
mod runners;
mod sources;
mod tsconfig;

use std::path::{Path, PathBuf};

use super::{EXTENSIONS, TypeScript};
use crate::base::files::normalise;
use crate::lang::ir::Module;
use crate::lang::layout::{Exclusion, Layout, Side};
use crate::lang::packaging::{Candidate, OptOut, Packaging, Readers, quoted_names, stem};
use crate::lang::{self, Language};
use runners::Tool;
use sources::{source_at, unbuilt};

const MANIFEST: &str = "package.json";
/// Prefixes that frameworks and bundlers map by convention, with the folders that they stand for.
const CONVENTIONS: [(&str, &[&str]); 4] = [
    ("@/", &["src", ""]),
    ("~/", &["src", "", "app"]),
    ("$lib/", &["src/lib"]),
    ("~~/", &[""]),
];
const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec"];

impl Packaging for TypeScript {
    fn manifests(&self) -> &'static [&'static str] {
        &[MANIFEST, "deno.json"]
    }

    fn test_folders(&self) -> &'static [&'static str] {
        &["__tests__", "__mocks__", "spec", "specs", "e2e", "cypress"]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("build", &[MANIFEST]), ("dist", &[MANIFEST])]
    }

    fn is_test_file(&self, name: &str) -> bool {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let endings = [
            ".test",
            ".spec",
            "_test",
            "_spec",
            "-test",
            ".test-d",
            ".spec-d",
            ".bench",
            ".e2e-spec",
            ".e2e",
            ".cy",
        ];
        endings.iter().any(|ending| stem.ends_with(ending))
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, within_project: &dyn Fn() -> &'p Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_in = |path: &Path, names: &[&str]| {
            path.parent()
                .into_iter()
                .flatten()
                .any(|folder| names.iter().any(|name| folder == *name))
        };
        self.is_test_file(&name)
            || matches!(&*stem, "test" | "spec")
            || stem.starts_with("test-")
            || stem.ends_with("Spec")
            || is_in(path, TEST_FOLDERS)
                && is_in(within_project(), TEST_FOLDERS)
                && !is_in(within_project(), &["fixture", "fixtures", "__fixtures__"])
                && !stem.ends_with(".d")
    }

    /// A setup file is followed wherever it lies, though it may be a polyfill that has tests.
    fn side(&self, layout: &Layout, path: &Path) -> Option<Side> {
        let mut runners = runners::above(layout, path);
        let is_setup = runners.any(|runner| runner.setup.iter().any(|file| file == path));
        (is_setup && layout.side_by_path(path) == Side::Implementation).then_some(Side::Kit)
    }

    fn is_included(&self, layout: &Layout, path: &Path) -> bool {
        collection::is_included(layout, path)
    }

    fn searches(&self, layout: &Layout, folder: &Path) -> bool {
        collection::searches(layout, folder)
    }

    fn exclusion(&self, layout: &Layout, path: &Path) -> Option<Exclusion> {
        collection::exclusion(layout, path)
    }

    fn opt_out(&self, layout: &Layout, test: &Candidate) -> Option<OptOut> {
        filters::opt_out(layout, test)
    }

    fn setup_files(&self, layout: &Layout, path: &Path) -> Vec<PathBuf> {
        let runner = runners::above(layout, path).find(|runner| runner.takes(layout, path));
        runner
            .map(|runner| runner.setup.clone())
            .unwrap_or_default()
    }

    fn package_name<'l>(&self, layout: &'l Layout, root: &Path) -> Option<&'l str> {
        layout.manifest(&root.join(MANIFEST))?["name"].as_str()
    }

    fn looks_own(&self, layout: &Layout, from: &Module, specifier: &str) -> bool {
        let (from, specifier) = (&from.source.path, without_query(specifier));
        let ending = Path::new(specifier).extension().and_then(|it| it.to_str());
        let is_asset = specifier.contains(['?', '!'])
            || ending.is_some_and(|ending| sources::ASSETS.contains(&ending));
        let is_marked = specifier.starts_with(['.', '#', '~']) || specifier.starts_with("@/");
        let is_mapped = |folder| tsconfig::maps(layout, folder, specifier);
        // What has only types has no code to follow.
        let is_typed = |ending| {
            layout.is_file(&normalise(
                &from.with_file_name(format!("{specifier}{ending}")),
            ))
        };
        !is_asset
            && ![".d.ts", "/index.d.ts", ".json", ".vue"]
                .into_iter()
                .any(is_typed)
            && !specifier.contains("node_modules")
            && (is_marked
                || layout.folders_above(from).into_iter().any(is_mapped)
                || packages::looks_own(layout, from, specifier))
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        let (path, specifier) = (&from.source.path, without_query(specifier));
        let find = |specifier: &str| match specifier.starts_with('.') {
            true => self.resolve_in_settings(layout, from, specifier),
            false => named(layout, from, specifier),
        };
        let found = find(specifier);
        // Under `moduleSuffixes: [".native", ""]`, `./a` is `a.native.ts` before it is `a.ts`.
        let with_suffix = |suffix: &String| match &found {
            _ if suffix.is_empty() => found.clone(),
            Some(file) => source_at(
                layout,
                &file.with_file_name(format!("{}{suffix}", file.file_stem()?.display())),
            ),
            None => find(&format!("{specifier}{suffix}")),
        };
        let suffixed = tsconfig::suffixes(layout, path)
            .iter()
            .find_map(with_suffix);
        let found = suffixed.or(found)?;
        let is_spelt = Path::new(specifier).extension() == found.extension();
        Some(if is_spelt {
            found
        } else {
            first_by_ending(layout, path, found)
        })
    }

    /// Shipped code is found by the name of its package, and `index` by that of its folder.
    fn readers<'l>(&self, layout: &'l Layout, path: &Path) -> Option<Readers<'l>> {
        let name = stem(path)?.trim_end_matches(".d");
        let is_settings =
            name.starts_with('.') || name.ends_with("config") || name.ends_with("workspace");
        let mut setup = runners::above(layout, path).flat_map(|it| &it.setup);
        let is_named = name != "index"
            && !is_settings
            && layout.side(path) != Side::Implementation
            && !setup.any(|it| it == path)
            && tsconfig::suffixes(layout, path).is_empty();
        is_named.then(|| Readers {
            names: vec![name.to_owned()],
            may_have_alias: true,
            files: &[],
        })
    }

    fn mentions<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let name = |last: &'t str| {
            let last = without_query(last.trim_start_matches(['#', '~', '@']));
            let parts = last
                .rsplit_once('.')
                .filter(|it| EXTENSIONS.contains(&it.1));
            parts.map_or(last, |it| it.0).trim_end_matches(".d")
        };
        quoted_names(text).map(name).collect()
    }

    fn resolve_in_settings(
        &self,
        layout: &Layout,
        from: &Module,
        specifier: &str,
    ) -> Option<PathBuf> {
        let target = normalise(&from.source.path.with_file_name(specifier));
        match specifier.ends_with(['/', '.']) {
            true => sources::entry_of(layout, &target),
            false => source_at(layout, &target),
        }
        .or_else(|| unbuilt(layout, &target))
    }
}

/// `./a.js?v=1` loads `a.js` afresh, but `./a.js?raw` gives its text.
fn without_query(specifier: &str) -> &str {
    let is_asset = |query: &str| {
        ["raw", "url", "inline", "worker"]
            .iter()
            .any(|it| query.contains(it))
    };
    let start = (specifier.match_indices(['?', '#']))
        .find(|(at, _)| *at > 0 && !is_asset(&specifier[*at..]));
    start.map_or(specifier, |(at, _)| &specifier[..at])
}

/// Of `a.js` and `a.ts`, the compiler takes the second, and Node, Jest and Vitest the first.
fn first_by_ending(layout: &Layout, from: &Path, found: PathBuf) -> PathBuf {
    let beside = |ending: &str| {
        Some(found.with_extension(ending.trim_start_matches('.'))).filter(|it| layout.is_file(it))
    };
    if ["js", "mjs"]
        .into_iter()
        .filter_map(beside)
        .all(|it| it == found)
    {
        return found;
    }
    let configured = runners::above(layout, from).find(|it| !it.endings.is_empty());
    let tools = collection::tools(layout, from).unwrap_or_default();
    let endings = match configured {
        Some(runner) => runner.endings.iter().map(String::as_str).collect(),
        None if tools.contains(&Tool::Vitest) => vec!["mjs", "js"],
        None if tools.contains(&Tool::Jest) || !TypeScript.is_type_checked(from) => vec!["js"],
        None => Vec::new(),
    };
    let mut files = endings.into_iter().filter_map(beside);
    files
        .find(|it| lang::of_path(it).is_some())
        .unwrap_or_else(|| found.clone())
}

/// The file behind a specifier that is not relative.
fn named(layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
    let path = &from.source.path;
    let is_module = || {
        ["import ", "export "]
            .iter()
            .any(|it| from.source.text.contains(it))
    };
    let format = *layout.remembered(path, "format", || {
        if is_module() { "import" } else { "require" }
    });
    let find = || {
        let above = layout.folders_above(path);
        let mut conditions = vec![format, "default", "module-sync", "development"];
        let configured = runners::above(layout, path).flat_map(|it| &it.conditions);
        let declared = above.iter().flat_map(|it| tsconfig::conditions(layout, it));
        conditions.extend(configured.chain(declared).map(String::as_str));
        conditions.extend((!conditions.contains(&"browser")).then_some("node"));
        let in_folder = |folder| {
            (runners::of(layout, folder).iter())
                .find_map(|runner| runner.resolve(layout, specifier))
                .or_else(|| tsconfig::resolve(layout, folder, specifier))
                .or_else(|| packages::resolve(layout, folder, specifier, &conditions))
                .or_else(|| conventional(layout, folder, specifier))
        };
        (above.iter().copied().find_map(in_folder))
            .or_else(|| packages::anywhere(layout, path, specifier, &conditions))
    };
    let folder = path.parent().filter(|_| !specifier.contains(':'))?;
    (layout.remembered(folder, &format!("{format} {specifier}"), find)).clone()
}

fn conventional(layout: &Layout, folder: &Path, specifier: &str) -> Option<PathBuf> {
    CONVENTIONS.iter().find_map(|(prefix, homes)| {
        let bare = (specifier == "$lib" && *prefix == "$lib/").then_some("index");
        let inside = specifier.strip_prefix(prefix).or(bare)?;
        layout.manifest(&folder.join(MANIFEST))?;
        (homes.iter()).find_map(|home| source_at(layout, &folder.join(home).join(inside)))
    })
}
