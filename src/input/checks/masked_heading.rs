//! A masked column's heading among the first rows, which shows that the header is not where it was
//! taken to be.

use std::collections::BTreeSet;

use super::interface::{Check, CheckContext, DataRow, FileSummary, FinalShape, Outcome, RowCheck};
use crate::naming::heading_key;
use crate::problem::{Problem, kinds};
use crate::types::Value;

pub(super) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    MASKED_HEADING_IN_A_ROW: Doubt(Unsafe),
        "{Line} has the heading of the masked column {column} as a value, so the real header may be \
         there.",
        "Delete the lines above the header, or correct header_row in _table.toml. If it is data, \
         give every column a row in _columns.csv.";
}

const ROWS_SEARCHED: u64 = 30;
const LONGEST_HEADING: usize = 512;

struct MaskedHeading<'a> {
    masked: &'a BTreeSet<String>,
    names: Vec<String>,
    rows: u64,
    found: Option<Problem>,
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    let privacy = &context.plan.privacy;
    let names = context.header.names.to_vec();
    let is_vouched_for =
        !context.plan.is_headerless() && names.iter().all(|name| privacy.listed.contains(name));
    if !privacy.is_on() || context.records.is_some() || is_vouched_for {
        return None;
    }
    Some(Box::new(MaskedHeading { masked: &privacy.masked, names, rows: 0, found: None }))
}

impl RowCheck for MaskedHeading<'_> {
    fn look_ahead(&mut self, _: &[u8]) -> bool {
        self.rows < ROWS_SEARCHED
    }

    fn row(&mut self, data: &DataRow) {
        self.rows += 1;
        if self.rows > ROWS_SEARCHED || self.found.is_some() {
            return;
        }
        let cells = data.row.cells().enumerate().filter(|(_, cell)| cell.len() <= LONGEST_HEADING);
        self.found = cells
            .map(|(at, cell)| (at, heading_key(cell)))
            .find(|(at, name)| self.masked.contains(name) && self.is_a_heading(*at, name, data))
            .map(|(_, name)| MASKED_HEADING_IN_A_ROW.at(data.at).in_column(&name));
    }

    fn finish(self: Box<Self>, _: &FinalShape, _: &mut FileSummary) -> Outcome {
        Outcome::of(self.found)
    }
}

impl MaskedHeading<'_> {
    /// Beside a masked column of phone numbers, `Phone` may well be how someone likes to be contacted.
    fn is_a_heading(&self, at: usize, name: &String, data: &DataRow) -> bool {
        let Some(masked_at) = self.names.iter().position(|text| text == name) else { return true };
        let is_a_value = data.row.get(masked_at).is_some_and(|cell| {
            cell.trim().is_empty() || cell.contains(|c: char| c.is_ascii_digit() || c == '@')
        });
        masked_at != at
            && !is_a_value
            && data.values.iter().all(|value| *value == Value::Text || value.is_nothing())
    }
}
