//! What a file, or several together, gave a table.

use std::fmt;
use std::rc::Rc;

use chrono::NaiveDate;
use foldhash::HashMap;

use crate::types::Sum;

#[derive(Clone, Debug, Default)]
pub(crate) struct Receipt {
    pub rows: u64,
    /// The first and the last.
    pub days: Option<[NaiveDate; 2]>,
    /// By the column's name in the catalog, in the table's order.
    pub sums: Vec<(Rc<String>, Sum)>,
}

impl Receipt {
    pub(crate) fn sum(&self, column: &str) -> Option<Sum> {
        self.sums.iter().find(|(sum, _)| **sum == column).map(|(_, sum)| *sum)
    }

    pub(crate) fn of_all<'a>(receipts: impl Iterator<Item = &'a Self>) -> Self {
        let mut all = Self::default();
        let mut places = HashMap::default();
        for receipt in receipts {
            all.rows += receipt.rows;
            all.days = all
                .days
                .into_iter()
                .chain(receipt.days)
                .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
            for (column, sum) in &receipt.sums {
                let place = *places.entry(column).or_insert(all.sums.len());
                match all.sums.get_mut(place) {
                    Some((_, total)) => *total = total.plus(*sum),
                    None => all.sums.push((column.clone(), *sum)),
                }
            }
        }
        all
    }

    /// Such as `5 Jan 2026 to 25 Jan 2026`.
    pub(crate) fn period(&self) -> Option<String> {
        let [first, last] = self.days?.map(|day| day.format("%-d %b %Y").to_string());
        Some(if first == last { first } else { format!("{first} to {last}") })
    }
}

/// Its dates and sums, on one line.
impl fmt::Display for Receipt {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let sums = self.sums.iter().map(|(column, sum)| format!("{column} {sum}"));
        out.write_str(&Vec::from_iter(self.period().into_iter().chain(sums)).join("; "))
    }
}
