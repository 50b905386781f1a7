//! Has a file read as often as its verdict needs. A clean file is read once.

use super::check::{Leads, ReadResult};
use super::dialect::DialectHints;
use super::reader::Reader;
use super::tokens::Row;
use super::totals::Ledger;
use crate::input::{ReadOptions, Remark, RemarkKind, Settled, Totals, Verdict};

/// What the next reading is for. They come in this order, and most are passed over.
enum Purpose {
    First,
    /// To try backslashes as escapes. It holds the first reading.
    Escapes(Box<ReadResult>),
    /// To read just one of several tables.
    OneTable,
    /// To check the arithmetic, given the telling columns.
    Arithmetic(Vec<bool>),
    /// To count and profile the rows without their totals and footnotes.
    Last,
}

pub(crate) struct Judge<'a> {
    options: &'a ReadOptions,
    hints: DialectHints,
    settled: Settled,
    purpose: Purpose,
    /// What earlier readings found that the last will not.
    remarks: Vec<Remark>,
}

impl<'a> Judge<'a> {
    pub(crate) fn new(options: &'a ReadOptions, hints: DialectHints) -> Self {
        Self {
            options,
            hints,
            settled: Settled::default(),
            purpose: Purpose::First,
            remarks: Vec::new(),
        }
    }

    /// The verdict on a file that is already in memory. If there are rows, `each` is then given
    /// them.
    pub(crate) fn read_all(
        options: &'a ReadOptions,
        hints: DialectHints,
        bytes: &[u8],
        mut each: impl FnMut(&Row),
    ) -> Verdict {
        let mut judge = Self::new(options, hints);
        let scan = loop {
            let mut reader = judge.reader();
            reader.feed(bytes, &mut |_| {});
            let result = reader.finish(&mut |_| {});
            if let Some(verdict) = judge.consider(result) {
                break verdict?;
            }
        };
        let mut reader = Reader::new(options, hints, &scan.settled);
        reader.feed(bytes, &mut each);
        reader.finish(&mut each);
        Ok(scan)
    }

    /// The reader to feed the whole file to next.
    pub(crate) fn reader(&self) -> Reader<'_> {
        let ledger = match &self.purpose {
            Purpose::Arithmetic(telling) => Some(Ledger::new(telling.clone())),
            _ => None,
        };
        Reader::new(self.options, self.hints, &self.settled).with_ledger(ledger)
    }

    /// Takes what that reader found. `None` asks for another reading.
    pub(crate) fn consider(&mut self, result: ReadResult) -> Option<Verdict> {
        match std::mem::replace(&mut self.purpose, Purpose::Last) {
            Purpose::First if result.leads.suspects_escapes => {
                self.settled.escapes = true;
                self.read_again(Purpose::Escapes(Box::new(result)))
            }
            Purpose::First => self.choose_table(result),
            Purpose::Escapes(plain) => {
                let is_clean = result
                    .verdict
                    .as_ref()
                    .is_ok_and(|scan| !scan.has_remark(RemarkKind::LooseQuote));
                self.settled.escapes = is_clean && result.leads.has_escaped_quote;
                self.choose_table(if self.settled.escapes { result } else { *plain })
            }
            Purpose::OneTable => self.look_for_totals(result),
            Purpose::Arithmetic(_) => self.drop_rows(result),
            Purpose::Last => Some(self.conclude(result.verdict)),
        }
    }

    fn read_again(&mut self, purpose: Purpose) -> Option<Verdict> {
        self.purpose = purpose;
        None
    }

    fn choose_table(&mut self, mut result: ReadResult) -> Option<Verdict> {
        let Some(choice) = result.leads.table.take() else { return self.look_for_totals(result) };
        (self.settled.header_line, self.settled.end_line) =
            (choice.header_line, Some(choice.end_line));
        self.remarks
            .extend(Remark::on_lines(RemarkKind::StackedTables, choice.lost_line.as_slice()));
        self.read_again(Purpose::OneTable)
    }

    fn look_for_totals(&mut self, mut result: ReadResult) -> Option<Verdict> {
        match result.leads.telling_columns.take() {
            Some(telling) if result.verdict.is_ok() && self.options.totals != Totals::Keep => {
                self.read_again(Purpose::Arithmetic(telling))
            }
            _ => self.drop_rows(result),
        }
    }

    fn drop_rows(&mut self, result: ReadResult) -> Option<Verdict> {
        let Leads { totals, footnotes, .. } = result.leads;
        let drops_totals = self.options.totals == Totals::Drop;
        let findings = [
            (
                if drops_totals { RemarkKind::DroppedTotal } else { RemarkKind::TotalsRow },
                &totals.lines[..],
            ),
            (RemarkKind::TotalDoesNotAddUp, &totals.unproven_lines),
            (RemarkKind::TooManyTotals, totals.unchecked_from.as_slice()),
            (RemarkKind::Footnote, &footnotes),
        ];
        self.remarks
            .extend(findings.into_iter().filter_map(|(kind, lines)| Remark::on_lines(kind, lines)));
        let mut dropped = if drops_totals { [totals.lines, footnotes].concat() } else { footnotes };
        if dropped.is_empty() || result.verdict.is_err() {
            return Some(self.conclude(result.verdict));
        }
        dropped.sort_unstable();
        self.settled.dropped_lines = dropped;
        self.read_again(Purpose::Last)
    }

    fn conclude(&mut self, verdict: Verdict) -> Verdict {
        let mut scan = verdict?;
        scan.remarks.append(&mut self.remarks);
        scan.remarks.sort_by_key(Remark::weight);
        Ok(scan)
    }
}
