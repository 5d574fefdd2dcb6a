//! Expands a `macro_rules!` macro as text. Hygiene is ignored, and a fragment such as `$x:expr`
//! is simply the tokens up to whatever the rule expects next.

use rustc_hash::FxHashMap;

use super::tokens::{Token, tokenise};
use crate::base::limits;

enum Capture {
    Text(String),
    /// One for each round.
    Repeated(Vec<Capture>),
}

type Captures<'t> = FxHashMap<&'t str, Capture>;

/// What each name stands for in the round that is being written.
type Current<'c> = FxHashMap<&'c str, &'c Capture>;

/// Ends an expansion whose repetitions multiply.
struct Fuel(usize);

impl Fuel {
    fn burn(&mut self, amount: usize) -> Option<()> {
        let left = self.0.checked_sub(amount);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}

/// `$( ... ) separator *` in a rule.
struct Repetition<'r, 't> {
    body: &'r [Token<'t>],
    separator: Option<&'t str>,
    rest: &'r [Token<'t>],
}

pub fn expand(definition: &str, input: &str) -> Option<String> {
    let rules = tokenise(definition.get(definition.find(['{', '(', '['])?..)?)?;
    let call = format!("({input})");
    let input = tokenise(&call)?;
    let groups: Vec<_> = rules
        .iter()
        .filter_map(|token| token.inner.as_deref())
        .collect();
    let fuel = &mut Fuel(limits::EXPANSION_BYTES);
    groups.chunks_exact(2).find_map(|rule| {
        let mut captures = Captures::default();
        let used = match_prefix(rule[0], &input, None, &mut captures, fuel)?;
        let mut current = captures.iter().map(|(name, held)| (*name, held)).collect();
        let mut code = String::new();
        (used == input.len()).then(|| transcribe(rule[1], &mut current, &mut code, fuel))??;
        Some(code)
    })
}

fn repetition<'r, 't>(rule: &'r [Token<'t>]) -> Option<Repetition<'r, 't>> {
    let is_count = |token: &Token| matches!(token.text, "*" | "+" | "?");
    let [
        sign,
        Token {
            inner: Some(body), ..
        },
        after @ ..,
    ] = rule
    else {
        return None;
    };
    match after {
        _ if sign.text != "$" => None,
        [count, rest @ ..] if is_count(count) => Some(Repetition {
            body,
            separator: None,
            rest,
        }),
        [separator, count, rest @ ..] if is_count(count) => Some(Repetition {
            body,
            separator: Some(separator.text),
            rest,
        }),
        _ => None,
    }
}

/// Matches a rule against the start of the input, and says how many tokens that took.
fn match_prefix<'t>(
    mut rule: &[Token<'t>],
    input: &[Token],
    follow: Option<&str>,
    captures: &mut Captures<'t>,
    fuel: &mut Fuel,
) -> Option<usize> {
    let mut used = 0;
    while let Some(expected) = rule.first() {
        fuel.burn(1)?;
        let ahead = &input[used..];
        if let Some(repeated) = repetition(rule) {
            used += match_repetition(&repeated, ahead, captures, fuel)?;
            rule = repeated.rest;
        } else if let [sign, name, colon, kind, rest @ ..] = rule
            && (sign.text, colon.text) == ("$", ":")
        {
            let next = rest.first().map(|token| token.text).or(follow);
            let taken = &ahead[..fragment_length(kind.text, ahead, next)?];
            let text = taken
                .iter()
                .map(|token| token.text)
                .collect::<Vec<_>>()
                .join(" ");
            let text = if kind.text == "expr" && taken.len() > 1 {
                format!("({text})")
            } else {
                text
            };
            fuel.burn(text.len())?;
            captures.insert(name.text, Capture::Text(text));
            used += taken.len();
            rule = rest;
        } else {
            let token = ahead.first()?;
            let fits = match (&expected.inner, &token.inner) {
                (Some(rule), Some(input)) => {
                    match_prefix(rule, input, None, captures, fuel)? == input.len()
                }
                _ => expected.text == token.text,
            };
            fits.then_some(())?;
            used += 1;
            rule = &rule[1..];
        }
    }
    Some(used)
}

fn match_repetition<'t>(
    repeated: &Repetition<'_, 't>,
    input: &[Token],
    captures: &mut Captures<'t>,
    fuel: &mut Fuel,
) -> Option<usize> {
    let (mut rounds, mut used) = (Vec::new(), 0);
    loop {
        let mut start = used;
        if let Some(separator) = repeated.separator.filter(|_| !rounds.is_empty()) {
            if input.get(start).is_none_or(|token| token.text != separator) {
                break;
            }
            start += 1;
        }
        let mut round = Captures::default();
        match match_prefix(
            repeated.body,
            &input[start..],
            repeated.separator,
            &mut round,
            fuel,
        ) {
            Some(taken @ 1..) => used = start + taken,
            _ => break,
        }
        rounds.push(round);
    }
    for name in names_in(repeated.body) {
        fuel.burn(rounds.len() + 1)?;
        let each = rounds.iter_mut().filter_map(|round| round.remove(name));
        captures.insert(name, Capture::Repeated(each.collect()));
    }
    Some(used)
}

fn fragment_length(kind: &str, input: &[Token], next: Option<&str>) -> Option<usize> {
    let first = input.first().map_or("", |token| token.text);
    let is_word =
        |text: &str| text.starts_with(|start: char| start.is_alphabetic() || start == '_');
    let length = match kind {
        "vis" => return Some(usize::from(first == "pub")),
        "ident" => usize::from(is_word(first) && !first.contains('"')),
        "block" => usize::from(first.starts_with('{')),
        "literal" if first == "-" => 2,
        "literal" => {
            usize::from(!is_word(first) || first.contains('"') || matches!(first, "true" | "false"))
        }
        "tt" | "lifetime" => 1,
        "item" => {
            input
                .iter()
                .position(|token| token.text == ";" || token.text.starts_with('{'))?
                + 1
        }
        _ => open_ended_length(kind == "ty", input, next),
    };
    (1..=input.len()).contains(&length).then_some(length)
}

/// Commas between `<` and `>`, or between the bars of a closure, do not end a fragment.
fn open_ended_length(is_type: bool, input: &[Token], next: Option<&str>) -> usize {
    let (mut angles, mut in_bars, mut previous) = (0_usize, false, "");
    let end = input.iter().position(|token| {
        let text = token.text;
        let ends = matches!(text, "," | ";" | "=>") || Some(text) == next && text != "$";
        let stop = ends && angles == 0 && !in_bars;
        match text {
            "<" if is_type || previous == "::" || angles > 0 => angles += 1,
            ">" | ">>" => angles = angles.saturating_sub(text.len()),
            "|" => in_bars = !in_bars && matches!(previous, "" | "move"),
            _ => {}
        }
        previous = text;
        stop
    });
    end.unwrap_or(input.len())
}

fn names_in<'t>(rule: &[Token<'t>]) -> Vec<&'t str> {
    let direct = rule
        .windows(2)
        .filter(|pair| pair[0].text == "$" && pair[1].inner.is_none());
    let nested = rule
        .iter()
        .filter_map(|token| token.inner.as_deref())
        .flat_map(names_in);
    direct.map(|pair| pair[1].text).chain(nested).collect()
}

fn transcribe<'c>(
    mut body: &[Token<'c>],
    captures: &mut Current<'c>,
    code: &mut String,
    fuel: &mut Fuel,
) -> Option<()> {
    while let Some(token) = body.first() {
        fuel.burn(1)?;
        (code.len() < limits::EXPANSION_BYTES).then_some(())?;
        code.push(' ');
        if let Some(repeated) = repetition(body) {
            transcribe_repetition(&repeated, captures, code, fuel)?;
            body = repeated.rest;
        } else if let [Token { text: "$", .. }, name, rest @ ..] = body {
            match captures.get(name.text) {
                Some(Capture::Text(text)) => code.push_str(text),
                _ => code.push_str(name.text),
            }
            body = rest;
        } else {
            match &token.inner {
                Some(inner) => {
                    code.extend(token.text.chars().next());
                    transcribe(inner, captures, code, fuel)?;
                    code.extend(token.text.chars().next_back());
                }
                None => code.push_str(token.text),
            }
            body = &body[1..];
        }
    }
    Some(())
}

fn transcribe_repetition<'c>(
    repeated: &Repetition<'_, 'c>,
    captures: &mut Current<'c>,
    code: &mut String,
    fuel: &mut Fuel,
) -> Option<()> {
    let names = names_in(repeated.body);
    fuel.burn(names.len())?;
    let lists: Vec<_> = (names.into_iter())
        .filter_map(|name| match *captures.get(name)? {
            whole @ Capture::Repeated(rounds) => Some((name, whole, rounds)),
            Capture::Text(_) => None,
        })
        .collect();
    for round in 0..lists.first().map_or(0, |(_, _, rounds)| rounds.len()) {
        for (name, _, rounds) in &lists {
            captures.insert(name, rounds.get(round)?);
        }
        if round > 0 {
            code.push_str(repeated.separator.unwrap_or(""));
        }
        transcribe(repeated.body, captures, code, fuel)?;
    }
    captures.extend(lists.into_iter().map(|(name, whole, _)| (name, whole)));
    Some(())
}

#[cfg(test)]
mod tests {
    use super::expand;

    fn expanded(rules: &str, input: &str) -> Option<String> {
        expand(&format!("macro_rules! m {{ {rules} }}"), input).map(|code| code.replace(' ', ""))
    }

    #[test]
    fn the_first_rule_that_fits_is_taken() {
        let rules = "(not $a:expr) => { assert!(!$a) }; ($a:expr, $b:expr) => { eq($a, $b) };";
        assert_eq!(
            expanded(rules, "not f(1, 2)").unwrap(),
            "assert!(!(f(1,2)))"
        );
        assert_eq!(expanded(rules, "|a, b| a, 3").unwrap(), "eq((|a,b|a),3)");
        assert_eq!(expanded(rules, "1, 2, 3"), None);
    }

    #[test]
    fn repetitions_nest_and_may_end_in_a_comma() {
        let rules = "($($name:ident: [$($x:expr),*]),* $(,)?) => { $(fn $name() { $(f($x);)* })* }";
        assert_eq!(
            expanded(rules, "a: [1, 2], b: [],").unwrap(),
            "fna(){f(1);f(2);}fnb(){}"
        );
    }
}
