//! Which of the parts that a call computes the checks of one run can see.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::eval::value::{Form, V, address};
use crate::eval::{Reader, Trace};
use crate::lang::vocabulary::{LibraryRole, Role};
use crate::model::checks::{Assertion, Observation, Source, Step};
use crate::model::functions::{Flow, Inputs, Options, Origin, Part, PartKind};

/// What some assertions observe. A getter stands for its field.
pub struct Sight<'a> {
    trace: &'a Trace<'a>,
    observations: Vec<Observation<'a>>,
    /// The calls that may do anything with what they are handed, by address.
    handlers: FxHashMap<usize, V<'a>>,
    /// The addresses of all that they are handed.
    handed: OnceCell<FxHashSet<usize>>,
}

/// What the checks see of one call.
pub struct Seen<'a> {
    pub unseen: Vec<Part<'a>>,
    /// All that the observed parts rest on.
    pub inputs: Inputs,
}

impl<'a> Sight<'a> {
    pub fn new<'s>(
        reader: &mut Reader<'a>,
        trace: &'a Trace<'a>,
        assertions: impl Iterator<Item = &'s Assertion<'a>>,
    ) -> Self
    where
        'a: 's,
    {
        let mut all = Vec::new();
        for assertion in assertions {
            let (found, others) = (
                observations(reader, assertion),
                assertion.observations(reader),
            );
            let call_of = |it: &Observation<'a>| match it.source {
                Source::Result(call) | Source::Failure(call) => Some(address(call)),
                _ => None,
            };
            let observed: FxHashSet<_> = found.iter().chain(&others).filter_map(call_of).collect();
            // A call in the claim that no observation accounts for may be seen whole.
            assertion.claim.any(&mut |part| {
                if matches!(part.form, Form::Call { role: None, .. })
                    && !observed.contains(&address(part))
                {
                    all.push(Observation {
                        source: Source::Result(part),
                        path: Vec::new(),
                        is_direct: false,
                        is_handed_on: false,
                    });
                }
                false
            });
            all.extend(found);
        }
        let calls = trace
            .calls
            .iter()
            .skip(trace.first_body_call)
            .map(|it| it.call);
        let mut only_reads = |call: V<'a>| match call.form {
            Form::Call {
                role: Some(role), ..
            } => !matches!(
                role,
                Role::Library(LibraryRole::Write | LibraryRole::Program)
            ),
            _ => getter(reader, call).is_some(),
        };
        Sight {
            trace,
            observations: all,
            handlers: (calls
                .filter(|it| !only_reads(it))
                .map(|it| (address(it), it)))
            .collect(),
            handed: OnceCell::new(),
        }
    }

    /// Whether a call may do more than read.
    pub fn handles(&self, call: V<'a>) -> bool {
        self.handlers.contains_key(&address(call))
    }

    /// Whether a later call is handed what this one gave, or a part of it.
    pub fn is_handed_on(&self, call: V<'a>) -> bool {
        let handed = self.handed.get_or_init(|| {
            let (mut handed, mut open) = (FxHashSet::default(), Vec::new());
            open.extend(self.handlers.values().copied());
            while let Some(value) = open.pop() {
                (value.form)
                    .for_each_part(|it| open.extend(handed.insert(address(it)).then_some(it)));
            }
            handed
        });
        handed.contains(&address(call))
    }

    /// The fields of a call's result that are looked at. An empty path is the whole.
    fn paths(&self, call: V<'a>) -> Vec<&[Step<'a>]> {
        let is_it = |it: &&Observation<'a>| matches!(it.source, Source::Result(own) if std::ptr::eq(own, call));
        let mut paths: Vec<_> = self
            .observations
            .iter()
            .filter(is_it)
            .map(|it| &it.path[..])
            .collect();
        if self.is_handed_on(call)
            || self
                .observations
                .iter()
                .any(|it| matches!(it.source, Source::Unknown))
        {
            paths.push(&[]);
        }
        paths
    }

    /// Whether it may see what a double is handed.
    pub fn sees_a_double(&self) -> bool {
        let is_double = |it: &Observation| matches!(it.source, Source::Double(_) | Source::Unknown);
        self.observations.iter().any(is_double)
    }

    /// Whether it sees the results of these calls, and nothing else.
    pub fn sees_only(&self, calls: &[V<'a>]) -> bool {
        let is_own = |it: &Observation<'a>| match it.source {
            Source::Result(own) | Source::State(own) | Source::Failure(own) => {
                calls.iter().any(|it| std::ptr::eq(*it, own))
            }
            _ => false,
        };
        !self.observations.is_empty() && self.observations.iter().all(is_own)
    }

    /// Whether a later call may do anything with the effects of this one.
    pub fn is_followed(&self, call: V<'a>) -> bool {
        let calls = self.trace.calls.iter();
        let after = calls.skip_while(|it| !std::ptr::eq(it.call, call));
        after.skip(1).any(|it| self.handles(it.call))
    }

    /// Whether anything but the result of a call is observed that its effects could have reached.
    fn may_see(&self, effect: &Part<'a>, call: V<'a>, others: &[Part<'a>]) -> bool {
        let is_another = |name: &str, kind: fn(PartKind) -> bool| {
            effect.name != Some(name)
                && others
                    .iter()
                    .any(|it| kind(it.kind) && it.name == Some(name))
        };
        self.is_followed(call)
            || self
                .observations
                .iter()
                .any(|it| match (it.source, it.path.first()) {
                    (Source::Result(own), _) if std::ptr::eq(own, call) => false,
                    (Source::State(own), _) if std::ptr::eq(own, call) => false,
                    (Source::State(_) | Source::Result(_), Some(Step::Field(name))) => {
                        !is_another(name, |kind| matches!(kind, PartKind::State(_)))
                    }
                    (Source::Double(double), _) => !double
                        .name()
                        .is_some_and(|name| is_another(name, |kind| kind == PartKind::Command)),
                    _ => true,
                })
    }

    /// `calls` are those that the run makes of one function.
    pub fn of(&self, flow: &mut Flow<'_, 'a>, calls: &[V<'a>]) -> Seen<'a> {
        let (parts, mut seen) = (flow.parts(), Options::default());
        let mut add = |options: Options| {
            seen.values.extend(options.values);
            seen.conditions.extend(options.conditions);
        };
        let mut keys = Vec::new();
        for path in calls.iter().flat_map(|call| self.paths(call)) {
            let fields = fields(flow.reader, path);
            let mut shorter = (0..=fields.len()).rev();
            let (length, part) = shorter
                .find_map(|length| Some((length, flow.part_at(&fields[..length])?)))
                .unwrap_or_default();
            keys.push(fields[..length].first().copied());
            add(part);
        }
        let is_seen = |part: &Part<'a>| match part.kind {
            PartKind::State(_) | PartKind::Command => {
                calls.iter().any(|it| self.may_see(part, it, &parts))
            }
            PartKind::Field(key) => keys.iter().any(|it| it.is_none_or(|it| it == key)),
            PartKind::Result | PartKind::Hole => !keys.is_empty(),
        };
        let (observed, mut unseen): (Vec<_>, Vec<_>) = parts.iter().cloned().partition(is_seen);
        for part in observed
            .into_iter()
            .filter(|it| matches!(it.kind, PartKind::State(_) | PartKind::Command))
        {
            add(part.options);
        }
        let inputs = flow.inputs(&seen);
        // What an observed part is worked out from is observed through it.
        let mut reaches = |part: &Part<'a>| {
            let values = flow.settled(part.options.clone()).values;
            let mut computed = values.into_iter().filter(|&it| flow.constant(it).is_none());
            part.options
                .values
                .iter()
                .any(|it| inputs.values.contains(it))
                || computed.any(|it| inputs.values.contains(&it))
        };
        unseen.retain(|part| !reaches(part));
        Seen { unseen, inputs }
    }
}

/// The steps of a path as far as they name fields and places.
pub fn fields<'a>(reader: &Reader<'a>, path: &[Step<'a>]) -> Vec<&'a str> {
    let field = |step: &Step<'a>| match *step {
        Step::Field(name) => Some(name),
        Step::Index(place @ 0..) => Some(reader.keep_text(&place.to_string())),
        _ => None,
    };
    path.iter().map_while(field).collect()
}

/// What an assertion looks at itself, and not through a call that it hands it to.
pub fn observations<'a>(
    reader: &mut Reader<'a>,
    assertion: &Assertion<'a>,
) -> Vec<Observation<'a>> {
    let mut found = assertion.own_observations(reader);
    for observation in &mut found {
        while let Source::Result(call) = observation.source
            && let Some((mut object, mut path)) = getter(reader, call)
        {
            while let Form::Member { owner, name } = object.peeled().form {
                object = owner;
                path.insert(0, name);
            }
            observation
                .path
                .splice(..0, path.into_iter().map(Step::Field));
            observation.source = match object.peeled().form {
                Form::Call { .. } => Source::Result(object.peeled()),
                _ => Source::State(object.peeled()),
            };
        }
    }
    found
}

/// The object of a call that only reads it, and the fields that it reads.
pub fn getter<'a>(reader: &mut Reader<'a>, call: V<'a>) -> Option<(V<'a>, Vec<&'a str>)> {
    let Form::Call {
        callee,
        arguments: [],
        ..
    } = call.form
    else {
        return None;
    };
    let object = callee.receiver()?;
    let mut flow = Flow::of_call(reader, call)?;
    let result = flow.result();
    match flow.origin(&result) {
        Origin::Given {
            parameter,
            path,
            is_passed: false,
        } if Some(parameter) == flow.receiver()
            && !path.is_empty()
            && flow.effects().is_empty() =>
        {
            Some((object, path))
        }
        _ => None,
    }
}
