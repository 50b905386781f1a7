//! Tells the header from the titles above it and the data below it. Where the evidence is thin it
//! skips nothing, because a title taken for the header shows at once and a lost row does not.

mod block;
mod cell_kind;
mod column_kinds;
mod contrast;
mod doubts;
mod find;
mod row;

pub(in crate::input) use block::{join, like_the_others};
pub(in crate::input) use cell_kind::{CellKind, is_heading_word};
pub(in crate::input) use column_kinds::ColumnKinds;
pub(in crate::input) use contrast::Contrast;
pub(in crate::input) use doubts::{Doubts, doubts, evidence, is_unsplit};
pub(in crate::input) use find::find;
pub(in crate::input) use row::SampleRow;
