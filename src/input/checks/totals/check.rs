//! The two readings of the check on totals, and what they find.

use super::clues::Clues;
use super::label::may_have_a_label;
use super::ledger::Ledger;
use crate::input::Totals;
use crate::input::checks::interface::{
    Check, CheckContext, DataRow, FinalShape, Findings, RowCheck,
};
use crate::problem::{At, Cure, Kind, Problem, kinds};

pub(in crate::input::checks) const CHECK: Check = Check { kinds: KINDS, start };

kinds! {
    TOTALS_ROW: Doubt(Safe), "{At}: a total of other rows, so a sum would count them twice.",
        "Delete it, or put totals = \"drop\" in _table.toml to leave totals out. If it belongs \
         there, put totals = \"keep\".";
    TOTAL_DOES_NOT_ADD_UP: Doubt(Safe),
        "{At}: labelled as a total, but not the sum of the other rows.",
        "Check that no rows are missing, and delete it. If it is data, put totals = \"keep\" in \
         _table.toml.";
    TOO_MANY_TOTALS: Doubt(Safe), "From {line} on, there are too many possible totals to check.",
        "Export the file without its totals, or if it has none, put totals = \"keep\" in \
         _table.toml.";
    DROPPED_TOTAL: Repair, "{At}: a total of other rows, left out as the totals setting says.", "";
}

fn start<'a>(context: &CheckContext<'a, '_>) -> Option<Box<dyn RowCheck + 'a>> {
    Some(match (context.options.totals, context.telling_columns) {
        (Totals::Keep, _) => return None,
        (_, None) => Box::new(Clues::new(context.header.names.len())),
        (setting, Some(telling)) => Box::new(Arithmetic {
            ledger: Ledger::new(telling.to_vec()),
            drops: setting == Totals::Drop,
            place: if context.records.is_some() { At::Record } else { At::Line },
        }),
    })
}

impl RowCheck for Clues {
    fn look_ahead(&mut self, text: &[u8]) -> bool {
        self.rules_out_labels = !may_have_a_label(text);
        true
    }

    fn row(&mut self, data: &DataRow) {
        self.add(data.row, data.first, data.values);
    }

    fn finish(self: Box<Self>, _: &FinalShape, found: &mut Findings) {
        found.telling_columns = self.telling_columns();
    }
}

struct Arithmetic {
    ledger: Ledger,
    drops: bool,
    place: fn(u64) -> At,
}

impl RowCheck for Arithmetic {
    fn row(&mut self, data: &DataRow) {
        self.ledger.add(data.row, data.values);
    }

    fn gap(&mut self) {
        self.ledger.note_break();
    }

    fn finish(self: Box<Self>, _: &FinalShape, found: &mut Findings) {
        let Self { ledger, drops, place } = *self;
        let totals = ledger.finish();
        found.problems.extend(on_lines(&TOTAL_DOES_NOT_ADD_UP, &totals.unproven_lines, place));
        found.problems.extend(on_lines(&TOO_MANY_TOTALS, totals.unchecked_from.as_slice(), place));
        if drops {
            found.problems.extend(on_lines(&DROPPED_TOTAL, &totals.lines, place));
            found.lines_to_drop = totals.lines;
        } else {
            let problem = on_lines(&TOTALS_ROW, &totals.lines, place);
            found.problems.extend(problem.map(|problem| problem.cured_by([Cure::DropTotals])));
        }
    }
}

fn on_lines(kind: &'static Kind, lines: &[u64], place: fn(u64) -> At) -> Option<Problem> {
    Some(kind.at(place(*lines.first()?)).on_rows(lines.len() as u64))
}
