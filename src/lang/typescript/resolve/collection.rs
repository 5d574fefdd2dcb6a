//! Decides from the runners' settings which JavaScript files are run.

use std::path::Path;

use super::runners::{self, Runner, Tool, fits};
use super::{MANIFEST, globs, packages};
use crate::lang::layout::{Exclusion, Layout};
use crate::lang::typescript::VITEST;

/// Packages that run tests, as an import or a dependency names them.
const PACKAGES: [(&str, Tool); 19] = [
    ("vitest", Tool::Vitest),
    ("jest", Tool::Jest),
    ("@jest/globals", Tool::Jest),
    ("mocha", Tool::Mocha),
    ("node:test", Tool::Other),
    ("bun:test", Tool::Other),
    ("@playwright/test", Tool::Other),
    ("playwright/test", Tool::Other),
    ("@wdio/cli", Tool::Other),
    ("@web/test-runner", Tool::Other),
    ("@vscode/test-electron", Tool::Other),
    ("ava", Tool::Ava),
    ("cypress", Tool::Other),
    ("jasmine", Tool::Other),
    ("karma", Tool::Other),
    ("qunit", Tool::Other),
    ("tap", Tool::Other),
    ("tape", Tool::Other),
    ("uvu", Tool::Other),
];

/// Every runner that may take a file, nearest first.
pub fn runners<'l>(layout: &'l Layout, path: &Path) -> Vec<&'l Runner> {
    let folders = layout.folders_above(path).into_iter();
    let both = |folder| {
        [
            runners::of(layout, folder),
            runners::variants(layout, folder),
        ]
    };
    let mut all: Vec<_> = folders.flat_map(both).flatten().collect();
    let disowned: Vec<_> = all.iter().flat_map(|it| &it.disowned).collect();
    all.retain(|runner| {
        !(disowned.iter()).any(|it| runner.file.starts_with(it) && !runs_itself(layout, it))
    });
    all
}

fn runs_itself(layout: &Layout, package: &Path) -> bool {
    (layout.manifest(&package.join(MANIFEST))).is_some_and(|it| it["scripts"].get("test").is_some())
}

pub fn is_included(layout: &Layout, path: &Path) -> bool {
    let has_tests = || layout.text(path).is_some_and(|it| it.contains(VITEST));
    runners(layout, path).iter().any(|runner| {
        let is_named = runner.names(layout, path) == Some(true);
        (is_named || fits(layout, &runner.in_source, path) && has_tests())
            && runner.admits(layout, path)
            && !runner.setup.iter().any(|file| file == path)
    })
}

/// Vitest 4 no longer passes over `build` and `dist`.
pub fn searches(layout: &Layout, folder: &Path) -> bool {
    let name = format!(
        "/{}/",
        regex::escape(&folder.file_name().unwrap_or_default().to_string_lossy())
    );
    let mut patterns = runners::above(layout, folder).flat_map(|it| it.include.iter().flatten());
    patterns.any(|(pattern, takes)| *takes && pattern.contains(&name))
        || layout.is_built(folder) && packages::major_version(layout, folder, "vitest") >= Some(4)
}

/// A file is left out only if every runner that it may be written for is known not to take it.
pub fn exclusion(layout: &Layout, path: &Path) -> Option<Exclusion> {
    let runners = runners(layout, path);
    let may_take = |runner: &&Runner| {
        let is_unclear = |it: &(String, bool)| globs::compiled(layout, &it.0).is_none();
        let may_name = runner.names(layout, path) != Some(false)
            || runner.include.iter().flatten().any(is_unclear);
        let is_named = runner.tool.only_rules_out() || may_name;
        runner.is_open || is_named && runner.admits(layout, path)
    };
    let refusing = runners
        .iter()
        .filter(|it| it.tool != Tool::Other && !may_take(it));
    refusing
        .clone()
        .next()
        .filter(|_| !is_included(layout, path))?;
    let tools = tools(layout, path)?;
    let package = layout.root(path)?;
    let runs_itself = runs_itself(layout, package);
    let is_refused_by = |tool: &Tool| {
        let own = runners
            .iter()
            .copied()
            .filter(|runner| runner.tool == *tool);
        let is_near = |runner: &Runner| !runs_itself || runner.file.starts_with(package);
        // Mocha's `ignore` also holds for the files that a script names.
        let is_refused = match tool.only_rules_out() {
            true => !own.clone().all(|runner| may_take(&runner)),
            false => !own.clone().any(|runner| may_take(&runner)),
        };
        *tool != Tool::Other && is_refused && own.clone().any(is_near)
    };
    let runner = { refusing }.find(|runner| tools.contains(&runner.tool))?;
    let is_beside_roots = |part: &Path| !runner.folders.iter().any(|it| it.starts_with(part));
    let is_refused =
        |part: &&Path| is_beside_roots(part) && !runner.admits(layout, &part.join("_"));
    let folders = path.ancestors().skip(1).take_while(|it| *it != package);
    tools.iter().all(is_refused_by).then(|| Exclusion {
        settings: runner.file.clone(),
        part: folders
            .take_while(is_refused)
            .last()
            .unwrap_or(path)
            .to_owned(),
    })
}

/// The runner that a file imports, or else every one that the packages around it use.
pub fn tools(layout: &Layout, path: &Path) -> Option<Vec<Tool>> {
    let text = layout.text(path)?;
    let openings = ["from ", "require("].into_iter();
    let after = openings.flat_map(|opening| text.split(opening).skip(1));
    let imported = after.filter_map(|it| {
        let quote = it.chars().next().filter(|it| matches!(it, '"' | '\''))?;
        Some(it[1..].split_once(quote)?.0)
    });
    let imported = Vec::from_iter(imported);
    let imports = |name: &str| imported.contains(&name);
    let named = |test: &dyn Fn(&str) -> bool| -> Vec<_> {
        (PACKAGES.iter().filter(|it| test(it.0)).map(|it| it.1)).collect()
    };
    let mut tools = named(&imports);
    if !tools.is_empty() {
        return Some(tools);
    }
    let folders = layout.folders_above(path).into_iter();
    for manifest in folders.filter_map(|folder| layout.manifest(&folder.join(MANIFEST))) {
        let tables = [&manifest["devDependencies"], &manifest["dependencies"]];
        tools.extend(named(&|name| {
            tables.iter().any(|table| table.get(name).is_some())
        }));
    }
    let configured = runners(layout, path).into_iter().filter(|runner| {
        !(runner.file.file_name()).is_some_and(|name| {
            ["vite.", "svelte."]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
        })
    });
    tools.extend(configured.map(|runner| runner.tool));
    Some(tools)
}
