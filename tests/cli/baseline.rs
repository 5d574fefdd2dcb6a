//! `--baseline`, `baseline write` and `baseline prune`.

use serde_json::Value;

use crate::project::{Project, TESTS, honest, mirror};

const FILE: &str = "known.jsonl";
const GATE: &str = "--baseline known.jsonl";
const OTHER: &str = "tests/unit/test_other.py";

fn with_baseline() -> Project {
    let project = Project::new();
    let tests = [
        mirror("test_b", 60),
        mirror("test_a", 70),
        honest("test_half", 80),
    ];
    project.write_tests(TESTS, &tests);
    project.write_tests(OTHER, &[mirror("test_c", 90), honest("test_d", 92)]);
    let run = project.run("baseline write known.jsonl");
    assert_eq!(run.stderr, "known.jsonl: 3 added, 0 removed, 3 in all\n");
    project
}

fn listed(project: &Project, field: &str) -> Vec<Value> {
    let entry = |line| serde_json::from_str::<Value>(line).unwrap()[field].take();
    project.read(FILE).lines().skip(1).map(entry).collect()
}

#[test]
fn the_file_is_versioned_sorted_and_free_of_line_numbers() {
    let project = with_baseline();
    let written = project.read(FILE);
    assert!(written.starts_with("{\"mirror_audit_baseline\":1,\"languages\":["));
    assert_eq!(listed(&project, "name"), ["test_a", "test_b", "test_c"]);
    project.replace(TESTS, "def test_b", "# A note.\ndef test_b");
    project.run_in("tests", "baseline write ../known.jsonl", "");
    assert_eq!(listed(&project, "path"), [TESTS, TESTS, OTHER]);
    assert_eq!(project.read(FILE), written);
}

#[test]
fn only_unlisted_mirrors_fail() {
    let project = with_baseline();
    project.audit(GATE).assert_new(&[]);
    project.replace(TESTS, "== 40", "is not None");
    project.append(TESTS, &mirror("test_copy", 60));
    project.audit(GATE).assert_new(&["test_half", "test_copy"]);
}

#[test]
fn moves_renames_and_edits_are_quiet() {
    let project = with_baseline();
    project.replace(TESTS, "test_b", "test_renamed");
    project.replace(TESTS, "discount(70", "discount(72");
    project.rename(TESTS, "tests/test_moved.py");
    let run = project.audit(GATE);
    run.assert_new(&[]);
    assert_eq!(run.json()["gate"]["obsolete_entries"], 0);
}

#[test]
fn a_run_on_one_folder_tells_a_move_from_a_copy() {
    let project = with_baseline();
    project.append(OTHER, &mirror("test_b", 60));
    let gate = "tests/unit --baseline known.jsonl";
    project.audit(gate).assert_new(&["test_b"]);
    project.replace(TESTS, &mirror("test_b", 60), "");
    let run = project.audit(gate);
    run.assert_new(&[]);
    assert_eq!(run.json()["gate"]["obsolete_entries"], 0);
}

#[test]
fn pruning_drops_what_is_gone_and_accepts_nothing() {
    let project = with_baseline();
    project.write_tests(TESTS, &[honest("test_a", 70), mirror("test_new", 74)]);
    project.replace(OTHER, "test_c", "test_renamed");
    assert_eq!(project.audit(GATE).json()["gate"]["obsolete_entries"], 2);
    let run = project.run("baseline prune known.jsonl");
    assert_eq!(run.stderr, "known.jsonl: 0 added, 2 removed, 1 in all\n");
    assert_eq!(listed(&project, "name"), ["test_renamed"]);
    project.replace(TESTS, "== 35", "is not None");
    project.audit(GATE).assert_new(&["test_a", "test_new"]);
}

#[test]
fn entries_for_files_that_were_not_read_are_kept() {
    let project = with_baseline();
    project.run("baseline write known.jsonl tests/unit");
    assert_eq!(listed(&project, "name"), ["test_a", "test_b", "test_c"]);
    project.write(TESTS, "# too long\n".repeat(500_000));
    let run = project.run("baseline prune known.jsonl");
    run.assert_says(&["warning: tests/test_price.py", "0 removed, 3 in all"]);
}

#[test]
fn a_corrupt_file_is_an_error_and_is_left_untouched() {
    let project = with_baseline();
    let good = project.read(FILE);
    for (corrupt, phrase) in [
        (
            good[..good.len() - 9].to_owned(),
            "known.jsonl:4: the baseline is corrupt",
        ),
        (good.clone() + "<<<<<<< HEAD\n", "merge conflict"),
        (good.replacen(":1,", ":2,", 1), "version 2"),
        ("import pytest\n".to_owned(), "not a baseline"),
    ] {
        project.write(FILE, &corrupt);
        for command in [
            GATE,
            "baseline write known.jsonl",
            "baseline prune known.jsonl",
        ] {
            project.run(command).assert_refused(&[phrase]);
            assert_eq!(project.read(FILE), corrupt);
        }
    }
    let run = project.run("--baseline absent.jsonl");
    run.assert_refused(&["mirror-audit baseline write absent.jsonl"]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let project = with_baseline();
    let saved = project.read(FILE).replace('\n', "\r\n");
    project.write(FILE, format!("\u{feff}{saved}\r\n"));
    project.audit(GATE).assert_new(&[]);
}

#[test]
fn branches_that_prune_different_entries_merge_cleanly() {
    let project = with_baseline();
    project.git("init --initial-branch main");
    project.commit();
    for (branch, file, price) in [("one", TESTS, 70), ("two", OTHER, 90)] {
        project.git(&format!("switch --create {branch} main"));
        let repaired = format!("({price}, 50) == {}", price / 2);
        project.replace(file, &format!("({price}, 50) is not None"), &repaired);
        project.run("baseline prune known.jsonl");
        project.commit();
    }
    project.git("merge --no-edit one");
    assert_eq!(listed(&project, "name"), ["test_b"]);
}

#[test]
fn a_leftover_entry_pays_for_no_namesake() {
    let project = with_baseline();
    project.write_tests(OTHER, &[honest("test_d", 92)]);
    project.write_tests("tests/test_z.py", &[mirror("test_c", 12)]);
    project.audit(GATE).assert_new(&["test_c"]);
}

#[test]
fn a_doubled_line_pays_for_no_copy_but_twins_keep_theirs() {
    let project = with_baseline();
    let last = project.read(FILE).lines().last().unwrap().to_owned();
    project.append(FILE, &(last + "\n"));
    project.append(TESTS, &mirror("test_copy", 90));
    project.audit(GATE).assert_new(&["test_copy"]);

    let twin = "it('runs', () => { expect(1).toBe(1) });\n";
    project.write("web/a.test.ts", twin.repeat(2));
    project.run("baseline write known.jsonl");
    project.rename("web/a.test.ts", "web/b.test.ts");
    project.audit(GATE).assert_new(&[]);
}

#[test]
fn a_baseline_accepts_a_language_that_its_writer_could_not_read_until_it_is_written_again() {
    let project = with_baseline();
    project.replace(FILE, "\"rust\",", "");
    let test = |name: &str| format!("#[test]\nfn {name}() {{ assert!(true, \"{name}\"); }}\n");
    project.write("core/Cargo.toml", "[package]\nname = \"core\"\n");
    project.write("core/tests/all.rs", test("old"));
    for update in [
        "prune known.jsonl",
        "write known.jsonl tests",
        "write known.jsonl",
    ] {
        project.audit(GATE).assert_new(&[]);
        project.run(&format!("baseline {update}"));
    }
    project.append("core/tests/all.rs", &test("new"));
    project.audit(GATE).assert_new(&["new"]);
}

#[test]
fn a_baseline_from_before_go_was_read_accepts_its_mirrors_and_says_so() {
    let project = with_baseline();
    let written = project.read(FILE);
    let (_, entries) = written.split_once('\n').unwrap();
    project.write(FILE, format!("{{\"mirror_audit_baseline\":1}}\n{entries}"));
    let test = |name: &str| format!("func {name}(t *testing.T) {{ t.Log(\"{name}\") }}\n");
    project.write("api/a_test.go", "package api\nimport \"testing\"\n");
    project.append("api/a_test.go", &test("TestOld"));
    let run = project.audit(GATE);
    run.assert_new(&[]);
    assert_eq!(run.json()["gate"]["accepted_languages"]["go"], 1);
    let said = "1 go mirror, because the baseline predates the language";
    assert!(project.run(GATE).stdout.contains(said));

    project.run("baseline write known.jsonl");
    project.append("api/a_test.go", &test("TestNew"));
    project.audit(GATE).assert_new(&["TestNew"]);
}

#[cfg(unix)]
#[test]
fn updates_at_the_same_time_keep_each_others_entries() {
    let project = Project::new();
    for folder in ["a", "b"] {
        let tests: Vec<_> = (0..200)
            .map(|n| mirror(&format!("test_{folder}{n}"), n))
            .collect();
        project.write_tests(&format!("tests/{folder}/test_{folder}.py"), &tests);
    }
    let start = |folder| {
        project
            .binary(&format!("baseline write {FILE} tests/{folder}"))
            .output()
    };
    std::thread::scope(|threads| {
        threads.spawn(|| start("a").unwrap());
        start("b").unwrap();
    });
    assert_eq!(listed(&project, "name").len(), 400);
}

#[test]
fn no_report_or_baseline_replaces_a_file_that_matters() {
    let project = with_baseline();
    project.write("tests/__init__.py", "");
    for (arguments, file) in [
        ("--report json=known.jsonl", FILE),
        ("--report json=pyproject.toml", "pyproject.toml"),
        ("baseline write tests/__init__.py", "tests/__init__.py"),
    ] {
        let kept = project.read(file);
        let run = project.run(arguments);
        run.assert_says(&[file, "choose another name"]);
        assert_eq!((run.code, project.read(file)), (2, kept));
    }
    let run = project.run("--report json=out --report junit=tests/../out");
    assert_eq!(
        (run.code, project.read("out").chars().next()),
        (2, Some('{'))
    );
}
