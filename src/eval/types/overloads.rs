//! Chooses among the methods of one name by what is known of the arguments' types.

use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, V};
use crate::lang::ir::{Function, Gathers, Operator, Parameter, Scalar, Type};

/// How well an argument suits a parameter.
#[derive(Clone, Copy, PartialEq)]
enum Suitability {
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
        let mut methods: Vec<(V<'a>, &'a Function)> = Vec::new();
        for method in self.methods_named(class, name) {
            if let Form::Closure { function, .. } = method.form
                && takes(function, arguments)
                && methods.len() < 64
                && !methods.iter().any(|it| overrides(it.1, function))
            {
                methods.push((method, function));
            }
        }
        if methods.len() < 2 {
            return methods.into_iter().map(|it| it.0).collect();
        }
        let scores: Vec<_> = (methods.iter())
            .map(|it| self.score(it.1, arguments))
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
        matches!(method.form, Form::Closure { function, .. } if self.score(function, arguments) > 2 * arguments.len() as i32)
    }

    /// A method that takes any number of arguments loses a tie.
    fn score(&mut self, method: &'a Function, given: &[Argument<'a>]) -> i32 {
        let parameters = method
            .parameters
            .iter()
            .chain(method.parameters.last().into_iter().cycle());
        let fits = given.iter().zip(parameters).map(|(argument, parameter)| {
            let declared = parameter.declared_type();
            let fit = |it| self.fit_of(argument.value, it, parameter.gathers != Gathers::One);
            2 * declared.map_or(Suitability::Perhaps, fit) as i32
        });
        fits.sum::<i32>() - i32::from(gathers(method))
    }

    fn fit_of(&mut self, value: V<'a>, wanted: Type<'a>, gathers: bool) -> Suitability {
        let declared = self
            .declared_type(value)
            .filter(|it| !it.element().is_open());
        let scalar = scalar_of(value).or(declared.and_then(Type::scalar));
        let is_array = declared.map(Type::is_array).or(scalar.map(|_| false));
        let (wants_array, wanted) = (wanted.is_array(), wanted.element());
        let class = match value.peeled().form {
            Form::Call { callee, .. } if callee.external_name().is_some() => Some(callee),
            Form::Class { .. } => None,
            _ => self.class_of(value),
        };
        let name = Some(wanted.head());
        let is_named = class.is_some_and(|it| self.lineage(it).any(|it| it.name() == name));
        match (scalar, wanted.scalar()) {
            _ if !gathers && is_array == Some(!wants_array) && !wanted.is_open() => {
                Suitability::Never
            }
            _ if wanted.is_open() || matches!(value.form, Form::Null) => Suitability::Perhaps,
            (Some(own), wanted) if wanted == Some(own) => Suitability::Surely,
            (Some(_), _) => Suitability::Never,
            _ if is_named || declared.is_some_and(|it| it.element().head() == wanted.head()) => {
                Suitability::Surely
            }
            (None, Some(_)) if value.is_closure() || declared.is_some() => Suitability::Never,
            _ => Suitability::Perhaps,
        }
    }

    /// `all(new int[] {1, 2})` is `all(1, 2)`, where the parameter is `int...`.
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
                self.declared_type(last.value).map(Type::is_array),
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
fn overrides(one: &Function, other: &Function) -> bool {
    let is_alike =
        |(this, that): (&Parameter, &Parameter)| match (this.declared_type(), that.declared_type())
        {
            (Some(this), Some(that)) => {
                let name = that.element().head();
                this.is_array() == that.is_array() && this.element().head() == name
                    || name.len() == 1 && other.is_abstract()
            }
            _ => false,
        };
    one.parameters.len() == other.parameters.len()
        && one.parameters.iter().zip(&other.parameters).all(is_alike)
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
