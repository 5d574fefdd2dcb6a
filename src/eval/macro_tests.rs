//! Finds the tests that a macro declares, and where each stands in its invocation.

use super::collect::{Surroundings, Test};
use super::machine::Machine;
use super::value::{Frame, Site};
use crate::base::source::Span;
use crate::lang::ir::Call;

impl<'a> Machine<'a> {
    pub(super) fn collect_macro(
        &mut self,
        call: &'a Call,
        span: Span,
        frame: &'a Frame<'a>,
        around: &Surroundings<'a>,
        tests: &mut Vec<Test<'a>>,
    ) {
        let Some(input) = call.macro_input else {
            return;
        };
        let Some(definition) = self.find_macro(call, frame) else {
            return;
        };
        if let Some(expansion) = self.expand(call, definition, input, frame, false) {
            let inner = self.keep(Frame {
                parent: Some(frame),
                namespace: Some(&expansion.root),
                module: expansion,
                ..*frame
            });
            let invocation = around.invocation.or(Some(frame.site(span)));
            let first = tests.len();
            self.collect_in(
                inner,
                &Surroundings {
                    invocation,
                    ..around.clone()
                },
                tests,
            );
            if let ([leading, _, ..], None) = (&mut tests[first..], around.invocation)
                && !frame
                    .site(Span {
                        end: leading.site.span.start,
                        ..span
                    })
                    .text()
                    .ends_with("fn ")
                && frame
                    .site(Span {
                        end: leading.site.span.start,
                        ..span
                    })
                    .text()
                    .contains(',')
            {
                // What stands before a list of names, such as shared data, goes with the first.
                (leading.site.span.start, leading.start) = (span.start, span.start);
            }
            if let ([only], None) = (&mut tests[first..], around.invocation) {
                only.site = frame.site(span);
                (only.start, only.body) = (
                    span.start,
                    after_name(only.site, only.names.last().map_or("", String::as_str)),
                );
            }
        }
    }
}

fn find_word(text: &str, word: &str) -> Option<usize> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let stands_alone = |&at: &usize| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word)
        .map(|(at, _)| at)
        .find(stands_alone)
}

/// The part of an invocation that declares one of several tests: from its name to the next
/// line that is indented no further.
pub(super) fn place_in<'a>(invocation: Site<'a>, name: &str) -> Site<'a> {
    let (text, source) = (invocation.text(), &invocation.module.source);
    let Some(at) = find_word(text, name) else {
        return invocation;
    };
    let start = invocation.span.start + at as u32;
    let indentation = |line: usize| {
        source
            .slice(source.line_span(line))
            .find(|character: char| !character.is_whitespace())
    };
    let (first, last) = (source.line(start), source.line(invocation.span.end));
    let mut end = (first + 1..=last)
        .find(|&line| indentation(line).is_some_and(|depth| Some(depth) <= indentation(first)))
        .unwrap_or(last + 1);
    let closes = source
        .slice(source.line_span(end))
        .trim_start()
        .starts_with(['}', ')', ']']);
    end -= usize::from(!(closes && indentation(end) == indentation(first)));
    Site {
        span: Span {
            start,
            end: source.line_span(end).end.min(invocation.span.end),
        },
        ..invocation
    }
}

pub(super) fn after_name(site: Site, name: &str) -> Span {
    let skipped = find_word(site.text(), name).map_or(0, |at| at + name.len());
    Span {
        start: site.span.start + skipped as u32,
        end: site.span.end,
    }
}
