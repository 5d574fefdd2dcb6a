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
        "fail-on = [\"hollow\"]\ndeny = [\"weakening\"]\nbaseline = \"mirror-baseline.jsonl\"\n"
    );
    project.git("add --all");
    assert_eq!([project.run("").code, project.run("--staged").code], [0, 0]);
}

#[test]
fn a_hollow_test_and_a_weakened_one_fail_and_an_honest_one_passes() {
    let project = adopted();
    project.append(TESTS, &honest("test_more", 90));
    assert_eq!(project.run("--since main").code, 0);
    project.replace(TESTS, "== 40", ">= 40");
    assert_eq!(project.run("--since main").code, 1);
    project.replace(TESTS, ">= 40", "== 40");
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
    assert!(run.stdout.contains("Mirror-Audit-Allow"), "{run:?}");
    assert_eq!(
        project.read("pyproject.toml"),
        earlier.replace("\"dead-check\"", "\"dead-check\", \"weakening\"")
            + "baseline = \"mirror-baseline.jsonl\"\r\n\r\n[tool.other]\r\nx = 1\r\n"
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
        hooks.ends_with("pass_filenames: false\n\n# last\nci: {}\n"),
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
