//! Finds the files that may use a changed helper, from the text of their imports.
//!
//! Resolving imports would cost as much as the audit that this avoids. A file found needlessly
//! costs only time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use regex::bytes::{Regex, RegexBuilder};

use crate::base::source::decode;
use crate::lang::layout::Layout;

/// Files that stand for their folder: it imports under the folder's name, or serves all below it.
const FOLDER_STEMS: [&str; 5] = ["conftest", "__init__", "mod", "main", "index"];

/// What can stand between the start of an import and the name of the file that it imports.
const IMPORT_OPENINGS: [&str; 3] = [
    r"^[ \t]*(?:from|import)[ \t](?:[^\n(]|\\\n)*(?:\([^)]*)?",
    r"^pytest_plugins[^\])]*",
    r#"(?:from|import|require|include!|#\[path =)\s*\(?\s*['"][^'"\n]*"#,
];

/// Likewise, for imports that cannot leave their crate.
const CRATE_OPENINGS: [&str; 2] = [r"mod ", r"(?:crate|super)::[\w:{},*\s]*"];

/// Those of `candidates` that may use one of `changed`, directly or through one another.
pub fn users(
    layout: &Layout,
    changed: &[PathBuf],
    candidates: Vec<PathBuf>,
) -> Result<Vec<PathBuf>> {
    let files = layout.files;
    let mut unreached = candidates;
    let mut users = Vec::new();
    let has_macros = changed.iter().any(|path| {
        files
            .read(path)
            .map_or(true, |bytes| decode(&bytes).contains("macro_rules!"))
    });
    let mut latest = changed.to_vec();
    while !latest.is_empty() && !unreached.is_empty() {
        let folders: BTreeSet<_> = latest.iter().map(|path| folder_served(path)).collect();
        let names: BTreeSet<_> = latest.iter().filter_map(|path| import_name(path)).collect();
        let crates: BTreeSet<_> = latest.iter().map(|path| source_folder(path)).collect();
        let from_afar = import_of(&IMPORT_OPENINGS, &names)?;
        let from_its_crate = import_of(&CRATE_OPENINGS, &names)?;
        let mention = import_of(&[""], &names)?;
        let imports = |path: &Path, text: &[u8]| {
            mention.is_match(text)
                && (from_afar.is_match(text)
                    || crates.contains(&source_folder(path)) && from_its_crate.is_match(text))
        };
        let is_user = |path: &PathBuf| {
            path.ancestors().any(|folder| folders.contains(folder))
                || files
                    .read(path)
                    .is_ok_and(|bytes| imports(path, decode(&bytes).as_bytes()))
        };
        (latest, unreached) = unreached.into_par_iter().partition(is_user);
        users.extend_from_slice(&latest);
        // Implementation passes on nothing of a helper but its macros.
        latest.retain(|path| has_macros || layout.is_test_side(path));
    }
    Ok(users)
}

/// Tells a package's library from its integration tests, whose files often have the same names.
fn source_folder(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.ends_with("src"))
}

fn import_of(openings: &[&str], names: &BTreeSet<&str>) -> Result<Regex> {
    let names: Vec<_> = names.iter().copied().map(regex::escape).collect();
    let (openings, names) = (openings.join("|"), names.join("|"));
    let pattern = format!(r"(?m-u)(?:{openings})\b{{start-half}}(?u:{names})\b{{end-half}}");
    Ok(RegexBuilder::new(&pattern).size_limit(usize::MAX).build()?)
}

/// The folder whose files see this one without naming it, as Rust's `use super::*` does.
fn folder_served(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default();
    match path.parent() {
        Some(folder) if FOLDER_STEMS.iter().any(|known| stem == *known) => folder.to_owned(),
        _ => path.with_extension(""),
    }
}

/// A word that any import of the file must contain.
fn import_name(path: &Path) -> Option<&str> {
    match path.file_stem()?.to_str()? {
        stem @ "conftest" => Some(stem),
        stem if FOLDER_STEMS.contains(&stem) => path.parent()?.file_name()?.to_str(),
        stem => Some(stem),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn imports_kit(text: &str) -> bool {
        let openings = [&IMPORT_OPENINGS[..], &CRATE_OPENINGS].concat();
        import_of(&openings, &["kit"].into())
            .unwrap()
            .is_match(text.as_bytes())
    }

    #[test]
    fn each_form_of_import_is_seen() {
        for text in [
            "import os\nfrom tests.kit import same",
            "def f():\n    import kit",
            "from . import (\n    other,\n    kit,\n)",
            "from . import other, \\\n    kit",
            "pytest_plugins = [\n    'tests.kit',\n]",
            "import {\n  same,\n} from '../kit.js'",
            "const { same } = require(\"./kit\")",
            "#[macro_use]\nmod kit;",
            "#[path = \"support/kit.rs\"]\nmod other;",
            "use crate::{\n    other::*,\n    kit::same,\n};",
        ] {
            assert!(imports_kit(text), "{text}");
        }
    }

    #[test]
    fn a_mere_mention_is_no_import() {
        for text in [
            "import os\ndef kit(): pass",
            "from a import (b)\nrun('tests/kit.py')",
            "import toolkit, kitchen",
            "use outside::kit::same;",
        ] {
            assert!(!imports_kit(text), "{text}");
        }
    }
}
