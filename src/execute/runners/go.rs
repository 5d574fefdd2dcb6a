//! `go test`: one test program for each package that can reach a bug.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::programs::{Program, Programs};
use super::{Isolation, Request, Run, Runner, TestId};
use crate::execute::lab::Lab;

pub struct Go<'l> {
    pub lab: &'l Lab,
    /// That of go.mod. All paths here are in the copy.
    pub folder: PathBuf,
    pub test_files: Vec<PathBuf>,
    pub files_with_bugs: Vec<PathBuf>,
    pub tests: Programs,
}

fn go(folder: &Path, arguments: &[&str]) -> Program {
    let go = Program {
        path: "go".into(),
        arguments: Vec::new(),
        folder: folder.to_owned(),
        environment: Vec::new(),
    };
    go.with(arguments)
}

impl Go<'_> {
    /// The tests of the package in a folder, or the output of a build that fails.
    fn build_package(&self, folder: &Path) -> Result<Result<Vec<(TestId, Program)>, String>> {
        let path = self.lab.journal().path.with_extension("test.exe");
        let arguments = [
            "test",
            "-c",
            "-vet=off",
            "-gcflags=-e",
            "-o",
            &path.to_string_lossy(),
            &folder.to_string_lossy(),
        ];
        let (succeeded, output) = go(&self.folder, &arguments).ask(self.lab)?;
        if !succeeded {
            return Ok(Err(output));
        }
        let program = Program {
            path,
            ..go(folder, &["-test.list", "^(Test|Example|Fuzz)"])
        };
        let list = program.ask(self.lab)?.1;
        let is_name = |it: &&str| {
            ["Test", "Example", "Fuzz"]
                .iter()
                .any(|start| it.starts_with(start))
                && !it.contains(' ')
        };
        let test = |name| {
            (
                TestId::new(folder, name),
                program.with(&["-test.paniconexit0", "-test.run", &format!("^{name}$")]),
            )
        };
        Ok(Ok(list.lines().filter(is_name).map(test).collect()))
    }
}

impl Runner for Go<'_> {
    fn name(&self) -> String {
        "go test".to_owned()
    }

    fn isolation(&self) -> Isolation {
        Isolation::Test
    }

    fn build(&mut self) -> Result<Option<String>> {
        let format = "{{.ImportPath}}\t{{.Dir}}\t{{join .Deps \",\"}}\t{{join .TestImports \",\"}},{{join .XTestImports \",\"}}";
        let (succeeded, list) = go(
            &self.folder,
            &["list", "-e", "-test", "-deps", "-f", format, "./..."],
        )
        .ask(self.lab)?;
        if !succeeded {
            return Ok(Some(list));
        }
        let rows: Vec<[&str; 4]> = list
            .lines()
            .filter_map(|it| Vec::from_iter(it.split('\t')).try_into().ok())
            .collect();
        let holds = |files: &[PathBuf], folder: &str| {
            files.iter().any(|it| it.parent() == Some(folder.as_ref()))
        };
        let changed: Vec<_> = rows
            .iter()
            .filter(|it| holds(&self.files_with_bugs, it[1]))
            .map(|it| it[0])
            .collect();
        // A test that starts a program may build any package.
        let starts_programs = |folder: &str| {
            rows.iter()
                .any(|it| it[1] == folder && it[3].split(',').any(|it| it == "os/exec"))
        };
        let may_reach = |needs: &str| needs.split(',').any(|it| changed.contains(&it));
        let wanted = rows.iter().filter(|[name, folder, needs, _]| {
            name.ends_with(".test")
                && holds(&self.test_files, folder)
                && (may_reach(needs) || starts_programs(folder))
        });
        let folders: Vec<_> = wanted.map(|it| Path::new(it[1])).collect();
        let (mut tests, mut errors) = (Programs::default(), String::new());
        for built in self
            .lab
            .each(&folders, |folder| self.build_package(folder))?
        {
            match built {
                Ok(found) => tests.0.extend(found),
                Err(output) => errors += &format!("{output}\n"),
            }
        }
        self.tests = tests;
        Ok(Some(errors).filter(|it| !it.is_empty()))
    }

    fn run(&self, request: Request) -> Result<Run> {
        self.tests.run(self.lab, request)
    }
}
