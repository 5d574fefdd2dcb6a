//! Puts bugs into a file, each behind a switch, so that one build serves them all.
//!
//! ```python
//! return 0 if total >= 300 else 5
//! return 0 if ((total > 300) if mirror_audit_bug(7) else (total >= 300)) else 5
//! ```
//!
//! The switch holds where `MIRROR_AUDIT_BUG` is its number. Where that is empty, it writes
//! `reach` and its number to the file that `MIRROR_AUDIT_JOURNAL` names. Each file gets a switch of
//! its own, so no import or build setting has to change.
//!
//! A changed condition may also have a [`Trigger`]: a second switch, which never holds, and which is
//! met only when the bug would have decided otherwise.

use std::cmp::Reverse;
use std::ops::Range;

use crate::base::ids::LanguageId::{self, Go, Java, Python, Rust, Typescript};
use crate::base::source::{Source, Span};
use crate::lang::{self, lower};

/// One bug, as a change of its file.
#[derive(Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub after: String,
    pub form: Form,
    /// The body of the function that holds it.
    pub body: Span,
}

/// What an edit replaces.
#[derive(Clone, PartialEq, Eq)]
pub enum Form {
    Condition(Option<Trigger>),
    Value {
        /// The statement around it, if that declares nothing and so may be written twice.
        statement: Option<Span>,
        /// It calls nothing, so it may be worked out twice.
        is_pure: bool,
    },
    /// A statement, which is gone.
    Statement,
    /// The statements of a function, which this one goes before.
    Opening(String),
    /// Several pieces, in order, which one switch changes together.
    Each(Vec<Edit>),
    /// A declaration, which no switch can choose.
    Fixed,
}

/// What has to happen for a changed condition to decide otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    /// This part of it has this truth.
    Operand(Span, bool),
    /// The old and the new comparison disagree. Both may be worked out twice.
    Limit,
}

/// What the switches of one file need to know.
pub struct Wiring<'w> {
    /// A number that is no bug's and no other file's. A file that runs as it loads reports it.
    pub file: usize,
    /// A bug's trigger has the bug's number plus this.
    pub first_trigger: usize,
    /// All numbers are below this.
    pub count: usize,
    /// The journal of a process whose environment was cleared.
    pub stray: &'w str,
}

pub struct Woven {
    pub text: String,
    /// Where each bug's switch stands in the text, and where its function's body does.
    pub bugs: Vec<(usize, Range<usize>, Range<usize>)>,
}

/// Text to put around a stretch of the source.
struct Wrap {
    span: Span,
    opening: String,
    closing: String,
}

impl Edit {
    /// Several edits of one function as one. Any that lies within another is left out.
    pub fn together(source: &Source, mut parts: Vec<Edit>) -> Option<Edit> {
        parts.sort_by_key(|it| it.span.start);
        parts.dedup_by(|next, last| next.span.start < last.span.end);
        let (start, body) = (parts.first()?.span.start, parts[0].body);
        let (mut after, mut end) = (String::new(), start);
        for part in &parts {
            after += &part.within(
                source,
                Span {
                    start: end,
                    ..part.span
                },
            );
            end = part.span.end;
        }
        Some(Edit {
            span: Span { start, end },
            after,
            form: Form::Each(parts),
            body,
        })
    }

    fn parts(&self) -> &[Edit] {
        match &self.form {
            Form::Each(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The file with this bug alone, and no switch.
    pub fn applied(&self, source: &Source) -> String {
        self.within(source, whole(source))
    }

    /// A stretch of the file that holds this bug, with the bug in it.
    pub fn within(&self, source: &Source, Span { start, end }: Span) -> String {
        let slice = |start, end| source.slice(Span { start, end });
        let (head, tail) = (slice(start, self.span.start), slice(self.span.end, end));
        format!("{head}{}{tail}", self.after)
    }

    pub fn trigger(&self) -> Option<Trigger> {
        match self.form {
            Form::Condition(trigger) => trigger,
            _ => None,
        }
    }

    pub fn can_be_switched(&self, language: LanguageId) -> bool {
        match self.form {
            Form::Fixed => false,
            Form::Each(ref parts) => parts.iter().all(|it| it.can_be_switched(language)),
            // Go has no conditional expression.
            Form::Value { statement, is_pure } if language == Go => statement.is_some() || is_pure,
            _ => true,
        }
    }
}

impl LanguageId {
    /// Whether a file reports that it was loaded, even if none of its functions runs.
    pub fn reports_loading(self) -> bool {
        matches!(self, Python | Typescript)
    }
}

/// Whether some new text for a file parses as well as the file does.
pub fn parses(language: LanguageId, source: &Source, text: &str) -> bool {
    let grammar = lang::of(language).grammar(&source.path).language();
    let is_valid = |text| lower::parse_valid(grammar, text).is_some();
    is_valid(text) || !is_valid(&source.text)
}

/// The file with each of `edits` behind the switch of its number.
pub fn weave(
    language: LanguageId,
    source: &Source,
    edits: &[(usize, &Edit)],
    wiring: &Wiring,
) -> Woven {
    let name = match language {
        Python | Rust => "mirror_audit_bug".to_owned(),
        _ => format!("mirrorAuditBug{}", wiring.file),
    };
    let parts = edits
        .iter()
        .flat_map(|&(number, edit)| edit.parts().iter().map(move |it| (number, it)));
    let edits = &Vec::from_iter(parts);
    let mut wraps = definitions(language, source, edits, wiring, &name);
    let first = wraps.len();
    let on = |number| match language {
        Java => format!("{name}.on({number})"),
        _ => format!("{name}({number})"),
    };
    for &(number, edit) in edits {
        wraps.push(Wrap::new(edit.body, "", ""));
        wraps.push(switch(language, source, edit, &name, &on(number)));
    }
    for &(number, edit) in edits {
        let on = on(wiring.first_trigger + number);
        wraps.extend(trigger(language, source, edit, &on));
    }
    // At one offset: what closes, innermost first; then what stands alone; then what opens, outermost first.
    let mut marks = Vec::new();
    for (at, Wrap { span, .. }) in wraps.iter().enumerate() {
        let rank = if span.start == span.end { 1 } else { 2 };
        marks.push(((span.start, rank, Reverse(span.end), at as isize), at, true));
        if rank == 2 {
            marks.push((
                (span.end, 0, Reverse(span.start), -(at as isize)),
                at,
                false,
            ));
        }
    }
    marks.sort_unstable();
    let (mut text, mut start, mut ranges) = (String::new(), 0, vec![0..0; wraps.len()]);
    for ((end, ..), at, opens) in marks {
        text += source.slice(Span { start, end });
        start = end;
        if opens {
            ranges[at].start = text.len();
        }
        text += if opens {
            &wraps[at].opening
        } else {
            &wraps[at].closing
        };
        ranges[at].end = text.len();
    }
    text += source.slice(Span {
        start,
        ..whole(source)
    });
    let each = edits.iter().zip(ranges[first..].chunks(2));
    let bugs = each.map(|(edit, pair)| (edit.0, pair[1].clone(), pair[0].clone()));
    Woven {
        text,
        bugs: bugs.collect(),
    }
}

impl Wrap {
    fn new(span: Span, opening: impl Into<String>, closing: &str) -> Self {
        Wrap {
            span,
            opening: opening.into(),
            closing: closing.to_owned(),
        }
    }

    fn at(start: u32, text: String) -> Self {
        Wrap::new(Span { start, end: start }, text, "")
    }
}

/// What stands before some code on its line.
pub fn line_head(source: &Source, code: Span) -> &str {
    let start = source.line_span(source.line(code.start)).start;
    let end = code.start;
    source.slice(Span { start, end })
}

fn whole(source: &Source) -> Span {
    Span {
        start: 0,
        end: source.text.len() as u32,
    }
}

fn switch(language: LanguageId, source: &Source, edit: &Edit, name: &str, on: &str) -> Wrap {
    let Edit { span, after, .. } = edit;
    let wrap = |opening: String, closing| Wrap::new(*span, opening, closing);
    match (&edit.form, language) {
        (Form::Opening(first), Python) => {
            let indent = line_head(source, *span);
            Wrap::at(span.start, format!("if {on}: {first}\n{indent}"))
        }
        (Form::Opening(first), Rust | Go) => {
            Wrap::at(edit.body.start + 1, format!(" if {on} {{ {first} }};"))
        }
        (Form::Opening(first), _) => {
            Wrap::at(edit.body.start + 1, format!(" if ({on}) {{ {first} }}"))
        }
        (Form::Statement, Python) => wrap(format!("if not {on}: "), ""),
        (Form::Statement, Rust | Go) => wrap(format!("if !{on} {{ "), " }"),
        (Form::Statement, _) => wrap(format!("{{ if (!{on}) {{ "), " } }"),
        (Form::Condition(_), Go) => wrap(format!("({on} && ({after}) || !{on} && ("), "))"),
        (
            &Form::Value {
                statement: Some(statement),
                ..
            },
            Go,
        ) => {
            let changed = edit.within(source, statement);
            Wrap::new(statement, format!("if {on} {{ {changed} }} else {{ "), " }")
        }
        (_, Go) => wrap(format!("{name}Pick({on}, {after}, "), ")"),
        (_, Python) => wrap(format!("(({after}) if {on} else ("), "))"),
        (_, Rust) => wrap(format!("(if {on} {{ {after} }} else {{ "), " })"),
        (_, Typescript | Java) => wrap(format!("({on} ? ({after}) : ("), "))"),
    }
}

fn trigger(language: LanguageId, source: &Source, edit: &Edit, on: &str) -> Option<Wrap> {
    let [and, or, not] = match language {
        Python => ["and", "or", "not "],
        _ => ["&&", "||", "!"],
    };
    Some(match edit.trigger()? {
        Trigger::Operand(span, true) => Wrap::new(span, "((", &format!(") {and} {not}{on})")),
        Trigger::Operand(span, false) => Wrap::new(span, "((", &format!(") {or} {on})")),
        Trigger::Limit => {
            let (before, after) = (source.slice(edit.span), &edit.after);
            let opening = format!("(({after}) != ({before}) {and} {on} {or} (");
            Wrap::new(edit.span, opening, "))")
        }
    })
}

/// The code of the switch itself.
fn definitions(
    language: LanguageId,
    source: &Source,
    edits: &[(usize, &Edit)],
    wiring: &Wiring,
    name: &str,
) -> Vec<Wrap> {
    let literal = |text: &str| serde_json::Value::from(text).to_string();
    let template = match language {
        Python => include_str!("python.in"),
        Typescript => include_str!("typescript.in"),
        Rust => include_str!("rust.in"),
        Go => include_str!("go.in"),
        Java => include_str!("java.in"),
    };
    let code = (template.replace("$NAME", name))
        .replace("$COUNT", &wiring.count.to_string())
        .replace("$STRAY", &literal(wiring.stray));
    let (header, file) = (header_end(language, source), wiring.file);
    let last = |code: String| Wrap::at(whole(source).end, format!("\n{code}"));
    match language {
        Python => {
            let code = format!("exec({}, {{}}); {name}({file})", literal(&code));
            let code = match header {
                0 => code + "\n",
                _ => format!("\n{code}"),
            };
            vec![Wrap::at(header, code)]
        }
        // The comment keeps a type checker off the file, and must come before all code.
        Typescript => {
            let opening = if header == 0 { "" } else { "\n" };
            vec![
                Wrap::at(header, format!("{opening}// @ts-nocheck\n")),
                last(format!("{code}{name}({file});\n")),
            ]
        }
        // In each function, since an inner module would not see it at the top of the file.
        Rust => {
            let mut bodies: Vec<_> = edits.iter().map(|it| it.1.body.start + 1).collect();
            bodies.sort_unstable();
            bodies.dedup();
            let each = bodies
                .into_iter()
                .map(|at| Wrap::at(at, code.replace('\n', " ")));
            let allowance = "#![allow(warnings, unused, unreachable_code)]".to_owned();
            each.chain([Wrap::at(header, allowance)]).collect()
        }
        Go => {
            let imports = r#"; import (mirrorAuditOs "os"; mirrorAuditStrconv "strconv"; mirrorAuditAtomic "sync/atomic")"#;
            let mut wraps = vec![Wrap::at(header, imports.to_owned()), last(code)];
            // A module from before Go 1.18 has no generics, and then loses only the bugs that need this.
            let is_picked =
                |form: &Form| matches!(form, Form::Value { statement, .. } if statement.is_none());
            if edits.iter().any(|it| is_picked(&it.1.form)) {
                wraps.push(last(format!(
                    "func {name}Pick[T interface{{}}](on bool, bug, own T) T {{ if on {{ return bug }}; return own }}\n"
                )));
            }
            wraps
        }
        Java => vec![last(code)],
    }
}

/// The end of what has to come first in a file.
fn header_end(language: LanguageId, source: &Source) -> u32 {
    let grammar = lang::of(language).grammar(&source.path).language();
    let Some(tree) = lower::parse(grammar, &source.text) else {
        return 0;
    };
    let (root, mut end) = (tree.root_node(), 0);
    for node in root.named_children(&mut root.walk()) {
        match node.kind() {
            "future_import_statement"
            | "hash_bang_line"
            | "inner_attribute_item"
            | "package_clause" => {}
            "comment" if language == Python => {}
            "expression_statement"
                if language == Python && node.child(0).is_some_and(|it| it.kind() == "string") => {}
            _ if node.is_extra() => continue,
            _ => break,
        }
        end = node.end_byte() as u32;
    }
    end
}
