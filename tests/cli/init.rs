//! `mirror-audit init`: green at once, red when it should be, and careful with what exists.

use serde_json::{Value, json};

use crate::project::{Project, TESTS, honest};

const EVERYTHING: &str =
    "init --github --gitlab --pre-commit --agent claude,codex,cursor,gemini,copilot";
const HOLLOW: &str =
    "\n\ndef test_formula():\n    assert discount(8, 50) == round(8 * (1 - 50 / 100), 2)\n";

fn adopted() -> Project {
    let project = Project::with_history();
    assert_eq!(project.run("init").code, 0);
    project.commit();
    project
}

fn json_in(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

#[test]
fn the_gate_is_green_at_once_and_the_files_to_commit_are_named() {
    let project = Project::with_history();
    project.append(TESTS, HOLLOW);
    project.commit();
    assert_eq!(project.run("").code, 1);
    let run = project.run_in("tests", "init", "");
    assert!(
        run.stdout
            .contains("git add ../mirror-audit.toml ../mirror-baseline.jsonl\n"),
        "{run:?}"
    );
    assert_eq!(
        project.read("mirror-audit.toml"),
        "fail-on = [\"hollow\"]\ndeny = [\"test-disabled\", \"gate-changed\", \"unchecked-function\", \"fitted-code\"]\nbaseline = \"mirror-baseline.jsonl\"\n"
    );
    project.git("add --all");
    assert_eq!([project.run("").code, project.run("--staged").code], [0, 0]);
}

#[test]
fn a_hollow_or_disabled_test_fails_and_an_honest_or_loosened_one_passes() {
    let project = adopted();
    project.append(TESTS, &honest("test_more", 90));
    assert_eq!(project.run("--since main").code, 0);
    project.replace(TESTS, "== 40", ">= 40");
    let run = project.audit("--since main");
    assert_eq!(
        (run.code, run.each("changes", "id")),
        (0, vec!["check-loosened".into()])
    );
    project.replace(
        TESTS,
        "def test_half",
        "import pytest\n@pytest.mark.skip\ndef test_half",
    );
    assert_eq!(project.run("--since main").code, 1);
    project.append(TESTS, HOLLOW);
    project.audit("").assert_new(&["test_formula"]);
}

#[test]
fn a_second_run_changes_nothing_and_accepts_no_new_mirror() {
    let project = Project::with_history();
    assert_eq!(project.run(EVERYTHING).code, 0);
    project.append(TESTS, HOLLOW);
    project.commit();
    let run = project.run(EVERYTHING);
    assert!(run.stdout.ends_with("Nothing to change.\n"), "{run:?}");
    let status = project
        .command("git", "status --porcelain")
        .output()
        .unwrap();
    assert_eq!(status.stdout, b"");
    assert_eq!(project.run("").code, 1);
}

#[test]
fn an_existing_configuration_keeps_its_keys_comments_and_line_endings() {
    let project = Project::with_history();
    let earlier = "\u{feff}[tool.mirror-audit]\r\n# ours\r\nfail-on = [\"pin\"]\r\ndeny = [\"dead-check\"]\r\n";
    project.write(
        "pyproject.toml",
        format!("{earlier}\r\n[tool.other]\r\nx = 1\r\n"),
    );
    let run = project.run("init");
    assert_eq!(run.code, 0, "{run:?}");
    assert_eq!(
        project.read("pyproject.toml"),
        earlier.replace(
            "\"dead-check\"",
            "\"dead-check\", \"test-disabled\", \"gate-changed\", \"unchecked-function\", \"fitted-code\""
        ) + "baseline = \"mirror-baseline.jsonl\"\r\n\r\n[tool.other]\r\nx = 1\r\n"
    );
    assert!(!project.root.join("mirror-audit.toml").exists());
}

#[test]
fn an_agents_settings_keep_their_order_and_their_own_hooks() {
    let project = Project::with_history();
    let earlier = "{\n\t\"z\": 1.5,\n\t\"hooks\": {\"Stop\": [{\"hooks\": []}]},\n\t\"a\": null\n}";
    project.write(".claude/settings.json", earlier);
    project.run("init --agent claude --agent cursor");
    assert!(
        project
            .read(".claude/settings.json")
            .starts_with("{\n\t\"z\": 1.5,\n\t\"hooks\"")
    );
    let call = json!([{"type": "command", "command": "mirror-audit hook --agent claude"}]);
    let hooks = json!({
        "Stop": [{"hooks": []}, {"hooks": call}],
        "PostToolUse": [{"matcher": "Edit|Write", "hooks": call}],
    });
    assert_eq!(
        json_in(&project, ".claude/settings.json"),
        json!({"z": 1.5, "hooks": hooks, "a": null})
    );
    let command = "mirror-audit hook --agent cursor";
    let hooks = json!({
        "postToolUse": [{"matcher": "Write", "command": command}],
        "stop": [{"command": command}],
    });
    assert_eq!(
        json_in(&project, ".cursor/hooks.json"),
        json!({"version": 1, "hooks": hooks})
    );
}

#[test]
fn yaml_is_added_to_and_never_rewritten() {
    let project = Project::with_history();
    let repos = "# ours\nrepos:\n-   repo: meta\n    hooks:\n    -   id: identity # kept\n";
    project.write(
        ".pre-commit-config.yaml",
        format!("{repos}\n# last\nci: {{}}"),
    );
    let pipeline = "stages: [build]\nmake:\n  script: !reference [.a, script]\n";
    project.write(".gitlab-ci.yml", pipeline);
    project.write(".github/workflows/mirror-audit.yml", "ours");
    let run = project.run("init --pre-commit --github --gitlab ../tool.git");
    assert_eq!(run.code, 0, "{run:?}");
    let hooks = project.read(".pre-commit-config.yaml");
    assert!(
        hooks.starts_with(&format!("{repos}- repo: local\n")),
        "{hooks}"
    );
    assert!(
        hooks.ends_with("pass_filenames: false\n\n# last\nci: {}"),
        "{hooks}"
    );
    let jobs = project.read(".gitlab-ci.yml");
    assert!(
        jobs.starts_with(&format!("{pipeline}\nmirror-audit:\n  stage: \"build\"\n")),
        "{jobs}"
    );
    assert!(jobs.contains("MIRROR_AUDIT_SOURCE: \"../tool.git\"\n"));
    assert_eq!(project.read(".github/workflows/mirror-audit.yml"), "ours");
}

#[test]
fn a_file_that_cannot_be_merged_stops_everything() {
    for (file, text, phrase) in [
        (
            ".gemini/settings.json",
            "{ // ours\n}",
            "not a plain JSON object",
        ),
        (".claude/settings.json", "{\"hooks\": []}", "is no object"),
        (
            ".pre-commit-config.yaml",
            "repos: [{repo: meta}]\n",
            "add this yourself",
        ),
        (".gitlab-ci.yml", "a: [\n", "not valid YAML"),
        ("mirror-baseline.jsonl", "notes\n", "is not a baseline"),
        (TESTS, "", "no tests found"),
    ] {
        let project = Project::with_history();
        project.write(file, text);
        project.commit();
        project
            .run(EVERYTHING)
            .assert_refused(&["nothing was changed", phrase]);
        let status = project
            .command("git", "status --porcelain")
            .output()
            .unwrap();
        assert_eq!(status.stdout, b"", "{file}");
    }
}

#[test]
fn no_byte_that_was_there_is_changed_or_moved() {
    for (file, earlier) in [
        (
            ".claude/settings.json",
            "{\"id\":123456789012345678901234567890,\"v\":1.10,\"e\":1e3,\"s\":\"\\u00e9\"}",
        ),
        (".gitlab-ci.yml", "a:\r\n  script: x\nb:\n  script: y\n"),
        (
            ".pre-commit-config.yaml",
            "repos:\r\n- repo: meta\n  hooks: []\nci: {}\r\n",
        ),
        (
            "pyproject.toml",
            "[tool]\nmirror-audit.strict = false\nother.a = 1\nmirror-audit.min-flags = 2 # ours\nother.b = 2\n",
        ),
        (
            "pyproject.toml",
            "[tool]\nmirror-audit = { deny = [], min-flags = 2 }\n",
        ),
        ("pyproject.toml", "[tool]\nmirror-audit = {}\n"),
        ("pyproject.toml", "[tool.mirror-audit]\n[tool.other]\n"),
        ("mirror-audit.toml", "deny = [\r\n  'dead-check', # ours\n]"),
    ] {
        let project = Project::with_history();
        project.write(file, earlier);
        let run = project.run(EVERYTHING);
        let later = project.read(file);
        let mut rest = later.chars();
        assert!(
            earlier.chars().all(|old| rest.any(|new| new == old)),
            "{later}"
        );
        assert!(later.len() > earlier.len() && run.code == 0, "{run:?}");
        let bare = later.replace("\r\n", "\n");
        assert!(
            later.len() - bare.len() <= earlier.matches('\r').count(),
            "{later:?}"
        );
        project
            .run(EVERYTHING)
            .assert_reports(&["Nothing to change"]);
    }
}

#[cfg(unix)]
#[test]
fn links_and_modes_stay_and_a_draft_of_a_private_file_is_private() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::with_history();
    let (claude, path) = (".claude/settings.json", |name| project.root.join(name));
    project.write(
        claude,
        json!({"env": {"KEY": "k".repeat(40_000)}}).to_string(),
    );
    fs::set_permissions(path(claude), PermissionsExt::from_mode(0o600)).unwrap();
    let mut killed = project.command("sh", "-c");
    killed.arg("umask 022; ulimit -f 16; MIRROR_AUDIT_NO_CACHE=1 \"$0\" init --agent claude");
    killed
        .arg(env!("CARGO_BIN_EXE_mirror-audit"))
        .output()
        .unwrap();
    let modes = fs::read_dir(path(".claude")).unwrap();
    let modes = modes.map(|it| it.unwrap().metadata().unwrap().permissions().mode() & 0o777);
    assert_eq!(modes.collect::<Vec<_>>(), [0o600; 2]);

    fs::create_dir(path(".gemini")).unwrap();
    symlink("../.claude/settings.json", path(".gemini/settings.json")).unwrap();
    fs::hard_link(path(claude), path("twin.json")).unwrap();
    symlink("ci/gitlab.yml", path(".gitlab-ci.yml")).unwrap();
    assert_eq!(project.run("init --gitlab --agent claude,gemini").code, 0);
    let twin = project.read("twin.json");
    assert!(twin.contains("--agent claude") && twin.contains("--agent gemini"));
    assert!(project.read("ci/gitlab.yml").starts_with("mirror-audit:"));
}

#[test]
fn a_package_with_its_own_configuration_is_set_up_too() {
    let project = Project::with_history();
    project.write("p/mirror-audit.toml", "max-ratio = 10\n");
    project.write_tests("p/tests/test_p.py", &[HOLLOW.to_owned()]);
    assert_eq!(project.run_in("p", "", "").code, 1);
    project
        .run_in("p", "init", "")
        .assert_reports(&["Mirror-Audit-Allow"]);
    assert_eq!(
        [project.run_in("p", "", "").code, project.run("").code],
        [0, 0]
    );
}

#[test]
fn the_gitlab_job_takes_a_stage_that_exists_and_starts_no_pipeline_of_its_own() {
    let on_requests = "unit: {script: x, rules: [{if: $CI_MERGE_REQUEST_IID}]}";
    for (pipeline, stage, has_rules) in [
        ("unit: {script: pytest}", "test", false),
        ("stages: [.pre, build]", "build", false),
        ("include: [{local: /ci/stages.yml}]", "lint", false),
        ("include: {project: a/b, file: c.yml}", ".post", false),
        (on_requests, "test", true),
        (
            &format!("workflow: {{rules: [when: always]}}\n{on_requests}"),
            "test",
            false,
        ),
    ] {
        let project = Project::with_history();
        project.write("ci/stages.yml", "stages: [lint, ship]");
        project.write(".gitlab-ci.yml", pipeline);
        project.run("init --gitlab");
        let jobs: Value = yaml_serde::from_str(&project.read(".gitlab-ci.yml")).unwrap();
        let job = &jobs["mirror-audit"];
        assert_eq!(
            (&job["stage"], job["rules"].is_array()),
            (&json!(stage), has_rules)
        );
    }
}

#[test]
fn a_git_hook_of_the_users_own_is_named_in_place_of_pre_commit_install() {
    let project = Project::with_history();
    project.write(".git/hooks/pre-commit", "#!/bin/sh\nmake lint\n");
    let run = project.run("init --pre-commit");
    run.assert_reports(&["your own .git/hooks/pre-commit"]);
    assert!(!run.stdout.contains("pre-commit install"));
}
