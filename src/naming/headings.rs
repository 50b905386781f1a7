//! What makes two headings one column.
//!
//! A column's identity is its heading less its case, spacing and punctuation. For a heading in the
//! letters a to z, that is its SQL name too. Any other heading has an identity that Athena would not
//! take, and [`SqlNames`] says what its column is called.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::names::{MAX_COLUMN_STEM, column_name, normalise, spelt_in_ascii, told_apart};
use super::text::cut;

/// The signs that change what a heading means, as in `Age <18` and `Age 18+`.
const SIGNS: [char; 6] = ['<', '>', '≤', '≥', '+', '%'];

/// The words and signs of `text`, in lowercase and with `_` between them. Latin letters lose their
/// accents. In other scripts a mark makes another letter, so it stays.
pub(crate) fn heading_key(text: &str) -> String {
    // Normalising is slow, and a folder of records may have a million headings that need none.
    if text.chars().all(|letter| letter.is_ascii() && !SIGNS.contains(&letter)) {
        key_of_plain_text(text)
    } else {
        key_of_any_text(text)
    }
}

/// A short cut for ASCII with no signs. A test holds it to [`key_of_any_text`].
fn key_of_plain_text(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut key = Vec::from_iter(words.filter(|word| !word.is_empty())).join("_");
    key.make_ascii_lowercase();
    key
}

fn key_of_any_text(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.nfkd().flat_map(char::to_lowercase) {
        let follows_another_script = spaced.ends_with(|last: char| !last.is_ascii());
        match letter {
            _ if let Some(letters) = spelt_in_ascii(letter) => spaced.push_str(letters),
            _ if is_combining_mark(letter) && !follows_another_script => {}
            // Greek writes its last `s` in another way, which a capital does not show.
            'ς' => spaced.push('σ'),
            _ if letter.is_alphanumeric() || is_combining_mark(letter) => spaced.push(letter),
            _ if SIGNS.contains(&letter) => spaced.extend([' ', letter, ' ']),
            _ => spaced.push(' '),
        }
    }
    Vec::from_iter(spaced.split_ascii_whitespace()).join("_").nfc().collect()
}

/// The identity of one heading, before repeats are told apart. A heading such as `#` is its symbols.
pub(crate) fn column_id(heading: &str, position: usize) -> String {
    let mut key = heading_key(heading);
    if key.is_empty() {
        key = heading
            .nfkc()
            .filter(|letter| !letter.is_whitespace() && !letter.is_control())
            .collect();
    }
    match cut(&key, MAX_COLUMN_STEM).trim_end_matches('_') {
        "" => column_name(heading, position),
        id => id.to_owned(),
    }
}

/// One distinct identity for each heading.
pub(crate) fn column_ids(headings: &[impl AsRef<str>]) -> Vec<String> {
    let ids = headings.iter().enumerate().map(|(at, heading)| column_id(heading.as_ref(), at));
    told_apart(ids.collect())
}

/// Whether Athena can take the identity `id` for a column's name.
pub(crate) fn is_an_sql_name(id: &str) -> bool {
    id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) && !id.starts_with('_')
}

/// The SQL names of one table's columns, by their identities, wherever the two differ. Its JSON is a
/// stored format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SqlNames(pub BTreeMap<String, String>);

/// By table name. A table whose columns are all called by their identities has no entry.
pub(crate) type SqlNamesByTable = BTreeMap<String, SqlNames>;

impl SqlNames {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the column with the identity `id` is called.
    pub(crate) fn name_of<'a>(&'a self, id: &'a str) -> &'a str {
        self.0.get(id).map_or(id, String::as_str)
    }

    /// The identity of the column that is called `name`, if that is not `name` itself.
    pub(crate) fn id_of(&self, name: &str) -> Option<&String> {
        self.0.iter().find(|(_, text)| *text == name).map(|(id, _)| id)
    }
}

/// The first name that is not taken, from the one that a heading at `position` would have by itself.
pub(crate) fn next_free_name(
    heading: &str,
    position: usize,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    if !normalise(heading).is_empty() {
        return super::names::free_name(&column_name(heading, position), is_taken);
    }
    let mut names = (position..).map(|at| column_name(heading, at));
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_cut_for_ascii_gives_the_same_key() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5_000 {
            let text = String::from_iter((0..rng.usize(..8)).map(|_| char::from(rng.u8(..128))));
            assert_eq!(heading_key(&text), key_of_any_text(&text), "{text:?}");
        }
    }

    #[test]
    fn headings_are_alike_less_case_spacing_punctuation_and_unicode_form() {
        for (a, b) in [
            ("Amount", "amount (£)"),
            ("Café", "CAFE"),
            ("Сума, грн", " СУМА  грн."),
            ("ｶﾞｽ", "ガス"),
            ("Раи\u{306}он", "Район"),
            ("ΠΟΣΟΣ", "ποσος"),
            ("Age<18", "Age ＜ 18"),
        ] {
            assert_eq!(column_id(a, 0), column_id(b, 1));
        }
    }

    #[test]
    fn other_letters_marks_and_signs_make_other_headings() {
        for (a, b) in [
            ("金額", "人数"),
            ("ガス", "カス"),
            ("काम", "कम"),
            ("Сума 2025", "Борг 2025"),
            ("Age <18", "Age 18+"),
            ("Age <18", "Age >18"),
            ("Change", "Change %"),
            ("#", "£"),
        ] {
            assert_ne!(column_id(a, 0), column_id(b, 0));
        }
    }
}
