//! Go's declarations: imports, constants, variables, types, functions and methods.

use tree_sitter::Node;

use super::{Go, statements, types};
use crate::lang::Language;
use crate::lang::ir::{
    Bind, BindMode, Body, ClassKind, Expr, Function, Gathers, Kind, Parameter, Receiver,
};
use crate::lang::lower::{Lowerer, build};
use crate::lang::vocabulary::{Position, RunnerRole};

pub fn file<'t>(lowerer: &mut Lowerer<'t>, root: Node<'t>) -> Vec<Expr> {
    let mut statements = lowerer.statements(root);
    for statement in &mut statements {
        match &mut statement.kind {
            // Any file of the package may set it before a test runs.
            Kind::Bind(bind) if bind.is_only_declared() => bind.value = None,
            Kind::Assert(_) => statement.kind = Kind::Nothing,
            _ => {}
        }
    }
    lowerer.test_only = false;
    statements
}

/// The functions of a file that imports a test framework are helpers, wherever the file lies.
pub fn import<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let path = lowerer.field_text(node, "path").trim_matches(['"', '`']);
    let word = Go.vocabulary().word(Position::Module, path);
    // Shipped code imports it for `testing.Testing()` alone.
    let uses = |name| lowerer.source.matches(name).count();
    let is_named = !lowerer.field_text(node, "name").is_empty();
    let only_asks =
        || path == "testing" && !is_named && uses("testing.") == uses("testing.Testing(");
    lowerer.test_only |= word.is_some_and(|word| word.role == RunnerRole::Test) && !only_asks();
    let package = Kind::Import(path.into()).at(lowerer.span(node));
    match lowerer.field_text(node, "name") {
        "_" => Kind::Nothing,
        "." => Kind::Glob(Box::new(package)),
        "" => build::bind_name(package_name(path), package, BindMode::Hoist),
        name => build::bind_name(name, package, BindMode::Hoist),
    }
}

/// The name that a package has by convention: `yaml` for `yaml.v3`, `go-yaml` and `yaml/v3`.
fn package_name(path: &str) -> &str {
    let is_major = |part: &str| {
        let number = part.strip_prefix('v').and_then(|it| it.parse::<u32>().ok());
        number.is_some_and(|number| number > 1)
    };
    let last = path
        .rsplit('/')
        .find(|part| !is_major(part))
        .unwrap_or(path);
    let mut words = last.trim_start_matches("go-").split(['.', '-']);
    words.next().unwrap_or(last)
}

pub fn type_declaration<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let Some(declared) = lowerer.grammar.child(node, "type") else {
        return Kind::Nothing;
    };
    let value = match node.kind() {
        "type_alias" => lowerer.expr(declared),
        _ => {
            types::class(lowerer, lowerer.field_text(node, "name"), declared).at(lowerer.span(node))
        }
    };
    build::bind(lowerer.field(node, "name"), value, BindMode::Hoist)
}

pub fn variables<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let mut names = types::names_in(lowerer, node);
    let declared = lowerer.grammar.child(node, "type");
    let values = match (lowerer.grammar.child(node, "value"), declared) {
        (Some(list), _) if list.named_child_count() < names.len() => {
            let target = Kind::List(std::mem::take(&mut names).into()).at(span);
            let value = statements::assigned(lowerer, &target, list);
            names.push(target);
            vec![value]
        }
        (Some(list), _) => lowerer.all(list),
        (None, Some(declared)) => (names.iter().map(|_| types::zero(lowerer, declared))).collect(),
        (None, None) => Vec::new(),
    };
    let mut statements = Vec::new();
    for (name, value) in names.into_iter().zip(values) {
        if !matches!(name.kind, Kind::Nothing) {
            statements.push(declaration(lowerer, name, value, node, BindMode::Declare));
            continue;
        }
        // `var _ Port = adapter` is there for the compiler.
        statements.push(statements::dropped(value).at(span));
        statements.extend(declared.map(|_| build::type_level_check(span)));
    }
    build::sequence(statements)
}

fn declaration<'t>(
    lowerer: &mut Lowerer<'t>,
    name: Expr,
    value: Expr,
    typed: Node<'t>,
    mode: BindMode,
) -> Expr {
    let span = lowerer.span(typed);
    let bind = Bind {
        annotation: lowerer.annotation(typed, "type"),
        ..build::binding(name, Some(value), mode)
    };
    Kind::Bind(Box::new(bind)).at(span)
}

/// A constant with no value repeats the last that had one, with the next `iota`.
pub fn constants<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let (mut statements, mut written) = (Vec::new(), None);
    for (place, spec) in lowerer.parts(node).into_iter().enumerate() {
        let own = lowerer.grammar.child(spec, "value");
        written = own.map(|list| (spec, list)).or(written);
        let Some((typed, list)) = written else {
            continue;
        };
        let names = types::names_in(lowerer, spec);
        for (name, mut value) in names.into_iter().zip(lowerer.all(list)) {
            if value.any(|part| matches!(&part.kind, Kind::Name(name) if name == "iota")) {
                let span = name.span;
                let count = Kind::Number(place as f64).at(span);
                let iota = build::bind_name("iota", count, BindMode::Declare).at(span);
                value = build::block_with_value(vec![iota, value], true).at(span);
            }
            let constant = declaration(lowerer, name, value, typed, BindMode::Constant);
            statements.push(constant.kind.at(lowerer.span(spec)));
        }
    }
    build::sequence(statements)
}

pub fn function_declaration<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let value = function(lowerer, node).at(lowerer.span(node));
    build::bind(lowerer.field(node, "name"), value, BindMode::Hoist)
}

/// A method extends its receiver's type.
pub fn method<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let receiver = lowerer.grammar.child(node, "receiver");
    let receiver = receiver.and_then(|list| lowerer.parts(list).pop());
    let owner = receiver.map(|receiver| lowerer.field(receiver, "type"));
    let name = owner.as_ref().and_then(Expr::last_name);
    let definition = function_declaration(lowerer, node).at(span);
    let extension = build::class(
        name.unwrap_or_default(),
        ClassKind::Extension,
        vec![definition],
        span,
    );
    Kind::Class(Box::new(extension))
}

pub fn function<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    lowerer.parts(node);
    let mut all = parameters(lowerer, node, "receiver");
    let receiver = match all.is_empty() {
        true => Receiver::None,
        false => Receiver::FirstParameter,
    };
    all.extend(parameters(lowerer, node, "parameters"));
    let results = (named_results(lowerer, node).into_iter())
        .map(|(name, zero)| build::bind(name, zero, BindMode::Declare).at(span));
    let (results, mut body): (Vec<_>, _) = (results.collect(), lowerer.body(node));
    let role = runner_prefix(lowerer, node);
    if let Body::Lowered(lowered) = &mut body
        && let Kind::Block(block) = &mut lowered.kind
    {
        // What an example prints is compared with its last comment.
        let output = (role == Some("Example")).then(|| build::type_level_check(span));
        let written = std::mem::take(&mut block.statements);
        block.statements = results.into_iter().chain(written).chain(output).collect();
    }
    let decorators = role.map(|role| Kind::Name(role.into()).at(span));
    Kind::Function(Box::new(Function {
        name: lowerer.field_text(node, "name").into(),
        decorators: decorators.into_iter().collect(),
        receiver,
        parameters: all.into(),
        annotation: lowerer.annotation(node, "result"),
        test_only: lowerer.test_only && node.kind() != "func_literal",
        ..build::function(body, span)
    }))
}

/// The start of its name for which `go test` runs a function. It serves as a decorator.
fn runner_prefix<'t>(lowerer: &Lowerer<'t>, node: Node<'t>) -> Option<&'static str> {
    let name = lowerer.field_text(node, "name");
    let prefix = ["Test", "Fuzz", "Benchmark", "Example"]
        .into_iter()
        .find(|prefix| {
            let rest = name.strip_prefix(prefix);
            rest.is_some_and(|rest| !rest.starts_with(char::is_lowercase))
        })?;
    let has_output = || {
        let lines = lowerer.field_text(node, "body").lines();
        let mut comments = lines.filter_map(|line| line.split_once("//").or(line.split_once("/*")));
        comments.any(|(_, comment)| {
            let comment = comment.trim_start().to_ascii_lowercase();
            comment
                .trim_start_matches("unordered ")
                .starts_with("output:")
        })
    };
    let is_run = match prefix {
        "Example" => has_output(),
        _ => !lowerer.field_text(node, "parameters").ends_with(".M)"),
    };
    let has = |field| lowerer.grammar.child(node, field).is_some();
    (is_run && !has("receiver") && !has("result")).then_some(prefix)
}

fn parameters<'t>(lowerer: &mut Lowerer<'t>, function: Node<'t>, field: &str) -> Vec<Parameter> {
    let list = lowerer.grammar.child(function, field);
    let mut parameters = Vec::new();
    for declaration in list.map(|list| lowerer.parts(list)).unwrap_or_default() {
        let mut names = types::names_in(lowerer, declaration);
        if names.is_empty() {
            names.push(Kind::Nothing.at(lowerer.span(declaration)));
        }
        parameters.extend(names.into_iter().map(|name| Parameter {
            annotation: lowerer.annotation(declaration, "type"),
            gathers: match declaration.kind() {
                "variadic_parameter_declaration" => Gathers::Positional,
                _ => Gathers::One,
            },
            ..build::parameter(name)
        }));
    }
    parameters
}

/// Each result that has a name, with its zero value.
pub fn named_results<'t>(lowerer: &mut Lowerer<'t>, function: Node<'t>) -> Vec<(Expr, Expr)> {
    let list = lowerer.grammar.child(function, "result");
    let list = list.filter(|list| list.kind() == "parameter_list");
    let mut results = Vec::new();
    for declaration in list.map(|list| lowerer.parts(list)).unwrap_or_default() {
        if let Some(declared) = lowerer.grammar.child(declaration, "type") {
            for name in types::names_in(lowerer, declaration) {
                results.push((name, types::zero(lowerer, declared)));
            }
        }
    }
    results
}
