//! The folders of `src` use one another in one direction only.

use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

/// Each may use those before it.
const LAYERS: [&str; 11] = [
    "base", "lang", "project", "eval", "runners", "model", "rules", "gate", "execute", "report",
    "app",
];

/// Each source file's path below `src`, with its text.
fn sources() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let paths = WalkDir::new(&root)
        .into_iter()
        .map(|it| it.unwrap().into_path());
    paths
        .filter(|path| path.extension().is_some_and(|ending| ending == "rs"))
        .map(|path| {
            let inner = path.strip_prefix(&root).unwrap().to_string_lossy();
            (
                inner.replace('\\', "/"),
                std::fs::read_to_string(&path).unwrap(),
            )
        })
        .collect()
}

#[test]
fn no_folder_uses_one_that_comes_after_it() {
    let rank = |folder: &str| LAYERS.iter().position(|layer| *layer == folder);
    // A group such as `crate::{a, b}` would hide a folder, so it is matched and refused too.
    let import = Regex::new(r"(?m)^[^/\n\x22]*\bcrate::(\w+|\{)").unwrap();
    let mut faults = Vec::new();
    for (path, text) in sources() {
        let Some((folder, _)) = path.split_once('/') else {
            continue;
        };
        for used in import.captures_iter(&text) {
            if rank(&used[1]).is_none_or(|used| Some(used) > rank(folder)) {
                faults.push(format!("{path} uses crate::{}", &used[1]));
            }
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}

#[test]
fn only_prove_can_start_a_program_other_than_git() {
    let users = |text: &str, folder: &str| {
        let outside = sources().into_iter().filter(|it| !it.0.starts_with(folder));
        let paths = outside.filter(|it| it.1.contains(text)).map(|it| it.0);
        paths.collect::<Vec<_>>()
    };
    assert_eq!(users("Command::new(", "execute/"), ["base/git.rs"]);
    assert_eq!(users("crate::execute", "execute/"), ["app/prove.rs"]);
    assert_eq!(users("prove::run", "app/prove.rs"), ["app/mod.rs"]);
}

#[test]
fn every_module_opens_by_saying_its_job() {
    let silent = sources()
        .into_iter()
        .filter(|(_, text)| !text.starts_with("//! "));
    let silent: Vec<_> = silent.map(|(path, _)| path).collect();
    assert_eq!(silent, Vec::<String>::new());
}

/// A rule may quote code in a message, but what the code means it asks of `model` or `lang`.
#[test]
fn rules_read_neither_source_text_nor_semantics() {
    // Their subject is text: a library's format, a copy, a card, an edit to plant.
    let exempt = [
        "cases/schema/",
        "advisories/duplicate.rs",
        "cards/",
        "bugs/",
    ];
    let read = Regex::new(r"[sS]emantics\b|source\s*\.(text|slice)\b|\.(words|callee_spelling)\(")
        .unwrap();
    let mut faults = Vec::new();
    for (path, text) in sources() {
        if let Some(rule) = path.strip_prefix("rules/")
            && !exempt.iter().any(|it| rule.starts_with(it))
        {
            faults.extend(
                read.find(&text)
                    .map(|it| format!("{path}: {}", it.as_str())),
            );
        }
    }
    assert_eq!(faults, Vec::<String>::new());
}
