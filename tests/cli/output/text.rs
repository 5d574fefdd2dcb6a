//! The wording of the text report.

use super::suite::{mixed, sized};
use crate::project::{Project, Run, TESTS, mirror};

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
    assert!(gate_line(&run).ends_with("within the limit of 25%; 1 denied advisory"));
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
