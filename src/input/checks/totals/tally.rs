//! The sums of a run of rows.

#[derive(Clone, Copy, Default)]
pub(super) struct ColumnTally {
    pub sum: f64,
    /// The numbers that are not zero.
    pub terms: u32,
    pub gaps: u32,
}

#[derive(Clone)]
pub(super) struct Tally {
    pub rows: u64,
    pub columns: Vec<ColumnTally>,
}

impl Tally {
    pub(super) fn new(width: usize) -> Self {
        Self { rows: 0, columns: vec![ColumnTally::default(); width] }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.rows += other.rows;
        for (own, other) in self.columns.iter_mut().zip(&other.columns) {
            own.sum += other.sum;
            own.terms = own.terms.saturating_add(other.terms);
            own.gaps = own.gaps.saturating_add(other.gaps);
        }
    }

    /// What has been added to one column since this tally was `earlier`.
    pub(super) fn since(&self, earlier: &Self, column: usize) -> ColumnTally {
        let (now, then) = (self.columns[column], earlier.columns[column]);
        ColumnTally {
            sum: now.sum - then.sum,
            terms: now.terms - then.terms,
            gaps: now.gaps - then.gaps,
        }
    }
}
