//! Which files are audited.

use crate::project::{Project, TESTS, honest};

fn with_tests_at(paths: &[&str]) -> Project {
    let project = Project::new();
    for path in paths {
        project.write_tests(path, &[honest("test_half", 80)]);
    }
    project
}

fn audited(project: &Project, arguments: &str) -> Vec<String> {
    project.audit(arguments).each("tests", "path")
}

#[test]
fn installed_and_built_code_is_left_out() {
    let project = with_tests_at(&[
        ".tox/test_a.py",
        "build/lib/test_a.py",
        "env/lib/test_a.py",
        "node_modules/a/test_a.py",
        "out/test_a.py",
        "tests/build/test_a.py",
        "tests/target/test_a.py",
    ]);
    project.write("env/pyvenv.cfg", "");
    project.write("out/CACHEDIR.TAG", "");
    let found = audited(&project, "");
    assert_eq!(found, ["tests/build/test_a.py", "tests/target/test_a.py"]);
    assert_eq!(audited(&project, "build"), ["build/lib/test_a.py"]);
}

#[test]
fn only_the_repositorys_own_ignore_files_count() {
    let project = with_tests_at(&["tests/test_a.py", "tests/test_b.py", "tests/test_c.py"]);
    project.git("init");
    project.write(".gitignore", "test_a.py\n");
    project.write("../.gitignore", "test_b.py\n");
    project.write("../.config/git/ignore", "test_c.py\n");
    let found = audited(&project, "tests");
    assert_eq!(found, ["tests/test_b.py", "tests/test_c.py"]);
}

#[test]
fn a_repository_inside_another_is_someone_elses() {
    let project = with_tests_at(&["tests/test_a.py", "vendored/test_b.py"]);
    project.git("init vendored");
    assert_eq!(audited(&project, "").len(), 2);
    project.git("init");
    assert_eq!(audited(&project, ""), ["tests/test_a.py"]);
}

#[test]
fn a_named_file_is_audited_whatever_its_name() {
    let project = with_tests_at(&["checks.py", TESTS]);
    assert_eq!(audited(&project, ""), [TESTS]);
    let found = audited(&project, "checks.py --exclude *.py");
    assert_eq!(found, ["checks.py"]);
}

#[test]
fn overlapping_paths_count_a_test_once() {
    let project = with_tests_at(&[TESTS]);
    let found = audited(&project, ". tests ./tests/ src/../tests/test_price.py");
    assert_eq!(found, [TESTS]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_and_count_a_test_once() {
        let project = with_tests_at(&[TESTS, "common/test_a.py"]);
        symlink("test_price.py", project.root.join("tests/test_alias.py")).unwrap();
        symlink("../common", project.root.join("tests/one")).unwrap();
        symlink("../common", project.root.join("tests/two")).unwrap();
        assert_eq!(audited(&project, "tests"), ["common/test_a.py", TESTS]);
        assert_eq!(audited(&project, ""), ["common/test_a.py", TESTS]);
    }

    #[test]
    fn loops_and_fifos_are_warnings_and_the_rest_is_audited() {
        let project = with_tests_at(&[TESTS]);
        symlink("..", project.root.join("tests/up")).unwrap();
        symlink("test_self.py", project.root.join("tests/test_self.py")).unwrap();
        let fifo = project.command("mkfifo", "tests/test_fifo.py").status();
        assert!(fifo.unwrap().success());
        let run = project.audit("");
        let refused = ["tests/test_fifo.py", "tests/test_self.py", "tests/up"];
        assert_eq!(run.each("warnings", "path"), refused);
        assert_eq!(run.each("tests", "path"), [TESTS]);
        assert_eq!(run.code, 0);
        assert_eq!(project.run("--strict").code, 2);
        let named = project.run("tests/test_fifo.py");
        named.assert_refused(&["not a regular file"]);
    }
}
