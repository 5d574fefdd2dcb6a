//! How a language writes the values that `cases` proposes, and the edits that it plants.

use super::ir::{Call, Expr, Kind, Module, Operator};
use crate::base::ids::LanguageId;
use crate::base::source::Span;

pub struct Notation {
    /// False, then true.
    pub booleans: [&'static str; 2],
    pub null: &'static str,
    /// What stands between a parameter and its value.
    pub naming: &'static str,
    /// What follows a condition so that it never holds, and so that it always does.
    overrides: [&'static str; 2],
    /// A type is an ordinary expression: a variable may hold one, and a text may name one.
    pub types_are_values: bool,
    /// In the body of a class, a name that starts with this is no field or member.
    pub private_prefix: Option<char>,
    /// Code after a guard may rely on the type that the guard has left.
    pub narrows_types: bool,
}

/// A language that is not listed in [`LanguageId::notation`] is written like this.
const USUAL: Notation = Notation {
    booleans: ["false", "true"],
    null: "null",
    naming: ": ",
    overrides: ["&& false", "|| true"],
    types_are_values: false,
    private_prefix: None,
    narrows_types: false,
};

impl LanguageId {
    pub fn notation(self) -> &'static Notation {
        match self {
            LanguageId::Python => &Notation {
                booleans: ["False", "True"],
                null: "None",
                naming: "=",
                overrides: ["and False", "or True"],
                types_are_values: true,
                private_prefix: Some('_'),
                narrows_types: false,
            },
            LanguageId::Typescript => &Notation {
                narrows_types: true,
                ..USUAL
            },
            LanguageId::Rust => &Notation {
                null: "None",
                ..USUAL
            },
            LanguageId::Go => &Notation {
                null: "nil",
                ..USUAL
            },
            _ => &USUAL,
        }
    }

    /// `Cart::total` or `Cart.total`.
    pub fn qualified(self, owner: &str, member: &str) -> String {
        [owner, self.semantics().separator, member].concat()
    }

    /// `math.floor`, for an expression that is nothing but names.
    pub fn full_name(self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            Kind::Name(name) => Some(name.to_string()),
            Kind::Path(names) => Some(names.join(self.semantics().separator)),
            Kind::Member(member) => Some(self.qualified(&self.full_name(&member.0)?, &member.1)),
            _ => None,
        }
    }

    /// Whether a call only wraps its arguments and runs no code, as `Some(1)` does.
    pub fn builds_a_variant(self, call: &Call) -> bool {
        self.semantics().builds_by_functions && call.is_construction
    }

    /// Whether a type is told from a variable by its capital. In Go a capital says only "public".
    pub fn capitalises_types(self) -> bool {
        !self.semantics().capitals_export
    }

    /// Whether a name is spelt as that of a type, variant or constant is.
    pub fn spells_a_type(self, name: &str) -> bool {
        self.capitalises_types() && name.starts_with(char::is_uppercase)
    }
}

impl Module {
    /// A condition without any brackets around the whole of it.
    pub fn bare_condition(&self, condition: Span) -> &str {
        let text = self.source.slice(condition);
        let mut depth = 0;
        let stays_open = |inside: &&str| {
            inside.chars().all(|each| {
                depth += i32::from(each == '(') - i32::from(each == ')');
                depth >= 0
            })
        };
        let inside = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
        inside.filter(stays_open).unwrap_or(text)
    }

    /// A condition that is still evaluated, and then always gives `outcome`.
    pub fn overridden(&self, condition: Span, outcome: bool) -> String {
        let (text, bare) = (self.source.slice(condition), self.bare_condition(condition));
        let ending = self.language.notation().overrides[usize::from(outcome)];
        // Brackets that belong to the statement have to stay around all of it.
        match text.len() == bare.len() {
            true => format!("({text}) {ending}"),
            false => format!("({text} {ending})"),
        }
    }

    /// Where an ordering stands in the gap between its operands, if `other` can take its place.
    pub fn replaceable(
        &self,
        comparison: Span,
        gap: Span,
        [own, other]: [Operator; 2],
    ) -> Option<Span> {
        let (text, sign) = (self.source.slice(gap), own.sign());
        let is_alone =
            text.trim_matches(|it: char| it.is_whitespace() || "()\\".contains(it)) == sign;
        // A compiler reads `x as u8 < 5` as the start of a generic type.
        let opens_generic =
            other == Operator::Less && self.source.slice(comparison).contains(" as ");
        let start = gap.start + text.find(sign).filter(|_| is_alone && !opens_generic)? as u32;
        let end = start + sign.len() as u32;
        Some(Span { start, end })
    }

    /// An item of a list between brackets, with the comma that follows it.
    pub fn with_comma(&self, item: Span) -> Span {
        let after = self
            .source
            .text
            .get(item.end as usize..)
            .unwrap_or_default();
        let rest = after.trim_start().strip_prefix(',');
        let rest = rest.map_or(after, |it| it.trim_start_matches(' '));
        let end = item.end + (after.len() - rest.len()) as u32;
        Span { end, ..item }
    }

    /// `name=value`, from the span of its value.
    pub fn with_name(&self, name: &str, value: Span) -> Option<Span> {
        let before = self.source.text.get(..value.start as usize)?;
        let before = before.trim_end().strip_suffix('=')?;
        let start = before.trim_end().strip_suffix(name)?.len() as u32;
        Some(Span { start, ..value })
    }

    /// An attribute or annotation with the signs that mark it.
    pub fn with_marks(&self, attribute: Span) -> Option<Span> {
        let widened = [("#[", "]"), ("@", ""), ("", "")].map(|(opening, closing)| {
            let start = attribute.start.checked_sub(opening.len() as u32)?;
            let whole = Span {
                start,
                end: attribute.end + closing.len() as u32,
            };
            is_attribute(self.source.slice(whole)).then_some(whole)
        });
        widened.into_iter().flatten().next()
    }

    pub fn is_attribute_line(&self, line: usize) -> bool {
        is_attribute(self.source.slice(self.source.line_span(line)).trim())
    }

    /// Whether some code is one more call at the end of a chain, such as `.min(2)`.
    pub fn is_chained(&self, link: Span) -> bool {
        self.source.slice(link).trim_start().starts_with('.')
    }
}

fn is_attribute(text: &str) -> bool {
    text.starts_with("#[") && text.ends_with(']') || text.starts_with('@')
}

impl Operator {
    /// How an ordering is written.
    pub fn sign(self) -> &'static str {
        match self {
            Operator::Less => "<",
            Operator::LessEqual => "<=",
            Operator::Greater => ">",
            _ => ">=",
        }
    }
}
