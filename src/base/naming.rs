//! What ordinary English suggests in the names of outside code, of fields and of error types.
//! No flag depends on what the project calls its own functions and variables.

use compact_str::CompactString;

/// The lower-case words of `snake_case`, `camelCase` or a sentence.
pub fn words(name: &str) -> impl Iterator<Item = CompactString> {
    let mut characters = name.chars();
    std::iter::from_fn(move || {
        let mut previous = characters.find(|character| character.is_alphabetic())?;
        let mut word = CompactString::default();
        word.push(previous.to_ascii_lowercase());
        loop {
            let mut ahead = characters.clone();
            let Some(next) = ahead.next().filter(|next| next.is_alphabetic()) else {
                break;
            };
            // In `OSError`, the last capital starts a word; in `IDs` it does not.
            let mut lower_case = ahead.take(2).take_while(|after| after.is_lowercase());
            if next.is_uppercase() && (previous.is_lowercase() || lower_case.nth(1).is_some()) {
                break;
            }
            characters.next();
            word.push(next.to_ascii_lowercase());
            previous = next;
        }
        Some(word)
    })
}

fn starts_with_any(name: &str, openings: &[&str]) -> bool {
    words(name)
        .next()
        .is_some_and(|first| openings.contains(&first.as_str()))
}

fn has_any(name: &str, wanted: &[&str]) -> bool {
    words(name).any(|word| wanted.contains(&word.as_str()))
}

fn has_stem(name: &str, stems: &[&str]) -> bool {
    words(name).any(|word| stems.iter().any(|stem| word.starts_with(stem)))
}

/// Says that it asserts, wherever it is defined.
pub fn is_assertion(name: &str) -> bool {
    // This is asked of every call, and nearly always the answer is no.
    let may_be = name
        .as_bytes()
        .windows(5)
        .any(|part| part.eq_ignore_ascii_case(b"ssert") || part.eq_ignore_ascii_case(b"xpect"));
    may_be && (has_any(name, &["assert", "asserts"]) || starts_with_any(name, &["expect"]))
}

pub fn is_type_assertion(name: &str) -> bool {
    has_any(
        name,
        &["assert", "expect", "equal", "equals", "exact", "check"],
    )
}

/// May well assert, when nothing else is known of it.
pub fn may_assert(name: &str) -> bool {
    is_assertion(name)
        || starts_with_any(
            name,
            &[
                "verify", "should", "must", "check", "ensure", "wait", "raise", "raises", "require",
            ],
        )
}

/// Asks a question. To drop the answer makes sense only if the call is a matcher.
pub fn may_be_matcher(name: &str) -> bool {
    starts_with_any(
        name,
        &[
            "is", "has", "to", "contains", "matches", "equal", "equals", "cmp", "until",
        ],
    )
}

pub fn is_test_kit(package: &str) -> bool {
    has_stem(package, &["test", "assert", "expect", "pytest"])
}

/// A type of error that says an input was refused.
pub fn is_rejection(class: &str) -> bool {
    has_stem(class, &["valid", "verif", "check", "assert"])
}

/// `customerId` for `getCustomerId`.
pub fn field_of_getter(getter: &str) -> Option<String> {
    let (first, rest) = getter.strip_prefix("get")?.split_at_checked(1)?;
    first
        .starts_with(char::is_uppercase)
        .then(|| first.to_lowercase() + rest)
}

pub fn is_decoder(name: &str) -> bool {
    name.ends_with("decode") || matches!(name, "from_utf8" | "fromstring")
}

/// `ValueError`, and not a variable that holds one.
pub fn is_error_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && is_error(name)
}

pub fn is_error(name: &str) -> bool {
    has_any(
        name,
        &[
            "err",
            "error",
            "errors",
            "stderr",
            "exception",
            "failure",
            "warning",
            "warnings",
        ],
    )
}

/// A message or value that reports a failure.
pub fn reports_failure(text: &str) -> bool {
    let denied = has_any(text, &["no", "without"]);
    !denied
        && has_any(
            text,
            &[
                "error",
                "failed",
                "invalid",
                "denied",
                "unauthorized",
                "forbidden",
            ],
        )
}

pub fn is_status(name: &str) -> bool {
    has_any(name, &["status", "code", "returncode", "exit", "rc"])
}

pub fn is_exit_code(name: &str) -> bool {
    has_any(name, &["exit", "returncode", "rc"])
}

/// Names a file of type-level tests, such as `types.test.ts`.
pub fn is_about_types(file_name: &str) -> bool {
    file_name.contains(".test.") && has_any(file_name, &["type", "types", "typescript", "typings"])
}

/// Names a file whose tests use real services: `ChatIT.java`, `tests/e2e/`.
pub fn is_end_to_end(path: &str) -> bool {
    let mut words = path.split(['/', '_', '-', '.']);
    words.any(|it| {
        matches!(it, "e2e" | "live") || it.ends_with("IT") && it.contains(char::is_lowercase)
    })
}

/// Names a function whose answer may well be "no" or "none".
pub fn is_question(name: &str) -> bool {
    starts_with_any(
        name,
        &["is", "has", "can", "find", "search", "list", "extract"],
    )
}

/// Names a function that is there to make an object.
pub fn is_factory(name: &str) -> bool {
    starts_with_any(name, &["new", "build", "create", "make"])
}

/// A variable of the environment, or an option, such as `UPDATE_GOLDEN`.
pub fn asks_to_record(switch: &str) -> bool {
    has_stem(
        switch,
        &[
            "update",
            "regen",
            "bless",
            "overwrite",
            "record",
            "golden",
            "snapshot",
        ],
    )
}

pub fn is_snapshot_path(text: &str) -> bool {
    text.contains(['/', '.']) && has_any(text, &["snap", "snapshot", "snapshots"])
}

/// Whether an outside function could well give another answer the next time.
pub fn may_vary(name: &str) -> bool {
    has_stem(
        name,
        &[
            "rand", "seed", "shuffle", "hash", "sha", "digest", "uuid", "cach", "memo",
        ],
    )
}

/// A name that is safe to put in a sentence. Anything but an identifier could be a user's long text.
pub fn plain(name: &str) -> Option<&str> {
    let is_letter = |each: char| each.is_alphanumeric() || "_$-.:".contains(each);
    ((1..=60).contains(&name.len()) && name.chars().all(is_letter)).then_some(name)
}

/// Such a name in backticks, or else other words.
pub fn quoted(name: Option<&str>, otherwise: &str) -> String {
    (name.and_then(plain)).map_or(otherwise.to_owned(), |name| format!("`{name}`"))
}

pub fn is_constant(name: &str) -> bool {
    !name.contains(char::is_lowercase)
}

/// Whether a name says that it is about logging, timing or set-up.
pub fn is_about_surroundings(name: &str) -> bool {
    const WORDS: &str = "log logger logging delay timeout sleep backoff interval wait now clock \
        config settings options setup init create env environment dir path url client test";
    words(name).any(|word| WORDS.split(' ').any(|it| it == word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_split_at_case_and_punctuation() {
        assert_eq!(
            words("_parseHTTP2 status_code").collect::<Vec<_>>(),
            ["parse", "http", "status", "code"]
        );
        assert_eq!(
            words("OSError IDs").collect::<Vec<_>>(),
            ["os", "error", "ids"]
        );
    }

    #[test]
    fn a_word_inside_another_is_no_assertion() {
        assert!(is_assertion("assertMatchesContract"));
        assert!(!is_assertion("expected_total"));
    }
}
