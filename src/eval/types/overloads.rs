//! Chooses among the methods of one name by what is known of the arguments' types.

use crate::base::source::Span;
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Frame, V};
use crate::lang::ir::{Function, Gathers, Operator, Parameter, Scalar, Type};
use crate::lang::vocabulary::{Position, Relation, Role, Word};

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Fit {
    Never = -8,
    Perhaps = 1,
    Surely = 2,
}

impl<'a> Evaluator<'a> {
    /// The methods that these arguments suit best, nearest first. An override hides its original.
    pub(in crate::eval) fn overloads(
        &mut self,
        class: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
    ) -> Vec<V<'a>> {
        let mut methods: Vec<(V<'a>, &'a Function, &'a Frame<'a>)> = Vec::new();
        for (owner, bind) in self.members_named(class, name) {
            if let (Some(function), Form::Class { frame, .. }) = (bind.function(), owner.form)
                && takes(function, arguments)
                && methods.len() < 64
                && !methods
                    .iter()
                    .any(|it| are_alike((it.1, it.2), (function, frame)))
            {
                methods.push((self.class_bind(owner, bind, name, frame), function, frame));
            }
        }
        if methods.len() < 2 {
            return methods.into_iter().map(|it| it.0).collect();
        }
        let scores: Vec<_> = (methods.iter())
            .map(|&(_, function, frame)| self.score(function, frame, arguments))
            .collect();
        let best = scores.iter().max();
        let scored = methods.iter().zip(&scores);
        scored
            .filter(|it| Some(it.1) == best)
            .map(|it| it.0.0)
            .collect()
    }

    /// Whether no argument is known to be of the wrong type for a method.
    pub(in crate::eval) fn surely_suits(
        &mut self,
        method: V<'a>,
        arguments: &[Argument<'a>],
    ) -> bool {
        matches!(method.form, Form::Closure { function, frame, .. }
            if self.score(function, frame, arguments) > 2 * arguments.len() as i32)
    }

    /// A method that takes any number of arguments loses a tie.
    fn score(&mut self, method: &'a Function, home: &'a Frame<'a>, given: &[Argument<'a>]) -> i32 {
        let parameters = method
            .parameters
            .iter()
            .chain(method.parameters.last().into_iter().cycle());
        let fits = given.iter().zip(parameters).map(|(argument, parameter)| {
            let declared = parameter.annotation.map(|it| home.module.declared_type(it));
            let fit = |it| self.fit_of(argument.value, it, parameter.gathers != Gathers::One);
            2 * declared.map_or(Fit::Perhaps, fit) as i32
        });
        fits.sum::<i32>() - i32::from(gathers(method))
    }

    fn fit_of(&mut self, value: V<'a>, wanted: Type<'a>, gathers: bool) -> Fit {
        let spelt = self.spelt_type(value).filter(|it| !it.is_open());
        let scalar = scalar_of(value).or(spelt.filter(|it| !it.is_array()).and_then(Type::scalar));
        let is_array = spelt.map(Type::is_array).or(scalar.map(|_| false));
        let class = match value.peeled().form {
            Form::Call { callee, .. } if callee.external_name().is_some() => Some(callee),
            Form::Class { .. } => None,
            _ => self.class_of(value),
        };
        let name = wanted.path().filter(|it| !it.is_empty()).last();
        let is_named = class.is_some_and(|it| self.lineage(it).any(|it| it.name() == name));
        match (scalar, wanted.scalar()) {
            _ if !gathers && is_array == Some(!wanted.is_array()) && !wanted.is_open() => {
                Fit::Never
            }
            _ if wanted.is_open() || matches!(value.form, Form::Null) => Fit::Perhaps,
            (Some(own), wanted) if wanted == Some(own) => Fit::Surely,
            (Some(_), _) => Fit::Never,
            _ if is_named || spelt.is_some_and(|it| it.path().next() == name) => Fit::Surely,
            (None, Some(_)) if value.is_closure() || spelt.is_some() => Fit::Never,
            _ => Fit::Perhaps,
        }
    }

    /// The type with which a value's variable, field or function is declared.
    pub(in crate::eval) fn spelt_type(&mut self, value: V<'a>) -> Option<Type<'a>> {
        if let Some((declared, _)) = self.names.classes.declared.get(&value.identity()) {
            return Some(*declared);
        }
        let (annotation, frame) = match value.form {
            Form::Changed(inner) | Form::ReadBack(inner) => return self.spelt_type(inner),
            Form::Call { callee, .. } => self.code_of(callee).map(|it| (it.0.annotation, it.1))?,
            Form::Constant { bind, frame, .. } => (bind.annotation, frame),
            Form::Member { owner, name } => {
                let class = self.class_for_call(owner)?;
                let (class, field) = self.field_named(class, name)?;
                return Some(class.site.module.declared_type(field.annotation?));
            }
            _ => return None,
        };
        Some(frame.module.declared_type(annotation?))
    }

    fn type_word(&mut self, value: V<'a>) -> Option<&'static Word> {
        self.semantics.has_class_scope.then_some(())?;
        self.vocabulary
            .word(Position::Definition, self.spelt_type(value)?.head())
    }

    /// Whether a value is declared as a wrapper that may hold nothing.
    pub fn is_optional(&mut self, value: V<'a>) -> bool {
        self.type_word(value)
            .is_some_and(|word| word.relation == Some(Relation::Exists))
    }

    /// Whether it is such a wrapper, or a collection that the project gives, and so says "nothing" by being empty.
    pub fn is_never_null(&mut self, value: V<'a>) -> bool {
        self.is_optional(value)
            || matches!(value.form, Form::Call { callee, role: None, .. } if self.function_of(callee).is_some())
                && self
                    .type_word(value)
                    .is_some_and(|word| word.role == Role::Collection)
    }

    /// Notes the type of the variable that takes a value, for when nothing else tells its class.
    pub(in crate::eval) fn declare(
        &mut self,
        value: V<'a>,
        annotation: Option<Span>,
        frame: &'a Frame<'a>,
    ) {
        if let Some(span) = annotation.filter(|_| self.semantics.has_class_scope)
            && let declared = frame.module.declared_type(span)
            && (declared.is_array() || !declared.is_open())
            && !value.is_scalar()
        {
            (self.names.classes.declared).insert(value.identity(), (declared, frame));
        }
    }

    /// An array in the place of any number of arguments stands for its items.
    pub(in crate::eval) fn unpacked(
        &mut self,
        method: V<'a>,
        given: &[Argument<'a>],
    ) -> Vec<Argument<'a>> {
        let mut arguments = given.to_vec();
        if let (Form::Closure { function, .. }, Some(last)) = (method.form, given.last())
            && gathers(function)
            && function.parameters.len() == given.len()
        {
            match (
                last.value.form,
                self.spelt_type(last.value).map(Type::is_array),
            ) {
                (Form::List(items), None | Some(true)) => {
                    arguments.pop();
                    arguments.extend(
                        items
                            .iter()
                            .map(|it| Argument::positional(self.current(it))),
                    );
                }
                (_, Some(true)) => arguments
                    .iter_mut()
                    .rev()
                    .take(1)
                    .for_each(|it| it.spread = true),
                _ => {}
            }
        }
        arguments
    }
}

fn gathers(function: &Function) -> bool {
    (function.parameters.last()).is_some_and(|last| last.gathers != Gathers::One)
}

fn takes(function: &Function, arguments: &[Argument]) -> bool {
    let count = function.parameters.len();
    count == arguments.len()
        || gathers(function) && arguments.len() + 1 >= count
        || arguments.iter().any(|each| each.spread)
}

/// Whether the first method overrides the second, whose parameters may be generic.
fn are_alike<'a>(one: (&'a Function, &'a Frame), other: (&'a Function, &'a Frame)) -> bool {
    let spelt =
        |it: &Parameter, frame: &'a Frame| it.annotation.map(|it| frame.module.declared_type(it));
    let is_alike =
        |(this, that): (&Parameter, &Parameter)| match (spelt(this, one.1), spelt(that, other.1)) {
            (Some(this), Some(that)) => {
                this.is_array() == that.is_array() && this.head() == that.head()
                    || that.head().len() == 1 && other.0.is_abstract()
            }
            _ => false,
        };
    one.0.parameters.len() == other.0.parameters.len()
        && one
            .0
            .parameters
            .iter()
            .zip(&other.0.parameters)
            .all(is_alike)
}

fn scalar_of(value: V) -> Option<Scalar> {
    match value.peeled().form {
        Form::Text(_) | Form::Op(Operator::Format, _) => Some(Scalar::Text),
        Form::Op(Operator::Add, parts) => parts.iter().filter_map(|it| scalar_of(it)).min(),
        Form::Number(_)
        | Form::Op(Operator::Subtract | Operator::Multiply | Operator::Length, _) => {
            Some(Scalar::Number)
        }
        Form::Bool(_) | Form::Claim(..) | Form::Op(Operator::Not, _) => Some(Scalar::Bool),
        _ => None,
    }
}
