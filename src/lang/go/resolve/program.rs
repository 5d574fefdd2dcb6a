//! The program that `go test` builds from a folder, and which tests it leaves unstarted.
//!
//! `TestMain` must run the tests and keep their status, `suite.Run` must be handed a suite, and
//! `RunSpecs` must start Ginkgo. The last two are judged by the names that the program's code uses.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Go, constraints, is_test, package_folder};
use crate::base::source::Span;
use crate::lang::ir::{Expr, Function, Kind, Module, Space};
use crate::lang::layout::Layout;
use crate::lang::packaging::{Candidate, OptOut, Packaging, literals};

pub fn opt_out(layout: &Layout, test: &Candidate) -> Option<OptOut> {
    let folder = test.file.source.path.parent()?;
    let by_main = layout.remembered(folder, "TestMain", || main_opt_out(layout, folder));
    let used = || layout.remembered(folder, "go names in use", || names_in_use(layout, folder));
    let starts_specs =
        || used().contains("RunSpecs") || used().contains("RunSpecsWithDefaultAndCustomReporters");
    let unstarted = match (test.function, test.names) {
        (None, _) => (!starts_specs()).then_some("no `RunSpecs` starts it"),
        (Some(_), [suite, _]) => (!used().contains(*suite) || !used().contains("Run"))
            .then_some("no `suite.Run` starts its suite"),
        (Some(function), [name]) if name.starts_with("Example") => {
            let is_run = ends_with_output(test.file, function);
            (!is_run).then_some("its last comment does not start with `Output:`")
        }
        _ => None,
    };
    OptOut::strongest([by_main.clone(), unstarted.map(OptOut::certain)])
}

/// Go reads only the last group of comments in an example. A blank line or code ends a group.
fn ends_with_output(file: &Module, example: &Function) -> bool {
    let is_one_group = |one: &Span, next: &Span| {
        let gap = file.source.slice(Span {
            start: one.end,
            end: next.start,
        });
        let line = file.source.line_span(file.source.line(one.start));
        let before = file.source.slice(Span {
            end: one.start,
            ..line
        });
        [before, gap].iter().all(|it| it.trim().is_empty()) && gap.matches('\n').count() < 2
    };
    let group = file.comments_in(example.span).chunk_by(is_one_group).last();
    let texts = group
        .into_iter()
        .flatten()
        .map(|it| file.source.slice(*it).trim_matches(['/', '*']).trim());
    let first = { texts }
        .find(|it| !it.is_empty())
        .unwrap_or_default()
        .to_ascii_lowercase();
    first
        .trim_start_matches("unordered ")
        .starts_with("output:")
}

/// Each with its text.
fn test_files(layout: &Layout, folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let files = layout
        .files
        .list(folder)
        .into_iter()
        .filter(|it| is_test(it));
    let files = files.filter_map(|file| layout.text(&file).map(|text| (file, text)));
    files.filter(|(_, text)| constraints::opt_out(text).is_none_or(|it| !it.is_certain))
}

/// Where build tags choose among several, the tests run if any of them runs the tests.
fn main_opt_out(layout: &Layout, folder: &Path) -> Option<OptOut> {
    let files = test_files(layout, folder).filter(|(_, text)| text.contains("func TestMain("));
    let modules = files.filter_map(|(file, text)| literals::module(&file, text));
    let found = modules.filter_map(|module| {
        let main = module
            .root
            .definition(Space::Values, "TestMain")?
            .function()?;
        let is_main = main.decorators.is_empty() && module.errors.is_empty();
        let is_tagged = constraints::opt_out(&module.source.text).is_some();
        is_main.then(|| judge(main).filter(|_| !is_tagged))
    });
    found.collect::<Option<Vec<_>>>()?.pop()
}

fn judge(main: &Function) -> Option<OptOut> {
    let Kind::Block(body) = &main.body.kind else {
        return None;
    };
    let tests = main.parameters.first()?.name();
    let is_tests = |it: &Expr| matches!(&it.kind, Kind::Name(name) if Some(name.as_str()) == tests);
    let runs = |it: &Expr| match &it.kind {
        Kind::Member(member) => is_tests(&member.0),
        Kind::Call(call) => call.arguments.iter().any(|it| is_tests(&it.value)),
        Kind::Record(record) => record.entries.iter().any(|it| is_tests(&it.1)),
        Kind::Bind(bind) => {
            bind.target.last_name().is_some() && bind.value.as_ref().is_some_and(is_tests)
        }
        _ => false,
    };
    let start = body.statements.iter().position(|it| holds(it, runs));
    let (before, after) = body.statements.split_at(start.unwrap_or(0));
    let leaves = |it: &Expr| matches!(it.kind, Kind::Return(_)) || passes(it);
    if start.is_none() || before.iter().any(leaves) {
        return Some(OptOut::certain("`TestMain` does not run the tests"));
    }
    // `m.Run(); os.Exit(0)`. A helper that is handed `m` may exit by itself.
    let may_fail = |it: &Expr| match &it.kind {
        Kind::Call(call) => call.arguments.iter().any(|it| is_tests(&it.value)),
        kind => matches!(kind, Kind::Branch(_) | Kind::Raise(_) | Kind::Return(_)),
    } || is_call_of(it, &["Exit"]);
    let until_exit = after.iter().position(passes).map(|end| &after[..end]);
    if until_exit.is_some_and(|between| !between.iter().any(|it| holds(it, may_fail))) {
        return Some(OptOut::certain("`TestMain` drops the status of the tests"));
    }
    let reads_environment = |it: &Expr| is_call_of(it, &["Getenv", "LookupEnv"]);
    let is_switch = |it: &Expr| it.any(leaves) && it.any(reads_environment);
    (before.iter().any(is_switch))
        .then(|| OptOut::conditional("an environment variable decides whether `TestMain` runs it"))
}

/// Whether `test` holds for any part, in function literals too.
fn holds(code: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    code.walk(&mut |part| {
        found |= test(part);
        !found
    });
    found
}

fn is_call_of(code: &Expr, names: &[&str]) -> bool {
    matches!(&code.kind, Kind::Call(call) if call.callee.last_name().is_some_and(|it| names.contains(&it)))
}

/// `os.Exit(0)`
fn passes(statement: &Expr) -> bool {
    matches!(&statement.kind, Kind::Discard(call) if is_call_of(call, &["Exit"])
        && matches!(call.as_decorator().1, [status] if matches!(status.value.kind, Kind::Number(0.0))))
}

/// The names in the tests that `go test` starts, in the declarations that those name, and so on.
/// Nothing is parsed: a declaration starts a line.
fn names_in_use(layout: &Layout, folder: &Path) -> FxHashSet<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?mx) //.* | /\*(?s:.*?)\*/ | `[^`]*` | '(?:\\.|.)' | "(?:[^"\\\n]|\\.)*"
            | ^func\s+Test\w*\([^)\n]*\)\s*\{\s*\w+\.(?<skipped>Skip)
            | ^(?:func\s*\((?:\w+\s+)?\*?|func\s+|type\s+)(?<declared>\w+)
            | ^(?<other>var|const|type|import) | \w+"#;
        Regex::new(&pattern.replace(r"\w", "[0-9A-Za-z_]")).expect("is valid")
    });
    let files: Vec<_> = test_files(layout, folder).collect();
    let (mut uses, mut helpers) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    for (file, text) in &files {
        let mut owner = "import";
        for found in TOKEN.find_iter(text) {
            let token = found.as_str();
            // Finding the groups of every token would take ten times as long.
            let starts_line = text[..found.start()].ends_with('\n') || found.start() == 0;
            let groups = starts_line
                .then(|| TOKEN.captures_at(text, found.start()))
                .flatten();
            let group = |name| Some(groups.as_ref()?.name(name)?.as_str());
            let is_started = |name: &str| {
                name == "init" || name.starts_with("Test") && token.starts_with("func T")
            };
            let declared = group("declared").map(|it| if is_started(it) { "var" } else { it });
            match declared.or(group("other")).or(group("skipped").map(|_| "")) {
                Some(next) => owner = next,
                None if !token.starts_with(['/', '`', '\'', '"']) => {
                    uses.entry(owner).or_default().push(token);
                }
                None if token.starts_with('"') && owner == "import" => {
                    helpers.extend(package_folder(layout, file, token.trim_matches('"')));
                }
                None => {}
            }
        }
    }
    // Any function of a helper package, or of the package itself, may start them.
    let shipped = helpers.iter().map(PathBuf::as_path).chain([folder]);
    let texts = shipped
        .flat_map(|it| Go.package_files(layout, it, ""))
        .filter_map(|it| layout.text(&it));
    let mut pending = vec!["var", "type"];
    for text in texts {
        pending.extend(text.contains("RunSpecs").then_some("RunSpecs"));
        pending.extend(text.contains("suite.Run(").then_some("Run"));
    }
    let mut used = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if used.insert(name.to_owned()) {
            pending.extend(uses.get(name).into_iter().flatten());
        }
    }
    used
}
