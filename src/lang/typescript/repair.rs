//! TypeScript that the grammar would misread or reject.

use std::borrow::Cow;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use regex::Regex;

use crate::base::source::Span;
use crate::lang::lower::DISGUISE;
use crate::lang::{overwrite, overwrite_near};

/// `f<typeof import('x')>(y)` would be read as a comparison, with no error.
pub fn without_import_types(text: &str) -> Cow<'_, str> {
    static IMPORT_TYPE: LazyLock<Regex> = LazyLock::new(|| {
        let import = r#"import\(\s*["'][^"'\n]*["']\s*\)"#;
        let pattern = format!(r"(typeof[ \t\n]+{import})|({import})\.[A-Z]");
        Regex::new(&pattern).expect("is valid")
    });
    match text.contains("import(") {
        true => overwrite(text, &IMPORT_TYPE, "_"),
        false => Cow::Borrowed(text),
    }
}

pub fn mend(text: &str, errors: &[Span]) -> Option<String> {
    static MODIFIERS: LazyLock<Regex> = LazyLock::new(|| {
        let export_type = r"export (type) \*";
        let deferred = r"import (defer) \*|import (source) [\w$]+ from|import(\.defer|\.source)\(";
        let rare = r"static (accessor) \S|\w(<(?:[^<>()\n]|<[^<>()\n]*>)+>)\?\.\(";
        let attributes = r#"from ["'][^"'\n]*["'] (with \{[^{}\n]*\})"#;
        let variance = r"[<,]\s*(in out|in|out) [A-Z]";
        let generic_argument = r"\w<(<[A-Z][^<>\n]*>)\(";
        Regex::new(
            &[
                export_type,
                deferred,
                rare,
                attributes,
                variance,
                generic_argument,
            ]
            .join("|"),
        )
        .expect("is valid")
    });
    static AMPERSANDS: LazyLock<Regex> = LazyLock::new(|| Regex::new("&+").expect("is valid"));
    // `i < unique.length`, `using = 1`: the grammar takes these names for keywords.
    static NAMES: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\b(?:uniqu(e)|usin(g)|abstrac(t))(?:\s*[^\w\s$]|\s*$|\s+(?:as|in|of|instanceof|satisfies)\b)";
        Regex::new(pattern).expect("is valid")
    });
    // Without `;`, a signature such as `<T>(a: T): T` is read as the type arguments of the last line.
    static SIGNATURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"//.*|[\w>\]]([\r\n])\s*<[A-Z][^\n(]*>\(").expect("is valid"));
    let mended = overwrite_near(&overwrite(text, &MODIFIERS, " "), errors, &NAMES, DISGUISE);
    let mut mended = overwrite(&mended, &SIGNATURE, ";")
        .into_owned()
        .into_bytes();
    // JSX may hold `&` only as the start of an entity; `|` is valid wherever `&` is.
    let mut done = 0;
    for error in errors {
        let (start, end) = (error.start as usize, (error.end as usize).max(done));
        let line_start = text.get(done..start).and_then(|before| before.rfind('\n'));
        let from = done + line_start.unwrap_or(0);
        done = end + text.get(end..)?.find('\n').unwrap_or(text.len() - end);
        for found in AMPERSANDS.find_iter(text.get(from..done)?) {
            let at = from + found.start();
            if found.as_str() == "&" || at == start {
                mended[at..at + found.len()].fill(b'|');
            }
        }
        for (at, _) in text.get(from..done)?.match_indices(">`") {
            let arguments = type_arguments(text.as_bytes(), from + at);
            let bytes = arguments.and_then(|range| mended.get_mut(range));
            bytes.into_iter().for_each(|bytes| bytes.fill(b' '));
        }
    }
    String::from_utf8(mended).ok()
}

/// The type arguments of a template's tag, as in ``sql<Row[]>`...` ``, given where they close.
fn type_arguments(text: &[u8], close: usize) -> Option<RangeInclusive<usize>> {
    const LONGEST: usize = 2_000;
    let mut depth = 0;
    for at in (1..=close).rev().take(LONGEST) {
        match (text[at - 1], text[at]) {
            (_, b'`') | (b'<', b'/') => break,
            (before, b'>') if before != b'=' => depth += 1,
            (before, b'<') if depth == 1 => {
                let is_tagged = before.is_ascii_alphanumeric() || b"_$)".contains(&before);
                return is_tagged.then_some(at..=close);
            }
            (_, b'<') => depth -= 1,
            _ => {}
        }
    }
    None
}
