//! Reads the settings of Jest, Vitest, Mocha and other JavaScript runners into one form.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::MANIFEST;
use super::globs::{self, expression};
use super::sources::{pointed_at, source_at};
use crate::base::files::normalise;
use crate::lang::layout::{Layout, strings};
use crate::lang::packaging::literals::{Literals, OPEN, PATTERN, merged};

const ENDINGS: [&str; 7] = ["ts", "js", "mts", "mjs", "cts", "cjs", "json"];
/// What Jest and Vitest take unless they are told otherwise.
const USUAL: [&str; 2] = ["**/?(*.)+(spec|test).?([mc])[jt]s?(x)", "**/__tests__/**"];
/// Projects within projects, and projects of one file, that are read.
const MOST_PROJECTS: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tool {
    Jest,
    Vitest,
    Mocha,
    /// Its settings only add files.
    #[default]
    Other,
}

/// The names of files of settings, without their endings.
const FILES: [(&str, Tool); 11] = [
    ("jest.config", Tool::Jest),
    ("vitest.config", Tool::Vitest),
    ("vitest.workspace", Tool::Vitest),
    ("vite.config", Tool::Vitest),
    (".mocharc", Tool::Mocha),
    ("ava.config", Tool::Other),
    ("playwright.config", Tool::Other),
    ("cypress.config", Tool::Other),
    ("svelte.config", Tool::Other),
    ("spec/support/jasmine", Tool::Other),
    ("jasmine", Tool::Other),
];

/// One run of one runner. Its patterns are regular expressions for whole paths.
#[derive(Default)]
pub struct Runner {
    pub tool: Tool,
    pub file: PathBuf,
    pub root: PathBuf,
    /// None where the settings leave the choice to the runner.
    pub include: Option<Vec<String>>,
    pub exclude: Vec<String>,
    /// If there are any, only files in these folders are taken.
    pub folders: Vec<PathBuf>,
    /// Files of implementation that may hold tests.
    pub in_source: Vec<String>,
    /// It may take files that these patterns do not show.
    pub is_open: bool,
    pub setup: Vec<PathBuf>,
    /// Patterns for a specifier, each with its replacement.
    aliases: Vec<(String, String)>,
    module_folders: Vec<PathBuf>,
}

/// The runners of the folders above a file, nearest first.
pub fn above<'l>(layout: &'l Layout, path: &Path) -> impl Iterator<Item = &'l Runner> {
    let folders = layout.folders_above(path).into_iter();
    let runners: Vec<_> = folders.map(|folder| of(layout, folder)).collect();
    runners.into_iter().flatten()
}

/// The runners that a folder's usual files of settings and its scripts describe.
pub fn of<'l>(layout: &'l Layout, folder: &Path) -> &'l [Runner] {
    layout.remembered::<Vec<_>>(folder, "runners", || {
        let mut reader = Reader::new(layout);
        if layout.root(folder) != Some(folder) && !layout.is_test_folder(folder) {
            return Vec::new();
        }
        for (stem, tool) in FILES {
            let endings = ENDINGS.iter().chain(&["jsonc", "yaml", "yml"]);
            let endings = endings.take(if tool == Tool::Mocha { 10 } else { 7 });
            let mut files = endings.map(|ending| folder.join(format!("{stem}.{ending}")));
            if let Some(file) = files.find(|file| layout.is_file(file)) {
                reader.file(tool, &file, folder);
            }
        }
        let file = folder.join(MANIFEST);
        if let Some(manifest) = layout.manifest(&file) {
            for (key, tool) in [
                ("jest", Tool::Jest),
                ("mocha", Tool::Mocha),
                ("ava", Tool::Other),
                ("tap", Tool::Other),
            ] {
                if manifest[key].is_object() {
                    reader.settings(tool, &file, folder, &manifest[key]);
                }
            }
            let scripts = strings(&manifest["scripts"]).into_iter();
            for command in scripts.flat_map(|script| script.split(['&', ';'])) {
                reader.command(&file, folder, command);
            }
        }
        reader.runners
    })
}

/// The runners of further files of settings in a folder, such as `vitest.e2e.config.ts`.
pub fn variants<'l>(layout: &'l Layout, folder: &Path) -> &'l [Runner] {
    layout.remembered::<Vec<_>>(folder, "more runners", || {
        let mut reader = Reader::new(layout);
        reader.read = of(layout, folder)
            .iter()
            .map(|it| it.file.clone())
            .collect();
        for file in layout.files.list(folder) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let is_settings = ENDINGS
                .iter()
                .any(|ending| name.ends_with(&format!(".{ending}")))
                && (name.contains("config") || name.ends_with(".json"));
            let tools = [
                ("jest", Tool::Jest),
                ("vitest", Tool::Vitest),
                (".mocharc", Tool::Mocha),
            ];
            if let Some((_, tool)) = tools
                .iter()
                .find(|it| is_settings && name.starts_with(it.0))
            {
                reader.file(*tool, &file, folder);
            }
        }
        reader.runners
    })
}

struct Reader<'l> {
    layout: &'l Layout<'l>,
    read: Vec<PathBuf>,
    runners: Vec<Runner>,
}

impl<'l> Reader<'l> {
    fn new(layout: &'l Layout<'l>) -> Self {
        Reader {
            layout,
            read: Vec::new(),
            runners: Vec::new(),
        }
    }

    /// `folder` is where the runner is started.
    fn file(&mut self, tool: Tool, file: &Path, folder: &Path) {
        if self.read.len() < MOST_PROJECTS && !self.read.iter().any(|read| read == file) {
            self.read.push(file.to_owned());
            let root = file
                .parent()
                .filter(|_| tool == Tool::Jest)
                .unwrap_or(folder);
            self.settings(tool, file, root, &Literals::new(self.layout).file(file));
        }
    }

    /// A script may name a file of settings, or the files to run.
    fn command(&mut self, file: &Path, folder: &Path, command: &str) {
        let words = command
            .split_whitespace()
            .map(|word| word.trim_matches(['"', '\'']));
        let mut words = words.flat_map(|word| word.split('='));
        let tool = words.find_map(|word| match word.rsplit('/').next()? {
            "jest" | "jest.js" => Some(Tool::Jest),
            "vitest" => Some(Tool::Vitest),
            "mocha" | "_mocha" | "ts-mocha" => Some(Tool::Mocha),
            "--test" | "tape" | "tap" | "ava" | "uvu" | "qunit" | "jasmine" => Some(Tool::Other),
            _ => None,
        });
        let Some(tool) = tool else { return };
        let (mut named, mut setup, mut option) = (Vec::new(), Vec::new(), "");
        for word in words {
            let path = normalise(&folder.join(word));
            match option {
                "--config" | "-c" if self.layout.is_file(&path) => self.file(tool, &path, folder),
                "--require" | "-r" | "--file" | "--import" => setup.push(word),
                "--ignore" | "--exclude" | "--watch-files" | "--reporter" | "-R" => {}
                _ if word.contains('*') || word.contains('.') && self.layout.is_file(&path) => {
                    named.push(word)
                }
                _ => {}
            }
            option = word;
        }
        let overrides = [
            "--testMatch",
            "--testRegex",
            "--testPathIgnore",
            "--root",
            "--dir",
        ];
        if matches!(tool, Tool::Mocha | Tool::Other)
            || overrides.iter().any(|it| command.contains(it))
        {
            let settings = json!({ "spec": named, "require": setup });
            self.settings(Tool::Other, file, folder, &settings);
            if let Some(runner) = self.runners.last_mut() {
                (runner.tool, runner.is_open) = (tool, tool != Tool::Mocha);
            }
        }
    }

    fn settings(&mut self, tool: Tool, file: &Path, folder: &Path, all: &Value) {
        let own = if tool == Tool::Vitest {
            &all["test"]
        } else {
            all
        };
        let root = own["rootDir"]
            .as_str()
            .or(own["root"].as_str())
            .or(all["root"].as_str());
        let mut runner = Runner {
            tool,
            file: file.to_owned(),
            root: normalise(&folder.join(root.unwrap_or_default())),
            is_open: !all.is_object()
                || all.get(OPEN).is_some()
                || own.get(OPEN).is_some()
                || tool == Tool::Vitest && all.get("test").is_some_and(Value::is_null)
                || ["rootDir", "root", "dir"]
                    .iter()
                    .any(|key| own.get(key).is_some_and(Value::is_null)),
            ..Runner::default()
        };
        match tool {
            Tool::Jest => runner.jest(self.layout, own),
            Tool::Vitest => runner.vitest(self.layout, all),
            Tool::Mocha | Tool::Other => runner.other(self.layout, own),
        }
        let projects = own
            .get("projects")
            .or(own.get("workspace"))
            .or(all.is_array().then_some(all));
        let Some(projects) = projects.filter(|_| matches!(tool, Tool::Jest | Tool::Vitest)) else {
            return self.runners.push(runner);
        };
        // With projects, the settings around them run nothing themselves.
        let (root, at) = (runner.root.clone(), self.runners.len());
        runner.include = Some(Vec::new());
        runner.is_open = !projects.is_array();
        self.runners.push(runner);
        for project in projects
            .as_array()
            .into_iter()
            .flatten()
            .take(MOST_PROJECTS)
        {
            match project {
                Value::String(pattern) => {
                    self.runners[at].is_open |= !self.project_at(tool, &root, pattern)
                }
                _ if project["extends"] == true => {
                    let mut shared = all.clone();
                    if let Some(test) = shared.get_mut("test").and_then(Value::as_object_mut) {
                        test.retain(|key, _| key != "projects" && key != "workspace");
                    }
                    let mut project = merged(shared, project.clone());
                    if let Some(table) = project.as_object_mut() {
                        table.remove("extends");
                    }
                    self.settings(tool, file, &root, &project);
                }
                _ => {
                    self.runners[at].is_open |= project.get("extends").is_some();
                    self.settings(tool, file, &root, project);
                }
            }
        }
    }

    /// Whether the pattern names a file of settings. A project that is a folder speaks for itself.
    fn project_at(&mut self, tool: Tool, root: &Path, pattern: &str) -> bool {
        let pattern = pattern.trim_start_matches("<rootDir>/");
        let (folders, name) = pattern.rsplit_once('/').unwrap_or(("", pattern));
        let folders = self.layout.folders_matching(root, folders).into_iter();
        let files = folders.map(|folder| (folder.join(name), folder));
        let files: Vec<_> = files
            .filter(|(file, _)| self.layout.is_file(file))
            .collect();
        files
            .iter()
            .for_each(|(file, folder)| self.file(tool, file, folder));
        !files.is_empty()
    }
}

impl Runner {
    /// The texts of a setting that chooses files. Any that is unknown may choose more.
    fn choice<'v>(&mut self, settings: &'v Value, key: &str) -> Option<Vec<&'v str>> {
        let value = settings.pointer(key)?;
        let items = value
            .as_array()
            .map_or(std::slice::from_ref(value), Vec::as_slice);
        self.is_open |= !items.iter().all(Value::is_string);
        Some(items.iter().filter_map(Value::as_str).collect())
    }

    fn choose(&mut self, root: &Path, globs: Vec<&str>) {
        for glob in globs {
            let (list, glob) = match glob.strip_prefix('!') {
                Some(negated) if !negated.starts_with('(') => (&mut self.exclude, negated),
                _ => (self.include.get_or_insert_default(), glob),
            };
            list.push(expression(root, glob.trim_start_matches("<rootDir>/")));
        }
    }

    fn path(&self, path: &str) -> PathBuf {
        normalise(&self.root.join(path.replace("<rootDir>", ".")))
    }

    fn set_up_by(&mut self, layout: &Layout, lists: [&Value; 2]) {
        let files = lists
            .into_iter()
            .flat_map(strings)
            .map(|file| self.path(file));
        self.setup = files.filter_map(|file| source_at(layout, &file)).collect();
    }

    fn jest(&mut self, layout: &Layout, settings: &Value) {
        let root = self.root.clone();
        let rooted = |it: &str| it.replace("<rootDir>", &regex::escape(&globs::spelt(&root)));
        if let Some(globs) = self.choice(settings, "/testMatch") {
            self.choose(&root, globs);
        }
        if let Some(patterns) = self.choice(settings, "/testRegex") {
            self.include = Some(patterns.into_iter().map(rooted).collect());
        }
        let ignored = ["testPathIgnorePatterns", "modulePathIgnorePatterns"].iter();
        let ignored = ignored.flat_map(|key| strings(&settings[key]));
        // The folders around a checkout are no part of the project.
        let inside = |pattern: &str| match pattern.contains("<rootDir>") || pattern.starts_with('^')
        {
            true => rooted(pattern),
            false => rooted("^<rootDir>.*") + &format!("(?:{pattern})"),
        };
        self.exclude.extend(ignored.map(inside));
        let folders = self.choice(settings, "/roots").unwrap_or_default();
        self.folders = folders.into_iter().map(|it| self.path(it)).collect();
        // A preset of the project's own may choose files too.
        self.is_open |= settings["preset"]
            .as_str()
            .is_some_and(|it| it.starts_with(['.', '<', '@']));
        self.set_up_by(
            layout,
            [&settings["setupFiles"], &settings["setupFilesAfterEnv"]],
        );
        for (pattern, targets) in settings["moduleNameMapper"]
            .as_object()
            .into_iter()
            .flatten()
        {
            let whole = format!("^.*?(?:{pattern}).*$");
            let targets = strings(targets)
                .into_iter()
                .filter(|it| it.starts_with(['<', '/']));
            let targets = targets.map(|it| (whole.clone(), it.to_owned()));
            self.aliases.extend(targets);
        }
        let folders = [&settings["modulePaths"], &settings["moduleDirectories"]].into_iter();
        let folders = folders
            .flat_map(strings)
            .filter(|it| !it.contains("node_modules"));
        self.module_folders = folders.map(|folder| self.path(folder)).collect();
    }

    fn vitest(&mut self, layout: &Layout, all: &Value) {
        let settings = &all["test"];
        let root = self.path(settings["dir"].as_str().unwrap_or_default());
        let expressions = |key| {
            strings(&settings[key])
                .into_iter()
                .map(|it| expression(&root, it))
        };
        self.exclude = expressions("exclude").collect();
        self.in_source = expressions("includeSource").collect();
        if let Some(mut globs) = self.choice(settings, "/include") {
            let type_tests = self.choice(settings, "/typecheck/include");
            let benchmarks = self.choice(settings, "/benchmark/include");
            globs.extend(type_tests.unwrap_or(vec!["**/*.{test,spec}-d.*"]));
            globs.extend(benchmarks.unwrap_or(vec!["**/*.{bench,benchmark}.*"]));
            self.choose(&root, globs);
        }
        self.folders
            .extend(settings.get("dir").map(|_| root.clone()));
        self.set_up_by(layout, [&settings["setupFiles"], &Value::Null]);
        self.alias(&settings["alias"]);
        self.alias(&all["resolve"]["alias"]);
    }

    /// The keys of Mocha, AVA, tap, Jasmine, Playwright, Cypress and SvelteKit do not collide.
    fn other(&mut self, layout: &Layout, settings: &Value) {
        let root = self.path(
            settings["spec_dir"]
                .as_str()
                .or(settings["testDir"].as_str())
                .unwrap_or_default(),
        );
        let keys = [
            "/spec",
            "/files",
            "/include",
            "/spec_files",
            "/e2e/specPattern",
            "/component/specPattern",
        ];
        for key in keys {
            let globs = self.choice(settings, key).unwrap_or_default();
            self.choose(&root, globs);
        }
        let anywhere: Vec<_> = strings(&settings["testMatch"])
            .iter()
            .map(|it| format!("**/{it}"))
            .collect();
        self.choose(&root, anywhere.iter().map(String::as_str).collect());
        let ignored = [&settings["ignore"], &settings["exclude"]]
            .into_iter()
            .flat_map(strings);
        self.exclude
            .extend(ignored.map(|glob| expression(&root, glob)));
        self.set_up_by(layout, [&settings["require"], &settings["file"]]);
        self.alias(&settings["kit"]["alias"]);
    }

    /// Vite's aliases: a table, or a list of `find` and `replacement`.
    fn alias(&mut self, aliases: &Value) {
        let table = aliases.as_object().into_iter().flatten();
        let list = aliases.as_array().into_iter().flatten();
        let pairs = (table.map(|(find, target)| (json!(find), target)))
            .chain(list.map(|alias| (alias["find"].clone(), &alias["replacement"])));
        let mut pairs: Vec<_> = pairs.collect();
        // A table has lost its order, so the longest name comes first.
        if aliases.is_object() {
            pairs.reverse();
        }
        self.aliases
            .extend(pairs.into_iter().filter_map(|(find, target)| {
                let target = target.as_str()?.trim_end_matches("/*");
                Some(match find.as_str() {
                    Some(name) => {
                        let name = regex::escape(name.trim_end_matches(['/', '*']));
                        (format!("^{name}(/|$)"), format!("{target}$1"))
                    }
                    None => (find[PATTERN].as_str()?.to_owned(), target.to_owned()),
                })
            }));
    }

    pub fn resolve(&self, layout: &Layout, specifier: &str) -> Option<PathBuf> {
        let aliased = |(pattern, target): &(String, String)| {
            let pattern = globs::compiled(layout, pattern).filter(|it| it.is_match(specifier))?;
            let target = (1..=9).fold(target.clone(), |it, n| {
                it.replace(&format!("${n}"), &format!("${{{n}}}"))
            });
            let target = pattern.replace(specifier, target);
            // Vite also takes a path that starts with `/` as one from the root.
            let mut targets = [&*target, target.trim_start_matches('/')].into_iter();
            targets.find_map(|target| pointed_at(layout, &self.path(target)))
        };
        let mut folders = self.module_folders.iter();
        (self.aliases.iter().find_map(aliased))
            .or_else(|| folders.find_map(|folder| source_at(layout, &folder.join(specifier))))
    }

    /// Whether these settings, or else the usual names, have the file run.
    pub fn takes(&self, layout: &Layout, path: &Path) -> bool {
        let usual = || {
            USUAL
                .iter()
                .map(|glob| expression(&self.root, glob))
                .collect::<Vec<_>>()
        };
        let is_usual =
            || !matches!(self.tool, Tool::Jest | Tool::Vitest) || fits(layout, &usual(), path);
        self.admits(layout, path)
            && (self.include.as_ref()).map_or_else(is_usual, |it| fits(layout, it, path))
    }

    /// Whether nothing but its name could keep a file from being run.
    pub fn admits(&self, layout: &Layout, path: &Path) -> bool {
        let is_inside = self.folders.iter().any(|folder| path.starts_with(folder));
        (self.folders.is_empty() || is_inside) && !fits(layout, &self.exclude, path)
    }
}

pub fn fits(layout: &Layout, patterns: &[String], path: &Path) -> bool {
    let path = globs::spelt(path);
    let mut patterns = patterns.iter().filter_map(|it| globs::compiled(layout, it));
    patterns.any(|pattern| pattern.is_match(&path))
}
