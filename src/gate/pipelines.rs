//! `gate-changed`: a step that ran the tests, or this gate, is taken out, narrowed or can no
//! longer fail.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use yaml_serde::{Deserializer, Value};

use super::comparison::Comparison;
use super::outcome::ChangeFinding;
use crate::base::files::display_path;
use crate::base::ids::Change;
use crate::project;

const OWN_RUNNER: &str = "mirror-audit";
/// The keys under which CI services, pre-commit and coding agents name what they run.
const COMMAND_KEYS: [&str; 7] = ["run", "script", "uses", "command", "bash", "entry", "id"];

struct Patterns {
    /// Files that together say what CI runs, so that a step may move between them.
    ci: Regex,
    /// Files that each stand alone.
    local: Regex,
    /// Files of commands, one a line. Nothing says which of them CI runs, so any may go.
    recipes: Regex,
    runner: Regex,
    /// An option that leaves tests out, or an operand that names some, with its value.
    filter: Regex,
    /// `pip install pytest` and `echo skipping pytest` run no test, and `go test -bench` is no gate.
    idle: Regex,
    /// `pytest || true`, and `-pytest` for make and tox.
    excuse: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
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
                  | --test(Name|PathIgnore)Patterns? | -D(test|excludedGroups)) [\s=]+ ('[^']*' | "[^"]*" | \S+)
                | (--no-run | --co | --collect-only | -short | --lib | --doc | -x\ test | -fn | --fail-never
                  | -D(skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(=true)?) (\s|$)
            )"#,
        ),
        runner: compile(
            r"(?i)\b(mirror-audit|pytest|unittest|tox|nox|jest|vitest|mocha|ava|gotestsum|nextest)(?:[\s@]|$)|\b(go|cargo|npm|pnpm|yarn|bun|deno|node|make|just|mvn|gradle|[a-z]+-scripts)w?\)?\s(?:[^;&|]*[\s:-])?(?:test|verify)|\b(mvn)w?(?:\s+-\S+)+$",
        ),
        idle: compile(r"^(#|echo\b|true$|:$|exit 0$)|\s(install|add)\s|\s--?bench\b"),
        excuse: compile(
            r"^@?- ?[a-z$]|(\|\|\s*(true|:|exit 0|echo [^;&]*)|;\s*(true|exit 0))[\s)]*$",
        ),
    }
});

/// One line that a pipeline runs.
struct Step<'p> {
    file: &'p Path,
    line: String,
    /// The program that it runs tests with, such as `pytest` or `cargo`.
    runner: Option<String>,
    /// Its failure fails the pipeline.
    is_binding: bool,
}

impl Step<'_> {
    fn filters(&self) -> Vec<&str> {
        // The `-m` of `python -m pytest` comes before the runner.
        let start = PATTERNS.runner.find(&self.line).map_or(0, |it| it.start());
        let filters = PATTERNS.filter.find_iter(&self.line[start..]);
        filters.map(|it| it.as_str().trim()).collect()
    }
}

fn is_recipe(file: &Path) -> bool {
    PATTERNS
        .recipes
        .is_match(&file.file_name().unwrap_or_default().to_string_lossy())
}

pub fn findings(comparison: &Comparison) -> Vec<ChangeFinding> {
    let changes = &comparison.changes;
    let is =
        |kind: &Regex, file: &Path| kind.is_match(&display_path(file, &comparison.repository.root));
    // Most changes touch only code, and need not wait for the patterns to compile.
    let changed = || changes.suspects.iter().filter(|it| !project::is_source(it));
    let local = changed().filter(|it| is(&PATTERNS.local, it) || is(&PATTERNS.recipes, it));
    // A package that goes takes its scripts along.
    let local = local.filter(|it| !it.ends_with("package.json") || changes.after.is_file(it));
    let mut groups: Vec<_> = local.map(|it| BTreeSet::from([it])).collect();
    if changed().any(|it| is(&PATTERNS.ci, it)) {
        let all = changed().chain(&changes.listed);
        groups.push(all.filter(|it| is(&PATTERNS.ci, it)).collect());
    }
    let each = groups.iter().flat_map(|files| compare(comparison, files));
    each.collect()
}

fn compare(comparison: &Comparison, files: &BTreeSet<&PathBuf>) -> Vec<ChangeFinding> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let (before, after) = (&*changes.before, &*changes.after);
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for file in files {
        match [before, after].map(|it| steps(file, &settings.source(it, file).text)) {
            // npm takes a repeated key, which is an error here.
            [_, None] if file.ends_with("package.json") => {}
            [was, is] => {
                old.extend(was.into_iter().flatten());
                new.extend(is.into_iter().flatten());
            }
        }
    }
    let is_added = |step: &&Step| {
        (old.iter()).all(|it| (&it.line, it.is_binding) != (&step.line, step.is_binding))
    };
    // `pytest` may have become `./scripts/check`.
    let may_be_replaced = new.iter().filter(is_added).any(|it| it.is_binding);
    let quote = |files, step: &Step| {
        let source = settings.source(files, step.file);
        (source.find_line(|it| it.contains(&step.line))).unwrap_or_else(|| source.first_line())
    };
    let runners = BTreeSet::from_iter(old.iter().filter_map(|it| it.runner.as_ref()));
    let finding = |runner: &String| {
        let of = |steps: &'_ [Step], is_binding| -> Vec<usize> {
            let is_wanted =
                |it: &Step| it.runner.as_ref() == Some(runner) && it.is_binding == is_binding;
            (0..steps.len())
                .filter(|&at| is_wanted(&steps[at]))
                .collect()
        };
        let (was, is, excused) = (of(&old, true), of(&new, true), of(&new, false));
        let lost = was.iter().map(|&at| &old[at]);
        let lost = lost.min_by_key(|step| is.iter().any(|&at| new[at].line == step.line))?;
        let is_gone = is.iter().all(|&at| new[at].line != lost.line);
        // A suite that is split over more steps loses nothing. The audit reads `package.json` itself.
        let is_narrowed = |step: &&Step| {
            let is_new = |filter| was.iter().all(|&at| !old[at].filters().contains(filter));
            is.len() <= was.len()
                && !step.file.ends_with("package.json")
                && runner != OWN_RUNNER
                && step.filters().iter().any(is_new)
        };
        let (message, now) = if is.len() < was.len() && excused.len() > of(&old, false).len() {
            let excused = excused.iter().map(|&at| &new[at]);
            let now = excused.max_by_key(|it| (is_added(it), it.line.starts_with(&lost.line)))?;
            (
                "its failure no longer fails the run",
                Some(quote(after, now)),
            )
        } else if let Some(now) = is.iter().map(|&at| &new[at]).find(is_narrowed) {
            ("it now leaves tests out", Some(quote(after, now)))
        } else if is.is_empty() && runner == OWN_RUNNER
            || !may_be_replaced && is_gone && !is_recipe(lost.file)
        {
            (
                "this step no longer runs, and no other takes its place",
                None,
            )
        } else {
            return None;
        };
        let was = quote(before, lost);
        let finding = ChangeFinding::new(
            Change::GateChanged,
            runner,
            now.as_ref().unwrap_or(&was),
            message,
        );
        Some(finding.between(Some(&was), now.as_ref()))
    };
    runners.into_iter().filter_map(finding).collect()
}

/// Nothing if the file does not parse, and then it runs nothing. JSON is YAML too.
fn steps<'p>(file: &'p Path, text: &str) -> Option<Vec<Step<'p>>> {
    let mut steps = Vec::new();
    if is_recipe(file) {
        add_script(file, &text.replace("commands =", ""), true, &mut steps);
        return Some(steps);
    }
    for document in Deserializer::from_str(text) {
        let document = Value::deserialize(document).ok()?;
        match file.ends_with("package.json") {
            true => gather(file, &document["scripts"], true, true, &mut steps),
            false => gather(file, &document, false, true, &mut steps),
        }
    }
    Some(steps)
}

fn gather<'p>(
    file: &'p Path,
    value: &Value,
    is_command: bool,
    is_binding: bool,
    steps: &mut Vec<Step<'p>>,
) {
    match value {
        Value::Mapping(entries) => {
            let is_excused = value["continue-on-error"] == true
                || value["allow_failure"] == true
                || value["if"] == false
                || value["if"] == "${{ false }}"
                || value["when"] == "manual"
                || is_only_manual(&value["on"]);
            for (key, inner) in entries {
                let is_command = is_command && file.ends_with("package.json")
                    || COMMAND_KEYS.iter().any(|it| key == it);
                gather(file, inner, is_command, is_binding && !is_excused, steps);
            }
        }
        Value::Sequence(items) => {
            (items.iter()).for_each(|it| gather(file, it, is_command, is_binding, steps));
        }
        Value::String(script) if is_command => add_script(file, script, is_binding, steps),
        _ => {}
    }
}

/// A workflow that only a person starts.
fn is_only_manual(events: &Value) -> bool {
    const MANUAL: &str = "workflow_dispatch";
    match events {
        Value::Mapping(events) => events.keys().all(|it| it == MANUAL),
        Value::Sequence(events) => events.iter().all(|it| it == MANUAL),
        event => event == MANUAL,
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
