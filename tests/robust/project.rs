//! A project in a temporary folder, with one function `f` in each language.

use std::fs;
use std::path::Path;
use std::time::Duration;

use assert_cmd::Command;
use serde::Deserialize;
use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

#[derive(Clone, Copy, Debug)]
pub enum Language {
    Python,
    TypeScript,
    Rust,
    Go,
    Java,
}

pub use Language::{Go, Java, Python, Rust, TypeScript};

pub const LANGUAGES: [Language; 5] = [Python, TypeScript, Rust, Go, Java];

impl Language {
    pub fn path(self, stem: &str) -> String {
        match self {
            Python => format!("tests/test_{stem}.py"),
            TypeScript => format!("tests/{stem}.test.ts"),
            Rust => format!("tests/{stem}.rs"),
            Go => format!("tests/{stem}/shop_test.go"),
            Java => format!("src/test/java/{stem}/ShopTest.java"),
        }
    }

    pub fn import(self) -> &'static str {
        match self {
            Python => "from shop import f\n",
            TypeScript => "import { f } from '../src/shop'\n",
            Rust => "use shop::f;\n",
            Go => "package t; import (\"testing\"; \"shop/src\"); var f = src.F\n",
            Java => {
                "import org.junit.*; import static org.junit.Assert.*; import static shop.Shop.f; class ShopTest {\n"
            }
        }
    }

    /// A file that holds these tests.
    pub fn holding(self, tests: &str) -> String {
        let end = if matches!(self, Java) { "}\n" } else { "" };
        format!("{}{tests}{end}", self.import())
    }

    pub fn test(self, name: &str, body: &str) -> String {
        match self {
            Python => format!("def {name}():\n    {body}\n"),
            TypeScript => format!("it('{name}', async () => {{\n    {body}\n}})\n"),
            Rust => format!("#[test]\nfn {name}() {{\n    {body}\n}}\n"),
            Go => format!("func T{}(t *testing.T) {{\n    {body}\n}}\n", &name[1..]),
            Java => format!("@Test\npublic void {name}() {{\n    {body}\n}}\n"),
        }
    }

    pub fn equal(self, actual: &str, expected: &str) -> String {
        match self {
            Python => format!("assert {actual} == {expected}"),
            TypeScript => format!("expect({actual}).toBe({expected})"),
            Rust => format!("assert_eq!({actual}, {expected});"),
            Go => format!("if {actual} != {expected} {{ t.Fail() }}"),
            Java => format!("assertEquals({expected}, {actual});"),
        }
    }

    /// `test_first`, which ends in a real check, and then the mirror `test_last`.
    pub fn file(self, top_level: &str, statement: &str) -> String {
        let body = format!("{statement}\n    {}", self.equal("f(20)", "41"));
        let first = self.test("test_first", &body);
        let last = self.test("test_last", &self.equal("f(3)", "f(3)"));
        self.holding(&format!("{top_level}\n{first}{last}"))
    }
}

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Project(TempDir::with_prefix("my shop").unwrap());
        project.write("Cargo.toml", "[package]\nname = \"shop\"\n");
        project.write("src/shop.py", "def f(x):\n    return x * 2 + 1\n");
        project.write("src/shop.ts", "export const f = (x) => x * 2 + 1\n");
        project.write("src/lib.rs", "pub fn f(x: u32) -> u32 { x * 2 + 1 }\n");
        project.write("pom.xml", "<project/>\n");
        project.write("src/main/java/shop/Shop.java", "package shop;\npublic class Shop { public static int f(int x) { return x * 2 + 1; } }\n");
        project.write("go.mod", "module shop\n");
        project.write(
            "src/shop.go",
            "package src\nfunc F(x int) int { return x*2 + 1 }\n",
        );
        project
    }

    /// A copy of a folder under `fixtures/`, with `edit` applied to each file.
    pub fn from_fixtures(folder: &str, mut edit: impl FnMut(Vec<u8>) -> Vec<u8>) -> Self {
        let project = Project(TempDir::with_prefix("copy").unwrap());
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
        let original = fixtures.join(folder);
        for entry in WalkDir::new(&original).sort_by_file_name() {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let relative = path.strip_prefix(&original).unwrap();
                project.write(relative, edit(fs::read(&path).unwrap()));
            }
        }
        project
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The timeout only ends a run that hangs.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mirror-audit"));
        command.env("MIRROR_AUDIT_NO_CACHE", "1");
        command.current_dir(&self.0).args(["--format", "json"]);
        command.timeout(Duration::from_secs(600));
        command
    }

    pub fn audit(&self) -> Report {
        Report::of(&mut self.command())
    }
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Report {
    pub tests: Vec<Value>,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Deserialize, PartialEq)]
pub struct Warning {
    pub path: String,
    pub line: usize,
    pub kind: String,
    pub message: String,
}

impl Report {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("no report: {output:?}"))
    }

    pub fn tests_in(&self, path: &str) -> impl Iterator<Item = &Value> {
        self.tests.iter().filter(move |test| test["path"] == path)
    }

    /// Each test of a file as its name followed by `mirror` or its status.
    pub fn verdicts(&self, path: &str) -> Vec<String> {
        let verdict = |test: &Value| {
            let status = test["status"].as_str().unwrap();
            let verdict = if test["mirror"] == true {
                "mirror"
            } else {
                status
            };
            // Go needs a capital.
            let name = test["name"]
                .as_str()
                .unwrap()
                .replace("Test_", "test_")
                .replace("ShopTest::", "");
            format!("{name} {verdict}")
        };
        self.tests_in(path).map(verdict).collect()
    }

    pub fn warnings_in(&self, path: &str) -> Vec<&Warning> {
        self.warnings.iter().filter(|it| it.path == path).collect()
    }
}

/// The verdicts on a [`Language::file`] that is read as it should be.
pub const INTACT: [&str; 2] = ["test_first scored", "test_last mirror"];

/// Audits each source as a file of its own, and gives their paths.
pub fn audit_each(sources: &[(Language, String)]) -> (Report, Vec<String>) {
    let project = Project::new();
    let mut paths = Vec::new();
    for (index, (language, source)) in sources.iter().enumerate() {
        paths.push(language.path(&format!("case{index}")));
        project.write(&paths[index], source);
    }
    project.write(Python.path("plain"), Python.file("", "pass"));
    let report = project.audit();
    assert_eq!(report.verdicts(&Python.path("plain")), INTACT);
    (report, paths)
}
