//! What one file's columns add up to. The cache stores these, so they are kept short.

use std::rc::Rc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::types::{DateOrder, NumberForm, Sum};

/// What most of a column holds, in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Content {
    Empty,
    Text,
    /// Amounts or counts.
    Quantity,
    /// Numbers that mean nothing added up, such as references and years.
    Code,
    Date,
    /// It looks like personal data.
    Personal,
}

impl Content {
    pub(crate) const ALL: [Self; 6] =
        [Self::Empty, Self::Text, Self::Quantity, Self::Code, Self::Date, Self::Personal];

    pub(crate) fn is_number_or_date(self) -> bool {
        matches!(self, Self::Quantity | Self::Code | Self::Date)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Figures {
    /// In the order of the columns. A masked column has none.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub amounts: Rc<[Amounts]>,
    /// Set where its folder has no room for all its sums. See [`Self::keep_first_sums`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trimmed: Option<Trimmed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<Days>,
    /// Whether a column is mostly sentences. It is used only as a sheet is chosen.
    #[serde(skip)]
    pub has_prose: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub key_lengths: Vec<KeyLengths>,
}

/// What is remembered of the sums that a file had no room for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Trimmed {
    /// The place of the first column that lost its sum.
    pub from: usize,
    /// How many columns of amounts the file has in all.
    pub summed_columns: usize,
}

impl Figures {
    /// Forgets the figures of the columns after the first `most` that have any, except those that
    /// show something wrong with the file.
    pub(crate) fn keep_first_sums(&mut self, most: usize, summed_columns: usize) {
        let Some(first_to_go) = self.amounts.get(most).map(|amounts| amounts.column) else {
            return;
        };
        let from = self.trimmed.map_or(first_to_go, |earlier| earlier.from.min(first_to_go));
        self.trimmed = Some(Trimmed { from, summed_columns });
        let kept = self
            .amounts
            .iter()
            .filter(|amounts| amounts.column < from || amounts.shows_a_problem());
        self.amounts = kept.cloned().collect();
    }

    /// Whether the file would give more sums if it were read again with room for `most`.
    pub(crate) fn has_fewer_sums_than(&self, most: usize) -> bool {
        self.trimmed.is_some_and(|Trimmed { from, .. }| {
            self.amounts.partition_point(|amounts| amounts.column < from) < most
        })
    }
}

/// How many sums each file may keep, in a folder of that many `files`. All are held in memory. The
/// number changes only in large steps, since a rise has wide files read again.
pub(crate) fn most_sums_a_file(files: usize) -> usize {
    const SUMS_A_FOLDER: usize = 1 << 18;
    const FEWEST: usize = 40;
    (SUMS_A_FOLDER / files.next_power_of_two()).max(FEWEST)
}

/// The shortest values of a key column that are all digits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct KeyLengths {
    pub column: usize,
    pub with_zeros: Option<usize>,
    pub without_zeros: Option<usize>,
}

/// The numbers of one column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "StoredAmounts", into = "StoredAmounts")]
pub(crate) struct Amounts {
    pub column: usize,
    pub sum: Sum,
    /// The middle size of those that are not zero, or 0 if there are too few to tell.
    pub median: f32,
    /// Of those that are not zero.
    pub percent_negative: u8,
    /// Their currencies, and whether any is marked `CR` or `DR`.
    pub forms: NumberForm,
    /// The first line and the count of the values with digits that the sum cannot be trusted to have.
    pub unread: Option<Box<(u64, u64)>>,
}

impl Amounts {
    /// Whether some amounts are marked `DR`, and none `CR`.
    pub(crate) fn has_only_debits(&self) -> bool {
        self.forms & (NumberForm::DEBIT | NumberForm::CREDIT) == NumberForm::DEBIT
    }

    pub(crate) fn mixes_currencies(&self) -> bool {
        (self.forms & NumberForm::CURRENCY).bits().count_ones() > 1
    }

    fn shows_a_problem(&self) -> bool {
        self.unread.is_some() || self.has_only_debits() || self.mixes_currencies()
    }
}

type StoredAmounts = (usize, Sum, f32, u8, u16, Option<Box<(u64, u64)>>);

impl From<StoredAmounts> for Amounts {
    fn from((column, sum, median, percent_negative, forms, unread): StoredAmounts) -> Self {
        Self {
            column,
            sum,
            median,
            percent_negative,
            forms: NumberForm::from_bits_truncate(forms),
            unread,
        }
    }
}

impl From<Amounts> for StoredAmounts {
    fn from(amounts: Amounts) -> Self {
        (
            amounts.column,
            amounts.sum,
            amounts.median,
            amounts.percent_negative,
            amounts.forms.bits(),
            amounts.unread,
        )
    }
}

/// The first and last day in the file's main column of dates, as numbers such as 20260131.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Days {
    pub column: usize,
    pub day_first: [u32; 2],
    pub month_first: [u32; 2],
    /// The order that the file itself shows, or that its settings give.
    pub order: Option<DateOrder>,
}

impl Days {
    /// `None` if it depends on an order that neither the file nor `otherwise` gives.
    pub(crate) fn span(self, otherwise: Option<DateOrder>) -> Option<[NaiveDate; 2]> {
        let span = match self.order.or(otherwise) {
            Some(DateOrder::MonthFirst) => self.month_first,
            None if self.day_first != self.month_first => return None,
            _ => self.day_first,
        };
        let [first, last] = span
            .map(|day| NaiveDate::from_ymd_opt((day / 10_000) as i32, day / 100 % 100, day % 100));
        Some([first?, last?])
    }
}
