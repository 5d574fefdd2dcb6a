//! Reads the input of macros and attributes, which the grammar leaves as flat tokens.

use rustc_hash::FxHashSet;
use tree_sitter::Node;

use super::{VOCABULARY, items, syntax};
use crate::base::source::Span;
use crate::lang::ir::{Argument, BindMode, Call, Expr, Kind, Operator};
use crate::lang::lower::{Lowerer, build};
use crate::lang::vocabulary::{LibraryRole, Position, Role, RunnerRole};

const ITEM_WORDS: [&str; 6] = ["fn", "impl", "mod", "use", "struct", "pub"];

pub fn invocation<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let callee = lowerer.field(node, "macro");
    let Some(tree) = lowerer
        .parts(node)
        .pop()
        .filter(|last| last.kind() == "token_tree")
    else {
        return Kind::Unknown(Box::default());
    };
    let tokens = inside(lowerer, tree);
    let word = VOCABULARY.word(Position::Macro, callee.last_name().unwrap_or_default());
    let mut arguments = match word.map(|word| (word.role, word.takes_pattern)) {
        Some((Role::Library(LibraryRole::Collection), _)) => {
            let list =
                expressions(lowerer, &tokens, "[", "]").unwrap_or_else(|| loose(lowerer, tree));
            return lowerer.same_as(list);
        }
        Some((Role::Runner(RunnerRole::Properties), _))
            if let Some(found) = definitions(lowerer, &tokens, true) =>
        {
            return found;
        }
        Some((Role::Runner(RunnerRole::Definitions), _))
            if let Some(found) = definitions(lowerer, &tokens, false) =>
        {
            return found;
        }
        Some((_, true)) if let Some(fits) = pattern_test(lowerer, &tokens) => {
            vec![build::positional(fits)]
        }
        // Items are no arguments; they are read if the macro is expanded.
        None if tokens
            .iter()
            .any(|token| ITEM_WORDS.contains(&token.kind())) =>
        {
            note_comments(lowerer, tree);
            Vec::new()
        }
        _ => arguments(lowerer, &tokens),
    };
    if word.is_some_and(|word| word.role == LibraryRole::Format) {
        arguments.extend(captured_names(&arguments));
    }
    let whole = lowerer.span(tree);
    let macro_input = Some(Span {
        start: whole.start + 1,
        end: whole.end.saturating_sub(1),
    });
    Kind::Call(Box::new(Call {
        macro_input,
        ..build::plain_call(callee, arguments)
    }))
}

pub fn attribute<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Expr {
    let name = lowerer.first(node);
    // `#[should_panic = "empty"]`
    if let Some(value) = lowerer.child(node, "value") {
        let reason = Argument {
            name: Some("reason".into()),
            value: lowerer.expr(value),
        };
        return build::call(name, vec![reason]).at(lowerer.span(node));
    }
    let Some(tree) = lowerer.child(node, "arguments") else {
        return name;
    };
    let tokens = inside(lowerer, tree);
    // `#[test_case(input => expected; "title")]`
    let untitled = tokens
        .split(|token| token.kind() == ";")
        .next()
        .unwrap_or_default();
    let mut halves = untitled.splitn(2, |token| token.kind() == "=>");
    let mut arguments = arguments(lowerer, halves.next().unwrap_or_default());
    if let Some(expected) = halves.next() {
        arguments.push(Argument {
            name: Some("expected".into()),
            value: one(lowerer, expected),
        });
    }
    build::call(name, arguments).at(lowerer.span(node))
}

fn inside<'t>(lowerer: &mut Lowerer<'t>, tree: Node<'t>) -> Vec<Node<'t>> {
    let tokens = lowerer.tokens(tree);
    tokens
        .get(1..tokens.len().saturating_sub(1))
        .unwrap_or_default()
        .to_vec()
}

fn note_comments<'t>(lowerer: &mut Lowerer<'t>, tree: Node<'t>) {
    let mut trees = vec![tree];
    while let Some(tree) = trees.pop() {
        trees.extend(
            lowerer
                .parts(tree)
                .into_iter()
                .filter(|part| part.kind() == "token_tree"),
        );
    }
}

/// The text of a run of tokens, and where it starts in the file.
fn stretch<'t>(lowerer: &Lowerer<'t>, tokens: &[Node]) -> Option<(&'t str, u32)> {
    let (first, last) = (tokens.first()?, tokens.last()?);
    Some((
        lowerer.source.get(first.start_byte()..last.end_byte())?,
        lowerer.span(*first).start,
    ))
}

/// The tokens parsed as an expression between two brackets.
fn expressions(lowerer: &mut Lowerer, tokens: &[Node], open: &str, close: &str) -> Option<Expr> {
    // `=>` outside brackets, as in `select!`, is in no expression.
    if tokens.iter().any(|token| token.kind() == "=>") {
        return None;
    }
    let (text, origin) = stretch(lowerer, tokens).unwrap_or(("", 0));
    let code = format!("{open}{text}{close};");
    lowerer.reparse(&code, (open.len(), origin), |inner, root| {
        Some(inner.first(root.named_child(0)?))
    })
}

fn arguments<'t>(lowerer: &mut Lowerer<'t>, tokens: &[Node<'t>]) -> Vec<Argument> {
    let pieces = || {
        tokens
            .split(|token| token.kind() == ",")
            .filter(|piece| !piece.is_empty())
    };
    let is_simple = |piece: &[Node]| piece.len() == 1 && piece[0].kind() != "token_tree";
    if !pieces().all(is_simple)
        && let Some(Expr {
            kind: Kind::Call(call),
            ..
        }) = expressions(lowerer, tokens, "f(", ")")
    {
        return call
            .arguments
            .into_iter()
            .map(|argument| named(argument.value))
            .collect();
    }
    let argument = |piece: &[Node<'t>]| match piece {
        // insta's inline snapshot.
        [sign, rest @ ..] if sign.kind() == "@" => Argument {
            name: Some("inline".into()),
            value: one(lowerer, rest),
        },
        // This has just failed to parse.
        [first, _, ..] if piece.len() == tokens.len() => {
            build::positional(loose_tokens(lowerer, piece).at(lowerer.span(*first)))
        }
        _ => named(one(lowerer, piece)),
    };
    pieces().map(argument).collect()
}

/// `name = value` is a named argument.
fn named(value: Expr) -> Argument {
    match value.kind {
        Kind::Bind(bind)
            if bind.mode == BindMode::Assign && matches!(bind.target.kind, Kind::Name(_)) =>
        {
            Argument {
                name: bind.target.last_name().map(Into::into),
                value: bind.value.unwrap_or(Kind::Nothing.at(value.span)),
            }
        }
        _ => build::positional(value),
    }
}

fn one<'t>(lowerer: &mut Lowerer<'t>, tokens: &[Node<'t>]) -> Expr {
    match tokens {
        [only] if only.is_named() && only.kind() != "token_tree" => lowerer.expr(*only),
        _ => expressions(lowerer, tokens, "(", ")").unwrap_or_else(|| {
            let span = tokens
                .first()
                .map_or(Span::default(), |first| lowerer.span(*first));
            loose_tokens(lowerer, tokens).at(span)
        }),
    }
}

fn loose<'t>(lowerer: &mut Lowerer<'t>, tree: Node<'t>) -> Expr {
    let tokens = inside(lowerer, tree);
    let kind = lowerer.nested(|lowerer| loose_tokens(lowerer, &tokens));
    kind.unwrap_or(Kind::Nothing).at(lowerer.span(tree))
}

/// Tokens that are no expression, as in `json!` or `select!`: the runs between punctuation
/// are read on their own.
fn loose_tokens<'t>(lowerer: &mut Lowerer<'t>, tokens: &[Node<'t>]) -> Kind {
    let mut parts = Vec::new();
    for run in tokens.split(|token| matches!(token.kind(), "," | ":" | ";" | "=>" | "=")) {
        let is_data = |token: &Node| {
            let text = lowerer.text(*token);
            token.kind() == "token_tree" && !text.contains(';')
        };
        let parsed = match run {
            [] => continue,
            [only] if is_data(only) => Some(loose(lowerer, *only)),
            [only] if only.kind() != "token_tree" => only.is_named().then(|| lowerer.expr(*only)),
            _ if run.len() < tokens.len() => expressions(lowerer, run, "(", ")"),
            _ => None,
        };
        match parsed {
            Some(part) => parts.push(part),
            None => {
                for &token in run.iter().filter(|token| token.is_named()) {
                    let is_tree = token.kind() == "token_tree";
                    parts.push(if is_tree {
                        loose(lowerer, token)
                    } else {
                        lowerer.expr(token)
                    });
                }
            }
        }
    }
    Kind::Op(Operator::Combine, parts.into())
}

/// The names that a format string takes from its surroundings.
fn captured_names(arguments: &[Argument]) -> Vec<Argument> {
    let Some(Expr {
        kind: Kind::Text(template),
        span,
        ..
    }) = arguments.first().map(|first| &first.value)
    else {
        return Vec::new();
    };
    let given: FxHashSet<&str> = (arguments.iter())
        .filter_map(|argument| argument.name.as_deref())
        .collect();
    (template.replace("{{", "").split('{').skip(1))
        .filter_map(|hole| hole.split(['}', ':']).next())
        .filter(|name| {
            name.starts_with(|first: char| first.is_alphabetic() || first == '_')
                && !given.contains(name)
        })
        .map(|name| build::positional(Kind::Name(name.into()).at(*span)))
        .collect()
}

/// `subject, pattern if guard`, read as the one arm of a `match`.
fn pattern_test(lowerer: &mut Lowerer, tokens: &[Node]) -> Option<Expr> {
    let mut pieces = tokens.split(|token| token.kind() == ",");
    let subject = expressions(lowerer, pieces.next()?, "(", ")")?;
    let (pattern, origin) = stretch(lowerer, pieces.next()?)?;
    let open = "match x{";
    lowerer.reparse(
        &format!("{open}{pattern}=>()}}"),
        (open.len(), origin),
        |inner, root| {
            let arms = root
                .named_child(0)?
                .named_child(0)?
                .child_by_field_name("body")?;
            Some(syntax::arm_condition(inner, arms.named_child(0)?, subject))
        },
    )
}

/// A macro that wraps items or statements. In one for properties, every function is a test
/// whose inputs are generated.
fn definitions<'t>(
    lowerer: &mut Lowerer<'t>,
    tokens: &[Node<'t>],
    properties: bool,
) -> Option<Kind> {
    let (text, origin) = stretch(lowerer, tokens)?;
    let start = tokens.first()?.start_byte();
    let mut code = text.as_bytes().to_vec();
    for window in tokens
        .windows(3)
        .filter(|window| properties && window[0].kind() == "fn")
    {
        // `name in strategy` is no Rust; without its strategy it is a parameter.
        let list = inside(lowerer, window[2]);
        let last_in = list.iter().rposition(|token| lowerer.text(*token) == "in");
        let mut in_strategy = false;
        for (place, token) in list.iter().enumerate() {
            let ends = token.kind() == "," && Some(place) < last_in;
            let begins = lowerer.text(*token) == "in";
            in_strategy = begins || in_strategy && !ends;
            if in_strategy {
                let end = list
                    .get(place + 1)
                    .map_or(token.end_byte(), Node::start_byte);
                code[token.start_byte() - start..end - start].fill(b' ');
            }
            if begins {
                code[token.start_byte() - start..][..2].copy_from_slice(b":T");
            }
        }
    }
    let code = String::from_utf8(code).ok()?;
    let mut found = lowerer.reparse(&code, (0, origin), |inner, root| {
        Some(items::statements(inner, root))
    })?;
    for statement in found.iter_mut().filter(|_| properties) {
        if let Kind::Bind(bind) = &mut statement.kind
            && let Some(Expr {
                kind: Kind::Function(function),
                span,
                ..
            }) = &mut bind.value
        {
            let mark = Kind::Name("proptest".into()).at(*span);
            function.decorators = std::mem::take(&mut function.decorators)
                .into_iter()
                .chain([mark])
                .collect();
        }
    }
    Some(build::sequence(found))
}
