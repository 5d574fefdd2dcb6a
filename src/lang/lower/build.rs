//! Short ways for the adapters to make intermediate form.

use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::{
    Argument, Bind, BindMode, Block, Body, Branch, Call, Class, ClassKind, Expr, Function, Gathers,
    Kind, Loop, Name, Namespace, Nuance, Operator, Parameter, Receiver,
};

/// Holds the subject of a `match` or `switch`; no source can spell it.
const SUBJECT: &str = "<subject>";

impl Kind {
    pub fn at(self, span: Span) -> Expr {
        Expr {
            span,
            kind: self,
            nuance: Nuance::None,
        }
    }
}

pub fn binding(target: Expr, value: Option<Expr>, mode: BindMode) -> Bind {
    Bind {
        is_constant: mode == BindMode::Constant
            || target.last_name().is_some_and(naming::is_constant),
        target,
        value,
        mode,
        annotation: None,
        decorators: Box::default(),
        test_only: false,
    }
}

pub fn bind(target: Expr, value: Expr, mode: BindMode) -> Kind {
    Kind::Bind(Box::new(binding(target, Some(value), mode)))
}

pub fn bind_name(name: &str, value: Expr, mode: BindMode) -> Kind {
    bind(Kind::Name(name.into()).at(value.span), value, mode)
}

/// Binds a name to what is imported, from the start of its scope.
pub fn import(name: &str, value: Expr) -> Expr {
    let span = value.span;
    bind_name(name, value, BindMode::Hoist).at(span)
}

/// Brings in every name of a module.
pub fn glob(module: Expr) -> Expr {
    let span = module.span;
    Kind::Glob(Box::new(module)).at(span)
}

pub fn member(owner: Expr, name: &str) -> Kind {
    Kind::Member(Box::new((owner, name.into())))
}

pub fn op<const N: usize>(operator: Operator, operands: [Expr; N]) -> Kind {
    Kind::Op(operator, Box::new(operands))
}

pub fn positional(value: Expr) -> Argument {
    Argument { name: None, value }
}

pub fn plain_call(callee: Expr, arguments: Vec<Argument>) -> Call {
    Call {
        callee,
        arguments: arguments.into(),
        macro_input: None,
        is_construction: false,
        type_arguments: Box::default(),
    }
}

pub fn call(callee: Expr, arguments: Vec<Argument>) -> Kind {
    Kind::Call(Box::new(plain_call(callee, arguments)))
}

pub fn construction(class: Expr, arguments: Vec<Argument>) -> Kind {
    Kind::Call(Box::new(Call {
        is_construction: true,
        ..plain_call(class, arguments)
    }))
}

/// For a language in which only its capital tells `Cart()` from `cart()`.
pub fn call_or_construction(callee: Expr, arguments: Vec<Argument>) -> Kind {
    match callee
        .last_name()
        .is_some_and(|name| name.starts_with(char::is_uppercase))
    {
        true => construction(callee, arguments),
        false => call(callee, arguments),
    }
}

/// A type with its arguments. A lone one needs no list, unless it is a tuple.
pub fn generic(name: Expr, arguments: Vec<Expr>) -> Kind {
    let arguments = match <[Expr; 1]>::try_from(arguments) {
        Ok([only]) if !matches!(only.kind, Kind::List(_)) => only,
        Ok(only) => Kind::List(only.into()).at(name.span),
        Err(all) => Kind::List(all.into()).at(name.span),
    };
    Kind::Index(Box::new([name, arguments]))
}

/// One with no name and no parameters.
pub fn function(body: Body, span: Span) -> Function {
    Function {
        name: Name::default(),
        span,
        decorators: Box::default(),
        receiver: Receiver::None,
        parameters: Box::default(),
        annotation: None,
        is_async: false,
        has_mutable_receiver: false,
        body,
        test_only: false,
    }
}

/// One with no decorators and no bases.
pub fn class(name: &str, kind: ClassKind, members: Vec<Expr>, span: Span) -> Class {
    Class {
        name: name.into(),
        span,
        kind,
        decorators: Box::default(),
        bases: Box::default(),
        body: Namespace::new(members, false),
    }
}

/// Statements in a scope of their own.
pub fn scope(statements: Vec<Expr>) -> Kind {
    Kind::Block(Box::new(Block {
        statements: statements.into(),
        scoped: true,
        has_value: false,
    }))
}

pub fn any_of(conditions: Vec<Expr>) -> Kind {
    match <[Expr; 1]>::try_from(conditions) {
        Ok([only]) => only.kind,
        Err(all) => Kind::Op(Operator::Or, all.into()),
    }
}

/// Statements that share the scope around them.
pub fn sequence(statements: Vec<Expr>) -> Kind {
    Kind::Block(Box::new(Block {
        statements: statements.into(),
        scoped: false,
        has_value: false,
    }))
}

pub fn block_with_value(statements: Vec<Expr>, scoped: bool) -> Kind {
    Kind::Block(Box::new(Block {
        statements: statements.into(),
        scoped,
        has_value: true,
    }))
}

pub fn branch(arms: Vec<(Expr, Expr)>, otherwise: Option<Expr>) -> Kind {
    Kind::Branch(Box::new(Branch {
        arms: arms.into(),
        otherwise,
    }))
}

/// What the arms of a [`switch`] test.
pub fn subject(span: Span) -> Expr {
    Kind::Name(SUBJECT.into()).at(span)
}

pub fn switch(value: Expr, arms: Vec<(Expr, Expr)>, otherwise: Option<Expr>, span: Span) -> Kind {
    let held = bind_name(SUBJECT, value, BindMode::Declare).at(span);
    block_with_value(vec![held, branch(arms, otherwise).at(span)], false)
}

/// A loop that runs once, which gives `break` something to leave.
pub fn once(body: Expr) -> Kind {
    let span = body.span;
    Kind::Loop(Box::new(Loop {
        item: Some(Kind::Nothing.at(span)),
        over: Kind::List(Box::new([Kind::Null.at(span)])).at(span),
        body,
        collects: false,
    }))
}

pub fn parameter(pattern: Expr) -> Parameter {
    let decorators = Box::default();
    Parameter {
        pattern,
        default: None,
        annotation: None,
        decorators,
        gathers: Gathers::One,
    }
}

pub fn operator(token: &str) -> Operator {
    match token {
        "+" | "++" => Operator::Add,
        "-" | "--" => Operator::Subtract,
        "*" => Operator::Multiply,
        "/" => Operator::Divide,
        "//" => Operator::FloorDivide,
        "%" => Operator::Remainder,
        "**" => Operator::Power,
        "&" => Operator::BitAnd,
        "|" => Operator::BitOr,
        "^" => Operator::BitXor,
        "<<" | ">>" | ">>>" => Operator::Shift,
        "!" | "not" => Operator::Not,
        "&&" | "and" => Operator::And,
        "||" | "or" => Operator::Or,
        "??" => Operator::Coalesce,
        "==" | "===" => Operator::Equal,
        "!=" | "!==" | "<>" => Operator::NotEqual,
        "is" => Operator::Identical,
        "is not" => Operator::NotIdentical,
        "<" => Operator::Less,
        "<=" => Operator::LessEqual,
        ">" => Operator::Greater,
        ">=" => Operator::GreaterEqual,
        "in" => Operator::In,
        "not in" => Operator::NotIn,
        "instanceof" => Operator::InstanceOf,
        "typeof" => Operator::TypeOf,
        _ => Operator::Combine,
    }
}

/// Reads `1_000`, `0x1f`, `2.5e3`, `7u32` or `9n`.
pub fn number(text: &str) -> Option<f64> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    let radix = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix)));
    match radix {
        Some((digits, radix)) => {
            let digits = digits.split(['u', 'i', 'n']).next()?;
            u128::from_str_radix(digits, radix)
                .ok()
                .map(|whole| whole as f64)
        }
        None => digits.split(['u', 'i', 'f', 'n']).next()?.parse().ok(),
    }
}

/// Undoes the escapes that all three languages share; any other stays as it is spelt.
pub fn unescape(text: &str) -> Name {
    if !text.contains('\\') {
        return text.into();
    }
    let mut plain = Name::default();
    let mut characters = text.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            plain.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => plain.push('\n'),
            Some('t') => plain.push('\t'),
            Some('r') => plain.push('\r'),
            Some(quoted @ ('\\' | '"' | '\'' | '`')) => plain.push(quoted),
            other => plain.extend(['\\'].into_iter().chain(other)),
        }
    }
    plain
}

/// One text when every part is text, and a template otherwise.
pub fn template(parts: Vec<Expr>) -> Kind {
    let mut whole = Name::default();
    for part in &parts {
        match &part.kind {
            Kind::Text(text) => whole.push_str(text),
            _ => return Kind::Op(Operator::Format, parts.into()),
        }
    }
    Kind::Text(whole)
}

/// Adds a statement, or each statement of a sequence so that its declarations are visible.
pub fn splice(statement: Expr, statements: &mut Vec<Expr>) {
    match statement.kind {
        Kind::Nothing => {}
        Kind::Block(block) if !block.scoped && !block.has_value => {
            statements.extend(block.statements);
        }
        _ => statements.push(statement),
    }
}

/// Stands for a check that the compiler makes.
pub fn type_level_check(span: Span) -> Expr {
    Kind::Assert(Box::new(Kind::Unknown(Box::default()).at(span))).at(span)
}
