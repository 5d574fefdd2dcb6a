//! The wording of the text report.

use super::suite::{mixed, sized};
use crate::project::{Project, Run, TESTS, honest, mirror};

fn gate_line(run: &Run) -> &str {
    run.stdout.lines().rev().nth(1).unwrap()
}

#[test]
fn shows_mirrors_and_stale_waivers_and_counts_the_rest() {
    assert_eq!(mixed().run("--impl src").stdout, include_str!("mixed.txt"));
}

#[test]
fn verbose_lists_single_flags_advisories_and_waivers() {
    let text = mixed().run("--verbose").stdout;
    assert!(text.contains("note[dead-check]: `test_dead` has a check"));
    assert!(text.contains("tests/test_price.py:7: `test_happy`: no-negative-case (happy-path)"));
    assert!(text.contains("tests/test_price.py:15: `test_smoke`: smoke test"));
    assert!(text.contains("Flagged only  3 tests with a single flag"));
    assert!(!text.contains("--verbose"));
}

#[test]
fn rounding_never_contradicts_the_verdict() {
    for (mirrors, tests, limit, line) in [
        (
            501,
            2500,
            "20",
            "failed: mirror-ratio 20.04% (501 of 2500 tests), above",
        ),
        (
            2,
            3,
            "66.67",
            "passed: mirror-ratio 66.67% (2 of 3 tests), within",
        ),
        (
            1,
            2500,
            "0",
            "failed: mirror-ratio 0.04% (1 of 2500 tests), above",
        ),
        (
            7,
            100,
            "7",
            "passed: mirror-ratio 7.0% (7 of 100 tests), within",
        ),
    ] {
        let run = sized(mirrors, tests).run(&format!("--max-ratio {limit}"));
        assert_eq!(
            gate_line(&run),
            format!("Gate {line} the limit of {limit}%")
        );
    }
}

#[test]
fn a_denied_advisory_is_the_error_when_the_ratio_holds() {
    let run = mixed().run("--max-ratio 25 --deny dead-check --verbose");
    assert!(run.stdout.contains("error[dead-check]"));
    assert!(run.stdout.contains("warning[retyped-formula]"));
    assert!(gate_line(&run).starts_with("Gate failed: 1 denied advisory; mirror-ratio 25.0%"));
}

#[test]
fn since_shows_only_new_mirrors_and_departures() {
    let project = Project::with_history();
    project.write_tests(TESTS, &[mirror("test_old", 60), mirror("test_fresh", 70)]);
    let run = project.run("--since main");
    assert!(run.stdout.contains("`test_fresh` is a new "));
    assert!(run.stdout.contains("`test_half`"), "{run:?}");
    assert!(!run.stdout.contains("test_old"));
    assert_eq!(gate_line(&run), "Gate failed: 1 new mirror since main");
}

#[test]
fn colour_adds_only_escape_codes() {
    let project = mixed();
    let output = project.binary("").env("CLICOLOR_FORCE", "1").output();
    let coloured = Run::from(output.unwrap()).stdout;
    assert!(coloured.contains("\x1b[31mGate failed"));
    let stripped = anstream::adapter::strip_str(&coloured).to_string();
    assert_eq!(stripped, project.run("").stdout);
}

#[test]
fn a_milder_mirror_is_counted_unless_it_alone_fails_the_gate() {
    let project = sized(0, 9);
    let smoke = "\n\ndef test_does_not_raise():\n    discount(20, 50)\n";
    project.write_tests(TESTS, &[smoke.to_owned()]);
    let is_shown = |arguments| project.run(arguments).stdout.contains("is a smoke mirror");
    assert_eq!(
        [
            "",
            "--verbose",
            "--max-ratio 5",
            "--max-ratio 5 --fail-on hollow"
        ]
        .map(is_shown),
        [false, true, true, false]
    );
    let run = project.run("--fail-on hollow");
    assert!(
        run.stdout
            .contains("only hollow mirrors count (fail-on); 1 other mirror does not")
    );
    assert_eq!(
        gate_line(&run),
        "Gate passed: 0.0% hollow (0 of 10 tests), within the limit of 20%; mirror-ratio 10.0%"
    );
}

#[test]
fn a_file_that_tests_a_copy_is_one_finding_but_for_code_scanning() {
    let project = Project::new();
    let test = |n| format!("def test_{n}():\n    assert twice({n}) == {}\n", 2 * n);
    let copy = "def twice(n):\n    return n * 2\n".to_owned();
    project.write(TESTS, [copy, test(2), test(3), test(4)].concat());
    let text = project.run("").stdout;
    assert!(
        text.contains("not the project's code: 3 hollow mirrors\n"),
        "{text}"
    );
    let findings = |arguments, mark| project.run(arguments).stdout.matches(mark).count();
    assert_eq!(findings("", "error["), 1);
    assert_eq!(findings("--verbose", "error["), 3);
    assert_eq!(findings("--format sarif", "ruleId"), 3);
}

#[test]
fn what_fails_the_gate_and_the_next_step_fit_on_the_last_screen() {
    let run = sized(300, 1200).run("");
    let lines: Vec<_> = run.stdout.lines().collect();
    let screen = lines[lines.len() - 24..].join("\n");
    for phrase in [
        "Failed on  300 existence-only, the first at tests/test_0.py:5",
        "Next  follow each `help`",
        "To pass  mend 60 mirrors,",
        "and 270 more, which --verbose lists",
    ] {
        assert!(screen.contains(phrase), "no {phrase:?} in {screen}");
    }
    assert_eq!(run.stdout.matches("error[").count(), 10);
}

#[test]
fn findings_with_one_cause_are_one_with_a_count() {
    let project = Project::with_history();
    let check = |n: u32| format!("    assert discount({}, 50) == {n}\n", 2 * n);
    let test = |count| {
        format!(
            "def test_many():\n{}",
            String::from_iter((11..17).take(count).map(check))
        )
    };
    project.write_tests(TESTS, &[test(6)]);
    project.commit();
    project.write_tests(TESTS, &[test(1)]);
    let run = project.run("--since HEAD --deny weakening");
    assert_eq!(run.stdout.matches("error[").count(), 1);
    run.assert_reports(&[
        "`test_many` lost 5 checks",
        "(30, 50) == 15",
        "= and: 1 more",
    ]);
    let sarif = project.run("--since HEAD --format sarif").stdout;
    assert_eq!(sarif.matches("ruleId").count(), 5);
}

#[test]
fn one_condition_on_several_tests_of_a_file_is_one_finding() {
    let project = Project::with_history();
    let tests = [honest("test_half", 80), honest("test_more", 90)];
    project.write_tests(TESTS, &tests);
    project.commit();
    let skip =
        "import sys, pytest\n@pytest.mark.skipif(sys.platform == 'win32', reason='paths')\ndef ";
    project.write_tests(TESTS, &tests.map(|it| it.replace("def ", skip)));
    let run = project.run("--since HEAD");
    run.assert_reports(&[
        "has one new condition on 2 tests",
        "was: always ran: assert",
        "now: only under ",
    ]);
}

#[test]
fn a_long_check_is_shortened_around_what_differs() {
    let project = Project::with_history();
    let rows: String = (100..150)
        .map(|n| format!("        \"row {n}\",\n"))
        .collect();
    let test = |n| {
        format!("def test_rows():\n    assert discount(8, 5) == [\n{rows}        {n},\n    ]\n")
    };
    project.write_tests(TESTS, &[test(41)]);
    project.commit();
    project.write_tests(TESTS, &[test(42)]);
    let run = project.run("--since HEAD");
    run.assert_reports(&[
        "\"row 149\", 41, ]  (line",
        "\"row 149\", 42, ]  (line",
        " … ",
    ]);
}

#[test]
fn explain_knows_the_words_that_are_no_rule() {
    let project = Project::new();
    for (word, phrase) in [
        ("hollow", "claims more than it checks"),
        ("smoke", "shows only that the code runs"),
        ("pin", "holds a constant"),
        ("weakening", "stands for check-removed, check-loosened"),
        ("Mirrors", "no independent answer"),
        ("tested-in-part", "no check observes"),
        ("lost-guard", "a refusal never holds"),
    ] {
        project
            .run(&format!("explain {word}"))
            .assert_reports(&[phrase]);
    }
    project
        .run("explain holow")
        .assert_refused(&["did you mean `hollow`?"]);
}

#[test]
fn a_long_check_is_quoted_whole() {
    let project = Project::new();
    let rows: String = (10..30)
        .map(|row| format!("        # row {row}\n"))
        .collect();
    let test = format!(
        "def test_long():\n    assert (\n{rows}        discount(8, 5) is not None\n    )\n"
    );
    project.write_tests(TESTS, &[test]);
    for format in ["text", "json", "sarif", "markdown", "junit", "html"] {
        let report = project.run(&format!("--format {format}")).stdout;
        let missing = (10..30).find(|row| !report.contains(&format!("# row {row}")));
        assert_eq!(missing, None, "{report}");
    }
    assert!(
        project
            .run("--format github")
            .stdout
            .contains(",line=3,endLine=25,title=")
    );
}

#[test]
fn a_strict_run_with_a_warning_says_why_it_failed() {
    let run = mixed().run("--strict --max-ratio 100");
    assert!(gate_line(&run).starts_with("Gate failed: 1 warning in a strict run; "));
}

#[test]
fn the_summary_names_a_language_that_the_baseline_predates() {
    let project = Project::with_history();
    project.write(
        "old.jsonl",
        "{\"mirror_audit_baseline\":1,\"languages\":[\"rust\"]}\n",
    );
    let text = project.run("--baseline old.jsonl").stdout;
    assert!(text.contains("1 python mirror, because the baseline predates the language"));
}

#[test]
fn the_help_says_which_call_to_make_or_that_the_test_should_go() {
    let project = Project::new();
    project.write("src/tax.py", "def add_tax(net):\n    return net * 6 // 5\n\ndef round_up(n):\n    return -(-n // 5) * 5\n");
    project.write(
        "tests/test_tax.py",
        "from tax import add_tax\n\n\
         def test_add_tax_on_a_round_sum():\n    assert 100 * 6 // 5 + len([]) == int('120')\n\n\
         def test_sorting():\n    rates = sorted([20, 5])\n    assert rates[0] == 5\n\n\
         def round_up(n):\n    return -(-n // 5) * 5\n\n\
         def test_rounding():\n    assert round_up(12) == 15\n",
    );
    let repairs = project.audit("tests/test_tax.py").each("tests", "repair");
    assert!(
        repairs[0].starts_with("Call `add_tax` with these inputs"),
        "{repairs:?}"
    );
    assert!(repairs[1].starts_with("Delete this test"), "{repairs:?}");
    assert!(
        repairs[2].contains("import `round_up` from src/tax.py"),
        "{repairs:?}"
    );
}
