//! What an audit passed over without fault: its rows, its lists and its JSON.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::project::unread::Unread;
use crate::report::catalog::glossary;
use crate::report::document::{Item, Section};
use crate::report::finding::Detail;
use crate::report::words::{counted, joined, some_of};
use crate::rules::verdict::{Ruling, Verdict};

/// Part of the JSON report's `summary`, so no field is ever renamed.
pub fn counts(unread: &Unread) -> Value {
    let imports = unread.imports.iter();
    let imports = imports.map(|(name, files)| json!({"specifier": name, "files": files}));
    let not_run = unread.left_out.iter();
    let not_run =
        not_run.map(|it| json!({"path": it.path, "tests": it.tests, "settings": it.settings}));
    json!({
        "unresolved_imports": Vec::from_iter(imports),
        "not_run": Vec::from_iter(not_run),
        "unread_languages": unread.languages,
        "unrecognised": unread.unrecognised,
    })
}

pub fn not_run(unread: &Unread) -> String {
    let files = &unread.left_out;
    if files.is_empty() {
        return String::new();
    }
    let settings: BTreeSet<_> = files.iter().map(|file| &file.settings).collect();
    format!(
        "{} in {}, left out by {}",
        counted(files.iter().map(|file| file.tests).sum(), "test"),
        counted(files.len(), "file"),
        some_of(&Vec::from_iter(settings))
    )
}

pub fn not_read(unread: &Unread) -> String {
    let each = unread.languages.iter();
    let each =
        each.map(|(language, &files)| format!("{} in {language}", counted(files, "test file")));
    let files = Some(&unread.unrecognised).filter(|it| !it.is_empty());
    joined(
        each.chain(files.map(|it| format!("no test recognised in {}", some_of(it)))),
        ", ",
    )
}

/// Those that most files import come first.
pub fn imports(unread: &Unread) -> String {
    let mut imports = Vec::from_iter(&unread.imports);
    imports.sort_by_key(|(_, files)| std::cmp::Reverse(files.len()));
    let names: Vec<_> = imports
        .iter()
        .map(|(name, _)| format!("`{name}`"))
        .collect();
    let remark = match names.len() {
        0 => "",
        1 => ", which looks like the project's own import",
        _ => ", which look like the project's own imports",
    };
    some_of(&names) + remark
}

pub fn sections(unread: &Unread) -> [Section; 2] {
    let item = |path: &String, remark| Item {
        path: path.clone(),
        line: 1,
        name: String::new(),
        remark,
    };
    let not_run = unread.left_out.iter().map(|file| {
        let tests = counted(file.tests, "test");
        item(&file.path, format!("{tests} left out by {}", file.settings))
    });
    let imports = (unread.imports.iter()).flat_map(|(name, files)| {
        files
            .iter()
            .map(move |file| item(file, format!("`{name}`")))
    });
    [
        Section::new("Files that are not run", Detail::Verbose, not_run),
        Section::new("Imports that do not resolve", Detail::Verbose, imports),
    ]
}

/// The tests that only doubt keeps from being mirrors, each with the step that was lost.
pub fn lost_steps(tests: &[Verdict]) -> Section {
    let item = |test: &Verdict| {
        let is_sound = |it: &Ruling| it.cause.is_ok_and(|ground| !ground.is_doubt());
        (!test.mirror && !test.rulings.iter().any(is_sound)).then_some(())?;
        let (line, (step, place)) =
            (test.rulings.iter()).find_map(|it| Some((it.line, it.lost.as_ref()?)))?;
        let at = (place.as_ref()).map_or(String::new(), |it| format!(" ({}:{})", it.path, it.line));
        Some(Item {
            path: test.place.path.clone(),
            line,
            name: test.name.clone(),
            remark: format!("{}{at}", glossary::gist(step.into())),
        })
    };
    Section::new(
        "Checks whose path was lost",
        Detail::Verbose,
        tests.iter().filter_map(item),
    )
}
