//! What the names of frameworks and standard libraries mean, as the queries say.
//!
//! `from pytest import raises as boom` changes a name's spelling. So a name is first resolved, and
//! then looked up as `pytest.raises`.

pub mod own;
mod pattern;
mod role;
pub mod terms;
mod word;

use std::cell::RefCell;
use std::sync::OnceLock;

use compact_str::CompactString;
use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;
use regex_automata::util::syntax;
use regex_automata::{MatchKind, PatternSet};
use rustc_hash::FxHashMap;
use strum::EnumCount;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use pattern::Names;
pub use role::{
    AdvisoryRole, ChangeRole, CheckRole, ClassRole, DoubleRole, LibraryRole, Role, RunnerRole,
    TimingRole,
};
pub use word::{Position, Relation, Word};

/// No name in any vocabulary is longer.
const LONGEST_NAME: usize = 200;

pub struct Vocabulary {
    queries: &'static str,
    tables: OnceLock<[Table; Position::COUNT]>,
}

/// The patterns of one position. A number is the place of a pattern among them.
#[derive(Default)]
struct Table {
    words: Vec<Word>,
    listed: FxHashMap<CompactString, u32>,
    expressions: Vec<(CompactString, u32)>,
    /// The expressions for any name, and for those in ASCII, which compile many times faster.
    compiled: [OnceLock<Regex>; 2],
}

impl Vocabulary {
    pub const fn new(queries: &'static str) -> Self {
        let tables = OnceLock::new();
        Vocabulary { queries, tables }
    }

    /// The first pattern that matches wins.
    pub fn word(&self, position: Position, name: &str) -> Option<&Word> {
        if name.is_empty() || name.len() > LONGEST_NAME {
            return None;
        }
        let table = &self.tables.get_or_init(|| tables(self.queries))[position as usize];
        Some(&table.words[table.first_match(name)? as usize])
    }

    pub fn role(&self, position: Position, name: &str) -> Option<Role> {
        self.word(position, name).map(|word| word.role)
    }
}

fn tables(queries: &str) -> [Table; Position::COUNT] {
    let mut tables: [Table; Position::COUNT] = Default::default();
    for pattern in pattern::read(queries).expect("the queries are checked") {
        let table = &mut tables[pattern.position as usize];
        let place = table.words.len() as u32;
        table.words.push(pattern.word);
        match pattern.names {
            Names::Matching(expression) => table.expressions.push((expression, place)),
            Names::Listed(names) => {
                for name in names {
                    table.listed.entry(name).or_insert(place);
                }
            }
        }
    }
    tables
}

impl Table {
    fn first_match(&self, name: &str) -> Option<u32> {
        let listed = || self.listed.get(name).copied();
        if self.expressions.is_empty() {
            return listed();
        }
        // Nearly every name is asked for again, and a lock shared by all threads would be hot.
        thread_local!(static SEEN: RefCell<FxHashMap<u64, Option<u32>>> = RefCell::default());
        let key = xxh3_64_with_seed(name.as_bytes(), std::ptr::from_ref(self).addr() as u64);
        let search = || {
            listed()
                .into_iter()
                .chain(self.first_expression(name))
                .min()
        };
        SEEN.with_borrow_mut(|seen| *seen.entry(key).or_insert_with(search))
    }

    fn first_expression(&self, name: &str) -> Option<u32> {
        let compile = |unicode| {
            // A prefilter takes longer to build than it could ever save on names.
            let config = (Regex::config().auto_prefilter(false))
                .match_kind(MatchKind::All)
                .which_captures(WhichCaptures::None)
                .utf8_empty(false)
                .nfa_size_limit(None);
            let expressions = Vec::from_iter(self.expressions.iter().map(|it| &it.0));
            (Regex::builder().configure(config))
                .syntax(syntax::Config::new().unicode(unicode).utf8(false))
                .build_many(&expressions)
                .ok()
        };
        let set = self.compiled[usize::from(name.is_ascii())].get_or_init(|| {
            // A project's own expression may hold `\p{Lu}`.
            let set = compile(!name.is_ascii()).or_else(|| compile(true));
            set.expect("the queries are checked")
        });
        let mut found = PatternSet::new(set.pattern_len());
        set.which_overlapping_matches(&name.into(), &mut found);
        Some(self.expressions[found.iter().next()?.as_usize()].1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lang;

    #[test]
    fn the_built_in_queries_pass_the_check_of_a_project_s_own() {
        for vocabulary in lang::ALL
            .iter()
            .flat_map(|it| [it.vocabulary(), it.terms()])
        {
            assert!(own::check(vocabulary.queries).unwrap() > 20);
        }
    }

    /// A name listed twice in one position would silently lose its second meaning.
    #[test]
    fn every_listed_name_reaches_its_own_pattern() {
        let mut shadowed = Vec::new();
        for queries in lang::ALL.map(|it| it.vocabulary().queries) {
            let (tables, mut places) = (tables(queries), [0; Position::COUNT]);
            for pattern in pattern::read(queries).unwrap() {
                let position = pattern.position as usize;
                let (table, place) = (&tables[position], places[position]);
                if let Names::Listed(names) = pattern.names {
                    shadowed.extend(names.into_iter().filter(|name| {
                        let earlier = table.first_expression(name).is_some_and(|it| it < place);
                        earlier || table.listed[name] != place
                    }));
                }
                places[position] += 1;
            }
        }
        assert_eq!(shadowed, Vec::<String>::new());
    }

    #[test]
    fn an_expression_reads_any_script() {
        static WORDS: Vocabulary = Vocabulary::new(
            r#"((_) @method (#match? @method "^get\\w+$") (#set! role "pure"))
               ((_) @macro (#match? @macro "^\\p{Lu}") (#set! role "pure"))"#,
        );
        let knows = |position, name| WORDS.word(position, name).is_some();
        assert!(knows(Position::Method, "getSize") && knows(Position::Method, "getGröße"));
        assert!(knows(Position::Macro, "Size") && !knows(Position::Macro, "size"));
    }
}
