//! `mirror-audit.toml` and `[tool.mirror-audit]`.

use serde_json::json;

use crate::project::{IMPORT, Project, TESTS, honest, mirror};

const CONFIG: &str = "mirror-audit.toml";

/// Half of its tests are mirrors.
fn configured(config: &str) -> Project {
    let project = Project::new();
    project.write_tests(TESTS, &[mirror("test_weak", 60), honest("test_half", 80)]);
    project.write(CONFIG, config);
    project
}

#[test]
fn a_flag_beats_the_file() {
    let project = configured("max-ratio = 50\n");
    assert_eq!(project.run("").code, 0);
    assert_eq!(project.run("--max-ratio 49").code, 1);
    project.write(CONFIG, "baseline = \"missing.jsonl\"\n");
    assert_eq!(project.run("").code, 2);
    assert_eq!(project.run("--max-ratio 50").code, 0);
}

#[test]
fn pyproject_serves_unless_there_is_a_file_of_our_own() {
    let project = configured("");
    project.append("pyproject.toml", "[tool.mirror-audit]\nmax-ratio = 50.0\n");
    assert_eq!(project.run("").code, 1);
    assert_eq!(project.run("--config pyproject.toml").code, 0);
    project.rename(CONFIG, "unused.toml");
    assert_eq!(project.run("").code, 0);
}

#[test]
fn paths_are_relative_to_the_file() {
    let project = configured("paths = ['tests']\nimpl = ['src']\nexclude = ['tests/old']\n");
    project.write_tests("tests/old/test_a.py", &[mirror("test_a", 10)]);
    project.write_tests("examples/test_b.py", &[mirror("test_b", 10)]);
    assert_eq!(project.audit("").each("tests", "path"), [TESTS, TESTS]);
    let inside = project.run_in("tests", "--format json", "");
    assert_eq!(inside.each("tests", "path"), ["test_price.py"; 2]);
    assert_eq!(inside.json()["implementation"]["paths"], json!(["../src"]));
    let named = project.audit("tests/old");
    assert_eq!(named.each("tests", "name"), ["test_a"]);
}

#[test]
fn an_ignored_reason_raises_no_flag() {
    let project = configured("ignore = ['existence-only']\n");
    assert_eq!(project.audit("").json()["summary"]["mirrors"], 0);
    let replaced = project.audit("--ignore snapshot");
    assert_eq!(replaced.json()["summary"]["mirrors"], 1);
}

#[test]
fn extra_assertion_and_test_functions_are_honoured() {
    let project = configured("");
    let test = "from kit import certify, scenario\n\n\
                def test_a():\n    discount(80, 50)\n    certify()\n\n\
                @scenario\ndef halves():\n    assert discount(80, 50) == 40\n";
    project.write(TESTS, IMPORT.to_owned() + test);
    let counts = || {
        let summary = project.audit("").json()["summary"].take();
        json!([summary["tests"], summary["mirrors"]])
    };
    assert_eq!(counts(), json!([1, 1]));
    let config = "assertion-functions = ['certify']\ntest-functions = ['scenario']\n";
    project.write(CONFIG, config);
    assert_eq!(counts(), json!([2, 0]));
}

#[test]
fn a_fault_names_its_line_and_the_remedy() {
    for (line, remedy) in [
        ("max_ratio = 5", "did you mean `max-ratio`?"),
        ("implementation = ['src']", "did you mean `impl`?"),
        ("colour = true", "choose from paths, impl, exclude"),
        ("ignore = ['snapshots']", "did you mean `snapshot`?"),
        ("deny = ['dead_check']", "did you mean `dead-check`?"),
        ("max-ratio = 120", "from 0 to 100"),
        ("max-ratio = '20%'", "a number without quotes"),
        ("min-flags = 5", "1, 2, 3 or 4"),
        ("paths = 'tests'", "a list"),
    ] {
        let run = configured(&format!("# ours\n{line}\n")).run("");
        run.assert_refused(&["mirror-audit.toml:2:", remedy]);
    }
    let run = configured("fail-on = []\n").run("");
    run.assert_refused(&["`fail-on` in mirror-audit.toml", "hollow"]);
    let run = configured("impl = ['lib']\n").run("");
    run.assert_refused(&["lib does not exist", "`impl` in mirror-audit.toml"]);
}

#[test]
fn pyproject_is_refused_only_for_our_own_table() {
    let project = configured("");
    project.rename(CONFIG, "unused.toml");
    project.append("pyproject.toml", "[tool.other]\nkey = \n");
    assert_eq!(project.run("").code, 1);
    project.write("pyproject.toml", "[tool.mirror_audit]\nmax-ratio = 50\n");
    project.run("").assert_refused(&["[tool.mirror-audit]"]);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let project = configured("");
    let units = "\u{feff}max-ratio = 50\r\n".encode_utf16();
    project.write(CONFIG, units.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(project.audit("").json()["gate"]["max_percent"], 50.0);
}
