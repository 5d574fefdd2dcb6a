//! Old code beside new, with the part that differs told from the rest.
//!
//! ```text
//! was: expect(query).toHaveBeenCalledWith({ prompt: 'Test', … maxTurns: 10, cwd: '/test' })
//! now: expect(query).toHaveBeenCalledWith({ prompt: 'Test', … maxTurns: 20, cwd: '/test' })
//! ```

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::words::joined;

/// A longer side is shortened when it has to stand on one line.
const MOST_CHARS: usize = 160;

/// No side, one, or the old and then the new.
#[derive(Clone, Default)]
pub struct Diff(pub Vec<Side>);

#[derive(Clone, Default)]
pub struct Side {
    pub heading: &'static str,
    /// Our words before the code, such as "always ran: ".
    pub lead: &'static str,
    pub is_old: bool,
    /// The code in order, each piece with whether the other side lacks it.
    pub pieces: Vec<(String, bool)>,
    /// Such as "line 4". It may be empty.
    pub position: String,
}

impl Side {
    pub fn new(heading: &'static str, lead: &'static str, is_old: bool, code: &str) -> Self {
        let code = textwrap::dedent(code).trim().to_owned();
        Side {
            heading,
            lead,
            is_old,
            pieces: vec![(code, false)],
            position: String::new(),
        }
    }

    fn code(&self) -> String {
        self.pieces.iter().map(|it| it.0.as_str()).collect()
    }

    pub fn on_one_line(&self) -> String {
        let flat = |code: &str| {
            let mut flat = code.replace(char::is_whitespace, " ");
            let mut last = '.';
            flat.retain(|it| std::mem::replace(&mut last, it) != ' ' || it != ' ');
            flat
        };
        let whole = joined(self.code().lines().map(str::trim), " ");
        if whole.chars().count() <= MOST_CHARS {
            return whole;
        }
        let is_marked = self.pieces.iter().any(|it| it.1);
        let pieces = self.pieces.iter().map(|(code, differs)| {
            let most = if *differs || !is_marked {
                MOST_CHARS
            } else {
                MOST_CHARS / 2
            };
            without_middle(&flat(code), most)
        });
        without_middle(&pieces.collect::<String>(), 3 * MOST_CHARS)
    }
}

impl Diff {
    /// Marks the words and signs in which the sides differ. Layout makes no difference.
    pub fn between(old: Side, new: Side) -> Self {
        let codes = [old.code(), new.code()];
        let [before, after] = codes.each_ref().map(|it| tokens(it));
        let [these, those] =
            [&before, &after].map(|it| Vec::from_iter(it.iter().map(|it| it.trim())));
        let mut sides = [old, new];
        sides.iter_mut().for_each(|it| it.pieces.clear());
        for step in capture_diff_slices(Algorithm::Myers, &these, &those) {
            let (tag, old, new) = step.as_tag_tuple();
            for (side, tokens) in sides.iter_mut().zip([&before[old], &after[new]]) {
                side.pieces.push((tokens.concat(), tag != DiffTag::Equal));
            }
        }
        Diff(sides.into())
    }

    pub fn differs(&self) -> bool {
        self.0.iter().flat_map(|it| &it.pieces).any(|it| it.1)
    }

    /// Each side on one line, with its heading.
    pub fn facts(&self) -> Vec<(&'static str, String)> {
        let fact = |side: &Side| {
            let line = format!("{}{}", side.lead, side.on_one_line());
            match side.position.as_str() {
                "" => (side.heading, line),
                position => (side.heading, format!("{line}  ({position})")),
            }
        };
        self.0.iter().map(fact).collect()
    }
}

/// Each word or sign, with the white space after it.
fn tokens(code: &str) -> Vec<&str> {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let (mut tokens, mut start, mut last) = (Vec::new(), 0, ' ');
    for (at, next) in code.char_indices() {
        if at > 0 && !next.is_whitespace() && !(is_letter(last) && is_letter(next)) {
            tokens.push(&code[start..at]);
            start = at;
        }
        last = next;
    }
    tokens.push(&code[start..]);
    tokens
}

fn without_middle(text: &str, most: usize) -> String {
    let characters = Vec::from_iter(text.chars());
    if characters.len() <= most {
        return text.to_owned();
    }
    let (start, end) = (
        &characters[..most / 2],
        &characters[characters.len() - most / 2..],
    );
    format!("{} … {}", String::from_iter(start), String::from_iter(end))
}
