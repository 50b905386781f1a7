//! Takes the sample of a file's rows from which overlaps with other files are found.

use super::interface::{Check, DataRow, FinalShape, Findings, RowCheck};
use crate::input::sketch::Sketcher;

pub(super) const CHECK: Check = Check {
    kinds: &[],
    start: |context| Some(Box::new(Sketcher::new(&context.header.names.to_vec()))),
};

impl RowCheck for Sketcher {
    fn row(&mut self, data: &DataRow) {
        self.add(data.row, data.values);
    }

    fn finish(self: Box<Self>, shape: &FinalShape, found: &mut Findings) {
        found.sketch = self.into_sketch(shape.rows);
    }
}
