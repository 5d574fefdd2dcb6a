//! What watches a function is the same when only part of a project is read.

use crate::project::Project;

const GO_TEST: &str = "package shop\nimport \"testing\"\nfunc TestPay(t *testing.T) { if Pay(Card{}) != 7 { t.Fatal(\"wrong\") } }\n";

fn committed(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    files
        .iter()
        .for_each(|(path, text)| project.write(path, text));
    project.git("init --initial-branch main");
    project.commit();
    project
}

#[test]
fn a_method_is_untested_while_its_class_in_another_file_has_no_object() {
    let project = committed(&[
        ("go.mod", "module e.test/shop"),
        (
            "pay.go",
            "package shop\ntype Payer interface{ Fee() int }\nfunc Pay(p Payer) int { return p.Fee() + 1 }\n",
        ),
        ("card.go", "package shop\ntype Card struct{}\n"),
        ("cash.go", "package shop\ntype Cash struct{}\n"),
        (
            "fees.go",
            "package shop\nfunc (c Card) Fee() int { return 6 }\nfunc (d Cash) Fee() int { return 2 }\n",
        ),
        ("pay_test.go", GO_TEST),
    ]);
    project.replace("fees.go", "return 6", "return 2 * 3");
    project.replace("fees.go", "return 2 }", "return 1 + 1 }");
    assert_eq!(
        project.audit("--since HEAD").each("changes", "name"),
        ["Cash.Fee"]
    );
}

#[test]
fn a_function_is_watched_however_many_files_lie_between_it_and_its_test() {
    let project = committed(&[
        ("pyproject.toml", ""),
        (
            "m0.py",
            "def f0(a):\n    return a * 2\ndef idle(a):\n    return a * 3\n",
        ),
        (
            "tests/test_m.py",
            "from m9 import f9\ndef test_m():\n    assert f9(1) == 11\n",
        ),
    ]);
    for (inner, outer) in (0..9).zip(1..) {
        let code = format!(
            "from m{inner} import f{inner}\ndef f{outer}(a):\n    return f{inner}(a) + 1\n"
        );
        project.write(&format!("m{outer}.py"), code);
    }
    project.commit();
    project.replace("m0.py", "a * 2", "a + a");
    project.replace("m0.py", "a * 3", "a + a + a");
    assert_eq!(
        project.audit("--since HEAD").each("changes", "name"),
        ["idle"]
    );
}

#[test]
fn a_package_is_read_with_those_that_it_uses_and_those_that_its_tests_may_start() {
    let project = committed(&[
        ("cart/package.json", r#"{"name": "cart"}"#),
        (
            "cart/index.js",
            "import { Runner } from '../runner'\n\
            class Job { work() { return 4 } }\n\
            export function total() { return new Runner().run(new Job()) }\n\
            export function banner() { return 'shop' }\n",
        ),
        (
            "cart/cart.test.js",
            "import { total } from '.'\ntest('total', () => { expect(total()).toBe(5) })\n",
        ),
        ("runner/package.json", "{}"),
        (
            "runner/index.js",
            "export class Runner { run(job) { return job.work() + 1 } }\n",
        ),
        ("cli/package.json", r#"{"dependencies": {"cart": "*"}}"#),
        (
            "cli/main.js",
            "import { banner } from '../cart'\nconsole.log(banner())\n",
        ),
        ("other/package.json", "{}"),
        (
            "other/broken.js",
            "export function unused() { return = 1 }\n",
        ),
    ]);
    let untested = || {
        let run = project.run_in("cart", "functions --strict --format json", "");
        assert_eq!(run.code, 0, "{run:?}");
        let all = run
            .each("functions", "name")
            .into_iter()
            .zip(run.each("functions", "status"));
        Vec::from_iter(all.filter(|it| it.1 == "untested").map(|it| it.0))
    };
    assert_eq!(untested(), ["banner"]);
    project.append(
        "cart/cart.test.js",
        "import { execSync } from 'child_process'\n\
        test('cli', () => { expect(execSync('shop').toString()).toBe('shop') })\n",
    );
    assert_eq!(untested(), [""; 0]);
}

#[test]
fn a_project_too_large_to_hold_at_once_loses_no_function_and_no_warning() {
    let project = committed(&[("pyproject.toml", ""), ("zero.py", &"\0".repeat(900))]);
    let padding = format!("# {}\n", "x".repeat(20_000));
    for at in 0..450 {
        let code = format!("{padding}def f{at}(a):\n    return a * 2\n");
        project.write(&format!("m{at}.py"), code);
        let test = format!("import m{at}\ndef test_f():\n    assert m{at}.f{at}(4) == 8\n");
        project.write(&format!("tests/test_{at}.py"), test);
    }
    let run = project.audit("functions");
    assert_eq!(run.each("functions", "status"), ["tested"; 450]);
    assert_eq!(run.each("warnings", "path"), ["zero.py"]);
}
