//! What people read: the status page, alerts and metrics. All of it is pure.

mod alert;
mod metrics;
mod page;

pub(crate) use alert::{Alert, Told};
pub(crate) use metrics::Metrics;
pub(crate) use page::{Page, SAMPLE_ROWS, SAMPLED_TABLES};

/// Users' text with anything that could steer a terminal, or reverse a line, spelt out.
pub(crate) fn printable(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// `1 row`, `1,200 rows`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    let digits = count.to_string();
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    format!("{} {noun}{}", groups.join(","), if count == 1 { "" } else { "s" })
}
