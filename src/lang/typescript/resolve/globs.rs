//! The patterns in JavaScript runners' settings, as regular expressions.

use std::path::Path;

use regex::Regex;

use crate::lang::layout::Layout;

/// None for a pattern that cannot be compiled, such as one that looks ahead.
pub fn compiled<'l>(layout: &'l Layout, pattern: &str) -> Option<&'l Regex> {
    let compile = || Regex::new(pattern).ok();
    layout
        .remembered(Path::new(pattern), "pattern", compile)
        .as_ref()
}

/// A path as patterns see it.
pub fn spelt(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// As [`exact`], but it also fits whatever lies in a folder that the glob fits.
pub fn expression(root: &Path, glob: &str) -> String {
    exact(root, glob).trim_end_matches('$').to_owned() + "(?:/|$)"
}

/// The expression for a glob from `root`, with the groups `{a,b}` and `+(a|b)` that picomatch knows.
pub fn exact(root: &Path, glob: &str) -> String {
    let (mut root, mut glob) = (root, glob.trim_start_matches("./").trim_end_matches('/'));
    while let Some((above, rest)) = root.parent().zip(glob.strip_prefix("../")) {
        (root, glob) = (above, rest);
    }
    let root = spelt(root);
    let mut rest = glob
        .strip_prefix(&root)
        .and_then(|it| it.strip_prefix('/'))
        .unwrap_or(glob);
    let mut text = format!("^{}/", regex::escape(&root));
    let mut closers = Vec::new();
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            // `!(a)` has no equal here, so the expression is made one that does not compile.
            '!' if rest[1..].starts_with('(') => return "(".to_owned(),
            '?' | '*' | '+' | '@' if rest[1..].starts_with('(') => {
                closers.push(format!("){}", rest[..1].replace('@', "")));
                text.push_str("(?:");
                length = 2;
            }
            '*' if rest.starts_with("**/") => {
                text.push_str("(?:.*/)?");
                length = 3;
            }
            '*' if rest == "**" || rest == glob && rest.starts_with("**") => {
                text.push_str(".*");
                length = 2;
            }
            '*' => text.push_str("[^/]*"),
            '{' if let [_, from, b'.', b'.', to, b'}', ..] = *rest.as_bytes() => {
                text.extend(['[', from.into(), '-', to.into(), ']']);
                length = 6;
            }
            '{' if rest.split('}').next().is_some_and(|it| it.contains("..")) => {
                return "(".to_owned();
            }
            '?' => text.push_str("[^/]"),
            '(' | '{' => {
                closers.push(")".to_owned());
                text.push_str("(?:");
            }
            ')' | '}' if !closers.is_empty() => text.extend(closers.pop()),
            '|' | ',' if !closers.is_empty() => text.push('|'),
            '[' if let Some(end) = rest.find(']') => {
                length = end + 1;
                text.push_str(&rest[..length].replace("[!", "[^"));
            }
            _ => text.push_str(&regex::escape(&rest[..length])),
        }
        rest = &rest[length..];
    }
    text + "$"
}
