//! What the `test` task of a Gradle script plainly leaves out.
//!
//! The script is a program, and another task may run those tests, so they are still scored.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::classes::{Target, fits};
use crate::lang::layout::Layout;
use crate::lang::packaging::OptOut;

pub fn opt_out(layout: &Layout, module: &Path, test: &Target) -> Option<OptOut> {
    let settings = layout.remembered(module, "gradle", || {
        let scripts = ["build.gradle", "build.gradle.kts"].map(|it| layout.text(&module.join(it)));
        scripts
            .iter()
            .flatten()
            .flat_map(|it| settings(it))
            .collect::<Vec<_>>()
    });
    let fits = |pattern: &str| fits(layout, pattern, test) == Some(true);
    let drops = |(key, value): &(String, String)| match (key.as_str(), value.as_str()) {
        ("enabled" | "isEnabled" | "onlyIf", "false") | ("ignoreFailures", "true") => true,
        ("exclude", pattern) => fits(pattern),
        ("excludeTestsMatching", pattern) => {
            let with_method = pattern
                .rsplit_once('.')
                .map(|(class, method)| format!("{class}#{method}"));
            fits(pattern) || with_method.is_some_and(|it| fits(&it))
        }
        ("excludeTags" | "excludeGroups", tag) => test.tags.contains(&tag),
        _ => false,
    };
    (settings.iter().any(drops))
        .then(|| OptOut::conditional("Gradle's `test` task leaves it out or ignores its failure"))
}

/// Each name in the task's blocks, with each literal that follows it.
fn settings(script: &str) -> Vec<(String, String)> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?mx) //.* | /\*(?s:.*?)\*/
            | (?<task>^(?:tasks\.)?(?:test|named(?:<Test>)?\(["']test["'][^)]*\)|withType(?:\(Test\)|<Test>(?:\(\))?))(?:\.configure(?:Each)?)?\s*[{.])
            | "(?<text>[^"\n]*)" | '(?<quoted>[^'\n]*)' | (?<truth>true|false) | (?<name>[A-Za-z]+) | [{}\n]"#;
        Regex::new(pattern).expect("is valid")
    });
    let (mut found, mut depth, mut is_inside, mut key) = (Vec::new(), 0, false, "");
    for token in TOKEN.captures_iter(script) {
        let group = |name| token.name(name).map(|it| it.as_str());
        depth += i32::from(token[0].ends_with('{')) - i32::from(&token[0] == "}");
        is_inside = group("task").is_some() || is_inside && (depth > 0 || &token[0] != "\n");
        key = group("name").unwrap_or(key);
        let value = group("text").or(group("quoted")).or(group("truth"));
        found.extend(
            value
                .filter(|_| is_inside)
                .map(|it| (key.to_owned(), it.to_owned())),
        );
    }
    found
}
