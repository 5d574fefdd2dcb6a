//! Which files are audited.

use serde_json::json;

use crate::project::{Project, TESTS, honest};

fn with_tests_at(paths: &[&str]) -> Project {
    let project = Project::new();
    for path in paths {
        project.write_tests(path, &[honest("test_half", 80)]);
    }
    project
}

fn audited(project: &Project, arguments: &str) -> Vec<String> {
    project.audit(arguments).each("tests", "path")
}

#[test]
fn installed_and_built_code_is_left_out() {
    let project = with_tests_at(&[
        ".tox/test_a.py",
        "build/lib/test_a.py",
        "env/lib/test_a.py",
        "node_modules/a/test_a.py",
        "out/test_a.py",
        "tests/target/test_a.py",
    ]);
    project.write("env/pyvenv.cfg", "");
    project.write("out/CACHEDIR.TAG", "");
    let found = audited(&project, "");
    assert_eq!(found, ["tests/target/test_a.py"]);
    assert_eq!(audited(&project, "build"), ["build/lib/test_a.py"]);
}

#[test]
fn only_the_repositorys_own_ignore_files_count() {
    let project = with_tests_at(&["tests/test_a.py", "tests/test_b.py", "tests/test_c.py"]);
    project.git("init");
    project.write(".gitignore", "test_a.py\n");
    project.write("../.gitignore", "test_b.py\n");
    project.write("../.config/git/ignore", "test_c.py\n");
    let found = audited(&project, "tests");
    assert_eq!(found, ["tests/test_b.py", "tests/test_c.py"]);
}

#[test]
fn a_repository_inside_another_is_someone_elses() {
    let project = with_tests_at(&["tests/test_a.py", "vendored/test_b.py"]);
    project.git("init vendored");
    assert_eq!(audited(&project, "").len(), 2);
    project.git("init");
    assert_eq!(audited(&project, ""), ["tests/test_a.py"]);
}

#[test]
fn a_named_file_is_audited_whatever_its_name() {
    let project = with_tests_at(&["checks.py", TESTS]);
    assert_eq!(audited(&project, ""), [TESTS]);
    let found = audited(&project, "checks.py --exclude *.py");
    assert_eq!(found, ["checks.py"]);
}

#[test]
fn overlapping_paths_count_a_test_once() {
    let project = with_tests_at(&[TESTS]);
    let found = audited(&project, ". tests ./tests/ src/../tests/test_price.py");
    assert_eq!(found, [TESTS]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_are_followed_and_count_a_test_once() {
        let project = with_tests_at(&[TESTS, "common/test_a.py"]);
        symlink("test_price.py", project.root.join("tests/test_alias.py")).unwrap();
        symlink("../common", project.root.join("tests/one")).unwrap();
        symlink("../common", project.root.join("tests/two")).unwrap();
        assert_eq!(audited(&project, "tests"), ["common/test_a.py", TESTS]);
        assert_eq!(audited(&project, ""), ["common/test_a.py", TESTS]);
    }

    #[test]
    fn loops_and_fifos_are_warnings_and_the_rest_is_audited() {
        let project = with_tests_at(&[TESTS]);
        symlink("..", project.root.join("tests/up")).unwrap();
        symlink("test_self.py", project.root.join("tests/test_self.py")).unwrap();
        let fifo = project.command("mkfifo", "tests/test_fifo.py").status();
        assert!(fifo.unwrap().success());
        let run = project.audit("");
        let refused = ["tests/test_fifo.py", "tests/test_self.py", "tests/up"];
        assert_eq!(run.each("warnings", "path"), refused);
        assert_eq!(run.each("tests", "path"), [TESTS]);
        assert_eq!(run.code, 0);
        assert_eq!(project.run("--strict").code, 2);
        let named = project.run("tests/test_fifo.py");
        named.assert_refused(&["not a regular file"]);
    }
}

#[test]
fn a_tracked_file_is_audited_whatever_git_is_told_to_ignore() {
    let project = with_tests_at(&["tests/lib/test_a.py", TESTS]);
    project.git("init");
    project.commit();
    project.write(".gitignore", "lib/\n");
    project.write_tests("tests/lib/test_b.py", &[honest("test_half", 80)]);
    assert_eq!(audited(&project, ""), ["tests/lib/test_a.py", TESTS]);
}

#[test]
fn what_the_settings_leave_out_is_counted_and_can_be_asked_for() {
    let project = with_tests_at(&["bench/test_a.py", TESTS]);
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\n");
    let run = project.run("--strict");
    run.assert_reports(&["1 test in 1 file, left out by pytest.ini", "Gate passed"]);
    let listed = json!([{"path": "bench/test_a.py", "tests": 1, "settings": "pytest.ini"}]);
    assert_eq!(project.audit("").json()["summary"]["not_run"], listed);
    assert_eq!(audited(&project, "bench"), ["bench/test_a.py"]);
    project.write("pytest.ini", "[pytest]\npython_files = check_*.py\n");
    let cause = "pytest.ini leaves out bench/test_a.py";
    project.run("").assert_refused(&[cause]);
}

#[test]
fn tests_in_other_languages_are_counted_and_no_warning() {
    let project = with_tests_at(&[TESTS]);
    project.write("spec/cart_spec.rb", "");
    project.git("init");
    project.commit();
    for file in ["app/CartTest.kt", "app/TillTest.kt", "app/Cart.kt"] {
        project.write(file, "");
    }
    let row = "2 test files in Kotlin, 1 test file in Ruby";
    project
        .run("--strict")
        .assert_reports(&[row, "Gate passed"]);
    let summary = &project.audit("--since HEAD").json()["summary"];
    assert_eq!(summary["unread_languages"], json!({"Kotlin": 2}));
    let refusal = "Kotlin is not supported";
    project.run("app").assert_refused(&[refusal]);
}

#[test]
fn a_file_whose_tests_are_not_recognised_is_named() {
    let project = Project::new();
    project.write(
        "tests/sum.test.js",
        "test('sum', () => { expect(sum(1, 1)).toBe(2) })",
    );
    project.write(
        "tests/rule.test.js",
        "new RuleTester().run('no-var', rule, { valid: ['let a'] })",
    );
    project.write("tests/data.test.js", "export const rows = [1, 2]");
    project
        .run("--strict")
        .assert_reports(&["no test recognised in tests/rule.test.js"]);
    let summary = &project.audit("").json()["summary"];
    assert_eq!(summary["unrecognised"], json!(["tests/rule.test.js"]));
}

#[test]
fn an_import_of_the_projects_own_that_leads_nowhere_is_named() {
    let project = Project::new();
    let test = "import { a } from '@/gone'; import { b } from 'left-pad';\n\
        test('sum', () => { expect(a(b())).toBe(2) })";
    project.write("tests/a.test.ts", test);
    project
        .run("--strict")
        .assert_reports(&["`@/gone`, which looks"]);
    let listed = json!([{"specifier": "@/gone", "files": ["tests/a.test.ts"]}]);
    let summary = &project.audit("").json()["summary"];
    assert_eq!(summary["unresolved_imports"], listed);
}

#[test]
fn a_name_is_found_through_a_wide_or_circular_web_of_globs() {
    let project = Project::new();
    let formula = "def total(a, b):\n    return a * b + 37\n";
    let test = "def test_total():\n    assert total(2, 3) == 2 * 3 + 37\n";
    for at in 0..40 {
        project.write(&format!("src/wide/m{at}.py"), ["", formula][at / 39]);
        let next = format!("from ring{} import *\n", (at + 1) % 40);
        project.write(&format!("src/ring{at}.py"), next + ["", formula][at / 39]);
    }
    let globs: String = (0..40)
        .map(|at| format!("from .m{at} import *\n"))
        .collect();
    project.write("src/wide/__init__.py", globs);
    for module in ["wide", "ring0", "ring1", "ring30"] {
        let text = format!("from {module} import total\n{test}");
        project.write(&format!("tests/test_{module}.py"), text);
    }
    assert_eq!(project.audit("").json()["summary"]["mirrors"], 4);
}

/// Each row has files of settings, the test files that the runner takes, and those that it does not.
#[test]
fn javascript_runners_take_the_files_that_their_settings_choose() {
    type Row<'r> = (&'r [(&'r str, &'r str)], &'r [&'r str], &'r [&'r str]);
    const JEST: &str = "jest.config.js";
    let rows: &[Row] = &[
        (
            &[(
                JEST,
                "module.exports = { rootDir: 't', testMatch: ['**/t/**/*.test.js'] }",
            )],
            &["t/a.test.js"],
            &["u/a.test.js"],
        ),
        (
            &[(
                "test/jest.config.js",
                "module.exports = { testMatch: ['**/test/**/*.js'] }",
            )],
            &["test/a.js"],
            &[],
        ),
        (
            &[(
                JEST,
                "module.exports = { testRegex: [], testMatch: ['**/a.test.js'] }",
            )],
            &["a.test.js"],
            &["b.test.js"],
        ),
        (
            &[(
                JEST,
                "module.exports = { testMatch: ['**/*.test.js', '!**/slow/**', '**/slow/keep.test.js'] }",
            )],
            &["slow/keep.test.js"],
            &["slow/a.test.js"],
        ),
        (
            &[(
                JEST,
                "module.exports = { testMatch: ['**.spec.js', '**/v{1..3}/*.test.js'] }",
            )],
            &["a/b.spec.js", "v2/a.test.js"],
            &["v4/a.test.js"],
        ),
        (
            &[(
                JEST,
                "const config = { testMatch: ['**/a.js'] }\nconfig.testMatch.push('**/b.js')\nmodule.exports = config",
            )],
            &["a.js", "b.js"],
            &["c.test.js"],
        ),
        (
            &[(
                JEST,
                "module.exports = { testPathIgnorePatterns: ['./slow/'] }",
            )],
            &["a.test.js"],
            &["slow/a.test.js"],
        ),
        (
            &[(JEST, "module.exports = { projects: ['<rootDir>/pk/*'] }")],
            &["pk/a/a.test.js"],
            &["b.test.js"],
        ),
        (
            &[
                (JEST, "module.exports = { preset: './base' }"),
                (
                    "base/jest-preset.json",
                    r#"{"testMatch": ["**/*.check.js"]}"#,
                ),
            ],
            &["a.check.js"],
            &["b.test.js"],
        ),
        (
            &[
                ("package.json", r#"{"jest": "./conf/j.json"}"#),
                (
                    "conf/j.json",
                    r#"{"rootDir": "..", "testMatch": ["**/*.check.js"]}"#,
                ),
            ],
            &["a.check.js"],
            &["b.test.js"],
        ),
        (
            &[(
                "vitest.config.js",
                "export default { test: { projects: ['pk/*', '!pk/old'] } }",
            )],
            &["pk/a/a.test.js"],
            &["b.test.js", "pk/old/a.test.js"],
        ),
        (
            &[
                ("package.json", r#"{"devDependencies": {"vitest": "^4.1"}}"#),
                (
                    "vitest.workspace.mjs",
                    "export default [{ test: { include: ['a.*'] } }]",
                ),
            ],
            &["a.test.js", "b.test.js"],
            &[],
        ),
        (
            &[(
                ".mocharc.json",
                r#"{"ignore": ["test/slow", "test/long/*"]}"#,
            )],
            &["test/long/d/c.js", "test/slow/b.js"],
            &["test/long/b.js"],
        ),
        (
            &[(
                "package.json",
                r#"{"scripts": {"test": "mocha --exit checks"}}"#,
            )],
            &["checks/a.js"],
            &[],
        ),
        (
            &[(
                "vitest.config.js",
                "export default { test: { include: ['.specs/*.js'] } }",
            )],
            &[".specs/a.js"],
            &[],
        ),
        (
            &[("package.json", r#"{"devDependencies": {"vitest": "4"}}"#)],
            &["build/a.test.js"],
            &[],
        ),
    ];
    for (settings, taken, left_out) in rows {
        let project = Project::new();
        project.write("package.json", "{}");
        for (path, text) in *settings {
            project.write(path, text);
        }
        for path in taken.iter().chain(*left_out) {
            project.write(path, "it('adds', () => { expect(add(1, 2)).toBe(3) })");
        }
        let run = project.audit("");
        let not_run = run.json()["summary"]["not_run"].clone();
        let not_run: Vec<_> = not_run
            .as_array()
            .unwrap()
            .iter()
            .map(|it| &it["path"])
            .collect();
        assert_eq!(run.each("tests", "path"), *taken, "{settings:?}");
        assert_eq!(json!(not_run), json!(left_out), "{settings:?}");
    }
}

#[test]
fn a_test_that_does_not_run_says_why_and_tests_no_function() {
    let project = with_tests_at(&[TESTS]);
    project.write("go.mod", "module example.com/shop");
    project.write("one.go", "package shop\nfunc One() int { return 1 }\n");
    let tests = "package shop\nimport \"testing\"\nfunc TestMain(m *testing.M) {}\n\
        func TestOne(t *testing.T) { if One() < 1 { t.Fail() } }\n";
    project.write("one_test.go", tests);
    let cause = "`TestMain` does not run the tests";
    assert_eq!(project.audit("").json()["tests"][0]["opt_out"], cause);
    project.run("--verbose").assert_reports(&[cause]);
    let statuses = project.audit("functions").each("functions", "status");
    assert_eq!(statuses, ["untested", "tested"]);
}

#[test]
fn a_rust_file_that_no_module_declares_is_counted_as_not_run() {
    let project = with_tests_at(&[TESTS]);
    project.write("Cargo.toml", "[package]\nname = 'shop'");
    project.write(
        "src/lib.rs",
        r#"include!(concat!(env!("OUT_DIR"), "/made.rs"));"#,
    );
    project.write(
        "src/lost.rs",
        "#[test] fn adds() { assert_eq!(super::add(1, 2), 3) }",
    );
    let listed = json!([{"path": "src/lost.rs", "tests": 1, "settings": "Cargo.toml"}]);
    assert_eq!(project.audit("").json()["summary"]["not_run"], listed);
}

#[test]
fn a_syntax_error_spares_a_test_of_one_line_at_the_end_of_its_class() {
    let project = Project::new();
    let tests = "class ATest {\n@Test void a() {\n int # = 1;\n }\n@Test void b() { assert f() == 1; }\n}\n";
    project.write("src/test/java/ATest.java", tests);
    assert_eq!(
        project.audit("").each("tests", "status"),
        ["unparsed", "scored"]
    );
}
