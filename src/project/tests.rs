//! What a test file's record holds.

use std::fs;

use super::*;
use crate::base::files::Disk;
use crate::base::memo::{Fact, Record};

const TESTS: [&str; 3] = ["tests/test_a.py", "tests/test_b.py", "tests/test_c.py"];

fn shop() -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for name in TESTS.iter().chain(&["pytest.ini", "src/shop.py"]) {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    root
}

/// Each file imports `shop`, but for the last of [`TESTS`].
fn records(root: &Path, names: &[&str]) -> Vec<Record> {
    let options = Options::default();
    let project = Project::new(Layout::new(&Disk, &options));
    let paths: Vec<_> = names.iter().map(|name| root.join(name)).collect();
    let import = |project: &Project, module: &Module| {
        let path = (!module.source.path.ends_with(TESTS[2]))
            .then(|| project.resolve(module, "shop"))
            .flatten();
        path.and_then(|path| project.module(path)).is_some()
    };
    project.each_test_file(&paths, &|| (), import).1
}

fn stale_after_writing(name: &str) -> Vec<bool> {
    let root = shop();
    let records = records(root.path(), &TESTS);
    fs::write(root.path().join(name), "x = 1").unwrap();
    let is_stale = Record::any(|fact: &Fact| !fact.holds(&Disk));
    records.iter().map(is_stale).collect()
}

#[test]
fn a_remembered_answer_brings_its_record() {
    let root = shop();
    let together = records(root.path(), &TESTS);
    let alone = TESTS.map(|name| records(root.path(), &[name]).remove(0));
    assert_eq!(
        together.iter().map(Record::facts).collect::<Vec<_>>(),
        alone.iter().map(Record::facts).collect::<Vec<_>>()
    );
}

#[test]
fn a_changed_file_outdates_the_records_of_its_readers() {
    assert_eq!(stale_after_writing("src/shop.py"), [true, true, false]);
    assert_eq!(stale_after_writing(TESTS[1]), [false, true, false]);
}

#[test]
fn a_new_file_outdates_the_records_that_looked_for_it() {
    assert_eq!(stale_after_writing("tests/shop.py"), [true, true, false]);
    assert_eq!(stale_after_writing("src/other.py"), [false, false, false]);
}
