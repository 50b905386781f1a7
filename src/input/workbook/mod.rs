//! Workbooks. Each chosen sheet becomes a piece of CSV text.

mod cell;
mod held;
mod package;
mod sheet_text;
mod xlsx;

pub(super) use xlsx::convert;
