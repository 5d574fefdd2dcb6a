//! Adds the gate to GitHub, GitLab and pre-commit. YAML is edited as text, to keep its comments.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use yaml_serde::{Deserializer, Value};

use super::draft::Draft;
use crate::gate::git::Repository;

const NAME: &str = "mirror-audit";
const WORKFLOW: &str = include_str!("../../../docs/workflow.yml");
const OWN_COPY: &str = "./.github/actions/mirror-audit";
const JOB: &str = include_str!("gitlab.yml");
const MERGE_REQUEST_RULES: &str = "  rules:
    - if: $CI_PIPELINE_SOURCE == \"merge_request_event\"
    - if: $CI_COMMIT_BRANCH
  script:";
const HOOK: &str = include_str!("pre-commit.yml");

pub fn github(root: &Path, action: Option<&str>) -> Result<Draft> {
    let mut draft = Draft::open(root, ".github/workflows/mirror-audit.yml")?;
    if draft.existed {
        return Ok(draft.keep("it exists already"));
    }
    draft.text = match action {
        Some(action) => WORKFLOW.replace(OWN_COPY, &quoted(action)),
        None => WORKFLOW.to_owned(),
    };
    let mut draft = draft.changed("gates pull requests, and pushes to main or master");
    if action.is_none() && !root.join(OWN_COPY).join("action.yml").is_file() {
        draft.next_step = Some(format!(
            "The workflow builds mirror-audit from a copy in this repository. In the clone that you \
             installed it from, `git remote get-url origin` gives the URL for this:\n  \
             git submodule add URL {}",
            OWN_COPY.trim_start_matches("./")
        ));
    }
    Ok(draft)
}

pub fn gitlab(root: &Path, source: Option<&str>) -> Result<Draft> {
    let mut draft = Draft::open(root, ".gitlab-ci.yml")?;
    let pipeline = parse(&draft)?;
    if pipeline.get(NAME).is_some() {
        return Ok(draft.keep("it has the job already"));
    }
    let parts = [pipeline.clone()].into_iter();
    let parts: Vec<_> = parts.chain(included(root, &pipeline["include"])).collect();
    let mut job = JOB.replace("stage: test", &format!("stage: {}", stage(&parts)));
    // A job without rules joins the project's own pipelines. A rule for merge requests would start
    // a second one that holds only our job, and the merge request would be judged by that.
    let has_own = parts.iter().any(asks_for_merge_requests);
    if has_own && parts.iter().all(|it| it["workflow"]["rules"].is_null()) {
        job = job.replace("  script:", MERGE_REQUEST_RULES);
    }
    if let Some(source) = source {
        let variable = format!("variables:\n    MIRROR_AUDIT_SOURCE: {}", quoted(source));
        job = job.replace("variables:", &variable);
    }
    let gap = if draft.text.is_empty() { "" } else { "\n" };
    draft.insert_lines(draft.text.len(), &format!("{gap}{job}"));
    let mut expected = pipeline.as_mapping().cloned().unwrap_or_default();
    expected.insert(NAME.into(), last_document(&job)?[NAME].clone());
    require(&draft, &expected.into(), &job)?;
    draft.next_step = source.is_none().then(|| {
        "Set the CI/CD variable MIRROR_AUDIT_SOURCE to the git URL of mirror-audit.".to_owned()
    });
    Ok(draft.changed("adds a job to the pipelines that you have"))
}

/// The files that a pipeline includes. One that lies elsewhere is `Null`.
fn included(root: &Path, include: &Value) -> Vec<Value> {
    let read = |name: &str| parse(&Draft::open(root, name.trim_start_matches('/')).ok()?).ok();
    match include {
        Value::Null => Vec::new(),
        Value::Sequence(all) => all.iter().flat_map(|it| included(root, it)).collect(),
        one => {
            let name = one.as_str().or(one["local"].as_str());
            vec![name.and_then(read).unwrap_or_default()]
        }
    }
}

/// `.post` exists whatever an unread file declares, and `needs: []` starts the job at once.
fn stage(parts: &[Value]) -> String {
    let stages = parts.iter().find_map(|it| it["stages"].as_sequence());
    let names = stages.into_iter().flatten().filter_map(Value::as_str);
    let is_known = |it: &Value| !it.is_null() && it["include"].is_null();
    match names.min_by_key(|&it| (it != "test", it.starts_with('.'))) {
        Some(name) => quoted(name),
        None if parts[1..].iter().all(is_known) => "test".to_owned(),
        None => ".post".to_owned(),
    }
}

/// Whether a job has `only: [merge_requests]`, or a rule that lets it run in a merge request.
fn asks_for_merge_requests(pipeline: &Value) -> bool {
    let names_them = |value: &Value| {
        let text = yaml_serde::to_string(value).unwrap_or_default();
        text.to_lowercase().contains("merge_request") && !text.contains("!=")
    };
    let admits = |rule: &Value| names_them(&rule["if"]) && rule["when"] != "never";
    let mut jobs = pipeline.as_mapping().into_iter().flat_map(|it| it.values());
    jobs.any(|job| {
        let mut rules = job["rules"].as_sequence().into_iter().flatten();
        names_them(&job["only"]) || rules.any(admits)
    })
}

pub fn pre_commit(root: &Path) -> Result<Draft> {
    let mut draft = Draft::open(root, ".pre-commit-config.yaml")?;
    let config = parse(&draft)?;
    let mut repos = config["repos"].as_sequence().cloned().unwrap_or_default();
    let mut hooks = repos
        .iter()
        .filter_map(|it| it["hooks"].as_sequence())
        .flatten();
    if hooks.any(|hook| hook["id"] == NAME) {
        return Ok(draft.keep("it has the hook already"));
    }
    add_last_repo(&mut draft);
    repos.push(last_document(HOOK)?[0].clone());
    let mut expected = config.as_mapping().cloned().unwrap_or_default();
    expected.insert("repos".into(), repos.into());
    require(&draft, &expected.into(), HOOK)?;
    let hook = Repository::holding(root).and_then(|it| it.commit_hook());
    let hook = hook.and_then(|file| Draft::open(root, file)).ok();
    draft.next_step = match hook.filter(|it| it.existed) {
        Some(hook) if hook.text.contains("pre-commit.com") => None,
        Some(hook) => Some(format!(
            "Git runs your own {}. Add this line to it:\n  mirror-audit --staged || exit",
            hook.shown
        )),
        None => Some("In each clone, once:\n  pre-commit install".to_owned()),
    };
    Ok(draft.changed("runs `mirror-audit --staged` before each commit"))
}

/// Our hook goes last, so that it judges what the formatters leave.
fn add_last_repo(draft: &mut Draft) {
    draft.text = draft.text.replacen("repos: []", "repos:", 1);
    let starts = draft.text.match_indices('\n').map(|(end, _)| end + 1);
    let lines = [0].into_iter().chain(starts).zip(draft.text.lines());
    let mut lines = lines.skip_while(|(_, line)| !line.starts_with("repos:"));
    let Some((key, _)) = lines.next() else {
        let repos = format!("repos:\n{}", textwrap::indent(HOOK, "  "));
        return draft.insert_lines(draft.text.len(), &repos);
    };
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let inside: Vec<_> = (lines.filter(|(_, line)| !is_blank(line)))
        .take_while(|(_, line)| line.starts_with([' ', '-']))
        .collect();
    let depth = inside.first().and_then(|(_, line)| line.find('-'));
    let hook = textwrap::indent(HOOK, &" ".repeat(depth.unwrap_or(2)));
    draft.insert_lines(inside.last().map_or(key, |it| it.0), &hook);
}

fn parse(draft: &Draft) -> Result<Value> {
    last_document(&draft.text).with_context(|| format!("{} is not valid YAML", draft.shown))
}

/// A GitLab pipeline may open with a document that declares its inputs.
fn last_document(text: &str) -> Result<Value> {
    let mut last = Value::Null;
    for document in Deserializer::from_str(text) {
        last = Value::deserialize(document)?;
    }
    Ok(last)
}

/// Refuses an edit that would mean anything but the earlier file with our addition.
fn require(draft: &Draft, expected: &Value, addition: &str) -> Result<()> {
    if last_document(&draft.text).is_ok_and(|found| found == *expected) {
        return Ok(());
    }
    bail!(
        "{} is laid out in a way that init cannot add to; add this yourself:\n{addition}",
        draft.shown
    )
}

/// A JSON string is a YAML one too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
