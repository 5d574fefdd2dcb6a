//! How the words in a cell are compared and listed.

/// A name without the emphasis, code marks, link or escapes that Markdown lets it wear.
pub fn bare(text: &str) -> String {
    let link = text.strip_prefix('[').and_then(|it| it.split_once("]("));
    let name = link.map_or(text, |(label, _)| label);
    name.trim_matches(['`', '*', '_', ' ']).replace('\\', "")
}

/// What two spellings of one name share.
pub fn key(text: &str) -> String {
    bare(text).to_lowercase()
}

/// What follows `keyword`, in any letter case, at the start of `text`.
pub fn after<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    let text = text.trim_start_matches(['`', '*', '_', ' ']);
    let (head, rest) = text.split_at_checked(keyword.len())?;
    let is_whole_word = !rest.starts_with(char::is_alphanumeric);
    (head.eq_ignore_ascii_case(keyword) && is_whole_word)
        .then(|| rest.trim_start_matches(['`', '*', '_', ' ']))
}

/// The words after a colon, unless there are none.
pub fn reason(rest: &str) -> Option<&str> {
    let reason = rest.strip_prefix([':', '：'])?;
    says_something(reason).then(|| reason.trim())
}

/// A dash or a row of dots only stands in for words.
pub fn says_something(text: &str) -> bool {
    text.contains(char::is_alphanumeric)
}

/// The items between commas. A comma in a code span or between brackets belongs to its item.
pub fn list(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let (mut start, mut depth, mut in_code) = (0, 0_usize, false);
    let last_closer = text.rfind([')', ']', '}']);
    let last_tick = text.rfind('`');
    for (at, character) in text.char_indices() {
        match character {
            '`' => in_code = !in_code && Some(at) < last_tick,
            _ if in_code => {}
            '(' | '[' | '{' if Some(at) < last_closer => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            ',' | '，' | '、' | '،' if depth == 0 => {
                items.push(text[start..at].trim());
                start = at + character.len_utf8();
            }
            _ => {}
        }
    }
    items.push(text[start..].trim());
    items.retain(|item| !item.is_empty());
    items
}
