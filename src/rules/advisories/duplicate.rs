//! `duplicate-test`: the same test again, whatever its names, comments and layout.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use super::Advice;
use crate::base::ids::Status;
use crate::base::source::Span;
use crate::eval::value::address;
use crate::lang;
use crate::lang::ir::{Expr, Function, Kind, Module};
use crate::model::checks::Checks;
use crate::runners::{Definition, Test, Traced};

/// For each test that repeats an earlier one, the place of the first.
pub(super) fn originals(tests: &[Traced], checks: &[Checks]) -> FxHashMap<usize, usize> {
    let mut alike: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (index, Traced { test, status, .. }) in tests.iter().enumerate() {
        if let (Status::Scored, Some(function)) = (status, checks[index].function)
            && !function.is_stub()
        {
            let key = (scope(test), shape(function));
            alike.entry(key).or_default().push((index, function));
        }
    }
    let mut originals = FxHashMap::default();
    for group in alike.into_values().filter(|group| group.len() > 1) {
        let mut first = FxHashMap::default();
        for (index, function) in group {
            let original = *first
                .entry(spelling(&tests[index].test, function))
                .or_insert(index);
            let is_repeat = original != index && !is_named_in_text(&tests[index].test, function);
            originals.extend(is_repeat.then_some((index, original)));
        }
    }
    originals
}

pub(super) fn advice<'a>(test: &Test<'a>, original: &Test<'a>) -> Advice<'a> {
    let line = original.site.module.source.line(original.site.span.start);
    Advice {
        related: Some(original.site),
        ..Advice::at(test.site, format!("this repeats the test on line {line}"))
    }
}

/// Set-up may choose by the name of the test that is running.
fn is_named_in_text(test: &Test, function: &Function) -> bool {
    let quoted = format!("\"{}\"", function.name);
    !function.name.is_empty() && test.site.module.source.text.contains(&quoted)
}

/// What gives a test its set-up and the variables that it sees.
fn scope(test: &Test) -> [usize; 3] {
    match &test.definitions[0] {
        Definition::Function { frame, class, .. } => [
            address(*frame),
            class.map_or(0, |class| class.identity()),
            0,
        ],
        Definition::Registered(registered) => {
            let frame = match registered.function.form {
                crate::eval::value::Form::Closure { frame, .. } => address(frame),
                _ => 0,
            };
            let fixtures = registered.fixtures.map_or(0, address);
            [frame, registered.suite, fixtures]
        }
    }
}

/// A hash of the syntax and of everything in it but its variables.
fn shape(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    function.body.walk(&mut |part| {
        match &part.kind {
            Kind::Nothing => return false,
            Kind::Number(number) => number.to_bits().hash(&mut hasher),
            Kind::Text(text) | Kind::Import(text) => text.hash(&mut hasher),
            Kind::Member(member) => member.1.hash(&mut hasher),
            Kind::Path(names) => names.hash(&mut hasher),
            // Where a block ends is only layout in Python.
            Kind::Block(block) => block.statements.len().hash(&mut hasher),
            _ => {}
        }
        std::mem::discriminant(&part.kind).hash(&mut hasher);
        true
    });
    hasher.finish()
}

/// What stands between the start of a body and its first statement, if that is a docstring.
fn docstring(module: &Module, function: &Function) -> Option<Span> {
    let Kind::Block(block) = &function.body.kind else {
        return None;
    };
    let first = block.statements.first()?;
    let span = Span {
        end: first.span.start,
        ..function.body.span
    };
    (module
        .source
        .slice(span)
        .trim_start_matches('r')
        .starts_with(['"', '\'']))
    .then_some(span)
}

/// The source of a test with its variables numbered. Types count too, and only the source has them.
fn spelling<'f>(test: &Test, function: &'f Function) -> String {
    let (module, locals) = (test.site.module, locals(test, function));
    let mut numbers = FxHashMap::default();
    let mut pieces: Vec<(Span, String)> = Vec::new();
    let mut visit = |part: &'f Expr| {
        let text = module.source.slice(part.span);
        match &part.kind {
            Kind::Name(name) if locals.contains(name.as_str()) && text == name => {
                let next = numbers.len();
                let number = *numbers.entry(name).or_insert(next);
                pieces.push((part.span, format!("\0{number}\0")));
            }
            // `'o'` and `"o"` choose different overloads.
            Kind::Text(_) if is_typed(test) => pieces.push((part.span, text.to_owned())),
            Kind::Text(_) => pieces.push((part.span, text.replace(['\'', '`'], "\""))),
            _ => {}
        }
        true
    };
    let parameters = function.parameters.iter().map(|each| &each.pattern);
    parameters
        .chain([&*function.body])
        .for_each(|part| part.walk(&mut visit));
    let comments = module.comments_in(test.body).iter().copied();
    pieces.extend(
        comments
            .chain(docstring(module, function))
            .map(|prose| (prose, String::new())),
    );
    // In `{ total }`, the key and the variable are one word; the shape has the key.
    pieces.sort_by(|one, other| (one.0.start, &one.1).cmp(&(other.0.start, &other.1)));

    let mut code = header(test, function);
    let mut start = test.body.start;
    for (span, piece) in pieces {
        if span.start >= start {
            let end = span.start;
            push_code(&mut code, module, Span { start, end });
            code.push_str(&piece);
            start = span.end;
        }
    }
    push_code(&mut code, module, Span { start, ..test.body });
    code
}

fn is_typed(test: &Test) -> bool {
    lang::of(test.site.module.language)
        .semantics()
        .is_statically_typed
}

/// What stands before a test's name: its decorators, modifiers and table.
fn header(test: &Test, function: &Function) -> String {
    let mut parts: Vec<_> = (function.decorators.iter())
        .map(|decorator| test.site.module.source.slice(decorator.span))
        .collect();
    let opening = test.site.text().split('(').next().unwrap_or_default();
    match &test.definitions[0] {
        Definition::Registered(registered) => {
            parts.extend(opening.split('.').skip(1));
            parts.extend(registered.table.map(|table| table.site.text()));
            // A wrapper of the project's own may add any set-up.
            parts.extend(
                opening
                    .split('.')
                    .next()
                    .filter(|name| !matches!(*name, "it" | "test")),
            );
        }
        Definition::Function { .. } => {
            parts.extend(opening.split(' ').filter(|word| *word == "async"));
            // A bare `@MethodSource` takes its rows from the method that is named as the test is.
            let is_bare = parts.iter().all(|it| !it.contains('('));
            let has_rows = is_bare && is_typed(test) && function.decorators.len() > 1;
            parts.extend((has_rows && !function.parameters.is_empty()).then_some(&*function.name));
        }
    }
    parts.join("\0").replace('\'', "\"")
}

/// Adds code without white space, semicolons or trailing commas.
fn push_code(code: &mut String, module: &Module, span: Span) {
    let text = module.source.slice(span);
    // The inside of a macro that was not read may hold text.
    if text.contains('"') {
        return code.push_str(text.trim());
    }
    for character in text.chars() {
        if matches!(character, ')' | ']' | '}') && code.ends_with(',') {
            code.pop();
        }
        if !character.is_whitespace() && character != ';' {
            code.push(character);
        }
    }
}

/// The parameters that are filled by position. Any other names a fixture.
fn positional_parameters<'f>(test: &Test, function: &'f Function) -> Vec<&'f Expr> {
    let parameters = function.parameters.iter();
    let doubles = (function.decorators.iter().map(Expr::as_decorator)).filter(|(callee, given)| {
        let in_order = given
            .iter()
            .filter(|each| each.name.as_deref().is_none_or(|name| name == "new"));
        matches!(
            (callee.last_name(), in_order.count()),
            (Some("patch"), 1) | (Some("object"), 2)
        )
    });
    let count = match &test.definitions[0] {
        Definition::Registered(_) => usize::MAX,
        Definition::Function { class, .. } => doubles.count() + usize::from(class.is_some()),
    };
    (parameters.enumerate())
        .filter(|(place, each)| *place < count && each.name().is_some())
        .map(|(_, each)| &each.pattern)
        .collect()
}

/// The variables that a test declares. A function or class knows its own name, so it keeps it.
fn locals<'f>(test: &Test, function: &'f Function) -> FxHashSet<&'f str> {
    let mut patterns = Vec::new();
    function.body.walk(&mut |part| {
        match &part.kind {
            Kind::Bind(bind) if bind.mode == crate::lang::ir::BindMode::Declare => {
                let is_item = |value: &Expr| match &value.kind {
                    Kind::Function(function) => !function.name.is_empty(),
                    kind => matches!(kind, Kind::Class(_)),
                };
                patterns.extend((!bind.value.iter().any(is_item)).then_some(&bind.target));
            }
            Kind::Loop(repeat) => patterns.extend(&repeat.item),
            Kind::With(with) => patterns.extend(&with.target),
            Kind::Matches(parts) => patterns.push(&parts[1]),
            Kind::Try(attempt) => {
                patterns.extend(attempt.handlers.iter().flat_map(|handler| &handler.error));
            }
            Kind::Function(inner) if inner.name.is_empty() => {
                patterns.extend(inner.parameters.iter().map(|each| &each.pattern));
            }
            // The names in a class are its fields.
            Kind::Class(_) => return false,
            _ => {}
        }
        true
    });
    let mut names = FxHashSet::default();
    for pattern in patterns {
        pattern.walk(&mut |part| {
            if let Kind::Name(name) = &part.kind
                && !name.starts_with(char::is_uppercase)
            {
                names.insert(name.as_str());
            }
            !matches!(part.kind, Kind::Member(_) | Kind::Index(_) | Kind::Op(..))
        });
    }
    for parameter in &function.parameters {
        parameter.pattern.any(|part| {
            part.last_name().map(|name| names.remove(name));
            false
        });
    }
    let positional = positional_parameters(test, function).into_iter();
    names.extend(positional.filter_map(Expr::last_name));
    names
}
