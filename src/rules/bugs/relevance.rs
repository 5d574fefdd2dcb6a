//! Which code is worth a bug: not logging, wording or upkeep, and nothing on which no answer rests.

use rustc_hash::FxHashSet;

use super::idle::is_empty;
use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::{Expr, Function, Kind, Module, results};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::functions::Flow;
use crate::rules::functions::{Watch, Watched};

/// Words in the names of code that no test should have to pin.
const INCIDENTAL: &str = "log logs logger logging logf slog debug debugf dbg trace tracing span verbose \
    warn warning warnings deprecated deprecation eprintln repr metric metrics telemetry progress spinner \
    elapsed sleep delay jitter cache cached memo pool capacity reserve shrink grow hint dev gc";

/// Words in the names of calls that only tidy up, which no check of a result can see.
const UPKEEP: &str = "lock unlock rlock runlock acquire release close flush drop free unref";

/// Whether a name or some code has one of these words.
pub fn has_word(name: &str, words: &str) -> bool {
    naming::words(name).any(|word| words.split(' ').any(|it| it == word))
}

/// `logger.info`, `self._cache` or `DEBUG`.
pub fn is_incidental(name: &str) -> bool {
    has_word(name, INCIDENTAL)
}

pub fn is_upkeep(name: &str) -> bool {
    has_word(name, UPKEEP)
}

/// The functions of one file that serve only logs and messages.
#[derive(Default)]
pub struct Wording<'m> {
    /// The names that stand nowhere but in a log or an error.
    names: FxHashSet<&'m str>,
    /// The functions that give nothing, and do nothing but log or serve a pool.
    helpers: FxHashSet<&'m str>,
    /// Each `impl Debug`.
    blocks: Vec<Span>,
}

impl<'m> Wording<'m> {
    pub fn of(module: &'m Module) -> Self {
        let (mut wording, mut used) = (Wording::default(), FxHashSet::default());
        let mut defined = Vec::new();
        let mut visit = |part: &'m Expr| {
            match &part.kind {
                Kind::Call(call) if is_aside(module, part) => {
                    let arguments = call.arguments.iter();
                    wording
                        .names
                        .extend(arguments.flat_map(|it| module.words(it.value.span)));
                    return false;
                }
                // The name in a definition is no use of it.
                Kind::Bind(bind) if bind.function().is_some() => defined.push(bind.target.span),
                Kind::Function(function) if only_logs(function) => {
                    _ = wording.helpers.insert(&function.name)
                }
                Kind::Class(class)
                    if class.bases.iter().any(|it| it.last_name() == Some("Debug")) =>
                {
                    wording.blocks.push(class.span)
                }
                _ if defined.last() == Some(&part.span) => {}
                _ => used.extend(part.last_name()),
            }
            true
        };
        module
            .root
            .statements
            .iter()
            .for_each(|it| it.walk(&mut visit));
        wording.names.retain(|it| !used.contains(it));
        wording
    }

    /// Whether a statement calls one of these functions.
    pub fn is_called_by(&self, module: &Module, statement: Span) -> bool {
        let name = module
            .callee_spelling(statement)
            .rsplit(['.', ':', ' '])
            .next();
        name.is_some_and(|it| self.helpers.contains(it))
    }

    /// `log_request` is incidental, but `read_audit_log` gives an answer on which its callers rely.
    pub fn holds(&self, function: &Function, watched: &Watched) -> bool {
        let name = function.name.as_str();
        let owner = watched.name.strip_suffix(name).unwrap_or_default();
        // Another file may well use a `name` or a `String` that this one only logs.
        let is_only_logged = self.names.contains(name)
            && naming::words(name).count() > 2
            && watched.status != Watch::Tested;
        let is_named_so = match results(function).into_iter().all(is_empty) {
            true => is_incidental(name),
            // A cache may always miss.
            false => has_word(name, "cache cached repr hint capacity debug delay jitter"),
        };
        is_only_logged
            || self.helpers.contains(name)
            || is_named_so
            // Any hash is a correct one.
            || matches!(name, "__hash__" | "hashCode" | "hash")
            || naming::words(owner).last().is_some_and(|it| has_word(&it, "error exception"))
            || self.blocks.iter().any(|it| it.contains(function.span))
    }
}

fn only_logs(function: &Function) -> bool {
    let is_log =
        |part: &Expr| matches!(&part.kind, Kind::Discard(inner) if chain_is_incidental(inner));
    let acts = |part: &Expr| match &part.kind {
        Kind::Discard(_) => !is_log(part),
        Kind::Bind(bind) => {
            !matches!(bind.target.kind, Kind::Name(_))
                || part.any(|it| matches!(it.kind, Kind::Call(_)))
        }
        kind => matches!(kind, Kind::Raise(_) | Kind::Assert(_) | Kind::Yield(_)),
    };
    results(function).into_iter().all(is_empty)
        && function.body.any(is_log)
        && !function.body.any(acts)
}

/// A call that logs, sleeps or makes an error, whose arguments are only wording.
pub fn is_aside(module: &Module, code: &Expr) -> bool {
    chain_is_incidental(code)
        || matches!(&code.kind, Kind::Call(call)
            if call.callee.last_name().is_some_and(naming::is_error) || meaning(module, &call.callee) == Some(Term::Message))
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

/// What the vocabulary says of a name: by its last two parts, or else by its last.
pub fn meaning(module: &Module, code: &Expr) -> Option<Term> {
    let name = code.last_name()?.trim_end_matches('!');
    let owner = match &code.kind {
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
