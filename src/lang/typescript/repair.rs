//! TypeScript that the grammar would misread or reject.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::overwrite;
use crate::source::Span;

/// `f<typeof import('x')>(y)` would be read as a comparison, with no error.
pub fn without_import_types(text: &str) -> Cow<'_, str> {
    static IMPORT_TYPE: LazyLock<Regex> = LazyLock::new(|| {
        let import = r#"import\(\s*["'][^"'\n]*["']\s*\)"#;
        let pattern = format!(r"(typeof[ \t\n]+{import})|(?:[<|:]| as)[ \t\n]*({import})\.[A-Z]");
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
        let deferred = r"import (defer) \*";
        let attributes = r#"from ["'][^"'\n]*["'] (with \{[^{}\n]*\})"#;
        let variance = r"[<,]\s*(in out|in|out) [A-Z]";
        Regex::new(&[export_type, deferred, attributes, variance].join("|")).expect("is valid")
    });
    let mut mended = overwrite(text, &MODIFIERS, " ").into_owned().into_bytes();
    // JSX may hold `&` only as the start of an entity; `|` is valid wherever `&` is.
    let mut done = 0;
    for error in errors {
        let start = done.max(error.start as usize);
        done = done.max(error.end as usize);
        let stretch = mended.get_mut(start..done).unwrap_or_default();
        (stretch.iter_mut().filter(|byte| **byte == b'&')).for_each(|byte| *byte = b'|');
    }
    String::from_utf8(mended).ok()
}
