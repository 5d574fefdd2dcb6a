//! Whether the build runs the tests of a class: by itself, through a subclass, or in a suite.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{gradle, is_test_set, maven, roots, source_set, top_of_build};
use crate::lang::ir::{ClassKind, Expr, Kind, Space};
use crate::lang::java::marks::UNCALLABLE;
use crate::lang::layout::Layout;
use crate::lang::packaging::{Candidate, OptOut};

/// A test, as a build's patterns see it.
pub struct Target<'t> {
    /// `shop/CartTest`
    pub class: String,
    pub method: &'t str,
    pub tags: Vec<&'t str>,
}

pub fn opt_out(layout: &Layout, test: &Candidate) -> Option<OptOut> {
    let (path, (method, classes)) = (&test.file.source.path, test.names.split_last()?);
    if test
        .marks
        .iter()
        .any(|it| it.last_name() == Some(UNCALLABLE))
    {
        return Some(OptOut::certain(
            "it is private or static, or returns a value",
        ));
    }
    let mut scope = &test.file.root;
    let mut is_abstract = false;
    for name in classes {
        let Kind::Class(class) = &scope.definition(Space::Values, name)?.value.as_ref()?.kind
        else {
            return None;
        };
        let mut keywords = test
            .file
            .source
            .slice(class.span)
            .split_whitespace()
            .take_while(|it| *it != "class");
        is_abstract |= class.kind == ClassKind::Interface || keywords.any(|it| it == "abstract");
        scope = &class.body;
    }
    let own = match is_abstract {
        true => OptOut::certain("its class is abstract, and no class that runs extends it"),
        false => by_build(
            layout,
            path,
            method,
            test.marks.iter().flat_map(|it| tags(it)).collect(),
        )?,
    };
    (!classes
        .iter()
        .any(|class| has_running_heir(layout, path, class)))
    .then_some(own)
}

/// What `@Tag("slow")`, `@Category(Slow.class)` or `@Test(groups = "slow")` gives.
fn tags(mark: &Expr) -> Vec<&str> {
    let (callee, arguments) = mark.as_decorator();
    let is_tag = matches!(callee.last_name(), Some("Tag" | "Tags" | "Category"));
    let mut found = Vec::new();
    for argument in arguments
        .iter()
        .filter(|it| is_tag || it.name.as_deref() == Some("groups"))
    {
        argument.value.walk(&mut |part| {
            found.extend(if let Kind::Text(tag) = &part.kind {
                Some(&**tag)
            } else {
                part.last_name()
            });
            true
        });
    }
    found
}

fn by_build(layout: &Layout, path: &Path, method: &str, tags: Vec<&str>) -> Option<OptOut> {
    let (module, set) = source_set(path)?;
    let inside = path
        .strip_prefix(module.join("src").join(set))
        .ok()?
        .with_extension("");
    let class = Vec::from_iter(inside.iter().skip(1).map(|it| it.to_string_lossy())).join("/");
    let target = Target {
        class,
        method,
        tags,
    };
    maven::opt_out(layout, module, &target).or_else(|| gradle::opt_out(layout, module, &target))
}

/// Whether the file may hold a class whose tests run only through an heir: one that is abstract,
/// disabled, inner but not `@Nested`, or left out by the build.
pub fn may_need_heir(layout: &Layout, path: &Path, text: &str) -> bool {
    static IDLE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m-u)\babstract\s+(\w+\s+)*class\s|\binterface\s+[A-Z]|[@.](Disabled|Enabled|Ignore)|enabled\s*=\s*false";
        Regex::new(pattern).expect("is valid")
    });
    let is_inner = |line: &&str| {
        let mut words = line
            .split_whitespace()
            .take_while(|it| !matches!(*it, "static" | "*" | "//"));
        line.starts_with([' ', '\t']) && line.contains("class ") && words.any(|it| it == "class")
    };
    let tags = text.lines().filter(|it| {
        ["@Tag", "@Category", "groups"]
            .iter()
            .any(|mark| it.contains(mark))
    });
    let tags = tags
        .flat_map(|it| it.split(['"', '(', '{', ' ', '.']))
        .collect();
    IDLE.is_match(text)
        || text.lines().filter(is_inner).count() > text.matches("@Nested").count()
        || [Vec::new(), tags]
            .into_iter()
            .any(|tags| by_build(layout, path, "", tags).is_some())
}

/// Classes are told by their simple names, so a namesake counts too.
pub fn has_running_heir(layout: &Layout, path: &Path, class: &str) -> bool {
    let top = top_of_build(layout, path);
    *layout.remembered(path, &format!("heirs of {class}"), || {
        let users = layout.remembered(top, "java users", || users(layout, top));
        let (mut pending, mut seen) = (vec![class], FxHashSet::default());
        while let Some(name) = pending.pop() {
            for (file, is_idle) in users
                .get(name)
                .into_iter()
                .flatten()
                .filter(|it| seen.insert(&it.0))
            {
                if !is_idle
                    && by_build(layout, file, "", Vec::new()).is_none_or(|it| !it.is_certain)
                {
                    return true;
                }
                pending.extend(file.file_stem().and_then(|it| it.to_str()));
            }
        }
        users
            .get("*")
            .is_some_and(|suites| suites.iter().any(|it| it.0 != path))
    })
}

/// By name, the files of tests that extend a class, make one, or list it in a suite; under `*`,
/// the suites that take whole packages. Each comes with whether it is disabled or abstract itself.
fn users(layout: &Layout, top: &Path) -> FxHashMap<String, Vec<(PathBuf, bool)>> {
    static USE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?-u:\b)(?:extends|implements)\s[^{;()]+\{|(?-u:\b)new\s+[^\s(;]+|@(?:Suite\.)?S(?:uite|elect)Classes\([^)]+|@SelectPackages";
        Regex::new(pattern).expect("is valid")
    });
    static IDLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^(@Disabled[\s(]|@Ignore[\s(]|(public )?(abstract |interface ))")
            .expect("is valid")
    });
    let mut users = FxHashMap::<_, Vec<_>>::default();
    let is_of_tests = |root: &&PathBuf| {
        root.file_name()
            .and_then(|it| it.to_str())
            .is_some_and(is_test_set)
    };
    let mut pending = Vec::from_iter(roots(layout, top).iter().filter(is_of_tests).cloned());
    let mut seen = FxHashSet::default();
    while let Some(path) = pending.pop() {
        let ending = path.extension().and_then(|it| it.to_str());
        let is_foreign = matches!(ending, Some("kt" | "groovy" | "scala"));
        if ending.is_none()
            && !path.ends_with("resources")
            && seen.insert(layout.files.0.real(&path))
        {
            pending.extend(layout.files.list(&path));
        } else if (is_foreign || ending == Some("java"))
            && let Some(text) = layout.text(&path)
        {
            let uses = USE.find_iter(&text).map(|it| {
                if it.as_str() == "@SelectPackages" {
                    "*"
                } else {
                    it.as_str()
                }
            });
            let words = uses.chain(is_foreign.then_some(&*text));
            let words = words
                .flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && !"_*".contains(it)));
            let words = words.filter(|it| *it != "*" || text.contains("@SelectPackages"));
            // An abstract class may hold the classes that extend it.
            let is_idle =
                IDLE.is_match(&text) && !text.contains("static class") && !text.contains("@Nested");
            for word in FxHashSet::from_iter(words) {
                users
                    .entry(word.to_owned())
                    .or_default()
                    .push((path.clone(), is_idle));
            }
        }
    }
    users
}

/// Whether one of Ant's patterns fits a class: `**/Cart*.java`, `shop.CartTest` or `CartTest#adds`.
pub fn fits(layout: &Layout, pattern: &str, test: &Target) -> Option<bool> {
    let matches = |expression: String, text: &str| {
        let compile = || Regex::new(&format!("^(?:{expression})$")).ok();
        Some(
            layout
                .remembered(Path::new(&expression), "ant", compile)
                .as_ref()?
                .is_match(text),
        )
    };
    if let Some(expression) = pattern.strip_prefix("%regex[") {
        return matches(
            expression.strip_suffix(']')?.to_owned(),
            &format!("{}.class", test.class),
        );
    }
    let (class, methods) = pattern.split_once('#').unwrap_or((pattern, "*"));
    let class = [".java", ".class", ".*"]
        .iter()
        .find_map(|it| class.strip_suffix(it))
        .unwrap_or(class);
    let expression = |glob: &str| {
        let escaped = regex::escape(&glob.replace('.', "/")).replace(r"\*\*/", "(?:.*/)?");
        escaped
            .replace(r"\*\*", ".*")
            .replace(r"\*", "[^/]*")
            .replace(r"\?", ".")
            .replace(r"\+", "|")
    };
    let class = format!(
        "(?:.*/)?{}(?:/.*)?",
        expression(if class.is_empty() { "*" } else { class })
    );
    (!pattern.contains("${")).then_some(())?;
    Some(matches(class, &test.class)? && matches(expression(methods), test.method)?)
}
