//! Adds the gate to GitHub, GitLab and pre-commit. YAML is edited as text, to keep its comments.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_yaml_ng::{Deserializer, Value};

use super::draft::Draft;

const NAME: &str = "mirror-audit";
const WORKFLOW: &str = include_str!("../../../docs/workflow.yml");
const OWN_COPY: &str = "./.github/actions/mirror-audit";
const JOB: &str = include_str!("gitlab.yml");
const HOOK: &str = include_str!("pre-commit.yml");

pub fn github(root: &Path, action: Option<&str>) -> Result<Draft> {
    let draft = Draft::open(root, ".github/workflows/mirror-audit.yml")?;
    if draft.existed {
        return Ok(draft.keep("it exists already"));
    }
    let text = match action {
        Some(action) => WORKFLOW.replace(OWN_COPY, &quoted(action)),
        None => WORKFLOW.to_owned(),
    };
    let mut draft = draft.change(text, "gates pull requests, and pushes to main or master");
    if action.is_none() && !root.join(OWN_COPY).join("action.yml").is_file() {
        draft.next_step = Some(format!(
            "The workflow builds mirror-audit from a copy in this repository. Add one:\n  \
             git submodule add URL {}",
            OWN_COPY.trim_start_matches("./")
        ));
    }
    Ok(draft)
}

pub fn gitlab(root: &Path, source: Option<&str>) -> Result<Draft> {
    let draft = Draft::open(root, ".gitlab-ci.yml")?;
    let pipeline = parse(&draft)?;
    if pipeline.get(NAME).is_some() {
        return Ok(draft.keep("it has the job already"));
    }
    let mut job = JOB.to_owned();
    if let Some(stages) = pipeline["stages"].as_sequence()
        && !stages.contains(&"test".into())
        && let Some(first) = stages.first().and_then(Value::as_str)
    {
        job = job.replace("stage: test", &format!("stage: {}", quoted(first)));
    }
    if let Some(source) = source {
        let variable = format!("variables:\n    MIRROR_AUDIT_SOURCE: {}", quoted(source));
        job = job.replace("variables:", &variable);
    }
    let text = match draft.text.as_str() {
        "" => job.clone(),
        earlier => format!("{}\n{job}", ended(earlier)),
    };
    let mut expected = pipeline.as_mapping().cloned().unwrap_or_default();
    expected.insert(NAME.into(), last_document(&job)?[NAME].clone());
    require(&draft, &text, &expected.into(), &job)?;
    let mut draft = draft.change(text, "gates merge requests and the default branch");
    draft.next_step = source.is_none().then(|| {
        "Set the CI/CD variable MIRROR_AUDIT_SOURCE to the git URL of mirror-audit.".to_owned()
    });
    Ok(draft)
}

pub fn pre_commit(root: &Path) -> Result<Draft> {
    let draft = Draft::open(root, ".pre-commit-config.yaml")?;
    let config = parse(&draft)?;
    let mut repos = config["repos"].as_sequence().cloned().unwrap_or_default();
    let mut hooks = repos
        .iter()
        .filter_map(|it| it["hooks"].as_sequence())
        .flatten();
    if hooks.any(|hook| hook["id"] == NAME) {
        return Ok(draft.keep("it has the hook already"));
    }
    let text = with_last_repo(&ended(&draft.text));
    repos.push(last_document(HOOK)?[0].clone());
    let mut expected = config.as_mapping().cloned().unwrap_or_default();
    expected.insert("repos".into(), repos.into());
    require(&draft, &text, &expected.into(), HOOK)?;
    let mut draft = draft.change(text, "runs `mirror-audit --staged` before each commit");
    draft.next_step = Some("In each clone, once:\n  pre-commit install".to_owned());
    Ok(draft)
}

/// Our hook goes last, so that it judges what the formatters leave.
fn with_last_repo(text: &str) -> String {
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
    let Some(key) = lines.iter().position(|line| line.starts_with("repos:")) else {
        return format!("{text}repos:\n{}", textwrap::indent(HOOK, "  "));
    };
    lines[key] = lines[key].replacen("repos: []", "repos:", 1);
    let is_blank = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    let inside = (key + 1..lines.len()).filter(|&at| !is_blank(&lines[at]));
    let inside: Vec<_> = inside
        .take_while(|&at| lines[at].starts_with([' ', '-']))
        .collect();
    let depth = inside.first().and_then(|&at| lines[at].find('-'));
    let hook = textwrap::indent(HOOK, &" ".repeat(depth.unwrap_or(2)));
    lines.insert(inside.last().unwrap_or(&key) + 1, hook);
    lines.concat()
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
fn require(draft: &Draft, text: &str, expected: &Value, addition: &str) -> Result<()> {
    if last_document(text).is_ok_and(|found| found == *expected) {
        return Ok(());
    }
    bail!(
        "{} is laid out in a way that init cannot add to; add this yourself:\n{addition}",
        draft.shown
    )
}

fn ended(text: &str) -> String {
    match text.is_empty() || text.ends_with('\n') {
        true => text.to_owned(),
        false => format!("{text}\n"),
    }
}

/// A JSON string is a YAML one too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
