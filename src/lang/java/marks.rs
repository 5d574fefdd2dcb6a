//! Spells out what the arguments and modifiers of a test say, as decorators that say one thing each.

use tree_sitter::Node;

use super::annotations::Modifiers;
use super::{Java, expressions};
use crate::base::source::Span;
use crate::lang::Language;
use crate::lang::ir::{Argument, Body, Expr, Function, Kind, Receiver};
use crate::lang::lower::{Lowerer, build};
use crate::lang::vocabulary::{Position, Role, RunnerRole};

/// Marks a public method with no result, until its class has been lowered.
const PUBLIC: &str = "<public>";

/// Marks a test that its runner passes over.
pub const UNCALLABLE: &str = "<uncallable>";

fn name_of(decorator: &Expr) -> &str {
    decorator.as_decorator().0.last_name().unwrap_or_default()
}

fn role_of(decorator: &Expr) -> Option<Role> {
    Java.vocabulary()
        .role(Position::Decorator, name_of(decorator))
}

fn mark(name: &str, values: Vec<Expr>, span: Span) -> Expr {
    let arguments = values.into_iter().map(build::positional).collect();
    build::call(Kind::Name(name.into()).at(span), arguments).at(span)
}

fn is_switched_off(decorator: &Expr) -> bool {
    let is_off = |each: &Argument| {
        each.name.as_deref() == Some("enabled") && matches!(each.value.kind, Kind::Bool(false))
    };
    name_of(decorator) == "Test" && decorator.as_decorator().1.iter().any(is_off)
}

/// TestNG's `@Test` on a class makes a test of each public method that has no other part to play.
/// A public `test*` method is one in a class that extends `TestCase`.
pub fn of_class(decorators: &[Expr], members: &mut [Expr]) {
    let test = decorators.iter().find(|each| name_of(each) == "Test");
    let (is_marked, is_off) = (test.is_some(), test.is_some_and(is_switched_off));
    let mut arguments = test.iter().flat_map(|it| it.as_decorator().1);
    let failure = arguments.find(|it| it.name.as_deref() == Some("expectedExceptions"));
    let failure = failure.map(|it| it.value.last_name().unwrap_or("Throwable"));
    for member in members {
        if let Kind::Bind(bind) = &mut member.kind
            && let Some(Kind::Function(method)) = bind.value.as_mut().map(|it| &mut it.kind)
        {
            let mut own = std::mem::take(&mut method.decorators).into_vec();
            let is_public = own.pop_if(|last| name_of(last) == PUBLIC).is_some();
            let has_part = |each: &Expr| {
                matches!(
                    role_of(each),
                    Some(Role::Runner(
                        RunnerRole::Test
                            | RunnerRole::Setup
                            | RunnerRole::Teardown
                            | RunnerRole::Fixture
                    ))
                )
            };
            if is_marked && is_public && !own.iter().any(has_part) {
                own.push(mark("Test", Vec::new(), method.span));
                own.extend(is_off.then(|| mark("Disabled", Vec::new(), method.span)));
                let class = failure.map(|name| Kind::Name(name.into()).at(method.span));
                own.extend(class.map(|class| mark("expected", vec![class], method.span)));
            } else if is_public && method.name.starts_with("test") && method.parameters.is_empty() {
                own.push(mark("TestCase", Vec::new(), method.span));
            }
            method.decorators = own.into();
        }
    }
}

pub fn of_method<'t>(
    lowerer: &mut Lowerer<'t>,
    node: Node<'t>,
    modifiers: &Modifiers<'t>,
    method: &mut Function,
) {
    let (span, result) = (method.span, lowerer.field_text(node, "type"));
    // TestNG also calls a static method.
    let is_callable = !modifiers.has("private")
        && (method.receiver == Receiver::Implicit
            || lowerer.source.contains("org.testng.annotations"));
    let has_properties = || {
        ["net.jqwik", "junit.quickcheck"]
            .iter()
            .any(|it| lowerer.source.contains(it))
    };
    let mut decorators = Vec::new();
    for mut decorator in std::mem::take(&mut method.decorators) {
        match (name_of(&decorator), role_of(&decorator)) {
            ("Property" | "Example", _) if !has_properties() => continue,
            ("Example", _) if result == "boolean" => assert_answer(method),
            ("Example" | "Property" | "TestFactory", _) => {}
            (_, Some(Role::Runner(RunnerRole::Test))) if !is_callable || result != "void" => {
                decorators.push(Kind::Name(UNCALLABLE.into()).at(span))
            }
            (_, Some(Role::Runner(RunnerRole::Test))) => {
                let failure = take(&mut decorator, &["expected", "expectedExceptions"]);
                decorators.extend(failure.map(|class| mark("expected", vec![class], span)));
                decorators.extend(
                    is_switched_off(&decorator).then(|| mark("Disabled", Vec::new(), span)),
                );
            }
            _ => decorators.extend(rows(lowerer, node, &mut decorator)),
        }
        decorators.push(decorator);
    }
    if is_callable && modifiers.has("public") && result == "void" {
        decorators.push(Kind::Name(PUBLIC.into()).at(span));
    }
    method.decorators = decorators.into();
}

fn assert_answer(method: &mut Function) {
    let span = method.span;
    if let Body::Lowered(body) = &mut method.body {
        let written = std::mem::replace(body, Kind::Nothing.at(span));
        let written = Kind::Function(Box::new(expressions::anonymous(written, span)));
        let answer = build::call(written.at(span), Vec::new()).at(span);
        *body = Kind::Assert(Box::new(answer)).at(span);
    }
}

/// Takes the value out of the first argument that has one of these names.
fn take(decorator: &mut Expr, names: &[&str]) -> Option<Expr> {
    let Kind::Call(call) = &mut decorator.kind else {
        return None;
    };
    let is_wanted =
        |each: &&mut Argument| each.name.as_deref().is_some_and(|it| names.contains(&it));
    let value = &mut call.arguments.iter_mut().find(is_wanted)?.value;
    Some(std::mem::replace(value, Kind::Nothing.at(value.span)))
}

fn items(value: Option<Expr>) -> Vec<Expr> {
    match value {
        Some(Expr {
            kind: Kind::List(items),
            ..
        }) => items.into_vec(),
        lone => Vec::from_iter(lone),
    }
}

/// The rows that a source of arguments gives. A row that is not written out is unknown.
fn rows<'t>(lowerer: &mut Lowerer<'t>, method: Node<'t>, source: &mut Expr) -> Vec<Expr> {
    let span = source.span;
    let row = |cells: Vec<Expr>| mark("row", cells, span);
    let has_options = source.as_decorator().1.len() > 1;
    match name_of(source) {
        "NullSource" => vec![row(vec![Kind::Null.at(span)])],
        "EmptySource" => vec![row(vec![Kind::Text("".into()).at(span)])],
        "NullAndEmptySource" => [Kind::Null, Kind::Text("".into())]
            .map(|cell| row(vec![cell.at(span)]))
            .into(),
        "ValueSource" => {
            let kinds = [
                "strings", "ints", "longs", "doubles", "floats", "booleans", "chars", "shorts",
                "bytes", "classes",
            ];
            items(take(source, &kinds))
                .into_iter()
                .map(|cell| row(vec![cell]))
                .collect()
        }
        "CsvSource" if !has_options => {
            let list = lowerer.grammar.child(method, "parameters");
            let parameters = list.map(|list| lowerer.parts(list)).unwrap_or_default();
            let types: Vec<_> = parameters
                .iter()
                .map(|&it| lowerer.field_text(it, "type"))
                .collect();
            let mut rows = Vec::new();
            for lines in items(take(source, &["value", "textBlock"])) {
                let Kind::Text(text) = &lines.kind else {
                    rows.push(row(Vec::new()));
                    continue;
                };
                let filled = text
                    .lines()
                    .filter(|it| !it.trim().is_empty() && !it.starts_with('#'));
                rows.extend(filled.map(|line| row(cells(line, &types, lines.span))));
            }
            rows
        }
        "MethodSource" => {
            let own = Kind::Text(lowerer.field_text(method, "name").into()).at(span);
            let names = items(take(source, &["value"]).or(Some(own)));
            let made = names.iter().map(|name| match &name.kind {
                Kind::Text(name) if !name.contains(['#', '(']) => {
                    Kind::Spread(Box::new(mark(name, Vec::new(), span))).at(span)
                }
                _ => Kind::Spread(Box::new(Kind::Unknown(Box::default()).at(span))).at(span),
            });
            vec![mark(
                "table",
                vec![Kind::List(made.collect()).at(span)],
                span,
            )]
        }
        name if name.ends_with("Source") && name != "TestPropertySource" => vec![row(Vec::new())],
        _ => Vec::new(),
    }
}

/// One line of comma-separated values, in which single quotes protect commas and spaces.
fn cells(line: &str, types: &[&str], span: Span) -> Vec<Expr> {
    let mut is_quoted = false;
    let ends_a_cell = |each: char| {
        is_quoted ^= each == '\'';
        each == ',' && !is_quoted
    };
    let cell = |(text, declared): (&str, &&str)| {
        let bare = text.strip_prefix('\'').and_then(|it| it.strip_suffix('\''));
        let value = match (*declared, bare.unwrap_or(text)) {
            _ if text.is_empty() => Kind::Null,
            ("String" | "char", text) => Kind::Text(text.replace("''", "'").into()),
            ("boolean" | "Boolean", text) => Kind::Bool(text.eq_ignore_ascii_case("true")),
            (_, text)
                if let Ok(number) = text.parse::<f64>()
                    && number.is_finite() =>
            {
                Kind::Number(number)
            }
            (class, name) => build::member(Kind::Name(class.into()).at(span), name),
        };
        value.at(span)
    };
    let texts = line.split(ends_a_cell).map(str::trim);
    texts.zip(types).map(cell).collect()
}
