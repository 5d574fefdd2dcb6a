//! `prove` with the runners that need a toolchain other than Rust's. `.ci/run` installs those and runs these.
//!
//! pytest comes from `VIRTUAL_ENV`, and Vitest and Jest from the folder in `RUNNER_MODULES`.

use super::{assert_outcomes, command, files, prove};
use crate::project::{Project, Run};

/// Runs on a project, which it must leave as it was.
fn run(project: &Project, arguments: &str) -> Run {
    let before = files(&project.root);
    let run = prove(project, &format!("--format json {arguments}"));
    assert_eq!(files(&project.root), before);
    run
}

#[track_caller]
fn assert_witnesses_hold(run: &Run) {
    let summary = &run.json()["summary"];
    assert!(
        summary["witnesses_held"].as_u64() > Some(1) && summary["witnesses_refuted"] == 0,
        "{}",
        run.stdout
    );
}

#[test]
#[ignore = "needs pytest"]
fn pytest() {
    let run = run(&Project::from_fixture("observed/python/hostel-bill"), "");
    assert_outcomes(
        &run,
        &[
            "Stay.clear_extras emptied survived",
            "render wrong-part survived",
            "season boundary caught",
        ],
    );
    assert_witnesses_hold(&run);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_follows_imports_fixtures_and_processes() {
    let project = Project::new();
    project.write("src/price.py", "def rate(n):\n    return n * 3\n\ndef fee(n):\n    return n * 4\n\ndef tax(n):\n    return n * 5\n\ndef tip(n):\n    return n * 6\n\nRATE = rate(5)\n");
    project.write("tests/test_price.py", "\
import subprocess, sys, pytest, price
seen = []

@pytest.fixture(scope='module')
def fee():
    return price.fee(5)

def test_first(fee):
    seen.append(1)

def test_shared(fee):
    assert (fee, price.RATE) == (20, 15)

def test_process():
    assert subprocess.check_output([sys.executable, '-c', 'import price; print(price.tax(2))']) == b'10\\n'

def test_needs_the_first():
    assert price.tip(1) != -1 and seen
");
    // As an editable install does, this leads to the user's own tree.
    project.write(
        "../site/shop.pth",
        project.root.join("src").to_str().unwrap(),
    );
    project.write("conftest.py", format!("import os, site\nsite.addsitedir({:?})\nos.environ['PYTHONPATH'] += os.pathsep + {:?}\n", project.home.join("site"), project.root.join("src")));
    let expected = [
        "rate wrong-part caught",
        "fee wrong-part caught",
        "tax wrong-part caught",
        "tip wrong-part not-run",
    ];
    let run = run(&project, "");
    assert_outcomes(&run, &expected);
    assert_eq!(run.each("set_aside", "name"), ["test_needs_the_first"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_can_catch_a_bug_before_it_skips_itself() {
    let project = Project::new();
    project.write("price.py", "def rate(n):\n    return n * 3\n");
    project.write(
        "tests/test_price.py",
        "\
import pytest
from price import rate

def test_is_a_number():
    assert rate(5) > 0

def test_in_euros():
    assert rate(5) == 15
    pytest.skip('no rates of exchange')
",
    );
    assert_outcomes(&run(&project, ""), &["rate wrong-part caught"]);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_on_an_installed_copy_is_bad_input() {
    let project = Project::with_history();
    project.write("../site/price.py", project.read("src/price.py"));
    let run: Run = command(&project, "")
        .env("PYTHONPATH", project.home.join("site"))
        .output()
        .unwrap()
        .into();
    run.assert_refused(&["never load the copy of src/price.py"]);
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_share_a_file_take_turns() {
    let project = Project::new();
    let functions = (0..6).map(|n| format!("def f{n}(n):\n    return n * 2\n\n"));
    project.write("src/price.py", functions.collect::<String>());
    project.write("pytest.ini", "[pytest]\npythonpath = src\n");
    project.write("tests/test_price.py", "\
import os, time, price

def test_all():
    os.mkdir('taken')
    try:
        time.sleep(0.3)
        assert [price.f0(2), price.f1(2), price.f2(2), price.f3(2), price.f4(2), price.f5(2)] == [4] * 6
    finally:
        os.rmdir('taken')
");
    let summary = run(&project, "--jobs 3").json()["summary"].take();
    assert_eq!([&summary["caught"], &summary["survived"]], [6, 6]);
}

#[test]
#[ignore = "needs Node.js"]
fn node_test() {
    let run = run(
        &Project::from_fixture("observed/typescript/courier-quote"),
        "",
    );
    assert_outcomes(
        &run,
        &[
            "Shipment.resetAttempts emptied survived",
            "formatQuote wrong-part survived",
            "zone boundary caught",
        ],
    );
    assert_witnesses_hold(&run);
}

fn assert_finds_the_boundary(runner: &str, extension: &str, [export, import]: [&str; 2]) {
    let project = Project::empty();
    project.write(
        "package.json",
        format!(r#"{{"scripts": {{"test": "{runner}"}}}}"#),
    );
    project.write(&format!("ship.{extension}"), format!("function shipping(total) {{\n  return total >= 300 ? 0 : 5;\n}}\nfunction refund(paid) {{\n  return paid - 2;\n}}\n{export} {{ shipping, refund }};\n"));
    let tests = "describe('shipping', () => {\n  it('costs', () => { expect(shipping(10)).toBe(5); });\n  it('is red', () => { expect(shipping(1)).toBe(9); });\n});\n";
    project.write(
        &format!("ship.test.{extension}"),
        format!("{import}\n{tests}"),
    );
    std::os::unix::fs::symlink(
        std::env::var("RUNNER_MODULES").unwrap(),
        project.root.join("node_modules"),
    )
    .unwrap();
    let run = run(&project, "");
    assert_outcomes(
        &run,
        &[
            "shipping emptied caught",
            "shipping boundary survived",
            "refund emptied unreached",
        ],
    );
    assert_eq!(run.json()["bugs"][1]["tests"][0]["name"], "shipping::costs");
    assert_eq!(run.each("set_aside", "name"), ["shipping::is red"]);
}

#[test]
#[ignore = "needs Vitest"]
fn vitest() {
    let import =
        "import { describe, expect, it } from 'vitest';\nimport { shipping } from './ship';";
    assert_finds_the_boundary("vitest run", "ts", ["export", import]);
}

#[test]
#[ignore = "needs Jest"]
fn jest() {
    assert_finds_the_boundary(
        "jest",
        "js",
        [
            "module.exports =",
            "const { shipping } = require('./ship');",
        ],
    );
}

#[test]
#[ignore = "needs Go"]
fn go_test() {
    let run = run(&Project::from_fixture("observed/go/solar-meter"), "");
    assert_outcomes(
        &run,
        &[
            "Meter.Reset emptied survived",
            "Credit wrong-part survived",
            "Health boundary caught",
        ],
    );
    assert_witnesses_hold(&run);
}

#[test]
#[ignore = "needs Go"]
fn a_go_module_without_generics_keeps_its_other_switches() {
    let project = Project::empty();
    project.write("go.mod", "module shop\n\ngo 1.16\n");
    project.write(
        "shop.go",
        "\
package shop

func Fee(total, paid int) int {
\trest := total - paid
\treturn rest
}

func Refund(paid int) int {
\treturn paid
}
",
    );
    project.write("shop_test.go", "package shop\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(5, 2) != 3 {\n\t\tt.Fail()\n\t}\n}\n");
    // Without its switch, the last would be planted alone, and survive.
    assert_outcomes(
        &run(&project, ""),
        &["Fee wrong-part caught", "Refund emptied unreached"],
    );
}

#[test]
#[ignore = "needs a JDK and Debian's junit5"]
fn java_by_a_command() {
    let project = Project::from_fixture("observed/java/payroll-slip");
    project.write("check", "\
jars=/usr/share/java
javac -J-XX:TieredStopAtLevel=1 -nowarn -proc:none -d classes $(find src -name '*.java') \\
    -cp $jars/junit-jupiter-api.jar:$jars/junit-jupiter-params.jar:$jars/junit-platform-commons.jar:$jars/opentest4j.jar &&
java -XX:TieredStopAtLevel=1 -jar $jars/junit-platform-console-standalone.jar -cp classes --scan-classpath --include-engine junit-jupiter
");
    let run = run(
        &project,
        "--impl src/main/java/payroll/Timesheet.java -- sh check",
    );
    assert_outcomes(
        &run,
        &[
            "Timesheet.clear emptied survived",
            "Timesheet.longShifts boundary caught",
        ],
    );
}

#[test]
#[ignore = "needs Debian's Maven and its plug-ins"]
fn maven() {
    let project = Project::empty();
    project.write(
        ".mvn/maven.config",
        "-Dmaven.repo.local=/usr/share/maven-repo",
    );
    project.write("pom.xml", "\
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
</project>
");
    project.write(
        "src/main/java/Ship.java",
        "class Ship {\n    static int shipping(int total) {\n        return total >= 300 ? 0 : 5;\n    }\n}\n",
    );
    project.write(
        "src/test/java/ShipTest.java",
        "public class ShipTest {\n    @org.junit.Test\n    public void costs() {\n        org.junit.Assert.assertEquals(5, Ship.shipping(10));\n    }\n}\n",
    );
    assert_outcomes(
        &run(&project, ""),
        &[
            "Ship.shipping emptied caught",
            "Ship.shipping boundary survived",
        ],
    );
}

#[test]
#[ignore = "needs Vitest"]
fn another_suite_of_the_file_refutes_no_witness() {
    let project = Project::empty();
    project.write("package.json", r#"{"scripts": {"test": "vitest run"}}"#);
    project.write(
        "fee.ts",
        "export function lateFee(days: number): number {\n  return days * 3;\n}\n",
    );
    project.write(
        "fee.test.ts",
        "\
import { beforeAll, describe, expect, it } from 'vitest';
import { lateFee } from './fee';

it('late fee grows by the day', () => { const days = 4; expect(days * 3).toBe(12); });

describe('with set-up', () => {
  beforeAll(() => { expect(lateFee(2)).toBe(6); });
  it('charges five days', () => { expect(lateFee(5)).toBe(15); });
});
",
    );
    let modules = std::env::var("RUNNER_MODULES").unwrap();
    std::os::unix::fs::symlink(modules, project.root.join("node_modules")).unwrap();
    assert_eq!(run(&project, "").each("witnesses", "outcome"), ["held"]);
}
