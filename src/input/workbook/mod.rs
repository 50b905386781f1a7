//! Workbooks. Each chosen sheet becomes a piece of CSV text.

mod cell;
mod held;
mod ods;
mod package;
mod readers;
mod sheet_text;
mod sheets;
mod xls;

pub(super) use sheets::convert;
