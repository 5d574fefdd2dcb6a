//! A small Python project in a temporary folder, and ways to run git and the binary in it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use serde_json::Value;
use tempfile::TempDir;

pub const TESTS: &str = "tests/test_price.py";
pub const IMPORT: &str = "from price import discount\n";
const IMPLEMENTATION: &str = "\
def discount(price, percent):
    return round(price * (1 - percent / 100), 2)
";

/// A real check. Tests that differ in `price` differ in body.
pub fn honest(name: &str, price: u32) -> String {
    let expected = price / 2;
    format!("\n\ndef {name}():\n    assert discount({price}, 50) == {expected}\n")
}

/// [`honest`], weakened until it is a mirror.
pub fn mirror(name: &str, price: u32) -> String {
    format!("\n\ndef {name}():\n    assert discount({price}, 50) is not None\n")
}

/// A test with one more line above it, such as a decorator or a comment.
pub fn under(line: &str, test: &str) -> String {
    format!("\n\n{line}\n{}", test.trim_start())
}

pub struct Project {
    pub root: PathBuf,
    /// Holds the project, and serves as the user's home.
    pub home: PathBuf,
    _folder: TempDir,
}

impl Project {
    pub fn empty() -> Self {
        let folder = TempDir::new().unwrap();
        let home = dunce::canonicalize(folder.path()).unwrap();
        Project {
            root: home.join("my shop"),
            home,
            _folder: folder,
        }
    }

    /// A copy of a folder under `fixtures/`.
    pub fn from_fixture(name: &str) -> Self {
        let project = Project::empty();
        let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures");
        let fixture = fixtures.join(name);
        for entry in walkdir::WalkDir::new(&fixture) {
            let path = entry.unwrap().into_path();
            if path.is_file() {
                let inner = path.strip_prefix(&fixture).unwrap().to_str().unwrap();
                project.write(inner, fs::read(&path).unwrap());
            }
        }
        project
    }

    /// An implementation, with no tests and no repository.
    pub fn new() -> Self {
        let project = Project::empty();
        project.write("pyproject.toml", "[project]\nname = \"shop\"\n");
        project.write("src/price.py", IMPLEMENTATION);
        project
    }

    /// A repository whose `main` has the mirror `test_old` and the real `test_half`, on a branch.
    pub fn with_history() -> Self {
        let project = Project::new();
        project.write_tests(TESTS, &[mirror("test_old", 60), honest("test_half", 80)]);
        project.git("init --initial-branch main");
        project.commit();
        project.git("switch --create work");
        project
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn write_tests(&self, path: &str, tests: &[String]) {
        self.write(path, IMPORT.to_owned() + &tests.concat());
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, self.read(path) + text);
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old}");
        self.write(path, text.replace(old, new));
    }

    pub fn rename(&self, old: &str, new: &str) {
        self.write(new, self.read(old));
        fs::remove_file(self.root.join(old)).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --allow-empty --message change");
    }

    /// Arguments are split at spaces, here and in [`Project::run`].
    pub fn git(&self, arguments: &str) {
        let output = self.command("git", arguments).output().unwrap();
        assert!(output.status.success(), "git {arguments}: {output:?}");
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.run_in(".", arguments, "")
    }

    pub fn run_in(&self, folder: &str, arguments: &str, input: &str) -> Run {
        let mut command = assert_cmd::Command::from_std(self.binary(arguments));
        command.current_dir(self.root.join(folder));
        command.write_stdin(input).timeout(Duration::from_secs(120));
        Run::from(command.output().unwrap())
    }

    /// Runs with the JSON report.
    pub fn audit(&self, arguments: &str) -> Run {
        self.run(&format!("{arguments} --format json"))
    }

    pub fn binary(&self, arguments: &str) -> Command {
        self.command(env!("CARGO_BIN_EXE_mirror-audit"), arguments)
    }

    /// Isolated from the developer's own git settings, and from any hook that runs these tests.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        for (name, _) in std::env::vars_os() {
            let name = name.to_string_lossy();
            if name.starts_with("GIT_") || name.contains("COLOR") || name == "XDG_CONFIG_HOME" {
                command.env_remove(&*name);
            }
        }
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
        }
        command
            .env("HOME", &self.home)
            .env("MIRROR_AUDIT_CACHE_DIR", self.home.join(".cache"))
            .env_remove("MIRROR_AUDIT_NO_CACHE")
            .env_remove("MIRROR_AUDIT_ALLOW")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command
            .current_dir(&self.root)
            .args(arguments.split_whitespace());
        command
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Run {
            code: output.status.code().expect("it was killed"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no report: {self:?}"))
    }

    /// One field of each item in one of the report's lists.
    #[track_caller]
    pub fn each(&self, list: &str, field: &str) -> Vec<String> {
        let text = |item: &Value| item[field].as_str().unwrap().to_owned();
        (self.json()[list].as_array().unwrap().iter().map(text)).collect()
    }

    /// The run blames just these tests, and fails if there are any.
    #[track_caller]
    pub fn assert_new(&self, expected: &[&str]) {
        let report = self.json();
        let tests = report["tests"].as_array().unwrap().iter();
        let new = tests.filter(|test| test["new"] == true);
        let names: Vec<_> = new.map(|test| test["name"].as_str().unwrap()).collect();
        assert_eq!(names, expected, "{}", self.stdout);
        assert_eq!(self.code, i32::from(!expected.is_empty()), "{self:?}");
    }

    /// Exit 2, no report, and a message with each of these phrases.
    #[track_caller]
    pub fn assert_refused(&self, phrases: &[&str]) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{self:?}");
        self.assert_says(phrases);
    }

    #[track_caller]
    pub fn assert_says(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.stderr.contains(phrase), "no {phrase:?} in {self:?}");
        }
    }

    #[track_caller]
    pub fn assert_reports(&self, phrases: &[&str]) {
        for phrase in phrases {
            assert!(self.stdout.contains(phrase), "no {phrase:?} in {self:?}");
        }
    }
}
