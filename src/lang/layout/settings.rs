//! Parses files of settings that are data: JSON, TOML, YAML, INI and XML.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use crate::base::limits;

const XML_DEPTH: usize = 32;

/// An INI file becomes a table of sections, each a table of text.
pub fn parse(path: &Path, text: &str) -> Option<Value> {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("toml") => toml::from_str(text).ok(),
        Some("yaml" | "yml") => yaml_serde::from_str(text).ok(),
        Some("ini" | "cfg") => ini(text),
        Some("xml") if text.matches('<').count() > 10 * limits::MANIFEST_BRACKETS => None,
        Some("xml") => with_deep_stack(|| {
            Some(xml(
                roxmltree::Document::parse(text).ok()?.root_element(),
                0,
            ))
        }),
        _ if text.matches(['[', '{']).count() > limits::MANIFEST_BRACKETS => None,
        _ => (serde_json::from_str(text).ok())
            .or_else(|| with_deep_stack(|| json5::from_str(text).ok())),
    }
}

/// An element is its text, or a table with a list of its children for each name.
fn xml(element: roxmltree::Node, depth: usize) -> Value {
    let mut table = BTreeMap::<_, Vec<_>>::new();
    for child in element
        .children()
        .filter(|it| it.is_element() && depth < XML_DEPTH)
    {
        table
            .entry(child.tag_name().name())
            .or_default()
            .push(xml(child, depth + 1));
    }
    let texts = element
        .children()
        .filter(|it| it.is_text())
        .filter_map(|it| it.text());
    match table.is_empty() {
        true => texts.collect::<String>().trim().into(),
        false => table.into_iter().collect(),
    }
}

fn ini(text: &str) -> Option<Value> {
    let options = ini::ParseOption {
        enabled_quote: false,
        enabled_escape: false,
        enabled_indented_mutiline_value: true,
        ..Default::default()
    };
    // Python's readers drop a comment even between the lines of one value.
    let lines = (text.lines()).filter(|line| !line.trim_start().starts_with(['#', ';']));
    let text: String = lines.flat_map(|line| [line, "\n"]).collect();
    let sections = ini::Ini::load_from_str_opt(&text, options).ok()?;
    let tables = sections.iter().filter_map(|(name, entries)| {
        let entries = entries.iter().map(|(key, text)| (key.into(), text.into()));
        Some((name?.to_owned(), Value::Object(entries.collect())))
    });
    Some(tables.collect::<Map<_, _>>().into())
}

/// Runs a parser that recurses, whatever the stack of the thread that asks. A worker's is deep enough.
pub fn with_deep_stack<T: Send>(parse: impl FnOnce() -> Option<T> + Send) -> Option<T> {
    if rayon::current_thread_index().is_some() {
        return parse();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(limits::STACK_BYTES);
        thread.spawn_scoped(scope, parse).ok()?.join().ok()?
    })
}

/// Every text in a value, at any depth.
pub fn strings(value: &Value) -> Vec<&str> {
    let (mut found, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::String(text) => found.push(text.as_str()),
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(entries) => pending.extend(entries.values().rev()),
            _ => {}
        }
    }
    found
}

pub fn owned_strings(value: &Value) -> Vec<String> {
    strings(value).into_iter().map(str::to_owned).collect()
}

/// Whether a file of this name may set up the tests below it, though nothing imports it.
pub fn is_configuration(name: &str) -> bool {
    const FILES: [&str; 6] = [
        "package.json",
        "pyproject.toml",
        "pytest.ini",
        "tox.ini",
        ".env.test",
        "settings.py",
    ];
    const OPENINGS: [&str; 7] = [
        "vitest.",
        "vite.config",
        "jest.",
        ".mocharc",
        "setup",
        "global-setup",
        "globalSetup",
    ];
    FILES.contains(&name) || OPENINGS.iter().any(|opening| name.starts_with(opening))
}
