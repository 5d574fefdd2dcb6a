//! Every entry is whole, and its examples are judged as it says.

use super::*;
use crate::base::files::Disk;
use crate::base::options::Options;
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::rules::audit::audit;

#[test]
fn explains_a_reason_with_its_flag_and_an_example() {
    let page = explain("no-check").unwrap();
    assert!(page.starts_with("no-check: checks nothing\n\nA reason for the flag no-real-assert."));
    assert!(page.contains("Before:\n\n    def test_discount():\n        discount(200, 10)\n"));
    assert!(page.lines().all(|line| line.len() <= 80));
}

#[test]
fn an_unknown_id_suggests_the_nearest() {
    let error = explain("Retyped_formla").unwrap_err().to_string();
    assert!(error.contains("did you mean `retyped-formula`?"));
    assert!(
        !explain("xyz")
            .unwrap_err()
            .to_string()
            .contains("did you mean")
    );
}

/// The ids that the audit reports for an example's tests.
fn reported(implementation: &str, tests: &str) -> Vec<&'static str> {
    const IMPORTS: &str = "import time\nfrom unittest.mock import Mock, patch\n\n\
                           import pytest\nimport shop\nfrom shop import *\n\n";
    let folder = tempfile::tempdir().unwrap();
    let test_file = folder.path().join("test_shop.py");
    std::fs::write(folder.path().join("pyproject.toml"), "").unwrap();
    std::fs::write(folder.path().join("shop.py"), implementation).unwrap();
    std::fs::write(&test_file, format!("{IMPORTS}{tests}\n")).unwrap();
    let options = Options {
        current_dir: folder.path().to_owned(),
        min_flags: 2,
        ..Options::default()
    };
    let mut topics = Vec::new();
    let project = Project::new(Layout::new(&Disk, &options));
    let (audit, _) = audit(&project, &[test_file], &Default::default(), &|| ());
    for test in audit.tests {
        for reason in test.flags.iter().map(|finding| finding.reason) {
            topics.extend([Topic::Flag(reason.flag()), Topic::Reason(reason)]);
        }
        topics.extend(test.advisories.iter().map(|note| Topic::Advisory(note.id)));
        topics.extend(
            test.waiver
                .filter(|it| it.stale)
                .map(|_| Topic::StaleWaiver),
        );
    }
    topics.into_iter().map(Topic::id).collect()
}

#[test]
fn every_example_shows_its_finding_before_the_repair_and_not_after() {
    // The examples of changes, cases, cards and planted bugs are tested through their commands.
    let findings = Topic::all().filter(|topic| {
        !matches!(
            topic,
            Topic::Change(_) | Topic::Case(_) | Topic::Card(_) | Topic::Proof(_)
        )
    });
    let misleading = findings.filter(|topic| {
        let example = topic.entry().example;
        let shows = |tests| reported(example.implementation, tests).contains(&topic.id());
        !shows(example.before) || shows(example.after)
    });
    assert_eq!(misleading.map(Topic::id).collect::<Vec<_>>(), [""; 0]);
}
