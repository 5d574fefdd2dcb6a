//! What the syntax of a function shows of its results and effects.

use super::{BindMode, Expr, Function, Kind};

/// The expressions that a function gives back.
pub fn results(function: &Function) -> Vec<&Expr> {
    fn tails<'e>(expr: &'e Expr, found: &mut Vec<&'e Expr>) {
        match &expr.kind {
            Kind::Block(block) => block
                .statements
                .last()
                .filter(|_| block.has_value)
                .into_iter()
                .for_each(|last| tails(last, found)),
            Kind::Branch(branch) => branch
                .arms
                .iter()
                .map(|(_, body)| body)
                .chain(&branch.otherwise)
                .for_each(|body| tails(body, found)),
            Kind::Await(inner) => tails(inner, found),
            Kind::Return(_) => {}
            _ => found.push(expr),
        }
    }
    let mut found = Vec::new();
    tails(&function.body, &mut found);
    function.body.any(|part| {
        if let Kind::Return(result) | Kind::Yield(result) = &part.kind {
            tails(result, &mut found);
        }
        false
    });
    found
}

/// Whether there is only one path through it.
pub fn is_straight(body: &Expr) -> bool {
    !body.any(|part| {
        matches!(
            part.kind,
            Kind::Branch(_) | Kind::Loop(_) | Kind::Try(_) | Kind::With(_)
        )
    })
}

/// Whether it does anything besides working out its answer.
pub fn has_effects(function: &Function) -> bool {
    function.body.any(|part| match &part.kind {
        Kind::Discard(_) => true,
        Kind::Bind(bind) => {
            bind.mode == BindMode::Assign
                || !matches!(
                    bind.target.kind,
                    Kind::Name(_) | Kind::List(_) | Kind::Record(_)
                )
        }
        _ => false,
    })
}

impl Function {
    /// Whether its body holds no code, or only says that it is not implemented.
    pub fn is_stub(&self) -> bool {
        fn is_empty(code: &Expr) -> bool {
            match &code.kind {
                Kind::Block(block) => block.statements.iter().all(is_empty),
                Kind::Discard(inner) => matches!(inner.kind, Kind::Text(_)) || is_empty(inner),
                Kind::Raise(error) => {
                    error.as_decorator().0.last_name() == Some("NotImplementedError")
                }
                kind => matches!(kind, Kind::Nothing),
            }
        }
        is_empty(&self.body)
    }
}
