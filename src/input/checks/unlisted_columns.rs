//! In a folder with masks, a column that `_columns.csv` does not list must not show what a mask
//! hides. This is what one file can show of that; `desired/` holds it against the other files.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use super::interface::{Check, CheckContext, DataRow, FileSummary, FinalShape, Outcome, RowCheck};
use super::personal_values::{
    are_phone_numbers, is_a_bare_phone_number, looks_personal, mentions_a_contact,
};
use crate::input::plan::Privacy;
use crate::naming::spelling;
use crate::problem::{Problem, kinds};
use crate::types::Value;

pub(super) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    MASK_REWORDED_MIDWAY: Rejected,
        "Its column {column} is filled just where the masked column {masked} is not, so it could \
         hold the same personal data.",
        "The file waits until _columns.csv has a row for {column}, with Y under PII Data if it is \
         personal and N if it is not.";
    MASK_MAY_BE_COPIED: Rejected,
        "Its column {column} repeats the heading or the values of the masked column {masked}.",
        "The file waits until _columns.csv has a row for {column}, with Y under PII Data if it is \
         personal and N if it is not.";
    LOOKS_PERSONAL: Rejected,
        "Its column {column} holds what look like phone numbers, email addresses or National \
         Insurance numbers, and this folder masks personal data.",
        "The file waits until _columns.csv has a row for {column}, with Y under PII Data if it is \
         personal and N if it is not.";
}

/// Values in other rows are compared for this many of each column.
const VALUES_KEPT: usize = 1_000;
/// Shorter values, such as `Y` and `42`, are often equal by chance.
const TELLING_BYTES: usize = 4;
const DISTINCTIVE_BYTES: usize = 8;

struct UnlistedColumns<'a> {
    privacy: &'a Privacy,
    is_of_records: bool,
    masked: Vec<Column>,
    unlisted: Vec<(Column, Vec<Beside>)>,
}

/// What has been seen of one column.
#[derive(Default)]
struct Column {
    place: usize,
    values: u64,
    personal_values: u64,
    bare_phone_numbers: u64,
    /// The first and the last line with a value.
    lines: Option<[u64; 2]>,
    /// The hashes of its first texts.
    texts: HashSet<u64>,
}

/// How an unlisted column compares with one masked column, counted in rows.
#[derive(Clone, Default)]
struct Beside {
    both_filled: u64,
    equal: u64,
    /// It holds the masked value, which is long enough for that to tell.
    repeated: u64,
    /// It holds a masked value that chance could hardly give even once.
    has_a_distinctive_value: bool,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let (privacy, header) = (&context.plan.privacy, context.header);
    if !privacy.is_on() {
        return None;
    }
    let columns = (0..header.names.len()).map(|place| Column { place, ..Column::default() });
    let (masked, others): (Vec<_>, Vec<_>) =
        columns.partition(|column| privacy.may_cover(header, column.place, &BTreeMap::new()));
    let unlisted =
        others.into_iter().filter(|column| !privacy.listed.contains(&header.names[column.place]));
    let unlisted = unlisted.map(|column| (column, vec![Beside::default(); masked.len()])).collect();
    Some(Box::new(UnlistedColumns {
        privacy,
        is_of_records: context.records.is_some(),
        masked,
        unlisted,
    }))
}

impl RowCheck for UnlistedColumns<'_> {
    fn look_ahead(&mut self, _: &[u8]) -> bool {
        !self.unlisted.is_empty()
    }

    fn row(&mut self, data: &DataRow) {
        let hidden = Vec::from_iter(self.masked.iter_mut().map(|column| column.add(data)));
        for (column, besides) in &mut self.unlisted {
            let Some((text, _)) = column.add(data) else { continue };
            column.personal_values += u64::from(looks_personal(&text) || mentions_a_contact(&text));
            column.bare_phone_numbers += u64::from(is_a_bare_phone_number(&text));
            for (beside, masked) in besides.iter_mut().zip(&hidden) {
                masked.iter().for_each(|(masked, value)| beside.add(&text, masked, value));
            }
        }
    }

    fn finish(self: Box<Self>, shape: &FinalShape, summary: &mut FileSummary) -> Outcome {
        let header = shape.header;
        let mut shown = self.unlisted.iter().filter(|(column, _)| {
            column.values > 0
                && column.place < header.names.len()
                && !self.privacy.may_cover(header, column.place, &summary.personal)
        });
        Outcome::of(shown.find_map(|(column, besides)| {
            Some(self.objection(column, besides, shape)?.in_column(&header.names[column.place]))
        }))
    }
}

impl UnlistedColumns<'_> {
    fn objection(
        &self,
        column: &Column,
        besides: &[Beside],
        shape: &FinalShape,
    ) -> Option<Problem> {
        let names = &shape.header.names;
        let name = &names[column.place];
        if let Some(masked) = self.privacy.masked.iter().find(|text| is_numbered_after(name, text))
        {
            return Some(MASK_MAY_BE_COPIED.with("masked", masked));
        }
        for (masked, beside) in
            self.masked.iter().zip(besides).filter(|(column, _)| column.values > 0)
        {
            if column.repeats(masked, beside) {
                return Some(MASK_MAY_BE_COPIED.with("masked", &names[masked.place]));
            }
            if self.is_of_records
                && beside.both_filled == 0
                && column.takes_over_from(masked, shape.rows)
            {
                return Some(MASK_REWORDED_MIDWAY.with("masked", &names[masked.place]));
            }
        }
        // A plain `contact` in place of `contact.phone` is masked as that field, or waits for the other files.
        let stands_for_a_field = self.is_of_records
            && self
                .privacy
                .masked
                .iter()
                .any(|text| text.starts_with(&format!("{name}_")) && !names.contains(text));
        let is_personal = column.personal_values * 4 >= column.values
            || are_phone_numbers(column.bare_phone_numbers, column.values, name);
        (is_personal && !stands_for_a_field).then(|| LOOKS_PERSONAL.problem())
    }
}

/// Whether `name` is `masked` with another number at its end, as `name2` is `name`.
fn is_numbered_after(name: &str, masked: &str) -> bool {
    let [stem, other] = [name, masked]
        .map(|id| spelling(id.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_')));
    name.ends_with(|c: char| c.is_ascii_digit())
        && stem == other
        && !["", "column", "unnamed"].contains(&stem.as_str())
}

impl Column {
    /// Takes its cell of the row, and gives that in lowercase unless it has no value.
    fn add(&mut self, data: &DataRow) -> Option<(String, Value)> {
        let value = *data.values.get(self.place).filter(|value| !value.is_nothing())?;
        let text = data.row.get(self.place)?.trim().to_lowercase();
        self.values += 1;
        self.lines.get_or_insert([data.row.line; 2])[1] = data.row.line;
        if value == Value::Text && text.len() >= TELLING_BYTES && self.texts.len() < VALUES_KEPT {
            self.texts.insert(xxh3_64(text.as_bytes()));
        }
        Some((text, value))
    }

    fn repeats(&self, masked: &Self, beside: &Beside) -> bool {
        let is_a_copy = beside.both_filled >= 2 && beside.equal == beside.both_filled;
        let shared = self.texts.intersection(&masked.texts).count();
        is_a_copy
            || beside.has_a_distinctive_value
            || beside.repeated * 4 >= self.values
            || (shared > 0 && shared * 2 >= self.texts.len())
    }

    /// For two columns that no row fills together. Two rare keys may well never meet.
    fn takes_over_from(&self, masked: &Self, rows: u64) -> bool {
        let spans = self.lines.zip(masked.lines);
        spans.is_some_and(|(span, other)| span[0] > other[1] || other[0] > span[1])
            || (self.values + masked.values) * 2 >= rows
    }
}

impl Beside {
    /// `value` is what the `masked` text was read as.
    fn add(&mut self, text: &str, masked: &str, value: &Value) {
        self.both_filled += 1;
        self.equal += u64::from(text == masked);
        let is_text = *value == Value::Text;
        if masked.len() >= TELLING_BYTES
            && (text == masked || (is_text && has_the_words(text, masked)))
        {
            self.repeated += 1;
            self.has_a_distinctive_value |= looks_personal(masked)
                || (is_text && masked.len() >= DISTINCTIVE_BYTES && masked.contains(' '));
        }
    }
}

fn has_the_words(text: &str, words: &str) -> bool {
    text.match_indices(words).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + words.len()..].starts_with(char::is_alphanumeric)
    })
}
