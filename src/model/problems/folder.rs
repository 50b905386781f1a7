//! What is said of a folder as a whole.

use crate::problem::{At, Circumstance, Problem, kinds};
use crate::settings::SettingsError;

kinds! {
    SETTINGS_MISTAKE: Blocked, "{mistake}", "";
    CHANGE_REFUSED: Blocked, "The catalog refused a change to the table ({detail}).",
        "Show this to the platform team.";
    TABLE_FROZEN: Blocked, "Until this is mended the table keeps the files that it had.",
        "New uploads wait, and deletions still apply.";
    NAME_BLOCKED: Blocked,
        "{name} could not be made, because its name is taken or too long, or the catalog refused \
         it.",
        "Move the files to a folder with another name.";
    KEY_MISSING: Blocked,
        "{table} has no column {column}, so the view of its latest rows could not be made.",
        "Add the column, or correct key and latest_by in _table.toml.";
    ORDER_UNCLEAR: Blocked,
        "The dates in {column} could be day-first or month-first, so latest_by cannot tell which \
         is latest.",
        "Write them like 2026-01-31, or put dates = \"day_first\" or dates = \"month_first\" in \
         _table.toml.";
    ROWS_WITHHELD: Blocked,
        "The rows that {other} had could not be kept while it waits, so they are missing from the \
         table.",
        "Upload its marker once its batch is whole.";
    OVERDUE: Doubt(Safe),
        "No new file has reached the table since {since}, but the settings expect a file every {interval}.",
        "Upload the next one, or change expect_every.";

    MARKER_OVERDUE: Doubt(Safe),
        "{other} has waited over an hour for its {marker}, so its batch is not in the table.",
        "Check that the export finished, and upload {marker} beside it. Or delete the batch.";
    SERVICE_FAULT: Blocked,
        "The table could not be brought up to date, so it may be wrong or offline. The platform \
         team has been alerted.",
        "Your files are safe, and it will be tried again. What went wrong: {fault}.";
    STILL_REBUILDING: Blocked,
        "The table is offline while it is rebuilt.",
        "Open this page again in a few minutes.";
    DATES_EITHER_WAY: Note(Safe),
        "The dates in {column} could be day-first or month-first, so they stay text.",
        "To settle it, put dates = \"day_first\" in _table.toml, or give the column the type Date \
         and a format such as dd/MM/yyyy in _columns.csv.";
    STAYS_TEXT: Note(Safe),
        "{column} is mostly numbers or dates, but stays text because {reason}.",
        "";
    UNUSED_COLUMN: Note(Safe),
        "_columns.csv, {line}: no file has a column {column}, so that line has no effect.", "";
    LISTED_TWICE: Note(Safe), "_columns.csv, {line}: {column} is listed for a second time.",
        "Delete one of its rows.";
    MARKED_TWICE: Doubt(Safe),
        "_columns.csv, {line}: {column} is listed twice, and the rows differ under PII Data. It is \
         masked if either of them says so.",
        "Delete the row that is wrong.";
    COLUMNS_FILE_ABOVE: Note(Safe), "There is a {name}, which is not read and masks nothing.",
        "It belongs in the table's own folder, beside the files that it describes.";
    STILL_MASKED: Note(Safe),
        "{column} stays masked until _columns.csv says N for it under PII Data.", "";
    MASKED_TOO: Note(Safe), "{column} is masked too, because it could hold {field} in another shape.",
        "If it does not, list it in _columns.csv with N under PII Data.";
    HELD_FOR_MARKER: Note(Safe),
        "{table} keeps the rows that it had, because one of its files is waiting for a marker.", "";
    NOTHING_DELETED: Note(Safe), "No file has had {column} yet, so delete_when leaves nothing out.",
        "";
    ORDERED_AS_TEXT: Note(Safe), "latest_by compares {column} as text.",
        "If it holds dates, give it the type Date and their format in _columns.csv.";
    TOO_MANY_SUMS: Note(Safe),
        "There are so many files that only their first columns of numbers are added up and compared.",
        "Every column is in the table. To have them all checked, move some files to another folder.";
    UNNAMED_GROUP: Note(Safe), "name_pattern has a group with no name, so it makes no column.",
        "To make one, name the group: write (?<year>...) in place of (...).";
    MISNAMED_DEFAULTS: Note(Safe), "{name} is not read.",
        "To apply it to every table beneath it, rename it to exactly _defaults.toml.";
}

/// A mistake in a settings file, as a problem of its folder.
pub(crate) fn settings_mistake(mistake: &SettingsError) -> Problem {
    let problem = SETTINGS_MISTAKE
        .with("mistake", mistake)
        .given(Some(Circumstance::InSettingsFile(mistake.file_name().to_owned())));
    mistake.line.into_iter().map(At::Line).fold(problem, Problem::at)
}
