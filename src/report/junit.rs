//! JUnit XML: a suite for the gate, then one for each file with a case for each test.

use std::collections::HashMap;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::diagnostic::{Severity, position};
use super::problems::{self, Kind, Problem};
use super::snippet;
use super::summary::{Counts, Summary, departure_phrase};
use crate::base::escape::{inline, plain};
use crate::base::ids::Status;
use crate::gate::outcome::Outcome;
use crate::rules::verdict::Verdict;

const TOOL: &str = env!("CARGO_PKG_NAME");

pub fn render(outcome: &Outcome) -> Result<String> {
    let mut by_test: HashMap<usize, Vec<Problem>> = HashMap::new();
    for problem in problems::all(outcome) {
        by_test.entry(problem.test).or_default().push(problem);
    }
    let mut report = Report::new(TOOL);
    report.add_test_suite(gate(outcome));
    let tests: Vec<_> = outcome.audit.tests.iter().enumerate().collect();
    for file in tests.chunk_by(|(_, left), (_, right)| left.place.path == right.place.path) {
        let mut suite = TestSuite::new(inline(&file[0].1.place.path));
        let mut namesakes = HashMap::new();
        for (index, test) in file {
            let ordinal = namesakes.entry(&test.name).or_insert(0);
            *ordinal += 1;
            let problems = by_test.remove(index).unwrap_or_default();
            suite.add_test_case(case(test, *ordinal, &problems));
        }
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

fn gate(outcome: &Outcome) -> TestSuite {
    let (summary, counts) = (Summary::of(outcome), Counts::of(outcome));
    let mut status = TestCaseStatus::success();
    if !summary.passed {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(&summary.verdict).set_type("gate");
    }
    let mut lines = vec![summary.message()];
    lines.extend(outcome.departures.iter().map(|left| {
        let (test, fate) = (&left.test, departure_phrase(left.kind));
        plain(&format!(
            "{}: `{}` is {fate}",
            position(&test.place),
            test.name
        ))
    }));
    let warnings = outcome.audit.warnings.iter();
    lines.extend(warnings.map(|w| plain(&format!("{}:{}: {}", w.path, w.line, w.message))));
    let mut case = TestCase::new("gate", status);
    case.set_classname(TOOL).set_system_out(lines.join("\n"));

    let mut suite = TestSuite::new(TOOL);
    for (name, value) in [
        ("tests", counts.tests.to_string()),
        ("mirrors", counts.mirrors.to_string()),
        ("mirror_ratio", counts.mirror_ratio.to_string()),
        ("waivers", counts.waivers.to_string()),
    ] {
        suite.add_property((name, value.as_str()));
    }
    suite.add_test_case(case);
    suite
}

fn case(test: &Verdict, ordinal: usize, problems: &[Problem]) -> TestCase {
    let (failures, remarks): (Vec<_>, Vec<_>) = problems.iter().partition(|problem| {
        let blamed = problem.kind == Kind::Mirror && !problem.old;
        blamed || problem.diagnostic.severity == Severity::Error
    });
    let mut status = TestCaseStatus::success();
    if let Some(first) = failures.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_message(inline(&first.diagnostic.headline()))
            .set_type(first.diagnostic.rule)
            .set_description(drawn(&failures));
    } else if test.status != Status::Scored {
        status = TestCaseStatus::skipped();
        status.set_message(match &test.waiver {
            Some(waiver) => format!("{}: {}", test.status, inline(&waiver.reason)),
            None => test.status.to_string(),
        });
    }
    // Viewers keep only one of two cases with the same name.
    let name = match ordinal {
        1 => inline(&test.name),
        _ => format!("{} ({ordinal})", inline(&test.name)),
    };
    let path = inline(&test.place.path);
    let mut case = TestCase::new(name, status);
    case.set_classname(&path);
    case.extra.insert("file".into(), path.into());
    case.extra
        .insert("line".into(), test.place.line.to_string().into());
    if !remarks.is_empty() {
        case.set_system_out(drawn(&remarks));
    }
    case
}

fn drawn(problems: &[&Problem]) -> String {
    let each = problems
        .iter()
        .map(|p| snippet::render(&p.diagnostic, false));
    each.collect::<Vec<_>>().join("\n\n")
}
