//! Tells from the project's settings which runner runs each file of tests, and in which folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Runner;
use super::cargo::{Cargo, reuse_dependencies};
use super::command::Whole;
use super::go::Go;
use super::javascript::{Framework, Javascript};
use super::pytest::Pytest;
use crate::base::files::display_path;
use crate::base::ids::LanguageId;
use crate::execute::Order;
use crate::execute::lab::Lab;
use crate::lang;
use crate::rules::bugs::Plan;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Tool {
    Pytest,
    Javascript(Framework),
    Cargo,
    Go,
    Maven,
    Gradle,
}

/// One runner for each project that has tests in the language of a bug.
pub fn suites<'l>(lab: &'l Lab, order: &Order, plan: &Plan) -> Result<Vec<Box<dyn Runner + 'l>>> {
    if !order.command.is_empty() {
        if plan.all().any(|bug| bug.language == LanguageId::Rust) {
            reuse_dependencies(lab, order.folder());
        }
        return Ok(vec![Box::new(Whole::typed(
            lab,
            order.folder(),
            order.command,
        ))]);
    }
    let mut projects: BTreeMap<_, Vec<PathBuf>> = BTreeMap::new();
    for language in plan
        .all()
        .map(|bug| bug.language)
        .collect::<std::collections::BTreeSet<_>>()
    {
        let files = order
            .test_files
            .iter()
            .filter(|it| lang::of_path(it).is_some_and(|it| it.id() == language));
        let mut known = files
            .filter_map(|file| Some((tool(file, language, order)?, file)))
            .peekable();
        if known.peek().is_none() {
            let bug = plan
                .all()
                .find(|bug| bug.language == language)
                .map(|it| it.file.as_path());
            bail!(
                "found no test runner for {}\n\
                 Give its command after `--`, as in `mirror-audit prove -- npm test`, or leave that code out with --impl.",
                display_path(bug.unwrap_or(order.root), order.current_dir)
            );
        }
        known.for_each(|(project, file)| {
            projects
                .entry(project)
                .or_default()
                .push(lab.scratch.twin(file))
        });
    }
    let runner = |((tool, folder), test_files): ((Tool, &Path), Vec<PathBuf>)| -> Result<Box<dyn Runner + 'l>> {
        let is_whole = order.paths.iter().any(|it| folder.starts_with(it));
        let named = order.paths.iter().filter(|it| !is_whole && it.starts_with(folder));
        let named = named.map(|it| lab.scratch.twin(it)).collect();
        Ok(match tool {
            Tool::Pytest => Box::new(Pytest::new(lab, folder, named)),
            Tool::Javascript(it @ Framework::NodeTest) => Box::new(Javascript::new(lab, folder, it, test_files)?),
            Tool::Javascript(it) => Box::new(Javascript::new(lab, folder, it, named)?),
            Tool::Cargo => Box::new(Cargo::new(lab, folder)),
            Tool::Go => Box::new(Go {
                lab,
                folder: lab.scratch.twin(folder),
                test_files,
                files_with_bugs: plan.all().map(|bug| lab.scratch.twin(&bug.file)).collect(),
                tests: Default::default(),
            }),
            Tool::Maven => Box::new(Whole::maven(lab, folder)),
            Tool::Gradle => Box::new(Whole::gradle(lab, folder)),
        })
    };
    projects.into_iter().map(runner).collect()
}

fn tool<'f>(file: &'f Path, language: LanguageId, order: &Order<'f>) -> Option<(Tool, &'f Path)> {
    let folders = || {
        file.ancestors()
            .skip(1)
            .take_while(|it| it.starts_with(order.root))
    };
    let holding = |names: &'static [&str]| {
        folders().filter(move |it| names.iter().any(|name| it.join(name).is_file()))
    };
    // A workspace is built as one, unless the run starts in one of its members.
    let outermost = |names| {
        holding(names)
            .filter(|it| it.starts_with(order.folder()))
            .last()
            .or(holding(names).next())
    };
    match language {
        LanguageId::Python => {
            let settings = holding(&[
                "pytest.ini",
                "pytest.toml",
                "pyproject.toml",
                "tox.ini",
                "setup.cfg",
                "setup.py",
            ])
            .next();
            Some((Tool::Pytest, settings.unwrap_or(order.folder())))
        }
        LanguageId::Typescript
            if std::fs::read_to_string(file).is_ok_and(|it| it.contains("node:test")) =>
        {
            Some((
                Tool::Javascript(Framework::NodeTest),
                holding(&["package.json"]).next().unwrap_or(order.folder()),
            ))
        }
        LanguageId::Typescript => {
            folders().find_map(|it| Some((Tool::Javascript(Framework::of(it)?.0), it)))
        }
        LanguageId::Rust => Some((Tool::Cargo, outermost(&["Cargo.toml"])?)),
        LanguageId::Go => Some((Tool::Go, holding(&["go.mod"]).next()?)),
        LanguageId::Java => (outermost(&["pom.xml"]).map(|it| (Tool::Maven, it))).or_else(|| {
            Some((
                Tool::Gradle,
                outermost(&[
                    "settings.gradle",
                    "settings.gradle.kts",
                    "build.gradle",
                    "build.gradle.kts",
                ])?,
            ))
        }),
    }
}
