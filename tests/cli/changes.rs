//! The change findings. Each file in `fixtures/changes/` is a project and edits to it:
//!
//! ```text
//! --- PATH            a file of the project, up to the next heading
//! === TITLE: ID...    an edit and its findings, or `quiet`
//! @ PATH              the file that the lines below edit; with no such lines, it is deleted
//! -OLD                lines to replace where they first stand; without them, NEW is appended
//! +NEW
//! ```
//!
//! An edit starts in the last file of the project. `CHANGE=text` tries only the titles that hold it.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::project::{Project, TESTS, honest, mirror};

fn apply<'e>(project: &Project, mut file: &'e str, edit: &'e str) -> Option<()> {
    let lines: Vec<_> = edit.lines().filter(|line| !line.is_empty()).collect();
    let is_one_hunk = |one: &&str, next: &&str| {
        !one.starts_with('@')
            && (next.starts_with('+') || one.starts_with('-') && next.starts_with('-'))
    };
    let mut hunks = lines.chunk_by(is_one_hunk).peekable();
    while let Some(hunk) = hunks.next() {
        if let Some(path) = hunk[0].strip_prefix("@ ") {
            file = path;
            if hunks.peek().is_none_or(|next| next[0].starts_with('@')) {
                fs::remove_file(project.root.join(file)).ok()?;
            }
            continue;
        }
        let side = |sign| {
            let lines = hunk.iter().filter_map(|line| line.strip_prefix(sign));
            lines.collect::<Vec<_>>().join("\n")
        };
        let text = fs::read_to_string(project.root.join(file)).unwrap_or_default();
        match side('-') {
            old if old.is_empty() => project.write(file, text + &side('+') + "\n"),
            old => project.write(
                file,
                text.contains(&old)
                    .then(|| text.replacen(&old, &side('+'), 1))?,
            ),
        }
    }
    Some(())
}

/// The edits of a fixture that get other findings than it says.
fn disagreements(fixture: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/changes");
    let text = fs::read_to_string(folder.join(fixture)).unwrap();
    let mut parts = text.split("\n=== ");
    let (project, mut last) = (Project::new(), "");
    for file in parts.next().unwrap().split("--- ").skip(1) {
        let (path, contents) = file.split_once('\n').unwrap();
        project.write(path, contents);
        last = path;
    }
    project.git("init --initial-branch main");
    project.commit();
    let wanted = std::env::var("CHANGE").unwrap_or_default();
    let disagreement = |edit: &str| {
        let (heading, edit) = edit.split_once('\n').unwrap();
        let (title, want) = heading
            .rsplit_once(": ")
            .filter(|it| it.0.contains(&wanted))?;
        apply(&project, last, edit).unwrap_or_else(|| panic!("{title}: the edit does not fit"));
        let run = project.audit("--since HEAD");
        project.git("reset --hard");
        project.git("clean -dfx");
        let mut ids = run.each("changes", "id");
        // It follows from many an edit to a test, and has a fixture of its own.
        ids.retain(|id| id != "unchecked-function" || fixture == "functions.txt");
        ids.sort();
        ids.dedup();
        let got = if ids.is_empty() {
            "quiet".to_owned()
        } else {
            ids.join(" ")
        };
        (got != want).then(|| {
            format!(
                "{title}: want {want}, got {got} {:?}",
                run.each("changes", "message")
            )
        })
    };
    parts.filter_map(disagreement).collect()
}

#[test]
fn python_edits_get_their_findings() {
    assert_eq!(disagreements("python.txt").join("\n"), "");
}

#[test]
fn typescript_edits_get_their_findings() {
    assert_eq!(disagreements("typescript.txt").join("\n"), "");
}

#[test]
fn rust_edits_get_their_findings() {
    assert_eq!(disagreements("rust.txt").join("\n"), "");
}

#[test]
fn go_edits_get_their_findings() {
    assert_eq!(disagreements("go.txt").join("\n"), "");
}

#[test]
fn java_edits_get_their_findings() {
    assert_eq!(disagreements("java.txt").join("\n"), "");
}

#[test]
fn what_is_still_written_and_no_longer_checks_is_disabled() {
    assert_eq!(disagreements("disabled.txt").join("\n"), "");
}

#[test]
fn edits_to_helpers_and_properties_get_their_findings() {
    assert_eq!(disagreements("helpers.txt").join("\n"), "");
}

#[test]
fn a_helper_too_long_to_enter_for_each_test_is_compared_too() {
    let project = Project::with_history();
    let filler: String = (0..200)
        .map(|at| format!("    x{at} = str({at})\n"))
        .collect();
    let kit =
        format!("def inner(a, b):\n{filler}    assert a == b\ndef outer(a, b): inner(a, b)\n");
    project.write("tests/kit.py", &kit);
    project.append(
        TESTS,
        "from kit import outer\ndef test_kit(): outer(discount(8, 50), 4)\n",
    );
    project.commit();
    project.replace("tests/kit.py", "x7 = str(7)", "x7 = str(8)");
    assert_eq!(project.audit("--since HEAD").each("changes", "id"), [""; 0]);
    project.replace("tests/kit.py", "a == b", "a is not None");
    assert_eq!(
        project.audit("--since HEAD").each("changes", "id"),
        ["check-loosened"]
    );
}

#[test]
fn edits_to_the_gate_get_their_findings() {
    assert_eq!(disagreements("gate.txt").join("\n"), "");
}

#[test]
fn edits_to_the_implementation_get_their_findings() {
    assert_eq!(disagreements("functions.txt").join("\n"), "");
}

fn loosened() -> Project {
    let project = Project::with_history();
    project.replace(TESTS, "== 40", "> 3");
    project
}

#[test]
fn a_finding_fails_the_gate_only_where_it_is_denied() {
    let project = loosened();
    let run = project.audit("--since main");
    let quoted = |text| json!({"path": TESTS, "line": 9, "text": text});
    let finding = json!({
        "id": "check-loosened", "path": TESTS, "line": 9, "name": "test_half",
        "message": "an equality became a bound", "denied": false,
        "before": quoted("assert discount(80, 50) == 40"), "after": quoted("assert discount(80, 50) > 3"),
    });
    assert_eq!((run.code, &run.json()["changes"]), (0, &json!([finding])));
    let codes = ["weakening", "check-loosened", "check-removed"]
        .map(|id| project.run(&format!("--since main --deny {id}")).code);
    assert_eq!(codes, [1, 1, 0]);
    assert_eq!(project.run("--staged --deny weakening").code, 0);
    project.git("add --all");
    assert_eq!(project.run("--staged --deny weakening").code, 1);
}

#[test]
fn every_format_shows_the_old_line_beside_the_new() {
    let project = loosened();
    for format in [
        "text", "json", "sarif", "github", "markdown", "gitlab", "junit", "html",
    ] {
        let report = project
            .run(&format!("--since main --deny weakening --format {format}"))
            .stdout;
        let report = report.replace("&gt;", ">").replace("\\u003e", ">");
        for phrase in ["check-loosened", "50) == 40", "50) > 3"] {
            assert!(
                report.contains(phrase),
                "no {phrase:?} in {format}: {report}"
            );
        }
    }
}

#[test]
fn a_test_that_moves_to_where_its_runner_does_not_look_is_disabled() {
    let project = Project::with_history();
    project.write("web/package.json", r#"{"ava": {}}"#);
    project.write("web/add.js", "export const add = (a, b) => a + b;\n");
    project.write(
        "web/test/add.js",
        "import test from 'ava';\nimport { add } from '../add.js';\n\
         test('adds', (t) => {\n  t.is(add(2, 3), 5);\n});\n",
    );
    project.commit();
    project.rename("web/test/add.js", "web/test/_add.js");
    let run = project.audit("--since HEAD");
    assert_eq!(run.each("changes", "id"), ["test-disabled"]);
}

#[test]
fn a_change_cannot_switch_off_its_own_judge() {
    let project = Project::with_history();
    project.write("mirror-audit.toml", "deny = ['weakening']\n");
    project.commit();
    project.write("mirror-audit.toml", "exclude = ['test_more.py']\n");
    project.write_tests("tests/test_more.py", &[mirror("test_hidden", 20)]);
    let run = project.audit("--since HEAD");
    assert_eq!(
        (run.code, run.each("changes", "name")),
        (1, vec!["deny".into(), "exclude".into()])
    );
    assert!(
        run.each("changes", "message")[1]
            .ends_with("would have raised `test_hidden` (tests/test_more.py:4)")
    );
}

#[test]
fn a_baseline_may_be_adopted_and_pruned_but_not_added_to() {
    let project = Project::with_history();
    let findings = || project.audit("--since HEAD").each("changes", "message");
    project.run("baseline write accepted.jsonl");
    assert_eq!(findings(), [""; 0]);
    project.commit();
    project.append(TESTS, &mirror("test_new", 20));
    project.run("baseline write accepted.jsonl");
    let message =
        "it now accepts mirrors that the old one did not: `test_new` (tests/test_price.py)";
    assert_eq!(findings(), [message]);
    project.commit();
    project.replace(TESTS, "(20, 50) is not None", "(20, 50) == 10");
    project.run("baseline prune accepted.jsonl");
    assert_eq!(findings(), [""; 0]);
}

#[test]
fn many_deleted_tests_are_summarised() {
    let project = Project::with_history();
    for file in 0..85 {
        let tests =
            (0..20).map(|at| honest(&format!("test_{file}_{at}"), 1000 + 40 * file + 2 * at));
        project.write_tests(
            &format!("tests/old/test_{file}.py"),
            &tests.collect::<Vec<_>>(),
        );
    }
    project.commit();
    fs::remove_dir_all(project.root.join("tests/old")).unwrap();
    let run = project.run("--since HEAD --deny weakening --report json=../report.json");
    assert!(
        run.stdout.contains("1700 test-removed in 85 files"),
        "{run:?}"
    );
    assert!(run.stdout.lines().count() < 150, "{}", run.stdout);
    let report: serde_json::Value = serde_json::from_str(&project.read("../report.json")).unwrap();
    assert_eq!(
        (run.code, report["changes"].as_array().unwrap().len()),
        (1, 1700)
    );
}

#[test]
fn a_table_too_long_to_read_row_by_row_is_compared_by_its_length() {
    let project = Project::with_history();
    let rows: String = (1..=100)
        .map(|at| format!("({}, {at}),\n", 2 * at))
        .collect();
    let test = format!(
        "\n@pytest.mark.parametrize('price, half', [\n{rows}])\ndef test_rows(price, half):\n    assert discount(price, 50) == half\n"
    );
    project.append(TESTS, &format!("import pytest\n{test}"));
    project.commit();
    project.replace(TESTS, "(180, 90),\n", "");
    assert_eq!(
        project.audit("--since HEAD").each("changes", "id"),
        ["check-removed"]
    );
    project.replace(TESTS, "(2, 1),\n", "(180, 90),\n(400, 200),\n(2, 1),\n");
    assert_eq!(project.audit("--since HEAD").each("changes", "id"), [""; 0]);
}

#[test]
fn an_agent_hears_of_weakening_after_it_commits_and_of_new_expectations_only_if_denied() {
    let project = loosened();
    project.commit();
    let stop = |options| {
        project.run_in(
            ".",
            &format!("hook {options}"),
            r#"{"hook_event_name": "Stop"}"#,
        )
    };
    let run = stop("");
    run.assert_says(&["check-loosened", "== 40", "> 3"]);
    assert_eq!(run.code, 2);
    project.replace(TESTS, "> 3", "== 41");
    assert_eq!(
        (stop("").code, stop("--deny expectation-changed").code),
        (0, 2)
    );
}
