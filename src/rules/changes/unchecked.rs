//! `unchecked-function`: the change leaves a function that no real test checks.
//!
//! Either it adds one that computes an answer, with only mirrors to call it or a test that only
//! bears its name, or it takes the last real test from one that stays as it was.

use std::collections::BTreeMap;
use std::path::PathBuf;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ChangeFinding, EditedFunction};
use crate::base::ids::{Change, Reason};
use crate::base::naming;
use crate::lang::digest::body_digest;
use crate::model::checks::Source;
use crate::model::functions::{Callee, Flow, Part, PartKind};
use crate::model::graph::locate;
use crate::project::Project;
use crate::rules::audit;
use crate::rules::functions::{Survey, Watch, Watched, is_mirror};
use crate::rules::verdict::Verdict;

/// No function has a longer name.
const MOST_WORDS: usize = 24;

/// Functions by their file and the digest of their text, each with a test that checked it.
pub type Checked = BTreeMap<(PathBuf, String), String>;

/// The functions whose results these real tests of the earlier side check.
pub fn checked_by(project: &Project, tests: &[&Verdict], files: &[PathBuf]) -> Checked {
    let found = audit::for_each_file(project, files, |review, reader| {
        let mut checked = Checked::new();
        for (traced, checks) in review.tests.iter().zip(&review.checks) {
            let (path, name) = (&reader.file.source.shown, traced.test.names.join("::"));
            if !(tests.iter()).any(|it| it.name == name && it.place.path == *path && !is_mirror(it))
            {
                continue;
            }
            for assertion in checks.runs.iter().flat_map(|it| &it.assertions) {
                let observations = assertion.observations(reader).into_iter();
                for observation in observations.filter(|it| !it.is_handed_on) {
                    if let Source::Result(call) | Source::Failure(call) = observation.source
                        && let Some(flow) = Flow::of_call(reader, call)
                    {
                        let Callee {
                            function, frame, ..
                        } = flow.callee();
                        let digest = body_digest(frame.module, function.span);
                        checked.insert((frame.module.source.path.clone(), digest), name.clone());
                    }
                }
            }
        }
        checked
    });
    found.into_iter().flatten().collect()
}

/// `lost` is what the tests checked that the change removes or weakens.
pub fn findings(
    project: &Project,
    survey: &Survey,
    (added, new_tests): (&[EditedFunction], &[&Verdict]),
    lost: &Checked,
) -> Vec<ChangeFinding> {
    let added = added
        .iter()
        .map(|it| ((&it.module.source.path, it.function.span), it));
    let added = FxHashMap::from_iter(added.rev());
    let watched = survey.functions.iter().filter(|it| !it.is_unwatched());
    let watched = FxHashSet::from_iter(watched.filter_map(|it| it.name.rsplit(['.', ':']).next()));
    let namesakes = Namesakes::among(new_tests);
    let finding = |function: &Watched| {
        let message = match added.get(&(&function.file, function.span)) {
            Some(added) => {
                let mut mirrors = function.mirrors.iter().map(|&at| &survey.audit.tests[at]);
                let is_copied = mirrors
                    .clone()
                    .flat_map(|it| &it.flags)
                    .any(|it| it.reason == Reason::CopiedLiteral);
                let (test, how) = match mirrors.next() {
                    Some(mirror) => (mirror, "only mirrors call it, such as"),
                    // `test_from_iter` may be about another type's `from_iter`.
                    None if watched.contains(added.name) => return None,
                    // A real test may come to it through a program that it starts.
                    None => (
                        *(namesakes.of(added.name).iter())
                            .find(|it| is_mirror(it) || function.status != Watch::Indirect)?,
                        "no real test calls it, not even",
                    ),
                };
                let (name, position) = (&test.name, test.place.position());
                computes_an_answer(project, added, is_copied).then(|| {
                    format!("it is new and computes an answer, and {how} `{name}` ({position})")
                })?
            }
            None if function.status == Watch::Indirect => return None,
            None => {
                let test = lost_test(project, lost, function)?;
                format!("it is unchanged, and `{test}` was the last real test to check it")
            }
        };
        Some(ChangeFinding::new(
            Change::UncheckedFunction,
            &function.name,
            &function.place,
            &message,
        ))
    };
    let unchecked = survey.functions.iter().filter(|it| it.is_unwatched());
    unchecked.filter_map(finding).collect()
}

/// The test in `lost` that checked this function.
pub fn lost_test<'l>(
    project: &Project,
    lost: &'l Checked,
    function: &Watched,
) -> Option<&'l String> {
    let mut from_file = lost.range((function.file.clone(), String::new())..);
    from_file.next().filter(|it| it.0.0 == function.file)?;
    let digest = body_digest(project.module(&function.file)?, function.span);
    lost.get(&(function.file.clone(), digest))
}

/// Tests, by the words of each function that they may be named after.
pub struct Namesakes<'t>(FxHashMap<Vec<CompactString>, Vec<&'t Verdict>>);

impl<'t> Namesakes<'t> {
    /// `test_is_stable` and `describe("isStable")` are named after `is_stable`. A name of one word,
    /// such as `get`, stands in any title.
    pub fn among(tests: &[&'t Verdict]) -> Self {
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for &test in tests {
            for title in test.name.split("::") {
                let words = naming::words(title).filter(|it| it != "test");
                let words = Vec::from_iter(words.take(MOST_WORDS));
                for length in words.len().clamp(1, 2)..=words.len() {
                    by_name
                        .entry(words[..length].to_vec())
                        .or_default()
                        .push(test);
                }
            }
        }
        Namesakes(by_name)
    }

    pub fn of(&self, function: &str) -> &[&'t Verdict] {
        let words = Vec::from_iter(naming::words(function));
        self.0.get(&words).map_or(&[], Vec::as_slice)
    }
}

/// To accept or reject is an answer too. One that only stores, hands on or acts is served well
/// enough by a smoke test. A table of constants can be tested only by copying them.
fn computes_an_answer(project: &Project, added: &EditedFunction, is_copied: bool) -> bool {
    let (path, language) = (&added.module.source.path, added.module.language);
    locate::with_reader(project, path, language, |reader| {
        let Some(callee) = Callee::at(reader, path, added.function.span) else {
            return false;
        };
        let mut flow = Flow::new(reader, callee);
        let is_answer = |it: &Part| {
            matches!(
                it.kind,
                PartKind::Result | PartKind::Field(_) | PartKind::Hole
            )
        };
        let paths = flow.answer_paths().unwrap_or_default();
        let is_table = is_copied
            && paths
                .iter()
                .all(|it| it.literals.is_some() || flow.constant(it.value).is_some());
        !is_table && flow.parts().iter().any(is_answer) || flow.only_judges()
    })
}
