//! Follows the tests' inputs through other code, to the functions whose cases are still open.
//!
//! It works backwards through the call graph. Each caller is run on each set of inputs that can
//! reach it, to see what it passes on. Where the way back is lost, anything may be passed.

pub mod calls;
pub mod inputs;
pub mod site;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::function::Study;
use super::model::{Doubt, Subject};
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::follow::{Invoked, Watch};
use crate::eval::value::{Argument, Form, V};
use crate::lang::ir::{Answer, Expr, Function, Kind, Receiver};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::graph::locate::{Located, locate};
use crate::model::graph::reach::Reachability;
use crate::model::graph::{Link, Trigger};
use crate::rules::verdict::Verdict;
use calls::{Backing, Calls};
use inputs::Inputs;
use site::CallSite;

/// Callers of callers that are followed.
const DEPTH: usize = 8;
/// Places from which a caller is called; with more, anything may be passed.
const MOST_SITES: usize = 64;

/// The calls that the tests make themselves, by what they name.
pub type TestCalls = FxHashMap<Link, Calls>;

/// By node. One that is being worked out has unknown calls, which ends a recursion.
pub type Known = FxHashMap<usize, Rc<Calls>>;

pub struct Callers<'r, 'g, 'a> {
    reader: &'r mut Reader<'a>,
    reach: &'g Reachability<'g>,
    tests: &'g TestCalls,
    verdicts: &'g [Verdict],
    known: &'r mut Known,
}

/// A function of the call graph.
#[derive(Clone, Copy)]
struct Target<'a> {
    function: &'a Function,
    place: Located<'a>,
    builds: bool,
}

impl<'r, 'g, 'a> Callers<'r, 'g, 'a> {
    pub fn new(
        reader: &'r mut Reader<'a>,
        reach: &'g Reachability<'g>,
        (tests, verdicts): (&'g TestCalls, &'g [Verdict]),
        known: &'r mut Known,
    ) -> Self {
        Callers {
            reader,
            reach,
            tests,
            verdicts,
            known,
        }
    }

    fn target(&mut self, at: usize) -> Option<Target<'a>> {
        let (graph, node) = (self.reach.graph, &self.reach.graph.nodes[at]);
        self.reader.begin_reading();
        let place = locate(self.reader, graph.path_of(node), node.id.span)?;
        let Kind::Function(function) = &place.code.kind else {
            return None;
        };
        Some(Target {
            function,
            place,
            builds: node.trigger == Trigger::Constructor,
        })
    }

    /// The cases of a function that no test calls itself.
    pub fn subject(&mut self, at: usize) -> Option<Subject> {
        let (target, node) = (self.target(at)?, &self.reach.graph.nodes[at]);
        let (study, cases) = target.study(self.reader);
        let mut subject = Subject::new(&node.name, target.place.frame.site(node.id.span), cases);
        subject.title = node.listing.as_ref()?.title.clone();
        subject.parameters = study.finite();
        Some(subject)
    }

    /// Notes what the calls through other code mean for the cases that are still open.
    pub fn settle(&mut self, subject: &mut Subject) {
        let is_read = match self.reach.graph.node_of(subject.id) {
            Some(at) if subject.is_schema() => self.is_schema_read(at, subject),
            Some(at) => self.follow_into(at, subject).is_some(),
            None => false,
        };
        for case in subject.cases.iter_mut().filter(|_| !is_read) {
            case.suspect(Doubt::Indirect);
        }
    }

    fn is_schema_read(&self, at: usize, subject: &Subject) -> bool {
        let is_used_by_code = |link: &Link| {
            self.reach
                .taken
                .get(link)
                .is_some_and(|it| it.is_handed || !it.calls.is_empty())
        };
        // An object that validates itself may do so wherever it is passed.
        let validates = |link: &&Link| {
            matches!(link, Link::Method(name) if term(subject.language, Position::Method, name) == Some(Term::Validate))
                && (is_used_by_code(link) || self.tests.contains_key(*link))
        };
        let ways = &self.reach.ways[at];
        let is_validated =
            self.reader.validates_after_building() && self.reach.taken.keys().any(validates);
        !(ways.is_unnamed || is_validated || ways.links.iter().any(|it| is_used_by_code(it)))
    }

    fn follow_into(&mut self, at: usize, subject: &mut Subject) -> Option<()> {
        let (links, mut study) = (self.links_to(at)?, None);
        for link in links {
            // The calls that tests make of the function itself have been met already.
            let of_tests = self
                .tests
                .get(*link)
                .filter(|_| !matches!(link, Link::Uses(_)));
            let sites = self.reach.taken.get(link)?.calls.iter().map(Some);
            for site in sites.chain(of_tests.map(|_| None)) {
                if !super::is_open(subject) {
                    return Some(());
                }
                if study.is_none() {
                    let target = self.target(at)?;
                    let (found, cases) = target.study(self.reader);
                    study = Some((target, found)).filter(|_| cases.len() == subject.cases.len());
                }
                let (target, study) = study.as_ref()?;
                let made = site.map(|&(caller, call)| self.calls_at(caller, call, link, 0));
                for (inputs, backing) in &made.as_ref().or(of_tests)?.each {
                    let Some((receiver, arguments)) = target.bind(self.reader, inputs) else {
                        continue;
                    };
                    let witness = backing.witness.filter(|_| site.is_some());
                    let witness =
                        witness.map(|(test, is_checked)| (&self.verdicts[test], is_checked));
                    let call = target.invoked(receiver, arguments);
                    study.note_indirect(self.reader, call, (backing, witness), subject);
                }
            }
        }
        Some(())
    }

    /// The links that lead to a function, if each is only ever a call.
    fn links_to(&self, at: usize) -> Option<&'g [&'g Link]> {
        let ways = &self.reach.ways[at];
        let is_call = |link: &&Link| {
            **link != Link::Converts && self.reach.taken.get(link).is_some_and(|it| !it.is_handed)
        };
        (!ways.is_unnamed && ways.links.iter().all(is_call)).then_some(&ways.links[..])
    }

    /// Every call that may reach a caller.
    fn calls_of(&mut self, at: usize, depth: usize) -> Rc<Calls> {
        if let Some(known) = self.known.get(&at) {
            return Rc::clone(known);
        }
        let reach = self.reach;
        let sites = |link: &'g Link| reach.taken.get(&link).map_or(&[][..], |it| &it.calls);
        let are_few = |links: &&[&'g Link]| {
            links.iter().map(|it| sites(it).len()).sum::<usize>() <= MOST_SITES
        };
        let unknown = Rc::new(Calls::unknown());
        let is_followed = depth < DEPTH && !reach.ways[at].is_implied;
        let Some(links) = self.links_to(at).filter(|it| is_followed && are_few(it)) else {
            return unknown;
        };
        self.known.insert(at, unknown);
        let mut calls = Calls::default();
        for link in links {
            for (inputs, backing) in self.tests.get(*link).into_iter().flat_map(|it| &it.each) {
                let witness = backing.witness.filter(|_| matches!(link, Link::Uses(_)));
                calls.add(
                    inputs.clone(),
                    Backing {
                        witness,
                        ..backing.clone()
                    },
                );
            }
            for &(caller, call) in sites(link) {
                if !calls.allows_all() {
                    calls.absorb(self.calls_at(caller, call, link, depth));
                }
            }
        }
        let calls = Rc::new(calls);
        self.known.insert(at, Rc::clone(&calls));
        calls
    }

    /// The calls that are made at one place in a caller.
    fn calls_at(&mut self, caller: usize, call: Span, link: &Link, depth: usize) -> Calls {
        let mut calls = Calls::default();
        let found = self
            .target(caller)
            .and_then(|it| Some((it, CallSite::of(self.reader, it.function, call)?)));
        let Some((target, site)) = found else {
            calls.add(
                self.as_written(caller, call).unwrap_or(Inputs::UNKNOWN),
                Backing::unknown(),
            );
            return calls;
        };
        for (inputs, outer) in &self.calls_of(caller, depth + 1).each {
            let Some((receiver, arguments)) = target.bind(self.reader, inputs) else {
                continue;
            };
            let watch = Watch {
                call: Some(site.call),
                ..Watch::default()
            };
            let ends = self
                .reader
                .enter(target.invoked(receiver, arguments))
                .finish(watch);
            if ends.is_cut_short {
                return Calls::unknown();
            }
            for seen in ends.calls {
                let is_sure = seen.is_sure && matches!(link, Link::Uses(_));
                calls.add(
                    Inputs::of(seen.arguments, seen.has_receiver),
                    site.backing(outer, is_sure),
                );
            }
        }
        calls
    }

    /// The arguments of a call in code that is not followed, as far as they are literals.
    fn as_written(&mut self, node: usize, call: Span) -> Option<Inputs> {
        let graph = self.reach.graph;
        let Located { code, frame, .. } =
            locate(self.reader, graph.path_of(&graph.nodes[node]), call)?;
        let Kind::Call(call) = &code.kind else {
            return None;
        };
        let is_variable = |it: &Expr| match &it.kind {
            Kind::Name(name) => !name.starts_with(char::is_uppercase),
            kind => matches!(kind, Kind::Call(_) | Kind::Function(_)),
        };
        let reader = &mut *self.reader;
        let arguments = call.arguments.iter().map(|argument| {
            let value = match argument.value.any(is_variable) {
                true => reader.any_arguments(frame.site(argument.value.span)).value,
                false => reader.meaning(&argument.value, frame),
            };
            let spread = matches!(argument.value.kind, Kind::Spread(_));
            (
                Argument {
                    name: argument.name.as_deref(),
                    value,
                    spread,
                },
                reader.datum(value),
            )
        });
        Some(Inputs::of(
            arguments,
            matches!(call.callee.kind, Kind::Member(_)),
        ))
    }
}

impl<'a> Target<'a> {
    fn invoked(self, receiver: Option<V<'a>>, arguments: &'a [Argument<'a>]) -> Invoked<'a> {
        let Located { frame, class, .. } = self.place;
        Invoked {
            function: self.function,
            frame,
            class,
            receiver,
            builds: self.builds,
            arguments,
        }
    }

    /// The receiver and the arguments, unless a call with these inputs is one of another function.
    fn bind(
        self,
        reader: &mut Reader<'a>,
        inputs: &Inputs,
    ) -> Option<(Option<V<'a>>, &'a [Argument<'a>])> {
        let Located { frame, class, .. } = self.place;
        let is_bound = inputs.has_receiver
            || self.builds
            || self.function.receiver == Receiver::Implicit
            || reader.takes_class(self.function);
        (reader.has_loose_arguments() || inputs.fit(self.function, is_bound)).then_some(())?;
        let object = match reader.takes_class(self.function) {
            true => class,
            false => Some(reader.any_arguments(frame.site(self.function.span)).value),
        };
        let arguments = inputs.arguments(reader, self.function, frame);
        Some((object.filter(|_| is_bound), reader.keep_all(&arguments)))
    }

    fn study(self, reader: &mut Reader<'a>) -> (Study<'a>, Vec<super::model::Case>) {
        let site = self.place.frame.site(self.function.span);
        // A limit may be a constant of the object's class.
        let object = self
            .place
            .class
            .map(|class| reader.value(Form::Instance(class), site));
        let anything = reader.keep_all(&[reader.any_arguments(site)]);
        Study::new(reader, self.invoked(object, anything), Answer::Unknown)
    }
}
