//! Cargo: one build of the test programs, on a copy of the dependencies that the user has built.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use serde_json::Value;
use walkdir::WalkDir;

use super::programs::{Program, Programs};
use super::{Isolation, Request, Run, Runner, TestId};
use crate::execute::lab::Lab;

pub struct Cargo<'l> {
    lab: &'l Lab,
    cargo: Program,
    /// `--workspace`, at the root of one.
    packages: &'static [&'static str],
    tests: Programs,
}

impl<'l> Cargo<'l> {
    pub fn new(lab: &'l Lab, folder: &Path) -> Self {
        reuse_dependencies(lab, folder);
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let is_root = manifest
            .parse::<toml::Table>()
            .is_ok_and(|it| it.contains_key("workspace"));
        let cargo = Program {
            path: "cargo".into(),
            arguments: Vec::new(),
            folder: lab.scratch.twin(folder),
            // What it would keep for a later build is thrown away.
            environment: vec![("CARGO_INCREMENTAL".into(), "0".into())],
        };
        let packages: &[_] = if is_root { &["--workspace"] } else { &[] };
        Cargo {
            lab,
            cargo,
            packages,
            tests: Programs::default(),
        }
    }

    /// The tests of one program that cargo has built.
    fn list(
        &self,
        artifact: &Value,
        libraries: &[PathBuf],
        binaries: &[(String, OsString)],
    ) -> Result<Vec<(TestId, Program)>> {
        let path = |value: &Value| PathBuf::from(value.as_str().unwrap_or_default());
        let (file, manifest) = (
            path(&artifact["target"]["src_path"]),
            path(&artifact["manifest_path"]),
        );
        let folder = manifest.parent().unwrap_or(&manifest).to_owned();
        let search = if cfg!(windows) {
            "PATH"
        } else if cfg!(target_os = "macos") {
            "DYLD_FALLBACK_LIBRARY_PATH"
        } else {
            "LD_LIBRARY_PATH"
        };
        let own = std::env::var_os(search)
            .into_iter()
            .flat_map(|it| Vec::from_iter(std::env::split_paths(&it)));
        let environment = [
            ("CARGO", "cargo".into()),
            ("CARGO_MANIFEST_DIR", folder.clone().into()),
            ("CARGO_MANIFEST_PATH", manifest.into()),
            (
                search,
                std::env::join_paths(libraries.iter().cloned().chain(own))?,
            ),
        ];
        let environment = environment.map(|(name, value)| (name.to_owned(), value));
        let environment = [&environment, binaries].concat();
        let program = Program {
            path: path(&artifact["executable"]),
            arguments: Vec::new(),
            folder,
            environment,
        };
        let names = |arguments: &[&str]| -> Result<Option<Vec<String>>> {
            let (succeeded, list) = program.with(arguments).ask(self.lab)?;
            let names = list.lines().filter_map(|it| it.strip_suffix(": test"));
            Ok((succeeded && list.contains(" benchmark"))
                .then(|| names.map(str::to_owned).collect()))
        };
        // With `harness = false`, the program is one test.
        let Some(all) = names(&["--list"])? else {
            return Ok(vec![(TestId::new(file, "main"), program)]);
        };
        let ignored = names(&["--list", "--ignored"])?.unwrap_or_default();
        let wanted = all.iter().filter(|it| !ignored.contains(it));
        Ok(wanted
            .map(|name| (TestId::new(&file, name), program.with(&["--exact", name])))
            .collect())
    }
}

impl Runner for Cargo<'_> {
    fn name(&self) -> String {
        "cargo test".to_owned()
    }

    fn isolation(&self) -> Isolation {
        Isolation::Test
    }

    fn build(&mut self) -> Result<Option<String>> {
        let arguments = [
            "test",
            "--no-run",
            "--tests",
            "--message-format=json-diagnostic-short",
        ];
        let (succeeded, output) = self
            .cargo
            .with(&[&arguments, self.packages].concat())
            .ask(self.lab)?;
        let (messages, plain): (Vec<_>, Vec<_>) =
            output.lines().partition(|it| it.starts_with('{'));
        let messages: Vec<Value> = messages
            .iter()
            .filter_map(|it| serde_json::from_str(it).ok())
            .collect();
        if !succeeded {
            let errors = messages
                .iter()
                .map(|it| &it["message"])
                .filter(|it| it["level"] == "error");
            let errors = errors
                .filter_map(|it| it["rendered"].as_str())
                .map(str::trim_end);
            return Ok(Some(
                plain
                    .into_iter()
                    .chain(errors)
                    .collect::<Vec<_>>()
                    .join("\n"),
            ));
        }
        // The tests of a procedural macro load the standard library as they start.
        let rustc = Program {
            path: "rustc".into(),
            ..self.cargo.with(&["--print", "target-libdir"])
        };
        let libraries = [
            self.lab.scratch.folder.join("target/debug/deps"),
            rustc.ask(self.lab)?.1.trim().into(),
        ];
        let binary = |it: &Value| {
            Some((
                format!("CARGO_BIN_EXE_{}", it["target"]["name"].as_str()?),
                it["executable"].as_str()?.into(),
            ))
        };
        let binaries: Vec<_> = messages
            .iter()
            .filter(|it| it["profile"]["test"] == false)
            .filter_map(binary)
            .collect();
        let mut tests = Programs::default();
        for artifact in messages
            .iter()
            .filter(|it| it["profile"]["test"] == true && it["executable"].is_string())
        {
            tests.0.extend(self.list(artifact, &libraries, &binaries)?);
            let text = |value: &'_ Value| value.as_str().unwrap_or_default().to_owned();
            if artifact["target"]["doctest"] == true {
                let arguments = [
                    "test",
                    "--doc",
                    "--manifest-path",
                    &text(&artifact["manifest_path"]),
                ];
                tests.0.insert(
                    TestId::new(text(&artifact["target"]["src_path"]), "doctests"),
                    self.cargo.with(&arguments),
                );
            }
        }
        self.tests = tests;
        Ok(None)
    }

    fn run(&self, request: Request) -> Result<Run> {
        self.tests.run(self.lab, request)
    }
}

/// Copies the libraries of the user's last build with their dates, so that cargo finds them fresh.
/// The project's own crates are built again, since their sources in the copy are newer.
pub fn reuse_dependencies(lab: &Lab, folder: &Path) {
    let named = std::env::var_os("CARGO_TARGET_DIR").map(PathBuf::from);
    let mut targets = named
        .into_iter()
        .chain(folder.ancestors().map(|it| it.join("target")));
    let Some(target) = targets.find(|it| it.join("debug/.fingerprint").is_dir()) else {
        return;
    };
    let under = |name: &str| {
        WalkDir::new(target.join("debug").join(name))
            .into_iter()
            .flatten()
    };
    let is_library = |it: &walkdir::DirEntry| {
        it.path()
            .extension()
            .is_some_and(|it| it != "o" && it != "exe")
    };
    let files = under(".fingerprint")
        .chain(under("build"))
        .chain(under("deps").filter(is_library));
    let files: Vec<_> = files.filter(|it| it.file_type().is_file()).collect();
    // What cannot be copied is built.
    files.par_iter().for_each(|file| {
        let copy = || {
            let twin = lab
                .scratch
                .folder
                .join("target")
                .join(file.path().strip_prefix(&target).ok()?);
            fs::create_dir_all(twin.parent()?).ok()?;
            fs::copy(file.path(), &twin).ok()?;
            let date = file.metadata().ok()?.modified().ok()?;
            fs::File::options()
                .write(true)
                .open(twin)
                .ok()?
                .set_modified(date)
                .ok()
        };
        copy();
    });
}
