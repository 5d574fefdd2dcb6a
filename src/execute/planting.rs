//! Writes the bugs into the copy, and finds those that a compiler complains of.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::lab::Lab;
use crate::base::source::Source;
use crate::lang::ir::Module;
use crate::lang::switch::{self, Wiring, Woven};
use crate::project::Project;
use crate::rules::bugs::{Plan, PlantedBug};

/// How an error names its file, line and column.
static ERRORS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
    let patterns = [
        // rustc, Go, javac and Maven: `src/a.rs:3:9: `, `A.java:3: `, `A.java:[3,9] `
        r"(?m)^(?:\[ERROR\] | *--> |\./)?(\S[^:\n]*\.(?:rs|go|java)):\[?(\d+)(?:[:,](\d+))?(?:[:\]] |$)",
        r#"File "([^"\n]+\.py)", line (\d+)\n(?:.*\n){0,3}.*(?:Syntax|Indentation)Error"#,
        // esbuild, then Babel
        r"(?m)^(\S[^:\n]*):(\d+):\d+: ERROR: ",
        r"SyntaxError: (\S[^:\n]*): .*\((\d+):\d+\)",
    ];
    patterns.map(|it| Regex::new(it).expect("the pattern is valid"))
});

/// The bugs, by the numbers of their switches.
pub struct Planting<'p> {
    lab: &'p Lab,
    pub bugs: Vec<&'p PlantedBug>,
    /// The bugs that have a switch. Each of the others is tried alone.
    pub is_switched: Vec<bool>,
    /// False if the project would build with none.
    pub has_switches: bool,
    files: Vec<(&'p Module, Vec<usize>)>,
    /// The text of each file as it was last written.
    woven: Vec<Woven>,
}

impl<'p> Planting<'p> {
    pub fn new(lab: &'p Lab, project: &'p Project, plan: &'p Plan) -> Self {
        let bugs: Vec<_> = plan.all().collect();
        let mut by_file: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
        for (number, bug) in bugs.iter().enumerate() {
            by_file.entry(&bug.file).or_default().push(number);
        }
        let files = by_file
            .into_iter()
            .filter_map(|(file, numbers)| Some((project.module(file)?, numbers)));
        let is_switched = bugs
            .iter()
            .map(|it| it.edit.can_be_switched(it.language))
            .collect();
        Planting {
            lab,
            bugs,
            is_switched,
            has_switches: true,
            files: files.collect(),
            woven: Vec::new(),
        }
    }

    /// The journal of the processes that were started with a cleared environment.
    pub fn stray(&self) -> PathBuf {
        self.lab.scratch.folder.join("stray")
    }

    fn file_of(&self, bug: usize) -> usize {
        let file = &self.bugs[bug].file;
        self.files.partition_point(|it| it.0.source.path < *file)
    }

    /// The number that a bug's file reports as it loads.
    pub fn loading(&self, bug: usize) -> usize {
        self.bugs.len() + self.file_of(bug)
    }

    /// The number that a bug's trigger reports.
    pub fn trigger(&self, bug: usize) -> usize {
        self.bugs.len() + self.files.len() + bug
    }

    /// `numbers` are of bugs in one file.
    fn weave(&self, file: usize, numbers: &[usize]) -> Woven {
        let (module, stray) = (self.files[file].0, self.stray());
        let wiring = Wiring {
            file: self.bugs.len() + file,
            first_trigger: self.trigger(0),
            count: self.trigger(self.bugs.len()),
            stray: &stray.to_string_lossy(),
        };
        let edits: Vec<_> = numbers
            .iter()
            .map(|&it| (it, &self.bugs[it].edit))
            .collect();
        match edits.is_empty() && !module.language.reports_loading() {
            true => Woven {
                text: module.source.text.clone(),
                bugs: Vec::new(),
            },
            false => switch::weave(module.language, &module.source, &edits, &wiring),
        }
    }

    /// Writes every file with the switches that are left.
    pub fn write(&mut self) -> Result<()> {
        let earlier = std::mem::take(&mut self.woven);
        for (file, (module, numbers)) in self.files.clone().into_iter().enumerate() {
            let parses =
                |woven: &Woven| switch::parses(module.language, &module.source, &woven.text);
            let mut switched: Vec<_> = numbers
                .iter()
                .copied()
                .filter(|&it| self.is_switched[it])
                .collect();
            let mut woven = self.weave(file, &switched);
            if !parses(&woven) {
                switched.retain(|&it| parses(&self.weave(file, &[it])));
                numbers
                    .iter()
                    .for_each(|it| self.is_switched[*it] = switched.contains(it));
                woven = self.weave(file, &switched);
            }
            if earlier.get(file).is_none_or(|it| it.text != woven.text) {
                self.put(&module.source, &woven.text)?;
            }
            self.woven.push(woven);
        }
        Ok(())
    }

    /// Takes every switch out of the copy.
    pub fn restore(&self) -> Result<()> {
        self.files
            .iter()
            .try_for_each(|(module, _)| self.put(&module.source, &module.source.text))
    }

    /// Does `work` on a restored copy that holds this one bug. None if the bug does not parse.
    pub fn with_alone<R>(&self, bug: usize, work: impl FnOnce() -> Result<R>) -> Result<Option<R>> {
        let Module {
            source, language, ..
        } = self.files[self.file_of(bug)].0;
        let text = self.bugs[bug].edit.applied(source);
        if !switch::parses(*language, source, &text) {
            return Ok(None);
        }
        self.put(source, &text)?;
        let result = work();
        self.put(source, &source.text)?;
        result.map(Some)
    }

    fn put(&self, source: &Source, text: &str) -> Result<()> {
        self.lab.scratch.write(&source.path, Some(text.as_bytes()))
    }

    /// Each error that a compiler's output places in a file with bugs: the file, its line and any column.
    fn errors<'o>(
        &'o self,
        output: &'o str,
    ) -> impl Iterator<Item = (usize, usize, Option<usize>)> {
        ERRORS
            .iter()
            .flat_map(|it| it.captures_iter(output))
            .flat_map(move |found| {
                let number = |group| {
                    found
                        .get(group)
                        .and_then(|it| it.as_str().parse::<usize>().ok())
                };
                let (named, line, column) =
                    (PathBuf::from(&found[1]), number(2).unwrap_or(1), number(3));
                let files = self.files.iter().enumerate();
                files
                    .filter(move |(_, it)| {
                        self.lab.scratch.twin(&it.0.source.path).ends_with(&named)
                    })
                    .map(move |it| (it.0, line, column))
            })
    }

    /// Whether a compiler has refused the file of this bug.
    pub fn is_refused(&self, bug: usize, output: &str) -> bool {
        self.errors(output).any(|it| it.0 == self.file_of(bug))
    }

    /// Takes away the switches that a failed build points at, and says whether there were any.
    pub fn unswitch_blamed(&mut self, output: &str) -> bool {
        let (mut blamed, mut in_file) = (Vec::new(), Vec::new());
        for (file, line, column) in self.errors(output) {
            let Woven { text, bugs } = &self.woven[file];
            let start: usize = text
                .split_inclusive('\n')
                .take(line.saturating_sub(1))
                .map(str::len)
                .sum();
            let row = text[start..].lines().next().unwrap_or_default();
            let exact =
                column.and_then(|it| Some(start + row.char_indices().nth(it.checked_sub(1)?)?.0));
            let holding = bugs
                .iter()
                .filter(|it| exact.is_some_and(|at| it.1.contains(&at)));
            let innermost = holding.min_by_key(|it| it.1.len()).into_iter().collect();
            let on_line = bugs
                .iter()
                .filter(|it| it.1.start <= start + row.len() && start < it.1.end)
                .collect();
            let in_function = bugs
                .iter()
                .filter(|it| it.2.contains(&(start + row.len())))
                .collect();
            let nearest: [Vec<_>; 3] = [innermost, on_line, in_function];
            match nearest.into_iter().find(|it| !it.is_empty()) {
                Some(nearest) => blamed.extend(nearest.into_iter().map(|it| it.0)),
                None => in_file.extend(bugs.iter().map(|it| it.0)),
            }
        }
        // An error outside the functions may go with those inside, as one in Go's generic helper does.
        let blamed = if blamed.is_empty() { in_file } else { blamed };
        blamed.iter().for_each(|&it| self.is_switched[it] = false);
        !blamed.is_empty()
    }
}
