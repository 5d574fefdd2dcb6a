//! The tests that a `cfg` keeps out of a plain `cargo test`, whatever features are chosen.
//!
//! ```text
//! #[cfg(all(test, feature = "slow"))]     // if only tests have such a feature
//! #[cfg(flaky)]                           // if no build script could set it
//! ```

use std::sync::LazyLock;

use regex::Regex;

use super::cargo;
use crate::base::source::Span;
use crate::lang::ir::{Kind, Module, Namespace};
use crate::lang::layout::Layout;
use crate::lang::packaging::{Candidate, OptOut, conditions};

/// What the toolchain sets without a value. `target_os = "linux"` and its like have one.
const BUILT_IN: [&str; 5] = ["unix", "windows", "debug_assertions", "miri", "proc_macro"];

pub fn opt_out(layout: &Layout, test: &Candidate) -> Option<OptOut> {
    let file = test.file;
    let path = &file.source.path;
    if *layout.remembered(path, "required features", || {
        cargo::needs_idle_feature(layout, path)
    }) {
        return Some(OptOut::conditional(
            "its target requires a feature that enables nothing else",
        ));
    }
    let unbuilt = layout.remembered(&file.source.path, "cfg", || unbuilt(layout, file));
    let function = test.function?.span;
    let at = unbuilt.partition_point(|(_, item)| item.end < function.end);
    let (attribute, _) = unbuilt.get(at).filter(|it| it.1.contains(function))?;
    let cause =
        "its `cfg` needs a feature that the library does not use, or a flag for the compiler";
    let package = cargo::package(layout, path)?;
    let features = file.source.slice(*attribute).split('"').skip(1).step_by(2);
    let mut features: Vec<_> = features
        .filter(|it| cargo::may_have_feature(layout, package, it))
        .collect();
    features.extend((!features.is_empty()).then_some("all-features"));
    Some(
        OptOut::conditional(cause)
            .at(*attribute)
            .unless_given(r"(--|--features\b.*\b)", features),
    )
}

/// Each such attribute with the item that it stands on, in their order and none inside another.
fn unbuilt(layout: &Layout, file: &Module) -> Vec<(Span, Span)> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)^[ \t]*#(!?)\[(?:cfg\((.*)\)|cfg_attr\((.*), *ignore(?: *=.*)?\))\]";
        Regex::new(pattern).expect("is valid")
    });
    let mut found: Vec<(Span, Span)> = Vec::new();
    if !file.source.text.contains("[cfg") {
        return found;
    }
    let Some(package) = cargo::package(layout, &file.source.path) else {
        return found;
    };
    let truth = |word: &str| match word.split_once('=') {
        _ if word == "test" => Some(true),
        Some(("feature", name)) => {
            let name = name.trim_matches('"');
            (!cargo::may_have_feature(layout, package, name)
                || cargo::is_idle_feature(layout, package, name))
            .then_some(false)
        }
        None if !BUILT_IN.contains(&word) && !cargo::has_build_script(layout, package) => {
            Some(false)
        }
        _ => None,
    };
    for attribute in ATTRIBUTE.captures_iter(&file.source.text) {
        let (condition, leaves_out) = match attribute.get(2) {
            Some(condition) => (condition.as_str(), false),
            None => (&attribute[3], true),
        };
        let condition: String = condition.split_whitespace().collect();
        let range = attribute.get_match().range();
        let (start, end) = (range.start as u32, range.end as u32);
        if conditions::holds(&condition, &truth) == Some(leaves_out)
            && found.last().is_none_or(|it| it.1.end <= start)
        {
            let item = item_at(&file.root, end, !attribute[1].is_empty());
            found.extend(item.map(|it| (Span { start, end }, it)));
        }
    }
    found
}

/// The item after an attribute that ends here, or for `#![..]` all that follow it in its module.
fn item_at(scope: &Namespace, end: u32, is_inner: bool) -> Option<Span> {
    let items = &scope.statements;
    let next = items.get(items.partition_point(|it| it.span.end <= end))?;
    match &next.kind {
        _ if next.span.start >= end && is_inner => Some(Span {
            end: items.last()?.span.end,
            ..next.span
        }),
        _ if next.span.start >= end => Some(next.span),
        Kind::Bind(bind) if let Kind::Namespace(inner) = &bind.value.as_ref()?.kind => {
            item_at(inner, end, is_inner)
        }
        _ => None,
    }
}
