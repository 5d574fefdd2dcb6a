//! Where a repository's Python packages lie: as its manifests say, or wherever they are found.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::{BUILDERS, is_package};
use crate::base::files::normalise;
use crate::lang::layout::{Layout, strings};

/// The standard library and the runner. A folder of the same name elsewhere is not what is meant.
const ALWAYS_THERE: &str = "__future__ abc argparse array ast asynchat asyncio asyncore atexit base64 bdb binascii \
    bisect builtins bz2 cProfile calendar cgi cmath cmd code codecs codeop collections colorsys \
    compileall concurrent configparser contextlib contextvars copy copyreg crypt csv ctypes \
    curses dataclasses datetime dbm decimal difflib dis distutils doctest email encodings \
    ensurepip enum errno faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools \
    gc getopt getpass gettext glob graphlib grp gzip hashlib heapq hmac html http imaplib imp \
    importlib inspect io ipaddress itertools json keyword linecache locale logging lzma mailbox \
    mailcap marshal math mimetypes mmap mock modulefinder msvcrt multiprocessing netrc numbers \
    opcode operator optparse os pathlib pdb pickle pickletools pipes pkgutil platform plistlib \
    poplib posix posixpath pprint profile pstats pty pwd py_compile pyclbr pydoc pytest queue \
    quopri random re readline reprlib resource rlcompleter runpy sched secrets select selectors \
    shelve shlex shutil signal site smtpd smtplib socket socketserver sqlite3 ssl stat \
    statistics string stringprep struct subprocess symtable sys sysconfig syslog tarfile \
    telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize tomllib \
    trace traceback tracemalloc tty turtle types typing unicodedata unittest urllib uuid venv \
    warnings wave weakref webbrowser winreg winsound wsgiref xml xmlrpc zipapp zipfile zipimport \
    zlib zoneinfo";

/// Keys of `pyproject.toml`, under `tool`, that name folders on the path.
const SOURCE_KEYS: [&str; 6] = [
    "/setuptools/packages/find/where",
    "/setuptools/package-dir/",
    "/maturin/python-source",
    "/pdm/build/package-dir",
    "/uv/build-backend/module-root",
    "/hatch/build/sources",
];

/// The folders that installing the project in `root` puts on the path, besides the usual ones.
pub fn declared_roots<'l>(layout: &'l Layout, root: &Path) -> &'l [PathBuf] {
    layout.remembered::<Vec<_>>(root, "python sources", || {
        let tool = tool(layout, root);
        let at = |key| tool.pointer(key).into_iter().flat_map(strings);
        let mut named: Vec<_> = SOURCE_KEYS.into_iter().flat_map(at).collect();
        let poetry = tool["poetry"]["packages"].as_array().into_iter().flatten();
        named.extend(poetry.filter_map(|package| package["from"].as_str()));
        let packages = at("/hatch/build/targets/wheel/packages");
        named.extend(packages.filter_map(|package| Some(package.rsplit_once('/')?.0)));
        if let Some(setup) = layout.manifest(&root.join("setup.cfg")) {
            named.extend(setup["options.packages.find"]["where"].as_str());
            let lines = setup["options"]["package_dir"]
                .as_str()
                .unwrap_or_default()
                .lines();
            named.extend(lines.filter_map(|line| line.trim().strip_prefix('=')));
        }
        (named.iter().map(|it| normalise(&root.join(it.trim())))).collect()
    })
}

fn tool<'l>(layout: &'l Layout, root: &Path) -> &'l Value {
    let manifest = layout.manifest(&root.join("pyproject.toml"));
    manifest.map_or(&Value::Null, |manifest| &manifest["tool"])
}

fn all_roots(layout: &Layout, project: &Path) -> Vec<PathBuf> {
    let usual = [project.join("src"), project.to_owned()];
    [declared_roots(layout, project), &usual].concat()
}

/// The folders on the path for the members of a uv workspace and for dependencies by path.
pub fn linked_roots<'l>(layout: &'l Layout, root: &Path) -> &'l [PathBuf] {
    layout.remembered::<Vec<_>>(root, "python workspace", || {
        let tool = tool(layout, root);
        let groups = tool["poetry"]["group"].as_object().into_iter().flatten();
        let tables = [
            &tool["uv"]["sources"],
            &tool["poetry"]["dependencies"],
            &tool["poetry"]["dev-dependencies"],
        ];
        let tables = (tables.into_iter()).chain(groups.map(|(_, group)| &group["dependencies"]));
        let entries = tables.filter_map(Value::as_object).flatten();
        let patterns = entries.filter_map(|(_, entry)| entry["path"].as_str());
        (patterns.chain(strings(&tool["uv"]["workspace"]["members"])))
            .flat_map(|pattern| layout.folders_matching(root, pattern))
            .flat_map(|member| all_roots(layout, &member))
            .collect()
    })
}

/// What a search of a whole repository finds.
#[derive(Default)]
pub struct Index {
    /// The folders on the path for each project in it.
    projects: Vec<PathBuf>,
    /// By name, the folders that hold a folder of that name and are no package themselves.
    holders: FxHashMap<String, Vec<PathBuf>>,
    /// Folders near the top, whose single files may be on the path too.
    shallow: Vec<PathBuf>,
    /// Every word in its lists of dependencies.
    required: FxHashSet<String>,
}

impl Index {
    /// None for a name that is never the project's own.
    pub fn of<'l>(layout: &'l Layout, from: &Path, name: &str) -> Option<&'l Index> {
        let is_free = !ALWAYS_THERE.split(' ').any(|known| known == name);
        let root = layout.folders_above(from).pop().filter(|_| is_free)?;
        let search = || Index::new(layout, root);
        (layout.root(root) == Some(root)).then(|| layout.remembered(root, "python index", search))
    }

    fn new(layout: &Layout, root: &Path) -> Index {
        let mut index = Index::default();
        for folder in layout.folders_below(root, |folder| !is_package(layout, folder)) {
            let is_project = BUILDERS.iter().any(|it| layout.is_file(&folder.join(it)));
            if is_project {
                index.projects.extend(all_roots(layout, &folder));
            }
            let is_shallow = folder.ancestors().take(3).any(|above| above == root);
            if is_project || is_shallow {
                index.required.extend(requirements(layout, &folder));
            }
            if let Some((above, name)) = folder.parent().zip(folder.file_name())
                && folder != root
            {
                let holders = index.holders.entry(name.to_string_lossy().into());
                holders.or_default().push(above.to_owned());
            }
            if is_shallow && !is_package(layout, &folder) {
                index.shallow.push(folder);
            }
        }
        index
    }

    /// The folders in which a top-level name may lie: those of projects, then any others.
    pub fn places(&self, name: &str) -> [Vec<&PathBuf>; 2] {
        let holders = self.holders.get(name).into_iter().flatten();
        let is_required = self.required.contains(&name.to_lowercase());
        let others = holders
            .clone()
            .chain(&self.shallow)
            .filter(|_| !is_required);
        // A dependency is the project's own only as a package, not as a file of the same name.
        let holds = |root: &&PathBuf| !is_required || holders.clone().any(|it| it == *root);
        [
            self.projects.iter().filter(holds).collect(),
            others.collect(),
        ]
    }
}

fn requirements(layout: &Layout, folder: &Path) -> Vec<String> {
    let manifest = layout.manifest(&folder.join("pyproject.toml"));
    let at = |key| manifest.and_then(|manifest| manifest.pointer(key));
    let lists = [
        "/project/dependencies",
        "/project/optional-dependencies",
        "/dependency-groups",
    ];
    let files = ["requirements.txt", "requirements-dev.txt"];
    let files = files.map(|name| layout.text(&folder.join(name)).unwrap_or_default());
    let poetry = at("/tool/poetry/dependencies").and_then(Value::as_object);
    (lists.into_iter().filter_map(at).flat_map(strings))
        .chain(files.iter().flat_map(|text| text.lines()))
        .chain(poetry.into_iter().flatten().map(|(name, _)| name.as_str()))
        .filter_map(|line| {
            line.split(|it: char| !it.is_alphanumeric() && !"-_".contains(it))
                .next()
        })
        .map(|name| name.to_lowercase().replace('-', "_"))
        .collect()
}
