//! Why a file gives no rows. The page, the log and the command line all use this wording, so it
//! holds no cell values.

use serde::{Deserialize, Serialize};

use super::Delimiter;
use crate::digest::to_json;
use crate::naming::listed;

const SAVE_AS: &str = "In Excel: Save As, CSV UTF-8. Then upload it again.";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub(crate) enum FileError {
    #[error(
        "Line {line} has {found} values, but the header on line {header_line} has {expected}. Put \
         double quotes round values that contain a {delimiter}, or give every column a heading. If \
         the header is on another line, set header_row in _table.toml."
    )]
    TooManyValues {
        line: u64,
        header_line: u64,
        expected: usize,
        found: usize,
        delimiter: Delimiter,
    },
    #[error(
        "Line {line} has {found} values, but most lines have {expected}. Put double quotes round \
         values that contain a {delimiter}."
    )]
    WiderThanOthers { line: u64, expected: usize, found: usize, delimiter: Delimiter },
    #[error(
        "Line {line} opens a quote that is never closed, so the rows after it would be read as \
         one value. Close the quote or remove it."
    )]
    QuoteNeverClosed { line: u64 },
    #[error(
        "Line {line} has a quote inside a quoted value, so it is not clear where the value ends. \
         Write that quote twice (\"\"), or remove it."
    )]
    QuoteNotDoubled { line: u64 },
    #[error(
        "Line {line} has a character that is not {encoding} text, often a £ sign or an accent. \
         {SAVE_AS} If the file always comes this way, name its encoding in _table.toml, such as \
         encoding = \"windows-1252\"."
    )]
    WrongEncoding { line: u64, encoding: String },
    #[error(
        "Line {line} has a NUL character, so the file is not text, or not UTF-8 text. {SAVE_AS}"
    )]
    NotText { line: u64 },
    #[error("This is not a CSV file: it is {what} under another name. {SAVE_AS}")]
    Disguised { what: String },
    #[error(
        "The row on line {line} is over the limit of 8 MiB. Look there for a quote that is never \
         closed."
    )]
    RowTooLong { line: u64 },
    #[error(
        "Line {line} goes past the limit of 1,500 columns. Remove columns, or split them between \
         two tables."
    )]
    TooManyColumns { line: u64 },
    #[error(
        "No whole header was found within the limit of the first 1 MiB. Move the header to the \
         top of the file."
    )]
    HeaderTooLate,
    #[error(
        "_table.toml puts the header on line {line}, but that line is empty or missing. Correct \
         header_row."
    )]
    NoHeaderAt { line: u64 },
    #[error(
        "After rename in _table.toml, two columns would be called {name}. Remove one, or change \
         the setting."
    )]
    RenameClash { name: String },
    #[error(
        "Line {line} {doubt}. Until then none of the file is read, because a masked value could \
         be in the wrong column."
    )]
    UnclearColumns { line: u64, doubt: String },
    #[error(
        "The header may be missing, so the masked columns cannot be found. Add the headings. If \
         they are there, give each of them a row in _columns.csv, and set header_row in \
         _table.toml if any is a number."
    )]
    MasksCannotApply,
    #[error("The file is over the limit of 5 GiB (unpacked). Split it into smaller files.")]
    TooBig,
    #[error(
        "The file is in archive storage (Glacier), which Athena cannot read. Upload it again, or \
         delete it."
    )]
    Archived,

    #[error("The file is empty. Upload it again with its header and rows, or delete it.")]
    Empty,
    #[error(
        "Athena skips names that start with _ or a full stop. Rename it if it belongs in the \
         table, or delete it."
    )]
    Hidden,
    #[error(
        "Only .csv and .tsv files are read. Save it as CSV UTF-8, or delete it from this folder."
    )]
    OtherType,
    #[error("This kind of spreadsheet cannot be read. {SAVE_AS}")]
    OtherSpreadsheet,
    #[error(
        "{} are not read unless the folder asks for them. To read them, upload a file called \
         _table.toml that holds the line formats = {}. Or save it as CSV UTF-8.",
        if ending.is_empty() { "Files with no extension".into() } else { format!("{ending} files") },
        to_json(formats)
    )]
    SwitchedOff { ending: String, formats: Vec<String> },
    #[error(
        "The extension must be lowercase. Rename the file so that it ends in {ending}, or put \
         any_case = true in _table.toml."
    )]
    ExtensionCase { ending: String },

    #[error(
        "The workbook is protected by a password. In Excel: File, Info, Protect Workbook, and \
         remove the password."
    )]
    WorkbookPassword,
    #[error(
        "The workbook is damaged, or is not the kind that its name says. In Excel: Save As, \
         Excel Workbook (.xlsx). Then upload it again."
    )]
    WorkbookDamaged,
    #[error(
        "The workbook is over the limit of 128 MiB or 3 million different texts, or 8 MiB in one \
         row. {SAVE_AS}"
    )]
    WorkbookTooBig,
    #[error(
        "This kind of workbook is read whole, and it is over the limit of 2 million cells, 64 \
         MiB of text or, for .xls, 32 MiB. In Excel: Save As, Excel Workbook (.xlsx). Then \
         upload that."
    )]
    TooBigToLoad,
    #[error(
        "There is no sheet called {wanted}. The workbook has: {}. Correct sheet in _table.toml.",
        listed(sheets)
    )]
    NoSuchSheet { wanted: String, sheets: Vec<String> },
    #[error(
        "It cannot be read at {place}: {cause}. None of it is in the table. Have it exported \
         again, and upload that."
    )]
    RecordsDamaged { place: String, cause: String },
    #[error(
        "At {place} it passes the limit of {limit}. None of it is in the table. Have it exported \
         in smaller or simpler pieces."
    )]
    RecordsOverLimit { place: String, limit: String },
    #[error(
        "It holds several lists that could be the rows: {}. Name one in _table.toml, like records \
         = {}. If the whole file is one row, put records = \".\" there.",
        listed(found),
        to_json(&found.first())
    )]
    SeveralLists { found: Vec<String> },
    #[error(
        "Its rows would come from inside {name}, which is masked. Set records in _table.toml to \
         the list that holds the rows, or to \".\" if the whole file is one row."
    )]
    MaskedRecords { name: String },
    #[error(
        "It has no {wanted}, which records in the settings names. Correct that setting.{}",
        if found.is_empty() { String::new() } else { format!(" It has: {}.", listed(found)) }
    )]
    NoSuchRecords { wanted: String, found: Vec<String> },
    #[error(
        "The archive is damaged, or is not the kind that its name says. Pack the files again and \
         upload that."
    )]
    ArchiveDamaged,
    #[error(
        "This file in the archive is damaged, has a password, or is packed in an unusual way. Zip \
         it again plainly."
    )]
    MemberUnreadable,
    #[error("The archive is over the limit of 1,000 files. Split it into smaller archives.")]
    TooManyMembers,
    #[error(
        "The name of a file in the archive is over the limit of 1 MiB. Pack the files again, with \
         ordinary names."
    )]
    MemberNameTooLong,
    #[error("The workbook is over the limit of 200,000 cell styles, or 32 MiB of them. {SAVE_AS}")]
    TooManyStyles,
    #[error("An archive inside an archive is not opened. Upload it by itself.")]
    NestedArchive,
    #[error(
        "The archive holds two files of this name, and only the first is read. Rename one and \
         pack it again."
    )]
    RepeatedMember,
    #[error(
        "A file in the zip was not read, because a later one has the same name. Rename or remove \
         one, and make a new zip."
    )]
    HiddenByNamesake,
}

impl FileError {
    /// Whether the file is simply not ours to read, as opposed to rejected.
    pub(crate) fn means_ignored(&self) -> bool {
        matches!(
            self,
            Self::Empty
                | Self::Hidden
                | Self::OtherType
                | Self::OtherSpreadsheet
                | Self::SwitchedOff { .. }
        )
    }
}
