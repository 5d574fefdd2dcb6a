//! The aliases in `tsconfig.json` and the files that it extends or refers to.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::packages;
use super::sources::{fit, mapped, source_at};
use crate::base::files::normalise;
use crate::lang::layout::{Layout, owned_strings, strings};

const NAMES: [&str; 6] = [
    "tsconfig.test.json",
    "tsconfig.spec.json",
    "tsconfig.json",
    "jsconfig.json",
    "tsconfig.app.json",
    "tsconfig.base.json",
];
/// Files read for one `extends` chain, and references followed from one file.
const MOST_FILES: usize = 16;
const OWN_FOLDER: &str = "${configDir}";

#[derive(Default)]
struct Aliases {
    base_url: Option<PathBuf>,
    /// With the folder of the file that sets them.
    paths: Option<(Value, PathBuf)>,
    suffixes: Option<Vec<String>>,
    conditions: Option<Vec<String>>,
}

pub fn resolve(layout: &Layout, folder: &Path, specifier: &str) -> Option<PathBuf> {
    aliases(layout, folder).iter().find_map(|aliases| {
        let base = aliases.base_url.as_ref();
        (aliases.paths.as_ref())
            .and_then(|(paths, home)| mapped(layout, base.unwrap_or(home), paths, specifier, &[]))
            .or_else(|| source_at(layout, &base?.join(specifier)))
    })
}

/// The `moduleSuffixes` for the imports of a file.
pub fn suffixes<'l>(layout: &'l Layout, file: &Path) -> &'l [String] {
    layout.remembered::<Vec<_>>(file.parent().unwrap_or(file), "module suffixes", || {
        let mut all = layout
            .folders_above(file)
            .into_iter()
            .flat_map(|it| aliases(layout, it));
        all.find_map(|it| it.suffixes.clone()).unwrap_or_default()
    })
}

pub fn conditions<'l>(
    layout: &'l Layout,
    folder: &Path,
) -> impl Iterator<Item = &'l String> + use<'l> {
    (aliases(layout, folder).iter()).flat_map(|it| it.conditions.iter().flatten())
}

/// Whether a pattern that is more than `*` fits the specifier.
pub fn maps(layout: &Layout, folder: &Path, specifier: &str) -> bool {
    let tables = aliases(layout, folder).iter();
    let mut entries = tables
        .filter_map(|it| it.paths.as_ref()?.0.as_object())
        .flatten();
    entries.any(|(pattern, targets)| {
        let is_own = |target: &&str| !target.contains("node_modules") && !target.contains(".d.");
        pattern != "*" && fit(pattern, specifier).is_some() && strings(targets).iter().all(is_own)
    })
}

fn aliases<'l>(layout: &'l Layout, folder: &Path) -> &'l [Aliases] {
    layout.remembered::<Vec<_>>(folder, "tsconfig", || {
        let main = layout.manifest(&folder.join("tsconfig.json"));
        let references = main.and_then(|main| main["references"].as_array());
        let references = references.into_iter().flatten().take(MOST_FILES);
        // A reference to another package brings no aliases for this one.
        let references = (references
            .filter_map(|it| file_at(layout, folder, it["path"].as_str()?)))
        .filter(|file| layout.root(file) == layout.root(folder));
        let files = NAMES.iter().map(|name| folder.join(name)).chain(references);
        let files = files.filter(|file| layout.is_file(file));
        files.map(|file| inherited(layout, file)).collect()
    })
}

/// Each option comes from the nearest file that sets it.
fn inherited(layout: &Layout, file: PathBuf) -> Aliases {
    let own_folder = file
        .parent()
        .unwrap_or(&file)
        .to_string_lossy()
        .into_owned();
    let expand = |path: &str| path.replace(OWN_FOLDER, &own_folder);
    let (mut aliases, mut pending) = (Aliases::default(), vec![file]);
    for _ in 0..MOST_FILES {
        let Some(file) = pending.pop() else { break };
        let Some((config, folder)) = layout.manifest(&file).zip(file.parent()) else {
            continue;
        };
        let options = &config["compilerOptions"];
        let base_url = options["baseUrl"].as_str();
        let base_url = base_url.map(|base| normalise(&folder.join(expand(base))));
        let paths = options["paths"].as_object().map(|paths| {
            let targets = |targets| strings(targets).into_iter().map(expand).collect::<Value>();
            let paths = paths
                .iter()
                .map(|(key, value)| (key.clone(), targets(value)));
            (paths.collect(), folder.to_owned())
        });
        let list = |key| options.get(key).map(owned_strings);
        aliases.suffixes = aliases.suffixes.or(list("moduleSuffixes"));
        aliases.conditions = aliases.conditions.or(list("customConditions"));
        aliases.base_url = aliases.base_url.or(base_url);
        aliases.paths = aliases.paths.or(paths);
        pending.extend(
            strings(&config["extends"])
                .into_iter()
                .filter_map(|parent| {
                    file_at(layout, folder, parent).or_else(|| {
                        let (package, inside) = packages::find(layout, &file, parent)?;
                        file_at(layout, &package, inside.trim_start_matches('/'))
                    })
                }),
        );
    }
    aliases
}

fn file_at(layout: &Layout, folder: &Path, path: &str) -> Option<PathBuf> {
    let path = normalise(&folder.join(path));
    let files = [
        path.with_added_extension("json"),
        path.join("tsconfig.json"),
        path,
    ];
    files.into_iter().find(|file| layout.is_file(file))
}
