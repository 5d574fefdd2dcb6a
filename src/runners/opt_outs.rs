//! The ways in which a definition is kept from running, whatever the machine.

use crate::eval::Evaluator;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Bind, Expr, Kind, Module, Namespace, Operator, Space};
use crate::lang::vocabulary::{Position, Role};

/// `xfail(condition)` expects a failure only sometimes, and `skipif(True)` skips always.
pub(super) fn is_skip(ev: &Evaluator, decorator: &Expr) -> bool {
    let decorator = unaliased(ev.file, decorator);
    let (callee, arguments) = decorator.as_decorator();
    let condition = (arguments.first())
        .filter(|first| matches!(first.name.as_deref(), None | Some("condition")))
        .map(|first| &first.value.kind);
    let name = callee.last_name().unwrap_or_default();
    match (ev.decorator_role(decorator), condition) {
        (Some(Role::Skip | Role::Benchmark), condition) => matches!(
            condition,
            None | Some(Kind::Text(_) | Kind::Bool(true) | Kind::Op(Operator::Format, _))
        ),
        (_, Some(&Kind::Bool(holds))) => (ev.vocabulary.word(Position::Change, name))
            .is_some_and(|word| word.role == Role::SkipIf && holds != word.negated),
        _ => false,
    }
}

/// What `broken` stands for after `broken = pytest.mark.skip(...)`.
fn unaliased<'e>(file: &'e Module, mark: &'e Expr) -> &'e Expr {
    let Kind::Name(name) = &mark.kind else {
        return mark;
    };
    (file.root.definition(Space::Values, name))
        .filter(|bind| !file.root.is_rebound(name) && !file.is_indented(bind.target.span))
        .and_then(|bind| bind.value.as_ref())
        .filter(|value| matches!(value.kind, Kind::Call(_) | Kind::Member(_)))
        .unwrap_or(mark)
}

/// The decorators that `pytestmark` gives every test of a file or class. In a file, an indented
/// one stands under some condition.
pub(super) fn marks<'n>(ev: &Evaluator, namespace: &'n Namespace) -> Vec<&'n Expr> {
    let is_file = std::ptr::eq(namespace, &ev.file.root);
    let holds_marks = |bind: &&Bind| {
        matches!(&bind.target.kind, Kind::Name(name) if switch(ev, name) == Some(false))
            && !(is_file && ev.file.is_indented(bind.target.span))
    };
    let values = namespace.binds().filter(holds_marks);
    (values.filter_map(|bind| bind.value.as_ref()))
        .flat_map(|value| match &value.kind {
            Kind::List(marks) => marks,
            _ => std::slice::from_ref(value),
        })
        .collect()
}

/// True for a name such as `__test__`, and false for one such as `pytestmark`.
fn switch(ev: &Evaluator, name: &str) -> Option<bool> {
    let word = ev.vocabulary.word(Position::Definition, name)?;
    (word.role == Role::Skip).then_some(word.negated)
}

/// What the last `__test__ = ...` in a namespace says, or the last `owner.__test__ = ...`.
fn switched(ev: &Evaluator, namespace: &Namespace, owner: Option<&str>) -> Option<bool> {
    let settings = namespace.binds().filter_map(|bind| {
        let Kind::Bool(is_on) = bind.value.as_ref()?.kind else {
            return None;
        };
        let name = match (&bind.target.kind, owner) {
            (Kind::Name(name), None) => name,
            (Kind::Member(member), Some(_)) if member.0.last_name() == owner => &member.1,
            _ => return None,
        };
        switch(ev, name)?.then_some(is_on)
    });
    settings.last()
}

/// The definitions that a later `name.__test__ = False` takes out.
pub(super) fn withdrawn<'n>(ev: &Evaluator, namespace: &'n Namespace) -> Vec<&'n str> {
    let owners = namespace.binds().filter_map(|bind| {
        match (&bind.target.kind, &bind.value.as_ref()?.kind) {
            (Kind::Member(member), Kind::Bool(false)) if switch(ev, &member.1)? => {
                member.0.last_name()
            }
            _ => None,
        }
    });
    owners.collect()
}

/// Whether a file's or module's own statements keep all its tests from running.
pub(super) fn skips_namespace(ev: &Evaluator, namespace: &Namespace, is_class: bool) -> bool {
    let skips_on_loading = |statement: &Expr| {
        matches!(&statement.kind, Kind::Discard(call)
            if matches!(&call.kind, Kind::Call(call) if call.macro_input.is_none())
                && ev.decorator_role(call) == Some(Role::Skip))
    };
    namespace.statements.iter().any(skips_on_loading)
        || marks(ev, namespace).iter().any(|mark| is_skip(ev, mark))
        || !is_class && switched(ev, namespace, None) == Some(false)
}

/// What `__test__` says of a class. It is inherited, and a subclass may turn it back on.
pub(super) fn class_switch<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> Option<bool> {
    let ancestors = ev.ancestors(class);
    ancestors.iter().find_map(|ancestor| match ancestor.form {
        Form::Class { class, frame } => {
            let from_outside = (frame
                .namespace
                .filter(|_| frame.module.reassigns(&class.name)))
            .and_then(|around| switched(ev, around, Some(&class.name)));
            from_outside.or_else(|| switched(ev, &class.body, None))
        }
        _ => None,
    })
}

/// A skip on a class also holds for its subclasses.
pub(super) fn skips_class<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> bool {
    let ancestors = ev.ancestors(class);
    let is_skipped = |ancestor: &V| {
        matches!(ancestor.form, Form::Class { class, frame }
            if std::ptr::eq(frame.module, ev.file)
                && (class.decorators.iter().chain(marks(ev, &class.body))).any(|it| is_skip(ev, it)))
    };
    ancestors.iter().any(is_skipped) || class_switch(ev, class) == Some(false)
}
