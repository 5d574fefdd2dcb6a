//! Comparing in checkouts that are sparse, partial, nested, mid-merge or partly unreadable.

use std::fs;

use crate::project::{Project, TESTS, honest, mirror};

const FAR: &str = "far/tests/test_far.py";

fn branch_with_a_mirror(project: &Project, name: &str, price: u32) {
    project.git(&format!("switch --create {name} main"));
    let test = mirror(&format!("test_{name}"), price);
    project.write_tests(&format!("tests/test_{name}.py"), &[test]);
    project.commit();
    project.git("switch work");
}

#[test]
fn a_sparse_checkout_hides_no_mirror_and_loses_no_entry() {
    let project = Project::with_history();
    project.write_tests(FAR, &[mirror("test_far", 12)]);
    project.run("baseline write known.jsonl");
    project.commit();
    project.git("sparse-checkout set src tests");
    assert!(!project.root.join(FAR).exists());
    project.audit("--since main").assert_new(&["test_far"]);
    let run = project.run("baseline prune known.jsonl");
    run.assert_says(&["0 removed, 2 in all"]);
}

#[test]
fn an_edit_that_git_is_told_to_overlook_is_compared() {
    for bit in ["assume-unchanged", "skip-worktree"] {
        let project = Project::with_history();
        project.git(&format!("update-index --{bit} {TESTS}"));
        project.append(TESTS, &mirror("test_new", 12));
        project.audit("--since HEAD").assert_new(&["test_new"]);
        project.write_tests("tests/test_a.py", &[honest("test_real", 14)]);
        project.git("add tests/test_a.py");
        project.audit("--staged").assert_new(&[]);
    }
}

#[test]
fn paths_in_two_repositories_are_refused() {
    let project = Project::with_history();
    project.write_tests("lib/tests/test_a.py", &[mirror("test_inner", 12)]);
    project.git("init lib");
    let run = project.run("tests lib/tests --since HEAD");
    run.assert_refused(&["lib/tests and tests", "not in the same git repository"]);
    let inner = project.audit("lib/tests --since HEAD");
    inner.assert_new(&["test_inner"]);
}

#[test]
fn a_treeless_clone_is_told_how_to_fetch() {
    let project = Project::with_history();
    project.append(TESTS, "# a note\n");
    project.commit();
    project.git("config uploadpack.allowFilter true");
    project.git("clone --no-local --filter=tree:0 . ../partial");
    let run = project.run_in("../partial", "--since HEAD~1", "");
    run.assert_refused(&["partial clone", "Clone without --filter"]);
}

#[test]
fn everything_is_new_since_the_ref_of_zeros() {
    let run = Project::with_history().audit(&format!("--since {}", "0".repeat(40)));
    run.assert_new(&["test_old"]);
}

#[test]
fn an_octopus_merge_brings_nothing_new() {
    let project = Project::with_history();
    project.commit();
    branch_with_a_mirror(&project, "one", 12);
    branch_with_a_mirror(&project, "two", 14);
    project.git("merge --no-commit one two");
    project.audit("--staged").assert_new(&[]);
    project.append(TESTS, &mirror("test_mine", 16));
    project.audit("--since HEAD").assert_new(&["test_mine"]);
}

#[test]
fn a_merge_passes_its_own_hook() {
    use std::os::unix::fs::PermissionsExt;
    let project = Project::with_history();
    project.commit();
    branch_with_a_mirror(&project, "one", 12);
    let (hook, binary) = (
        ".git/hooks/pre-merge-commit",
        env!("CARGO_BIN_EXE_mirror-audit"),
    );
    project.write(hook, format!("#!/bin/sh\n'{binary}' --staged > ../said\n"));
    fs::set_permissions(project.root.join(hook), fs::Permissions::from_mode(0o755)).unwrap();
    project.git("merge --no-edit one");
    assert!(project.read("../said").contains("Gate passed"));
}

#[test]
fn a_test_that_cannot_be_read_is_a_warning_and_not_deleted() {
    let project = Project::with_history();
    project.write_tests("tests/test_a.py", &[honest("test_real", 14)]);
    project.commit();
    fs::remove_file(project.root.join(TESTS)).unwrap();
    assert!(project.command("mkfifo", TESTS).status().unwrap().success());
    let run = project.audit("--since HEAD --strict");
    assert_eq!(
        (run.code, run.each("warnings", "path")),
        (2, vec![TESTS.to_owned()])
    );
    assert_eq!(run.each("departures", "name"), [""; 0]);
}

#[test]
fn old_warnings_are_left_to_the_whole_run() {
    let project = Project::with_history();
    project.write("tests/test_broken.py", "import price\ndef test_x(:\n");
    std::os::unix::fs::symlink("nowhere", project.root.join("tests/test_link.py")).unwrap();
    project.commit();
    project.append("src/price.py", "# a note\n");
    assert_eq!(project.run("--since HEAD --strict").code, 0);
    assert_eq!(project.run("--strict").code, 2);
}

#[test]
fn a_treeless_clone_is_told_how_to_fetch_what_it_lacks() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_new", 12));
    project.commit();
    project.git("config uploadpack.allowFilter true");
    project.git("clone --no-local --filter=tree:0 . ../clone");
    (project.run_in("../clone", "--since HEAD~1", "")).assert_refused(&["without --filter"]);
}
