//! The law of the gates: a comparison reports exactly the difference between two whole runs.
//!
//! Each file of a small project has several versions. A state picks one of each, and a change
//! picks again for a few. `LAW_CASES=500` tries more changes than the usual few.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::project::Project;

const ABSENT: &str = "";
const CONFIG: &str = "mirror-audit.toml";

/// A version that starts with `-> ` is a symbolic link. No two tests share a name or a body.
#[rustfmt::skip]
const FILES: &[(&str, &[&str])] = &[
    // Settings.
    (CONFIG, &[ABSENT, "impl = ['src', 'web/src', 'core/src']", "exclude = ['shared', 'deep']", "paths = ['tests', 'web']", "ignore = ['retyped-formula']"]),
    ("pytest.ini", &[ABSENT, "[pytest]\npython_files = check_*.py test_*.py", "[pytest]\npythonpath = src support", "[pytest]\nnorecursedirs = deep"]),
    ("web/package.json", &["{}", r##"{"imports": {"#kit": "./tests/weak.ts"}}"##, r##"{"imports": {"#kit": "./tests/kit.ts"}}"##]),
    ("web/tsconfig.json", &[ABSENT, r#"{"compilerOptions": {"paths": {"utils": ["./tests/kit.ts"]}}}"#, r#"{"compilerOptions": {"paths": {"utils": ["./tests/weak.ts"]}}}"#]),
    ("core/Cargo.toml", &["[package]\nname = 'sums'", "[package]\nname = 'other'", "[package]\nname = 'sums'\nautotests = false"]),
    ("go/go.mod", &["module e.test/sums", "module e.test/other", ABSENT]),
    // Markers, and manifests beside a folder that has the name of build output.
    ("tests/deep/pyvenv.cfg", &[ABSENT, ABSENT, "home = /usr"]),
    ("shared/suite/CACHEDIR.TAG", &[ABSENT, ABSENT, "a cache"]),
    ("web/tests/package.json", &[ABSENT, r#"{"type": "module"}"#]),
    ("tool/package.json", &[ABSENT, "{}"]),
    ("go/pyproject.toml", &[ABSENT, "[project]"]),
    // Implementation.
    ("src/calc.py", &["def add(a, b):\n    return a * b + 37\n", "def add(a, b):\n    return sum(range(a, b))\n", "from inner import add\n"]),
    ("src/inner.py", &[ABSENT, "def add(a, b):\n    return a * b + 37\n"]),
    ("web/src/calc.ts", &["export const add = (a, b) => a * b + 37", "export const add = (a, b) => Math.max(a, b)"]),
    ("core/src/lib.rs", &[
        "mod unit; pub fn add(a: i32, b: i32) -> i32 { a * b + 37 }\n#[cfg(test)] pub mod kit { pub fn same(a: i32, b: i32) { assert_eq!(a, b); } }",
        "mod unit; pub fn add(a: i32, b: i32) -> i32 { a.pow(b as u32) }\n#[cfg(test)] pub mod kit { pub fn same(a: i32, b: i32) { let _ = (a, b); } }",
        "mod unit; pub fn add(a: i32, b: i32) -> i32 { a * b + 37 }\n#[cfg(test)] pub mod kit;",
    ]),
    // Helpers.
    ("support/kit.py", &["def same(a, b):\n    assert a == b\n", "def same(a, b):\n    assert a is not None\n", ABSENT]),
    ("tests/near.py", &["def same(a, b):\n    assert a == b\n", "from support.kit import same\n", "-> ../support/kit.py", ABSENT]),
    ("tests/near/__init__.py", &[ABSENT, "def same(a, b):\n    pass\n"]),
    ("tests/deep/conftest.py", &[
        "import pytest\n@pytest.fixture\ndef same():\n    def check(a, b):\n        assert a == b\n    return check\n",
        "import pytest\n@pytest.fixture\ndef same():\n    return lambda a, b: None\n",
        ABSENT,
    ]),
    ("web/tests/kit.ts", &["export function same(a, b) { expect(a).toBe(b) }", "export function same(a, b) { expect(a).toBeDefined() }", "export * from './weak'"]),
    ("web/tests/weak.ts", &["export function same(a, b) {}", ABSENT]),
    ("core/src/kit.rs", &[ABSENT, "pub fn same(a: i32, b: i32) { assert_eq!(a, b); }", "pub fn same(_: i32, _: i32) {}"]),
    // Helpers that a test comes to through others, or without naming them.
    ("tests/test_base.py", &["def alike(a, b):\n    assert a == b\n", "def alike(a, b):\n    pass\n", ABSENT]),
    ("tests/relay.py", &["from test_base import alike\n"]),
    ("web/tests/deeper.ts", &["export function alike(a, b) { expect(a).toBe(b) }", "export function alike(a, b) {}", ABSENT]),
    ("web/tests/relay.ts", &["export * from './deeper.js'"]),
    ("core/tests/checks/alike.rs", &["pub fn alike(a: i32, b: i32) { assert_eq!(a, b); }", "pub fn alike(_: i32, _: i32) {}"]),
    ("go/testutil/alike.go", &["package testutil\nimport \"testing\"\nfunc Alike(t *testing.T, a, b int) { if a != b { t.Fatal(a) } }", "package testutil\nimport \"testing\"\nfunc Alike(t *testing.T, a, b int) {}"]),
    ("go/sum/kit_test.go", &["package sum\nimport (\"testing\"; \"e.test/sums/testutil\")\nfunc alike(t *testing.T, a, b int) { testutil.Alike(t, a, b) }", "package sum\nimport \"testing\"\nfunc alike(t *testing.T, a, b int) {}"]),
    ("jvm/src/test/java/Kit.java", &["class Kit { static void alike(int a, int b) { org.junit.jupiter.api.Assertions.assertEquals(b, a); } }", "class Kit { static void alike(int a, int b) {} }"]),
    ("jvm/src/test/java/HeirTest.java", &["class HeirTest extends BaseTest {}", "class HeirTest {}", ABSENT]),
    // Tests.
    ("tests/test_relayed.py", &["from calc import add\nfrom relay import alike\ndef test_relayed():\n    alike(add(18, 3), 91)\n"]),
    ("web/tests/d.test.ts", &["import { alike } from './relay'\ntest('relayed', () => { alike(run(19), 94) })"]),
    ("core/tests/by_path.rs", &["#[path = \"checks/alike.rs\"] mod kit;\n#[test] fn by_path() { kit::alike(sums::add(20, 3), 97); }"]),
    ("go/sum/sum.go", &["package sum\nfunc Add(a, b int) int { return a*b + 37 }"]),
    ("go/sum/sum_test.go", &["package sum\nimport \"testing\"\nfunc TestBeside(t *testing.T) { alike(t, Add(21, 3), 100) }"]),
    ("jvm/src/main/java/Calc.java", &["class Calc { static int add(int a, int b) { return a * b + 37; } }"]),
    ("jvm/src/test/java/BaseTest.java", &["import org.junit.jupiter.api.Test;\nabstract class BaseTest { @Test void inherited() { Kit.alike(Calc.add(22, 3), 103); } }"]),
    ("tests/test_plain.py", &[
        "from calc import add\ndef test_plain():\n    assert add(1, 3) == 40\n",
        "from calc import add\ndef test_plain():\n    assert add(1, 3) is not None\n",
        "import pytest\nfrom calc import add\n@pytest.mark.skip\ndef test_plain():\n    add(1, 3)\n",
        "from calc import add\n# mirror-audit: allow a smoke test\ndef test_plain():\n    add(1, 3)\n",
        "from calc import add\ndef test_plain():\n    add(1, 3)\n    x = = 1\n",
        ABSENT,
    ]),
    ("tests/test_users.py", &["from calc import add\nimport near\nfrom support import kit\n\
        def test_near():\n    near.same(add(2, 3), 43)\ndef test_far():\n    kit.same(add(3, 3), 46)\n\
        def test_formula():\n    assert add(4, 3) == 4 * 3 + 37\n"]),
    ("tests/deep/test_deep.py", &["from calc import add\ndef test_deep(same):\n    same(add(5, 3), 52)\n", ABSENT]),
    ("tests/check_other.py", &["from calc import add\ndef test_other():\n    add(6, 3)\n"]),
    ("shared/cases.py", &["from calc import add\ndef test_shared():\n    assert add(7, 3) == 58\n", "from calc import add\ndef test_shared():\n    add(7, 3)\n"]),
    ("shared/suite/test_suite.py", &["from calc import add\ndef test_suite():\n    assert add(8, 3) == 61\n", "from calc import add\ndef test_suite():\n    add(8, 3)\n"]),
    ("tests/test_link.py", &[ABSENT, "-> ../shared/cases.py", "-> test_plain.py", "from calc import add\ndef test_unlinked():\n    add(9, 3)\n"]),
    ("tests/test_another_link.py", &[ABSENT, "-> ../shared/cases.py"]),
    ("tests/linked", &[ABSENT, "-> ../shared/suite"]),
    ("web/tests/a.test.ts", &["import { add } from '../src/calc'; import { same } from 'utils'; import * as kit from '#kit';\n\
        test('alias', () => { same(add(10, 3), 67) })\ntest('imports', () => { kit.same(add(11, 3), 70) })\n\
        test('formula', () => { expect(add(12, 3)).toBe(12 * 3 + 37) })", ABSENT]),
    ("web/tests/build/b.test.ts", &["test('among tests', () => { run(15) })", ABSENT]),
    ("tool/dist/c.test.js", &["test('built', () => { run(16) })", "test('built', () => { expect(run(16)).toBe(3) })"]),
    ("go/build/b_test.go", &["package build\nimport \"testing\"\nfunc TestBuild(t *testing.T) { F(17) }", ABSENT]),
    ("core/src/unit.rs", &["#[test] fn unit() { crate::kit::same(crate::add(13, 3), 76); }", "#[test] fn unit() { crate::add(13, 3); }"]),
    ("core/tests/it.rs", &["#[test] fn whole() { assert_eq!(sums::add(14, 3), 14 * 3 + 37); }", ABSENT]),
];

/// Puts one version of each file on disk, but for `CONFIG`, which takes the version given.
fn lay_out(project: &Project, state: &[usize], config: usize) {
    for (&(name, versions), &version) in FILES.iter().zip(state) {
        let version = if name == CONFIG { config } else { version };
        let (text, path) = (versions[version % versions.len()], project.root.join(name));
        let _ = fs::remove_file(&path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        match text.strip_prefix("-> ") {
            Some(target) => std::os::unix::fs::symlink(target, &path).unwrap(),
            None if text != ABSENT => project.write(name, text),
            // Git keeps no empty folder.
            None => _ = fs::remove_dir(path.parent().unwrap()),
        }
    }
}

fn by_name(report: &Value) -> BTreeMap<String, Value> {
    let tests = report["tests"].as_array().unwrap().iter();
    (tests.map(|it| (it["name"].as_str().unwrap().to_owned(), it.clone()))).collect()
}

fn whole_run(project: &Project) -> BTreeMap<String, Value> {
    by_name(&project.audit("--max-ratio 100").json())
}

fn assert_is_the_difference(
    project: &Project,
    arguments: &str,
    (before, after): (&BTreeMap<String, Value>, &BTreeMap<String, Value>),
) {
    let run = project.audit(arguments);
    let was = |name: &String, key: &str| before.get(name).map(|it| it[key].clone());
    let mut listed = by_name(&run.json());
    let mut any_new = false;
    let mut departures = Vec::new();
    for (name, test) in after {
        let became = |key, value: Value| test[key] == value && was(name, key) != Some(value);
        let is_new = became("mirror", true.into());
        any_new |= is_new;
        if became("status", "skipped".into()) || became("status", "allowed".into()) {
            departures.push(name.clone());
        }
        match listed.remove(name) {
            Some(mut shown) => {
                let new = shown.as_object_mut().unwrap().remove("new");
                assert_eq!((&shown, new), (test, Some(is_new.into())), "{arguments}");
            }
            None => {
                for key in ["mirror", "status", "kind"] {
                    assert_eq!(
                        was(name, key).as_ref(),
                        Some(&test[key]),
                        "{arguments}: {name}"
                    );
                }
            }
        }
    }
    assert_eq!(listed, BTreeMap::new(), "{arguments}");
    departures.extend(before.keys().filter(|it| !after.contains_key(*it)).cloned());
    departures.sort();
    let report = run.json();
    let is_refused = report["changes"]
        .as_array()
        .unwrap()
        .iter()
        .any(|it| it["denied"] == true);
    let is_unread = |(name, test): (_, &Value)| {
        test["status"] == "unparsed" && was(name, "status") != Some("unparsed".into())
    };
    assert_eq!(
        is_refused,
        after.iter().any(is_unread),
        "{arguments}: {run:?}"
    );
    let mut reported = run.each("departures", "name");
    reported.sort();
    assert_eq!(
        (reported, run.code),
        (departures, (any_new || is_refused).into()),
        "{arguments}: {run:?}"
    );
}

fn edited(state: &[usize], edits: &[(usize, usize)]) -> Vec<usize> {
    let mut state = state.to_vec();
    edits.iter().for_each(|&(file, step)| state[file] += step);
    state
}

/// A change to settings has every test audited, so few random changes let any be passed over.
#[test]
fn an_edit_to_one_source_file_is_the_difference_between_two_whole_runs() {
    let (project, first) = (Project::new(), vec![0; FILES.len()]);
    project.git("init --initial-branch main");
    lay_out(&project, &first, 0);
    project.commit();
    let before = whole_run(&project);
    let is_source = |name: &str| {
        [".py", ".ts", ".rs", ".go", ".java"]
            .iter()
            .any(|it| name.ends_with(it))
    };
    for (file, (_, versions)) in FILES.iter().enumerate().filter(|it| is_source(it.1.0)) {
        for step in 1..versions.len().min(3) {
            lay_out(&project, &edited(&first, &[(file, step)]), 0);
            assert_is_the_difference(&project, "--since HEAD", (&before, &whole_run(&project)));
        }
    }
}

proptest! {
    #![proptest_config(Config {
        cases: std::env::var("LAW_CASES").map_or(24, |it| it.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_comparison_is_the_difference_between_two_whole_runs(
        first in prop::collection::vec(0..60usize, FILES.len()),
        edits in prop::collection::vec((0..FILES.len(), 1..6usize), 1..7),
        unstaged in prop::collection::vec((0..FILES.len(), 1..6usize), 1..4),
    ) {
        let project = Project::new();
        let second = edited(&first, &edits);
        // Both sides are measured by the later configuration.
        let config = second[0];
        project.git("init --initial-branch main");
        lay_out(&project, &first, config);
        let before = whole_run(&project);
        lay_out(&project, &first, first[0]);
        project.commit();
        lay_out(&project, &second, config);
        let runs = (&before, &whole_run(&project));
        assert_is_the_difference(&project, "--since HEAD", runs);
        project.git("add --all");
        let third = edited(&second, &unstaged);
        lay_out(&project, &third, third[0]);
        assert_is_the_difference(&project, "--staged", runs);
    }
}
