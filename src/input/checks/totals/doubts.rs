//! Arithmetic that chance does not explain, among rows that look like records.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::amount::{common_step, is_long};
use super::ledger::{Cell, Ledger, Role};
use super::signs::MOST_CATEGORIES;

const COLUMNS_SEARCHED: usize = 12;
/// An agreement counts if chance would give it in fewer than one such file in this many.
const ODDS: f64 = 2_000.0;

pub(super) struct Records<'a> {
    ledger: &'a Ledger,
    /// The entries that are not already known for totals.
    entries: Vec<usize>,
    amounts: Vec<usize>,
    identities: Vec<usize>,
}

impl<'a> Records<'a> {
    pub(super) fn new(ledger: &'a Ledger, roles: &[Role], entries: Vec<usize>) -> Self {
        let [amounts, identities] = [Role::Amount, Role::Identity].map(|role| {
            (0..roles.len()).filter(|&at| roles[at] == role).take(COLUMNS_SEARCHED).collect()
        });
        Self { ledger, entries, amounts, identities }
    }

    fn amounts(&self, column: usize) -> impl Iterator<Item = i64> + Clone {
        self.entries.iter().map(move |&entry| self.ledger.row(entry)[column].amount())
    }

    /// Half of the column's sum, if a part that is exactly that would be more than chance.
    fn half(&self, column: usize) -> Option<i64> {
        let sum = self.amounts(column).fold(0, i64::wrapping_add);
        (sum % 2 == 0 && is_long(sum / 2)).then_some(sum / 2)
    }

    /// Fixed fees make few different sums, so they agree by chance however many digits they have.
    fn is_fine_grained(&self, column: usize, amount: i64) -> bool {
        amount.unsigned_abs() / common_step(self.amounts(column)) >= 100
    }

    /// The line of a row that equals the sum of all the others, and the column in which it does.
    pub(super) fn sum_of_the_rest(&self) -> Option<(u64, usize)> {
        self.amounts.iter().find_map(|&column| {
            let half = self.half(column)?;
            let (largest, line) = self.ledger.columns[column].largest;
            if largest == half {
                return Some((line, column));
            }
            let others: Vec<i64> =
                self.amounts(column).filter(|&amount| amount != 0 && amount != half).collect();
            let place = self.amounts(column).position(|amount| amount == half)?;
            let is_at_an_end = place == 0 || place + 1 == self.entries.len();
            let are_different =
                others.len() >= 3 && BTreeSet::from_iter(&others).len() == others.len();
            let is_alone = self.amounts(column).filter(|&amount| amount == half).count() == 1;
            let tells = self.is_fine_grained(column, half) || (is_at_an_end && are_different);
            let entry = self.entries[place];
            (is_alone && others.len() >= 2 && tells && !self.ledger.is_a_run(entry))
                .then(|| (self.ledger.entries[entry].line, column))
        })
    }

    /// The lines of a category that is exactly half of the whole, the column of amounts, and the column
    /// that names the category.
    pub(super) fn category_of_all(&self) -> Option<(Vec<u64>, usize, usize)> {
        if self.entries.iter().any(|&entry| self.ledger.is_a_run(entry)) {
            return None;
        }
        self.amounts.iter().find_map(|&column| {
            let half = self.half(column).filter(|&half| self.is_fine_grained(column, half))?;
            self.identities
                .iter()
                .find_map(|&names| Some((self.category(names, column, half)?, column, names)))
        })
    }

    fn category(&self, names: usize, column: usize, half: i64) -> Option<Vec<u64>> {
        let mut categories: Vec<(Cell, i64, Vec<u64>)> = Vec::new();
        for &entry in &self.entries {
            let row = self.ledger.row(entry);
            let at = categories
                .iter()
                .position(|(name, ..)| *name == row[names])
                .unwrap_or(categories.len());
            if at == MOST_CATEGORIES {
                return None;
            } else if at == categories.len() {
                categories.push((row[names], 0, Vec::new()));
            }
            categories[at].1 = categories[at].1.wrapping_add(row[column].amount());
            categories[at].2.push(self.ledger.entries[entry].line);
        }
        let others = categories.iter().filter(|(_, sum, _)| ![0, half].contains(sum)).count();
        categories
            .into_iter()
            .find(|(_, sum, _)| *sum == half && others >= 2)
            .map(|(.., lines)| lines)
    }

    /// The lines of the rows that add up one run in several columns, and one such column.
    pub(super) fn sums_in_several_columns(&self) -> Option<(Vec<u64>, usize)> {
        if self.amounts.len() < 2 {
            return None;
        }
        let running: Vec<Vec<i64>> =
            self.amounts.iter().map(|&column| running_sums(self.amounts(column))).collect();
        let rarities: Vec<(u64, f64)> =
            self.amounts.iter().map(|&column| self.rarity(column)).collect();
        let (mut found, mut is_any_sure) = (BTreeMap::new(), false);
        for (sums, &column) in running.iter().zip(&self.amounts).take(self.amounts.len() - 1) {
            let places: HashMap<i64, usize> = sums.iter().copied().zip(0..).collect();
            for at in (0..self.entries.len())
                .filter(|&at| sums[at] != sums[at + 1] && !self.ledger.is_a_run(self.entries[at]))
            {
                let amount = sums[at + 1].wrapping_sub(sums[at]);
                let above = places.get(&sums[at].wrapping_sub(amount)).map(|&start| start..at);
                let below = places.get(&sums[at + 1].wrapping_add(amount)).map(|&end| at + 1..end);
                for run in above.into_iter().chain(below).filter(|run| run.len() >= 2) {
                    let is_sure = self.is_beyond_chance(at, run.clone(), &running, &rarities);
                    is_any_sure |= is_sure;
                    // Beside a subtotal that is sure, so is a short one that adds up in every column.
                    if is_sure || adds_up_everywhere(at, &run, &running) {
                        found.insert(self.ledger.entries[self.entries[at]].line, column);
                    }
                }
            }
        }
        let column = *found.values().next()?;
        is_any_sure.then(|| (found.into_keys().collect(), column))
    }

    /// The column's step, and the most that one agreement in it can be worth. Where the same few
    /// amounts keep coming, that is their number.
    fn rarity(&self, column: usize) -> (u64, f64) {
        let different = HashSet::from_iter(self.amounts(column)).len();
        let most = if different * 3 <= self.entries.len() * 2 {
            (different as f64).sqrt()
        } else {
            f64::MAX
        };
        (common_step(self.amounts(column)), most)
    }

    fn is_beyond_chance(
        &self,
        at: usize,
        run: Range<usize>,
        running: &[Vec<i64>],
        rarities: &[(u64, f64)],
    ) -> bool {
        let agreeing = running.iter().zip(rarities).filter(|(sums, _)| {
            let amount = sums[at + 1].wrapping_sub(sums[at]);
            amount != 0 && sums[run.end].wrapping_sub(sums[run.start]) == amount
        });
        if agreeing.clone().count() < 2 {
            return false;
        }
        let mut shares: Vec<Vec<f64>> = Vec::new();
        let mut odds = 1.0;
        for (sums, &(step, most)) in agreeing {
            let amount = sums[at + 1].wrapping_sub(sums[at]) as f64;
            let row_shares: Vec<f64> = run
                .clone()
                .take(50)
                .map(|row| sums[row + 1].wrapping_sub(sums[row]) as f64 / amount)
                .collect();
            // A payment and its reversal cancel in every column, and VAT follows its net amount.
            let is_a_split = row_shares.iter().all(|share| (0.0..1.0).contains(share));
            if is_a_split
                && shares.iter().all(|other| {
                    row_shares.iter().zip(other).any(|(a, b)| (a - b).abs() > 0.01 * a.max(*b))
                })
            {
                odds *= (amount.abs() / step as f64 / run.len() as f64).clamp(1.0, most.max(1.0));
                shares.push(row_shares);
            }
        }
        let pairs = self.amounts.len() * (self.amounts.len() - 1) / 2;
        shares.len() >= 2 && odds >= ODDS * (self.entries.len() * pairs) as f64
    }
}

/// From 0, before the first, to the sum of them all.
fn running_sums(amounts: impl Iterator<Item = i64>) -> Vec<i64> {
    let mut sums = vec![0_i64];
    amounts.for_each(|amount| sums.push(sums[sums.len() - 1].wrapping_add(amount)));
    sums
}

fn adds_up_everywhere(at: usize, run: &Range<usize>, running: &[Vec<i64>]) -> bool {
    running.iter().all(|sums| {
        sums[run.end].wrapping_sub(sums[run.start]) == sums[at + 1].wrapping_sub(sums[at])
    })
}
