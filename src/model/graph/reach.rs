//! Spreads through the call graph from where the tests enter it, and keeps the ways that it took.
//!
//! A method that is called on an object of unknown class is reached only once something has made
//! an object of its class.

use std::collections::VecDeque;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entries::Entries;
use super::{FileId, Graph, Link, Trigger};
use crate::base::source::Span;

/// Why a definition is reached.
#[derive(Clone, Copy)]
enum Cause<'g> {
    Link(&'g Link),
    /// The link leads to an heir of this class.
    Heir(&'g Link),
    /// No code that has been read calls it, but the language or a library may.
    Unnamed,
    /// It serves an interface, and no code is known to call it.
    Implied,
    /// It is there, and takes no inputs that way: a class of which an object exists.
    Present,
}

/// What leads to one definition.
#[derive(Clone, Default)]
pub struct Ways<'g> {
    /// The first test that was found to.
    pub test: Option<usize>,
    pub links: Vec<&'g Link>,
    pub is_unnamed: bool,
    pub is_implied: bool,
}

/// Where one link is taken.
#[derive(Default)]
pub struct Uses {
    /// Calls in reached code, each with its node.
    pub calls: Vec<(usize, Span)>,
    /// It is also taken in some way that is no call.
    pub is_handed: bool,
}

pub struct Reachability<'g> {
    pub graph: &'g Graph,
    /// For each node.
    pub ways: Vec<Ways<'g>>,
    pub taken: FxHashMap<&'g Link, Uses>,
    loaded: FxHashSet<FileId>,
    /// The methods that wait for an object of their class.
    waiting: FxHashMap<usize, Vec<(usize, &'g Link)>>,
    pending: VecDeque<(usize, Cause<'g>, usize)>,
}

impl<'g> Reachability<'g> {
    /// Starts from the tests for which `counts` holds.
    pub fn new(graph: &'g Graph, entries: &'g Entries, counts: impl Fn(usize) -> bool) -> Self {
        let mut reach = Reachability {
            graph,
            ways: vec![Ways::default(); graph.nodes.len()],
            taken: FxHashMap::default(),
            loaded: FxHashSet::default(),
            waiting: FxHashMap::default(),
            pending: VecDeque::new(),
        };
        for (link, test, is_call) in entries.links().filter(|it| counts(it.1)) {
            reach.take(link, test).is_handed |= !is_call;
        }
        while let Some((at, cause, test)) = reach.pending.pop_front() {
            reach.visit(at, cause, test);
        }
        reach
    }

    fn queue(&mut self, nodes: impl IntoIterator<Item = usize>, cause: Cause<'g>, test: usize) {
        (self.pending).extend(nodes.into_iter().map(|at| (at, cause, test)));
    }

    fn take(&mut self, link: &'g Link, test: usize) -> &mut Uses {
        if !self.taken.contains_key(link) {
            self.follow(link, test);
        }
        self.taken.entry(link).or_default()
    }

    fn follow(&mut self, link: &'g Link, test: usize) {
        let (graph, nodes) = (self.graph, &self.graph.nodes);
        match link {
            Link::Uses(id) => match graph.node_of(*id) {
                Some(at) => self.queue(graph.with_overloads(at), Cause::Link(link), test),
                None => self.queue(graph.node_around(*id), Cause::Unnamed, test),
            },
            Link::Lives(id) => self.queue(graph.node_of(*id), Cause::Present, test),
            Link::Method(name) => self.offer(graph.named(name), link, test),
            Link::Override(class, name) => {
                let members = graph
                    .heirs_of(*class)
                    .into_iter()
                    .skip(1)
                    .flat_map(|heir| graph.members(heir));
                self.offer(members.filter(|&at| nodes[at].name == *name), link, test);
            }
            Link::AnyMember(class, start) => {
                let members: Vec<_> = match class {
                    Some(class) => graph
                        .family(*class)
                        .into_iter()
                        .flat_map(|it| graph.members(it))
                        .collect(),
                    None => (0..nodes.len()).collect(),
                };
                let fits = |&at: &usize| {
                    nodes[at].name.starts_with(start.as_str())
                        && nodes[at].trigger != Trigger::Constructor
                };
                self.offer(members.into_iter().filter(fits), link, test);
            }
            Link::Converts => {
                let converts = |&at: &usize| nodes[at].trigger == Trigger::Conversion;
                self.offer((0..nodes.len()).filter(converts), link, test);
            }
            Link::Named(module, name) => {
                let fits = |&at: &usize| {
                    nodes[at].owner.is_none() && is_in(graph.path_of(&nodes[at]), module)
                };
                self.queue(graph.named(name).filter(fits), Cause::Link(link), test);
            }
            Link::Loads(file) => self.load(*file, test),
            Link::Opens(file) => self.open(graph.nodes_in(*file), test),
            Link::Imports(file) => {
                let folder = (graph.by_file.get(file)).and_then(|&at| graph.files[at].0.parent());
                let below = (graph.files.iter()).filter(|it| {
                    folder.map_or(!graph.is_partial, |folder| it.0.starts_with(folder))
                });
                self.open(below.flat_map(|it| it.1.clone()), test);
            }
            Link::Spawns => {
                let starts = |&at: &usize| {
                    matches!(nodes[at].trigger, Trigger::Program | Trigger::RunsOnLoad)
                };
                self.queue((0..nodes.len()).filter(starts), Cause::Unnamed, test);
            }
        }
    }

    fn open(&mut self, nodes: impl Iterator<Item = usize>, test: usize) {
        let graph = self.graph;
        let is_outermost = |&at: &usize| graph.nodes[at].owner.is_none();
        self.queue(nodes.filter(is_outermost), Cause::Unnamed, test);
    }

    /// Reaches each of these members as soon as its class has an object.
    fn offer(&mut self, members: impl Iterator<Item = usize>, link: &'g Link, test: usize) {
        for member in members {
            let Some(owner) = self.graph.nodes[member].owner else {
                continue;
            };
            match self.graph.node_of(owner) {
                Some(class) if self.ways[class].test.is_none() => {
                    (self.waiting.entry(class).or_default()).push((member, link))
                }
                None if self.graph.is_partial && !self.graph.by_file.contains_key(&owner.file) => {}
                _ => self.queue([member], Cause::Link(link), test),
            }
        }
    }

    fn load(&mut self, file: FileId, test: usize) {
        if self.loaded.insert(file) {
            let graph = self.graph;
            let runs = |&at: &usize| graph.nodes[at].trigger == Trigger::RunsOnLoad;
            self.queue(graph.nodes_in(file).filter(runs), Cause::Unnamed, test);
        }
    }

    fn visit(&mut self, at: usize, cause: Cause<'g>, test: usize) {
        let ways = &mut self.ways[at];
        let is_new_use = match cause {
            Cause::Link(link) | Cause::Heir(link) => {
                ways.links.push(link);
                matches!(cause, Cause::Link(_))
            }
            Cause::Unnamed => !std::mem::replace(&mut ways.is_unnamed, true),
            Cause::Implied | Cause::Present => {
                ways.is_implied |= matches!(cause, Cause::Implied);
                false
            }
        };
        if ways.test.is_none() {
            ways.test = Some(test);
            self.discover(at, test);
        }
        if is_new_use {
            self.build(at, cause, test);
        }
    }

    /// What follows the first time that a definition is reached.
    fn discover(&mut self, at: usize, test: usize) {
        let (graph, node) = (self.graph, &self.graph.nodes[at]);
        self.load(node.id.file, test);
        for (link, call) in &node.links.calls {
            self.take(link, test).calls.push((at, *call));
        }
        for link in &node.links.others {
            self.take(link, test).is_handed = true;
        }
        let classes = node.owner.iter().chain(&node.bases);
        self.queue(
            classes.filter_map(|it| graph.node_of(*it)),
            Cause::Present,
            test,
        );
        for (member, link) in self.waiting.remove(&at).unwrap_or_default() {
            self.queue([member], Cause::Link(link), test);
        }
        // In `type Queue []string`, the class and its one field have the same id.
        for member in graph
            .members(node.id)
            .filter(|_| node.owner != Some(node.id))
        {
            let cause = match (node.trigger, graph.nodes[member].trigger) {
                (_, Trigger::Constructor) | (Trigger::Class | Trigger::Object, Trigger::Named) => {
                    continue;
                }
                (_, Trigger::OfInterface | Trigger::Conversion) => Cause::Implied,
                _ => Cause::Unnamed,
            };
            self.queue([member], cause, test);
        }
    }

    /// What follows when a class is called, or an object with methods is handed on.
    fn build(&mut self, at: usize, mut cause: Cause<'g>, test: usize) {
        let (graph, node) = (self.graph, &self.graph.nodes[at]);
        if node.trigger == Trigger::Object {
            return self.queue(graph.members(node.id), Cause::Unnamed, test);
        }
        let inherited = match cause {
            Cause::Link(link) => Cause::Heir(link),
            _ => cause,
        };
        self.queue(
            node.bases.iter().filter_map(|it| graph.node_of(*it)),
            inherited,
            test,
        );
        // The nearest constructor takes the arguments, and says what it passes to the others.
        for &class in [&node.id].into_iter().chain(&node.bases) {
            let is_constructor = |&at: &usize| graph.nodes[at].trigger == Trigger::Constructor;
            let constructors: Vec<_> = graph.members(class).filter(is_constructor).collect();
            if !constructors.is_empty() {
                self.queue(
                    constructors,
                    std::mem::replace(&mut cause, Cause::Present),
                    test,
                );
            }
        }
    }
}

/// Whether a file or one of its folders is called like a module; any is, if that has no name.
fn is_in(file: &Path, module: &str) -> bool {
    let plain = |name: &str| name.replace('-', "_");
    let mut stems = file
        .iter()
        .filter_map(|part| Path::new(part).file_stem()?.to_str());
    module.is_empty()
        || stems.any(|stem| stem.len() == module.len() && plain(stem) == plain(module))
}
