//! Turns the rarer ways of writing a value into the usual ones. The scan and the view apply the
//! same rewrites, and a view has only those that its files need, because its length is limited.

use std::borrow::Cow;
use std::sync::OnceLock;

use regex::Regex;

use super::sql::sql_text;

pub(super) struct Rewrite {
    pattern: &'static str,
    /// As Trino writes it, with `$1` for a group.
    replacement: &'static str,
    compiled: OnceLock<Regex>,
}

const fn rewrite(pattern: &'static str, replacement: &'static str) -> Rewrite {
    Rewrite { pattern, replacement, compiled: OnceLock::new() }
}

const SPACES: &str = r"[ \t\x{a0}\x{2000}-\x{200a}\x{202f}\x{205f}\x{3000}]+";

// A profile records these by position, so a change here needs a new scanner version.
pub(super) static FOR_NUMBERS: [Rewrite; 7] = [
    rewrite(SPACES, " "),
    rewrite(r"\x{2212}", "-"),
    rewrite(r"^([^-]+?) ?-$", "-$1"),
    rewrite(r"^([£$€]) ?\((.+)\)$", "($1$2)"),
    rewrite(r"^([^£$€]+?) ?([£$€])$", "$2$1"),
    rewrite(r"([0-9]) %", "$1%"),
    // Thousands set off by spaces. The fraction keeps phone numbers out.
    rewrite(r"^(€?-?[0-9]{1,3}) ([0-9]{3})(?: ([0-9]{3}))?(\.[0-9]+)$", "$1$2$3$4"),
];
/// These see values in lowercase.
pub(super) static FOR_MOMENTS: [Rewrite; 3] = [
    rewrite(SPACES, " "),
    rewrite(r"sept([^e]|$)", "sep$1"),
    rewrite(r"(:[0-9]{2}:[0-9]{2})[.,]([0-9]{1,3})[0-9]*", "$1.$2"),
];

/// The rewritten value, and a bit for each rewrite that changed it.
pub(super) fn apply(rewrites: &[Rewrite], value: &str) -> (String, u8) {
    let (mut value, mut used) = (value.to_owned(), 0);
    for (bit, Rewrite { pattern, replacement, compiled }) in rewrites.iter().enumerate() {
        let regex = compiled.get_or_init(|| Regex::new(pattern).expect("the patterns are fixed"));
        if let Cow::Owned(changed) = regex.replace_all(&value, *replacement)
            && changed != value
        {
            (value, used) = (changed, used | 1 << bit);
        }
    }
    (value, used)
}

/// SQL that applies the rewrites whose bits are in `used` to `text`.
pub(super) fn sql(rewrites: &[Rewrite], used: u8, text: String) -> String {
    let used = rewrites.iter().enumerate().filter(|(bit, _)| used >> bit & 1 == 1);
    used.fold(text, |text, (_, rewrite)| {
        format!(
            "regexp_replace({text}, {}, {})",
            sql_text(rewrite.pattern),
            sql_text(rewrite.replacement)
        )
    })
}
