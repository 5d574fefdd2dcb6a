//! Follows `mod name;` from file to file. It reads text, so it also sees inside macros.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::cargo;
use crate::base::files::normalise;
use crate::lang::Language;
use crate::lang::layout::Layout;
use crate::lang::packaging::{Readers, identifiers, stem};
use crate::lang::rust::Rust;

/// Comments and literals come first, so that what they hold is passed over.
const TOKENS: &str = r####"(?x)
    //.* | /\*(?s:.*?)\*/ | '(?:\\.|["{}])'
    | r\#\#\#"(?s:.*?)"\#\#\# | r\#\#"(?s:.*?)"\#\# | r\#"(?s:.*?)"\# | (?-u:\b)r"[^"]*"
    | "(?:[^"\\]|\\(?s:.))*"
    | (?-u:\b)path\s*=\s*"[^"\n]*"\s*[\])]
    | (?-u:\b)include!\s*[(\[{]\s*(?:"[^"\n]*" | concat!\(\s*env!\("OUT_DIR")?
    | (?-u:\b)mod\s+(?:r\#)?[$\#]?[^\s;{}"'/]+\s*[;{]
    | automod::
    | [{}]"####;

#[derive(Default)]
struct Declarations {
    modules: Vec<Declaration>,
    /// Macros make further ones.
    is_open: bool,
}

struct Declaration {
    /// Empty for an included file.
    name: String,
    /// The folders of the inline modules around it.
    inside: PathBuf,
    /// What `path` attributes give, on whatever condition.
    paths: Vec<String>,
}

fn declarations<'l>(layout: &'l Layout, file: &Path) -> &'l Declarations {
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"mod\s+[^\s;{]+\s*;|include!|automod::").expect("is valid"));
    let text = || layout.text(file).filter(|text| ANY.is_match(text));
    layout.remembered(file, "mod", || scan(&text().unwrap_or_default()))
}

fn scan(text: &str) -> Declarations {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(TOKENS).expect("is valid"));
    let mut found = Declarations::default();
    let (mut blocks, mut paths) = (Vec::<Option<String>>::new(), Vec::new());
    for token in TOKEN.find_iter(text).map(|token| token.as_str()) {
        let quoted = || token.split('"').nth(1).map(str::to_owned);
        let name = (token.strip_prefix("mod")).map(|rest| {
            rest.trim_end_matches([';', '{'])
                .trim()
                .trim_start_matches("r#")
        });
        match (token, name) {
            ("{", _) => blocks.push(None),
            ("}", _) => drop(blocks.pop()),
            (_, Some(name)) if token.ends_with('{') => {
                blocks.push(Some(paths.drain(..).next_back().unwrap_or(name.to_owned())));
            }
            (_, Some(name)) => {
                found.is_open |= name.contains(['$', '#']);
                found.modules.push(Declaration {
                    name: name.to_owned(),
                    inside: blocks.iter().flatten().collect(),
                    paths: std::mem::take(&mut paths),
                });
            }
            _ if token.starts_with("path") => paths.extend(quoted()),
            _ if token.starts_with(['i', 'a']) => {
                blocks.extend(token.contains('{').then_some(None));
                found.is_open |= quoted().is_none();
                found.modules.push(Declaration {
                    name: String::new(),
                    inside: PathBuf::new(),
                    paths: quoted().into_iter().collect(),
                });
            }
            _ => {}
        }
    }
    found
}

impl Declaration {
    /// One file for each `path`, and then the usual one.
    fn files(&self, layout: &Layout, from: &Path) -> Vec<PathBuf> {
        let folder = from.parent().unwrap_or(from);
        // Which of the two holds a file's modules depends on how that file was itself declared.
        let homes = [from.with_extension(""), folder.to_owned()].map(|it| it.join(&self.inside));
        let exists = |file: &PathBuf| file != from && layout.is_file(file);
        let is_inline = !self.inside.as_os_str().is_empty();
        let given = self.paths.iter().filter_map(|path| {
            let homes = homes.iter().skip(usize::from(!is_inline));
            homes.map(|home| normalise(&home.join(path))).find(exists)
        });
        let usual = homes.iter().map(|home| normalise(&home.join(&self.name)));
        let mut usual = usual.flat_map(|it| [it.with_extension("rs"), it.join("mod.rs")]);
        let usual = (!self.name.is_empty()).then(|| usual.find(exists));
        given.chain(usual.flatten()).collect()
    }
}

/// The file of `mod name;`. The specifier is its path without an ending, or that of `#[path]`.
pub fn declared(layout: &Layout, from: &Path, specifier: &str) -> Option<PathBuf> {
    let is_path = specifier.ends_with(".rs");
    let spelt = Declaration {
        name: if is_path { "" } else { specifier }.to_owned(),
        inside: PathBuf::new(),
        paths: is_path.then(|| specifier.to_owned()).into_iter().collect(),
    };
    let is_meant = |it: &&Declaration| {
        it.paths.iter().any(|path| path == specifier)
            || specifier.rsplit('/').next() == Some(&it.name)
    };
    let first = |declaration: &Declaration| declaration.files(layout, from).into_iter().next();
    first(&spelt)
        .or_else(|| (declarations(layout, from).modules.iter().filter(is_meant)).find_map(first))
}

/// The file that declares `path`, and the name that it gives it.
pub fn parent(layout: &Layout, path: &Path) -> Option<(PathBuf, String)> {
    let package = cargo::package(layout, path);
    let roots = package.map_or(Vec::new(), |package| cargo::named_roots(layout, package));
    let module = match path.file_stem()?.to_str()? {
        "lib" | "main" => return None,
        _ if roots.iter().any(|root| *root == path) => return None,
        "mod" => path.parent()?.to_owned(),
        _ => path.with_extension(""),
    };
    let (folder, name) = (module.parent()?, module.file_name()?.to_str()?);
    let declares = |file: &PathBuf| {
        let mut modules = declarations(layout, file).modules.iter();
        let is_it = |it: &&Declaration| {
            (it.name == name || !it.paths.is_empty())
                && it.files(layout, file).iter().any(|file| file == path)
        };
        Some((file.clone(), modules.find(is_it)?.name.clone()))
    };
    let usual = ["mod.rs", "lib.rs", "main.rs"].map(|file| folder.join(file));
    let usual = usual.into_iter().chain([folder.with_extension("rs")]);
    let usual: Vec<_> = usual
        .filter(|it| it != path && layout.is_file(it))
        .collect();
    let around = roots
        .into_iter()
        .filter(|root| root.parent().is_some_and(|it| path.starts_with(it)));
    let found = usual.iter().chain(around).find_map(declares);
    if found.is_some() || cargo::is_target_folder(layout, folder) {
        return found;
    }
    // Several crates may share a helper, but tests belong to one.
    let holds_tests = layout.text(path).is_some_and(|it| !Rust.holds_no_test(&it));
    let folders = folder
        .ancestors()
        .take_while(|it| package.is_some_and(|top| it.starts_with(top)));
    let near = folders.take(if holds_tests { 3 } else { 0 });
    let files = near.flat_map(|folder| {
        let mut files = layout.files.list(folder);
        files.retain(|file| file != path && file.extension().is_some_and(|it| it == "rs"));
        // `shop_tests.rs` is most likely declared by `shop.rs`.
        let stem = |file: &PathBuf| {
            file.file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        files.sort_by_cached_key(|file| !name.contains(&stem(file)));
        files
    });
    { files }
        .find_map(|file| declares(&file))
        .or_else(|| match &usual[..] {
            [only] => Some((only.clone(), name.to_owned())),
            _ => None,
        })
}

/// The modules of a crate see one another through their parents and children. [`parent`] reads the
/// usual parents and the named roots for any file, and other crates see a library.
pub fn readers<'l>(layout: &'l Layout, path: &Path) -> Option<Readers<'l>> {
    let (name, declared) = (stem(path)?, declarations(layout, path));
    let roots = cargo::named_roots(layout, cargo::package(layout, path)?);
    let is_parent = matches!(name, "lib" | "main" | "mod")
        || roots.iter().any(|root| *root == path)
        || layout.is_dir(&path.with_extension(""));
    let is_private =
        |text: String| !identifiers(&text).any(|it| matches!(it.0, "pub" | "macro_rules"));
    if !is_parent
        && declared.modules.is_empty()
        && layout.is_test_side(path)
        && layout.text(path).is_some_and(is_private)
        && parent(layout, path).is_some_and(|(_, name)| !name.is_empty())
    {
        return Some(Readers::default());
    }
    let children = || {
        declared
            .modules
            .iter()
            .flat_map(|it| it.files(layout, path))
            .collect()
    };
    let is_in_tests = path
        .parent()
        .is_some_and(|it| cargo::is_target_folder(layout, it))
        || layout.is_test_side(path) && !layout.within_project(path).starts_with("src");
    (is_in_tests && !is_parent && !declared.is_open).then(|| Readers {
        names: vec![name.to_owned()],
        may_have_alias: false,
        files: layout.remembered::<Vec<_>>(path, "children", children),
    })
}

/// Every file that the package's targets are made of, unless macros leave that in doubt.
pub fn compiled<'l>(layout: &'l Layout, package: &Path) -> Option<&'l BTreeSet<PathBuf>> {
    let search = || {
        let (mut files, mut pending) = (BTreeSet::new(), cargo::roots(layout, package));
        while let Some(file) = pending.pop() {
            if files.insert(file.clone()) {
                let found = Some(declarations(layout, &file)).filter(|it| !it.is_open)?;
                pending.extend(found.modules.iter().flat_map(|it| it.files(layout, &file)));
            }
        }
        // Without a library or a program, Cargo would not take this for a package.
        (!cargo::named_roots(layout, package).is_empty()).then_some(files)
    };
    layout.remembered(package, "compiled", search).as_ref()
}
