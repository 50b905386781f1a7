//! The rows that add up a run of their neighbours, and do not look like records.

use super::amount::{ONE, common_step, is_long};
use super::label::Label;
use super::ledger::{Cell, Ledger, Role};
use super::sweep::Sweep;

/// How many entries back a run may start. The end of the file is always tried too.
const LONGEST_SEARCH: usize = 20_000;
/// Bounds the time taken by a file in which many rows add up long runs by chance.
const MOST_STEPS: usize = 20_000_000;

/// An amount of this many of its column's steps is seldom the sum of its neighbours by chance.
const FINE_ENOUGH: u64 = 1_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Standing {
    Record,
    /// It adds up, and is plainly no record.
    Total,
    /// It adds up and lacks what its neighbours have, but has something of its own.
    Doubtful,
}

/// A run that a row adds up.
#[derive(Clone)]
struct Proof {
    /// The columns of identity that the run fills and the row does not.
    lacks: Vec<usize>,
    /// Whether the row has a date, reference or name that the run does not share.
    has_a_value_of_its_own: bool,
    /// Whether it repeats a value that the whole run has, as a group's subtotal does.
    names_the_group: bool,
    is_long: bool,
    is_of_one_row: bool,
    /// Whether another of its amounts is neither the run's sum nor its average.
    is_contradicted: bool,
    /// Whether its amounts are so round that a few neighbours could add up to them by chance.
    is_coarse: bool,
}

struct Search<'a> {
    ledger: &'a Ledger,
    roles: &'a [Role],
    /// Whether each column is filled often enough for a gap to tell.
    telling: Vec<bool>,
    /// For each column, the largest amount that all of its amounts are whole numbers of.
    steps_of_columns: Vec<u64>,
    proofs: Vec<Option<Proof>>,
    steps: usize,
    stopped_at: Option<u64>,
}

/// One for each entry, and the line at which the search ran out of time, if it did.
pub(super) fn standings(ledger: &Ledger, roles: &[Role]) -> (Vec<Standing>, Option<u64>) {
    let columns = ledger.columns.iter().zip(roles);
    let telling = columns.map(|(column, role)| {
        *role != Role::Amount
            && column.gaps + 2 <= ledger.rows
            && column.gaps * 3 <= ledger.rows * 2
    });
    let count = ledger.entries.len();
    let steps_of_columns = (0..roles.len())
        .map(|at| common_step((0..count).map(|entry| ledger.row(entry)[at].amount())))
        .collect();
    let mut search = Search {
        ledger,
        roles,
        steps_of_columns,
        telling: telling.collect(),
        proofs: vec![None; count],
        steps: 0,
        stopped_at: None,
    };
    let candidates = Vec::from_iter((0..count).map(|entry| search.is_a_candidate(entry)));
    if candidates.contains(&true) {
        // Down for totals under their rows, up for those over them, and down for a grand total under those.
        search.sweep(0..count, &candidates);
        search.sweep((0..count).rev(), &candidates);
        search.sweep(0..count, &candidates);
    }
    (search.standings(), search.stopped_at)
}

impl Search<'_> {
    fn gaps(&self, entry: usize) -> impl Iterator<Item = usize> {
        let row = self.ledger.row(entry);
        (0..row.len()).filter(move |&at| self.telling[at] && row[at] == Cell::Empty)
    }

    fn is_a_candidate(&self, entry: usize) -> bool {
        let ledger = self.ledger;
        !ledger.is_a_run(entry)
            && (ledger.label(entry) >= Label::Clear || self.gaps(entry).next().is_some())
    }

    /// The columns in which `entry` could be a sum.
    fn summed_columns(&self, entry: usize) -> Vec<usize> {
        let row = self.ledger.row(entry);
        let is_labelled = self.ledger.label(entry) >= Label::Clear;
        let counts = (0..row.len()).filter(|&at| {
            self.roles[at] == Role::Amount || (is_labelled && self.roles[at] == Role::Number)
        });
        counts.filter(|&at| row[at].amount() != 0).collect()
    }

    /// Other totals are left out of the sums.
    fn is_counted(&self, entry: usize) -> bool {
        let is_a_total =
            self.proofs[entry].as_ref().is_some_and(|proof| !proof.has_a_value_of_its_own);
        !is_a_total && !is_labelled_alone(self.ledger, entry)
    }

    /// Tries each of the `candidates` against the entries that come before it in `order`.
    fn sweep(&mut self, order: impl Iterator<Item = usize>, candidates: &[bool]) {
        let mut sweep = Sweep::new(self.roles.iter().map(|role| *role != Role::Identity));
        for entry in order {
            if candidates[entry]
                && self.proofs[entry].as_ref().is_none_or(|proof| proof.is_of_one_row)
            {
                let found = self.prove(entry, &sweep);
                self.proofs[entry] = found.or(self.proofs[entry].take());
            }
            let starts_a_group =
                sweep.passed.last().is_none_or(|&before| self.is_a_boundary(entry, before));
            sweep.pass(self.ledger, entry, self.is_counted(entry), starts_a_group);
        }
    }

    /// The places from which a run could add up to `entry` in one of `columns`, the nearest first.
    fn possible_starts(&self, entry: usize, columns: &[usize], sweep: &Sweep) -> Vec<usize> {
        let mut starts = Vec::new();
        for &at in columns {
            let slack = self.slack(entry, at, sweep.rows_from(0)).ceil() as i64;
            sweep.find_starts(at, self.ledger.row(entry)[at].amount(), slack, &mut starts);
        }
        starts.retain(|&start| {
            start == 0
                || sweep.passed.len() - start <= LONGEST_SEARCH
                || sweep.starts_a_group(start)
        });
        starts.sort_unstable_by(|a, b| b.cmp(a));
        starts.dedup();
        starts
    }

    fn prove(&mut self, entry: usize, sweep: &Sweep) -> Option<Proof> {
        let label = self.ledger.label(entry);
        let is_labelled = label >= Label::Clear;
        let columns = self.summed_columns(entry);
        // Among dozens of numbers, one or two will add up by chance.
        let by_chance = if label == Label::Alone { 0 } else { columns.len() / 10 };
        let mut of_one_row = None;
        for start in self.possible_starts(entry, &columns, sweep) {
            let is_a_group = sweep.starts_a_group(start);
            let adding = Vec::from_iter(columns.iter().copied().filter(|&at| {
                let (sum, terms) = sweep.sum_from(start, at);
                terms >= if is_labelled { 1 } else { 2 }
                    && self.is_sum(entry, at, sum, if is_a_group { terms } else { 0 })
            }));
            let rows = sweep.rows_from(start);
            let is_one_row = rows == 1 && is_a_group && adding.len() == columns.len();
            if adding.len() <= by_chance || !(rows > 1 || is_one_row) {
                continue;
            }
            self.steps += sweep.passed.len() - start;
            if self.steps > MOST_STEPS {
                self.stopped_at.get_or_insert(self.ledger.entries[entry].line);
                return None;
            }
            let run = Vec::from_iter(
                sweep.passed[start..].iter().copied().filter(|&other| self.is_counted(other)),
            );
            let proof = Proof { is_of_one_row: rows == 1, ..self.proof(entry, &run, &adding) };
            if rows == 1 {
                of_one_row = Some(proof);
            } else if is_labelled
                || (!proof.lacks.is_empty()
                    && (is_a_group || proof.is_long || proof.lacks.len() > 1))
            {
                return Some(proof);
            }
        }
        of_one_row
    }

    /// Whether a group could end at `last`, with `next` beyond it.
    fn is_a_boundary(&self, last: usize, next: usize) -> bool {
        self.ledger.entries[last.max(next)].follows_a_break
            || self.proofs[next].is_some()
            || self.ledger.row(next).iter().all(|cell| cell.amount() == 0)
            || self.ledger.label(next) >= Label::Clear
    }

    /// Whether `sum` is the entry's amount in `column`, given that `rounded` of its terms may be rounded.
    fn is_sum(&self, entry: usize, column: usize, sum: i64, rounded: u64) -> bool {
        let amount = self.ledger.row(entry)[column].amount();
        amount == sum
            || (rounded > 0 && amount.abs_diff(sum) as f64 <= self.slack(entry, column, rounded))
    }

    /// How far off a sum of `rounded` terms may be. Their errors mostly cancel. Small numbers must be
    /// exact, or any would do.
    fn slack(&self, entry: usize, column: usize, rounded: u64) -> f64 {
        let amount = self.ledger.row(entry)[column].amount();
        let terms = rounded as f64;
        let unit = self.ledger.columns[column].unit() as f64;
        let own_unit = if amount % ONE == 0 { ONE as f64 } else { unit };
        let rounding = (own_unit + unit * terms.min(2.0 * terms.sqrt())) / 2.0;
        let share = if self.ledger.label(entry) == Label::Alone { 0.011 } else { 0.001 };
        rounding.min(amount.unsigned_abs() as f64 * share)
    }

    fn proof(&self, entry: usize, run: &[usize], adding: &[usize]) -> Proof {
        let ledger = self.ledger;
        let row = ledger.row(entry);
        let kept: Vec<&[Cell]> =
            run.iter().filter(|&&at| !ledger.is_a_run(at)).map(|&at| ledger.row(at)).collect();
        let lacks: Vec<usize> = self
            .gaps(entry)
            .filter(|&at| {
                kept.iter().filter(|record| record[at] == Cell::Empty).count() * 10 <= kept.len()
            })
            .collect();
        let is_long = adding.iter().any(|&at| is_long(row[at].amount()));
        let mut proof = Proof {
            lacks,
            has_a_value_of_its_own: false,
            names_the_group: false,
            is_long,
            is_of_one_row: false,
            is_contradicted: self
                .summed_columns(entry)
                .iter()
                .any(|at| !adding.contains(at) && !self.follows_from(entry, *at, run)),
            is_coarse: adding
                .iter()
                .map(|&at| row[at].amount().unsigned_abs() / self.steps_of_columns[at])
                .fold(1, u64::saturating_mul)
                < FINE_ENOUGH,
        };
        for at in
            (0..row.len()).filter(|&at| self.roles[at] != Role::Amount && !adding.contains(&at))
        {
            let is_shared = kept.iter().all(|record| record[at] == row[at]);
            match row[at] {
                Cell::Empty => {}
                _ if is_shared && !kept.is_empty() => proof.names_the_group = true,
                Cell::Other(_, Label::Clear | Label::Alone) => {}
                Cell::Other(_, Label::Weak)
                    if proof.lacks.len() > 1 || (is_long && !proof.lacks.is_empty()) => {}
                // A total has a percentage of its own, which is no reference.
                Cell::Other(..)
                    if ledger.columns[at].has_shares && ledger.label(entry) >= Label::Clear => {}
                // A total's row may count the rows, or sum a column that nobody would.
                Cell::Amount(amount, _)
                    if amount == run.len() as i64 * ONE
                        || amount == ledger.sum(at, run.iter().copied()) => {}
                Cell::Amount(..)
                    if self.roles[at] == Role::Number && ledger.label(entry) >= Label::Clear => {}
                _ => proof.has_a_value_of_its_own = true,
            }
        }
        proof
    }

    /// Whether the row's amount in `column` is the sum of `run`, to within rounding, or its average.
    fn follows_from(&self, entry: usize, column: usize, run: &[usize]) -> bool {
        let ledger = self.ledger;
        let sum = ledger.sum(column, run.iter().copied());
        let rows: u64 = run.iter().map(|&at| ledger.entries[at].rows).sum();
        let from_average =
            ledger.row(entry)[column].amount().abs_diff(sum / rows.max(1).cast_signed());
        self.is_sum(entry, column, sum, rows)
            || from_average.saturating_mul(2) <= ledger.columns[column].unit().unsigned_abs()
    }

    fn standings(&self) -> Vec<Standing> {
        let ledger = self.ledger;
        let mut explained = vec![0; ledger.columns.len()];
        for entry in (0..self.proofs.len()).filter(|&entry| self.proofs[entry].is_some()) {
            self.gaps(entry).for_each(|at| explained[at] += 1);
        }
        let sums = self
            .proofs
            .iter()
            .flatten()
            .filter(|proof| !proof.is_of_one_row && !proof.has_a_value_of_its_own)
            .count();
        let standings = self.proofs.iter().enumerate().map(|(entry, proof)| {
            let Some(proof) = proof else { return Standing::Record };
            // Where most gaps in a column are ordinary, one that comes with a sum is chance.
            let lacks = proof
                .lacks
                .iter()
                .filter(|&&at| explained[at] * 2 > ledger.columns[at].gaps)
                .count();
            let is_bare = proof.lacks.len() >= 2 && proof.is_long && !proof.names_the_group;
            let is_labelled = ledger.label(entry) >= Label::Clear;
            let is_one_optional_cell =
                lacks == 1 && proof.names_the_group && !proof.is_long && sums < 2;
            if proof.is_of_one_row {
                if is_labelled && sums > 0 && !proof.has_a_value_of_its_own {
                    Standing::Total
                } else {
                    Standing::Record
                }
            } else if proof.has_a_value_of_its_own {
                let lacks_much = proof.is_long && (lacks >= 2 || (is_labelled && lacks >= 1));
                if lacks_much || ledger.label(entry) == Label::Alone {
                    Standing::Doubtful
                } else {
                    Standing::Record
                }
            } else if is_labelled && !self.is_only_a_name(entry, proof) {
                Standing::Total
            } else if is_bare || (lacks > 0 && !is_one_optional_cell) {
                // With no label, only the arithmetic says that it is a total.
                let may_be_real =
                    proof.is_contradicted || (proof.is_coarse && proof.lacks.len() < 2);
                if may_be_real { Standing::Doubtful } else { Standing::Total }
            } else {
                Standing::Record
            }
        });
        standings.collect()
    }

    /// A label that the whole run shares, as a meter called `Gas total` would, sets no row apart.
    fn is_only_a_name(&self, entry: usize, proof: &Proof) -> bool {
        let ledger = self.ledger;
        let beside = [entry.wrapping_sub(1), entry + 1]
            .into_iter()
            .filter(|&other| other < ledger.entries.len());
        let mut labels = ledger
            .row(entry)
            .iter()
            .enumerate()
            .filter(|(_, cell)| matches!(cell, Cell::Other(_, Label::Clear | Label::Alone)));
        proof.names_the_group
            && labels.all(|(at, cell)| beside.clone().any(|other| ledger.row(other)[at] == *cell))
    }
}

/// Whether the row says `Total` first, or says nothing else. Beside other text it may be an answer,
/// as in "partial or total".
pub(super) fn is_labelled_alone(ledger: &Ledger, entry: usize) -> bool {
    let mut texts = ledger.row(entry).iter().filter(|cell| matches!(cell, Cell::Other(..)));
    matches!(texts.next(), Some(Cell::Other(_, Label::Alone)))
}
