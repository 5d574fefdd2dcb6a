//! Which code is worth a bug, and which must never have one.

use std::path::PathBuf;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::naming;
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::lang::ir::{Call, Expr, Kind, Module};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::functions::{Flow, Options};
use crate::model::graph::locate::with_reader;
use crate::project::Project;
use crate::rules::functions::Watched;

/// Words in the names of code that no test should have to pin.
const INCIDENTAL: [&str; 40] = [
    "log",
    "logs",
    "logger",
    "logging",
    "logf",
    "slog",
    "debug",
    "debugf",
    "dbg",
    "trace",
    "tracing",
    "span",
    "verbose",
    "warn",
    "warning",
    "warnings",
    "deprecated",
    "deprecation",
    "eprintln",
    "repr",
    "metric",
    "metrics",
    "telemetry",
    "progress",
    "spinner",
    "elapsed",
    "sleep",
    "delay",
    "jitter",
    "cache",
    "cached",
    "memo",
    "pool",
    "capacity",
    "reserve",
    "shrink",
    "grow",
    "hint",
    "dev",
    "gc",
];

/// Words in the names of calls that only tidy up, which no check of a result can see.
const UPKEEP: [&str; 11] = [
    "lock", "unlock", "rlock", "runlock", "acquire", "release", "close", "flush", "drop", "free",
    "unref",
];

/// `logger.info`, `self._cache` or `DEBUG`.
pub fn is_incidental(name: &str) -> bool {
    naming::words(name).any(|word| INCIDENTAL.contains(&word.as_str()))
}

/// `log_request` is incidental, but `read_audit_log` gives an answer on which its callers rely.
pub fn is_incidental_function(name: &str, answers: bool) -> bool {
    // Any hash is a correct one, and a cache may always miss.
    let is_free = |word: compact_str::CompactString| {
        [
            "cache", "cached", "repr", "hint", "capacity", "debug", "delay", "jitter",
        ]
        .contains(&word.as_str())
    };
    matches!(name, "__hash__" | "hashCode" | "hash")
        || if answers {
            naming::words(name).any(is_free)
        } else {
            is_incidental(name)
        }
}

/// Whether a name is that of a path or an address. A wrong one could lead out of the scratch copy.
pub fn is_place(name: &str) -> bool {
    const PLACES: [&str; 14] = [
        "path",
        "paths",
        "dir",
        "directory",
        "folder",
        "root",
        "home",
        "cwd",
        "file",
        "filename",
        "url",
        "host",
        "endpoint",
        "port",
    ];
    naming::words(name).any(|word| PLACES.contains(&word.as_str()))
}

pub fn is_upkeep(name: &str) -> bool {
    naming::words(name).any(|word| UPKEEP.contains(&word.as_str()))
}

/// Whether any name in a chain such as `self.logger.bind(id).info` is incidental.
pub fn chain_is_incidental(code: &Expr) -> bool {
    match &code.kind {
        Kind::Name(name) => is_incidental(name),
        Kind::Path(names) => names.iter().any(|it| is_incidental(it)),
        Kind::Member(member) => is_incidental(&member.1) || chain_is_incidental(&member.0),
        Kind::Index(parts) => chain_is_incidental(&parts[0]),
        Kind::Call(call) => chain_is_incidental(&call.callee),
        Kind::Await(inner) => chain_is_incidental(inner),
        _ => false,
    }
}

/// What the vocabulary says of a call: by its last two names, or else by its last.
pub fn meaning(module: &Module, call: &Call) -> Option<Term> {
    let name = call.callee.last_name()?.trim_end_matches('!');
    let owner = match &call.callee.kind {
        Kind::Member(member) => member.0.last_name(),
        Kind::Path(names) => names.iter().rev().nth(1).map(|it| it.as_str()),
        _ => None,
    };
    let ask = |name: &str| term(module.language, Position::Planting, name);
    owner
        .and_then(|owner| ask(&format!("{owner}.{name}")))
        .or_else(|| ask(name))
}

/// The code of a function on which its answer, its failures or its effects rest.
pub struct Relevance(Vec<Span>);

impl Relevance {
    pub fn of(flow: &mut Flow) -> Self {
        let mut roots = flow.result();
        roots.conditions.extend(flow.refusals());
        let mut sites = Vec::new();
        for effect in flow.effects() {
            roots.values.push(effect.value);
            roots.conditions.extend(effect.guards);
            sites.push(effect.site);
        }
        sites.extend(
            flow.inputs(&roots)
                .values
                .into_iter()
                .map(|it| flow.site(it)),
        );
        let own = flow.callee().frame.module;
        let mut spans: Vec<_> = sites
            .iter()
            .filter(|it| std::ptr::eq(it.module, own))
            .map(|it| it.span)
            .collect();
        spans.sort_unstable();
        spans.dedup();
        Relevance(spans)
    }

    /// Whether any of it lies in this code.
    pub fn touches(&self, code: Span) -> bool {
        let from = &self.0[self.0.partition_point(|it| it.start < code.start)..];
        from.iter()
            .take_while(|it| it.start < code.end)
            .any(|it| code.contains(*it))
    }
}

/// The code that decides what is deleted, killed or started, and whether it is.
#[derive(Default)]
pub struct Hazards(FxHashMap<PathBuf, Vec<Span>>);

impl Hazards {
    /// That of every function which names such a call, through the functions that it calls in turn.
    pub fn of(project: &Project, functions: &[Watched]) -> Self {
        let files: Vec<_> = functions
            .chunk_by(|one, next| one.file == next.file)
            .collect();
        let each = files.par_iter().filter_map(|functions| {
            let (file, module) = (&functions[0].file, project.module(&functions[0].file)?);
            let words = |span| module.words(span).collect::<FxHashSet<_>>();
            let mut signs = words(Span {
                start: 0,
                end: module.source.text.len() as u32,
            });
            signs.retain(|it| {
                matches!(
                    term(module.language, Position::Planting, it),
                    Some(Term::Destroy | Term::Spawn | Term::MayDestroy)
                )
            });
            (!signs.is_empty()).then_some(())?;
            Some(with_reader(project, file, module.language, |reader| {
                let mut found = Hazards::default();
                for function in functions
                    .iter()
                    .filter(|it| !words(it.span).is_disjoint(&signs))
                {
                    if let Some(callee) = super::callee(reader, file, function.span) {
                        found.add(&mut Flow::new(reader, callee));
                    }
                }
                found
            }))
        });
        let mut all = Hazards::default();
        for (file, spans) in each.flat_map_iter(|it| it.0).collect::<Vec<_>>() {
            all.0.entry(file).or_default().extend(spans);
        }
        all
    }

    /// Says whether the function deletes or kills.
    pub fn add(&mut self, flow: &mut Flow) -> bool {
        let (mut roots, mut destroys) = (Options::default(), false);
        for effect in flow.effects() {
            let call = flow.called(effect.value).unwrap_or_default();
            let spelt = effect
                .site
                .module
                .callee_spelling(effect.site.span)
                .replace("::", ".");
            let owner = spelt.rsplit('.').nth(1).unwrap_or_default();
            let ask = |name: &str| term(effect.site.module.language, Position::Planting, name);
            match ask(&format!("{owner}.{call}")).or_else(|| ask(call)) {
                Some(Term::Destroy) => {
                    destroys = true;
                    roots
                        .conditions
                        .extend(effect.guards.into_iter().chain(flow.refusals()));
                }
                Some(Term::Spawn) => {}
                _ => continue,
            }
            roots.values.extend(flow.given_to(effect.value));
        }
        for value in flow.inputs(&roots).values {
            let Site { module, span } = flow.site(value);
            self.0
                .entry(module.source.path.clone())
                .or_default()
                .push(span);
        }
        destroys
    }

    /// Whether a change of this code could change what is deleted, killed or started.
    pub fn touch(&self, module: &Module, code: Span) -> bool {
        let mut spans = self.0.get(&module.source.path).into_iter().flatten();
        spans.any(|it| code.contains(*it))
    }
}
