//! Which tests of a file pytest selects, by the options in `addopts` and by a `conftest.py`'s hook.

use super::hooks::Hooks;
use super::pytest::{self, Settings};
use crate::base::files::display_path;
use crate::lang::ir::Kind;
use crate::lang::layout::Layout;
use crate::lang::packaging::{Candidate, OptOut, conditions};

/// Options under which pytest runs no test.
const IDLE: [&str; 9] = [
    "--collect-only",
    "--collectonly",
    "--co",
    "--setup-only",
    "--setup-plan",
    "--fixtures",
    "--markers",
    "--help",
    "--version",
];

/// The words of `addopts`.
pub struct Options(pub Vec<String>);

impl Options {
    pub fn has(&self, flags: &[&str]) -> bool {
        self.0.iter().any(|word| flags.contains(&&**word))
    }

    /// The values of an option, from `-k a`, `-ka`, `--ignore a` and `--ignore=a`.
    pub fn values<'o>(&'o self, spellings: &'o [&str]) -> impl Iterator<Item = &'o str> {
        self.0.iter().enumerate().filter_map(move |(at, word)| {
            spellings
                .iter()
                .find_map(|option| match word.strip_prefix(option)? {
                    "" => self.0.get(at + 1).map(String::as_str),
                    rest => rest
                        .strip_prefix('=')
                        .or((option.len() == 2).then_some(rest)),
                })
        })
    }

    /// The words that may name what to run. One after a long option may be that option's value.
    pub fn operands(&self) -> impl Iterator<Item = (&str, bool)> {
        let words = self.0.iter().map(String::as_str);
        let pairs = [""].into_iter().chain(words.clone()).zip(words);
        pairs.filter_map(|(before, word)| {
            let is_value = ["-k", "-m", "-p", "-o", "-c", "--cov", "--deselect"].contains(&before)
                || before.starts_with("--ignore") && !before.contains('=');
            let is_certain = !before.starts_with("--") || before.contains('=');
            (!word.starts_with('-') && !is_value).then_some((word, is_certain))
        })
    }
}

pub fn opt_out(layout: &Layout, test: &Candidate) -> Option<OptOut> {
    let path = &test.file.source.path;
    let hooks = layout.remembered(path, "collection hooks", || Hooks::of(layout, path));
    OptOut::strongest([
        hooks.opt_out(path, test.names),
        by_options(layout, test, hooks),
    ])
}

/// It is certain only if every run that may take the file leaves the test out.
fn by_options(layout: &Layout, test: &Candidate, hooks: &Hooks) -> Option<OptOut> {
    let path = &test.file.source.path;
    let runs = Vec::from_iter(pytest::runs(layout, path));
    let mut causes = runs.iter().map(|it| deselection(it, test, hooks.add_marks));
    let by_nearest = causes.next()?.map(OptOut::certain);
    let by_nearest = by_nearest.map(|it| OptOut {
        is_certain: causes.all(|it| it.is_some()),
        ..it.unless_given(
            r#"pytest.* -m\s*['"(]*"#,
            test.marks
                .iter()
                .filter_map(|it| it.as_decorator().0.last_name()),
        )
    });
    let is_dropped = |it: &&Settings| {
        deselection(it, test, hooks.add_marks).is_some() || it.part_left_out(layout, path).is_some()
    };
    let by_some = runs.len() > 1 && runs.iter().any(is_dropped);
    by_nearest
        .or(by_some.then(|| OptOut::conditional("pytest's settings leave it out of some runs")))
}

fn deselection(settings: &Settings, test: &Candidate, may_add_marks: bool) -> Option<&'static str> {
    let options = Some(&settings.options).filter(|it| !it.0.is_empty())?;
    let file = display_path(&test.file.source.path, &settings.root);
    let id = format!("{file}::{}", test.names.join("::"));
    let marks = || test.marks.iter().map(|it| it.as_decorator().0);
    let mark_names = || marks().filter_map(|it| it.last_name());
    // A bare name may stand for any mark.
    let is_open = may_add_marks || marks().any(|it| matches!(it.kind, Kind::Name(_)));
    let has_mark = |word: &str| match mark_names().any(|it| it == word) {
        false if is_open => None,
        has => Some(has),
    };
    let has_keyword = |word: &str| {
        let mut keywords = id.split(['/', ':']).chain(mark_names());
        match keywords.any(|it| it.to_lowercase().contains(&word.to_lowercase())) {
            false if is_open || has_mark("parametrize") == Some(true) => None,
            has => Some(has),
        }
    };
    let refuses = |option, word: &dyn Fn(&str) -> Option<bool>| {
        let last = options.values(&[option]).last().map(str::to_owned);
        last.is_some_and(|it| conditions::holds(&it, word) == Some(false))
    };
    let mut deselected = options.values(&["--deselect"]);
    [
        (
            options.has(&IDLE),
            "an option in `addopts` keeps pytest from running any test",
        ),
        (
            deselected.any(|it| id.starts_with(it)),
            "`--deselect` in `addopts` leaves it out",
        ),
        (refuses("-m", &has_mark), "`-m` in `addopts` leaves it out"),
        (
            refuses("-k", &has_keyword),
            "`-k` in `addopts` leaves it out",
        ),
    ]
    .into_iter()
    .find_map(|(holds, cause)| holds.then_some(cause))
}
