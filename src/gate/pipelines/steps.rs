//! Reads the commands that CI, scripts and hooks run.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use yaml_serde::{Deserializer, Value};

/// The keys under which CI services, pre-commit and coding agents name what they run.
const COMMAND_KEYS: [&str; 7] = ["run", "script", "uses", "command", "bash", "entry", "id"];

pub struct Patterns {
    /// Files that together say what CI runs, so that a step may move between them.
    pub ci: Regex,
    /// Files that each stand alone.
    pub local: Regex,
    /// Files of commands, one a line. Nothing says which of them CI runs, so any may go.
    pub recipes: Regex,
    runner: Regex,
    /// An option that leaves tests out, or an operand that names some, with its value.
    filter: Regex,
    /// One that drops no test of the project, or that a matrix varies.
    open_filter: Regex,
    /// `pip install pytest` and `echo skipping pytest` run no test.
    idle: Regex,
    /// `pytest || true`, and `-pytest` for make and tox.
    excuse: Regex,
}

pub static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |pattern| Regex::new(pattern).expect("the pattern is valid");
    Patterns {
        ci: compile(
            r"^(\.(github/(workflows|actions)|gitea|forgejo|gitlab|circleci|buildkite)/.*|\.gitlab-ci|\.travis|(azure|bitbucket)-pipelines)\.ya?ml$",
        ),
        local: compile(
            r"(^|/)package\.json$|^\.pre-commit-config\.yaml$|^\.(claude|codex|cursor|gemini|github/hooks)/[^/]*\.json$",
        ),
        recipes: compile(r"(?i)(^|/)(makefile|justfile|tox\.ini|[^/]*test[^/]*\.sh)$"),
        filter: compile(
            r#"(?x) \s (
                (-[km] | --?skip | -run | --deselect | --ignore(-glob)? | --exclude | --grep | --tests?
                  | --test(Name|PathIgnore)Patterns? | -D(test|excludedGroups)) [\s=]+ ('[^']*' | "[^"]*" | \$\{\{[^}]*\}\} | \S+)
                | (--no-run | --co | --collect-only | -short | --lib | --doc | -x\ test | -fn | --fail-never
                  | -D(skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(=true)?) (\s|$)
            )"#,
        ),
        runner: compile(
            r"(?i)\b(mirror-audit|pytest|unittest|tox|nox|jest|vitest|mocha|ava|gotestsum|nextest)(?:[\s@]|$)|\b(go|cargo|npm|pnpm|yarn|bun|deno|node|make|just|mvn|gradle|[a-z]+-scripts)w?\)?\s(?:[^;&|]*[\s:-])?(?:test|verify)|\b(mvn)w?(?:\s+-\S+)+$",
        ),
        open_filter: compile(r#"\$\{\{\s*matrix|node_modules|venv|[\s=]['"]?[.*]+['"]?$"#),
        idle: compile(r"^(#|echo\b|true$|:$|exit 0$)|\s(install|add)\s"),
        excuse: compile(
            r"^@?- ?[a-z$]|(\|\|\s*(true|:|exit 0|echo [^;&]*)|;\s*(true|exit 0))[\s)]*$",
        ),
    }
});

/// One line that a pipeline runs.
pub struct Step<'p> {
    pub file: &'p Path,
    pub line: String,
    /// The program that it runs tests with, such as `pytest` or `cargo`.
    pub runner: Option<String>,
    /// Its failure fails the pipeline.
    pub is_binding: bool,
}

impl Step<'_> {
    /// The words of the options that leave tests out, whatever their spelling.
    pub fn filters(&self) -> BTreeSet<&str> {
        let filters = PATTERNS
            .filter
            .find_iter(self.arguments())
            .map(|it| it.as_str());
        let filters = filters.filter(|it| !PATTERNS.open_filter.is_match(it));
        let words = filters.flat_map(|it| it.split(|it: char| !it.is_alphanumeric()));
        words.filter(|it| !it.is_empty()).collect()
    }

    /// The `-m` of `python -m pytest` comes before the runner.
    fn arguments(&self) -> &str {
        let start = PATTERNS.runner.find(&self.line).map_or(0, |it| it.start());
        &self.line[start..]
    }

    /// Whether it runs all that another does, as `pytest --cov` does beside `pytest`.
    pub fn covers(&self, other: &Step) -> bool {
        let operands = |step: &'_ Step| -> Vec<String> {
            let words = step.arguments().split_whitespace();
            words
                .filter(|it| !it.starts_with('-'))
                .map(str::to_owned)
                .collect()
        };
        let only_adds = other
            .arguments()
            .split_whitespace()
            .all(|it| self.line.contains(it));
        only_adds && operands(self) == operands(other) && self.filters().is_subset(&other.filters())
    }

    /// Whether it names a script, or a target in one, whose failure depends on `runner`.
    pub fn may_run(&self, script: &Path, text: &str, runner: &str) -> bool {
        let mut inner = Vec::new();
        add_script(script, text, true, &mut inner);
        let last = self.line.split_whitespace().next_back().unwrap_or_default();
        let is_named = script.ends_with(last.trim_start_matches("./"))
            || text.contains(&format!("\n{last}:"))
            || text.starts_with(&format!("{last}:"))
            || text.contains(&format!("\"{last}\":"));
        is_named
            && inner
                .iter()
                .any(|it| it.is_binding && it.line.contains(runner) && !it.line.contains("||"))
    }

    pub fn is_benchmark(&self) -> bool {
        self.line.contains("-bench")
    }
}

pub fn is_recipe(file: &Path) -> bool {
    PATTERNS
        .recipes
        .is_match(&file.file_name().unwrap_or_default().to_string_lossy())
}

/// Nothing if the file does not parse, and then it runs nothing. JSON is YAML too.
pub fn read<'p>(file: &'p Path, text: &str) -> Option<Vec<Step<'p>>> {
    let mut steps = Vec::new();
    if is_recipe(file) {
        add_script(file, &text.replace("commands =", ""), true, &mut steps);
        return Some(steps);
    }
    for document in Deserializer::from_str(text) {
        let document = Value::deserialize(document).ok()?;
        match file.ends_with("package.json") {
            true => gather((file, text), &document["scripts"], true, true, &mut steps),
            false => gather((file, text), &document, false, true, &mut steps),
        }
    }
    Some(steps)
}

fn gather<'p>(
    (file, text): (&'p Path, &str),
    value: &Value,
    is_command: bool,
    is_binding: bool,
    steps: &mut Vec<Step<'p>>,
) {
    match value {
        Value::Mapping(entries) => {
            // A later step may fail on its `outcome`.
            let is_asked = |id| text.contains(&format!("steps.{id}.outcome"));
            let is_excused = value["continue-on-error"] == true
                && !value["id"].as_str().is_some_and(is_asked)
                || value["allow_failure"] == true
                || value["if"] == false
                || value["if"] == "${{ false }}"
                || value["when"] == "manual"
                || is_only_manual(&value["on"]);
            for (key, inner) in entries {
                let is_command = is_command && file.ends_with("package.json")
                    || COMMAND_KEYS.iter().any(|it| key == it);
                gather(
                    (file, text),
                    inner,
                    is_command,
                    is_binding && !is_excused,
                    steps,
                );
            }
        }
        Value::Sequence(items) => {
            (items.iter()).for_each(|it| gather((file, text), it, is_command, is_binding, steps));
        }
        Value::String(script) if is_command => add_script(file, script, is_binding, steps),
        _ => {}
    }
}

/// A workflow that only a person or a clock starts holds no change back.
fn is_only_manual(events: &Value) -> bool {
    let is_manual = |event: &Value| event == "workflow_dispatch" || event == "schedule";
    match events {
        Value::Mapping(events) => events.keys().all(is_manual),
        Value::Sequence(events) => events.iter().all(is_manual),
        event => is_manual(event),
    }
}

fn add_script<'p>(file: &'p Path, script: &str, is_binding: bool, steps: &mut Vec<Step<'p>>) {
    let drops_status =
        script.contains("set +e") && !script.contains("$?") && !script.contains("PIPESTATUS");
    let lines = script.lines().flat_map(|it| it.split("&&")).map(str::trim);
    let lines = lines.filter(|it| !it.is_empty() && !PATTERNS.idle.is_match(it));
    steps.extend(lines.map(|line| {
        Step {
            file,
            line: line.to_owned(),
            runner: (PATTERNS.runner.captures(line))
                .and_then(|it| Some(it.iter().skip(1).flatten().next()?.as_str().to_lowercase())),
            is_binding: is_binding && !drops_status && !PATTERNS.excuse.is_match(line),
        }
    }));
}
