//! Comparing with history runs nothing that the audited repository configures.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::project::{Project, TESTS, mirror};

/// Writes a program that leaves a mark in the home folder, and returns its path.
fn tripwire(project: &Project, path: &str) -> String {
    let mark = project.home.join("mark");
    project.write(
        path,
        format!("#!/bin/sh\necho ran >> '{}'\n", mark.display()),
    );
    let path = project.root.join(path);
    fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    fs::canonicalize(path).unwrap().display().to_string()
}

fn tripped(project: &Project) -> bool {
    project.home.join("mark").exists()
}

#[test]
fn filters_drivers_monitors_and_hooks_stay_idle() {
    for filter in ["clean", "process"] {
        let project = Project::with_history();
        project.append(TESTS, &mirror("test_new", 14));
        project.git("add --all");
        // A file no older than the index leaves git in doubt, and then it runs the filter.
        let modified = project
            .root
            .join("src/price.py")
            .metadata()
            .unwrap()
            .modified();
        let index = File::open(project.root.join(".git/index")).unwrap();
        index.set_modified(modified.unwrap()).unwrap();

        let program = tripwire(&project, "../program");
        tripwire(&project, ".git/hooks/post-index-change");
        project.write(".git/info/attributes", "*.py filter=a=b diff=x\n");
        project.git(&format!("config filter.a=b.{filter} {program}"));
        project.git("config filter.a=b.required true");
        let others = "filter.a=b.smudge diff.x.textconv diff.x.command diff.external core.pager";
        for key in others.split(' ') {
            project.git(&format!("config {key} {program}"));
        }
        project.command("git", "diff-index HEAD").output().unwrap();
        assert!(tripped(&project), "plain plumbing should run the filter");
        fs::remove_file(project.home.join("mark")).unwrap();
        project.git(&format!("config core.fsmonitor {program}"));

        project.audit("--since main").assert_new(&["test_new"]);
        project.audit("--staged").assert_new(&["test_new"]);
        assert!(!tripped(&project));
    }
}

#[test]
fn a_partial_clone_is_not_made_to_fetch() {
    let project = Project::with_history();
    project.append(TESTS, "# a note\n");
    project.commit();
    project.git("config uploadpack.allowFilter true");
    project.git("clone --no-local --filter=blob:none . ../partial");
    let program = tripwire(&project, "../program");
    project.git(&format!(
        "-C ../partial config remote.origin.uploadpack {program}"
    ));
    let run = project.run_in("../partial", "--since origin/main", "");
    run.assert_refused(&["partial clone", "--filter"]);
    assert!(!tripped(&project));
}
