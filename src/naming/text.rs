//! Fits users' text and our counts into sentences.

/// At most `bytes` of `text`, ending on a whole character.
pub(crate) fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Like [`cut`], but shows that something is missing.
pub(crate) fn shorten(text: &str, bytes: usize) -> String {
    if text.len() > bytes { format!("{}…", cut(text, bytes)) } else { text.to_owned() }
}

/// The first few of `items`, for a sentence.
pub(crate) fn listed(items: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 12;
    let shown = items
        .iter()
        .take(SHOWN)
        .map(|item| shorten(item.as_ref(), 80))
        .collect::<Vec<_>>()
        .join(", ");
    if items.len() > SHOWN { format!("{shown} and {} more", items.len() - SHOWN) } else { shown }
}

/// `1 row`, `1,200 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// `1,200`.
pub(crate) fn grouped(count: u64) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// Users' text with anything that could steer a terminal, or reverse a line, spelt out.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match steers(character) {
            true => safe.extend(character.escape_default()),
            false => safe.push(character),
        }
    }
    safe
}

fn steers(character: char) -> bool {
    let is_a_direction_mark = matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}');
    let overrides = matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    character.is_control() || is_a_direction_mark || overrides
}

/// The same JSON, with the characters that [`printable`] spells out written as escapes.
pub(crate) fn printable_json(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        // JSON already escapes those below a space, so any such is part of its layout.
        match character > ' ' && steers(character) {
            true => safe.push_str(&format!("\\u{:04x}", u32::from(character))),
            false => safe.push(character),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    #[test]
    fn json_keeps_its_meaning_and_cannot_steer_a_terminal() {
        let value = serde_json::json!(["a\u{202e}b\u{9b}\u{1b}\n£"]);
        let safe = super::printable_json(&format!("{value:#}"));
        assert_eq!(safe, "[\n  \"a\\u202eb\\u009b\\u001b\\n£\"\n]");
        assert_eq!(serde_json::from_str::<serde_json::Value>(&safe).unwrap(), value);
    }
}
