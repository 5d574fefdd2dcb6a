//! Options, exit codes and bad input.

use crate::project::{IMPORT, Project, TESTS, honest, mirror, under};

fn one_mirror_in(total: u32) -> Project {
    let project = Project::new();
    let real = (1..total).map(|n| honest(&format!("test_{n}"), 20 + 2 * n));
    let tests: Vec<_> = real.chain([mirror("test_weak", 60)]).collect();
    project.write_tests(TESTS, &tests);
    project
}

#[test]
fn the_gate_fails_only_above_the_limit() {
    assert_eq!(one_mirror_in(5).run("").code, 0);
    let project = one_mirror_in(4);
    assert_eq!(project.run("").code, 1);
    assert_eq!(project.run("tests --impl src --max-ratio 25%").code, 0);
    assert_eq!(project.run("tests --impl src --max-ratio 24.9").code, 1);
}

#[test]
fn min_flags_decides_what_a_mirror_is() {
    let project = one_mirror_in(4);
    let mirrors =
        |n| project.audit(&format!("--min-flags {n}")).json()["summary"]["mirrors"].take();
    assert_eq!([mirrors(1), mirrors(2), mirrors(3)], [4, 1, 0]);
}

#[test]
fn bad_options_name_the_cause_and_the_remedy() {
    let project = one_mirror_in(5);
    for (arguments, phrases) in [
        ("test", ["test does not exist", "check the path"]),
        ("--impl lib", ["lib does not exist", "--impl"]),
        ("--max-ratio 101", ["--max-ratio", "from 0 to 100"]),
        ("--max-ratio -1", ["--max-ratio", "from 0 to 100"]),
        ("--max-ratio NaN", ["--max-ratio", "from 0 to 100"]),
        ("--min-flags 0", ["--min-flags", "1, 2, 3 or 4"]),
        ("--format xml", ["xml", "junit"]),
        (
            "--report out.json",
            ["--report", "sarif=mirror-audit.sarif"],
        ),
        ("--report xml=out", ["`xml` is no format", "junit"]),
        (
            "--deny dead-checks",
            ["--deny", "did you mean `dead-check`"],
        ),
        (
            "--ignore snapshots",
            ["--ignore", "did you mean `snapshot`"],
        ),
        ("--deny snapshot", ["already counts", "only an advisory"]),
        (
            "--ignore self-grading",
            ["is a flag", "stamp, copied-literal, fixed-answer"],
        ),
        ("--deny weakenning", ["--deny", "did you mean `weakening`"]),
        ("--deny hollow", ["a kind of mirror", "fail-on"]),
        ("--fail-on holow", ["--fail-on", "did you mean `hollow`"]),
        ("--since main --baseline b", ["--since", "cannot be used"]),
        ("--exclude [z-a]", ["--exclude", "range"]),
    ] {
        project.run(arguments).assert_refused(&phrases);
    }
}

#[test]
fn a_gate_that_scores_nothing_does_not_pass() {
    let project = Project::new();
    project.run("").assert_refused(&["no tests found in ."]);
    let skipped = under("@pytest.mark.skip", &honest("test_half", 80));
    project.write(TESTS, format!("import pytest\n{IMPORT}{skipped}"));
    project
        .run("")
        .assert_refused(&["could be scored", "skipped"]);
}

#[test]
fn strict_turns_a_warning_into_exit_2_and_still_reports() {
    let project = one_mirror_in(5);
    project.write("tests/test_broken.py", "def test_x():\n    assert (1 ==\n");
    let lenient = project.audit("");
    assert_eq!(lenient.code, 0);
    lenient.assert_says(&["warning: tests/test_broken.py:"]);
    let strict = project.audit("--strict");
    assert_eq!(strict.code, 2);
    assert_eq!(strict.json()["summary"]["tests"], 5);
    assert_eq!(strict.json()["summary"]["passed"], false);
    strict.assert_says(&["tests/test_broken.py", "strict"]);
}

#[test]
fn a_waiver_needs_a_reason_and_a_mirror() {
    let project = Project::new();
    let reasoned = "# mirror-audit: allow only a smoke test";
    let tests = [
        under(reasoned, &mirror("test_waived", 60)),
        under("# mirror-audit: allow", &mirror("test_bare", 70)),
        under(reasoned, &honest("test_stale", 80)),
    ];
    project.write_tests(TESTS, &tests);
    let run = project.audit("");
    assert_eq!(run.each("tests", "status"), ["allowed", "scored", "scored"]);
    assert_eq!(run.each("warnings", "kind"), ["comment"]);
    assert_eq!(run.json()["summary"]["waivers"], 2);
    assert_eq!(run.json()["summary"]["stale_waivers"], 1);
    assert_eq!(run.code, 1);
}

#[test]
fn explain_knows_its_ids_and_refuses_others() {
    let project = Project::new();
    assert!(project.run("explain").stdout.contains("retyped-formula"));
    assert_eq!(project.run("explain stub-echo").code, 0);
    project
        .run("explain stub-eco")
        .assert_refused(&["stub-echo"]);
}

#[test]
fn completions_offer_the_options() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project.run(&format!("completions {shell}")).stdout;
        assert!(script.contains("max-ratio"), "{shell}: {script}");
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_inside_a_subcommand() {
    let project = Project::new();
    project.write("script", project.run("completions bash").stdout);
    let press_tab = "source ./script; COMP_WORDS=(mirror-audit baseline p); COMP_CWORD=2; \
                     _mirror__audit mirror-audit p baseline; echo $COMPREPLY";
    let output = project.command("bash", "-c").arg(press_tab).output();
    assert_eq!(output.unwrap().stdout, b"prune\n");
}

#[test]
fn a_limit_that_the_gate_does_not_use_is_pointed_out() {
    let project = one_mirror_in(4);
    assert_eq!(project.run("baseline write b.jsonl").code, 0);
    let run = project.run("--baseline b.jsonl --max-ratio 0");
    assert_eq!(run.code, 0);
    assert!(run.stderr.contains("--max-ratio has no effect"));
}

#[cfg(unix)]
#[test]
fn a_closed_pipe_under_a_report_leaves_the_status() {
    let project = one_mirror_in(600);
    let binary = env!("CARGO_BIN_EXE_mirror-audit");
    let script =
        format!("'{binary}' --report json=/dev/stdout | head -c1; echo ${{PIPESTATUS[0]}}");
    let output = project.command("bash", "-c").arg(script).output();
    assert_eq!(output.unwrap().stdout, b"{0\n");
}
