//! `mirror-audit cases`: its reports, `--since` and `--patches`.

use serde_json::{Value, json};

use crate::project::Project;

const SOURCE: &str = "src/ship.py";
const SHIPPING: &str = "\
FREE_SHIPPING = 300


def shipping(total):
    if total < 0:
        raise ValueError(\"negative total\")
    return 0 if total >= FREE_SHIPPING else 5


def capped(total):
    return 900 if total > 900 else total";
const TESTS: &str = "\
from ship import capped, shipping


def test_an_empty_basket_pays():
    assert shipping(0) + 1 == 6
    assert shipping(0) == 5


def test_the_cap():
    assert capped(900) == 900
";

fn shop() -> Project {
    let project = Project::new();
    project.write(SOURCE, SHIPPING);
    project.write("tests/test_ship.py", TESTS);
    project.git("init --initial-branch main");
    project
}

fn with_options(calls: &str) -> Project {
    let project = Project::new();
    let signature = "def label(gift: bool, fast: bool, signed: bool):";
    project.write(
        "src/label.py",
        format!("{signature}\n    return [gift, fast, signed]\n"),
    );
    let test = format!(
        "from label import label\n\n\ndef test_labels():\n    for row in [{calls}]:\n        \
         assert sum(label(*row)) < 4\n"
    );
    project.write("tests/test_label.py", test);
    project
}

#[test]
fn the_text_report_says_which_value_no_test_passes() {
    let run = shop().run("cases");
    assert_eq!(run.code, 1);
    let sentence = "no test passes total = 300, where `total >= FREE_SHIPPING` turns";
    assert!(run.stdout.contains(sentence), "{}", run.stdout);
    assert!(
        run.stdout
            .contains("Boundaries  2 of 3 covered, 1 to decide")
    );
    assert!(run.stdout.contains("Gate failed: 2 of 4 cases"));
}

#[test]
fn json_names_the_test_that_covers_a_case() {
    let report = shop().audit("cases").json();
    let test =
        json!({"path": "tests/test_ship.py", "line": 4, "name": "test_an_empty_basket_pays"});
    assert_eq!(report["cases"][0]["test"], test);
    assert_eq!(report["cases"][0]["line"], 5);
    assert_eq!(report["summary"]["needs_decision"], 2);
}

#[test]
fn sarif_and_markdown_list_what_needs_a_decision() {
    let project = shop();
    project.run("cases --report sarif=out.sarif --report markdown=out.md");
    let sarif: Value = serde_json::from_str(&project.read("out.sarif")).unwrap();
    let results = sarif["runs"][0]["results"].as_array().unwrap();
    let rules: Vec<_> = results
        .iter()
        .map(|it| it["ruleId"].as_str().unwrap())
        .collect();
    assert_eq!(rules, ["error-exit", "boundary"]);
    assert!(project.read("out.md").contains("### To decide (2)"));
}

#[test]
fn other_formats_and_strengths_are_refused() {
    let project = shop();
    project
        .run("cases --format junit")
        .assert_refused(&["text, json, sarif, markdown"]);
    project
        .run("cases --strength 4")
        .assert_refused(&["--strength"]);
    project.run("cases src").assert_refused(&["no tests found"]);
}

#[test]
fn comments_with_reasons_decide_the_cases() {
    let project = shop();
    project.replace(
        SOURCE,
        "total\")",
        "total\")  # mirror-audit: impossible totals are sums",
    );
    project.replace(
        SOURCE,
        "    return 0",
        "    # mirror-audit: impossible prices end in 9\n    return 0",
    );
    let run = project.audit("cases");
    assert_eq!(
        run.each("cases", "disposition"),
        ["covered", "impossible", "impossible", "covered"]
    );
    assert_eq!(run.code, 0);
}

#[test]
fn a_comment_without_a_reason_is_an_error() {
    let project = shop();
    project.replace(SOURCE, "total\")", "total\")  # mirror-audit: impossible");
    project
        .run("cases")
        .assert_refused(&["src/ship.py:6", "gives no reason"]);
}

#[test]
fn since_lists_only_the_functions_that_changed() {
    let project = shop();
    project.commit();
    project.replace(
        SOURCE,
        "FREE_SHIPPING = 300",
        "import os\n\nFREE_SHIPPING = 300",
    );
    let untouched = project.audit("cases --since main");
    assert_eq!(
        (untouched.code, untouched.each("cases", "function").len()),
        (0, 0)
    );

    project.replace(SOURCE, "total > 900", "total > 800");
    let touched = project.audit("cases --since main");
    assert_eq!(touched.each("cases", "function"), ["capped"]);
    assert_eq!(touched.code, 1);
}

#[test]
fn a_comment_is_no_edit_for_any_command() {
    let project = shop();
    project.commit();
    project.replace(
        SOURCE,
        "    return 900",
        "    # At most 900.\n    return 900",
    );
    assert_eq!(
        project
            .audit("cases --since main")
            .each("cases", "function"),
        [""; 0]
    );
    assert_eq!(
        project
            .audit("functions --since main")
            .each("functions", "name"),
        [""; 0]
    );
    assert_eq!(project.audit("--since main").each("changes", "id"), [""; 0]);
}

#[test]
fn since_lists_only_the_schemas_that_changed() {
    let project = shop();
    let class = |name| format!("class {name}(BaseModel):\n    size: int = Field(gt=0)\n");
    let imports = "from pydantic import BaseModel, Field\n";
    project.write(
        "src/forms.py",
        [imports, &class("Box"), &class("Bag")].concat(),
    );
    let test = "from forms import *\ndef test_it():\n    assert Box(size=2).size + Bag(size=3).size == 5\n";
    project.write("tests/test_forms.py", test);
    project.commit();
    project.replace(
        "src/forms.py",
        "Bag(BaseModel):\n    size: int",
        "Bag(BaseModel):\n    size: float",
    );
    assert_eq!(
        project
            .audit("cases --since main")
            .each("cases", "function"),
        ["Bag"]
    );
}

#[test]
fn a_clamp_gets_no_patch_and_the_others_their_predictions() {
    let report = shop().audit("cases --patches bugs").json();
    let cases = report["cases"].as_array().unwrap().iter();
    let predictions: Vec<_> = cases.map(|it| it["prediction"].as_str()).collect();
    assert_eq!(
        predictions,
        [Some("caught"), Some("survives"), Some("survives"), None]
    );
    assert_eq!(report["cases"][2]["patch"], "bugs/0003-boundary.patch");
}

#[test]
fn git_applies_a_patch_however_the_file_is_saved() {
    let last_line = SHIPPING.replace("total > 900", "total > 800");
    for saved in [
        last_line.clone(),
        format!("\u{feff}{}", last_line.replace('\n', "\r\n")),
    ] {
        let project = shop();
        project.write(SOURCE, &saved);
        project.run("cases --patches bugs");
        project.git("apply bugs/0002-error-exit.patch bugs/0004-boundary.patch");
        let planted = saved.replace("if total < 0:", "if (total < 0) and False:");
        assert_eq!(
            project.read(SOURCE),
            planted.replace("total > 800", "total >= 800")
        );
    }
}

#[test]
fn a_second_run_replaces_its_own_patches_and_nothing_else() {
    let project = shop();
    project.write("bugs/mine.patch", "kept");
    project.run("cases --patches bugs");
    project.replace(SOURCE, "0 if total >= FREE_SHIPPING else 5", "5");
    project.run("cases --patches bugs");
    assert!(!project.root.join("bugs/0003-boundary.patch").exists());
    assert_eq!(project.read("bugs/mine.patch"), "kept");
}

#[test]
fn one_call_is_proposed_where_one_is_enough() {
    let project = with_options("(False, False, False), (False, True, True), (True, False, True)");
    let run = project.audit("cases");
    assert_eq!(
        run.json()["proposals"][0]["calls"],
        json!(["gift=True, fast=True, signed=False"])
    );
    assert_eq!(run.json()["summary"]["needs_decision"], 3);
}

#[test]
fn strength_three_proposes_the_missing_triples() {
    let project = with_options(
        "(False, False, False), (False, True, True), (True, False, True), (True, True, False)",
    );
    let run = project.audit("cases --strength 3");
    assert_eq!(
        run.json()["proposals"][0]["calls"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    assert_eq!(run.code, 0);
}

#[test]
fn no_catch_is_predicted_where_a_callee_raises_the_same_type() {
    let project = Project::new();
    let source = "\
class BadCode(Exception):
    pass


def digits(code):
    if not code.isdigit():
        raise BadCode(code)
    return int(code)


def parse(code):
    if code == '':
        raise BadCode(code)
    return digits(code)
";
    let test = "\
import pytest
from codes import BadCode, parse


def test_a_code_is_needed():
    with pytest.raises(BadCode):
        parse('')
";
    project.write("src/codes.py", source);
    project.write("tests/test_codes.py", test);
    let report = project.audit("cases --patches bugs").json();
    assert_eq!(report["cases"][0]["disposition"], "covered");
    assert_eq!(report["cases"][0]["prediction"], Value::Null);
}

#[test]
fn each_explained_example_needs_a_decision_until_it_is_repaired() {
    for kind in ["error-exit", "boundary", "field", "pair"] {
        let project = Project::new();
        let page = project.run(&format!("explain {kind}")).stdout;
        let code = |heading: &str| {
            let lines = page.lines().skip_while(|line| *line != heading).skip(2);
            let block = lines.map_while(|line| line.strip_prefix("    "));
            block.collect::<Vec<_>>().join("\n") + "\n"
        };
        let source = format!(
            "from pydantic import BaseModel, Field\n{}",
            code("Implementation:")
        );
        project.write("src/shop.py", source);
        let open_cases = |tests: String| {
            project.write(
                "tests/test_shop.py",
                format!("import pytest\nfrom shop import *\n{tests}"),
            );
            project.audit("cases").json()["summary"]["needs_decision"]
                .as_u64()
                .unwrap()
        };
        let before = open_cases(code("Before:"));
        assert_eq!(
            open_cases(code("Before:") + &code("After:")) + 1,
            before,
            "{kind}"
        );
    }
}

#[test]
fn functions_names_the_computed_parts_that_no_test_observes() {
    let project = Project::new();
    project.write(
        "bill.py",
        "def bill(net):\n    return {'net': net, 'tax': net // 5, 'tip': net // 10}\n",
    );
    let test = |part: &str, amount: u32| {
        let path = format!("tests/test_{part}.py");
        let check = format!("assert bill(350)['{part}'] == {amount}");
        project.write(
            &path,
            format!("from bill import bill\n\ndef test_{part}():\n    {check}\n"),
        );
    };
    let unobserved = || {
        let listing = project.audit("functions").json();
        let mut functions = listing["functions"].as_array().unwrap().iter();
        let bill = functions.find(|it| it["name"] == "bill").unwrap();
        bill["unobserved"].as_array().cloned().unwrap_or_default()
    };
    test("tax", 70);
    assert_eq!(unobserved(), ["tip"]);
    project
        .run("functions")
        .assert_reports(&["Tested in part", "no check observes `tip`"]);
    test("tip", 35);
    assert_eq!(unobserved(), [""; 0]);
}
