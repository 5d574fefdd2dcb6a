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
        "`test_formula`",
        "tests/test_price.py:12",
        "retyped-formula",
        formula,
        "src/price.py:2",
        "return round(",
        "help: ",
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
    stop(&project, false).assert_refused(&["tests/test_a.py:5", "test_new"]);
    assert_silent(&stop(&project, true));
    let elsewhere = json!({"hook_event_name": "Stop", "cwd": project.root.join("src")});
    send(&project, elsewhere).assert_refused(&["../tests/test_a.py:5"]);
    assert_silent(&send(&project, json!({"hook_event_name": "PreToolUse"})));
}

#[test]
fn the_configuration_applies() {
    let project = Project::with_history();
    project.git("switch main");
    project.write("mirror-audit.toml", "exclude = ['legacy']\n");
    project.commit();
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
    let gone = json!({"hook_event_name": "Stop", "cwd": project.root.join("gone")});
    assert_eq!(send(&project, gone).code, 1);
}

#[test]
fn a_commit_does_not_silence_it() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_new", 12));
    project.commit();
    let run = stop(&project, false);
    run.assert_refused(&["test_new"]);
    assert!(!run.stderr.contains("test_old"));
    let event = json!({"hook_event_name": "Stop"}).to_string();
    assert_silent(&project.run_in(".", "hook --since HEAD", &event));

    // On the trunk, the work is what has not been pushed.
    project.git("clone --branch main . ../clone");
    let in_clone = || project.run_in("../clone", "hook", &event);
    assert_silent(&in_clone());
    project.append("../clone/tests/test_price.py", &mirror("test_local", 14));
    project.git("-C ../clone commit --all --message change");
    in_clone().assert_refused(&["test_local"]);
}

#[test]
fn stop_judges_each_package_by_its_own_configuration() {
    let project = Project::with_history();
    let config = "[tool.mirror-audit]\nignore = ['existence-only']\n";
    project.git("switch main");
    project.write("a/pyproject.toml", config);
    project.write("a/price.py", project.read("src/price.py"));
    project.commit();
    project.write_tests("a/tests/test_a.py", &[mirror("test_inner", 12)]);
    assert_silent(&stop(&project, false));
    project.append(TESTS, &mirror("test_outer", 14));
    let inside = json!({"hook_event_name": "Stop", "cwd": project.root.join("a")});
    send(&project, inside).assert_refused(&["test_outer"]);
}

#[test]
fn an_edited_helper_hears_of_its_users() {
    let project = Project::with_history();
    project.write("tests/kit.py", "def same(a, b):\n    assert a == b\n");
    let test = "from kit import same\ndef test_user():\n    same(discount(80, 50), 40)\n";
    project.write_tests("tests/test_user.py", &[test.to_owned()]);
    project.replace("tests/kit.py", "a == b", "a is not None");
    after_edit(&project, "tests/kit.py").assert_refused(&["test_user"]);
}

#[test]
fn a_file_that_cannot_be_read_is_a_finding_and_under_strict_so_is_any_warning() {
    let project = Project::with_history();
    project.append(TESTS, "# mirror-audit: allow\n");
    assert_eq!(stop(&project, false).code, 0);
    project.write("mirror-audit.toml", "strict = true\n");
    stop(&project, false).assert_refused(&["allows no warning", "gives no reason"]);
    project.write("tests/test_a.py", "# too long\n".repeat(500_000));
    stop(&project, false).assert_refused(&["test-unread", "tests/test_a.py"]);
}

#[test]
fn a_function_left_untested_is_told_at_the_stop() {
    let project = Project::with_history();
    project.append(
        "src/price.py",
        "\n\ndef tax(price):\n    return price // 5\n",
    );
    assert_silent(&after_edit(&project, "src/price.py"));
    stop(&project, false).assert_refused(&["untested-function", "`tax`"]);
}

#[test]
fn gemini_is_sent_back_once_a_prompt_although_it_loses_its_flag() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_new", 12));
    let is_blocked = |prompt| {
        let roots = [project.root.join("gone")];
        let event = json!({"hook_event_name": "AfterAgent", "session_id": "s", "prompt": prompt, "workspace_roots": roots});
        send(&project, event).stdout.contains("block")
    };
    assert_eq!(
        ["go", "go", "go", "other"].map(is_blocked),
        [true, false, true, true]
    );
}

#[test]
fn each_agent_is_answered_in_its_own_protocol() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_new", 12));
    let (file, roots) = (project.root.join(TESTS), [&project.root]);
    let patch = format!("*** Begin Patch\n*** Update File: {TESTS}\n+x\n*** End Patch\n");
    let after = |name, input| json!({"hook_event_name": name, "tool_input": input});
    let nested = "/hookSpecificOutput/additionalContext";
    let as_text = json!({"path": file}).to_string();
    for (agent, event, key) in [
        (
            "codex",
            after("PostToolUse", json!({"command": patch})),
            nested,
        ),
        ("codex", json!({"hook_event_name": "Stop"}), "/reason"),
        (
            "gemini",
            after("AfterTool", json!({"file_path": TESTS})),
            nested,
        ),
        (
            "gemini",
            json!({"hook_event_name": "AfterAgent"}),
            "/reason",
        ),
        (
            "cursor",
            after("postToolUse", json!({"file_path": file})),
            "/additional_context",
        ),
        (
            "cursor",
            json!({"hook_event_name": "stop", "status": "completed", "loop_count": 0}),
            "/followup_message",
        ),
        (
            "copilot",
            json!({"toolName": "edit", "toolArgs": as_text}),
            "/additionalContext",
        ),
        (
            "copilot",
            after("PostToolUse", json!({"path": file})),
            "/additionalContext",
        ),
        ("copilot", json!({"stop_hook_active": false}), "/reason"),
    ] {
        let mut event = event;
        match agent {
            "cursor" => event["workspace_roots"] = json!(roots),
            _ => event["cwd"] = json!(project.root),
        }
        let run = project.run_in("..", &format!("hook --agent {agent}"), &event.to_string());
        let reply = run.json();
        let text = reply.pointer(key).and_then(Value::as_str);
        assert!(
            text.is_some_and(|it| it.contains("test_new")),
            "{event}: {run:?}"
        );
        assert_eq!(
            (run.code, reply["decision"] == "block"),
            (0, key == "/reason")
        );
    }
    let unnamed = send(&project, json!({"hook_event_name": "AfterAgent"}));
    assert_eq!(unnamed.json()["decision"], "block");
}

#[test]
fn no_agent_is_sent_round_in_a_loop() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_new", 12));
    for (agent, event) in [
        (
            "codex",
            json!({"hook_event_name": "Stop", "stop_hook_active": true}),
        ),
        (
            "gemini",
            json!({"hook_event_name": "AfterAgent", "stop_hook_active": true}),
        ),
        ("copilot", json!({"stop_hook_active": true})),
        (
            "cursor",
            json!({"hook_event_name": "stop", "status": "completed", "loop_count": 1}),
        ),
        (
            "cursor",
            json!({"hook_event_name": "stop", "status": "aborted", "loop_count": 0}),
        ),
        (
            "claude",
            json!({"hook_event_name": "PostToolUse", "tool_input": {"command": "ls"}}),
        ),
    ] {
        assert_silent(&project.run_in(".", &format!("hook --agent {agent}"), &event.to_string()));
    }
}
