//! What each machine-read format promises.

use serde_json::json;

use super::*;

fn results(outcome: &Outcome) -> Vec<Value> {
    let log = parsed(Format::Sarif, outcome);
    log["runs"][0]["results"].as_array().unwrap().clone()
}

fn column(rows: &[Value], pointer: &str) -> Value {
    rows.iter()
        .map(|row| row.pointer(pointer).cloned())
        .collect()
}

#[test]
fn json_has_the_promised_fields() {
    let report = parsed(Format::Json, &mixed());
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
    assert_eq!(
        report["tests"][0]["flags"][1],
        json!({
            "id": "assert-mirrors-impl", "reason": "retyped-formula",
            "path": "tests/test_price.py", "line": 5, "column": 5, "end_column": 29,
            "message": "the formula of `net` again",
            "implementation": {"path": "src/price.py", "line": 2, "column": 5, "end_column": 23},
        })
    );
    assert_eq!(
        column(report["tests"].as_array().unwrap(), "/status"),
        json!(["scored", "scored", "scored", "allowed", "scored", "skipped"])
    );
    assert_eq!(report["tests"][2]["advisories"][0]["id"], "dead-check");
    assert_eq!(report["warnings"][0]["path"], "tests/huge.py");
}

#[test]
fn a_baseline_marks_what_is_new_and_hides_the_rest_from_code_scanning() {
    let outcome = Outcome {
        rule: Rule::Baseline {
            file: "mirrors.txt".to_owned(),
        },
        blamed: vec![1],
        ..outcome(vec![mirror("test_old", 1), mirror("test_fresh", 5)])
    };
    let tests = &parsed(Format::Json, &outcome)["tests"];
    assert_eq!(
        column(tests.as_array().unwrap(), "/new"),
        json!([false, true])
    );
    let line = "/locations/0/physicalLocation/region/startLine";
    assert_eq!(column(&results(&outcome), line), json!([6]));
}

#[test]
fn sarif_has_a_result_for_each_mirror_with_a_link_to_the_implementation() {
    let results = results(&mixed());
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
            "region": {"startLine": 2, "startColumn": 5, "endLine": 2, "endColumn": 23},
        })
    );
    assert!(
        results[0]["message"]["text"]
            .as_str()
            .unwrap()
            .contains("[price.py:2](1)")
    );
}

#[test]
fn a_clean_sarif_run_still_describes_every_rule() {
    let log = parsed(Format::Sarif, &outcome(vec![sound("test_net", 1)]));
    let run = &log["runs"][0];
    assert_eq!(run["results"], json!([]));
    assert_eq!(run["columnKind"], "unicodeCodePoints");
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert_eq!(rules.len(), 19);
    for rule in rules {
        for part in ["shortDescription", "fullDescription", "help"] {
            let length = rule[part]["text"].as_str().unwrap().len();
            assert!((10..=1024).contains(&length), "{rule}");
        }
    }
}

#[test]
fn paths_for_other_systems_start_at_the_repository_root() {
    let mut test = mirror("test_net", 4);
    test.flags[1].place.path = "../spec/é #1,[a]:%.py".to_owned();
    let outcome = Outcome {
        repository_prefix: "apps/shop/".to_owned(),
        ..outcome(vec![test])
    };
    assert_eq!(
        results(&outcome)[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "apps/spec/%C3%A9%20%231%2C%5Ba%5D%3A%25.py"
    );
    assert_eq!(
        parsed(Format::Gitlab, &outcome)[0]["location"],
        json!({"path": "apps/spec/é #1,[a]:%.py", "lines": {"begin": 5}})
    );
    assert!(report(Format::Github, &outcome).contains(
        "\n::error file=apps/spec/é #1%2C[a]%3A%25.py,line=5,endLine=5,col=5,endColumn=29,\
         title=mirror-audit%3A retyped-formula::"
    ));
}

#[test]
fn fingerprints_survive_shifted_lines_and_tell_namesakes_apart() {
    let prints = |line| {
        let twins = outcome(vec![mirror("works", line), mirror("works", line + 9)]);
        column(
            parsed(Format::Gitlab, &twins).as_array().unwrap(),
            "/fingerprint",
        )
    };
    assert_eq!(prints(1), prints(30));
    assert_ne!(prints(1)[0], prints(1)[1]);
}

#[test]
fn annotations_put_the_summary_and_the_worst_first() {
    let report = report(Format::Github, &mixed());
    let levels: Vec<_> = report
        .lines()
        .filter_map(|line| line.split(' ').next())
        .collect();
    assert_eq!(
        levels,
        ["::notice", "::error", "::warning", "::warning", "::notice"]
    );
    assert!(report.contains("%0AWaivers: 2 (1 stale)%0A"));
}

#[test]
fn junit_fails_the_gate_and_the_mirror_and_skips_what_is_not_scored() {
    let xml = report(Format::Junit, &mixed());
    assert!(xml.contains(r#"<property name="waivers" value="2"/>"#));
    assert_eq!(xml.matches("<testcase ").count(), 7);
    assert_eq!(xml.matches("<failure ").count(), 2);
    assert!(xml.contains(r#"<skipped message="allowed: smoke test"/>"#));
    assert!(xml.contains("<system-out>note[dead-check]"));
}

#[test]
fn html_charts_the_ratio_of_each_folder() {
    let mut outcome = mixed();
    outcome.audit.tests[4].place.path = "spec/test_other.py".to_owned();
    let page = report(Format::Html, &outcome);
    let shares = regex::Regex::new(r#"class="figure">(.*?)<.*\n.*class="share">(.*?)<"#).unwrap();
    let bars: Vec<_> = shares
        .captures_iter(&page)
        .map(|bar| bar.extract::<2>().1)
        .collect();
    assert_eq!(
        bars,
        [["33.3%", "1 of 3"], ["0.0%", "0 of 1"], ["25.0%", "1 of 4"]]
    );
    assert!(page.contains("<mark>return price * 0.9</mark>"));
    assert!(!page.contains("http:") && !page.contains("https:"));
}

fn crowded(mirrors: usize) -> Outcome {
    let tests = (1..=mirrors).map(|line| mirror("test_net", line));
    outcome(tests.chain([advised("test_dead", 30_000)]).collect())
}

#[test]
fn markdown_stays_under_a_mebibyte_and_keeps_every_section() {
    let markdown = report(Format::Markdown, &crowded(2_000));
    assert!(markdown.len() < 1_048_576);
    assert!(markdown.contains("### Mirrors (2000)"));
    assert!(markdown.contains("more did not fit"));
    assert!(markdown.contains("`test_dead`"));
}

#[test]
fn sarif_drops_the_mildest_results_beyond_what_github_accepts() {
    let sarif = report(Format::Sarif, &crowded(25_000));
    assert_eq!(sarif.matches("\"ruleId\"").count(), 25_000);
    assert!(sarif.contains("Only the first 25000 of 25001 results"));
    assert!(!sarif.contains("test_dead"));
}
