//! Finds the tests that a macro declares, and where each stands in its invocation.

use super::collect::{Surroundings, Test, collect_in};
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
    if let Some(input) = call.macro_input
        && let Some(definition) = ev.find_macro(call, frame)
        && let Some(expansion) = ev.expand(call, definition, input, frame, false)
    {
        let inner = ev.keep(Frame {
            parent: Some(frame),
            namespace: Some(&expansion.root),
            module: expansion,
            ..*frame
        });
        let (first, mut inside) = (tests.len(), around.clone());
        inside.invocation.get_or_insert(frame.site(span));
        collect_in(ev, inner, &inside, tests);
        if let ([leading, _, ..], None) = (&mut tests[first..], around.invocation)
            && frame.module.is_shared_input(Span {
                end: leading.site.span.start,
                ..span
            })
        {
            // The `DATA` of `cases!(DATA; one, two)` goes with the first test.
            (leading.site.span.start, leading.start) = (span.start, span.start);
        }
        if let ([only], None) = (&mut tests[first..], around.invocation) {
            let name = only.names.last().map_or("", String::as_str);
            only.body = frame.module.after_name(span, name);
            (only.site, only.start) = (frame.site(span), span.start);
        }
    }
}
