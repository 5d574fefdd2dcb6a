//! Which tests Surefire and Failsafe run, by a module's `pom.xml` and its parents in the repository.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::classes::{Target, fits};
use crate::base::files::normalise;
use crate::lang::layout::{Layout, strings};
use crate::lang::packaging::{OptOut, conditions};

const POM: &str = "pom.xml";
const MOST_PARENTS: usize = 16;
/// Each with the classes that it takes by default, and the property that skips it alone.
const PLUGINS: [(&str, &str, &str); 2] = [
    ("surefire", "Test*,*Test,*Tests,*TestCase", "skipTests"),
    ("failsafe", "IT*,*IT,*ITCase", "skipITs"),
];

/// One execution of a plugin.
struct Run {
    is_skipped: bool,
    /// None if a file of suites chooses.
    includes: Option<Vec<String>>,
    excludes: Vec<String>,
    groups: Option<String>,
    excluded_groups: Option<String>,
    ignores_failures: bool,
}

struct Build {
    runs: Vec<Run>,
    /// Those that a profile adds or alters.
    on_request: Vec<Run>,
    /// A parent from a registry may take further classes.
    is_open: bool,
    /// The nearest that mentions a skip.
    skipping_pom: Option<PathBuf>,
}

pub fn opt_out(layout: &Layout, module: &Path, test: &Target) -> Option<OptOut> {
    let build = build(layout, module)?;
    let refusals = build
        .runs
        .iter()
        .map(|run| run.refusal(layout, test, build.is_open));
    let first = refusals
        .collect::<Option<Vec<_>>>()?
        .into_iter()
        .min_by_key(|it| it.is_certain)?;
    let is_never_asked_for = |run: &Run| run.refusal(layout, test, false).is_some();
    let is_certain = first.is_certain && build.on_request.iter().all(is_never_asked_for);
    Some(OptOut {
        is_certain,
        ..first
    })
}

/// The file that skips all the tests of a module, under every profile.
pub fn skipping_pom(layout: &Layout, module: &Path) -> Option<PathBuf> {
    let build = build(layout, module)?;
    let mut runs = build.runs.iter().chain(&build.on_request);
    (build.skipping_pom.clone()).filter(|_| runs.all(|it| it.is_skipped))
}

impl Run {
    fn refusal(&self, layout: &Layout, test: &Target, is_open: bool) -> Option<OptOut> {
        let has_tag = |tag: &str| {
            Some(
                test.tags
                    .iter()
                    .any(|it| *it == tag || tag.rsplit('.').next() == Some(it)),
            )
        };
        let tagged = |groups: &Option<String>| conditions::holds(groups.as_ref()?, &has_tag);
        let is_included =
            |it: &Vec<String>| it.iter().any(|it| fits(layout, it, test) != Some(false));
        let (cause, is_certain) = if !self.includes.as_ref().is_none_or(is_included) {
            ("the name of its class fits no pattern of Maven's", !is_open)
        } else if self
            .excludes
            .iter()
            .any(|it| fits(layout, it, test) == Some(true))
        {
            ("`<excludes>` in `pom.xml` leaves it out", true)
        } else if tagged(&self.excluded_groups) == Some(true) {
            ("`<excludedGroups>` in `pom.xml` leaves it out", true)
        } else if tagged(&self.groups) == Some(false) {
            // An annotation of the project's own may carry the tag.
            ("`<groups>` in `pom.xml` leaves it out", false)
        } else if self.is_skipped {
            // `-DskipTests=false` runs it.
            ("`pom.xml` skips the tests", false)
        } else {
            self.ignores_failures
                .then_some(("`pom.xml` ignores failures", false))?
        };
        Some(OptOut {
            is_certain,
            ..OptOut::certain(cause)
        })
    }
}

/// The elements at a path such as `build/plugins/plugin`, in each of `roots`.
fn at<'v>(roots: &[&'v Value], path: &str) -> Vec<&'v Value> {
    path.split('/').fold(roots.to_vec(), |found, name| {
        found
            .iter()
            .filter_map(|it| it[name].as_array())
            .flatten()
            .collect()
    })
}

fn text<'v>(element: &'v Value, name: &str) -> Option<&'v str> {
    element[name][0].as_str()
}

fn build<'l>(layout: &'l Layout, module: &Path) -> Option<&'l Build> {
    let read = || {
        let has_gradle = ["build.gradle", "build.gradle.kts"]
            .iter()
            .any(|it| layout.is_file(&module.join(it)));
        let own = module.join(POM);
        let own = layout
            .manifest(&own)
            .filter(|_| !has_gradle)
            .map(|pom| (own, pom))?;
        let parent = |(file, pom): &(PathBuf, &Value)| {
            let named = &pom["parent"][0];
            let path = normalise(&file.with_file_name(text(named, "relativePath").unwrap_or("..")));
            let file = if layout.is_dir(&path) {
                path.join(POM)
            } else {
                path
            };
            let parent = layout.manifest(&file).filter(|_| named.is_object())?;
            (parent["artifactId"] == named["artifactId"]).then_some((file, parent))
        };
        let (files, poms): (Vec<_>, Vec<_>) = std::iter::successors(Some(own), parent)
            .take(MOST_PARENTS)
            .unzip();
        let profiles = at(&poms, "profiles/profile");
        let is_active = |it: &&Value| text(&it["activation"][0], "activeByDefault") == Some("true");
        let options = options(layout, files.last()?);
        let usual: Vec<_> = [&options]
            .into_iter()
            .chain(profiles.iter().copied().filter(is_active))
            .chain(poms.iter().copied())
            .collect();
        let is_skipping = |file: &PathBuf| layout.text(file).is_some_and(|it| it.contains("skip"));
        Some(Build {
            runs: runs(&usual),
            on_request: profiles
                .iter()
                .flat_map(|it| runs(&[&[*it], &poms[..]].concat()))
                .collect(),
            is_open: poms.last()?.get("parent").is_some(),
            skipping_pom: files.into_iter().find(is_skipping),
        })
    };
    layout.remembered(module, "maven", read).as_ref()
}

/// The `-Dname=value` options in `.mvn/maven.config` beside a pom, as a section with those properties.
fn options(layout: &Layout, pom: &Path) -> Value {
    let text = layout
        .text(&pom.with_file_name(".mvn/maven.config"))
        .unwrap_or_default();
    let options = text
        .split_whitespace()
        .filter_map(|it| it.strip_prefix("-D"));
    let pairs = options.map(|it| it.split_once('=').unwrap_or((it, "true")));
    json!({ "properties": [Value::from_iter(pairs.map(|(name, value)| (name, json!([value]))))] })
}

/// `sections` are projects and profiles, each before those that it overrides.
fn runs(sections: &[&Value]) -> Vec<Run> {
    let properties = at(sections, "properties");
    let property = |name: &str| properties.iter().find_map(|it| text(it, name));
    let expand = |text: &str| {
        let step = |text: &String| {
            let name = text.split_once("${")?.1.split_once('}')?.0;
            Some(text.replace(&format!("${{{name}}}"), property(name)?))
                .filter(|it| it.len() < 10_000)
        };
        let steps = std::iter::successors(Some(text.to_owned()), step);
        steps.take(MOST_PARENTS).last().unwrap_or_default()
    };
    let mut runs = Vec::new();
    for (name, defaults, own_skip) in PLUGINS {
        let lists = [
            "build/plugins/plugin",
            "build/pluginManagement/plugins/plugin",
        ];
        let mut plugins = lists.map(|list| at(sections, list)).concat();
        plugins.retain(|it| text(it, "artifactId") == Some(&format!("maven-{name}-plugin")));
        let executions = at(&plugins, "executions/execution");
        let id = |execution| text(execution, "id").unwrap_or("default");
        let usual = (name == "surefire").then_some("default-test");
        let usual = usual.or((executions.is_empty() && !plugins.is_empty()).then_some("default"));
        let mut seen = FxHashSet::default();
        for wanted in usual
            .into_iter()
            .chain(executions.iter().map(|it| id(it)))
            .filter(|it| seen.insert(*it))
        {
            let own: Vec<_> = executions
                .iter()
                .copied()
                .filter(|it| id(it) == wanted)
                .collect();
            let settings = [at(&own, "configuration"), at(&plugins, "configuration")].concat();
            let one = |key: &str, fallback: &str| {
                let value = settings
                    .iter()
                    .find_map(|it| text(it, key))
                    .or(property(fallback));
                value.map(expand).filter(|it| !it.is_empty())
            };
            let is_set = |key, fallback| one(key, fallback).as_deref() == Some("true");
            let patterns = |texts: Vec<&str>| -> Vec<String> {
                let split =
                    |it: String| Vec::from_iter(it.split(',').map(|it| it.trim().to_owned()));
                texts
                    .into_iter()
                    .map(expand)
                    .flat_map(split)
                    .filter(|it| !it.is_empty())
                    .collect()
            };
            // A list may add to its parent's, so all `<includes>` count, and the nearest `<excludes>`.
            let chosen = one(
                "test",
                if name == "surefire" {
                    "test"
                } else {
                    "it.test"
                },
            );
            let lists = at(&settings, "includes").into_iter().flat_map(strings);
            let (mut excludes, mut includes): (Vec<_>, Vec<_>) =
                patterns(chosen.as_deref().map_or(lists.collect(), |it| vec![it]))
                    .into_iter()
                    .partition(|it| it.starts_with('!'));
            excludes.iter_mut().for_each(|it| _ = it.remove(0));
            excludes.extend(patterns(
                at(&settings, "excludes")
                    .first()
                    .map_or(Vec::new(), |it| strings(it)),
            ));
            excludes.extend(patterns(Vec::from_iter(property(&format!(
                "{name}.excludes"
            )))));
            if includes.is_empty() {
                includes = patterns(vec![
                    property(&format!("{name}.includes")).unwrap_or(defaults),
                ]);
            }
            let has_file = ["suiteXmlFiles", "includesFile"]
                .iter()
                .any(|it| !at(&settings, it).is_empty());
            runs.push(Run {
                is_skipped: is_set("skipTests", "skipTests")
                    || is_set(own_skip, own_skip)
                    || is_set("skip", "maven.test.skip")
                    || is_set("skipExec", "maven.test.skip.exec")
                    || own.iter().find_map(|it| text(it, "phase")) == Some("none"),
                includes: Some(includes).filter(|_| !has_file),
                excludes,
                groups: one("groups", "groups").filter(|it| !it.contains("${")),
                excluded_groups: one("excludedGroups", "excludedGroups"),
                ignores_failures: is_set("testFailureIgnore", "maven.test.failure.ignore"),
            });
        }
    }
    runs
}
