//! The boolean expressions with which runners choose tests: `not slow and db`, `linux && !cgo`,
//! `all(test, not(unix))`.

use std::iter::Peekable;
use std::sync::LazyLock;

use regex::{Matches, Regex};

const DEPTH: usize = 64;

/// Whether an expression holds, given what its words do. None if that is not known, or if the
/// expression does not parse.
pub fn holds(expression: &str, word: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"&&?|\|\|?|[!(),]|[^\s&|!(),]+").expect("is valid"));
    let tokens = TOKEN.find_iter(expression).peekable();
    let mut parser = Parser { tokens, word };
    let truth = parser.any(0)?;
    (parser.tokens.peek().is_none() && truth != Truth::Unknown).then_some(truth == Truth::True)
}

/// In this order, `and` is the least of its operands and `or` the greatest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Truth {
    False,
    Unknown,
    True,
}

struct Parser<'p> {
    tokens: Peekable<Matches<'p, 'p>>,
    word: &'p dyn Fn(&str) -> Option<bool>,
}

impl Parser<'_> {
    fn takes(&mut self, spellings: &[&str]) -> bool {
        (self.tokens.next_if(|it| spellings.contains(&it.as_str()))).is_some()
    }

    fn any(&mut self, depth: usize) -> Option<Truth> {
        let (mut any, mut all) = (Truth::False, self.operand(depth)?);
        loop {
            if self.takes(&["and", "&&", "&"]) {
                all = all.min(self.operand(depth)?);
            } else if self.takes(&["or", "||", "|", ","]) {
                (any, all) = (any.max(all), self.operand(depth)?);
            } else {
                return Some(any.max(all));
            }
        }
    }

    fn operand(&mut self, depth: usize) -> Option<Truth> {
        let truth = match self.tokens.next().filter(|_| depth < DEPTH)?.as_str() {
            "(" => return self.any(depth + 1).filter(|_| self.takes(&[")"])),
            name @ ("all" | "any") if self.takes(&["("]) => {
                let mut truths = Vec::new();
                while !self.takes(&[")"]) {
                    truths.push(self.operand(depth + 1)?);
                    self.takes(&[","]);
                }
                return Some(match name {
                    "all" => truths.into_iter().min().unwrap_or(Truth::True),
                    _ => truths.into_iter().max().unwrap_or(Truth::False),
                });
            }
            "not" | "!" => match self.operand(depth + 1)? {
                Truth::Unknown => None,
                inner => Some(inner == Truth::False),
            },
            word => (self.word)(word),
        };
        Some(truth.map_or(
            Truth::Unknown,
            |it| if it { Truth::True } else { Truth::False },
        ))
    }
}

#[test]
fn an_unknown_word_matters_only_where_it_could_decide() {
    let of = |expression| holds(expression, &|word| word.parse().ok());
    assert_eq!(of("true or x and false"), Some(true));
    assert_eq!(of("(true || x) && !true"), Some(false));
    assert_eq!(of("all(x, not(any(true, x)))"), Some(false));
    assert_eq!(of("not x"), None);
    assert_eq!(of("(true"), None);
    assert_eq!(of(&"!".repeat(100_000)), None);
}
