//! JUnit XML: a suite for the gate, then one for each file with a case for each test.

use std::collections::HashMap;

use anyhow::Result;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::snippet;
use crate::base::escape::{inline, plain};
use crate::report::document::{Document, Item, Test};
use crate::report::finding::{Detail, Finding, Severity};
use crate::report::words::joined;

const TOOL: &str = env!("CARGO_PKG_NAME");

pub fn render(document: &Document) -> Result<String> {
    let mut by_test: HashMap<_, Vec<&Finding>> = HashMap::new();
    for finding in &document.findings {
        by_test.entry(finding.test).or_default().push(finding);
    }
    let mut report = Report::new(TOOL);
    report.add_test_suite(gate(document));
    // JUnit shows a finding only in a case, so a survivor or a deleted test gets one of its own.
    let mut strays = by_test.remove(&None).unwrap_or_default();
    strays.retain(|it| it.severity == Severity::Error || document.tests.is_empty());
    let stand_ins = Vec::from_iter(strays.iter().map(|it| Test {
        place: it.primary.place.clone(),
        end_line: it.primary.place.line,
        name: it.subject.clone(),
        left_out: None,
        blamed: false,
    }));
    let tests = document.tests.iter().enumerate();
    let tests = tests.map(|(at, test)| (test, by_test.remove(&Some(at)).unwrap_or_default()));
    let mut cases =
        Vec::from_iter(tests.chain(stand_ins.iter().zip(strays.iter().map(|&it| vec![it]))));
    cases.sort_by_key(|(test, _)| (&test.place.path, test.place.line));
    for file in cases.chunk_by(|(left, _), (right, _)| left.place.path == right.place.path) {
        let mut suite = TestSuite::new(inline(&file[0].0.place.path));
        let mut namesakes = HashMap::new();
        for (test, findings) in file {
            let ordinal = namesakes.entry(&test.name).or_insert(0);
            *ordinal += 1;
            suite.add_test_case(case(test, *ordinal, findings));
        }
        report.add_test_suite(suite);
    }
    Ok(report.to_string()?)
}

fn gate(document: &Document) -> TestSuite {
    let mut status = TestCaseStatus::success();
    if document.passed == Some(false) {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_message(inline(&document.verdict))
            .set_type("gate");
    }
    let warnings = document.warning_section();
    let sections = document.sections(Detail::Main).chain([&warnings]);
    let entries = sections
        .flat_map(|section| &section.entries)
        .map(Item::text);
    let lines = document.summary().into_iter().chain(entries);
    let mut case = TestCase::new("gate", status);
    case.set_classname(TOOL)
        .set_system_out(joined(lines.map(|line| plain(&line)), "\n"));

    let mut suite = TestSuite::new(TOOL);
    for name in ["tests", "mirrors", "mirror_ratio", "waivers"] {
        if let Some(count) = document.counts[name].as_f64() {
            suite.add_property((name, count.to_string().as_str()));
        }
    }
    suite.add_test_case(case);
    suite
}

fn case(test: &Test, ordinal: usize, findings: &[&Finding]) -> TestCase {
    let least = match test.blamed {
        true => Severity::Warning,
        false => Severity::Error,
    };
    let (failures, remarks): (Vec<&Finding>, Vec<_>) =
        findings.iter().partition(|found| found.severity <= least);
    let drawn = |all: &[&Finding]| joined(all.iter().map(|it| snippet::render(it, false)), "\n\n");
    let mut status = TestCaseStatus::success();
    if let Some(first) = failures.first() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status
            .set_message(inline(&first.headline()))
            .set_type(first.rule)
            .set_description(drawn(&failures));
    } else if let Some(reason) = &test.left_out {
        status = TestCaseStatus::skipped();
        status.set_message(inline(reason));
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
