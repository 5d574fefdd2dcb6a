//! What earlier releases wrote into users' repositories still means the same.
//!
//! Each folder of `fixtures/released` is named for the release that wrote its `baseline.jsonl`, its
//! card and its `fingerprints.txt` (path, rule and fingerprint of each SARIF result). Never write
//! them again with a later one.

use serde_json::Value;

use crate::project::Project;

const PYTHON: &str = "python/tests/test_fees.py";
const TYPESCRIPT: &str = "typescript/tests/fees.test.ts";
const RUST: &str = "rust/tests/charges.rs";

const RELEASES: [&str; 2] = ["released/0e6f144", "released/4f4d280"];

fn released() -> Project {
    Project::from_fixture(RELEASES[0])
}

fn rename_a_mirror_in_each_file(project: &Project) {
    project.replace(PYTHON, "test_returns_something", "test_renamed");
    project.replace(TYPESCRIPT, "returns something", "renamed");
    project.replace(RUST, "only_runs", "renamed");
}

fn move_each_file(project: &Project) {
    project.rename(PYTHON, "python/tests/unit/test_moved.py");
    project.rename(TYPESCRIPT, "typescript/tests/moved.test.ts");
    project.rename(RUST, "rust/tests/moved.rs");
}

/// The stored fingerprints that a run no longer gives.
fn lost_fingerprints(project: &Project) -> Vec<String> {
    let report = project.run("--max-ratio 100 --format sarif").json();
    let line = |result: &Value| {
        let file = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
        let fingerprint = &result["partialFingerprints"]["mirrorAudit/v1"];
        let parts = [file, &result["ruleId"], fingerprint];
        parts.map(|part| part.as_str().unwrap()).join(" ")
    };
    let results = report["runs"][0]["results"].as_array().unwrap();
    let given: Vec<_> = results.iter().map(line).collect();
    let stored = project.read("fingerprints.txt");
    assert_eq!(given.len(), stored.lines().count(), "{given:#?}");
    let stored = stored.lines().map(str::to_owned);
    stored.filter(|line| !given.contains(line)).collect()
}

#[test]
fn the_configuration_and_the_baseline_still_hold() {
    let run = released().audit("");
    run.assert_new(&[]);
    let report = run.json();
    assert_eq!(report["gate"]["obsolete_entries"], 0);
    assert_eq!(report["summary"]["tests"], 13);
    assert_eq!(report["summary"]["mirrors"], 9);
}

#[test]
fn pruning_leaves_every_entry_as_it_was_written() {
    for project in RELEASES.map(Project::from_fixture) {
        let stored = project.read("baseline.jsonl");
        assert_eq!(project.run("baseline prune baseline.jsonl").code, 0);
        assert_eq!(project.read("baseline.jsonl"), stored);
    }
}

#[test]
fn entries_with_kinds_hold_in_all_five_languages_and_follow_a_rename() {
    let project = Project::from_fixture(RELEASES[1]);
    assert_eq!(lost_fingerprints(&project), [""; 0]);
    project.replace(PYTHON, "test_formula", "test_rule");
    project.replace(TYPESCRIPT, "takes %i days", "charges for %i days");
    project.replace(RUST, "is_retyped", "is_computed");
    project.replace("go/fees_test.go", "follows the formula", "is computed");
    project.replace(
        "java/src/test/java/fees/FeesTest.java",
        "isRetyped",
        "isComputed",
    );
    let run = project.audit("");
    run.assert_new(&[]);
    let gate = &run.json()["gate"];
    assert_eq!(gate["obsolete_entries"], 0);
    let weakening = [
        "check-removed",
        "check-loosened",
        "test-removed",
        "test-disabled",
        "gate-changed",
    ];
    assert_eq!(gate["deny_changes"], serde_json::json!(weakening));
}

#[test]
fn a_locked_card_still_matches_its_tables_and_its_lockfiles() {
    let project = Project::from_fixture(RELEASES[1]);
    let run = project.audit("card check");
    let card = &run.json()["cards"][0];
    assert_eq!((run.code, &card["locked"]), (0, &true.into()), "{run:?}");
    project
        .run("card fill fees.card.md")
        .assert_says(&["0 rows added"]);
}

#[test]
fn the_baseline_follows_tests_that_are_renamed_and_moved() {
    let project = released();
    rename_a_mirror_in_each_file(&project);
    move_each_file(&project);
    let run = project.audit("");
    run.assert_new(&[]);
    assert_eq!(run.json()["gate"]["obsolete_entries"], 0);
    project.append("rust/tests/moved.rs", "#[test]\nfn copy() { fee(1, 5); }");
    project.audit("").assert_new(&["copy"]);
}

#[test]
fn fingerprints_survive_edits_and_moves_within_a_file() {
    let project = released();
    assert_eq!(lost_fingerprints(&project), [""; 0]);
    let first = "#[test]\nfn only_runs() {\n    fee(1, 5);\n}\n";
    project.replace(RUST, first, "");
    project.append(RUST, first);
    project.replace(PYTHON, "fee(3, 5)", "fee(30, 5)");
    project.replace(TYPESCRIPT, "describe(", "\n\n// A note.\ndescribe(");
    assert_eq!(lost_fingerprints(&project), [""; 0]);
}

/// A fingerprint hashes the path and the name, so unlike the baseline it never survived these.
#[test]
fn a_new_name_or_file_changes_only_the_fingerprints_that_it_concerns() {
    let project = released();
    rename_a_mirror_in_each_file(&project);
    assert_eq!(lost_fingerprints(&project).len(), 3);
    move_each_file(&project);
    assert_eq!(lost_fingerprints(&project).len(), 10);
}
