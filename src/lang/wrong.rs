//! How each language writes an empty answer, a missing statement and a condition turned round.

use crate::base::ids::LanguageId::{self, Go, Java, Python, Rust, Typescript};
use crate::base::source::Span;
use crate::lang::ir::{Expr, Function, Kind, Module, Operator, Type, TypeKind};
use crate::lang::switch::{Edit, Form, line_head};

/// The types of which any value can be made wrong.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Truth,
    Whole,
    Fraction,
    Text,
    List,
}

impl Module {
    /// The empty value of a type. Without one, that of any type, where the language has such a value.
    pub fn empty_value(&self, declared: Option<Type>) -> Option<String> {
        let language = self.language;
        let anything = match language {
            Python => Some("None"),
            Typescript => Some("undefined"),
            _ => None,
        };
        let Some(declared) = declared else {
            return anything.map(str::to_owned);
        };
        let (head, spelt) = (declared.head(), self.source.slice(declared.span()));
        let first = || self.empty_value(Some(declared.arguments().next()?));
        let is_sized = |prefixes: &[&str]| {
            let mut sizes = prefixes.iter().filter_map(|it| head.strip_prefix(it));
            sizes.any(|it| it == "size" || it.parse::<u8>().is_ok())
        };
        let value = match (language, declared.kind(), head) {
            (Go | Rust, TypeKind::Tuple(parts), _) => {
                let each = parts.iter().map(|it| self.empty_value(Some(Type(it))));
                let all = each.collect::<Option<Vec<_>>>()?.join(", ");
                return Some(if language == Go {
                    all
                } else {
                    format!("({all})")
                });
            }
            (Go, TypeKind::Pointer(_) | TypeKind::Map(_), _) | (Go, _, "error" | "any") => "nil",
            (Go, TypeKind::Array(_), _) if spelt.starts_with("[]") => "nil",
            (Rust, TypeKind::Pointer(_), "str") if !spelt.contains("mut ") => "\"\"",
            (Rust, TypeKind::Pointer(_), _) => return None,
            (Java, TypeKind::Array(_), _) => "null",
            (Python | Typescript, TypeKind::Array(_), _) => "[]",
            (.., "bool" | "boolean") => language.notation().booleans[0],
            (Rust, _, "String") => "String::new()",
            (.., "str" | "string" | "String") => "\"\"",
            (Rust, _, "f32" | "f64") => "0.0",
            (Rust, ..) if is_sized(&["i", "u"]) => "0",
            (Rust, _, "Option") => "None",
            (Rust, _, "Result") if declared.arguments().next().is_none() => "Ok(())",
            (Rust, _, "Result") => return Some(format!("Ok({})", first()?)),
            (Rust, _, "Vec" | "VecDeque" | "HashMap" | "HashSet" | "BTreeMap" | "BTreeSet") => {
                "Default::default()"
            }
            (Rust, ..) => return None,
            (Java, _, "short" | "byte" | "char") => return Some(format!("({head}) 0")),
            (.., "int" | "uint" | "long" | "float" | "double" | "number") => "0",
            (Go, ..) if is_sized(&["int", "uint", "float"]) => "0",
            (Go, TypeKind::Named(_), _) => {
                // A result may have a name: `(tags Tags, err error)`.
                let is_name = |it: &(&str, _)| it.0 != "chan" && !it.0.contains(['[', '(', '<']);
                let spelt = spelt
                    .split_once(' ')
                    .filter(is_name)
                    .map_or(spelt, |it| it.1);
                return Some(format!("*new({spelt})"));
            }
            (Go, ..) => return None,
            (Java, _, "List" | "Set" | "Map") => {
                return Some(format!("java.util.Collections.empty{head}()"));
            }
            (Java, _, "Optional") => "java.util.Optional.empty()",
            (Java, ..) => "null",
            (Python, _, "list" | "List" | "Sequence") | (Typescript, _, "Array") => "[]",
            (Python, _, "dict" | "Dict" | "Mapping") | (Typescript, _, "Record") => "{}",
            (Python, _, "set" | "Set") => "set()",
            _ => anything?,
        };
        Some(value.to_owned())
    }

    /// What a function would give if it did nothing. It is empty if the function gives nothing.
    pub fn empty_answer(&self, function: &Function) -> Option<String> {
        match function.return_type() {
            None if self.language.semantics().is_statically_typed => Some(String::new()),
            Some(declared) if declared.head() == "void" => Some(String::new()),
            _ => self.empty_value(awaited_type(function)),
        }
    }

    /// The function does nothing, and gives `answer`.
    pub fn emptied(&self, function: &Function, answer: &str) -> Option<Edit> {
        let (language, body) = (self.language, function.body.span);
        let first = format!("return {answer}");
        let first = first.trim_end();
        let edit = |span, after, form| {
            Some(Edit {
                span,
                after,
                form,
                body,
            })
        };
        let opening = |span, after| edit(span, after, Form::Opening(format!("{first};")));
        if !matches!(function.body.kind, Kind::Block(_)) {
            let form = Form::Value {
                statement: None,
                is_pure: false,
            };
            return edit(body, answer.to_owned(), form).filter(|_| language == Typescript);
        }
        match language {
            Python => {
                let span = Span {
                    start: self.after_docstring(function)?,
                    ..body
                };
                let yields = function.body.any(|it| matches!(it.kind, Kind::Yield(_)));
                let first = if yields { "return; yield" } else { first };
                edit(span, first.to_owned(), Form::Opening(first.to_owned()))
                    .filter(|_| self.opens_line(span))
            }
            _ if !self.source.slice(body).starts_with('{') => None,
            // The rest stays, since Go refuses an import that is not used.
            Go => opening(
                Span {
                    end: body.start + 1,
                    ..body
                },
                format!("{{ {first};"),
            ),
            Rust => opening(body, format!("{{ {answer} }}")),
            _ => opening(body, format!("{{ {first}; }}")),
        }
    }

    /// Where the first statement that is code begins.
    fn after_docstring(&self, function: &Function) -> Option<u32> {
        let (body, source) = (function.body.span, &self.source);
        let Some(docstring) = self.docstring(function) else {
            return Some(body.start);
        };
        let end = body.start + (source.slice(body).find(docstring)? + docstring.len()) as u32;
        (source.line(end) + 1..=source.line(body.end)).find_map(|line| {
            let line = source.line_span(line);
            let code = source.slice(line).trim_start();
            (!code.is_empty() && !code.starts_with('#')).then(|| line.end - code.len() as u32)
        })
    }

    /// A value that is there, and is no function's right answer.
    pub fn nonsense(&self) -> Option<&'static str> {
        match self.language {
            Python => Some("object()"),
            Typescript => Some("new Object()"),
            _ => None,
        }
    }

    /// The function begins with one more statement, and the rest stays.
    fn preceded(&self, function: &Function, first: String) -> Option<Edit> {
        let mut edit = self.emptied(function, "")?;
        matches!(edit.form, Form::Opening(_)).then_some(())?;
        let line = self.source.line_span(self.source.line(edit.span.start));
        edit.span.end = line.end.min(edit.span.end);
        let rest = self.source.slice(edit.span);
        edit.after = match self.language {
            Python => format!("{first}\n{}{rest}", line_head(&self.source, edit.span)),
            _ => rest.replacen('{', &format!("{{ {first}"), 1),
        };
        Some(Edit {
            form: Form::Opening(first),
            ..edit
        })
    }

    /// The function begins by putting another value in one of its parameters.
    pub fn with_ignored(&self, function: &Function, parameter: &str, value: &str) -> Option<Edit> {
        match self.language {
            // A parameter cannot be assigned to.
            Rust => {
                (self.preceded(function, format!("let {parameter} = {value};"))).map(|it| Edit {
                    form: Form::Fixed,
                    ..it
                })
            }
            _ => self.preceded(function, format!("{parameter} = {value};")),
        }
    }

    /// The function always fails.
    pub fn failing(&self, function: &Function) -> Option<Edit> {
        let first = match self.language {
            Python => "raise RuntimeError()",
            Typescript => "throw new Error();",
            Rust => "panic!();",
            Go => "panic(0);",
            // Java refuses code that cannot be reached.
            Java => "if (true) throw new IllegalStateException();",
        };
        self.preceded(function, first.to_owned())
    }

    /// Another value of the same type, which is not empty unless it is a truth.
    pub fn spoilt(&self, value: &Expr, shape: Shape) -> Option<String> {
        let text = self.source.slice(value.span);
        Some(match (shape, self.language) {
            (Shape::Truth, _) => self.negated(value),
            (Shape::Fraction, Rust) => format!("(({text}) + 1.0)"),
            (Shape::Whole | Shape::Fraction, _) => format!("(({text}) + 1)"),
            (Shape::Text, Rust) if matches!(value.kind, Kind::Text(_)) && text.ends_with('"') => {
                "\"?\"".to_owned()
            }
            (Shape::Text, Rust) => format!("format!(\"{{}}?\", {text})"),
            (Shape::Text, _) => format!("(({text}) + \"?\")"),
            (Shape::List, Python) => format!("(({text}) * 2)"),
            (Shape::List, Typescript) => format!("({text}).flatMap((it) => [it, it])"),
            (Shape::List, _) => return None,
        })
    }

    pub fn shape(&self, declared: Type) -> Option<Shape> {
        match self.empty_value(Some(declared))?.as_str() {
            "false" | "False" => Some(Shape::Truth),
            "0" => Some(Shape::Whole),
            "0.0" => Some(Shape::Fraction),
            "\"\"" | "String::new()" => Some(Shape::Text),
            "[]" => Some(Shape::List),
            _ => None,
        }
    }

    /// What stands in the place of a statement that is gone.
    pub fn without(&self, statement: Span) -> String {
        match self.language {
            Python => "pass".to_owned(),
            // Go refuses a variable that is not used.
            Go => format!("if false {{ {} }}", self.source.slice(statement)),
            _ => "{}".to_owned(),
        }
    }

    /// Whether a statement has its lines to itself, as none in the header of a loop has.
    pub fn stands_apart(&self, statement: Span) -> bool {
        let (source, text) = (&self.source, self.source.slice(statement));
        let line = source.line_span(source.line(statement.end));
        let rest = source
            .slice(Span {
                start: statement.end,
                ..line
            })
            .trim();
        let is_whole = match self.language {
            Rust | Java => text.ends_with(';') && !text.starts_with("let "),
            Go => !text.starts_with("defer ") && !text.starts_with("case "),
            _ => true,
        };
        is_whole
            && self.opens_line(statement)
            && (rest.is_empty() || rest.starts_with(super::of(self.language).line_comment()))
    }

    fn opens_line(&self, code: Span) -> bool {
        line_head(&self.source, code).trim().is_empty()
    }

    /// A condition that holds where this one does not.
    pub fn negated(&self, condition: &Expr) -> String {
        let (text, bare) = (
            self.source.slice(condition.span),
            self.bare_condition(condition.span),
        );
        let not = if self.language == Python { "not " } else { "!" };
        let turned = match &condition.kind {
            Kind::Op(Operator::Not, operands) if let [inner] = &operands[..] => {
                self.source.slice(inner.span).to_owned()
            }
            Kind::Name(_) | Kind::Member(_) | Kind::Call(_) => format!("{not}{bare}"),
            _ => format!("{not}({bare})"),
        };
        if text.len() == bare.len() {
            turned
        } else {
            format!("({turned})")
        }
    }

    /// Whether the compiler may work a function out, so that it can read no switch.
    pub fn is_constant_function(&self, function: &Function) -> bool {
        let header = self.source.slice(Span {
            end: function.body.span.start,
            ..function.span
        });
        let mut modifiers = header.split_whitespace().take_while(|word| *word != "fn");
        self.language == Rust && modifiers.any(|word| word == "const")
    }
}

/// The type of what a function's `return` gives: `T` for an `async` one that declares `Promise<T>`.
pub fn awaited_type(function: &Function) -> Option<Type<'_>> {
    match function.return_type()? {
        declared if function.is_async && declared.head() == "Promise" => {
            declared.arguments().next()
        }
        declared => Some(declared),
    }
}

impl LanguageId {
    /// Whether the compiler refuses a local variable that nothing reads.
    pub fn refuses_unused(self) -> bool {
        self == Go
    }

    /// Whether a second declaration of a name only gives the first another value.
    pub fn redeclares_by_assigning(self) -> bool {
        self == Python
    }
}
