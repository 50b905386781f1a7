//! Looks through a zipped workbook for what the library does not tell us: its true sizes, and
//! its hidden rows, total rows, merges and results of formulas.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

use calamine::Dimensions;
use quick_xml::events::Event;
use regex::bytes::Regex;
use tokio::task::yield_now;

use super::held::{HeldParts, binary_limit};
use super::merges::{MAX_MERGES, region};
use crate::input::cells::rejections::{TOO_BIG, WORKBOOK_DAMAGED, WORKBOOK_TOO_BIG};
use crate::input::cells::remarks::HIDDEN_ROWS;
use crate::input::cells::{MAX_FILE_BYTES, MAX_ROW_BYTES};
use crate::input::formats::archive::open_zip;
use crate::naming::file_name;
use crate::problem::{At, Problem, Problems};

const CHUNK_BYTES: u64 = 256 << 10;
static ROW_TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)<(?:\w+:)?row\b[^>]*>|</(?:\w+:)?sheetData>").expect("the pattern is fixed")
});

static TABLE_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)<(?:\w+:)?table\b[^>]*>").expect("the pattern is fixed"));
static TABLE_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)tables/([\w.]+)""#).expect("the pattern is fixed"));

static MERGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?-u)mergeCell ref="([\w:]+)""#).expect("the pattern is fixed"));
static FORMULA_TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)[<:]f[\s/>]").expect("the pattern is fixed"));
static RESULT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)</f><v>[^<]+").expect("the pattern is fixed"));
/// A formula that is only a number, and has 0 for its result.
static LOST_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)<f>=?[-+]?[0.]*[1-9][0-9.]*</f><v>0</v>").expect("the pattern is fixed")
});
static ON_OPENING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"fullCalcOnLoad="(1|true)""#).expect("the pattern is fixed"));

#[derive(Default)]
pub(super) struct Survey {
    pub by_sheet: HashMap<String, SheetNotes>,
    /// Where this is false, no empty cell can be a formula whose result was not saved.
    pub may_have_formulas: bool,
}

#[derive(Clone, Default)]
pub(super) struct SheetNotes {
    pub hidden_rows: Option<Problem>,
    /// The lines of its tables' total rows.
    pub marked_totals: Vec<u64>,
    pub merges: Vec<Dimensions>,
    /// It has formulas, and each was saved as 0.
    pub has_only_zeros: bool,
    pub has_a_lost_number: bool,
}

/// The sizes that a zip declares can be false, so this unpacks it.
pub(super) async fn survey(file: &File) -> Result<Survey, Problem> {
    let mut archive = open_zip(file, WORKBOOK_DAMAGED.problem())?;
    let (mut total, mut held) = (0, HeldParts::default());
    let mut by_part: HashMap<String, SheetNotes> = HashMap::new();
    let mut tables = HashMap::new();
    let mut links = Vec::new();
    let mut is_worked_out_on_opening = false;
    let mut may_have_formulas = false;
    for index in 0..archive.len() {
        let mut entry = archive.by_index(index).map_err(damaged)?;
        let name = entry.name().map_err(damaged)?.to_ascii_lowercase();
        if let Some(limit) = binary_limit(&name)
            && io::copy(&mut (&mut entry).take(limit), &mut io::sink()).map_err(damaged)? == limit
        {
            return Err(WORKBOOK_TOO_BIG.problem());
        }
        if !name.ends_with(".xml") && !name.ends_with(".rels") {
            continue;
        }
        let (mut text, mut rows) = (Vec::new(), RowTags::default());
        loop {
            let length =
                (&mut entry).take(CHUNK_BYTES).read_to_end(&mut text).map_err(damaged)? as u64;
            total += length;

            // The last tag may be cut short, so it waits for the next chunk.
            let whole =
                if length == 0 { text.len() } else { memchr::memrchr(b'<', &text).unwrap_or(0) };
            rows.add(&text[..whole]);
            held.add(&name, &text[..whole])?;
            may_have_formulas = may_have_formulas || FORMULA_TAG.is_match(&text[..whole]);
            is_worked_out_on_opening |=
                name == "xl/workbook.xml" && ON_OPENING.is_match(&text[..whole]);
            if name.starts_with("xl/tables/") {
                tables.extend(
                    total_row(&text[..whole]).map(|line| (file_name(&name).to_owned(), line)),
                );
            } else if let Some(sheet) = name.strip_suffix(".rels") {
                let targets = TABLE_LINK
                    .captures_iter(&text[..whole])
                    .map(|found| String::from_utf8_lossy(&found[1]).to_lowercase());
                links.extend(targets.map(|table| (sheet.replace("_rels/", ""), table)));
            }
            text.drain(..whole);
            if total > MAX_FILE_BYTES {
                return Err(TOO_BIG.problem());
            }
            // A row has its tags as well as its text.
            if text.len() > MAX_ROW_BYTES || rows.open_bytes > Some(MAX_ROW_BYTES * 2) {
                return Err(WORKBOOK_TOO_BIG.problem());
            }
            if length == 0 {
                break;
            }
            yield_now().await;
        }
        let has_only_zeros = rows.zero_results > 0 && rows.other_results == 0;
        if has_only_zeros
            || rows.has_a_lost_number
            || !rows.hidden.0.is_empty()
            || !rows.merges.is_empty()
        {
            by_part.insert(
                name,
                SheetNotes {
                    hidden_rows: rows.hidden.0.pop(),
                    marked_totals: Vec::new(),
                    merges: rows.merges,
                    has_a_lost_number: rows.has_a_lost_number,
                    has_only_zeros,
                },
            );
        }
    }
    by_part.values_mut().for_each(|notes| notes.has_only_zeros &= is_worked_out_on_opening);
    for (sheet, table) in links {
        tables
            .get(&table)
            .inspect(|&&line| by_part.entry(sheet).or_default().marked_totals.push(line));
    }
    if by_part.is_empty() {
        return Ok(Survey { may_have_formulas, ..Survey::default() });
    }
    let targets = pairs(
        BufReader::new(archive.by_name("xl/_rels/workbook.xml.rels").map_err(damaged)?),
        "Id",
        "Target",
    );
    let sheets =
        pairs(BufReader::new(archive.by_name("xl/workbook.xml").map_err(damaged)?), "name", "id");
    let notes = sheets.into_iter().filter_map(|(sheet, id)| {
        let part = targets.get(&id)?.to_ascii_lowercase();
        Some((sheet, by_part.get(&format!("xl/{}", part.trim_start_matches("/xl/")))?.clone()))
    });
    Ok(Survey { by_sheet: notes.collect(), may_have_formulas })
}

/// The last line of a table that has a total row.
fn total_row(xml: &[u8]) -> Option<u64> {
    let tag = String::from_utf8_lossy(TABLE_TAG.find(xml)?.as_bytes());
    let range = tag.split_once(" ref=\"")?.1.split('"').next()?;
    let line = range.rsplit(char::is_alphabetic).next()?.parse().ok()?;
    tag.contains(" totalsRowCount=\"1\"").then_some(line)
}

fn damaged<E>(_: E) -> Problem {
    WORKBOOK_DAMAGED.problem()
}

#[derive(Default)]
struct RowTags {
    line: u64,
    hidden: Problems,
    merges: Vec<Dimensions>,
    zero_results: u64,
    has_a_lost_number: bool,
    other_results: u64,
    /// The length so far of the row that is open.
    open_bytes: Option<usize>,
}

impl RowTags {
    fn add(&mut self, xml: &[u8]) {
        self.open_bytes = self.open_bytes.map(|bytes| bytes + xml.len());
        let ranges =
            MERGE.captures_iter(xml).filter_map(|found| region(str::from_utf8(&found[1]).ok()?));
        self.merges.extend(ranges.take(MAX_MERGES - self.merges.len()));
        for result in RESULT.find_iter(xml) {
            let is_zero = result.as_bytes().ends_with(b">0");
            self.zero_results += u64::from(is_zero);
            self.other_results += u64::from(!is_zero);
        }
        self.has_a_lost_number |= self.zero_results > 0 && LOST_NUMBER.is_match(xml);
        for tag in ROW_TAG.find_iter(xml) {
            self.open_bytes = (!tag.as_bytes().starts_with(b"</")).then(|| xml.len() - tag.end());
            let tag = String::from_utf8_lossy(tag.as_bytes());
            let number =
                tag.split_once(" r=\"").and_then(|(_, rest)| rest.split('"').next()?.parse().ok());
            self.line = number.unwrap_or(self.line.saturating_add(1));
            let is_empty = tag.ends_with("/>");
            if !is_empty && (tag.contains(" hidden=\"1\"") || tag.contains(" hidden=\"true\"")) {
                self.hidden.note(&HIDDEN_ROWS, At::Line(self.line));
            }
        }
    }
}

/// Two attributes of each element that has both.
fn pairs(xml: impl BufRead, key: &str, value: &str) -> HashMap<String, String> {
    let (mut reader, mut buffer, mut pairs) =
        (quick_xml::Reader::from_reader(xml), Vec::new(), HashMap::new());
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer) {
            Ok(Event::Start(element) | Event::Empty(element)) => {
                let [key, value] = [key, value].map(|wanted| {
                    let found = element
                        .attributes()
                        .flatten()
                        .find(|attribute| attribute.key.local_name().as_ref() == wanted)?;
                    Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned())
                });
                pairs.extend(key.zip(value));
            }
            Ok(Event::Eof) | Err(_) => return pairs,
            Ok(_) => {}
        }
    }
}
