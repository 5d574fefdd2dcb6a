//! What the hooks of a `conftest.py` do to the tests that pytest has collected.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::layout::Layout;
use crate::lang::packaging::{OptOut, Packaging};
use crate::lang::python::Python;

#[derive(Default)]
pub struct Hooks {
    pub add_marks: bool,
    drop_all: bool,
    drop_failures: bool,
    /// The tests and files that a file names whose hook skips or drops some.
    named: Vec<String>,
}

struct Patterns {
    drops_all: Regex,
    drops_some: Regex,
    drops_failures: Regex,
    /// `if exitstatus == 5` forgives only a run without tests.
    no_tests: Regex,
    name: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let compile = |it: &str| Regex::new(&it.replace(r"\w", "[0-9A-Za-z_]")).expect("is valid");
    Patterns {
        // Each statement stands in the body of its hook, under no condition.
        drops_all: compile(
            r"(?mx) ^def\ pytest_collection_modifyitems\([^)]*\).*\n (?:(?:\ {4}[^r\n].*|\s*)\n)*? \ {4}
                (?: items\.clear\(\) | del\ items\[:\] | items\[:\]\ =\ \[\]
                  | for\ \w+\ in\ items:\s+\w+\.add_marker\(\s*pytest\.mark\.(?:skip|xfail)\b )
                | ^def\ pytest_(?:ignore_collect|runtestloop|pyfunc_call)\([^)]*\).*\n \ {4}return\ True",
        ),
        drops_some: compile(r"pytest\.(mark\.)?(skip|xfail)[(),\n]|items\[:\] =|items\.remove"),
        drops_failures: compile(
            r#"\.exitstatus = (0|[.\w]*OK)|\.outcome = ["']passed|\.wasxfail =|\.force_result\(None\)"#,
        ),
        no_tests: compile(r"== 5|NO_TESTS_COLLECTED"),
        name: compile(r#"["']([/.:\w]*(?:test_|Test)\w[/.:\w]*)["'\[]"#),
    }
});

impl Hooks {
    /// Of a test file and its plugins.
    pub fn of(layout: &Layout, path: &Path) -> Self {
        let read = |file: &Path| {
            layout.remembered(file, "hooks", || {
                Hooks::read(&layout.text(file).unwrap_or_default())
            })
        };
        let mut all = Hooks {
            add_marks: read(path).add_marks,
            ..Hooks::default()
        };
        for plugin in Python.fixture_files(layout, path) {
            let own = read(&plugin);
            all.add_marks |= own.add_marks;
            all.drop_all |= own.drop_all;
            all.drop_failures |= own.drop_failures;
            all.named.extend(own.named.iter().cloned());
        }
        all
    }

    fn read(text: &str) -> Self {
        let add_marks = text.contains("add_marker") || text.contains("marks=");
        if !text.contains("def pytest_") {
            return Hooks {
                add_marks,
                ..Hooks::default()
            };
        }
        let mut hooks = text
            .split("\ndef ")
            .filter(|it| it.trim_start_matches("def ").starts_with("pytest_"));
        let drops_some = hooks.clone().any(|it| PATTERNS.drops_some.is_match(it));
        let names = PATTERNS.name.captures_iter(text).filter(|_| drops_some);
        Hooks {
            add_marks,
            drop_all: PATTERNS.drops_all.is_match(text),
            drop_failures: hooks
                .any(|it| PATTERNS.drops_failures.is_match(it) && !PATTERNS.no_tests.is_match(it)),
            named: names.map(|it| it[1].to_owned()).collect(),
        }
    }

    /// `names` are those of the test and its classes.
    pub fn opt_out(&self, path: &Path, names: &[&str]) -> Option<OptOut> {
        let is_it = |named: &String| {
            let last = named.rsplit("::").next().unwrap_or_default();
            names.contains(&last)
                || path.ends_with(last)
                || path.file_stem().is_some_and(|it| it == last)
        };
        Some(match self {
            Hooks { drop_all: true, .. } => {
                OptOut::certain("a hook in `conftest.py` drops every test")
            }
            _ if self.drop_failures => {
                OptOut::conditional("a hook in `conftest.py` drops its failure")
            }
            _ if self.named.iter().any(is_it) => {
                OptOut::conditional("a hook in `conftest.py` names it, to skip or drop it")
            }
            _ => return None,
        })
    }
}
