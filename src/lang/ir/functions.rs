//! What the syntax of a function shows of its results and effects.

use super::{BindMode, Body, Call, Expr, Function, Kind, THIS};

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
    /// Whether its own name, or any in its body, suggests a check.
    pub fn may_check(&self) -> bool {
        let signs = ["assert", "panic", "check", "verify"];
        signs.iter().any(|sign| self.name.contains(sign)) || self.mentions(&signs, |_| false)
    }

    /// Whether any of its code may wait for a promise or run a coroutine.
    pub fn may_wait(&self) -> bool {
        let signs = ["await", "resolves", "eventually", "then", "run"];
        self.mentions(&signs, |kind| matches!(kind, Kind::Await(_)))
    }

    fn mentions(&self, signs: &[&str], is_sign: impl Fn(&Kind) -> bool) -> bool {
        let mut found = false;
        self.body.walk(&mut |part| {
            let name = part.last_name().unwrap_or_default();
            found |= is_sign(&part.kind) || signs.iter().any(|sign| name.contains(sign));
            !found
        });
        found
    }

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

/// A method that only stores or returns.
pub enum Accessor<'f> {
    /// Gives this field.
    Get(&'f str),
    /// Stores its parameter in this field, and perhaps gives its object.
    Set(&'f str, bool),
    /// Gives what this call makes of its object or its fields.
    Make(&'f Call),
}

/// The name in `this.name` or `name`, which is a field unless a variable hides it.
pub fn own_field(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        Kind::Name(name) => Some(name),
        Kind::Member(member) if matches!(&member.0.kind, Kind::Name(it) if it == THIS) => {
            Some(&member.1)
        }
        _ => None,
    }
}

/// A body that is left for later is never as short as an accessor's.
pub fn accessor(function: &Function) -> Option<Accessor<'_>> {
    let Body::Lowered(Expr {
        kind: Kind::Block(block),
        ..
    }) = &function.body
    else {
        return None;
    };
    let (first, rest) = block.statements.split_first()?;
    let gives_itself =
        |last: &Expr| matches!(&last.kind, Kind::Return(it) if own_field(it) == Some(THIS));
    match (&first.kind, &function.parameters[..]) {
        (Kind::Return(result), []) => match &result.kind {
            Kind::Call(call) => {
                let is_plain = call
                    .arguments
                    .iter()
                    .all(|it| own_field(&it.value).is_some());
                (call.is_construction && is_plain).then_some(Accessor::Make(call))
            }
            _ => own_field(result).map(Accessor::Get),
        },
        (Kind::Bind(store), [only])
            if store.mode == BindMode::Assign && rest.iter().all(gives_itself) =>
        {
            let is_given =
                matches!(&store.value.as_ref()?.kind, Kind::Name(it) if only.name() == Some(it));
            is_given.then_some(Accessor::Set(own_field(&store.target)?, !rest.is_empty()))
        }
        _ => None,
    }
}
