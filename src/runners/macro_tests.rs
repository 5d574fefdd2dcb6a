//! Finds the tests that a macro declares, and where each stands in its invocation.

use super::collect::collect_in;
use super::collect::{Surroundings, Test};
use crate::base::source::Span;
use crate::eval::Evaluator;
use crate::eval::value::Frame;
use crate::lang::ir::Call;

pub(super) fn collect_macro<'a>(
    ev: &mut Evaluator<'a>,
    call: &'a Call,
    span: Span,
    frame: &'a Frame<'a>,
    around: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
) {
    let Some(input) = call.macro_input else {
        return;
    };
    let Some(definition) = ev.find_macro(call, frame) else {
        return;
    };
    if let Some(expansion) = ev.expand(call, definition, input, frame, false) {
        let inner = ev.keep(Frame {
            parent: Some(frame),
            namespace: Some(&expansion.root),
            module: expansion,
            ..*frame
        });
        let invocation = around.invocation.or(Some(frame.site(span)));
        let first = tests.len();
        collect_in(
            ev,
            inner,
            &Surroundings {
                invocation,
                ..around.clone()
            },
            tests,
        );
        if let ([leading, _, ..], None) = (&mut tests[first..], around.invocation)
            && frame.module.is_shared_input(Span {
                end: leading.site.span.start,
                ..span
            })
        {
            // What stands before a list of names, such as shared data, goes with the first.
            (leading.site.span.start, leading.start) = (span.start, span.start);
        }
        if let ([only], None) = (&mut tests[first..], around.invocation) {
            only.site = frame.site(span);
            (only.start, only.body) = (
                span.start,
                frame
                    .module
                    .after_name(span, only.names.last().map_or("", String::as_str)),
            );
        }
    }
}
