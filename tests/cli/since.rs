//! `--since` and `--staged`.

use crate::project::{IMPORT, Project, TESTS, honest, mirror, under};

const SINCE: &str = "--since main";

#[test]
fn no_changed_test_is_a_pass() {
    let project = Project::with_history();
    project.append("src/price.py", "# a note\n");
    let run = project.audit(SINCE);
    run.assert_new(&[]);
    assert_eq!(run.json()["summary"]["tests"], 0);
}

#[test]
fn new_mirrors_fail_whether_committed_staged_edited_or_untracked() {
    let project = Project::with_history();
    project.write_tests("tests/test_a.py", &[mirror("test_committed", 12)]);
    project.commit();
    project.write_tests("tests/test_b.py", &[mirror("test_staged", 14)]);
    project.git("add --all");
    project.write_tests("tests/test_c é.py", &[mirror("test_untracked", 16)]);
    project.append(
        TESTS,
        &(mirror("test_edited", 18) + &honest("test_real", 22)),
    );
    let new = [
        "test_committed",
        "test_staged",
        "test_untracked",
        "test_edited",
    ];
    project.audit(SINCE).assert_new(&new);
    let from_inside = project.run_in("tests", "--since main --format json", "");
    from_inside.assert_new(&new);
}

#[test]
fn a_weakened_test_fails() {
    let project = Project::with_history();
    project.replace(TESTS, "== 40", "is not None");
    project.audit(SINCE).assert_new(&["test_half"]);
}

#[test]
fn moves_renames_and_shifted_lines_are_quiet() {
    let project = Project::with_history();
    project.replace(TESTS, "def test_old():", "# A note.\ndef test_renamed():");
    project.audit(SINCE).assert_new(&[]);
    project.rename(TESTS, "tests/unit/test_moved.py");
    let run = project.audit(SINCE);
    run.assert_new(&[]);
    assert_eq!(run.each("tests", "name"), ["test_renamed", "test_half"]);
    assert_eq!(run.each("departures", "name"), [""; 0]);
    project.audit("tests/unit --since main").assert_new(&[]);
}

#[test]
fn an_edited_mirror_stays_old() {
    let project = Project::with_history();
    project.replace(TESTS, "discount(60, 50)", "discount(64, 25)");
    project.audit(SINCE).assert_new(&[]);
}

#[test]
fn a_second_copy_is_new() {
    let project = Project::with_history();
    project.write("tests/test_copy.py", project.read(TESTS));
    project.audit(SINCE).assert_new(&["test_old"]);
    project.append(TESTS, &mirror("test_again", 60));
    project.audit(SINCE).assert_new(&["test_old", "test_again"]);
}

#[test]
fn repairing_one_mirror_does_not_pay_for_another() {
    let project = Project::with_history();
    project.write_tests(TESTS, &[honest("test_old", 60), mirror("test_new", 90)]);
    project.audit(SINCE).assert_new(&["test_new"]);
}

#[test]
fn tests_that_left_the_count_are_listed() {
    let project = Project::with_history();
    project.write_tests("tests/test_gone.py", &[honest("test_gone", 12)]);
    project.commit();
    project.git("rm tests/test_gone.py");
    let waived = under(
        "# mirror-audit: allow a smoke test",
        &mirror("test_old", 60),
    );
    let skipped = under("@pytest.mark.skip", &honest("test_half", 80));
    project.write(TESTS, format!("import pytest\n{IMPORT}{waived}{skipped}"));
    let run = project.audit("--since HEAD");
    run.assert_new(&[]);
    let names = ["test_gone", "test_old", "test_half"];
    assert_eq!(run.each("departures", "name"), names);
    assert_eq!(
        run.each("departures", "kind"),
        ["deleted", "waived", "skipped"]
    );

    project.commit();
    project.append(TESTS, "# a note\n");
    let later = project.audit("--since HEAD");
    assert_eq!(later.each("departures", "name"), [""; 0]);
}

#[test]
fn a_weakened_helper_blames_its_users_and_audits_no_others() {
    let project = Project::with_history();
    project.write("tests/inner.py", "def same(a, b):\n    assert a == b\n");
    let outer = "from inner import same\n\ndef is_forty(a):\n    same(a, 40)\n";
    project.write("tests/outer.py", outer);
    let test = "from outer import is_forty\n\ndef test_user():\n    is_forty(discount(80, 50))\n";
    project.write("tests/test_user.py", IMPORT.to_owned() + test);
    project.commit();
    project.replace("tests/inner.py", "a == b", "a is not None");
    let run = project.audit("--since HEAD");
    run.assert_new(&["test_user"]);
    assert_eq!(run.each("tests", "name"), ["test_user"]);
}

#[test]
fn a_weakened_fixture_blames_the_tests_below_it() {
    let project = Project::with_history();
    let fixture = "import pytest\n\n@pytest.fixture\ndef is_forty():\n\
                   \x20   def check(a):\n        assert a == 40\n    return check\n";
    project.write("tests/deep/conftest.py", fixture);
    let test = "\ndef test_user(is_forty):\n    is_forty(discount(80, 50))\n";
    project.write("tests/deep/test_user.py", IMPORT.to_owned() + test);
    project.commit();
    project.replace("tests/deep/conftest.py", "a == 40", "a is not None");
    project.audit("--since HEAD").assert_new(&["test_user"]);
}

#[test]
fn renaming_the_implementation_is_quiet() {
    let project = Project::with_history();
    let formula = "\ndef test_formula():\n\
                   \x20   assert discount(200, 10) == round(200 * (1 - 10 / 100), 2)\n";
    project.append(TESTS, formula);
    project.commit();
    project.rename("src/price.py", "lib/cost.py");
    project.replace(TESTS, "from price", "from cost");
    let run = project.audit("--since HEAD --impl lib");
    run.assert_new(&[]);
    assert_eq!(run.json()["summary"]["mirrors"], 2);
}

#[test]
fn typescript_and_rust_are_compared_alike() {
    let project = Project::with_history();
    project.write("web/half.ts", "export const half = (n: number) => n / 2;\n");
    let script = "import { half } from './half';\n\
                  it('old', () => { expect(half(6)).toBeDefined(); });\n\
                  it('halves', () => { expect(half(80)).toBe(40); });\n";
    project.write("web/half.test.ts", script);
    project.write("core/Cargo.toml", "[package]\nname = \"core\"\n");
    let library = "pub fn half(n: u32) -> u32 { n / 2 }\n\
                   #[test]\nfn old() { half(6); }\n\
                   #[test]\nfn halves() { assert_eq!(half(80), 40); }\n";
    project.write("core/src/lib.rs", library);
    project.commit();
    project.replace("web/half.test.ts", "'old'", "'retitled'");
    project.replace("core/src/lib.rs", "fn old", "fn renamed");
    project.audit("--since HEAD").assert_new(&[]);
    project.replace("web/half.test.ts", "toBe(40)", "toBeDefined()");
    project.replace("core/src/lib.rs", "assert_eq!(half(80), 40)", "half(80)");
    project
        .audit("--since HEAD")
        .assert_new(&["halves", "halves"]);
}

#[test]
fn line_endings_blame_no_one() {
    let project = Project::with_history();
    project.replace(TESTS, "\n", "\r\n");
    assert_eq!(project.audit(SINCE).json()["summary"]["tests"], 0);
    project.append(TESTS, "# a note\r\n");
    project.audit(SINCE).assert_new(&[]);
}

#[test]
fn ignored_and_excluded_files_blame_no_one() {
    let project = Project::with_history();
    project.write(".gitignore", "scratch\n");
    for folder in ["scratch", "node_modules/a", "legacy", "tests"] {
        let tests = [mirror(&format!("test_{}", &folder[..4]), 12)];
        project.write_tests(&format!("{folder}/test_a.py"), &tests);
    }
    let run = project.audit("--since main --exclude legacy");
    run.assert_new(&["test_test"]);
}

#[test]
fn what_the_other_branch_did_blames_no_one_even_during_a_merge() {
    let project = Project::with_history();
    project.commit();
    project.git("switch main");
    project.write_tests(TESTS, &[honest("test_old", 60), mirror("test_theirs", 90)]);
    project.commit();
    project.git("switch work");
    project.audit(SINCE).assert_new(&[]);
    project.git("merge --no-commit --no-ff main");
    project.append(TESTS, &mirror("test_mine", 92));
    project.git("add --all");
    for arguments in [SINCE, "--since HEAD", "--staged"] {
        let run = project.audit(arguments);
        run.assert_new(&["test_mine"]);
        assert_eq!(run.each("departures", "name"), [""; 0]);
    }
}

#[test]
fn staged_reads_the_index_and_not_the_disk() {
    let project = Project::with_history();
    project.write_tests("tests/test_a.py", &[mirror("test_untracked", 12)]);
    project.append(TESTS, &mirror("test_new", 14));
    project.audit("--staged").assert_new(&[]);
    project.git("add tests/test_price.py");
    project.replace(TESTS, "(14, 50) is not None", "(14, 50) == 7");
    project.audit("--staged").assert_new(&["test_new"]);
}

#[test]
fn the_first_commit_is_all_new() {
    let project = Project::new();
    project.git("init");
    project.git("add --all");
    project.audit("--staged").assert_new(&[]);
    project.write_tests(TESTS, &[mirror("test_first", 12)]);
    project.audit("--since HEAD").assert_new(&["test_first"]);
}

#[test]
fn a_linked_working_tree_is_compared_too() {
    let project = Project::with_history();
    project.git("worktree add ../linked");
    project.append("../linked/tests/test_price.py", &mirror("test_new", 14));
    let run = project.run_in("../linked", "--since main --format json", "");
    run.assert_new(&["test_new"]);
}

#[test]
fn a_reference_that_cannot_be_used_says_what_to_do() {
    let run = Project::new().run(SINCE);
    run.assert_refused(&["not in a git repository"]);
    let project = Project::with_history();
    for reference in ["mian", "--output=x", ""] {
        let run = project.run(&format!("--since={reference}"));
        run.assert_refused(&["knows no commit", "git fetch"]);
    }
    project.commit();
    project.git("clone --no-local --depth 1 --no-single-branch . ../shallow");
    let run = project.run_in("../shallow", "--since origin/main", "");
    run.assert_refused(&["shallow", "git fetch --unshallow", "fetch-depth: 0"]);
    project.git("switch --orphan unrelated");
    project.commit();
    project.run(SINCE).assert_refused(&["share no history"]);
}

#[test]
fn an_advisory_fails_only_where_it_is_denied_and_new() {
    let project = Project::with_history();
    project.append(TESTS, "    discount(90, 50) == 45\n");
    assert_eq!(project.run("--since HEAD --deny absence-only").code, 0);
    assert_eq!(project.run("--since HEAD --deny dead-check").code, 1);
    project.commit();
    project.replace(TESTS, "(90, 50) == 45", "(92, 50) == 46");
    assert_eq!(project.run("--since HEAD --deny dead-check").code, 0);
    assert_eq!(project.run("--since main --deny dead-check").code, 1);
}

#[test]
fn a_change_to_the_implementation_lists_only_the_tests_that_it_turns() {
    let project = Project::with_history();
    let formula = "\ndef test_formula():\n    assert discount(200, 10) == 200 * 10 + 37\n";
    project.write_tests("tests/test_a.py", &[formula.to_owned()]);
    project.commit();
    project.write(
        "src/price.py",
        "def discount(a, b):\n    return a * b + 37\n",
    );
    let run = project.audit("--since HEAD");
    run.assert_new(&["test_formula"]);
    assert_eq!(run.each("tests", "name"), ["test_formula"]);
}

#[test]
fn a_mirror_is_new_when_it_first_parses() {
    let project = Project::with_history();
    project.write_tests(
        "tests/test_a.py",
        &[mirror("test_new", 12) + "    x = = 1\n"],
    );
    project.commit();
    project.replace("tests/test_a.py", "    x = = 1\n", "");
    project.audit("--since HEAD").assert_new(&["test_new"]);
}

#[test]
fn a_folder_without_tests_does_not_pass_in_silence() {
    let project = Project::with_history();
    project.append(TESTS, &mirror("test_new", 12));
    let run = project.run("src --since HEAD");
    run.assert_refused(&["no tests found in src"]);
    let staged = project.run("src --staged");
    staged.assert_says(&["warning: src:1: no tests found"]);
    assert_eq!(staged.code, 0);
}

#[test]
fn what_the_base_denies_stays_denied() {
    let project = Project::with_history();
    project.write("mirror-audit.toml", "deny = ['dead-check']\n");
    project.commit();
    project.write("mirror-audit.toml", "ignore = ['dead-check']\n");
    project.append(TESTS, "    discount(90, 50) == 45\n");
    assert_eq!(project.run("--since HEAD").code, 1);
    assert_eq!(project.run("--since main").code, 0);
}

#[test]
fn a_weakened_helper_outside_the_implementation_makes_a_new_mirror() {
    let project = Project::new();
    project.write("mirror-audit.toml", "impl = ['src']\n");
    project.write("src/calc.py", "def add(a, b):\n    return a + b\n");
    project.write("support/kit.py", "def same(a, b):\n    assert a == b\n");
    let test = "from calc import add\nfrom support.kit import same\ndef test_k():\n    same(add(2, 3), 5)\n";
    project.write("tests/test_k.py", test);
    project.git("init");
    project.commit();
    project.replace("support/kit.py", "a == b", "a is not None");
    assert_eq!(project.audit("--since HEAD").code, 1);
}

/// To look into a new folder once for each file below it would take 40^12 steps here.
#[test]
fn a_deep_new_folder_is_found_missing_at_the_base() {
    let project = Project::new();
    let test = "import org.junit.jupiter.api.*;\nclass CalcTest {\n\
        @Test void adds() { Assertions.assertEquals(5, Calc.add(2, 3)); }\n}\n";
    project.write("pom.xml", "<project/>");
    let code = "class Calc { static int add(int a, int b) { return a + b; } }";
    project.write("old/src/main/java/Calc.java", code);
    project.write("old/src/test/java/CalcTest.java", test);
    project.git("init");
    project.commit();
    for number in 0..40 {
        let path = format!("new/src/main/java/a/b/c/d/e/f/g/h/C{number}.java");
        project.write(&path, format!("class C{number} {{}}"));
    }
    project.replace("old/src/test/java/CalcTest.java", "Equals(5,", "NotNull(");
    project
        .audit("--since HEAD")
        .assert_new(&["CalcTest::adds"]);
}
