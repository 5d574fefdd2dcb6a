//! The flags do not depend on what a project calls its own functions and variables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::select;
use regex::{Captures, Regex};
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::project::Project;
use crate::properties::seeded;

/// Openings that would sway a rule which read names.
const OPENINGS: [&str; 12] = [
    "get", "find", "parse", "validate", "check", "is", "has", "hash", "random", "make", "error",
    "status",
];

/// Each file below a folder of this repository, with its text.
fn texts(folder: &str) -> Vec<(String, String)> {
    let files = WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).into_iter();
    let read = |path: &Path| {
        Some((
            path.to_str()?.replace('\\', "/"),
            std::fs::read_to_string(path).ok()?,
        ))
    };
    files
        .filter_map(|file| read(file.unwrap().path()))
        .collect()
}

/// The implementation's free functions and the tests' variables, unless a name has another use too.
fn own_names(folder: &str) -> BTreeSet<String> {
    let function =
        Regex::new(r"(?m)^(?:export |pub )?(?:async )?(?:def|function|fn) ([a-z]\w+)").unwrap();
    let variable = Regex::new(r"(?m)^ +(?:let |const )?([a-z]\w+) = ").unwrap();
    let (files, queries) = (texts(folder), texts("queries"));
    let defined = files.iter().flat_map(|(path, text)| {
        let pattern = if path.contains("/src/") && !text.contains("want:") {
            &function
        } else {
            &variable
        };
        pattern.captures_iter(text).map(|found| found[1].to_owned())
    });
    let mut names: BTreeSet<_> = defined.collect();
    let word = Regex::new(r"\w+").unwrap();
    let other_use = Regex::new(r#"[."'](\w+)|(\w+)[=:/!]"#).unwrap();
    let paths = files
        .iter()
        .map(|(path, _)| path.split_once(folder).unwrap().1);
    for text in queries.iter().map(|(_, text)| text.as_str()).chain(paths) {
        word.find_iter(text)
            .for_each(|found| _ = names.remove(found.as_str()));
    }
    for found in files
        .iter()
        .flat_map(|(_, text)| other_use.captures_iter(text))
    {
        names.remove(found.get(1).or(found.get(2)).unwrap().as_str());
    }
    names
}

fn flags(project: &Project) -> Vec<Value> {
    let of_test = |test: &Value| {
        let reasons = test["flags"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["reason"]);
        json!([test["path"], test["line"], Vec::from_iter(reasons)])
    };
    project.audit().tests.iter().map(of_test).collect()
}

proptest! {
    #![proptest_config(seeded(1))]

    #[test]
    fn the_names_of_functions_and_variables_change_no_flag(
        openings in prop::collection::vec(select(&OPENINGS[..]), 50),
    ) {
        let word = Regex::new(r"\w+").unwrap();
        for language in ["python", "typescript", "rust"] {
            let folder = format!("flags/{language}");
            let projects = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(&folder)).unwrap();
let mut count = 0;
for project in projects {
let folder = format!("{folder}/{}", project.unwrap().file_name().display());
let names = own_names(&format!("fixtures/{folder}"));
count += names.len();
            let renamed = names.iter().zip(openings.iter().cycle()).enumerate();
            let renamed: BTreeMap<_, _> = renamed.map(|(at, (old, opening))| (old.as_str(), format!("{opening}_x{at}"))).collect();
            let rename = |bytes: Vec<u8>| match str::from_utf8(&bytes) {
                Ok(text) => word.replace_all(text, |found: &Captures| renamed.get(&found[0]).map_or(&found[0], String::as_str).to_owned()).into_owned().into(),
                Err(_) => bytes,
            };
            let before = flags(&Project::from_fixtures(&folder, |bytes| bytes));
            let after = flags(&Project::from_fixtures(&folder, rename));
            let changed: Vec<_> = after.iter().filter(|it| !before.contains(it)).collect();
            prop_assert!(changed.is_empty() && before.len() == after.len(), "{folder}: {}", json!(changed));
}
prop_assert!(count > 20, "only {count} names in {language}");
        }
    }
}
