//! The wording of the text report.

use super::*;
use crate::gate::outcome::{Departure, DepartureKind};

const VERBOSE: Style = Style {
    colour: false,
    verbose: true,
};

fn gate_line(outcome: &Outcome) -> String {
    let text = report(Format::Text, outcome);
    text.lines().rev().nth(1).unwrap().to_owned()
}

fn ratio(mirrors: usize, tests: usize, max_percent: f64, passed: bool) -> Outcome {
    let test = |at| {
        if at < mirrors {
            mirror("t", 1)
        } else {
            sound("t", 1)
        }
    };
    Outcome {
        rule: Rule::Ratio { max_percent },
        passed,
        ..outcome((0..tests).map(test).collect())
    }
}

#[test]
fn shows_mirrors_and_stale_waivers_and_counts_the_rest() {
    assert_eq!(
        report(Format::Text, &mixed()),
        "\
error[retyped-formula]: `test_net` is a mirror: it retypes the implementation's formula
 --> tests/test_price.py:5:5
  |
5 |     assert net(8) == 8 * 0.9
  |     ^^^^^^^^^^^^^^^^^^^^^^^^ the formula of `net` again
  |
 ::: src/price.py:2:5
  |
2 |     return price * 0.9
  |     ------------------ the implementation that it mirrors
  |
  = flags: no-negative-case (happy-path), assert-mirrors-impl (retyped-formula)
  = help: Replace the formula with a value that you worked out from the requirement.

warning[stale-waiver]: `test_repaired` has a waiver that waives nothing
  --> tests/test_price.py:39:1
   |
39 | # mirror-audit: allow smoke test
   | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^ the test is no mirror and has no advisory
   |
   = help: Remove the comment.

Implementation  src
         Tests  4 scored in 1 file; not scored: 1 skipped, 1 allowed
   Not audited  tests/huge.py
  Not followed  in 1 test, a call that could not be followed counted as a check
         Flags  2 no-negative-case, 1 assert-mirrors-impl, 0 no-real-assert, 0 self-grading
  Flagged only  1 test with a single flag
       Mirrors  1 retyped-formula
    Advisories  1 dead-check
       Waivers  2 (1 stale)
          More  `mirror-audit explain retyped-formula` shows a repair; --verbose lists what is only counted

Gate failed: mirror-ratio 25.0% (1 of 4 tests), above the limit of 20%
The mirror-ratio measures missing independent signal, not bug rate.
"
    );
}

#[test]
fn verbose_lists_single_flags_advisories_and_waivers() {
    let text = render(Format::Text, &mixed(), VERBOSE).unwrap();
    assert!(text.contains("note[dead-check]: `test_dead` has a check"));
    assert!(text.contains("tests/test_price.py:10: `test_happy`: no-negative-case (happy-path)"));
    assert!(text.contains("tests/test_price.py:30: `test_smoke`: smoke test"));
    assert!(!text.contains("--verbose"));
}

#[test]
fn rounding_never_contradicts_the_verdict() {
    assert_eq!(
        gate_line(&ratio(501, 2500, 20.0, false)),
        "Gate failed: mirror-ratio 20.04% (501 of 2500 tests), above the limit of 20%"
    );
    assert_eq!(
        gate_line(&ratio(2, 3, 66.67, true)),
        "Gate passed: mirror-ratio 66.67% (2 of 3 tests), within the limit of 66.67%"
    );
    assert_eq!(
        gate_line(&ratio(1, 2500, 0.0, false)),
        "Gate failed: mirror-ratio 0.04% (1 of 2500 tests), above the limit of 0%"
    );
    assert_eq!(
        gate_line(&ratio(7, 100, 7.0, true)),
        "Gate passed: mirror-ratio 7.0% (7 of 100 tests), within the limit of 7%"
    );
}

#[test]
fn a_denied_advisory_is_the_error_when_the_ratio_holds() {
    let outcome = Outcome {
        rule: Rule::Ratio { max_percent: 25.0 },
        denied: vec![Advisory::DeadCheck],
        ..mixed()
    };
    let text = report(Format::Text, &outcome);
    assert!(text.starts_with("error[dead-check]"));
    assert!(text.contains("warning[retyped-formula]"));
    assert!(gate_line(&outcome).ends_with("within the limit of 25%; 1 denied advisory"));
}

#[test]
fn since_shows_only_new_mirrors_and_departures() {
    let outcome = Outcome {
        rule: Rule::Since {
            reference: "main".to_owned(),
        },
        blamed: vec![1],
        departures: vec![Departure {
            kind: DepartureKind::Deleted,
            test: sound("test_gone", 7),
        }],
        ..outcome(vec![mirror("test_old", 1), mirror("test_fresh", 5)])
    };
    let text = report(Format::Text, &outcome);
    assert!(text.contains("`test_fresh` is a new mirror"));
    assert!(text.contains("  tests/test_price.py:7: `test_gone`: deleted\n"));
    assert!(!text.contains("test_old"));
    assert_eq!(gate_line(&outcome), "Gate failed: 1 new mirror since main");
}

#[test]
fn colour_adds_only_escape_codes() {
    let style = Style {
        colour: true,
        verbose: false,
    };
    let coloured = render(Format::Text, &mixed(), style).unwrap();
    assert!(coloured.contains("\x1b[31mGate failed"));
    let stripped = anstream::adapter::strip_str(&coloured).to_string();
    assert_eq!(stripped, report(Format::Text, &mixed()));
}
