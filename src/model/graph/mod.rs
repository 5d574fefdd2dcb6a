//! The call graph: the definitions of a project, and what each may lead to. Plain data.
//!
//! ```python
//! def checkout(cart, payments):
//!     total = price(cart)     # Link::Uses(price)
//!     payments.charge(total)  # Link::Method("charge"), since the class of `payments` is not known
//! ```
//!
//! `definitions` makes a [`Node`] of each function, with the links that `links` finds in it. `entries`
//! says which links the tests take, and `reach` follows them. A test of `checkout` reaches `price`,
//! and the `charge` of each class of which some reached code makes an object.

mod definitions;
pub mod entries;
mod links;
pub mod locate;
pub mod reach;
mod resolve;
mod test_code;

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::place::{Place, Warning, WarningKind};
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::value::{Form, Site, V};
use crate::lang::ir::{DEFAULT_EXPORT, Name};
use crate::lang::layout::Side;
use crate::project::Project;
use crate::project::discovery::is_hidden;

/// A file, by a digest of its path.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileId(u64);

/// A definition, the same however often its file is lowered.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Id {
    pub file: FileId,
    pub span: Span,
}

/// One way in which code may make other code run.
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Link {
    /// Calls a function, builds an object of a class, or hands either or a constant on.
    Uses(Id),
    /// An object of this class may exist, so its methods can be called.
    Lives(Id),
    /// Calls or reads a member of an object whose class is not known.
    Method(Name),
    /// Calls a method of a class, which its heirs may replace.
    Override(Id, Name),
    /// Picks a member by a computed name with this start: of one class, or of any.
    AnyMember(Option<Id>, Name),
    /// Converts a value by whichever type is wanted.
    Converts,
    /// A name that could not be resolved, after that of the module which is said to hold it.
    Named(Name, Name),
    /// Runs the top level of a file.
    Loads(FileId),
    /// May use anything that a file defines.
    Opens(FileId),
    /// Imports, by a computed name, something in the folder of this file or below it.
    Imports(FileId),
    /// Starts a process, which may be any of the project's programs.
    Spawns,
}

/// What some code may lead to.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Links {
    /// Each with the place of the call.
    pub calls: Vec<(Link, Span)>,
    pub others: Vec<Link>,
}

/// What makes a definition run, besides a link to it.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Trigger {
    Named,
    /// Statements of the file, or something that a decorator may have registered.
    RunsOnLoad,
    /// Runs when its file is started as a program.
    Program,
    Class,
    /// A class with a base outside the project, which may call any of its methods.
    DrivenClass,
    /// An object literal with methods.
    Object,
    Constructor,
    /// A member that the language or a library uses, such as a property or `__eq__`.
    Implicit,
    /// A method of an interface from outside the project.
    OfInterface,
    /// One of those, which converts a value.
    Conversion,
}

#[derive(Serialize, Deserialize)]
pub struct Node {
    pub id: Id,
    pub name: Name,
    /// The class of which it is a member. That of a foreign type's extension is not in the graph.
    pub owner: Option<Id>,
    /// For a class, all of the project's from which it inherits, nearest first.
    pub bases: Vec<Id>,
    pub trigger: Trigger,
    pub links: Links,
    /// Only a function of the implementation has one.
    pub listing: Option<ListedFunction>,
}

#[derive(Serialize, Deserialize)]
pub struct ListedFunction {
    pub title: String,
    pub place: Place,
    pub end_line: usize,
}

#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub warnings: Vec<Warning>,
    /// The roots of the projects whose code its files use.
    pub projects: BTreeSet<PathBuf>,
    /// Files were left out at will, so that nothing is assumed of one that it lacks.
    is_partial: bool,
    /// Each with its nodes, in path order.
    pub(super) files: Vec<(PathBuf, std::ops::Range<usize>)>,
    pub(super) by_file: FxHashMap<FileId, usize>,
    pub(super) by_name: FxHashMap<Name, Vec<usize>>,
    pub(super) by_owner: FxHashMap<Id, Vec<usize>>,
    heirs: FxHashMap<Id, Vec<Id>>,
    by_id: FxHashMap<Id, usize>,
}

impl Links {
    fn to(others: impl IntoIterator<Item = Link>) -> Self {
        Links {
            calls: Vec::new(),
            others: Vec::from_iter(others),
        }
    }
}

impl FileId {
    pub fn of(path: &Path) -> Self {
        FileId(xxhash_rust::xxh3::xxh3_64(
            path.as_os_str().as_encoded_bytes(),
        ))
    }
}

impl Id {
    pub fn at(site: Site) -> Self {
        Id {
            file: FileId::of(&site.module.source.path),
            span: site.span,
        }
    }

    /// The definition of a function, class, constant or macro.
    pub fn of(value: V) -> Option<Self> {
        Some(Id::at(match value.form {
            Form::Closure {
                function, frame, ..
            } => frame.site(function.span),
            Form::Class { class, frame } => frame.site(class.span),
            Form::Constant { bind, frame, .. } => frame.site(bind.value.as_ref()?.span),
            Form::Macro { rules, frame } => frame.site(rules),
            _ => return None,
        }))
    }
}

/// The roots of the projects whose code, apart from that of tests, has been read. A hidden folder
/// such as `.core` counts as one, since no search of its project comes to it.
fn projects_read(reader: &Reader) -> BTreeSet<PathBuf> {
    let layout = &reader.project.layout;
    let mut roots = BTreeSet::new();
    for scope in reader
        .scopes()
        .into_iter()
        .filter(|it| it.side != Side::Test)
    {
        let file = &scope.module.source.path;
        let depth = layout.within_project(file).iter().count();
        let mut folders = file.ancestors().take(depth).skip(1);
        roots.extend(
            layout
                .root(file)
                .into_iter()
                .chain(folders.find(|it| is_hidden(it))),
        );
    }
    roots.into_iter().map(Path::to_owned).collect()
}

impl Graph {
    /// One in which a test reaches no more than it would in the whole.
    pub fn partial() -> Self {
        Graph {
            is_partial: true,
            ..Graph::default()
        }
    }

    /// Files of nothing but tests are left out, since their traces say what they do.
    pub fn read(&mut self, project: &Project, sources: &[PathBuf], test_files: &[PathBuf]) {
        let audited: FxHashSet<_> = test_files.iter().collect();
        let is_wanted =
            |path: &&PathBuf| !audited.contains(path) || project.layout.side(path) != Side::Test;
        let paths: Vec<_> = sources.iter().filter(is_wanted).cloned().collect();
        let files = project.each_module("nodes", &paths, |project, module| {
            let source = &module.source;
            let unparsed = module.errors.first().map(|error| Warning {
                path: source.shown.clone(),
                line: source.line(error.start),
                message: "the code here does not parse, so its functions and calls may be missed"
                    .to_owned(),
                kind: WarningKind::Unparsed,
            });
            (definitions::nodes(project, module), unparsed)
        });
        for (path, file) in paths.iter().zip(files) {
            let Some(((nodes, projects), unparsed)) = file else {
                continue;
            };
            let is_listed = nodes.iter().any(|node| node.listing.is_some());
            (self.warnings).extend(unparsed.filter(|_| is_listed && !audited.contains(path)));
            self.projects.extend(projects);
            self.add(path, nodes);
        }
    }

    fn add(&mut self, path: &Path, nodes: Vec<Node>) {
        let first = self.nodes.len();
        for (at, node) in (first..).zip(&nodes) {
            self.by_id.entry(node.id).or_insert(at);
            if !node.name.is_empty() {
                self.by_name.entry(node.name.clone()).or_default().push(at);
            }
            if let Some(owner) = node.owner {
                self.by_owner.entry(owner).or_default().push(at);
            }
            for &base in &node.bases {
                self.heirs.entry(base).or_default().push(node.id);
            }
        }
        self.nodes.extend(nodes);
        self.by_file.insert(FileId::of(path), self.files.len());
        self.files.push((path.to_owned(), first..self.nodes.len()));
    }

    pub fn node_of(&self, id: Id) -> Option<usize> {
        self.by_id.get(&id).copied()
    }

    /// The innermost definition that holds some code.
    pub fn node_around(&self, id: Id) -> Option<usize> {
        self.node_of(id).or_else(|| {
            let span = |at: usize| self.nodes[at].id.span;
            let around = self
                .nodes_in(id.file)
                .filter(|&at| span(at).contains(id.span));
            around.min_by_key(|&at| span(at).end - span(at).start)
        })
    }

    pub(super) fn nodes_in(&self, file: FileId) -> std::ops::Range<usize> {
        (self.by_file.get(&file)).map_or(0..0, |&at| self.files[at].1.clone())
    }

    pub(super) fn named(&self, name: &str) -> impl Iterator<Item = usize> + use<'_> {
        self.by_name.get(name).into_iter().flatten().copied()
    }

    pub(super) fn members(&self, class: Id) -> impl Iterator<Item = usize> + use<'_> {
        self.by_owner.get(&class).into_iter().flatten().copied()
    }

    /// A definition with its overloads and its versions for other platforms, which are not told apart.
    pub(super) fn with_overloads(&self, at: usize) -> Vec<usize> {
        let (node, neighbours) = (&self.nodes[at], self.nodes_in(self.nodes[at].id.file));
        let Some(namesakes) = self.by_name.get(&node.name) else {
            return vec![at];
        };
        let nearby = namesakes[namesakes.partition_point(|&it| it < neighbours.start)..].iter();
        let nearby = nearby.copied().take_while(|it| neighbours.contains(it));
        nearby
            .filter(|&it| self.nodes[it].owner == node.owner)
            .collect()
    }

    /// A class, and then those that inherit from it.
    pub(super) fn heirs_of(&self, class: Id) -> Vec<Id> {
        [&class]
            .into_iter()
            .chain(self.heirs.get(&class).into_iter().flatten())
            .copied()
            .collect()
    }

    /// The classes whose members an object of this one, or of an heir, may have.
    pub(super) fn family(&self, class: Id) -> BTreeSet<Id> {
        let heirs = self.heirs_of(class);
        let bases = heirs
            .iter()
            .filter_map(|it| self.node_of(*it))
            .flat_map(|at| &self.nodes[at].bases);
        bases.chain(&heirs).copied().collect()
    }

    /// These definitions, and those that name one of them at any remove, nearest first.
    pub fn leading_to(&self, ids: impl Iterator<Item = Id>) -> Vec<&Node> {
        let (mut by_id, mut by_name) = (
            FxHashMap::<_, Vec<_>>::default(),
            FxHashMap::<_, Vec<_>>::default(),
        );
        for (at, node) in self.nodes.iter().enumerate() {
            for link in node
                .links
                .calls
                .iter()
                .map(|it| &it.0)
                .chain(&node.links.others)
            {
                match link {
                    Link::Uses(id) | Link::Lives(id) => by_id.entry(id).or_default().push(at),
                    Link::Method(name) | Link::Override(_, name) | Link::Named(_, name) => {
                        by_name.entry(name).or_default().push(at)
                    }
                    _ => {}
                }
            }
        }
        let mut pending = VecDeque::from_iter(ids.filter_map(|id| self.node_of(id)));
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        while let Some(at) = pending.pop_front() {
            if seen.insert(at) {
                let node = &self.nodes[at];
                found.push(node);
                let classes = node
                    .owner
                    .iter()
                    .chain(self.heirs.get(&node.id).into_iter().flatten());
                pending.extend(classes.filter_map(|it| self.node_of(*it)));
                pending.extend(
                    [by_id.remove(&node.id), by_name.remove(&node.name)]
                        .into_iter()
                        .flatten()
                        .flatten(),
                );
            }
        }
        found
    }

    /// The word by which other code is likely to come to a definition: its name, or its file's.
    pub fn spelling<'g>(&'g self, node: &'g Node) -> Option<&'g str> {
        match node.trigger {
            Trigger::Constructor => None,
            Trigger::RunsOnLoad | Trigger::Program => self.path_of(node).file_stem()?.to_str(),
            _ if node.name == DEFAULT_EXPORT => self.path_of(node).file_stem()?.to_str(),
            _ => Some(&*node.name).filter(|it| !it.is_empty()),
        }
    }

    pub fn path_of(&self, node: &Node) -> &Path {
        &self.files[self.by_file[&node.id.file]].0
    }
}
