//! The nouns that the later layers share, and the formats in which they are stored. Nothing here
//! decides anything.

mod above;
mod column;
mod file_report;
mod load_log;
mod loose_file;
mod mirror;
mod partition;
pub(crate) mod problems;
mod receipt;
mod snapshot;
mod source;
mod stored_schema;
mod table;

pub(crate) use above::Above;
pub(crate) use column::{Column, FileColumn, Mask, Origin};
pub(crate) use file_report::{FileReport, LastResult, Status};
pub(crate) use loose_file::LooseFile;
pub(crate) use mirror::{
    Generation, Lineage, PLACEHOLDER, copy_name, file_id_of, has_room_for_copies, upload_id,
    upload_id_of,
};

pub(crate) use load_log::{
    Change, ChangeKind, Extent, KnownUpload, LoadLog, LoadOutcome, has_lost_most_rows,
};
pub(crate) use partition::{Partition, PartitionWrite};
pub(crate) use receipt::Receipt;
pub(crate) use snapshot::{FolderSnapshot, is_upload};
pub(crate) use source::{FilePart, Source, distinct_columns, distinct_headers};
pub(crate) use stored_schema::StoredSchema;
pub(crate) use table::{CatalogColumn, Counts, Storage, TYPE_HISTORY, Table};
