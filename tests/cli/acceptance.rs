//! Accepting a deliberate change: trailers, `--allow`, and the way that a failed gate names.

use crate::project::{Project, Run, TESTS, honest, mirror};

const OTHER: &str = "tests/test_other.py";

/// `test_half` and `test_other` are real, and their weakening is denied.
fn guarded(configuration: &str) -> Project {
    let project = Project::with_history();
    project.git("switch main");
    project.write_tests(OTHER, &[honest("test_other", 90), honest("test_last", 70)]);
    project.write(
        "mirror-audit.toml",
        format!("deny = ['weakening']\n{configuration}"),
    );
    project.commit();
    project.git("switch --force-create work");
    project
}

fn commit_with_trailer(project: &Project, reason: &str) {
    project.write(
        "../message",
        format!("Change\n\nMirror-Audit-Allow: {reason}\n"),
    );
    project.git("add --all");
    project.git("commit --allow-empty --file ../message");
}

#[track_caller]
fn refused(project: &Project) -> Vec<String> {
    let run = project.audit("--since main");
    let report = run.json();
    let changes = report["changes"].as_array().unwrap().iter();
    let refused = changes.filter(|it| it["denied"] == true);
    let names: Vec<_> = refused
        .map(|it| it["name"].as_str().unwrap().to_owned())
        .collect();
    assert_eq!(run.code, i32::from(!names.is_empty()), "{run:?}");
    names
}

#[test]
fn a_trailer_accepts_what_its_own_commit_does_and_no_mirror() {
    let project = guarded("");
    project.replace(TESTS, "== 40", "> 3");
    project.commit();
    commit_with_trailer(&project, "this commit touches nothing");
    project.replace(OTHER, "== 45", "> 3");
    commit_with_trailer(&project, "prices are rounded now");
    assert_eq!(refused(&project), ["test_half"]);
    project.replace(TESTS, "> 3", "== 40");
    project.append(OTHER, &honest("test_more", 50));
    assert_eq!(refused(&project), [""; 0]);
    for format in [
        "text", "json", "sarif", "github", "markdown", "gitlab", "junit", "html",
    ] {
        let run = project.run(&format!("--since main --format {format}"));
        run.assert_reports(&["prices are rounded now"]);
    }
    project.append(OTHER, &mirror("test_new", 20));
    commit_with_trailer(&project, "it is good enough");
    project.audit("--since main").assert_new(&["test_new"]);
}

#[test]
fn a_trailer_does_not_accept_what_is_done_to_its_files_later() {
    let project = guarded("");
    project.replace(OTHER, "== 45", "> 30");
    commit_with_trailer(&project, "prices are rounded now");
    project.replace(OTHER, "== 35", "> 3");
    assert_eq!(refused(&project), ["test_last"]);
    let stop = project.run_in(".", "hook", r#"{"hook_event_name": "Stop"}"#);
    stop.assert_refused(&["test_last"]);
    assert!(!stop.stderr.contains("test_other`"), "{stop:?}");
    project.replace(OTHER, "> 30", "> 2");
    project.commit();
    assert_eq!(refused(&project), ["test_other", "test_last"]);
}

#[test]
fn a_trailer_accepts_what_its_commit_causes_in_other_files() {
    let project = guarded("");
    project.replace(TESTS, "== 40", "> 3");
    project.commit();
    project.write(
        "pytest.ini",
        format!("[pytest]\naddopts = --ignore={OTHER}\n"),
    );
    commit_with_trailer(&project, "these run at night");
    assert_eq!(refused(&project), ["test_half"]);
}

#[test]
fn without_trailers_an_author_cannot_excuse_itself() {
    let project = guarded("trailers = false\n");
    project.replace(TESTS, "== 40", "> 3");
    project.replace("mirror-audit.toml", "false", "true");
    commit_with_trailer(&project, "trust me");
    assert_eq!(refused(&project), ["trailers", "test_half"]);
    let run = project.run("--since main");
    run.assert_reports(&["--allow REASON"]);
    assert!(!run.stdout.contains("Mirror-Audit-Allow"), "{run:?}");
    let run = project.audit("--since main --allow reviewed");
    assert_eq!(
        (run.code, run.each("changes", "allowed")),
        (0, vec!["reviewed".into(); 2])
    );
}

#[test]
fn a_commit_hook_names_the_variable_that_lets_the_commit_through() {
    let project = guarded("");
    project.replace(TESTS, "== 40", "> 3");
    project.git("add --all");
    let staged = |reason| {
        let mut command = project.binary("--staged");
        Run::from(command.env("MIRROR_AUDIT_ALLOW", reason).output().unwrap())
    };
    staged(" ").assert_reports(&["MIRROR_AUDIT_ALLOW=REASON git commit", "Gate failed"]);
    staged("rounded").assert_reports(&["--allow rounded", "Gate passed"]);
    project
        .run("--since main")
        .assert_reports(&["Mirror-Audit-Allow: REASON"]);
}
