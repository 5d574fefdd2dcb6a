//! Python's annotations. They are expressions, but the grammar has nodes of its own for some.

use tree_sitter::Node;

use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::lower::{Lowerer, build};

/// `list[int]`
pub fn generic<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    match lowerer.parts(node)[..] {
        [name, list] => build::generic(lowerer.expr(name), lowerer.all(list)),
        _ => Kind::Unknown(Box::default()),
    }
}

/// The type in this field of a declaration.
pub fn annotation<'t>(
    lowerer: &mut Lowerer<'t>,
    declaration: Node<'t>,
    field: &str,
) -> Option<Expr> {
    let mut declared = lowerer.annotation(declaration, field)?;
    unquote(lowerer, &mut declared);
    Some(declared)
}

/// Reads forward references such as `list["Cart"]`.
fn unquote(lowerer: &mut Lowerer, declared: &mut Expr) {
    match &mut declared.kind {
        Kind::Text(name)
            if name != "None" && name.chars().all(|it| it.is_alphanumeric() || it == '_') =>
        {
            declared.kind = Kind::Name(std::mem::take(name));
        }
        Kind::Text(text) => {
            let comments = lowerer.comments.len();
            let parsed = lowerer.reparse(
                &format!("({text})"),
                (0, declared.span.start),
                |inner, root| Some(inner.first(root.named_child(0)?).kind),
            );
            lowerer.comments.truncate(comments);
            declared.kind = parsed.unwrap_or(Kind::Unknown(Box::default()));
        }
        Kind::Index(parts) => match parts[0].last_name() {
            Some("Literal" | "Annotated") => {}
            _ => unquote(lowerer, &mut parts[1]),
        },
        Kind::List(parts) | Kind::Op(Operator::BitOr, parts) => {
            parts.iter_mut().for_each(|part| unquote(lowerer, part));
        }
        _ => {}
    }
}
