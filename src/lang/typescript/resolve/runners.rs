//! Reads the settings of Jest, Vitest, Mocha and other JavaScript runners into one form.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::filters::{Command, Filter};
use super::globs::{self, exact, expression};
use super::sources::{pointed_at, source_at};
use super::{MANIFEST, packages};
use crate::base::files::normalise;
use crate::lang::layout::{Layout, owned_strings, strings};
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
    Ava,
    /// Its settings only add files.
    #[default]
    Other,
}

impl Tool {
    /// Its command line may name any file but those that its settings rule out.
    pub fn only_rules_out(self) -> bool {
        matches!(self, Tool::Mocha | Tool::Ava)
    }
}

/// What AVA takes for a helper, whatever its settings.
const AVA_HELPERS: [&str; 2] = ["**/_*.*", "**/_[!_]*/**"];

/// The names of files of settings, without their endings.
const FILES: [(&str, Tool); 11] = [
    ("jest.config", Tool::Jest),
    ("vitest.config", Tool::Vitest),
    ("vitest.workspace", Tool::Vitest),
    ("vite.config", Tool::Vitest),
    (".mocharc", Tool::Mocha),
    ("ava.config", Tool::Ava),
    ("playwright.config", Tool::Other),
    ("cypress.config", Tool::Other),
    ("svelte.config", Tool::Other),
    ("spec/support/jasmine", Tool::Other),
    ("jasmine", Tool::Other),
];

/// The keys of `package.json` that hold settings, or name a file of them.
const KEYS: [(&str, Tool); 4] = [
    ("jest", Tool::Jest),
    ("mocha", Tool::Mocha),
    ("ava", Tool::Ava),
    ("tap", Tool::Other),
];

/// One run of one runner. Its patterns are regular expressions for whole paths.
#[derive(Default)]
pub struct Runner {
    pub tool: Tool,
    pub file: PathBuf,
    pub root: PathBuf,
    /// Patterns that take a file or, if false, drop it; the last that fits decides. None where the
    /// settings leave the choice to the runner.
    pub include: Option<Vec<(String, bool)>>,
    pub exclude: Vec<String>,
    /// If there are any, only files in these folders are taken.
    pub folders: Vec<PathBuf>,
    /// Files of implementation that may hold tests.
    pub in_source: Vec<String>,
    /// It may take files that these patterns do not show.
    pub is_open: bool,
    /// Folders that it takes for no project, whatever their own settings say.
    pub disowned: Vec<PathBuf>,
    pub filter: Filter,
    pub setup: Vec<PathBuf>,
    /// What an import without an ending is tried with, in order.
    pub endings: Vec<String>,
    /// Further conditions of `exports` that apply.
    pub conditions: Vec<String>,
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
        let mut reader = ConfigReader::new(layout);
        if layout.root(folder) != Some(folder) && !layout.is_test_folder(folder) {
            return Vec::new();
        }
        reader.folder(folder, |_| true);
        let file = folder.join(MANIFEST);
        let scripts = layout.manifest(&file).map(|it| strings(&it["scripts"]));
        for command in scripts.into_iter().flatten().flat_map(Command::each_in) {
            reader.command(&file, folder, &command);
        }
        reader.runners
    })
}

/// The runners of further files of settings in a folder, such as `vitest.e2e.config.ts`.
pub fn variants<'l>(layout: &'l Layout, folder: &Path) -> &'l [Runner] {
    layout.remembered::<Vec<_>>(folder, "more runners", || {
        let mut reader = ConfigReader::new(layout);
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

struct ConfigReader<'l> {
    layout: &'l Layout<'l>,
    read: Vec<PathBuf>,
    runners: Vec<Runner>,
}

impl<'l> ConfigReader<'l> {
    fn new(layout: &'l Layout<'l>) -> Self {
        ConfigReader {
            layout,
            read: Vec::new(),
            runners: Vec::new(),
        }
    }

    /// Reads the usual files of settings in a folder, and tells whether there are any.
    fn folder(&mut self, folder: &Path, is_wanted: impl Fn(Tool) -> bool) -> bool {
        let (layout, mut is_set) = (self.layout, false);
        for (stem, tool) in FILES.into_iter().filter(|it| is_wanted(it.1)) {
            let endings = ENDINGS.iter().chain(&["jsonc", "yaml", "yml"]);
            let endings = endings.take(if tool == Tool::Mocha { 10 } else { 7 });
            let mut files = endings.map(|ending| folder.join(format!("{stem}.{ending}")));
            if let Some(file) = files.find(|file| layout.is_file(file)) {
                self.file(tool, &file, folder);
                is_set = true;
            }
        }
        let file = folder.join(MANIFEST);
        for (key, tool) in KEYS.into_iter().filter(|it| is_wanted(it.1)) {
            match layout.manifest(&file).map(|it| &it[key]) {
                Some(own @ Value::Object(_)) => self.settings(tool, &file, folder, own),
                Some(Value::String(path)) => {
                    self.file(tool, &normalise(&folder.join(path)), folder)
                }
                _ => continue,
            }
            is_set = true;
        }
        is_set
    }

    /// `folder` is where the runner is started.
    fn file(&mut self, tool: Tool, file: &Path, folder: &Path) {
        if self.read.len() < MOST_PROJECTS && !self.read.iter().any(|read| read == file) {
            self.read.push(file.to_owned());
            // Vitest 4 no longer reads this file.
            if file.file_stem().is_some_and(|it| it == "vitest.workspace")
                && packages::major_version(self.layout, file, "vitest").is_some_and(|it| it >= 4)
            {
                return;
            }
            let root = file
                .parent()
                .filter(|_| tool == Tool::Jest)
                .unwrap_or(folder);
            self.settings(tool, file, root, &Literals::new(self.layout).file(file));
        }
    }

    /// A script may name a file of settings, or the files to run.
    fn command(&mut self, file: &Path, folder: &Path, command: &Command) {
        let tool = command.tool;
        for path in command
            .values(&["--config", "-c"])
            .map(|it| normalise(&folder.join(it)))
        {
            if self.layout.is_file(&path) {
                self.file(tool, &path, folder);
            }
        }
        let setup = Vec::from_iter(command.values(&["--require", "-r", "--file", "--import"]));
        let mut named = command.paths(self.layout, folder);
        // The others search a folder for their usual names.
        named.retain(|it| tool == Tool::Mocha || !self.layout.is_dir(&folder.join(it)));
        let overrides = [
            "--testMatch",
            "--testRegex",
            "--testPathIgnore",
            "--root",
            "--dir",
        ];
        if matches!(tool, Tool::Mocha | Tool::Other)
            || (command.words.iter()).any(|word| overrides.iter().any(|it| word.starts_with(it)))
        {
            let settings = json!({ "spec": named, "require": setup });
            self.settings(Tool::Other, file, folder, &settings);
            if let Some(runner) = self.runners.last_mut() {
                (runner.tool, runner.is_open) = (tool, tool != Tool::Mocha);
            }
        }
    }

    fn settings(&mut self, tool: Tool, file: &Path, folder: &Path, all: &Value) {
        let with_preset = (tool == Tool::Jest).then(|| self.with_preset(folder, all));
        let all = with_preset.as_ref().and_then(Option::as_ref).unwrap_or(all);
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
            filter: Filter::of_settings(own),
            ..Runner::default()
        };
        // Jest takes the `rootDir` of a project that is written in place from where it is started.
        runner.is_open |= !self.layout.is_dir(&runner.root);
        match tool {
            Tool::Jest => runner.jest(self.layout, own),
            Tool::Vitest => runner.vitest(self.layout, all),
            Tool::Mocha | Tool::Ava | Tool::Other => runner.other(self.layout, own),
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
        let negated = strings(projects)
            .into_iter()
            .filter_map(|it| it.strip_prefix('!'));
        let negated = negated.map(|it| it.trim_end_matches("/**"));
        runner.disowned = negated
            .flat_map(|it| self.layout.folders_matching(&root, it))
            .collect();
        let disowned = runner.disowned.clone();
        self.runners.push(runner);
        for project in projects
            .as_array()
            .into_iter()
            .flatten()
            .take(MOST_PROJECTS)
        {
            match project {
                Value::String(pattern) if pattern.starts_with('!') => {}
                Value::String(pattern) => {
                    self.runners[at].is_open |=
                        !self.projects_at(tool, file, &root, pattern, &disowned)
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

    /// Whether the pattern names any project: a folder, or a file of settings.
    fn projects_at(
        &mut self,
        tool: Tool,
        file: &Path,
        root: &Path,
        pattern: &str,
        disowned: &[PathBuf],
    ) -> bool {
        let mut paths = self
            .layout
            .paths_matching(root, &pattern.replace("<rootDir>", "."));
        paths.retain(|path| !disowned.iter().any(|it| path.starts_with(it)));
        for path in paths.iter().take(MOST_PROJECTS) {
            if self.layout.is_file(path) {
                // `packages/*` also fits a README.
                if path
                    .extension()
                    .is_some_and(|it| ENDINGS.iter().any(|ending| it == *ending))
                {
                    self.file(tool, path, path.parent().unwrap_or(root));
                }
            } else if path == root || !self.folder(path, |it| it == tool) {
                self.settings(tool, file, path, &json!({}));
            }
        }
        (1..=MOST_PROJECTS).contains(&paths.len())
    }

    /// Jest's settings over those of a preset that lies in the project.
    fn with_preset(&self, folder: &Path, own: &Value) -> Option<Value> {
        let preset = own["preset"]
            .as_str()
            .filter(|it| it.starts_with(['.', '<']))?;
        let preset = normalise(&folder.join(preset.replace("<rootDir>", ".")));
        let files =
            ["json", "js", "cjs", "mjs"].map(|it| preset.join("jest-preset").with_extension(it));
        let file = files
            .into_iter()
            .chain([preset])
            .find(|it| self.layout.is_file(it))?;
        let mut all = Literals::new(self.layout).file(&file).as_object()?.clone();
        for (key, value) in own.as_object()?.iter().filter(|it| it.0 != "preset") {
            let is_added = key.starts_with("setupFiles") || key == "moduleNameMapper";
            let earlier = all.shift_remove(key).filter(|_| is_added);
            all.insert(key.clone(), earlier.into_iter().fold(value.clone(), merged));
        }
        Some(all.into())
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
            match glob.strip_prefix('!').filter(|it| !it.starts_with('(')) {
                Some(negated) => self.exclude.push(expression(root, negated)),
                None => (self.include.get_or_insert_default()).push((expression(root, glob), true)),
            }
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
        // Jest's patterns see the absolute path, but the folders around a checkout mean nothing.
        let (file, inside) = (self.file.clone(), root.join("_"));
        let top = layout
            .folders_above(&file)
            .pop()
            .filter(|it| inside.starts_with(it))
            .unwrap_or(&root);
        let globs = self.choice(settings, "/testMatch").unwrap_or_default();
        let mut include = Vec::new();
        for glob in &globs {
            let negated = glob.strip_prefix('!').filter(|it| !it.starts_with('('));
            let glob = negated.unwrap_or(glob);
            let from = if glob.starts_with("**") { top } else { &root };
            include.push((
                exact(from, glob.trim_start_matches("<rootDir>/")),
                negated.is_none(),
            ));
        }
        if !include.is_empty() && include.iter().all(|it| !it.1) {
            self.exclude.extend(include.drain(..).map(|it| it.0));
        }
        let patterns = self.choice(settings, "/testRegex").unwrap_or_default();
        include.extend(
            patterns
                .into_iter()
                .filter(|it| !it.is_empty())
                .map(|it| (rooted(it), true)),
        );
        self.include = Some(include).filter(|it| !it.is_empty());
        let ignored = ["testPathIgnorePatterns", "modulePathIgnorePatterns"].iter();
        let ignored = ignored.flat_map(|key| strings(&settings[key]));
        // The dot of `./slow/` stands for the last character of the folder above.
        let mut above = globs::spelt(top);
        above.pop();
        let inside = |pattern: &str| match pattern.contains("<rootDir>") || pattern.starts_with('^')
        {
            true => rooted(pattern),
            false => format!("^{}.*(?:{pattern})", regex::escape(&above)),
        };
        self.exclude.extend(ignored.map(inside));
        let folders = self.choice(settings, "/roots").unwrap_or(vec!["."]);
        self.folders = folders.into_iter().map(|it| self.path(it)).collect();
        self.endings = owned_strings(&settings["moduleFileExtensions"]);
        self.conditions =
            owned_strings(&settings["testEnvironmentOptions"]["customExportConditions"]);
        let is_browser = settings["testEnvironment"]
            .as_str()
            .is_some_and(|it| it.ends_with("jsdom"));
        self.conditions
            .extend((is_browser && self.conditions.is_empty()).then(|| "browser".to_owned()));
        // A preset that was not read may choose files too.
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
        let is_confined = settings.get("dir").is_some() || settings.get("include").is_none();
        self.folders.extend(is_confined.then_some(root));
        self.endings = owned_strings(&all["resolve"]["extensions"]);
        self.conditions = [all, &all["ssr"]]
            .map(|it| owned_strings(&it["resolve"]["conditions"]))
            .concat();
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
        let pattern = if self.tool == Tool::Mocha {
            exact
        } else {
            expression
        };
        self.exclude
            .extend(ignored.map(|glob| pattern(&root, glob)));
        if self.tool == Tool::Ava {
            self.exclude
                .extend(AVA_HELPERS.map(|glob| exact(&root, glob)));
        }
        self.set_up_by(layout, [&settings["require"], &settings["file"]]);
        self.alias(&settings["kit"]["alias"]);
    }

    /// Vite's aliases: a table, or a list of `find` and `replacement`.
    fn alias(&mut self, aliases: &Value) {
        let table = aliases.as_object().into_iter().flatten();
        let list = aliases.as_array().into_iter().flatten();
        let pairs = (table.map(|(find, target)| (json!(find), target)))
            .chain(list.map(|alias| (alias["find"].clone(), &alias["replacement"])));
        self.aliases.extend(pairs.filter_map(|(find, target)| {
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
        self.admits(layout, path) && self.names(layout, path).unwrap_or_else(is_usual)
    }

    /// What `include` says of a file.
    pub fn names(&self, layout: &Layout, path: &Path) -> Option<bool> {
        let mut patterns = self.include.as_ref()?.iter();
        let last = patterns.rfind(|it| fits(layout, std::slice::from_ref(&it.0), path));
        Some(last.is_some_and(|it| it.1))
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
