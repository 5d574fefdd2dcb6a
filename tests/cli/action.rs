//! The shell steps of the GitHub action.

use std::process::Command;

use yaml_serde::Value;

use crate::project::{Project, Run, TESTS, mirror};

fn step(project: &Project, name: &str) -> Command {
    let action: Value = yaml_serde::from_str(include_str!("../../action.yml")).unwrap();
    let mut steps = action["runs"]["steps"].as_sequence().unwrap().iter();
    let script = &steps.find(|step| step["name"] == name).unwrap()["run"];
    let mut shell = project.command("bash", "-eo pipefail -c");
    (shell.arg(script.as_str().unwrap()))
        .env("LABEL", "reviewed")
        .env("RUNNER_TEMP", &project.home)
        .env("GITHUB_OUTPUT", project.home.join("output"))
        .env("GITHUB_STEP_SUMMARY", project.home.join("summary"));
    shell
}

fn audit(project: &Project, since: &str, args: &str) -> Run {
    let binary = project.home.join("mirror-audit/bin/mirror-audit");
    if !binary.exists() {
        std::fs::create_dir_all(binary.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_mirror-audit"), binary).unwrap();
    }
    let mut step = step(project, "Audit");
    Run::from(step.env("SINCE", since).env("ARGS", args).output().unwrap())
}

#[test]
fn a_new_mirror_is_annotated_and_code_scanning_gets_the_whole_suite() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_fresh", 70));
    let run = audit(&project, "main", "");
    assert_eq!((run.code, run.stdout.matches("\n::error ").count()), (1, 1));
    let output = project.read("../output");
    let sarif = project.read(output.trim().strip_prefix("sarif-file=").unwrap());
    assert_eq!(sarif.matches("\"ruleId\"").count(), 2);
    assert!(project.read("../summary").contains("test_fresh"));
}

#[test]
fn a_label_accepts_a_denied_change_and_a_failed_gate_names_it() {
    let project = Project::with_history();
    project.replace(TESTS, "== 40", "> 3");
    audit(&project, "main", "--deny weakening").assert_says(&["the label reviewed"]);
    for (is_labelled, event, merged, is_found) in [
        ("true", "pull_request", "", true),
        ("false", "pull_request", "reviewed", false),
        ("false", "push", "bug\nreviewed", true),
        ("false", "push", "not reviewed", false),
    ] {
        project.write("../output", "");
        let mut step = step(&project, "Look for the label");
        step.env("IS_LABELLED", is_labelled)
            .env("GITHUB_EVENT_NAME", event);
        step.env("BASH_FUNC_gh%%", format!("() {{ echo '{merged}'; }}"));
        assert!(step.output().unwrap().status.success());
        let reason = "reason=the pull request has the label reviewed\n";
        assert_eq!(project.read("../output") == reason, is_found, "{event}");
    }
}

#[test]
fn arguments_may_name_their_own_gate_and_format() {
    let project = Project::with_history();
    project.run("baseline write known.jsonl");
    let run = audit(&project, "main", "--baseline 'known.jsonl' --format=json");
    assert_eq!(
        (run.code, &run.json()["gate"]["rule"]),
        (0, &"baseline".into())
    );
}

#[test]
fn the_push_that_creates_a_branch_is_judged_by_the_configured_gate() {
    let project = Project::with_history();
    project.run("init");
    let run = audit(&project, &"0".repeat(40), "");
    assert_eq!(run.code, 0, "{run:?}");
    assert!(run.stdout.contains("beyond the baseline"));
}

#[test]
fn the_sources_are_copied_out_of_the_users_workspace() {
    let project = Project::new();
    let mut copy = step(&project, "Copy the sources");
    assert!(
        copy.current_dir(env!("CARGO_MANIFEST_DIR"))
            .status()
            .unwrap()
            .success()
    );
    let output = project.read("../output");
    let folder = output
        .lines()
        .next()
        .unwrap()
        .strip_prefix("copy=")
        .unwrap();
    assert_eq!(std::path::Path::new(folder).parent(), Some(&*project.home));
    assert_eq!(
        project.read(&format!("{folder}/Cargo.lock")),
        include_str!("../../Cargo.lock")
    );
}
