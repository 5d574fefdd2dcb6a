//! TypeScript and JavaScript.

mod exports;
mod repair;
mod resolve;
mod syntax;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Language;
use crate::ids::LanguageId;
use crate::ir::Module;
use crate::lower::{Grammar, Outline, Stub};
use crate::project::Layout;
use crate::source::Span;
use crate::vocabulary::Vocabulary;

pub struct TypeScript;

const EXTENSIONS: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec"];

const fn grammar(load: fn() -> tree_sitter::Language) -> Grammar {
    Grammar {
        load,
        shape_of: syntax::shape_of,
        top_level: exports::top_level,
        imports: include_str!("../../../queries/typescript/imports.scm"),
        outline: Outline {
            stubs: &[
                Stub {
                    start: r#"(?<head>(\w+\.)?(it|test)(\.(only|skip|concurrent|serial))?\(\s*('[^'\n]*'|"[^"\n]*"|`[^`\n]*`)),"#,
                    open: ",()=>{",
                    close: "})",
                },
                Stub {
                    start: r#"(?<head>it|test)(\.(only|skip|concurrent|serial|each|for))*([(`]| ?['"])"#,
                    open: "('',()=>{",
                    close: "})",
                },
                Stub {
                    start: r"(?<head>(before|after)(Each|All)?)\(",
                    open: "(()=>{",
                    close: "})",
                },
                Stub {
                    start: r"(?<head>(export )?(async )?function \w+)",
                    open: "(){",
                    close: "}",
                },
            ],
            next_item: r"^((it|test|describe|context|suite|before\w*|after\w*)([.(`]| ?['\x22])|(async|function|export|import|class|const|let|var|for) )",
            sequel: "",
        },
        compiled: OnceLock::new(),
        compiled_imports: OnceLock::new(),
    }
}

static PLAIN: Grammar = grammar(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
/// Also reads JavaScript.
static TSX: Grammar = grammar(|| tree_sitter_typescript::LANGUAGE_TSX.into());

static VOCABULARY: Vocabulary = Vocabulary::new(
    &PLAIN,
    concat!(
        include_str!("../../../queries/typescript/tests.scm"),
        include_str!("../../../queries/typescript/checks.scm"),
        include_str!("../../../queries/typescript/doubles.scm"),
        include_str!("../../../queries/typescript/library.scm"),
        include_str!("../../../queries/typescript/advisories.scm"),
    ),
);

impl Language for TypeScript {
    fn id(&self) -> LanguageId {
        LanguageId::Typescript
    }

    fn extensions(&self) -> &'static [&'static str] {
        EXTENSIONS
    }

    fn grammar(&self, path: &Path) -> &'static Grammar {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("ts" | "mts" | "cts") => &PLAIN,
            _ => &TSX,
        }
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn is_test_file(&self, name: &str) -> bool {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let endings = [
            ".test", ".spec", "_test", "_spec", "-test", ".test-d", ".spec-d", ".bench",
        ];
        endings.iter().any(|ending| stem.ends_with(ending))
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, within_project: &dyn Fn() -> &'p Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_in = |path: &Path, names: &[&str]| {
            path.parent()
                .into_iter()
                .flatten()
                .any(|folder| names.iter().any(|name| folder == *name))
        };
        self.is_test_file(&name)
            || matches!(&*stem, "test" | "spec")
            || stem.starts_with("test-")
            || is_in(path, TEST_FOLDERS)
                && is_in(within_project(), TEST_FOLDERS)
                && !is_in(within_project(), &["fixture", "fixtures", "__fixtures__"])
                && !stem.ends_with(".d")
    }

    fn is_type_test(&self, path: &Path) -> bool {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        ["-d", ".typetest", ".types.test", ".types.spec"]
            .iter()
            .any(|ending| stem.ends_with(ending))
    }

    fn is_type_checked(&self, path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ending.to_string_lossy().contains("ts"))
    }

    fn repair<'t>(&self, text: &'t str) -> Cow<'t, str> {
        repair::without_import_types(text)
    }

    fn mend(&self, text: &str, errors: &[Span]) -> Option<String> {
        repair::mend(text, errors)
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        resolve::module(layout, &from.source.path, specifier)
    }

    fn registers_tests(&self) -> bool {
        true
    }
}
