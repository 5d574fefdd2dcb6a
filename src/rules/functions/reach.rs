//! Spreads through the call graph from where the tests enter it.
//!
//! A method that is called on an object of unknown class is reached only once something has made
//! an object of its class.

use std::collections::VecDeque;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::{FileId, Graph, Id, Link, Standing};

/// How far a definition is reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    /// Only by calls that were followed. For a class: it has objects.
    Followed,
    /// As a method of an interface, which no code is known to call.
    Implied,
    /// With inputs that nobody has read.
    Unread,
}

pub struct Reach<'g> {
    graph: &'g Graph,
    /// For each node, with the first test that was found to lead to it.
    reached: Vec<Option<(Depth, usize)>>,
    taken: FxHashSet<&'g Link>,
    loaded: FxHashSet<FileId>,
    /// The methods that wait for an object of their class.
    waiting: FxHashMap<usize, Vec<usize>>,
    pending: VecDeque<(usize, Depth, usize)>,
}

impl<'g> Reach<'g> {
    /// Each link comes with the test that it belongs to. `followed` holds the functions whose
    /// calls were all seen, and so are among `links` wherever they were not followed in turn.
    pub fn new(
        graph: &'g Graph,
        links: impl IntoIterator<Item = (&'g Link, usize)>,
        followed: impl IntoIterator<Item = (Id, usize)>,
    ) -> Self {
        let mut reach = Reach {
            graph,
            reached: vec![None; graph.nodes.len()],
            taken: FxHashSet::default(),
            loaded: FxHashSet::default(),
            waiting: FxHashMap::default(),
            pending: VecDeque::new(),
        };
        for (function, test) in followed {
            reach.queue(graph.node_of(function), Depth::Followed, test);
        }
        for (link, test) in links {
            reach.take(link, test);
        }
        while let Some((at, depth, test)) = reach.pending.pop_front() {
            reach.visit(at, depth, test);
        }
        reach
    }

    pub fn test_reaching(&self, node: usize) -> Option<usize> {
        self.reached[node].map(|(_, test)| test)
    }

    /// Whether some call of a definition, or use of a schema, has inputs that were not read.
    pub fn is_unread(&self, node: usize) -> bool {
        matches!(self.reached[node], Some((Depth::Unread, _)))
    }

    /// Whether a method of this name is called on an object of unknown class.
    pub fn calls_method(&self, is_meant: impl Fn(&str) -> bool) -> bool {
        (self.taken.iter()).any(|link| matches!(link, Link::Method(name) if is_meant(name)))
    }

    fn queue(&mut self, nodes: impl IntoIterator<Item = usize>, depth: Depth, test: usize) {
        self.pending
            .extend(nodes.into_iter().map(|at| (at, depth, test)));
    }

    fn take(&mut self, link: &'g Link, test: usize) {
        if !self.taken.insert(link) {
            return;
        }
        let (graph, nodes) = (self.graph, &self.graph.nodes);
        match link {
            Link::Uses(id) => self.queue(graph.node_around(*id), Depth::Unread, test),
            Link::Lives(id) => self.queue(graph.node_of(*id), Depth::Followed, test),
            Link::Method(name) => self.offer(graph.named(name), test),
            Link::Override(class, name) => {
                let heirs = self.heirs(*class).into_iter().skip(1);
                let members = heirs.flat_map(|heir| graph.members(heir));
                self.offer(members.filter(|&at| nodes[at].name == *name), test);
            }
            Link::AnyMember(class, start) => {
                let members: Vec<_> = match class {
                    Some(class) => self
                        .family(*class)
                        .flat_map(|it| graph.members(it))
                        .collect(),
                    None => (0..nodes.len()).collect(),
                };
                let fits = |&at: &usize| nodes[at].name.starts_with(start.as_str());
                self.offer(members.into_iter().filter(fits), test);
            }
            Link::Converts => {
                let converts = |&at: &usize| nodes[at].standing == Standing::Conversion;
                self.offer((0..nodes.len()).filter(converts), test);
            }
            Link::Named(module, name) => {
                let fits = |&at: &usize| {
                    nodes[at].owner.is_none() && is_in(graph.path_of(&nodes[at]), module)
                };
                self.queue(graph.named(name).filter(fits), Depth::Unread, test);
            }
            Link::Loads(file) => self.load(*file, test),
            Link::Opens(file) => self.open(graph.nodes_in(*file), test),
            Link::Imports(file) => {
                let folder = graph
                    .by_file
                    .get(file)
                    .and_then(|&at| graph.files[at].0.parent());
                let below = graph
                    .files
                    .iter()
                    .filter(|it| folder.is_none_or(|folder| it.0.starts_with(folder)));
                self.open(below.flat_map(|it| it.1.clone()), test);
            }
            Link::Spawns => {
                let starts = |&at: &usize| {
                    matches!(nodes[at].standing, Standing::Program | Standing::RunsOnLoad)
                };
                self.queue((0..nodes.len()).filter(starts), Depth::Unread, test);
            }
        }
    }

    fn open(&mut self, nodes: impl Iterator<Item = usize>, test: usize) {
        let graph = self.graph;
        let is_outermost = |&at: &usize| graph.nodes[at].owner.is_none();
        self.queue(nodes.filter(is_outermost), Depth::Unread, test);
    }

    /// Reaches each of these members as soon as its class has an object.
    fn offer(&mut self, members: impl Iterator<Item = usize>, test: usize) {
        for member in members {
            let Some(owner) = self.graph.nodes[member].owner else {
                continue;
            };
            match self.graph.node_of(owner) {
                Some(class) if self.reached[class].is_none() => {
                    self.waiting.entry(class).or_default().push(member)
                }
                _ => self.queue([member], Depth::Unread, test),
            }
        }
    }

    fn load(&mut self, file: FileId, test: usize) {
        if self.loaded.insert(file) {
            let graph = self.graph;
            let runs = |&at: &usize| graph.nodes[at].standing == Standing::RunsOnLoad;
            self.queue(graph.nodes_in(file).filter(runs), Depth::Unread, test);
        }
    }

    /// A class, and then those that inherit from it.
    fn heirs(&self, class: Id) -> Vec<Id> {
        closure(vec![class], |id| {
            self.graph.heirs.get(&id).map_or(&[], Vec::as_slice)
        })
    }

    /// The classes whose members an object of this one, or of an heir, may have.
    fn family(&self, class: Id) -> impl Iterator<Item = Id> + use<> {
        let graph = self.graph;
        let bases = |id| {
            graph
                .node_of(id)
                .map_or(&[][..], |at| &graph.nodes[at].bases)
        };
        closure(self.heirs(class), bases).into_iter()
    }

    fn visit(&mut self, at: usize, depth: Depth, test: usize) {
        if self.reached[at].is_some_and(|(known, _)| known >= depth) {
            return;
        }
        self.reached[at] = Some((depth, test));
        let (graph, node) = (self.graph, &self.graph.nodes[at]);
        self.load(node.id.file, test);
        let calls = node.links.calls.iter().filter(|_| depth > Depth::Followed);
        for link in calls.chain(&node.links.others) {
            self.take(link, test);
        }
        self.queue(
            node.owner.and_then(|it| graph.node_of(it)),
            Depth::Followed,
            test,
        );
        // A base is built with the arguments that its heir is given.
        self.queue(
            node.bases.iter().filter_map(|it| graph.node_of(*it)),
            depth,
            test,
        );
        // Overloads, and the versions for other platforms, are not told apart.
        let is_twin = |&other: &usize| {
            let twin = &graph.nodes[other];
            other != at && (twin.id.file, twin.owner) == (node.id.file, node.owner)
        };
        let neighbours = graph.nodes_in(node.id.file);
        let namesakes = graph.by_name.get(&node.name).map_or(&[][..], Vec::as_slice);
        let nearby = &namesakes[namesakes.partition_point(|&it| it < neighbours.start)..];
        let nearby = nearby
            .iter()
            .copied()
            .take_while(|it| neighbours.contains(it));
        self.queue(nearby.filter(is_twin), depth, test);

        let waiting = self.waiting.remove(&at).unwrap_or_default();
        self.queue(waiting, Depth::Unread, test);
        for member in graph.members(node.id) {
            let runs = match (node.standing, graph.nodes[member].standing) {
                (_, Standing::Constructor) | (Standing::Object, _) if depth < Depth::Unread => {
                    continue;
                }
                (_, Standing::OfInterface | Standing::Conversion) => Depth::Implied,
                (Standing::Class, Standing::Named) => continue,
                _ => Depth::Unread,
            };
            self.queue([member], runs, test);
        }
    }
}

/// These, and all that can be got to from them.
fn closure<'g>(mut found: Vec<Id>, next: impl Fn(Id) -> &'g [Id]) -> Vec<Id> {
    let mut seen: FxHashSet<_> = found.iter().copied().collect();
    let mut done = 0;
    while let Some(&id) = found.get(done) {
        found.extend(next(id).iter().filter(|it| seen.insert(**it)));
        done += 1;
    }
    found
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
