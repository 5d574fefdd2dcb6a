//! What the names of frameworks and standard libraries mean, as the queries say.
//!
//! A query sees only spelling, and `from pytest import raises as boom` changes the spelling. So
//! a name is first resolved, and the queries then run on an identifier that is given that name
//! as its text, once a name.

pub mod own;
mod role;
pub mod terms;
mod word;

use regex::{Regex, RegexSet};
use std::cell::RefCell;
use std::sync::{OnceLock, PoisonError, RwLock};

use compact_str::CompactString;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use strum::EnumCount;
use tree_sitter::{Node, Query, QueryCursor, QueryProperty, StreamingIterator, Tree};

pub use role::{
    AdvisoryRole, ChangeRole, CheckRole, ClassRole, DoubleRole, LibraryRole, Role, RunnerRole,
    TimingRole,
};
pub use word::{Position, Relation, Word};

use crate::lang::lower::{Grammar, parse};

/// No name in any vocabulary is longer.
const LONGEST_NAME: usize = 200;

/// The pattern that matches a name in each position.
type Patterns = [Option<u16>; Position::COUNT];
type Known = FxHashMap<CompactString, Patterns>;

pub struct Vocabulary {
    grammar: &'static Grammar,
    queries: &'static str,

    compiled: OnceLock<Compiled>,
    known: RwLock<Known>,
}

struct Compiled {
    query: Query,
    /// The regular expressions in the queries.
    open: RegexSet,
    /// Every string in the queries. A name that is none of them, and is not `open`, means nothing.
    listed: FxHashSet<CompactString>,
    /// A lone identifier, for the query to run on.
    identifier: Tree,
    /// By pattern.
    words: Vec<Word>,
}

impl Vocabulary {
    pub const fn new(grammar: &'static Grammar, queries: &'static str) -> Self {
        let known = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
        Vocabulary {
            grammar,
            queries,
            compiled: OnceLock::new(),
            known,
        }
    }

    /// The first pattern that matches wins.
    pub fn word(&self, position: Position, name: &str) -> Option<&Word> {
        if name.is_empty() || name.len() > LONGEST_NAME {
            return None;
        }
        // Nearly every name is asked for again, and a lock shared by all threads would be hot.
        thread_local!(static SEEN: RefCell<Vec<(usize, Known)>> = const { RefCell::new(Vec::new()) });
        let pattern = SEEN.with_borrow_mut(|seen| {
            let key = std::ptr::from_ref(self).addr();
            let place = seen.iter().position(|it| it.0 == key).unwrap_or_else(|| {
                seen.push((key, Known::default()));
                seen.len() - 1
            });
            match seen[place].1.get(name) {
                Some(patterns) => patterns[position as usize],
                None => seen[place]
                    .1
                    .entry(name.into())
                    .or_insert(self.shared_patterns(name))[position as usize],
            }
        });
        Some(&self.compiled().words[usize::from(pattern?)])
    }

    pub fn role(&self, position: Position, name: &str) -> Option<Role> {
        self.word(position, name).map(|word| word.role)
    }

    fn shared_patterns(&self, name: &str) -> Patterns {
        let known = self
            .known
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(name)
            .copied();
        known.unwrap_or_else(|| {
            let patterns = self.patterns_matching(name);
            self.known
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(name.into(), patterns);
            patterns
        })
    }

    fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| {
            compile(self.grammar, self.queries).expect("the embedded queries are tested")
        })
    }

    fn patterns_matching(&self, name: &str) -> Patterns {
        let Compiled {
            query,
            open,
            listed,
            identifier,
            ..
        } = self.compiled();
        let mut patterns = Patterns::default();
        if !listed.contains(name) && !open.is_match(name) {
            return patterns;
        }
        let root = identifier.root_node();
        let node = root.named_descendant_for_byte_range(0, 1).unwrap_or(root);
        let mut cursor = QueryCursor::new();
        let mut matches = cursor.matches(query, node, |_: Node| std::iter::once(name));
        while let Some(found) = matches.next() {
            for capture in found.captures() {
                let Ok(position) =
                    query.capture_names()[capture.index as usize].parse::<Position>()
                else {
                    continue;
                };
                let first = &mut patterns[position as usize];
                let pattern = found.pattern_index as u16;
                *first = Some(first.map_or(pattern, |earlier: u16| earlier.min(pattern)));
            }
        }
        patterns
    }
}

fn compile(grammar: &Grammar, queries: &str) -> Result<Compiled, String> {
    let query = Query::new(grammar.language(), queries).map_err(|error| error.to_string())?;
    if let Some(name) = query
        .capture_names()
        .iter()
        .find(|name| name.parse::<Position>().is_err())
    {
        return Err(format!("unknown capture @{name}"));
    }
    let quoted = Regex::new(r#"#match\?\s+@[a-z-]+\s+"((?:[^"\\]|\\.)*)""#).expect("is valid");
    let unquoted = |found: regex::Captures| found[1].replace(r"\\", r"\");
    let open = RegexSet::new(quoted.captures_iter(queries).map(unquoted))
        .map_err(|error| error.to_string())?;
    let listed = queries.split('"').map(CompactString::from).collect();
    let words = (0..query.pattern_count())
        .map(|pattern| match query.general_predicates(pattern).first() {
            Some(predicate) => Err(format!("unknown predicate #{}", predicate.operator)),
            None => word_of(query.property_settings(pattern)),
        })
        .collect::<Result<_, _>>()?;
    let identifier = parse(grammar.language(), "x;").ok_or("the grammar does not load")?;
    Ok(Compiled {
        query,
        open,
        listed,
        identifier,
        words,
    })
}

fn word_of(properties: &[QueryProperty]) -> Result<Word, String> {
    let mut word = Word::default();
    for property in properties {
        let value = property.value.as_deref().unwrap_or_default();
        let unknown = |_| format!("unknown {} {value:?}", property.key);
        match &*property.key {
            "role" => word.role = value.parse().map_err(unknown)?,
            "relation" => word.relation = Some(value.parse().map_err(unknown)?),
            "alias" => word.alias = Some(value.into()),
            "once" => word.once = true,
            "negated" => word.negated = true,
            "subject-second" => word.subject_second = true,
            "takes-pattern" => word.takes_pattern = true,
            "message-first" => word.message_first = true,
            "expected-first" => word.expected_first = true,
            "gathers" => word.gathers = true,
            "calls-subject" => word.calls_subject = true,
            "deferred" => word.deferred = true,
            "guarded" => word.guarded = true,
            "needs-pointers" => word.needs_pointers = true,
            "soft" => word.soft = true,
            "reports" => word.reports = true,
            key => return Err(format!("unknown property {key}")),
        }
    }
    match (word.role, word.relation) {
        (
            Role::Check(
                CheckRole::Check
                | CheckRole::ReceiverCheck
                | CheckRole::PropertyCheck
                | CheckRole::Predicate,
            ),
            None,
        ) => Err(format!("a check needs a relation: {properties:?}")),
        _ => Ok(word),
    }
}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::base::ids::LanguageId;
    use crate::lang;

    #[test]
    fn a_misspelt_query_is_refused() {
        let grammar = lang::of(LanguageId::Python).vocabulary().grammar;
        let error = |query| compile(grammar, query).err().unwrap();
        assert_eq!(
            error(r#"((_) @method (#anyof? @method "a"))"#),
            "unknown predicate #anyof?"
        );
        assert_eq!(
            error(r#"((_) @methd (#set! role "pure"))"#),
            "unknown capture @methd"
        );
        assert_eq!(
            error(r#"((_) @method (#set! role "pur"))"#),
            "unknown role \"pur\""
        );
    }

    /// A name listed twice in one position would silently lose its second meaning.
    #[test]
    fn every_listed_name_reaches_its_own_pattern() {
        let list = regex::Regex::new(r#"\(#(?:any-of|eq)\? @([\w-]+)((?:\s+"[^"]*")+)\)"#).unwrap();
        let mut shadowed = Vec::new();
        for vocabulary in LanguageId::iter().map(|id| lang::of(id).vocabulary()) {
            let compiled = vocabulary.compiled();
            for (pattern, own) in compiled.words.iter().enumerate() {
                let query = &compiled.query;
                let text = &vocabulary.queries
                    [query.start_byte_for_pattern(pattern)..query.end_byte_for_pattern(pattern)];
                for found in list.captures_iter(text) {
                    for name in found[2].split('"').skip(1).step_by(2) {
                        let word = vocabulary.word(found[1].parse().unwrap(), name);
                        if !word.is_some_and(|word| std::ptr::eq(word, own)) {
                            shadowed.push(format!("@{} {name}", &found[1]));
                        }
                    }
                }
            }
        }
        assert_eq!(shadowed, Vec::<String>::new());
    }
}
