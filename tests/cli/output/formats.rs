//! What each machine-read format promises.

use serde_json::{Value, json};

use super::suite::{advised, column, mixed, sized};
use crate::project::{Project, TESTS, mirror};

fn results(project: &Project, arguments: &str) -> Value {
    project.run(&format!("--format sarif {arguments}")).json()["runs"][0]["results"].take()
}

#[test]
fn json_has_the_promised_fields() {
    let report = mixed().audit("").json();
    assert_eq!(report["schema_version"], 1);
    let summary = [
        "files",
        "tests",
        "mirrors",
        "mirror_ratio",
        "passed",
        "waivers",
    ];
    let summary = summary.map(|field| &report["summary"][field]);
    assert_eq!(json!(summary), json!([1, 4, 1, 0.25, false, 2]));
    let mut flag = report["tests"][0]["flags"][1].clone();
    assert!(flag["message"].take().as_str().unwrap().contains("`net`"));
    assert_eq!(
        flag,
        json!({
            "id": "assert-mirrors-impl", "reason": "retyped-formula", "message": null,
            "path": TESTS, "line": 5, "column": 5, "end_column": 29,
            "implementation": {"path": "src/price.py", "line": 6, "column": 12, "end_column": 23},
        })
    );
    assert_eq!(
        column(&report["tests"], "/status"),
        json!(["scored", "scored", "scored", "allowed", "scored", "skipped"])
    );
    assert_eq!(report["tests"][2]["advisories"][0]["id"], "dead-check");
    assert_eq!(report["warnings"][0]["kind"], "comment");
}

#[test]
fn a_baseline_marks_what_is_new_and_hides_the_rest_from_code_scanning() {
    let project = Project::with_history();
    project.run("baseline write known.jsonl");
    project.append(TESTS, &mirror("test_fresh", 70));
    let report = project.audit("--baseline known.jsonl").json();
    assert_eq!(
        column(&report["tests"], "/new"),
        json!([false, false, true])
    );
    let line = "/locations/0/physicalLocation/region/startLine";
    let results = results(&project, "--baseline known.jsonl");
    assert_eq!(column(&results, line), json!([13]));
}

#[test]
fn sarif_has_a_result_for_each_mirror_with_a_link_to_the_implementation() {
    let results = results(&mixed(), "");
    assert_eq!(
        column(&results, "/ruleId"),
        json!(["retyped-formula", "stale-waiver", "dead-check"])
    );
    assert_eq!(
        column(&results, "/level"),
        json!(["error", "warning", "note"])
    );
    let related = &results[0]["relatedLocations"][0];
    assert_eq!(related["id"], 1);
    assert_eq!(
        related["physicalLocation"],
        json!({
            "artifactLocation": {"uri": "src/price.py"},
            "region": {"startLine": 6, "startColumn": 12, "endLine": 6, "endColumn": 23},
        })
    );
    let message = results[0]["message"]["text"].as_str().unwrap();
    assert!(message.contains("[price.py:6](1)"), "{message}");
}

#[test]
fn a_clean_sarif_run_still_describes_every_rule() {
    let log = sized(0, 1).run("--format sarif").json();
    let run = &log["runs"][0];
    assert_eq!(run["results"], json!([]));
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    for id in ["happy-path", "snapshot", "dead-check", "stale-waiver"] {
        assert!(rules.iter().any(|rule| rule["id"] == id), "{id}");
    }
    for rule in rules {
        for part in ["shortDescription", "fullDescription", "help"] {
            let length = rule[part]["text"].as_str().unwrap().len();
            assert!((10..=1024).contains(&length), "{rule}");
        }
    }
}

#[cfg(unix)]
#[test]
fn paths_for_other_systems_start_at_the_repository_root() {
    let project = Project::new();
    project.git("init");
    project.write_tests("spec/é #1,[a]:%/test_a.py", &[mirror("test_weak", 60)]);
    let run = |format| project.run_in("src", &format!("../spec --format {format}"), "");
    let location = "/runs/0/results/0/locations/0/physicalLocation/artifactLocation/uri";
    assert_eq!(
        run("sarif").json().pointer(location).unwrap(),
        "spec/%C3%A9%20%231%2C%5Ba%5D%3A%25/test_a.py"
    );
    assert_eq!(
        run("gitlab").json()[0]["location"],
        json!({"path": "spec/é #1,[a]:%/test_a.py", "lines": {"begin": 5}})
    );
    assert!(run("github").stdout.contains(
        "\n::error file=spec/é #1%2C[a]%3A%25/test_a.py,line=5,endLine=5,col=5,endColumn=40,\
         title=mirror-audit%3A existence-only::"
    ));
}

#[test]
fn fingerprints_survive_shifted_lines_and_tell_namesakes_apart() {
    let project = Project::new();
    let prints = |twin: &str| {
        project.write("tests/price.test.ts", twin.repeat(2));
        column(&project.run("--format gitlab").json(), "/fingerprint")
    };
    let twin = "it('works', () => {});\n";
    let before = prints(twin);
    assert_eq!(before, prints(&format!("\n\n{twin}")));
    assert_ne!(before[0], before[1]);
}

#[test]
fn annotations_put_the_summary_and_the_worst_first() {
    let report = mixed().run("--format github").stdout;
    let levels = report.lines().filter_map(|line| line.split(' ').next());
    assert_eq!(
        levels.collect::<Vec<_>>(),
        ["::notice", "::error", "::warning", "::warning", "::notice"]
    );
    assert!(report.contains("%0AWaivers: 2 (1 stale)%0A"));
}

#[test]
fn junit_fails_the_gate_and_the_mirror_and_skips_what_is_not_scored() {
    let xml = mixed().run("--format junit").stdout;
    assert!(xml.contains(r#"<property name="waivers" value="2"/>"#));
    assert_eq!(xml.matches("<testcase ").count(), 7);
    assert_eq!(xml.matches("<failure ").count(), 2);
    assert!(xml.contains(r#"<skipped message="allowed: smoke test"/>"#));
    assert!(xml.contains("<system-out>note[dead-check]"));
}

#[test]
fn markdown_stays_under_a_mebibyte_and_keeps_every_section() {
    let project = sized(2_000, 2_000);
    project.write_tests(TESTS, &[advised()]);
    let markdown = project.run("--format markdown").stdout;
    assert!(markdown.len() < 1_048_576);
    assert!(markdown.contains("irrors (2000)"));
    assert!(markdown.contains("more did not fit"));
    assert!(markdown.contains("`test_dead`"));
}

#[test]
fn markdown_lists_the_accepted_hollow_tests_that_are_next_to_mend() {
    let project = mixed();
    project.run("baseline write known.jsonl");
    let run = project.run("--baseline known.jsonl --format markdown");
    run.assert_reports(&["gate passed", "to mend next (1)", "<code>test_net</code>"]);
}

#[test]
fn sarif_drops_the_mildest_results_beyond_what_github_accepts() {
    let project = sized(25_000, 25_000);
    project.write_tests(TESTS, &[advised()]);
    let sarif = project.run("--format sarif").stdout;
    assert_eq!(sarif.matches("\"ruleId\"").count(), 25_000);
    assert!(sarif.contains("Only the first 25000 of 25001 results"));
    assert!(!sarif.contains("test_dead"));
}
