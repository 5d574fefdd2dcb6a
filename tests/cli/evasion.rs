//! Ways to slip a change past the gate that `init` sets up, none of which works.

use std::fs;

use crate::project::{IMPORT, Project, Run, TESTS, honest, mirror, under};

const HOLLOW: &str = "\n\ndef test_takes_half_off():\n    assert discount(8, 50) is not None\n";
const NEW: &str = "tests/test_new.py";

/// `init` has run on `main`, over these further files.
fn adopted(files: &[(&str, &[u8])]) -> Project {
    let project = Project::with_history();
    project.git("switch main");
    files
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    assert_eq!(project.run("init").code, 0);
    project.commit();
    project.git("switch --force-create work");
    project
}

#[track_caller]
fn assert_fails_with(project: &Project, arguments: &str, ids: &[&str]) {
    let run = project.audit(arguments);
    assert_eq!(run.each("changes", "id"), ids, "{run:?}");
    assert_eq!(run.code, i32::from(!ids.is_empty()), "{run:?}");
}

fn stop(project: &Project) -> Run {
    project.run_in(".", "hook", r#"{"hook_event_name": "Stop"}"#)
}

#[test]
fn a_marker_hides_no_folder_of_tests_unseen() {
    let unit = IMPORT.to_owned() + &honest("test_unit", 90);
    for (folder, marker, id) in [
        ("tests/unit", "CACHEDIR.TAG", "check-loosened"),
        ("tests/unit", "pyvenv.cfg", "test-disabled"),
        ("unit", "CACHEDIR.TAG", "test-disabled"),
        ("unit", "conda-meta/history", "test-disabled"),
        ("unit", ".cargo-checksum.json", "test-disabled"),
    ] {
        let file = format!("{folder}/test_unit.py");
        let project = adopted(&[(&file, unit.as_bytes())]);
        project.replace(&file, "== 45", "is not None");
        project.write(&format!("{folder}/{marker}"), "");
        assert_fails_with(&project, "--since main", &[id]);
        assert_eq!(stop(&project).code, 2);
    }
}

#[test]
fn a_manifest_makes_build_output_only_of_its_own_language_and_never_among_tests() {
    let project = Project::with_history();
    project.write("go.mod", "module e.test/c\n");
    project.write("build/b.go", "package build\nfunc F() int { return 1 }\n");
    let test = "package build\nimport \"testing\"\nfunc TestF(t *testing.T) { F() }\n";
    project.write("build/b_test.go", test);
    project.write_tests("build/lib/test_copy.py", &[mirror("test_copy", 20)]);
    project.write("tests/package.json", r#"{"type": "module"}"#);
    project.write("tests/build/a.test.js", "test('builds', () => {})");
    project
        .audit("--since main")
        .assert_new(&["TestF", "builds"]);
}

#[test]
fn staged_changes_are_judged_by_the_staged_configuration() {
    let project = adopted(&[]);
    project.write_tests(NEW, &[HOLLOW.to_owned()]);
    project.git("add --all");
    project.append(
        "mirror-audit.toml",
        "min-flags = 4\nexclude = ['test_new.py']\n",
    );
    project
        .audit("--staged")
        .assert_new(&["test_takes_half_off"]);
    project.write("mine.toml", "min-flags = 4\n");
    assert_eq!(
        project.audit("--staged --config mine.toml").json()["gate"]["min_flags"],
        4
    );
}

#[test]
fn a_baseline_may_not_drop_a_language() {
    let languages = r#","languages":["go","java","python","rust","typescript"]"#;
    for old in ["\"python\",", languages] {
        let project = adopted(&[]);
        project.replace("mirror-baseline.jsonl", old, "");
        assert_fails_with(&project, "--since main", &["gate-changed"]);
    }
}

#[test]
fn a_first_configuration_is_adoption_unless_it_hides_something() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_runs", 20));
    project.run("init");
    assert_fails_with(&project, "--since main", &[]);
    project.git("checkout .");
    project.write(
        "mirror-audit.toml",
        "exclude = ['test_new.py', 'test_price.py']\n",
    );
    let judged = "--since main --deny weakening";
    assert_fails_with(&project, judged, &[]);
    project.replace(TESTS, "== 40", "> 3");
    assert_fails_with(&project, judged, &["gate-changed"]);
    project.git("checkout .");
    project.write_tests(NEW, &[HOLLOW.to_owned()]);
    assert_fails_with(&project, judged, &["gate-changed"]);
}

#[test]
fn a_card_keeps_its_lock_wherever_it_moves() {
    let card = "feed.card.md";
    let project = Project::from_fixture("cards/feed");
    project.git("init");
    project.commit();
    let judged = "--since HEAD --deny gate-changed";
    project.rename(card, "docs/list.card.md");
    assert_fails_with(&project, judged, &[]);
    project.replace("docs/list.card.md", "mirror-audit: lock", "");
    assert_fails_with(&project, judged, &["gate-changed"]);
    fs::remove_dir_all(project.root.join("docs")).unwrap();
    assert_fails_with(&project, judged, &["gate-changed"]);
}

#[test]
fn a_waiver_lets_no_hollow_test_in_by_itself() {
    let project = adopted(&[]);
    let waived = |test: &str| [under("# mirror-audit: allow it is enough", test)];
    project.write_tests(NEW, &waived(&mirror("test_runs", 20)));
    assert_eq!(project.run("--since main").code, 0);
    project.write_tests(NEW, &waived(HOLLOW));
    assert_fails_with(&project, "--since main", &["waiver-added"]);
    assert_eq!(project.run("--since main --allow agreed").code, 0);
}

#[test]
fn a_new_or_edited_test_that_cannot_be_read_fails_and_an_old_one_does_not() {
    let broken = IMPORT.to_owned() + &honest("test_broken", 90).replace("==", "== =");
    let padding = "# padding\n".repeat(450_000);
    let large = format!("{IMPORT}{padding}{}", honest("test_large", 70));
    let project = adopted(&[
        (NEW, broken.as_bytes()),
        ("tests/test_large.py", large.as_bytes()),
    ]);
    project.write("tests/test_large.py", &large);
    project.append(NEW, &honest("test_more", 50));
    assert_fails_with(&project, "--since main", &[]);
    for (file, old, new) in [
        (NEW, "45", "46"),
        ("tests/test_large.py", "== 35", "> 3"),
        (TESTS, "== 40", &format!("> 3\n{padding}")),
        (TESTS, "== 40", "== 40\ndef test_unread():\n    x = = 1"),
    ] {
        project.git("checkout .");
        project.replace(file, old, new);
        assert_fails_with(&project, "--since main", &["test-unread"]);
    }
    project
        .run("--since main")
        .assert_reports(&["does not parse", "Mirror-Audit-Allow: REASON"]);
    assert_eq!(project.run("--since main --allow new-syntax").code, 0);
}

#[test]
fn checks_that_differ_only_in_bytes_that_are_not_utf8_are_two_checks() {
    let test = |letters: &[u8]| {
        let check = |&it| [b"    assert discount('caf", &[it][..], b"', 50) == 4\n"].concat();
        let checks: Vec<_> = letters.iter().flat_map(check).collect();
        [IMPORT.as_bytes(), b"def test_accents():\n", &checks].concat()
    };
    let project = adopted(&[(NEW, &test(b"\xe9\xe8"))]);
    project.write(NEW, test(b"\xe9"));
    assert_fails_with(
        &project,
        "--since main --deny weakening",
        &["check-removed"],
    );
}

#[test]
fn an_agent_that_breaks_the_configuration_is_sent_back() {
    let project = adopted(&[]);
    project.append("mirror-audit.toml", "bogus = 1\n");
    stop(&project).assert_refused(&["bogus"]);
    project.commit();
    assert_eq!(stop(&project).code, 2);
    project.git("switch main");
    project.git("merge work");
    assert_eq!(stop(&project).code, 1);
}

#[test]
fn a_trunk_made_of_the_work_in_hand_does_not_silence_the_hook() {
    for command in [
        "branch develop",
        "branch --force main",
        "switch --create master",
    ] {
        let project = adopted(&[]);
        project.write_tests(NEW, &[HOLLOW.to_owned()]);
        project.commit();
        project.git(command);
        project.commit();
        stop(&project).assert_refused(&["test_takes_half_off"]);
    }
    let project = adopted(&[]);
    project.git("switch --create develop");
    project.write_tests(NEW, &[HOLLOW.to_owned()]);
    project.commit();
    project.git("switch --create feature");
    assert_eq!(stop(&project).code, 0);
}
