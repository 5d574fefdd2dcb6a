//! Python.

mod resolve;
mod syntax;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Language;
use crate::ids::LanguageId;
use crate::ir::Module;
use crate::limits;
use crate::lower::Grammar;
use crate::project::Layout;
use crate::vocabulary::Vocabulary;

pub struct Python;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_python::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: syntax::definitions,
    imports: include_str!("../../../queries/python/imports.scm"),
    test_start: r"(?m)^(?:[ \t]*@.*\n)*[ \t]*(?<keyword>(?:async )?def) (?<name>test\w*)",
    item_start: r"^(def |async def |class |@)",
    compiled: OnceLock::new(),
    compiled_imports: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(
    &GRAMMAR,
    concat!(
        include_str!("../../../queries/python/tests.scm"),
        include_str!("../../../queries/python/checks.scm"),
        include_str!("../../../queries/python/doubles.scm"),
        include_str!("../../../queries/python/library.scm"),
        include_str!("../../../queries/python/advisories.scm"),
    ),
    ("", ""),
);

impl Language for Python {
    fn id(&self) -> LanguageId {
        LanguageId::Python
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn grammar(&self, _path: &Path) -> &'static Grammar {
        &GRAMMAR
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn is_test_file(&self, name: &str) -> bool {
        name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "tests.py" | "conftest.py")
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, _: &dyn Fn() -> &'p Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("test") || name.ends_with("_test.py")
    }

    fn precheck(&self, text: &str) -> Result<(), String> {
        let mut levels: Vec<usize> = Vec::new();
        for line in text.lines() {
            let code = line.trim_start_matches([' ', '\t', '\x0c']);
            if code.is_empty() || code.starts_with('#') {
                continue;
            }
            let margin = &line.as_bytes()[..line.len() - code.len()];
            let width = margin
                .iter()
                .map(|&byte| if byte == b'\t' { 8 } else { 1 })
                .sum();
            levels.truncate(levels.partition_point(|&level| level < width));
            levels.push(width);
            if levels.len() > limits::INDENTATION {
                let limit = limits::INDENTATION;
                return Err(format!(
                    "its indentation passes the limit of {limit} levels"
                ));
            }
        }
        Ok(())
    }

    fn repair<'t>(&self, text: &'t str) -> Cow<'t, str> {
        // `type(m).x = 1` would be read as a type alias.
        match text.contains("  type(") {
            true => Cow::Owned(syntax::without_false_type_aliases(text)),
            false => Cow::Borrowed(text),
        }
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        resolve::module(layout, from, specifier)
    }

    fn submodule(&self, layout: &Layout, package: &Path, name: &str) -> Option<PathBuf> {
        resolve::submodule(layout, package, name)
    }

    fn fixture_files(&self, layout: &Layout, path: &Path) -> Vec<PathBuf> {
        let candidates = layout
            .folders_above(path)
            .into_iter()
            .map(|up| up.join("conftest.py"));
        candidates.filter(|file| layout.is_file(file)).collect()
    }
}
