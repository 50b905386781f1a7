//! The third stage: settles a table's header, and leaves out the files that do not match it.

use std::rc::Rc;

use foldhash::HashSet;

use super::difference::header_mismatch;
use super::misaligned::{without_keyless, without_swapped_headings, without_unrelated};
use super::rules::without_repeated_keys;
use crate::desired::combine::{by_upload_time, whole_snapshot};
use crate::desired::masks::missed_columns;
use crate::desired::shared::{Inputs, Selection};
use crate::input::{Content, Delimiter, HeaderId, MAX_COLUMNS, SharedHeader};
use crate::model::problems::left_out::{
    DELIMITER_MISMATCH, EXTENSION_MISMATCH, NO_COLUMNS_YET, TABLE_TOO_WIDE,
};
use crate::model::{FileReport, Source, StoredSchema, distinct_headers};
use crate::problem::{Cure, Problem};
use crate::settings::{Combine, Settings};

pub(super) struct MatchedHeader {
    pub names: Vec<String>,
    pub extension: Option<String>,
    pub delimiter: Delimiter,
}

/// The header is the stored one while no file is readable, and `None` if there is not even that.
pub(super) fn match_schema(
    mut files: Selection,
    stored: Option<&StoredSchema>,
    inputs: Inputs,
) -> (Option<MatchedHeader>, Selection) {
    let settings = inputs.settings;

    if let Combine::Replace { latest_by } = &settings.combine {
        files = match latest_by {
            Some(name) => whole_snapshot(files, name, settings, |parts| {
                without_repeated_keys(match_files(parts, stored, settings).1, &settings.read.rules)
            }),
            None => by_upload_time(files, inputs),
        };
    }
    let (header, files) = match_files(files, stored, settings);
    (header, without_repeated_keys(files, &settings.read.rules))
}

fn match_files(
    mut files: Selection,
    stored: Option<&StoredSchema>,
    settings: &Settings,
) -> (Option<MatchedHeader>, Selection) {
    let Some(oldest) = files.kept.first().cloned() else {
        let stored = stored.filter(|stored| !may_be_personal_data(stored, &files, settings));
        return (stored.map(MatchedHeader::stored), files);
    };
    if files.kept.iter().all(|source| source.column_names().is_empty()) {
        let has_no_table = stored.is_none();
        return (
            stored.map(MatchedHeader::stored),
            files.leave_out(|_| has_no_table.then(|| NO_COLUMNS_YET.problem())),
        );
    }
    let stored = if settings.combine.replaces() { None } else { stored };
    if !settings.matches_by_name() {
        let header;
        (header, files) = match_exactly(files, stored, settings);
        if !files.kept.iter().any(|source| source.has_keys()) {
            return (header, without_swapped_headings(files));
        }
    }
    let key = settings.combine.upsert().map_or(&[][..], |upsert| &upsert.key);
    let files = without_unrelated(without_keyless(files, key), stored);
    // With no header, the table's order is how a mask knows its place.
    let order = if settings.read.is_headerless() { None } else { stored };
    let (names, files) = union(without_swapped_headings(files), order);
    let delimiter = stored.map_or(oldest.scan.delimiter.for_athena(), |stored| stored.delimiter);
    (Some(MatchedHeader { names, extension: None, delimiter }), files)
}

/// Applies only to the files whose columns go by their places.
fn match_exactly(
    files: Selection,
    stored: Option<&StoredSchema>,
    settings: &Settings,
) -> (Option<MatchedHeader>, Selection) {
    let by_place: Vec<Rc<Source>> =
        files.kept.iter().filter(|source| !source.has_keys()).cloned().collect();
    let Some(oldest) = by_place.first().cloned() else { return (None, files) };
    let header = MatchedHeader::exact(&by_place, &oldest, stored);
    let matching = by_place.iter().find(|source| source.column_names().is(&header.names));
    let to_match = matching.cloned().unwrap_or(oldest);
    let has_masks = settings.read.privacy.is_on();
    let fitting = fitting_headers(&files, &header.names);
    let files = files.leave_out(|source| match fitting.contains(&source.scan.header.id()) {
        _ if source.has_keys() => None,
        true => header.other_dialect(source),
        false => header
            .other_extension(source)
            .or_else(|| Some(header_mismatch(source, &to_match, has_masks))),
    });
    (Some(header), files)
}

/// A table that was made before the mask may have a row of data for its header.
fn may_be_personal_data(stored: &StoredSchema, files: &Selection, settings: &Settings) -> bool {
    let masked = &settings.read.privacy.masked;
    !stored.header.iter().any(|name| masked.contains(name))
        && files.left_out.iter().any(FileReport::is_unsafe_to_mask)
}

/// Every column of any file. Those that the table has keep their places.
pub(super) fn union(files: Selection, stored: Option<&StoredSchema>) -> (Vec<String>, Selection) {
    let stored = stored.map_or(&[][..], |stored| &stored.header);
    let headers = distinct_headers(&files.kept);
    let mut present: HashSet<&str> =
        headers.flat_map(|header| &header.names).map(String::as_str).collect();
    present.extend(missed_columns(&files));
    let mut names: Vec<String> =
        stored.iter().filter(|name| present.contains(name.as_str())).cloned().collect();
    let mut known: HashSet<String> = names.iter().cloned().collect();
    let mut joined = HashSet::default();
    let files = files.leave_out(|source| {
        if joined.contains(&source.scan.header.id()) {
            return None;
        }
        let new: Vec<String> =
            source.column_names().iter().filter(|name| !known.contains(*name)).cloned().collect();
        if names.len() + new.len() > MAX_COLUMNS {
            return Some(TABLE_TOO_WIDE.problem());
        }
        joined.insert(source.scan.header.id());
        known.extend(new.iter().cloned());
        names.extend(new);
        None
    });
    (names, files)
}

impl MatchedHeader {
    fn stored(stored: &StoredSchema) -> Self {
        Self {
            names: stored.header.clone(),
            extension: stored.extension.clone(),
            delimiter: stored.delimiter,
        }
    }

    /// The stored header stays while any file has it; otherwise the oldest file sets it. So too the
    /// dialect.
    fn exact(files: &[Rc<Source>], oldest: &Source, stored: Option<&StoredSchema>) -> Self {
        // A column with no heading goes with the last file that has a value in it.
        let widest_that_fits = stored.and_then(|stored| {
            let fitting = distinct_headers(files).filter(|header| header.fits(&stored.header));
            fitting.map(|header| &header.names).max_by_key(|names| names.len())
        });
        let stored = if widest_that_fits.is_some() { stored } else { None };
        let names = widest_that_fits.unwrap_or(oldest.column_names()).to_vec();

        let matching = files.iter().filter(|source| source.column_names().is(&names));
        let mut dialects = matching.filter_map(|source| {
            Some((Some(source.plain_extension()?), source.scan.delimiter.for_athena()))
        });
        let in_force = stored.map(|stored| (stored.extension.as_deref(), stored.delimiter));
        let (extension, delimiter) = (dialects.clone().find(|dialect| Some(*dialect) == in_force))
            .or_else(|| dialects.next())
            .unwrap_or((
                None,
                stored.map_or(oldest.scan.delimiter.for_athena(), |stored| stored.delimiter),
            ));
        Self { extension: extension.map(str::to_owned), delimiter, names }
    }

    fn other_extension(&self, source: &Source) -> Option<Problem> {
        let (found, table) = source.plain_extension().zip(self.extension.as_deref())?;
        (found != table).then(|| {
            EXTENSION_MISMATCH.with("own", found).with("table", table).cured_by([Cure::ByName])
        })
    }

    fn other_dialect(&self, source: &Source) -> Option<Problem> {
        let (found, table) = (source.scan.delimiter, self.delimiter);
        let differs = source.plain_extension().is_some()
            && self.extension.is_some()
            && found.for_athena() != table;
        self.other_extension(source).or(differs.then(|| {
            DELIMITER_MISMATCH.with("own", found).with("table", table).cured_by([Cure::ByName])
        }))
    }
}

/// A column with no values makes no difference, whether it is the file's or the table's.
fn fitting_headers(files: &Selection, names: &[String]) -> HashSet<HeaderId> {
    let of_the_table: Vec<_> =
        distinct_headers(&files.kept).filter(|header| header.fits(names)).collect();
    let mut fitting: HashSet<_> = of_the_table.iter().copied().map(SharedHeader::id).collect();
    let filled: HashSet<&String> =
        of_the_table.iter().flat_map(|header| header.filled_names()).collect();
    for header in
        distinct_headers(&files.kept).filter(|header| header.filled_names().next().is_some())
    {
        let columns = header.names.iter().enumerate();
        let that_count = columns
            .filter(|&(at, name)| header.content(at) != Content::Empty || names.contains(name));
        let wanted = names.iter().filter(|name| {
            filled.is_empty() || filled.contains(name) || header.names.contains(name)
        });
        if !fitting.contains(&header.id()) && that_count.map(|(_, name)| name).eq(wanted) {
            fitting.insert(header.id());
        }
    }
    fitting
}
