//! Tells the header from the titles above it and the data below it. Where the evidence is thin it
//! skips nothing, because a title taken for the header shows at once and a lost row does not.

mod cell_kind;
mod column_kinds;
mod contrast;
mod doubts;
mod find;
mod row;

pub(super) use cell_kind::{CellKind, is_heading_word};
pub(super) use column_kinds::ColumnKinds;
pub(super) use contrast::Contrast;
pub(super) use doubts::{Doubts, doubts, evidence, is_unsplit};
pub(super) use find::find;
pub(super) use row::SampleRow;
