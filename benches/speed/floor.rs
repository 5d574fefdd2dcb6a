//! The floor of the speed benchmark: walks, reads and parses the given paths, and nothing else.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use ignore::WalkBuilder;
use rayon::prelude::*;
use tree_sitter::{Language, Parser};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn grammar(path: &Path) -> Option<Language> {
    Some(match path.extension()?.to_str()? {
        "py" => tree_sitter_python::LANGUAGE.into(),
        "rs" => tree_sitter_rust::LANGUAGE.into(),
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        "tsx" | "js" | "jsx" | "mjs" | "cjs" => tree_sitter_typescript::LANGUAGE_TSX.into(),
        "go" => tree_sitter_go::LANGUAGE.into(),
        "java" => tree_sitter_java_orchard::LANGUAGE.into(),
        _ => return None,
    })
}

fn parse(parser: &mut Parser, path: &Path) -> Result<usize> {
    let source = std::fs::read(path).with_context(|| format!("reading {}", path.display()))?;
    parser.set_language(&grammar(path).context("no grammar")?)?;
    parser.parse(&source, None).context("no tree")?;
    Ok(source.len())
}

fn main() -> Result<()> {
    // A set, since test and implementation folders may overlap.
    let mut files = BTreeSet::<PathBuf>::new();
    for root in std::env::args_os().skip(1) {
        let mut walk = WalkBuilder::new(root);
        for entry in walk.git_global(false).require_git(false).build() {
            let path = entry?.into_path();
            if grammar(&path).is_some() && path.is_file() {
                files.insert(path);
            }
        }
    }
    ensure!(!files.is_empty(), "no source files; usage: floor PATH...");
    let bytes: usize = (files.par_iter())
        .map_init(Parser::new, |parser, path| parse(parser, path))
        .sum::<Result<_>>()?;
    println!("{} files, {bytes} bytes", files.len());
    Ok(())
}
