//! What narrows a run within the files that the settings take: title patterns, and a script's options.

use std::path::Path;

use serde_json::Value;

use super::globs::{self, expression};
use super::runners::{self, Tool, fits};
use super::{MANIFEST, collection};
use crate::lang::layout::Layout;
use crate::lang::packaging::literals::PATTERN;
use crate::lang::packaging::{Candidate, OptOut};

const IGNORING: [&str; 3] = ["--ignore", "--exclude", "--testPathIgnorePatterns"];
/// Other options whose value may look like the path of tests.
const VALUED: [&str; 16] = [
    "--config",
    "-c",
    "--require",
    "-r",
    "--file",
    "--import",
    "--watch-files",
    "--reporter",
    "-R",
    "--root",
    "--rootDir",
    "--dir",
    "--project",
    "--projects",
    "--coverageDirectory",
    "--mode",
];

/// One start of a runner in a script.
pub struct Command {
    pub tool: Tool,
    /// What follows the runner's name. `--a=b` is two.
    pub words: Vec<String>,
    /// The runner is that of Node, Bun or Deno.
    is_built_in: bool,
}

impl Command {
    pub fn each_in(script: &str) -> impl Iterator<Item = Command> {
        script.split(['&', ';']).filter_map(|command| {
            let command = command
                .replace("bun test ", "--test ")
                .replace("deno test ", "--test ");
            let words = shlex::split(&command)?.into_iter();
            let mut words = words.flat_map(|word| match word.split_once('=') {
                Some((option, value)) if option.starts_with('-') => {
                    vec![option.into(), value.into()]
                }
                _ => vec![word],
            });
            let is_built_in = command.split(' ').any(|it| it == "--test");
            let tool = words.find_map(|word| match word.rsplit('/').next()? {
                "jest" | "jest.js" => Some(Tool::Jest),
                "vitest" => Some(Tool::Vitest),
                "mocha" | "_mocha" | "ts-mocha" => Some(Tool::Mocha),
                "--test" | "tape" | "tap" | "ava" | "uvu" | "qunit" | "jasmine" => {
                    Some(Tool::Other)
                }
                _ => None,
            })?;
            let words = words.collect();
            Some(Command {
                tool,
                words,
                is_built_in,
            })
        })
    }

    pub fn values<'c>(&'c self, options: &'c [&str]) -> impl Iterator<Item = &'c str> {
        let pairs = self
            .words
            .windows(2)
            .filter(|pair| options.contains(&&*pair[0]));
        pairs.map(|pair| &*pair[1])
    }

    /// The files, folders and globs that it is told to run.
    pub fn paths(&self, layout: &Layout, folder: &Path) -> Vec<&str> {
        let words = self.words.iter().map(String::as_str);
        let pairs = [""].into_iter().chain(words.clone()).zip(words);
        let free = pairs.filter(|(option, _)| {
            !IGNORING.contains(option) && !VALUED.contains(option) && !is_setting(option)
        });
        let is_path = |word: &&str| {
            let path = folder.join(word);
            word.contains('*') || layout.is_file(&path) || layout.is_dir(&path) && *word != "."
        };
        free.map(|it| it.1).filter(is_path).collect()
    }

    fn drops(&self, layout: &Layout, folder: &Path, test: &Candidate) -> bool {
        let pattern = |value: &str| match self.tool {
            Tool::Jest => value.replace("<rootDir>", ""),
            _ => expression(folder, value),
        };
        let path = &test.file.source.path;
        let mut named = self.paths(layout, folder);
        if self.is_built_in
            && self.words.iter().all(|it| it.starts_with('-'))
            && !has_usual_name(path, folder)
        {
            return true;
        }
        // Mocha adds the files of its settings, and Jest and Vitest take a glob for a filter.
        named.retain(|it| matches!(self.tool, Tool::Jest | Tool::Vitest) && !it.contains('*'));
        let is_named = |it: &&str| globs::spelt(path).contains(it.trim_start_matches("./"));
        let titles = |options| self.values(options).last().map(str::to_owned);
        let is_inverted = self
            .words
            .iter()
            .any(|it| it == "--invert" || it == "-i" && self.tool == Tool::Mocha);
        let filters = [
            Filter(
                titles(&["--testNamePattern", "--grep", "-g", "--test-name-pattern"]),
                is_inverted,
            ),
            Filter(
                titles(&["-t"]).filter(|_| matches!(self.tool, Tool::Jest | Tool::Vitest)),
                false,
            ),
            Filter(titles(&["--test-skip-pattern"]), true),
        ];
        fits(
            layout,
            &Vec::from_iter(self.values(&IGNORING).map(pattern)),
            path,
        ) || !named.is_empty() && !named.iter().any(is_named)
            || filters.iter().any(|it| it.drops(layout, test))
    }
}

/// `--coverage.include` or `--collectCoverageFrom`, whose value names no tests.
fn is_setting(option: &str) -> bool {
    option.starts_with("--") && option.contains('.') || option.starts_with("--collect")
}

/// What `node --test` looks for when it is given no path. Unlike Jest, it knows no `__tests__`.
fn has_usual_name(file: &Path, package: &Path) -> bool {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let mut parts = file.strip_prefix(package).unwrap_or(file).iter();
    stem.split(['.', '_', '-'])
        .any(|it| it == "test" || it == "spec")
        || parts.any(|it| it == "test")
}

/// A regular expression for the full titles of the tests to run; if true, of those to drop.
#[derive(Default)]
pub struct Filter(Option<String>, bool);

impl Filter {
    pub fn of_settings(settings: &Value) -> Self {
        let value = settings.get("testNamePattern").or(settings.get("grep"));
        let pattern = value.and_then(|it| it.as_str().or(it[PATTERN].as_str()));
        Filter(pattern.map(str::to_owned), settings["invert"] == true)
    }

    fn drops(&self, layout: &Layout, test: &Candidate) -> bool {
        let Filter(Some(pattern), is_inverted) = self else {
            return false;
        };
        // `^(?!.*slow)` is the usual way to drop titles, and no expression here can look ahead.
        let unwanted = pattern
            .strip_prefix("^(?!")
            .and_then(|it| it.trim_end_matches(['.', '*', '+', '$']).strip_suffix(')'));
        let wanted = unwanted.map_or(format!("(?i){pattern}"), |it| format!("^(?:{it})"));
        let is_dropped = |it: &regex::Regex| {
            it.is_match(&test.names.join(" ")) == (*is_inverted != unwanted.is_some())
        };
        globs::compiled(layout, &wanted).is_some_and(is_dropped)
    }
}

/// The tests may be started in other ways than by the `test` script, so what it drops is scored.
pub fn opt_out(layout: &Layout, test: &Candidate) -> Option<OptOut> {
    let path = &test.file.source.path;
    let runners = || runners::above(layout, path);
    let mut taking = runners().filter(|it| it.tool != Tool::Other && it.takes(layout, path));
    if runners().any(|it| it.filter.drops(layout, test))
        && taking
            .next()
            .is_some_and(|it| it.filter.drops(layout, test))
        && taking.all(|it| it.filter.drops(layout, test))
    {
        let is_written_out = !test.names.iter().any(|it| it.contains(['$', '%']));
        let opt_out = OptOut::certain("its runner's pattern for titles leaves it out");
        return Some(OptOut {
            is_certain: is_written_out,
            ..opt_out
        });
    }
    let package = layout.root(path)?;
    let commands = layout.remembered(package, "test script", || test_script(layout, package));
    let mut commands = commands.iter().flatten().peekable();
    let tool = commands.peek()?.tool;
    (commands.all(|it| it.drops(layout, package, test))
        && collection::tools(layout, path)?.contains(&tool))
    .then(|| {
        let scripts = layout
            .manifest(&package.join(MANIFEST))
            .and_then(|it| it["scripts"].as_object());
        let takes_it = |script: &Value| {
            Command::each_in(script.as_str().unwrap_or_default())
                .any(|it| !it.drops(layout, package, test))
        };
        let others = scripts.into_iter().flatten().filter(|it| takes_it(it.1));
        OptOut::conditional("the `test` script leaves it out")
            .unless_given(r"(run|yarn|pnpm)\s+", others.map(|it| it.0.as_str()))
    })
}

/// The commands of the `test` script, and of the scripts that it names.
fn test_script(layout: &Layout, package: &Path) -> Option<Vec<Command>> {
    let scripts = &layout.manifest(&package.join(MANIFEST))?["scripts"];
    let own = scripts["test"].as_str()?;
    let is_run = |pair: &&[&str]| {
        ["run", "yarn", "pnpm", "run-s", "run-p", "npm-run-all"].contains(&pair[0])
    };
    let words = Vec::from_iter(own.split_whitespace());
    let named = words
        .windows(2)
        .filter(is_run)
        .filter_map(|pair| scripts[pair[1]].as_str());
    Some(
        [own]
            .into_iter()
            .chain(named)
            .flat_map(Command::each_in)
            .collect(),
    )
}
