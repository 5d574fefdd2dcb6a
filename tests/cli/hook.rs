//! `mirror-audit hook`.

use serde_json::{Value, json};

use crate::project::{Project, Run, TESTS, honest, mirror};

/// Runs outside the project, so that only the event can say where it is.
fn send(project: &Project, mut event: Value) -> Run {
    if event["cwd"].is_null() {
        event["cwd"] = json!(project.root);
    }
    project.run_in("..", "hook", &event.to_string())
}

fn after_edit(project: &Project, file: &str) -> Run {
    let input = json!({"file_path": project.root.join(file), "content": "..."});
    let event = json!({"hook_event_name": "PostToolUse", "tool_input": input, "later": [1]});
    send(project, event)
}

fn stop(project: &Project, again: bool) -> Run {
    send(
        project,
        json!({"hook_event_name": "Stop", "stop_hook_active": again}),
    )
}

#[track_caller]
fn assert_silent(run: &Run) {
    assert_eq!((run.code, &*run.stdout, &*run.stderr), (0, "", ""));
}

#[test]
fn an_edit_hears_of_its_own_new_mirrors_with_evidence_and_a_fix() {
    let project = Project::with_history();
    project.write_tests("tests/test_a.py", &[mirror("test_elsewhere", 12)]);
    let formula = "assert discount(200, 10) == round(200 * (1 - 10 / 100), 2)";
    project.append(TESTS, &format!("\ndef test_formula():\n    {formula}\n"));
    let run = after_edit(&project, TESTS);
    run.assert_refused(&[
        "tests/test_price.py:11 test_formula",
        "retyped-formula",
        formula,
        "src/price.py:2 | return round(",
        "fix: ",
    ]);
    assert!(!run.stderr.contains("test_old") && !run.stderr.contains("test_elsewhere"));
}

#[test]
fn other_edits_hear_nothing() {
    let project = Project::with_history();
    project.write_tests("tests/test_a.py", &[mirror("test_elsewhere", 12)]);
    project.append(TESTS, &honest("test_real", 14));
    project.append("src/price.py", &mirror("test_connection", 16));
    project.write_tests("../test_scratch.py", &[mirror("test_scratch", 18)]);
    for file in [
        TESTS,
        "src/price.py",
        "pyproject.toml",
        "gone.py",
        "../test_scratch.py",
    ] {
        assert_silent(&after_edit(&project, file));
    }
}

#[test]
fn stop_covers_the_whole_repository_and_blocks_once() {
    let project = Project::with_history();
    assert_silent(&stop(&project, false));
    project.write_tests("tests/test_a.py", &[mirror("test_new", 12)]);
    stop(&project, false).assert_refused(&["tests/test_a.py:4 test_new"]);
    assert_silent(&stop(&project, true));
    let elsewhere = json!({"hook_event_name": "Stop", "cwd": project.root.join("src")});
    send(&project, elsewhere).assert_refused(&["../tests/test_a.py:4 test_new"]);
    assert_silent(&send(&project, json!({"hook_event_name": "PreToolUse"})));
}

#[test]
fn the_configuration_applies() {
    let project = Project::with_history();
    project.write("mirror-audit.toml", "exclude = ['legacy']\n");
    project.write_tests("legacy/test_a.py", &[mirror("test_new", 12)]);
    assert_silent(&after_edit(&project, "legacy/test_a.py"));
    assert_silent(&stop(&project, false));
}

#[test]
fn many_mirrors_fit_the_agents_limit() {
    let project = Project::with_history();
    let tests: Vec<_> = (0..300).map(|n| mirror(&format!("test_{n}"), n)).collect();
    project.write_tests("tests/test_a.py", &tests);
    let run = stop(&project, false);
    run.assert_refused(&["more: run `mirror-audit --since HEAD`"]);
    assert!(run.stderr.len() < 10_000);
}

#[test]
fn its_own_failures_exit_1() {
    assert_eq!(stop(&Project::new(), false).code, 1);
    let project = Project::with_history();
    assert_eq!(project.run_in(".", "hook", "not JSON").code, 1);
    assert_eq!(project.run("hook --no-such-option").code, 1);
    project.write("mirror-audit.toml", "no-such-key = 1\n");
    let run = stop(&project, false);
    assert_eq!(run.code, 1);
    run.assert_says(&["no-such-key"]);
}
