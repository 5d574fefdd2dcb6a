//! Declared types. Few are ever asked about, so each is read from its spelling on demand.

use super::Module;
use crate::base::naming;
use crate::base::source::Span;

#[derive(Clone, Copy)]
pub struct Type<'m>(&'m str);

/// The kind of answer that a function gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing, or only success or failure.
    Nothing,
    Boolean,
    /// Text or a number.
    Plain,
    /// Anything else that is known to be no boolean.
    Object,
    Unknown,
}

/// The kinds of literal that a type may be made for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Text,
    Number,
    Bool,
}

impl Module {
    pub fn declared_type(&self, annotation: Span) -> Type<'_> {
        Type(self.source.slice(annotation).trim_start_matches([':', ' ']))
    }

    /// The first type argument of a call of `method`: `T` in `items.collect::<T>()`.
    pub fn type_argument(&self, call: Span, method: &str) -> Option<Type<'_>> {
        let (_, rest) = self
            .source
            .slice(call)
            .rsplit_once(&format!("{method}::<"))?;
        Some(Type(rest))
    }
}

impl<'m> Type<'m> {
    /// Every name in it, outermost first.
    pub fn names(self) -> impl Iterator<Item = &'m str> {
        let is_other = |each: char| !each.is_alphanumeric() && each != '_';
        self.0.split(is_other).filter(|name| !name.is_empty())
    }

    /// What stands before its arguments, inside any promise.
    pub fn head(self) -> &'m str {
        let text = self.0.trim_start_matches("Promise<");
        text.split(['[', '<', '{']).next().unwrap_or(text)
    }

    /// The names that lead to it, behind any pointer: `pkg` and `Tree` for `*pkg.Tree[int]`.
    pub fn path(self) -> impl Iterator<Item = &'m str> {
        self.head().trim_start_matches('*').split('.')
    }

    /// The type of each result, where several stand in brackets and may have names.
    pub fn results(self) -> Vec<Self> {
        let Some(list) = self.0.strip_prefix('(').and_then(|it| it.strip_suffix(')')) else {
            return vec![self];
        };
        let mut depth = 0;
        let ends_a_result = |each: char| {
            depth += i32::from("([{".contains(each)) - i32::from(")]}".contains(each));
            depth == 0 && each == ','
        };
        let parts = list.split(ends_a_result).map(str::trim);
        let without_name = |part: &'m str| match part.split_once(' ') {
            Some((name, rest)) if name != "chan" && Type(name).names().eq([name]) => rest,
            _ => part,
        };
        let parts = parts.filter(|part| !part.is_empty());
        parts.map(|part| Type(without_name(part).trim())).collect()
    }

    /// A type that is written in a text, as a forward reference is.
    pub fn quoted(text: &'m str) -> Self {
        Type(text)
    }

    /// Without a sign of reference, or the bar that may open a union.
    pub fn spelling(self) -> &'m str {
        (self.0).trim_start_matches(|it: char| it.is_whitespace() || ":|&".contains(it))
    }

    /// `Option` and `T`, for `Option<T>`.
    pub fn as_generic(self) -> Option<(&'m str, Self)> {
        let (name, argument) = self.spelling().strip_suffix('>')?.split_once('<')?;
        Some((name, Type(argument)))
    }

    pub fn as_name(self) -> Option<&'m str> {
        self.names().next().filter(|name| *name == self.spelling())
    }

    /// A name alone: no tuple, array or generic type.
    pub fn is_bare(self) -> bool {
        !self.0.contains(['<', '[', '('])
    }

    pub fn is_array(self) -> bool {
        self.0.ends_with(']') || self.0.trim_end().ends_with("...")
    }

    /// Whether it takes nearly any value, as a type parameter does.
    pub fn is_open(self) -> bool {
        let name = self.path().next().unwrap_or_default();
        name.len() == 1 || matches!(name, "Object" | "Comparable" | "Serializable")
    }

    pub fn scalar(self) -> Option<Scalar> {
        match self.path().next()?.trim_end() {
            "String" | "CharSequence" | "char" | "Character" => Some(Scalar::Text),
            "int" | "long" | "double" | "float" | "short" | "byte" | "Integer" | "Long"
            | "Double" | "Float" | "Number" => Some(Scalar::Number),
            "boolean" | "Boolean" => Some(Scalar::Bool),
            _ => None,
        }
    }

    /// Whether it says that there may be no value, or does not say what there is.
    pub fn may_be_null(self) -> bool {
        let words = [
            "Option",
            "Optional",
            "Maybe",
            "None",
            "null",
            "undefined",
            "Any",
            "any",
            "unknown",
        ];
        self.names().any(|name| words.contains(&name))
    }

    /// Whether it allows only some values of a type.
    pub fn is_narrowed(self) -> bool {
        self.names()
            .any(|name| matches!(name, "Literal" | "Annotated"))
    }

    pub fn has_union(self) -> bool {
        self.0.contains('|')
    }

    /// Whether a value of it may be of several types, null aside.
    pub fn is_one_of_several(self) -> bool {
        let options = self.head().split('|');
        let real = options.filter(|kind| !matches!(kind.trim(), "None" | "null" | "undefined"));
        real.count() > 1 || matches!(self.head(), "Union" | "Any")
    }

    /// `Expect<Equal<A, B>>`, which the compiler checks.
    pub fn is_assertion(self) -> bool {
        (self.0.split_once('<')).is_some_and(|(name, _)| naming::is_type_assertion(name))
    }

    /// Looks through the types for which `is_wrapper` holds.
    pub fn answer(self, is_wrapper: impl Fn(&str) -> bool) -> Answer {
        let names: Vec<_> = self.names().filter(|name| !is_wrapper(name)).collect();
        match names[..] {
            _ if self.0.contains("<()") || self.0 == "()" => Answer::Nothing,
            ["bool" | "boolean" | "Boolean", ..] | [_, "is", ..] => Answer::Boolean,
            [] | ["None" | "void" | "asserts", ..] => Answer::Nothing,
            ["Any" | "any" | "unknown" | "object", ..] => Answer::Unknown,
            ["str" | "string" | "String" | "int" | "float" | "number"] => Answer::Plain,
            [name] if name.len() == 1 => Answer::Unknown,
            _ => Answer::Object,
        }
    }
}
