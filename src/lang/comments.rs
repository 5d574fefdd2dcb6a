//! What the comments on and in a test say: stamps, waivers, claimed contracts and type-level expectations.

use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::Module;

const DIRECTIVE: &str = "mirror-audit:";

/// The comments that belong to one test.
pub struct Comments<'m> {
    module: &'m Module,
    /// The line of the keyword or call that declares the test.
    line: usize,
    pub spans: &'m [Span],
    whole: Span,
}

/// A comment without its markers.
pub fn content(module: &Module, comment: Span) -> &str {
    let text = module
        .source
        .slice(comment)
        .trim_end()
        .trim_end_matches("*/");
    text.trim_start_matches(['#', '/', '*', '!', ' ', '\t', '\n'])
        .trim_end()
}

/// The reason, perhaps empty, of a comment such as `mirror-audit: allow <reason>`.
pub fn directive<'m>(module: &'m Module, comment: Span, verb: &str) -> Option<&'m str> {
    directive_in(content(module, comment), verb)
}

fn directive_in<'t>(text: &'t str, verb: &str) -> Option<&'t str> {
    let (before, rest) = text.split_once(DIRECTIVE)?;
    // Another tool's directive may come first; prose about this one may not.
    let starts_a_comment =
        before.trim_end().is_empty() || before.trim_end().ends_with(['#', '/', '*']);
    let reason = rest
        .trim_start()
        .strip_prefix(verb)
        .filter(|reason| starts_a_comment && !reason.starts_with(char::is_alphanumeric))?;
    Some(
        reason
            .lines()
            .next()
            .unwrap_or("")
            .trim_start_matches([' ', '\t', ':', '-'])
            .trim_end(),
    )
}

/// The contracts that a `mirror-audit: covers O1, scroll/O2` comment names, if it is one.
pub fn covers(module: &Module, comment: Span) -> Option<Vec<&str>> {
    let lines = content(module, comment).lines();
    let lists = lines.filter_map(|line| directive_in(line, "covers"));
    lists
        .map(contract_names)
        .reduce(|all, more| [all, more].concat())
}

/// The names that open `list`; a remark may follow them.
fn contract_names(list: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for item in list
        .split([',', '，', '、'])
        .flat_map(|it| it.split(" and "))
    {
        for (index, word) in item.split_whitespace().enumerate() {
            if index > 0
                && !(word.starts_with(char::is_alphabetic) && word.contains(char::is_numeric))
            {
                return names;
            }
            names.push(word.trim_matches(['(', ')', '`', '.', ':', ';']));
            if word.ends_with([')', '.', ':', ';']) {
                return names;
            }
        }
    }
    names
}

pub fn stands_alone(module: &Module, comment: Span) -> bool {
    let line = module.source.line_span(module.source.line(comment.start));
    module
        .source
        .slice(Span {
            start: line.start,
            end: comment.start,
        })
        .trim()
        .is_empty()
}

/// A test's span without the comments that a grammar hangs on its end, which are the next test's.
pub fn without_trailing(module: &Module, mut span: Span) -> Span {
    let column = |offset| offset - module.source.line_span(module.source.line(offset)).start;
    for comment in module.comments_in(span).iter().rev() {
        if comment.end < span.end || column(comment.start) > column(span.start) {
            break;
        }
        span.end = span.start
            + module
                .source
                .slice(Span {
                    end: comment.start,
                    ..span
                })
                .trim_end()
                .len() as u32;
    }
    span
}

impl<'m> Comments<'m> {
    /// `start` is that of the test's first decorator.
    pub fn of_test(module: &'m Module, span: Span, start: u32) -> Self {
        let source = &module.source;
        let mut first = source.line(start);
        while first > 1 {
            let above = source.line_span(first - 1);
            let comment = module
                .comments_in(Span {
                    start: 0,
                    end: above.end,
                })
                .last()
                .filter(|comment| comment.end > above.start);
            match comment {
                Some(&comment) if stands_alone(module, comment) => {
                    first = source.line(comment.start)
                }
                _ if source.slice(above).trim_start().starts_with("#[") => first -= 1,
                _ => break,
            }
        }
        let whole = Span {
            start: source.line_span(first).start,
            end: source.line_span(source.line(span.end)).end,
        };
        Comments {
            module,
            line: source.line(span.start),
            spans: module.comments_in(whole),
            whole,
        }
    }

    /// Each `@word` that opens a comment. Lowering passes by those inside a chain of calls.
    pub fn pragmas(&self) -> impl Iterator<Item = &'m str> + use<'m> {
        let text = self.module.source.slice(self.whole);
        text.match_indices('@').filter_map(move |(at, _)| {
            let word = text[at..].split([' ', ':', '*', '\r', '\n']).next();
            word.filter(|_| text[..at].trim_end_matches(' ').ends_with(['/', '*']))
        })
    }
    pub fn waivers(&self) -> impl Iterator<Item = (Span, &'m str)> {
        self.spans
            .iter()
            .filter_map(|&comment| Some((comment, directive(self.module, comment, "allow")?)))
    }

    /// Each contract of a card that the test claims, with the comment that names it.
    pub fn contracts(&self) -> impl Iterator<Item = (Span, &'m str)> {
        self.spans.iter().flat_map(|&comment| {
            let names = covers(self.module, comment).into_iter().flatten();
            names.map(move |name| (comment, name))
        })
    }

    /// A comment that says that this very test was generated.
    pub fn stamp(&self) -> Option<Span> {
        let source = &self.module.source;
        let is_header = self
            .spans
            .first()
            .is_some_and(|first| source.line(first.start) == 1 && self.line > 1);
        let mut previous: Option<(usize, &str)> = None;
        self.spans.iter().copied().find(|&comment| {
            let (line, text) = (source.line(comment.start), content(self.module, comment));
            let continues_prose = previous.is_some_and(|(above, text)| {
                above + 1 == line && text.split(' ').count() > 4 && !text.ends_with(['.', ':'])
            });
            previous = Some((line, text));
            let is_placed = line == self.line
                || stands_alone(self.module, comment) && !(is_header && line < self.line);
            // `// Auto` above code that uses `Mode::Auto` is a heading.
            let is_heading = || {
                text.eq_ignore_ascii_case("auto")
                    && line > self.line
                    && naming::words(source.slice(source.line_span(line + 1)))
                        .any(|word| word == "auto")
            };
            is_placed && !continues_prose && !is_heading() && is_stamp(text, line <= self.line + 1)
        })
    }
}

/// Deep in a test's body, "generated by" is about its data unless it names the test or a model.
fn is_stamp(comment: &str, is_at_the_top: bool) -> bool {
    if comment.lines().any(|line| {
        line.trim_start_matches([' ', '*'])
            .starts_with("@generated")
    }) {
        return true;
    }
    let words: Vec<_> = naming::words(comment.lines().next().unwrap_or("")).collect();
    let words: Vec<_> = words.iter().map(|word| word.as_str()).collect();
    let is_filler = |word: &&str| {
        matches!(
            *word,
            "this" | "test" | "case" | "was" | "is" | "auto" | "automatically" | "ai"
        )
    };
    let opening = words.iter().take_while(|word| is_filler(word)).count();
    let names_a_model = || {
        words.iter().any(|word| {
            matches!(
                *word,
                "test"
                    | "ai"
                    | "llm"
                    | "claude"
                    | "copilot"
                    | "gpt"
                    | "chatgpt"
                    | "codex"
                    | "gemini"
            )
        })
    };
    match words[opening..] {
        [] => words == ["auto"] && is_at_the_top,
        ["generated" | "autogenerated", ref rest @ ..] => match rest {
            [] | ["test"] | ["test", "case"] | ["do", "not", ..] => true,
            ["by" | "with" | "using", ..] => {
                is_at_the_top && (rest[0] == "by" || opening > 0) || names_a_model()
            }
            _ => false,
        },
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::is_stamp;

    #[test]
    fn stamps_are_told_from_prose() {
        for stamp in [
            "generated",
            "Auto-generated test.",
            "AI-generated",
            "@generated",
            "auto",
            "Generated by a script",
        ] {
            assert!(is_stamp(stamp, true), "{stamp}");
        }
        for prose in [
            "generated ids are unique",
            "The text generated for a line",
            "auto mode picks a model",
        ] {
            assert!(!is_stamp(prose, true), "{prose}");
        }
        assert!(!is_stamp("generated by the server", false));
    }
}
