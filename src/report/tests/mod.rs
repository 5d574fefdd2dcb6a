//! Outcomes built by hand, so that these tests pin the reports and not the analysis.

mod formats;
mod hostile;
mod text;

use serde_json::Value;

use super::{Format, Style, render};
use crate::base::ids::{Advisory, LanguageId, Reason, Status};
use crate::base::place::{Place, Warning, WarningKind};
use crate::gate::outcome::{Outcome, Rule};
use crate::rules::verdict::{Audit, Finding, Note, Verdict, Waiver};

const TESTS: &str = "tests/test_price.py";

/// Marks all of `text` but its indentation.
fn place(path: &str, line: usize, text: &str) -> Place {
    Place {
        path: path.to_owned(),
        line,
        column: text.len() - text.trim_start().len() + 1,
        end_column: text.chars().count() + 1,
        text: text.to_owned(),
    }
}

fn sound(name: &str, line: usize) -> Verdict {
    Verdict {
        name: name.to_owned(),
        language: LanguageId::Python,
        place: place(TESTS, line, &format!("def {name}():")),
        end_line: line + 1,
        status: Status::Scored,
        mirror: false,
        flags: Vec::new(),
        advisories: Vec::new(),
        waiver: None,
        kind: None,
        witness: None,
        unfollowed: false,
        body_digest: String::new(),
    }
}

fn happy(name: &str, line: usize) -> Verdict {
    let mut test = sound(name, line);
    test.flags.push(Finding {
        reason: Reason::HappyPath,
        place: test.place.clone(),
        message: "no check expects a failure".to_owned(),
        helper: None,
        implementation: None,
    });
    test
}

fn mirror(name: &str, line: usize) -> Verdict {
    let mut test = happy(name, line);
    test.mirror = true;
    test.flags.push(Finding {
        reason: Reason::RetypedFormula,
        place: place(TESTS, line + 1, "    assert net(8) == 8 * 0.9"),
        message: "the formula of `net` again".to_owned(),
        helper: None,
        implementation: Some(place("src/price.py", 2, "    return price * 0.9")),
    });
    test
}

fn advised(name: &str, line: usize) -> Verdict {
    let mut test = sound(name, line);
    test.advisories.push(Note {
        id: Advisory::DeadCheck,
        place: place(TESTS, line + 1, "    net(10) == 9"),
        message: "the comparison is thrown away".to_owned(),
        related: None,
    });
    test
}

fn waived(mut test: Verdict) -> Verdict {
    test.waiver = Some(Waiver {
        reason: "smoke test".to_owned(),
        place: place(
            TESTS,
            test.place.line - 1,
            "# mirror-audit: allow smoke test",
        ),
        stale: !test.mirror,
    });
    if test.mirror {
        (test.status, test.mirror) = (Status::Allowed, false);
    }
    test
}

/// A failed ratio gate that answers for everything.
fn outcome(tests: Vec<Verdict>) -> Outcome {
    Outcome {
        blamed: (0..tests.len()).filter(|&at| tests[at].mirror).collect(),
        advised: (0..tests.len()).collect(),
        audit: Audit {
            tests,
            warnings: Vec::new(),
        },
        implementation: vec!["src".to_owned()],
        implementation_inferred: false,
        min_flags: 2,
        rule: Rule::Ratio { max_percent: 20.0 },
        denied: Vec::new(),
        departures: Vec::new(),
        obsolete_entries: 0,
        passed: false,
        repository_prefix: String::new(),
    }
}

/// One of everything: four scored tests, of which the first is a mirror.
fn mixed() -> Outcome {
    let mut outcome = outcome(vec![
        mirror("test_net", 4),
        Verdict {
            unfollowed: true,
            ..happy("test_happy", 10)
        },
        advised("test_dead", 20),
        waived(mirror("test_smoke", 30)),
        waived(sound("test_repaired", 40)),
        Verdict {
            status: Status::Skipped,
            ..sound("test_later", 50)
        },
    ]);
    outcome.audit.warnings.push(Warning {
        path: "tests/huge.py".to_owned(),
        line: 1,
        message: "larger than 4 MiB".to_owned(),
        kind: WarningKind::Refused,
    });
    outcome
}

fn report(format: Format, outcome: &Outcome) -> String {
    render(format, outcome, Style::default()).unwrap()
}

fn parsed(format: Format, outcome: &Outcome) -> Value {
    serde_json::from_str(&report(format, outcome)).unwrap()
}
