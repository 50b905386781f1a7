//! All that reading one file depends on, besides its bytes. `registry.rs` lists the
//! formats. It may use `cells/`.

mod first_bytes;
mod privacy;
mod read_plan;
mod record_place;
mod registry;
mod reshape;
mod rules;

pub(super) use first_bytes::{BYTES_LOOKED_AT, is_gzip};
pub(crate) use privacy::Privacy;
pub(crate) use read_plan::{
    HeaderRow, Quote, ReadPlan, RowPlan, SCANNER_VERSION, Sheets, Totals, UpsertColumns,
};
pub(super) use record_place::{KEYS_KEPT, Neighbours};
pub(crate) use record_place::{RecordPlace, usual_places, with_every_list};
pub(super) use registry::{Book, Contents, Records};
pub(crate) use registry::{Format, OptIns, is_of_unknown_type};
pub(crate) use reshape::{Reshape, Unpivot};
pub(crate) use rules::{ColumnRules, Rules};
